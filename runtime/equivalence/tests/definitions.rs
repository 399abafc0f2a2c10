//! Powers and the equivalences against their definitions.

use std::collections::BTreeSet;
use std::sync::Arc;

use ludex_equivalence::{Compared, Outcomes, bisimulation_difference, power_difference, powers, trace_difference};
use ludex_game::formula::{Formula, Oracle};
use ludex_game::{PlayerSet, Random, Turn};
use ludex_logic::{ModelChecker, PointedModel};
use ludex_logic_reference::{Features, Naive, SmallGame, TRUE, checker};
use ludex_operations::Unfolded;
use pretty_assertions::assert_eq;

fn labelled(random: &mut Random, most: usize, features: Features, names: &[&str]) -> SmallGame {
    let mut small = SmallGame::random(random, most, features);
    small.vocabulary.propositions =
        names.iter().map(|name| (name.to_string(), small.proposition(random, false))).collect();
    small
}

#[test]
fn powers_are_the_minimal_sets_that_can_be_forced() {
    for seed in 0..200 {
        let mut random = Random(seed);
        let features = Features::any(&mut random);
        let small = labelled(&mut random, 14, features, &["p", "q"]);
        let player = random.below(2);
        let [p, q] = [0, 1].map(|place| small.vocabulary.propositions[place].1.clone());
        let outcome = |with_p: bool, with_q: bool| {
            Formula::and([p.clone().iff(Formula::constant(with_p)), q.clone().iff(Formula::constant(with_q))])
        };
        let outcomes = [
            ("end", outcome(false, false)),
            ("p", outcome(true, false)),
            ("p & q", outcome(true, true)),
            ("q", outcome(false, true)),
        ];
        let members = |set: u32| {
            outcomes.iter().enumerate().filter(move |(place, _)| set >> place & 1 == 1).map(|(_, outcome)| outcome)
        };
        let goal = |set| Formula::or(members(set).map(|outcome| outcome.1.clone()));
        let forced: Vec<_> = (0..16)
            .filter(|set| Naive::new(&small).formula(&Formula::can_end(player, &goal(*set)))[0] == TRUE)
            .collect();
        let minimal = forced.iter().filter(|set| forced.iter().all(|other| other == *set || other & **set != *other));
        let expected: BTreeSet<Vec<_>> =
            minimal.map(|set| members(*set).map(|outcome| outcome.0.to_string()).collect()).collect();
        assert_eq!(
            powers(&Outcomes::of(&small.checker()), PlayerSet::only(player), &[0]).unwrap(),
            Vec::from_iter(expected),
            "seed {seed}"
        );
    }
}

fn at_start(checker: ModelChecker) -> PointedModel {
    PointedModel { current: vec![checker.rules().start().to_vec()], checker }
}

fn compared(models: &[PointedModel; 2]) -> [Compared<'_>; 2] {
    [0, 1].map(|side| Compared { model: &models[side], name: ["G", "H"][side] })
}

/// Whether two nodes look alike for so many steps. Traces ignore whose turn it is, and propositions other than `win`.
fn agree(games: [&SmallGame; 2], nodes: [usize; 2], depth: usize, fully: bool) -> bool {
    let [left, right] = [0, 1].map(|side| &games[side].steps[nodes[side]]);
    let fact = |side: usize| {
        games[side].checker().holds(&games[side].vocabulary.propositions[0].1, &[nodes[side] as u64]).unwrap()
    };
    let successors = games[0].successors(nodes[0]).zip(games[1].successors(nodes[1]));
    let winners = |side: usize| {
        let is_counted = games.iter().all(|game| game.vocabulary.has_win_rules) && left.turn == Turn::End;
        is_counted.then(|| games[side].game.winners(&[nodes[side] as u64]).unwrap())
    };
    left.moves == right.moves
        && winners(0) == winners(1)
        && (!fully || left.turn == right.turn && fact(0) == fact(1))
        && (depth == 0 || successors.into_iter().all(|(left, right)| agree(games, [left, right], depth - 1, fully)))
}

#[test]
fn games_are_equivalent_just_when_no_play_tells_them_apart() {
    let mut equivalent = [0, 0];
    for seed in 0..3000 {
        let mut random = Random(seed);
        let features = Features { cycles: true, chance: seed % 2 == 0, simultaneous: false };
        let mut games = [0, 1].map(|_| labelled(&mut random, 2 + seed as usize % 2, features, &["p"]));
        games.iter_mut().for_each(|game| game.vocabulary.has_win_rules = random.below(3) > 0);
        let models = games.each_ref().map(|game| at_start(game.checker()));
        let found = [trace_difference(compared(&models)), bisimulation_difference(compared(&models))]
            .map(|found| found.unwrap().is_none());
        assert_eq!(found, [false, true].map(|fully| agree([&games[0], &games[1]], [0, 0], 5, fully)), "seed {seed}");
        equivalent = [0, 1].map(|kind| equivalent[kind] + usize::from(found[kind]));
    }
    assert!(equivalent[0] > equivalent[1] && equivalent[1] > 10, "too few cases are equivalent: {equivalent:?}");
}

#[test]
fn unfolding_gives_an_equivalent_tree_with_a_position_for_each_play() {
    for seed in 0..150 {
        let mut random = Random(seed);
        let small = labelled(&mut random, 9, Features { cycles: false, chance: true, simultaneous: true }, &["p", "q"]);
        let game = small.checker();
        let tree = checker(Arc::new(Unfolded::new(small.game.clone())), small.vocabulary.clone());
        let mut plays = vec![1; small.size()];
        for node in (0..small.size()).rev().filter(|node| small.steps[*node].turn != Turn::End) {
            plays[node] += small.successors(node).map(|next| plays[next]).sum::<u64>();
        }
        assert_eq!(tree.count(&Formula::constant(true)).unwrap(), plays[0].into(), "seed {seed}");
        assert_eq!(
            bisimulation_difference(compared(&[game.clone(), tree.clone()].map(at_start))).unwrap(),
            None,
            "seed {seed}"
        );
        let (left, right) = (
            powers(&Outcomes::of(&game), PlayerSet::only(0), &[0]).unwrap(),
            powers(&Outcomes::of(&tree), PlayerSet::only(0), &[0, 0]).unwrap(),
        );
        assert_eq!(power_difference("A", (&left, "G"), (&right, "H")), None, "seed {seed}");
    }
}
