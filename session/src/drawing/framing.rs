//! Decides which figure suits a game, and how much of the game it shows.

use std::collections::{BTreeMap, BTreeSet};

use ludex_diagnostic::Diagnostic;
use ludex_game::{Limits, Result};
use ludex_pictures::{Figure, PictureFormat};

use super::excerpt::{ExplorationBounds, GameExcerpt};
use super::{DrawOptions, View};

/// How many nodes a figure may have.
pub struct NodeBudget {
    /// A figure up to this size is drawn whole.
    pub whole: usize,
    /// A larger one is cut to this size, which is easy to read.
    pub part: usize,
    /// The limit even under `--depth`.
    pub most: usize,
}

pub const TREE: NodeBudget = NodeBudget { whole: 400, part: 45, most: 5000 };
pub const GRAPH: NodeBudget = NodeBudget { whole: 100, part: 40, most: 1000 };
/// In the size of a graph, this many arrows count as a node.
pub const ARROWS_PER_NODE: usize = 3;
/// A tree with more nodes gives way to a graph that is small.
const SMALL_TREE: usize = 60;
/// How many positions a web page holds by default.
const PAGE_POSITIONS: usize = 10_000;
/// How many it may hold under `--depth`.
const MOST_PAGE_POSITIONS: usize = 50_000;

/// The kind of figure, and the depth at which it is cut if it is.
#[derive(Clone, Copy)]
pub struct Framing {
    pub view: View,
    pub cut: Option<usize>,
}

impl Framing {
    pub fn figure(self) -> Figure {
        let depth = self.cut.unwrap_or(usize::MAX);
        if self.view == View::Tree { Figure::Tree { depth } } else { Figure::Graph { depth } }
    }
}

pub fn bounds(options: &DrawOptions) -> ExplorationBounds {
    let positions = match (options.format, options.depth) {
        (PictureFormat::Page, None) => PAGE_POSITIONS,
        (PictureFormat::Page, Some(_)) => MOST_PAGE_POSITIONS,
        (_, None) if options.view != Some(View::Matrix) => TREE.whole,
        _ => TREE.most,
    };
    ExplorationBounds { depth: options.depth, positions, first_step: positions.max(TREE.most) }
}

/// The size of a figure at each depth, as far as it is known.
pub struct SizeByDepth {
    pub sizes: Vec<usize>,
    /// Whether the last size is that of the whole.
    pub is_whole: bool,
}

impl SizeByDepth {
    pub fn of_tree(excerpt: &GameExcerpt) -> SizeByDepth {
        // The positions of one level of the tree, each with the number of plays that lead to it.
        let mut level: BTreeMap<_, _> = (0..excerpt.roots()).map(|root| (root, 1usize)).collect();
        let mut sizes = Vec::new();
        let mut size = 0;
        while !level.is_empty() {
            size = level.values().fold(size, |size: usize, plays| size.saturating_add(*plays));
            sizes.push(size);
            if size > MOST_PAGE_POSITIONS || level.keys().any(|position| excerpt.positions[*position].is_cut) {
                return SizeByDepth { sizes, is_whole: false };
            }
            for (position, plays) in std::mem::take(&mut level) {
                for (_, to) in &excerpt.positions[position].steps {
                    let count = level.entry(*to).or_default();
                    *count = count.saturating_add(plays);
                }
            }
        }
        SizeByDepth { sizes, is_whole: true }
    }

    fn of_graph(excerpt: &GameExcerpt) -> SizeByDepth {
        let mut sizes = Vec::new();
        let mut nodes = 0;
        let mut arrows = 0;
        for layer in excerpt.positions.chunk_by(|one, next| one.depth == next.depth) {
            nodes += layer.len();
            sizes.push(nodes.max(arrows / ARROWS_PER_NODE));
            let targets = layer.iter().map(|explored| explored.steps.iter().map(|(_, to)| to).collect::<BTreeSet<_>>());
            arrows += targets.map(|targets| targets.len()).sum::<usize>();
        }
        let is_whole = excerpt.is_whole();
        // The last layer may have arrows back.
        let has_more =
            excerpt.positions.iter().any(|explored| explored.depth + 1 == sizes.len() && !explored.steps.is_empty());
        sizes.extend((is_whole && has_more).then_some(nodes.max(arrows / ARROWS_PER_NODE)));
        SizeByDepth { sizes, is_whole }
    }

    pub fn is_whole_within(&self, most: usize) -> bool {
        self.is_whole && self.sizes.last().is_some_and(|size| *size <= most)
    }

    fn deepest_within(&self, most: usize) -> Option<usize> {
        self.sizes.iter().rposition(|size| *size <= most)
    }

    /// The depth to cut at, if any. On a web page `--depth` bounds the positions that it holds, not its picture.
    pub fn cut(&self, budget: &NodeBudget, options: &DrawOptions) -> Result<Option<usize>> {
        let deepest = self.deepest_within(budget.most);
        let wanted = match options.depth.filter(|_| options.format != PictureFormat::Page) {
            Some(depth) if depth.saturating_add(1) >= self.sizes.len() && self.is_whole_within(budget.most) => {
                return Ok(None);
            }
            Some(depth) => depth,
            None if self.is_whole_within(budget.whole) => return Ok(None),
            None if self.sizes.len() <= 2 && self.is_whole_within(budget.most) => return Ok(None),
            None if options.format == PictureFormat::Page => self.deepest_within(budget.part).unwrap_or(0),
            None => self.deepest_within(budget.part).unwrap_or(0).max(1),
        };
        if deepest.is_some_and(|deepest| wanted <= deepest) {
            return Ok(Some(wanted));
        }
        let error = Diagnostic::limit(format!(
            "at depth {wanted} the picture is larger than the limit of {} nodes or {} arrows",
            budget.most,
            budget.most * ARROWS_PER_NODE
        ));
        Err(match deepest {
            Some(deepest) if deepest > 0 => error.note(format!("`--depth {deepest}` is the most that fits")),
            _ => error.note("choose a smaller game with `--game`, or a later position with `--after`"),
        }
        .into())
    }
}

/// Picks the kind of figure unless `view` gives it, and the depth to cut at. Fails if `--depth` asks for too much.
pub fn choose(
    excerpt: &GameExcerpt,
    view: Option<View>,
    is_perfect: bool,
    options: &DrawOptions,
    limits: &Limits,
) -> Result<Framing> {
    let tree = SizeByDepth::of_tree(excerpt);
    let graph = SizeByDepth::of_graph(excerpt);
    let is_graph_better = || -> Result<bool> {
        let is_far_smaller = is_perfect
            && options.depth.is_none()
            && !tree.is_whole_within(SMALL_TREE)
            && graph.is_whole_within(if tree.is_whole_within(TREE.whole) { GRAPH.part } else { GRAPH.whole })
            && graph.sizes.last() != tree.sizes.last();
        Ok(is_far_smaller || graph.cut(&GRAPH, options).map_or(Ok(false), |depth| excerpt.has_cycle(depth, limits))?)
    };
    let view = match view {
        Some(view) => view,
        None if excerpt.is_one_step() => View::Matrix,
        None if is_graph_better()? => View::Graph,
        None => View::Tree,
    };
    let cut = match view {
        View::Tree => tree.cut(&TREE, options)?,
        View::Graph => graph.cut(&GRAPH, options)?,
        View::Matrix => None,
        View::Model => {
            let error = Diagnostic::error("only a model can be drawn as one, and this is a game");
            return Err(error.note("`--game 'branching(G)'` and `--game 'profiles(G)'` make models of a game").into());
        }
    };
    if let Some(depth) = options
        .depth
        .filter(|depth| excerpt.positions.iter().any(|explored| explored.is_cut && explored.depth < *depth))
    {
        let error = Diagnostic::limit(format!(
            "at depth {depth} there are more than the limit of {} positions",
            bounds(options).positions
        ));
        let deepest = excerpt.positions.last().map_or(0, |explored| explored.depth);
        return Err(error.note(format!("`--depth {deepest}` is the most that fits")).into());
    }
    Ok(Framing { view, cut })
}
