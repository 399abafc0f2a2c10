//! A stationary equilibrium of a discounted game with cycles: one whose moves depend only on the position.
//!
//! Under a discount, a profile is subgame perfect if nobody gains by leaving it for one step. So the search evaluates a
//! profile exactly, and replaces its mixtures wherever they are no equilibrium of the stage game, until they all are.
//! That may never happen, since the probabilities of such an equilibrium can be irrational.

use std::cmp::Ordering;

use dashu_base::BitTest;
use ludex_diagnostic::Diagnostic;
use ludex_game::graph::Graph;
use ludex_game::{Actor, Game, Ledger, Limits, Random, Rational, Result, Steps, Turn, probabilities};
use ludex_markov::{Node, Objective, Process, Request, Solution};

use crate::nash::NashOptions;
use crate::stage_games::{StageGame, StageGames, joint, moves_of};

const MOST_ROUNDS: usize = 200;
/// After so many rounds, each change is made only half of the time, which breaks a circle of replies.
const BOLD_ROUNDS: usize = 12;
/// Probabilities with more bits than this are taken to be closing in on irrational ones.
const MOST_BITS: usize = 2048;

/// The graph's successors must be in the order of the steps.
pub(crate) fn search(game: &dyn Game, graph: Graph, options: NashOptions, limits: &Limits) -> Result<StageGames> {
    let mut values = vec![vec![Rational::ZERO; game.info().players.len()]; graph.len()];
    let mut profile: Vec<Vec<Rational>> = vec![Vec::new(); graph.len()];
    let mut random = Random(0);
    for round in 0..MOST_ROUNDS {
        let mut is_stable = round > 0;
        for position in graph.positions().rev().filter(|position| !graph.turn(*position).players().is_empty()) {
            limits.check()?;
            let (stage, mixtures) = (StageGame::at(game, &graph, position, &values)?, &mut profile[position as usize]);
            if round > 0 && stage.is_equilibrium(mixtures) {
                continue;
            }
            is_stable = false;
            if round < BOLD_ROUNDS || random.below(2) == 0 {
                let is_short = |found: &Vec<Rational>| found.iter().all(|own| own.denominator().bit_len() <= MOST_BITS);
                *mixtures = stage.equilibrium(options, limits)?.filter(is_short).ok_or_else(|| not_found(options))?;
            }
        }
        if is_stable {
            return StageGames::new(game, graph, &profile, limits);
        }
        let (chain, start) = chain(game, &graph, &profile)?;
        let solution = evaluate(&chain, start, true, limits)?;
        if !graph.positions().all(|position| solution.settles(position)) {
            let error =
                Diagnostic::error("chance alone can go round a cycle that earns for ever, so a total has no limit");
            return Err(error.note("the discount applies only to steps by players").into());
        }
        values = graph.positions().map(|position| solution.require_exact(position)).collect::<Result<_>>()?;
    }
    Err(not_found(options).into())
}

fn not_found(options: NashOptions) -> Diagnostic {
    let kind = if options.pure { "pure" } else { "exact" };
    Diagnostic::limit(format!("the search found no {kind} equilibrium whose moves depend only on the position"))
        .note("the plays of this game need not end, so it has no tree to search; the probabilities may be irrational")
        .note("`solve` bounds the value if two sides are opposed, and `is_nash` judges given strategies")
}

/// The Markov chain of a profile, with a node for each position, and its node for the start.
pub(crate) fn chain(game: &dyn Game, graph: &Graph, profile: &[Vec<Rational>]) -> Result<(Process, Node)> {
    let ledger = Ledger::of(game)?;
    let (mut chain, mut steps) = (Process::new(game.info().players.len()), Steps::default());
    for (position, mixtures) in graph.positions().zip(profile) {
        let (state, turn) = (graph.state(position), graph.turn(position));
        if turn == Turn::End {
            chain.add_end(ledger.final_payoffs(state)?)?;
            continue;
        }
        game.steps(state, &mut steps)?;
        let count = |mover| Ok(moves_of(game, state, Actor::Player(mover))?.len());
        let odds = match turn {
            Turn::Chance => probabilities(game, state, &steps.moves)?,
            _ => joint(&turn.players().iter().map(count).collect::<Result<Vec<_>>>()?, mixtures),
        };
        let ways = graph.successors().of(position).iter().zip(&odds).zip(steps.iter());
        let ways = ways.filter(|((_, odds), _)| !odds.is_zero());
        let ways = ways.map(|((next, odds), (step, _))| Ok((*next, odds, ledger.earned(state, step)?)));
        chain.add_action(
            ways.collect::<Result<Vec<_>>>()?.iter().map(|(next, odds, earned)| (*next, *odds, &earned[..])),
        );
        chain.end_node(turn.players())?;
    }
    let mut start = [0];
    chain.discount(&ledger.discount(), &mut start)?;
    Ok((chain, start[0]))
}

pub(crate) fn evaluate(chain: &Process, start: Node, everywhere: bool, limits: &Limits) -> Result<Solution> {
    let (objective, roots) = (Objective::of_players(chain, Ordering::Equal), [start]);
    let request = Request { everywhere, ..Request::new(&objective, &roots) };
    Ok(ludex_markov::solve(chain, request, limits)?.expect("nobody chooses in a chain"))
}
