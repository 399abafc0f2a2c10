//! Translations against the interpreter, on the generated games that test compiled code. `LUDEX_SEEDS=0..2000` runs more.

#[allow(dead_code, reason = "the other games that it writes are for compiled code")]
#[path = "../../jit/tests/engines/generate/mod.rs"]
mod generate;
#[allow(dead_code, reason = "likewise")]
#[path = "../../jit/tests/engines/source.rs"]
mod source;

use std::sync::Arc;

use ludex_diagrams::{Budget, Diagram, Meter, unless_declined};
use ludex_game::{Game, Limits, Move, Random, Result, Steps, Turn};
use ludex_ir::{Interpreter, Rules, Secrecy};
use ludex_symbolic::TranslatedRules;

const STEPS: u64 = 1 << 17;

/// The steps with their successors, in order. There are none at an end.
type Successors = Vec<(Vec<Move>, Vec<u64>)>;

/// The steps from a state and its winners, or `None` where the translation says that a rule may fail.
fn translated(rules: &TranslatedRules, state: &[u64]) -> Option<(Successors, Vec<usize>)> {
    let (encoding, dynamics) = (&rules.encoded.encoding, &rules.dynamics);
    let at = encoding.assignment(state);
    let holds = |parts: &[Diagram]| parts.iter().any(|part| part.contains(&at));
    if dynamics.end_faults.contains(&at) || !holds(&dynamics.ends) && dynamics.move_faults.contains(&at) {
        return None;
    }
    if holds(&dynamics.ends) {
        return Some((Vec::new(), (0..dynamics.wins.len()).filter(|player| holds(&dynamics.wins[*player])).collect()));
    }
    let steps = dynamics.actions.iter().filter(|action| action.guard.contains(&at)).map(|action| {
        let mut next = at.clone();
        action.effect.iter().for_each(|(variable, value)| next[*variable as usize] = value.contains(&at));
        (action.moves.clone(), encoding.state(&next))
    });
    let mut steps: Vec<_> = steps.collect();
    steps.sort();
    Some((steps, Vec::new()))
}

fn interpreted(game: &Interpreter, state: &[u64]) -> Result<(Successors, Vec<usize>)> {
    let mut steps = Steps::default();
    game.steps(state, &mut steps)?;
    let has_winners = steps.turn == Turn::End && game.rules().wins.is_some();
    let winners = if has_winners { game.winners(state)?.iter().collect() } else { Vec::new() };
    let mut steps: Vec<_> = steps.iter().map(|(step, next)| (step.to_vec(), next.to_vec())).collect();
    steps.sort();
    Ok((steps, winners))
}

#[test]
fn diagrams_agree_with_the_interpreter_and_seldom_fear_a_fault_in_vain() {
    let (mut games, mut positions, mut faults, mut feared) = (0, 0, 0, 0);
    for seed in ludex_test_games::seeds(0..40) {
        let text = generate::game(seed);
        let mut rules = Rules::clone(&source::rules(&text));
        rules.moves.iter_mut().for_each(|rule| rule.secrecy = Secrecy::Public);
        let (rules, meter) = (Arc::new(rules), Arc::new(Meter::new(Limits::default())));
        let translation = meter.job(Budget::fixed(STEPS), || TranslatedRules::new(&rules, None, &meter));
        let Some(translation) = unless_declined(translation).unwrap().flatten() else { continue };
        let (game, mut random) = (Interpreter::new(rules, Limits::default()), Random::stream(seed, 2));
        let mut state = game.start().to_vec();
        games += 1;
        for _ in 0..40 {
            let (found, expected) = (translated(&translation, &state), interpreted(&game, &state).ok());
            assert!(found.is_none() || found == expected, "{text}seed {seed} at {state:?}:\n{found:?}\n{expected:?}");
            positions += 1;
            faults += usize::from(expected.is_none());
            feared += usize::from(found.is_none() && expected.is_some());
            let steps = expected.map_or_else(Vec::new, |(steps, _)| steps);
            state = if steps.is_empty() { game.start().to_vec() } else { random.pick(&steps).1.clone() };
        }
    }
    println!("{games} games, {positions} positions, {faults} with faults, and {feared} more feared to have one");
    assert!(games >= 10 && faults > 0 && feared <= positions / 20);
}
