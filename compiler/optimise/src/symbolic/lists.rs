//! Reads and writes the lists that a state holds.

use ludex_diagnostic::Span;
use ludex_ir::{Expr, ExprKind, Slot, StateRef, Type};

use super::state::Location;
use super::values::element_type;
use super::{Evaluated, Evaluator, Symbol};
use crate::circuit::{Bit, Number};

impl<'a> Evaluator<'a> {
    /// The length of the list at a place.
    pub(super) fn length_at(&mut self, place: StateRef<'a>) -> Number {
        let Slot::List(length, ..) = place.slot else { unreachable!("only lists have a stored length") };
        let digits = self.digits(length, place.lane);
        self.circuit.join_digits(&digits)
    }

    /// The length of a list in the state, read without its elements. `None` for any other domain.
    pub(super) fn stored_length(&mut self, list: &Expr) -> Evaluated<Option<Symbol>> {
        if !matches!(
            (&list.kind, &list.ty),
            (ExprKind::Variable(_) | ExprKind::Part(..) | ExprKind::Index(..), Type::List(..))
        ) {
            return Ok(None);
        }
        let Location::State(places) = self.locate(list)? else { return Ok(None) };
        let lengths = places.into_iter().map(|(condition, place)| {
            let length = self.length_at(place);
            (condition, self.of_number(length, &Type::INT))
        });
        let lengths = lengths.collect();
        self.select(lengths, &Type::INT, list.span).map(Some)
    }

    /// Before a list in the state is assigned, splits the move by its length, so that the new elements have places.
    pub(super) fn split_by_length(&mut self, list: &Expr) -> Evaluated<()> {
        if let (Some(length), Type::List(_, Some(capacity))) = (self.stored_length(list)?, &list.ty) {
            let lengths = self.cases(&length, &Type::int(0, *capacity as i64), list.span)?;
            self.split(lengths);
        }
        Ok(())
    }

    pub(super) fn load_list(&mut self, place: StateRef<'a>, span: Span) -> Evaluated<Symbol> {
        let length = self.length_at(place);
        let mut items = Vec::new();
        for ordinal in 0..place.size() {
            let is_there = !self.circuit.within(length, 0, ordinal as i64);
            items.push((is_there, self.load(place.descend(ordinal), span)?));
        }
        Ok(Symbol::of_items(items))
    }

    pub(super) fn store_list(
        &mut self,
        place: StateRef<'a>,
        condition: Bit,
        list: Option<&Symbol>,
        span: Span,
    ) -> Evaluated<()> {
        let Slot::List(bits, capacity, _) = place.slot else { unreachable!("a list is stored in a list's slot") };
        let items = list.map(|list| self.items(list, place.ty)).transpose()?.unwrap_or_default();
        let length = self.count(&items);
        let ty = Type::int(0, *capacity as i64);
        self.store_scalar((bits, place.lane, &ty), condition, Some(&self.of_number(length, &ty)), span)?;
        for ordinal in 0..*capacity {
            let is_there = !self.circuit.within(length, 0, ordinal as i64);
            let item =
                (is_there != Bit::FALSE).then(|| self.item_at(&items, ordinal as i64, element_type(place.ty), span));
            self.store_either(place.descend(ordinal), condition, is_there, item.transpose()?.as_ref(), span)?;
        }
        Ok(())
    }
}
