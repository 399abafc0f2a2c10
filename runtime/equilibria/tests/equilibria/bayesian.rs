//! Work type by type, against trying every pure profile.

use ludex_equilibria::{Dominance, NashOptions, TypeForm, nash, undominated_by_type};
use ludex_game::information::Tree;
use ludex_game::{Random, Rational};
use pretty_assertions::assert_eq;

use crate::games::{efg_of, expected, grid, is_equilibrium, limits, pure_profiles, tree};

/// Chance draws one of two types for each player, and all then move at once. `payoffs` gets the types and the moves.
fn bayesian_game(players: usize, moves: usize, mut payoffs: impl FnMut(&[usize], &[usize]) -> Vec<String>) -> Tree {
    let digits =
        |number: usize, base: usize| Vec::from_iter((0..players as u32).rev().map(|at| number / base.pow(at) % base));
    let names: String = (0..moves).map(|own| format!("'m{own}' ")).collect();
    let odds: String = (0..1 << players).map(|deal| format!("'d{deal}' 1/{} ", 1 << players)).collect();
    let mut nodes = format!("c 1 {{ {odds} }}");
    for types in (0..1 << players).map(|deal| digits(deal, 2)) {
        for made in (0..moves.pow(players as u32)).map(|cell| digits(cell, moves)) {
            for player in (0..players).filter(|&player| made[player..].iter().all(|&own| own == 0)) {
                nodes += &format!("; p {} {} {{ {names} }}", player + 1, types[player] + 1);
            }
            nodes += &format!("; t {}", payoffs(&types, &made).join(" "));
        }
    }
    tree(&efg_of(players, &nodes))
}

/// Payoffs have many ties, and in some games differences too small for floats.
fn random_game(seed: u64) -> Tree {
    let random = &mut Random::stream(seed, 0);
    let (players, moves) = if seed.is_multiple_of(3) { (3, 2) } else { (2, 3) };
    let tiny = if seed.is_multiple_of(4) { ".00000000000000000000" } else { "." };
    bayesian_game(players, moves, |_, made| {
        let mut payoff = |own: &usize| format!("{}{tiny}{}", random.below(3) + own % 2, random.below(2) * 5);
        made.iter().map(&mut payoff).collect()
    })
}

fn pure_equilibria(game: &Tree, symmetric: bool) -> Vec<Vec<Rational>> {
    let found = nash(game, NashOptions { pure: true, symmetric, ..NashOptions::ALL }, &limits()).unwrap();
    assert!(found.record.is_complete());
    found.list.into_iter().map(|one| one.profile).collect()
}

fn by_brute_force(game: &Tree) -> Vec<Vec<Rational>> {
    let mut all: Vec<_> = pure_profiles(game).into_iter().filter(|profile| is_equilibrium(game, profile)).collect();
    all.sort();
    all
}

#[test]
fn the_pure_equilibria_are_those_that_trying_all_profiles_finds() {
    for seed in 0..24 {
        let game = &random_game(seed);
        assert_eq!(pure_equilibria(game, false), by_brute_force(game), "seed {seed}");
    }
}

#[test]
fn auctions_keep_all_their_equilibria_and_their_symmetric_ones() {
    for (values, is_first_price) in [([1, 3], true), ([2, 5], true), ([0, 4], true), ([1, 2], false)] {
        let game = &bayesian_game(2, 4, |types, bids| {
            let payoff = |own: usize| {
                let price = if is_first_price { bids[own] } else { bids[1 - own] } as i64;
                (values[types[own]] - price) * (bids[own].cmp(&bids[1 - own]) as i64 + 1)
            };
            vec![payoff(0).to_string(), payoff(1).to_string()]
        });
        let all = by_brute_force(game);
        assert_eq!(pure_equilibria(game, false), all, "{values:?}");
        let strategy = |profile: &[Rational], player| {
            Vec::from_iter(game.sets_of(player).flat_map(|set| profile[game.sets()[set].actions.clone()].to_vec()))
        };
        let alike: Vec<_> = all.into_iter().filter(|profile| strategy(profile, 0) == strategy(profile, 1)).collect();
        assert_eq!(pure_equilibria(game, true), alike, "{values:?}");
    }
}

#[test]
fn a_move_is_removed_just_when_it_is_dominated_for_its_type() {
    let mut removed = 0;
    for seed in 0..16 {
        let game = &random_game(seed);
        let dominance = Dominance { weak: seed % 2 == 1, mixed: seed % 8 < 4 };
        let found =
            undominated_by_type(&TypeForm::of(game, &limits()).unwrap().unwrap(), dominance, &limits()).unwrap();
        let dominates = |set: usize, mixture: &[Rational], branch: usize, round: usize| {
            let actions = game.sets()[set].actions.clone();
            let gone = found.removals.iter().filter(|own| own.round < round && own.set != set);
            let gone: Vec<_> = gone.map(|own| game.sets()[own.set].actions.start + own.branch).collect();
            let is_left =
                |own: &Vec<Rational>| own[actions.start + branch].is_one() && gone.iter().all(|&at| own[at].is_zero());
            let leads = pure_profiles(game).into_iter().filter(is_left).map(|mut profile| {
                let before = expected(game, &profile).swap_remove(game.sets()[set].player);
                profile[actions.clone()].clone_from_slice(mixture);
                expected(game, &profile)[game.sets()[set].player].cmp(&before)
            });
            let leads: Vec<_> = leads.collect();
            leads.iter().all(|lead| lead.is_gt() || (dominance.weak && lead.is_eq()))
                && leads.iter().any(|lead| lead.is_gt())
        };
        for removal in &found.removals {
            let mut mixture = vec![Rational::ZERO; game.sets()[removal.set].actions.len()];
            removal.by.iter().for_each(|(branch, share)| mixture[*branch] = share.clone());
            assert!(dominates(removal.set, &mixture, removal.branch, removal.round), "seed {seed}");
            removed += 1;
        }
        for (set, left) in found.survivors.iter().enumerate() {
            for mixture in grid(game.sets()[set].actions.len(), if dominance.mixed { 2 } else { 1 }) {
                assert!(!left.iter().any(|&branch| dominates(set, &mixture, branch, usize::MAX)), "seed {seed}");
            }
        }
    }
    assert!(removed > 20, "{removed} were removed");
}
