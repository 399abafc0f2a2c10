//! Runs every command on every module of the library. Each must answer, or refuse for the reason that suits the module.

use std::collections::BTreeSet;

use crate::support::{command, feed, files};

/// What a module offers, as far as that decides which commands apply.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Definitions,
    Model,
    /// Two players take turns, without chance or secrets.
    Perfect,
    Simultaneous,
    /// A `matrix`, which is not compiled.
    Matrix,
    /// Hidden information with a constant sum and perfect recall.
    Hidden,
    /// The same, with too many strategies for a normal form.
    HiddenAndLarge,
    HiddenWithoutConstantSum,
    ImperfectRecall,
}

use Kind::*;

/// Each module, with parameters that keep its normal form small.
const MODULES: &[(&str, Option<&str>, Kind)] = &[
    ("board", None, Definitions),
    ("breakthrough", Some("Breakthrough(1, 6)"), Perfect),
    ("breakthrough_rows", Some("BreakthroughRows(1, 6)"), Perfect),
    ("breakthrough_sets", Some("BreakthroughSets(1, 6)"), Perfect),
    ("centipede", None, Perfect),
    ("chess", Some("Chess([(king, (0, 0))], [(queen, (1, 1)), (king, (7, 7))])"), Perfect),
    ("chomp", Some("Chomp(2, 2)"), Perfect),
    ("connect_four", Some("ConnectFour(2, 1)"), Perfect),
    ("connect_four_heights", Some("ConnectFourHeights(2, 1)"), Perfect),
    ("deliberation", None, Definitions),
    ("dining_cryptographers", None, Model),
    ("domineering", Some("Domineering(3, 2)"), Perfect),
    ("draughts", Some("Draughts(3, 1)"), Perfect),
    ("driver", None, ImperfectRecall),
    ("first_to_know", Some("FirstToKnow(3)"), Hidden),
    ("geography", Some("Geography(3, [(0, 1), (0, 2), (1, 2)])"), Perfect),
    ("go", Some("Go(1, 1)"), Perfect),
    ("gomoku", Some("Gomoku(2, 1)"), Perfect),
    ("goofspiel", Some("Goofspiel(2)"), Simultaneous),
    ("hex", Some("Hex(1)"), Perfect),
    ("knowledge", None, Definitions),
    ("kuhn", None, Hidden),
    ("leduc", None, HiddenAndLarge),
    ("liars_dice", Some("LiarsDice(1, 1)"), Hidden),
    ("logic", None, Definitions),
    ("matrices", None, Matrix),
    ("muddy_children", None, Model),
    ("nim", Some("Nim([1, 2])"), Perfect),
    ("othello", Some("Othello(2)"), Perfect),
    ("repeated", None, Definitions),
    ("resistance", Some("Resistance(2, 1, [1], 1)"), Hidden),
    ("resistance", Some("Spies"), Model),
    ("russian_cards", None, Model),
    ("sabotage", Some("Sabotage([(0, 1), (0, 1)], 0, 1)"), Perfect),
    ("signalling", None, HiddenWithoutConstantSum),
    ("strategy", None, Definitions),
    ("subtraction", Some("Subtraction(5)"), Perfect),
    ("sum_and_product", Some("SumAndProduct(12)"), Model),
    ("three_cards", None, Model),
    ("tic_tac_toe", Some("TicTacToe(3, 1, 2)"), Perfect),
];

/// An exit code, and words that the error must have.
type Refusal = (i32, &'static str);

const NO_GAME: Refusal = (2, "no game");
const ONLY_A_MODEL: Refusal = (2, "a model");

/// The refusals of a command that needs a game, and takes any.
fn needs_game(kind: Kind) -> Option<Refusal> {
    match kind {
        Definitions => Some(NO_GAME),
        Model => Some(ONLY_A_MODEL),
        _ => None,
    }
}

fn needs_game_or_model(kind: Kind) -> Option<Refusal> {
    (kind == Definitions).then_some(NO_GAME)
}

/// Runs the command with each module in place of `SOURCE`. An answer is a JSON object with this field.
fn check(arguments: &str, field: &str, refusal: impl Fn(Kind) -> Option<Refusal>) {
    let folder = tempfile::tempdir().unwrap();
    let mut failures = Vec::new();
    for &(module, game, kind) in MODULES {
        let mut run = command(&arguments.replace("SOURCE", &format!("std:{module}")));
        run.args(["--json", "--memory", "2G", "--timeout", "300"]).current_dir(folder.path());
        if let Some(game) = game.filter(|_| !arguments.starts_with("run")) {
            run.args(["--game", game]);
        }
        let run = feed(run, b"");
        let is_right = match refusal(kind) {
            Some((code, words)) => run.code == code && run.errors.contains(words),
            None => run.code == 0 && run.json().get(field).is_some(),
        };
        if !is_right {
            failures.push(format!("std:{module} exits with {}: {}{}", run.code, run.out, run.errors));
        }
    }
    assert!(failures.is_empty(), "ludex {arguments}\n{}", failures.join("\n"));
}

#[test]
fn every_module_is_listed() {
    let paths = files("stdlib", "game");
    let modules: BTreeSet<_> = paths.iter().map(|path| path.file_stem().unwrap().to_str().unwrap()).collect();
    assert_eq!(modules, MODULES.iter().map(|(module, ..)| *module).collect());
}

#[test]
fn every_module_loads() {
    check("run SOURCE", "output", |_| None);
    check("repl SOURCE", "output", |_| None);
    check("eval SOURCE 'positions(true)'", "value", |kind| (kind == Definitions).then_some((2, "needs a game")));
    check("explain SOURCE", "explanation", |kind| match kind {
        Matrix => Some((2, "no rules to compile")),
        _ => needs_game_or_model(kind),
    });
    for action in ["check", "fmt --check"] {
        let mut run = command(action);
        run.args(files("stdlib", "game"));
        feed(run, b"").succeeds();
    }
}

#[test]
fn games_and_models_are_counted() {
    check("count SOURCE", "positions", needs_game_or_model);
    check("count SOURCE --tree", "histories", needs_game);
}

#[test]
fn games_with_a_value_are_solved() {
    check("solve SOURCE", "value", |kind| match kind {
        HiddenWithoutConstantSum => Some((2, "constant sum")),
        ImperfectRecall => Some((2, "perfect recall")),
        _ => needs_game(kind),
    });
}

#[test]
fn games_have_equilibria() {
    check("nash SOURCE --one", "equilibria", needs_game);
}

#[test]
fn small_games_have_normal_forms() {
    let needs_normal_form = |kind| if kind == HiddenAndLarge { Some((3, "normal form")) } else { needs_game(kind) };
    check("matrix SOURCE", "payoffs", needs_normal_form);
    check("undominated SOURCE", "undominated", needs_normal_form);
    check("nash SOURCE --pure", "equilibria", needs_normal_form);
}

#[test]
fn games_are_played() {
    check("playout SOURCE -n 10", "mean_payoff", needs_game);
    check("match SOURCE 'search(10)' -n 2", "wins", needs_game);
    check("play SOURCE", "payoff", needs_game);
}

#[test]
fn games_and_models_are_drawn() {
    check("draw SOURCE -o picture.svg", "output", needs_game_or_model);
}

#[test]
fn games_are_converted() {
    check("convert SOURCE -o tree.efg", "output", needs_game);
    check("convert SOURCE -o parity.pg", "output", |kind| match kind {
        Definitions | Model | Perfect => needs_game(kind),
        _ => Some((2, "a parity game needs")),
    });
}
