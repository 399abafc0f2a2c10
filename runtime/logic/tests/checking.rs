//! Both engines against the definitions, and the laws that follow from those.

use std::sync::Arc;

use ludex_game::formula::{FixedPoint, Formula, FormulaKind, Oracle, Program, Variable, Verdict};
use ludex_game::{PlayerSet, Random, Result};
use ludex_logic::{LocalSolver, ModelChecker, Quotation, SearchOrder, explain, play};
use ludex_logic_reference::{
    FALSE, FAULT, Features, FormulaGenerator, Naive, SmallGame, TRUE, Truth, checker, proposition, truth,
};
use ludex_operations::Unfolded;
use pretty_assertions::assert_eq;

fn answer(result: Result<bool>) -> Truth {
    result.map_or_else(
        |error| if error.is_fault() && error.state().is_some() { FAULT } else { panic!("{error:?}") },
        truth,
    )
}

fn answers(checker: &ModelChecker, formula: &Formula, small: &SmallGame) -> Vec<Truth> {
    (0..small.size() as u64).map(|node| answer(checker.holds(formula, &[node]))).collect()
}

/// The local engine alone, starting with so small an allowance that its descents are often cut short.
fn searched(small: &SmallGame, formula: &Formula, order: SearchOrder) -> Vec<Truth> {
    let checker = small.checker();
    let mut search = LocalSolver::for_formula(&checker, formula).unwrap();
    let verdict =
        |node| (1..).find_map(|round| search.advance(&checker, &[node], 3 * round * round, order).unwrap()).unwrap();
    (0..small.size() as u64)
        .rev()
        .map(verdict)
        .map(|verdict| [FALSE, TRUE, FAULT][verdict as usize])
        .collect::<Vec<_>>()
        .into_iter()
        .rev()
        .collect()
}

fn check_engines(small: &SmallGame, formula: &Formula, seed: u64) {
    let expected = Naive::new(small).formula(formula);
    assert_eq!(searched(small, formula, SearchOrder::DeepFirst), expected, "deep search, seed {seed}");
    assert_eq!(searched(small, formula, SearchOrder::ShallowFirst), expected, "shallow search, seed {seed}");
    assert_eq!(answers(&small.checker(), formula, small), expected, "race, seed {seed}");
    let checker = small.checker();
    let count = (!expected.contains(&FAULT)).then(|| expected.iter().filter(|truth| **truth == TRUE).count() as u64);
    assert_eq!(checker.count(formula).ok().and_then(|count| u64::try_from(count).ok()), count, "count, seed {seed}");
    assert_eq!(answers(&checker, formula, small), expected, "global, seed {seed}");
}

fn random_game(random: &mut Random, most: usize) -> SmallGame {
    let features = Features::any(random);
    SmallGame::random(random, most, features)
}

#[test]
fn the_engines_agree_with_the_definitions() {
    for seed in 0..800 {
        let mut random = Random(seed);
        let small = random_game(&mut random, 8);
        check_engines(
            &small,
            &FormulaGenerator::new(&mut random, &small, seed % 2 == 0).formula(2 + seed as usize % 4),
            seed,
        );
    }
}

#[test]
fn the_engines_agree_at_any_alternation() {
    for seed in 0..250 {
        let mut random = Random(seed);
        let small = SmallGame::random(&mut random, 14, Features { cycles: true, chance: true, simultaneous: true });
        check_engines(
            &small,
            &FormulaGenerator::new(&mut random, &small, seed % 3 == 0).alternation(2 + seed as usize % 5),
            seed,
        );
    }
}

/// A small game fits one word of a bit set. These take many, and their steps lead to later positions or to any.
#[test]
fn the_engines_agree_with_each_other_on_larger_games() {
    for seed in 0..24 {
        let mut random = Random(seed);
        let features = Features { cycles: seed % 3 == 0, chance: true, simultaneous: seed % 4 == 0 };
        let small = SmallGame::random(&mut random, if features.cycles { 1500 } else { 40 }, features);
        let game = if features.cycles { small.game.clone() } else { Arc::new(Unfolded::new(small.game.clone())) };
        let [global, local] = [0, 1].map(|_| checker(game.clone(), small.vocabulary.clone()));
        let Some(graph) = global.graph_within(3000).unwrap() else { continue };
        let formula = FormulaGenerator::new(&mut random, &small, false).alternation(1);
        let formula = Formula::or([formula, Formula::can_end(0, &small.proposition(&mut random, false))]);
        let satisfying = global.satisfying(&formula).unwrap();
        let mut search = LocalSolver::for_formula(&local, &formula).unwrap();
        for position in graph.positions() {
            let verdict = search.advance(&local, graph.state(position), u64::MAX, SearchOrder::DeepFirst).unwrap();
            assert_eq!(verdict, Some(satisfying[position as usize].into()), "seed {seed}");
        }
    }
}

#[test]
fn a_formula_and_its_negation_never_agree() {
    for seed in 0..300 {
        let mut random = Random(seed);
        let small = random_game(&mut random, 30);
        let formula = FormulaGenerator::new(&mut random, &small, false).formula(4);
        let checker = small.checker();
        // The conjunction makes the checker push the negation inward, where it would otherwise flip the answer.
        let negation = Formula::and([!formula.clone()]);
        let (yes, no) = (checker.satisfying(&formula).unwrap(), checker.satisfying(&negation).unwrap());
        assert!(yes.is_disjoint(&no) && yes.union_count(&no) == small.size(), "seed {seed}");
    }
}

#[test]
fn games_of_turns_are_determined() {
    for seed in 0..300 {
        let mut random = Random(seed);
        let small = SmallGame::random(&mut random, 40, Features { cycles: seed % 2 == 0, ..Features::default() });
        let goal = small.proposition(&mut random, false);
        let variable = Variable::new("X");
        let onward = Formula::can_step(PlayerSet::only(1), FormulaKind::Variable(variable.clone()).into());
        let body = Formula::if_then_else(FormulaKind::End.into(), !goal.clone(), onward);
        let prevents = Formula::fixed_point(FixedPoint::Greatest, variable, body).unwrap();
        let exactly_one = Formula::can_end(0, &goal).iff(!prevents);
        assert_eq!(answers(&small.checker(), &exactly_one, &small), vec![TRUE; small.size()], "seed {seed}");
    }
}

#[test]
fn playing_a_program_finds_where_it_leads_and_a_way_there() {
    for seed in 0..600 {
        let mut random = Random(seed);
        let small = random_game(&mut random, 8);
        let program = FormulaGenerator::new(&mut random, &small, seed % 3 == 0).program(3, false);
        let expected = &Naive::new(&small).relation(&program)[0];
        let Ok(played) = play(&small.checker(), &program, &[vec![0]]) else {
            assert!(expected.contains(&FAULT), "seed {seed}");
            continue;
        };
        let mut reached = vec![FALSE; small.size()];
        for arrival in played.arrivals {
            reached[arrival.position[0] as usize] += TRUE;
            let follow =
                |node: u64, step: &Vec<_>| small.steps[node as usize].iter().find(|way| way.0 == step).unwrap().1[0];
            let end = arrival.route.play().map(|play| play.0.iter().fold(0, follow));
            assert!(end.is_none_or(|end| end == arrival.position[0]), "seed {seed}");
        }
        assert_eq!(&reached, expected, "seed {seed}");
    }
}

#[test]
fn a_refuting_play_is_a_shortest_one() {
    for seed in 0..200 {
        let mut random = Random(seed);
        let small = SmallGame::random(&mut random, 30, Features { cycles: true, ..Features::default() });
        let last = small.size() - 1;
        let mut layer = vec![0];
        let mut distance = 0;
        while !layer.contains(&last) {
            layer = (0..=last)
                .filter(|to| layer.iter().any(|from| small.successors(*from).any(|next| next == *to)))
                .collect();
            distance += 1;
        }
        let avoided = proposition(move |node| Verdict::from(node != last as u64));
        let lines =
            explain(&small.checker(), &Formula::boxed(Program::any().star(), avoided), &[0], &|_| None).unwrap();
        let play = lines.first().and_then(|line| line.split('`').nth(1));
        assert_eq!(play.map_or(0, |play| play.split("; ").count()), distance, "seed {seed}: {lines:?}");
    }
}

#[test]
fn whatever_has_a_truth_value_has_an_explanation() {
    for seed in 0..500 {
        let mut random = Random(seed);
        let small = random_game(&mut random, 8);
        let formula = FormulaGenerator::new(&mut random, &small, seed % 2 == 0).formula(4);
        let checker = small.checker();
        let explained = explain(&checker, &formula, &[0], &|span| {
            Some(Quotation { text: span.end.to_string(), is_library: span.end % 2 == 0 })
        });
        assert_eq!(explained.is_ok(), checker.holds(&formula, &[0]).is_ok(), "seed {seed}: {explained:?}");
    }
}

#[test]
fn a_fixed_point_needs_a_positive_variable() {
    let variable = Variable::new("X");
    let own: Formula = FormulaKind::Variable(variable.clone()).into();
    let is_accepted = |body: Formula| Formula::fixed_point(FixedPoint::Least, variable.clone(), body).is_ok();
    let test = || Program::test(own.clone());
    assert!(is_accepted(!!own.clone()) && is_accepted(Formula::diamond(test(), Formula::constant(true))));
    assert!(!is_accepted(!own.clone()) && !is_accepted(own.clone().iff(Formula::constant(true))));
    assert!(!is_accepted(Formula::boxed(test(), Formula::constant(true))));
}
