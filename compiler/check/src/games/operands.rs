//! Lets queries about a game that is made of two others use their variables and definitions.
//!
//! Each written game inside it gets a copy of its names, in which a variable reads that game's part of the position. Its
//! definitions are checked afresh among those names, so their moves and `mover` are those of the whole game.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::{self, ExprKind as K};
use ludex_ir::{Expr, ExprKind, Type};

use super::{Construction, GameSource, Instance};
use crate::code;
use crate::elaborate::{Actual, Checked, Elaborator, Role};
use crate::names::{Binding, Entry, Found, GameSummary, Namespace, Scope};
use crate::quote::Operator;
use crate::types::{PROGRAM, STRATEGY, capacity, join, shown};

/// Each side's word, and the name of its entry. That is no identifier, since `left` may be a move as well.
const SIDES: [(&str, &str); 2] = [("left", "left."), ("right", "right.")];

/// A name that both sides declare.
pub(crate) struct SharedName {
    name: Arc<str>,
    pub meanings: [Binding; 2],
    /// Whether the right one is meant. Absent if the two are played side by side.
    plays_right: Option<Expr>,
}

/// The names of two games that are combined, with an entry for each side. `path` has the sides that lead to them.
pub(super) fn operand_names(
    cx: &mut Elaborator,
    construction: &Construction,
    games: &[Arc<Instance>],
    path: &[usize],
    whole: &GameSummary,
) -> Checked<Namespace> {
    let sides =
        cx.each(0..2, |cx, side| names_inside(cx, &games[side], &[path, &[side]].concat(), whole).map(Arc::new))?;
    let plays_right = Operator::PlaysRight(path.into());
    let plays_right = cx.in_role(Role::Query, |cx| cx.quote(plays_right, Vec::new(), Type::Bool, Span::NOWHERE))?;
    let plays_right = Some(plays_right).filter(|_| !construction.has_boards());
    let mut names = Namespace { summary: Some(whole.clone()), ..Namespace::default() };
    for side in &sides {
        for (name, entry) in &side.entries {
            let meaning = cx.meaning(side, entry)?;
            let meaning = match names.entries.get(name).and_then(|left| left.meaning.get()) {
                None => meaning,
                Some(Binding::Type(_)) => continue,
                Some(Binding::Value(left)) if code::is_static(left) => continue,
                Some(left) => {
                    let meanings = [left.clone(), meaning];
                    Binding::Shared(Arc::new(SharedName {
                        name: name.clone(),
                        meanings,
                        plays_right: plays_right.clone(),
                    }))
                }
            };
            names.entries.insert(name.clone(), redefined(entry, meaning));
        }
    }
    for ((_, key), side) in SIDES.into_iter().zip(sides) {
        let name = ast::Name { text: key.into(), span: Span::NOWHERE };
        names.entries.insert(key.into(), Arc::new(Entry::known(&name, "game", Binding::Operand(side))));
    }
    Ok(names)
}

fn names_inside(cx: &mut Elaborator, game: &Instance, path: &[usize], whole: &GameSummary) -> Checked<Namespace> {
    use Construction::{Choice, Discounted, Dual, Par, Parallel, Repeated, Sequence, Unfold};
    cx.poll()?;
    match &game.source {
        GameSource::Derived(Dual | Unfold | Repeated { .. } | Discounted { .. }, parts) => {
            return names_inside(cx, &parts[0], path, whole);
        }
        GameSource::Derived(construction @ (Choice(_) | Sequence | Parallel | Par(_)), parts) => {
            return ludex_ir::with_stack(|| operand_names(cx, construction, parts, path, whole));
        }
        _ => {}
    }
    let mut names = Namespace { summary: Some(whole.clone()), ..Namespace::clone(&game.names) };
    for entry in names.entries.values_mut() {
        if let Binding::Value(read) = cx.meaning(&game.names, entry)?
            && cx.ir.effects.of(&read).varies()
        {
            let (operator, ty) = (Operator::InOperand(path.into(), game.rules().cloned()), read.ty.clone());
            let read = cx.in_role(Role::Query, |cx| cx.quote(operator, vec![read], ty, Span::NOWHERE))?;
            *entry = redefined(entry, Binding::Value(read));
        }
    }
    Ok(names)
}

fn redefined(entry: &Entry, meaning: Binding) -> Arc<Entry> {
    let name = ast::Name { text: entry.name.clone(), span: entry.span };
    Arc::new(Entry::known(&name, entry.kind, meaning).documented(&entry.doc))
}

impl Namespace {
    /// The entry of `left` or `right`, in a game that is made of two others.
    pub fn side(&self, word: &str) -> Option<&Arc<Entry>> {
        self.entries.get(SIDES.iter().find(|(side, _)| *side == word)?.1)
    }
}

/// The names of the game that this stands for, if it is `left`, `right`, or such as `left.right`.
pub(crate) fn operand_named(syntax: &ast::Expr, scope: &Scope) -> Option<Arc<Namespace>> {
    let names = |entry: &Arc<Entry>| match entry.meaning.get() {
        Some(Binding::Operand(names)) => Some(names.clone()),
        _ => None,
    };
    match &syntax.kind {
        K::Name(word) => match scope.find(word)? {
            Found::Declared(_, entry) => names(entry),
            Found::Move(_) => names(scope.used.as_ref()?.side(word)?),
            _ => None,
        },
        K::Field(outer, word) => names(operand_named(outer, scope)?.side(&word.text)?),
        _ => None,
    }
}

impl Elaborator<'_> {
    /// `left.name` or `right.name`.
    pub fn name_in_operand(&mut self, names: &Arc<Namespace>, name: &ast::Name) -> Checked<Binding> {
        let Some(entry) = names.entries.get(&name.text).or_else(|| names.side(&name.text)) else {
            let error = Diagnostic::error(format!("that game has no variable or definition `{}`", name.text));
            return self.fail(error.at(name.span).suggest(&name.text, names.entries.keys().map(|it| &**it)));
        };
        Ok(match self.meaning(names, entry)? {
            Binding::Value(value) => Binding::Value(Expr { span: name.span, ..value }),
            other => other,
        })
    }

    /// Uses the meaning that a name has in the game that is being played.
    pub fn use_shared(&mut self, shared: &SharedName, what: &str, actuals: &[Actual], span: Span) -> Checked<Expr> {
        let name = &shared.name;
        let advice = format!("write `left.{name}` or `right.{name}`");
        let Some(plays_right) = shared.plays_right.clone() else {
            return self.advise(span, format!("both boards have `{name}`"), advice);
        };
        let mut uses = self.each(&shared.meanings, |this, meaning| match actuals {
            [] => this.expr_of_binding(meaning.clone(), what, span),
            _ => {
                let actuals = actuals.iter().map(|it| Actual { name: it.name, value: it.value.clone(), span: it.span });
                this.apply(meaning.clone(), what, actuals.collect(), span)
            }
        })?;
        let (right, left) = (uses.remove(1), uses.remove(0));
        // A strategy must follow play from one game into the other, and not be picked where it is named.
        let is_strategy = left.ty == STRATEGY && right.ty == STRATEGY;
        let both = join(&left.ty, &right.ty).or_else(|| join(&as_list(&left.ty)?, &as_list(&right.ty)?));
        let Some(ty) = both.map(|ty| if is_strategy { PROGRAM } else { ty }) else {
            let message = format!("`{name}` is {} on the left and {} on the right", shown(&left.ty), shown(&right.ty));
            return self.advise(span, message, advice);
        };
        let mut convert = |it: Expr| if is_strategy { self.coerce(it, &ty) } else { Ok(self.ir.convert(it, &ty)) };
        let kind = ExprKind::If(plays_right.into(), convert(right)?.into(), convert(left)?.into());
        let either = code::expr(kind, ty, span);
        if is_strategy { self.coerce(either, &STRATEGY) } else { Ok(either) }
    }
}

/// The type of the lists that are indexed as this array or list is.
fn as_list(ty: &Type) -> Option<Type> {
    match ty {
        Type::Array(index, element) if matches!(**index, Type::Int(bounds) if bounds.low == 0) => {
            Some(Type::List(element.clone(), capacity(ty)))
        }
        Type::List(..) => Some(ty.clone()),
        _ => None,
    }
}
