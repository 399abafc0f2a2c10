//! Constant-sum games in which only simultaneous moves are hidden, solved backwards with a matrix at each position.
//!
//! Every position starts a subgame, so the work grows with the positions and not with the far larger tree of plays.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::Behaviour;
use ludex_game::graph::{Components, Graph, Position};
use ludex_game::{Actor, Error, Game, Limits, Move, Player, Rational, Result, Turn};
use rustc_hash::FxHashMap;

use crate::constant_sum::require_opposed;
use crate::linear::{Sparse, maximise_in_cone};
use crate::nash::unverified;
use crate::scalar::{Scalar, argmax, indicator, sum};

/// The value of a matrix to the row player, and both players' probabilities.
type Saddle = (Rational, [Vec<Rational>; 2]);

pub struct StageGames {
    graph: Graph,
    /// What the payoffs add up to, and what the first player gets from each position.
    total: Rational,
    values: Vec<Rational>,
    offers: FxHashMap<(Position, Player), Vec<(Move, Rational)>>,
}

impl StageGames {
    pub fn solve(game: &dyn Game, from: &[u64], limits: &Limits) -> Result<StageGames> {
        let players = game.info().players.len();
        require_opposed(players, std::iter::empty())?;
        let graph = Graph::explore_in_order(game, from, limits)?;
        let (mut values, mut first_end) = (vec![Rational::ZERO; graph.len()], None);
        for end in graph.positions().filter(|&position| graph.turn(position) == Turn::End) {
            limits.check()?;
            let mut payoffs = vec![Rational::ZERO; players];
            game.payoffs(graph.state(end), &mut payoffs)?;
            let first = first_end.get_or_insert_with(|| payoffs.clone());
            require_opposed(players, [&first[..], &payoffs].into_iter())?;
            values[end as usize] = payoffs.swap_remove(0);
        }
        let components = Components::of(graph.successors(), limits)?;
        let total = sum(first_end.iter().flatten());
        let mut stages = StageGames { graph, total, values, offers: FxHashMap::default() };
        let task = limits.begin("solving", "positions", Some(stages.values.len() as u64));
        let mut saddles = FxHashMap::default();
        for component in components.iter() {
            if stages.graph.successors().is_cycle(component) {
                return Err(stages.cyclic(game, component[0]));
            }
            stages.settle(game, component[0], &mut saddles, limits)?;
            task.advance(1);
        }
        Ok(stages)
    }

    fn cyclic(&self, game: &dyn Game, position: Position) -> Error {
        let play = self.graph.play_along(game, &self.graph.path_to(position)).unwrap_or_default();
        Diagnostic::error("a game with simultaneous moves cannot be solved exactly if a position can come round again")
            .note(format!("the position after `{}` lies on a cycle", play.write(game, self.graph.state(0))))
            .note(
                "its value may be irrational: bound the length of play, for instance by counting rounds in a variable",
            )
            .into()
    }

    /// Finds the value and the play at a position whose successors have theirs.
    fn settle(
        &mut self,
        game: &dyn Game,
        position: Position,
        saddles: &mut FxHashMap<(Vec<Rational>, usize), Saddle>,
        limits: &Limits,
    ) -> Result<()> {
        limits.check()?;
        let (state, turn) = (self.graph.state(position), self.graph.turn(position));
        let cells = self.graph.successors().of(position).iter().map(|&next| self.values[next as usize].clone());
        let (cells, mut moves): (Vec<_>, _) = (cells.collect(), [Vec::new(), Vec::new()]);
        for actor in turn.actors() {
            game.moves(state, actor, &mut moves[usize::from(actor == Actor::Player(1))])?;
        }
        if turn == Turn::Chance {
            let weights = moves[0].iter().map(|&own| game.weight(state, own)).collect::<Result<Vec<_>>>()?;
            self.values[position as usize] = dot(&weights, cells.iter()) / sum(&weights);
        } else if turn != Turn::End {
            let key = (cells, moves[1].len().max(1));
            let (value, probabilities) = match pure_saddle(&key.0, key.1).or_else(|| saddles.get(&key).cloned()) {
                Some(saddle) => saddle,
                None => {
                    let saddle = mixed_saddle(&key.0, key.1, limits)?;
                    saddles.entry(key).or_insert(saddle).clone()
                }
            };
            self.values[position as usize] = value;
            for (player, (moves, probabilities)) in moves.into_iter().zip(probabilities).enumerate() {
                let offers = moves.into_iter().zip(probabilities).filter(|(_, probabilities)| !probabilities.is_zero());
                self.offers.insert((position, player), offers.collect());
            }
        }
        Ok(())
    }

    pub fn value(&self) -> Vec<Rational> {
        vec![self.values[0].clone(), &self.total - &self.values[0]]
    }

    /// The moves that keep the value, if one player alone is on turn at the start.
    pub fn best_moves(&self, game: &dyn Game) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        if let Turn::Player(player) = self.graph.turn(0) {
            game.moves(self.graph.state(0), Actor::Player(player), &mut moves)?;
        }
        let results = moves.into_iter().zip(self.graph.successors().of(0));
        Ok(results.filter(|(_, next)| self.values[**next as usize] == self.values[0]).map(|(own, _)| own).collect())
    }

    pub fn behaviour(self: &Arc<StageGames>, player: Player) -> Arc<dyn Behaviour + Send + Sync> {
        Arc::new(OptimalStrategy { stages: self.clone(), player })
    }
}

struct OptimalStrategy {
    stages: Arc<StageGames>,
    player: Player,
}

impl Behaviour for OptimalStrategy {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let known = self.stages.graph.find(position).and_then(|at| self.stages.offers.get(&(at, self.player)));
        offers.extend(known.into_iter().flatten().cloned());
        Ok(())
    }
}

fn dot<'a>(weights: &[Rational], values: impl Iterator<Item = &'a Rational>) -> Rational {
    weights.iter().zip(values).fold(Rational::ZERO, |total, (weight, value)| total + weight.times(value))
}

fn column(cells: &[Rational], width: usize, column: usize) -> impl Iterator<Item = &Rational> {
    cells[column..].iter().step_by(width)
}

fn pure_saddle(cells: &[Rational], width: usize) -> Option<Saddle> {
    let floors: Vec<_> = cells.chunks(width).map(|row| row.iter().min()).collect();
    let row = argmax(&floors);
    let own = (0..width).find(|&own| column(cells, width, own).max() == floors[row])?;
    let only = |chosen, count| (0..count).map(|place| indicator(place == chosen)).collect();
    Some((floors[row]?.clone(), [only(row, floors.len()), only(own, width)]))
}

/// With the payoffs raised above zero, the row player maximises a floor under all columns. The prices are the other's
/// strategy.
fn mixed_saddle(cells: &[Rational], width: usize, limits: &Limits) -> Result<Saddle> {
    let below = cells.iter().min().cloned().unwrap_or_default() - Rational::ONE;
    let rows = cells.chunks(width).map(|row| row.iter().map(|cell| &below - cell).chain([Rational::ONE]));
    let mut columns: Vec<Sparse<Rational>> = rows.map(|row| row.enumerate().collect()).collect();
    let mut costs = vec![Rational::ZERO; columns.len()];
    columns.push((0..width).map(|own| (own, Rational::ONE)).collect());
    costs.push(Rational::ONE);
    let mut optimum = maximise_in_cone(columns, costs, width, limits)?;
    let value = optimum.values.pop().unwrap_or_default() + below;
    optimum.prices.pop();
    let secures = (0..width).all(|own| dot(&optimum.values, column(cells, width, own)) >= value);
    let concedes = cells.chunks(width).all(|row| dot(&optimum.prices, row.iter()) <= value);
    if secures && concedes { Ok((value, [optimum.values, optimum.prices])) } else { Err(unverified()) }
}
