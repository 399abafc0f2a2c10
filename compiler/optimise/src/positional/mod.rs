//! Gives *positional games* one form for random plays, however their rules are written.
//!
//! In such a game the players take free cells in turn and for good, until one of them has reached a *goal* with their
//! own cells, or none is free. The cells may lie in *stacks* that fill from the bottom. Tic-tac-toe, Connect Four,
//! Gomoku, Hex and Y are examples.
//!
//! | Module | What it does |
//! |---|---|
//! | `steps`, `tails` | Unroll each action, with the tests that follow it |
//! | `stacks` | Finds the stacks, and the bits of the state that only count moves or note the winner |
//! | `recode` | Rewrites tests in terms of who owns each cell |
//! | `goals`, `local` | Prove what the goals are, and that nothing else ends a play or decides its payoffs |
//! | `planes` | Writes the game anew, with a bit plane for each player |

mod goals;
mod local;
mod planes;
mod recode;
mod stacks;
mod steps;
mod tails;

use std::sync::Arc;

use ludex_game::{Actor, Game, Limits, Move, PlayerSet, Turn};
use ludex_ir::{Fragment, Interpreter, MoveRule, Rules, Statement, StatementKind};
use rustc_hash::FxHashSet;

use crate::circuit::{Bit, in_state};
use crate::symbolic::WORK_BUDGET;
use crate::{PAYOFF_SCALE, Plan, ground};
use goals::Failure;
pub use planes::Planes;
use stacks::Model;
use steps::Steps;

/// The most moves that such a game may number.
const MAX_MOVES: u64 = 2048;

pub struct PositionalGame {
    /// Its states are those that `planes` gives, and its winner is whoever has reached their goal.
    pub plan: Plan,
    pub planes: Planes,
    /// The payoffs where each player has reached their goal, and last those where nobody has.
    pub payoffs: Vec<Vec<f64>>,
}

impl PositionalGame {
    /// `None` unless the game is proved to be positional.
    pub fn new(rules: &Arc<Rules>, limits: &Limits) -> Option<PositionalGame> {
        ground::check_size(rules).ok()?;
        (may_be_positional(rules) && opens_like_one(rules, limits)?).then_some(())?;
        let mut circuit = ground::circuit_for(rules);
        // Each step is unrolled with the rules of the end, which the game's own plan reads only once.
        circuit.unrolling.deadline = 2 * WORK_BUDGET;
        let (whens, _) = ground::turns(&mut circuit, rules).ok()?;
        let mut at_start = in_state(&rules.start, false);
        let first_player = whens.iter().position(|when| at_start.bit(&mut circuit, *when) == Bit::TRUE)?;
        let steps = Steps::unroll(&mut circuit, rules, &whens)?;
        let mut loose = FxHashSet::default();
        let (model, goals) = loop {
            let mut model = Model::new(&mut circuit, &steps, &rules.start, (whens.len(), first_player), &loose)?;
            match goals::prove(&mut circuit, &mut model, &steps) {
                Ok(goals) => break (model, goals),
                Err(Failure::Loose(addresses)) if circuit.work < circuit.unrolling.deadline => loose.extend(addresses),
                Err(_) => return None,
            }
        };
        let planes = Planes::new(rules, &model);
        let plan = planes.plan(circuit, rules, (&model, &steps), &goals.tests)?;
        let payoffs = goals.results.into_iter().map(|results| {
            let results = results.unwrap_or_else(|| vec![0; model.players]);
            let winners: PlayerSet = (0..model.players).filter(|player| results[*player] == 1).collect();
            let payoff = |player: usize| match rules.payoffs {
                Some(_) => results[player] as f64 / PAYOFF_SCALE as f64,
                None => winners.payoff(player).into(),
            };
            (0..model.players).map(payoff).collect()
        });
        Some(PositionalGame { plan, planes, payoffs: payoffs.collect() })
    }
}

/// Whether the rules lack all that plainly rules a game out.
fn may_be_positional(rules: &Rules) -> bool {
    let is_always_legal = |rule: &MoveRule| rule.guard.is_none() && !rule.requires && rule.parameters.is_empty();
    let keeps_turn = |node| matches!(node, Fragment::Statement(Statement { kind: StatementKind::Again, .. }));
    rules.moves.iter().map(ground::numbered_moves).fold(0, u64::saturating_add) <= MAX_MOVES
        && !rules.moves.iter().any(|rule| rule.chance || is_always_legal(rule))
        && !Fragment::reachable(rules.code()).any(keeps_turn)
}

/// Whether play starts, and each of its first steps takes away at most one move. This rules out most other games for
/// far less than unrolling them would cost.
fn opens_like_one(rules: &Arc<Rules>, limits: &Limits) -> Option<bool> {
    let game = Interpreter::new(rules.clone(), limits.clone());
    let players = rules.players.members.len();
    let mut state = rules.start.clone();
    let mut lists = Vec::<Vec<Move>>::new();
    for ply in 0..=players {
        let Turn::Player(player) = game.turn(&state).ok()? else { return Some(ply > 0) };
        let mut moves = Vec::new();
        game.moves(&state, Actor::Player(player), &mut moves).ok()?;
        if lists.last().is_some_and(|before| !(moves.len()..=moves.len() + 1).contains(&before.len())) {
            return Some(false);
        }
        game.apply(&state.clone(), &[moves[moves.len() / 2]], &mut state).ok()?;
        lists.push(moves);
    }
    Some(lists[0].iter().filter(|made| !lists[players].contains(made)).count() <= players)
}
