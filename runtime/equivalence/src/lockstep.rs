//! Compares two games by playing the same moves in both.
//!
//! A step's moves determine its successor, so a game is a deterministic automaton. Hopcroft and Karp's method compares
//! two of those in nearly linear time: it merges pairs of positions, until it would have to merge two that differ.

use std::collections::VecDeque;

use disjoint::DisjointSet;
use ludex_game::formula::Oracle;
use ludex_game::graph::{Position, StateSet};
use ludex_game::{Result, Steps, Turn};
use ludex_logic::{Route, TransitionLabel, shortest_route_to_end};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::correspondence::{Compared, Correspondence, SharedAtom};

/// How far to look for an end, to complete a trace that only one game has.
const MOST_FOR_TRACE: usize = 1 << 16;

/// A formula that is true of one game and false of the other, and does not speak of knowledge, if there is one.
pub(crate) fn step_difference(correspondence: &Correspondence) -> Result<Option<String>> {
    let Some(Difference { side, route, fact }) = Lockstep::find(correspondence, correspondence.atoms())? else {
        return Ok(None);
    };
    let game = correspondence.game(side);
    let fact = match fact {
        OneSidedFact::End => "end".to_string(),
        OneSidedFact::Atom(name) => name,
        OneSidedFact::Step(label, _) => format!("<{}> true", label.write(game)),
    };
    let steps = route.steps(game);
    let formula = if steps.is_empty() { fact } else { format!("<{}> {fact}", steps.join("; ")) };
    Ok(Some(correspondence.true_only_of(side, &formula)))
}

/// Why the games are not trace equivalent, if they are not: a complete play, perhaps endless, that only one has, or
/// that has different winners in the two.
pub fn trace_difference(sides: [Compared; 2]) -> Result<Option<String>> {
    let correspondence = &Correspondence::new(sides);
    let Some(Difference { side, route, fact }) = Lockstep::find(correspondence, correspondence.wins())? else {
        return Ok(None);
    };
    let game = correspondence.game(side);
    let mut steps = route.steps(game);
    let claim = match fact {
        OneSidedFact::End => "is a complete play of".to_string(),
        OneSidedFact::Atom(win) => format!("is a complete play of both, but `{win}` is true at the end of"),
        OneSidedFact::Step(label, target) => {
            steps.push(label.write(game));
            let rest = shortest_route_to_end(sides[side].checker(), &target, MOST_FOR_TRACE)?;
            steps.extend(rest.iter().flat_map(|rest| rest.steps(game)));
            if rest.is_some() { "is a complete play of" } else { "begins a play of" }.to_string()
        }
    };
    let trace = if steps.is_empty() { "skip".to_string() } else { steps.join("; ") };
    Ok(Some(format!("`{trace}` {claim} {} and not of {}", sides[side].name, sides[1 - side].name)))
}

/// Something that is so on one side after some steps, and not on the other after the same steps.
struct Difference {
    side: usize,
    route: Route,
    fact: OneSidedFact,
}

enum OneSidedFact {
    End,
    /// The atom with this name is true.
    Atom(String),
    /// This step can be made, and leads to this position.
    Step(TransitionLabel, Vec<u64>),
}

struct Lockstep<'a> {
    correspondence: &'a Correspondence<'a>,
    atoms: Vec<SharedAtom>,
    positions: [StateSet; 2],
    /// The positions that are taken to be equivalent. Those of the first game have even numbers, and the others odd.
    classes: DisjointSet,
    /// Merged pairs that have still to be checked, each with the way to it in both games.
    pending: VecDeque<([Position; 2], [Route; 2])>,
}

impl<'a> Lockstep<'a> {
    /// A nearest difference in ends, steps or these atoms.
    fn find(correspondence: &'a Correspondence<'a>, atoms: Vec<SharedAtom>) -> Result<Option<Difference>> {
        let positions = [0, 1].map(|side| StateSet::new(correspondence.game(side).info().words()));
        let mut lockstep =
            Lockstep { correspondence, atoms, positions, classes: DisjointSet::new(), pending: VecDeque::new() };
        let [first, second] = correspondence.sides;
        lockstep.merge([first.start()?, second.start()?], Default::default)?;
        let mut steps = [Steps::default(), Steps::default()];
        while let Some((pair, routes)) = lockstep.pending.pop_front() {
            first.checker().limits().check()?;
            if let Some((side, fact)) = lockstep.check(pair, &routes, &mut steps)? {
                return Ok(Some(Difference { side, route: routes[side].clone(), fact }));
            }
        }
        Ok(None)
    }

    /// A fact that holds on just one side of a pair, with that side. If there is none, it merges matching successors.
    fn check(
        &mut self,
        pair: [Position; 2],
        routes: &[Route; 2],
        steps: &mut [Steps; 2],
    ) -> Result<Option<(usize, OneSidedFact)>> {
        let correspondence = self.correspondence;
        let states = [0, 1].map(|side| self.positions[side].state(pair[side]));
        (0..2).try_for_each(|side| correspondence.game(side).steps(states[side], &mut steps[side]))?;
        let only_side = |truths: [bool; 2]| (truths[0] != truths[1]).then_some(usize::from(truths[1]));
        if let Some(side) = only_side([0, 1].map(|side| steps[side].turn == Turn::End)) {
            return Ok(Some((side, OneSidedFact::End)));
        }
        for atom in &self.atoms {
            let truth = |side: usize| correspondence.sides[side].checker().holds(&atom.formulas[side], states[side]);
            if let Some(side) = only_side([truth(0)?, truth(1)?]) {
                return Ok(Some((side, OneSidedFact::Atom(atom.names[side].clone()))));
            }
        }

        let label = |side: usize, step: usize| TransitionLabel::Step(steps[side].turn, steps[side].step(step).to_vec());
        let [first, second] = [0, 1].map(|side| correspondence.written_steps(side, &steps[side]));
        let in_first: FxHashSet<_> = first.iter().collect();
        let in_second: FxHashMap<_, _> = second.iter().zip(0..).collect();
        let only_first = first.iter().position(|written| !in_second.contains_key(written)).map(|step| (0, step));
        let only_second = || second.iter().position(|written| !in_first.contains(written)).map(|step| (1, step));
        if let Some((side, step)) = only_first.or_else(only_second) {
            return Ok(Some((side, OneSidedFact::Step(label(side, step), steps[side].successor(step).to_vec()))));
        }
        for (step, written) in first.iter().enumerate() {
            let both = [step, in_second[written]];
            let onward = || [0, 1].map(|side| routes[side].then(vec![label(side, both[side])]));
            self.merge([0, 1].map(|side| steps[side].successor(both[side])), onward)?;
        }
        Ok(None)
    }

    /// Takes two positions to be equivalent, and queues them for checking unless that follows already.
    fn merge(&mut self, states: [&[u64]; 2], routes: impl FnOnce() -> [Route; 2]) -> Result<()> {
        let pair = [self.positions[0].insert(states[0])?.0, self.positions[1].insert(states[1])?.0];
        let [left, right] = [0, 1].map(|side| 2 * pair[side] as usize + side);
        while self.classes.len() <= left.max(right) {
            self.classes.add_singleton();
        }
        if self.classes.join(left, right) {
            self.pending.push_back((pair, routes()));
        }
        Ok(())
    }
}
