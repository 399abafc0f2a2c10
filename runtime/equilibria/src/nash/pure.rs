//! The pure equilibria of any number of players.

use ludex_game::information::Tree;
use ludex_game::{Limits, Rational, Result};

use super::{Completeness, Equilibria, Equilibrium, most_listed};
use crate::normal_form::NormalForm;
use crate::pure_strategies::next_combination;

/// Strategies that differ only where their own moves never lead count as different.
pub fn pure_equilibria(tree: &Tree, most: usize, limits: &Limits) -> Result<Equilibria> {
    let form = NormalForm::reduced(tree, limits)?;
    let mut list = Vec::new();
    for cell in stable_cells(&form, limits)? {
        let mut branches = vec![None; tree.sets().len()];
        let choices = (0..form.players()).flat_map(|player| &form.strategies(player)[form.strategy_in(cell, player)]);
        choices.for_each(|&(set, branch)| branches[set] = Some(branch));
        let open: Vec<_> = tree.sets().iter().zip(&branches).filter(|(_, branch)| branch.is_none()).collect();
        let mut extras = vec![0; open.len()];
        loop {
            limits.check()?;
            if list.len() == most.min(most_listed(tree)) {
                return Ok(Equilibria::new(list, Completeness::TooMany));
            }
            let mut profile = vec![Rational::ZERO; tree.actions().len()];
            let chosen = tree.sets().iter().zip(&branches).filter_map(|(set, branch)| Some((set, (*branch)?)));
            for (set, branch) in chosen.chain(open.iter().zip(&extras).map(|((set, _), &extra)| (*set, extra))) {
                profile[set.actions.start + branch] = Rational::ONE;
            }
            list.push(Equilibrium::exact(profile, form.payoffs(cell).to_vec()));
            if !next_combination(&mut extras, |place| open[place].0.actions.len()) {
                break;
            }
        }
    }
    Ok(Equilibria::new(list, Completeness::Complete))
}

/// The cells from which no player gains by switching, which is the definition and so needs no further check.
fn stable_cells(form: &NormalForm, limits: &Limits) -> Result<Vec<usize>> {
    let mut stable = vec![true; form.cells().len()];
    for player in 0..form.players() {
        for first in form.cells().filter(|&cell| form.strategy_in(cell, player) == 0) {
            limits.check()?;
            let line = (0..form.strategies(player).len()).map(|strategy| form.switched(first, player, strategy));
            let best = line.clone().map(|cell| &form.payoffs(cell)[player]).max();
            line.for_each(|cell| stable[cell] &= Some(&form.payoffs(cell)[player]) == best);
        }
    }
    Ok(form.cells().filter(|&cell| stable[cell]).collect())
}
