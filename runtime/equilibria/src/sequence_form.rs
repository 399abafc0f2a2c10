//! The sequence form of a game with perfect recall, which is as large as its tree and linear in each player's strategy.
//!
//! A *sequence* is the list of a player's own moves on the way to a node, and is numbered by its last move; the empty
//! one is 0. A *realisation* gives each sequence the probability that the player's strategy makes all its moves.

use std::ops::Range;

use ludex_diagnostic::Diagnostic;
use ludex_game::information::{Tree, TreeNode};
use ludex_game::{Game, Player, Rational};
use rustc_hash::FxHashMap;

use crate::linear::Sparse;
use crate::scalar::{Scalar, argmax, ratio};

/// An information set, with the sequence that leads to it and those that its moves make.
#[derive(Clone, Debug)]
pub struct DecisionPoint {
    /// Its moves' places in a profile.
    pub actions: Range<usize>,
    pub parent: usize,
    pub sequences: Range<usize>,
}

/// One player's sequences. A decision comes after the one that leads to it.
#[derive(Clone, Debug)]
pub struct PlayerSequences {
    pub decisions: Vec<DecisionPoint>,
    pub count: usize,
    /// The sequence at each node of the tree.
    pub at: Vec<u32>,
}

/// Two nodes of one information set that its player reaches by different sequences.
#[derive(Clone, Copy, Debug)]
pub struct RecallFailure {
    pub player: Player,
    pub nodes: [usize; 2],
}

impl RecallFailure {
    /// Says that `needing` needs perfect recall, and shows where the game lacks it.
    pub fn explain(self, game: &dyn Game, tree: &Tree, needing: &str) -> Diagnostic {
        let [first, second] = self.nodes.map(|node| tree.play_to(node).write(game, tree.state(0)));
        let name = &tree.players()[self.player];
        Diagnostic::error(format!("{needing} needs perfect recall, which {name} does not have"))
            .note(format!("{name} cannot tell `{first}` from `{second}`, but moved or knew differently on the way"))
    }
}

impl PlayerSequences {
    pub fn of(tree: &Tree, player: Player) -> Result<PlayerSequences, RecallFailure> {
        let mut sequences = PlayerSequences { decisions: Vec::new(), count: 1, at: vec![0; tree.nodes().len()] };
        let mut decision_of = vec![0; tree.sets().len()];
        for node in tree.nodes() {
            let here = sequences.at[node];
            let Some(number) = tree.set_at(node).filter(|&set| tree.sets()[set].player == player) else {
                tree.children(node).for_each(|child| sequences.at[child] = here);
                continue;
            };
            let set = &tree.sets()[number];
            if set.first_node == node {
                let own = sequences.count..sequences.count + set.actions.len();
                decision_of[number] = sequences.decisions.len();
                sequences.count = own.end;
                sequences.decisions.push(DecisionPoint {
                    actions: set.actions.clone(),
                    parent: here as usize,
                    sequences: own,
                });
            }
            let decision = &sequences.decisions[decision_of[number]];
            if decision.parent != here as usize {
                return Err(RecallFailure { player, nodes: [set.first_node, node] });
            }
            tree.children(node)
                .zip(decision.sequences.clone())
                .for_each(|(child, own)| sequences.at[child] = own as u32);
        }
        Ok(sequences)
    }

    /// How many pure strategies there are that choose only where their own moves lead.
    pub fn reduced_strategies(&self) -> f64 {
        let mut ways = vec![1.0; self.count];
        for decision in self.decisions.iter().rev() {
            ways[decision.parent] *= ways[decision.sequences.clone()].iter().sum::<f64>();
        }
        ways[0]
    }

    /// Adds to what each sequence gains at once the most that can be gained after it.
    pub fn add_best_continuations<T: Scalar>(&self, gains: &mut [T]) {
        for decision in self.decisions.iter().rev() {
            let best = gains[self.best(decision, gains)].clone();
            gains[decision.parent] += &best;
        }
    }

    pub fn best<T: PartialOrd>(&self, decision: &DecisionPoint, gains: &[T]) -> usize {
        decision.sequences.start + argmax(&gains[decision.sequences.clone()])
    }

    /// The realisation of a strategy that gives each sequence's last move a probability.
    pub fn realise<T: Scalar>(&self, mut probability: impl FnMut(&DecisionPoint, usize) -> T) -> Vec<T> {
        let mut realisation = vec![T::one(); self.count];
        for decision in &self.decisions {
            for sequence in decision.sequences.clone() {
                realisation[sequence] = realisation[decision.parent].times(&probability(decision, sequence));
            }
        }
        realisation
    }

    /// The realisation of the player's part of a profile.
    pub fn realisation_in<T: Scalar>(&self, profile: &[T]) -> Vec<T> {
        self.realise(|decision, sequence| profile[decision.actions.start + sequence - decision.sequences.start].clone())
    }

    /// Writes the player's part of a profile. At a set that the realisation avoids, all moves are equally likely.
    pub fn write_behaviour<T: Scalar>(&self, realisation: &[T], profile: &mut [T]) {
        for decision in &self.decisions {
            let reach = &realisation[decision.parent];
            for (action, sequence) in decision.actions.clone().zip(decision.sequences.clone()) {
                profile[action] = match reach.exceeds(0.0) {
                    true => realisation[sequence].over(reach),
                    false => T::of(&ratio(1, decision.actions.len())),
                };
            }
        }
    }

    /// The columns of the equations that make a realisation: the empty sequence has the probability in row 0, and each
    /// decision shares that of its parent among its moves. Rows are counted from `first_row`.
    pub fn flow_columns(&self, first_row: usize) -> Vec<Sparse<Rational>> {
        let mut columns = vec![Vec::new(); self.count];
        columns[0].push((first_row, Rational::ONE));
        for (decision, row) in self.decisions.iter().zip(first_row + 1..) {
            columns[decision.parent].push((row, Rational::NEG_ONE));
            decision.sequences.clone().for_each(|sequence| columns[sequence].push((row, Rational::ONE)));
        }
        columns
    }

    /// The rows of those same equations, as columns whose rows are the sequences counted from `first_row`.
    pub fn value_columns(&self, first_row: usize) -> impl Iterator<Item = Sparse<Rational>> {
        let decisions = self.decisions.iter().map(move |decision| {
            let moves = decision.sequences.clone().map(|sequence| (first_row + sequence, Rational::ONE));
            moves.chain([(first_row + decision.parent, Rational::NEG_ONE)]).collect()
        });
        std::iter::once(vec![(first_row, Rational::ONE)]).chain(decisions)
    }

    /// Whether each sequence is empty or ends in the move that scores best at its decision.
    pub fn best_sequences<T: PartialOrd>(&self, scores: &[T]) -> Vec<bool> {
        let mut best_sequences = vec![false; self.count];
        best_sequences[0] = true;
        self.decisions.iter().for_each(|decision| best_sequences[self.best(decision, scores)] = true);
        best_sequences
    }
}

/// An end that chance can reach.
#[derive(Clone, Copy, Debug)]
struct WeightedEnd {
    node: u32,
    outcome: u32,
    /// Its place in `chances`.
    chance: u32,
}

pub struct SequenceForm<'a> {
    pub tree: &'a Tree,
    pub players: Vec<PlayerSequences>,
    ends: Vec<WeightedEnd>,
    /// Probabilities that chance makes all its moves on the way to a node.
    chances: Vec<Rational>,
}

impl<'a> SequenceForm<'a> {
    pub fn new(tree: &'a Tree) -> Result<SequenceForm<'a>, RecallFailure> {
        let players =
            (0..tree.players().len()).map(|player| PlayerSequences::of(tree, player)).collect::<Result<_, _>>()?;
        let mut ends = Vec::new();
        let mut chances = vec![Rational::ONE];
        let mut chance_at = vec![0; tree.nodes().len()];
        for node in tree.nodes() {
            let chance = chance_at[node];
            match tree.node(node) {
                TreeNode::End { .. } if chances[chance as usize].is_zero() => {}
                TreeNode::End { outcome } => ends.push(WeightedEnd { node: node as u32, outcome, chance }),
                TreeNode::Choice { .. } => tree.children(node).for_each(|child| chance_at[child] = chance),
                TreeNode::Chance { lottery } => {
                    for (child, probability) in tree.children(node).zip(tree.probabilities(lottery)) {
                        chance_at[child] = chances.len() as u32;
                        chances.push(chances[chance as usize].times(probability));
                    }
                }
            }
        }
        Ok(SequenceForm { tree, players, ends, chances })
    }

    /// How many ends chance can reach.
    pub fn end_count(&self) -> usize {
        self.ends.len()
    }

    /// The node of each end that chance can reach, with the player's payoff there weighted by that chance.
    pub fn terms<T: Scalar>(&self, payoff: impl Fn(&[Rational]) -> Rational) -> impl Iterator<Item = (usize, T)> {
        let chances: Vec<_> = self.chances.iter().map(T::of).collect();
        let payoffs: Vec<_> = self.tree.outcomes().iter().map(|payoffs| T::of(&payoff(payoffs))).collect();
        let weigh = move |end: &WeightedEnd| chances[end.chance as usize].times(&payoffs[end.outcome as usize]);
        self.ends.iter().map(move |end| (end.node as usize, weigh(end)))
    }

    /// The player's payoff matrix in a game of two, with a column for each of the other's sequences.
    pub fn payoff_columns(&self, player: Player) -> Vec<Sparse<Rational>> {
        let (own, other) = (&self.players[player], &self.players[1 - player]);
        let mut columns = vec![Sparse::<Rational>::new(); other.count];
        let mut places = FxHashMap::default();
        for (node, payoff) in self.terms::<Rational>(|payoffs| payoffs[player].clone()) {
            let column = &mut columns[other.at[node] as usize];
            let place = *places.entry((own.at[node], other.at[node])).or_insert(column.len());
            match column.get_mut(place) {
                Some((_, entry)) => *entry += payoff,
                None => column.push((own.at[node] as usize, payoff)),
            }
        }
        columns.iter_mut().for_each(|column| column.retain(|(_, entry)| !entry.is_zero()));
        columns
    }

    /// In a game of two, the most that the player can get by way of each sequence against the other's realisation.
    pub fn sequence_values(&self, player: Player, against: &[Rational]) -> Vec<Rational> {
        let (own, other) = (&self.players[player], &self.players[1 - player]);
        let mut gains = vec![Rational::ZERO; own.count];
        for (node, payoff) in self.terms::<Rational>(|payoffs| payoffs[player].clone()) {
            gains[own.at[node] as usize] += against[other.at[node] as usize].times(&payoff);
        }
        own.add_best_continuations(&mut gains);
        gains
    }

    /// The profile with the given realisation for each player.
    pub fn profile<T: Scalar>(&self, realisations: &[&[T]]) -> Vec<T> {
        let mut profile = vec![T::default(); self.tree.actions().len()];
        self.players
            .iter()
            .zip(realisations)
            .for_each(|(own, realisation)| own.write_behaviour(realisation, &mut profile));
        profile
    }
}
