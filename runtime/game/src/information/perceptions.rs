//! Counts the tree of a game with secret moves on the states of its rules, without listing what players remember.
//!
//! A player's information set is a sequence of percepts. Sequences that leave the same set of states possible have the
//! same futures, so they are counted together: the sets form a deterministic automaton, whose paths are the sequences.

use dashu_int::UBig;

use super::explored::{Explored, Position};
use super::interner::Interner;
use super::size::{TreeSize, count_plays};
use crate::{Game, Limits, Move, Player, Result};

/// The size of the tree, if it is finite, each information set offers the same moves throughout, and every player can
/// tell their own moves from their percepts, which makes their recall perfect.
pub(super) fn size_with_perfect_recall(rules: &dyn Game, from: &[u64], limits: &Limits) -> Result<Option<TreeSize>> {
    let explored = Explored::all(rules, &[from], limits)?;
    let Ok(mut size) = count_plays(rules, &explored, limits)? else { return Ok(None) };
    let percepts = percepts(rules, &explored, limits)?;
    for (player, (count, percepts)) in size.information_sets.iter_mut().zip(&percepts).enumerate() {
        let observer = Observer { explored: &explored, player, percepts, limits };
        let Some(sets) = observer.information_sets()? else { return Ok(None) };
        *count = sets;
    }
    Ok(Some(size))
}

/// For each player and step, the number of what they perceive of it, if anything.
fn percepts(rules: &dyn Game, explored: &Explored, limits: &Limits) -> Result<Vec<Vec<Option<u32>>>> {
    let players = rules.info().players.len();
    let (mut all, mut buffers, mut numbers) =
        (vec![Vec::new(); players], vec![Vec::new(); players], Interner::default());
    for position in explored.positions() {
        limits.check()?;
        for step in explored.steps(position) {
            buffers.iter_mut().for_each(Vec::clear);
            let perceived = rules.percepts(explored.state(position), explored.step(position, step), &mut buffers);
            perceived.map_err(|error| explored.blame(error, position))?;
            for (own, words) in all.iter_mut().zip(&buffers) {
                own.push((!words.is_empty()).then(|| numbers.intern(words)));
            }
        }
    }
    Ok(all)
}

struct Observer<'a> {
    explored: &'a Explored,
    player: Player,
    percepts: &'a [Option<u32>],
    limits: &'a Limits,
}

/// A set of states that some sequence of percepts leaves possible.
#[derive(Default)]
struct Belief {
    is_on_turn: bool,
    /// One for each percept that may come next.
    successors: Vec<u32>,
    /// How many of those lead here, and have not been counted yet.
    uncounted: u32,
    sequences: UBig,
}

impl Observer<'_> {
    fn information_sets(&self) -> Result<Option<UBig>> {
        let Some(mut beliefs) = self.beliefs()? else { return Ok(None) };
        beliefs[0].sequences = UBig::ONE;
        let (mut ready, mut sets) = (vec![0], UBig::ZERO);
        while let Some(number) = ready.pop() {
            self.limits.check()?;
            let Belief { is_on_turn, successors, sequences, .. } = std::mem::take(&mut beliefs[number as usize]);
            for successor in successors {
                let next = &mut beliefs[successor as usize];
                next.sequences += &sequences;
                next.uncounted -= 1;
                ready.extend((next.uncounted == 0).then_some(successor));
            }
            sets += if is_on_turn { sequences } else { UBig::ZERO };
        }
        Ok(Some(sets))
    }

    /// Each is known by the states in which its last percept may have arrived. Ends are left out, since nobody moves
    /// there.
    fn beliefs(&self) -> Result<Option<Vec<Belief>>> {
        let mut arrivals = Interner::default();
        arrivals.intern(&[0]);
        let mut beliefs = vec![Belief::default()];
        let mut last_seen_in = vec![u32::MAX; self.explored.len()];
        let (mut steps, mut targets) = (Vec::new(), Vec::new());
        let mut number = 0;
        while (number as usize) < beliefs.len() {
            self.limits.check()?;
            let mut states: Vec<_> = arrivals.get(number).iter().map(|state| *state as Position).collect();
            let mut offer = None;
            steps.clear();
            while let Some(state) = states.pop() {
                if std::mem::replace(&mut last_seen_in[state as usize], number) == number {
                    continue;
                }
                if self.explored.turn(state).players().contains(self.player)
                    && !self.offer_alike(state, *offer.get_or_insert(state))
                {
                    return Ok(None);
                }
                for step in self.explored.steps(state) {
                    let own = self.explored.move_by(self.player, state, step);
                    match self.percepts[step as usize] {
                        Some(percept) => steps.push((percept, self.explored.successor(step), own)),
                        None if own.is_some() => return Ok(None),
                        None => states.push(self.explored.successor(step)),
                    }
                }
            }
            beliefs[number as usize].is_on_turn = offer.is_some();
            steps.sort_unstable_by_key(|&(percept, target, _): &(u32, Position, Option<Move>)| (percept, target));
            for alike in steps.chunk_by(|a, b| a.0 == b.0) {
                if alike.iter().any(|step| step.2 != alike[0].2) {
                    return Ok(None);
                }
                targets.clear();
                targets.extend(
                    alike.iter().map(|step| step.1).filter(|it| !self.explored.steps(*it).is_empty()).map(u64::from),
                );
                targets.dedup();
                let successor = arrivals.intern(&targets);
                beliefs.resize_with(arrivals.len(), Belief::default);
                beliefs[successor as usize].uncounted += 1;
                beliefs[number as usize].successors.push(successor);
            }
            number += 1;
        }
        Ok(Some(beliefs))
    }

    fn offer_alike(&self, one: Position, other: Position) -> bool {
        let Observer { explored, player, .. } = *self;
        explored.turn(one) == explored.turn(other) && explored.moves(one) == explored.moves(other)
            || explored.moves_of(player, one) == explored.moves_of(player, other)
    }
}
