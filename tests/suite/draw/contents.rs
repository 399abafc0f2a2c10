//! What pictures and pages say agrees with theory and with the model checker.

use std::fs;

use serde_json::json;

use super::{draw, page_panel, picture, positions};
use crate::support::{files, ludex, piped, root};

const BOLD: &str = "stroke-width=\"3.2\"";
const MARKED: &str = "fill=\"#ffe58a\"";

#[test]
fn kuhn_poker_has_its_published_shape_and_value() {
    let svg = picture("std:kuhn --solve", "");
    // Each of the 12 information sets has two nodes, and the key has a line too.
    assert_eq!((svg.count("chance"), svg.count("1/2"), svg.elements("stroke-dasharray")), (4, 6, 12 + 1));
    assert_eq!(svg.count("value: -1/18, 1/18"), 1);
    // With the middle card, the second player calls a bet one time in three.
    let later = picture("std:kuhn --after 'deal(0); deal(1); bet' --solve", "");
    assert_eq!((later.count("1/3"), later.count("2/3"), later.count("after deal(0); deal(1); bet")), (1, 1, 1));
}

#[test]
fn a_named_strategy_is_bold_and_a_mark_colours_where_it_holds() {
    let game = "std:centipede --strategy 'impatient(alice)'";
    assert_eq!(picture(game, "").elements(BOLD), 3 + 1);
    let both = picture(&format!("{game} --strategy 'patient(bob)'"), "");
    assert_eq!((both.elements(BOLD), both.count("2,")), (6 + 1, 1));
    let nim = "std:nim --game 'Nim([2, 3])'";
    let count = ludex(&format!("eval {nim} 'positions(balanced)'")).succeeds().trim().parse::<usize>().unwrap();
    assert_eq!(picture(&format!("{nim} --as graph --mark balanced"), "").elements(MARKED), count + 1);
}

#[test]
fn the_values_of_nim_follow_boutons_rule() {
    let panel = page_panel("std:nim --game 'Nim([2, 3, 4])' --mark balanced", "");
    for position in positions(&panel).iter().filter(|position| position["turn"] != "end") {
        let mover = position["turn"]["players"][0].as_u64().unwrap() as usize;
        assert_eq!(position["value"][mover] == "-1", position["marks"] == json!([0]), "{position}");
    }
    assert_eq!(
        json!(positions(&panel).len()),
        ludex("count std:nim --game 'Nim([2, 3, 4])' --json").json()["positions"]
    );
}

/// The start after a deal hides the other deals from the page, though not from the players' minds.
#[test]
fn a_page_says_that_a_player_knows_just_what_the_checker_does() {
    let cases = [
        ("std:kuhn --after 'deal(2); deal(0)'", "seat[0]", "card[seat[1]]", 0),
        ("std:kuhn", "seat[1]", "card[seat[1]]", 1),
        ("std:three_cards --after 'show(one, two)'", "two", "card[three]", 1),
        ("std:muddy_children --after '!someone_is_muddy'", "child[2]", "muddy[child[2]]", 2),
    ];
    for (game, player, variable, number) in cases {
        let panel = page_panel(&format!("{game} --mark 'knows_value({player}, {variable})'"), "");
        for position in positions(&panel) {
            let facts = &panel["knowledge"][position["classes"][number].as_u64().unwrap() as usize]["facts"];
            let fact = facts.as_array().unwrap().iter().find(|fact| fact[0] == variable).unwrap();
            assert_eq!(fact[1].as_array().unwrap().len() == 1, position["marks"] == json!([0]), "{game}: {position}");
        }
    }
}

#[test]
fn the_muddy_children_lose_a_layer_of_the_cube_at_each_stage() {
    for update in ["limit(!nobody_knows)", "while nobody_knows do !nobody_knows"] {
        let svg = picture(&format!("std:muddy_children --stages '!someone_is_muddy; {update}'"), "");
        assert_eq!(["0 0 0", "1 0 0", "1 0 1", "1 1 1"].map(|world| svg.count(world)), [1, 2, 3, 4]);
        assert_eq!((svg.count("child[0]"), svg.elements("stroke-dasharray=\"4 4\"")), (4 + 3 + 1, 7 + 1));
    }
}

#[test]
fn stages_have_distinct_headings_and_fit_a_screen() {
    let svg = picture("std:muddy_children --stages '!someone_is_muddy; !nobody_knows; !nobody_knows'", "");
    let headings =
        ["1. at first", "2. after !someone_is_muddy", "3. after !nobody_knows", "4. after !nobody_knows again"];
    assert_eq!(headings.map(|heading| svg.count(heading)), [1; 4]);
    let four =
        picture("std:muddy_children --game 'MuddyChildren(4)' --stages '!someone_is_muddy; limit(!nobody_knows)'", "");
    assert!(svg.size[0] <= 1280.0 && four.size[0] <= 1280.0);
}

#[test]
fn players_who_move_at_once_choose_in_order_unseen() {
    let svg = picture("std:matrices --game HawkDove --as tree", "");
    assert_eq!((svg.count("hawk"), svg.elements("stroke-dasharray")), (3, 1 + 1));
}

#[test]
fn a_normal_form_frames_the_equilibria_that_nash_finds() {
    let svg = picture("std:centipede --game 'Centipede(4)' --as matrix", "");
    assert_eq!((svg.count("take *"), svg.count("pass pass"), svg.elements("fill=\"#e9ecf1\"")), (2, 2, 1 + 1));
}

#[test]
fn a_parity_game_shows_the_regions_that_solve_finds() {
    let won = ludex("solve examples/logic/request.pg --json").json()["won_by_even"].as_array().unwrap().len();
    for flags in ["--solve", "--mark even_wins"] {
        let svg = picture(&format!("examples/logic/request.pg {flags}"), "");
        assert_eq!((svg.elements(MARKED), svg.count("deadlock")), (won + 1, 1));
    }
    let stages = picture("examples/logic/request.pg --stages '!(vertex != 4 and vertex != 3)'", "");
    assert_eq!((stages.count("idle"), stages.count("deadlock")), (2, 1));
    let later = picture("examples/logic/request.pg --after 'go(1); go(3); go(4)'", "");
    assert_eq!((later.count("idle"), later.count("deadlock")), (0, 1));
}

#[test]
fn names_stay_text_in_every_format() {
    let game = "tests/browser/hostile.game";
    assert_eq!(picture(game, "").count("\"quoted\" \\N back\\slash\\"), 1);
    assert!(draw("dot", game, "").contains(r#"label="\"quoted\" \\N back\\slash\\""#));
    let tikz = draw("tex", game, "");
    assert_eq!((tikz.matches("\\end{document}").count(), tikz.matches("\\input").count()), (1, 0));
    let odd = "game G {\nplayers a, b\ntree a { go -> (100000/300001, 0) }\n}";
    assert!(draw("tex", "- --solve", odd).contains("$\\approx$0.3333"));
    let page = draw("html", game, "");
    assert_eq!(["<script", "</script", "<img", "<!--"].map(|tag| page.matches(tag).count()), [2, 2, 0, 0]);
    assert_eq!(
        positions(&page_panel(game, ""))[1]["steps"][0]["moves"][0]["name"],
        "<img src=x onerror=\"window.hit=1\">"
    );
    let control = "EFG 2 R \"\u{1}\" { \"a\u{b}b\" \"c\" }\np \"\" 1 1 \"\" { \"x\u{8}\" } 0\nt \"\" 1 \"\" { 1 2 }\n";
    assert!(!draw("svg", "-", control).contains(|letter: char| letter.is_control() && letter != '\n'));
}

/// `INSTA_UPDATE=always` draws them again.
#[test]
fn the_manuals_pictures_are_fresh() {
    let manual = fs::read_to_string(root().join("docs/drawing.md")).unwrap();
    let commands = manual.lines().filter_map(|line| line.strip_prefix("$ ludex draw ")?.split_once(" -o "));
    let mut shown = Vec::new();
    for (arguments, name) in commands.filter(|(_, name)| manual.contains(&format!("(pictures/{name})"))) {
        // A game that the manual itself declares is piped in.
        let (source, flags) = arguments.split_once(' ').unwrap_or((arguments, ""));
        let declared = manual.split_once(&format!("file={source}\n")).and_then(|(_, rest)| rest.split("```").next());
        let fresh = declared.map_or_else(|| picture(arguments, ""), |game| picture(&format!("- {flags}"), game)).source;
        let file = root().join("docs/pictures").join(name);
        if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            fs::write(&file, &fresh).unwrap();
        }
        assert!(fs::read_to_string(&file).is_ok_and(|kept| kept.lines().eq(fresh.lines())), "{name} is stale");
        shown.push(file);
    }
    shown.sort();
    assert_eq!(shown, files("docs/pictures", "svg"));
}

#[test]
fn the_repl_draws_from_the_current_position_and_keeps_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("two words.svg");
    let typed =
        format!(":draw x.svg --dept 1\nplay take(1, 1)\n:draw '{}' --mark 'pile[0] == 0'\npile\n", file.display());
    let run = piped("repl std:nim --game 'Nim([1, 2])'", typed).fails(2, &["--dept"]);
    assert!(run.out.starts_with("drew the tree in ") && run.out.ends_with("[1, 1]\n"), "{}", run.out);
    let same = draw("svg", "std:nim --game 'Nim([1, 2])' --after 'take(1, 1)' --mark 'pile[0] == 0'", "");
    assert_eq!(fs::read_to_string(file).unwrap(), same);
}
