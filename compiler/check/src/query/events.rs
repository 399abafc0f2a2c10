//! Runs a model's moves and events, which any player may make at any time.

use std::sync::Arc;

use ludex_game::formula::{Events, Happening, Oracle, Pattern};
use ludex_game::{Actor, Game, Move, Player, PlayerSet, Rational, Result};
use ludex_ir::{
    Context, Enumeration, ExprKind, Fragment, Function, Interpreter, MoveRule, Rules, Type, Value, VariableId,
};

use super::Evaluator;
use super::evaluator::{Asked, Core};
use crate::Model;

/// An event's number is that of its move, times this, plus 0 if it is nobody's and otherwise its actor plus 1.
const ACTORS: u64 = PlayerSet::CAPACITY as u64 + 1;

fn actor_of(event: Move) -> Option<Player> {
    (event.0 % ACTORS).checked_sub(1).map(|player| player as Player)
}

/// Whether it matters who makes the move.
fn has_actor(rule: &MoveRule) -> bool {
    let domains = rule.parameters.iter().map(|parameter| &parameter.domain);
    let header = rule.guard.iter().chain(&rule.weight).chain(domains).map(|function| Fragment::Expr(&function.body));
    let is_mover = |node| matches!(node, Fragment::Expr(expr) if matches!(expr.kind, ExprKind::Mover));
    rule.by.is_some() || Fragment::reachable(header.chain(Fragment::block(&rule.body.body))).any(is_mover)
}

impl Model {
    /// The moves as rules that a game's engine can run, and for how many players they must be run.
    pub fn relations(&self) -> (Arc<Rules>, usize) {
        let mut rules = Rules::clone(&self.rules);
        rules.moves.iter_mut().for_each(|rule| (rule.chance, rule.weight) = (false, None));
        if rules.players.members.is_empty() {
            rules.players = Arc::new(Enumeration { name: "player".into(), members: vec![String::new()] });
            rules.variables[0].ty = Type::Enum(rules.players.clone());
        }
        let actors = if rules.moves.iter().any(has_actor) { rules.players.members.len() } else { 1 };
        (Arc::new(rules), actors)
    }

    /// Makes it a player's turn. In a world itself it is always the first player's.
    pub fn set_mover(rules: &Rules, state: &mut [u64], player: Player) {
        if !rules.players.members.is_empty() {
            rules.layout.slot(VariableId(0)).write(&rules.variables[0].ty, state, 0, &Value::Int(player as i64));
        }
    }
}

impl Evaluator {
    pub fn events(&self, model: &Model) -> Option<Arc<dyn Events>> {
        let (core, declared) = (self.0.0.clone(), model.events.clone());
        let mut plain = Rules::clone(&declared);
        for rule in &mut plain.moves {
            (rule.chance, rule.weight) = (!has_actor(rule), None);
            rule.guard.take_if(|guard| core.effects(&guard.body).asks());
        }
        let interpreter = Interpreter::new(plain.into(), core.limits.clone());
        (!declared.moves.is_empty()).then(|| Arc::new(Happenings { core, declared, interpreter }) as Arc<dyn Events>)
    }
}

struct Happenings {
    core: Arc<Core>,
    declared: Arc<Rules>,
    /// It runs all but the weights and the preconditions that are formulas. Events without an actor are chance's.
    interpreter: Interpreter,
}

impl Happenings {
    /// `state` is the world's with the actor as its mover.
    fn happen(&self, made: Move, actor: Actor, state: &[u64], host: &Asked) -> Result<Option<Happening>> {
        let (rules, rule) = (&*self.declared, self.declared.rule_of(made));
        let context = Context { position: Some((rules, state)), host: Some(host), limits: &self.core.limits };
        let call = |function: &Option<Function>| {
            function.as_ref().map(|it| context.call(it, &rule.arguments(made))).transpose()
        };
        if call(&rule.guard)?.is_some_and(|truth| !truth.is_true()) {
            return Ok(None);
        }
        let (mut after, mut percepts) = (state.to_vec(), vec![Vec::new(); rules.players.members.len()]);
        self.interpreter.apply(state, &[made], &mut after)?;
        self.interpreter.percepts(state, &[made], &mut percepts)?;
        Model::set_mover(rules, &mut after, 0);
        let actor = if let Actor::Player(player) = actor { Some(player) } else { None };
        let event = Move(made.0.wrapping_mul(ACTORS).wrapping_add(actor.map_or(0, |player| player as u64 + 1)));
        let plausibility = call(&rule.weight)?.map_or(Rational::ONE, |weight| weight.rational());
        Ok(Some(Happening { event, actor, state: after, percepts, plausibility }))
    }
}

impl Events for Happenings {
    fn happenings(&self, world: &[u64], oracle: &dyn Oracle) -> Result<Vec<Happening>> {
        let (rules, host) = (&*self.declared, Asked { core: &self.core, place: Some((world, oracle)) });
        let (mut state, mut happenings) = (world[..rules.layout.words()].to_vec(), Vec::new());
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
        let written = self.declared.write_move(Move(event.0 / ACTORS));
        actor_of(event).map_or(written.clone(), |player| format!("{}.{written}", self.declared.players.members[player]))
    }
}

/// The events whose moves fit a pattern.
pub(super) struct Event<P>(pub P);

impl<P: Pattern> Pattern for Event<P> {
    fn select(&self, position: &[u64], events: &[Move], oracle: &dyn Oracle, fits: &mut [bool]) -> Result<()> {
        self.0.select(position, &events.iter().map(|event| Move(event.0 / ACTORS)).collect::<Vec<_>>(), oracle, fits)
    }
}

/// `p.name` in a model, where nobody is on turn.
pub(super) struct MadeBy {
    pub player: Player,
    pub pattern: Option<Arc<dyn Pattern>>,
    /// Present for a move, and absent for an event.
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
