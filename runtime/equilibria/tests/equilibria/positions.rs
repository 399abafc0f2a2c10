//! Backward induction on positions, against the same game's tree.

use std::sync::Arc;

use ludex_equilibria::{BranchProbabilities, Coverage, NashOptions, StageGames, subgame_violation};
use ludex_game::formula::Behaviour;
use ludex_game::information::Tree;
use ludex_game::{Game, Random, Steps};
use ludex_test_games::{GameSpec, TestGame, Topology};
use pretty_assertions::assert_eq;

use crate::games::limits;

#[test]
fn an_equilibrium_on_positions_is_subgame_perfect_in_the_last_subgames_of_a_huge_tree() {
    let options = NashOptions { one: true, subgame_perfect: true, ..NashOptions::default() };
    let mut checked = 0;
    for seed in 0..12 {
        let topology = Topology::Layered { layers: 24, width: 4 };
        let spec =
            GameSpec { moves: (2, 3), early_ends: 0, chance: true, simultaneous: true, ..GameSpec::of(topology) };
        let game = TestGame::random(&mut Random::stream(seed, 0), spec);
        let (solved, record) = StageGames::in_place_of_tree(&game, game.start(), options, &limits()).unwrap().unwrap();
        assert!(!record.is_complete());
        let solved = Arc::new(solved);
        let behaviours = [0, 1].map(|player| solved.behaviour(player));
        let strategies = behaviours.each_ref().map(|own| Some(&**own as &dyn Behaviour));
        // Twenty steps down, the tree is small enough to build.
        let mut state = game.start().to_vec();
        let mut steps = Steps::default();
        for _ in 0..20 {
            game.steps(&state, &mut steps).unwrap();
            state = steps.iter().last().unwrap().1.to_vec();
        }
        assert!(StageGames::in_place_of_tree(&game, &state, options, &limits()).unwrap().is_none());
        let tree = Tree::new(&game, &state, &limits()).unwrap();
        let played =
            BranchProbabilities::following(&game, &tree, &strategies, Coverage::Everywhere, &limits()).unwrap();
        assert_eq!(subgame_violation(&tree, &played, &limits()).unwrap(), None, "seed {seed}");
        checked += tree.sets().len();
    }
    assert!(checked > 200, "{checked}");
}
