//! Finds, reads and writes the parts of variables, without unpacking the rest.

use std::sync::Arc;

use ludex_game::Result;

use super::{Evaluation, fault};
use crate::packing::write_bit;
use crate::{Expr, ExprKind, Slot, StateRef, Type, Value};

/// Where an expression's value is. One in the state is not unpacked until it is needed.
pub(super) enum Location<'a> {
    State(StateRef<'a>),
    Computed(Value),
}

impl Location<'_> {
    /// The part or element with this ordinal.
    fn descend(self, ordinal: usize) -> Self {
        match self {
            Location::State(whole) => Location::State(whole.descend(ordinal)),
            Location::Computed(whole) => Location::Computed(whole.parts()[ordinal].clone()),
        }
    }
}

impl<'a> Evaluation<'a> {
    pub(super) fn locate(&mut self, expr: &Expr) -> Result<Location<'a>> {
        Ok(match &expr.kind {
            ExprKind::Variable(variable) if self.unknown.as_ref().is_some_and(|all| all.contains(variable)) => {
                return Err(fault(expr.span, "an earlier assignment to this failed"));
            }
            ExprKind::Variable(variable) => Location::State(self.rules().locate(*variable)),
            ExprKind::Part(whole, part) => self.locate(whole)?.descend(*part),
            ExprKind::Index(whole, index) => {
                let location = self.locate(whole)?;
                let ordinal = self.ordinal(&location, whole, index)?;
                location.descend(ordinal)
            }
            _ => Location::Computed(self.value(expr)?),
        })
    }

    pub(super) fn fetch(&self, location: Location<'a>) -> Value {
        match location {
            Location::State(StateRef { slot, ty, lane }) => slot.read(ty, &self.state, lane),
            Location::Computed(value) => value,
        }
    }

    /// Evaluates an index into an array or list, and gives the ordinal of its element.
    fn ordinal(&mut self, location: &Location<'a>, whole: &Expr, index: &Expr) -> Result<usize> {
        let value = self.value(index)?;
        let outside =
            |bounds: String| fault(index.span, format!("index {} is outside {bounds}", value.write(&index.ty)));
        if let Type::Array(indices, _) = &whole.ty {
            return indices.ordinal(&value).map(|ordinal| ordinal as usize).ok_or_else(|| outside(indices.to_string()));
        }
        let length = match location {
            Location::State(StateRef { slot: Slot::List(length, ..), lane, .. }) => {
                length.read(&self.state, *lane) as usize
            }
            Location::State(..) => 0,
            Location::Computed(list) => list.parts().len(),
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
            (Location::State(StateRef { slot, ty, lane }), _) => {
                slot.write(ty, self.state.to_mut(), lane, &value);
                return Ok(());
            }
            (_, ExprKind::Part(whole, part)) => (whole, Err(*part)),
            (_, ExprKind::Index(whole, index)) => (whole, Ok(index)),
            _ => unreachable!("only places are assigned to"),
        };
        // Values are immutable, so the local is assigned a changed copy of the whole.
        let location = self.locate(whole)?;
        let ordinal = index.map_or_else(Ok, |index| self.ordinal(&location, whole, index))?;
        let mut parts: Arc<[Value]> = self.fetch(location).parts().into();
        Arc::make_mut(&mut parts)[ordinal] = value;
        self.assign(whole, Value::Parts(parts))
    }

    pub(super) fn set_membership(&mut self, place: &Expr, element: Value, member: bool) -> Result<()> {
        match self.locate(place)? {
            Location::State(set) => {
                if let Some(address) = set.member(&element) {
                    write_bit(self.state.to_mut(), address, member);
                }
                Ok(())
            }
            location => {
                let mut members = self.fetch(location).parts().to_vec();
                members.retain(|other| *other != element);
                members.extend(member.then_some(element));
                self.assign(place, Value::set(members))
            }
        }
    }
}
