//! Runs both engines on generated games. `LUDEX_SEEDS=100..5000` chooses other seeds.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ludex_game::{Limits, Random};
use ludex_ir::Interpreter;
use ludex_jit::CompiledGame;

use crate::compare::{compare, compare_plays};
use crate::{generate, source};

/// The seeds that the environment asks for, or else these.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(chosen) = std::env::var("LUDEX_SEEDS") else { return usual };
    let bounds = chosen.split_once("..").and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?));
    bounds.expect("LUDEX_SEEDS is a range such as 0..1000")
}

/// Runs a check on a generated source, and shows that with its seed if the check fails.
pub fn with_seed<T>(seed: u64, source: &str, check: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(check)).unwrap_or_else(|panic| {
        eprintln!("{source}\nThis game failed. To repeat it, set LUDEX_SEEDS={seed}..{}", seed + 1);
        resume_unwind(panic)
    })
}

#[test]
fn the_general_tier_agrees_with_the_interpreter_and_bails_out_only_of_faults() {
    let (mut games, mut positions, mut faulty, mut needless) = (0, 0, 0, Vec::new());
    for seed in seeds(0..60) {
        let text = generate::game(seed);
        with_seed(seed, &text, || {
            let rules = source::try_rules(&text).unwrap_or_else(|errors| panic!("{errors}"));
            let interpreter = Interpreter::new(rules.clone(), Limits::default());
            let game = CompiledGame::new(rules, Limits::default()).unwrap();
            let random = &mut Random::stream(seed, 2);
            let (steps, plays) =
                (compare(&game, &interpreter, random, 12), compare_plays(&game, &interpreter, random, 2));
            let has_faults = steps.faults + plays.faults > 0;
            (games, positions, faulty) = (games + 1, positions + steps.states.len(), faulty + usize::from(has_faults));
            needless.extend((!has_faults && game.bails() > 0).then_some(seed));
        });
    }
    println!("{games} games, {positions} positions, {faulty} games with faults, needless bails in {needless:?}");
    assert!(needless.len() <= games / 100, "bails without a fault, with the seeds {needless:?}");
    assert!(games < 50 || (positions > 5 * games && faulty > games / 20 && faulty < games / 2));
}
