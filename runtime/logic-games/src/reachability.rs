//! Solves a reachability game: whether the attacker can force a winning end. It expands no more positions than it must.
//!
//! This is Liu and Smolka's local algorithm for least fixed points. An option whose outcome is open waits on the
//! position that it leads to, and is taken up again if that is won. What still waits when the work runs out is lost.

use std::collections::VecDeque;

use ludex_game::formula::Vertex;
use ludex_game::{Player, Result};

use crate::arena::{LogicArena, LogicGame};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Traversal {
    DepthFirst,
    /// Slower, but the strategy that it finds is short.
    BreadthFirst,
}

/// A position and one of its options.
type OptionAt = (Vertex, u32);

#[derive(Clone, Default)]
enum VertexStatus {
    #[default]
    Unseen,
    /// Not known to be won. It holds the options that lead here, to be taken up again if it is won.
    Open(Vec<OptionAt>),
    /// With the option that won it. That leads to a position which was won earlier, so following these ends the play.
    Won(u32),
}

pub(crate) struct ReachabilitySolver {
    attacker: Player,
    order: Traversal,
    statuses: Vec<VertexStatus>,
    work: VecDeque<OptionAt>,
}

impl ReachabilitySolver {
    pub fn new(attacker: Player, order: Traversal) -> ReachabilitySolver {
        ReachabilitySolver { attacker, order, statuses: Vec::new(), work: VecDeque::new() }
    }

    /// If the position is known to be won, the option to take there when it is the attacker's turn.
    pub fn option(&self, vertex: Vertex) -> Option<usize> {
        if let Some(VertexStatus::Won(option)) = self.statuses.get(vertex as usize) {
            Some(*option as usize)
        } else {
            None
        }
    }

    /// Searches until [`ReachabilitySolver::option`] is final for the position.
    pub fn settle<R: LogicGame>(&mut self, arena: &LogicArena<R>, root: Vertex) -> Result<Option<usize>> {
        self.open(arena, root)?;
        let task = (!self.work.is_empty()).then(|| arena.limits.begin("searching", "moves", None));
        while self.option(root).is_none()
            && let Some(edge) = self.work.pop_front()
        {
            if self.option(edge.0).is_none() {
                self.follow(arena, edge)?;
                task.iter().for_each(|task| task.advance(1));
            }
        }
        Ok(self.option(root))
    }

    fn follow<R: LogicGame>(&mut self, arena: &LogicArena<R>, (vertex, option): OptionAt) -> Result<()> {
        let node = arena.node(vertex)?;
        let next = node.options[option as usize].1;
        self.open(arena, next)?;
        match &mut self.statuses[next as usize] {
            VertexStatus::Open(waiting) => waiting.push((vertex, option)),
            _ if node.mover == self.attacker || option as usize + 1 == node.options.len() => self.win(vertex, option),
            _ => self.work.push_front((vertex, option + 1)),
        }
        Ok(())
    }

    fn open<R: LogicGame>(&mut self, arena: &LogicArena<R>, vertex: Vertex) -> Result<()> {
        self.statuses.resize(self.statuses.len().max(vertex as usize + 1), VertexStatus::Unseen);
        if !matches!(self.statuses[vertex as usize], VertexStatus::Unseen) {
            return Ok(());
        }
        self.statuses[vertex as usize] = VertexStatus::Open(Vec::new());
        let node = arena.node(vertex)?;
        let tried = match node.options.len() as u32 {
            0 if node.mover != self.attacker => {
                self.win(vertex, 0);
                0
            }
            _ if arena.rules.is_hopeless() => 0,
            count if node.mover != self.attacker || R::FIRST_OPTION_SUFFICES => count.min(1),
            count => count,
        };
        let edges = (0..tried).map(|option| (vertex, option));
        match self.order {
            Traversal::DepthFirst => edges.rev().for_each(|edge| self.work.push_front(edge)),
            Traversal::BreadthFirst => self.work.extend(edges),
        }
        Ok(())
    }

    fn win(&mut self, vertex: Vertex, option: u32) {
        if let VertexStatus::Open(waiting) =
            std::mem::replace(&mut self.statuses[vertex as usize], VertexStatus::Won(option))
        {
            waiting.into_iter().for_each(|edge| self.work.push_front(edge));
        }
    }
}
