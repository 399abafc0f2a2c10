//! Random games whose positions are numbers of 16 bits, laid out in several ways.

use std::sync::atomic::{AtomicI64, Ordering};

use ludex_game::{Actor, Game, Info, Information, Limits, Move, PlayerSet, Random, Rational, Result, Scoring, Turn};
use parking_lot::Mutex;

use crate::{Description, Field, Layout};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// Each step sets a bit, so grades prove the layers disjoint.
    Placing,
    /// The layers are disjoint, but no grade shows it.
    Clocked,
    /// Positions lie at several depths.
    Hopping,
    /// Hundreds of layers of a few positions.
    Thin,
    /// Like `Hopping`, but one position leads back to this one.
    Returning(u64),
}

pub const ACYCLIC: [Shape; 4] = [Shape::Placing, Shape::Clocked, Shape::Hopping, Shape::Thin];

pub struct Maze {
    pub seed: u64,
    shape: Shape,
    info: Info,
    field: Field,
    start: Vec<u64>,
    pub limits: Limits,
    /// It interrupts the work after so many steps.
    pub fuel: AtomicI64,
    pub on_step: Mutex<Option<Box<dyn Fn() + Send>>>,
}

impl Maze {
    pub fn new(seed: u64, shape: Shape, words: usize) -> Maze {
        let mut random = Random::stream(seed, 0);
        let players = [2, 2, 1, 3, 2, 9, 2][seed as usize % 7];
        let info = Info {
            players: (0..players).map(|player| format!("p{player}")).collect(),
            used_bits: vec![u64::MAX; words],
            scoring: *random.pick(&[Scoring::Winners, Scoring::Winners, Scoring::Payoffs]),
            information: Information::Perfect,
            chance: random.below(4) == 0,
            simultaneous: false,
        };
        let axes = vec![(4, 1), (4, 20 * words - 1)];
        let field = Field { name: "bit[][]".to_owned(), values: 2, offset: words, bit_step: 1, axes };
        let (limits, fuel) = (Limits::default(), AtomicI64::new(i64::MAX));
        Maze { seed, shape, info, field, start: vec![0; words], limits, fuel, on_step: Mutex::default() }
    }

    pub fn description(&self) -> Description {
        let layout = Layout { words: self.start.len(), fields: vec![self.field.clone()] };
        Description { name: "Maze".to_owned(), rules: format!("{:?}", self.shape), layout }
    }

    fn addresses(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..16).map(|bit| (bit, self.field.offset + bit / 4 + bit % 4 * self.field.axes[1].1))
    }

    fn node(&self, state: &[u64]) -> u64 {
        self.addresses().map(|(bit, address)| (state[address / 64] >> (address % 64) & 1) << bit).sum()
    }

    fn random(&self, state: &[u64], purpose: u64) -> Random {
        Random::stream(self.seed + 1000 * purpose, self.node(state))
    }

    fn successors(&self, state: &[u64]) -> Vec<u64> {
        let (node, mut random) = (self.node(state), self.random(state, 1));
        let mut some = |count: u64, bound: usize| (0..count).map(|_| random.below(bound) as u64).collect::<Vec<_>>();
        match self.shape {
            _ if node > 0 && self.shape != Shape::Thin && self.random(state, 2).below(12) == 0 => Vec::new(),
            Shape::Placing => (0..8).map(|bit| node | 1 << bit).filter(|next| *next != node).collect(),
            Shape::Clocked if node < 64 * 6 => some(5, 64).iter().map(|place| (node / 64 + 1) * 64 + place).collect(),
            Shape::Returning(earlier) if node >= 4000 => vec![earlier],
            Shape::Returning(_) => some(5, 300).iter().map(|hop| node + 1 + hop).collect(),
            Shape::Hopping if node < 200 => some(4, 50).iter().map(|hop| node + 1 + hop).collect(),
            Shape::Thin if node < 150 => (1..=1 + self.seed % 2).map(|hop| node + hop).collect(),
            _ => Vec::new(),
        }
    }
}

impl Game for Maze {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &self.start
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        let mut random = self.random(state, 3);
        Ok(match random.below(3) {
            _ if self.successors(state).is_empty() => Turn::End,
            0 if self.info.chance => Turn::Chance,
            _ => Turn::Player(random.below(self.info.players.len())),
        })
    }

    fn moves(&self, state: &[u64], _actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        moves.extend(self.successors(state).into_iter().map(Move));
        Ok(())
    }

    fn weight(&self, state: &[u64], made: Move) -> Result<Rational> {
        Ok((1 + self.random(state, 4 + made.0).below(5)).into())
    }

    fn apply(&self, _state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        if self.fuel.fetch_sub(1, Ordering::Relaxed) == 0 {
            self.limits.interrupt();
        }
        self.on_step.lock().iter().for_each(|act| act());
        next.fill(0);
        self.addresses().for_each(|(bit, address)| next[address / 64] |= (step[0].0 >> bit & 1) << (address % 64));
        Ok(())
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        Ok(PlayerSet(self.random(end, 4).below(1 << self.info.players.len()) as u64))
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        let mut random = self.random(end, 4);
        match self.info.scoring {
            Scoring::Winners => self.winners(end)?.write_payoffs(payoffs),
            Scoring::Payoffs => payoffs.fill_with(|| Rational::from(random.below(5) as i64 - 2) / Rational::from(2)),
        }
        Ok(())
    }

    fn write_move(&self, written: Move) -> String {
        format!("go({})", written.0)
    }
}
