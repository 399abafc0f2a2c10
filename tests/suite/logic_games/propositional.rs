//! Tableaux, obligatio and dialogues, against truth tables and a sequent prover.

use std::collections::BTreeSet;
use std::fmt;

use ludex_game::Random;

use super::{for_seeds, repeat, run};

const LETTERS: [&str; 3] = ["p", "q", "r"];
const ATOMS: &str = "atoms p, q, r\n";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Formula {
    Letter(usize),
    False,
    And(Box<Formula>, Box<Formula>),
    Or(Box<Formula>, Box<Formula>),
    /// With `False` as its conclusion, it is written as a negation.
    Implies(Box<Formula>, Box<Formula>),
}
use Formula::{And, False, Implies, Letter, Or};

impl Formula {
    fn random(random: &mut Random, depth: usize) -> Formula {
        let kind = if depth == 0 { 0 } else { random.below(7) };
        let mut part = || Box::new(Formula::random(random, depth - 1));
        match kind {
            1 => And(part(), part()),
            2 => Or(part(), part()),
            3 | 4 => Implies(part(), part()),
            5 | 6 => Implies(part(), False.into()),
            _ if random.below(16) == 0 => False,
            _ => Letter(random.below(LETTERS.len())),
        }
    }

    fn holds(&self, row: usize) -> bool {
        match self {
            Letter(letter) => row >> letter & 1 == 1,
            False => false,
            And(a, b) => a.holds(row) && b.holds(row),
            Or(a, b) => a.holds(row) || b.holds(row),
            Implies(a, b) => !a.holds(row) || b.holds(row),
        }
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Letter(letter) => write!(out, "{}", LETTERS[*letter]),
            False => write!(out, "false"),
            And(a, b) => write!(out, "({a} and {b})"),
            Or(a, b) => write!(out, "({a} or {b})"),
            Implies(a, b) if **b == False => write!(out, "(not {a})"),
            Implies(a, b) => write!(out, "({a} -> {b})"),
        }
    }
}

fn some(random: &mut Random, most: usize) -> Vec<Formula> {
    (0..random.below(most + 1)).map(|_| Formula::random(random, 2)).collect()
}

fn list(formulas: &[Formula]) -> String {
    format!("[{}]", formulas.iter().map(Formula::to_string).collect::<Vec<_>>().join(", "))
}

fn bears_out(row: usize, yes: &[Formula], no: &[Formula]) -> bool {
    yes.iter().all(|formula| formula.holds(row)) && !no.iter().any(|formula| formula.holds(row))
}

fn is_valid(yes: &[Formula], no: &[Formula]) -> bool {
    !(0..1 << LETTERS.len()).any(|row| bears_out(row, yes, no))
}

/// Dyckhoff's contraction-free sequent calculus for intuitionistic logic, in which every search ends.
fn proves(given: &BTreeSet<Formula>, goal: &Formula) -> bool {
    let implies = |a: &Formula, b: &Formula| Implies(a.clone().into(), b.clone().into());
    let by_goal = || match goal {
        And(a, b) => proves(given, a) && proves(given, b),
        Or(a, b) => proves(given, a) || proves(given, b),
        Implies(a, b) => proves(&given.iter().chain([&**a]).cloned().collect(), b),
        _ => false,
    };
    let by_premise = |premise: &Formula| {
        let with = |more: &[&Formula], goal: &Formula| {
            proves(&given.iter().filter(|it| *it != premise).chain(more.iter().copied()).cloned().collect(), goal)
        };
        match premise {
            And(a, b) => with(&[a, b], goal),
            Or(a, b) => with(&[a], goal) && with(&[b], goal),
            Implies(condition, c) => match &**condition {
                And(a, b) => with(&[&implies(a, &implies(b, c))], goal),
                Or(a, b) => with(&[&implies(a, c), &implies(b, c)], goal),
                Implies(_, b) => with(&[&implies(b, c)], condition) && with(&[c], goal),
                letter => given.contains(letter) && with(&[c], goal),
            },
            _ => false,
        }
    };
    given.contains(goal) || given.contains(&False) || by_goal() || given.iter().any(by_premise)
}

#[test]
fn critic_wins_just_when_the_truth_table_has_no_model() {
    let case = |random: &mut Random| {
        let (yes, no) = (some(random, 3), some(random, 2));
        let winner = if is_valid(&yes, &no) { "critic" } else { "builder" };
        format!(
            "use tableau({}, {})\nassert wins({winner}) and can_end({winner}, win({winner}))",
            list(&yes),
            list(&no)
        )
    };
    for_seeds(4, |random| ATOMS.to_string() + &repeat(40, || case(random)));
}

#[test]
fn builders_model_is_one() {
    let mut random = Random::stream(0, 0);
    let cases = (0..100).map(|_| (some(&mut random, 3), some(&mut random, 2))).filter(|(yes, no)| !is_valid(yes, no));
    let cases: Vec<_> = cases.collect();
    let lines =
        cases.iter().map(|(yes, no)| format!("use tableau({}, {})\nprint solve().witness\n", list(yes), list(no)));
    let models = run(0, &(ATOMS.to_string() + &lines.collect::<String>()));
    assert_eq!(models.lines().count(), cases.len());
    for (model, (yes, no)) in models.lines().zip(&cases) {
        let is_true = |letter: &usize| model.contains(&format!("{} = true", LETTERS[*letter]));
        let row = (0..LETTERS.len()).filter(is_true).map(|letter| 1 << letter).sum();
        assert!(bears_out(row, yes, no), "{model} for {} and {}", list(yes), list(no));
    }
}

#[test]
fn student_loses_just_by_inconsistent_answers() {
    let case = |random: &mut Random| {
        let a = Formula::random(random, 2);
        let b = Formula::random(random, 2);
        let rounds = if a == b { 1 } else { 2 };
        let formulas = [a, b];
        let lost = (0..1 << rounds).filter(|answers| {
            let side = |yes| (0..rounds).filter(|it| answers >> it & 1 == yes).map(|it| formulas[it].clone()).collect();
            let (yes, no): (Vec<_>, Vec<_>) = (side(1), side(0));
            is_valid(&yes, &no)
        });
        let claim = format!("somewhere(win(teacher)) == {}", lost.count() > 0);
        format!(
            "use obligatio({}, 2)\nassert wins(student) and can_end(student, win(student)) and {claim}",
            list(&formulas)
        )
    };
    for_seeds(2, |random| ATOMS.to_string() + &repeat(40, || case(random)));
}

#[test]
fn proponent_wins_just_what_each_logic_proves() {
    let differences = std::cell::Cell::new(0);
    let case = |random: &mut Random| {
        // Few random sequents tell the logics apart, so classically valid ones are favoured.
        let mut draws = (0..).map(|_| (some(random, 2), Formula::random(random, 3)));
        let (premises, thesis) = draws
            .by_ref()
            .take(2)
            .find(|(all, it)| is_valid(all, std::slice::from_ref(it)))
            .or_else(|| draws.next())
            .unwrap();
        let classical = is_valid(&premises, std::slice::from_ref(&thesis));
        let intuitionistic = proves(&premises.iter().cloned().collect(), &thesis);
        differences.set(differences.get() + usize::from(classical != intuitionistic));
        let dialogue = |rule, proved| {
            let claim = format!("wins(proponent) == {proved} and wins(opponent) != {proved}");
            format!("use dialogue({}, {thesis}, classical = {rule})\nassert {claim}\n", list(&premises))
        };
        dialogue(true, classical) + &dialogue(false, intuitionistic)
    };
    for_seeds(8, |random| ATOMS.to_string() + &repeat(40, || case(random)));
    assert!(differences.get() >= 5, "only {} sequents told the logics apart", differences.get());
}
