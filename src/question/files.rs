//! The questions whose answer is a file: a picture, or the game in another format.

use std::path::{Path, PathBuf};

use ludex_session::{DrawOptions, Format, PictureFormat};

use super::sealed::Answer;
use crate::host::write_file;
use crate::{Diagnostic, Error, Kind, Report, Result, Session};

/// A kind of picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum View {
    /// The tree of plays.
    Tree,
    /// Each position once, however many plays reach it.
    Graph,
    /// A table of payoffs.
    Matrix,
    /// The worlds of a model.
    Model,
}

const VIEWS: [(View, ludex_session::View, &str); 4] = [
    (View::Tree, ludex_session::View::Tree, "tree"),
    (View::Graph, ludex_session::View::Graph, "graph"),
    (View::Matrix, ludex_session::View::Matrix, "matrix"),
    (View::Model, ludex_session::View::Model, "model"),
];

/// Draws the game or model in use, and has the host write the picture. Gives `output`, `as` and `depth`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Draw {
    /// The file to write. Its suffix chooses the format: `.svg`, `.html`, `.dot` or `.tex`.
    pub output: PathBuf,
    /// By default, whichever suits the game.
    pub view: Option<View>,
    /// Stop after this many steps. By default, all are drawn, or as many as can be read.
    pub depth: Option<usize>,
    /// Formulas, whose positions are coloured.
    pub marks: Vec<String>,
    /// Expressions for strategies or lists of them, which are drawn in bold.
    pub strategies: Vec<String>,
    /// Draw the solver's strategies in bold, and show values.
    pub solve: bool,
    /// An update, whose stages are drawn side by side.
    pub stages: Option<String>,
}

impl Draw {
    /// Asks for the plain picture in this file.
    pub fn new(output: impl Into<PathBuf>) -> Draw {
        let output = output.into();
        Draw { output, view: None, depth: None, marks: Vec::new(), strategies: Vec::new(), solve: false, stages: None }
    }
}

impl Answer for Draw {
    fn answer(&self, session: &mut Session) -> Result<Report> {
        let options = DrawOptions {
            format: session.format_of(&self.output, PictureFormat::of_suffix, ".svg, .html, .dot or .tex")?,
            view: VIEWS.iter().find(|(view, ..)| Some(*view) == self.view).map(|(_, inner, _)| *inner),
            depth: self.depth,
            marks: self.marks.clone(),
            strategies: self.strategies.clone(),
            solve: self.solve,
            stages: self.stages.clone(),
        };
        let drawn = session.call(|inner| inner.draw(&options))?;
        let view = VIEWS.iter().find(|(_, inner, _)| *inner == drawn.view).map(|(.., name)| *name);
        Ok(session.save(&self.output, &drawn.text)?.field("as", view).field("depth", drawn.depth))
    }
}

/// Has the host write the game, from the current position, in another format. Gives `output`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Convert {
    /// The file to write. Its suffix chooses the format: `.game`, `.efg`, `.nfg`, `.csv` or `.pg`.
    pub output: PathBuf,
}

impl Convert {
    /// Asks for the game in this file.
    pub fn new(output: impl Into<PathBuf>) -> Convert {
        Convert { output: output.into() }
    }
}

impl Answer for Convert {
    fn answer(&self, session: &mut Session) -> Result<Report> {
        let format = session.format_of(&self.output, game_format, ".game, .efg, .nfg, .csv or .pg")?;
        let text = session.call(|inner| inner.in_use()?.convert(format))?;
        session.save(&self.output, &text)
    }
}

pub(super) fn game_format(suffix: &str) -> Option<Format> {
    match suffix.to_ascii_lowercase().as_str() {
        "game" => Some(Format::Source),
        "efg" => Some(Format::GambitTree),
        "nfg" => Some(Format::GambitMatrix),
        "csv" => Some(Format::Spreadsheet),
        "pg" => Some(Format::Parity),
        _ => None,
    }
}

impl Session {
    /// The format that a file's name asks for, provided that the file may be written.
    pub(super) fn format_of<F>(&self, output: &Path, of_suffix: fn(&str) -> Option<F>, suffixes: &str) -> Result<F> {
        let name = output.display();
        let format = output.extension().and_then(|suffix| of_suffix(suffix.to_str()?)).ok_or_else(|| {
            Diagnostic::new(Kind::Error, format!("cannot tell which format `{name}` should have"))
                .with_note(format!("end its name in {suffixes}"))
        })?;
        let host = &self.resources.host;
        if self.file.as_ref().is_some_and(|source| host.real_path(source) == host.real_path(output)) {
            return Err(Error::misuse(format!("`{name}` is the source, and would be lost")));
        }
        Ok(format)
    }

    pub(super) fn save(&self, output: &Path, text: &str) -> Result<Report> {
        write_file(&*self.resources.host, output, text.as_bytes())?;
        Ok(Report::default().field("output", output.display().to_string()))
    }
}
