//! Writes the game in use in another format, for `ludex convert`.

use ludex_diagnostic::Diagnostic;
use ludex_equilibria::NormalForm;
use ludex_formats::{Export, pgsolver};
use ludex_game::formula::Oracle;
use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Result};
use ludex_logic::ModelChecker;

use crate::parity;
use crate::{GameInUse, Outcome, ParityFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Ludex source with a `tree` or a `matrix`.
    Source,
    GambitTree,
    GambitMatrix,
    Parity,
    /// A CSV file.
    Spreadsheet,
}

impl GameInUse {
    /// The text of a file that holds the game from the current position.
    pub fn convert(&self, format: Format) -> Outcome<String> {
        if self.parity.is_some() {
            return convert_parity(self.whole_parity_game()?, format);
        }
        if format == Format::Parity && crate::solving::has_path_wins(&self.checker) {
            return Ok(pgsolver::write(&self.at_position(|_, at, _| parity::from_path_wins(&self.checker, at))?));
        }
        ludex_logic::require_judged_ends(&self.checker, "this format")?;
        let name = self.instance.name.split('(').next().unwrap_or_default();
        match format {
            Format::Source => self.export(|export, _| Ok(export.to_source(name, &marks(&self.checker, export.tree)?))),
            Format::GambitTree => self.export(|export, _| {
                self.warn_of_labels(export);
                Ok(export.to_efg())
            }),
            Format::GambitMatrix => self.export(|export, limits| {
                self.warn_of_labels(export);
                self.as_matrix(export, limits, |export| export.to_nfg())
            }),
            Format::Spreadsheet if self.players().len() != 2 => {
                let message = format!("a CSV table is for two players, but the game has {}", self.players().len());
                Err(Diagnostic::error(message).note("an .nfg file holds any number").into())
            }
            Format::Spreadsheet => {
                self.export(|export, limits| self.as_matrix(export, limits, |export| export.to_csv()))
            }
            Format::Parity => Ok(pgsolver::write(&self.at_position(parity::from_game)?)),
        }
    }

    fn export(&self, write: impl FnOnce(Export, &Limits) -> Result<String>) -> Outcome<String> {
        let title = &self.instance.name;
        self.on_tree(|game, tree, limits| {
            let labels = tree.sets().iter().map(|set| self.set_label(tree.state(set.first_node)).unwrap_or_default());
            write(Export { title, game, tree, set_names: &labels.map(str::to_owned).collect::<Vec<_>>() }, limits)
        })
    }

    fn warn_of_labels(&self, export: Export) {
        if let Some(warning) = export.relabelling() {
            self.context.listener.warn(&warning);
        }
    }

    /// Writes the game if it is a matrix, and otherwise its reduced normal form.
    fn as_matrix(&self, export: Export, limits: &Limits, write: fn(Export) -> Option<String>) -> Result<String> {
        if let Some(text) = write(export) {
            return Ok(text);
        }
        let Export { game, tree, .. } = export;
        let form = NormalForm::reduced(tree, limits)?;
        let names = |player| form.names(game, tree, player).iter().map(|name| name.replace('`', "")).collect();
        let game = &form.to_table(tree.players(), names);
        let tree = &Tree::new(game, game.start(), limits)?;
        let loss = "a matrix cannot hold the order of moves, so the file has the reduced normal form";
        self.context.listener.warn(&Diagnostic::warning(loss));
        Ok(write(Export { game, tree, ..export }).expect("a normal form is a matrix"))
    }
}

/// The text of a file that holds a whole parity game.
fn convert_parity(file: &ParityFile, format: Format) -> Outcome<String> {
    match format {
        Format::Source => Ok(parity::to_source(file)),
        Format::Parity => Ok(pgsolver::write(file)),
        Format::GambitTree | Format::GambitMatrix | Format::Spreadsheet => {
            let error = Diagnostic::error("the plays of a parity game never end, so a tree or a matrix cannot hold it");
            Err(error.note("convert it to .game or .pg").into())
        }
    }
}

/// The nodes in order, each with the propositions that hold there.
fn marks<'a>(checker: &'a ModelChecker, tree: &Tree) -> Result<Vec<(usize, &'a str)>> {
    let mut marks = Vec::new();
    for node in tree.nodes().filter(|&node| tree.begins_step(node)) {
        for (name, proposition) in &checker.vocabulary().propositions {
            marks.extend(checker.holds(proposition, tree.state(node))?.then_some((node, name.as_str())));
        }
    }
    Ok(marks)
}
