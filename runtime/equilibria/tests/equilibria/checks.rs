//! Subgame perfection and perfect Bayesian equilibrium.

use ludex_equilibria::{
    BranchProbabilities, NashOptions, Violation, bayesian_violation, nash, nash_violation, subgame_violation,
};
use ludex_game::information::{Tree, require_subgame};
use ludex_game::{Random, Rational};
use pretty_assertions::assert_eq;

use crate::games::{Shape, efg, fractions, limits, pure_profiles, random_tree, tree};

const PERFECT: NashOptions = NashOptions { pure: false, one: false, subgame_perfect: true };

#[test]
fn a_profile_is_subgame_perfect_when_it_is_an_equilibrium_of_every_subgame() {
    for seed in 0..60 {
        let game = random_tree(&mut Random::stream(seed, 0), Shape { depth: 3, ..Shape::SMALL });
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
            let flaw = subgame_violation(&whole, &BranchProbabilities::of(&whole, profile), &limits()).unwrap();
            assert_eq!(flaw.is_none(), holds, "seed {seed}");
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

/// In Cho and Kreps's game both types drink beer, and quiche is met with a duel.
#[test]
fn pooling_on_beer_needs_quiche_to_suggest_weakness() {
    let (breakfast, reply) = ("{ 'beer' 'quiche' }", "{ 'duel' 'leave' }");
    let strong = format!("p 1 1 {breakfast}; p 2 1 {reply}; t 1 0; t 3 1; p 2 2 {reply}; t 0 0; t 2 1");
    let weak = format!("p 1 2 {breakfast}; p 2 1; t 0 1; t 2 0; p 2 2; t 1 1; t 3 0");
    let game = efg(&format!("c 1 {{ 'strong' 9/10 'weak' 1/10 }}; {strong}; {weak}"));
    let tree = tree(&game);
    let odds = BranchProbabilities::of(&tree, &fractions("1 0  0 1  1 0  1 0"));
    let flaw = |believed: &[usize]| {
        let weights: Vec<Rational> = tree.nodes().map(|node| u8::from(believed.contains(&node)).into()).collect();
        bayesian_violation(&game, &tree, &odds, &weights, &limits()).unwrap()
    };
    let (strong_beer, strong_quiche, weak_quiche) = (2, 5, 12);
    assert_eq!(flaw(&[weak_quiche]), None);
    assert_eq!(
        flaw(&[strong_quiche]),
        Some(Violation::Deviation { player: 1, node: strong_quiche, gain: Rational::ONE })
    );
    let reason = flaw(&[weak_quiche, strong_beer]).unwrap().explain(&game, &tree);
    assert_eq!(reason, "b gives `strong; beer` the probability 1, but Bayes' rule gives 9/10");
}
