//! A session: the names that are known, the game in use, and the ways to load more.

use std::sync::Arc;

use ludex_check::{Compiler, Environment, Instance, LoadMode, Script};
use ludex_diagnostic::{Diagnostic, FileId, Span};
use ludex_formats::pgsolver::ParityFile;
use ludex_game::Limits;
use ludex_grammar::ast::{self, ItemKind};

use crate::journal::Journal;
use crate::loader::{Contents, Loader};
use crate::stage::Stage;
use crate::{Engine, Files, Listener, Origin, Outcome, Sources};

pub struct Session {
    pub(crate) sources: Sources,
    pub(crate) limits: Limits,
    pub(crate) engine: Engine,
    pub(crate) listener: Arc<dyn Listener>,
    pub(crate) loader: Loader,
    pub(crate) compiler: Compiler,
    pub(crate) state: State,
    pub(crate) journal: Journal,
    /// The parity games that have been compiled, each after the source that was made of it.
    pub(crate) parity_sources: Vec<(FileId, Arc<ParityFile>)>,
    /// The parity game in use, until it is compiled.
    pub(crate) parity_table: Option<Arc<ParityFile>>,
    /// The folder that positions are looked up in.
    #[cfg(feature = "store")]
    pub(crate) store: Option<std::path::PathBuf>,
    /// The source whose declarations were loaded, and whose statements were not run.
    pub(crate) declared: Option<Arc<ast::File>>,
}

/// All that statements change. It is cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct State {
    pub environment: Environment,
    pub stage: Option<Stage>,
}

impl Session {
    pub fn new(sources: Sources, limits: Limits, engine: Engine, listener: Arc<dyn Listener>) -> Session {
        Session {
            loader: Loader::new(sources.clone(), limits.clone()),
            compiler: Compiler::with_built_ins(limits.clone(), crate::built_ins()),
            sources,
            limits,
            engine,
            listener,
            state: State::default(),
            journal: Journal::default(),
            parity_sources: Vec::new(),
            parity_table: None,
            #[cfg(feature = "store")]
            store: None,
            declared: None,
        }
    }

    /// Lets sources be read from files.
    pub fn with_files(mut self, files: Arc<dyn Files>) -> Session {
        self.loader.files = files;
        self
    }

    /// Numbers the lines of what is typed next as if so many had come before.
    pub fn set_lines_before(&mut self, lines: usize) {
        self.loader.lines_before = lines;
    }

    /// Parses and type-checks a source, statements included.
    pub fn check(&mut self, origin: &Origin) -> Outcome<()> {
        self.compile_source(origin, LoadMode::Script).map(drop)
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
                let game = self.loader.snippet("<game>", text, ludex_grammar::parse_expression)?;
                self.perform(statement(game.span, ItemKind::Use(game)))
            }
            None if self.state.stage.is_some() => Ok(()),
            None => self.use_last_game().map_err(|failure| failure.note("`--game` chooses a game and its parameters")),
        }
    }

    /// Plays a program from the current positions.
    pub fn play(&mut self, program: &str) -> Outcome<()> {
        let program = self.loader.snippet("<moves>", program, ludex_grammar::parse_program)?;
        self.perform(statement(program.span, ItemKind::Play(program)))
    }

    /// Runs what was typed into the REPL.
    pub fn enter(&mut self, input: &str) -> Outcome<()> {
        let file = self.loader.input(input)?;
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
            None => self.use_stated_game(),
        }
    }

    fn enter_game(&mut self, instance: Arc<Instance>) -> Outcome<()> {
        self.start_game(instance.clone())?;
        self.state.environment = self.state.environment.using(instance);
        Ok(())
    }

    pub(crate) fn start_game(&mut self, instance: Arc<Instance>) -> Outcome<()> {
        let mut stage = Stage::new(instance, self.engine, &self.limits)?;
        stage.parity = self.parity_file_of(&stage.instance);
        let is_again = self.state.stage.as_ref().is_some_and(|last| Arc::ptr_eq(&last.instance, &stage.instance));
        if !is_again && let Some(warning) = stage.stuck_warning() {
            self.listener.warn(&warning);
        }
        self.pass_on_store(&stage);
        self.state.stage = Some(stage);
        Ok(())
    }

    pub(crate) fn stage(&self) -> Outcome<&Stage> {
        let advice = match self.declared {
            Some(_) => "the source declares none; `--game` can name one that it imports",
            None => "declare or import one, and `use` it",
        };
        let missing = || Diagnostic::error("there is no game in use").note(advice).into();
        self.state.stage.as_ref().ok_or_else(missing)
    }

    /// A file in another tool's format is a script that uses its one game.
    pub(crate) fn compile_source(&mut self, origin: &Origin, mode: LoadMode) -> Outcome<Script> {
        let contents = self.loader.open(origin);
        self.pass_on_warnings();
        match contents? {
            Contents::Ludex(file) => {
                let script = self.compile(&file, mode)?;
                self.declared = (mode == LoadMode::Declarations).then_some(file);
                Ok(script)
            }
            Contents::Gambit(instance) => self.script_using(instance),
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
        let script = self.compiler.check(&mut self.loader, &self.state.environment, file, mode);
        self.pass_on_warnings();
        script.map_err(|errors| self.advise(errors))
    }

    pub(crate) fn ask_compiler<T>(
        &mut self,
        ask: impl FnOnce(&mut Compiler, &Environment) -> Result<T, Vec<Diagnostic>>,
    ) -> Outcome<T> {
        // Checking a file, even an empty one, brings in the modules that are always loaded.
        self.state.environment = self.compile(&ast::File::default(), LoadMode::Script)?.environment;
        let answer = ask(&mut self.compiler, &self.state.environment);
        self.pass_on_warnings();
        answer.map_err(|errors| self.advise(errors))
    }

    pub(crate) fn pass_on_warnings(&mut self) {
        let analysed = self.state.stage.iter().flat_map(Stage::take_warnings);
        let read = self.loader.take_warnings().into_iter();
        read.chain(self.compiler.take_warnings()).chain(analysed).for_each(|warning| self.listener.warn(&warning));
    }
}

fn statement(span: Span, kind: ItemKind) -> ast::File {
    ast::File { items: vec![ast::Item { kind, doc: None, span }] }
}
