//! Subgame perfection and perfect Bayesian equilibrium.

use ludex_diagnostic::Diagnostic;
use ludex_equilibria::{
    BranchProbabilities, NashOptions, Violation, bayesian_violation, nash, nash_violation, subgame_violation,
};
use ludex_game::information::{Tree, require_subgame};
use ludex_game::{Random, Rational};
use ludex_test_games::{GameSpec, Hiding, TestGame};
use pretty_assertions::assert_eq;

use crate::games::{efg, efg_of, fractions, limits, pure_profiles, small_trees, tree};

const PERFECT: NashOptions = NashOptions { subgame_perfect: true, ..NashOptions::ALL };

#[test]
fn a_profile_is_subgame_perfect_when_it_is_an_equilibrium_of_every_subgame() {
    for seed in 0..60 {
        let game = TestGame::random(&mut Random::stream(seed, 0), small_trees(3));
        let whole = tree(&game);
        let roots = whole.nodes().filter(|&node| require_subgame(&game, whole.state(node), &limits()).is_ok());
        let subgames: Vec<_> =
            roots.map(|root| (root, Tree::new(&game, whole.state(root), &limits()).unwrap())).collect();
        let mut expected = pure_profiles(&whole);
        expected.retain(|profile| {
            let holds = subgames.iter().all(|(root, part)| {
                let sets = part.sets().iter().map(|set| &whole.sets()[whole.set_at(root + set.first_node).unwrap()]);
                let own: Vec<_> = sets.flat_map(|set| profile[set.actions.clone()].to_vec()).collect();
                nash_violation(part, &BranchProbabilities::of(part, &own), &limits()).unwrap().is_none()
            });
            let violation = subgame_violation(&whole, &BranchProbabilities::of(&whole, profile), &limits()).unwrap();
            assert_eq!(violation.is_none(), holds, "seed {seed}");
            holds
        });
        expected.sort();
        let found = nash(&whole, NashOptions { pure: true, ..PERFECT }, &limits()).unwrap().list;
        assert_eq!(Vec::from_iter(found.into_iter().map(|one| one.profile)), expected, "seed {seed}");
        assert!(!nash(&whole, PERFECT, &limits()).unwrap().list.is_empty(), "seed {seed}");
    }
}

#[test]
fn a_subgame_that_is_never_entered_is_still_played_in_equilibrium() {
    let pennies = "p 1 2 { 'h' 't' }; p 2 1 { 'h' 't' }; t 2 0; t -2 1; p 2 1; t -2 1; t 2 0";
    let found = nash(&tree(&efg(&format!("p 1 1 {{ 'out' 'in' }}; t 1 0; {pennies}"))), PERFECT, &limits()).unwrap();
    assert_eq!(Vec::from_iter(found.list.into_iter().map(|one| one.profile)), [fractions("1 0 1/2 1/2 1/2 1/2")]);
}

#[test]
fn a_lone_absent_minded_player_gets_the_best_pure_strategy() {
    let driver = efg_of(1, "p 1 1 { 'exit' 'drive' }; t 0; p 1 1; t 4; t 1");
    let found = nash(&tree(&driver), PERFECT, &limits()).unwrap();
    assert_eq!(Vec::from_iter(found.list.into_iter().map(|one| one.profile)), [fractions("0 1")]);
}

/// In Cho and Kreps's game both types drink beer, and quiche is met with a duel.
#[test]
fn pooling_on_beer_needs_quiche_to_suggest_weakness() {
    let (breakfast, reply) = ("{ 'beer' 'quiche' }", "{ 'duel' 'leave' }");
    let strong = format!("p 1 1 {breakfast}; p 2 1 {reply}; t 1 0; t 3 1; p 2 2 {reply}; t 0 0; t 2 1");
    let weak = format!("p 1 2 {breakfast}; p 2 1; t 0 1; t 2 0; p 2 2; t 1 1; t 3 0");
    let game = efg(&format!("c 1 {{ 'strong' 9/10 'weak' 1/10 }}; {strong}; {weak}"));
    let tree = tree(&game);
    let probabilities = BranchProbabilities::of(&tree, &fractions("1 0  0 1  1 0  1 0"));
    let violation = |believed: &[usize]| {
        let weight = |node| Ok(u8::from(believed.contains(&node)).into());
        bayesian_violation(&game, &tree, &probabilities, weight, &limits()).unwrap()
    };
    let (strong_beer, strong_quiche, weak_quiche) = (2, 5, 12);
    assert_eq!(violation(&[weak_quiche]), None);
    assert_eq!(
        violation(&[strong_quiche]),
        Some(Violation::Deviation { player: 1, node: strong_quiche, gain: Rational::ONE })
    );
    let reason = violation(&[weak_quiche, strong_beer]).unwrap().explain(&game, &tree);
    assert_eq!(reason, "b gives `strong; beer` the probability 1, but Bayes' rule gives 9/10");
}

#[test]
fn beliefs_are_needed_only_where_nodes_look_alike_and_bayes_rule_is_silent() {
    let game = efg("p 1 1 { 'out' 'l' 'r' }; t 1 1; p 2 1 { 'x' 'y' }; t 0 0; t 1 0; p 2 1; t 0 0; t 0 0");
    let tree = tree(&game);
    let check = |profile| {
        let failing = |_| Err(Diagnostic::error("no belief").into());
        bayesian_violation(&game, &tree, &BranchProbabilities::of(&tree, &fractions(profile)), failing, &limits())
    };
    assert_eq!(check("0 1 0  0 1").unwrap(), None);
    assert_eq!(check("1 0 0  1 0").unwrap_err().diagnostic().message, "no belief");
}

#[test]
fn a_list_is_not_complete_if_mixing_at_a_tie_could_change_an_earlier_choice() {
    let solve = |nodes: &str, options| nash(&tree(&efg(nodes)), options, &limits()).unwrap().record.is_complete();
    // If b mixes evenly at the end, a may go on, b may let her, and then a does best to quit for 3/2.
    let tie = "p 1 1 { 'quit' 'enter' }; t 3/2 0; p 2 1 { 'alt' 'on' }; t 9 1; p 1 2 { 'out' 'go' }; t 1 0; p 2 2 { 'l' 'r' }; t 2 3; t 0 3";
    assert!(!solve(tie, PERFECT));
    assert!(solve(tie, NashOptions { pure: true, ..PERFECT }));
    assert!(solve(&tie.replace("t 0 3", "t 2 3"), PERFECT), "the tie matters to nobody");
    assert!(solve(&tie.replace("t 0 3", "t 0 2"), PERFECT), "there is no tie");
}

/// Where a list claims to be complete, no profile on a grid of probabilities may be subgame perfect and yet play a move
/// that no listed equilibrium plays.
#[test]
fn a_complete_list_has_every_move_that_is_ever_subgame_perfect() {
    let mut complete = 0;
    for seed in 0..80 {
        let spec = GameSpec { hiding: Hiding::Nothing, chance: false, ..small_trees(3) };
        let tree = tree(&TestGame::random(&mut Random::stream(seed, 0), spec));
        let found = nash(&tree, PERFECT, &limits()).unwrap();
        if !found.record.is_complete() || tree.sets().len() > 6 {
            continue;
        }
        complete += 1;
        let grid = tree.sets().iter().fold(vec![Vec::new()], |profiles: Vec<Vec<Rational>>, _| {
            let mixtures = ["1 0", "1/2 1/2", "0 1"].map(fractions);
            profiles.iter().flat_map(|before| mixtures.iter().map(|own| [&before[..], own].concat())).collect()
        });
        for profile in grid {
            if subgame_violation(&tree, &BranchProbabilities::of(&tree, &profile), &limits()).unwrap().is_none() {
                let is_listed = |action: usize| found.list.iter().any(|one| !one.profile[action].is_zero());
                assert!((0..profile.len()).all(|action| profile[action].is_zero() || is_listed(action)), "seed {seed}");
            }
        }
    }
    assert!(complete >= 10, "{complete}");
}
