//! Compares the bit-parallel tier with the interpreter, and checks what it claims to have proved.

pub mod boards;
mod claims;
mod partial;
mod positional;

use std::collections::BTreeSet;
use std::sync::Arc;

use ludex_game::{Game, Limits, Random, Rational, Steps, Tally, Turn};
use ludex_ir::{Interpreter, Rules};
use ludex_jit::masks::MaskedGame;
use ludex_optimise::{PatchBits, Plan, WordOperation};
use pretty_assertions::assert_eq;

use crate::compare::compare;
use crate::generate;
use crate::generated::for_each_game;
use crate::source::rules;

/// Names of the optimisations that some game has used.
type Used = BTreeSet<&'static str>;

/// How many random plays are compared from a position.
const PLAYS: u64 = 3;

/// Says whether the optimiser took the game.
fn check(rules: Arc<Rules>, seed: u64, positions: usize, used: &mut Used) -> bool {
    let random = &mut Random::stream(seed, 1);
    let interpreter = Interpreter::new(rules.clone(), Limits::default());
    let game = MaskedGame::new(rules, Limits::default()).unwrap();
    let Some(plan) = game.plan() else { return false };
    note_optimisations(plan, used);
    let coverage = compare(&game, &interpreter, random, positions);
    claims::check(&game, &interpreter, &coverage.states, used);
    if positional::check(&game, &interpreter, random, used) {
        return true;
    }
    let playing = game.playout_plan().unwrap();
    if !std::ptr::eq(playing, plan) {
        used.insert(if playing.is_placement { "shuffle by lines" } else { "playout by lines" });
    }
    if playing.is_placement {
        used.insert("shuffle");
        compare_shuffles(&game, &interpreter, game.start(), random);
    } else if plan.groups().all(|group| group.has_equal_weights) {
        compare_playouts(&game, random);
    }
    true
}

/// The compiled loop must make the same plays as single steps, which `compare` has checked.
fn compare_playouts(game: &MaskedGame, random: &Random) {
    let limits = Limits::default();
    // Some generated games never end.
    limits.set_timeout(std::time::Duration::from_millis(100));
    let [compiled, stepped] = [Game::play_out, MaskedGame::replay].map(|play| {
        let mut random = random.clone();
        let mut tally = Tally::new(game.info().players.len());
        limits.restart();
        play(game, game.start(), PLAYS, &mut random, &mut tally, &limits).map(|()| (tally, random))
    });
    match (compiled, stepped) {
        (Ok(compiled), Ok(stepped)) => assert_eq!(compiled, stepped),
        (Err(compiled), Err(stepped)) if compiled.is_fault() && stepped.is_fault() => {
            assert_eq!((compiled.diagnostic(), compiled.play()), (stepped.diagnostic(), stepped.play()));
        }
        (compiled, stepped) => {
            assert!([compiled, stepped].iter().flat_map(|result| result.as_ref().err()).any(|error| !error.is_fault()))
        }
    }
}

/// Plays by shuffling the first position's moves, and lets the interpreter say when each play ends.
fn compare_shuffles(game: &MaskedGame, interpreter: &Interpreter, from: &[u64], random: &Random) {
    let mut first = Steps::default();
    let mut expected = Tally::new(game.info().players.len());
    let mut seeds = random.clone();
    interpreter.steps(from, &mut first).unwrap();
    for _ in 0..PLAYS {
        let mut random = Random(seeds.word());
        let mut order = first.moves.clone();
        let mut state = from.to_vec();
        for place in 0..order.len() {
            if interpreter.turn(&state).unwrap() != Turn::End {
                order.swap(place, place + random.below(first.len() - place));
                interpreter.apply(&state.clone(), &order[place..=place], &mut state).unwrap();
                expected.steps += 1;
            }
        }
        let mut payoffs = vec![Rational::ZERO; expected.payoffs.len()];
        interpreter.payoffs(&state, &mut payoffs).unwrap();
        expected.add(&payoffs);
    }
    let mut tally = Tally::new(expected.payoffs.len());
    game.play_out(from, PLAYS, &mut random.clone(), &mut tally, &Limits::default()).unwrap();
    assert_eq!(tally, expected);
}

fn note_optimisations(plan: &Plan, used: &mut Used) {
    let mut note = |name, applies: bool| used.extend(applies.then_some(name));
    let masks = plan.groups().flat_map(|group| group.masks.iter().copied());
    let tests = plan.variants.iter().flat_map(|variant| [variant.over, variant.ending.winners]);
    for node in plan.words.needed(masks.chain(tests)) {
        note("lookup", matches!(node, WordOperation::Lookup(..)));
        note("bit count", matches!(node, WordOperation::CountOnes(_)));
        note("shared test", matches!(node, WordOperation::Select(..)));
    }
    note("payoffs", plan.has_payoffs);
    for flood in &plan.words.floods {
        note(if flood.grows { "carried flood" } else { "fresh flood" }, true);
        note("wide flood", flood.seeds.len() > 1);
    }
    for group in plan.groups() {
        note("several masks", group.masks.len() > 2);
        note("effects by row", group.effects.distinct.len() > 1);
        note("readings", !group.predicates.is_empty());
        note("ends by action", group.ends.is_some());
        note("sequel", group.epilogues.distinct.iter().any(|epilogue| !epilogue.writes.is_empty()));
        for patch in &group.patches {
            if let PatchBits::Rotated { distances, kept } = &patch.bits {
                note(if distances.len() > 1 { "patch rotated by mask" } else { "rotated patch" }, true);
                note("patch of some rows", *kept != u64::MAX);
            }
        }
        note("tabled patch", group.patches.iter().any(|patch| matches!(patch.bits, PatchBits::ByRow(_))));
        note("fault", group.effects.distinct.iter().any(|effect| plan.words.value(effect.fault) != Some(0)));
    }
    for variant in &plan.variants {
        note("chance", variant.groups.iter().any(|group| group.is_chance));
        note("last resort", variant.groups.iter().filter(|group| !group.is_chance).count() > 1);
        note("shorter end test", variant.next.is_some_and(|(next, over)| over != plan.variants[next].over));
        note("known winners", variant.next_winners.is_some());
        note("unknown next mover", variant.next.is_none());
    }
    let rows = plan.groups().map(|group| &plan.rows[group.first_row..][..64 * group.masks.len()]);
    for moves in rows.map(|rows| rows.iter().flatten().map(|row| row.1).collect::<Vec<_>>()) {
        note("split move", moves.iter().collect::<BTreeSet<_>>().len() < moves.len());
    }
}

#[test]
fn generated_board_games_agree_with_the_interpreter() {
    let mut used = Used::new();
    let mut games = 0;
    let mut taken = 0;
    for_each_game(0..60, boards::board_game, |seed, rules| {
        // The interpreter takes minutes on this seed's game.
        if seed == 37 {
            return;
        }
        games += 1;
        let positions = if rules.layout.words() == 1 { 20 } else { 4 };
        taken += usize::from(check(rules, seed, positions, &mut used));
    });
    // Random rules seldom leave a threat standing on a board small enough to look two plies ahead.
    check(rules(ludex_stdlib::source("tic_tac_toe").unwrap()), 0, 100, &mut used);
    assert!(4 * taken >= 3 * games, "the optimiser took only {taken} games of {games}");
    let expected = "bit count, carried flood, chance, constant sum, effects by row, fault, foreseen loss, fresh flood, \
                    known winners, last resort, lookup, patch of some rows, patch rotated by mask, payoffs, \
                    rotated patch, sequel, several masks, shared test, shorter end test, shuffle, split move, \
                    symmetry, tabled patch, tactics, unknown next mover, wide flood";
    assert_eq!(Vec::from_iter(expected.split(", ").filter(|name| !used.contains(name))), [""; 0]);
}

#[test]
fn generated_games_that_look_around_the_cell_played_agree_with_the_interpreter() {
    let mut used = Used::new();
    for_each_game(0..24, boards::local_game, |seed, rules| _ = check(rules, seed, 12, &mut used));
    assert!(
        ["ends by action", "playout by lines", "readings", "positional lines"].iter().all(|name| used.contains(name)),
        "{used:?}"
    );
}

#[test]
fn generated_games_of_every_kind_agree_with_the_interpreter() {
    let mut taken = 0;
    for_each_game(0..100, generate::game, |seed, rules| taken += usize::from(check(rules, seed, 12, &mut Used::new())));
    assert!(taken > 10, "the optimiser took only {taken} games");
}

#[test]
fn the_librarys_board_games_become_masks_and_agree_with_the_interpreter() {
    let games = "connect_four connect_four_heights breakthrough breakthrough_sets breakthrough_rows othello hex gomoku \
                 domineering tic_tac_toe chomp nim";
    for name in games.split(' ') {
        assert!(check(rules(ludex_stdlib::source(name).unwrap()), 0, 12, &mut Used::new()), "{name}");
    }
}
