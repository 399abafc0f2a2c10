//! The table of every player's pure strategies and their expected payoffs.

use ludex_diagnostic::Diagnostic;
use ludex_game::information::{Tree, TreeNode};
use ludex_game::{Error, Game, Limits, Move, Player, PlayerSet, Rational, Result, Table, TableBuilder};

use crate::pure_strategies::{PureStrategy, for_each_reduced_strategy, next_combination};
use crate::scalar::Scalar;
use crate::sequence_form::PlayerSequences;

const MAX_CELLS: usize = 1 << 22;

/// The most choices that one player's strategies may hold between them.
const MAX_CHOICES: usize = 1 << 24;

/// Cells are numbered with the last player's strategy varying fastest.
#[derive(Clone, Debug)]
pub struct NormalForm {
    strategies: Vec<Vec<PureStrategy>>,
    /// How far apart two cells lie that differ by one in each player's strategy.
    strides: Vec<usize>,
    payoffs: Vec<Rational>,
}

impl NormalForm {
    /// A strategy has a move for each of its player's information sets.
    pub fn full(tree: &Tree, limits: &Limits) -> Result<NormalForm> {
        let strategies = (0..tree.players().len()).map(|player| {
            let sets: Vec<_> = tree.sets_of(player).collect();
            let mut listed = Vec::new();
            let mut branches = vec![0; sets.len()];
            loop {
                limits.check()?;
                keep(&mut listed, sets.iter().copied().zip(branches.iter().copied()).collect(), sets.len())?;
                if !next_combination(&mut branches, |place| tree.sets()[sets[place]].actions.len()) {
                    return Ok(listed);
                }
            }
        });
        NormalForm::over(tree, strategies.collect::<Result<_>>()?, limits)
    }

    /// A strategy has no move for the sets that its own moves rule out.
    pub fn reduced(tree: &Tree, limits: &Limits) -> Result<NormalForm> {
        // With perfect recall, strategies can be counted far sooner than they can be listed.
        let counts = (0..tree.players().len()).filter_map(|player| PlayerSequences::of(tree, player).ok());
        if counts.map(|own| own.reduced_strategies()).product::<f64>() > MAX_CELLS as f64 {
            return Err(too_large());
        }
        let strategies = (0..tree.players().len()).map(|player| {
            let mut listed = Vec::new();
            let sets = tree.sets_of(player).count();
            for_each_reduced_strategy(tree, PlayerSet::only(player), limits, |strategy, _| {
                keep(&mut listed, strategy.to_vec(), sets)
            })?;
            listed.iter_mut().for_each(|strategy| strategy.sort_unstable());
            Ok(listed)
        });
        NormalForm::over(tree, strategies.collect::<Result<_>>()?, limits)
    }

    /// Whether the full form is within the limit.
    pub fn is_small(tree: &Tree) -> bool {
        tree.sets().iter().map(|set| set.actions.len() as f64).product::<f64>() <= MAX_CELLS as f64
    }

    fn over(tree: &Tree, strategies: Vec<Vec<PureStrategy>>, limits: &Limits) -> Result<NormalForm> {
        let players = strategies.len();
        let mut strides = vec![0; players];
        let mut cells = 1usize;
        for (stride, own) in strides.iter_mut().zip(&strategies).rev() {
            *stride = cells;
            cells = cells.checked_mul(own.len()).filter(|&cells| cells <= MAX_CELLS).ok_or_else(too_large)?;
        }
        limits.allow(cells.saturating_mul(players * size_of::<Rational>()))?;
        let mut payoffs = vec![Rational::ZERO; cells * players];
        let mut chosen = vec![0; players];
        let mut branches = vec![0; tree.sets().len()];
        let mut evaluator = PureEvaluator::new(tree);
        for cell in payoffs.chunks_exact_mut(players.max(1)) {
            limits.check()?;
            let choices = strategies.iter().zip(&chosen).flat_map(|(own, &strategy)| &own[strategy]);
            choices.for_each(|&(set, branch)| branches[set] = branch);
            evaluator.add_payoffs(&branches, cell);
            next_combination(&mut chosen, |player| strategies[player].len());
        }
        Ok(NormalForm { strategies, strides, payoffs })
    }

    pub fn players(&self) -> usize {
        self.strategies.len()
    }

    /// Each of the player's strategies, as information sets with the branch taken at each.
    pub fn strategies(&self, player: Player) -> &[Vec<(usize, usize)>] {
        &self.strategies[player]
    }

    pub fn cells(&self) -> std::ops::Range<usize> {
        0..self.payoffs.len() / self.players().max(1)
    }

    pub fn payoffs(&self, cell: usize) -> &[Rational] {
        &self.payoffs[cell * self.players()..][..self.players()]
    }

    /// The strategy that the player has in a cell.
    pub fn strategy_in(&self, cell: usize, player: Player) -> usize {
        cell / self.strides[player] % self.strategies[player].len()
    }

    /// The cell in which the player has this strategy, and the others the same as in `cell`.
    pub fn switched(&self, cell: usize, player: Player, strategy: usize) -> usize {
        cell - self.strategy_in(cell, player) * self.strides[player] + strategy * self.strides[player]
    }

    /// Each of the player's strategies as its moves in the order of the sets, with `*` where it has none.
    pub fn names(&self, game: &dyn Game, tree: &Tree, player: Player) -> Vec<String> {
        self.names_by(tree, player, |_, made| game.write_move(made))
    }

    /// The same, where `write` spells a move at an information set.
    pub fn names_by(&self, tree: &Tree, player: Player, write: impl Fn(usize, Move) -> String) -> Vec<String> {
        let sets: Vec<_> = tree.sets_of(player).collect();
        let name = |strategy: &PureStrategy| {
            let moves = sets.iter().map(|set| match strategy.binary_search_by_key(set, |choice| choice.0) {
                Ok(place) => write(*set, tree.actions()[tree.sets()[*set].actions.start + strategy[place].1]),
                Err(_) => "*".to_string(),
            });
            if sets.is_empty() { "*".to_string() } else { moves.collect::<Vec<_>>().join(" ") }
        };
        self.strategies[player].iter().map(name).collect()
    }

    /// The matrix game, whose moves are named by `names`.
    pub fn to_table(&self, players: &[String], names: impl Fn(Player) -> Vec<String>) -> Table {
        let cells = self.cells().map(|cell| self.payoffs(cell).to_vec());
        matrix_table(players.to_vec(), (0..players.len()).map(names), cells)
    }
}

/// The game in which the players choose at once among the named moves. The last player's move varies fastest in
/// `cells`.
pub(crate) fn matrix_table(
    players: Vec<String>,
    moves: impl Iterator<Item = Vec<String>>,
    cells: impl Iterator<Item = Vec<Rational>>,
) -> Table {
    let mut builder = TableBuilder::new(players);
    let root = builder.node();
    let moves = moves.map(|names| names.iter().map(|name| builder.label(name)).collect()).collect();
    let ends = cells.map(|payoffs| {
        let end = builder.node();
        builder.end(end, payoffs);
        end
    });
    let ends: Vec<_> = ends.collect();
    builder.matrix(root, moves, ends);
    builder.finish()
}

/// Works out the expected payoffs of pure profiles.
pub(crate) struct PureEvaluator<'a> {
    tree: &'a Tree,
    pending: Vec<(usize, Rational)>,
    /// How many nodes it has visited.
    pub visits: u64,
}

impl<'a> PureEvaluator<'a> {
    pub fn new(tree: &'a Tree) -> PureEvaluator<'a> {
        PureEvaluator { tree, pending: Vec::new(), visits: 0 }
    }

    /// `branches` has the branch that is taken at each information set.
    pub fn add_payoffs(&mut self, branches: &[usize], payoffs: &mut [Rational]) {
        self.add_payoffs_below((0, Rational::ONE), branches, payoffs);
    }

    /// Adds only what the ends below a node pay, given the chance of reaching it.
    pub fn add_payoffs_below(&mut self, top: (usize, Rational), branches: &[usize], payoffs: &mut [Rational]) {
        let tree = self.tree;
        self.pending.push(top);
        while let Some((node, reach)) = self.pending.pop() {
            self.visits += 1;
            match tree.node(node) {
                TreeNode::End { outcome } => {
                    let paid = &tree.outcomes()[outcome as usize];
                    payoffs.iter_mut().zip(paid).for_each(|(sum, payoff)| *sum += reach.times(payoff));
                }
                TreeNode::Chance { lottery } => {
                    let shares = tree.probabilities(lottery).iter().map(|probability| reach.times(probability));
                    self.pending.extend(tree.children(node).zip(shares));
                }
                TreeNode::Choice { set } => self.pending.push((tree.child(node, branches[set as usize]), reach)),
            }
        }
    }
}

fn keep(listed: &mut Vec<PureStrategy>, strategy: PureStrategy, sets: usize) -> Result<()> {
    if listed.len() == MAX_CELLS || listed.len() * sets > MAX_CHOICES {
        return Err(too_large());
    }
    listed.push(strategy);
    Ok(())
}

fn too_large() -> Error {
    Diagnostic::limit(format!("the normal form is larger than the limit of {MAX_CELLS} cells"))
        .note("a tree has exponentially many pure strategies; `solve` and `nash --one` work on the tree itself")
        .into()
}
