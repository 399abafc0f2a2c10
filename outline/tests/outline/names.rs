//! What names are taken to mean.

use ludex_outline::Meaning;
use pretty_assertions::assert_eq;

use crate::{project, unmarked};

/// In each text, the name after `$` is declared after `^`.
#[test]
fn a_name_leads_to_the_nearest_declaration() {
    let game = |members: &str| format!("game G(n = 1) {{\n  players a, b\n  {members}\n}}\n");
    for text in [
        "def f(x) = forall ^x in 0..x: $x > 0".to_owned(),
        "def f(^x) = forall x in 0..$x: x > 0".into(),
        "def f(^x) = (exists x in D: x) and $x".into(),
        "let x = 1\nprint [$x for ^x in 0..x]".into(),
        "let ^x = 1\nprint [x for x in 0..$x]".into(),
        "print $f\ndef ^f = 1".into(),
        "def f = mu ^X: <any> $X".into(),
        "print reach([0], (^a, b) => [$a])".into(),
        "def ^len(x) = 0\nprint $len([])".into(),
        "def ^`a b` = 0\nprint $`a b`".into(),
        "record R(^owner: bool)\ndef owner(r) = r.$owner".into(),
        "def f(^n = 1) = n\nlet n = 2\nprint f($n = n)".into(),
        "let n = 1\nfor ^n in 0..n { print $n }".into(),
        "let ^k = 1\nfor n in 0..2 { let k = n }\nprint $k".into(),
        "let k = 1\nfor n in 0..2 { let ^k = n; print $k }".into(),
        game("var ^x: bool = true") + "for k in 0..2 {\n  use G(k)\n  assert $x\n}",
        game("var x: bool = true") + "game H { var ^x: bool = true }\nuse sequence(G(2), H)\nassert right.$x",
        game("var ^x: bool = true")
            + "game H { var x: bool = true }\nuse choice(a, H, parallel(G, H))\nassert right.left.$x",
        "enum E { one, ^two }\nprint $two".into(),
        game("move m { let ^y = 1; let y = $y + 1 }"),
        game("var ^y: bool = true\n  move m { if y { let y = 1 }; $y = false }"),
        game("move m(^i in 0..2, j in 0..$i)"),
        game("win(^p) when $p == a"),
        game("payoff(a) = index($a)").replace("players a", "players ^a"),
        game("move bet\n  var ^bet: bool = true\n  def f = $bet"),
        game("move ^bet\n  var bet: bool = true\n  def f = <$bet> bet"),
        game("move ^bet\n  var bet: bool = true") + "use G\nplay any; a.$bet",
        game("tree a { ^l -> b { $l -> end }, r -> end }"),
        game("tree a { l -> end is ^p, r -> end is p }") + "use G\nassert <l> $p",
        game("def ^f = 1") + "def f = 2\nlet H = dual(G(2))\nuse H\nprint $f",
        game("def f = 1") + "def ^f = 2\nprint $f\nuse G",
        game("def f = 1") + "use G\nlet f = 2\nlet ^f = 3\nprint $f\nlet f = 4",
        game("var ^x: bool = true") + "use evaluation(G, <any> $x)",
        game("var ^x: bool = true") + "game H(extends = G) {\n  def f = $x\n}",
    ] {
        let (plain, [used, declared]) = unmarked(&text, ['$', '^']);
        let project = project(&plain);
        assert_eq!(project.outline().repaired, None, "{text}");
        let Some((_, Some(Meaning::Declared(_, symbol)))) = project.meaning_at(used.unwrap()) else { panic!("{text}") };
        assert_eq!(Some(symbol.place.start), declared, "{text}");
    }
}

#[test]
fn names_come_from_imports_the_library_and_the_language() {
    for (text, head, standing) in [
        ("import \"a.game\"\nuse Base\nplay $up", "move up", "move of `Base`"),
        ("import \"a.game\"\nuse Base($size = 3)", "size = 2", "parameter of `Base`"),
        ("import \"a.game\"\nprint $lines", "def lines(w, h, k)", "definition, in the module `board`"),
        ("def wins = 1\nassert std.$wins", "def wins(p)", "definition, in the module `logic`"),
        ("print $solve()", "solve(quickly = false)", "built in"),
        ("print solve().$best", "solve().best", "field of a result"),
        ("game G {\n  $win(p) when true\n}", "win(p) when c", "keyword"),
        ("assert $win(a)", "win(p)", "built in"),
        ("import $nim", "import nim", "library module"),
    ] {
        let (plain, [used]) = unmarked(text, ['$']);
        let project = project(&plain);
        let meaning = project.meaning_at(used.unwrap()).and_then(|(_, meaning)| meaning).expect(text);
        assert_eq!((&*meaning.head(), &*meaning.standing()), (head, standing));
    }
}
