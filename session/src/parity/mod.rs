//! Parity games from PGSolver's files.
//!
//! A file comes into use as a table, an [`Arena`], which is all that solving, counting and drawing need. It is compiled
//! as Ludex source only when something is typed that may use its names, since that takes far longer.

mod source;

use std::sync::Arc;

use ludex_check::{GameSource, Instance, LoadMode, Script};
use ludex_diagnostic::{Diagnostic, FileId};
use ludex_formats::pgsolver::{Arena, ParityFile};
use ludex_game::formula::Parity;
use ludex_game::graph::Graph;
use ludex_game::{Game, Information, Limits, PlayerSet, Result, Turn};
use ludex_logic::{Control, ModelChecker, PathGame};

pub(crate) use self::source::to_source;
use crate::{GameInUse, Outcome, Session};

/// A solved parity game, in the numbers of its file. Even's part comes before Odd's, and each list is sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SolvedParity {
    pub won: [Vec<u64>; 2],
    /// Each vertex that a player owns and wins from, with the successor to go to.
    pub strategies: [Vec<(u64, u64)>; 2],
    /// The start vertex, if the file names one, and whether Even wins from it.
    pub start: Option<(u64, bool)>,
}

/// The files that a session has read.
#[derive(Default)]
pub(crate) struct ParityGames {
    /// The one in use, until it is compiled.
    pub table: Option<Arc<ParityFile>>,
    /// Those that have been compiled, each after the source that was made of it.
    compiled: Vec<(FileId, Arc<ParityFile>)>,
}

impl ParityGames {
    /// The file that a game was made from, if that is a parity game.
    pub fn file_of(&self, instance: &Instance) -> Option<Arc<ParityFile>> {
        if let GameSource::Given(_) = instance.source {
            return self.table.clone();
        }
        let source = instance.rules()?.variables.first()?.span.file;
        self.compiled.iter().find(|(made, _)| *made == source).map(|(_, file)| file.clone())
    }
}

impl Session {
    /// A script that declares the file's game and uses it.
    pub(crate) fn parity_script(&mut self, file: ParityFile, mode: LoadMode) -> Outcome<Script> {
        let file = Arc::new(file);
        if mode == LoadMode::Script {
            return self.compile_parity(file);
        }
        let script = self.script_using(Instance::of_game("Parity", Arc::new(Arena::new(file.clone()))))?;
        self.parity.table = Some(file);
        Ok(script)
    }

    fn compile_parity(&mut self, file: Arc<ParityFile>) -> Outcome<Script> {
        let syntax = self.workspace.loader.snippet("<parity game>", &to_source(&file), ludex_grammar::parse_file)?;
        self.parity.compiled.push((syntax.items[0].span.file, file));
        self.compile(&syntax, LoadMode::Declarations)
    }

    /// If a table is in use, replaces it by the compiled game. It is still at its start, since a move is typed too.
    pub(crate) fn give_parity_game_its_names(&mut self) -> Outcome<()> {
        let Some(file) = self.parity.table.take() else { return Ok(()) };
        let before = self.state.clone();
        let compiled = self.compile_parity(file.clone()).and_then(|script| {
            self.run_script(script).map_err(|stop| stop.failure)?;
            self.use_last_game()
        });
        if compiled.is_err() {
            (self.state, self.parity.table) = (before, Some(file));
        }
        compiled
    }
}

impl GameInUse {
    /// The parity game in use, for work that covers all of its vertices.
    pub(crate) fn whole_parity_game(&self) -> Outcome<&ParityFile> {
        let is_at_start = |file: &&ParityFile| match &self.current[..] {
            [only] => only.history.steps().is_empty() && only.position[0] == u64::from(file.start.unwrap_or(0)),
            _ => false,
        };
        let refusal = "a parity game is taken whole, so `--game` and `--after` do not apply";
        self.parity.as_deref().filter(is_at_start).ok_or_else(|| Diagnostic::error(refusal).into())
    }
}

/// The game from a position as a parity game, which Even wins just where the first player can force a win.
pub fn from_game(game: &dyn Game, position: &[u64], limits: &Limits) -> Result<ParityFile> {
    ludex_game::require_no_earnings(game, "the format of parity games")?;
    let info = game.info();
    if info.players.len() != 2 || info.information != Information::Perfect {
        return Err(unfit("two players who see everything"));
    }
    let graph = Graph::explore_in_order(game, position, limits)?;
    let mut file = ParityFile { numbers: (0..graph.len() as u64).collect(), start: Some(0), ..ParityFile::default() };
    for vertex in graph.positions() {
        match graph.turn(vertex) {
            Turn::End if game.winners(graph.state(vertex))?.contains(0) => file.game.push(2, Parity::Even, [vertex]),
            Turn::End => file.game.push(1, Parity::Odd, [vertex]),
            Turn::Player(mover) => {
                file.game.push(1, Parity::of(mover as u64), graph.successors().of(vertex).iter().copied())
            }
            Turn::Chance | Turn::Players(_) => return Err(unfit("one mover at a time, and no chance")),
        }
    }
    Ok(file)
}

/// Likewise, where `win` rules are path formulas. A vertex is a position with a state of the formula's automaton, and
/// Odd moves for all the other players and for chance.
pub fn from_path_wins(checker: &ModelChecker, position: &[u64]) -> Result<ParityFile> {
    if checker.rules().info().information != Information::Perfect {
        return Err(unfit("players who see everything"));
    }
    let first = Control::Coalition(PlayerSet::only(0));
    let game = PathGame::new(checker, first, &checker.vocabulary().path_wins[0], position)?.product.compact();
    Ok(ParityFile { numbers: (0..game.len() as u64).collect(), start: Some(0), game, ..ParityFile::default() })
}

fn unfit(need: &str) -> ludex_game::Error {
    Diagnostic::error(format!("a parity game needs {need}")).into()
}
