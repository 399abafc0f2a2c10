//! Checks a comprehension once for each value of its variables, where a game needs them as constants.
//!
//! That costs more than a loop does, so it is done only after the usual check has failed for want of a constant.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast;
use ludex_ir::{Clause, Comparison, Expr, ExprKind, Type, Value};

use super::domains::ClauseSyntax;
use super::{Checked, Elaborator, Role, comprehension, element_type, junction};
use crate::code::{self, truth_of};
use crate::names::{Binding, Scope};

/// How many rounds a `for` statement or an unrolled comprehension may have.
const MAX_ROUNDS: usize = 100_000;

pub(super) type CheckElement<'a, 'c> = &'a dyn Fn(&mut Elaborator<'c>, &Scope) -> Checked<Expr>;

/// The rounds so far, each with the conditions under which it yields its element.
#[derive(Default)]
struct Rounds {
    conditions: Vec<Expr>,
    elements: Vec<Expr>,
    /// Those that constants ruled out too.
    tried: usize,
}

impl<'c> Elaborator<'c> {
    /// Runs a check, and takes back its errors that a constant in place of a variable would have prevented.
    pub fn tentatively<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (T, Vec<Diagnostic>) {
        let (errors, finished) = (self.errors.count(), self.specialisations.finished());
        let wanting = self.wanting_constants.len();
        let checked = check(self);
        let places = self.wanting_constants.split_off(wanting);
        if !places.is_empty() {
            self.specialisations.forget_since(finished);
        }
        (checked, self.errors.take_back(errors, &places))
    }

    /// Checks a comprehension `as_loop`, or else round by round.
    pub(super) fn loop_or_unroll(
        &mut self,
        clauses: &[ClauseSyntax],
        span: Span,
        scope: &Scope,
        element: CheckElement<'_, 'c>,
        as_loop: impl FnOnce(&mut Self) -> Checked<Expr>,
    ) -> Checked<Expr> {
        if !matches!(self.setting.role, Role::Query | Role::Standalone) || self.ir.unreached {
            return as_loop(self);
        }
        let mut excused = Vec::new();
        if !self.unrolled.contains(&span) {
            let checked;
            (checked, excused) = self.tentatively(as_loop);
            if excused.is_empty() {
                return checked;
            }
        }
        self.unrolled.insert(span);
        let mut rounds = Rounds::default();
        let errors = self.errors.count();
        let outcome = self.conditionally(|this| this.unroll(clauses, &[], scope, element, &mut rounds));
        if outcome.is_err() && self.errors.count() == errors {
            self.note_all(excused);
        }
        outcome.and_then(|()| self.list_of_rounds(rounds, span))
    }

    fn unroll(
        &mut self,
        clauses: &[ClauseSyntax],
        conditions: &[Expr],
        scope: &Scope,
        element: CheckElement<'_, 'c>,
        rounds: &mut Rounds,
    ) -> Checked<()> {
        match clauses {
            [] => {
                let element = element(self, scope)?;
                rounds.conditions.push(junction(false, conditions.iter().cloned(), element.span));
                rounds.elements.push(element);
            }
            [(None, condition), rest @ ..] => {
                let condition = self.condition(condition, scope)?;
                if truth_of(&condition) != Some(false) {
                    self.unroll(rest, &[conditions, &[condition]].concat(), scope, element, rounds)?;
                }
            }
            [(Some(pattern), domain), rest @ ..] => {
                let domain = self.domain(domain, scope)?;
                for member in self.members(&domain, "a domain whose variable makes a game", &mut rounds.tried)? {
                    let (mut scope, errors) = (scope.clone(), self.errors.count());
                    self.bind(pattern, Binding::Value(member), &mut scope)?;
                    ludex_ir::with_stack(|| self.unroll(rest, conditions, &scope, element, rounds))
                        .inspect_err(|_| self.blame_round(errors, pattern, &scope))?;
                }
            }
        }
        Ok(())
    }

    /// The elements of a domain that must be a constant. They are added to the number of rounds so far.
    pub fn members(&mut self, domain: &Expr, what: &str, rounds: &mut usize) -> Checked<Vec<Expr>> {
        let length = self.ir.fold(ludex_ir::Fold::Length, domain.clone(), Type::INT, domain.span);
        *rounds = rounds.saturating_add(code::value_of(&length).map_or(0, Value::int) as usize);
        if *rounds > MAX_ROUNDS {
            return self.too_large(domain.span, format!("this makes more than the limit of {MAX_ROUNDS} rounds"));
        }
        let members = self.known(domain, what)?;
        Ok(members.parts().iter().map(|it| code::constant(it.clone(), element_type(domain), domain.span)).collect())
    }

    /// Tells each error since there were so many which values a pattern had.
    pub fn blame_round(&mut self, errors: usize, pattern: &ast::Pattern, scope: &Scope) {
        let note = round_note(pattern, scope);
        self.errors.since(errors).iter_mut().for_each(|error| error.notes.extend(note.clone()));
    }

    /// It stays a comprehension, over the numbers of the rounds, so that `exists` and `first` can stop early.
    fn list_of_rounds(&mut self, Rounds { conditions, elements, .. }: Rounds, span: Span) -> Checked<Expr> {
        if elements.is_empty() {
            return Ok(code::empty_list(span));
        }
        let (elements, ty) = self.unify(elements, "the rounds of this comprehension")?;
        let numbers = self.every(Type::int(0, elements.len() as i64 - 1), span)?;
        let (local, number) = self.ir.new_local(element_type(&numbers), span);
        let mut clauses = vec![Clause::For(local, numbers)];
        if conditions.iter().any(|condition| truth_of(condition) != Some(true)) {
            clauses.push(Clause::If(self.selection(&number, 0, conditions, &Type::Bool)));
        }
        Ok(comprehension(clauses, self.selection(&number, 0, elements, &ty), span))
    }

    /// The choice that has this number, found by halving. The choices are numbered from `first`.
    fn selection(&mut self, number: &Expr, first: usize, mut choices: Vec<Expr>, ty: &Type) -> Expr {
        if choices.len() == 1 {
            return choices.remove(0);
        }
        let later = choices.split_off(choices.len() / 2);
        let (middle, span) = (first + choices.len(), number.span);
        let is_early = self.ir.compare(Comparison::Less, number.clone(), code::integer(middle as i64, span), span);
        let (early, late) = (self.selection(number, first, choices, ty), self.selection(number, middle, later, ty));
        code::expr(ExprKind::If(is_early.into(), early.into(), late.into()), ty.clone(), span)
    }
}

/// Such as "in the round where n = 3", if some of the pattern's names are plain constants.
pub(crate) fn round_note(pattern: &ast::Pattern, scope: &Scope) -> Option<String> {
    let equation = |name: &ast::Name| {
        let (_, Binding::Value(value)) = scope.local(&name.text)? else { return None };
        let is_plain = !crate::types::mentions(&value.ty, |part| matches!(part, Type::Move | Type::Opaque(_)));
        Some(format!("{} = {:.60}", name.text, code::value_of(value).filter(|_| is_plain)?.write(&value.ty)))
    };
    let equations: Vec<_> = pattern.names().into_iter().filter_map(equation).collect();
    (!equations.is_empty()).then(|| format!("in the round where {}", equations.join(", ")))
}
