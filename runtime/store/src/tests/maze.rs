//! Random games whose positions are numbers of 16 bits, laid out in several ways.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use ludex_game::{Game, Limits, Random, Scoring};
use ludex_test_games::{GameSpec, TestGame, TestNode, Topology};
use parking_lot::Mutex;

use crate::{GameDescription, KeyField, KeyLayout};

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
    /// Like `Hopping`, but the last positions lead back to this one.
    Returning(usize),
}

pub const ACYCLIC: [Shape; 4] = [Shape::Placing, Shape::Clocked, Shape::Hopping, Shape::Thin];

type Hook = Option<Box<dyn Fn() + Send>>;

/// A game with what a test needs to describe it to a store, and to disturb the work on it.
pub struct Maze {
    pub game: TestGame,
    shape: Shape,
    field: KeyField,
    pub limits: Limits,
    /// The work is interrupted after so many steps.
    pub fuel: Arc<AtomicI64>,
    pub on_step: Arc<Mutex<Hook>>,
}

impl Maze {
    pub fn new(seed: u64, shape: Shape, words: usize) -> Maze {
        let axes = vec![(4, 1), (4, 20 * words - 1)];
        let field = KeyField { name: "bit[][]".to_owned(), values: 2, offset: words, bit_step: 1, axes };
        let addresses = (0..16).map(|bit| field.offset + bit / 4 + bit % 4 * field.axes[1].1);
        let game = random_game(seed, shape).with_layout(words, addresses);
        let fuel = Arc::new(AtomicI64::new(i64::MAX));
        let mut maze = Maze { game, shape, field, limits: Limits::default(), fuel, on_step: Arc::default() };
        let (fuel, limits, on_step) = (maze.fuel.clone(), maze.limits.clone(), maze.on_step.clone());
        maze.game = maze.game.on_step(move || {
            if fuel.fetch_sub(1, Ordering::Relaxed) == 0 {
                limits.interrupt();
            }
            on_step.lock().iter().for_each(|act| act());
        });
        maze
    }

    pub fn description(&self) -> GameDescription {
        let layout = KeyLayout { words: self.game.info().words(), fields: vec![self.field.clone()] };
        GameDescription { name: "Maze".to_owned(), rules: format!("{:?}", self.shape), layout }
    }
}

fn random_game(seed: u64, shape: Shape) -> TestGame {
    let mut random = Random::stream(seed, 0);
    let (topology, moves) = match shape {
        Shape::Placing => (Topology::Subsets { bits: 8 }, 8),
        Shape::Clocked => (Topology::Layered { layers: 6, width: 64 }, 5),
        Shape::Hopping => (Topology::Banded { nodes: 200, reach: 50 }, 4),
        Shape::Thin => (Topology::Banded { nodes: 150, reach: 1 + seed as usize % 2 }, 2),
        Shape::Returning(_) => (Topology::Banded { nodes: 4000, reach: 300 }, 5),
    };
    let spec = GameSpec {
        players: [2, 2, 1, 3, 2, 9, 2][seed as usize % 7],
        scoring: *random.pick(&[Scoring::Winners, Scoring::Winners, Scoring::Payoffs]),
        chance: random.below(4) == 0,
        payoffs: 5,
        denominator: 2,
        early_ends: if shape == Shape::Thin { 0 } else { 12 },
        moves: (moves, moves),
        ..GameSpec::of(topology)
    };
    let mut game = TestGame::random(&mut random, spec);
    if let Shape::Returning(earlier) = shape {
        game.nodes[4000..].fill(TestNode::Choice(0, vec![earlier]));
    }
    game
}
