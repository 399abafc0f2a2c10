//! What is left of a game when all players, or all but one, follow their strategies: a Markov decision process.

use std::ops::Range;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::Behaviour;
use ludex_game::graph::{Adjacency, Component, Explorer, Position, StateSet};
use ludex_game::{Actor, Error, Game, Limits, Move, Player, Rational, Result, Steps, markov, probabilities};
use ludex_logic::BoundStrategy;
use rustc_hash::FxHashMap;

pub struct DecisionProcess<'a> {
    limits: &'a Limits,
    /// The roots come first.
    pub positions: StateSet,
    /// The targets of each position's actions, one action after another.
    edges: Adjacency,
    chances: Vec<Rational>,
    actions: Vec<ProcessAction>,
    /// Where each position's actions start, and then where the last one's end.
    starts: Vec<u32>,
}

/// A move of the free player, or the only way on where they have none.
pub struct ProcessAction {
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
        let words = game.info().words();
        let mut explorer = Explorer::new(words, roots)?;
        let mut steps = Steps::default();
        let mut process = DecisionProcess {
            limits,
            positions: StateSet::new(words),
            edges: Adjacency::default(),
            chances: Vec::new(),
            actions: Vec::new(),
            starts: vec![0],
        };
        while let Some(position) = explorer.visit_next(limits)? {
            let state = explorer.state(position);
            game.steps(state, &mut steps)?;
            let odds = steps.turn.actors().map(|actor| match actor {
                Actor::Player(player) if Some(player) == free => Ok(None),
                _ => odds_of(game, profile, actor, state, &steps).map(Some),
            });
            let odds = odds.collect::<Result<Vec<_>>>()?;
            process.add(&mut explorer, &steps, &odds)?;
        }
        Ok(DecisionProcess { positions: explorer.into_states(), ..process })
    }

    /// Adds the next position. `odds` has each actor's chance of making each move, or nothing for the free player.
    fn add(
        &mut self,
        explorer: &mut Explorer,
        steps: &Steps,
        odds: &[Option<FxHashMap<Move, Rational>>],
    ) -> Result<()> {
        let free = odds.iter().position(Option::is_none);
        let mut ways = Vec::new();
        for (step, successor) in steps.iter() {
            let mut parts = odds.iter().zip(step).filter_map(|(odds, made)| Some(odds.as_ref()?.get(made)));
            if let Some(chance) = parts.try_fold(Rational::ONE, |chance, part| Some(chance * part?)) {
                ways.push((free.map(|place| step[place]), explorer.reach(successor)?.0, chance));
            }
        }
        ways.sort_by_key(|(made, ..)| *made);
        let mut first = self.edges.edges() as u32;
        for action in ways.chunk_by(|left, right| left.0 == right.0) {
            self.actions.push(ProcessAction { made: action[0].0, edges: first..first + action.len() as u32 });
            first += action.len() as u32;
        }
        self.starts.push(self.actions.len() as u32);
        self.edges.push(ways.iter().map(|(_, target, _)| *target))?;
        self.chances.extend(ways.into_iter().map(|(.., chance)| chance));
        Ok(())
    }

    pub fn actions(&self, position: Position) -> &[ProcessAction] {
        &self.actions[self.starts[position as usize] as usize..self.starts[position as usize + 1] as usize]
    }

    /// The positions that an action leads to, with their chances.
    pub fn outcomes(&self, position: Position, action: &ProcessAction) -> impl Iterator<Item = (Position, &Rational)> {
        let first = self.edges.range(position).start;
        let targets = self.edges.of(position);
        action.edges.clone().map(move |edge| (targets[edge as usize - first], &self.chances[edge as usize]))
    }

    /// What the action is expected to pay, given the value of each position.
    pub fn action_value(&self, position: Position, action: &ProcessAction, values: &[Rational]) -> Rational {
        let outcomes = self.outcomes(position, action);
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
        self.edges.backward_pass(self.limits, |component| {
            match component {
                Component::Single(position) => {
                    (values[position as usize], moves[position as usize]) = match self.greedy(position, &values) {
                        Some((value, action)) => (value, action.made),
                        None => (pay(self.positions.state(position))?, None),
                    };
                }
                Component::Cycle(members) => {
                    for (&position, chosen) in members.iter().zip(self.improve(members, &mut values)?) {
                        let chosen = chosen.or_else(|| Some(self.greedy(position, &values)?.1));
                        moves[position as usize] = chosen.and_then(|action| action.made);
                    }
                }
            }
            Ok(())
        })?;
        Ok((values, moves))
    }

    /// The first of the actions that are worth most.
    fn greedy(&self, position: Position, values: &[Rational]) -> Option<(Rational, &ProcessAction)> {
        let valued = self.actions(position).iter().map(|action| (self.action_value(position, action, values), action));
        valued.rev().max_by(|left, right| left.0.cmp(&right.0))
    }

    /// Policy iteration. A policy picks an action at each position, or none where it stays in the component for ever.
    fn improve(&self, component: &[Position], values: &mut [Rational]) -> Result<Vec<Option<&ProcessAction>>> {
        let places: FxHashMap<_, _> = component.iter().copied().zip(0..).collect();
        let can_stay_forever = self.can_stay_forever(component, &places)?;
        let mut policy: Vec<_> = component
            .iter()
            .zip(can_stay_forever)
            .map(|(at, stays)| self.actions(*at).first().filter(|_| !stays))
            .collect();
        loop {
            let equations = component.iter().zip(&policy).map(|(position, action)| {
                let mut equation = markov::Equation::new(1);
                for (target, chance) in action.iter().flat_map(|action| self.outcomes(*position, action)) {
                    match places.get(&target) {
                        Some(place) => equation.step_to_unknown(chance, *place),
                        None => equation.step_to_value(chance, std::slice::from_ref(&values[target as usize])),
                    }
                }
                equation
            });
            for (position, mut value) in component.iter().zip(markov::solve(equations.collect(), self.limits)?) {
                values[*position as usize] = value.swap_remove(0);
            }
            let mut stable = true;
            for (&position, chosen) in component.iter().zip(&mut policy) {
                for action in self.actions(position) {
                    let value = self.action_value(position, action, values);
                    if value > values[position as usize] {
                        (values[position as usize], *chosen, stable) = (value, Some(action), false);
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
        let mut can_leave = Vec::new();
        let outside = component.len() as u32;
        for (place, &position) in component.iter().enumerate() {
            for action in self.actions(position) {
                owners.push(place);
                targets.push(
                    self.outcomes(position, action).map(|(target, _)| *places.get(&target).unwrap_or(&outside)),
                )?;
                can_leave.push(false);
            }
        }
        targets.push([])?;
        let sources = targets.reversed(self.limits)?;
        let mut left: Vec<_> = component.iter().map(|position| self.actions(*position).len()).collect();
        let mut lost = vec![outside];
        while let Some(target) = lost.pop() {
            for &action in sources.of(target) {
                if !std::mem::replace(&mut can_leave[action as usize], true) {
                    let owner = owners[action as usize];
                    left[owner] -= 1;
                    lost.extend((left[owner] == 0).then_some(owner as u32));
                }
            }
        }
        Ok(left.into_iter().map(|actions| actions > 0).collect())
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
    let odds = steps.moves.iter().copied().zip(probabilities(game, position, &steps.moves)?);
    Ok(odds.filter(|(_, chance)| !chance.is_zero()).collect())
}
