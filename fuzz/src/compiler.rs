//! The checker and the engines: whatever checks must mean the same when interpreted and when compiled.

#[expect(dead_code, reason = "only part of it is needed here")]
#[path = "../../compiler/jit/tests/engines/compare.rs"]
mod compare;
#[expect(dead_code, reason = "only part of it is needed here")]
#[path = "../../compiler/jit/tests/engines/source.rs"]
mod source;

use ludex_diagnostic::FileId;
use ludex_game::Random;
use ludex_grammar::ast::ItemKind;
use ludex_ir::Interpreter;
use ludex_jit::CompiledGame;
use ludex_jit::masks::MaskedGame;
use ludex_session::{Engine, with_large_stack};
use pretty_assertions::assert_eq;

use crate::harness::{Harness, origin, tight_limits};

const POSITIONS: usize = 8;

/// Checks a script and runs it on both engines, which must print the same.
pub fn script(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let Ok(file) = ludex_grammar::parse_file(FileId(0), text) else { return };
    if file.items.iter().any(|item| matches!(item.kind, ItemKind::ImportFile(_))) {
        return;
    }
    let run = |engine| {
        let mut harness = Harness::new(engine);
        let outcome = with_large_stack(|| harness.session.run(&origin(text)));
        harness.checked(outcome).map(|outcome| (outcome.is_ok(), harness.printed()))
    };
    // Most inputs fail before they have done anything that an engine could change.
    if let Some(interpreted) = run(Engine::Interpreter).filter(|(is_done, printed)| *is_done || !printed.is_empty())
        && let Some(compiled) = run(Engine::Jit)
    {
        assert_eq!(compiled, interpreted);
    }
}

/// Compiles the last game on both tiers, and compares all that they say of some positions with the interpreter.
pub fn engines(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let limits = tight_limits();
    with_large_stack(|| {
        // A model need have no players, and its rules are then no game.
        let rules = source::rules_within(text, limits.clone()).ok();
        let Some(rules) = rules.filter(|rules| !rules.players.members.is_empty()) else { return };
        let interpreter = Interpreter::new(rules.clone(), limits.clone());
        let loops = CompiledGame::new(rules.clone(), limits.clone()).unwrap();
        compare::compare(&loops, &interpreter, &mut Random(1), POSITIONS);
        limits.restart();
        let masks = MaskedGame::new(rules, limits.clone()).unwrap();
        if masks.plan().is_some() {
            limits.restart();
            compare::compare(&masks, &interpreter, &mut Random(2), POSITIONS);
        }
    });
}
