//! Sorts the bits of the state by their roles, and lists every way in which each stack of cells can be filled.

use ludex_game::Player;
use ludex_ir::{MAX_STATE_BITS, read_bit, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use super::steps::{Sharing, Step, Steps};
use crate::FxIndexMap;
use crate::circuit::{Bit, Circuit, Gate};

/// The most ways to fill one stack, wholly or partly.
const MAX_FILLINGS: usize = 4096;
/// The largest bit, in gates counted at each use, that is evaluated for every filling.
const MAX_SIZE: usize = 2000;
/// The inputs that say who owns each cell have addresses from here on.
const OWNERS: usize = MAX_STATE_BITS;

/// What a bit of the state is for. One that no step writes has no role, and keeps its value from the start.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// The stack that it belongs to, and its place among that stack's addresses.
    Stack(usize, usize),
    /// It depends only on how many moves have been made.
    Clock,
    /// It is taken to keep its value from the start until the game ends, as a note of the winner does.
    Latch,
    /// Nothing is known of it, as of the cell last played.
    Loose,
}

/// What a gate reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    /// Nothing that changes during a play.
    Fixed,
    Stack(usize),
    Clock,
    Mixed,
}

/// One way in which a stack can be filled, up to some depth.
#[derive(Clone, Copy)]
pub struct Filling {
    pub depth: usize,
    /// Bit `i` is the value at the stack's address `i`.
    pub bits: u64,
    /// Bit `depth * players + player` says that the player owns the cell at that depth.
    pub owners: u64,
}

/// Cells that are taken in a fixed order: a column of Connect Four, or just one point of Gomoku.
#[derive(Default)]
pub struct Stack {
    pub addresses: Vec<usize>,
    pub fillings: Vec<Filling>,
    /// For each depth and player, the index of the step that takes that cell.
    pub steps: Vec<Vec<usize>>,
    /// The number of its lowest cell among all cells.
    pub first_cell: usize,
}

/// A game as stacks of cells, and a clock.
pub struct Model<'a> {
    pub start: &'a [u64],
    pub players: usize,
    pub first_player: Player,
    pub stacks: Vec<Stack>,
    pub cells: usize,
    roles: FxHashMap<usize, Role>,
    /// Before each ply, the clock's addresses that are set.
    clock: Vec<FxHashSet<usize>>,
    /// For each gate, its scope and size.
    scopes: FxHashMap<Bit, (Scope, usize)>,
}

impl<'a> Model<'a> {
    /// `None` unless each player can always take the next cell of any stack, and can do nothing else. The addresses in
    /// `loose` are known to be no latches.
    pub fn new(
        circuit: &mut Circuit,
        steps: &Steps,
        start: &'a [u64],
        (players, first_player): (usize, Player),
        loose: &FxHashSet<usize>,
    ) -> Option<Model<'a>> {
        let (stacks, roles, clock, scopes) = Default::default();
        let mut model = Model { start, players, first_player, stacks, cells: 0, roles, clock, scopes };
        model.sort_shared_bits(circuit, steps, loose);
        for (index, members) in model.gather_stacks(circuit, steps)?.into_iter().enumerate() {
            model.fill(circuit, index, steps, &members)?;
        }
        (model.cells >= 2 * players).then_some(())?;
        model.run_clock(circuit, steps)?;
        Some(model)
    }

    fn sort_shared_bits(&mut self, circuit: &mut Circuit, steps: &Steps, loose: &FxHashSet<usize>) {
        let shared = steps.shared();
        let mut clock: FxHashSet<usize> = shared.keys().copied().filter(|at| shared[at] == Sharing::Alike).collect();
        let samples: Vec<&Step> = (0..self.players).filter_map(|player| first_step(steps, player)).collect();
        loop {
            let mut is_ticking = |address: &usize| {
                let mut values = samples.iter().filter_map(|step| step.writes.get(address));
                values.all(|value| circuit.reads_only(*value, &|read| clock.contains(&read)))
            };
            let kept: FxHashSet<usize> = clock.iter().copied().filter(|address| is_ticking(address)).collect();
            if kept.len() == std::mem::replace(&mut clock, kept.clone()).len() {
                break;
            }
        }
        for address in shared.into_keys() {
            let changed = Bit::from(!read_bit(self.start, address));
            let is_changed_unseen = |step: &Step| {
                let is_seen = step.verdict.as_ref().is_some_and(|verdict| verdict.writes.contains_key(&address));
                step.writes.get(&address).is_some_and(|value| *value == changed || !is_seen)
            };
            let role = match () {
                () if clock.contains(&address) => Role::Clock,
                () if loose.contains(&address) || steps.sound().any(is_changed_unseen) => Role::Loose,
                () => Role::Latch,
            };
            self.roles.insert(address, role);
        }
    }

    /// Puts moves that read or write the same bits of the board in one stack. Gives the steps of each stack.
    fn gather_stacks(&mut self, circuit: &mut Circuit, steps: &Steps) -> Option<Vec<Vec<usize>>> {
        let written = steps.sound().flat_map(|step| step.writes.keys().copied());
        let board: FxHashSet<usize> = written.filter(|address| !self.roles.contains_key(address)).collect();
        let mut by_move = FxIndexMap::<_, (Vec<usize>, Vec<usize>)>::default();
        for (index, step) in steps.all.iter().enumerate() {
            let read: Vec<Bit> = circuit.inputs(step.guard).into_keys().collect();
            let touched =
                read.into_iter().filter_map(|input| circuit.address(input)).chain(step.writes.keys().copied());
            let (members, addresses) = by_move.entry(step.made).or_default();
            members.push(index);
            addresses.extend(touched.filter(|address| board.contains(address)));
        }
        let mut groups = Vec::<(Vec<usize>, Vec<usize>)>::new();
        for (mut members, mut addresses) in by_move.into_values() {
            let overlapping: Vec<_> =
                groups.extract_if(.., |group| addresses.iter().any(|at| group.1.contains(at))).collect();
            for (more_members, more_addresses) in overlapping {
                members.extend(more_members);
                addresses.extend(more_addresses);
            }
            addresses.sort_unstable();
            addresses.dedup();
            (addresses.len() <= 64).then_some(())?;
            groups.push((members, addresses));
        }
        groups.sort_by_key(|(members, _)| members.iter().min().copied());
        let (members, addresses): (Vec<_>, Vec<Vec<usize>>) = groups.into_iter().unzip();
        for (stack, addresses) in addresses.into_iter().enumerate() {
            self.roles.extend(addresses.iter().enumerate().map(|(place, at)| (*at, Role::Stack(stack, place))));
            self.stacks.push(Stack { addresses, ..Stack::default() });
        }
        Some(members)
    }

    /// Lists a stack's fillings, by making its steps in every order of the players.
    fn fill(&mut self, circuit: &Circuit, stack: usize, steps: &Steps, members: &[usize]) -> Option<()> {
        let mut guards = FxHashMap::default();
        for index in members {
            let step = &steps.all[*index];
            let own = circuit.conjuncts(step.guard).into_iter().filter(|test| self.is_within(circuit, *test, stack));
            guards.insert(*index, own.collect::<Vec<Bit>>());
        }
        let addresses = self.stacks[stack].addresses.clone();
        let empty = Filling { depth: 0, bits: gather(self.start, &addresses), owners: 0 };
        let mut fillings = vec![empty];
        let mut taking = Vec::<Vec<Option<usize>>>::new();
        let mut done = 0;
        while let Some(filling) = fillings.get(done).copied() {
            let mut legal = vec![None; self.players];
            for index in members {
                if guards[index].iter().all(|test| self.holds_in(circuit, *test, filling)) {
                    legal[steps.all[*index].player].replace(*index).is_none().then_some(())?;
                }
            }
            taking.resize(taking.len().max(filling.depth + 1), legal.clone());
            (taking[filling.depth] == legal && fillings.len() <= MAX_FILLINGS).then_some(())?;
            for step in legal.into_iter().flatten().map(|index| &steps.all[index]) {
                let mut bits = filling.bits;
                for (place, value) in
                    addresses.iter().enumerate().filter_map(|(i, at)| Some((i, *step.writes.get(at)?)))
                {
                    self.is_within(circuit, value, stack).then_some(())?;
                    bits = bits & !(1 << place) | u64::from(self.holds_in(circuit, value, filling)) << place;
                }
                let owner = 1u64.checked_shl((filling.depth * self.players + step.player) as u32)?;
                fillings.push(Filling { depth: filling.depth + 1, bits, owners: filling.owners | owner });
            }
            done += 1;
        }
        taking.pop();
        let are_distinct =
            fillings.iter().map(|filling| filling.bits).collect::<FxHashSet<_>>().len() == fillings.len();
        let steps = taking.into_iter().map(|legal| legal.into_iter().collect()).collect::<Option<Vec<_>>>()?;
        let first_cell = self.cells;
        self.cells += steps.len();
        self.stacks[stack] = Stack { addresses, fillings, steps, first_cell };
        are_distinct.then_some(())
    }

    fn run_clock(&mut self, circuit: &Circuit, steps: &Steps) -> Option<()> {
        let addresses: Vec<usize> = self.roles.keys().copied().filter(|at| self.roles[at] == Role::Clock).collect();
        self.clock = vec![addresses.iter().copied().filter(|address| read_bit(self.start, *address)).collect()];
        let ticks =
            (0..self.players).map(|player| Some(&first_step(steps, player)?.writes)).collect::<Option<Vec<_>>>()?;
        for value in ticks.iter().flat_map(|writes| addresses.iter().filter_map(|address| writes.get(address))) {
            (self.scope(circuit, *value) != Scope::Mixed).then_some(())?;
        }
        for ply in 0..self.cells {
            let is_set = |address: &usize| match ticks[self.mover(ply)].get(address) {
                Some(value) => self.holds_at(circuit, *value, ply),
                None => self.clock[ply].contains(address),
            };
            self.clock.push(addresses.iter().copied().filter(is_set).collect());
        }
        Some(())
    }

    pub fn mover(&self, ply: usize) -> Player {
        (self.first_player + ply) % self.players
    }

    pub fn is_latch(&self, address: usize) -> bool {
        self.roles.get(&address) == Some(&Role::Latch)
    }

    /// The input that says that the player owns a cell.
    pub fn owns(&self, circuit: &mut Circuit, player: Player, cell: usize) -> Bit {
        circuit.input(OWNERS + cell * self.players + player)
    }

    /// The player and the cell of an address that [`Model::owns`] has used.
    pub fn ownership(&self, address: usize) -> Option<(Player, usize)> {
        let index = address.checked_sub(OWNERS).filter(|index| *index < self.cells * self.players)?;
        Some((index % self.players, index / self.players))
    }

    pub fn is_within(&mut self, circuit: &Circuit, bit: Bit, stack: usize) -> bool {
        [Scope::Fixed, Scope::Stack(stack)].contains(&self.scope(circuit, bit))
    }

    pub fn scope(&mut self, circuit: &Circuit, bit: Bit) -> Scope {
        self.measure(circuit, bit.positive()).0
    }

    fn measure(&mut self, circuit: &Circuit, gate: Bit) -> (Scope, usize) {
        if let Some(known) = self.scopes.get(&gate) {
            return *known;
        }
        let mut size = 1;
        let scope = match circuit.gate(gate) {
            Gate::Stuck | Gate::Reached(..) => Scope::Mixed,
            Gate::Input(address) => match self.roles.get(address) {
                None | Some(Role::Latch) => Scope::Fixed,
                Some(Role::Stack(stack, _)) => Scope::Stack(*stack),
                Some(Role::Clock) => Scope::Clock,
                Some(Role::Loose) => Scope::Mixed,
            },
            _ => (circuit.operands(gate).into_iter())
                .try_fold(Scope::Fixed, |so_far, operand| {
                    let (scope, more) = with_stack(|| self.measure(circuit, operand.positive()));
                    size += more;
                    let joined = if so_far == Scope::Fixed { scope } else { so_far };
                    ([Scope::Fixed, joined].contains(&scope) && joined != Scope::Mixed && size <= MAX_SIZE)
                        .then_some(joined)
                })
                .unwrap_or(Scope::Mixed),
        };
        *self.scopes.entry(gate).or_insert((scope, size))
    }

    /// The value of a bit that reads no more than the stack with this filling.
    pub fn holds_in(&self, circuit: &Circuit, bit: Bit, filling: Filling) -> bool {
        circuit.evaluate(bit, &|address| match self.roles.get(&address) {
            Some(Role::Stack(_, place)) => filling.bits >> place & 1 == 1,
            _ => read_bit(self.start, address),
        })
    }

    /// The value, before this ply, of a bit that reads no more than the clock.
    pub fn holds_at(&self, circuit: &Circuit, bit: Bit, ply: usize) -> bool {
        circuit.evaluate(bit, &|address| match self.roles.get(&address) {
            Some(Role::Clock) => self.clock[ply].contains(&address),
            _ => read_bit(self.start, address),
        })
    }
}

fn first_step(steps: &Steps, player: Player) -> Option<&Step> {
    steps.sound().find(|step| step.player == player)
}

/// The bits at these addresses, with the first as bit 0.
pub fn gather(state: &[u64], addresses: &[usize]) -> u64 {
    addresses.iter().rev().fold(0, |bits, address| bits << 1 | u64::from(read_bit(state, *address)))
}
