//! Generated programs may be very long or very deep, and must not overflow the stack when read or dropped.

use ludex_diagnostic::{FileId, Kind};
use ludex_grammar::ast::{ItemKind, MemberKind};
use ludex_grammar::parse_file;
use pretty_assertions::assert_eq;

const LENGTH: usize = 10_000;

#[test]
fn long_chains_stay_flat() {
    for (start, link, end) in [
        ("print ", "a or ", "a"),
        ("print ", "a -> ", "a"),
        ("print ", "1 + 2 - ", "1"),
        ("print ", "if a then 1 else ", "2"),
        ("print [", "(1, 2), ", "]"),
        ("play ", "a | ", "a"),
        ("play ", "a; ", "a"),
        ("proc p { ", "if a { b } else ", "{ c } }"),
    ] {
        let text = format!("{start}{}{end}", link.repeat(LENGTH));
        assert_eq!(parse_file(FileId(0), &text).map(|file| file.items.len()), Ok(1), "{link}");
    }
}

#[test]
fn a_tree_may_be_deep() {
    let depth = 5 * LENGTH;
    let text = format!("game G {{ tree {}end{} }}", "a { go -> ".repeat(depth), " }".repeat(depth));
    let file = parse_file(FileId(0), &text).unwrap();
    let ItemKind::Game(game) = &file.items[0].kind else { panic!("not a game") };
    let MemberKind::Tree(tree) = &game.members[0].kind else { panic!("not a tree") };
    assert_eq!(tree.nodes.len(), depth + 1);
    assert_eq!(tree.nodes[depth].branches.as_ref().unwrap()[0].node, depth - 1);
}

#[test]
fn true_nesting_has_a_limit() {
    for (start, opening, middle, closing, end) in [
        ("print ", "not ", "a", "", ""),
        ("print ", "[", "1", "]", ""),
        ("print ", "", "a", ".b", ""),
        ("print ", "1 + (", "1", ")", ""),
        ("let ", "(a, ", "b", ")", " = c"),
        ("proc p { ", "while a { ", "", "}", "}"),
    ] {
        let text = format!("{start}{}{middle}{}{end}", opening.repeat(LENGTH / 2), closing.repeat(LENGTH / 2));
        let kinds: Vec<_> = parse_file(FileId(0), &text).unwrap_err().iter().map(|error| error.kind).collect();
        assert_eq!(kinds, [Kind::Limit], "{opening}{closing}");
    }
}
