//! Each part of an observation holds what the interpreter says of the position.

use ludex::learning::{Environment, Episode, Options};
use ludex::{Engine, Turn};
use ludex_game::Random;
use pretty_assertions::assert_eq;

use super::{environment, open, open_text};

/// The shape of a part, and its entries for a player.
fn part(environment: &Environment, episode: &Episode, player: usize, name: &str) -> (Vec<usize>, Vec<bool>) {
    let parts = environment.parts();
    let part = parts.iter().find(|part| part.name == name).unwrap_or_else(|| panic!("{name} is not among {parts:?}"));
    let entries = episode.observation(player).unwrap()[part.offset..][..part.shape.iter().product()].to_vec();
    (part.shape.clone(), entries)
}

/// Along a random play, compares each part with its shape and with a comprehension that gives its entries.
fn compare(text: &str, game: &str, length: usize, expected: &[(&str, &[usize], &str)]) {
    let mut session = open_text(text, game, Engine::Interpreter);
    let environment = open_text(text, game, Engine::Quickest).environment(&Options::default()).unwrap();
    let (mut episode, actions, random) = (environment.start().unwrap(), environment.actions(), &mut Random(7));
    for _ in 0..length {
        let Turn::Player(player) = episode.turn() else { break };
        let action = *random.pick(episode.legal(player));
        episode.play(&[action]).unwrap();
        session.play(&actions[action]).unwrap();
        for (name, shape, entries) in expected {
            let found = part(&environment, &episode, 0, name);
            let entries = session.evaluate(&format!("[{entries}]")).unwrap();
            assert_eq!((&found.0[..], format!("{:?}", found.1)), (*shape, entries), "{name} of {game}: {episode}");
        }
    }
}

#[test]
fn every_kind_of_variable_is_one_hot_in_its_own_shape() {
    let expected: &[(&str, &[usize], &str)] = &[
        ("mover", &[2], "mover == p for p in player"),
        ("pen?", &[3, 4], "pen[c] != none for c in Cell"),
        ("pen.owner", &[2, 3, 4], "pen[c] != none and pen[c].owner == p for p in player for c in Cell"),
        ("pen.kind", &[3, 3, 4], "pen[c] != none and pen[c].kind == k for k in Kind for c in Cell"),
        ("pen.fed", &[3, 4], "pen[c] != none and pen[c].fed for c in Cell"),
        ("seen", &[2, 3, 4], "c in seen[p] for p in player for c in Cell"),
        ("last", &[3, 4], "last == c for c in Cell"),
        ("queue.len", &[4], "len(queue) == n for n in 0..4"),
        ("queue.0", &[3, 3], "i < len(queue) and (let (kind, _) = queue[i]: kind == k) for i in 0..3 for k in Kind"),
        ("queue.1", &[3], "i < len(queue) and (let (_, fed) = queue[i]: fed) for i in 0..3"),
        ("best", &[3, 3, 4], "best[c] == k for k in Kind for c in Cell"),
        ("odd", &[2, 50], "odd[p] == n for p in player for n in 0..50"),
        ("food", &[41, 3, 4], "food[c] == n for n in -20..=20 for c in Cell"),
        (
            "coins",
            &[2, 13],
            "coins[p] div n % 2 == 1 for p in player for n in [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096]",
        ),
        ("player", &[2], "true, false"),
        ("turn", &[1], "turn(ann)"),
        ("end", &[1], "end"),
    ];
    compare(super::ODD_GAMES, "Zoo", 12, expected);
}

#[test]
fn planes_are_spread_rightly_however_they_lie_across_words() {
    for (width, height, values) in [(7, 6, 3), (8, 8, 2), (9, 9, 3), (3, 23, 5), (13, 11, 16), (2, 70, 4), (12, 12, 40)]
    {
        let text = format!(
            "game G {{
              players a, b
              var at: array[{width}, {height}] of 0..{values} = 0
              var t: 0..=9 = 0
              move stir(k in 1..6) {{
                for (x, y) in (0..{width}, 0..{height}) {{
                  at[x, y] = (at[x, y] + k * x * x + (k + t) * y + x * y) % {values}
                }}
                t += 1
              }}
              end when t == 9
              def cells = [at[x, y] for x in 0..{width} for y in 0..{height}]
            }}"
        );
        let (channels, entries) = match values {
            40 => (6, "n div digit % 2 == 1 for digit in [1, 2, 4, 8, 16, 32] for n in cells".to_owned()),
            _ => (values, format!("n == value for value in 0..{values} for n in cells")),
        };
        compare(&text, "G", 2, &[("at", &[channels, width, height], &entries)]);
    }
}

/// The places of the entries that are set.
fn marks(environment: &Environment, episode: &Episode, player: usize, name: &str) -> Vec<usize> {
    let entries = part(environment, episode, player, name).1;
    (0..entries.len()).filter(|place| entries[*place]).collect()
}

#[test]
fn a_history_has_a_row_for_each_of_the_latest_percepts() {
    for (recall, movers, actions, revealed) in
        [(None, vec![2, 5, 6], vec![5], vec![3]), (Some(2), vec![2, 3], vec![3], vec![0])]
    {
        let mut options = Options::default();
        options.recall = recall;
        let environment = open("Kuhn", Engine::Jit).environment(&options).unwrap();
        let mut episode = environment.start().unwrap();
        [2, 0, 1].iter().for_each(|action| episode.play(&[*action]).unwrap());
        let found =
            ["history.mover", "history.action", "history.revealed"].map(|name| marks(&environment, &episode, 1, name));
        assert_eq!(found, [movers, actions, revealed]);
    }
}

#[test]
fn views_and_the_operands_of_a_game_have_parts_of_their_own() {
    let fog = environment("Fog");
    let mut episode = fog.start().unwrap();
    episode.play(&[1]).unwrap();
    assert_eq!(
        ["ann.view.steps", "ann.view.1", "cy.cell"].map(|name| marks(&fog, &episode, 0, name)),
        [&[1][..], &[1], &[]]
    );
    assert_eq!(["ann.view.steps", "cy.cell"].map(|name| marks(&fog, &episode, 2, name)), [&[][..], &[1]]);

    let both = environment("repeated(parallel(Nim([2]), Nim([3])), 2)");
    let mut episode = both.start().unwrap();
    let action = both.actions().iter().position(|name| name == "on_right(take(0, 2))").unwrap();
    episode.play(&[action]).unwrap();
    assert_eq!(
        ["left.pile", "right.pile", "history.action"].map(|name| marks(&both, &episode, 0, name)),
        [[2], [1], [action]]
    );
}
