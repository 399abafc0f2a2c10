//! Games as environments: `ludex::learning`.

mod arrays;
mod batches;
mod secrets;

use std::sync::Arc;

use ludex::learning::{Environment, Episode, Options};
use ludex::{Engine, Resources, Session, Source, System, Turn};
use pretty_assertions::assert_eq;

/// Games with something unusual about them, which the tests of the Python package play too.
const ODD_GAMES: &str = include_str!("odd.game");

/// A session with one of the library's or the odd games in use.
fn open(game: &str, engine: Engine) -> Session {
    open_text(ODD_GAMES, game, engine)
}

fn open_text(text: &str, game: &str, engine: Engine) -> Session {
    let mut session = Session::new(&Resources::new(Arc::new(System)), engine);
    session.declare(&Source::text("odd.game", text)).unwrap();
    session.use_game(game).unwrap_or_else(|error| panic!("{error}\n{text}"));
    session
}

fn with_horizon(horizon: Option<usize>) -> Options {
    let mut options = Options::default();
    options.horizon = horizon;
    options
}

fn environment(game: &str) -> Environment {
    open(game, Engine::Quickest).environment(&Options::default()).unwrap_or_else(|error| panic!("{game}: {error}"))
}

/// Every step from here, with its probability if the players choose uniformly.
fn steps(episode: &Episode) -> Vec<(Vec<usize>, f64)> {
    match episode.turn() {
        Turn::End => Vec::new(),
        Turn::Chance => episode.outcomes().into_iter().map(|(outcome, odds)| (vec![outcome], odds)).collect(),
        _ => episode.movers().map(|player| episode.legal(player)).fold(vec![(Vec::new(), 1.0)], |steps, legal| {
            let longer = |(step, odds): (Vec<usize>, f64)| {
                legal.iter().map(move |action| ([&step[..], &[*action]].concat(), odds / legal.len() as f64))
            };
            steps.into_iter().flat_map(longer).collect()
        }),
    }
}

/// What uniform play is worth. Each play's worth must also keep to what the environment says of all plays.
fn worth(environment: &Environment, episode: &Episode) -> Vec<f64> {
    let players = environment.players().len();
    if episode.turn() == Turn::End {
        let ([low, high], returns) = (environment.bounds(), episode.returns());
        assert!(returns.iter().all(|worth| (low..=high).contains(worth)), "{returns:?} {episode}");
        assert!(environment.constant_sum().is_none_or(|sum| (sum - returns.iter().sum::<f64>()).abs() < 1e-9));
        return returns;
    }
    steps(episode).into_iter().fold(vec![0.0; players], |total, (step, odds)| {
        let mut next = episode.clone();
        next.play(&step).unwrap();
        total.iter().zip(worth(environment, &next)).map(|(total, worth)| total + odds * worth).collect()
    })
}

fn fraction(text: &str) -> f64 {
    let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
    numerator.parse::<f64>().unwrap() / denominator.parse::<f64>().unwrap()
}

#[test]
fn uniform_play_is_worth_what_the_exact_analysis_says() {
    for game in [
        "Kuhn(3)",
        "Goofspiel(3)",
        "Orchard",
        "Lottery",
        "Guess",
        "Driver",
        "dual(Kuhn)",
        "unfold(Nim([1, 2]))",
        "repeated(Dilemma, 3)",
        "sequence(Nim([1, 2]), choice(alice, Nim([2]), dual(Nim([3]))))",
        "parallel(Nim([1, 1]), Nim([2]))",
    ] {
        let (environment, mut session) = (environment(game), open(game, Engine::Interpreter));
        let strategies: Vec<_> = (0..environment.players().len()).map(|index| format!("any{index}")).collect();
        let declared =
            strategies.iter().zip(environment.players()).map(|(name, p)| format!("strategy {name} for {p} = any\n"));
        session.run(&Source::text("uniform", &format!("use {game}\n{}", declared.collect::<String>()))).unwrap();
        for (player, found) in worth(&environment, &environment.start().unwrap()).into_iter().enumerate() {
            let exact = session.evaluate(&format!("expected({})[{player}]", strategies.join(", "))).unwrap();
            assert!((found - fraction(&exact)).abs() < 1e-9, "{game}: {found} is not {exact}");
        }
    }
}

#[test]
fn small_games_have_exact_bounds_and_large_ones_safe_bounds() {
    let facts = |game| {
        let it = environment(game);
        (it.horizon(), it.recall(), it.bounds(), it.constant_sum(), it.actions().len(), it.outcomes().len())
    };
    assert_eq!(facts("Kuhn"), (3, Some(5), [-2.0, 2.0], Some(0.0), 2, 3));
    assert_eq!(facts("Leduc"), (8, Some(11), [-13.0, 13.0], Some(0.0), 3, 12));
    assert_eq!(facts("Dilemma"), (1, None, [0.0, 5.0], None, 2, 0));
    assert_eq!(facts("Circle"), (1000, None, [0.0, 1.0], None, 2, 0));
    assert_eq!(facts("ConnectFour"), (1000, None, [-1.0, 1.0], Some(0.0), 7, 0));
    // The type of the argument has too many values, and play comes to few of them.
    assert_eq!(environment("Sparse").actions(), ["name(0)", "name(5000000)", "name(10000000)"]);
}

#[test]
fn a_play_is_cut_off_at_the_horizon_and_not_before() {
    let environment = open("Circle", Engine::Interpreter).environment(&with_horizon(Some(3))).unwrap();
    for (last, is_truncated, paid) in [(0, true, 0.0), (1, false, 1.0)] {
        let mut episode = environment.start().unwrap();
        [0, 0, last].iter().for_each(|action| episode.play(&[*action]).unwrap());
        assert_eq!((episode.turn(), episode.is_truncated(), episode.returns()), (Turn::End, is_truncated, vec![paid]));
        assert_eq!(episode.play(&[0]).unwrap_err().to_string(), "the play is over");
    }
}

#[test]
fn an_endless_play_of_a_logic_game_goes_to_the_player_who_wins_it() {
    let mut session = open("bisimulation(Circle, Circle)", Engine::Interpreter);
    let environment = session.environment(&with_horizon(Some(2))).unwrap();
    let mut episode = environment.start().unwrap();
    while let Turn::Player(player) = episode.turn() {
        let first = episode.legal(player)[0];
        episode.play(&[first]).unwrap();
    }
    assert_eq!((episode.is_truncated(), episode.returns()), (true, vec![-1.0, 1.0]));
}

#[test]
fn a_step_that_fails_changes_nothing() {
    let mut episode = environment("Faulty").start().unwrap();
    episode.play(&[0]).unwrap();
    let before = (episode.to_string(), episode.observation(0).unwrap());
    for (step, message) in [
        (&[0][..], "in or after the step `solo.up`, after `solo.up`"),
        (&[1], "solo cannot play action 1, `never`, here"),
        (&[2], "solo has no action 2: they run from 0 to 1"),
        (&[0, 0], "this step needs one action for each of: solo"),
    ] {
        let error = episode.play(step).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        assert_eq!((episode.to_string(), episode.observation(0).unwrap()), before);
    }
    assert!(episode.observation(1).unwrap_err().to_string().contains("there is no player 1"));
}

#[test]
fn a_game_that_cannot_be_served_is_refused_by_name() {
    for (members, is_limit, message) in [
        (
            "var x: bool = false; move m { x = true }; end when x; def y = not x; prefers a: x > y",
            false,
            "`G` has `prefers`",
        ),
        ("var x: bool = false; move m { x = not x }; win(p) when always(x)", false, "`win` judges whole plays"),
        ("var x: bool = false; chance move m when not x { x = true }", false, "no player has a move in `G`"),
        ("var x: array[2000, 2000] of bool = false; move m", true, "`x` takes an observation past the limit"),
        ("var x: set of 0..52 = []; move m(s: set of 0..52) { x = s }", true, "`m` takes the game past the limit"),
        ("var x: array[900, 900] of player? = none; move m", true, "`x` takes an observation past the limit"),
        (
            "var x: bool? = none; secret chance move toss(b: bool) when x == none { x = b }; move m; move n when x; \
             end when mover == b",
            false,
            "only one of them offers `n`",
        ),
    ] {
        let text = format!("game G {{\nplayers a, b\n{}\n}}", members.replace("; ", "\n"));
        let error = open_text(&text, "G", Engine::Quickest).environment(&Options::default()).unwrap_err();
        assert!(error.to_string().contains(message) && error.is_limit() == is_limit, "{error}");
    }
    let mut announced = open("Nim([2])", Engine::Quickest);
    announced.play("!(not end)").unwrap();
    let parity = Session::open(crate::support::files("examples", "pg").remove(0)).unwrap();
    for (mut session, message) in [(announced, "have left no move"), (parity, "a parity game")] {
        let error = session.environment(&Options::default()).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
    assert!(Session::open("std:muddy_children").unwrap().environment(&Options::default()).is_err());
    assert!(open("Kuhn", Engine::Quickest).environment(&with_horizon(Some(0))).is_err());
}
