//! A session: the names that are known, the game in use, and the ways to load more.

use std::sync::Arc;

use ludex_check::{Compiler, Environment, Instance, LoadMode, Script};
use ludex_diagnostic::{Diagnostic, FileId, Span};
use ludex_game::{Game, Limits};
use ludex_grammar::ast::{self, ItemKind};

use crate::context::Context;
use crate::in_use::{GameInUse, GamePosition};
use crate::journal::Journal;
use crate::parity::ParityGames;
use crate::workspace::Workspace;
use crate::workspace::loader::Contents;
use crate::{Engine, Files, Listener, Notation, Origin, Outcome, Sets, Source, Sources};

/// Has sources checked by its workspace, and runs their statements. Questions about a game go to [`Session::in_use`].
pub struct Session {
    pub(crate) context: Context,
    pub(crate) workspace: Workspace,
    pub(crate) state: State,
    pub(crate) sets: Sets,
    pub(crate) notation: Notation,
    pub(crate) journal: Journal,
    pub(crate) parity: ParityGames,
    /// The folder that positions are looked up in.
    #[cfg(feature = "store")]
    pub(crate) store: Option<std::path::PathBuf>,
}

/// All that statements change. It is cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub environment: Environment,
    pub in_use: Option<GameInUse>,
}

impl Session {
    pub fn new(sources: Sources, limits: Limits, engine: Engine, listener: Arc<dyn Listener>) -> Session {
        let context = Context { sources, limits, engine, listener };
        Session {
            workspace: Workspace::new(&context),
            context,
            state: State::default(),
            sets: Sets::default(),
            notation: Notation::default(),
            journal: Journal::default(),
            parity: ParityGames::default(),
            #[cfg(feature = "store")]
            store: None,
        }
    }

    /// Lets sources be read from files.
    pub fn with_files(mut self, files: Arc<dyn Files>) -> Session {
        self.workspace.loader.files = files;
        self
    }

    /// Says how sets of positions are kept, from the next `use` on.
    pub fn keep_sets(&mut self, sets: Sets) {
        self.sets = sets;
    }

    /// Says how `print` and the text of answers write numbers.
    pub fn set_notation(&mut self, notation: Notation) {
        self.notation = notation;
    }

    pub fn notation(&self) -> Notation {
        self.notation
    }

    /// Numbers the lines of what is typed next as if so many had come before.
    pub fn set_lines_before(&mut self, lines: usize) {
        self.workspace.loader.lines_before = lines;
    }

    /// Parses and type-checks a source, statements included.
    pub fn check(&mut self, origin: &Origin) -> Outcome<()> {
        self.compile_source(origin, LoadMode::Script).map(drop)
    }

    /// Like [`Session::check`], but also gives the types of names in every source, as far as they were worked out.
    pub fn check_with_types(&mut self, origin: &Origin) -> (Outcome<()>, Vec<(Span, Vec<String>)>) {
        self.workspace.compiler.observe_types();
        (self.check(origin), self.workspace.compiler.take_observed_types())
    }

    /// Reads and decodes a source, and no more.
    pub fn read(&mut self, origin: &Origin) -> Outcome<(FileId, Arc<Source>)> {
        self.workspace.read(origin)
    }

    /// Runs a source's statements, up to the first that fails.
    pub fn run(&mut self, origin: &Origin) -> Outcome<()> {
        let script = self.compile_source(origin, LoadMode::Script)?;
        self.run_script(script).map_err(|stop| stop.failure)
    }

    /// Loads a source's declarations and runs none of its statements.
    pub fn declare(&mut self, origin: &Origin) -> Outcome<()> {
        let script = self.compile_source(origin, LoadMode::Declarations)?;
        self.run_script(script).map_err(|stop| stop.failure)
    }

    /// Goes to the start of the game that an expression names, or else of the last one declared, if there is one.
    pub fn use_game(&mut self, expression: Option<&str>) -> Outcome<()> {
        match expression {
            Some(text) => {
                let game = self.workspace.loader.snippet("<game>", text, ludex_grammar::parse_expression)?;
                self.perform(statement(game.span, ItemKind::Use(game)))
            }
            None if self.state.in_use.is_some() => Ok(()),
            None => self.use_last_game().map_err(|failure| failure.note("`--game` chooses a game and its parameters")),
        }
    }

    /// Plays a program from the current positions.
    pub fn play(&mut self, program: &str) -> Outcome<()> {
        let program = self.workspace.loader.snippet("<moves>", program, ludex_grammar::parse_program)?;
        self.perform(statement(program.span, ItemKind::Play(program)))
    }

    /// Runs what was typed into the REPL.
    pub fn enter(&mut self, input: &str) -> Outcome<()> {
        let file = self.workspace.loader.input(input)?;
        self.perform(ast::File::clone(&file))
    }

    /// Leaves a game that needs arguments for the user to choose them.
    pub fn use_last_game_if_possible(&mut self) -> Outcome<()> {
        self.last_game().map_or(Ok(()), |instance| self.enter_game(instance))
    }

    pub(crate) fn last_game(&mut self) -> Option<Arc<Instance>> {
        self.ask_compiler(|compiler, environment| compiler.last_game(environment)).ok()?
    }

    pub(crate) fn use_last_game(&mut self) -> Outcome<()> {
        let last = self.ask_compiler(|compiler, environment| compiler.last_game(environment))?;
        match last {
            Some(instance) => self.enter_game(instance),
            // A source that declares no game may still use one.
            None => self.perform(ast::File { items: Vec::from_iter(self.workspace.last_use()) }),
        }
    }

    fn enter_game(&mut self, instance: Arc<Instance>) -> Outcome<()> {
        self.start_game(instance.clone())?;
        self.state.environment = self.state.environment.using(instance);
        Ok(())
    }

    pub(crate) fn start_game(&mut self, instance: Arc<Instance>) -> Outcome<()> {
        let mut in_use = GameInUse::with_sets(instance, &self.context, self.sets)?;
        in_use.parity = self.parity.file_of(&in_use.instance);
        let is_again = self.state.in_use.as_ref().is_some_and(|last| Arc::ptr_eq(&last.instance, &in_use.instance));
        if !is_again && let Some(warning) = in_use.stuck_warning() {
            self.context.listener.warn(&warning);
        }
        self.pass_on_store(&in_use);
        self.state.in_use = Some(in_use);
        Ok(())
    }

    /// The game in use, at the current positions.
    pub fn in_use(&self) -> Outcome<&GameInUse> {
        let advice = match self.workspace.declared {
            Some(_) => "the source declares none; `--game` can name one that it imports",
            None => "declare or import one, and `use` it",
        };
        let missing = || Diagnostic::error("there is no game in use").note(advice).into();
        self.state.in_use.as_ref().ok_or_else(missing)
    }

    /// A file in another tool's format is a script that uses its one game.
    pub(crate) fn compile_source(&mut self, origin: &Origin, mode: LoadMode) -> Outcome<Script> {
        match self.workspace.open(origin)? {
            Contents::Ludex(file) => {
                let script = self.compile(&file, mode)?;
                self.workspace.declared = (mode == LoadMode::Declarations).then_some(file);
                Ok(script)
            }
            Contents::Table(instance) => self.script_using(instance),
            Contents::Parity(file) => self.parity_script(file, mode),
        }
    }

    pub(crate) fn script_using(&mut self, instance: Arc<Instance>) -> Outcome<Script> {
        let environment = self.compile(&ast::File::default(), LoadMode::Script)?.environment.using(instance.clone());
        let kind = ludex_check::StatementKind::Use(instance);
        let only = ludex_check::Statement { kind, span: Span::NOWHERE, environment: environment.clone() };
        Ok(Script { statements: vec![only], environment })
    }

    pub(crate) fn compile(&mut self, file: &ast::File, mode: LoadMode) -> Outcome<Script> {
        self.give_parity_game_its_names()?;
        self.workspace.check(&self.state.environment, file, mode)
    }

    pub(crate) fn ask_compiler<T>(
        &mut self,
        ask: impl FnOnce(&mut Compiler, &Environment) -> Result<T, Vec<Diagnostic>>,
    ) -> Outcome<T> {
        // Checking a file, even an empty one, brings in the modules that are always loaded.
        self.state.environment = self.compile(&ast::File::default(), LoadMode::Script)?.environment;
        let answer = ask(&mut self.workspace.compiler, &self.state.environment);
        self.workspace.conclude(answer)
    }

    /// Passes on what the analyses of the game in use have had to say.
    pub(crate) fn pass_on_warnings(&self) {
        self.context.warn_all(self.state.in_use.iter().flat_map(GameInUse::take_warnings));
    }

    /// Defines, for the game in use, what an expression needs of the definitions that follow a `use`. That is the only
    /// place for the strategies of an imported game.
    pub(crate) fn adopt_definitions(&mut self, expression: &str) -> Outcome<()> {
        let items = self.workspace.definitions_for(expression);
        if items.is_empty() { Ok(()) } else { self.perform(ast::File { items }) }
    }

    /// The current position, for a caller who may bring a later one back and ask about it.
    pub fn position(&mut self) -> Outcome<GamePosition> {
        self.give_parity_game_its_names()?;
        self.in_use()?.position()
    }

    /// Makes a position current, provided that `game` is the one in use, and says whether it is.
    pub fn go_to(&mut self, game: &Arc<dyn Game>, position: Vec<u64>) -> bool {
        let in_use = self.state.in_use.as_mut().filter(|in_use| Arc::ptr_eq(&in_use.game(), game));
        in_use.map(|in_use| in_use.jump(position)).is_some()
    }
}

fn statement(span: Span, kind: ItemKind) -> ast::File {
    ast::File { items: vec![ast::Item { kind, doc: None, span }] }
}
