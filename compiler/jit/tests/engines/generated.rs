//! Runs both engines on generated games. `LUDEX_SEEDS=100..5000` chooses other seeds.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use ludex_game::{Game, Limits, Random};
use ludex_ir::{Interpreter, Rules};
use ludex_jit::CompiledGame;
use ludex_jit::masks::MaskedGame;

use crate::compare::{compare, compare_plays};
use crate::{generate, source};

/// The seeds that the environment asks for, or else these.
fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(chosen) = std::env::var("LUDEX_SEEDS") else { return usual };
    let bounds = chosen.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    bounds.expect("LUDEX_SEEDS is a range such as 0..1000")
}

/// Runs a check on the source that each seed gives, and shows every source that fails it, with its seed.
pub fn for_each_game(usual: Range<u64>, generate: impl Fn(u64) -> String, mut check: impl FnMut(u64, Arc<Rules>)) {
    let fails = |seed: &u64| {
        let text = generate(*seed);
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            check(*seed, source::try_rules(&text).unwrap_or_else(|errors| panic!("{errors}")));
        }));
        outcome.inspect_err(|_| eprintln!("{text}This game failed with LUDEX_SEEDS={seed}..{}\n", seed + 1)).is_err()
    };
    assert_eq!(seeds(usual).filter(fails).collect::<Vec<_>>(), [0; 0], "these seeds failed");
}

#[test]
fn the_general_tier_agrees_with_the_interpreter_and_bails_out_only_of_faults() {
    let mut games = 0;
    let mut positions = 0;
    let mut faulty = 0;
    let mut needless = Vec::new();
    for_each_game(0..60, generate::game, |seed, rules| {
        let interpreter = Interpreter::new(rules.clone(), Limits::default());
        let game = CompiledGame::new(rules, Limits::default()).unwrap();
        let random = &mut Random::stream(seed, 2);
        let steps = compare(&game, &interpreter, random, 12);
        let plays = compare_plays(&game, &interpreter, random, 2);
        let has_faults = steps.faults + plays.faults > 0;
        (games, positions, faulty) = (games + 1, positions + steps.states.len(), faulty + usize::from(has_faults));
        needless.extend((!has_faults && game.bails() > 0).then_some(seed));
    });
    println!("{games} games, {positions} positions, {faulty} games with faults, needless bails in {needless:?}");
    assert!(needless.len() <= games / 100, "bails without a fault, with the seeds {needless:?}");
    assert!(games < 50 || (positions > 5 * games && faulty > games / 20 && faulty < games / 2));
}

/// Compares a game with the interpreter on threads with small stacks. It is compiled on the smallest.
fn compare_on_small_stacks(game: &dyn Game, rules: Arc<Rules>) {
    let interpreter = Interpreter::new(rules, Limits::default());
    for kibibytes in [64, 200, 450, 700, 1000] {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(kibibytes << 10);
            thread.spawn_scoped(scope, || compare(game, &interpreter, &mut Random(1), 2)).unwrap();
        });
    }
}

#[test]
fn wide_frames_and_deep_recursion_stay_within_any_stack() {
    for_each_game(0..10, generate::deep_game, |_, rules| {
        compare_on_small_stacks(&CompiledGame::new(rules.clone(), Limits::default()).unwrap(), rules);
    });
}

#[test]
fn masks_are_compiled_and_run_within_any_stack() {
    for name in ["othello", "gomoku"] {
        let rules = source::rules(ludex_stdlib::source(name).unwrap());
        compare_on_small_stacks(&MaskedGame::new(rules.clone(), Limits::default()).unwrap(), rules);
    }
}
