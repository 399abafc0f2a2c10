//! The Rust API of 0.1.0: its signatures and traits, which must compile, and a use of each item.

use std::collections::HashSet;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ludex::{Error, InformationSet, Move, Number, Position, Session, Solution, Turn};

type Result<T> = std::result::Result<T, Error>;

const _: fn(&'static str) -> Result<Session> = Session::open;
const _: fn(&'static Path) -> Result<Session> = Session::open;
const _: fn(String) -> Result<Session> = Session::open;
const _: fn(PathBuf) -> Result<Session> = Session::open;
const _: fn(&str) -> Result<Session> = Session::from_text;
const _: fn(&mut Session, Duration) = Session::set_timeout;
const _: fn(&mut Session, usize) = Session::set_memory_limit;
const _: fn(&mut Session, usize) = Session::set_threads;
const _: fn(&mut Session, &str) -> Result<()> = Session::use_game;
const _: fn(&Session) -> Result<Vec<String>> = Session::players;
const _: fn(&mut Session, &str) -> Result<()> = Session::play;
const _: fn(&mut Session) -> Result<Position> = Session::position;
const _: fn(&mut Session, &Position) -> Result<()> = Session::go_to;
const _: fn(&mut Session, &str) -> Result<bool> = Session::holds;
const _: fn(&mut Session, &str) -> Result<String> = Session::evaluate;
const _: fn(&mut Session) -> Result<Solution> = Session::solve;
const _: fn(&mut Session) -> Vec<String> = Session::take_warnings;

const _: fn(&Position) -> Turn = Position::turn;
const _: fn(&Position) -> &[Move] = Position::moves;
const _: fn(&mut Position, Move) -> Result<()> = Position::play;
const _: fn(&mut Position, &[Move]) -> Result<()> = Position::play_together;
const _: fn(&Position, Move) -> Result<Number> = Position::probability;
const _: fn(&Position, usize) -> Result<Number> = Position::payoff;
const _: fn(&Position, usize) -> Result<InformationSet> = Position::information_set;
const _: fn(&Position, Move) -> Result<String> = Position::write_move;
const _: fn(&Position, &str) -> Result<Move> = Position::find_move;

const _: fn(Move) -> Option<usize> = Move::player;
const _: fn(&Number) -> f64 = Number::to_f64;
const _: fn(&Solution) -> &[Number] = Solution::value;
const _: fn(&Solution) -> &[Move] = Solution::best;
const _: fn(&Error) -> bool = Error::is_limit;
const _: fn(usize) -> Turn = Turn::Player;

/// Compiles only if the type has all the traits.
macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {
        const _: fn() = || {
            fn check<T: Debug + Unpin + 'static + $($bounds)+>() {}
            check::<$type>();
        };
    };
}

implements!(Session: Send + Sync);
implements!(Position: Clone + Eq + Hash + Send + Sync);
implements!(Error: Clone + Display + std::error::Error + Send + Sync + UnwindSafe + RefUnwindSafe);
implements!(Turn: Copy + Eq + Hash + Send + Sync + UnwindSafe + RefUnwindSafe);
implements!(Move: Copy + Eq + Hash + Send + Sync + UnwindSafe + RefUnwindSafe);
implements!(Number: Clone + Ord + Hash + Display + Send + Sync + UnwindSafe + RefUnwindSafe);
implements!(InformationSet: Clone + Eq + Hash + Send + Sync + UnwindSafe + RefUnwindSafe);
implements!(Solution: Clone + Eq + Send + Sync + UnwindSafe + RefUnwindSafe);

const COINS: &str = include_str!("inputs/coins.game");

/// What random play pays the first player. The `match` has no wildcard, so `Turn` cannot gain a variant.
fn mean_payoff(position: &Position) -> Result<f64> {
    let after = |step: &[Move]| {
        let mut next = position.clone();
        next.play_together(step)?;
        mean_payoff(&next)
    };
    let mean = |payoffs: Vec<f64>| payoffs.iter().sum::<f64>() / payoffs.len() as f64;
    let moves = position.moves();
    match position.turn() {
        Turn::End => Ok(position.payoff(0)?.to_f64()),
        Turn::Chance => moves.iter().map(|&drawn| Ok(position.probability(drawn)?.to_f64() * after(&[drawn])?)).sum(),
        Turn::Player(_) => moves.iter().map(|&legal| after(&[legal])).collect::<Result<_>>().map(mean),
        Turn::Simultaneous => {
            let moves_of = |player| moves.iter().copied().filter(move |legal| legal.player() == Some(player));
            let steps = moves_of(0).flat_map(|row| moves_of(1).map(move |column| [row, column]));
            steps.map(|step| after(&step)).collect::<Result<_>>().map(mean)
        }
    }
}

#[test]
fn a_session_answers_questions() -> Result<()> {
    let mut session = Session::from_text(COINS)?;
    session.set_timeout(Duration::from_secs(300));
    session.set_memory_limit(usize::MAX);
    session.set_threads(2);
    assert_eq!(session.players()?, ["alice", "bob"]);
    assert_eq!(session.evaluate("coins")?, "10");

    session.use_game("Coins(5)")?;
    session.play("take(1)")?;
    assert!(session.holds("wins(bob)")?);
    let solution = session.solve()?;
    let mut position = session.position()?;
    assert_eq!(format!("{:?} {:>3}", solution.value(), solution.value()[1]), "[-1, 1]   1");
    assert!(solution.value()[0] < solution.value()[1]);
    assert_eq!(solution.best(), [position.find_move("bob.take( 1 )")?]);
    assert_eq!(position.turn(), Turn::Player(1));
    assert_eq!(position.write_move(position.moves()[1])?, "take(2)");

    position.play(solution.best()[0])?;
    session.go_to(&position)?;
    assert_eq!(session.evaluate("(coins, 1/2)")?, "(3, 1/2)");
    assert!(session.position()? == position);
    assert!(session.take_warnings().is_empty());
    Ok(())
}

#[test]
fn positions_step_through_every_kind_of_turn() -> Result<()> {
    assert!((mean_payoff(&Session::open("std:kuhn")?.position()?)? - 0.125).abs() < 1e-9);
    let mut session = Session::open(crate::support::root().join("tests/release/0.1.0/inputs/outcomes.nfg"))?;
    assert_eq!(mean_payoff(&session.position()?)?, 1.5);
    Ok(())
}

#[test]
fn a_player_has_one_information_set_for_each_card() -> Result<()> {
    let mut session = Session::open("std:kuhn")?;
    let start = session.position()?;
    let mut sets = HashSet::new();
    for deal in [["deal(0)", "deal(1)"], ["deal(0)", "deal(2)"], ["deal(1)", "deal(2)"]] {
        let mut position = start.clone();
        deal.iter().try_for_each(|card| position.play(position.find_move(card)?))?;
        sets.insert(position.information_set(0)?);
    }
    assert_eq!(sets.len(), 2);
    assert_eq!(start.moves()[0].player(), None);

    // `wins` ignores what the players know, and warns of that.
    session.holds("wins(seat[0])")?;
    assert_eq!(session.take_warnings().len(), 1);
    Ok(())
}

#[test]
fn errors_give_their_place_and_tell_limits_from_bad_input() -> Result<()> {
    let error = Session::from_text("def one = 1\ngame G { players a, a }").unwrap_err();
    assert!(!error.is_limit() && error.to_string().starts_with("<text>:2:"), "{error}");

    let mut session = Session::from_text(COINS)?;
    assert!(!session.position()?.payoff(0).unwrap_err().is_limit());
    session.set_timeout(Duration::from_millis(10));
    assert!(session.evaluate("sum(a * b for a in 0..30000 for b in 0..30000)").unwrap_err().is_limit());
    Ok(())
}
