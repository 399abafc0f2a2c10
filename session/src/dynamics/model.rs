//! Builds a declared model: its worlds, their relations, and each player's attitudes to them.

use std::sync::Arc;

use ludex_check::Model;
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::graph::StateSet;
use ludex_game::information::Interner;
use ludex_game::{Error, Game, Limits, Player, Rational, Result, Steps};
use ludex_ir::{Context, Function, Interpreter};
use ludex_logic::{Attitudes, ModelBuilder, ModelChecker, Naming, PointedModel, ranks_of};
use ludex_query::Evaluator;

use crate::Engine;

/// A model as it is declared, from which its checker is built.
pub struct DeclaredModel<'a> {
    pub(super) model: &'a Model,
    pub(super) evaluator: &'a Evaluator,
    engine: Engine,
    pub(super) limits: &'a Limits,
    pub(super) naming: Naming,
}

/// The worlds of a model, before they have steps and attitudes.
pub(super) struct Worlds {
    builder: ModelBuilder,
    states: StateSet,
}

impl Worlds {
    pub fn add(&mut self, state: &[u64]) -> Result<()> {
        self.builder.add(state).and(self.states.insert(state)).map(drop)
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }
}

impl<'a> DeclaredModel<'a> {
    pub fn new(model: &'a Model, evaluator: &'a Evaluator, engine: Engine, limits: &'a Limits) -> Result<Self> {
        let describe = evaluator.vocabulary()?.describe;
        let naming: Naming = Arc::new(move |world| {
            let variables = describe.iter().flat_map(|describe| describe.variables(world));
            match variables.map(|(name, value)| format!("{name} == {value}")).collect::<Vec<_>>().join(" and ") {
                equations if equations.is_empty() => "the only world".to_owned(),
                equations => format!("the world where {equations}"),
            }
        });
        Ok(DeclaredModel { model, evaluator, engine, limits, naming })
    }

    /// Says at which world a rule has failed.
    pub fn explain(&self, error: Error) -> Error {
        match error.state().map(&*self.naming) {
            Some(world) if error.is_fault() => error.into_diagnostic().note(format!("at {world}")).into(),
            _ => error,
        }
    }

    pub fn realise(&self) -> Result<PointedModel> {
        self.build(self.list_worlds(self.limits)?)
    }

    pub(super) fn no_worlds(&self) -> Worlds {
        let has_events = !self.model.events.moves.is_empty();
        Worlds {
            builder: ModelBuilder::new(self.words(), has_events, self.limits),
            states: StateSet::new(self.words()),
        }
    }

    pub(super) fn list_worlds(&self, limits: &Limits) -> Result<Worlds> {
        let mut worlds = self.no_worlds();
        self.evaluator.for_each_world(self.model, limits, &mut |state| worlds.add(state)).map(|()| worlds)
    }

    pub(super) fn build(&self, worlds: Worlds) -> Result<PointedModel> {
        self.pointed(self.checker(worlds)?)
    }

    pub(super) fn checker_of_rules(&self) -> Result<ModelChecker> {
        let template = Arc::new(Interpreter::new(self.model.rules.clone(), self.limits.clone()));
        Ok(crate::logic::checker(template, self.evaluator.vocabulary()?, self.limits.clone()))
    }

    pub(super) fn checker(&self, Worlds { mut builder, states }: Worlds) -> Result<ModelChecker> {
        let model = self.model;
        if states.is_empty() {
            let error = Diagnostic::error(format!("`{}` has no worlds", model.rules.name));
            return Err(error.label(span_of(&model.worlds), "no combination of values satisfies this").into());
        }
        let (relations, actors) = model.relations();
        let game = self.engine.game(&relations, self.limits)?;
        self.relate(&*game, actors, &states, &mut builder)?;
        let (attitudes, events) = (self.attitudes(&*game, &states)?, self.evaluator.events(model));
        Ok(builder.declared(&self.checker_of_rules()?, attitudes, self.naming.clone(), events))
    }

    /// The model with a list of its actual worlds.
    pub(super) fn pointed(&self, checker: ModelChecker) -> Result<PointedModel> {
        let graph = checker.graph()?;
        let current: Vec<_> = match self.evaluator.actual(self.model)? {
            Some(actual) => {
                checker.satisfying(&actual)?.ones().map(|world| graph.state(world as u32).to_vec()).collect()
            }
            None => graph.positions().map(|world| graph.state(world).to_vec()).collect(),
        };
        if current.is_empty() { Err(self.none_is_actual()) } else { Ok(PointedModel { checker, current }) }
    }

    pub(super) fn none_is_actual(&self) -> Error {
        let error = Diagnostic::error(format!("no world of `{}` is actual", self.model.rules.name));
        error.label(span_of(&self.model.actual), "this is false at every world").into()
    }

    pub(super) fn words(&self) -> usize {
        self.model.rules.layout.words()
    }

    /// A move that would lead out of the worlds relates nothing.
    fn relate(&self, game: &dyn Game, actors: usize, states: &StateSet, worlds: &mut ModelBuilder) -> Result<()> {
        let rules = &self.model.rules;
        let mut steps = Steps::default();
        let mut related = Vec::new();
        for world in states.states().chunks_exact(self.words()) {
            self.limits.check()?;
            related.clear();
            for actor in (0..actors).filter(|_| !rules.moves.is_empty()) {
                let mut state = world.to_vec();
                Model::set_mover(rules, &mut state, actor);
                game.steps(&state, &mut steps)?;
                for (step, successor) in steps.iter() {
                    state.copy_from_slice(successor);
                    Model::set_mover(rules, &mut state, 0);
                    related.extend(states.find(&state).map(|target| (step[0], target)));
                }
            }
            related.sort_unstable();
            related.dedup();
            worlds.relate(&related)?;
        }
        Ok(())
    }

    fn attitudes(&self, game: &dyn Game, states: &StateSet) -> Result<Attitudes> {
        let model = self.model;
        let mut attitudes = Attitudes::default();
        for player in 0..model.rules.players.members.len() {
            self.limits.allow(states.len().saturating_mul(8))?;
            attitudes.classes.push(self.classes(game, player, states)?);
            let plausibility =
                model.plausibility[player].as_ref().map(|rule| self.numbers(rule, states)).transpose()?;
            attitudes.ranks.push(plausibility.and_then(|numbers| ranks_of(&numbers)));
            attitudes.weights.push(model.prior[player].as_ref().map(|rule| self.prior(rule, states)).transpose()?);
        }
        Ok(attitudes)
    }

    fn classes(&self, game: &dyn Game, player: Player, states: &StateSet) -> Result<Arc<[u32]>> {
        let worlds = states.states().chunks_exact(self.words());
        let mut seen = Vec::new();
        if let Some(mask) = ludex_query::view_mask(self.model, player, self.limits) {
            let mut views = StateSet::new(self.words());
            let class = |world: &[u64]| {
                self.limits.check()?;
                seen.clear();
                seen.extend(world.iter().zip(&mask).map(|(word, mask)| word & mask));
                Ok(views.insert(&seen)?.0)
            };
            return worlds.map(class).collect();
        }
        let mut views = Interner::default();
        let class = |world: &[u64]| {
            seen.clear();
            self.limits.check()?;
            game.view(world, player, &mut seen)?;
            Ok(views.intern(&seen))
        };
        worlds.map(class).collect()
    }

    fn numbers(&self, rule: &Function, states: &StateSet) -> Result<Vec<Rational>> {
        let number = |world| match Context::at(&self.model.rules, world, self.limits).call(rule, &[]) {
            Ok(number) => Ok(number.rational()),
            Err(error) => Err(error.in_state(world, None)),
        };
        states.states().chunks_exact(self.words()).map(number).collect()
    }

    fn prior(&self, rule: &Function, states: &StateSet) -> Result<Arc<[Rational]>> {
        let weights = self.numbers(rule, states)?;
        let Some(world) = weights.iter().position(|weight| *weight < Rational::ZERO) else { return Ok(weights.into()) };
        let error = Diagnostic::error(format!("a prior cannot be negative, but this is {}", weights[world]));
        Err(Error::from(error.at(rule.body.span)).in_state(states.state(world as u32), None))
    }
}

fn span_of(rule: &Option<Function>) -> Span {
    rule.as_ref().map_or(Span::NOWHERE, |rule| rule.span)
}
