//! Backward induction where only simultaneous moves are hidden, with a matrix, the *stage game*, at each position.
//!
//! Every position starts a subgame, so the work grows with the positions and not with the far larger tree of plays.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::Behaviour;
use ludex_game::graph::{Graph, Position};
use ludex_game::information::Tree;
use ludex_game::markov::add_scaled;
use ludex_game::{
    Actor, Error, Game, Information, Limits, Move, Player, Rational, Result, Steps, Turn, payoffs_at, probabilities,
};
use rustc_hash::FxHashMap;

use crate::constant_sum::require_opposed;
use crate::naming::{SetName, name_positions};
use crate::nash::{Concept, Ending, NashMethod, NashOptions, SearchRecord, nash};
use crate::normal_form::matrix_table;
use crate::saddle::{mixed_saddle, pure_saddle};
use crate::scalar::{argmax, indicator, sum};

/// Equilibria are sought on positions if the tree has more nodes than this, and so many times more information sets
/// than the positions have.
const MAX_TREE_NODES: f64 = 1e6;
const LEAST_SAVING: f64 = 2.0;

/// The most positions for which an equilibrium is listed.
const MAX_POSITIONS: usize = 1 << 20;

/// A subgame-perfect equilibrium whose moves depend only on the position.
pub struct StageGames {
    graph: Graph,
    /// What each player gets from each position.
    values: Vec<Vec<Rational>>,
    offers: FxHashMap<(Position, Player), Vec<(Move, Rational)>>,
}

/// A player's legal moves at a position, and their probabilities.
pub struct PositionalChoice {
    pub player: Player,
    pub name: SetName,
    pub moves: Vec<Move>,
    pub probabilities: Vec<Rational>,
    /// Whether the equilibrium leads there.
    pub is_reached: bool,
}

/// The players who move at a position, how many moves each has, and the values after each step.
struct StageGame<'a> {
    movers: Vec<Player>,
    sizes: Vec<usize>,
    cells: &'a [&'a Vec<Rational>],
}

/// Each player's payoff, and the probabilities of all movers' moves, end to end.
type StageSolution = (Vec<Rational>, Vec<Rational>);

impl StageGames {
    /// Optimal play in a game of two players with a constant sum.
    pub fn solve(game: &dyn Game, from: &[u64], limits: &Limits) -> Result<StageGames> {
        let players = game.info().players.len();
        require_opposed(players, std::iter::empty())?;
        let graph = Graph::explore_in_order(game, from, limits)?;
        let mut first_end = None;
        for end in graph.positions().filter(|&position| graph.turn(position) == Turn::End) {
            limits.check()?;
            let payoffs = payoffs_at(game, graph.state(end))?;
            let first = first_end.get_or_insert_with(|| payoffs.clone());
            require_opposed(players, [&first[..], &payoffs].into_iter())?;
        }
        let total = sum(first_end.iter().flatten());
        let mut saddles = FxHashMap::default();
        StageGames::induce(game, graph, limits, |stage| {
            let key = (Vec::from_iter(stage.cells.iter().map(|cell| cell[0].clone())), stage.sizes[1]);
            let (value, strategies) = match pure_saddle(&key.0, key.1).or_else(|| saddles.get(&key).cloned()) {
                Some(saddle) => saddle,
                None => {
                    let saddle = mixed_saddle(&key.0, key.1, limits)?;
                    saddles.entry(key).or_insert(saddle).clone()
                }
            };
            Ok((vec![value.clone(), &total - value], strategies.concat()))
        })
    }

    /// One exact equilibrium of a game whose tree is too large for [`nash`] because its plays merge. There is none for
    /// any other game, if all pure equilibria are wanted, or if a stage game yields no exact equilibrium of the wanted
    /// kind.
    pub fn in_place_of_tree(
        game: &dyn Game,
        from: &[u64],
        options: NashOptions,
        limits: &Limits,
    ) -> Result<Option<(StageGames, SearchRecord)>> {
        let wants_all_pure = options.pure && !options.one && !options.subgame_perfect;
        let is_plain = options.concept == Concept::Nash && !options.symmetric;
        if game.info().information != Information::Perfect || wants_all_pure || !is_plain {
            return Ok(None);
        }
        if !is_better_than_tree(game, from, limits)? {
            return Ok(None);
        }
        let graph = Graph::explore_in_order(game, from, limits)?;
        let mut is_exact = true;
        let stage_options = NashOptions { pure: options.pure, one: true, ..NashOptions::default() };
        let solved = StageGames::induce(game, graph, limits, |stage| {
            let solution = if is_exact { stage.exact_equilibrium(stage_options, limits)? } else { None };
            is_exact = solution.is_some();
            Ok(solution.unwrap_or_else(|| (stage.cells[0].clone(), Vec::new())))
        })?;
        let mut record = SearchRecord::default();
        record.add(NashMethod::BackwardInduction, Ending::at_one(options.one));
        Ok(is_exact.then_some((solved, record)))
    }

    /// `solve_simultaneous` solves the stage games that have several movers.
    fn induce(
        game: &dyn Game,
        graph: Graph,
        limits: &Limits,
        mut solve_simultaneous: impl FnMut(&StageGame) -> Result<StageSolution>,
    ) -> Result<StageGames> {
        let mut offers = FxHashMap::default();
        let value_at = |position, cells: &[&Vec<Rational>]| {
            let state = graph.state(position);
            let turn = graph.turn(position);
            let moves = turn.actors().map(|actor| moves_of(game, state, actor)).collect::<Result<Vec<_>>>()?;
            let movers = Vec::from_iter(turn.players().iter());
            let stage = StageGame { movers, sizes: moves.iter().map(Vec::len).collect(), cells };
            let (value, profile) = match (turn, &stage.movers[..]) {
                (Turn::End, _) => return payoffs_at(game, state),
                (Turn::Chance, _) => return Ok(stage.average(&probabilities(game, state, &moves[0])?)),
                (_, &[mover]) => stage.first_best(mover),
                _ => solve_simultaneous(&stage)?,
            };
            let mut profile = profile.into_iter();
            for (&mover, moves) in stage.movers.iter().zip(moves) {
                let played = moves.into_iter().zip(&mut profile).filter(|(_, probability)| !probability.is_zero());
                offers.insert((position, mover), played.collect());
            }
            Ok(value)
        };
        let values = graph.successors().backward_values(limits, value_at, |cycle| cyclic(game, &graph, cycle[0]))?;
        Ok(StageGames { graph, values, offers })
    }

    pub fn value(&self) -> Vec<Rational> {
        self.values[0].clone()
    }

    /// The moves that keep the value, if one player alone is on turn at the start.
    pub fn best_moves(&self, game: &dyn Game) -> Result<Vec<Move>> {
        let Turn::Player(player) = self.graph.turn(0) else { return Ok(Vec::new()) };
        let steps = self.graph.moves(game, 0)?.into_iter();
        Ok(steps
            .filter(|(_, next)| self.values[*next as usize][player] == self.values[0][player])
            .map(|(own, _)| own)
            .collect())
    }

    /// Every choice that a player makes at a position, in the order of the positions.
    pub fn choices(&self, game: &dyn Game, limits: &Limits) -> Result<Vec<PositionalChoice>> {
        let mut choices = Vec::new();
        let reached = self.reached(game, limits)?;
        for (position, name) in self.graph.positions().zip(name_positions(game, &self.graph, limits)?) {
            limits.check()?;
            for player in self.graph.turn(position).players().iter() {
                let played = &self.offers[&(position, player)];
                let probability = |own| played.iter().find(|offer| offer.0 == own).map(|offer| offer.1.clone());
                let moves = moves_of(game, self.graph.state(position), Actor::Player(player))?;
                let probabilities = moves.iter().map(|&own| probability(own).unwrap_or_default()).collect();
                choices.push(PositionalChoice {
                    player,
                    name: name.clone(),
                    moves,
                    probabilities,
                    is_reached: reached[position as usize],
                });
            }
        }
        Ok(choices)
    }

    /// Whether the equilibrium leads to each position.
    fn reached(&self, game: &dyn Game, limits: &Limits) -> Result<Vec<bool>> {
        let mut reached = vec![false; self.graph.len()];
        let mut pending = vec![0];
        let mut steps = Steps::default();
        while let Some(position) = pending.pop() {
            limits.check()?;
            if !std::mem::replace(&mut reached[position as usize], true) {
                game.steps(self.graph.state(position), &mut steps)?;
                let is_played = |(player, made)| self.offers[&(position, player)].iter().any(|(own, _)| own == made);
                let taken = steps.iter().filter(|(step, _)| steps.turn.players().iter().zip(*step).all(is_played));
                pending.extend(taken.filter_map(|(_, next)| self.graph.find(next)));
            }
        }
        Ok(reached)
    }

    pub fn behaviour(self: &Arc<StageGames>, player: Player) -> Arc<dyn Behaviour + Send + Sync> {
        Arc::new(PositionalStrategy { stages: self.clone(), player })
    }
}

impl StageGame<'_> {
    fn average(&self, probabilities: &[Rational]) -> Vec<Rational> {
        let mut average = vec![Rational::ZERO; self.cells[0].len()];
        probabilities
            .iter()
            .zip(self.cells)
            .for_each(|(probability, cell)| add_scaled(&mut average, probability, cell));
        average
    }

    fn first_best(&self, mover: Player) -> StageSolution {
        let best = argmax(&Vec::from_iter(self.cells.iter().map(|cell| &cell[mover])));
        (self.cells[best].clone(), (0..self.cells.len()).map(|step| indicator(step == best)).collect())
    }

    fn exact_equilibrium(&self, options: NashOptions, limits: &Limits) -> Result<Option<StageSolution>> {
        let numbers = |count: usize| Vec::from_iter((0..count).map(|number| number.to_string()));
        let cells = self.cells.iter().map(|cell| self.movers.iter().map(|&mover| cell[mover].clone()).collect());
        let table = matrix_table(numbers(self.movers.len()), self.sizes.iter().map(|&size| numbers(size)), cells);
        let tree = Tree::new(&table, table.start(), limits)?;
        for options in [options, NashOptions { pure: true, ..options }] {
            if let Some(found) = nash(&tree, options, limits)?.list.pop().filter(|found| found.error.is_zero()) {
                let mut lottery = vec![Rational::ONE];
                for mixture in tree.sets().iter().map(|set| &found.profile[set.actions.clone()]) {
                    lottery = lottery.iter().flat_map(|before| mixture.iter().map(move |own| before * own)).collect();
                }
                return Ok(Some((self.average(&lottery), found.profile)));
            }
        }
        Ok(None)
    }
}

/// Whether the game has few positions and no cycle, but a large tree that has many copies of them.
fn is_better_than_tree(game: &dyn Game, from: &[u64], limits: &Limits) -> Result<bool> {
    let Some(graph) = Graph::explore_within(game, from, MAX_POSITIONS, limits)? else { return Ok(false) };
    let movers = |position| graph.turn(position).players().len() as f64;
    let nodes_and_sets = |position, later: &[&[f64; 2]]| {
        Ok(later.iter().fold([1.0, movers(position)], |[nodes, sets], below| [nodes + below[0], sets + below[1]]))
    };
    let sizes = graph.successors().backward_values(limits, nodes_and_sets, |cycle| cyclic(game, &graph, cycle[0]));
    // Building the tree reports a cycle in its own words.
    let Ok(&[[nodes, sets], ..]) = sizes.as_deref() else { return limits.check().map(|()| false) };
    Ok(nodes > MAX_TREE_NODES && sets > LEAST_SAVING * graph.positions().map(movers).sum::<f64>())
}

fn moves_of(game: &dyn Game, state: &[u64], actor: Actor) -> Result<Vec<Move>> {
    let mut moves = Vec::new();
    game.moves(state, actor, &mut moves).map(|()| moves)
}

fn cyclic(game: &dyn Game, graph: &Graph, position: Position) -> Error {
    let play = graph.play_along(game, &graph.path_to(position)).unwrap_or_default();
    Diagnostic::error("a game with simultaneous moves cannot be solved exactly if a position can come round again")
        .note(format!("the position after `{}` lies on a cycle", play.write(game, graph.state(0))))
        .note("its value may be irrational: bound the length of play, for instance by counting rounds in a variable")
        .into()
}

struct PositionalStrategy {
    stages: Arc<StageGames>,
    player: Player,
}

impl Behaviour for PositionalStrategy {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        let known = self.stages.graph.find(position).and_then(|at| self.stages.offers.get(&(at, self.player)));
        offers.extend(known.into_iter().flatten().cloned());
        Ok(())
    }
}
