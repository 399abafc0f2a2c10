//! Turns a test for a win around the cell just played into a test of the whole board, where the two provably agree.
//!
//! A *line* is a conjunction of cells that wins. Suppose that no line is complete at the start, and that the local test
//! holds after an action exactly when the action completes one. Then the game is won exactly when some line is
//! complete. That test needs neither the variable that notes the winner nor the one that notes the last cell, and need
//! not be made after every move.

use ludex_game::Player;
use ludex_ir::read_bit;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Action, GroundGame, GroundVariant};
use crate::FxIndexSet;
use crate::circuit::{Bit, Circuit, Facts, Gate};

/// How much work the proof may take.
const WORK: usize = 4_000_000;

/// By variant, action and player: the condition under which the local test says that the player has won after that
/// action.
type LocalWins = Vec<Vec<Vec<Bit>>>;

impl GroundGame {
    /// Variants with the same plays and winners, which test the whole board. Their actions leave out the writes that no
    /// rule reads any more.
    pub(crate) fn variants_by_lines(&mut self) -> Option<Vec<GroundVariant>> {
        let deadline = (!self.has_payoffs && !self.is_partial()).then_some(self.circuit.work + WORK)?;
        let local_wins =
            (0..self.variants.len()).map(|player| self.local_wins(player, deadline)).collect::<Option<_>>()?;
        let wins = (0..self.variants.len()).map(|winner| self.any_line(winner, &local_wins, deadline));
        let wins = wins.collect::<Option<Vec<Bit>>>()?;
        let mut variants = self.variants.clone();
        let mut read = FxHashSet::default();
        for variant in &mut variants {
            let over = [self.split_disjuncts(variant.over).0].into_iter().chain(wins.iter().copied());
            variant.over = self.circuit.or(over);
            for (winner, win) in variant.ending.winners.iter_mut().zip(&wins) {
                let global = self.split_disjuncts(*winner).0;
                *winner = self.circuit.or([global, *win]);
            }
            let guards = variant.moves.actions.iter().flat_map(|action| [action.guard, action.fault]);
            let lists = [&variant.ending.winners, &variant.moves.faults, &variant.chance.faults].into_iter().flatten();
            for test in guards
                .chain([variant.when, variant.over, variant.over_fault, variant.ending.fault])
                .chain(lists.copied())
            {
                // Give up on a flood or `stuck`, whose inputs `inputs` would not list.
                self.circuit.reads_only(test, &|_| true).then_some(())?;
                read.extend(self.circuit.inputs(test).into_keys());
            }
        }
        for action in variants.iter_mut().flat_map(|variant| &mut variant.moves.actions) {
            action.writes.retain(|(address, _)| read.contains(&self.circuit.input(*address)));
            action.writes.iter().all(|(_, value)| value.constant().is_some()).then_some(())?;
        }
        Some(variants)
    }

    /// Splits a disjunction into the disjuncts that read only cells, and the others.
    fn split_disjuncts(&mut self, bit: Bit) -> (Bit, Bit) {
        let circuit = &mut self.circuit;
        let is_cell = |address| self.regions.plane(address).is_some();
        let (global, local): (Vec<_>, Vec<_>) =
            circuit.disjuncts(bit).into_iter().partition(|reason| circuit.reads_only(*reason, &is_cell));
        (circuit.or(global), circuit.or(local))
    }

    /// The facts that hold wherever the player makes a move.
    fn facts_before_move(&self, player: Player) -> Facts {
        Facts::default()
            .with(&self.circuit, self.variants[player].when)
            .with(&self.circuit, !self.variants[player].over)
    }

    fn local_wins(&mut self, player: Player, deadline: usize) -> Option<Vec<Vec<Bit>>> {
        let next = self.next_mover(player).filter(|_| self.variants[player].chance.actions.is_empty())?;
        let over = Some(self.split_disjuncts(self.variants[next].over).1).filter(|local| *local != Bit::FALSE)?;
        let winners: Vec<Bit> =
            self.variants[next].ending.winners.clone().into_iter().map(|it| self.split_disjuncts(it).1).collect();
        let facts = self.facts_before_move(player);
        let is_cell = |address| self.regions.plane(address).is_some();
        let circuit = &mut self.circuit;
        let mut simplifier = facts.simplifier();
        let verdict = |action: &Action| {
            (circuit.work < deadline && action.epilogue.is_none()).then_some(())?;
            if action.fault == Bit::TRUE {
                return Some(vec![Bit::FALSE; winners.len()]);
            }
            let mut preimage = action.preimage();
            let mut before = |circuit: &mut Circuit, after: Bit| {
                let earlier = preimage.bit(circuit, after);
                let simpler = simplifier.bit(circuit, earlier);
                circuit.normalise_cell_tests(simpler, &is_cell)
            };
            let wins: Vec<Bit> = winners.iter().map(|wins| before(circuit, *wins)).collect();
            (before(circuit, over) == circuit.or(wins.iter().copied())).then_some(wins)
        };
        self.variants[player].moves.actions.iter().map(verdict).collect()
    }

    /// The condition that one of the winner's lines is complete, if that is proved to agree with the local tests.
    fn any_line(&mut self, winner: Player, local_wins: &LocalWins, deadline: usize) -> Option<Bit> {
        let facts: Vec<Facts> = (0..self.variants.len()).map(|player| self.facts_before_move(player)).collect();
        let circuit = &mut self.circuit;
        let is_cell = |address| self.regions.plane(address).is_some();
        let actions = || {
            let variants = self.variants.iter().zip(local_wins).zip(&facts);
            variants.flat_map(|((variant, local_wins), facts)| {
                variant.moves.actions.iter().zip(local_wins).map(move |(action, wins)| (action, wins[winner], facts))
            })
        };
        let mut lines = FxIndexSet::default();
        for (action, wins, _) in actions() {
            let filled = action.writes.iter().filter(|(address, value)| *value == Bit::TRUE && is_cell(*address));
            let filled: Vec<Bit> = filled.map(|(address, _)| circuit.input(*address)).collect();
            for rest in circuit.disjuncts(wins) {
                lines.insert(circuit.and(filled.iter().copied().chain([rest])));
            }
        }
        let start = &self.rules.start;
        let mut through = FxHashMap::<usize, Vec<Bit>>::default();
        for &line in &lines {
            for cell in circuit.conjuncts(line) {
                let Gate::Input(address) = *circuit.gate(cell) else { return None };
                through.entry(is_cell(address).then_some(address)?).or_default().push(line);
            }
            (!circuit.evaluate(line, &|address| read_bit(start, address))).then_some(())?;
        }
        for (action, wins, facts) in actions() {
            let mut preimage = action.preimage();
            let mut simplifier = facts.simplifier();
            let mut completed = Vec::new();
            for line in action.writes.iter().filter_map(|(address, _)| through.get(address)).flatten() {
                let earlier = preimage.bit(circuit, *line);
                completed.push(simplifier.bit(circuit, earlier));
            }
            (circuit.work < deadline && circuit.or(completed) == wins).then_some(())?;
        }
        Some(circuit.or(lines))
    }
}
