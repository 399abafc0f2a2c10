//! What a parity game adds to its picture: priorities, the names of vertices, and winning regions.

use ludex_diagnostic::Diagnostic;
use ludex_formats::pgsolver::ParityFile;
use ludex_game::Result;
use ludex_game::formula::Vertex;
use ludex_parity::ParitySolution;
use ludex_pictures::{Drawing, Emphasis, MOST_MARKS, Panel};

use super::excerpt::GameExcerpt;
use super::{DrawingBuilder, UpdateStage, View, add_once, framing};

const RULE: &str = "Even wins a play if the largest priority that recurs for ever is even. Otherwise odd wins.";

impl DrawingBuilder<'_> {
    /// The start and then every vertex, if a small parity game is to be drawn whole. Formulas and strategies are judged
    /// only where play can go, so with those the picture has just that part.
    pub(super) fn all_vertices(&self, at: &UpdateStage) -> Option<Vec<Vec<u64>>> {
        let file = self.in_use.whole_parity_game().ok()?;
        let options = self.options;
        let has_formulas = !options.marks.is_empty() || !options.strategies.is_empty() || options.stages.is_some();
        let is_whole_graph = options.depth.is_none() && matches!(options.view, None | Some(View::Graph));
        let vertices = file.game.vertices().map(|vertex| vec![vertex.into()]);
        (file.game.len() <= framing::GRAPH.whole && is_whole_graph && !has_formulas)
            .then(|| at.current.iter().cloned().chain(vertices).collect())
    }

    /// Gives each position the priority and the name of its vertex, and if the game is to be solved, its winner.
    pub(super) fn add_parity(
        &self,
        file: &ParityFile,
        at: &UpdateStage,
        excerpt: &GameExcerpt,
        panel: &mut Panel,
        drawing: &mut Drawing,
    ) -> Result<()> {
        let options = self.options;
        if options.view == Some(View::Matrix) {
            return Err(Diagnostic::error("the plays of a parity game never end, so it has no matrix").into());
        }
        let first_region = options.marks.len();
        if options.solve && first_region + 2 > MOST_MARKS {
            return Err(Diagnostic::error(format!(
                "the winning regions leave colours for {} formulas",
                MOST_MARKS - 2
            ))
            .into());
        }
        self.embolden(at, &self.strategies, excerpt, panel)?;
        let solution =
            options.solve.then(|| ParitySolution::of(&file.game, &self.in_use.context.limits)).transpose()?;
        let vertices: Vec<_> = excerpt.positions.iter().map(|explored| explored.state[0] as Vertex).collect();
        let is_whole = self.all_vertices(at).is_some();
        for (position, &vertex) in panel.positions.iter_mut().zip(&vertices) {
            let number = file.numbers[vertex as usize];
            let priority = file.game.priority(vertex).to_string();
            let label = file
                .labels
                .binary_search_by_key(&vertex, |(labelled, _)| *labelled)
                .ok()
                .map(|index| &file.labels[index].1);
            position.current &= !is_whole || file.start == Some(vertex);
            position.summary = vec![label.cloned().unwrap_or_else(|| format!("v{number}"))];
            // A page names a move by the first fact of its target.
            let name = label.cloned().unwrap_or_else(|| number.to_string());
            position.facts = vec![("vertex".to_owned(), name), ("priority".to_owned(), priority.clone())];
            position.facts.extend(label.map(|_| ("number".to_owned(), number.to_string())));
            position.title = Some(priority);
            position.marks.extend(solution.iter().map(|solution| first_region + solution.winner(vertex) as usize));
            let has_strategy = position.steps.iter().any(|step| step.emphasis() == Emphasis::Bold);
            let winning =
                solution.as_ref().and_then(|solution| solution.winning_move(vertex)).filter(|_| !has_strategy);
            for step in &mut position.steps {
                step.moves[0].name.clear();
                if winning == Some(vertices[step.to]) {
                    step.moves[0].emphasis = Emphasis::Bold;
                }
            }
        }

        let mut meanings = options.strategies.clone();
        if options.solve {
            add_once(&mut drawing.marks, ["even wins", "odd wins"].map(str::to_owned));
            meanings.push("a winning strategy in each region".to_owned());
        }
        drawing.bold = (!meanings.is_empty()).then(|| meanings.join(", "));
        drawing.title = "Parity game".to_owned();
        drawing.about = Some(RULE.to_owned());
        let mut notes = vec!["even moves at round vertices and odd at square ones", "the upper number is the priority"];
        if vertices.len() < file.game.len() && excerpt.is_whole() {
            notes.push("vertices that play cannot reach are left out");
        }
        add_once(&mut drawing.notes, notes.into_iter().map(str::to_owned));
        Ok(())
    }
}
