//! Games in which nobody moves twice in one play, such as auctions and votes, taken type by type.
//!
//! Each information set is a *type*, and a strategy is best just when its move is best for every type. So nothing here
//! needs the normal form, whose size is exponential in the number of types.

mod dominance;
mod pure;

use std::collections::BTreeMap;

use ludex_game::information::Tree;
use ludex_game::{Limits, Rational, Result};

pub use dominance::{TypeRemoval, UndominatedMoves, undominated_by_type};
pub(crate) use pure::for_each_pure_equilibrium;

use crate::scalar::as_integers;
use crate::sequence_form::SequenceForm;

/// The most payoffs that the tables may hold.
const MAX_ENTRIES: usize = 1 << 24;

/// A table for each type and each way to meet other types.
pub struct TypeForm<'a> {
    tree: &'a Tree,
    /// For each information set, in the order of their rivals.
    meetings: Vec<Vec<Meeting<Rational>>>,
}

/// What a type gains, weighted by chance, from the plays in which just these other types move.
struct Meeting<T> {
    rivals: Vec<usize>,
    /// How many moves each of them has.
    sizes: Vec<usize>,
    /// For each *cell*, which is a move for each rival with the last varying fastest, the gain of each own move. The
    /// gains of a type are scaled to be whole.
    gains: Vec<T>,
}

/// The moves that are left to each type.
type Domains = Vec<Vec<usize>>;

/// Whether every player has perfect recall, and moves at most once in a play.
pub(crate) fn is_bayesian(form: &SequenceForm) -> bool {
    form.players.iter().flat_map(|own| &own.decisions).all(|decision| decision.parent == 0)
}

impl<'a> TypeForm<'a> {
    /// There is none if a player may move twice, or if the tables would be too large.
    pub fn of(tree: &'a Tree, limits: &Limits) -> Result<Option<TypeForm<'a>>> {
        let Some(form) = SequenceForm::new(tree).ok().filter(is_bayesian) else { return Ok(None) };
        // For each player's sequences, the set and the branch.
        let choices = (0..form.players.len()).map(|player| {
            let moves = tree.sets_of(player).flat_map(|set| (0..moves_at(tree, set)).map(move |own| Some((set, own))));
            Vec::from_iter(std::iter::once(None).chain(moves))
        });
        let choices: Vec<_> = choices.collect();
        let choice = |player: usize, end: usize| choices[player][form.players[player].at[end] as usize];
        let mut tables = vec![BTreeMap::<Vec<usize>, Vec<Rational>>::new(); tree.sets().len()];
        let mut entries = 0usize;
        let mut rivals = Vec::new();
        for player in 0..choices.len() {
            for (end, gain) in form.terms::<Rational>(|payoffs| payoffs[player].clone()) {
                limits.check()?;
                let Some((set, own)) = choice(player, end) else { continue };
                let theirs = (0..choices.len()).filter(|&other| other != player).filter_map(|other| choice(other, end));
                rivals.clear();
                rivals.extend(theirs.clone().map(|(set, _)| set));
                if !tables[set].contains_key(&rivals) {
                    let size = rivals
                        .iter()
                        .fold(moves_at(tree, set), |size, &rival| size.saturating_mul(moves_at(tree, rival)));
                    entries = entries.saturating_add(size);
                    if entries > MAX_ENTRIES {
                        return Ok(None);
                    }
                    tables[set].insert(rivals.clone(), vec![Rational::ZERO; size]);
                }
                let place = theirs.chain([(set, own)]).fold(0, |place, (set, made)| place * moves_at(tree, set) + made);
                tables[set].get_mut(&rivals).into_iter().for_each(|table| table[place] += &gain);
            }
        }
        let meetings = tables.into_iter().map(|tables| {
            let mut whole = as_integers(&Vec::from_iter(tables.values().flatten().cloned())).into_iter();
            let meeting = |(rivals, gains): (Vec<usize>, Vec<Rational>)| Meeting {
                sizes: rivals.iter().map(|&rival| moves_at(tree, rival)).collect(),
                gains: whole.by_ref().take(gains.len()).map(Rational::from).collect(),
                rivals,
            };
            tables.into_iter().map(meeting).collect()
        });
        Ok(Some(TypeForm { tree, meetings: meetings.collect() }))
    }

    fn all_moves(&self) -> Domains {
        self.tree.sets().iter().map(|set| (0..set.actions.len()).collect()).collect()
    }

    /// What each move of a type gains, when each other type makes the first of its moves that are left.
    fn gains_against(&self, set: usize, domains: &Domains) -> Vec<Rational> {
        let mut gains = vec![Rational::ZERO; moves_at(self.tree, set)];
        for meeting in &self.meetings[set] {
            let cell =
                meeting.rivals.iter().zip(&meeting.sizes).fold(0, |cell, (&own, size)| cell * size + domains[own][0]);
            let row = meeting.row(cell, gains.len());
            gains.iter_mut().zip(row).for_each(|(total, gain)| *total += gain);
        }
        gains
    }
}

impl<T> Meeting<T> {
    /// The cells in which every rival makes a move that is left to it.
    fn cells(&self, domains: &Domains) -> Vec<usize> {
        self.rivals.iter().zip(&self.sizes).fold(vec![0], |cells, (&rival, size)| {
            cells.iter().flat_map(|cell| domains[rival].iter().map(move |own| cell * size + own)).collect()
        })
    }

    /// The move of the rival at this place, in a cell.
    fn move_in(&self, cell: usize, place: usize) -> usize {
        cell / self.sizes[place + 1..].iter().product::<usize>() % self.sizes[place]
    }

    /// The gains in a cell, for a type with so many moves.
    fn row(&self, cell: usize, moves: usize) -> &[T] {
        &self.gains[cell * moves..][..moves]
    }
}

fn moves_at(tree: &Tree, set: usize) -> usize {
    tree.sets()[set].actions.len()
}
