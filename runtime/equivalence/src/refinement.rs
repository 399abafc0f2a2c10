//! Decides bisimilarity by partition refinement, where a relation such as `alike(p)` may lead to several positions.
//!
//! Both sides go into one labelled graph. Its nodes start in blocks that agree on the atoms, and each round splits the
//! blocks whose members have edges into different blocks. The order of the splits yields a separating formula.

use ludex_game::formula::{Formula, FormulaKind};
use ludex_game::graph::Adjacency;
use ludex_game::{Limits, Result, Steps};
use ludex_logic::{TransitionLabel, classes_of, information_partition, numbered_steps};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::correspondence::{Correspondence, SharedAtom};

/// A separating formula that nests deeper, or has more parts, than this could not be read.
const MAX_DEPTH: u32 = 200;
const MAX_PARTS: usize = 2000;

/// The label of the edge from a position to one of its information classes.
const IN_CLASS: u32 = 0;

/// Why the two sides are not bisimilar, if they are not.
pub(crate) fn difference(correspondence: &Correspondence) -> Result<Option<String>> {
    let mut atoms = correspondence.atoms();
    let end = Formula::from(FormulaKind::End);
    atoms.insert(0, SharedAtom { names: ["end", "end"].map(String::from), formulas: [end.clone(), end] });
    let mut graph = LabelledGraph { programs: vec![String::new()], ..LabelledGraph::default() };
    let actual = [graph.add(correspondence, 0, &atoms)?, graph.add(correspondence, 1, &atoms)?];
    let partition = Partition::coarsest(&graph, correspondence.sides[0].checker().limits())?;

    let block = |node: &u32| partition.blocks[*node as usize];
    let unmatched = |side: usize| {
        let others: FxHashSet<_> = actual[1 - side].iter().map(block).collect();
        Some((side, *actual[side].iter().find(|node| !others.contains(&block(node)))?))
    };
    let Some((side, node)) = unmatched(0).or_else(|| unmatched(1)) else { return Ok(None) };
    let mut separator =
        SplitSeparator { graph: &graph, partition: &partition, atoms: &atoms, side, parts_left: MAX_PARTS };
    let [here, there] = [side, 1 - side].map(|side| correspondence.sides[side].name);
    Ok(Some(match separator.against_all(node, actual[1 - side].iter().copied(), u32::MAX) {
        None => format!("a formula separates {here} from {there}, but it is too large to print"),
        Some(formula) if actual.iter().all(|nodes| nodes.len() == 1) => correspondence.true_only_of(side, &formula),
        Some(formula) => format!("`{formula}` is true at some actual world of {here} and at none of {there}"),
    }))
}

/// The positions of both sides, and a node for each information class, so that `alike(p)` takes linear space. A
/// position has an [`IN_CLASS`] edge to each of its classes, and a class has an `alike(p)` edge to each of its members.
#[derive(Default)]
struct LabelledGraph {
    kinds: Vec<NodeKind>,
    edges: Adjacency,
    /// The label of each edge.
    labels: Vec<u32>,
    /// Each label as a program.
    programs: Vec<String>,
    numbers: FxHashMap<LabelKey, u32>,
}

/// Nodes of different kinds are never bisimilar.
#[derive(Clone, PartialEq, Eq, Hash)]
enum NodeKind {
    /// A position, with the truth of each atom there.
    Position(Vec<bool>),
    /// An information class of the shared player with this index.
    Class(usize),
}

#[derive(PartialEq, Eq, Hash)]
enum LabelKey {
    Step(Vec<String>),
    Alike(usize),
}

impl LabelledGraph {
    /// Adds the nodes of one side, and returns those of its actual worlds.
    fn add(&mut self, correspondence: &Correspondence, side: usize, atoms: &[SharedAtom]) -> Result<Vec<u32>> {
        let checker = correspondence.sides[side].checker();
        let graph = checker.graph()?;
        let players: Vec<_> = correspondence.shared_players().map(|pair| pair[side]).collect();
        checker.limits().allow(graph.len().saturating_mul(64 + atoms.len() + 96 * players.len()))?;
        let truths = atoms.iter().map(|atom| checker.satisfying(&atom.formulas[side])).collect::<Result<Vec<_>>>()?;
        let partitions = players.iter().map(|player| information_partition(checker, *player));
        let partitions = partitions.collect::<Result<Vec<_>>>()?;

        // Each class is numbered as it is met, after all of this side's positions.
        let first = self.kinds.len() as u32;
        let first_class = first + graph.len() as u32;
        let mut class_numbers = FxHashMap::default();
        let mut classes: Vec<(usize, Vec<u32>)> = Vec::new();
        for position in graph.positions() {
            let (steps, successors) = numbered_steps(checker, position)?;
            let mut edges = self.label_steps(correspondence, side, &steps, successors.iter().map(|to| first + to));
            for (index, partition) in partitions.iter().enumerate() {
                let class = *class_numbers.entry((index, partition[position as usize])).or_insert_with(|| {
                    classes.push((index, Vec::new()));
                    classes.len() - 1
                });
                classes[class].1.push(first + position);
                edges.push((IN_CLASS, first_class + class as u32));
            }
            self.push(NodeKind::Position(truths.iter().map(|set| set[position as usize]).collect()), &edges)?;
        }
        for (index, members) in classes {
            let program = || format!("alike({})", correspondence.player_name(side, players[index]));
            let label = self.label(LabelKey::Alike(index), program);
            self.push(NodeKind::Class(index), &Vec::from_iter(members.into_iter().map(|member| (label, member))))?;
        }
        correspondence.sides[side].model.current.iter().map(|world| Ok(first + checker.number(world)?)).collect()
    }

    fn label_steps(
        &mut self,
        correspondence: &Correspondence,
        side: usize,
        steps: &Steps,
        targets: impl Iterator<Item = u32>,
    ) -> Vec<(u32, u32)> {
        let labels = correspondence.written_steps(side, steps).into_iter().enumerate().map(|(step, written)| {
            let program =
                || TransitionLabel::Step(steps.turn, steps.step(step).to_vec()).write(correspondence.game(side));
            self.label(LabelKey::Step(written), program)
        });
        labels.zip(targets).collect()
    }

    fn label(&mut self, key: LabelKey, program: impl FnOnce() -> String) -> u32 {
        *self.numbers.entry(key).or_insert_with(|| {
            self.programs.push(program());
            self.programs.len() as u32 - 1
        })
    }

    fn push(&mut self, kind: NodeKind, edges: &[(u32, u32)]) -> Result<()> {
        self.kinds.push(kind);
        self.labels.extend(edges.iter().map(|(label, _)| label));
        self.edges.push(edges.iter().map(|(_, target)| *target))
    }

    /// The label and the target of each of a node's edges.
    fn edges_of(&self, node: u32) -> impl Iterator<Item = (u32, u32)> {
        self.labels[self.edges.range(node)].iter().copied().zip(self.edges.of(node).iter().copied())
    }
}

/// The blocks of bisimilar nodes, and how they came about.
struct Partition {
    /// The block of each node.
    blocks: Vec<u32>,
    /// For each block, the round in which it was split off and the block that it came from. The first are of round 0.
    splits: Vec<(u32, u32)>,
}

impl Partition {
    /// A round looks only at the nodes with an edge to one that has just changed its block.
    fn coarsest(graph: &LabelledGraph, limits: &Limits) -> Result<Partition> {
        let mut blocks = classes_of(&graph.kinds).to_vec();
        let mut sizes = vec![0; blocks.iter().max().map_or(0, |last| *last as usize + 1)];
        blocks.iter().for_each(|block| sizes[*block as usize] += 1);
        let mut splits: Vec<_> = (0..sizes.len() as u32).map(|block| (0, block)).collect();
        let sources = graph.edges.reversed(limits)?;
        let mut affected: Vec<_> = (0..blocks.len() as u32).collect();
        let mut round = 0;
        while !affected.is_empty() {
            round += 1;
            let mut signed = Vec::with_capacity(affected.len());
            for node in affected.drain(..) {
                limits.check()?;
                let mut signature: Vec<_> = graph.edges_of(node).map(|(by, to)| (by, blocks[to as usize])).collect();
                signature.sort_unstable();
                signature.dedup();
                signed.push((blocks[node as usize], signature, node));
            }
            signed.sort_unstable();
            for members in signed.chunk_by(|left, right| left.0 == right.0) {
                let block = members[0].0;
                let mut groups: Vec<_> = members.chunk_by(|left, right| left.1 == right.1).collect();
                // Members that were not affected keep the block's number. If there are none, the largest group does.
                if members.len() == sizes[block as usize] {
                    groups.sort_by_key(|group| group.len());
                    groups.pop();
                }
                for group in groups {
                    for (.., node) in group {
                        blocks[*node as usize] = splits.len() as u32;
                        affected.extend(sources.of(*node));
                    }
                    splits.push((round, block));
                    sizes.push(group.len());
                    sizes[block as usize] -= group.len();
                }
            }
            affected.sort_unstable();
            affected.dedup();
        }
        Ok(Partition { blocks, splits })
    }

    /// The block that a node was in after this round.
    fn block_after(&self, round: u32, node: u32) -> u32 {
        let mut block = self.blocks[node as usize];
        while self.splits[block as usize].0 > round {
            block = self.splits[block as usize].1;
        }
        block
    }
}

/// Writes formulas that are true at one node and false at another. Each can stand as an operand without brackets.
struct SplitSeparator<'a> {
    graph: &'a LabelledGraph,
    partition: &'a Partition,
    atoms: &'a [SharedAtom],
    /// The side whose names for the atoms are used.
    side: usize,
    parts_left: usize,
}

impl SplitSeparator<'_> {
    /// A formula that is true at `node` and false at all the `others`, which were apart from it after `round`.
    fn against_all(&mut self, node: u32, others: impl Iterator<Item = u32>, round: u32) -> Option<String> {
        let mut refuted = FxHashSet::default();
        let mut parts = Vec::new();
        for other in others {
            if refuted.insert(self.partition.block_after(round, other)) {
                parts.push(self.against(node, other)?);
            }
        }
        parts.sort_unstable();
        parts.dedup();
        Some(match &parts[..] {
            [] => "true".to_string(),
            [only] => only.clone(),
            _ => format!("({})", parts.join(" and ")),
        })
    }

    fn against(&mut self, node: u32, other: u32) -> Option<String> {
        self.parts_left = self.parts_left.checked_sub(1)?;
        let block = |round, node| self.partition.block_after(round, node);
        let round = (0..=MAX_DEPTH).find(|round| block(*round, node) != block(*round, other))?;
        let Some(earlier) = round.checked_sub(1) else { return self.literal(node, other) };
        let unmatched_edge = |from: u32, to: u32| {
            let replies: FxHashSet<_> = self.graph.edges_of(to).map(|(by, to)| (by, block(earlier, to))).collect();
            self.graph.edges_of(from).find(|(by, target)| !replies.contains(&(*by, block(earlier, *target))))
        };
        let (negation, (label, target), replier) = match unmatched_edge(node, other) {
            Some(edge) => ("", edge, other),
            None => ("not ", unmatched_edge(other, node)?, node),
        };
        let graph = self.graph;
        let mut replies = graph.edges_of(replier).filter(|(by, _)| *by == label).map(|(_, reply)| reply);
        if label == IN_CLASS {
            let same_player = |reply: &u32| graph.kinds[*reply as usize] == graph.kinds[target as usize];
            return Some(format!("{negation}{}", self.against(target, replies.find(same_player)?)?));
        }
        Some(format!("{negation}<{}> {}", graph.programs[label as usize], self.against_all(target, replies, earlier)?))
    }

    /// An atom, or its negation, that is true at the first position and false at the second.
    fn literal(&self, node: u32, other: u32) -> Option<String> {
        let [NodeKind::Position(here), NodeKind::Position(there)] =
            [node, other].map(|at| &self.graph.kinds[at as usize])
        else {
            return None;
        };
        let atom = here.iter().zip(there).position(|(here, there)| here != there)?;
        Some(format!("{}{}", if here[atom] { "" } else { "not " }, self.atoms[atom].names[self.side]))
    }
}
