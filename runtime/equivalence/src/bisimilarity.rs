//! Compares two games by playing the same moves in both.
//!
//! A step's moves determine its successor, so both equivalences are those of deterministic automata, which Hopcroft and
//! Karp's method decides in nearly linear time: pairs of positions are merged until two that differ would be.

use std::collections::VecDeque;

use disjoint::DisjointSet;
use ludex_game::formula::{Formula, Oracle};
use ludex_game::graph::{Position, StateSet};
use ludex_game::{Player, PlayerSet, Result, Steps, Turn};
use ludex_logic::{Label, ModelChecker, Route, shortest_route_to_end};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::counterparts;

/// How far to look for an end, to complete a trace that only one game has.
const MOST_FOR_TRACE: usize = 1 << 16;

/// A game and its name.
pub type NamedGame<'a> = (&'a ModelChecker, &'a str);

/// Why the games are not bisimilar, if they are not: a formula that is true of one and false of the other.
pub fn bisimulation_difference(first: NamedGame<'_>, second: NamedGame<'_>) -> Result<Option<String>> {
    let mut walk = JointWalk::new([first.0, second.0])?;
    let Some((route, side, fact)) = walk.find_difference(true)? else { return Ok(None) };
    let fact = match fact {
        Fact::Step(label, _) => format!("<{}> true", label.write(walk.checkers[side].rules())),
        Fact::Local(formula) => formula,
    };
    let steps = route[side].steps(walk.checkers[side].rules());
    let formula = if steps.is_empty() { fact } else { format!("<{}> {fact}", steps.join("; ")) };
    let names = [first.1, second.1];
    Ok(Some(format!("`{formula}` is true of {} and false of {}", names[side], names[1 - side])))
}

/// Why the games are not trace equivalent, if they are not: a complete play that only one has. It may be endless.
pub fn trace_difference(first: NamedGame<'_>, second: NamedGame<'_>) -> Result<Option<String>> {
    let mut walk = JointWalk::new([first.0, second.0])?;
    let Some((route, side, fact)) = walk.find_difference(false)? else { return Ok(None) };
    let checker = walk.checkers[side];
    let names = [first.1, second.1];
    let mut steps = route[side].steps(checker.rules());
    let mut complete = true;
    if let Fact::Step(label, target) = fact {
        steps.push(label.write(checker.rules()));
        let rest = shortest_route_to_end(checker, &target, MOST_FOR_TRACE)?;
        complete = rest.is_some();
        steps.extend(rest.unwrap_or_default().steps(checker.rules()));
    }
    let trace = if steps.is_empty() { "skip".to_string() } else { steps.join("; ") };
    let kind = if complete { "is a complete play" } else { "begins a play" };
    Ok(Some(format!("`{trace}` {kind} of {} and not of {}", names[side], names[1 - side])))
}

/// Something that is so at one of two positions and not at the other.
enum Fact {
    Step(Label, Vec<u64>),
    Local(String),
}

/// The way to a pair of positions in each game, the side where a fact holds, and the fact.
type Difference = ([Route; 2], usize, Fact);

struct JointWalk<'a> {
    checkers: [&'a ModelChecker; 2],
    /// The second game's player for each of the first's.
    players: Vec<Player>,
    shared: Vec<(&'a str, [&'a Formula; 2])>,
    positions: [StateSet; 2],
    /// The positions that are taken to be equivalent. Those of the first game have even numbers, and the others odd.
    classes: DisjointSet,
    pairs: VecDeque<([Position; 2], [Route; 2])>,
}

impl<'a> JointWalk<'a> {
    fn new(checkers: [&'a ModelChecker; 2]) -> Result<JointWalk<'a>> {
        let games = checkers.map(ModelChecker::rules);
        let [first, second] = checkers.map(|checker| &checker.vocabulary().propositions);
        let shared = first.iter().filter_map(|(name, left)| {
            second.iter().find(|(other, _)| other == name).map(|(_, right)| (name.as_str(), [left, right]))
        });
        let mut walk = JointWalk {
            checkers,
            players: counterparts(games[0], games[1]),
            shared: shared.collect(),
            positions: games.map(|game| StateSet::new(game.info().words())),
            classes: DisjointSet::new(),
            pairs: VecDeque::new(),
        };
        walk.merge(games.map(|game| game.start()), Default::default)?;
        Ok(walk)
    }

    /// Turns and propositions count only if `fully`.
    fn find_difference(&mut self, fully: bool) -> Result<Option<Difference>> {
        let mut steps = [Steps::default(), Steps::default()];
        while let Some((pair, routes)) = self.pairs.pop_front() {
            self.checkers[0].limits().check()?;
            let states = [0, 1].map(|side| self.positions[side].state(pair[side]));
            (0..2).try_for_each(|side| self.checkers[side].rules().steps(states[side], &mut steps[side]))?;
            if let Some((side, formula)) = self.local_difference(states, [steps[0].turn, steps[1].turn], fully)? {
                return Ok(Some((routes, side, Fact::Local(formula))));
            }
            let label_of = |side: usize, step: usize| Label::Step(steps[side].turn, steps[side].step(step).to_vec());
            let written_steps = [0, 1].map(|side| self.written_steps(side, &steps[side]));
            let places: FxHashMap<_, _> = written_steps[1].iter().zip(0..).collect();
            let offered: FxHashSet<_> = written_steps[0].iter().collect();
            let only_first =
                written_steps[0].iter().position(|label| !places.contains_key(label)).map(|step| (0, step));
            let only_second =
                || written_steps[1].iter().position(|label| !offered.contains(label)).map(|step| (1, step));
            if let Some((side, step)) = only_first.or_else(only_second) {
                return Ok(Some((
                    routes,
                    side,
                    Fact::Step(label_of(side, step), steps[side].successor(step).to_vec()),
                )));
            }
            for (step, label) in written_steps[0].iter().enumerate() {
                let both = [step, places[label]];
                let onward = || [0, 1].map(|side| routes[side].then(vec![label_of(side, both[side])]));
                self.merge([0, 1].map(|side| steps[side].successor(both[side])), onward)?;
            }
        }
        Ok(None)
    }

    fn local_difference(&self, states: [&[u64]; 2], turns: [Turn; 2], fully: bool) -> Result<Option<(usize, String)>> {
        let holds_at = |truths: [bool; 2]| (truths[0] != truths[1]).then_some(usize::from(truths[1]));
        let ended = holds_at(turns.map(|turn| turn == Turn::End)).map(|side| (side, "end".to_string()));
        if !fully || ended.is_some() {
            return Ok(ended);
        }
        let movers: PlayerSet = turns[0].players().iter().map(|player| self.players[player]).collect();
        if let Some(mover) = PlayerSet(movers.0 ^ turns[1].players().0).iter().next() {
            let first = self.players.iter().position(|player| *player == mover).filter(|_| movers.contains(mover));
            let (side, mover) = first.map_or((1, mover), |mover| (0, mover));
            return Ok(Some((side, format!("turn({})", self.checkers[side].rules().info().players[mover]))));
        }
        for (name, formulas) in &self.shared {
            let truth = |side: usize| self.checkers[side].holds(formulas[side], states[side]);
            if let Some(side) = holds_at([truth(0)?, truth(1)?]) {
                return Ok(Some((side, name.to_string())));
            }
        }
        Ok(None)
    }

    /// Each step's moves as they are written, in the order of the second game's players.
    fn written_steps(&self, side: usize, steps: &Steps) -> Vec<Vec<String>> {
        let mut order: Vec<_> = (0..steps.width()).collect();
        if let (0, Turn::Players(players)) = (side, steps.turn) {
            let players: Vec<_> = players.iter().collect();
            order.sort_by_key(|place| self.players[players[*place]]);
        }
        let game = self.checkers[side].rules();
        steps.iter().map(|(step, _)| order.iter().map(|place| game.write_move(step[*place])).collect()).collect()
    }

    /// Takes two positions to be equivalent, and queues them for checking unless that follows already.
    fn merge(&mut self, states: [&[u64]; 2], routes: impl FnOnce() -> [Route; 2]) -> Result<()> {
        let pair = [self.positions[0].insert(states[0])?.0, self.positions[1].insert(states[1])?.0];
        let [left, right] = [0, 1].map(|side| 2 * pair[side] as usize + side);
        while self.classes.len() <= left.max(right) {
            self.classes.add_singleton();
        }
        if self.classes.join(left, right) {
            self.pairs.push_back((pair, routes()));
        }
        Ok(())
    }
}
