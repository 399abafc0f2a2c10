//! Games that are too long for recursion, or too large to list.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Conduct, Formula, FormulaKind, Oracle, Program, ProgramKind, Strategy, Vocabulary};
use ludex_game::graph::Graph;
use ludex_game::{Actor, Game, Info, Information, Limits, Move, PlayerSet, Rational, Result, Scoring, Turn};
use ludex_logic::{BestMoveSolver, ModelChecker, bind_profile, explain, play};
use ludex_logic_reference::{checker, proposition};
use ludex_strategies::{expected_payoffs, synthesise};
use pretty_assertions::assert_eq;

/// One player appends digits to a number, from 1, until it reaches `limit`. With one digit it just counts.
struct Digits {
    info: Info,
    base: u64,
    limit: u64,
    steps_made: AtomicUsize,
}

fn digits(base: u64, limit: u64) -> (ModelChecker, Arc<Digits>) {
    let players = vec!["me".to_string()];
    let used_bits = vec![u64::MAX];
    let scoring = Scoring::Winners;
    let information = Information::Perfect;
    let info = Info { players, used_bits, scoring, information, chance: false, simultaneous: false };
    let game = Arc::new(Digits { info, base, limit, steps_made: AtomicUsize::new(0) });
    (checker(game.clone(), Vocabulary::default()), game)
}

impl Game for Digits {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &[1]
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        Ok(if state[0] >= self.limit { Turn::End } else { Turn::Player(0) })
    }

    fn moves(&self, _state: &[u64], _actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        moves.extend((0..self.base).map(Move));
        Ok(())
    }

    fn weight(&self, _state: &[u64], _chance_move: Move) -> Result<Rational> {
        unreachable!("chance never moves")
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        self.steps_made.fetch_add(1, Ordering::Relaxed);
        next[0] = if self.base == 1 { state[0] + 1 } else { state[0] * self.base + step[0].0 };
        Ok(())
    }

    fn winners(&self, _end: &[u64]) -> Result<PlayerSet> {
        Ok(PlayerSet::only(0))
    }

    fn payoffs(&self, _end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        payoffs[0] = Rational::ONE;
        Ok(())
    }

    fn write_move(&self, written: Move) -> String {
        format!("digit({})", written.0)
    }
}

#[test]
fn a_question_about_a_few_positions_explores_few() {
    let (checker, game) = digits(10, 10u64.pow(17));
    let end = || Formula::from(FormulaKind::End);
    let any = Program::any;
    let nines = Program::from(ProgramKind::Move { actor: None, pattern: Some(Arc::new(Move(9))) });
    let stubborn = Strategy { name: "nines".to_string(), player: 0, conduct: Conduct::Written(nines.clone()) };
    for formula in [
        Formula::boxed(Program::sequence([any(), any()]), !end()),
        Formula::diamond(Program::sequence(vec![nines; 16]), !end()),
        Formula::diamond(any().star(), end()),
        Formula::diamond(any().star(), proposition(|number| (number == 199).into())),
        !Formula::boxed(Program::sequence(vec![any(); 15]), end()),
        FormulaKind::Ensures(stubborn, FormulaKind::Win(0).into()).into(),
    ] {
        assert!(checker.holds(&formula, &[1]).unwrap());
        assert!(game.steps_made.swap(0, Ordering::Relaxed) < 20_000);
    }
}

#[test]
fn a_long_play_needs_no_stack() {
    const LENGTH: u64 = 30_000;
    let (checker, _) = digits(1, LENGTH);
    let won = Formula::from(FormulaKind::Win(0));
    let strategy = synthesise(&checker, 0, &won, &[1]).unwrap().unwrap();
    assert_eq!(checker.count(&Formula::can_end(0, &won)).unwrap(), LENGTH.into());
    assert_eq!(
        expected_payoffs(&checker, &bind_profile(&checker, &[strategy]).unwrap(), &[1]).unwrap(),
        [Rational::ONE]
    );
    let played = play(&checker, &Program::while_do(!won.clone(), Program::any()), &[vec![1]]).unwrap();
    assert_eq!(played.arrivals[0].route.play().unwrap().0.len() as u64, LENGTH - 1);
    let lines = explain(&checker, &Formula::boxed(Program::any().star(), !won), &[1], &|_| None).unwrap();
    assert!(lines[0].contains("29959 more steps"), "{lines:?}");
}

/// Finds the first move best at any one position, but fails on the whole game.
struct LocalOnly;

impl BestMoveSolver for LocalOnly {
    fn best_moves(&self, _game: &dyn Game, _position: &[u64], _limits: &Limits) -> Result<Vec<Move>> {
        Ok(vec![Move(0)])
    }

    fn best_edges(&self, _game: &dyn Game, _graph: &Graph, _limits: &Limits) -> Result<Vec<bool>> {
        Err(Diagnostic::error("planted").into())
    }
}

/// Whether a large game has been listed depends on the clock, so the answer must not depend on that.
#[test]
fn best_gives_the_same_moves_whether_or_not_a_large_game_is_listed() {
    for is_listed in [false, true] {
        let checker =
            ModelChecker::new(digits(2, 1 << 17).1, Vocabulary::default(), Limits::default(), Arc::new(LocalOnly));
        if is_listed {
            checker.graph().unwrap();
        }
        let arrivals = play(&checker, &ProgramKind::Best.into(), &[vec![1]]).unwrap().arrivals;
        assert_eq!(Vec::from_iter(arrivals.into_iter().map(|arrival| arrival.position)), [[2]]);
    }
}
