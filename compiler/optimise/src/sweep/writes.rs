//! Follows what a move's body writes, for all cells at once: a write at `c + d` changes each bit plane at one distance.

use ludex_ir::{Bits, Expr, ExprKind, Slot, StatementKind, Type, VariableId};

use super::graph::PlaneOperation;
use super::planes::Plane;
use super::terms::Term;
use super::{Sweeper, Swept};

/// The most distances at which one statement may write.
const MAX_DISTANCES: usize = 4;

/// What one statement does to a variable.
#[derive(Clone)]
pub(super) struct Write {
    pub variable: VariableId,
    /// It is false only for the moves that do not reach the statement.
    pub when: Plane,
    /// `None` if the write is not followed, so that nothing is known of the variable after it.
    pub changes: Option<Vec<Change>>,
}

/// For the moves in the lanes of `when`, the new bit of the plane at an address, a distance on from the move's lane.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub address: usize,
    pub distance: isize,
    pub when: Plane,
    pub value: Plane,
}

/// A part of a variable.
struct Place<'a> {
    slot: &'a Slot,
    ty: &'a Type,
    lane: Term<'a>,
    /// Whether the innermost array around it has the board's grid.
    is_on_board: bool,
}

/// One binary digit of a scalar, with its new value.
type Digit = (Bits, usize, Plane);

impl<'a> Sweeper<'a> {
    /// Logs a statement that writes to a variable, and whose faults are recorded already.
    pub(super) fn write(&mut self, variable: VariableId, statement: &StatementKind) {
        let conditions = self.path[self.guard_depth..].to_vec();
        let known: Vec<&Plane> = conditions.iter().filter(|condition| !self.graph.is_unknown(condition)).collect();
        let when = known.iter().fold(Plane::constant(self.live), |all, condition| self.graph.and(all, **condition));
        let fault = self.fault;
        let changes = (known.len() == conditions.len()).then(|| self.changes(statement, when).ok()).flatten();
        self.fault = fault;
        self.writes.push(Write { variable, when, changes });
    }

    /// Whether every write to a variable so far has been followed.
    pub(super) fn is_followed(&self, variable: VariableId) -> bool {
        self.writes.iter().all(|write| write.variable != variable || write.changes.is_some())
    }

    /// After so many writes, the bit of the plane at an address that lies a distance on from each lane.
    pub(super) fn bit_after(&mut self, writes: usize, address: usize, distance: isize) -> Plane {
        let mut bit = self.graph.window(PlaneOperation::State(address), distance, self.graph.all);
        for change in self.writes[..writes].iter().flat_map(|write| write.changes.iter().flatten()) {
            if (change.address, change.distance) != (address, distance) {
                continue;
            }
            bit = if (self.live - change.when.ones).is_empty() {
                change.value
            } else {
                let new = self.graph.and(change.when, change.value);
                let old = self.graph.and(self.graph.not(change.when), bit);
                self.graph.or(new, old)
            };
        }
        bit
    }

    fn changes(&mut self, statement: &StatementKind, when: Plane) -> Swept<Vec<Change>> {
        let mut digits = Vec::new();
        let (lane, when) = match statement {
            StatementKind::Assign(place, value) => {
                let Place { slot, ty, lane, is_on_board: true } = self.place(place)? else { return self.unsupported() };
                let value = self.term(value)?;
                self.encode(slot, ty, &value, self.graph.truth(true), &mut digits)?;
                (lane, when)
            }
            StatementKind::Insert(set, element) | StatementKind::Remove(set, element) => {
                let (set, element) = (self.place(set)?, self.term(element)?);
                let (Slot::Set(grid, members), Type::Set(cell)) = (set.slot, set.ty) else { return self.unsupported() };
                if *grid != self.board.grid {
                    return self.unsupported();
                }
                digits.push((*members, 0, self.graph.truth(matches!(statement, StatementKind::Insert(..)))));
                let (inside, offset) = self.offset(&element, cell, grid)?;
                (self.inner_lane(&set.lane, grid.extent, &offset)?, self.graph.and(when, inside))
            }
            _ => return self.unsupported(),
        };
        let extent = self.board.grid.extent;
        let mut targets = Vec::new();
        for (case, column) in self.plain_cases(&lane)? {
            let case = self.graph.and(when, case);
            let shifts = self.shifts(case, &column).into_iter();
            targets.extend(shifts.map(|((block, distance), lanes)| (block, distance, case.within(lanes))));
        }
        if targets.len() > MAX_DISTANCES
            || targets.iter().any(|(.., when)| self.graph.is_unknown(when))
            || digits.iter().any(|(bits, ..)| !bits.is_planar())
        {
            return self.unsupported();
        }
        let pairs = targets.iter().flat_map(|target| digits.iter().map(move |digit| (*target, *digit)));
        let change = |((block, distance, when), (bits, digit, value)): ((usize, _, _), Digit)| Change {
            address: bits.address(block * extent, digit),
            distance,
            when,
            value,
        };
        Ok(pairs.map(change).collect())
    }

    fn place(&mut self, place: &Expr) -> Swept<Place<'a>> {
        let (ExprKind::Part(whole, _) | ExprKind::Index(whole, _)) = &place.kind else {
            let ExprKind::Variable(variable) = place.kind else { return self.unsupported() };
            let variable = self.rules.locate(variable);
            return Ok(Place { slot: variable.slot, ty: variable.ty, lane: self.integer(0), is_on_board: false });
        };
        let whole = self.place(whole)?;
        match (&place.kind, whole.slot, whole.ty) {
            (ExprKind::Part(_, part), Slot::Parts(slots), ty) if let Some(types) = ty.parts() => {
                Ok(Place { slot: &slots[*part], ty: &types[*part], ..whole })
            }
            (ExprKind::Index(_, index), Slot::Array(grid, slot), Type::Array(indices, ty)) => {
                let index = self.term(index)?;
                let (_, offset) = self.offset(&index, indices, grid)?;
                let lane = self.inner_lane(&whole.lane, grid.extent, &offset)?;
                Ok(Place { slot, ty, lane, is_on_board: *grid == self.board.grid })
            }
            _ => self.unsupported(),
        }
    }

    /// Appends the digits of a value in a slot. They are all 0 outside the lanes of `present`.
    fn encode(
        &mut self,
        slot: &Slot,
        ty: &Type,
        value: &Term<'a>,
        present: Plane,
        digits: &mut Vec<Digit>,
    ) -> Swept<()> {
        let (there, value) = self.unwrap(value);
        let present = self.graph.and(present, there);
        match (slot, value) {
            (_, None) => {
                for (bits, grids) in slot.scalars() {
                    if !grids.is_empty() {
                        return self.unsupported();
                    }
                    digits.extend((0..bits.width).map(|digit| (bits, digit, Plane::FALSE)));
                }
            }
            (Slot::Scalar(bits), Some(value)) if let Some(interval) = ty.required().interval() => {
                let least = interval.low.wrapping_sub((ty.required() != ty).into());
                for digit in 0..bits.width {
                    let is_set = self.test(&value, &self.integer(least), |a, b| a.wrapping_sub(b) >> digit & 1 == 1)?;
                    digits.push((*bits, digit, self.graph.and(present, is_set)));
                }
            }
            (Slot::Optional(flag, slot), Some(value)) => {
                digits.push((*flag, 0, present));
                self.encode(slot, ty.required(), &value, present, digits)?;
            }
            (Slot::Parts(slots), Some(Term::Parts(parts))) => {
                for ((slot, ty), part) in slots.iter().zip(ty.types_of_parts()).zip(parts.iter()) {
                    self.encode(slot, ty, part, present, digits)?;
                }
            }
            _ => return self.unsupported(),
        }
        Ok(())
    }
}
