//! The table that says which method of finding equilibria suits which game.

use std::cell::OnceCell;

use ludex_diagnostic::Kind;
use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Result};

use super::extreme::{self, RealisationPair};
use super::{Ending, Equilibria, Equilibrium, NashMethod, NashOptions, lemke, nash, numerical, pure, subgame_perfect};
use crate::constant_sum::optimal_realisations;
use crate::normal_form::NormalForm;
use crate::sequence_form::SequenceForm;

/// A game, with what is asked of it.
pub struct NashProblem<'a> {
    pub tree: &'a Tree,
    pub options: NashOptions,
    pub limits: &'a Limits,
    form: OnceCell<Option<SequenceForm<'a>>>,
}

struct MethodRow {
    method: NashMethod,
    /// It may assume that no earlier row has settled the problem.
    suits: fn(&NashProblem) -> bool,
    /// Adds to what has been found.
    run: fn(&NashProblem, &mut Equilibria) -> Result<Ending>,
    /// The endings that leave the problem to later rows.
    goes_on_after: &'static [Ending],
}

/// The rows are tried in order.
const METHODS: [MethodRow; 9] = [
    MethodRow {
        method: NashMethod::Subgames,
        suits: |problem| problem.options.subgame_perfect,
        run: subgame_perfect::run,
        goes_on_after: &[],
    },
    MethodRow {
        method: NashMethod::PureEnumeration,
        suits: |problem| problem.options.pure || problem.has_only_pure_extremes(),
        run: pure::run,
        goes_on_after: &[],
    },
    MethodRow {
        method: NashMethod::ReducedNormalForm,
        suits: |problem| !problem.has_perfect_recall(),
        run: over_plans,
        goes_on_after: &[],
    },
    MethodRow {
        method: NashMethod::VertexEnumeration,
        suits: |problem| problem.players() == 2 && !problem.options.one,
        run: all_extreme,
        goes_on_after: &[Ending::TooLarge],
    },
    MethodRow {
        method: NashMethod::LinearProgram,
        suits: |problem| problem.players() == 2 && problem.tree.constant_sum().is_some(),
        run: |problem, found| list_one(problem, &optimal_realisations(problem.form(), problem.limits)?, found),
        goes_on_after: &[],
    },
    MethodRow {
        method: NashMethod::Lemke,
        suits: |problem| problem.players() == 2,
        run: |problem, found| list_one(problem, &lemke::one_pair(problem.form(), problem.limits)?, found),
        goes_on_after: &[],
    },
    // Three or more players get the pure equilibria, and one that may be mixed.
    MethodRow {
        method: NashMethod::PureEnumeration,
        suits: |problem| !problem.options.one,
        run: pure::run,
        goes_on_after: &[Ending::Exhausted, Ending::TooLarge, Ending::TooMany],
    },
    MethodRow { method: NashMethod::Numerical, suits: |_| true, run: numerical::run, goes_on_after: &[Ending::Missed] },
    MethodRow {
        method: NashMethod::PureEnumeration,
        suits: |problem| problem.options.one,
        run: pure::run,
        goes_on_after: &[Ending::TooLarge],
    },
];

/// The equilibria, with the approximate ones not yet rounded.
pub fn search(tree: &Tree, options: NashOptions, limits: &Limits) -> Result<Equilibria> {
    let problem = NashProblem::new(tree, options, limits);
    let mut found = Equilibria::default();
    for row in METHODS.iter().filter(|row| (row.suits)(&problem)) {
        let ending = match (row.run)(&problem, &mut found) {
            // A limit of size ends only this method. One of time or memory fails the check, and ends the search.
            Err(error) if error.diagnostic().kind == Kind::Limit && row.goes_on_after.contains(&Ending::TooLarge) => {
                limits.check()?;
                Ending::TooLarge
            }
            ending => ending?,
        };
        found.record.add(row.method, ending);
        if !row.goes_on_after.contains(&ending) {
            break;
        }
    }
    if !found.list.is_empty() {
        found.near_miss = None;
    }
    found.sort();
    Ok(found)
}

impl<'a> NashProblem<'a> {
    pub fn new(tree: &'a Tree, options: NashOptions, limits: &'a Limits) -> NashProblem<'a> {
        NashProblem { tree, options, limits, form: OnceCell::new() }
    }

    fn players(&self) -> usize {
        self.tree.players().len()
    }

    fn form_if_any(&self) -> Option<&SequenceForm<'a>> {
        self.form.get_or_init(|| SequenceForm::new(self.tree).ok()).as_ref()
    }

    pub fn has_perfect_recall(&self) -> bool {
        self.form_if_any().is_some()
    }

    pub fn form(&self) -> &SequenceForm<'a> {
        self.form_if_any().expect("the table sends games without perfect recall to their normal form")
    }

    /// Whether only one player chooses, so that every equilibrium is a mixture of pure ones. Games of two are left to
    /// the methods for two, which need no normal form.
    fn has_only_pure_extremes(&self) -> bool {
        let has_one_chooser = || self.tree.sets().windows(2).all(|sets| sets[0].player == sets[1].player);
        self.players() < 2 || (self.players() > 2 && has_one_chooser() && self.has_perfect_recall())
    }
}

fn over_plans(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    let &NashProblem { tree, options, limits, .. } = problem;
    let form = NormalForm::reduced(tree, limits)?;
    let numbers = |player| (0..form.strategies(player).len()).map(|number| number.to_string()).collect();
    let table = form.to_table(tree.players(), numbers);
    *found = nash(&Tree::new(&table, table.start(), limits)?, options, limits)?;
    found.over_plans = Some(form);
    Ok(Ending::Exhausted)
}

fn all_extreme(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    let Some(pairs) = extreme::extreme_pairs(problem.form(), problem.limits)? else { return Ok(Ending::TooLarge) };
    let pairs = Vec::from_iter(pairs);
    for ([first, second], component) in pairs.iter().zip(extreme::components(&pairs)) {
        let equilibrium = Equilibrium::realised(problem.form(), &[first, second], problem.limits)?;
        found.list.push(Equilibrium { component: Some(component), ..equilibrium });
    }
    Ok(Ending::Exhausted)
}

fn list_one(problem: &NashProblem, [first, second]: &RealisationPair, found: &mut Equilibria) -> Result<Ending> {
    found.list.push(Equilibrium::realised(problem.form(), &[first, second], problem.limits)?);
    Ok(Ending::at_one(problem.options.one))
}
