//! Diagrams against truth tables, and the ways to stop an operation.

use std::sync::Arc;

use ludex_diagnostic::Kind;
use ludex_diagrams::{Assignment, Budget, Diagram, Effect, Meter, Space, Transitions};
use ludex_game::{Limits, Random, Result};

const VARIABLES: usize = 6;

fn space(variables: usize) -> Space {
    Space::new(variables, &Arc::new(Meter::new(Limits::default()))).unwrap()
}

fn assignments() -> impl Iterator<Item = Assignment> {
    (0..1 << VARIABLES).map(|bits: u32| (0..VARIABLES).rev().map(|place| bits >> place & 1 == 1).collect())
}

fn random_set(space: &Space, random: &mut Random) -> Diagram {
    let rarity = 1 + random.below(8);
    let members: Vec<_> = assignments().filter(|_| random.below(rarity) == 0).collect();
    Diagram::any(members.iter().map(|member| space.only(member).unwrap())).unwrap()
}

#[test]
fn members_are_counted_listed_and_picked() {
    let space = space(VARIABLES);
    for seed in 0..100 {
        let set = random_set(&space, &mut Random::stream(seed, 0));
        let members: Vec<_> = assignments().filter(|member| set.contains(member)).collect();
        let table = set.table().unwrap();
        assert_eq!(table.count(VARIABLES), members.len().into(), "seed {seed}");
        assert_eq!(table.members(VARIABLES).collect::<Vec<_>>(), members, "seed {seed}");
        let priority = [3, 5, 0, 4, 1, 2];
        let least = members.iter().min_by_key(|member| priority.map(|variable| member[variable as usize]));
        assert_eq!(table.first(VARIABLES, &priority).as_ref(), least, "seed {seed}");
        let weights = members.iter().map(|member| (0..).zip(member).filter(|it| *it.1).map(|it| it.0).sum::<u64>());
        assert_eq!(table.weight_range(&[0, 1, 2, 3, 4, 5]), weights.clone().min().zip(weights.max()), "seed {seed}");
    }
}

#[test]
fn images_and_preimages_follow_each_action() {
    let space = space(VARIABLES);
    for seed in 0..30 {
        let random = &mut Random::stream(seed, 0);
        let mut actions: Vec<(Diagram, Effect)> = Vec::new();
        for _ in 0..5 {
            let changed: Vec<_> = (0..VARIABLES as u32).filter(|_| random.below(3) == 0).collect();
            let effect = changed.into_iter().map(|variable| (variable, random_set(&space, random))).collect();
            actions.push((random_set(&space, random), effect));
        }
        let transitions = Transitions::of(&space, actions.iter().map(|(guard, it)| (guard.clone(), it))).unwrap();
        let set = random_set(&space, random);
        let (mut image, mut preimage) = (Diagram::EMPTY, Diagram::EMPTY);
        for source in assignments() {
            for (_, effect) in actions.iter().filter(|(guard, _)| guard.contains(&source)) {
                let mut target = source.clone();
                effect.iter().for_each(|(variable, value)| target[*variable as usize] = value.contains(&source));
                image.add(&space.only(&target).unwrap().and(&set.contains(&source).into()).unwrap()).unwrap();
                preimage.add(&space.only(&source).unwrap().and(&set.contains(&target).into()).unwrap()).unwrap();
            }
        }
        assert!(transitions.image(&set).unwrap() == image, "seed {seed}");
        assert!(transitions.preimage(&set).unwrap() == preimage, "seed {seed}");
    }
}

/// Two halves of the variables are equal, which takes exponentially many nodes in this order.
fn halves_agree(space: &Space, pairs: impl Iterator<Item = u32>) -> Result<Diagram> {
    let half = space.variables() as u32 / 2;
    Diagram::all(pairs.map(|at| space.now(at).iff(space.now(half + at))).collect::<Result<Vec<_>>>()?)
}

#[test]
fn one_long_operation_stops_at_its_budget_and_spoils_no_later_result() {
    let space = space(32);
    let (even, odd) =
        (halves_agree(&space, (0..16).step_by(2)).unwrap(), halves_agree(&space, (1..16).step_by(2)).unwrap());
    let began = space.meter().steps();
    let stopped = space.meter().job(Budget::fixed(5_000), || even.and(&odd));
    assert!(stopped.unwrap().is_none());
    assert!(space.meter().steps() - began < 10_000);
    space.meter().limits().interrupt();
    assert_eq!(even.and(&odd).err().unwrap().diagnostic().kind, Kind::Interrupted);
    space.meter().limits().restart();
    assert_eq!(even.and(&odd).unwrap().table().unwrap().count(32), (1u32 << 16).into());
}
