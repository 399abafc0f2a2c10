//! Decides which figure suits a game, and how much of the game it shows.

use std::collections::{BTreeMap, BTreeSet};

use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use ludex_pictures::{Figure, Format};

use super::atlas::{Atlas, Reach};
use super::{DrawOptions, View};

/// How many nodes a figure may have.
pub struct Allowance {
    /// To be drawn whole without being asked.
    pub whole: usize,
    /// To be readable, if it must be cut anyway.
    pub part: usize,
    /// At any depth that is asked for.
    pub most: usize,
}

pub const TREE: Allowance = Allowance { whole: 400, part: 45, most: 5000 };
pub const GRAPH: Allowance = Allowance { whole: 100, part: 40, most: 1000 };
/// In the size of a graph, this many arrows count as a node.
pub const ARROWS_PER_NODE: usize = 3;
/// A tree with more nodes gives way to a graph that is small.
const SMALL_TREE: usize = 60;
/// The positions of a page, without `--depth` and with it.
const PAGE: (usize, usize) = (10_000, 50_000);

#[derive(Clone, Copy)]
pub struct Extent {
    pub view: View,
    pub cut: Option<usize>,
}

impl Extent {
    pub fn figure(self) -> Figure {
        let depth = self.cut.unwrap_or(usize::MAX);
        if self.view == View::Tree { Figure::Tree { depth } } else { Figure::Graph { depth } }
    }
}

pub fn reach(options: &DrawOptions) -> Reach {
    let positions = match (options.format, options.depth) {
        (Format::Page, None) => PAGE.0,
        (Format::Page, Some(_)) => PAGE.1,
        (_, None) if options.view != Some(View::Matrix) => TREE.whole,
        _ => TREE.most,
    };
    Reach { depth: options.depth, positions, first_step: positions.max(TREE.most) }
}

/// The size of a figure at each depth, as far as it is known.
pub struct Growth {
    pub sizes: Vec<usize>,
    /// Whether the last size is that of the whole.
    pub is_whole: bool,
}

impl Growth {
    pub fn of_tree(atlas: &Atlas) -> Growth {
        let mut level: BTreeMap<_, _> = (0..atlas.roots()).map(|root| (root, 1usize)).collect();
        let (mut sizes, mut size) = (Vec::new(), 0);
        while !level.is_empty() {
            size += level.values().sum::<usize>();
            sizes.push(size);
            if size > PAGE.1 || level.keys().any(|spot| atlas.spots[*spot].is_cut) {
                return Growth { sizes, is_whole: false };
            }
            for (spot, plays) in std::mem::take(&mut level) {
                atlas.spots[spot].links.iter().for_each(|(_, to)| *level.entry(*to).or_default() += plays);
            }
        }
        Growth { sizes, is_whole: true }
    }

    fn of_graph(atlas: &Atlas) -> Growth {
        let (mut sizes, mut nodes, mut arrows) = (Vec::new(), 0, 0);
        for layer in atlas.spots.chunk_by(|one, next| one.depth == next.depth) {
            nodes += layer.len();
            sizes.push(nodes.max(arrows / ARROWS_PER_NODE));
            let targets = layer.iter().map(|spot| spot.links.iter().map(|(_, to)| to).collect::<BTreeSet<_>>());
            arrows += targets.map(|targets| targets.len()).sum::<usize>();
        }
        let is_whole = atlas.is_whole();
        // The last layer may have arrows back.
        let has_more = atlas.spots.iter().any(|spot| spot.depth + 1 == sizes.len() && !spot.links.is_empty());
        sizes.extend((is_whole && has_more).then_some(nodes.max(arrows / ARROWS_PER_NODE)));
        Growth { sizes, is_whole }
    }

    pub fn is_whole_within(&self, most: usize) -> bool {
        self.is_whole && self.sizes.last().is_some_and(|size| *size <= most)
    }

    fn deepest_within(&self, most: usize) -> Option<usize> {
        self.sizes.iter().rposition(|size| *size <= most)
    }

    /// The depth to cut at, if any. A page goes deeper than its picture, which is cut to suit itself.
    pub fn cut(&self, allowance: &Allowance, options: &DrawOptions) -> Result<Option<usize>> {
        let deepest = self.deepest_within(allowance.most);
        let wanted = match options.depth.filter(|_| options.format != Format::Page) {
            Some(depth) if depth + 1 >= self.sizes.len() && self.is_whole_within(allowance.most) => return Ok(None),
            Some(depth) => depth,
            None if self.is_whole_within(allowance.whole) => return Ok(None),
            None if self.sizes.len() <= 2 && self.is_whole_within(allowance.most) => return Ok(None),
            None if options.format == Format::Page => self.deepest_within(allowance.part).unwrap_or(0),
            None => self.deepest_within(allowance.part).unwrap_or(0).max(1),
        };
        if deepest.is_some_and(|deepest| wanted <= deepest) {
            return Ok(Some(wanted));
        }
        let error = Diagnostic::limit(format!(
            "at depth {wanted} the picture is larger than the limit of {} nodes or {} arrows",
            allowance.most,
            allowance.most * ARROWS_PER_NODE
        ));
        Err(match deepest {
            Some(deepest) if deepest > 0 => error.note(format!("`--depth {deepest}` is the most that fits")),
            _ => error.note("choose a smaller game with `--game`, or a later position with `--after`"),
        }
        .into())
    }
}

pub fn choose(atlas: &Atlas, view: Option<View>, is_perfect: bool, options: &DrawOptions) -> Result<Extent> {
    let (tree, graph) = (Growth::of_tree(atlas), Growth::of_graph(atlas));
    let is_graph_better = || {
        let is_far_smaller = is_perfect
            && options.depth.is_none()
            && !tree.is_whole_within(SMALL_TREE)
            && graph.is_whole_within(if tree.is_whole_within(TREE.whole) { GRAPH.part } else { GRAPH.whole })
            && graph.sizes.last() != tree.sizes.last();
        is_far_smaller || graph.cut(&GRAPH, options).is_ok_and(|depth| atlas.has_cycle(depth))
    };
    let view = view.unwrap_or_else(|| match () {
        () if atlas.is_one_step() => View::Matrix,
        () if is_graph_better() => View::Graph,
        () => View::Tree,
    });
    let cut = match view {
        View::Tree => tree.cut(&TREE, options)?,
        View::Graph => graph.cut(&GRAPH, options)?,
        View::Matrix => None,
        View::Model => {
            let error = Diagnostic::error("only a model can be drawn as one, and this is a game");
            return Err(error.note("`--game 'branching(G)'` and `--game 'profiles(G)'` make models of a game").into());
        }
    };
    if let Some(depth) = options.depth.filter(|depth| atlas.spots.iter().any(|spot| spot.is_cut && spot.depth < *depth))
    {
        let error = Diagnostic::limit(format!(
            "at depth {depth} there are more than the limit of {} positions",
            reach(options).positions
        ));
        let deepest = atlas.spots.last().map_or(0, |spot| spot.depth);
        return Err(error.note(format!("`--depth {deepest}` is the most that fits")).into());
    }
    Ok(Extent { view, cut })
}
