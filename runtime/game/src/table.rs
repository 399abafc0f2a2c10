//! Games given node by node: a `tree`, a `matrix`, or another tool's file.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{Actor, Game, Info, Information, Move, Player, PlayerSet, Rational, Result, Scoring, Turn, write_name};

/// A node of a [`Table`]. Its number is the whole state, and the root is 0.
pub type NodeId = u32;

/// A named way out of a node.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    pub label: Move,
    pub child: NodeId,
}

#[derive(Clone, Debug, Default)]
struct TableNode {
    turn: Turn,
    /// A range of `payoffs` at an end, of `cells` at a matrix, and otherwise of `branches`.
    entries: Range<u32>,
    /// Where a chance node's `weights` start, or which of the `matrices` this is.
    extra: u32,
    information_set: Option<u32>,
}

/// An explicit game, in which every node is its own position.
#[derive(Clone, Debug)]
pub struct Table {
    info: Info,
    labels: Vec<String>,
    nodes: Vec<TableNode>,
    branches: Vec<Branch>,
    weights: Vec<Rational>,
    payoffs: Vec<Rational>,
    /// The moves of each player on turn, for each simultaneous node.
    matrices: Vec<Vec<Vec<Move>>>,
    cells: Vec<NodeId>,
    set_names: Vec<String>,
    constant_sum: Option<Rational>,
}

/// Nodes are numbered first and described later, in any order, so that readers need no recursion. Each must be
/// described once, and the labels of one node must differ.
pub struct TableBuilder {
    table: Table,
    moves: FxHashMap<String, Move>,
}

impl TableBuilder {
    /// `players` are names as they are written in source.
    pub fn new(players: Vec<String>) -> TableBuilder {
        let info = Info {
            players,
            used_bits: vec![0],
            scoring: Scoring::Payoffs,
            information: Information::Perfect,
            chance: false,
            simultaneous: false,
        };
        let table = Table {
            info,
            labels: Vec::new(),
            nodes: Vec::new(),
            branches: Vec::new(),
            weights: Vec::new(),
            payoffs: Vec::new(),
            matrices: Vec::new(),
            cells: Vec::new(),
            set_names: Vec::new(),
            constant_sum: None,
        };
        TableBuilder { table, moves: FxHashMap::default() }
    }

    /// The move of this name, without backquotes. Moves are numbered from 0 as they are first named.
    pub fn label(&mut self, name: &str) -> Move {
        if let Some(known) = self.moves.get(name) {
            return *known;
        }
        let label = Move(self.table.labels.len() as u64);
        self.table.labels.push(name.to_string());
        self.moves.insert(name.to_string(), label);
        label
    }

    pub fn node(&mut self) -> NodeId {
        self.table.nodes.push(TableNode::default());
        self.table.nodes.len() as NodeId - 1
    }

    /// A new information set, for nodes of one player.
    pub fn information_set(&mut self, name: &str) -> u32 {
        self.table.set_names.push(name.to_string());
        self.table.set_names.len() as u32 - 1
    }

    pub fn end(&mut self, node: NodeId, payoffs: impl IntoIterator<Item = Rational>) {
        self.table.nodes[node as usize].entries = append(&mut self.table.payoffs, payoffs);
    }

    pub fn choice(&mut self, node: NodeId, player: Player, information_set: Option<u32>, branches: &[Branch]) {
        let entries = append(&mut self.table.branches, branches.iter().copied());
        self.table.nodes[node as usize] = TableNode { turn: Turn::Player(player), entries, extra: 0, information_set };
    }

    /// A weight may be 0, as other tools keep such branches, but not all of them.
    pub fn chance(&mut self, node: NodeId, branches: &[Branch], weights: impl IntoIterator<Item = Rational>) {
        let entries = append(&mut self.table.branches, branches.iter().copied());
        let extra = append(&mut self.table.weights, weights).start;
        self.table.nodes[node as usize] = TableNode { turn: Turn::Chance, entries, extra, information_set: None };
    }

    /// A node where every player picks from their `moves` at once. `cells` runs through the last player's fastest.
    pub fn matrix(&mut self, node: NodeId, moves: Vec<Vec<Move>>, cells: impl IntoIterator<Item = NodeId>) {
        if let [only] = moves.as_slice() {
            let branches: Vec<_> = only.iter().zip(cells).map(|(&label, child)| Branch { label, child }).collect();
            return self.choice(node, 0, None, &branches);
        }
        let turn = Turn::Players((0..moves.len()).collect());
        let entries = append(&mut self.table.cells, cells);
        let extra = self.table.matrices.len() as u32;
        self.table.matrices.push(moves);
        self.table.nodes[node as usize] = TableNode { turn, entries, extra, information_set: None };
    }

    pub fn finish(self) -> Table {
        let mut table = self.table;
        table.info.used_bits = vec![(table.nodes.len() as u64).next_power_of_two() - 1];
        table.info.chance = !table.weights.is_empty();
        table.info.simultaneous = !table.matrices.is_empty();
        let mut seen = vec![false; table.set_names.len()];
        let mut sets = table.nodes.iter().filter_map(|node| node.information_set);
        if sets.any(|set| std::mem::replace(&mut seen[set as usize], true)) {
            table.info.information = Information::Viewed;
        }
        let ends = table.payoffs.chunks_exact(table.info.players.len().max(1));
        let mut sums = ends.map(|payoffs| payoffs.iter().fold(Rational::ZERO, |sum, payoff| sum + payoff));
        table.constant_sum = sums.next().filter(|first| sums.all(|sum| sum == *first));
        table
    }
}

fn append<T>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Range<u32> {
    let start = list.len() as u32;
    list.extend(items);
    start..list.len() as u32
}

fn slice<'a, T>(list: &'a [T], range: &Range<u32>) -> &'a [T] {
    &list[range.start as usize..range.end as usize]
}

impl Table {
    pub fn nodes(&self) -> usize {
        self.nodes.len()
    }

    /// The name of each move, by its number.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    pub fn information_set_name(&self, node: NodeId) -> Option<&str> {
        let name = &self.set_names[self.nodes[node as usize].information_set? as usize];
        (!name.is_empty()).then_some(name)
    }

    fn at(&self, state: &[u64]) -> &TableNode {
        &self.nodes[state[0] as usize]
    }

    fn branch_index(&self, node: &TableNode, label: Move) -> usize {
        let branches = slice(&self.branches, &node.entries);
        branches.iter().position(|branch| branch.label == label).expect("callers pass only legal moves")
    }
}

impl Game for Table {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &[0]
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        Ok(self.at(state).turn)
    }

    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        let node = self.at(state);
        match (node.turn, actor) {
            (Turn::Players(_), Actor::Player(player)) => moves.extend(&self.matrices[node.extra as usize][player]),
            _ => moves.extend(slice(&self.branches, &node.entries).iter().map(|branch| branch.label)),
        }
        Ok(())
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        let node = self.at(state);
        Ok(self.weights[node.extra as usize + self.branch_index(node, chance_move)].clone())
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        let node = self.at(state);
        next[0] = u64::from(if let Turn::Players(_) = node.turn {
            let cell = self.matrices[node.extra as usize].iter().zip(step).fold(0, |cell, (moves, made)| {
                cell * moves.len() + moves.iter().position(|own| own == made).expect("callers pass only legal moves")
            });
            slice(&self.cells, &node.entries)[cell]
        } else {
            slice(&self.branches, &node.entries)[self.branch_index(node, step[0])].child
        });
        Ok(())
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        Ok(PlayerSet::sole_best(slice(&self.payoffs, &self.at(end).entries)))
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        payoffs.clone_from_slice(slice(&self.payoffs, &self.at(end).entries));
        Ok(())
    }

    fn write_move(&self, written: Move) -> String {
        write_name(&self.labels[written.0 as usize]).into_owned()
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        let node = self.at(state);
        let shared = node.information_set.filter(|_| node.turn == Turn::Player(player));
        view.push(shared.map_or(state[0], |set| self.nodes.len() as u64 + u64::from(set)));
        Ok(())
    }

    fn steps(&self, state: &[u64], steps: &mut crate::Steps) -> Result<()> {
        let node = self.at(state);
        steps.turn = node.turn;
        steps.moves.clear();
        steps.successors.clear();
        match node.turn {
            Turn::End => {}
            Turn::Chance | Turn::Player(_) => {
                let branches = slice(&self.branches, &node.entries);
                steps.moves.extend(branches.iter().map(|branch| branch.label));
                steps.successors.extend(branches.iter().map(|branch| u64::from(branch.child)));
            }
            Turn::Players(_) => {
                let cells = slice(&self.cells, &node.entries);
                steps.successors.extend(cells.iter().map(|&cell| u64::from(cell)));
                for cell in 0..cells.len() {
                    let mut stride = cells.len();
                    steps.moves.extend(self.matrices[node.extra as usize].iter().map(|moves| {
                        stride /= moves.len();
                        moves[cell / stride % moves.len()]
                    }));
                }
            }
        }
        Ok(())
    }

    fn constant_sum(&self) -> Option<Rational> {
        self.constant_sum.clone()
    }
}
