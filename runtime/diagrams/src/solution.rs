//! Solves a game that is won, lost or drawn, at all its positions.
//!
//! Where play only moves forward, each layer is solved from the next in one step. Otherwise the positions that a player
//! wins grow from the ends, by one step in each round.

use std::sync::Arc;

use dashu_int::UBig;
use ludex_game::{Player, PlayerSet, Rational, Result};
use parking_lot::Mutex;

use crate::{Assignment, Diagram, Exploration, Forcing, Layer, Translation, declined};

pub struct Solution {
    translation: Arc<dyn Translation>,
    pub positions: UBig,
    /// The layers if play only moves forward, and otherwise all positions as one.
    layers: Vec<Layer>,
    is_forward: bool,
    sides: Vec<Side>,
}

/// What one player wins.
struct Side {
    forcing: Forcing,
    /// The ends that they have won, in each layer.
    goals: Vec<Diagram>,
    /// What they win in each layer from the last one back, or else within each number of steps, as far as is known.
    won: Mutex<Vec<Diagram>>,
}

impl Solution {
    /// The exploration must have finished, and kept its layers. The players see everything and take turns.
    pub fn new(translation: Arc<dyn Translation>, players: usize, explored: &Exploration) -> Result<Solution> {
        let is_forward = explored.is_forward();
        let layers = explored.layers().filter(|_| is_forward).map(<[Layer]>::to_vec);
        let layers = layers.map_or_else(|| explored.whole().map(|whole| vec![whole]), Ok)?;
        let mut goals = vec![Vec::new(); players];
        for layer in &layers {
            let won = winners(&translation, players, &layer.all.without(&layer.live)?)?;
            goals.iter_mut().zip(won).for_each(|(goals, won)| goals.push(won));
        }
        let side = |(player, goals)| {
            Ok(Side { forcing: Forcing::new(&*translation, PlayerSet::only(player))?, goals, won: Mutex::default() })
        };
        let sides = goals.into_iter().enumerate().map(side).collect::<Result<_>>()?;
        Ok(Solution { positions: explored.positions().clone(), translation, layers, is_forward, sides })
    }

    /// The position as the other methods take it.
    pub fn assignment(&self, state: &[u64]) -> Assignment {
        self.translation.encoding().assignment(state)
    }

    pub fn covers(&self, position: &Assignment) -> bool {
        self.layers.iter().any(|layer| layer.all.contains(position))
    }

    /// Who wins from a position with best play.
    pub fn winner(&self, position: &Assignment) -> Result<Option<Player>> {
        for player in 0..self.sides.len() {
            if self.rank(player, position)?.is_some() {
                return Ok(Some(player));
            }
        }
        Ok(None)
    }

    /// If the player wins from a position, a number that they can lower with every step until they have won.
    pub fn rank(&self, player: Player, position: &Assignment) -> Result<Option<usize>> {
        Ok(self.won(player)?.iter().position(|won| won.contains(position)))
    }

    /// All positions from which the player wins.
    pub fn region(&self, player: Player) -> Result<Diagram> {
        self.won(player)?.iter().try_rfold(Diagram::EMPTY, |region, won| region.or(won))
    }

    /// Works out [`Side::won`], going on from where an earlier call was stopped.
    fn won(&self, player: Player) -> Result<Vec<Diagram>> {
        let side = &self.sides[player];
        let mut won = side.won.lock();
        let is_done = |won: &[Diagram]| match won {
            _ if self.is_forward => won.len() == self.layers.len(),
            [.., before, last] => before == last,
            _ => false,
        };
        let total = self.is_forward.then_some((self.layers.len() - won.len().min(self.layers.len())) as u64);
        let limits = self.translation.space().meter().limits();
        let task = (!is_done(&won)).then(|| limits.begin("solving with diagrams", "plies", total));
        while !is_done(&won) {
            let layer = if self.is_forward { self.layers.len() - 1 - won.len() } else { 0 };
            let more = self.back_up(side, layer, won.last())?;
            won.push(more);
            task.iter().for_each(|task| task.advance(1));
        }
        Ok(won.clone())
    }

    /// What a player wins in a layer, if they win `later` after one more step.
    fn back_up(&self, side: &Side, layer: usize, later: Option<&Diagram>) -> Result<Diagram> {
        let Some(later) = later else { return Ok(side.goals[layer].clone()) };
        let targets = &self.layers[layer + usize::from(self.is_forward)].all;
        side.forcing.can_step(&self.layers[layer].live, targets, later)?.or(&side.goals[layer])
    }

    /// The length of best play from the root, if it ends. A loser puts off the end, and everybody else hurries.
    pub fn distance(&self, root: &Assignment) -> Result<Option<u64>> {
        let Some(winner) = self.winner(root)? else { return self.distance_to_draw(root) };
        if !self.is_forward {
            return Ok(self.rank(winner, root)?.map(|rank| rank as u64));
        }
        let (mut too_few, mut enough) = (0, self.layers.len());
        while too_few + 1 < enough {
            let layers = too_few.midpoint(enough);
            let back_up = |later: Option<_>, layer| self.back_up(&self.sides[winner], layer, later.as_ref()).map(Some);
            let wins = (0..layers).try_rfold(None, back_up)?.is_some_and(|won| won.contains(root));
            *(if wins { &mut enough } else { &mut too_few }) = layers;
        }
        Ok(Some(too_few as u64))
    }

    fn distance_to_draw(&self, root: &Assignment) -> Result<Option<u64>> {
        let won = (0..self.sides.len()).map(|player| self.won(player)).collect::<Result<Vec<_>>>()?;
        let mut frontier = self.translation.space().only(root)?;
        let mut seen = Diagram::EMPTY;
        for distance in 0.. {
            let layer = if self.is_forward { distance } else { 0 };
            frontier = won.iter().try_fold(frontier, |drawn, won| drawn.without(&won[won.len() - 1 - layer]))?;
            if frontier.meets(&!&self.layers[layer].live)? {
                return Ok(Some(distance as u64));
            }
            if !self.is_forward {
                seen.add(&frontier)?;
            }
            frontier = self.translation.dynamics().transitions.image(&frontier)?.without(&seen)?;
            if frontier.is_empty() {
                break;
            }
        }
        Ok(None)
    }
}

/// For each player, the ends that pay them 1 and any opponent -1. All other ends must pay nothing.
fn winners(translation: &Arc<dyn Translation>, players: usize, ends: &Diagram) -> Result<Vec<Diagram>> {
    let refusal = || declined("solving a game with an end that is not a win for one player or a draw");
    if !translation.dynamics().wins.is_empty() && translation.payoff(0)?.is_none() {
        let won = (0..players).map(|player| translation.won_by_rule(player, ends)).collect::<Result<Vec<_>>>()?;
        return if players == 2 && won[0].meets(&won[1])? { Err(refusal()) } else { Ok(won) };
    }
    let payoffs = (0..players).map(|player| translation.payoffs(player, ends)).collect::<Result<Vec<_>>>()?;
    let paid = |player: Player, amount: Rational| {
        let level = payoffs.get(player).and_then(|levels| levels.iter().find(|(payoff, _)| *payoff == amount));
        level.map_or(Diagram::EMPTY, |(_, place)| place.clone())
    };
    let is_plain = |player: Player| {
        Ok(paid(player, Rational::ZERO).or(&paid(player, Rational::ONE))?.or(&paid(1 - player, Rational::ONE))?
            == *ends
            && paid(player, Rational::NEG_ONE) == paid(1 - player, Rational::ONE))
    };
    let won =
        |player| is_plain(player).and_then(|is| if is { Ok(paid(player, Rational::ONE)) } else { Err(refusal()) });
    (0..players).map(won).collect()
}
