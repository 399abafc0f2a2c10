//! The value and optimal strategies of a game with hidden information in which one player's gain is the other's loss.

use ludex_diagnostic::Diagnostic;
use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Rational, Result};

use crate::branches::BranchProbabilities;
use crate::linear::Equations;
use crate::nash::Equilibrium;
use crate::regret::{ApproximateSolution, RegretMinimiser};
use crate::response::best_response;
use crate::scalar::{Scalar, indicator};
use crate::sequence_form::SequenceForm;

/// The iterations of regret minimisation that choose where the simplex method starts.
const WARM_UP: u64 = 100;

/// A gap below this share of the largest payoff is lost in the rounding of floats, and needs the exact method.
const LEAST_GAP: f64 = 1e-10;

const USE_NASH: &str = "use `nash`, which finds the equilibria of any game";

/// The exact solution, which has been checked against both players' best responses.
pub fn solve(game: &dyn Game, tree: &Tree, limits: &Limits) -> Result<Equilibrium> {
    let form = &solvable(game, tree)?;
    if let [only] = &form.players[..] {
        let realisation = only.realise(|decision, sequence| indicator(sequence == decision.sequences.start));
        let probabilities = BranchProbabilities::of(tree, &form.profile(&[&realisation]));
        return Equilibrium::verified(tree, best_response(tree, &probabilities, 0, limits)?.profile, limits);
    }
    let [first, second] = optimal_realisations(form, limits)?;
    Equilibrium::realised(form, &[&first, &second], limits)
}

/// Strategies whose exploitability is at most `gap`. There are none if the gap is too small to be measured in floats.
pub fn approximate(game: &dyn Game, tree: &Tree, gap: f64, limits: &Limits) -> Result<Option<ApproximateSolution>> {
    let form = solvable(game, tree)?;
    let largest = tree.outcomes().iter().flatten().fold(0.0, |largest, payoff| f64::of(payoff).abs().max(largest));
    if gap <= LEAST_GAP * largest {
        return Ok(None);
    }
    Ok(Some(RegretMinimiser::new(&form).learn(gap, u64::MAX, limits)?).filter(|found| found.exploitability <= gap))
}

fn solvable<'a>(game: &dyn Game, tree: &'a Tree) -> Result<SequenceForm<'a>> {
    require_opposed(tree.players().len(), tree.outcomes().iter().map(Vec::as_slice))?;
    Ok(SequenceForm::new(tree).map_err(|lapse| lapse.explain(game, tree, "solving this game").note(USE_NASH))?)
}

/// Fails unless there is one player, or there are two whose payoffs have the same sum at every end.
pub fn require_opposed<'a>(players: usize, outcomes: impl Iterator<Item = &'a [Rational]>) -> Result<()> {
    let refuse = |why: String| {
        let message = format!("a game with hidden information or simultaneous moves has no single value if {why}");
        Err(Diagnostic::error(message).note(USE_NASH).into())
    };
    if players > 2 {
        return refuse(format!("it has more than two players, and this has {players}"));
    }
    let mut sums = outcomes.filter(|_| players == 2).map(|payoffs| &payoffs[0] + &payoffs[1]);
    match sums.next().and_then(|first| Some((sums.find(|sum| *sum != first)?, first))) {
        Some((other, first)) => {
            refuse(format!("its payoffs have no constant sum: here they add up to {first} and to {other}"))
        }
        None => Ok(()),
    }
}

/// Solves the linear program of Koller, Megiddo and von Stengel. Its variables are the first player's realisation and,
/// for each decision of the second player, a bound on what that player can get from there. It minimises the bound at
/// the root. The second player's realisation is the dual solution.
pub(crate) fn optimal_realisations(form: &SequenceForm, limits: &Limits) -> Result<[Vec<Rational>; 2]> {
    let (first, second) = (&form.players[0], &form.players[1]);
    let mut equations = Equations { targets: vec![Rational::ZERO; second.count], ..Equations::default() };
    equations.targets.push(Rational::ONE);
    equations.targets.resize(second.count + 1 + first.decisions.len(), Rational::ZERO);
    for (mut column, payoffs) in first.flow_columns(second.count).into_iter().zip(form.payoff_columns(1)) {
        column.extend(payoffs.into_iter().map(|(sequence, payoff)| (sequence, -payoff)));
        equations.add(column, false);
    }
    let mut start: Vec<_> = second.value_columns(0).map(|column| equations.add(column, true)).collect();
    let slacks: Vec<_> = (0..second.count).map(|row| equations.add(vec![(row, Rational::NEG_ONE)], false)).collect();
    let mut costs = vec![Rational::ZERO; equations.columns.len()];
    costs[start[0]] = Rational::NEG_ONE;

    let learnt = RegretMinimiser::new(form).learn(0.0, WARM_UP, limits)?.profile;
    let mut scores = vec![0.0; first.count];
    for decision in &first.decisions {
        scores[decision.sequences.clone()].copy_from_slice(&learnt[decision.actions.clone()]);
    }
    let chosen = first.best_sequences(&scores);
    let replies =
        second.best_sequences(&form.sequence_values(1, &first.realise(|_, sequence| indicator(chosen[sequence]))));
    start.extend((0..first.count).filter(|&sequence| chosen[sequence]));
    start.extend(slacks.into_iter().zip(replies).filter(|(_, reply)| !reply).map(|(slack, _)| slack));

    let mut optimum = equations.maximise(costs, start, limits)?;
    optimum.values.truncate(first.count);
    Ok([optimum.values, optimum.prices.into_iter().take(second.count).map(|price| -price).collect()])
}
