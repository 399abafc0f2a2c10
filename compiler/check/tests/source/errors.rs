//! Each mistake gets one error, at its place, that names its cause.

use ludex_diagnostic::Diagnostic;
use pretty_assertions::assert_eq;

use crate::check;

/// Each as its place's text, its message and its notes.
fn described(source: &str, diagnostics: &[Diagnostic]) -> Vec<String> {
    let place = |it: &Diagnostic| it.span().and_then(|span| source.get(span.bytes())).unwrap_or_default().to_string();
    diagnostics.iter().map(|it| format!("{}: {} {}", place(it), it.message, it.notes.join(" "))).collect()
}

/// A `~` in what is wanted stands for any text.
fn expect(cases: &[(&str, &str)], around: impl Fn(&str) -> String) {
    let wrong = cases.iter().filter_map(|(source, wanted)| {
        let source = around(source);
        let (script, warnings) = check(&source);
        let found = described(&source, &script.err().unwrap_or(warnings));
        let fits = |text: &str| wanted.split('~').try_fold(text, |rest, part| Some(rest.split_once(part)?.1)).is_some();
        (found.len() != 1 || !fits(&found[0])).then_some((source, found))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

#[test]
fn mistakes_in_expressions() {
    let cases = [
        ("let total = 1\nprint totl", "totl: unknown name~did you mean `total`"),
        ("enum Suit { hearts }\nprint Suit.hearts", "hearts:~stands alone: write `hearts`"),
        ("print ([1]).len()", "len:~`len(xs)`"),
        ("def f(a = 1) = a\nprint f(1, 2)", "`f` takes at most 1 argument, but 2 were given"),
        ("print True", "True: unknown name `True` the truth values are"),
        ("let counts = 1\nprint count", "count:~did you mean `counts`~len("),
        ("print around", "around:~`import board`"),
        ("print any(x > 1 for x in 0..3)", "stands for any move~`exists x in D: c`"),
        ("print [0] * 3", "[0] * 3:~to repeat a value"),
        ("def f(x) = y", "y: unknown name"),
        ("print 1 + true", "1 + true: `+` is not defined for `int` and `bool`"),
        ("print if true then 1 else false", "false: the branches~different types"),
        ("print 1 == false", "false:~different types"),
        ("def f(a, b) = a\nprint f(1)", "f(1): `f` takes 2 arguments, but 1 was given"),
        ("def f(size) = 1\nprint f(sise = 1)", "sise:~did you mean `size`"),
        ("def f(a, a) = a", "a: `a` is declared twice"),
        ("let a = b\nlet b = a", "a: `a` is defined in terms of itself"),
        ("def a = b\ndef b = a", "a: `a` is defined in terms of itself"),
        ("record R(next: R?)", "R: `R` is defined in terms of itself"),
        ("def f(n) = f(n + 1)\nprint f(0)", "calls of `f` nest deeper"),
        ("def f(x: bool) = x + 1", "x + 1: `+` is not defined"),
        ("print [x for x in int]", "int: `int` is not finite"),
        ("print let (a, b) = 1: a", "(a, b): this pattern takes a tuple of 2 parts"),
        ("import bored", "bored:~did you mean `board`"),
        ("import board\nprint lines(3, 3, true)", "lines(3, 3, true): "),
        ("import \"let a = 1\"\nimport \"let a = 2\"\nprint a", "a: two imports declare `a`"),
        ("print end", "end: `end` needs a game"),
        ("game G(n) { players a\nmove m when k > n }", "k: unknown name"),
        ("game G { var n: bool = true }", "G: `G` has no players"),
    ];
    expect(&cases, str::to_string);
}

#[test]
fn mistakes_in_rules() {
    let cases = [
        ("var k: 0..3? = none", "0..3?:~`(0..9)?`"),
        ("var k: bool[3] = false", "bool[3]:~`array[3] of bool`"),
        ("var k: array[2, 2] of bool = false\nmove m when k[0][1]", "0: this array takes 2 indices"),
        ("move m { win(mover) }", "win(mover):~`win(p) when c`"),
        ("turns if n == 0 then [a, b] else a", "different types~`[x]` is the list"),
        ("move m when n", "n: expected `bool`, found `int`"),
        ("move m { n = n / 2 }", "n / 2:~`div` rounds down"),
        ("move m { n = none }", "none: expected"),
        ("move m(k in 0..3) { k = 1 }", "k: `k` is not a variable"),
        ("move m { let k = oops; n = k }", "oops: unknown name"),
        ("move m(k)", "k:~needs a domain"),
        ("move m\nmove m", "m: `m` is declared twice"),
        ("var n: bool = true", "n: `n` is declared twice"),
        ("var k: int = 0\nmove m { k = 1 }", "int:~must be finite"),
        ("var k: 0..3", "k: `k` has no initial value"),
        ("var k: 0..3 = 5", "5 is outside 0..=2"),
        ("var k: 0..3 = n", "n: an initial value must be a constant"),
        ("var k: 0..n = 0", "must be a constant"),
        ("var k: array[3] of bool = [true]", "needs 3 elements"),
        ("var k: array[1000000, 1000000] of bool = false", "size limit"),
        ("move m when <any> true", "<any> true:~cannot stand in a rule"),
        ("move m when wins(a)", "wins(a):~cannot stand in a rule"),
        ("move m when not stuck", "stuck: `stuck` depends on the moves"),
        ("turns other(mover)", "mover: `turns` says who `mover` is"),
        ("turns a\nmove m { again() }", "again():~without `turns`"),
        ("turns [a, b]\nmove m { require n > 0 }", "simultaneous move cannot use `require`"),
        ("view(p) = n\nsecret move m", "m: a game with `view` has no `secret`"),
        ("payoff(a) = 1", "no clause for b"),
        ("win(p) when n == 1\nwin(q) when n == 2", "q: `win` is declared twice"),
        ("move m weight 2", "2: only a chance move has a weight"),
        ("move m { reveal n to a }", "public move"),
        ("turns [a, b]\nmove m(k in 0..3) { if k > n { n = k } }", "one move reads `n` and another writes it"),
    ];
    expect(&cases, |members| format!("game G {{\nplayers a, b\nvar n: 0..3 = 0\n{members}\n}}"));
}

#[test]
fn mistakes_in_trees() {
    let cases = [
        ("tree a { l -> (1, 2, 3) }", "(1, 2, 3): expected 2 payoffs"),
        ("tree a { l -> end, l -> end }", "l: `l` is declared twice"),
        ("tree a { l -> b }", "b: expected a payoff for each player"),
        ("tree chance { l weight 0 -> end }", "every branch of this node has weight 0"),
        ("matrix l, r { up: (1, 1) }", "needs 2 cells"),
        ("tree a { l -> end is x, r -> end is y }\nprefers a: x > y, y > x", "go round in a circle"),
    ];
    expect(&cases, |members| format!("game G {{\nplayers a, b\n{members}\n}}"));
}

#[test]
fn one_run_reports_each_independent_error() {
    let source = "game G {\nplayers a\nvar n: 0..3 = 0\nmove m when n { k = 1; n = true }\n}\nuse G\nprint oops";
    let errors = check(source).0.err().unwrap_or_default();
    let places: Vec<_> = errors.iter().filter_map(Diagnostic::span).map(|span| &source[span.bytes()]).collect();
    assert_eq!(places, ["n", "k", "true"]);
}
