//! Backward induction over the components of a graph.

use ludex_diagnostic::Diagnostic;
use ludex_game::graph::{Component, Graph, Position};
use ludex_game::markov::add_scaled;
use ludex_game::{Error, Game, Limits, Player, PlayerSet, Result, Scoring, Turn, payoffs_at};
use ludex_markov::{Objective, Request};
use rustc_hash::FxHashMap;

use super::payoffs::{PayoffId, PayoffTable};
use super::subgraph::Subgraph;
use super::{ENDLESS, Solution, retrograde};
use crate::ties::payoffs_of;
use crate::{Method, Ties};

pub(super) fn solve(game: &dyn Game, graph: &Graph, ties: Ties, limits: &Limits) -> Result<Solution> {
    limits.allow(graph.len() * (size_of::<PayoffId>() + size_of::<u32>()))?;
    let solution = Solution {
        table: PayoffTable::new(game.info().players.len()),
        values: vec![PayoffId::ZERO; graph.len()],
        distances: vec![ENDLESS; graph.len()],
        method: Method::BackwardInduction,
    };
    let mut solver =
        Induction { game, graph, ties, limits, solution, by_winners: FxHashMap::default(), nodes: Vec::new() };
    let solved = graph.successors().backward_pass(limits, |component| match component {
        Component::Single(position) => solver.solve_position(position),
        Component::Cycle(members) => solver.solve_cycle(members),
    });
    solved.map_err(|error| solver.explain(error))?;
    Ok(solver.solution)
}

struct Induction<'a> {
    game: &'a dyn Game,
    graph: &'a Graph,
    ties: Ties,
    limits: &'a Limits,
    solution: Solution,
    by_winners: FxHashMap<PlayerSet, PayoffId>,
    /// Room for [`Subgraph::new`] to number positions.
    nodes: Vec<u32>,
}

impl Induction<'_> {
    fn solve_position(&mut self, position: Position) -> Result<()> {
        let (value, distance) = match self.graph.turn(position) {
            Turn::Player(mover) => self.choose(position, mover)?,
            Turn::Chance => self.average(position)?,
            Turn::End | Turn::Players(_) => (self.score(position)?, 0),
        };
        self.solution.values[position as usize] = value;
        self.solution.distances[position as usize] = distance;
        Ok(())
    }

    fn score(&mut self, end: Position) -> Result<PayoffId> {
        let info = self.game.info();
        let table = &mut self.solution.table;
        if info.scoring == Scoring::Winners {
            let winners = self.graph.winners(end);
            return Ok(*self
                .by_winners
                .entry(winners)
                .or_insert_with(|| table.add(payoffs_of(winners, info.players.len()))));
        }
        Ok(table.add(payoffs_at(self.game, self.graph.state(end))?))
    }

    fn choose(&self, position: Position, mover: Player) -> Result<(PayoffId, u32)> {
        let Solution { table, values, distances, .. } = &self.solution;
        let successors = self.graph.successors().of(position);
        let options = successors.iter().map(|successor| values[*successor as usize]);
        let better = |best, option| {
            if option != best && self.ties.compare(mover, &table[option], &table[best]).is_gt() { option } else { best }
        };
        let mut value = options.reduce(better).unwrap_or(PayoffId::ZERO);
        if self.ties == Ties::First {
            value = self.first_as_good(position, mover, value)?;
        }
        let keeping = successors.iter().filter(|successor| values[**successor as usize] == value);
        let lengths = keeping.map(|successor| distances[*successor as usize].saturating_add(1));
        let distance = if self.ties.delays(mover, &table[value]) { lengths.max() } else { lengths.min() };
        Ok((value, distance.unwrap_or(ENDLESS)))
    }

    /// The value of the first move that pays the mover as `value` does.
    fn first_as_good(&self, position: Position, mover: Player, value: PayoffId) -> Result<PayoffId> {
        let Solution { table, values, .. } = &self.solution;
        let as_good = |option: &PayoffId| table[*option][mover] == table[value][mover];
        let options = self.graph.successors().of(position).iter().map(|successor| values[*successor as usize]);
        if !options.filter(|option| *option != value).any(|option| as_good(&option)) {
            return Ok(value);
        }
        let moves = self.graph.moves(self.game, position)?;
        Ok(moves.iter().map(|(_, successor)| values[*successor as usize]).find(as_good).unwrap_or(value))
    }

    fn average(&mut self, position: Position) -> Result<(PayoffId, u32)> {
        let Solution { table, values, distances, method } = &mut self.solution;
        let mut sum = table[PayoffId::ZERO].to_vec();
        let mut distance = ENDLESS;
        for (successor, probability) in self.graph.lottery(self.game, position)? {
            add_scaled(&mut sum, &probability, &table[values[successor as usize]]);
            distance = distance.min(distances[successor as usize].saturating_add(1));
        }
        if *method == Method::BackwardInduction {
            *method = Method::Expectation;
        }
        Ok((table.add(sum), distance))
    }

    fn solve_cycle(&mut self, members: &[Position]) -> Result<()> {
        let component = Subgraph::new(self.game, self.graph, members, &mut self.nodes, self.limits)?;
        let Solution { table, values, distances, method } = &mut self.solution;
        let exits: Vec<_> = component.exits().iter().map(|exit| values[*exit as usize]).collect();
        let found = if component.turns.contains(&Turn::Chance) {
            *method = Method::StrategyIteration;
            let process = component.process(table[PayoffId::ZERO].len(), exits.iter().map(|exit| &table[*exit]))?;
            let ties = if self.ties == Ties::First { Ties::Pessimistic } else { self.ties };
            let objective = Objective::of_players(&process, ties.preferred());
            let request = Request { everywhere: true, ..Request::new(&objective, &[]) };
            let values = |found: ludex_markov::Solution| {
                component.members().map(|member| Ok(table.add(found.require_exact(member)?))).collect::<Result<_>>()
            };
            ludex_markov::solve(&process, request, self.limits)?.ok().map(values).transpose()?
        } else {
            if *method != Method::StrategyIteration {
                *method = Method::Retrograde;
            }
            retrograde::solve(&component, &exits, table, self.ties, self.limits)?
        };
        let entry = members.iter().min().map_or(&[][..], |entry| self.graph.state(*entry));
        let found = found.ok_or_else(|| ill_defined(OPPOSED).in_state(entry, None))?;
        members.iter().zip(found).for_each(|(member, value)| values[*member as usize] = value);
        component.measure(values, distances, |mover, value| self.ties.delays(mover, &table[value]), self.limits)?;
        if self.ties == Ties::First { self.check_first(members) } else { Ok(()) }
    }

    /// A cycle is solved with pessimistic ties. Under [`Ties::First`], this fails unless that gave the same values.
    fn check_first(&self, members: &[Position]) -> Result<()> {
        for &member in members {
            let value = self.solution.values[member as usize];
            if let Turn::Player(mover) = self.graph.turn(member)
                && self.first_as_good(member, mover, value)? != value
            {
                return Err(ill_defined(TIED).in_state(self.graph.state(member), None));
            }
        }
        Ok(())
    }

    /// Adds the play to a fault.
    fn explain(&self, error: Error) -> Error {
        let failed = error.state().and_then(|state| self.graph.find(state)).filter(|_| self.graph.roots().len() == 1);
        match failed.map(|failed| self.graph.play_along(self.game, &self.graph.path_to(failed))) {
            Some(Ok(play)) => error.after(play),
            _ => error,
        }
    }
}

const OPPOSED: &str = "what each player should do there depends on what the others would do later on the same cycle, and \
                       their interests are not opposed; a bound on the length of play gives the game a value";
const TIED: &str = "a player there is indifferent between moves that pay the others differently; on a cycle, use \
                    `ties = pessimistic` or `ties = optimistic`";

fn ill_defined(reason: &str) -> Error {
    Diagnostic::error("backward induction gives no value to a cycle of positions in this game").note(reason).into()
}
