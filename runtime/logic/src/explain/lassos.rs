//! Says why a path formula can or cannot be forced, by the plays that keep to the winner's strategy.

use ludex_game::Result;
use ludex_game::formula::{Formula, Parity, Vertex};
use ludex_paths::Product;
use rustc_hash::FxHashMap;

use super::Explainer;
use super::cursor::{Cursor, write_route};
use super::plays::{unroll, write_lasso};
use crate::endless::{Control, PathGame, as_fixed_point, forcing_parts};
use crate::local::Continuation;
use crate::programs::route::TransitionLabel;

/// In a larger game, a goal that is a fixed point is explained as one, which needs no list of the positions.
const MOST_LISTED: usize = 1 << 21;

impl Explainer<'_> {
    pub(super) fn forcing(&mut self, whole: &Formula, truth: bool, cursor: Cursor) -> Result<()> {
        let Some((control, path)) = forcing_parts(whole) else { return Ok(()) };
        if let Control::Coalition(coalition) = control
            && let Some(fixed_point) = as_fixed_point(coalition, path)
            && self.checker.graph_within(MOST_LISTED)?.is_none()
        {
            return self.plays(&fixed_point, truth, cursor);
        }
        let game = PathGame::new(self.checker, control, path, &cursor.position)?;
        if !self.only_play(&game, truth, cursor.clone())? {
            let (plays, choosers) = unroll(game.product.roots[0], |vertex| self.continuations(&game, *vertex))?;
            self.list_plays(&plays, &choosers, truth, cursor)?;
        }
        Ok(())
    }

    /// If the loser never has a choice, shows the one play in full, and says so.
    fn only_play(&mut self, game: &PathGame, truth: bool, mut cursor: Cursor) -> Result<bool> {
        let (mut labels, mut seen) = (Vec::new(), FxHashMap::default());
        let (mut vertex, mut last) = (game.product.roots[0], cursor.position.clone());
        let again = loop {
            self.checker.limits().check()?;
            if let Some(earlier) = seen.insert(vertex, labels.len()) {
                break Some(earlier);
            }
            let mut continuations = self.continuations(game, vertex)?;
            let Some(Continuation { labels: mut step, claims: next, .. }) = continuations.pop() else { break None };
            if !continuations.is_empty() {
                return Ok(false);
            }
            if let [TransitionLabel::Step(_, moves)] = &step[..] {
                game.arena.game().apply(&last.clone(), moves, &mut last)?;
            }
            labels.append(&mut step);
            vertex = next;
        };
        let rules = self.checker.rules();
        let follows = game.arena.followed().map_or_else(String::new, |it| format!(", which follows `{}`,", it.name));
        if let Some(again) = again {
            let again = shorten_lasso(&mut labels, again);
            let line = format!("it is {truth} of this endless play{}:", follows.trim_end_matches(','));
            self.say(&mut cursor, line)?;
            cursor.indent += 1;
            return self.say(&mut cursor, write_lasso(&labels, again, rules)).map(|()| true);
        }
        let node = game.arena.positions().find(&last).expect("the play keeps to the arena");
        let event = match game.arena.followed().filter(|_| !matches!(game.arena.offers_a_move(node), Ok(true))) {
            Some(strategy) => format!("`{}` offers {} no move", strategy.name, self.player(strategy.player)),
            None if Product::is_settled(vertex) => format!("the path formula is {truth} however play goes on"),
            None => format!("play stays where it is for ever, and the path formula is {truth}"),
        };
        let way =
            if labels.is_empty() { String::new() } else { format!("after `{}`{follows}", write_route(&labels, rules)) };
        let joint = if labels.is_empty() {
            ""
        } else if follows.is_empty() {
            ", "
        } else {
            " "
        };
        self.say(&mut cursor, format!("{way}{joint}{event}"))?;
        cursor.position = last;
        cursor.indent += 1;
        self.state(cursor).map(|()| true)
    }

    /// The steps from a vertex that keep to the winner's strategy.
    fn continuations(&self, game: &PathGame, vertex: Vertex) -> Result<Vec<Continuation<Vertex>>> {
        if Product::is_settled(vertex) {
            return Ok(Vec::new());
        }
        let (parity_game, node) = (&game.product.game, game.product.pairs[vertex as usize].0);
        let kept = |vertex: Vertex| {
            let (winning, successors) = (game.winning_edge(vertex), parity_game.successors(vertex).iter().copied());
            successors.enumerate().filter(move |(edge, _)| winning.is_none_or(|winning| winning == *edge))
        };
        let turn = game.arena.game().turn(game.arena.positions().state(node))?;
        let steps = game.arena.steps_by_edge(self.checker, node)?;
        let mut continuations = Vec::new();
        for (edge, target) in kept(vertex).filter(|_| !steps.is_empty()) {
            let is_choice = !game.arena.is_position(game.arena.edges().of(node)[edge]);
            let picked =
                game.winning_edge(vertex).is_some() || is_choice && game.solution.winner(vertex) == Parity::Odd;
            for (reply, claims) in if is_choice { kept(target).collect() } else { vec![(0, target)] } {
                let labels = vec![TransitionLabel::Step(turn, steps[edge][reply].clone())];
                continuations.push(Continuation { labels, claims, picked });
            }
        }
        Ok(continuations)
    }
}

/// Writes the same endless sequence with fewer labels, and says from which they then repeat. The automaton may need
/// several rounds of a cycle before it comes back to a state.
fn shorten_lasso(labels: &mut Vec<TransitionLabel>, mut again: usize) -> usize {
    let cycle = &labels[again..];
    let is_period =
        |length: &usize| cycle.len().is_multiple_of(*length) && cycle[*length..] == cycle[..cycle.len() - length];
    let period = (1..cycle.len()).find(is_period).unwrap_or(cycle.len());
    labels.truncate(again + period);
    while again > 0 && labels.last() == Some(&labels[again - 1]) {
        labels.pop();
        again -= 1;
    }
    again
}
