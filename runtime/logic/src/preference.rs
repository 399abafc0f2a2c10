//! How players rank the ends, and the programs that follow from it: `better`, `strictly_better` and `best`.

use std::time::Instant;

use fixedbitset::FixedBitSet;
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::Preference;
use ludex_game::graph::{Adjacency, Components, Graph, Position};
use ludex_game::{Player, Rational, Result, Turn};
use rustc_hash::FxHashMap;

use crate::ModelChecker;
use crate::admit::Fan;
use crate::checker::remember;
use crate::global::Arrows;

/// A game this small is solved whole as soon as `best` is asked for.
const SMALL_GAME: usize = 1 << 14;
/// About how long it takes to enumerate a position and solve it.
const NANOSECONDS_PER_POSITION: u128 = 400;

/// A `prefers` clause, with its classes renumbered so that better ones come later.
pub struct Ranking<'a> {
    preference: &'a Preference,
    /// The number of each class, by its place in the clause.
    numbers: Vec<u32>,
    /// All the classes that are better than each.
    above: Vec<FixedBitSet>,
}

/// How good an end is for one player.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Worth {
    Payoff(Rational),
    Class(u32),
    /// In no class, and so neither better nor worse than any other end.
    Unranked,
}

/// Every player's way of comparing ends. One without a `prefers` clause goes by payoffs.
pub struct Tastes<'a> {
    checker: &'a ModelChecker,
    rankings: Vec<Option<Ranking<'a>>>,
}

impl<'a> Ranking<'a> {
    fn new(preference: &'a Preference, checker: &ModelChecker) -> Result<Ranking<'a>> {
        let (count, mut worse) = (preference.classes.len(), Adjacency::default());
        for class in 0..count {
            worse.push(preference.above.iter().filter(|pair| pair.0 == class).map(|pair| pair.1 as u32))?;
        }
        let worst_first: Vec<_> = Components::of(&worse, checker.limits())?.iter().flatten().copied().collect();
        let (mut numbers, mut above) = (vec![0; count], vec![FixedBitSet::with_capacity(count); count]);
        (0..).zip(&worst_first).for_each(|(number, class)| numbers[*class as usize] = number);
        for (number, class) in worst_first.iter().enumerate().rev() {
            let mut better = above[number].clone();
            better.insert(number);
            worse.of(*class).iter().for_each(|lower| above[numbers[*lower as usize] as usize].union_with(&better));
        }
        Ok(Ranking { preference, numbers, above })
    }
}

impl<'a> Tastes<'a> {
    pub fn of(checker: &'a ModelChecker) -> Result<Tastes<'a>> {
        let ranking = |player: Player| {
            let preference = checker.vocabulary().preferences.get(player).filter(|clause| !clause.classes.is_empty());
            preference.map(|preference| Ranking::new(preference, checker)).transpose()
        };
        Ok(Tastes { checker, rankings: (0..checker.rules().info().players.len()).map(ranking).collect::<Result<_>>()? })
    }

    /// Whether everybody goes by payoffs.
    pub fn are_numeric(&self) -> bool {
        self.rankings.iter().all(Option::is_none)
    }

    /// Whether the player goes by `prefers`.
    pub fn ranks(&self, player: Player) -> bool {
        self.rankings[player].is_some()
    }

    /// The worth of an end to each player.
    pub fn worths(&self, end: &[u64]) -> Result<Vec<Worth>> {
        let mut payoffs = vec![Rational::ZERO; self.rankings.len()];
        self.checker.rules().payoffs(end, &mut payoffs)?;
        let worth = |(ranking, payoff): (&Option<Ranking<'_>>, Rational)| {
            let Some(ranking) = ranking else { return Ok(Worth::Payoff(payoff)) };
            for (class, number) in ranking.preference.classes.iter().zip(&ranking.numbers) {
                if self.checker.truth_at(class, end)? {
                    return Ok(Worth::Class(*number));
                }
            }
            Ok(Worth::Unranked)
        };
        self.rankings.iter().zip(payoffs).map(worth).collect()
    }

    /// Whether the player strictly prefers the first to the second.
    pub fn prefers(&self, player: Player, first: &Worth, second: &Worth) -> bool {
        match (first, second, &self.rankings[player]) {
            (Worth::Payoff(first), Worth::Payoff(second), _) => first > second,
            (Worth::Class(first), Worth::Class(second), Some(ranking)) => {
                ranking.above[*second as usize][*first as usize]
            }
            _ => false,
        }
    }
}

impl ModelChecker {
    /// Each level of worth has two groups: the ends that are at least so good, and then those that are better.
    pub(crate) fn betterness(&self, player: Player, strictly: bool) -> Result<Arrows> {
        let (graph, tastes, mut ends) = (self.graph()?, Tastes::of(self)?, Vec::new());
        for end in graph.positions().filter(|position| graph.turn(*position) == Turn::End) {
            self.limits().check()?;
            ends.push((tastes.worths(graph.state(end))?.swap_remove(player), end));
        }
        ends.sort_unstable();
        let levels: Vec<_> = ends.chunk_by(|left, right| left.0 == right.0 && left.0 != Worth::Unranked).collect();
        let ranked = levels.partition_point(|level| level[0].0 != Worth::Unranked);
        let (mut homes, mut leads) = (vec![None; graph.len()], Vec::new());
        for (place, level) in levels.iter().enumerate() {
            level.iter().for_each(|(_, end)| homes[*end as usize] = Some(2 * place as u32));
            // In a total order the next level leads to all the rest.
            let reach = if matches!(level[0].0, Worth::Payoff(_)) { 1 } else { usize::MAX };
            let better = (place + 1..ranked).filter(|later| tastes.prefers(player, &levels[*later][0].0, &level[0].0));
            leads.extend([vec![2 * place as u32 + 1], better.take(reach).map(|later| 2 * later as u32).collect()]);
        }
        let entry = |position: usize| homes[position].map(|home| home + u32::from(strictly));
        Arrows::grouped(graph.len(), &leads, entry, |position| homes[position])
    }

    /// Which steps backward induction allows. It leaves chance free.
    pub(crate) fn best_steps(&self, fan: Fan<'_>) -> Result<Vec<bool>> {
        let steps = 0..fan.len();
        if fan.turn == Turn::Chance {
            return Ok(steps.map(|_| true).collect());
        }
        if self.model.best.get().is_none() && Tastes::of(self)?.are_numeric() && !self.is_worth_solving_whole()? {
            self.require_playable(fan.position)?;
            let began = Instant::now();
            let best = self.model.solver.best_moves(self.rules(), fan.position, self.limits())?;
            *self.model.solving.lock() += began.elapsed();
            return Ok(fan.moves.iter().map(|made| best.contains(made)).collect());
        }
        let (graph, here, best) = (self.graph()?, self.number(fan.position)?, self.best_edges()?);
        let edges = graph.successors().range(here).zip(graph.successors().of(here));
        let mut targets: Vec<_> =
            edges.filter(|(edge, _)| best[*edge]).map(|(_, target)| graph.state(*target)).collect();
        targets.sort_unstable();
        Ok(steps.map(|step| targets.binary_search(&(fan.successor)(step)).is_ok()).collect())
    }

    /// Solving position by position goes on until it has cost as much as solving them all would.
    fn is_worth_solving_whole(&self) -> Result<bool> {
        let paid_for = self.model.solving.lock().as_nanos() / NANOSECONDS_PER_POSITION;
        Ok(self.graph_within(SMALL_GAME.saturating_add(paid_for as usize))?.is_some())
    }

    fn best_edges(&self) -> Result<&Vec<bool>> {
        remember(&self.model.best, || {
            self.require_no_gaps()?;
            let (graph, tastes) = (self.graph()?, Tastes::of(self)?);
            if tastes.are_numeric() {
                return self.model.solver.best_edges(self.rules(), graph, self.limits());
            }
            let mut induction = Induction::new(graph, &tastes);
            for component in Components::of(graph.successors(), self.limits())?.iter() {
                self.limits().check()?;
                if graph.successors().is_cycle(component) {
                    return Err(unordered("can go round in a cycle"));
                }
                induction.back_up(component[0])?;
            }
            Ok(induction.best)
        })
    }
}

fn unordered(trouble: &str) -> ludex_game::Error {
    let message = format!("`best` cannot go by `prefers` in a game that {trouble}");
    Diagnostic::error(message).note("backward induction on a partial order needs a last move and one mover").into()
}

/// Backward induction on partial orders, where best play may have several outcomes.
struct Induction<'a> {
    graph: &'a Graph,
    tastes: &'a Tastes<'a>,
    outcomes: Vec<Vec<Worth>>,
    numbers: FxHashMap<Vec<Worth>, u32>,
    /// The outcomes of best play from each position, in order.
    results: Vec<Vec<u32>>,
    best: Vec<bool>,
}

impl<'a> Induction<'a> {
    fn new(graph: &'a Graph, tastes: &'a Tastes<'a>) -> Induction<'a> {
        let (results, best) = (vec![Vec::new(); graph.len()], vec![false; graph.successors().edges()]);
        Induction { graph, tastes, outcomes: Vec::new(), numbers: FxHashMap::default(), results, best }
    }

    fn back_up(&mut self, position: Position) -> Result<()> {
        let (turn, successors) = (self.graph.turn(position), self.graph.successors());
        let mut results = Vec::new();
        match turn {
            Turn::End => results.push(self.number(self.tastes.worths(self.graph.state(position))?)),
            Turn::Players(_) => return Err(unordered("has simultaneous moves")),
            Turn::Chance | Turn::Player(_) => {}
        }
        for (edge, &target) in successors.range(position).zip(successors.of(position)) {
            let beaten = |mover| successors.of(position).iter().any(|rival| self.beats(mover, *rival, target));
            if !turn.players().iter().any(beaten) {
                self.best[edge] = true;
                results.extend(&self.results[target as usize]);
            }
        }
        results.sort_unstable();
        results.dedup();
        self.results[position as usize] = results;
        Ok(())
    }

    fn beats(&self, player: Player, first: Position, second: Position) -> bool {
        let worths =
            |at: Position| self.results[at as usize].iter().map(|result| &self.outcomes[*result as usize][player]);
        worths(first).all(|first| worths(second).all(|second| self.tastes.prefers(player, first, second)))
    }

    fn number(&mut self, outcome: Vec<Worth>) -> u32 {
        *self.numbers.entry(outcome).or_insert_with_key(|outcome| {
            self.outcomes.push(outcome.clone());
            self.outcomes.len() as u32 - 1
        })
    }
}
