//! Batches against single plays on the interpreter.

use ludex::learning::{Batch, Environment, Options, Restart};
use ludex::{Engine, Turn};
use ludex_game::Random;
use pretty_assertions::assert_eq;

use super::{environment, open, with_horizon, worth};

/// A random legal action for each seat, and one that makes no sense for each seat without any.
fn choose(batch: &Batch, random: &mut Random) -> Vec<i64> {
    let pick = |legal: &[bool]| {
        let actions: Vec<_> = (0..).zip(legal).filter(|(_, is_legal)| **is_legal).map(|(action, _)| action).collect();
        if actions.is_empty() { -7 } else { *random.pick(&actions) }
    };
    let legal = batch.legal();
    legal.chunks(legal.len() / batch.players().len()).map(pick).collect()
}

fn arrays(batch: &Batch) -> impl PartialEq + use<> {
    let flags = [&batch.observations()[..], &batch.legal(), batch.terminated(), batch.truncated()].concat();
    (flags, batch.players().to_vec(), batch.rewards().to_vec())
}

fn on(engine: Engine, threads: usize, game: &str, horizon: Option<usize>) -> Environment {
    let mut session = open(game, engine);
    session.set_threads(threads);
    if game == "Othello(4)" {
        // From the start, the interpreter would take long to list its positions.
        session
            .play("place((0, 1)); place((0, 0)); place((1, 0)); place((0, 2)); place((0, 3)); place((2, 0))")
            .unwrap();
    }
    session.environment(&with_horizon(horizon)).unwrap()
}

#[test]
fn a_compiled_batch_shows_what_single_plays_on_the_interpreter_do() {
    const PLAYS: usize = 5;
    for (game, horizon, restart) in [
        ("ConnectFour(4, 2)", None, Restart::SameStep),
        ("ConnectFour(2, 4)", Some(7), Restart::NextStep),
        ("Othello(4)", None, Restart::SameStep),
        ("Go(2, 2)", Some(12), Restart::SameStep),
        ("Nim([2, 3])", None, Restart::NextStep),
        ("Goofspiel(3, false)", None, Restart::SameStep),
        ("Circle", Some(2), Restart::SameStep),
        ("Fog", None, Restart::NextStep),
        ("Dark", None, Restart::SameStep),
        ("Crowd", None, Restart::NextStep),
        ("repeated(Dilemma, 4)", None, Restart::SameStep),
    ] {
        let reference = on(Engine::Interpreter, 1, game, horizon);
        let mut batch = on(Engine::Jit, 2, game, horizon).batch(PLAYS, 0, restart).unwrap();
        let (seats, players, random) = (batch.players().len() / PLAYS, reference.players().len(), &mut Random(1));
        let mut episodes = vec![reference.start().unwrap(); PLAYS];
        let mut ends = 0;
        for _ in 0..30 {
            // Chance has no choice in these games.
            for episode in &mut episodes {
                episode.outcomes().iter().for_each(|(only, _)| episode.play(&[*only]).unwrap());
            }
            let (mut observations, mut legal) = (Vec::new(), Vec::new());
            for (seat, player) in batch.players().iter().map(|player| *player as usize).enumerate() {
                let episode = &episodes[seat / seats];
                assert!(seats > 1 || [Turn::Player(player), Turn::End].contains(&episode.turn()), "{game}");
                observations.extend(episode.observation(player).unwrap());
                legal.extend((0..reference.actions().len()).map(|action| episode.legal(player).contains(&action)));
            }
            assert!(batch.observations() == observations && batch.legal() == legal, "{game}: {episodes:?}");

            let actions = choose(&batch, random);
            batch.step(&actions).unwrap();
            for (play, (episode, actions)) in episodes.iter_mut().zip(actions.chunks(seats)).enumerate() {
                match episode.turn() {
                    Turn::End => *episode = reference.start().unwrap(),
                    _ => episode.play(&Vec::from_iter(actions.iter().filter_map(|it| (*it).try_into().ok()))).unwrap(),
                }
                let rewards: Vec<_> = episode.rewards().iter().map(|reward| *reward as f32).collect();
                let is_over = episode.turn() == Turn::End;
                assert_eq!(
                    (&batch.rewards()[play * players..][..players], batch.terminated()[play], batch.truncated()[play]),
                    (&rewards[..], is_over && !episode.is_truncated(), episode.is_truncated()),
                    "{game}: {episode}"
                );
                ends += usize::from(is_over);
                if is_over && restart == Restart::SameStep {
                    *episode = reference.start().unwrap();
                }
            }
        }
        assert!(ends >= PLAYS, "{game}");
    }
}

#[test]
fn a_seed_gives_the_same_plays_on_every_engine_and_any_threads() {
    for game in ["Leduc", "Goofspiel(3)", "Orchard", "Lottery", "Dice"] {
        let start = |engine, threads, seed| on(engine, threads, game, None).batch(40, seed, Restart::SameStep).unwrap();
        let (mut one, mut other) = (start(Engine::Interpreter, 3, 5), start(Engine::Jit, 1, 6));
        assert!(arrays(&one) != arrays(&other), "{game}");
        other.reset(Some(5)).unwrap();
        let random = &mut Random(2);
        for _ in 0..16 {
            let actions = choose(&one, random);
            [&mut one, &mut other].iter_mut().for_each(|batch| batch.step(&actions).unwrap());
            assert!(arrays(&one) == arrays(&other), "{game}");
        }
    }
}

#[test]
fn the_rewards_of_a_batch_add_up_to_what_uniform_play_is_worth() {
    const PLAYS: usize = 4000;
    for game in ["Orchard", "Lottery", "Guess"] {
        let environment = environment(game);
        let (mut batch, random) = (environment.batch(PLAYS, 3, Restart::SameStep).unwrap(), &mut Random(4));
        let (mut totals, mut is_over) = (vec![0.0; PLAYS], vec![false; PLAYS]);
        for step in 0..environment.horizon() as i32 {
            batch.step(&choose(&batch, random)).unwrap();
            for play in 0..PLAYS {
                let reward = f64::from(batch.rewards()[(play + 1) * environment.players().len() - 1]);
                totals[play] += if is_over[play] { 0.0 } else { environment.discount().powi(step) * reward };
                is_over[play] |= batch.terminated()[play];
            }
        }
        let mean = totals.iter().sum::<f64>() / PLAYS as f64;
        let error = totals.iter().map(|total| (total - mean).powi(2)).sum::<f64>().sqrt() / PLAYS as f64;
        let exact = worth(&environment, &environment.start().unwrap()).pop().unwrap();
        assert!(!is_over.contains(&false) && (mean - exact).abs() < 4.0 * error, "{game}: {mean} is not {exact}");
    }
}

#[test]
fn an_illegal_action_changes_nothing() {
    let mut batch = environment("ConnectFour(4, 1)").batch(3, 0, Restart::SameStep).unwrap();
    batch.step(&[0, 1, 2]).unwrap();
    let before = arrays(&batch);
    for (actions, message) in [
        (&[1, 0, 2][..], "yellow cannot play action 2, `drop(2)`, here"),
        (&[1, 0, 2], "this is in play 2 of the batch"),
        (&[1, -1, 0], "yellow has no action -1: they run from 0 to 3"),
        (&[1, 4, 0], "yellow has no action 4"),
        (&[1, 0], "needs 3 actions, not 2"),
    ] {
        let error = batch.step(actions).unwrap_err().to_string();
        assert!(error.contains(message) && arrays(&batch) == before, "{error}");
    }
    batch.step(&[1, 0, 0]).unwrap();
}

#[test]
fn a_rule_that_fails_stops_the_batch_until_it_is_reset() {
    let mut batch = environment("Faulty").batch(2, 0, Restart::SameStep).unwrap();
    batch.step(&[0, 0]).unwrap();
    let error = batch.step(&[0, 0]).unwrap_err().to_string();
    assert!(error.starts_with("odd.game:") && error.contains("in play 0 of the batch, where n == 1"), "{error}");
    assert!(batch.step(&[0, 0]).unwrap_err().to_string().contains("must be reset"));
    batch.reset(None).unwrap();
    batch.step(&[0, 0]).unwrap();
}

#[test]
fn a_batch_that_is_too_large_is_refused_at_once() {
    let mut session = open("Kuhn", Engine::Quickest);
    let environment = session.environment(&Options::default()).unwrap();
    assert!(environment.batch(usize::MAX, 0, Restart::SameStep).unwrap_err().is_limit());
    assert!(!environment.batch(0, 0, Restart::SameStep).unwrap_err().is_limit());
    session.set_memory_limit(8 << 30);
    let error = environment.batch(100_000_000, 0, Restart::SameStep).unwrap_err();
    assert!(error.is_limit() && error.to_string().contains("a batch of 100000000 plays needs"), "{error}");
}
