//! Gathers what a picture shows: finds the positions, decides how many of them fit, and describes them in text.

mod describe;
mod doc_comments;
mod excerpt;
mod framing;
mod knowledge;
mod labels;
mod matrix;
mod off_path;
mod parity;
mod stages;
mod strategies;
mod values;
mod worlds;

use ludex_check::Compiler;
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Formula, Oracle, Strategy};
use ludex_game::{Information, Result};
use ludex_logic::ModelChecker;
use ludex_pictures::{Drawing, Figure, MOST_MARKS, Panel, PictureFormat};

pub(crate) use self::describe::plain;
use self::excerpt::GameExcerpt;
use self::framing::Framing;
pub(crate) use self::labels::Labels;
use crate::in_use::GameInUse;
use crate::workspace::Workspace;
use crate::{Outcome, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Tree,
    Graph,
    Matrix,
    Model,
}

#[derive(Clone, Debug)]
pub struct DrawOptions {
    pub format: PictureFormat,
    /// By default, whichever suits the game.
    pub view: Option<View>,
    pub depth: Option<usize>,
    pub marks: Vec<String>,
    /// Each is an expression for a strategy, or for a list of them.
    pub strategies: Vec<String>,
    /// Whether the solver plays for those who have no strategy.
    pub solve: bool,
    /// An update whose stages are drawn side by side.
    pub stages: Option<String>,
}

/// The text of a picture's file, and what it came to show.
pub struct Drawn {
    pub text: String,
    pub view: View,
    /// The depth at which the picture was cut, if it was.
    pub depth: Option<usize>,
}

/// A game or model at one stage of an update, with its current positions.
#[derive(Clone)]
pub(crate) struct UpdateStage {
    heading: Option<String>,
    pub checker: ModelChecker,
    current: Vec<Vec<u64>>,
}

/// What every panel of a drawing shares.
struct DrawingBuilder<'a> {
    workspace: &'a Workspace,
    in_use: &'a GameInUse,
    options: &'a DrawOptions,
    marks: Vec<Formula>,
    strategies: Vec<Strategy>,
    labels: Labels,
}

impl Session {
    /// Draws the game or model in use, from the current positions.
    pub fn draw(&mut self, options: &DrawOptions) -> Outcome<Drawn> {
        self.in_use()?;

        if options.marks.len() > MOST_MARKS {
            return Err(Diagnostic::error(format!("a picture has colours for {MOST_MARKS} formulas at most")).into());
        }
        let marks = options.marks.iter().map(|text| Ok(self.formula("<mark>", text)?.1)).collect::<Outcome<_>>()?;
        let strategies =
            options.strategies.iter().map(|text| self.named_strategies(text)).collect::<Outcome<Vec<_>>>()?;
        let (update_stages, ending) = self.update_stages(options.stages.as_deref())?;

        let labels = Labels::new(self.state.environment.clone(), Compiler::new(self.context.limits.clone()));
        let in_use = self.in_use()?;
        let builder = DrawingBuilder {
            workspace: &self.workspace,
            in_use,
            options,
            marks,
            strategies: strategies.concat(),
            labels,
        };
        let drawn = builder.draw(&update_stages, ending).map_err(|error| in_use.explain(error, &in_use.current[0]));
        self.pass_on_warnings();
        drawn
    }
}

impl GameInUse {
    fn finish_drawing(&self, drawing: &Drawing, framing: Framing, options: &DrawOptions) -> Result<Drawn> {
        self.context.limits.check()?;
        let text = options.format.write(drawing).map_err(|_| {
            Diagnostic::limit("the graph has too many long lines to lay out")
                .note("give a smaller `--depth`, or write a .dot file and let Graphviz try")
        })?;
        if let Some(depth) = framing.cut.filter(|_| options.depth.is_none() && options.format != PictureFormat::Page) {
            let warning = Diagnostic::warning(format!(
                "the whole would be too large to read, so the picture stops at depth {depth}"
            ));
            self.context.listener.warn(&warning.note("`--depth` chooses another depth, and an .html page holds more"));
        }
        Ok(Drawn { text, view: framing.view, depth: framing.cut })
    }
}

impl DrawingBuilder<'_> {
    fn draw(&self, update_stages: &[UpdateStage], ending: Option<String>) -> Result<Drawn> {
        let players = self.in_use.bare.info().players.iter().map(|name| describe::plain(name)).collect();
        let title = self.in_use.instance.name.clone();
        let marks = self.options.marks.clone();
        let mut drawing = Drawing { title, players, marks, ..Drawing::default() };
        self.add_doc_comments(&mut drawing);
        let mut first: Option<Framing> = None;
        for (number, at) in update_stages.iter().enumerate() {
            let view = first.map(|first| first.view).or(self.options.view);
            let (mut panel, excerpt, framing) = match at.checker.is_model() {
                true => self.model_panel(at)?,
                false => self.game_panel(at, view, &mut drawing)?,
            };
            if let Some(next) = update_stages.get(number + 1) {
                stages::mark_leaving(&mut panel, &excerpt, at, next)?;
            }
            first.get_or_insert(framing);
            drawing.panels.push(panel);
        }
        let framing = first.expect("there is always a first stage");
        self.summarise(&mut drawing, framing.view);
        drawing.notes.extend(ending);
        drawing.notes.extend(describe::key_to_earnings(&*self.in_use.bare, framing.view)?);
        self.in_use.finish_drawing(&drawing, framing, self.options)
    }

    fn game_panel(
        &self,
        at: &UpdateStage,
        view: Option<View>,
        drawing: &mut Drawing,
    ) -> Result<(Panel, GameExcerpt, Framing)> {
        let game = &*at.checker.game();
        let limits = &self.in_use.context.limits;
        let roots = self.all_vertices(at).unwrap_or_else(|| at.current.clone());
        let mut excerpt = GameExcerpt::explore(game, &roots, framing::bounds(self.options), limits)?;
        let parity = self.in_use.parity.as_deref();
        let is_perfect = game.info().information == Information::Perfect;
        let framing =
            framing::choose(&excerpt, view.or(parity.map(|_| View::Graph)), is_perfect, self.options, limits)?;
        let is_whole = excerpt.is_whole();
        if let Some(depth) = framing.cut.filter(|_| self.options.format != PictureFormat::Page) {
            excerpt.cut(depth);
        }
        let mut panel = self.panel(at, &excerpt, framing.figure())?;
        if at.heading.is_none() {
            self.name_roots(&mut panel, drawing);
        }
        match parity {
            Some(file) => self.add_parity(file, at, &excerpt, &mut panel, drawing)?,
            None => self.add_strategies(at, &excerpt, is_whole, &mut panel, drawing)?,
        }
        if framing.view == View::Matrix {
            panel.figure = Figure::Matrix { tables: self.tables(at, &excerpt, &panel, drawing)? };
        }
        Ok((panel, excerpt, framing))
    }

    /// Describes the positions of an excerpt, with their marks and what the players know.
    fn panel(&self, at: &UpdateStage, excerpt: &GameExcerpt, figure: Figure) -> Result<Panel> {
        let positions = excerpt.positions.iter().map(|explored| self.position(at, explored)).collect::<Result<_>>()?;
        let mut panel = Panel { heading: at.heading.clone(), figure, positions, knowledge: Vec::new() };
        self.add_knowledge(at, excerpt, &mut panel)?;
        Ok(panel)
    }
}

/// The stages of an update share one key, which need not say anything twice.
fn add_once(lines: &mut Vec<String>, more: impl IntoIterator<Item = String>) {
    for line in more {
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
}
