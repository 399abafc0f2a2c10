//! Finds where an equilibrium's moves are not known to be best, so that a picture does not recommend them there.
//!
//! A Nash equilibrium, and so a pair of optimal strategies, is bound to be best only at the information sets that its
//! play reaches. At a set that the mover's own earlier moves avoid, its choice is arbitrary. At one that only the
//! others' strategies avoid, its choice may be what deters them, but need not make the most of their mistake.

use ludex_game::formula::{Oracle, Strategy};
use ludex_game::information::Tree;
use ludex_game::{Limits, Player, PlayerSet, Result};
use ludex_logic::ModelChecker;
use ludex_pictures::{Emphasis, Panel};
use rustc_hash::FxHashMap;

use super::excerpt::GameExcerpt;

/// Whether a profile's play comes to an information set.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reached {
    /// Not even if the other players leave their strategies.
    Never,
    AfterDeviation,
    OnPath,
}

/// How a profile reaches the positions of an excerpt, which are given by their numbers.
pub struct Reachability {
    /// The information set of each mover at each position.
    sets: FxHashMap<(usize, Player), Reached>,
    /// For each position, whether the profile's play from there meets no arbitrary choice.
    has_payoffs: Vec<bool>,
}

impl Reachability {
    /// `profile` has a strategy for each player, in order, for the game from `root`.
    pub fn of(
        checker: &ModelChecker,
        profile: &[Strategy],
        root: &[u64],
        excerpt: &GameExcerpt,
        limits: &Limits,
    ) -> Result<Reachability> {
        let tree = Tree::new(&*checker.game(), root, limits)?;
        let mut offers = vec![Vec::new(); tree.sets().len()];
        for (set, offers) in tree.sets().iter().zip(&mut offers) {
            limits.check()?;
            checker.offers(&profile[set.player], tree.state(set.first_node), offers)?;
        }
        // Chance may take any branch.
        let is_taken = |node: usize, branch: usize| {
            tree.set_at(node).is_none_or(|set| offers[set].iter().any(|(made, _)| *made == tree.moves(node)[branch]))
        };

        // For each node, the players who have left their strategies on the way to it. Parents come before children.
        let mut deviators = vec![PlayerSet::default(); tree.nodes().len()];
        let mut reached = vec![Reached::Never; tree.sets().len()];
        for node in tree.nodes() {
            if let Some((parent, branch)) = tree.origin(node) {
                let deviator = tree.mover(parent).filter(|_| !is_taken(parent, branch));
                deviators[node] = deviators[parent].iter().chain(deviator).collect();
            }
            if let Some(set) = tree.set_at(node).filter(|set| !deviators[node].contains(tree.sets()[*set].player)) {
                let here = if deviators[node].is_empty() { Reached::OnPath } else { Reached::AfterDeviation };
                reached[set] = reached[set].max(here);
            }
        }

        let numbers: FxHashMap<_, _> = excerpt.positions.iter().map(|explored| &explored.state[..]).zip(0..).collect();
        let mut found = Reachability { sets: FxHashMap::default(), has_payoffs: vec![false; numbers.len()] };
        let mut has_payoffs = vec![false; tree.nodes().len()];
        for node in tree.nodes().rev() {
            let set = tree.set_at(node);
            let mut children = tree.children(node).enumerate();
            has_payoffs[node] = set.is_none_or(|set| reached[set] != Reached::Never)
                && children.all(|(branch, child)| has_payoffs[child] || !is_taken(node, branch));
            if let Some(&number) = numbers.get(tree.state(node)) {
                // The first node of a simultaneous step is met last, and speaks for the position.
                found.has_payoffs[number] = has_payoffs[node];
                found.sets.extend(set.map(|set| ((number, tree.sets()[set].player), reached[set])));
            }
        }
        Ok(found)
    }

    pub fn has_payoffs(&self, position: usize) -> bool {
        self.has_payoffs[position]
    }

    /// Takes the bold off these strategies' moves where play does not come. Returns a note for the key if some are left unmarked.
    pub fn tone_down(&self, excerpt: &GameExcerpt, panel: &mut Panel, strategies: &[Strategy]) -> Option<String> {
        let mut has_unmarked = false;
        for (number, (explored, position)) in excerpt.positions.iter().zip(&mut panel.positions).enumerate() {
            for (actor, player) in explored.turn.players().iter().enumerate() {
                let reached = self.sets.get(&(number, player)).copied().unwrap_or(Reached::Never);
                if reached == Reached::OnPath || strategies.iter().all(|strategy| strategy.player != player) {
                    continue;
                }
                let moves = position.steps.iter_mut().map(|step| &mut step.moves[actor]);
                for made in moves.filter(|made| made.emphasis == Emphasis::Bold) {
                    if reached == Reached::Never {
                        made.emphasis = Emphasis::Plain;
                        made.odds = None;
                        has_unmarked = true;
                    } else {
                        made.emphasis = Emphasis::OffPath;
                    }
                }
                position.remark = Some(match reached {
                    Reached::Never => "The mover's own strategy never leads here, so it recommends no move.",
                    _ => {
                        "Play comes here only if another player leaves their strategy. The moves in italics are planned for that, but need not be best."
                    }
                });
            }
        }
        has_unmarked.then(|| "no move is marked where the mover's own strategy never leads".to_owned())
    }
}
