//! `valid`, `satisfiable` and `countermodel`, from source to the model that is pasted back.

use ludex_game::Random;
use pretty_assertions::assert_eq;

use crate::support::{Run, command, feed, piped};

const LETTERS: &str = "atoms p, q\nagents a, b\nactions x, y\n";

fn run(script: &str) -> Run {
    piped("run --timeout 120 -", format!("{LETTERS}{script}"))
}

fn formula(random: &mut Random, depth: usize) -> String {
    if depth == 0 {
        return (*random.pick(&["p", "q", "(not p)"])).to_owned();
    }
    let [f, g] = [depth - 1, random.below(depth)].map(|depth| formula(random, depth));
    let program = *random.pick(&["x", "~x", "x; y", "(x | ~y)*", "while p do x", "if q then x else alike(a)", "!p; y"]);
    let forms = [
        format!("({f} -> {g})"),
        format!("(not {f} and {g})"),
        format!("([{program}] {f})"),
        format!("(<{program}> {f})"),
        format!("knows(a, {f})"),
        format!("knows_whether(b, {f})"),
        format!("common([a, b], {f}, given = {g})"),
        format!("distributed([a, b], {f})"),
        format!("somewhere({f})"),
        format!("([!({g})] {f})"),
    ];
    random.pick(&forms).clone()
}

#[test]
fn a_countermodel_refutes_its_formula_when_it_is_pasted_back() {
    let mut random = Random(1);
    let claims: Vec<_> =
        (0..40).map(|_| format!("{} or {}", formula(&mut random, 3), formula(&mut random, 3))).collect();
    let asked = claims.iter().map(|it| format!("print valid({it}), countermodel({it})\nprint \"--\"\n"));
    let answers = run(&asked.collect::<String>()).succeeds();
    let (mut pasted, mut valid) = (String::new(), Vec::new());
    for (number, (claim, answer)) in claims.iter().zip(answers.split("\n--\n")).enumerate() {
        match answer.strip_prefix("false model Countermodel") {
            Some(body) => pasted += &format!("model M{number}{body}\nuse M{number}\nassert not ({claim})\nall_valid\n"),
            None => valid.push((claim, assert_eq!(answer, "true none")).0),
        }
    }
    assert!((1..20).contains(&valid.len()), "{} are valid", valid.len());
    // What is valid holds everywhere in the other formulas' countermodels.
    let all_valid: String = valid.iter().map(|claim| format!("assert everywhere({claim})\n")).collect();
    piped("run --timeout 120 -", pasted.replace("all_valid\n", &all_valid)).succeeds();
}

#[test]
fn a_failed_assertion_shows_its_model() {
    run("assert valid(p -> p) and valid([x] p -> p)").fails(1, &["false at the actual world", "model Countermodel {"]);
    run("assert not satisfiable(p and <x> not p)").fails(1, &["true at the actual world", "[(0, 1)]"]);
    assert!(!run("assert satisfiable(p and not p)").fails(1, &[]).errors.contains("model"));
    let shown = piped("", format!("{LETTERS}:why valid(p -> knows(a, p))\n:why valid(true)")).succeeds();
    assert!(shown.starts_with("false\n") && shown.contains("view(a) = [0, 0][world]") && shown.ends_with("}\ntrue\n"));
}

#[test]
fn other_operators_are_refused_by_name() {
    for (formula, name) in [
        ("mu X: p or <x> X", "for `mu`"),
        ("[x & y] p -> [x] p", "`&` of anything but `alike`"),
        ("believes(a, p) -> p", "`believes`, which is defined with `likelier`"),
        ("knows(a, wins(b))", "`wins`, which is defined with `mu`"),
        ("[(!p)*] q", "an update under `*`"),
        ("[limit(!p)] q", "`limit`"),
        ("[upgrade(p)] q", "`upgrade`"),
        ("[tell(p)] q", "`tell`"),
        ("<dual(x)> p", "`dual`"),
        ("[any] p", "`any`"),
        ("p or end", "`end`"),
        ("can_step(a, p)", "`can_step(a, p)`"),
        ("knows_value(a, p)", "`knows_value(a, p)`"),
        ("positions(p) >= 0", "`positions(p) >= 0`"),
    ] {
        for word in ["valid", "countermodel"] {
            run(&format!("print {word}({formula})")).fails(2, &[&format!("`{word}` has no decision procedure"), name]);
        }
    }
}

#[test]
fn mistakes_are_named() {
    for (script, cause) in [
        ("print knows(a, p)", "no truth value"),
        ("import nim\nuse Nim\nprint valid(pile[0] > 0)", "`pile` speaks of the game in use"),
        ("import nim\ndef holds(f) = valid(f)\nuse Nim\nprint holds(knows(bob, p))", "`f` speaks of the game in use"),
        ("import nim\nuse Nim\nprint <x> true", "`x` is a letter of `actions`"),
        ("print valid([p, q][2])", "index 2"),
        ("use countermodel(p or not p)", "`none`"),
        ("print [countermodel([p, q][i]) for i in 0..2]", "only constants"),
        ("game G {\n players c\n move m when valid(p)\n}", "cannot stand in a rule"),
    ] {
        run(script).fails(2, &[cause]);
    }
}

#[test]
fn letters_keep_their_meaning_beside_a_game_with_the_same_names() {
    let script = "def claim = p -> knows(a, p)
let group = [a, b]
let both = common(group, p) -> knows(b, p)
def steps(n) = if n == 0 then p else <x> steps(n - 1)
let M = countermodel(claim)
use M
def late = knows(a, p) -> p
assert p and not claim and both and late and not valid(p) and valid(late) and valid(both) and not valid(claim)
assert [valid(steps(n) -> <x; x> true) for n in 0..4] == [false, false, true, true]
assert bisimilar(M, countermodel(not p or knows(a, p))) and not bisimilar(M, countermodel(not p))
use evaluation(M, claim)
assert wins(falsifier)
def plain = p or not p
use M
use tableau([], [plain])
assert wins(critic)";
    run(script).succeeds();
}

#[test]
fn letters_may_have_the_names_that_a_printed_model_uses() {
    let letters = "atoms world, `not so`, bool\nagents go\nactions w\n";
    let claim = "not (world and `not so` and <w> (bool and not world) and not knows(go, world))";
    let model = piped("run -", format!("{letters}print countermodel({claim})")).succeeds();
    piped("run -", format!("{model}use Countermodel\nassert not ({claim})")).succeeds();
}

#[test]
fn a_countermodel_can_be_drawn() {
    let folder = tempfile::tempdir().unwrap();
    let picture = folder.path().join("model.dot");
    let mut draw = command("draw - --game 'countermodel([x] p -> knows(a, p))' -o");
    draw.arg(&picture);
    feed(draw, LETTERS.as_bytes()).succeeds();
    let drawn = std::fs::read_to_string(picture).unwrap();
    assert!(drawn.contains("world"), "{drawn}");
}

#[test]
fn a_formula_that_is_too_hard_stops_at_the_limits() {
    let atoms = (0..40).map(|bit| format!("b{bit}")).collect::<Vec<_>>().join(", ");
    let counter = format!(
        "atoms {atoms}\nactions x\ndef bit(i) = [{atoms}][i]\ndef full(n) = forall i in 0..n: bit(i)
def counts = forall i in 0..40: if bit(i) <-> full(i) then [x] not bit(i) else [x] bit(i)
def never_full = (forall i in 0..40: not bit(i)) and [x*] counts -> [x*] not full(40)\n"
    );
    for question in ["valid", "countermodel"] {
        piped("run --timeout 0.5 -", format!("{counter}print {question}(never_full)")).fails(3, &["time limit"]);
    }
}
