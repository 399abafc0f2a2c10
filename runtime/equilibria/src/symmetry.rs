//! Symmetric games, in which the players have the same moves and can trade places without changing a payoff.

use ludex_diagnostic::Diagnostic;
use ludex_game::information::Tree;
use ludex_game::{Player, Rational};
use rustc_hash::FxHashMap;

use crate::normal_form::NormalForm;
use crate::sequence_form::{DecisionPoint, PlayerSequences, SequenceForm};

/// Which moves of the other players stand for which of the first.
#[derive(Clone, Debug)]
pub struct PlayerSymmetry {
    /// For each of the tree's actions, the first player's own.
    originals: Vec<usize>,
    /// For each player's sequences, the first player's own.
    sequences: Vec<Vec<usize>>,
}

/// What shows that a game is not symmetric.
#[derive(Clone, Debug)]
pub struct Asymmetry(pub(crate) String);

impl Asymmetry {
    /// Says that `needing` needs a symmetric game, and why this is none.
    pub fn explain(self, needing: &str) -> Diagnostic {
        Diagnostic::error(format!("{needing} needs a symmetric game, but {}", self.0))
    }

    pub(crate) fn of_moves(first: &str, other: &str) -> Asymmetry {
        Asymmetry(format!("{first} and {other} do not have the same number of choices and moves"))
    }

    pub(crate) fn of_payoffs([first, other]: [&str; 2], [own, theirs]: [&Rational; 2]) -> Asymmetry {
        Asymmetry(format!("{first} expects {own} from plays that give {other} {theirs} when the roles are changed"))
    }
}

impl PlayerSymmetry {
    /// Moves correspond by their names, or failing that by their order.
    pub(crate) fn of(form: &SequenceForm) -> Result<PlayerSymmetry, Asymmetry> {
        let attempt = |by_name| PlayerSymmetry::matching(form, by_name)?.checked(form);
        attempt(true).or_else(|reason| attempt(false).map_err(|_| reason))
    }

    /// Decisions correspond if corresponding sequences lead to them, and they come in the same order there.
    fn matching(form: &SequenceForm, by_name: bool) -> Result<PlayerSymmetry, Asymmetry> {
        let tree = form.tree;
        let firsts = decisions_after(&form.players[0]);
        let mut originals = vec![0; tree.actions().len()];
        let mut sequences = Vec::new();
        for (own, name) in form.players.iter().zip(tree.players()) {
            let unlike = || Asymmetry::of_moves(&tree.players()[0], name);
            let decisions = decisions_after(own);
            let mut mirrored = vec![0; own.count];
            // A sequence has a higher number than the one that leads to it.
            for sequence in 0..own.count {
                let models = &firsts[mirrored[sequence]];
                if models.len() != decisions[sequence].len() {
                    return Err(unlike());
                }
                for (decision, model) in decisions[sequence].iter().zip(models) {
                    let places = corresponding_moves(tree, decision, model, by_name).ok_or_else(unlike)?;
                    for (branch, place) in places.into_iter().enumerate() {
                        originals[decision.actions.start + branch] = model.actions.start + place;
                        mirrored[decision.sequences.start + branch] = model.sequences.start + place;
                    }
                }
            }
            sequences.push(mirrored);
        }
        Ok(PlayerSymmetry { originals, sequences })
    }

    /// Checks that the first player can trade places with each other, which generates every permutation.
    fn checked(self, form: &SequenceForm) -> Result<PlayerSymmetry, Asymmetry> {
        let names = form.tree.players();
        let mut cells = FxHashMap::<Vec<usize>, Vec<Rational>>::default();
        let nothing = vec![Rational::ZERO; names.len()];
        for player in 0..names.len() {
            for (node, payoff) in form.terms::<Rational>(|payoffs| payoffs[player].clone()) {
                let made = form.players.iter().zip(&self.sequences).map(|(own, first)| first[own.at[node] as usize]);
                cells.entry(made.collect()).or_insert_with(|| nothing.clone())[player] += payoff;
            }
        }
        for (made, payoffs) in &cells {
            for other in 1..names.len() {
                let mut traded = made.clone();
                traded.swap(0, other);
                let theirs = cells.get(&traded).unwrap_or(&nothing);
                for player in 0..names.len() {
                    let partner = if player == 0 { other } else { usize::from(player != other) * player };
                    if payoffs[player] != theirs[partner] {
                        let payoffs = [&payoffs[player], &theirs[partner]];
                        return Err(Asymmetry::of_payoffs([&names[player], &names[partner]], payoffs));
                    }
                }
            }
        }
        Ok(self)
    }

    /// The first player's action that an action stands for.
    pub(crate) fn original(&self, action: usize) -> usize {
        self.originals[action]
    }

    /// The first player's sequence that a player's own stands for.
    pub(crate) fn original_sequence(&self, player: Player, sequence: usize) -> usize {
        self.sequences[player][sequence]
    }

    /// The player's realisation that is the same as one of the first player.
    pub(crate) fn mirrored<T: Clone>(&self, player: Player, realisation: &[T]) -> Vec<T> {
        self.sequences[player].iter().map(|&original| realisation[original].clone()).collect()
    }

    /// The profile in which everyone plays as the first player does in the given one.
    pub(crate) fn copied<T: Clone>(&self, profile: &[T]) -> Vec<T> {
        self.originals.iter().map(|&original| profile[original].clone()).collect()
    }

    /// For each of the player's pure strategies, the first player's own.
    pub(crate) fn original_strategies(&self, tree: &Tree, form: &NormalForm, player: Player) -> Vec<usize> {
        let actions = |strategy: &Vec<(usize, usize)>| {
            let made = strategy.iter().map(|&(set, branch)| self.originals[tree.sets()[set].actions.start + branch]);
            let mut actions: Vec<_> = made.collect();
            actions.sort_unstable();
            actions
        };
        let numbers: FxHashMap<_, _> = form.strategies(0).iter().map(actions).zip(0..).collect();
        form.strategies(player).iter().map(|strategy| numbers[&actions(strategy)]).collect()
    }
}

/// The decisions that each sequence leads to.
fn decisions_after(own: &PlayerSequences) -> Vec<Vec<&DecisionPoint>> {
    let mut after = vec![Vec::new(); own.count];
    own.decisions.iter().for_each(|decision| after[decision.parent].push(decision));
    after
}

/// The place of each of a decision's moves among those of the model.
fn corresponding_moves(
    tree: &Tree,
    decision: &DecisionPoint,
    model: &DecisionPoint,
    by_name: bool,
) -> Option<Vec<usize>> {
    let [own, theirs] = [decision, model].map(|decision| &tree.actions()[decision.actions.clone()]);
    let named = own.iter().map(|made| theirs.iter().position(|other| other == made)).collect::<Option<_>>();
    (own.len() == theirs.len()).then(|| named.filter(|_| by_name).unwrap_or_else(|| (0..own.len()).collect()))
}
