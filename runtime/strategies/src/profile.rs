//! The payoffs of a strategy profile, and whether anyone gains by leaving it. Players are taken to see the position.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Behaviour, Conduct, Oracle, Strategy};
use ludex_game::graph::{Graph, StateSet, shortest_play};
use ludex_game::{Actor, Game, Limits, Move, Player, Rational, Result};
use ludex_logic::{BoundStrategy, ModelChecker, Preferences, Utility};
use ludex_markov::{Node, Solution};
use rustc_hash::FxHashSet;

use crate::process::{DecisionProcess, Pay};

/// A best response: a move for each position that the others' strategies can lead to. Elsewhere any move will do, and
/// it takes the first.
struct Response {
    game: Arc<dyn Game>,
    player: Player,
    positions: StateSet,
    moves: Vec<Option<Move>>,
}

impl Behaviour for Response {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let mut moves = Vec::from_iter(self.positions.find(position).and_then(|known| self.moves[known as usize]));
        if moves.is_empty() && self.game.turn(position)?.players().contains(self.player) {
            self.game.moves(position, Actor::Player(self.player), &mut moves)?;
        }
        offers.extend(moves.first().map(|made| (*made, Rational::ONE)));
        Ok(())
    }
}

/// Why a profile is no equilibrium.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deviation {
    pub player: Player,
    /// The position from which the player does better.
    pub subgame: Vec<u64>,
    /// What they expect there under the profile and at best, unless they go by `prefers`.
    pub payoffs: Option<(Rational, Rational)>,
    /// Where they first leave their strategy, and by which move, unless they gain only by ending, or not ending, the
    /// play.
    pub departure: Option<(Vec<u64>, Move)>,
}

impl Deviation {
    /// The reason in words, with plays that start at `from`.
    pub fn describe(&self, game: &dyn Game, from: &[u64], limits: &Limits) -> Result<String> {
        let after = |position: &[u64]| -> Result<String> {
            let play = shortest_play(game, from, position, limits)?.filter(|play| !play.0.is_empty());
            Ok(play.map_or_else(String::new, |play| format!(" after `{}`", play.write(game, from))))
        };
        let gain = match &self.payoffs {
            Some((now, best)) => format!("gets {best} instead of {now}"),
            None => "reaches a better end".to_string(),
        };
        let means = match &self.departure {
            Some((position, made)) => format!("playing `{}`{}", game.write_move(*made), after(position)?),
            None => "another strategy".to_string(),
        };
        let subgame = Some(after(&self.subgame)?).filter(|after| !after.is_empty());
        let subgame = subgame.map_or_else(String::new, |after| format!("in the subgame{after}, "));
        Ok(format!("{subgame}{} {gain} by {means}", game.info().players[self.player]))
    }
}

/// Each player's expected payoff, exactly. An endless play pays only what it earns.
pub fn expected_payoffs(
    checker: &ModelChecker,
    profile: &[BoundStrategy<'_>],
    position: &[u64],
) -> Result<Vec<Rational>> {
    first_value(checker, (profile, None), position)
}

/// The expected value of a quantity at the end of play. It fails unless play is sure to end.
pub fn mean_at_end(
    checker: &ModelChecker,
    profile: &[BoundStrategy<'_>],
    position: &[u64],
    quantity: &dyn Fn(&[u64]) -> Result<Rational>,
) -> Result<Rational> {
    let mean = |quantity: &dyn Fn(&[u64]) -> Result<Rational>| -> Result<Rational> {
        let pay = |end: &[u64]| Ok(vec![quantity(end)?; profile.len()]);
        let process =
            DecisionProcess::explore(checker.rules(), (profile, None), position, Some(&pay), checker.limits())?;
        Ok(process.solve()?.require_exact(process.roots[0])?.swap_remove(0))
    };
    if profile.is_empty() {
        return Err(Diagnostic::error("this needs players, and the game has none").into());
    }
    match mean(&|_| Ok(Rational::ONE))? {
        ending if ending.is_one() => mean(quantity),
        ending => {
            let message = format!("play by these strategies ends only with probability {ending}, so there is no mean");
            Err(Diagnostic::error(message).into())
        }
    }
}

/// The values of [`DecisionProcess::solve`] at one position.
fn first_value(
    checker: &ModelChecker,
    followers: (&[BoundStrategy<'_>], Option<Player>),
    position: &[u64],
) -> Result<Vec<Rational>> {
    let process = DecisionProcess::explore(checker.rules(), followers, position, None, checker.limits())?;
    process.solve()?.require_exact(process.roots[0])
}

/// A pure strategy that gains the player most against the others'. The player's own strategy in `profile` is ignored.
pub fn best_response(
    checker: &ModelChecker,
    profile: &[BoundStrategy<'_>],
    player: Player,
    position: &[u64],
) -> Result<Strategy> {
    let process = DecisionProcess::explore(checker.rules(), (profile, Some(player)), position, None, checker.limits())?;
    let solution = process.solve()?;
    let chosen = |node| process.moves(node).nth(solution.choices(&process.process, node)[0].0).flatten();
    let moves = (0..process.positions.len() as Node).map(chosen).collect();
    let response = Response { game: checker.game(), player, positions: process.positions, moves };
    Ok(Strategy { name: "response".to_owned(), player, conduct: Conduct::Found(Arc::new(response)) })
}

/// What a player gains by a best response, on average.
pub fn exploitability(checker: &ModelChecker, profile: &[BoundStrategy<'_>], position: &[u64]) -> Result<Rational> {
    let mut gains = Rational::ZERO;
    for (player, now) in expected_payoffs(checker, profile, position)?.into_iter().enumerate() {
        gains += first_value(checker, (profile, Some(player)), position)?.swap_remove(0) - now;
    }
    Ok(gains / Rational::from(profile.len()))
}

/// A gain that keeps the profile from being a Nash equilibrium, if there is one.
pub fn nash_deviation(
    checker: &ModelChecker,
    profile: &[BoundStrategy<'_>],
    position: &[u64],
) -> Result<Option<Deviation>> {
    find_deviation(checker, profile, position)
}

/// A gain, from any position that play can reach, that keeps the profile from being subgame perfect.
pub fn subgame_deviation(
    checker: &ModelChecker,
    profile: &[BoundStrategy<'_>],
    position: &[u64],
) -> Result<Option<Deviation>> {
    let graph = Graph::explore(checker.rules(), position, checker.limits())?;
    if Preferences::of(checker)?.are_numeric() {
        return find_deviation(checker, profile, graph.states());
    }
    // What counts as a gain depends on where the profile leads, so each subgame is judged by itself.
    let mut deviations = graph.positions().map(|subgame| find_deviation(checker, profile, graph.state(subgame)));
    deviations.find_map(Result::transpose).transpose()
}

/// A way to gain by leaving the profile, in the subgame at one of the distinct states laid end to end in `roots`.
///
/// A player with `prefers` gains by making sure of an end that is strictly better than all those of the profile. There
/// must then be a single root.
fn find_deviation(checker: &ModelChecker, profile: &[BoundStrategy<'_>], roots: &[u64]) -> Result<Option<Deviation>> {
    let game = checker.rules();
    let preferences = Preferences::of(checker)?;
    let fixed = DecisionProcess::explore(game, (profile, None), roots, None, checker.limits())?;
    let expected = fixed.solve()?;
    for player in 0..profile.len() {
        let outcomes = if preferences.ranks(player) { Some(ends(&fixed, &preferences, player)?) } else { None };
        let pay_if_better = |end: &[u64]| {
            let (utility, mut olds) =
                (preferences.utilities(end)?.swap_remove(player), outcomes.iter().flatten().peekable());
            let better = olds.peek().is_some() && olds.all(|old| preferences.prefers(player, &utility, old));
            Ok(vec![Rational::from(u8::from(better)); profile.len()])
        };
        let pay = outcomes.as_ref().map(|_| &pay_if_better as Pay);
        let free = DecisionProcess::explore(game, (profile, Some(player)), roots, pay, checker.limits())?;
        let solution = free.solve()?;
        for (&own_root, &root) in fixed.roots.iter().zip(&free.roots) {
            let now = expected.require_exact(own_root)?.swap_remove(player);
            let best = solution.require_exact(root)?.swap_remove(0);
            if if outcomes.is_some() { best.is_one() } else { best > now } {
                return Ok(Some(Deviation {
                    player,
                    subgame: free.state(root).to_vec(),
                    payoffs: outcomes.is_none().then_some((now, best)),
                    departure: departure(&free, &solution, profile[player], root)?,
                }));
            }
        }
    }
    Ok(None)
}

/// What the ends of a process are worth to a player.
fn ends(process: &DecisionProcess<'_>, preferences: &Preferences<'_>, player: Player) -> Result<FxHashSet<Utility>> {
    let ends = process.process.nodes().filter(|node| process.moves(*node).len() == 0);
    ends.map(|end| Ok(preferences.utilities(process.state(end))?.swap_remove(player))).collect()
}

/// The nearest position on the profile's plays where the free player's strategy offers a move that is not best, with a
/// best move.
fn departure(
    process: &DecisionProcess<'_>,
    solution: &Solution,
    bound: BoundStrategy<'_>,
    root: Node,
) -> Result<Option<(Vec<u64>, Move)>> {
    let mut reached = vec![root];
    let mut seen = FxHashSet::from_iter([root]);
    let mut next = 0;
    while let Some(&node) = reached.get(next) {
        next += 1;
        let mut offers = Vec::new();
        bound.offers(process.state(node), &mut offers)?;
        let best = solution.best_choices(&process.process, node);
        let is_offered = |made: &Option<Move>| made.is_none_or(|made| offers.iter().any(|offer| offer.0 == made));
        for (choice, _) in process.moves(node).enumerate().filter(|(_, made)| is_offered(made)) {
            if !best.contains(&choice) {
                let made = best.first().and_then(|best| process.moves(node).nth(*best)?);
                return Ok(made.map(|made| (process.state(node).to_vec(), made)));
            }
            reached.extend(process.process.targets(node, choice).filter(|target| seen.insert(*target)));
        }
    }
    Ok(None)
}
