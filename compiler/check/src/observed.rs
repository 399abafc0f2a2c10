//! Records the types that names turn out to have, for editors.

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, ExprKind};
use ludex_ir::{Interval, Type};
use rustc_hash::FxHashMap;

use crate::names::Binding;
use crate::types::{join, loosened};

/// A definition without types may be used with any number of them.
const MAX_TYPES: usize = 4;

/// For the place of a name, a type for each way in which it was checked. That of a function is its result.
/// Nothing is kept until it is started.
#[derive(Default)]
pub(crate) struct ObservedTypes(Option<FxHashMap<Span, Vec<Type>>>);

impl ObservedTypes {
    pub fn start(&mut self) {
        self.0 = Some(FxHashMap::default());
    }

    pub fn take(&mut self) -> Vec<(Span, Vec<String>)> {
        let written = |ty: &Type| match ty {
            Type::Int(Interval { low, high }) if low == high => Type::INT.to_string(),
            ty => ty.to_string(),
        };
        let observed = self.0.take().into_iter().flatten();
        let mut all: Vec<_> = observed.map(|(span, types)| (span, types.iter().map(written).collect())).collect();
        all.sort_unstable();
        all
    }

    pub fn record(&mut self, span: Span, ty: &Type) {
        let Some(observed) = self.0.as_mut().filter(|_| *ty != Type::Never) else { return };
        let known = observed.entry(span).or_default();
        let alike = known.iter().position(|known| loosened(known.required()) == loosened(ty.required()));
        match alike.and_then(|index| Some((index, join(&known[index], ty)?))) {
            Some((index, both)) => known[index] = both,
            None if known.len() < MAX_TYPES && !known.contains(ty) => known.push(ty.clone()),
            None => {}
        }
    }

    pub fn record_binding(&mut self, span: Span, binding: &Binding) {
        if let Binding::Value(value) | Binding::Mutable(value) | Binding::Delayed(value) = binding {
            self.record(span, &value.ty);
        }
    }

    /// The type of a name, field or call goes to the name in it.
    pub fn record_use(&mut self, syntax: &ast::Expr, ty: &Type) {
        let named = if let ExprKind::Call(callee, _) = &syntax.kind { callee } else { syntax };
        match &named.kind {
            ExprKind::Name(_) => self.record(named.span, ty),
            ExprKind::Field(_, name) => self.record(name.span, ty),
            _ => {}
        }
    }
}
