//! Completion, above all in texts that do not parse.

use ludex_game::Random;
use ludex_outline::Meaning;

use crate::{project, unmarked};

fn offered(text: &str) -> Vec<String> {
    let (plain, [cursor]) = unmarked(text, ['$']);
    let project = project(&plain);
    let suggestions = project.suggestions(cursor.unwrap());
    let guesses = suggestions.guesses.into_iter().map(str::to_owned);
    suggestions.meanings.into_iter().map(Meaning::written).chain(guesses).collect()
}

#[test]
fn what_is_in_scope_is_offered_and_nothing_else() {
    let game = |line: &str| {
        format!(
            "def outer = 1\ngame G(n = 1) {{\n  players a, b\n  {line}\n  var pile: 0..n = 0\n  move later(k: bool)\n}}\nuse G\n"
        )
    };
    for (text, present, absent) in [
        (game("move m(i in 0..3) { pile -= $ }"), "i pile n outer len wins forall", "k players lines"),
        (game("move m(i in 0..3) {\n    let j = i\n    pile = (j + $\n  }"), "i j pile", "k"),
        (game("move m(i in 0..3) {\n    if i > $ {\n      pile = 0\n    }\n  }"), "i pile", "k"),
        (game("move m(i in 0..3) {\n    pile = p$"), "i pile later", "k"),
        (game("move m(i in 0..3)\n    when $"), "i pile", "k"),
        (game("def f = exists q in player: $"), "q pile a", "k"),
        (game("pay$"), "payoff turns move strategy", "import assert"),
        (game("") + "play $", "later pile any", "k"),
        (game("") + "play a.$", "later any", "pile len"),
        (game("").replace("use G", "print $"), "G outer", "pile later"),
        ("game G {\n  players a\n  var x: bool = true\n  def f = $".into(), "x a", "assert"),
        ("print solve().$".into(), "best value", "len"),
        ("def mine = 1\nprint std.$".into(), "len knows", "mine"),
        ("import $".into(), "nim board", "len"),
        ("import board\ndef `a b` = 1\nprint ) $".into(), "lines `a b`", "Nim"),
        ("as$".into(), "assert assume game", "turns"),
        ("// a $".into(), "", "len"),
        ("print \"a $\"".into(), "", "len"),
    ] {
        let offered = offered(&text);
        let has = |name: &str| offered.iter().any(|it| it == name);
        let present = present.replace("`a b`", "`a_b`");
        assert!(present.split_whitespace().all(|name| has(&name.replace('_', " "))), "{text}\n{offered:?}");
        assert!(!absent.split_whitespace().any(has), "{text}\n{offered:?}");
    }
}

/// Each line of a game in turn is cut short, as it is while it is typed.
#[test]
fn a_line_that_is_being_typed_hides_no_other_declaration() {
    let text = ludex_stdlib::source("kuhn").unwrap();
    let declared = |text: &str| -> Vec<_> {
        let project = project(text);
        let symbols = project.outline().symbols.iter().filter(|symbol| symbol.is_declaration());
        symbols.map(|symbol| (symbol.name.clone(), symbol.place.start)).collect()
    };
    let (all, body) = (declared(text), text.find("  players").unwrap());
    for cursor in (body..text.rfind('}').unwrap()).filter(|at| text[*at..].starts_with([' ', '(', ')'])) {
        let line = text[..cursor].rfind('\n').unwrap()..cursor + text[cursor..].find('\n').unwrap();
        let typed = format!("{}{}{}", &text[..cursor], " ".repeat(line.end - cursor), &text[line.end..]);
        let found = declared(&typed);
        let lost: Vec<_> = all.iter().filter(|it| !line.contains(&it.1) && !found.contains(it)).collect();
        assert!(lost.is_empty(), "{lost:?} after `{}`", &text[line.start..cursor]);
    }
}

#[test]
fn answers_about_mangled_texts_lie_within_them() {
    const SLIPS: &[&str] =
        &["", "{", "}", "(", "]", "\"", "`", "🎲", "\u{A0}", "\r", "\n", ".", "import \"", "//", "<->", "/*"];
    let modules: Vec<_> = ludex_stdlib::names().filter_map(ludex_stdlib::source).collect();
    for seed in 0..150 {
        let random = &mut Random::stream(seed, 0);
        let (mut text, mut cursor) = (random.pick(&modules).to_string(), 0);
        for _ in 0..=random.below(4) {
            cursor = text.floor_char_boundary(random.below(text.len() + 1));
            let end = text.ceil_char_boundary(cursor + random.pick(&[0, 1, 5, 40, 9999]));
            let slip = *random.pick(SLIPS);
            text.replace_range(cursor..end, slip);
        }
        let project = project(&text);
        for offset in (cursor..cursor + 8).filter(|offset| text.is_char_boundary(*offset)) {
            let suggestions = project.suggestions(offset);
            assert!(text.get(suggestions.typed.clone()).is_some() && suggestions.typed.end == offset, "seed {seed}");
            if let Some((word, meaning)) = project.meaning_at(offset) {
                assert!(word.start <= offset && offset <= word.end && text.get(word).is_some(), "seed {seed}");
                assert!(meaning.is_none_or(|meaning| !meaning.head().is_empty()), "seed {seed}");
            }
        }
    }
}
