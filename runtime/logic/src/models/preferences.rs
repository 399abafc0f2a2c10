//! How players rank the ends, and the relations `better` and `strictly_better`.

use std::collections::BTreeSet;
use std::hash::Hash;

use fixedbitset::FixedBitSet;
use ludex_game::constructed::{Grade, Standing};
use ludex_game::formula::Preference;
use ludex_game::graph::{Adjacency, Components};
use ludex_game::{Player, Rational, Result, Turn, payoffs_at};

use crate::ModelChecker;
use crate::global::Arrows;

/// A `prefers` clause, with its classes renumbered so that better ones come later.
pub struct Ranking {
    /// The number of each class, by its place in the clause.
    numbers: Vec<u32>,
    /// All the classes that are better than each.
    above: Vec<FixedBitSet>,
}

/// How good an end is for one player.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Utility {
    Payoff(Rational),
    /// Its classes have the numbers of the [`Ranking`].
    Ranked(Standing),
    /// In no class, and so neither better nor worse than any other end.
    Unranked,
}

impl Utility {
    fn grades(&self) -> &[Grade] {
        if let Utility::Ranked(standing) = self { &standing.grades } else { &[] }
    }
}

/// Every player's way of comparing ends. One without a `prefers` clause goes by payoffs.
pub struct Preferences<'a> {
    checker: &'a ModelChecker,
    rankings: Vec<Option<Ranking>>,
    /// Whether an end may be made of several, so that one in no class can still be compared by the others.
    is_composite: bool,
}

impl Ranking {
    fn new(preference: &Preference, checker: &ModelChecker) -> Result<Ranking> {
        let count = preference.classes.len();
        let mut worse = Adjacency::default();
        for class in 0..count {
            worse.push(preference.above.iter().filter(|pair| pair.0 == class).map(|pair| pair.1 as u32))?;
        }
        let worst_first: Vec<_> = Components::of(&worse, checker.limits())?.iter().flatten().copied().collect();
        let mut numbers = vec![0; count];
        let mut above = vec![FixedBitSet::with_capacity(count); count];
        (0..).zip(&worst_first).for_each(|(number, class)| numbers[*class as usize] = number);
        for (number, class) in worst_first.iter().enumerate().rev() {
            let mut better = above[number].clone();
            better.insert(number);
            worse.of(*class).iter().for_each(|lower| above[numbers[*lower as usize] as usize].union_with(&better));
        }
        Ok(Ranking { numbers, above })
    }

    fn is_at_least(&self, first: &Standing, second: &Standing) -> bool {
        let is_as_good = |pair: (&Grade, &Grade)| match pair {
            (Grade::Class(first), Grade::Class(second)) if first != second => self.above[*second][*first],
            (first, second) => first == second,
        };
        first.grades.len() == second.grades.len()
            && first.payoff >= second.payoff
            && first.grades.iter().zip(&second.grades).all(is_as_good)
    }
}

/// What a player makes of an end. Classes are given by their places in the player's `prefers`.
pub fn standing(checker: &ModelChecker, player: Player, end: &[u64]) -> Result<Standing> {
    let game = checker.rules();
    let Some(preference) = checker.vocabulary().preferences.get(player).filter(|it| !it.classes.is_empty()) else {
        return Ok(Standing { grades: Vec::new(), payoff: payoffs_at(game, end)?.swap_remove(player) });
    };
    if let Some(parts) = game.annotations().map_or(Ok(None), |annotations| annotations.standing(player, end))? {
        return Ok(parts);
    }
    let alone = |grade| Ok(Standing { grades: vec![grade], payoff: Rational::ZERO });
    for (place, class) in preference.classes.iter().enumerate() {
        if checker.truth_at(class, end)? {
            return alone(Grade::Class(place));
        }
    }
    alone(Grade::Unranked(end.to_vec()))
}

impl<'a> Preferences<'a> {
    pub fn of(checker: &'a ModelChecker) -> Result<Preferences<'a>> {
        let ranking = |player: Player| {
            let preference = checker.vocabulary().preferences.get(player).filter(|clause| !clause.classes.is_empty());
            preference.map(|preference| Ranking::new(preference, checker)).transpose()
        };
        Ok(Preferences {
            checker,
            is_composite: checker.rules().annotations().is_some(),
            rankings: (0..checker.rules().info().players.len()).map(ranking).collect::<Result<_>>()?,
        })
    }

    /// Whether everybody goes by payoffs.
    pub fn are_numeric(&self) -> bool {
        self.rankings.iter().all(Option::is_none)
    }

    /// Whether the player goes by `prefers`.
    pub fn ranks(&self, player: Player) -> bool {
        self.rankings[player].is_some()
    }

    /// The utility of an end for each player.
    pub fn utilities(&self, end: &[u64]) -> Result<Vec<Utility>> {
        let payoffs = payoffs_at(self.checker.rules(), end)?;
        let utility = |(player, payoff): (Player, Rational)| {
            let Some(ranking) = &self.rankings[player] else { return Ok(Utility::Payoff(payoff)) };
            let mut standing = standing(self.checker, player, end)?;
            for grade in &mut standing.grades {
                if let Grade::Class(class) = grade {
                    *class = ranking.numbers[*class] as usize;
                }
            }
            let is_unranked = matches!(standing.grades[..], [Grade::Unranked(_)]) && !self.is_composite;
            Ok(if is_unranked { Utility::Unranked } else { Utility::Ranked(standing) })
        };
        payoffs.into_iter().enumerate().map(utility).collect()
    }

    /// Whether the player strictly prefers the first to the second.
    pub fn prefers(&self, player: Player, first: &Utility, second: &Utility) -> bool {
        match (first, second, &self.rankings[player]) {
            (Utility::Payoff(first), Utility::Payoff(second), _) => first > second,
            (Utility::Ranked(first), Utility::Ranked(second), Some(ranking)) => {
                first != second && ranking.is_at_least(first, second)
            }
            _ => false,
        }
    }

    /// Whether the player strictly prefers each of the first outcomes to each of the second.
    ///
    /// Of several games, those that can end in just the same ways in both cases are left out. Otherwise a later choice
    /// between incomparable ends would excuse any earlier move.
    pub fn prefers_all(&self, player: Player, first: &[&Utility], second: &[&Utility]) -> bool {
        let mut cases = [first, second].map(|outcomes| Vec::from_iter(outcomes.iter().copied().cloned()));
        let games = first.iter().chain(second).map(|utility| utility.grades().len()).min().unwrap_or(0);
        for game in (0..games).rev() {
            let grades =
                |outcomes: &[&Utility]| BTreeSet::from_iter(outcomes.iter().map(|it| it.grades()[game].clone()));
            if grades(first) == grades(second) {
                for utility in cases.iter_mut().flatten() {
                    if let Utility::Ranked(standing) = utility {
                        standing.grades.remove(game);
                    }
                }
            }
        }
        cases[0].iter().all(|first| cases[1].iter().all(|second| self.prefers(player, first, second)))
    }
}

/// The relation `better(player)`, or `strictly_better(player)`.
///
/// Ends of equal utility form a level. Level `i` has two groups: `2i` stands for the ends that are at least as good,
/// and `2i + 1` for those that are strictly better.
pub(crate) fn preference_relation(checker: &ModelChecker, player: Player, strictly: bool) -> Result<Arrows> {
    let graph = checker.graph()?;
    let preferences = Preferences::of(checker)?;
    let mut ends = Vec::new();
    for end in graph.positions().filter(|position| graph.turn(*position) == Turn::End) {
        checker.limits().check()?;
        ends.push((preferences.utilities(graph.state(end))?.swap_remove(player), end));
    }
    ends.sort_unstable();
    let levels: Vec<_> = ends.chunk_by(|left, right| left.0 == right.0 && left.0 != Utility::Unranked).collect();
    let ranked = levels.partition_point(|level| level[0].0 != Utility::Unranked);
    let mut groups = vec![None; graph.len()];
    let mut later_groups = Vec::new();
    for (place, level) in levels.iter().enumerate() {
        level.iter().for_each(|(_, end)| groups[*end as usize] = Some(2 * place as u32));
        // PayoffsByEnd are totally ordered, so an edge to the next level reaches all better ones.
        let reach = if matches!(level[0].0, Utility::Payoff(_)) { 1 } else { usize::MAX };
        let better = (place + 1..ranked).filter(|later| preferences.prefers(player, &levels[*later][0].0, &level[0].0));
        later_groups.extend([vec![2 * place as u32 + 1], better.take(reach).map(|later| 2 * later as u32).collect()]);
    }
    let entry = |position: usize| groups[position].map(|group| group + u32::from(strictly));
    Arrows::grouped(graph.len(), &later_groups, entry, |position| groups[position])
}
