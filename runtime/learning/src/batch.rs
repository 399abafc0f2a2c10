//! Many plays that are stepped together, and the arrays that show them.

use std::sync::Arc;
use std::time::Duration;

use ludex_diagnostic::Diagnostic;
use ludex_game::graph::Workers;
use ludex_game::{Actor, Offer, Random, Result};

use crate::Environment;
use crate::bits::spread;
use crate::block::{Block, Play, Sizes};
use crate::bulk::Bulk;
use crate::course::Course;

/// The most plays in a block, whose arrays should stay in the cache while it is worked on.
const BLOCK_PLAYS: usize = 256;
/// Waking threads for less work than this loses more than it gains.
const WORTH_THREADS: Duration = Duration::from_micros(400);

/// Each has a row for each play. A play has one *seat*, or if players may move at once, one for each player.
pub struct Arrays {
    /// For each seat, whose it is.
    pub players: Vec<u32>,
    /// For each seat, the bits of that player's observation.
    observations: Vec<u64>,
    /// For each seat and action.
    offers: Vec<Offer>,
    /// For each player, what the latest step paid.
    pub rewards: Vec<f32>,
    /// Whether the latest step ended the play.
    pub terminated: Vec<bool>,
    /// Whether the play was cut off after the latest step.
    pub truncated: Vec<bool>,
}

pub struct Batch {
    environment: Arc<Environment>,
    sizes: Sizes,
    arrays: Arrays,
    plays: Vec<Play>,
    states: Vec<u64>,
    /// For each play and player, what has been paid and not yet reported.
    owed: Vec<f64>,
    /// Whether a play that is over is shown once, before the next step starts another.
    shows_ends: bool,
    /// Whether a failure has left some plays stepped and others not.
    is_broken: bool,
    workers: Workers,
    /// About how long the latest step would have taken on one thread.
    work: Duration,
}

impl Batch {
    pub fn new(environment: Arc<Environment>, count: usize, seed: u64, shows_ends: bool) -> Result<Batch> {
        if count == 0 {
            return Err(Diagnostic::error("a batch needs at least one play").into());
        }
        let sizes = Sizes::of(&environment);
        require_memory(&environment, sizes, count)?;
        environment.bulk.get_or_init(|| Bulk::compile(&environment));
        let seats = count * sizes.seats;
        let arrays = Arrays {
            players: (0..seats).map(|seat| (seat % sizes.seats) as u32).collect(),
            observations: vec![0; seats * sizes.observation],
            offers: vec![0; seats * sizes.actions],
            rewards: vec![0.0; count * sizes.players],
            terminated: vec![false; count],
            truncated: vec![false; count],
        };
        let mut batch = Batch {
            sizes,
            arrays,
            plays: vec![Play::new(Course::new(&environment)); count],
            states: vec![0; count * sizes.words],
            owed: vec![0.0; count * sizes.players],
            shows_ends,
            is_broken: false,
            workers: Workers::new(&environment.limits),
            work: Duration::ZERO,
            environment,
        };
        batch.reset(Some(seed)).map(|()| batch)
    }

    pub fn arrays(&self) -> &Arrays {
        &self.arrays
    }

    /// For each seat, its player's observation.
    pub fn observations(&self) -> Vec<bool> {
        spread(&self.arrays.observations, self.environment.observer.parts.size)
    }

    /// For each seat, whether each action is legal. None is if the player is not on turn.
    pub fn legal(&self) -> Vec<bool> {
        self.arrays.offers.iter().map(|offer| *offer > 0).collect()
    }

    /// Starts every play afresh. Each draws from a stream of its own, so neither threads nor other plays affect it.
    pub fn reset(&mut self, seed: Option<u64>) -> Result<()> {
        if let Some(seed) = seed {
            self.plays.iter_mut().zip(0..).for_each(|(play, index)| play.random = Random::stream(seed, index));
        }
        self.in_blocks(|block| block.reset())
    }

    /// Makes a step in every play, with an action for each seat. Those of seats without a legal one are ignored.
    pub fn step(&mut self, actions: &[i64]) -> Result<()> {
        if self.is_broken {
            return Err(Diagnostic::error("an earlier step of this batch failed halfway, so it must be reset").into());
        }
        self.require_legal(actions)?;
        self.environment.limits.check()?;
        let seats = self.sizes.seats;
        self.in_blocks(|block| block.step(&actions[block.first * seats..][..block.plays.len() * seats]))
    }

    fn require_legal(&self, actions: &[i64]) -> Result<()> {
        let Arrays { players, offers, .. } = &self.arrays;
        if actions.len() != players.len() {
            let message = format!("a step of this batch needs {} actions, not {}", players.len(), actions.len());
            return Err(Diagnostic::error(message).into());
        }
        for (seat, (action, offers)) in actions.iter().zip(offers.chunks_exact(self.sizes.actions)).enumerate() {
            let is_legal = usize::try_from(*action).is_ok_and(|action| offers.get(action) > Some(&0));
            if !is_legal && offers.iter().any(|offer| *offer > 0) {
                let error = self.environment.illegal(Actor::Player(players[seat] as usize), (*action).into());
                let note =
                    format!("this is in play {} of the batch, and no play has been stepped", seat / self.sizes.seats);
                return Err(error.note(note).into());
            }
        }
        Ok(())
    }

    fn in_blocks(&mut self, work: impl Fn(&mut Block) -> Result<()> + Sync) -> Result<()> {
        let Batch { environment, sizes, arrays, .. } = self;
        let threads = if self.work > WORTH_THREADS { self.workers.threads() } else { 1 };
        let length = self.plays.len().div_ceil(4 * threads).min(BLOCK_PLAYS);
        let (mut states, mut owed) = (&mut self.states[..], &mut self.owed[..]);
        let (mut players, mut rewards) = (&mut arrays.players[..], &mut arrays.rewards[..]);
        let (mut observations, mut offers) = (&mut arrays.observations[..], &mut arrays.offers[..]);
        let (mut terminated, mut truncated) = (&mut arrays.terminated[..], &mut arrays.truncated[..]);
        let blocks = self.plays.chunks_mut(length).enumerate().map(|(index, plays)| Block {
            environment,
            sizes: *sizes,
            shows_ends: self.shows_ends,
            first: index * length,
            plays,
            states: take(&mut states, length * sizes.words),
            owed: take(&mut owed, length * sizes.players),
            players: take(&mut players, length * sizes.seats),
            observations: take(&mut observations, length * sizes.seats * sizes.observation),
            offers: take(&mut offers, length * sizes.seats * sizes.actions),
            rewards: take(&mut rewards, length * sizes.players),
            terminated: take(&mut terminated, length),
            truncated: take(&mut truncated, length),
            buffers: Default::default(),
        });
        let began = environment.limits.now();
        // A block gives back its buffers at once, for the next to use while they are in the cache.
        let outcome = self.workers.each(threads > 1, &mut blocks.collect::<Vec<_>>(), |block| {
            work(block).inspect(|()| block.buffers = Default::default())
        });
        self.work = (environment.limits.now() - began) * threads as u32;
        self.is_broken = outcome.is_err();
        outcome
    }
}

/// Takes so many items off the front, or all that are left.
fn take<'a, T>(rest: &mut &'a mut [T], count: usize) -> &'a mut [T] {
    rest.split_off_mut(..count.min(rest.len())).unwrap_or_default()
}

fn require_memory(environment: &Environment, sizes: Sizes, count: usize) -> Result<()> {
    // The caller is likely to hold the arrays of two steps at once, with a byte for each entry.
    let arrays = 2 * (sizes.seats * (4 + 64 * sizes.observation + sizes.actions) + 4 * sizes.players + 2);
    let fixed = arrays + size_of::<Play>() + 8 * (sizes.words + sizes.players) + 2 * sizes.seats * sizes.actions;
    let each = fixed.saturating_add(Course::growth(environment));
    let bytes = each.saturating_mul(count);
    // The system might grant the arrays one by one and fail only when they are filled, so it is asked for their sum.
    let is_granted = || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok();
    if environment.limits.memory_left().is_none_or(|left| bytes <= left) && is_granted() {
        return Ok(());
    }
    let mebibytes = (each as u128 * count as u128).div_ceil(1 << 20);
    let message = format!("a batch of {count} plays needs {mebibytes} MiB, which is more memory than there is to use");
    Err(Diagnostic::limit(message).note(format!("each play of `{}` may take {each} bytes", environment.name())).into())
}
