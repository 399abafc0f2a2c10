//! Loading a game, and asking about it.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::Formula;
use ludex_game::{Game, Limits};
use ludex_session::{Engine, Listener, Origin, Outcome, SolveOptions, Sources, with_large_stack};
use parking_lot::Mutex;

use super::error::write;
use crate::{Error, Number, Position, Solution};

/// How many games have given out positions, in all sessions.
static GAMES: AtomicU64 = AtomicU64::new(0);

/// The declarations of one source, with a game or a model in use, and its current positions.
///
/// A call that fails leaves the session as it was.
pub struct Session {
    inner: ludex_session::Session,
    sources: Sources,
    limits: Limits,
    timeout: Option<Duration>,
    warnings: Arc<Warnings>,
    /// The number that the moves of the game in use carry.
    numbered: Option<(Weak<dyn Game>, u64)>,
    /// The model checker knows a formula by its address, and so keeps its answers only if the formula is kept.
    formulas: HashMap<String, Formula>,
}

impl Session {
    /// Loads a `.game`, `.efg` or `.nfg` file, or a library module such as `std:nim`, and runs none of its statements.
    ///
    /// The last game that it declares comes into use, unless that game needs arguments.
    pub fn open(source: impl AsRef<Path>) -> Result<Session, Error> {
        Session::new(&Origin::named(source.as_ref().as_os_str()))
    }

    /// Like [`Session::open`], from Ludex text. Its imports are relative to the working directory.
    pub fn from_text(text: &str) -> Result<Session, Error> {
        Session::new(&Origin::Text { name: "<text>".to_owned(), text: text.to_owned() })
    }

    fn new(origin: &Origin) -> Result<Session, Error> {
        let (sources, limits, warnings) = (Sources::default(), Limits::default(), Arc::<Warnings>::default());
        let inner = ludex_session::Session::new(sources.clone(), limits.clone(), Engine::Quickest, warnings.clone());
        let (timeout, numbered, formulas) = Default::default();
        let mut session = Session { inner, sources, limits, timeout, warnings, numbered, formulas };
        session.call(|inner| inner.declare(origin).and_then(|()| inner.use_last_game_if_possible()))?;
        Ok(session)
    }

    /// Limits the time of each later call on this session. At first there is no limit.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.timeout = Some(timeout);
    }

    /// Stops calls and steps once the whole process holds more memory than this. At first there is no limit.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.limits.set_memory(bytes);
    }

    /// Sets how many threads a call may use. At first it is one for each core. Answers do not depend on it.
    pub fn set_threads(&mut self, threads: usize) {
        self.limits.set_threads(threads);
    }

    /// Goes to the start of a game or model, such as `Nim(start = [2, 3])`.
    ///
    /// Earlier positions and moves then belong to another game, even if it is the same one again.
    pub fn use_game(&mut self, game: &str) -> Result<(), Error> {
        self.call(|inner| inner.use_game(Some(game)))?;
        self.formulas.clear();
        Ok(())
    }

    /// The names of the players, in order.
    pub fn players(&self) -> Result<Vec<String>, Error> {
        self.inner.players().map_err(|failure| Error::new(&failure, &self.sources))
    }

    /// Plays a program, such as `take(0, 1); any`, after which several positions may be current.
    ///
    /// An update such as `!f` makes another game of the one in use.
    pub fn play(&mut self, program: &str) -> Result<(), Error> {
        self.call(|inner| inner.play(program))
    }

    /// The current position, from which to step through the game. Fails if there are several, or in a model.
    pub fn position(&mut self) -> Result<Position, Error> {
        let place = self.call(|inner| inner.place())?;
        let game = Arc::downgrade(&place.game);
        self.numbered.take_if(|(known, _)| !known.ptr_eq(&game));
        let (_, number) = self.numbered.get_or_insert_with(|| (game, GAMES.fetch_add(1, Ordering::Relaxed)));
        Position::new(place, *number, self.sources.clone())
    }

    /// Makes a position current. It must belong to the game in use.
    pub fn go_to(&mut self, position: &Position) -> Result<(), Error> {
        let (game, position) = position.in_full()?;
        let error = || Error::misuse("this position belongs to another game than the one in use");
        self.inner.go_to(game, position).then_some(()).ok_or_else(error)
    }

    /// Whether a formula holds at every current position. Asking it again elsewhere uses the earlier work.
    ///
    /// ```
    /// let mut session = ludex::Session::open("std:kuhn")?;
    /// session.play("deal(2); deal(_)")?;
    /// assert!(session.holds("knows(seat[0], card[seat[0]] > card[seat[1]])")?);
    /// assert!(!session.holds("knows_value(seat[0], card[seat[1]])")?);
    /// # Ok::<(), ludex::Error>(())
    /// ```
    pub fn holds(&mut self, formula: &str) -> Result<bool, Error> {
        let prepared = match self.formulas.get(formula) {
            Some(known) => known.clone(),
            None => self.call(|inner| inner.prepare_formula(formula))?,
        };
        self.formulas.entry(formula.to_owned()).or_insert_with(|| prepared.clone());
        self.call(|inner| inner.satisfies(&prepared))
    }

    /// The value of any expression, as it is written in source. It must be the same at all the current positions.
    pub fn evaluate(&mut self, expression: &str) -> Result<String, Error> {
        self.call(|inner| Ok(inner.evaluate(expression)?.to_string()))
    }

    /// Solves the game exactly from the current position, as `ludex solve` does.
    pub fn solve(&mut self) -> Result<Solution, Error> {
        let (solved, position) = (self.call(|inner| inner.solve(SolveOptions::default()))?, self.position()?);
        let exact = |value: &String| Number(value.parse().expect("without a gap, values are fractions"));
        let is_best = |legal: &_| position.write_move(*legal).is_ok_and(|written| solved.best.contains(&written));
        let best = position.moves().iter().copied().filter(is_best).collect();
        Ok(Solution { value: solved.value.iter().map(exact).collect(), best })
    }

    /// The warnings since this was last called, in the form of an [`Error`]. They say what is probably not meant.
    pub fn take_warnings(&mut self) -> Vec<String> {
        let warnings = std::mem::take(&mut *self.warnings.0.lock());
        warnings.iter().map(|warning| write(warning, &self.sources)).collect()
    }

    fn call<T>(&mut self, work: impl FnOnce(&mut ludex_session::Session) -> Outcome<T>) -> Result<T, Error> {
        self.timeout.inspect(|timeout| self.limits.set_timeout(*timeout));
        self.limits.restart();
        let outcome = with_large_stack(|| work(&mut self.inner));
        // Positions run the same rules, and the time between calls must not stop them.
        self.timeout.inspect(|_| self.limits.set_timeout(Duration::MAX));
        self.limits.restart();
        outcome.map_err(|failure| Error::new(&failure, &self.sources))
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Session").field("game", &self.inner.game_name()).finish_non_exhaustive()
    }
}

#[derive(Default)]
struct Warnings(Mutex<Vec<Diagnostic>>);

impl Listener for Warnings {
    /// No statement that would print is run.
    fn print(&self, _line: &str) -> Result<(), Diagnostic> {
        Ok(())
    }

    fn warn(&self, warning: &Diagnostic) {
        self.0.lock().push(warning.clone());
    }
}
