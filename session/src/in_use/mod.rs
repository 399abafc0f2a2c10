//! The game in use and its current positions.

mod counting;
pub(crate) mod current;
mod faults;
pub(crate) mod finding;
mod forgetting;
pub(crate) mod history;
mod stuck;
pub(crate) mod summary;

use std::sync::Arc;

use ludex_check::{Construction, GameSource, Instance, Query};
use ludex_diagnostic::Diagnostic;
use ludex_formats::pgsolver::ParityFile;
use ludex_game::formula::{Oracle, Strategy};
use ludex_game::{Game, Limits, Result, information};
use ludex_logic::{Arrival, ModelChecker, Naming, PointedModel, PositionSet};
use ludex_operations::Unfolded;
use ludex_query::Evaluator;

use crate::built_ins::{Analyses, AnalysesInUse};
use crate::context::Context;
use crate::dynamics::Realised;
use crate::in_use::history::{History, abbreviate};
use crate::stored::SolvedPositions;
use crate::{Failure, Outcome, Sets, dynamics};

/// One of the current positions, and a play that leads to it.
#[derive(Clone)]
pub(crate) struct CurrentPosition {
    pub position: Vec<u64>,
    pub history: History,
    /// Present in a model, where the play alone does not say which world this is.
    naming: Option<Naming>,
}

/// A game or model with its current positions, which answers the questions that need no source text.
///
/// It is cheap to clone, so that a session can go back to an earlier one.
#[derive(Clone)]
pub struct GameInUse {
    pub(crate) instance: Arc<Instance>,
    /// The game of the rules alone, whose states are the first words of positions.
    pub(crate) bare: Arc<dyn Game>,
    /// It holds the game whose positions these are, as the updates so far have left it.
    pub(crate) checker: ModelChecker,
    /// There is at least one. If they are too many, these are only the first two: see [`GameInUse::all_current`].
    pub(crate) current: Arc<[CurrentPosition]>,
    /// The current positions as a diagram, if diagrams have found them.
    set: Option<PositionSet>,
    pub(crate) context: Context,
    /// The file, if this is a parity game. Then the first word of a position is its vertex.
    pub(crate) parity: Option<Arc<ParityFile>>,
    evaluator: Evaluator,
    analyses: Arc<AnalysesInUse>,
}

/// The one current position, with its game, for a program to step on from.
pub struct GamePosition {
    /// The game whose positions hold what the players remember.
    pub game: Arc<dyn Game>,
    /// The quickest game with the same plays. Its states are the first words of positions.
    pub rules: Arc<dyn Game>,
    pub position: Vec<u64>,
}

impl CurrentPosition {
    /// Such as ``after `up; up` ``.
    pub fn whereabouts(&self) -> String {
        match (&self.history.steps()[..], self.naming.as_ref().map(|naming| naming(&self.position))) {
            ([], None) => "at the start".to_owned(),
            ([], Some(world)) => format!("at {world}"),
            (steps, None) => format!("after `{}`", abbreviate(steps, "; ")),
            (steps, Some(world)) => format!("after `{}`, at {world}", abbreviate(steps, "; ")),
        }
    }
}

impl GameInUse {
    /// The start of a game, or the actual worlds of a model, with every set of positions listed.
    pub(crate) fn new(instance: Arc<Instance>, context: &Context) -> Outcome<GameInUse> {
        GameInUse::with_sets(instance, context, Sets::Explicit)
    }

    pub(crate) fn with_sets(instance: Arc<Instance>, context: &Context, sets: Sets) -> Outcome<GameInUse> {
        let limits = &context.limits;
        let analyses = Arc::new(AnalysesInUse(Arc::new(Analyses::new(context, sets))));
        if let GameSource::Rules(rules) = &instance.source {
            analyses.0.rules.get_or_init(|| rules.clone());
        }
        let evaluator = Evaluator::new(Some(instance.clone()), analyses.0.clone(), limits.clone());
        let mut set = None;
        let (bare, PointedModel { mut checker, current }) =
            match dynamics::model_of(&instance, &evaluator, context, sets)? {
                Some(Realised::Listed(model)) => (model.checker.game(), model),
                Some(Realised::Symbolic(actual)) => {
                    let checker = set.insert(actual).checker().clone();
                    (checker.game(), PointedModel { checker, current: Vec::new() })
                }
                None => {
                    let bare = realise(&instance, context)?;
                    let game = information::with_memory(bare.clone(), limits);
                    let current = vec![game.start().to_vec()];
                    let checker = crate::logic::checker(game, evaluator.vocabulary()?, limits.clone());
                    (bare, PointedModel { checker, current })
                }
            };
        if !matches!(instance.source, GameSource::Model(_)) {
            let diagrams = sets.engine(&instance, bare.clone(), &evaluator, limits);
            checker = diagrams.map(|diagrams| checker.with_diagrams(diagrams)).unwrap_or(checker);
        }
        let naming = checker.naming();
        let unplayed = |position| CurrentPosition { position, history: History::default(), naming: naming.clone() };
        let (current, context) = (current.into_iter().map(unplayed).collect(), context.clone());
        let in_use =
            GameInUse { instance, bare, checker, current, set: None, context, parity: None, evaluator, analyses };
        match set {
            Some(actual) => Ok(in_use.at_set(actual, History::default(), naming)?),
            None => Ok(in_use),
        }
    }

    pub fn name(&self) -> &str {
        &self.instance.name
    }

    pub fn players(&self) -> &[String] {
        &self.bare.info().players
    }

    pub fn position(&self) -> Outcome<GamePosition> {
        let position = self.at_position(|_, position, _| Ok(position.to_vec()))?;
        Ok(GamePosition { game: self.game(), rules: self.plain_rules(), position })
    }

    /// Runs work that starts from the one current position.
    pub(crate) fn at_position<T>(&self, work: impl FnOnce(&dyn Game, &[u64], &Limits) -> Result<T>) -> Outcome<T> {
        self.checker.require_playable(&self.current[0].position)?;
        let current = self.only_position()?;
        work(&*self.game(), &current.position, &self.context.limits).map_err(|error| self.explain(error, current))
    }

    pub(crate) fn game(&self) -> Arc<dyn Game> {
        self.checker.game()
    }

    /// The quickest game with the same plays: the rules alone, unless updates have changed them.
    pub(crate) fn plain_rules(&self) -> Arc<dyn Game> {
        if self.checker.has_new_rules() { self.game() } else { self.bare.clone() }
    }

    /// One evaluator, with what it remembers, serves from a `use` to the next, so it is told which positions are current.
    pub(crate) fn evaluator(&self) -> &Evaluator {
        self.analyses.0.set_current(self);
        &self.evaluator
    }

    /// Where the positions of this game are looked up, if anywhere.
    pub(crate) fn store(&self) -> Option<&Arc<SolvedPositions>> {
        self.analyses.0.store.get()
    }

    #[cfg(feature = "store")]
    pub(crate) fn set_store(&self, store: SolvedPositions) {
        self.analyses.0.store.get_or_init(|| Arc::new(store));
    }

    /// What the analyses have had to say since this was last asked.
    pub(crate) fn take_warnings(&self) -> Vec<Diagnostic> {
        self.analyses.0.take_warnings()
    }

    /// The current position, for work that needs there to be just one.
    pub(crate) fn only_position(&self) -> Outcome<&CurrentPosition> {
        let [first, second, ..] = &self.current[..] else { return Ok(&self.current[0]) };
        let error = Diagnostic::error(format!("this needs one position, but {} are current", self.current_positions()));
        Err(error.note(format!("one is {}, and another {}", first.whereabouts(), second.whereabouts())).into())
    }

    /// How things stand after `play`.
    pub(crate) fn after(&self, query: &Query) -> Outcome<GameInUse> {
        let first = &self.current[0];
        let explain = |error| self.explain(error, first).or_at(query.span());
        let program = self.evaluator().program(query, Some((&first.position, &self.checker))).map_err(explain)?;
        if program.has_memory() && !first.history.steps().is_empty() {
            let warning =
                Diagnostic::warning("an automaton starts afresh here, and remembers none of the earlier steps");
            self.context.listener.warn(&warning.at(query.span()).note("play all the steps at once, joined by `;`"));
        }
        let text = self.context.sources.quote(query.span()).map_or("...".into(), Arc::<str>::from);
        if let Some(after) = self.after_by_diagrams(&program, text.clone()).map_err(explain)? {
            return Ok(after);
        }
        let starts = self.starting_points(&program).map_err(explain)?;
        let from: Vec<_> = starts.iter().map(|current| current.position.clone()).collect();
        let played = ludex_logic::play(&self.checker, &program, &from).map_err(explain)?;
        let written = program.updates().then_some(text);
        let arrived = |Arrival { position, from, route }| {
            let CurrentPosition { history, naming, .. } = &starts[from];
            let history =
                written.clone().map_or_else(|| history.then(route, self.game()), |text| history.then_written(text));
            CurrentPosition { position, history, naming: naming.clone() }
        };
        let current: Arc<[CurrentPosition]> = played.arrivals.into_iter().map(arrived).collect();
        if current.is_empty() {
            return Err(self.dead_end(query));
        }
        Ok(GameInUse { checker: played.checker, current, set: None, ..self.clone() })
    }

    /// Makes a position of the game current, by a play that is not known.
    pub(crate) fn jump(&mut self, position: Vec<u64>) {
        let history = History::default();
        let history = if position == self.game().start() { history } else { history.then_written("...".into()) };
        self.current = Arc::new([CurrentPosition { position, history, naming: None }]);
        self.set = None;
    }

    /// How things stand after `assume`.
    pub(crate) fn assuming(&self, strategies: &[Strategy]) -> Outcome<GameInUse> {
        let checker = ludex_logic::assuming(&self.checker, strategies)?;
        Ok(GameInUse { set: self.set.as_ref().map(|set| set.with_checker(&checker)), checker, ..self.clone() })
    }

    fn dead_end(&self, query: &Query) -> Failure {
        let error = Diagnostic::error("this leads to no position").label(query.span(), "cannot be played");
        let place = match &self.current[..] {
            [only] => only.whereabouts(),
            _ => format!("at the {} current positions", self.current_positions()),
        };
        if self.checker.is_model() {
            return error.note(format!("it has no run {place}")).into();
        }
        let offers = self.moves().unwrap_or_default();
        let notes =
            offers.iter().map(|offer| format!("{place}, {} can play {}", offer.actor, abbreviate(&offer.moves, ", ")));
        let error = notes.fold(error, Diagnostic::note);
        if offers.is_empty() { error.note(format!("{place}, the game has ended")).into() } else { error.into() }
    }
}

/// Each kind of source becomes a [`Game`] here.
fn realise(instance: &Instance, context: &Context) -> Outcome<Arc<dyn Game>> {
    match &instance.source {
        GameSource::Rules(rules) => Ok(context.engine.game(rules, &context.limits)?),
        GameSource::Table(table) => Ok(table.clone()),
        GameSource::Given(game) => Ok(game.clone()),
        GameSource::Model(_)
        | GameSource::Derived(Construction::Branching | Construction::Profiles | Construction::Histories(_), _) => {
            Err(dynamics::not_a_game(instance).into())
        }
        GameSource::Derived(Construction::Unfold, parts) => Ok(Arc::new(Unfolded::new(realise(&parts[0], context)?))),
        GameSource::Derived(construction, parts) => {
            crate::constructions::realise(instance, construction, parts, context)
        }
    }
}
