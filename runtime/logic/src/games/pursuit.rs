//! Finds whether one player can force a winning end, looking at no more of the arena than it must.
//!
//! This is Liu and Smolka's local algorithm for least fixed points. An option whose outcome is open waits on the
//! position that it leads to, and is taken up again if that is won. What still waits when the work runs out is lost.

use std::collections::VecDeque;

use ludex_game::formula::Vertex;
use ludex_game::{Player, Result};

use super::{Arena, Rules};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    DeepFirst,
    /// Slower, but the strategy that it finds is short.
    BroadFirst,
}

/// A position and one of its options.
type Edge = (Vertex, u32);

#[derive(Clone, Default)]
enum Status {
    #[default]
    Unseen,
    /// With the options that wait on it.
    Open(Vec<Edge>),
    /// With the option that won it. That leads to a position which was won earlier, so following these ends the play.
    Won(u32),
}

pub(super) struct Pursuit {
    pursuer: Player,
    order: Order,
    statuses: Vec<Status>,
    work: VecDeque<Edge>,
}

impl Pursuit {
    pub fn new(pursuer: Player, order: Order) -> Pursuit {
        Pursuit { pursuer, order, statuses: Vec::new(), work: VecDeque::new() }
    }

    /// If the position is known to be won, the option to take there when it is the pursuer's turn.
    pub fn option(&self, vertex: Vertex) -> Option<usize> {
        if let Some(Status::Won(option)) = self.statuses.get(vertex as usize) { Some(*option as usize) } else { None }
    }

    /// Searches until [`Pursuit::option`] is final for the position.
    pub fn settle<R: Rules>(&mut self, arena: &Arena<R>, root: Vertex) -> Result<Option<usize>> {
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

    fn follow<R: Rules>(&mut self, arena: &Arena<R>, (vertex, option): Edge) -> Result<()> {
        let node = arena.node(vertex)?;
        let next = node.options[option as usize].1;
        self.open(arena, next)?;
        match &mut self.statuses[next as usize] {
            Status::Open(waiting) => waiting.push((vertex, option)),
            _ if node.mover == self.pursuer || option as usize + 1 == node.options.len() => self.win(vertex, option),
            _ => self.work.push_front((vertex, option + 1)),
        }
        Ok(())
    }

    fn open<R: Rules>(&mut self, arena: &Arena<R>, vertex: Vertex) -> Result<()> {
        self.statuses.resize(self.statuses.len().max(vertex as usize + 1), Status::Unseen);
        if !matches!(self.statuses[vertex as usize], Status::Unseen) {
            return Ok(());
        }
        self.statuses[vertex as usize] = Status::Open(Vec::new());
        let node = arena.node(vertex)?;
        let tried = match node.options.len() as u32 {
            0 if node.mover != self.pursuer => {
                self.win(vertex, 0);
                0
            }
            _ if arena.rules.is_hopeless() => 0,
            count if node.mover != self.pursuer || R::FIRST_OPTION_SUFFICES => count.min(1),
            count => count,
        };
        let edges = (0..tried).map(|option| (vertex, option));
        match self.order {
            Order::DeepFirst => edges.rev().for_each(|edge| self.work.push_front(edge)),
            Order::BroadFirst => self.work.extend(edges),
        }
        Ok(())
    }

    fn win(&mut self, vertex: Vertex, option: u32) {
        if let Status::Open(waiting) = std::mem::replace(&mut self.statuses[vertex as usize], Status::Won(option)) {
            waiting.into_iter().for_each(|edge| self.work.push_front(edge));
        }
    }
}
