//! The exact value of one position in a large game with chance on its cycles, such as a dice race.
//!
//! Values there run to thousands of digits, too many to compute everywhere. Once floats have proved the best moves, only
//! the positions where best play enters a component need theirs.

use dashu_base::{BitTest, Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use ludex_game::graph::{Adjacency, Components, Graph, Position};
use ludex_game::{Game, Limits, Rational, Result, Turn};
use rustc_hash::FxHashMap;

use super::subgraph::{LocalIndex, Subgraph};
use super::value_iteration::ValueIteration;
use crate::{Answer, Method};

/// The most members times exits that a component of best play may have.
const MOST_ODDS: usize = 1 << 22;
/// Longer fractions are not reduced, which would take most of the time and save little.
const REDUCED_BITS: usize = 512;

/// Solves the root of a graph for one player, or two with a constant sum. Returns `None` for other games, and wherever
/// two moves are too close for floats to tell apart.
pub fn solve_by_estimates(game: &dyn Game, graph: &Graph, limits: &Limits) -> Result<Option<Answer>> {
    let players = game.info().players.len();
    if !game.info().chance || game.info().simultaneous || players > 2 {
        return Ok(None);
    }
    let components = Components::of(graph.successors(), limits)?;
    let has_chance = |component: &[Position]| component.iter().any(|member| graph.turn(*member) == Turn::Chance);
    if !components.iter().any(|component| graph.successors().is_cycle(component) && has_chance(component)) {
        return Ok(None);
    }
    let Some((payoffs, sum)) = first_payoffs(game, graph, limits)? else { return Ok(None) };
    let mut estimate = ValueIteration::new(game, graph, |end| payoffs[&end].to_f64().value(), limits)?;
    let alike = |left, right| left == right || payoffs.get(&left).is_some_and(|paid| payoffs.get(&right) == Some(paid));
    if !estimate.settle(&components)? || !estimate.is_proved(alike) {
        return Ok(None);
    }
    let root = graph.roots()[0];
    let Some(payoff) = BestPlayChain::new(game, graph, &estimate, limits)?.value(root, &payoffs)? else {
        return Ok(None);
    };
    let chosen = estimate.played(root).next().filter(|_| graph.turn(root) != Turn::Chance);
    let moves = graph.moves(game, root)?.into_iter();
    let best = moves
        .filter(|(_, successor)| chosen.is_some_and(|chosen| alike(*successor, chosen)))
        .map(|(made, _)| made)
        .collect();
    let value = [payoff.clone(), sum - payoff].into_iter().take(players).collect();
    Ok(Some(Answer { value, best, method: Method::StrategyIteration, positions: None, distance: None }))
}

type Payoffs = FxHashMap<Position, Rational>;

/// The first player's payoff at each end and the sum of the two players', unless that varies.
fn first_payoffs(game: &dyn Game, graph: &Graph, limits: &Limits) -> Result<Option<(Payoffs, Rational)>> {
    let mut firsts = Payoffs::default();
    let mut sum = None;
    let mut payoffs = vec![Rational::ZERO; game.info().players.len()];
    for end in graph.positions().filter(|position| graph.turn(*position) == Turn::End) {
        limits.check()?;
        game.payoffs(graph.state(end), &mut payoffs)?;
        let total = payoffs.get(1).map_or(Rational::ZERO, |second| &payoffs[0] + second);
        if *sum.get_or_insert_with(|| total.clone()) != total {
            return Ok(None);
        }
        firsts.insert(end, payoffs[0].clone());
    }
    Ok(sum.map(|sum| (firsts, sum)))
}

/// A fraction that need not be in its lowest terms.
type Fraction = (IBig, UBig);

/// The Markov chain of best play from the root.
struct BestPlayChain<'a> {
    game: &'a dyn Game,
    graph: &'a Graph,
    limits: &'a Limits,
    reached: Vec<bool>,
    played: Adjacency,
}

impl<'a> BestPlayChain<'a> {
    fn new(
        game: &'a dyn Game,
        graph: &'a Graph,
        estimate: &ValueIteration,
        limits: &'a Limits,
    ) -> Result<BestPlayChain<'a>> {
        let mut reached = vec![false; graph.len()];
        let mut open = graph.roots().to_vec();
        while let Some(position) = open.pop() {
            if !std::mem::replace(&mut reached[position as usize], true) {
                open.extend(estimate.played(position));
            }
        }
        let mut played = Adjacency::default();
        for position in graph.positions() {
            played.push(estimate.played(position).filter(|_| reached[position as usize]))?;
        }
        Ok(BestPlayChain { game, graph, limits, reached, played })
    }

    fn value(&self, root: Position, payoffs: &Payoffs) -> Result<Option<Rational>> {
        let components = Components::of(&self.played, self.limits)?;
        let components: Vec<_> = components.iter().filter(|members| self.reached[members[0] as usize]).collect();
        let exits: Vec<_> = components.iter().map(|members| self.exits(members)).collect();
        if components.iter().zip(&exits).any(|(members, exits)| members.len().saturating_mul(exits.len()) > MOST_ODDS) {
            return Ok(None);
        }
        let mut uses = vec![0_u32; self.graph.len()];
        exits.iter().flatten().chain([&root]).for_each(|exit| uses[*exit as usize] += 1);
        let task = self.limits.begin("solving", "components", Some(components.len() as u64));
        let mut values = FxHashMap::<Position, Fraction>::default();
        let mut nodes = Vec::new();
        for (members, exits) in components.into_iter().zip(exits) {
            task.advance(1);
            if let Some(payoff) = payoffs.get(&members[0]) {
                values.insert(members[0], payoff.clone().into_parts());
                continue;
            }
            let (numerators, denominator) =
                over_one_denominator(exits.iter().map(|exit| (&values[exit].0, &values[exit].1)));
            for (member, odds) in members.iter().zip(self.exit_odds(members, &exits, &mut nodes)?) {
                if uses[*member as usize] > 0 {
                    values.insert(*member, expectation(&odds, &numerators, &denominator));
                }
            }
            for exit in exits {
                uses[exit as usize] -= 1;
                if uses[exit as usize] == 0 {
                    values.remove(&exit);
                }
            }
        }
        Ok(values.remove(&root).map(|(numerator, denominator)| Rational::from_parts(numerator, denominator)))
    }

    /// Where play can leave a component, in ascending order.
    fn exits(&self, members: &[Position]) -> Vec<Position> {
        let mut inside = members.to_vec();
        inside.sort_unstable();
        let successors = members.iter().flat_map(|member| self.played.of(*member));
        let mut exits: Vec<_> =
            successors.filter(|successor| inside.binary_search(successor).is_err()).copied().collect();
        exits.sort_unstable();
        exits.dedup();
        exits
    }

    /// For each member of a component, the probability of leaving by each exit.
    fn exit_odds(
        &self,
        members: &[Position],
        exits: &[Position],
        nodes: &mut Vec<LocalIndex>,
    ) -> Result<Vec<Vec<Rational>>> {
        let component = Subgraph::new(self.game, self.graph, &self.played, members, nodes, self.limits)?;
        let certain = |exit: &Position| exits.iter().map(|other| Rational::from(u8::from(other == exit))).collect();
        let mut odds = vec![vec![Rational::ZERO; exits.len()]; members.len()];
        odds.extend(component.exits().iter().map(certain));
        let policy: Vec<_> = component.members().map(|member| component.successors.of(member)[0]).collect();
        component.evaluate(&policy, &mut odds, self.limits)?;
        Ok(odds)
    }
}

fn over_one_denominator<'a>(fractions: impl Iterator<Item = (&'a IBig, &'a UBig)> + Clone) -> (Vec<IBig>, UBig) {
    let common =
        fractions.clone().fold(UBig::ONE, |common, (_, denominator)| denominator / (&common).gcd(denominator) * common);
    (fractions.map(|(numerator, denominator)| numerator * (&common / denominator)).collect(), common)
}

fn expectation(odds: &[Rational], numerators: &[IBig], denominator: &UBig) -> Fraction {
    let (weights, total) = over_one_denominator(odds.iter().map(|odds| (odds.numerator(), odds.denominator())));
    let numerator: IBig = weights.iter().zip(numerators).map(|(weight, numerator)| weight * numerator).sum();
    let denominator = denominator * total;
    let factor =
        if denominator.bit_len() < REDUCED_BITS { (&numerator).unsigned_abs().gcd(&denominator) } else { UBig::ONE };
    (numerator / &factor, denominator / factor)
}
