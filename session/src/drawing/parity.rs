//! Draws parity games, with their priorities, owners and winning regions.

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::Vertex;
use ludex_game::{Limits, Move, Result, Steps, Turn};
use ludex_ir::VariableId;
use ludex_parity::ParitySolution;
use ludex_pictures::{Drawing, MOST_MARKS, Panel, ShownMove, ShownPosition, ShownStep};

use super::excerpt::{Excerpt, Explorable};
use super::{DrawOptions, DrawingBuilder, Drawn, UpdateStage, View, describe, framing};
use crate::{Outcome, ParityFile, Session};

/// A state is a vertex.
impl Explorable for ParityFile {
    fn turn(&self, state: &[u64]) -> Result<Turn> {
        Ok(Turn::Player(self.game.owner(state[0] as Vertex) as usize))
    }

    fn steps_within(&self, state: &[u64], _most: usize, steps: &mut Steps) -> Result<bool> {
        steps.turn = self.turn(state)?;
        steps.successors = self.game.successors(state[0] as Vertex).iter().map(|target| u64::from(*target)).collect();
        steps.moves = steps.successors.iter().copied().map(Move).collect();
        Ok(true)
    }
}

impl Session {
    /// Draws all of a parity game if it is small, and otherwise what lies near its start.
    pub(super) fn draw_parity(&self, file: &ParityFile, options: &DrawOptions) -> Outcome<Drawn> {
        let start = file.start.unwrap_or(0);
        let view = options.view.unwrap_or(View::Graph);
        let is_small = file.game.len() <= framing::GRAPH.whole && options.depth.is_none() && view == View::Graph;
        let roots = [start].into_iter().chain(file.game.vertices().filter(|_| is_small));
        let roots: Vec<_> = roots.map(|vertex| vec![vertex.into()]).collect();
        let excerpt = Excerpt::explore(file, &roots, framing::bounds(options), &self.limits)?;
        let framing = framing::choose(&excerpt, Some(view), true, options)?;
        let step = |(_, to): &(_, usize)| ShownStep { to: *to, moves: vec![ShownMove::default()] };
        let positions = excerpt.positions.iter().map(|explored| ShownPosition {
            turn: describe::turn(explored.turn),
            depth: explored.depth,
            current: explored.state[0] == u64::from(start) && (file.start.is_some() || !is_small),
            cut: explored.is_cut,
            steps: explored.steps.iter().map(step).collect(),
            ..ShownPosition::default()
        });
        let mut panel =
            Panel { heading: None, figure: framing.figure(), positions: positions.collect(), knowledge: Vec::new() };
        let players = vec!["even".to_owned(), "odd".to_owned()];
        let mut drawing = Drawing { title: "Parity game".to_owned(), players, ..Drawing::default() };
        let vertices: Vec<_> = excerpt.positions.iter().map(|explored| explored.state[0] as Vertex).collect();
        annotate_vertices(file, &vertices, &mut panel, &mut drawing, options, &self.limits)?;
        drawing.panels.push(panel);
        Ok(self.finish_drawing(&drawing, framing, options)?)
    }
}

impl DrawingBuilder<'_> {
    /// The file that the game in use was made from, if that is a parity game.
    pub(super) fn parity_file(&self) -> Option<&ParityFile> {
        self.stage.parity.as_deref()
    }

    pub(super) fn annotate_as_parity(
        &self,
        file: &ParityFile,
        excerpt: &Excerpt,
        panel: &mut Panel,
        drawing: &mut Drawing,
        at: &UpdateStage,
    ) -> Result<()> {
        let rules = self.rules().expect("a parity game has rules");
        let vertices: Vec<_> = excerpt
            .positions
            .iter()
            .map(|explored| rules.read(VariableId(0), &explored.state).int() as Vertex)
            .collect();
        self.embolden(&at.checker, &self.strategies, excerpt, panel)?;
        drawing.bold = (!self.strategies.is_empty()).then(|| self.options.strategies.join(", "));
        annotate_vertices(file, &vertices, panel, drawing, self.options, &self.session.limits)
    }
}

/// Gives each position the priority and the name of its vertex, and if the game is to be solved, its winner.
fn annotate_vertices(
    file: &ParityFile,
    vertices: &[Vertex],
    panel: &mut Panel,
    drawing: &mut Drawing,
    options: &DrawOptions,
    limits: &Limits,
) -> Result<()> {
    if options.view == Some(View::Matrix) {
        return Err(Diagnostic::error("the plays of a parity game never end, so it has no matrix").into());
    }
    let solution = options.solve.then(|| ParitySolution::of(&file.game, limits)).transpose()?;
    let first_region = options.marks.len();
    if options.solve && first_region + 2 > MOST_MARKS {
        return Err(
            Diagnostic::error(format!("the winning regions leave colours for {} formulas", MOST_MARKS - 2)).into()
        );
    }
    for (position, &vertex) in panel.positions.iter_mut().zip(vertices) {
        let number = file.numbers[vertex as usize];
        let priority = file.game.priority(vertex).to_string();
        let label =
            file.labels.binary_search_by_key(&vertex, |(labelled, _)| *labelled).ok().map(|at| &file.labels[at].1);
        position.summary = vec![label.cloned().unwrap_or_else(|| format!("v{number}"))];
        position.facts = vec![("vertex".to_owned(), number.to_string()), ("priority".to_owned(), priority.clone())];
        position.facts.extend(label.map(|label| ("label".to_owned(), label.clone())));
        position.title = Some(priority);
        position.marks.extend(solution.iter().map(|solution| first_region + solution.winner(vertex) as usize));
        let has_strategy = position.steps.iter().any(|step| step.moves[0].bold);
        let winning = solution.as_ref().and_then(|solution| solution.winning_move(vertex)).filter(|_| !has_strategy);
        for step in &mut position.steps {
            step.moves[0].name.clear();
            step.moves[0].bold |= winning == Some(vertices[step.to]);
        }
    }
    drawing.marks.truncate(first_region);
    if options.solve {
        drawing.marks.extend(["even wins", "odd wins"].map(str::to_owned));
        drawing.bold = Some([&options.strategies[..], &["winning moves".to_owned()]].concat().join(", "));
    }
    drawing.notes = vec![
        "even moves at round vertices and odd at square ones".to_owned(),
        "the upper number is the priority".to_owned(),
    ];
    if vertices.len() < file.game.len() && panel.positions.iter().all(|position| !position.cut) {
        drawing.notes.push("vertices that play cannot reach are left out".to_owned());
    }
    Ok(())
}
