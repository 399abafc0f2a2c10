//! Lays a positional game out with a bit plane for each player, and plans it in that form.
//!
//! The planes of the players come first. If some stack has several cells, a plane of the cells that can be taken next
//! follows them. The last word holds the mover.

use std::sync::Arc;

use ludex_game::{Player, Rational};
use ludex_ir::{Rules, read_bit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::stacks::{Model, Stack, gather};
use super::steps::Steps;
use crate::circuit::{Bit, Circuit, Rewriter};
use crate::ground::{Action, ActionList, GroundEnding, GroundVariant, Regions};
use crate::{GroundGame, Plan};

/// Stacks of this height are seldom full, so it pays to draw one blindly.
const TALL: usize = 4;
/// The bits that number the mover.
const MOVER_BITS: usize = 3;

pub struct Planes {
    players: usize,
    first_player: Player,
    stacks: Vec<StackCode>,
    /// The lane of each cell.
    lanes: Vec<usize>,
    plane_words: usize,
    /// Whether some stack has several cells.
    is_deep: bool,
}

/// How to read one stack from the game's own state.
struct StackCode {
    addresses: Vec<usize>,
    /// For each value of the bits at those addresses, its [`super::stacks::Filling::owners`].
    owners: FxHashMap<u64, u64>,
    cells: std::ops::Range<usize>,
}

impl Planes {
    pub(super) fn new(rules: &Rules, model: &Model) -> Planes {
        let stacks: Vec<&Stack> = model.stacks.iter().filter(|stack| !stack.steps.is_empty()).collect();
        let height = stacks.iter().map(|stack| stack.steps.len()).max().unwrap_or(0);
        let lanes = if height > 1 { lanes_of_stacks(&stacks, height) } else { lanes_on_board(rules, &stacks) };
        let code = |stack: &Stack| StackCode {
            addresses: stack.addresses.clone(),
            owners: stack.fillings.iter().map(|filling| (filling.bits, filling.owners)).collect(),
            cells: stack.first_cell..stack.first_cell + stack.steps.len(),
        };
        Planes {
            players: model.players,
            first_player: model.first_player,
            stacks: stacks.into_iter().map(code).collect(),
            plane_words: lanes.iter().max().map_or(0, |last| last / 64 + 1),
            lanes,
            is_deep: height > 1,
        }
    }

    fn planes(&self) -> usize {
        self.players + usize::from(self.is_deep)
    }

    fn address(&self, plane: usize, cell: usize) -> usize {
        64 * self.plane_words * plane + self.lanes[cell]
    }

    fn mover_word(&self) -> usize {
        self.planes() * self.plane_words
    }

    /// A position of the game in this layout, and the cells that can be taken there. A cell's number is also the rank
    /// of its action.
    pub fn encode(&self, position: &[u64]) -> Option<(Vec<u64>, Vec<u64>)> {
        let mut state = vec![0; self.mover_word() + 1];
        let mut open = Vec::with_capacity(self.stacks.len());
        let mut taken = 0;
        for stack in &self.stacks {
            let mut owners = *stack.owners.get(&gather(position, &stack.addresses))?;
            let mut cells = stack.cells.clone();
            while owners != 0 {
                set_bit(&mut state, self.address(owners.trailing_zeros() as usize, cells.next()?));
                owners >>= self.players;
                taken += 1;
            }
            open.extend(cells.next().map(|cell| cell as u64));
        }
        for cell in open.iter().filter(|_| self.is_deep) {
            set_bit(&mut state, self.address(self.players, *cell as usize));
        }
        state[self.mover_word()] = ((self.first_player + taken) % self.players) as u64;
        Some((state, open))
    }

    pub(super) fn plan(
        &self,
        mut circuit: Circuit,
        rules: &Arc<Rules>,
        (model, steps): (&Model, &Steps),
        goals: &[Bit],
    ) -> Option<Plan> {
        circuit.forget_inputs();
        let mut relaid = Rewriter::new(|circuit: &mut Circuit, gate| {
            let (player, cell) = model.ownership(circuit.address(gate)?)?;
            Some(circuit.input(self.address(player, cell)))
        });
        let winners: Vec<Bit> = goals.iter().map(|goal| relaid.bit(&mut circuit, *goal)).collect();
        let over = circuit.or(winners.iter().copied());
        let ending =
            GroundEnding { winners, fault: Bit::FALSE, payoffs: None, payoff_fault: Bit::FALSE, needs_moves: false };
        let variant = |player| {
            let is_mover = self.mover_bits(player).map(|(at, set)| circuit.input(at).negated_if(set == Bit::FALSE));
            let is_mover: Vec<Bit> = is_mover.collect();
            let actions = self.actions(&mut circuit, (model, steps), player);
            GroundVariant {
                when: circuit.and(is_mover),
                over,
                over_fault: Bit::FALSE,
                chance: ActionList::default(),
                moves: ActionList { actions, faults: Vec::new() },
                ending: ending.clone(),
            }
        };
        let variants = (0..self.players).map(variant).collect();
        let mut used_bits = vec![0; self.mover_word() + 1];
        let cells =
            (0..self.planes()).flat_map(|plane| (0..self.lanes.len()).map(move |cell| self.address(plane, cell)));
        cells.chain(self.mover_bits(0).map(|bit| bit.0)).for_each(|address| set_bit(&mut used_bits, address));
        let size = 64 * self.plane_words;
        let planes = (0..self.planes()).map(|plane| plane * size..(plane + 1) * size).collect();
        let mut ground = GroundGame {
            rules: rules.clone(),
            circuit,
            regions: Regions::of_planes(planes, used_bits.len()),
            variants,
            turn_fault: Bit::FALSE,
            start: self.encode(&rules.start)?.0,
            used_bits,
            has_payoffs: false,
            omissions: Vec::new(),
        };
        let mut plan = Plan::new(&mut ground, false).ok()?;
        let are_tall = self.stacks.iter().all(|stack| stack.cells.len() >= TALL);
        for group in plan.variants.iter_mut().flat_map(|variant| &mut variant.groups) {
            if are_tall && group.masks.len() == 1 {
                let mask = |stack: &StackCode| stack.cells.clone().fold(0, |mask, cell| mask | 1 << group.row_of[cell]);
                group.choices = self.stacks.iter().map(mask).collect();
            }
        }
        Some(plan)
    }

    /// The address and the value of each bit that says that this player is the mover.
    fn mover_bits(&self, player: Player) -> impl Iterator<Item = (usize, Bit)> {
        let bits = (0..MOVER_BITS).filter(|bit| self.players > 1 << bit);
        bits.map(move |bit| (64 * self.mover_word() + bit, Bit::from(read_bit(&[player as u64], bit))))
    }

    fn actions(&self, circuit: &mut Circuit, (model, steps): (&Model, &Steps), player: Player) -> Vec<Action> {
        let mut actions = Vec::new();
        for (stack, depth) in
            model.stacks.iter().flat_map(|stack| (0..stack.steps.len()).map(move |depth| (stack, depth)))
        {
            let cell = stack.first_cell + depth;
            let mut writes = vec![(self.address(player, cell), Bit::TRUE)];
            let guard = if self.is_deep {
                writes.push((self.address(self.players, cell), Bit::FALSE));
                writes
                    .extend((depth + 1 < stack.steps.len()).then(|| (self.address(self.players, cell + 1), Bit::TRUE)));
                circuit.input(self.address(self.players, cell))
            } else {
                let unowned: Vec<Bit> =
                    (0..self.players).map(|owner| !circuit.input(self.address(owner, cell))).collect();
                circuit.and(unowned)
            };
            writes.extend(self.mover_bits((player + 1) % self.players));
            let made = steps.all[stack.steps[depth][player]].made;
            actions.push(Action {
                made,
                guard,
                writes,
                fault: Bit::FALSE,
                epilogue: None,
                weight: Some(Rational::ONE),
            });
        }
        actions
    }
}

/// Lays the stacks side by side with their tops level, and with a spare lane above each if that takes no more words.
fn lanes_of_stacks(stacks: &[&Stack], height: usize) -> Vec<usize> {
    let words = |stride: usize| (stacks.len() * stride).div_ceil(64);
    let stride = height + usize::from(words(height + 1) == words(height));
    let lanes = |(place, stack): (usize, &&Stack)| place * stride + height - stack.steps.len()..place * stride + height;
    stacks.iter().enumerate().flat_map(lanes).collect()
}

/// Keeps single cells where the game's own board has them, so that its lines stay translations of each other.
fn lanes_on_board(rules: &Rules, cells: &[&Stack]) -> Vec<usize> {
    let regions = Regions::new(rules);
    let lane = |cell: &&Stack| cell.addresses.iter().find_map(|address| Some(address - regions.plane(*address)?.start));
    let lanes = cells.iter().map(lane).collect::<Option<Vec<usize>>>();
    let are_distinct = |lanes: &Vec<usize>| lanes.iter().collect::<FxHashSet<_>>().len() == lanes.len();
    lanes.filter(are_distinct).unwrap_or_else(|| (0..cells.len()).collect())
}

fn set_bit(state: &mut [u64], address: usize) {
    state[address / 64] |= 1 << (address % 64);
}
