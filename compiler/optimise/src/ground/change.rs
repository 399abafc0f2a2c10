//! Works out what actions can and cannot change, so that a test need not be repeated after them.

use ludex_game::{Player, PlayerSet};
use ludex_ir::MAX_STATE_BITS;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Action, GroundGame, GroundVariant};
use crate::circuit::{Bit, Circuit, Facts, Gate, Rewriter};

/// How much work may go into the preimages of the test for the end, for all the actions of one player.
const PREIMAGE_WORK: usize = 2_000_000;

/// An address, and the value that its bit changes to.
type Flip = (usize, bool);

/// The flips that could turn some bits from false to true. `None` if they read `stuck`, which any flip may change.
pub fn enabling_flips(circuit: &Circuit, bits: impl IntoIterator<Item = Bit>) -> Option<Vec<Flip>> {
    let mut pending = Vec::from_iter(bits);
    let mut seen = FxHashSet::default();
    let mut flips = Vec::new();
    let mut floods = FxHashSet::default();
    while let Some(bit) = pending.pop() {
        let signed = |operand: Bit| operand.negated_if(bit.is_negated());
        match circuit.gate(bit) {
            _ if !seen.insert(bit) => {}
            Gate::Stuck => return None,
            Gate::Input(address) => flips.push((*address, !bit.is_negated())),
            Gate::Reached(flood, _) if !floods.insert((*flood, bit.is_negated())) => {}
            Gate::And(_) | Gate::Reached(..) => pending.extend(circuit.operands(bit).into_iter().map(signed)),
            _ => pending.extend(circuit.operands(bit).into_iter().flat_map(|operand| [operand, !operand])),
        }
    }
    Some(flips)
}

impl Action {
    pub(super) fn later_writes(&self) -> &[(usize, Bit)] {
        self.epilogue.as_ref().map_or(&[], |epilogue| &epilogue.writes)
    }

    fn flips(&self, circuit: &Circuit) -> impl Iterator<Item = Flip> {
        self.writes.iter().chain(self.later_writes()).flat_map(move |&(address, value)| {
            // A value of the form `old and ...` never sets the bit, and `old or ...` never clears it.
            let keeps = move |to: bool| {
                let conjuncts = circuit.conjuncts(value.negated_if(!to));
                let is_old = |bit: &Bit| *circuit.gate(*bit) == Gate::Input(address) && bit.is_negated() != to;
                value == Bit::from(!to) || conjuncts.iter().any(is_old)
            };
            [false, true].into_iter().filter(move |to| !keeps(*to)).map(move |to| (address, to))
        })
    }

    /// A substitution that gives a bit's preimage: the condition before this action under which the bit holds after it.
    /// A value that the epilogue computes becomes a fresh input, of which nothing is known.
    pub(super) fn preimage(&self) -> Rewriter<impl FnMut(&mut Circuit, Bit) -> Option<Bit>> {
        Rewriter::new(|circuit: &mut Circuit, gate| {
            let Gate::Input(address) = *circuit.gate(gate) else { return None };
            let value = |writes: &[(usize, Bit)]| {
                writes.binary_search_by_key(&address, |write| write.0).ok().map(|index| writes[index].1)
            };
            match value(self.later_writes()) {
                Some(later) if later.constant().is_none() => Some(circuit.input(MAX_STATE_BITS + address)),
                later => later.or(value(&self.writes)),
            }
        })
    }
}

/// Maps each flip to the indices of the actions that may make it.
pub(super) struct FlipIndex(FxHashMap<Flip, Vec<usize>>);

impl FlipIndex {
    pub fn new<'a>(circuit: &Circuit, actions: impl IntoIterator<Item = &'a Action>) -> FlipIndex {
        let mut flip_index = FxHashMap::<_, Vec<_>>::default();
        for (index, action) in actions.into_iter().enumerate() {
            action.flips(circuit).for_each(|flip| flip_index.entry(flip).or_default().push(index));
        }
        FlipIndex(flip_index)
    }

    /// The actions, in order, that may make one of the flips.
    pub fn of(&self, flips: &[Flip]) -> Vec<usize> {
        let mut actions: Vec<usize> = flips.iter().filter_map(|flip| self.0.get(flip)).flatten().copied().collect();
        actions.sort_unstable();
        actions.dedup();
        actions
    }
}

impl GroundGame {
    /// Facts that hold after any move by the player, or by chance at their turn. No disjunct of `over` held before the
    /// move, so each one that no action can make true is still false.
    pub(crate) fn still_false(&mut self, player: Player, chance: bool) -> Facts {
        let circuit = &mut self.circuit;
        let variant = &self.variants[player];
        let actions = if chance { &variant.chance.actions } else { &variant.moves.actions };
        let flip_index = FlipIndex::new(circuit, actions);
        let mut facts = Facts::default();
        for reason in circuit.disjuncts(variant.over) {
            let Some(flips) = enabling_flips(circuit, [reason]) else { continue };
            let leaves_false = |action: &Action| {
                let after = action.preimage().bit(circuit, reason);
                after == Bit::FALSE || {
                    let guard = Facts::default().with(circuit, action.guard);
                    let [before, after] = [reason, after].map(|bit| guard.simplifier().bit(circuit, bit));
                    circuit.and([after, !before]) == Bit::FALSE
                }
            };
            if flip_index.of(&flips).into_iter().map(|action| &actions[action]).all(leaves_false) {
                facts.assume(circuit, !reason);
            }
        }
        facts
    }

    /// The part of `next`'s test for the end that a move by the player can make true, and the winners where it does if
    /// they are always the same.
    pub(crate) fn end_after_move(&mut self, player: Player, next: Player) -> (Bit, Option<PlayerSet>) {
        let facts = self.still_false(player, false);
        let mut simplifier = facts.simplifier();
        let GroundVariant { over, ending, .. } = &self.variants[next];
        let over = simplifier.bit(&mut self.circuit, *over);
        let wins: Vec<Bit> = ending.winners.iter().map(|wins| simplifier.bit(&mut self.circuit, *wins)).collect();
        let is_settled = ending.fault == Bit::FALSE
            && !ending.needs_moves
            && wins.iter().all(|wins| [over, Bit::FALSE].contains(wins));
        (over, is_settled.then(|| (0..wins.len()).filter(|winner| wins[*winner] == over).collect()))
    }

    /// For each action of the player, the preimage of `over`. It is given only if `over` reads more than cells, such as
    /// a variable for the cell last played, and every preimage reads cells alone.
    pub(crate) fn ends_by_action(&mut self, player: Player, over: Bit) -> Option<Vec<Bit>> {
        let circuit = &mut self.circuit;
        let is_cell = |address| self.regions.plane(address).is_some();
        let deadline = (!circuit.reads_only(over, &is_cell)).then_some(circuit.work + PREIMAGE_WORK)?;
        let after = |action: &Action| {
            let after = if action.fault == Bit::TRUE { Bit::FALSE } else { action.preimage().bit(circuit, over) };
            (circuit.work < deadline && circuit.reads_only(after, &is_cell))
                .then(|| circuit.normalise_cell_tests(after, &is_cell))
        };
        self.variants[player].moves.actions.iter().map(after).collect()
    }

    /// Who is the mover after each of the player's moves, if that is always the same.
    pub(crate) fn next_mover(&mut self, player: Player) -> Option<Player> {
        let circuit = &mut self.circuit;
        let variants = &self.variants;
        let before = Facts::default().with(circuit, variants[player].when);
        let actions = || variants[player].moves.actions.iter().filter(|action| action.fault != Bit::TRUE);
        (0..variants.len()).filter(|_| self.turn_fault == Bit::FALSE).find(|next| {
            actions().all(|action| {
                let when = action.preimage().bit(circuit, variants[*next].when);
                before.simplifier().bit(circuit, when) == Bit::TRUE
            })
        })
    }

    /// Whether this is a *placement game*, such as Hex: all players choose from one list of actions, each action makes
    /// itself and no other illegal, nothing can fail, and no action can make `over` false again.
    pub(crate) fn is_placement(&mut self) -> bool {
        let circuit = &mut self.circuit;
        let first = &self.variants[0];
        let guards =
            |variant: &GroundVariant| variant.moves.actions.iter().map(|action| action.guard).collect::<Vec<_>>();
        self.variants.iter().all(|variant| {
            let actions = &variant.moves.actions;
            let flip_index = FlipIndex::new(circuit, &variant.moves.actions);
            let changers = |circuit: &Circuit, bits: &[Bit]| {
                enabling_flips(circuit, bits.iter().copied()).map(|flips| flip_index.of(&flips))
            };
            let takes_itself = |(index, action): (usize, &Action)| {
                action.fault == Bit::FALSE
                    && action.epilogue.is_none()
                    && changers(circuit, &[action.guard, !action.guard]) == Some(vec![index])
                    && action.preimage().bit(circuit, action.guard) == Bit::FALSE
            };
            (variant.over, variant.over_fault, variant.ending.fault) == (first.over, Bit::FALSE, Bit::FALSE)
                && variant.chance.actions.is_empty()
                && variant.chance.faults.is_empty()
                && variant.moves.faults.is_empty()
                && !actions.is_empty()
                && guards(variant) == guards(first)
                && actions.iter().enumerate().all(takes_itself)
                && changers(circuit, &[!variant.over]) == Some(Vec::new())
        })
    }

    /// A test of whether a flood only grows, in that no action can close one of its edges or remove a seed.
    pub(crate) fn flood_growth(&self) -> impl Fn(usize) -> bool {
        let flip_index = FlipIndex::new(&self.circuit, self.variants.iter().flat_map(GroundVariant::actions));
        move |flood| {
            let closings = self.circuit.flood(flood).conditions().map(|open| !open);
            enabling_flips(&self.circuit, closings).is_some_and(|flips| flip_index.of(&flips).is_empty())
        }
    }
}
