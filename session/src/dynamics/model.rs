//! Builds a declared model: its worlds, their relations, and each player's attitudes to them.

use std::sync::Arc;

use ludex_check::Model;
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::graph::StateSet;
use ludex_game::information::Interner;
use ludex_game::{Error, Game, Limits, Player, Rational, Result, Steps};
use ludex_ir::{Context, Function};
use ludex_logic::{Attitudes, ModelBuilder, Naming, PointedModel, ranks_of};
use ludex_query::Evaluator;

use crate::Engine;

pub fn realise(model: &Model, evaluator: &Evaluator, engine: Engine, limits: &Limits) -> Result<PointedModel> {
    let describe = evaluator.vocabulary()?.describe;
    let naming: Naming = Arc::new(move |world| {
        let variables = describe.iter().flat_map(|describe| describe.variables(world));
        match variables.map(|(name, value)| format!("{name} == {value}")).collect::<Vec<_>>().join(" and ") {
            equations if equations.is_empty() => "the only world".to_owned(),
            equations => format!("the world where {equations}"),
        }
    });
    DeclaredModel { model, limits }.build(evaluator, engine, naming.clone()).map_err(|error: Error| {
        match error.state().map(&*naming) {
            Some(world) if error.is_fault() => error.into_diagnostic().note(format!("at {world}")).into(),
            _ => error,
        }
    })
}

struct DeclaredModel<'a> {
    model: &'a Model,
    limits: &'a Limits,
}

impl DeclaredModel<'_> {
    fn build(&self, evaluator: &Evaluator, engine: Engine, naming: Naming) -> Result<PointedModel> {
        let model = self.model;
        let events = evaluator.events(self.model);
        let mut worlds = ModelBuilder::new(self.words(), events.is_some(), self.limits);
        let mut states = StateSet::new(self.words());
        evaluator.for_each_world(model, &mut |state| worlds.add(state).and(states.insert(state)).map(drop))?;
        if states.is_empty() {
            let error = Diagnostic::error(format!("`{}` has no worlds", model.rules.name));
            return Err(error.label(span_of(&model.worlds), "no combination of values satisfies this").into());
        }
        let (relations, actors) = model.relations();
        let game = engine.game(&relations, self.limits)?;
        self.relate(&*game, actors, &states, &mut worlds)?;
        let template = Arc::new(ludex_ir::Interpreter::new(model.rules.clone(), self.limits.clone()));
        let rules = crate::logic::checker(template, evaluator.vocabulary()?, self.limits.clone());
        let checker = worlds.declared(&rules, self.attitudes(&*game, &states)?, naming, events);
        let graph = checker.graph()?;
        let current: Vec<_> = match evaluator.actual(model)? {
            Some(actual) => {
                checker.satisfying(&actual)?.ones().map(|world| graph.state(world as u32).to_vec()).collect()
            }
            None => graph.positions().map(|world| graph.state(world).to_vec()).collect(),
        };
        if current.is_empty() {
            let error = Diagnostic::error(format!("no world of `{}` is actual", model.rules.name));
            return Err(error.label(span_of(&model.actual), "this is false at every world").into());
        }
        Ok(PointedModel { checker, current })
    }

    fn words(&self) -> usize {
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
