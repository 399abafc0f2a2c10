//! The game in use and its current positions.

use std::sync::Arc;

use ludex_check::{Construction, GameSource, Instance, Query};
use ludex_diagnostic::Diagnostic;
use ludex_formats::pgsolver::ParityFile;
use ludex_game::formula::{Oracle, Strategy};
use ludex_game::{Game, Limits, information};
use ludex_logic::{Arrival, ModelChecker, Naming, PointedModel};
use ludex_operations::Unfolded;
use ludex_query::Evaluator;

use crate::built_ins::Analyses;
use crate::stored::SolvedPositions;
use crate::trail::{Trail, abbreviate};
use crate::{Engine, Failure, Outcome, Sources, dynamics};

/// One of the current positions, and a play that leads to it.
pub(crate) struct Current {
    pub position: Vec<u64>,
    pub trail: Trail,
    /// Present in a model, where the play alone does not say which world this is.
    naming: Option<Naming>,
}

/// Cheap to clone, so that a session can go back to an earlier one.
#[derive(Clone)]
pub(crate) struct Stage {
    pub instance: Arc<Instance>,
    /// The game of the rules alone, whose states are the first words of positions.
    pub bare: Arc<dyn Game>,
    /// It holds the game whose positions these are, as the updates so far have left it.
    pub checker: ModelChecker,
    /// There is at least one.
    pub current: Arc<[Current]>,
    pub limits: Limits,
    /// The file, if this is a parity game. Then the first word of a position is its vertex.
    pub parity: Option<Arc<ParityFile>>,
    evaluator: Evaluator,
    analyses: Arc<Analyses>,
}

impl Current {
    /// Such as ``after `up; up` ``.
    pub fn whereabouts(&self) -> String {
        match (&self.trail.steps()[..], self.naming.as_ref().map(|naming| naming(&self.position))) {
            ([], None) => "at the start".to_owned(),
            ([], Some(world)) => format!("at {world}"),
            (steps, None) => format!("after `{}`", abbreviate(steps, "; ")),
            (steps, Some(world)) => format!("after `{}`, at {world}", abbreviate(steps, "; ")),
        }
    }
}

impl Stage {
    /// The start of a game, or the actual worlds of a model.
    pub fn new(instance: Arc<Instance>, engine: Engine, limits: &Limits) -> Outcome<Stage> {
        let analyses = Arc::new(Analyses::new(engine, limits.clone()));
        let evaluator = Evaluator::new(Some(instance.clone()), analyses.clone(), limits.clone());
        let (bare, PointedModel { checker, current }) = match dynamics::scene(&instance, &evaluator, engine, limits)? {
            Some(scene) => (scene.checker.game(), scene),
            None => {
                let bare = realise(&instance, engine, limits)?;
                let game = information::with_memory(bare.clone(), limits);
                let current = vec![game.start().to_vec()];
                (
                    bare,
                    PointedModel {
                        checker: crate::logic::checker(game, evaluator.vocabulary()?, limits.clone()),
                        current,
                    },
                )
            }
        };
        let unplayed = |position| Current { position, trail: Trail::default(), naming: checker.naming() };
        let current = current.into_iter().map(unplayed).collect();
        Ok(Stage { instance, bare, checker, current, limits: limits.clone(), parity: None, evaluator, analyses })
    }

    pub fn game(&self) -> Arc<dyn Game> {
        self.checker.game()
    }

    /// The quickest game with the same plays: the rules alone, unless updates have changed them.
    pub fn plain_rules(&self) -> Arc<dyn Game> {
        if self.checker.has_new_rules() { self.game() } else { self.bare.clone() }
    }

    /// The stages of one `use` share an evaluator, with what it remembers, so it is told which positions are current.
    pub fn evaluator(&self) -> &Evaluator {
        self.analyses.set_current(self.current.clone());
        &self.evaluator
    }

    /// Where the positions of this game are looked up, if anywhere.
    pub fn store(&self) -> Option<&Arc<SolvedPositions>> {
        self.analyses.store.get()
    }

    #[cfg(feature = "store")]
    pub fn set_store(&self, store: SolvedPositions) {
        self.analyses.store.get_or_init(|| Arc::new(store));
    }

    /// What the analyses have had to say since this was last asked.
    pub fn take_warnings(&self) -> Vec<Diagnostic> {
        self.analyses.take_warnings()
    }

    /// The current position, for work that needs there to be just one.
    pub fn only_position(&self) -> Outcome<&Current> {
        let [first, second, ..] = &self.current[..] else { return Ok(&self.current[0]) };
        let error = Diagnostic::error(format!("this needs one position, but {} are current", self.current.len()));
        Err(error.note(format!("one is {}, and another {}", first.whereabouts(), second.whereabouts())).into())
    }

    /// The stage after `play`.
    pub fn after(&self, query: &Query, sources: &Sources) -> Outcome<Stage> {
        let first = &self.current[0];
        let explain = |error| self.explain(error, first).or_at(query.span());
        let program = self.evaluator().program(query, Some((&first.position, &self.checker))).map_err(explain)?;
        let from: Vec<_> = self.current.iter().map(|current| current.position.clone()).collect();
        let played = ludex_logic::play(&self.checker, &program, &from).map_err(explain)?;
        let written = program.updates().then(|| sources.quote(query.span()).map_or("...".into(), Arc::<str>::from));
        let arrived = |Arrival { position, from, route }| {
            let Current { trail, naming, .. } = &self.current[from];
            let trail = written.clone().map_or_else(|| trail.then(route, self.game()), |text| trail.then_written(text));
            Current { position, trail, naming: naming.clone() }
        };
        let current: Arc<[Current]> = played.arrivals.into_iter().map(arrived).collect();
        if current.is_empty() {
            return Err(self.dead_end(query));
        }
        Ok(Stage { checker: played.checker, current, ..self.clone() })
    }

    /// Makes a position of the game current, by a play that is not known.
    pub fn jump(&mut self, position: Vec<u64>) {
        let trail = Trail::default();
        let trail = if position == self.game().start() { trail } else { trail.then_written("...".into()) };
        self.current = Arc::new([Current { position, trail, naming: None }]);
    }

    /// The stage after `assume`.
    pub fn assuming(&self, strategies: &[Strategy]) -> Outcome<Stage> {
        Ok(Stage { checker: ludex_logic::assuming(&self.checker, strategies)?, ..self.clone() })
    }

    fn dead_end(&self, query: &Query) -> Failure {
        let error = Diagnostic::error("this leads to no position").label(query.span(), "cannot be played");
        let place = match &self.current[..] {
            [only] => only.whereabouts(),
            several => format!("at the {} current positions", several.len()),
        };
        if self.checker.is_model() {
            return error.note(format!("it has no run {place}")).into();
        }
        let offers = self.offers().unwrap_or_default();
        let notes =
            offers.iter().map(|offer| format!("{place}, {} can play {}", offer.actor, abbreviate(&offer.moves, ", ")));
        let error = notes.fold(error, Diagnostic::note);
        if offers.is_empty() { error.note(format!("{place}, the game has ended")).into() } else { error.into() }
    }
}

/// Each kind of source becomes a [`Game`] here.
fn realise(instance: &Instance, engine: Engine, limits: &Limits) -> Outcome<Arc<dyn Game>> {
    match &instance.source {
        GameSource::Rules(rules) => Ok(engine.game(rules, limits)?),
        GameSource::Table(table) => Ok(table.clone()),
        GameSource::Given(game) => Ok(game.clone()),
        GameSource::Model(_)
        | GameSource::Derived(Construction::Branching | Construction::Profiles | Construction::Histories(_), _) => {
            Err(dynamics::not_a_game(instance).into())
        }
        GameSource::Derived(Construction::Unfold, parts) => {
            Ok(Arc::new(Unfolded::new(realise(&parts[0], engine, limits)?)))
        }
        GameSource::Derived(construction, parts) => {
            crate::constructions::realise(instance, construction, parts, engine, limits)
        }
    }
}
