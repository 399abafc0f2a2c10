//! Iterated removal of dominated strategies.

use ludex_game::{Limits, Player, Rational, Result};

use crate::linear::{Sparse, maximise_in_cone};
use crate::normal_form::NormalForm;
use crate::scalar::{Scalar, sum};

#[derive(Clone, Copy, Debug, Default)]
pub struct Dominance {
    /// A mixture of strategies may dominate, and not only one.
    pub mixed: bool,
    /// It is enough to do as well everywhere and better somewhere.
    pub weak: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Removal {
    /// Counted from 1.
    pub round: usize,
    pub player: Player,
    pub strategy: usize,
    /// The strategies that dominate it, with their probabilities.
    pub by: Vec<(usize, Rational)>,
}

#[derive(Clone, Debug)]
pub struct Undominated {
    pub survivors: Vec<Vec<usize>>,
    pub removals: Vec<Removal>,
}

/// Each round removes, for all players at once, every strategy that is dominated among those left.
pub fn undominated(form: &NormalForm, dominance: Dominance, limits: &Limits) -> Result<Undominated> {
    let players = 0..form.players();
    let mut survivors: Vec<Vec<_>> =
        players.clone().map(|player| (0..form.strategies(player).len()).collect()).collect();
    let mut removals: Vec<Removal> = Vec::new();
    for round in 1.. {
        let before = removals.len();
        for player in players.clone() {
            let rows = payoff_rows(form, &survivors, player);
            for (place, &strategy) in survivors[player].iter().enumerate() {
                if let Some(by) = dominating(&rows, place, dominance, limits)? {
                    let by = by.into_iter().map(|(place, share)| (survivors[player][place], share)).collect();
                    removals.push(Removal { round, player, strategy, by });
                }
            }
        }
        if removals.len() == before {
            break;
        }
        removals[before..]
            .iter()
            .for_each(|removal| survivors[removal.player].retain(|&left| left != removal.strategy));
    }
    Ok(Undominated { survivors, removals })
}

/// What each of the player's remaining strategies pays against each remaining choice of the others.
fn payoff_rows<'a>(form: &'a NormalForm, survivors: &[Vec<usize>], player: Player) -> Vec<Vec<&'a Rational>> {
    let mut cells = vec![0];
    for (other, left) in survivors.iter().enumerate().filter(|(other, _)| *other != player) {
        cells = cells.iter().flat_map(|&cell| left.iter().map(move |&own| form.switched(cell, other, own))).collect();
    }
    let row =
        |&own: &usize| cells.iter().map(|&cell| &form.payoffs(form.switched(cell, player, own))[player]).collect();
    survivors[player].iter().map(row).collect()
}

pub(crate) fn dominating(
    rows: &[Vec<&Rational>],
    place: usize,
    Dominance { mixed, weak }: Dominance,
    limits: &Limits,
) -> Result<Option<Sparse<Rational>>> {
    limits.check()?;
    let own = &rows[place];
    let beats = |row: &Vec<&Rational>| match weak {
        true => row.iter().zip(own).all(|(theirs, own)| theirs >= own) && row != own,
        false => row.iter().zip(own).all(|(theirs, own)| theirs > own),
    };
    if let Some(better) = rows.iter().position(beats) {
        return Ok(Some(vec![(better, Rational::ONE)]));
    }
    let others = || rows.iter().enumerate().filter(|(other, _)| *other != place);
    let is_sole_best_reply = (0..own.len()).any(|column| others().all(|(_, row)| row[column] < own[column]));
    if !mixed || is_sole_best_reply {
        return Ok(None);
    }
    // A linear program seeks a mixture that does no worse against any column. It maximises the total surplus for weak
    // dominance, and the least surplus for strict dominance.
    let shortfalls = rows.iter().map(|row| own.iter().zip(row).map(|(&own, &theirs)| own - theirs).collect::<Vec<_>>());
    let (mut columns, mut costs): (Vec<Sparse<Rational>>, Vec<_>) = shortfalls
        .map(|shortfalls| {
            let cost = if weak { -sum(&shortfalls) } else { Rational::ZERO };
            (shortfalls.into_iter().chain([Rational::ONE]).enumerate().collect(), cost)
        })
        .unzip();
    if !weak {
        columns.push((0..own.len()).map(|column| (column, Rational::ONE)).collect());
        costs.push(Rational::ONE);
    }
    let mut shares = maximise_in_cone(columns, costs.clone(), own.len(), limits)?.values;
    let surplus = shares.iter().zip(&costs).fold(Rational::ZERO, |total, (share, cost)| total + share.times(cost));
    shares.truncate(rows.len());
    shares[place] = Rational::ZERO;
    let total = sum(&shares);
    let mixture = shares.into_iter().enumerate().filter(|(_, share)| !share.is_zero());
    Ok((!surplus.is_zero()).then(|| mixture.map(|(other, share)| (other, share / &total)).collect()))
}
