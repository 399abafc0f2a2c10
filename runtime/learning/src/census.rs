//! Lists the positions of a small game, to learn its moves, its longest play and the range of its payoffs.

use ludex_game::graph::{Adjacency, StateSet};
use ludex_game::{Game, Ledger, Limits, Move, Rational, Result, Steps, Turn, count_steps};
use rustc_hash::FxHashSet;

use crate::{Length, Moves};

/// The work that is spent on a game whose list would only give tighter bounds. A step counts once for each word of
/// state.
pub(crate) const SHORT_CENSUS: usize = 1 << 17;
/// The work that is spent on a game that needs its list.
pub(crate) const LONG_CENSUS: usize = 1 << 23;

pub(crate) struct Census {
    /// As a breadth-first search meets them, in the language's order. So do the moves.
    pub positions: StateSet,
    pub moves: Moves,
    /// `None` if a position can come round again.
    pub longest: Option<Length>,
    pub payoffs: Amounts,
    pub earned_by_players: Amounts,
    pub earned_by_chance: Amounts,
}

/// What is known of some lists with an amount for each player.
#[derive(Default)]
pub(crate) struct Amounts {
    /// `None` if there are no lists.
    pub range: Option<[f64; 2]>,
    /// Up to two of their sums.
    pub sums: Vec<Rational>,
}

impl Amounts {
    fn add(&mut self, amounts: &[Rational]) {
        for amount in amounts.iter().map(|amount| amount.to_f64().value()) {
            let [low, high] = self.range.unwrap_or([amount; 2]);
            self.range = Some([low.min(amount), high.max(amount)]);
        }
        let sum = amounts.iter().fold(Rational::ZERO, |sum, amount| sum + amount);
        if self.sums.len() < 2 && !self.sums.contains(&sum) {
            self.sums.push(sum);
        }
    }
}

/// The moves that play can come to, unless the game is too large to list.
pub fn list_moves(game: &dyn Game, limits: &Limits) -> Result<Option<Moves>> {
    Ok(Census::take(game, game.start(), LONG_CENSUS, limits)?.map(|census| census.moves))
}

impl Census {
    /// Gives up once the work is spent.
    pub fn take(game: &dyn Game, start: &[u64], mut work: usize, limits: &Limits) -> Result<Option<Census>> {
        let ledger = Ledger::of(game)?;
        let (moves, payoffs, earned_by_players, earned_by_chance) = Default::default();
        let positions = StateSet::new(start.len());
        let mut census = Census { positions, moves, longest: None, payoffs, earned_by_players, earned_by_chance };
        let (mut edges, mut turns, mut steps) = (Adjacency::default(), Vec::new(), Steps::default());
        let mut known: FxHashSet<(bool, Move)> = FxHashSet::default();
        census.positions.insert(start)?;
        while turns.len() < census.positions.len() {
            limits.check()?;
            let state = census.positions.state(turns.len() as u32).to_vec();
            let Some(left) = work.checked_sub(count_steps(game, &state)?.saturating_mul(state.len())) else {
                return Ok(None);
            };
            work = left;
            game.steps(&state, &mut steps)?;
            let is_chance = steps.turn == Turn::Chance;
            let (moves, earned) = match is_chance {
                true => (&mut census.moves.of_chance, &mut census.earned_by_chance),
                false => (&mut census.moves.of_players, &mut census.earned_by_players),
            };
            for seat in 0..steps.width() {
                let own = steps.moves.iter().skip(seat).step_by(steps.width());
                moves.extend(own.filter(|made| known.insert((is_chance, **made))));
            }
            if steps.turn == Turn::End {
                census.payoffs.add(&ledger.final_payoffs(&state)?);
            } else if ledger.earns() {
                steps.iter().try_for_each(|(step, _)| ledger.earned(&state, step).map(|all| earned.add(&all)))?;
            }
            let successors = steps.iter().map(|(_, next)| Ok(census.positions.insert(next)?.0));
            edges.push(successors.collect::<Result<Vec<_>>>()?)?;
            turns.push(steps.turn);
        }
        if !edges.has_cycle(limits)? {
            census.longest = Some(longest_play(&edges, &turns, limits)?);
        }
        Ok(Some(census))
    }
}

fn longest_play(edges: &Adjacency, turns: &[Turn], limits: &Limits) -> Result<Length> {
    let mut lengths = vec![Length::default(); turns.len()];
    for position in edges.backward_order(limits, |_| unreachable!("the game has no cycle"))? {
        let turn = turns[position as usize];
        let most =
            |part: fn(&Length) -> usize| edges.of(position).iter().map(|next| part(&lengths[*next as usize])).max();
        lengths[position as usize] = Length {
            by_players: most(|it| it.by_players).map_or(0, |most| most + usize::from(turn != Turn::Chance)),
            by_chance: most(|it| it.by_chance).map_or(0, |most| most + usize::from(turn == Turn::Chance)),
            in_all: most(|it| it.in_all).map_or(0, |most| most + 1),
        };
    }
    Ok(lengths[0])
}
