//! Runs a model's moves and events, which any player may make at any time.

use std::sync::Arc;

use ludex_check::{Model, has_actor};
use ludex_game::formula::{Events, Happening, Oracle, Pattern};
use ludex_game::{Actor, Game, MAX_PLAYERS, Move, Player, Rational, Result};
use ludex_ir::{Context, Function, Interpreter, Rules};

use crate::Evaluator;
use crate::evaluator::{EvaluatorState, QueryHost};

/// An event is numbered `move * ACTORS + actor`, where `actor` is 0 for nobody and otherwise the player's index plus 1.
const ACTORS: u64 = MAX_PLAYERS as u64 + 1;

pub(crate) fn event_number(made: Move, actor: Option<Player>) -> Move {
    Move(made.0.wrapping_mul(ACTORS).wrapping_add(actor.map_or(0, |player| player as u64 + 1)))
}

pub(crate) fn move_of(event: Move) -> Move {
    Move(event.0 / ACTORS)
}

pub(crate) fn actor_of(event: Move) -> Option<Player> {
    (event.0 % ACTORS).checked_sub(1).map(|player| player as Player)
}

impl Evaluator {
    pub fn events(&self, model: &Model) -> Option<Arc<dyn Events>> {
        let shared = self.shared().clone();
        let declared = model.events.clone();
        let mut plain = Rules::clone(&declared);
        for rule in &mut plain.moves {
            (rule.chance, rule.weight) = (!has_actor(rule), None);
            rule.guard.take_if(|guard| shared.effects(&guard.body).asks());
        }
        let interpreter = Interpreter::new(plain.into(), shared.limits.clone());
        (!declared.moves.is_empty()).then(|| Arc::new(ModelEvents { shared, declared, interpreter }) as Arc<dyn Events>)
    }
}

struct ModelEvents {
    shared: Arc<EvaluatorState>,
    declared: Arc<Rules>,
    /// It runs the events without their weights, and without those preconditions that are formulas. An event that has
    /// no actor is run as a chance move.
    interpreter: Interpreter,
}

impl ModelEvents {
    /// What comes of an event, if its precondition holds. `state` is the world's state, with the actor as the mover.
    fn happen(&self, made: Move, actor: Actor, state: &[u64], host: &QueryHost) -> Result<Option<Happening>> {
        let rules = &*self.declared;
        let rule = self.declared.rule_of(made);
        let context = Context { position: Some((rules, state)), host: Some(host), limits: &self.shared.limits };
        let call = |function: &Option<Function>| {
            function.as_ref().map(|it| context.call(it, &rule.arguments(made))).transpose()
        };
        if call(&rule.guard)?.is_some_and(|truth| !truth.is_true()) {
            return Ok(None);
        }
        let mut after = state.to_vec();
        let mut percepts = vec![Vec::new(); rules.players.members.len()];
        self.interpreter.apply(state, &[made], &mut after)?;
        self.interpreter.percepts(state, &[made], &mut percepts)?;
        Model::set_mover(rules, &mut after, 0);
        let actor = if let Actor::Player(player) = actor { Some(player) } else { None };
        let event = event_number(made, actor);
        let plausibility = call(&rule.weight)?.map_or(Rational::ONE, |weight| weight.rational());
        Ok(Some(Happening { event, actor, state: after, percepts, plausibility }))
    }
}

impl Events for ModelEvents {
    fn happenings(&self, world: &[u64], oracle: &dyn Oracle) -> Result<Vec<Happening>> {
        let rules = &*self.declared;
        let host = QueryHost { shared: &self.shared, point: Some((world, oracle)) };
        let mut state = world[..rules.layout.words()].to_vec();
        let mut happenings = Vec::new();
        for actor in [Actor::Chance].into_iter().chain((0..rules.players.members.len()).map(Actor::Player)) {
            if let Actor::Player(player) = actor {
                Model::set_mover(rules, &mut state, player);
            }
            let mut moves = Vec::new();
            self.interpreter.moves(&state, actor, &mut moves)?;
            for made in moves {
                happenings.extend(self.happen(made, actor, &state, &host)?);
            }
        }
        happenings.sort_by_key(|happening| happening.event);
        Ok(happenings)
    }

    fn write(&self, event: Move) -> String {
        let written = self.declared.write_move(move_of(event));
        actor_of(event).map_or(written.clone(), |player| format!("{}.{written}", self.declared.players.members[player]))
    }
}

/// The events whose moves fit a pattern.
pub(crate) struct EventPattern<P>(pub P);

impl<P: Pattern> Pattern for EventPattern<P> {
    fn select(&self, position: &[u64], events: &[Move], oracle: &dyn Oracle, fits: &mut [bool]) -> Result<()> {
        self.0.select(position, &events.iter().copied().map(move_of).collect::<Vec<_>>(), oracle, fits)
    }
}

/// `p.name` in a model, where nobody is on turn.
pub(crate) struct MadeBy {
    pub player: Player,
    pub pattern: Option<Arc<dyn Pattern>>,
    /// What tells which moves the player can make. An event needs none, since its number includes its actor.
    pub relations: Option<Interpreter>,
}

impl Pattern for MadeBy {
    fn select(&self, position: &[u64], moves: &[Move], oracle: &dyn Oracle, fits: &mut [bool]) -> Result<()> {
        fits.fill(true);
        self.pattern.iter().try_for_each(|pattern| pattern.select(position, moves, oracle, fits))?;
        let mut own: Vec<_> = moves.iter().copied().filter(|event| actor_of(*event) == Some(self.player)).collect();
        if let Some(relations) = &self.relations {
            let mut state = position[..relations.info().words()].to_vec();
            Model::set_mover(relations.rules(), &mut state, self.player);
            own.clear();
            relations.moves(&state, Actor::Player(self.player), &mut own)?;
        }
        moves.iter().zip(fits).for_each(|(made, fits)| *fits &= own.contains(made));
        Ok(())
    }
}
