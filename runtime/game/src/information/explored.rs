//! A cache of the steps of positions, with their moves, which is filled in any order as they are asked for.

use std::ops::Range;

use ludex_diagnostic::Diagnostic;

use super::interner::Interner;
use crate::graph::{Adjacency, Components};
use crate::{Error, Game, Limits, Move, Play, Player, Result, Steps, Turn};

/// Positions are numbered from 0 as they are met.
pub(super) type Position = u32;

/// Steps are numbered in 32 bits, and one position may add many.
const MAX_STEPS: usize = 1 << 31;

#[derive(Clone, Debug, Default)]
struct ExploredPosition {
    /// Unknown until the position is expanded.
    turn: Option<Turn>,
    steps: Range<u32>,
    first_move: usize,
    /// The position and step by which this one was first met.
    origin: Option<(Position, u32)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Explored {
    pub states: Interner,
    entries: Vec<ExploredPosition>,
    moves: Vec<Move>,
    successors: Vec<Position>,
    buffer: Steps,
}

impl Explored {
    /// Every position that play reaches from `starts`, in order of distance.
    pub fn all(game: &dyn Game, starts: &[&[u64]], limits: &Limits) -> Result<Explored> {
        let mut explored = Explored::default();
        for start in starts {
            explored.add(start);
        }
        let task = limits.begin("exploring", "positions", None);
        let mut next = 0;
        while next < explored.len() {
            limits.check()?;
            explored.expand(game, next as Position).map_err(|error| explored.blame(error, next as Position))?;
            next += 1;
            if next % 4096 == 0 {
                task.advance(4096);
            }
        }
        Ok(explored)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn positions(&self) -> Range<Position> {
        0..self.len() as Position
    }

    pub fn add(&mut self, state: &[u64]) -> Position {
        let position = self.states.intern(state);
        self.entries.resize_with(self.states.len(), ExploredPosition::default);
        position
    }

    pub fn state(&self, position: Position) -> &[u64] {
        self.states.get(position)
    }

    /// Lists the position's steps, unless that was done before.
    pub fn expand(&mut self, game: &dyn Game, position: Position) -> Result<Turn> {
        if let Some(turn) = self.entries[position as usize].turn {
            return Ok(turn);
        }
        game.steps(self.states.get(position), &mut self.buffer)?;
        let first_step = self.successors.len();
        if first_step + self.buffer.len() > MAX_STEPS {
            return Err(Diagnostic::limit(format!("the game has more than the limit of {MAX_STEPS} steps")).into());
        }
        for (_, state) in self.buffer.iter() {
            let successor = self.states.intern(state);
            if successor as usize == self.entries.len() {
                let origin = Some((position, self.successors.len() as u32));
                self.entries.push(ExploredPosition { origin, ..ExploredPosition::default() });
            }
            self.successors.push(successor);
        }
        let entry = &mut self.entries[position as usize];
        entry.turn = Some(self.buffer.turn);
        entry.steps = first_step as u32..self.successors.len() as u32;
        entry.first_move = self.moves.len();
        self.moves.extend_from_slice(&self.buffer.moves);
        Ok(self.buffer.turn)
    }

    /// A position that has not been expanded passes for an end.
    pub fn turn(&self, position: Position) -> Turn {
        self.entries[position as usize].turn.unwrap_or_default()
    }

    /// The numbers of the position's steps, which no other position shares.
    pub fn steps(&self, position: Position) -> Range<u32> {
        self.entries[position as usize].steps.clone()
    }

    pub fn successor(&self, step: u32) -> Position {
        self.successors[step as usize]
    }

    pub fn successors(&self, position: Position) -> impl Iterator<Item = Position> {
        self.steps(position).map(|step| self.successor(step))
    }

    /// The moves of all the position's steps, end to end.
    pub fn moves(&self, position: Position) -> &[Move] {
        let entry = &self.entries[position as usize];
        &self.moves[entry.first_move..][..entry.steps.len() * self.width(position)]
    }

    pub fn step(&self, position: Position, step: u32) -> &[Move] {
        let width = self.width(position);
        &self.moves(position)[(step - self.steps(position).start) as usize * width..][..width]
    }

    /// The player's part in a step, if they are on turn.
    pub fn move_by(&self, player: Player, position: Position, step: u32) -> Option<Move> {
        let place = self.turn(position).players().iter().position(|mover| mover == player)?;
        Some(self.step(position, step)[place])
    }

    /// The moves of a player who is on turn, sorted.
    pub fn moves_of(&self, player: Player, position: Position) -> Vec<Move> {
        let mut moves: Vec<_> = self.steps(position).filter_map(|step| self.move_by(player, position, step)).collect();
        moves.sort_unstable();
        moves.dedup();
        moves
    }

    pub fn play_to(&self, mut position: Position) -> Play {
        let mut steps = Vec::new();
        while let Some((previous, step)) = self.entries[position as usize].origin {
            steps.push(self.step(previous, step).to_vec());
            position = previous;
        }
        steps.reverse();
        Play(steps)
    }

    /// Adds the play to the position where a rule failed.
    pub fn blame(&self, error: Error, position: Position) -> Error {
        if error.state().is_some() { error.after(self.play_to(position)) } else { error }
    }

    pub fn edges(&self) -> Result<Adjacency> {
        let mut edges = Adjacency::default();
        self.positions().try_for_each(|position| edges.push(self.successors(position)))?;
        Ok(edges)
    }

    /// Numbers the strongly connected components, so that no step leads to a higher number.
    pub fn components(&self, limits: &Limits) -> Result<Vec<u32>> {
        let mut numbers = vec![0; self.len()];
        for (component, number) in Components::of(&self.edges()?, limits)?.iter().zip(0..) {
            component.iter().for_each(|&position| numbers[position as usize] = number);
        }
        Ok(numbers)
    }

    /// Every step that lies on a cycle, with its position, given the [`Explored::components`].
    pub fn steps_on_cycles(&self, components: &[u32]) -> impl Iterator<Item = (Position, u32)> {
        let steps = self.positions().flat_map(|position| self.steps(position).map(move |step| (position, step)));
        steps.filter(|&(position, step)| components[position as usize] == components[self.successor(step) as usize])
    }

    /// The play to a position, and then one of its steps.
    pub fn play_through(&self, position: Position, step: u32) -> Play {
        let mut play = self.play_to(position);
        play.0.push(self.step(position, step).to_vec());
        play
    }

    fn width(&self, position: Position) -> usize {
        self.turn(position).players().len().max(1)
    }
}
