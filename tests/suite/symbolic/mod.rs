//! Sets of positions as decision diagrams: sizes that no list could hold, refusals, limits and explanations.

mod generated;

use pretty_assertions::assert_eq;

use crate::support::{command, feed, files, ludex, piped};

const MUDDY: &str = "import muddy_children\nuse MuddyChildren(70)\n";

fn script(source: &str) -> String {
    piped("run - --timeout 200", source).succeeds()
}

#[test]
fn scripts_print_the_same_or_are_refused_by_name() {
    let mut answered = 0;
    let scripts = [files("tests/scripts", "game"), files("examples/dynamics", "game")].concat();
    // The first has too many positions for a set of either kind, and products have no small diagrams.
    let too_large = ["local_search.game", "sum_and_product.game"];
    for script in scripts.into_iter().filter(|script| !too_large.iter().any(|name| script.ends_with(name))) {
        let [explicit, symbolic] = ["explicit", "symbolic"].map(|sets| {
            let mut run = command(&format!("run --timeout 120 --sets {sets}"));
            run.arg(&script);
            feed(run, b"")
        });
        let is_refused = symbolic.code == 2 && symbolic.errors.contains("the symbolic engine cannot handle");
        assert!(symbolic.code == 0 || is_refused, "{}:\n{}", script.display(), symbolic.errors);
        assert!(
            explicit.out == symbolic.out || is_refused && explicit.out.starts_with(&symbolic.out),
            "{}",
            script.display()
        );
        answered += usize::from(!is_refused);
    }
    assert!(answered >= 3, "only {answered} scripts ran to their end");
}

#[test]
fn published_counts_come_out() {
    for (game, positions) in [("std:tic_tac_toe", 5478), ("std:connect_four --game 'ConnectFour(4, 4)'", 161_029)] {
        assert_eq!(ludex(&format!("count {game} --sets symbolic --json")).json()["positions"], positions);
    }
}

#[test]
fn solving_gives_what_listing_does() {
    let games = [
        "std:tic_tac_toe",
        "std:connect_four --game 'ConnectFour(4, 3)' --after 'drop(1)'",
        "std:nim",
        "std:nim --after 'take(3, 2)'",
    ];
    for game in games {
        let [mut explicit, symbolic] =
            ["explicit", "symbolic"].map(|sets| ludex(&format!("solve {game} --all --json --sets {sets}")).json());
        explicit["method"] = "backward induction on decision diagrams".into();
        assert_eq!(symbolic, explicit, "{game}");
    }
}

#[test]
fn the_default_takes_diagrams_where_listing_is_hopeless() {
    let coins = "game Coins {
        players alice, bob
        var heads: array[40] of bool = false
        var laid: 0..=40 = 0
        move lay(up in bool) when laid < 40 { heads[laid] = up; laid += 1 }
        win(p) when laid == 40 and xor(heads) == (p == alice)
    }";
    let ask = |arguments: &str| piped(&format!("{arguments} --json --timeout 200"), coins).succeeds();
    // That is 2^41 - 1, and bob lays the last coin.
    assert_eq!(ask("count -").trim(), r#"{"positions":2199023255551}"#);
    assert_eq!(ask("eval - 'everywhere(end or wins(bob))'").trim(), r#"{"value":true}"#);
}

#[test]
fn too_many_current_worlds_are_kept_as_a_set() {
    let spread = format!("{MUDDY}play anywhere; ?muddy[child[0]]\n");
    assert_eq!(script(&format!("{spread}print values(muddy[child[1]]), muddy[child[0]]")), "[false, true] true\n");
    piped("run -", format!("{spread}print muddy[child[69]]")).fails(2, &["more than one value", "false, true]"]);
    piped("run -", format!("{spread}assert knows(child[1], not muddy[child[69]])")).fails(1, &["cannot rule out"]);
    piped("run -", format!("{spread}play !(not muddy[child[0]])")).fails(2, &["this announcement is false"]);
    piped("run -", format!("{spread}play tell(muddy[child[1]])")).fails(2, &["2 different models"]);
    assert!(piped("", format!("{spread}:show")).succeeds().contains("590295810358705651712 current"));
}

#[test]
fn counts_pass_64_bits_unless_an_integer_is_needed() {
    let counts = "def half = positions(muddy[child[0]])\nlet all = positions(true)\nprint all, all - half, [half]\nassert 2 * half == all";
    assert_eq!(
        script(&format!("{MUDDY}{counts}")),
        "1180591620717411303424 590295810358705651712 [590295810358705651712]\n"
    );
    assert_eq!(script(&format!("{MUDDY}let one = positions(not someone_is_muddy)\nprint [5, 6][one]")), "6\n");
    piped("run -", format!("{MUDDY}print positions(true) div 2")).fails(2, &["too many for an `int`"]);
}

#[test]
fn what_diagrams_cannot_do_is_done_on_a_list_once_the_model_is_small() {
    let chance = "print prob(expect(child[0], muddy[child[0]]))";
    piped("run -", format!("{MUDDY}{chance}")).fails(3, &["needs a list of 1180591620717411303424 worlds"]);
    let narrowed = format!(
        "{MUDDY}play !(forall p in player: index(p) > 1 -> muddy[p]); !(muddy[child[0]] or muddy[child[1]])\n{chance}"
    );
    assert_eq!(script(&narrowed), "1/2\n");
    piped("run - --sets symbolic", narrowed).fails(2, &["cannot handle expectations", "--sets explicit"]);
}

#[test]
fn refusals_name_their_cause() {
    for (arguments, cause) in [
        ("count std:kuhn", "`secret` and `silent` moves"),
        ("count std:nim --tree", "the tree of plays"),
        ("solve examples/pig.game", "a game with chance"),
        ("eval std:nim 'len(nash())'", "`nash`"),
        ("eval std:nim '<(any; any) & (any; any)> true'", "`&` between programs"),
        ("eval std:muddy_children '[observe(true)] true'", "`observe`"),
        ("eval std:nim --game 'unfold(Nim([1, 2]))' 'wins(alice)'", "made from other games"),
    ] {
        ludex(&format!("{arguments} --sets symbolic")).fails(2, &["the symbolic engine cannot handle", cause]);
    }
}

#[test]
fn a_rule_that_fails_is_reported_with_its_place() {
    let game = "game G {\n players a\n var n: 0..4 = 0\n move up { n += 1 }\n}";
    piped("count - --sets symbolic", game).fails(2, &["4 is outside", "up; up; up; up"]);
    let model = "model M {\n players a\n var bit: array[300] of bool\n var card: (0..2)?\n view(p) = card + 1\n}";
    piped("count -", model).fails(2, &["`none` is used as a value", "card == none"]);
    piped(
        "eval - 'everywhere(card > 0 or bit[7] or true == bit[8]) or everywhere(card < 2)'",
        model.replace("card + 1", "0"),
    )
    .fails(2, &["`none` is used as a value"]);
}

#[test]
fn limits_stop_diagrams_and_leave_the_session_whole() {
    let count = "count std:connect_four --sets symbolic";
    ludex(&format!("{count} --timeout 0.5")).fails(3, &["time limit"]);
    ludex(&format!("{count} --memory 70M --timeout 200")).fails(3, &["memory limit"]);
    let input = "positions(true)\nuse ConnectFour(3, 3)\npositions(true)\n";
    let run = piped("std:connect_four --sets symbolic --timeout 2", input);
    assert!(run.errors.contains("time limit") && run.out == "869\n", "{}{}", run.out, run.errors);
}

#[test]
fn explanations_name_worlds_and_plays_that_no_list_holds() {
    let why = |formula: &str| piped("", format!("{MUDDY}play !someone_is_muddy\n:why {formula}")).succeeds();
    assert!(why("knows(child[0], muddy[child[0]])").contains("[false, true, true,"));
    assert!(why("common(child, someone_is_muddy)").contains("at all 1180591620717411303423 worlds"));
    assert!(why("believes(child[0], muddy[child[0]])").contains("finds most plausible"));
    let strategy = piped("std:nim --game 'Nim([1, 2])' --sets symbolic", ":why wins(alice)").succeeds();
    assert!(strategy.contains("take(1, 1); take(0, 1); take(1, 1)"), "{strategy}");
}

#[test]
fn a_game_may_have_thousands_of_players() {
    let relay = "game Relay {
        players seat[300]
        var passes: 0..=250 = 0
        move pass { passes += 1 }
        win(p) when passes == 250 and (p == mover or index(p) == 70)
    }
    use Relay
    assert wins(seat[250]) and wins(seat[70]) and not wins(seat[249])
    play pass*; ?(passes == 100)
    assert turn(seat[100]) and can_step([seat[100], seat[299]], passes == 101)
    print solve().value[250], solve().value[64]";
    assert_eq!(script(relay), "1 -1\n");
    let crowd = "game Crowd {
        players seat[4096]
        var done: bool = false
        turns [seat[5], seat[63], seat[4095]]
        move stop { done = true }
        win(p) when done and index(p) > 4093
    }
    use Crowd
    assert turn(seat[4095]) and not turn(seat[64]) and [seat[63].stop] (win(seat[4094]) and not win(seat[63]))";
    script(crowd);
}
