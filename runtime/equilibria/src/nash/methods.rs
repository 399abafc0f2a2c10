//! The table that says which method of finding equilibria suits which game.

use std::cell::OnceCell;

use ludex_diagnostic::{Diagnostic, Kind};
use ludex_game::information::Tree;
use ludex_game::{Game, Limits, Rational, Result};

use super::refinements::{commitment, perfect, stable, trembling};
use super::{
    Concept, Ending, Equilibria, NashMethod, NashOptions, isolated, numerical, pure, quantal, subgame_perfect,
    two_players,
};
use crate::linear::Sparse;
use crate::normal_form::NormalForm;
use crate::sequence_form::SequenceForm;
use crate::symmetry::{Asymmetry, PlayerSymmetry};

/// A game, with what is asked of it.
pub struct NashProblem<'a> {
    pub tree: &'a Tree,
    pub options: NashOptions,
    /// The limits of the search, and those of checking what it has found, which may leave more time.
    pub limits: &'a Limits,
    pub finishing: &'a Limits,
    form: OnceCell<Option<SequenceForm<'a>>>,
    symmetry: OnceCell<Result<PlayerSymmetry, Asymmetry>>,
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

impl MethodRow {
    const fn new(
        method: NashMethod,
        suits: fn(&NashProblem) -> bool,
        run: fn(&NashProblem, &mut Equilibria) -> Result<Ending>,
    ) -> MethodRow {
        MethodRow { method, suits, run, goes_on_after: &[] }
    }

    const fn going_on_after(self, goes_on_after: &'static [Ending]) -> MethodRow {
        MethodRow { goes_on_after, ..self }
    }
}

/// The rows are tried in order.
const METHODS: &[MethodRow] = {
    use Ending::*;
    use NashMethod::*;
    &[
        MethodRow::new(Subgames, |problem| problem.options.subgame_perfect, subgame_perfect::run),
        MethodRow::new(PureEnumeration, |problem| problem.wants_only_pure(), pure::run),
        MethodRow::new(ReducedNormalForm, |problem| !problem.has_perfect_recall(), over_plans),
        MethodRow::new(Trembling, |problem| problem.wants_quasi_perfect(), trembling::run_quasi_perfect),
        MethodRow::new(Trembling, |problem| problem.options.concept == Concept::Proper, trembling::run_proper),
        MethodRow::new(Filter, |problem| problem.options.concept == Concept::Perfect, perfect::run),
        MethodRow::new(Filter, |problem| problem.options.concept == Concept::Stable, stable::run),
        MethodRow::new(Numerical, |problem| matches!(problem.options.concept, Concept::Logit(_)), quantal::run),
        MethodRow::new(LinearProgram, |problem| matches!(problem.options.concept, Concept::Leader(_)), commitment::run),
        MethodRow::new(
            VertexEnumeration,
            |problem| problem.players() == 2 && !problem.options.one,
            two_players::list_extreme,
        )
        .going_on_after(&[TooLarge]),
        MethodRow::new(LinearProgram, |problem| problem.is_duel(), two_players::list_optimal),
        MethodRow::new(Lemke, |problem| problem.players() == 2, two_players::list_one),
        // Three or more players get the pure equilibria, and then all mixed ones, or failing that one.
        MethodRow::new(PureEnumeration, |problem| !problem.options.one, pure::run)
            .going_on_after(&[Exhausted, TooLarge, TooMany]),
        MethodRow::new(SupportEnumeration, |problem| !problem.options.one || problem.options.symmetric, isolated::run)
            .going_on_after(&[TooLarge]),
        MethodRow::new(Numerical, |_| true, numerical::run).going_on_after(&[Missed]),
        MethodRow::new(PureEnumeration, |problem| problem.options.one, pure::run).going_on_after(&[TooLarge]),
    ]
};

/// The equilibria, with the approximate ones not yet rounded.
pub fn search(problem: &NashProblem) -> Result<Equilibria> {
    let &NashProblem { limits, finishing, .. } = problem;
    let mut found = Equilibria::default();
    for row in METHODS.iter().filter(|row| (row.suits)(problem)) {
        let is_size =
            |kind| kind == Kind::Limit && limits.check().is_ok() && row.goes_on_after.contains(&Ending::TooLarge);
        let ending = match (row.run)(problem, &mut found) {
            Ok(ending) => ending,
            // A limit of size ends only this method. One of time or memory fails the check, and ends the search.
            Err(error) if is_size(error.diagnostic().kind) => Ending::TooLarge,
            Err(error) => Ending::if_out_of_time(error, limits, finishing)?,
        };
        found.record.add(row.method, ending);
        // An approximate equilibrium may have escaped among singular roots.
        let has_nothing = found.list.is_empty() && ending == Ending::Degenerate;
        if !row.goes_on_after.contains(&ending) && !has_nothing {
            break;
        }
    }
    found.finish(problem.options);
    Ok(found)
}

impl<'a> NashProblem<'a> {
    pub fn within(tree: &'a Tree, options: NashOptions, limits: &'a Limits, finishing: &'a Limits) -> NashProblem<'a> {
        NashProblem { tree, options, limits, finishing, form: OnceCell::new(), symmetry: OnceCell::new() }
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

    /// Fails if the game is not symmetric, and names the option that is `needing` it.
    pub fn symmetry(&self, needing: &str) -> Result<&PlayerSymmetry> {
        let symmetry = self.symmetry.get_or_init(|| PlayerSymmetry::of(self.form()));
        Ok(symmetry.as_ref().map_err(|reason| reason.clone().explain(needing))?)
    }

    /// The symmetry, if only symmetric equilibria are wanted.
    pub fn wanted_symmetry(&self) -> Result<Option<&PlayerSymmetry>> {
        self.options.symmetric.then(|| self.symmetry("`symmetric`")).transpose()
    }

    /// In a symmetric game of two, for each of the first player's sequences, what each of them gains against it.
    pub fn payoffs_against_self(&self) -> Result<Vec<Sparse<Rational>>> {
        let symmetry = self.symmetry("`symmetric`")?;
        let mut columns = self.form().payoff_columns(1);
        columns.iter_mut().flatten().for_each(|(sequence, _)| *sequence = symmetry.original_sequence(1, *sequence));
        Ok(columns)
    }

    fn wants_only_pure(&self) -> bool {
        let NashOptions { pure, symmetric, concept, .. } = self.options;
        concept == Concept::Nash && (pure || self.has_only_pure_extremes()) && (!symmetric || self.has_perfect_recall())
    }

    fn wants_quasi_perfect(&self) -> bool {
        let NashOptions { pure, one, concept, .. } = self.options;
        concept == Concept::Sequential || (concept == Concept::Perfect && one && !pure)
    }

    /// Whether any optimal strategies of two players with a constant sum will do.
    fn is_duel(&self) -> bool {
        self.players() == 2 && !self.options.symmetric && self.tree.constant_sum().is_some()
    }

    /// Whether only one player chooses, so that every equilibrium is a mixture of pure ones. Games of two are left to
    /// the methods for two, which need no normal form.
    fn has_only_pure_extremes(&self) -> bool {
        let has_one_chooser = || self.tree.sets().windows(2).all(|sets| sets[0].player == sets[1].player);
        self.players() < 2 || (self.players() > 2 && has_one_chooser() && self.has_perfect_recall())
    }
}

fn over_plans(problem: &NashProblem, found: &mut Equilibria) -> Result<Ending> {
    let &NashProblem { tree, options, limits, finishing, .. } = problem;
    if options.concept == Concept::Sequential {
        let error = Diagnostic::error("a sequential equilibrium needs perfect recall, which this game lacks");
        return Err(error.note("`perfect` and `proper` work on the normal form").into());
    }
    let form = NormalForm::reduced(tree, limits)?;
    let numbers = |player| (0..form.strategies(player).len()).map(|number| number.to_string()).collect();
    let table = form.to_table(tree.players(), numbers);
    *found =
        super::solve(&NashProblem::within(&Tree::new(&table, table.start(), limits)?, options, limits, finishing))?;
    found.over_plans = Some(form);
    Ok(Ending::Exhausted)
}
