//! Says why an `assert` failed.

use ludex_check::{Query, Statement};
use ludex_diagnostic::{Diagnostic, Kind};
use ludex_game::formula::Formula;
use ludex_grammar::ast::{Expr, ExprKind, ItemKind};

use crate::in_use::CurrentPosition;
use crate::{Datum, Failure, Session};

impl Session {
    pub(crate) fn refute(
        &mut self,
        claim: &Query,
        statement: &Statement,
        place: Option<(&Formula, &CurrentPosition)>,
    ) -> Failure {
        let mut parts = Parts { statement, current: place.map(|(_, current)| current), session: self };
        let written = parts.session.workspace.loader.item_around(claim.span()).and_then(|item| match &item.kind {
            ItemKind::Assert(written) => Some(written.clone()),
            _ => None,
        });
        let culprit = written.as_ref().map(|written| parts.first_false(written));
        let sides = culprit.map(|culprit| parts.sides(culprit)).unwrap_or_default();
        let objection = culprit.and_then(|culprit| parts.objection(culprit));
        let label =
            place.map_or("this is false".to_owned(), |(_, current)| format!("this is false {}", current.whereabouts()));
        let mut error = Diagnostic::new(Kind::Refuted, "the assertion does not hold")
            .label(culprit.map_or(claim.span(), |culprit| culprit.span), label);
        error.notes = match place {
            Some((formula, current)) if sides.is_empty() => self.reasons(formula, current).unwrap_or_default(),
            _ => sides,
        };
        error.notes.extend(objection);
        error.into()
    }

    /// Lines that say why a formula is true or false at a position.
    pub(crate) fn reasons(&self, formula: &Formula, current: &CurrentPosition) -> Result<Vec<String>, Failure> {
        let in_use = self.in_use()?;
        let lines = ludex_logic::explain(&in_use.checker, formula, &current.position, &|span| {
            self.context.sources.quotation(span)
        });
        lines.map_err(|error| in_use.explain(error, current))
    }
}

/// Evaluates parts of a failed claim again. A part that cannot be evaluated alone is just not shown.
struct Parts<'a> {
    session: &'a mut Session,
    statement: &'a Statement,
    current: Option<&'a CurrentPosition>,
}

impl Parts<'_> {
    fn query(&mut self, part: &Expr) -> Option<Query> {
        let query = self.session.workspace.compiler.query(&self.statement.environment, part);
        // They were given when the whole was checked.
        self.session.workspace.compiler.take_warnings();
        query.ok()
    }

    fn objection(&mut self, part: &Expr) -> Option<String> {
        let query = self.query(part)?;
        self.session.last_objection(&query, self.current)
    }

    fn datum(&mut self, part: &Expr) -> Option<Datum> {
        let query = self.query(part)?;
        self.session.datum(&self.session.value_at(&query, self.current).ok()?, &query).ok()
    }

    fn first_false<'e>(&mut self, claim: &'e Expr) -> &'e Expr {
        let ExprKind::And(conjuncts) = &claim.kind else { return claim };
        let culprit = conjuncts.iter().find(|conjunct| self.datum(conjunct) == Some(Datum::Bool(false)));
        culprit.map_or(claim, |culprit| self.first_false(culprit))
    }

    /// The values of a comparison's sides, where the source does not already show them.
    fn sides(&mut self, claim: &Expr) -> Vec<String> {
        let ExprKind::Compare(left, _, right) = &claim.kind else { return Vec::new() };
        let describe = |side: &Expr| {
            let (value, written) = (self.datum(side)?, self.session.context.sources.quote(side.span)?);
            (value.to_string() != written).then(|| format!("`{}` is {}", crate::datum::clip(written), value.brief()))
        };
        [&**left, &**right]
            .into_iter()
            .filter(|side| !matches!(side.kind, ExprKind::Range { .. }))
            .filter_map(describe)
            .collect()
    }
}
