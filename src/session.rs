//! Loading a game, and asking about it.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use ludex_game::Game;
use ludex_game::formula::Formula;
use ludex_session::{Notation, Origin, Outcome, SolveOptions, Sources, with_large_stack};
use parking_lot::Mutex;

use crate::host::HostAdapter;
use crate::{Diagnostic, Error, Host, Number, Position, Resources, Solution};

/// How many games have given out positions, in all sessions.
static GAMES: AtomicU64 = AtomicU64::new(0);

/// What runs a game's rules. Exact answers do not depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Interprets small jobs, and compiles for large ones.
    #[default]
    Quickest,
    /// Always compiles to machine code. It needs the feature `jit`.
    Jit,
    /// Never compiles.
    Interpreter,
}

/// How sets of positions are kept in formulas, counts and solving. Answers do not depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sets {
    /// Lists them, unless decision diagrams prove quicker.
    #[default]
    Quickest,
    /// Always lists them.
    Explicit,
    /// Always uses decision diagrams, and refuses what those cannot do. It needs the feature `symbolic`.
    Symbolic,
}

/// Where the text of a program or a game comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source(pub(crate) Origin);

impl Source {
    /// A file, a library module such as `std:nim`, or `-` for standard input.
    pub fn named(name: impl AsRef<Path>) -> Source {
        Source(Origin::named(name.as_ref().as_os_str()))
    }

    /// Some text, with the name that messages give it. Its imports are relative to the working directory.
    pub fn text(name: &str, text: &str) -> Source {
        Source(Origin::Text { name: name.to_owned(), text: text.to_owned() })
    }
}

/// The declarations of one source, with a game or a model in use, and its current positions.
///
/// A call that fails leaves the session as it was.
pub struct Session {
    pub(crate) inner: ludex_session::Session,
    pub(crate) sources: Sources,
    pub(crate) resources: Resources,
    /// The file that was declared last, which no output may replace.
    pub(crate) file: Option<PathBuf>,
    pub(crate) timeout: Option<Duration>,
    /// Present if the session is its own host. Then nobody else can restart its limits, so each call does.
    warnings: Option<Arc<Warnings>>,
    /// Whether the calls under way are parts of one, whose limits they share.
    is_in_call: bool,
    /// The number that the moves of each game carry.
    numbered: Vec<(Weak<dyn Game>, u64)>,
    /// The model checker knows a formula by its address, and so keeps its answers only if the formula is kept.
    formulas: Formulas,
    /// Tells this session's bookmarks from another's.
    identity: Arc<()>,
}

type Formulas = Arc<Mutex<HashMap<String, Formula>>>;

/// How a session stood at [`Session::bookmark`]: its names, the game in use, and the current positions.
pub struct Bookmark {
    inner: ludex_session::Bookmark,
    formulas: Formulas,
    session: Arc<()>,
}

impl Session {
    /// Loads a `.game`, `.efg`, `.nfg` or `.csv` file, or a library module such as `std:nim`, and runs none of its
    /// statements.
    ///
    /// The last game that it declares comes into use, unless that game needs arguments.
    pub fn open(source: impl AsRef<Path>) -> Result<Session, Error> {
        Session::standalone(&Source::named(source))
    }

    /// Like [`Session::open`], from Ludex text. Its imports are relative to the working directory.
    pub fn from_text(text: &str) -> Result<Session, Error> {
        Session::standalone(&Source::text("<text>", text))
    }

    fn standalone(source: &Source) -> Result<Session, Error> {
        let warnings = Arc::<Warnings>::default();
        let mut session = Session::new(&Resources::new(warnings.clone()), Engine::Quickest);
        session.warnings = Some(warnings);
        session.declare(source)?;
        session.call(|inner| inner.use_last_game_if_possible())?;
        Ok(session)
    }

    /// A session with nothing loaded, for a front end that has a [`Host`] of its own.
    pub fn new(resources: &Resources, engine: Engine) -> Session {
        let engine = match engine {
            Engine::Quickest => ludex_session::Engine::Quickest,
            Engine::Jit => ludex_session::Engine::Jit,
            Engine::Interpreter => ludex_session::Engine::Interpreter,
        };
        let sources = Sources::default();
        let adapter = Arc::new(HostAdapter { host: resources.host.clone(), sources: sources.clone() });
        let inner = ludex_session::Session::new(sources.clone(), resources.limits.clone(), engine, adapter.clone());
        Session {
            inner: inner.with_files(adapter),
            sources,
            resources: resources.clone(),
            file: None,
            timeout: None,
            warnings: None,
            is_in_call: false,
            numbered: Vec::new(),
            formulas: Formulas::default(),
            identity: Arc::default(),
        }
    }

    /// Says how sets of positions are kept, for the games that come into use from now on.
    pub fn keep_sets(&mut self, sets: Sets) {
        self.inner.keep_sets(match sets {
            Sets::Quickest => ludex_session::Sets::Quickest,
            Sets::Explicit => ludex_session::Sets::Explicit,
            Sets::Symbolic => ludex_session::Sets::Symbolic,
        });
    }

    /// Shows fractions as decimals with so many digits after the point, or with `None` as fractions again.
    ///
    /// This changes only what is printed, and how a [`Report`](crate::Report) displays. Its fields stay exact.
    pub fn show_decimals(&mut self, digits: Option<u8>) {
        self.inner.set_notation(digits.map_or(Notation::Fractions, Notation::Decimals));
    }

    /// Parses and type-checks a source, statements included, and runs nothing.
    pub fn check(&mut self, source: &Source) -> Result<(), Error> {
        self.call(|inner| inner.check(&source.0))
    }

    /// Runs a source's statements, up to the first that fails. What they print goes to the host.
    pub fn run(&mut self, source: &Source) -> Result<(), Error> {
        self.change(|inner| inner.run(&source.0))
    }

    /// Loads a source's declarations, and runs none of its statements.
    pub fn declare(&mut self, source: &Source) -> Result<(), Error> {
        self.change(|inner| inner.declare(&source.0))?;
        self.file = if let Origin::File(path) = &source.0 { Some(path.clone()) } else { None };
        Ok(())
    }

    /// Goes to the start of the last game that was declared, unless one is in use. Fails if it needs arguments.
    pub fn use_default_game(&mut self) -> Result<(), Error> {
        self.change(|inner| inner.use_game(None))
    }

    /// From now on, looks positions up in this store whenever the game that it was made for is in use.
    pub fn use_store(&mut self, folder: impl AsRef<Path>) -> Result<(), Error> {
        self.call(|inner| inner.use_store(folder.as_ref()))
    }

    /// Limits the time of each later call on this session. At first there is no limit.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.timeout = Some(timeout);
    }

    /// Stops calls and steps once the whole process holds more memory than this. At first there is no limit.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.resources.set_memory_limit(bytes);
    }

    /// Sets how many threads a call may use. At first it is one for each core. Answers do not depend on it.
    pub fn set_threads(&mut self, threads: usize) {
        self.resources.set_threads(threads);
    }

    /// Goes to the start of a game or model, such as `Nim(start = [2, 3])`.
    ///
    /// Earlier positions and moves then belong to another game, even if it is the same one again.
    pub fn use_game(&mut self, game: &str) -> Result<(), Error> {
        self.change(|inner| inner.use_game(Some(game)))
    }

    /// The names of the players, in order.
    pub fn players(&self) -> Result<Vec<String>, Error> {
        self.inner
            .in_use()
            .map(|game| game.players().to_vec())
            .map_err(|failure| Error::resolve(failure, &self.sources))
    }

    /// Plays a program, such as `take(0, 1); any`, after which several positions may be current.
    ///
    /// An update such as `!f` makes another game of the one in use.
    pub fn play(&mut self, program: &str) -> Result<(), Error> {
        self.call(|inner| inner.play(program))
    }

    /// The current position, from which to step through the game. Fails if there are several, or in a model.
    pub fn position(&mut self) -> Result<Position, Error> {
        let place = self.call(ludex_session::Session::position)?;
        let game = Arc::downgrade(&place.game);
        self.numbered.retain(|(known, _)| known.strong_count() > 0);
        let known = self.numbered.iter().find(|(known, _)| known.ptr_eq(&game)).map(|(_, number)| *number);
        let number = known.unwrap_or_else(|| self.numbered.push_mut((game, GAMES.fetch_add(1, Ordering::Relaxed))).1);
        Position::new(place, number, self.sources.clone())
    }

    /// Notes how the session stands, at almost no cost. A REPL can no longer undo or reload what came before.
    ///
    /// ```
    /// let mut session = ludex::Session::open("std:nim")?;
    /// let start = session.bookmark();
    /// session.play("take(3, 7)")?;
    /// session.return_to(&start)?;
    /// assert_eq!(session.evaluate("pile[3]")?, "7");
    /// assert!(ludex::Session::open("std:nim")?.return_to(&start).is_err());
    /// # Ok::<(), ludex::Error>(())
    /// ```
    pub fn bookmark(&mut self) -> Bookmark {
        Bookmark { inner: self.inner.bookmark(), formulas: self.formulas.clone(), session: self.identity.clone() }
    }

    /// Goes to one of this session's bookmarks, as often as you like. Compiled rules and earlier answers are kept.
    pub fn return_to(&mut self, bookmark: &Bookmark) -> Result<(), Error> {
        if !Arc::ptr_eq(&bookmark.session, &self.identity) {
            return Err(Error::misuse("this bookmark belongs to another session"));
        }
        self.inner.revisit(&bookmark.inner);
        self.formulas = bookmark.formulas.clone();
        Ok(())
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
        let known = self.formulas.lock().get(formula).cloned();
        let prepared = match known {
            Some(known) => known,
            None => self.call(|inner| inner.prepare_formula(formula))?,
        };
        self.formulas.lock().entry(formula.to_owned()).or_insert_with(|| prepared.clone());
        self.call(|inner| inner.satisfies(&prepared))
    }

    /// The value of any expression, as it is written in source. It must be the same at all the current positions.
    pub fn evaluate(&mut self, expression: &str) -> Result<String, Error> {
        self.call(|inner| Ok(inner.evaluate(expression)?.to_string()))
    }

    /// Solves the game exactly from the current position, as `ludex solve` does.
    pub fn solve(&mut self) -> Result<Solution, Error> {
        let solved = self.call(|inner| inner.in_use()?.solve(SolveOptions::default()))?;
        let position = self.position()?;
        let is_best = |legal: &_| position.write_move(*legal).is_ok_and(|written| solved.best.contains(&written));
        let best = position.moves().iter().copied().filter(is_best).collect();
        Ok(Solution { value: solved.value.into_iter().map(Number).collect(), best })
    }

    /// The warnings since this was last called, in the form of an [`Error`]. They say what is probably not meant.
    ///
    /// A session from [`Session::new`] gives them to its host instead.
    pub fn take_warnings(&mut self) -> Vec<String> {
        self.warnings.as_ref().map_or_else(Vec::new, |warnings| std::mem::take(&mut warnings.0.lock()))
    }

    pub(crate) fn game_name(&self) -> Option<&str> {
        Some(self.inner.in_use().ok()?.name())
    }

    pub(crate) fn print(&self, line: &str) -> Result<(), Error> {
        self.resources.host.print(line).map_err(|error| Error::misuse(error.to_string()))
    }

    /// Makes a call after which the names in a formula may mean something else.
    pub(crate) fn change(
        &mut self,
        work: impl FnOnce(&mut ludex_session::Session) -> Outcome<()>,
    ) -> Result<(), Error> {
        self.formulas = Formulas::default();
        self.call(work)
    }

    pub(crate) fn call<T>(&mut self, work: impl FnOnce(&mut ludex_session::Session) -> Outcome<T>) -> Result<T, Error> {
        self.reset_limits(self.timeout);
        let outcome = with_large_stack(|| work(&mut self.inner));
        // Positions run the same rules, and the time between calls must not stop them.
        self.reset_limits(self.timeout.map(|_| Duration::MAX));
        outcome.map_err(|failure| Error::resolve(failure, &self.sources))
    }

    /// Makes many calls under one time limit.
    pub(crate) fn as_one_call<T>(&mut self, calls: impl FnOnce(&mut Session) -> Result<T, Error>) -> Result<T, Error> {
        self.reset_limits(self.timeout);
        self.is_in_call = true;
        let outcome = with_large_stack(|| calls(self));
        self.is_in_call = false;
        self.reset_limits(self.timeout.map(|_| Duration::MAX));
        outcome
    }

    fn reset_limits(&self, timeout: Option<Duration>) {
        if self.is_in_call {
            return;
        }
        timeout.inspect(|timeout| self.resources.set_timeout(*timeout));
        if timeout.is_some() || self.warnings.is_some() {
            self.resources.restart();
        }
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Session").field("game", &self.game_name()).finish_non_exhaustive()
    }
}

impl fmt::Debug for Bookmark {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Bookmark").finish_non_exhaustive()
    }
}

/// The host of a session that was given none.
#[derive(Default)]
struct Warnings(Mutex<Vec<String>>);

impl Host for Warnings {
    fn show(&self, warning: &Diagnostic) {
        self.0.lock().push(warning.to_string());
    }
}
