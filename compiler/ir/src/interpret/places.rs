//! Finds, reads and writes the parts of variables, without unpacking the rest.

use std::sync::Arc;

use ludex_game::Result;

use super::{Machine, fault};
use crate::{Expr, ExprKind, Slot, Type, Value};

/// A value that may still lie in the state, at a slot of some type and a lane.
pub(super) enum Found<'a> {
    Packed(&'a Slot, &'a Type, usize),
    Loose(Value),
}

impl<'a> Machine<'a> {
    pub(super) fn locate(&mut self, expr: &Expr) -> Result<Found<'a>> {
        Ok(match &expr.kind {
            ExprKind::Variable(variable) => {
                let rules = self.rules();
                Found::Packed(rules.layout.slot(*variable), &rules.variables[variable.0].ty, 0)
            }
            ExprKind::Part(whole, part) => descend(self.locate(whole)?, *part),
            ExprKind::Index(whole, index) => {
                let found = self.locate(whole)?;
                let ordinal = self.ordinal(&found, whole, index)?;
                descend(found, ordinal)
            }
            _ => Found::Loose(self.value(expr)?),
        })
    }

    pub(super) fn fetch(&self, found: Found<'a>) -> Value {
        match found {
            Found::Packed(slot, ty, lane) => slot.read(ty, &self.state, lane),
            Found::Loose(value) => value,
        }
    }

    /// The place of an index among the elements of an array or list.
    fn ordinal(&mut self, found: &Found<'a>, whole: &Expr, index: &Expr) -> Result<usize> {
        let value = self.value(index)?;
        let outside =
            |bounds: String| fault(index.span, format!("index {} is outside {bounds}", value.write(&index.ty)));
        if let Type::Array(indices, _) = &whole.ty {
            return indices.ordinal(&value).map(|ordinal| ordinal as usize).ok_or_else(|| outside(indices.to_string()));
        }
        let length = match found {
            Found::Packed(Slot::List(length, ..), _, lane) => length.read(&self.state, *lane) as usize,
            Found::Packed(..) => 0,
            Found::Loose(list) => list.parts().len(),
        };
        let ordinal = usize::try_from(value.int()).ok().filter(|ordinal| *ordinal < length);
        ordinal.ok_or_else(|| outside(format!("a list of length {length}")))
    }

    pub(super) fn assign(&mut self, place: &Expr, value: Value) -> Result<()> {
        if let ExprKind::Local(local) = place.kind {
            *self.local(local) = value;
            return Ok(());
        }
        let (whole, index) = match (self.locate(place)?, &place.kind) {
            (Found::Packed(slot, ty, lane), _) => {
                slot.write(ty, self.state.to_mut(), lane, &value);
                return Ok(());
            }
            (_, ExprKind::Part(whole, part)) => (whole, Err(*part)),
            (_, ExprKind::Index(whole, index)) => (whole, Ok(index)),
            _ => unreachable!("only places are assigned to"),
        };
        // A part of a local changes by way of a changed copy of the whole.
        let found = self.locate(whole)?;
        let ordinal = index.map_or_else(Ok, |index| self.ordinal(&found, whole, index))?;
        let mut parts: Arc<[Value]> = self.fetch(found).parts().into();
        Arc::make_mut(&mut parts)[ordinal] = value;
        self.assign(whole, Value::Parts(parts))
    }

    pub(super) fn set_membership(&mut self, place: &Expr, element: Value, member: bool) -> Result<()> {
        match self.locate(place)? {
            Found::Packed(Slot::Set(grid, members), Type::Set(ty), lane) => {
                if let Some(ordinal) = ty.ordinal(&element) {
                    members.write(self.state.to_mut(), grid.lane(lane, ordinal as usize), u64::from(member));
                }
                Ok(())
            }
            found => {
                let mut members = self.fetch(found).parts().to_vec();
                members.retain(|other| *other != element);
                members.extend(member.then_some(element));
                self.assign(place, Value::set(members))
            }
        }
    }
}

/// The part or element with this ordinal.
fn descend(found: Found<'_>, ordinal: usize) -> Found<'_> {
    let (slot, ty, lane) = match found {
        Found::Loose(whole) => return Found::Loose(whole.parts()[ordinal].clone()),
        Found::Packed(slot, ty, lane) => (slot, ty, lane),
    };
    match (slot, ty.element(), ty.parts()) {
        (Slot::Parts(slots), _, Some(types)) => Found::Packed(&slots[ordinal], &types[ordinal], lane),
        (Slot::Array(grid, slot), Some(element), _) => Found::Packed(slot, element, grid.lane(lane, ordinal)),
        (Slot::List(_, capacity, slot), Some(element), _) => Found::Packed(slot, element, lane * capacity + ordinal),
        _ => unreachable!("only tuples, records, arrays and lists have parts"),
    }
}
