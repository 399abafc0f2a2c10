//! Works out what actions can and cannot change, so that a test need not be repeated after them.

use ludex_game::Player;
use ludex_ir::MAX_STATE_BITS;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Action, Ground, Phase};
use crate::circuit::{Bit, Circuit, Facts, Gate, Rewriter};

/// How much work may go into the test for the end after each action of one player.
const REWINDING_WORK: usize = 2_000_000;

/// A bit of the state changing to this value.
type Flip = (usize, bool);

/// The flips that could turn some bits from false to true. `None` if they read `stuck`, which any flip may change.
pub(super) fn helpful_flips(circuit: &Circuit, bits: impl IntoIterator<Item = Bit>) -> Option<Vec<Flip>> {
    let (mut pending, mut seen, mut flips) = (Vec::from_iter(bits), FxHashSet::default(), Vec::new());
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
        self.sequel.as_ref().map_or(&[], |sequel| &sequel.writes)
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

    /// Turns bits about the state after this action into bits about the state before it. What a sequel computes becomes
    /// an input beyond the state, of which nothing is known.
    pub(super) fn rewinder(&self) -> Rewriter<impl FnMut(&mut Circuit, Bit) -> Option<Bit>> {
        Rewriter::new(|circuit: &mut Circuit, gate| {
            let Gate::Input(address) = *circuit.gate(gate) else { return None };
            let value = |writes: &[(usize, Bit)]| {
                writes.binary_search_by_key(&address, |write| write.0).ok().map(|place| writes[place].1)
            };
            match value(self.later_writes()) {
                Some(later) if later.constant().is_none() => Some(circuit.input(MAX_STATE_BITS + address)),
                later => later.or(value(&self.writes)),
            }
        })
    }
}

/// The actions of a list that may make each flip.
pub(super) struct Flippers(FxHashMap<Flip, Vec<usize>>);

impl Flippers {
    pub fn new<'a>(circuit: &Circuit, actions: impl IntoIterator<Item = &'a Action>) -> Flippers {
        let mut flippers = FxHashMap::<_, Vec<_>>::default();
        for (place, action) in actions.into_iter().enumerate() {
            action.flips(circuit).for_each(|flip| flippers.entry(flip).or_default().push(place));
        }
        Flippers(flippers)
    }

    /// The actions, in order, that may make one of the flips.
    pub fn of(&self, flips: &[Flip]) -> Vec<usize> {
        let mut actions: Vec<usize> = flips.iter().filter_map(|flip| self.0.get(flip)).flatten().copied().collect();
        actions.sort_unstable();
        actions.dedup();
        actions
    }
}

impl Ground {
    /// The reasons to end that were false before a move by the player, or by chance at their turn, and are still
    /// false after it.
    pub(crate) fn still_false(&mut self, player: Player, chance: bool) -> Facts {
        let (circuit, phase) = (&mut self.circuit, &self.phases[player]);
        let actions = if chance { &phase.chance.actions } else { &phase.moves.actions };
        let flippers = Flippers::new(circuit, actions);
        let mut facts = Facts::default();
        for reason in circuit.disjuncts(phase.over) {
            let Some(flips) = helpful_flips(circuit, [reason]) else { continue };
            let leaves_false = |action: &Action| {
                let after = action.rewinder().bit(circuit, reason);
                after == Bit::FALSE || {
                    let guard = Facts::default().with(circuit, action.guard);
                    let [before, after] = [reason, after].map(|bit| guard.simplifier().bit(circuit, bit));
                    circuit.and([after, !before]) == Bit::FALSE
                }
            };
            if flippers.of(&flips).into_iter().map(|action| &actions[action]).all(leaves_false) {
                facts.assume(circuit, !reason);
            }
        }
        facts
    }

    /// For each action of the player, `over` after it in terms of the state before, if it turns on something that the
    /// actions set, such as the cell last played, and then reads only the board.
    pub(crate) fn ends_by_action(&mut self, player: Player, over: Bit) -> Option<Vec<Bit>> {
        let (circuit, is_cell) = (&mut self.circuit, |address| self.regions.plane(address).is_some());
        let deadline = (!circuit.reads_only(over, &is_cell)).then_some(circuit.work + REWINDING_WORK)?;
        let after = |action: &Action| {
            let after = if action.fault == Bit::TRUE { Bit::FALSE } else { action.rewinder().bit(circuit, over) };
            (circuit.work < deadline && circuit.reads_only(after, &is_cell)).then(|| circuit.spell_out(after, &is_cell))
        };
        self.phases[player].moves.actions.iter().map(after).collect()
    }

    /// Who is the mover after each of the player's moves, if that is always the same.
    pub(crate) fn next_mover(&mut self, player: Player) -> Option<Player> {
        let (circuit, phases) = (&mut self.circuit, &self.phases);
        let before = Facts::default().with(circuit, phases[player].when);
        let actions = || phases[player].moves.actions.iter().filter(|action| action.fault != Bit::TRUE);
        (0..phases.len()).filter(|_| self.turn_fault == Bit::FALSE).find(|next| {
            actions().all(|action| {
                let when = action.rewinder().bit(circuit, phases[*next].when);
                before.simplifier().bit(circuit, when) == Bit::TRUE
            })
        })
    }

    /// Whether all players choose from one list of actions, each of which takes itself and no other off it, nothing
    /// can fail, and no action could undo a rule's reason to end the game.
    pub(crate) fn is_placing(&mut self) -> bool {
        let (circuit, first) = (&mut self.circuit, &self.phases[0]);
        let guards = |phase: &Phase| phase.moves.actions.iter().map(|action| action.guard).collect::<Vec<_>>();
        self.phases.iter().all(|phase| {
            let (actions, flippers) = (&phase.moves.actions, Flippers::new(circuit, &phase.moves.actions));
            let changers = |circuit: &Circuit, bits: &[Bit]| {
                helpful_flips(circuit, bits.iter().copied()).map(|flips| flippers.of(&flips))
            };
            let takes_itself = |(place, action): (usize, &Action)| {
                action.fault == Bit::FALSE
                    && action.sequel.is_none()
                    && changers(circuit, &[action.guard, !action.guard]) == Some(vec![place])
                    && action.rewinder().bit(circuit, action.guard) == Bit::FALSE
            };
            (phase.over, phase.over_fault, phase.ending.fault) == (first.over, Bit::FALSE, Bit::FALSE)
                && phase.chance.actions.is_empty()
                && phase.chance.faults.is_empty()
                && phase.moves.faults.is_empty()
                && !actions.is_empty()
                && guards(phase) == guards(first)
                && actions.iter().enumerate().all(takes_itself)
                && changers(circuit, &[!phase.over]) == Some(Vec::new())
        })
    }

    /// A test for whether no action ever takes a member out of a flood.
    pub(crate) fn flood_growth(&self) -> impl Fn(usize) -> bool {
        let flippers = Flippers::new(&self.circuit, self.phases.iter().flat_map(Phase::actions));
        move |flood| {
            let closings = self.circuit.flood(flood).conditions().map(|open| !open);
            helpful_flips(&self.circuit, closings).is_some_and(|flips| flippers.of(&flips).is_empty())
        }
    }
}
