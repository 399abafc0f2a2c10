//! What is left of a game when all players, or all but one, follow their strategies: a Markov decision process.

use std::ops::Range;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::Behaviour;
use ludex_game::graph::{Adjacency, Components, Position, StateSet};
use ludex_game::{Actor, Error, Game, Limits, Move, Player, Rational, Result, Steps};
use ludex_logic::BoundStrategy;
use rustc_hash::FxHashMap;

use crate::equations::{Row, solve_chain};

pub struct DecisionProcess<'a> {
    limits: &'a Limits,
    /// The roots come first.
    pub positions: StateSet,
    /// The targets of each position's options, one option after another.
    edges: Adjacency,
    chances: Vec<Rational>,
    options: Vec<Action>,
    /// Where each position's options start, and then where the last one's end.
    starts: Vec<u32>,
}

/// A move of the free player, or the only way on where they have none.
pub struct Action {
    pub made: Option<Move>,
    edges: Range<u32>,
}

impl<'a> DecisionProcess<'a> {
    /// Explores from the states laid end to end in `roots`. `profile` has a strategy for each player, in order.
    pub fn explore(
        game: &dyn Game,
        profile: &[BoundStrategy<'_>],
        free: Option<Player>,
        roots: &[u64],
        limits: &'a Limits,
    ) -> Result<DecisionProcess<'a>> {
        let mut positions = StateSet::new(game.info().words());
        roots.chunks_exact(game.info().words()).try_for_each(|root| positions.insert(root).map(drop))?;

        let mut process = DecisionProcess {
            limits,
            positions,
            edges: Adjacency::default(),
            chances: Vec::new(),
            options: Vec::new(),
            starts: vec![0],
        };
        let mut steps = Steps::default();
        while process.edges.len() < process.positions.len() {
            limits.check()?;
            let position = process.positions.state(process.edges.len() as Position).to_vec();
            game.steps(&position, &mut steps)?;
            let odds = steps.turn.actors().map(|actor| match actor {
                Actor::Player(player) if Some(player) == free => Ok(None),
                _ => odds_of(game, profile, actor, &position, &steps).map(Some),
            });
            process.add(&steps, &odds.collect::<Result<Vec<_>>>()?)?;
        }
        Ok(process)
    }

    /// Adds the next position. `odds` has each actor's chance of making each move, or nothing for the free player.
    fn add(&mut self, steps: &Steps, odds: &[Option<FxHashMap<Move, Rational>>]) -> Result<()> {
        let free = odds.iter().position(Option::is_none);
        let mut ways = Vec::new();
        for (step, successor) in steps.iter() {
            let mut parts = odds.iter().zip(step).filter_map(|(odds, made)| Some(odds.as_ref()?.get(made)));
            if let Some(chance) = parts.try_fold(Rational::ONE, |chance, part| Some(chance * part?)) {
                ways.push((free.map(|place| step[place]), self.positions.insert(successor)?.0, chance));
            }
        }
        ways.sort_by_key(|(made, ..)| *made);
        let mut first = self.edges.edges() as u32;
        for option in ways.chunk_by(|left, right| left.0 == right.0) {
            self.options.push(Action { made: option[0].0, edges: first..first + option.len() as u32 });
            first += option.len() as u32;
        }
        self.starts.push(self.options.len() as u32);
        self.edges.push(ways.iter().map(|(_, target, _)| *target))?;
        self.chances.extend(ways.into_iter().map(|(.., chance)| chance));
        Ok(())
    }

    pub fn options(&self, position: Position) -> &[Action] {
        &self.options[self.starts[position as usize] as usize..self.starts[position as usize + 1] as usize]
    }

    /// The positions that an option leads to, with their chances.
    pub fn outcomes(&self, position: Position, option: &Action) -> impl Iterator<Item = (Position, &Rational)> {
        let first = self.edges.range(position).start;
        let targets = self.edges.of(position);
        option.edges.clone().map(move |edge| (targets[edge as usize - first], &self.chances[edge as usize]))
    }

    pub fn worth(&self, position: Position, option: &Action, values: &[Rational]) -> Rational {
        let outcomes = self.outcomes(position, option);
        outcomes.fold(Rational::ZERO, |sum, (target, chance)| sum + chance * &values[target as usize])
    }

    /// The most that can be expected from each position, given what the ends pay. An endless play pays 0.
    pub fn values(&self, pay: &dyn Fn(&[u64]) -> Result<Rational>) -> Result<Vec<Rational>> {
        Ok(self.optimum(pay)?.0)
    }

    /// Those values, and the moves that attain them. On a cycle, a move that merely keeps the value need not.
    pub fn optimum(&self, pay: &dyn Fn(&[u64]) -> Result<Rational>) -> Result<(Vec<Rational>, Vec<Option<Move>>)> {
        let mut values = vec![Rational::ZERO; self.positions.len()];
        let mut moves = vec![None; self.positions.len()];
        for component in Components::of(&self.edges, self.limits)?.iter() {
            self.limits.check()?;
            if self.edges.is_cycle(component) {
                for (&position, chosen) in component.iter().zip(self.improve(component, &mut values)?) {
                    let chosen = chosen.or_else(|| Some(self.greedy(position, &values)?.1));
                    moves[position as usize] = chosen.and_then(|option| option.made);
                }
                continue;
            }
            let position = component[0];
            (values[position as usize], moves[position as usize]) = match self.greedy(position, &values) {
                Some((worth, option)) => (worth, option.made),
                None => (pay(self.positions.state(position))?, None),
            };
        }
        Ok((values, moves))
    }

    /// The first of the options that are worth most.
    fn greedy(&self, position: Position, values: &[Rational]) -> Option<(Rational, &Action)> {
        let valued = self.options(position).iter().map(|option| (self.worth(position, option, values), option));
        valued.rev().max_by(|left, right| left.0.cmp(&right.0))
    }

    /// Policy iteration. A policy picks an option at each position, or none where it stays in the component for ever.
    fn improve(&self, component: &[Position], values: &mut [Rational]) -> Result<Vec<Option<&Action>>> {
        let places: FxHashMap<_, _> = component.iter().copied().zip(0..).collect();
        let can_stay_forever = self.can_stay_forever(component, &places)?;
        let mut policy: Vec<_> = component
            .iter()
            .zip(can_stay_forever)
            .map(|(at, stays)| self.options(*at).first().filter(|_| !stays))
            .collect();
        loop {
            let rows = component.iter().zip(&policy).map(|(position, option)| {
                let mut row = Row::default();
                for (target, chance) in option.iter().flat_map(|option| self.outcomes(*position, option)) {
                    match places.get(&target) {
                        Some(place) => *row.chances.entry(*place).or_default() += chance,
                        None => row.constant += chance * &values[target as usize],
                    }
                }
                row
            });
            for (position, value) in component.iter().zip(solve_chain(rows.collect(), self.limits)?) {
                values[*position as usize] = value;
            }
            let mut stable = true;
            for (&position, chosen) in component.iter().zip(&mut policy) {
                for option in self.options(position) {
                    let worth = self.worth(position, option, values);
                    if worth > values[position as usize] {
                        (values[position as usize], *chosen, stable) = (worth, Some(option), false);
                    }
                }
            }
            if stable {
                return Ok(policy);
            }
        }
    }

    /// The positions from which the play can be kept in the component for sure.
    fn can_stay_forever(&self, component: &[Position], places: &FxHashMap<Position, u32>) -> Result<Vec<bool>> {
        let mut owners = Vec::new();
        let mut targets = Adjacency::default();
        let mut spoilt = Vec::new();
        let outside = component.len() as u32;
        for (place, &position) in component.iter().enumerate() {
            for option in self.options(position) {
                owners.push(place);
                targets.push(
                    self.outcomes(position, option).map(|(target, _)| *places.get(&target).unwrap_or(&outside)),
                )?;
                spoilt.push(false);
            }
        }
        targets.push([])?;
        let sources = targets.reversed(self.limits)?;
        let mut left: Vec<_> = component.iter().map(|position| self.options(*position).len()).collect();
        let mut lost = vec![outside];
        while let Some(target) = lost.pop() {
            for &option in sources.of(target) {
                if !std::mem::replace(&mut spoilt[option as usize], true) {
                    let owner = owners[option as usize];
                    left[owner] -= 1;
                    lost.extend((left[owner] == 0).then_some(owner as u32));
                }
            }
        }
        Ok(left.into_iter().map(|options| options > 0).collect())
    }
}

/// An actor's chance of making each move that has one.
fn odds_of(
    game: &dyn Game,
    profile: &[BoundStrategy<'_>],
    actor: Actor,
    position: &[u64],
    steps: &Steps,
) -> Result<FxHashMap<Move, Rational>> {
    let mut offers = Vec::new();
    if let Actor::Player(player) = actor {
        profile[player].offers(position, &mut offers)?;
        if offers.is_empty() {
            let name = &profile[player].strategy.name;
            let player = &game.info().players[player];
            let message = format!("the strategy `{name}` offers {player} no move at a position that matters");
            return Err(Error::from(Diagnostic::error(message)).in_state(position, None));
        }
        return Ok(offers.into_iter().collect());
    }
    for &made in &steps.moves {
        offers.push((made, game.weight(position, made)?));
    }
    let total = offers.iter().fold(Rational::ZERO, |total, (_, weight)| total + weight);
    Ok(offers
        .into_iter()
        .filter(|(_, weight)| !weight.is_zero())
        .map(|(made, weight)| (made, weight / &total))
        .collect())
}
