//! Knowledge games, against product update and against games whose rules work out the knowledge by hand.

use super::{for_seeds, run};
use crate::support::piped;

/// `FirstToKnow` keeps the denials in its state, and counts the cards that are left.
#[test]
fn a_knowledge_game_is_the_game_that_tracks_its_announcements() {
    let script = "import first_to_know
model Denials(n) {
  players ann, bob
  var card: array[player] of 0..n
  var denied: array[player] of set of 0..n
  worlds when distinct(card) and forall p in player: denied[p] == []
  view(p) = card[p]
  event deny(c in 0..n) when c != card[mover] and c not in denied[mover] { denied[mover] += c }
  win(p) when len(c for c in 0..n if c != card[p] and c not in denied[other(p)]) == 1
}
use FirstToKnow(4)
let value = solve().value
let sets = information_sets(bob)
use knowledge_game(Denials(4))
assert solve().value == value and information_sets(bob) == sets and perfect_recall(ann) and perfect_recall(bob)";
    run(0, script);
}

/// While nobody can win, the game's `knows` must be that of the model after the same events.
#[test]
fn players_know_in_the_game_what_they_know_after_product_update() {
    for_seeds(8, |random| {
        let mut table = |bound| (0..4).map(|_| random.below(bound)).collect::<Vec<_>>();
        let (views, first, second, after) = ([table(2), table(3)], table(2), table(2), table(4));
        let secrecy = [(); 2].map(|()| *random.pick(&["", "secret", "secret"]));
        let model = format!(
            "model M {{
  players ann, bob\n  var w: 0..4\n  var n: 0..=2\n  worlds when n == 0\n  view(p) = ({views:?})[index(p)][w]
  {} event ask(x in 0..2) by ann when n == 0 {{ reveal ({first:?})[w] == x to ann; n = 1 }}
  {} event act(x in 0..2) by bob when n == 1 {{ reveal ({second:?})[w] to bob; w = ({after:?})[(w + x) % 4]; n = 2 }}
  def doubts(p) = len(v for v in 0..4 if possible(p, w == v)) + 4 * len(v for v in 0..4 if possible(p, possible(other(p), w == v)))
  payoff(p) = doubts(p)\n}}\n",
            secrecy[0], secrecy[1]
        );
        let cases = (0..4).flat_map(|world| (0..4).map(move |x| (world, format!("ask({}); act({})", x / 2, x % 2))));
        let claim = |(world, events): (usize, String)| {
            format!(
                "use M\nplay ?(w == {world}); {events}\nlet `{world}: {events}` = [doubts(ann), doubts(bob)]
use knowledge_game(M)\nplay world({world}, 0); {events}
assert [payoff(ann), payoff(bob)] == `{world}: {events}` and [doubts(ann), doubts(bob)] == `{world}: {events}`\n"
            )
        };
        model + &cases.map(claim).collect::<String>()
    });
}

/// That the game goes on is news too, so each step does the work of two rounds of the puzzle.
#[test]
fn children_who_speak_at_once_come_to_know() {
    let script = "model Muddy(n) {
  players child[n]
  var muddy: array[player] of bool
  worlds when exists p in player: muddy[p]
  view(p) = [muddy[q] for q in player if q != p]
  turns child
  event say(p: player, sure: bool) by p when sure == knows_whether(p, muddy[p])
  win(p) when knows(p, muddy[p])
}
use knowledge_game(Muddy(4))
def dirty = len(p for p in player if muddy[p])
assert [world] (end <-> dirty == 1) and [world; any] (end <-> dirty in [2, 3]) and [world; any; any] end
assert [any*] (end -> forall p in player: win(p) == muddy[p])";
    run(0, script);
}

#[test]
fn chance_follows_a_common_prior_and_a_stuck_player_ends_the_game() {
    let script = "model Bet {
  players ann, bob
  var x: 0..3
  actual x < 2
  view(p) = p == ann and x == 0
  prior(p) = x + 1
  event boast by ann when x == 0 { x = 2 }
  event reply by bob when knows(bob, x == 2)
  win(p) when stuck and mover != p
  payoff(p) = x
}
use knowledge_game(Bet)
assert <world(0)> true and not <world(2)> true
assert [world(1)] win(bob) and <world(0); boast> turn(bob) and <world(0); boast; reply> win(bob)
assert expected(ann.any, bob.any) == [4/3, 4/3]";
    run(0, script);
}

#[test]
fn mistakes_in_knowledge_games_are_named() {
    let model =
        |rules: &str| format!("model M {{\n  players a, b\n  var x: 0..2\n{rules}\n}}\nuse knowledge_game(M)\n");
    for (script, cause) in [
        (model(""), "needs a model that has players and events"),
        (model("win(p) when x == 0"), "a model with events may have it too"),
        (model("event e\nwin(p) when knows(p, mover == p)"), "cannot stand inside a formula"),
        (model("event e { again() }\nturns a"), "`again()` is for games without `turns`"),
        (model("event e\nturns if knows(a, x == 0) then a else b"), "cannot stand in a rule"),
        (model("event e\nend when 1 div x == 1") + "print positions(true)", "at the world where x == 0"),
        (model("event e { x += 1 }") + "print positions(true)", "at the world where x == 1"),
        ("import nim\nuse knowledge_game(Nim)".to_string(), "needs a model"),
    ] {
        piped("run -", script).fails(2, &[cause]);
    }
}
