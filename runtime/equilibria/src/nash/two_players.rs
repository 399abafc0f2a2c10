//! Lists the equilibria that the methods for two players find as realisations.

use ludex_game::{Limits, Result};

use super::extreme::{self, RealisationPair};
use super::lemke::{self, Side};
use super::methods::NashProblem;
use super::spaces::Series;
use super::{Ending, Equilibria, Equilibrium};
use crate::constant_sum::optimal_realisations;

/// How many equilibria are checked and listed after the search has run out of time.
const MOST_CHECKED_LATE: usize = 200;

pub fn list_extreme(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    let form = problem.form();
    let mut pairs = Default::default();
    let ending = match extreme::extreme_pairs(form, problem.wanted_symmetry()?, &mut pairs, problem.limits) {
        Ok(ending) => ending,
        Err(error) => Ending::if_out_of_time(error, problem.limits, problem.finishing)?,
    };
    let mut pairs = Vec::from_iter(pairs);
    if pairs.is_empty() && ending == Ending::OutOfTime {
        pairs.push(one_pair(problem, problem.finishing)?);
    }
    let components = match problem.options.symmetric {
        true => extreme::symmetric_components(form, &pairs, problem.finishing)?,
        false => extreme::components(&pairs),
    };
    for (pair, component) in pairs.iter().zip(components) {
        // Checking them takes time too, and some of it must be left to show them.
        if problem.limits.check().is_err() && found.list.len() >= MOST_CHECKED_LATE {
            return problem.finishing.check().map(|()| Ending::OutOfTime);
        }
        let component = Some(component).filter(|_| ending == Ending::Exhausted);
        found.list.push(Equilibrium { component, ..realised(problem, pair)? });
    }
    Ok(ending)
}

pub fn list_optimal(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    found.list.push(realised(problem, &optimal_realisations(problem.form(), problem.limits)?)?);
    Ok(Ending::at_one(problem.options.one))
}

pub fn list_one(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    found.list.push(realised(problem, &one_pair(problem, problem.limits)?)?);
    Ok(Ending::at_one(problem.options.one))
}

fn one_pair(problem: &NashProblem, limits: &Limits) -> Result<RealisationPair> {
    let Some(symmetry) = problem.wanted_symmetry()? else { return lemke::one_pair(problem.form(), limits) };
    let side = Side { space: &problem.form().players[0], payoffs: problem.payoffs_against_self()? };
    let shared: Vec<_> = lemke::equilibrium(&[side], limits)?[0].iter().map(Series::limit).collect();
    Ok([0, 1].map(|player| symmetry.mirrored(player, &shared)))
}

fn realised(problem: &NashProblem, [first, second]: &RealisationPair) -> Result<Equilibrium> {
    let mut equilibrium = Equilibrium::realised(problem.form(), &[first, second], problem.finishing)?;
    // Only moves that are never made can differ between the players.
    if let Some(symmetry) = problem.wanted_symmetry()? {
        equilibrium.profile = symmetry.copied(&equilibrium.profile);
    }
    Ok(equilibrium)
}
