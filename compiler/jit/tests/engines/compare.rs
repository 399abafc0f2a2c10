//! Checks that a game answers as the interpreter does.

use std::collections::HashSet;
use std::fmt::Debug;

use ludex_diagnostic::{Diagnostic, Kind};
use ludex_game::{Actor, Game, Limits, Move, Play, Random, Rational, Result, StepSummary, Steps, Tally, Turn};
use ludex_ir::Interpreter;
use pretty_assertions::assert_eq;

/// A position with more steps than this has only some of them made one by one.
const MAX_SINGLE_STEPS: usize = 12;

/// What a comparison came across.
#[derive(Debug, Default)]
pub struct Coverage {
    /// The states that were compared.
    pub states: Vec<Vec<u64>>,
    /// How many questions failed, in both engines alike.
    pub faults: usize,
}

type Failure = (Diagnostic, Option<Vec<u64>>, Option<Vec<Move>>, Option<Play>);

fn comparable<T>(result: Result<T>) -> Result<T, Box<Failure>> {
    result.map_err(|error| {
        let state = error.state().map(<[_]>::to_vec);
        let step = error.step().map(<[_]>::to_vec);
        Box::new((error.diagnostic().clone(), state, step, error.play().cloned()))
    })
}

/// The engines differ in speed and in which lists they build, so only one may run out of time or elements.
fn is_own_limit(error: &Diagnostic) -> bool {
    error.kind == Kind::Limit && (error.span().is_none() || error.message.ends_with("elements"))
}

struct Differential<'g> {
    game: &'g dyn Game,
    interpreter: &'g Interpreter,
    coverage: Coverage,
}

/// Compares all that the two say of up to so many positions, which random plays reach.
pub fn compare(game: &dyn Game, interpreter: &Interpreter, random: &mut Random, positions: usize) -> Coverage {
    let mut comparison = Differential { game, interpreter, coverage: Coverage::default() };
    let mut pending = vec![interpreter.start().to_vec()];
    let mut seen = HashSet::new();
    while let Some(state) = pending.pop().filter(|_| seen.len() < positions) {
        if seen.insert(state.clone()) {
            let mut successors = comparison.position(&state, random);
            successors.sort_by_cached_key(|_| random.word());
            pending.extend(successors.into_iter().take(3));
            comparison.coverage.states.push(state);
        }
    }
    comparison.batches();
    comparison.coverage
}

/// For a game that draws its random numbers as the interpreter does: the same seed must give the same plays.
pub fn compare_plays(game: &dyn Game, interpreter: &Interpreter, random: &Random, count: u64) -> Coverage {
    let mut comparison = Differential { game, interpreter, coverage: Coverage::default() };
    comparison.ask("play_out", interpreter.start(), |game| {
        let mut random = random.clone();
        let mut tally = Tally::new(game.info().players.len());
        game.play_out(game.start(), count, &mut random, &mut tally, &Limits::default()).map(|()| (tally, random))
    });
    comparison.coverage
}

impl Differential<'_> {
    /// The answer that both give, unless both fail.
    fn ask<T: Debug + PartialEq>(
        &mut self,
        what: &str,
        state: &[u64],
        ask: impl Fn(&dyn Game) -> Result<T>,
    ) -> Option<T> {
        let (expected, found) = (comparable(ask(self.interpreter)), comparable(ask(self.game)));
        if [&expected, &found].iter().any(|answer| answer.as_ref().is_err_and(|failure| is_own_limit(&failure.0))) {
            self.coverage.faults += 1;
            return None;
        }
        assert_eq!(found, expected, "{what} at {}", self.describe(state));
        self.coverage.faults += usize::from(expected.is_err());
        expected.ok()
    }

    fn describe(&self, state: &[u64]) -> String {
        let rules = self.interpreter.rules();
        let variables = rules.variables.iter().enumerate().take(20).map(|(id, variable)| {
            format!("{} = {}", variable.name, rules.read(ludex_ir::VariableId(id), state).write(&variable.ty))
        });
        variables.collect::<Vec<_>>().join(", ")
    }

    /// Gives some successors.
    fn position(&mut self, state: &[u64], random: &mut Random) -> Vec<Vec<u64>> {
        let turn = self.ask("turn", state, |game| game.turn(state));
        if turn == Some(Turn::End) {
            self.ask("winners", state, |game| game.winners(state));
            self.ask("payoffs", state, |game| {
                let mut payoffs = vec![Rational::ZERO; game.info().players.len()];
                game.payoffs(state, &mut payoffs).map(|()| payoffs)
            });
        }
        for player in (0..self.game.info().players.len()).filter(|_| self.interpreter.rules().views.is_some()) {
            self.ask("view", state, |game| {
                let mut view = vec![7];
                game.view(state, player, &mut view).map(|()| view)
            });
        }
        let choices = turn.into_iter().flat_map(Turn::actors).map(|actor| self.moves(state, actor));
        let choices = choices.collect::<Option<Vec<_>>>().unwrap_or_default();
        self.ask("steps", state, |game| {
            let mut steps = Steps::default();
            game.steps(state, &mut steps).map(|()| steps)
        });
        let count = choices.iter().map(Vec::len).max().unwrap_or(0).min(MAX_SINGLE_STEPS);
        let successors = (0..count).filter_map(|_| {
            let step: Vec<Move> = choices.iter().map(|moves| *random.pick(moves)).collect();
            self.ask("percepts", state, |game| {
                let mut percepts = vec![Vec::new(); game.info().players.len()];
                game.percepts(state, &step, &mut percepts).map(|()| percepts)
            });
            self.ask("apply", state, |game| {
                let mut next = vec![u64::MAX; state.len()];
                game.apply(state, &step, &mut next).map(|()| next)
            })
        });
        successors.collect()
    }

    fn moves(&mut self, state: &[u64], actor: Actor) -> Option<Vec<Move>> {
        let moves = self.ask("moves", state, |game| {
            let mut moves = Vec::new();
            game.moves(state, actor, &mut moves).map(|()| moves)
        })?;
        for made in moves.iter().take(MAX_SINGLE_STEPS).filter(|_| actor == Actor::Chance) {
            self.ask("weight", state, |game| game.weight(state, *made));
        }
        Some(moves)
    }

    /// The interpreter expands by single steps, so this also checks batches against those.
    fn batches(&mut self) {
        for batch in self.coverage.states.clone().chunks(5) {
            self.ask("expand", &batch[0], |game| expand(game, &batch.concat()));
            self.ask("summaries", &batch[0], |game| {
                let mut summaries = Vec::new();
                game.summaries(&batch.concat(), &mut summaries).map(|()| summaries)
            });
        }
    }
}

/// Each state's summary with its successors in a fixed order.
fn expand(game: &dyn Game, states: &[u64]) -> Result<Vec<(StepSummary, Vec<Vec<u64>>)>> {
    let mut summaries = Vec::new();
    let mut successors = vec![7];
    game.expand(states, &mut summaries, &mut successors)?;
    assert_eq!(successors[0], 7, "`expand` must only append");
    let mut successors = successors[1..].chunks(game.info().words()).map(<[_]>::to_vec);
    let expanded = summaries.into_iter().map(|summary| {
        let mut own: Vec<_> = successors.by_ref().take(summary.steps as usize).collect();
        own.sort();
        (summary, own)
    });
    let expanded = expanded.collect();
    assert_eq!(successors.next(), None);
    Ok(expanded)
}
