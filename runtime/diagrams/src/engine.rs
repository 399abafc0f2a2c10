//! Translates one game when that is first needed, and keeps what is found out about it.

use std::sync::Arc;

use dashu_int::UBig;
use ludex_diagnostic::Kind;
use ludex_game::{Error, Game, Information, Limits, Result, Scoring, Steps, Turn, payoffs_at};
use parking_lot::Mutex;

use crate::{Budget, Exploration, Meter, Pace, Solution, Translation, Translator, Winner, declined, race};

pub struct SymbolicEngine {
    translator: Arc<dyn Translator>,
    /// The same game on single states. It words the error where a rule fails.
    game: Arc<dyn Game>,
    meter: Arc<Meter>,
    is_required: bool,
    /// An error here says why there will never be one.
    translation: Mutex<Option<Result<Arc<dyn Translation>>>>,
    explored: Mutex<Option<Exploration>>,
    /// With the position that it was solved from.
    solved: Mutex<Option<(Vec<u64>, Arc<Solution>)>>,
}

impl SymbolicEngine {
    /// If it `is_required`, it has no budget, and nothing takes over the work that it declines.
    pub fn new(translator: Arc<dyn Translator>, game: Arc<dyn Game>, is_required: bool, limits: &Limits) -> Arc<Self> {
        Arc::new(SymbolicEngine {
            translator,
            game,
            meter: Arc::new(Meter::new(limits.clone())),
            is_required,
            translation: Mutex::default(),
            explored: Mutex::default(),
            solved: Mutex::default(),
        })
    }

    pub fn game(&self) -> &Arc<dyn Game> {
        &self.game
    }

    pub fn meter(&self) -> &Arc<Meter> {
        &self.meter
    }

    pub fn is_required(&self) -> bool {
        self.is_required
    }

    /// The result of a job, or `None` if listing positions should do it instead.
    pub fn attempt<T>(&self, budget: Budget, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        if self.is_required {
            return self.meter.job(Budget::UNBOUNDED, work);
        }
        match self.meter.job(budget, work) {
            Err(error) if matches!(error.diagnostic().kind, Kind::Declined | Kind::Error) => Ok(None),
            result => result,
        }
    }

    /// [`race`], unless diagrams are required.
    pub fn race<Explicit, Symbolic: Send + 'static>(
        self: &Arc<Self>,
        pace: Pace,
        explicit: impl Fn(&Limits) -> Result<Explicit>,
        symbolic: impl Fn(&SymbolicEngine) -> Result<Symbolic> + Send + Sync + 'static,
    ) -> Result<Winner<Explicit, Symbolic>> {
        if self.is_required {
            let result = self.meter.job(Budget::UNBOUNDED, || symbolic(self))?;
            return Ok(Winner::Symbolic(result.expect("an unbounded budget is never overrun")));
        }
        let engine = self.clone();
        race(&self.meter, pace, explicit, move || symbolic(&engine).inspect_err(|error| engine.withdraw(error)))
    }

    /// Frees the diagrams if they have run out of room, so that listing has the memory.
    fn withdraw(&self, error: &Error) {
        if error.diagnostic().kind == Kind::Limit && self.meter.limits().check().is_ok() {
            *self.translation.lock() = Some(Err(declined("this game within the memory limit")));
            (*self.explored.lock(), *self.solved.lock()) = (None, None);
        }
    }

    pub fn translation(&self) -> Result<Arc<dyn Translation>> {
        let mut known = self.translation.lock();
        if let Some(known) = &*known {
            return known.clone();
        }
        let _task = self.meter.limits().begin("translating the rules", "games", None);
        let translation = self.translator.translate(&self.meter);
        if translation.as_ref().err().is_none_or(|error| self.meter.is_refusal(error)) {
            *known = Some(translation.clone());
        }
        translation
    }

    /// Does work on a finished exploration from a position.
    pub fn explored<T>(
        &self,
        root: &[u64],
        needs_layers: bool,
        work: impl FnOnce(&Exploration) -> Result<T>,
    ) -> Result<T> {
        let translation = self.translation()?;
        let mut latest = self.explored.lock();
        latest.take_if(|latest| latest.root() != root || needs_layers && latest.layers().is_none());
        let explored = match &mut *latest {
            Some(explored) => explored,
            none => none.insert(Exploration::new(translation, root, needs_layers)?),
        };
        explored.finish().map_err(|error| self.fault_behind(error))?;
        work(explored)
    }

    /// The failure of a rule in the state that an error names, or else that error.
    fn fault_behind(&self, error: Error) -> Error {
        let run = |state: &[u64]| {
            let mut steps = Steps::default();
            self.game.steps(state, &mut steps)?;
            if steps.turn == Turn::End { payoffs_at(&*self.game, state).map(drop) } else { Ok(()) }
        };
        error.state().and_then(|state| run(state).err()).unwrap_or(error)
    }

    /// How many positions can be reached from one.
    pub fn count_from(&self, root: &[u64]) -> Result<UBig> {
        self.explored(root, false, |explored| Ok(explored.positions().clone()))
    }

    /// Fails unless this is a kind of game that a [`Solution`] suits.
    pub fn require_solvable(&self) -> Result<()> {
        let info = self.game.info();
        let obstacle = match () {
            _ if info.information != Information::Perfect => "hidden information",
            _ if info.chance => "chance",
            _ if info.simultaneous => "simultaneous moves",
            _ if info.players.len() > 2 => "more than two players",
            _ if !matches!(info.scoring, Scoring::Winners | Scoring::Payoffs) => "earnings",
            _ => return Ok(()),
        };
        Err(declined(format!("solving a game with {obstacle}")))
    }

    /// A solution of a position and all that follow it. Unless it must be `exactly` those, it may have more.
    pub fn solve_from(&self, root: &[u64], exactly: bool) -> Result<Arc<Solution>> {
        self.require_solvable()?;
        let translation = self.translation()?;
        let position = translation.encoding().assignment(root);
        let mut latest = self.solved.lock();
        latest.take_if(|(own, solution)| own != root && (exactly || !solution.covers(&position)));
        if let Some((_, solution)) = &*latest {
            self.meter.credit(solution.positions.to_f64().value());
            return Ok(solution.clone());
        }
        let players = self.game.info().players.len();
        let solution = self.explored(root, true, |explored| Solution::new(translation, players, explored))?;
        Ok(latest.insert((root.to_vec(), Arc::new(solution))).1.clone())
    }
}
