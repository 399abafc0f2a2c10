//! Backward induction where only simultaneous moves are hidden, with a matrix, the *stage game*, at each position.
//!
//! Every position starts a subgame, so the work grows with the positions and not with the far larger tree of plays.

use std::sync::Arc;

use ludex_game::formula::Behaviour;
use ludex_game::graph::{Graph, Position};
use ludex_game::information::Tree;
use ludex_game::markov::add_scaled;
use ludex_game::{
    Actor, Game, Information, Ledger, Limits, Move, Player, Rational, Result, Steps, Turn, probabilities,
};
use rustc_hash::FxHashMap;

use crate::naming::{SetName, name_positions};
use crate::nash::{Concept, Ending, NashMethod, NashOptions, SearchRecord, nash};
use crate::normal_form::matrix_table;
use crate::scalar::{argmax, indicator};
use crate::stationary;

/// Equilibria are sought on positions if the tree has more nodes than this, and so many times more information sets
/// than the positions have.
const MAX_TREE_NODES: f64 = 1e6;
const LEAST_SAVING: f64 = 2.0;

/// The most positions for which an equilibrium is listed.
const MAX_POSITIONS: usize = 1 << 20;

/// A subgame-perfect equilibrium whose moves depend only on the position.
pub struct StageGames {
    graph: Graph,
    /// What each player gets from the start.
    value: Vec<Rational>,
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

/// The players who move at a position, how many moves each has, and what each step is worth. If nobody moves, there is
/// one cell.
pub(crate) struct StageGame {
    movers: Vec<Player>,
    sizes: Vec<usize>,
    cells: Vec<Vec<Rational>>,
}

impl StageGames {
    /// One exact equilibrium of a game whose tree is too large for [`nash`] because its plays merge, or go round
    /// cycles under a discount. There is none for any other game, if all pure equilibria are wanted, or if a stage game yields no exact equilibrium of the wanted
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
        let stage_options = NashOptions { pure: options.pure, one: true, ..NashOptions::default() };
        let Some(graph) = Graph::explore_within(game, from, MAX_POSITIONS, limits)? else { return Ok(None) };
        let is_endless = graph.successors().has_cycle(limits)?;
        // Building the tree reports a cycle without a discount in its own words.
        if if is_endless { Ledger::of(game)?.discount().is_one() } else { !is_better_than_tree(&graph, limits)? } {
            return Ok(None);
        }
        let graph = Graph::explore_in_order(game, from, limits)?;
        let (solved, method) = match is_endless {
            true => (Some(stationary::search(game, graph, stage_options, limits)?), NashMethod::StationaryIteration),
            false => (StageGames::induce(game, graph, stage_options, limits)?, NashMethod::BackwardInduction),
        };
        let mut record = SearchRecord::default();
        record.add(method, Ending::at_one(options.one));
        Ok(solved.map(|solved| (solved, record)))
    }

    /// Backward induction, unless some stage game yields no exact equilibrium.
    fn induce(game: &dyn Game, graph: Graph, options: NashOptions, limits: &Limits) -> Result<Option<StageGames>> {
        let mut values = vec![Vec::new(); graph.len()];
        let mut profile = vec![Vec::new(); graph.len()];
        for position in graph.successors().backward_order(limits, |_| unreachable!("the tree is finite"))? {
            limits.check()?;
            let stage = StageGame::at(game, &graph, position, &values)?;
            let Some(mixtures) = stage.equilibrium(options, limits)? else { return Ok(None) };
            values[position as usize] = stage.worth(&mixtures);
            profile[position as usize] = mixtures;
        }
        StageGames::new(game, graph, &profile, limits).map(Some)
    }

    /// `profile` has the probabilities of all movers' moves at each position, end to end.
    pub(crate) fn new(game: &dyn Game, graph: Graph, profile: &[Vec<Rational>], limits: &Limits) -> Result<StageGames> {
        let mut offers = FxHashMap::default();
        for (position, mixtures) in graph.positions().zip(profile) {
            let mut mixtures = mixtures.iter().cloned();
            for mover in graph.turn(position).players().iter() {
                let moves = moves_of(game, graph.state(position), Actor::Player(mover))?;
                let played = moves.into_iter().zip(&mut mixtures).filter(|(_, probability)| !probability.is_zero());
                offers.insert((position, mover), played.collect());
            }
        }
        let (chain, start) = stationary::chain(game, &graph, profile)?;
        let value = stationary::evaluate(&chain, start, false, limits)?.require_exact(start)?;
        Ok(StageGames { graph, value, offers })
    }

    pub fn value(&self) -> Vec<Rational> {
        self.value.clone()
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

impl StageGame {
    /// `values` say what each later position is worth, with what follows the players' next step discounted once more if
    /// it is chance's.
    pub fn at(game: &dyn Game, graph: &Graph, position: Position, values: &[Vec<Rational>]) -> Result<StageGame> {
        let (state, turn, ledger) = (graph.state(position), graph.turn(position), Ledger::of(game)?);
        let moves = turn.actors().map(|actor| moves_of(game, state, actor)).collect::<Result<Vec<_>>>()?;
        let successors = graph.successors().of(position);
        let mut cells: Vec<_> = successors.iter().map(|next| values[*next as usize].clone()).collect();
        if ledger.earns() {
            let mut steps = Steps::default();
            game.steps(state, &mut steps)?;
            for ((cell, next), (step, _)) in cells.iter_mut().zip(successors).zip(steps.iter()) {
                let factor = if graph.turn(*next).players().is_empty() { Rational::ONE } else { ledger.discount() };
                let later = std::mem::replace(cell, ledger.earned(state, step)?);
                add_scaled(cell, &factor, &later);
            }
        }
        let stage =
            StageGame { movers: turn.players().iter().collect(), sizes: moves.iter().map(Vec::len).collect(), cells };
        let fixed = match turn {
            Turn::End => ledger.final_payoffs(state)?,
            Turn::Chance => stage.average(&probabilities(game, state, &moves[0])?),
            _ => return Ok(stage),
        };
        Ok(StageGame { movers: Vec::new(), sizes: Vec::new(), cells: vec![fixed] })
    }

    fn average(&self, probabilities: &[Rational]) -> Vec<Rational> {
        let mut average = vec![Rational::ZERO; self.cells[0].len()];
        probabilities
            .iter()
            .zip(&self.cells)
            .for_each(|(probability, cell)| add_scaled(&mut average, probability, cell));
        average
    }

    /// What each player gets, given the probabilities of all movers' moves end to end.
    pub fn worth(&self, mixtures: &[Rational]) -> Vec<Rational> {
        self.average(&joint(&self.sizes, mixtures))
    }

    /// Whether no mover gains by leaving their mixture.
    pub fn is_equilibrium(&self, mixtures: &[Rational]) -> bool {
        let (worth, mut first) = (self.worth(mixtures), 0);
        self.movers.iter().zip(&self.sizes).all(|(&mover, &size)| {
            let own = first..first + size;
            first += size;
            own.clone().all(|chosen| {
                let mut deviation = mixtures.to_vec();
                own.clone().for_each(|place| deviation[place] = indicator(place == chosen));
                self.worth(&deviation)[mover] <= worth[mover]
            })
        })
    }

    /// The mixtures of an exact equilibrium, if one is found. A player who moves alone takes her first best move.
    pub fn equilibrium(&self, options: NashOptions, limits: &Limits) -> Result<Option<Vec<Rational>>> {
        match self.movers[..] {
            [] => return Ok(Some(Vec::new())),
            [mover] => {
                let best = argmax(&Vec::from_iter(self.cells.iter().map(|cell| &cell[mover])));
                return Ok(Some((0..self.cells.len()).map(|step| indicator(step == best)).collect()));
            }
            _ => {}
        }
        let numbers = |count: usize| Vec::from_iter((0..count).map(|number| number.to_string()));
        let cells = self.cells.iter().map(|cell| self.movers.iter().map(|&mover| cell[mover].clone()).collect());
        let table = matrix_table(numbers(self.movers.len()), self.sizes.iter().map(|&size| numbers(size)), cells);
        let tree = Tree::new(&table, table.start(), limits)?;
        for options in [options, NashOptions { pure: true, ..options }] {
            if let Some(found) = nash(&tree, options, limits)?.list.pop().filter(|found| found.error.is_zero()) {
                return Ok(Some(found.profile));
            }
        }
        Ok(None)
    }
}

/// The probability of each step, when movers with so many moves each have these mixtures, which are laid end to end.
pub(crate) fn joint(sizes: &[usize], mut mixtures: &[Rational]) -> Vec<Rational> {
    sizes.iter().fold(vec![Rational::ONE], |lottery, size| {
        let mixture = mixtures.split_off(..*size).expect("each mover has a mixture");
        lottery.iter().flat_map(|before| mixture.iter().map(move |own| before * own)).collect()
    })
}

/// Whether a game without cycles has a large tree that holds many copies of its positions.
fn is_better_than_tree(graph: &Graph, limits: &Limits) -> Result<bool> {
    let movers = |position| graph.turn(position).players().len() as f64;
    let nodes_and_sets = |position, later: &[&[f64; 2]]| {
        Ok(later.iter().fold([1.0, movers(position)], |[nodes, sets], below| [nodes + below[0], sets + below[1]]))
    };
    let [nodes, sets] =
        graph.successors().backward_values(limits, nodes_and_sets, |_| unreachable!("there is no cycle"))?[0];
    Ok(nodes > MAX_TREE_NODES && sets > LEAST_SAVING * graph.positions().map(movers).sum::<f64>())
}

pub(crate) fn moves_of(game: &dyn Game, state: &[u64], actor: Actor) -> Result<Vec<Move>> {
    let mut moves = Vec::new();
    game.moves(state, actor, &mut moves).map(|()| moves)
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
