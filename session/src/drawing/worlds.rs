//! Chooses the worlds of a model that are drawn: all of them, or those nearest to the actual ones.

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::Oracle;
use ludex_game::graph::Position;
use ludex_game::{Result, Steps, Turn};
use ludex_pictures::{Figure, Panel, PictureFormat};
use rustc_hash::FxHashMap;

use super::describe::plain;
use super::excerpt::{ExcerptPosition, GameExcerpt};
use super::framing::{ARROWS_PER_NODE, Framing, NodeBudget, SizeByDepth};
use super::knowledge::ClassNumbers;
use super::{DrawOptions, DrawingBuilder, UpdateStage, View};

const MODEL: NodeBudget = NodeBudget { whole: 64, part: 64, most: 1000 };
const MODEL_PAGE: NodeBudget = NodeBudget { whole: 256, part: 256, ..MODEL };

impl DrawingBuilder<'_> {
    pub(super) fn model_panel(&self, at: &UpdateStage) -> Result<(Panel, GameExcerpt, Framing)> {
        let checker = &at.checker;
        let game = at.checker.game();
        let options = self.options;
        if options.solve || !self.strategies.is_empty() || matches!(options.view, Some(View::Tree | View::Matrix)) {
            return Err(crate::dynamics::not_a_game(&self.in_use.instance).into());
        }
        let graph = checker.graph()?;
        let mut layers = self.layers(at)?;
        let mut sizes = Vec::new();
        let mut worlds = 0;
        let mut arrows = 0;
        for layer in &layers {
            worlds += layer.len();
            arrows += layer.iter().map(|world| graph.successors().of(*world).len()).sum::<usize>();
            sizes.push(worlds.max(arrows / ARROWS_PER_NODE));
        }
        // A model's page has no more worlds than its picture.
        let as_picture = DrawOptions { format: PictureFormat::Svg, ..options.clone() };
        let budget = if options.format == PictureFormat::Page { &MODEL_PAGE } else { &MODEL };
        let cut = SizeByDepth { sizes, is_whole: worlds == graph.len() }.cut(budget, &as_picture);
        let cut = match cut {
            // The rest are out of the actual worlds' reach, and too many to add.
            Err(_) if layers.len() == 1 && worlds.max(arrows / ARROWS_PER_NODE) <= MODEL.most => Some(0),
            cut => cut?,
        };
        layers.truncate(cut.map_or(usize::MAX, |depth| depth + 1));
        let numbers: FxHashMap<_, _> = layers.iter().flatten().copied().zip(0..).collect();
        let mut excerpt = GameExcerpt { positions: Vec::new() };
        let mut steps = Steps::default();
        for (depth, world) in
            layers.iter().enumerate().flat_map(|(depth, layer)| layer.iter().map(move |world| (depth, *world)))
        {
            game.steps(graph.state(world), &mut steps)?;
            let steps = steps.iter().filter_map(|(step, to)| Some((step.to_vec(), *numbers.get(&graph.find(to)?)?)));
            let state = graph.state(world).to_vec();
            let steps = steps.collect();
            excerpt.positions.push(ExcerptPosition {
                state,
                turn: Turn::End,
                depth,
                is_cut: cut == Some(depth),
                steps,
            });
        }
        let mut panel = self.panel(at, &excerpt, Figure::Model)?;
        for (explored, position) in excerpt.positions.iter().zip(&mut panel.positions) {
            for (player, standing) in
                game.info().players.iter().zip(ludex_logic::attitudes_at(checker, &explored.state)?)
            {
                let rank = standing.rank.map(|rank| format!("{}: plausibility {rank}", plain(player)));
                let chance = standing.chance.map(|chance| format!("{}: probability {chance}", plain(player)));
                position.summary.extend(rank.into_iter().chain(chance));
            }
        }

        Ok((panel, excerpt, Framing { view: View::Model, cut }))
    }

    /// The worlds by how many moves or confusions lie between them and an actual one. Those out of reach come last.
    fn layers(&self, at: &UpdateStage) -> Result<Vec<Vec<Position>>> {
        let graph = at.checker.graph()?;
        let game = &*at.checker.game();
        let mut numbering = ClassNumbers::default();
        let players = game.info().players.len();
        let mut classes = Vec::new();
        let mut members = Vec::new();
        for world in graph.positions() {
            self.in_use.context.limits.check()?;
            for player in 0..players {
                let class = numbering.of(at, game, graph.state(world), player)?;
                members.resize(members.len().max(class + 1), Vec::new());
                members[class].push(world);
                classes.push(class);
            }
        }
        let mut layers = Vec::<Vec<Position>>::new();
        let mut is_seen = vec![false; graph.len()];
        let mut met: Vec<_> = at.current.iter().filter_map(|state| graph.find(state)).collect();
        if met.len() > MODEL.most {
            let error = Diagnostic::limit(format!(
                "{} worlds are actual, but the limit of a picture is {}",
                met.len(),
                MODEL.most
            ));
            return Err(error.note("choose some by a test, as in `--after '?(x == 1)'`").into());
        }
        loop {
            met.retain(|world| !std::mem::replace(&mut is_seen[*world as usize], true));
            if met.is_empty() {
                break;
            }
            let layer = std::mem::take(&mut met);
            for &world in &layer {
                classes[world as usize * players..][..players]
                    .iter()
                    .for_each(|class| met.append(&mut members[*class]));
                met.extend(graph.successors().of(world));
            }
            layers.push(layer);
        }
        let rest: Vec<_> = graph.positions().filter(|world| !is_seen[*world as usize]).collect();
        layers.extend((!rest.is_empty() && graph.len() <= MODEL.most).then_some(rest));
        Ok(layers)
    }
}
