//! Path formulas against their fixed-point forms and the law of determinacy, and synthesis against brute force.

use ludex_diagnostic::Span;
use ludex_game::formula::{FixedPoint, Formula, FormulaKind, Oracle, Strategy, Temporal, Variable};
use ludex_game::{PlayerSet, Random};
use ludex_logic::explain;
use ludex_logic_reference::{Features, SmallGame, proposition};
use ludex_strategies::synthesise_for_path;
use pretty_assertions::assert_eq;

use crate::brute_force::pure_strategies;

fn always(invariant: Formula) -> Formula {
    Formula::always(invariant, Span::NOWHERE)
}

fn eventually(goal: Formula) -> Formula {
    Formula::eventually(goal, Span::NOWHERE)
}

fn until(meanwhile: Formula, goal: Formula) -> Formula {
    FormulaKind::Temporal(Temporal::Until(meanwhile, goal), Span::NOWHERE).into()
}

fn afterwards(then: Formula) -> Formula {
    FormulaKind::Temporal(Temporal::Afterwards(then), Span::NOWHERE).into()
}

fn recurs(goal: Formula) -> Formula {
    always(eventually(goal))
}

fn can_force(coalition: PlayerSet, path: Formula) -> Formula {
    FormulaKind::CanForce(coalition, path).into()
}

fn bind(kind: FixedPoint, body: impl FnOnce(Formula) -> Formula) -> Formula {
    let variable = Variable::new("X");
    Formula::fixed_point(kind, variable.clone(), body(FormulaKind::Variable(variable).into())).unwrap()
}

fn random_path(random: &mut Random, small: &SmallGame, depth: usize) -> Formula {
    let Some(depth) = depth.checked_sub(1) else { return small.proposition(random, false) };
    let kind = random.below(8);
    let mut operand = || random_path(random, small, depth);
    match kind {
        0 => Formula::and([operand(), operand()]),
        1 => Formula::or([operand(), operand()]),
        2 => !until(operand(), operand()),
        3 => until(operand(), operand()),
        4 => afterwards(operand()),
        5 => always(operand()),
        6 => eventually(operand()),
        _ => recurs(operand()),
    }
}

/// Where a formula holds. One checker is asked position by position, and another about all at once.
fn extension(small: &SmallGame, formula: &Formula) -> Vec<bool> {
    let (local, global) = (small.checker(), small.checker());
    let truths: Vec<_> = (0..small.size() as u64).map(|node| local.holds(formula, &[node]).unwrap()).collect();
    let everywhere = global.satisfying(formula).unwrap();
    assert!((0..).zip(&truths).all(|(node, truth)| everywhere[global.number(&[node]).unwrap() as usize] == *truth));
    truths
}

#[test]
fn path_formulas_agree_with_their_fixed_point_forms() {
    use FixedPoint::{Greatest, Least};
    for seed in 0..60 {
        let mut random = Random(seed);
        let features = Features { cycles: true, ..Features::any(&mut random) };
        let small = SmallGame::random(&mut random, 9, features);
        let who = (0..2).filter(|_| random.below(2) == 0).collect();
        let [p, q] = [(); 2].map(|()| small.proposition(&mut random, false));
        let step = |next: &Formula| {
            Formula::if_then_else(FormulaKind::End.into(), next.clone(), Formula::can_step(who, next.clone()))
        };
        let by_cases =
            |test: &Formula, then: Formula, otherwise| Formula::if_then_else(test.clone(), step(&then), otherwise);
        let reach = |goal: Formula| bind(Least, |y| Formula::or([goal, step(&y)]));
        let revisit = |goal: &Formula, x: &Formula| reach(Formula::and([goal.clone(), step(x)]));
        let forms = [
            (afterwards(afterwards(p.clone())), step(&step(&p))),
            (always(p.clone()), bind(Greatest, |x| Formula::and([p.clone(), step(&x)]))),
            (
                until(p.clone(), q.clone()),
                bind(Least, |x| Formula::or([q.clone(), Formula::and([p.clone(), step(&x)])])),
            ),
            (recurs(p.clone()), bind(Greatest, |x| revisit(&p, &x))),
            (
                !recurs(p.clone()),
                bind(Least, |x| bind(Greatest, |y| Formula::if_then_else(p.clone(), step(&x), step(&y)))),
            ),
            (
                Formula::and([recurs(p.clone()), recurs(q.clone())]),
                bind(Greatest, |x| Formula::and([revisit(&p, &x), revisit(&q, &x)])),
            ),
            (
                recurs(p.clone()).implies(recurs(q.clone())),
                bind(Greatest, |x| {
                    bind(Least, |y| bind(Greatest, |z| by_cases(&q, x.clone(), by_cases(&p, y.clone(), step(&z)))))
                }),
            ),
        ];
        for (number, (path, form)) in forms.into_iter().enumerate() {
            // A second conjunct sends even the simplest goals through an automaton.
            let doubled = Formula::and([path.clone(), afterwards(Formula::constant(true))]);
            for path in [path, doubled] {
                let found = extension(&small, &can_force(who, path));
                assert_eq!(found, extension(&small, &form), "seed {seed}, form {number}");
            }
        }
    }
}

#[test]
fn games_in_which_players_take_turns_are_determined() {
    for seed in 0..250 {
        let mut random = Random(seed);
        let small = SmallGame::random(&mut random, 8, Features { cycles: true, ..Features::default() });
        let path = random_path(&mut random, &small, 3);
        let (first, second) = (can_force(PlayerSet::only(0), path.clone()), can_force(PlayerSet::only(1), !path));
        assert_eq!(extension(&small, &first), extension(&small, &!second), "seed {seed}");
        assert!(explain(&small.checker(), &first, &[0], &|_| None).is_ok(), "seed {seed}");
    }
}

#[test]
fn a_strategy_is_found_if_there_is_one_and_has_a_memory_only_if_it_needs_one() {
    let mut with_memory = 0;
    for seed in 0..1500 {
        let mut random = Random(seed);
        let features = Features { cycles: true, chance: seed % 5 == 0, simultaneous: seed % 7 == 0 };
        let small = SmallGame::random(&mut random, 6, features);
        let [here, there] =
            [(); 2].map(|()| random.below(small.size()) as u64).map(|it| proposition(move |at| (at == it).into()));
        let path = match seed % 3 {
            0 => Formula::and([recurs(here), recurs(there)]),
            1 => eventually(Formula::and([here, afterwards(eventually(there))])),
            _ => afterwards(random_path(&mut random, &small, 2)),
        };
        let checker = small.checker();
        let ensures = |strategy: &Strategy| {
            checker.holds(&FormulaKind::Ensures(strategy.clone(), path.clone()).into(), &[0]).unwrap()
        };
        let found = synthesise_for_path(&checker, 0, &path, &[0]).unwrap().map(|found| found.strategy);
        let is_forced = checker.holds(&can_force(PlayerSet::only(0), path.clone()), &[0]).unwrap();
        assert_eq!(found.as_ref().map(ensures), is_forced.then_some(true), "seed {seed}");
        if found.as_ref().is_none_or(Strategy::has_memory) {
            assert!(!pure_strategies(&small, 0).iter().any(ensures), "seed {seed}");
            with_memory += usize::from(is_forced);
        }
    }
    assert!(with_memory >= 5, "{with_memory}");
}
