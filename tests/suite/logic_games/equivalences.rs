//! What the equivalences compare besides moves: who wins, and who knows.

use ludex_game::Random;
use pretty_assertions::assert_eq;

use super::run;
use crate::support::piped;

const GAMES: &str = "import nim
model Lamp(seen) {
  players a
  var lit: bool
  view(p) = seen and lit
  actual lit
}
game Pick(winner) {
  players A, E
  var done: bool = false
  move pick { done = true }
  end when done
  win(p) when done and p == [A, E][winner]
}
game Renamed {
  players alice, bob
  var done: bool = false
  move pick { done = true }
  end when done
  win(p) when done and p == alice
  payoff(p) = 7
}
game Open {
  players A, E
  tree A { l -> E { x -> end is p, y -> end is q }, r -> E { x -> end is q, y -> end is p } }
}
game Blind {
  players A, E
  tree A { l -> E @set { x -> end is p, y -> end is q }, r -> E @set { x -> end is q, y -> end is p } }
}
game Other {
  players A, E
  tree A { l -> E { x -> end is p, y -> end is u }, r -> E { x -> end is u, y -> end is p } }
}
";

#[test]
fn winners_count_in_every_equivalence() {
    let script = "assert not power_equivalent(Nim([1]), Nim([1, 1])) and power_equivalent(Nim([1]), Nim([1, 1, 1]))
assert not bisimilar(evaluation(true), evaluation(false)) and bisimilar(evaluation(true), evaluation(1 == 1))
assert not bisimilar(Pick(0), Pick(1)) and not trace_equivalent(Pick(0), Pick(1)) and not power_equivalent(Pick(0), Pick(1))
assert bisimilar(Pick(0), Renamed) and trace_equivalent(Pick(0), Renamed) and power_equivalent(Pick(0), Renamed)
assert not trace_equivalent(Pick(0), dual(Pick(0))) and trace_equivalent(Pick(1), dual(unfold(Pick(0))))
use Nim([2])
print powers(alice)";
    let run = piped("run -", [GAMES, script].concat());
    assert_eq!((run.code, &*run.errors, &*run.out), (0, "", "[[win(alice)], [win(bob)]]\n"));
    let reason =
        "`pick` is a complete play of both, but `win(A)` is true at the end of the first and not of the second";
    piped("run -", [GAMES, "assert trace_equivalent(Pick(0), Pick(1))"].concat()).fails(1, &[reason]);
}

#[test]
fn knowledge_counts_in_bisimulations_and_comparisons() {
    let script = "assert bisimilar(Lamp(true), Lamp(true)) and not bisimilar(Lamp(true), Lamp(false))
assert bisimilar(Blind, unfold(Blind)) and not bisimilar(Open, Blind) and trace_equivalent(Open, Blind)
use bisimulation(Open, Blind)\nassert wins(spoiler)
use bisimulation(Blind, Blind)\nassert wins(duplicator)
use comparison(Open, Blind, 2)\nassert wins(spoiler)
use comparison(Lamp(true), Lamp(false), 1)\nassert wins(duplicator)
use comparison(Lamp(true), Lamp(false), 2)\nassert wins(spoiler)\nprint solve().witness";
    assert!(run(0, &[GAMES, script].concat()).contains(", alike(a), x"));
}

#[test]
fn a_proposition_of_one_side_is_warned_of() {
    let warning = "only `Open` has the proposition `q`; only `Other` has the proposition `u`";
    for script in [
        "assert bisimilar(Open, Other)",
        "assert trace_equivalent(Open, Other)",
        "assert not power_equivalent(Open, Other)",
        "use bisimulation(Open, Other)\nassert wins(duplicator)",
        "use comparison(Open, Other, 2)\nassert wins(duplicator)",
    ] {
        piped("run -", [GAMES, script].concat()).fails(0, &[warning]);
    }
    piped("run -", [GAMES, "print bisimilar(Nim([1]), Open)"].concat()).fails(0, &["has the proposition `win(p)`"]);
}

#[test]
fn plays_of_a_model_begin_at_its_one_actual_world() {
    let model = "model Line(from) {\n  var x: 0..3\n  actual x in from\n  move up when x < 2 { x += 1 }\n}\n";
    run(
        0,
        &format!("{model}assert not trace_equivalent(Line([0]), Line([1])) and not bisimilar(Line([0]), Line([1]))"),
    );
    piped("run -", format!("{model}print trace_equivalent(Line([0]), Line([0, 1]))")).fails(2, &["2 actual worlds"]);
}

/// A model of two players with one proposition `p`, one move `next` and some actual worlds.
struct Epistemic {
    marks: Vec<bool>,
    next: Vec<usize>,
    views: [Vec<usize>; 2],
    actual: Vec<usize>,
}

impl Epistemic {
    fn random(random: &mut Random) -> Epistemic {
        let size = 1 + random.below(4);
        let mut row = |bound| (0..size).map(|_| random.below(bound)).collect::<Vec<_>>();
        let marks = row(5).iter().map(|mark| *mark == 0).collect();
        Epistemic { marks, next: row(size), views: [row(2), row(2)], actual: row(size)[..size.div_ceil(2)].to_vec() }
    }

    fn source(&self, name: &str) -> String {
        let Epistemic { marks, next, views: [ann, bob], actual } = self;
        format!(
            "model {name} {{\n  players ann, bob\n  var w: 0..{}\n  var p: bool\n  worlds when p == ({marks:?})[w]
  actual w in {actual:?}\n  view(q) = if q == ann then ({ann:?})[w] else ({bob:?})[w]
  move next {{ w = ({next:?})[w]; p = ({marks:?})[w] }}\n}}\n",
            marks.len()
        )
    }

    /// Where `next`, `alike(ann)` and `alike(bob)` lead from a world.
    fn targets(&self, world: usize) -> [Vec<usize>; 3] {
        let class = |view: &Vec<usize>| (0..view.len()).filter(|other| view[*other] == view[world]).collect();
        [vec![self.next[world]], class(&self.views[0]), class(&self.views[1])]
    }

    /// By the definition: pairs are dropped until each that is left meets the back-and-forth conditions.
    fn is_bisimilar(&self, other: &Epistemic) -> bool {
        let pairs = (0..self.marks.len()).flat_map(|x| (0..other.marks.len()).map(move |y| (x, y)));
        let mut pairs: Vec<_> = pairs.filter(|(x, y)| self.marks[*x] == other.marks[*y]).collect();
        let cover = |pairs: &[(usize, usize)], left: &[usize], right: &[usize]| {
            left.iter().all(|x| right.iter().any(|y| pairs.contains(&(*x, *y))))
                && right.iter().all(|y| left.iter().any(|x| pairs.contains(&(*x, *y))))
        };
        for _ in 0..pairs.len() {
            let old = pairs.clone();
            pairs.retain(|(x, y)| self.targets(*x).iter().zip(other.targets(*y)).all(|(u, v)| cover(&old, u, &v)));
        }
        cover(&pairs, &self.actual, &other.actual)
    }
}

#[test]
fn models_are_bisimilar_just_when_the_definition_says_and_otherwise_a_formula_separates_them() {
    let mut bisimilar = 0;
    for seed in 0..60 {
        let random = &mut Random::stream(seed, 2);
        let (left, right) = (Epistemic::random(random), Epistemic::random(random));
        let models = left.source("M") + &right.source("N");
        let script = format!("{models}use bisimulation(M, N)\nprint wins(duplicator)\nassert bisimilar(M, N)");
        let answer = piped("run -", &script);
        let expected = left.is_bisimilar(&right);
        assert_eq!((answer.code == 0, answer.out.trim()), (expected, &*expected.to_string()), "seed {seed}:\n{script}");
        if expected {
            bisimilar += 1;
            continue;
        }
        let reason = answer.errors.lines().find(|line| line.contains("` is true ")).expect("there is a reason");
        let (formula, rest) = reason.split_once('`').and_then(|(_, rest)| rest.split_once('`')).unwrap();
        let (here, there) = if rest.ends_with('N') { ("M", "N") } else { ("N", "M") };
        run(
            seed,
            &format!("{models}use {here}\nassert true in values({formula})\nuse {there}\nassert not ({formula})"),
        );
    }
    assert!((10..50).contains(&bisimilar), "{bisimilar} of 60 pairs are bisimilar");
}
