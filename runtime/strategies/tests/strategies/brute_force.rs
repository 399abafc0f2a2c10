//! Strategies, profiles and preferences against brute force.

use std::sync::Arc;

use ludex_game::formula::{
    Behaviour, Conduct, Formula, FormulaKind, Oracle, Preference, Program, ProgramKind, Relation, Strategy,
};
use ludex_game::{Actor, Move, Random, Rational, Result, Turn};
use ludex_logic::{bind_profile, explain, play};
use ludex_logic_reference::{Features, FormulaGenerator, Naive, SmallGame, TRUE};
use ludex_strategies::{expected_payoffs, nash_deviation, subgame_deviation, subgame_perfect_equilibria, synthesise};
use pretty_assertions::assert_eq;

/// What a player offers at each node.
struct Listed(Vec<Vec<(Move, Rational)>>);

impl Behaviour for Listed {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        offers.extend(self.0[position[0] as usize].iter().cloned());
        Ok(())
    }
}

fn legal(small: &SmallGame, node: usize, player: usize) -> Vec<Move> {
    let mut moves = Vec::new();
    if small.steps[node].turn.players().contains(player) {
        small.game.moves(&[node as u64], Actor::Player(player), &mut moves).unwrap();
    }
    moves
}

fn listed(player: usize, offers: Vec<Vec<(Move, Rational)>>) -> Strategy {
    Strategy { name: "listed".to_string(), player, conduct: Conduct::Found(Arc::new(Listed(offers))) }
}

pub fn pure_strategies(small: &SmallGame, player: usize) -> Vec<Strategy> {
    let mut plans = vec![Vec::new()];
    for node in 0..small.size() {
        let mut choices: Vec<_> =
            legal(small, node, player).into_iter().map(|made| vec![(made, Rational::ONE)]).collect();
        choices.resize(choices.len().max(1), Vec::new());
        plans = plans
            .iter()
            .flat_map(|plan| choices.iter().map(move |choice| [&plan[..], std::slice::from_ref(choice)].concat()))
            .collect();
    }
    plans.into_iter().map(|plan| listed(player, plan)).collect()
}

fn mixed_strategy(small: &SmallGame, player: usize, random: &mut Random) -> Strategy {
    let offers = |node| {
        let mut moves = legal(small, node, player);
        while moves.len() > 1 && random.below(3) > 0 {
            moves.remove(random.below(moves.len()));
        }
        moves.iter().map(|made| (*made, Rational::ONE / Rational::from(moves.len()))).collect()
    };
    listed(player, (0..small.size()).map(offers).collect())
}

/// A player's expectation at every node, by pushing it through the game many times in floating point.
fn approximate(small: &SmallGame, profile: &[Strategy], player: usize) -> Vec<f64> {
    let checker = small.checker();
    let chance = |node: usize, actor: Actor, made: Move| {
        let state = [node as u64];
        let mut offers = Vec::new();
        match actor {
            Actor::Player(mover) => checker.offers(&profile[mover], &state, &mut offers).unwrap(),
            Actor::Chance => offers
                .extend(small.steps[node].moves.iter().map(|made| (*made, small.game.weight(&state, *made).unwrap()))),
        }
        let sum = |all: bool| {
            offers.iter().filter(|offer| all || offer.0 == made).map(|offer| offer.1.to_f64().value()).sum::<f64>()
        };
        sum(false) / sum(true)
    };
    let size = small.size();
    let mut matrix = vec![vec![0.0; size]; size];
    for (node, steps) in small.steps.iter().enumerate() {
        matrix[node][node] = f64::from(steps.turn == Turn::End);
        for (step, next) in steps.iter() {
            matrix[node][next[0] as usize] +=
                steps.turn.actors().zip(step).map(|(actor, made)| chance(node, actor, *made)).product::<f64>();
        }
    }
    for _ in 0..16 {
        matrix = matrix
            .iter()
            .map(|row| (0..size).map(|to| (0..size).map(|by| row[by] * matrix[by][to]).sum()).collect())
            .collect();
    }
    let ends = || (0..size).filter(|node| small.steps[*node].turn == Turn::End);
    matrix.iter().map(|row| ends().map(|end| row[end] * small.payoff(end, player).to_f64().value()).sum()).collect()
}

#[test]
fn every_synthesised_strategy_ensures_its_goal() {
    for seed in 0..400 {
        let mut random = Random(seed);
        let features = Features::any(&mut random);
        let small = SmallGame::random(&mut random, 25, features);
        let goal = FormulaGenerator::new(&mut random, &small, false).formula(seed as usize % 3);
        let player = random.below(2);
        let checker = small.checker();
        let forced = Naive::new(&small).formula(&Formula::can_end(player, &goal));
        for (node, forced) in (0..).zip(forced) {
            let strategy = synthesise(&checker, player, &goal, &[node]).unwrap();
            let ensures = strategy
                .map(|strategy| checker.holds(&FormulaKind::Ensures(strategy, goal.clone()).into(), &[node]).unwrap());
            assert_eq!(ensures, (forced == TRUE).then_some(true), "seed {seed}, node {node}");
        }
    }
}

#[test]
fn ensures_and_keeps_speak_of_every_play_that_follows_the_strategy() {
    for seed in 0..400 {
        let mut random = Random(seed);
        let features = Features::any(&mut random);
        let small = SmallGame::random(&mut random, 8, features);
        let player = random.below(2);
        let goal = Formula::or([0, 1].map(|_| small.proposition(&mut random, false)));
        let conduct = Conduct::Written(FormulaGenerator::new(&mut random, &small, false).single_step(3));
        let strategy = Strategy { name: "s".to_string(), player, conduct };
        let mut naive = Naive::new(&small);
        let allowed = naive.allowed(&ProgramKind::Follow(strategy.clone()).into(), None);
        let holds = naive.formula(&goal);
        let onward = |node: usize| {
            let due = small.steps[node].turn.players().contains(player);
            small.successors(node).zip(&allowed[node]).filter(move |step| !due || *step.1 == TRUE).map(|step| step.0)
        };
        let mut layer = vec![0];
        let mut ensured = true;
        let mut kept = true;
        for _ in 0..small.size() {
            for &node in &layer {
                let ended = small.steps[node].turn == Turn::End;
                let offers = ended || onward(node).next().is_some();
                (ensured, kept) =
                    (ensured && offers && (!ended || holds[node] == TRUE), kept && offers && holds[node] == TRUE);
            }
            layer =
                (0..small.size()).filter(|to| layer.iter().any(|from| onward(*from).any(|next| next == *to))).collect();
        }
        let queries = [FormulaKind::Ensures(strategy.clone(), goal.clone()), FormulaKind::Keeps(strategy, goal)];
        for (formula, expected) in queries.map(Formula::from).iter().zip([ensured && layer.is_empty(), kept]) {
            let checker = small.checker();
            assert_eq!(checker.holds(formula, &[0]).unwrap(), expected, "seed {seed}");
            assert_eq!(checker.satisfying(formula).unwrap()[0], expected, "seed {seed}");
            assert!(explain(&checker, formula, &[0], &|_| None).is_ok(), "seed {seed}");
        }
    }
}

#[test]
fn expectations_and_equilibria_match_brute_force() {
    for seed in 0..250 {
        let mut random = Random(seed);
        let features = Features::any(&mut random);
        let small = SmallGame::random(&mut random, 7, features);
        let strategies = [0, 1].map(|player| mixed_strategy(&small, player, &mut random));
        let checker = small.checker();
        let profile = bind_profile(&checker, &strategies).unwrap();
        let expected = expected_payoffs(&checker, &profile, &[0]).unwrap();
        let mut gains = vec![false; small.size()];
        for player in 0..2 {
            let now = approximate(&small, &strategies, player);
            assert!((expected[player].to_f64().value() - now[0]).abs() < 1e-6, "seed {seed}");
            for deviation in pure_strategies(&small, player) {
                let mut changed = strategies.clone();
                changed[player] = deviation;
                let better =
                    approximate(&small, &changed, player).into_iter().zip(&now).map(|(new, old)| new > old + 1e-6);
                gains.iter_mut().zip(better).for_each(|(gain, better)| *gain |= better);
            }
        }
        assert_eq!(nash_deviation(&checker, &profile, &[0]).unwrap().is_some(), gains[0], "seed {seed}");
        assert_eq!(
            subgame_deviation(&checker, &profile, &[0]).unwrap().is_some(),
            gains.contains(&true),
            "seed {seed}"
        );
    }
}

/// Gives each player a random partial order on four classes of ends.
fn with_preferences(mut small: SmallGame, random: &mut Random) -> SmallGame {
    for _ in 0..2 {
        let classes = (0..4).map(|_| small.proposition(random, false)).collect();
        let shift = random.below(4);
        let pairs =
            (0..4).flat_map(|better| (better + 1..4).map(move |worse| ((better + shift) % 4, (worse + shift) % 4)));
        small
            .vocabulary
            .preferences
            .push(Preference { classes, above: pairs.filter(|_| random.below(2) == 0).collect() });
    }
    small
}

#[test]
fn the_subgame_perfect_equilibria_are_the_profiles_that_pass_the_test() {
    for seed in 0..150 {
        let mut random = Random(seed);
        let small = SmallGame::random(&mut random, 8, Features { chance: seed % 2 == 0, ..Features::default() });
        let checker = small.checker();
        let table = |profile: &[Strategy]| {
            let mut offers = Vec::new();
            (0..small.size() as u64)
                .for_each(|node| profile.iter().for_each(|own| checker.offers(own, &[node], &mut offers).unwrap()));
            (offers, expected_payoffs(&checker, &bind_profile(&checker, profile).unwrap(), &[0]).unwrap())
        };
        let (first, second) = (pure_strategies(&small, 0), pure_strategies(&small, 1));
        let profiles = first.iter().flat_map(|first| second.iter().map(|second| [first.clone(), second.clone()]));
        let perfect = profiles.filter(|profile| {
            subgame_deviation(&checker, &bind_profile(&checker, profile).unwrap(), &[0]).unwrap().is_none()
        });
        let mut expected: Vec<_> = perfect.map(|profile| table(&profile)).collect();
        let found = subgame_perfect_equilibria(&checker, &[0]).unwrap();
        let mut found: Vec<_> =
            found.iter().map(|equilibrium| (table(&equilibrium.strategies).0, equilibrium.payoffs.clone())).collect();
        expected.sort();
        found.sort();
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn a_partial_order_is_transitive_and_best_keeps_every_equilibrium_move() {
    for seed in 0..150 {
        let mut random = Random(seed);
        let small = with_preferences(SmallGame::random(&mut random, 10, Features::default()), &mut random);
        let checker = small.checker();
        let preference = &small.vocabulary.preferences[0];
        let reach = |program: ProgramKind, node: usize| {
            let arrivals = play(&checker, &Program::from(program), &[vec![node as u64]]).unwrap().arrivals;
            arrivals.iter().map(|arrival| arrival.position[0] as usize).collect::<std::collections::BTreeSet<_>>()
        };
        let class =
            |node: usize| preference.classes.iter().position(|class| checker.holds(class, &[node as u64]).unwrap());
        let ends = || (0..small.size()).filter(|node| small.steps[*node].turn == Turn::End);
        for end in ends() {
            let raise = |above: Vec<_>, _| {
                let lower = |class_: usize| Some(class_) == class(end) || above.contains(&Some(class_));
                preference.above.iter().filter(|pair| lower(pair.1)).map(|pair| Some(pair.0)).collect()
            };
            let above = (0..4).fold(Vec::new(), raise);
            let strictly = |other: &usize| above.contains(&class(*other));
            let weakly =
                |other: &usize| strictly(other) || *other == end || class(end).is_some() && class(*other) == class(end);
            assert_eq!(
                reach(ProgramKind::Relation(Relation::StrictlyBetter(0)), end),
                ends().filter(strictly).collect(),
                "seed {seed}"
            );
            assert_eq!(
                reach(ProgramKind::Relation(Relation::Better(0)), end),
                ends().filter(weakly).collect(),
                "seed {seed}"
            );
        }
        for strategy in
            subgame_perfect_equilibria(&checker, &[0]).unwrap().into_iter().flat_map(|found| found.strategies)
        {
            let follows =
                |node| reach(ProgramKind::Follow(strategy.clone()), node).is_subset(&reach(ProgramKind::Best, node));
            assert!((0..small.size()).all(follows), "seed {seed}");
        }
    }
}
