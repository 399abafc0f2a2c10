//! Makes a process of a game's graph.
//!
//! A position of chance that only one step leads to becomes a part of that step's action, and gets no node. A decision
//! process so has a node for each of its states, though the game has a position for each state and move.

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use ludex_game::graph::{Graph, Position, Workers};
use ludex_game::markov::add_scaled;
use ludex_game::{Actor, Game, Ledger, Limits, PlayerSet, Rational, Result, Steps, Turn, probabilities};
use rustc_hash::FxHashMap;

use crate::Table;
use crate::process::{CERTAIN, NOTHING, Process, Reward};
use crate::skeleton::{Edge, NONE, Node};

/// How many chance moves in a row may join one action. Their probabilities multiply, and would grow long.
const MOST_MERGED: u8 = 4;
/// How many positions a thread reads at a time.
const BATCH: usize = 1 << 14;
/// How many spellings of stakes a thread remembers.
const MOST_REMEMBERED: usize = 1 << 16;

/// A process, with the positions that its nodes stand for. A node's actions are its position's steps, in order.
pub struct GameProcess {
    pub graph: Arc<Graph>,
    pub process: Process,
    /// The node of each of the positions that were given as roots.
    pub roots: Vec<Node>,
    /// For each position, its node or [`NONE`].
    nodes: Vec<Node>,
    positions: Vec<Position>,
}

/// What the process pays.
#[derive(Clone, Copy)]
pub(crate) enum Pay<'a> {
    AsTheGame,
    /// 1 at these positions, where it ends, and nothing else.
    OnVisit(&'a FixedBitSet),
}

impl GameProcess {
    /// The process that pays what the game does. The graph's successors must be in the order of the steps.
    pub fn new(game: &dyn Game, graph: Arc<Graph>, roots: &[Position], limits: &Limits) -> Result<GameProcess> {
        let mut made = GameProcess::paying(game, graph, roots, Pay::AsTheGame, limits)?;
        for original in made.process.discount(&Ledger::of(game)?.discount(), &mut made.roots)? {
            made.positions.push(made.positions[original as usize]);
        }
        Ok(made)
    }

    pub(crate) fn paying(
        game: &dyn Game,
        graph: Arc<Graph>,
        roots: &[Position],
        pay: Pay,
        limits: &Limits,
    ) -> Result<GameProcess> {
        limits.allow(graph.successors().edges() * size_of::<Edge>() + graph.len() * 24)?;
        let positions = kept_positions(&graph, roots, pay);
        let mut nodes = vec![NONE; graph.len()];
        (0..).zip(&positions).for_each(|(node, position)| nodes[*position as usize] = node);
        let columns = if let Pay::AsTheGame = pay { game.info().players.len() } else { 1 };
        let mut builder = Builder {
            graph: &graph,
            nodes: &nodes,
            process: Process::new(columns),
            stakes: Table::from_iter([Vec::new()]),
            stakes_at: Vec::with_capacity(graph.len()),
            products: FxHashMap::default(),
            sums: FxHashMap::default(),
        };
        builder.process.skeleton.edges.reserve(graph.successors().edges() - (graph.len() - positions.len()));
        builder.read_stakes(game, pay, limits).map_err(|error| {
            let failed = error.state().and_then(|state| graph.find(state)).filter(|_| graph.roots().len() == 1);
            match failed.map(|failed| graph.play_along(game, &graph.path_to(failed))) {
                Some(Ok(play)) => error.after(play),
                _ => error,
            }
        })?;
        for &position in &positions {
            limits.check()?;
            builder.add_node(game, position, pay.turn(&graph, position))?;
        }
        let (process, roots) = (builder.process, roots.iter().map(|root| nodes[*root as usize]).collect());
        Ok(GameProcess { graph, process, roots, nodes, positions })
    }

    /// The node of a state, unless the graph lacks it or it is chance's and has none.
    pub fn node(&self, state: &[u64]) -> Option<Node> {
        self.node_at(self.graph.find(state)?)
    }

    pub fn node_at(&self, position: Position) -> Option<Node> {
        Some(self.nodes[position as usize]).filter(|node| *node != NONE)
    }

    pub fn position(&self, node: Node) -> Position {
        self.positions[node as usize]
    }
}

impl Pay<'_> {
    fn turn(self, graph: &Graph, position: Position) -> Turn {
        let is_visit = matches!(self, Pay::OnVisit(targets) if targets.contains(position as usize));
        if is_visit || graph.successors().of(position).is_empty() { Turn::End } else { graph.turn(position) }
    }
}

/// The positions that get a node.
fn kept_positions(graph: &Graph, roots: &[Position], pay: Pay) -> Vec<Position> {
    let mut entries = vec![0_u8; graph.len()];
    graph.successors().pairs().for_each(|(_, to)| entries[to as usize] = entries[to as usize].saturating_add(1));
    roots.iter().chain(graph.roots()).for_each(|root| entries[*root as usize] = u8::MAX);
    // For each merged position, how many chance moves its action holds by then. Its one parent comes before it.
    let mut depths = vec![0; graph.len()];
    for position in graph.positions() {
        let depth = depths[position as usize];
        if depth < MOST_MERGED && (depth > 0 || !pay.turn(graph, position).players().is_empty()) {
            for &next in graph.successors().of(position) {
                if entries[next as usize] == 1 && pay.turn(graph, next) == Turn::Chance {
                    depths[next as usize] = depth + 1;
                }
            }
        }
    }
    graph.positions().filter(|position| depths[*position as usize] == 0).collect()
}

/// The probability and the reward of each step from a position. An end has one, which pays its payoffs.
type Stakes = Vec<(Rational, Reward)>;

/// One thread's part in finding the stakes of all positions, of which few differ as a rule.
#[derive(Default)]
struct Reader {
    positions: Range<Position>,
    /// The reader's own numbers for stakes, by [`Game::spell_stakes`].
    known: FxHashMap<Vec<u64>, usize>,
    /// The builder's number for each of the reader's own,
    numbers: Vec<u32>,
    /// and then the stakes that have none yet.
    fresh: Table<Stakes>,
    /// The reader's own number for the stakes of each position, unless every step is certain and pays nothing.
    found: Vec<Option<usize>>,
}

impl Reader {
    fn read(&mut self, game: &dyn Game, graph: &Graph, pay: Pay, limits: &Limits) -> Result<()> {
        let earns = matches!(pay, Pay::AsTheGame) && Ledger::of(game)?.earns();
        let mut spelling = Vec::new();
        for position in self.positions.clone() {
            limits.check()?;
            let (state, turn) = (graph.state(position), pay.turn(graph, position));
            if !earns && !turn.players().is_empty() {
                self.found.push(None);
                continue;
            }
            spelling.clear();
            spelling.extend([u64::from(turn == Turn::Chance), graph.successors().of(position).len() as u64]);
            let is_spelled = turn != Turn::End && game.spell_stakes(state, &mut spelling);
            if let Some(known) = self.known.get(&spelling).filter(|_| is_spelled) {
                self.found.push(Some(*known));
                continue;
            }
            let number = self.numbers.len() + self.fresh.insert_full(stakes(game, graph, position, pay)?).0;
            self.found.push(Some(number));
            if is_spelled && self.known.len() < MOST_REMEMBERED {
                self.known.insert(spelling.clone(), number);
            }
        }
        Ok(())
    }
}

fn stakes(game: &dyn Game, graph: &Graph, position: Position, pay: Pay) -> Result<Stakes> {
    let (state, turn) = (graph.state(position), pay.turn(graph, position));
    if turn == Turn::End {
        let expected = match pay {
            Pay::AsTheGame => Ledger::of(game)?.final_payoffs(state)?,
            Pay::OnVisit(targets) => vec![u8::from(targets.contains(position as usize)).into()],
        };
        return Ok(vec![(Rational::ONE, Reward { expected, is_earned: false })]);
    }
    let mut steps = Steps { turn, ..Steps::default() };
    match turn {
        Turn::Players(_) => game.steps(state, &mut steps)?,
        _ => turn.actors().try_for_each(|actor| game.moves(state, actor, &mut steps.moves))?,
    }
    let odds = match turn {
        Turn::Chance => probabilities(game, state, &steps.moves)?,
        _ => vec![Rational::ONE; steps.len()],
    };
    let stake = |(index, probability)| {
        let expected = match pay {
            Pay::AsTheGame => Ledger::of(game)?.earned(state, steps.step(index))?,
            Pay::OnVisit(_) => vec![Rational::ZERO],
        };
        Ok((probability, Reward { is_earned: expected.iter().any(|amount| !amount.is_zero()), expected }))
    };
    odds.into_iter().enumerate().map(stake).collect()
}

struct Builder<'a> {
    graph: &'a Graph,
    nodes: &'a [Node],
    process: Process,
    /// [`Stakes`] by their places in the process's tables. A step that cannot happen has `None`. The first are empty,
    /// and stand for certain steps that pay nothing.
    stakes: Table<Vec<Option<(u32, u32)>>>,
    stakes_at: Vec<u32>,
    products: FxHashMap<(u32, u32), u32>,
    /// For a reward, a weight and another reward: the first plus the product of the others.
    sums: FxHashMap<(u32, u32, u32), u32>,
}

impl Builder<'_> {
    fn read_stakes(&mut self, game: &dyn Game, pay: Pay, limits: &Limits) -> Result<()> {
        let (graph, workers) = (self.graph, Workers::new(limits));
        let task = (graph.len() > BATCH).then(|| limits.begin("weighing", "positions", Some(graph.len() as u64)));
        let mut readers: Vec<_> = (0..workers.threads()).map(|_| Reader::default()).collect();
        while self.stakes_at.len() < graph.len() {
            let done = self.stakes_at.len();
            let boundary = |batches: usize| (done + batches * BATCH).min(graph.len()) as Position;
            readers.iter_mut().enumerate().for_each(|(at, reader)| reader.positions = boundary(at)..boundary(at + 1));
            workers.each(graph.len() > BATCH, &mut readers, |reader| reader.read(game, graph, pay, limits))?;
            for reader in &mut readers {
                for stakes in reader.fresh.drain(..) {
                    let number = |(probability, reward): (Rational, Reward)| {
                        let is_possible = !probability.is_zero();
                        is_possible
                            .then(|| (self.process.weight_number(&probability), self.process.reward_number(reward)))
                    };
                    let numbered = stakes.into_iter().map(number).collect();
                    reader.numbers.push(self.stakes.insert_full(numbered).0 as u32);
                }
                self.stakes_at.extend(reader.found.drain(..).map(|own| own.map_or(0, |own| reader.numbers[own])));
            }
            task.iter().for_each(|task| task.advance((self.stakes_at.len() - done) as u64));
        }
        Ok(())
    }

    #[inline]
    fn stake(&self, position: Position, step: usize) -> Option<(u32, u32)> {
        match self.stakes_at[position as usize] {
            0 => Some((CERTAIN, NOTHING)),
            number => self.stakes[number as usize][step],
        }
    }

    fn add_node(&mut self, game: &dyn Game, position: Position, turn: Turn) -> Result<()> {
        let steps = 0..self.graph.successors().of(position).len();
        match turn {
            Turn::End => self.process.end_action(self.stake(position, 0).map_or(NOTHING, |(_, paid)| paid), 1.0),
            Turn::Chance => self.add_action(position, steps),
            _ => steps.for_each(|step| self.add_action(position, step..step + 1)),
        }
        if let Turn::Players(movers) = turn {
            self.add_shape(game, position, movers)?;
        }
        self.process.end_node(turn.players())
    }

    fn add_shape(&mut self, game: &dyn Game, position: Position, movers: PlayerSet) -> Result<()> {
        let count = |mover| {
            let mut moves = Vec::new();
            game.moves(self.graph.state(position), Actor::Player(mover), &mut moves).map(|()| moves.len())
        };
        let shape: Arc<[usize]> = movers.iter().map(count).collect::<Result<_>>()?;
        if shape.iter().product::<usize>() != self.graph.successors().of(position).len() {
            let message = "an update has ruled out a simultaneous step, but none of its moves";
            let error = ludex_diagnostic::Diagnostic::error(message).note("so the players cannot choose independently");
            return Err(error.into());
        }
        self.process.shapes.insert(self.nodes[position as usize], shape);
        Ok(())
    }

    fn add_action(&mut self, position: Position, steps: Range<usize>) {
        let reward = self.follow(position, steps, CERTAIN, NOTHING);
        self.process.end_action(reward, 0.0);
    }

    /// Pushes the edges of some steps from a position that is reached with `weight`, and adds what they pay to `reward`.
    fn follow(&mut self, position: Position, steps: Range<usize>, weight: u32, mut reward: u32) -> u32 {
        let successors = self.graph.successors();
        for step in steps {
            let Some((probability, paid)) = self.stake(position, step) else { continue };
            let (next, weight) = (successors.of(position)[step], self.product(weight, probability));
            reward = self.sum(reward, weight, paid);
            match self.nodes[next as usize] {
                NONE => reward = self.follow(next, 0..successors.of(next).len(), weight, reward),
                target => self.process.skeleton.edges.push(Edge { target, weight }),
            }
        }
        reward
    }

    #[inline]
    fn product(&mut self, left: u32, right: u32) -> u32 {
        if left == CERTAIN {
            return right;
        }
        let process = &mut self.process;
        let multiply = || process.weight_number(&(&process.weights[left as usize] * &process.weights[right as usize]));
        *self.products.entry((left, right)).or_insert_with(multiply)
    }

    #[inline]
    fn sum(&mut self, reward: u32, weight: u32, paid: u32) -> u32 {
        if paid == NOTHING {
            return reward;
        }
        let process = &mut self.process;
        *self.sums.entry((reward, weight, paid)).or_insert_with(|| {
            let mut expected = process.rewards[reward as usize].expected.clone();
            add_scaled(&mut expected, &process.weights[weight as usize], &process.rewards[paid as usize].expected);
            process.reward_number(Reward { expected, is_earned: true })
        })
    }
}
