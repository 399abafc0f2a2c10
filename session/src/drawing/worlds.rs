//! Chooses the worlds of a model that are drawn: all of them, or those nearest to the actual ones.

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::Oracle;
use ludex_game::graph::Position;
use ludex_game::{Result, Steps, Turn};
use ludex_pictures::{Figure, Format, Panel};
use rustc_hash::FxHashMap;

use super::atlas::{Atlas, Spot};
use super::extent::{ARROWS_PER_NODE, Allowance, Extent, Growth};
use super::knowledge::Numbering;
use super::words::plain;
use super::{Artist, DrawOptions, Moment, View};

const MODEL: Allowance = Allowance { whole: 64, part: 64, most: 1000 };
const MODEL_PAGE: Allowance = Allowance { whole: 256, part: 256, ..MODEL };

impl Artist<'_> {
    pub(super) fn model_panel(&self, moment: &Moment) -> Result<(Panel, Atlas, Extent)> {
        let (checker, game, options) = (&moment.checker, moment.checker.game(), self.options);
        if options.solve || !self.strategies.is_empty() || matches!(options.view, Some(View::Tree | View::Matrix)) {
            return Err(crate::dynamics::not_a_game(&self.stage.instance).into());
        }
        let (graph, mut layers) = (checker.graph()?, self.layers(moment)?);
        let (mut sizes, mut worlds, mut arrows) = (Vec::new(), 0, 0);
        for layer in &layers {
            worlds += layer.len();
            arrows += layer.iter().map(|world| graph.successors().of(*world).len()).sum::<usize>();
            sizes.push(worlds.max(arrows / ARROWS_PER_NODE));
        }
        // A model's page has no more worlds than its picture.
        let as_picture = DrawOptions { format: Format::Svg, ..options.clone() };
        let allowance = if options.format == Format::Page { &MODEL_PAGE } else { &MODEL };
        let cut = Growth { sizes, is_whole: worlds == graph.len() }.cut(allowance, &as_picture);
        let cut = match cut {
            // The rest are out of the actual worlds' reach, and too many to add.
            Err(_) if layers.len() == 1 && worlds.max(arrows / ARROWS_PER_NODE) <= MODEL.most => Some(0),
            cut => cut?,
        };
        layers.truncate(cut.map_or(usize::MAX, |depth| depth + 1));
        let numbers: FxHashMap<_, _> = layers.iter().flatten().copied().zip(0..).collect();
        let (mut atlas, mut steps) = (Atlas { spots: Vec::new() }, Steps::default());
        for (depth, world) in
            layers.iter().enumerate().flat_map(|(depth, layer)| layer.iter().map(move |world| (depth, *world)))
        {
            game.steps(graph.state(world), &mut steps)?;
            let links = steps.iter().filter_map(|(step, to)| Some((step.to_vec(), *numbers.get(&graph.find(to)?)?)));
            let (state, links) = (graph.state(world).to_vec(), links.collect());
            atlas.spots.push(Spot { state, turn: Turn::End, depth, is_cut: cut == Some(depth), links });
        }
        let mut chart = self.chart(moment, &atlas)?;
        for (spot, place) in atlas.spots.iter().zip(&mut chart.places) {
            for (player, standing) in game.info().players.iter().zip(checker.standings(&spot.state)?) {
                let rank = standing.rank.map(|rank| format!("{}: plausibility {rank}", plain(player)));
                let chance = standing.chance.map(|chance| format!("{}: probability {chance}", plain(player)));
                place.summary.extend(rank.into_iter().chain(chance));
            }
        }
        let panel = Panel { heading: moment.heading.clone(), chart, figure: Figure::Model };
        Ok((panel, atlas, Extent { view: View::Model, cut }))
    }

    /// The worlds by how many moves or confusions lie between them and an actual one. Those out of reach come last.
    fn layers(&self, moment: &Moment) -> Result<Vec<Vec<Position>>> {
        let (graph, game, mut numbering) = (moment.checker.graph()?, &*moment.checker.game(), Numbering::default());
        let (players, mut classes, mut members) = (game.info().players.len(), Vec::new(), Vec::new());
        for world in graph.positions() {
            self.session.limits.check()?;
            for player in 0..players {
                let class = numbering.of(moment, game, graph.state(world), player)?;
                members.resize(members.len().max(class + 1), Vec::new());
                members[class].push(world);
                classes.push(class);
            }
        }
        let (mut layers, mut is_seen) = (Vec::<Vec<Position>>::new(), vec![false; graph.len()]);
        let mut met: Vec<_> = moment.current.iter().filter_map(|state| graph.find(state)).collect();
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
