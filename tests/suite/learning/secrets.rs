//! No secret leaks. What a player can tell apart is taken from `Position`, which shares no code with environments.

use std::collections::{HashMap, HashSet};

use ludex::learning::{Environment, Episode, Options};
use ludex::{Engine, InformationSet, Position, Session, Turn};
use ludex_game::Random;
use pretty_assertions::assert_eq;

use super::{environment, open, open_text, steps};

/// All that a player is given.
#[derive(Clone, Debug, PartialEq)]
struct Shown {
    observation: Vec<bool>,
    legal: Vec<usize>,
    texts: [String; 2],
}

impl Shown {
    fn to(player: usize, episode: &Episode) -> Shown {
        let texts = [episode.information_state(player).unwrap(), episode.observation_text(player).unwrap()];
        Shown { observation: episode.observation(player).unwrap(), legal: episode.legal(player).to_vec(), texts }
    }
}

/// Goes through all plays, and gives what is shown in each information set at which its player moves.
fn compare_all_plays(session: &mut Session, environment: &Environment, label: &str) -> Vec<Shown> {
    let (players, actions, outcomes) = (environment.players(), environment.actions(), environment.outcomes());
    let mut classes: HashMap<InformationSet, Shown> = HashMap::new();
    let mut pending: Vec<(Position, Episode)> = vec![(session.position().unwrap(), environment.start().unwrap())];
    while let Some((position, episode)) = pending.pop() {
        assert_eq!(position.turn(), episode.turn(), "{label}: {episode}");
        for player in 0..players.len() {
            let shown = Shown::to(player, &episode);
            let known = classes.entry(position.information_set(player).unwrap()).or_insert_with(|| shown.clone());
            assert_eq!(*known, shown, "{label}: {episode}");
        }
        let movers: Vec<_> = episode.movers().collect();
        for (step, _) in steps(&episode) {
            let written = |(place, number): (usize, &usize)| match episode.turn() {
                Turn::Chance => outcomes[*number].clone(),
                _ => format!("{}.{}", players[movers[place]], actions[*number]),
            };
            let moves: Vec<_> = step.iter().enumerate().map(|it| position.find_move(&written(it)).unwrap()).collect();
            let (mut position, mut episode) = (position.clone(), episode.clone());
            position.play_together(&moves).unwrap();
            episode.play(&step).unwrap();
            pending.push((position, episode));
        }
    }
    let sets: Vec<_> = classes.into_values().filter(|shown| !shown.legal.is_empty()).collect();
    assert_eq!(sets.iter().map(|shown| &shown.texts[0]).collect::<HashSet<_>>().len(), sets.len(), "{label}");
    sets
}

#[test]
fn each_information_set_has_one_array_mask_and_string_of_its_own() {
    for game in [
        "Kuhn",
        "Kuhn(3)",
        "dual(Kuhn)",
        "unfold(Kuhn)",
        "repeated(Kuhn, 2)",
        "LiarsDice(1, 3)",
        "BeerQuiche",
        "Resistance(3, 1, [2], 1)",
        "Driver",
        "Guess",
        "dual(Guess)",
        "Fog",
        "Dark",
        "dual(Dark)",
        "Crowd",
    ] {
        let (mut session, environment) = (open(game, Engine::Interpreter), environment(game));
        let sets = compare_all_plays(&mut session, &environment, game);
        let count =
            |player| session.evaluate(&format!("information_sets({player})")).unwrap().parse::<usize>().unwrap();
        assert_eq!(sets.len(), environment.players().iter().map(count).sum::<usize>(), "{game}");
        assert_eq!(sets.iter().map(|shown| &shown.observation).collect::<HashSet<_>>().len(), sets.len(), "{game}");
    }
}

#[test]
fn changing_a_secret_changes_nothing() {
    let environment = environment("Leduc");
    let after = |bobs_card| {
        let mut episode = environment.start().unwrap();
        [0, bobs_card, 2, 1, 11, 2].iter().for_each(|action| episode.play(&[*action]).unwrap());
        [0, 1].map(|player| Shown::to(player, &episode))
    };
    let ([alice, bob], [same_alice, other_bob]) = (after(1), after(4));
    assert_eq!(alice, same_alice);
    assert_ne!(bob.observation, other_bob.observation);
    assert_eq!(
        bob.texts[0],
        "bob to move: chance._; chance._, sees 1; alice.raise; bob.call; chance.flop(5); alice.raise"
    );
    let names: Vec<_> = environment.parts().into_iter().map(|part| part.name).collect();
    assert_eq!(names[..6], ["table", "stake", "round", "raises", "actor", "folded"]);
}

/// A statement through which the truth value `a`, the mover or a variable may flow into another variable.
fn statement(random: &mut Random, depth: usize, may_call: bool) -> String {
    let mut truth = || *random.pick(&["a", "a", "not a", "mover == ann", "w", "not x", "y", "peek", "row[a]", "true"]);
    let (one, other) = (truth(), truth());
    let place = *random.pick(&["w", "x", "y", "z"]);
    match random.below(if depth == 0 { 5 } else { 9 }) {
        0 | 1 => format!("{place} = {one}"),
        2 => format!("row[{one}] = {other}"),
        3 => format!("reveal {one} to {}", random.pick(&["ann", "ben"])),
        4 if may_call => format!("store({one})"),
        4 => format!("{place} = not {place}"),
        5 | 6 => format!("if {one} {{ {} }}", statement(random, depth - 1, may_call)),
        7 => format!("for b in [{one}, false] {{ if b {{ {} }} }}", statement(random, depth - 1, may_call)),
        _ => format!("if true {{ var t: bool = false; for _ in 0..2 {{ {place} = t; t = {one} }} }}"),
    }
}

fn generated_game(random: &mut Random) -> String {
    let mut secrecy = || *random.pick(&["", "", "", "secret", "secret", "silent"]);
    let [first, second, toss] = [secrecy(), secrecy(), secrecy()];
    let [one, two, three, four] = [(); 4].map(|()| statement(random, 1, true));
    let (stored, again) = (statement(random, 0, false), random.pick(&["false", "false", "a", "x"]));
    format!(
        "game G {{
          players ann, ben
          var w: bool = false\nvar x: bool = false\nvar y: bool = false\nvar z: bool = false
          var row: array[bool] of bool = false
          var steps: 0..=3 = 0
          var tossed: bool = false
          def peek = z
          proc store(a: bool) {{ {stored} }}
          {first} move one(a: bool) {{ {one}; if {again} {{ again() }} }}
          {second} move two {{ let a = y; {two} }}
          {toss} chance move toss(a: bool) when steps == 1 and not tossed {{ tossed = true; {three} }}
          resolve {{ steps += 1; let a = w; {four} }}
          end when steps == 3
          payoff(p) = 0
        }}"
    )
}

#[test]
fn no_variable_of_a_generated_game_is_shown_to_a_player_who_may_not_know_it() {
    let (mut shown, mut withheld) = (0, 0);
    for seed in 0..120 {
        let text = generated_game(&mut Random::stream(seed, 0));
        let mut session = open_text(&text, "G", Engine::Interpreter);
        let environment = session.environment(&Options::default()).unwrap();
        if environment.hides_information() {
            compare_all_plays(&mut session, &environment, &text);
            let public = environment.parts().iter().filter(|part| part.name.len() == 1).count();
            (shown, withheld) = (shown + public, withheld + 4 - public);
        }
    }
    assert!(shown > 100 && withheld > 100, "{shown} {withheld}");
}
