//! Gathers what a picture shows: finds the positions, decides how many of them fit, and puts them in words.

mod atlas;
mod extent;
mod knowledge;
mod matrix;
mod parity;
mod stages;
mod strategies;
mod words;
mod worlds;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Formula, Oracle, Strategy};
use ludex_game::{Information, Result};
use ludex_logic::ModelChecker;
use ludex_pictures::{Chart, Drawing, Figure, Format, MOST_MARKS, Panel};

use self::atlas::Atlas;
use self::extent::Extent;
use crate::stage::Stage;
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
    pub format: Format,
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
struct Moment {
    heading: Option<String>,
    checker: ModelChecker,
    current: Vec<Vec<u64>>,
}

/// What every panel of a drawing shares.
struct Artist<'a> {
    session: &'a Session,
    stage: &'a Stage,
    options: &'a DrawOptions,
    marks: Vec<Formula>,
    strategies: Vec<Strategy>,
}

impl Session {
    /// Draws the game or model in use, from the current positions.
    pub fn draw(&mut self, options: &DrawOptions) -> Outcome<Drawn> {
        self.stage()?;
        if options.marks.len() > MOST_MARKS {
            return Err(Diagnostic::error(format!("a picture has colours for {MOST_MARKS} formulas at most")).into());
        }
        let marks = options.marks.iter().map(|text| self.mark(text)).collect::<Outcome<_>>()?;
        let strategies =
            options.strategies.iter().map(|text| self.named_strategies(text)).collect::<Outcome<Vec<_>>>()?;
        let (moments, ending) = self.moments(options.stages.as_deref())?;
        let stage = self.stage()?;
        let artist = Artist { session: self, stage, options, marks, strategies: strategies.concat() };
        let drawn = artist.draw(&moments, ending).map_err(|error| stage.explain(error, &stage.current[0]));
        self.pass_on_warnings();
        drawn
    }

    fn mark(&mut self, text: &str) -> Outcome<Formula> {
        let syntax = self.loader.snippet("<mark>", text, ludex_grammar::parse_expression)?;
        let query = self.ask_compiler(|compiler, environment| compiler.formula(environment, &syntax))?;
        Ok(self.stage()?.evaluator().formula(&query)?)
    }

    fn finish_drawing(&self, drawing: &Drawing, extent: Extent, options: &DrawOptions) -> Result<Drawn> {
        self.limits.check()?;
        let text = options.format.write(drawing).map_err(|_| {
            Diagnostic::limit("the graph has too many long lines to lay out")
                .note("give a smaller `--depth`, or write a .dot file and let Graphviz try")
        })?;
        if let Some(depth) = extent.cut.filter(|_| options.depth.is_none() && options.format != Format::Page) {
            let warning = Diagnostic::warning(format!(
                "the whole would be too large to read, so the picture stops at depth {depth}"
            ));
            self.listener.warn(&warning.note("`--depth` chooses another depth, and an .html page holds more"));
        }
        Ok(Drawn { text, view: extent.view, depth: extent.cut })
    }
}

impl Artist<'_> {
    fn draw(&self, moments: &[Moment], ending: Option<String>) -> Result<Drawn> {
        let players = self.stage.bare.info().players.iter().map(|name| words::plain(name)).collect();
        let (title, marks) = (self.stage.instance.name.clone(), self.options.marks.clone());
        let mut drawing = Drawing { title, players, marks, ..Drawing::default() };
        let mut first: Option<Extent> = None;
        for (number, moment) in moments.iter().enumerate() {
            let view = first.map(|first| first.view).or(self.options.view);
            let (mut panel, atlas, extent) = match moment.checker.is_model() {
                true => self.model_panel(moment)?,
                false => self.game_panel(moment, view, &mut drawing)?,
            };
            if let Some(next) = moments.get(number + 1) {
                stages::mark_leaving(&mut panel.chart, &atlas, moment, next)?;
            }
            first.get_or_insert(extent);
            drawing.panels.push(panel);
        }
        let extent = first.expect("the present is a moment");
        self.summarise(&mut drawing, extent.view);
        drawing.notes.extend(ending);
        self.session.finish_drawing(&drawing, extent, self.options)
    }

    fn game_panel(&self, moment: &Moment, view: Option<View>, drawing: &mut Drawing) -> Result<(Panel, Atlas, Extent)> {
        let (game, limits) = (&*moment.checker.game(), &self.session.limits);
        let mut atlas = Atlas::explore(game, &moment.current, extent::reach(self.options), limits)?;
        let (parity, is_perfect) = (self.parity_file(), game.info().information == Information::Perfect);
        let extent = extent::choose(&atlas, view.or(parity.map(|_| View::Graph)), is_perfect, self.options)?;
        let is_whole = atlas.is_whole();
        if let Some(depth) = extent.cut.filter(|_| self.options.format != Format::Page) {
            atlas.cut(depth);
        }
        let mut chart = self.chart(moment, &atlas)?;
        if moment.heading.is_none() {
            self.name_roots(&mut chart, drawing);
        }
        match parity {
            Some(file) => self.dress_as_parity(file, &atlas, &mut chart, drawing, moment)?,
            None => self.add_strategies(moment, &atlas, is_whole, &mut chart, drawing)?,
        }
        let figure = match extent.view {
            View::Matrix => Figure::Matrix { tables: self.tables(moment, &atlas, &chart, drawing)? },
            _ => extent.figure(),
        };
        Ok((Panel { heading: moment.heading.clone(), chart, figure }, atlas, extent))
    }

    /// The positions of an atlas in words, with the marks and with what the players know.
    fn chart(&self, moment: &Moment, atlas: &Atlas) -> Result<Chart> {
        let places = atlas.spots.iter().map(|spot| self.place(moment, spot)).collect::<Result<_>>()?;
        let mut chart = Chart { places, knowledge: Vec::new() };
        self.add_knowledge(moment, atlas, &mut chart)?;
        Ok(chart)
    }
}
