//! Turns a test for a win around the cell just played into a test of the whole board, where the two provably agree.
//!
//! A *line* is a conjunction of cells that wins. If none is complete at the start, and each action is found to win
//! just when it completes one, then the game is won just when some line is complete. That test needs neither the
//! variable that notes the winner nor the one that notes the last cell, and need not be made after every move.

use ludex_game::Player;
use ludex_ir::read_bit;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Action, Ground, Phase};
use crate::Shared;
use crate::circuit::{Bit, Circuit, Facts, Gate};

/// How much work the proof may take.
const WORK: usize = 4_000_000;

/// For each phase and each of its actions, the condition under which each player then wins by a local test.
type Verdicts = Vec<Vec<Vec<Bit>>>;

impl Ground {
    /// Phases with the same plays and winners, whose actions leave out whatever no rule reads any more.
    pub(crate) fn phases_by_lines(&mut self) -> Option<Vec<Phase>> {
        let deadline = self.rules.payoffs.is_none().then_some(self.circuit.work + WORK)?;
        let verdicts = (0..self.phases.len()).map(|player| self.verdicts(player, deadline)).collect::<Option<_>>()?;
        let wins = (0..self.phases.len()).map(|winner| self.any_line(winner, &verdicts, deadline));
        let (wins, mut phases) = (wins.collect::<Option<Vec<Bit>>>()?, self.phases.clone());
        let mut read = FxHashSet::default();
        for phase in &mut phases {
            let over = [self.divide(phase.over).0].into_iter().chain(wins.iter().copied());
            phase.over = self.circuit.or(over);
            for (winner, win) in phase.ending.winners.iter_mut().zip(&wins) {
                let global = self.divide(*winner).0;
                *winner = self.circuit.or([global, *win]);
            }
            let guards = phase.moves.actions.iter().flat_map(|action| [action.guard, action.fault]);
            let lists = [&phase.ending.winners, &phase.moves.faults, &phase.chance.faults].into_iter().flatten();
            for test in
                guards.chain([phase.when, phase.over, phase.over_fault, phase.ending.fault]).chain(lists.copied())
            {
                // This fails on a flood or `stuck`, whose inputs would go unseen.
                self.circuit.reads_only(test, &|_| true).then_some(())?;
                read.extend(self.circuit.inputs(test).into_keys());
            }
        }
        for action in phases.iter_mut().flat_map(|phase| &mut phase.moves.actions) {
            action.writes.retain(|(address, _)| read.contains(&self.circuit.input(*address)));
            action.writes.iter().all(|(_, value)| value.constant().is_some()).then_some(())?;
        }
        Some(phases)
    }

    /// The reasons for a bit that read only the board, and the others.
    fn divide(&mut self, bit: Bit) -> (Bit, Bit) {
        let (circuit, is_cell) = (&mut self.circuit, |address| self.regions.plane(address).is_some());
        let (global, local): (Vec<_>, Vec<_>) =
            circuit.disjuncts(bit).into_iter().partition(|reason| circuit.reads_only(*reason, &is_cell));
        (circuit.or(global), circuit.or(local))
    }

    /// What may be taken to hold where the player makes a move.
    fn going_on(&self, player: Player) -> Facts {
        Facts::default().with(&self.circuit, self.phases[player].when).with(&self.circuit, !self.phases[player].over)
    }

    fn verdicts(&mut self, player: Player, deadline: usize) -> Option<Vec<Vec<Bit>>> {
        let next = self.next_mover(player).filter(|_| self.phases[player].chance.actions.is_empty())?;
        let over = Some(self.divide(self.phases[next].over).1).filter(|local| *local != Bit::FALSE)?;
        let winners: Vec<Bit> =
            self.phases[next].ending.winners.clone().into_iter().map(|it| self.divide(it).1).collect();
        let (facts, is_cell) = (self.going_on(player), |address| self.regions.plane(address).is_some());
        let (circuit, mut simplifier) = (&mut self.circuit, facts.simplifier());
        let verdict = |action: &Action| {
            (circuit.work < deadline && action.sequel.is_none()).then_some(())?;
            if action.fault == Bit::TRUE {
                return Some(vec![Bit::FALSE; winners.len()]);
            }
            let mut rewinder = action.rewinder();
            let mut before = |circuit: &mut Circuit, after: Bit| {
                let rewound = rewinder.bit(circuit, after);
                let simpler = simplifier.bit(circuit, rewound);
                circuit.spell_out(simpler, &is_cell)
            };
            let wins: Vec<Bit> = winners.iter().map(|wins| before(circuit, *wins)).collect();
            (before(circuit, over) == circuit.or(wins.iter().copied())).then_some(wins)
        };
        self.phases[player].moves.actions.iter().map(verdict).collect()
    }

    /// That one of the winner's lines is complete, if that is just what the verdicts say.
    fn any_line(&mut self, winner: Player, verdicts: &Verdicts, deadline: usize) -> Option<Bit> {
        let facts: Vec<Facts> = (0..self.phases.len()).map(|player| self.going_on(player)).collect();
        let (circuit, is_cell) = (&mut self.circuit, |address| self.regions.plane(address).is_some());
        let actions = || {
            let phases = self.phases.iter().zip(verdicts).zip(&facts);
            phases.flat_map(|((phase, verdicts), facts)| {
                phase.moves.actions.iter().zip(verdicts).map(move |(action, wins)| (action, wins[winner], facts))
            })
        };
        let mut lines = Shared::default();
        for (action, wins, _) in actions() {
            let filled = action.writes.iter().filter(|(address, value)| *value == Bit::TRUE && is_cell(*address));
            let filled: Vec<Bit> = filled.map(|(address, _)| circuit.input(*address)).collect();
            for rest in circuit.disjuncts(wins) {
                lines.insert(circuit.and(filled.iter().copied().chain([rest])));
            }
        }
        let (start, mut through) = (&self.rules.start, FxHashMap::<usize, Vec<Bit>>::default());
        for &line in &lines {
            for cell in circuit.conjuncts(line) {
                let Gate::Input(address) = *circuit.gate(cell) else { return None };
                through.entry(is_cell(address).then_some(address)?).or_default().push(line);
            }
            (!circuit.evaluate(line, &|address| read_bit(start, address))).then_some(())?;
        }
        for (action, wins, facts) in actions() {
            let (mut rewinder, mut simplifier, mut completed) = (action.rewinder(), facts.simplifier(), Vec::new());
            for line in action.writes.iter().filter_map(|(address, _)| through.get(address)).flatten() {
                let rewound = rewinder.bit(circuit, *line);
                completed.push(simplifier.bit(circuit, rewound));
            }
            (circuit.work < deadline && circuit.or(completed) == wins).then_some(())?;
        }
        Some(circuit.or(lines))
    }
}
