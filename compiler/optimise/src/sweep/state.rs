//! Reads the state for all cells at once: a read at `c + d` becomes a shift of a bit plane.

use std::rc::Rc;

use ludex_ir::{Bits, Grid, Slot, Type, VariableId};

use super::board::Lanes;
use super::graph::{PlaneOperation, Scalar};
use super::planes::Plane;
use super::terms::{Column, Items, Term};
use super::{MAX_SCALAR_VALUES, Sweeper, Swept};
use crate::FxIndexMap;

/// The most shifts or single bits that one read may be made of.
const MAX_PIECES: usize = 24;
/// The most elements of an array, list or set in the state that are read one by one.
const MAX_ELEMENTS: usize = 64;

/// A variable or a part of one.
#[derive(Clone, PartialEq)]
pub(super) struct StatePart<'a> {
    slot: &'a Slot,
    ty: &'a Type,
    /// Which occurrence of the slot it is, as in [`ludex_ir::StateRef`].
    pub lane: Term<'a>,
    /// The number of the last write to the variable, or 0.
    write: usize,
}

impl<'a> Sweeper<'a> {
    pub(super) fn variable(&mut self, variable: VariableId) -> Swept<Term<'a>> {
        let place = self.rules.locate(variable);
        let write = self.writes.iter().rposition(|write| write.variable == variable).map_or(0, |index| index + 1);
        self.load(StatePart { slot: place.slot, ty: place.ty, lane: self.integer(0), write })
    }

    fn load(&mut self, part: StatePart<'a>) -> Swept<Term<'a>> {
        match part.slot {
            Slot::Scalar(bits) => self.load_scalar(bits, part.ty, &part),
            Slot::Optional(present, slot) => {
                let present = self.digits(present, &part)?[0];
                Ok(Term::maybe(present, self.load(StatePart { slot, ty: part.ty.required(), ..part })?))
            }
            Slot::Parts(slots) => {
                let parts = slots.iter().zip(part.ty.types_of_parts());
                parts
                    .map(|(slot, ty)| self.load(StatePart { slot, ty, ..part.clone() }))
                    .collect::<Swept<_>>()
                    .map(Term::Parts)
            }
            Slot::Set(..) if part.ty.element() == Some(&self.board.cell) && self.is_uniform(&part.lane) => {
                let cells = self.over_all_cells(|sweeper| sweeper.stored_member(&part, &sweeper.cell.clone()))?;
                Ok(Term::Cells(cells.into()))
            }
            _ => Ok(Term::Stored(Rc::new(part))),
        }
    }

    fn load_scalar(&mut self, bits: &Bits, ty: &Type, part: &StatePart<'a>) -> Swept<Term<'a>> {
        let (Some(codes @ 1..=MAX_SCALAR_VALUES), Some(interval)) = (ty.count(), ty.required().interval()) else {
            return self.refuse("a number in the state has too many values");
        };
        let is_optional = ty.required() != ty;
        let Some(low) = interval.low.checked_sub(is_optional.into()) else { return self.unsupported() };
        let number = match &self.cases(&part.lane)?[..] {
            [(_, Column::Same(lane))] if bits.bit_step == 1 && bits.width > 0 => {
                self.of_scalar(part.field(bits.address(*lane as usize, 0), bits.width), low, codes as usize)
            }
            _ => {
                let digits = self.digits(bits, part)?;
                self.of_digits(&digits, codes, low)?
            }
        };
        let value = match ty.required() {
            Type::Bool => self.test(&number, &self.integer(1), |a, b| a == b)?.into(),
            _ => number.clone(),
        };
        if !is_optional {
            return Ok(value);
        }
        let present = self.test(&number, &self.integer(low), |a, b| a != b)?;
        // The code of `none` must not be taken for a number outside the type.
        Ok(Term::maybe(
            present,
            match &value {
                Term::Number(cases) if cases.len() > 1 => {
                    self.of_cases(cases.iter().filter(|(_, column)| *column != Column::Same(low)).cloned().collect())?
                }
                _ => value,
            },
        ))
    }

    /// The planes that hold the binary digits of a scalar's code.
    fn digits(&mut self, bits: &Bits, part: &StatePart<'a>) -> Swept<Vec<Plane>> {
        let extent = self.board.grid.extent;
        let mut digits = vec![Plane::FALSE; bits.width];
        for (when, column) in self.plain_cases(&part.lane)? {
            let source = |lane| column.at(lane) as usize;
            let shifts = self.shifts(when, &column);
            let mut pieces = Vec::new();
            // A lone lane, as at the far end of a diagonal, is shifted so that it shares the work of the others.
            let is_lone = bits.is_planar() && (self.live & when.possible()).iter().nth(1).is_none();
            if let (&Column::Same(source), false) = (&column, is_lone) {
                pieces.push(self.single_bits(bits, source as usize, part));
            } else if bits.is_planar() && shifts.len() <= MAX_PIECES {
                // What the other lanes read does not matter, and leaving them unmasked lets the shift be put off.
                let is_one_shift = shifts.len() == 1;
                for ((block, distance), lanes) in shifts {
                    let lanes = if is_one_shift { self.graph.all } else { lanes };
                    let plane = |digit| self.bit(part, bits.address(block * extent, digit), distance).within(lanes);
                    pieces.push((0..bits.width).map(plane).collect());
                }
            } else {
                let sources = self.group(when, source);
                if sources.len() > MAX_PIECES {
                    return self.refuse("the cells that it reads lie at no fixed offsets");
                }
                for (source, lanes) in sources {
                    pieces
                        .push(self.single_bits(bits, source, part).into_iter().map(|bit| bit.within(lanes)).collect());
                }
            }
            for piece in pieces {
                for (digit, plane) in digits.iter_mut().zip(piece) {
                    let way = self.graph.and(when, plane);
                    *digit = self.graph.or(*digit, way);
                }
            }
        }
        Ok(digits)
    }

    /// Groups the live lanes of a condition by where a column's lanes of the state lie: in which run of the board's
    /// extent, and how far on within it.
    pub(super) fn shifts(&mut self, when: Plane, column: &Column) -> FxIndexMap<(usize, isize), Lanes> {
        let extent = self.board.grid.extent;
        self.group(when, |lane| {
            let source = column.at(lane) as usize;
            (source / extent, (source % extent) as isize - lane as isize)
        })
    }

    /// The bit of the plane at an address that lies a distance on from each lane.
    fn bit(&mut self, part: &StatePart, address: usize, distance: isize) -> Plane {
        // Writes are known by their distances from the move's lane, which the lanes of an inner loop are not.
        if part.write == 0 || (!self.is_isolated && self.is_followed(self.writes[part.write - 1].variable)) {
            return self.bit_after(part.write, address, distance);
        }
        self.graph.window(PlaneOperation::Unknown(address, part.write), distance, self.graph.all)
    }

    /// The lane of the element at an offset of a container with this extent.
    pub(super) fn inner_lane(&mut self, lane: &Term, extent: usize, offset: &Term) -> Swept<Term<'a>> {
        self.calculate(lane, offset, |lane, offset| Some(lane * extent as i64 + offset))
    }

    fn single_bits(&mut self, bits: &Bits, lane: usize, part: &StatePart) -> Vec<Plane> {
        let bit = |digit| self.graph.plane(PlaneOperation::Within(part.field(bits.address(lane, digit), 1), 1, 1));
        (0..bits.width).map(bit).collect()
    }

    /// The element at an offset of an array or list with this extent.
    fn stored_element(&mut self, whole: &StatePart<'a>, offset: &Term<'a>) -> Swept<Term<'a>> {
        let (slot, extent) = match whole.slot {
            Slot::Array(grid, slot) => (slot, grid.extent),
            Slot::List(_, capacity, slot) => (slot, *capacity),
            _ => return self.unsupported(),
        };
        let lane = self.inner_lane(&whole.lane, extent, offset)?;
        self.load(StatePart { slot, ty: whole.ty.element().unwrap_or(whole.ty), lane, write: whole.write })
    }

    pub(super) fn stored_length(&mut self, list: &StatePart<'a>) -> Swept<Option<Term<'a>>> {
        let Slot::List(length, capacity, _) = list.slot else { return Ok(None) };
        self.load_scalar(length, &Type::int(0, *capacity as i64), list).map(Some)
    }

    pub(super) fn stored_index(&mut self, whole: &StatePart<'a>, index: &Term<'a>) -> Swept<Term<'a>> {
        let (inside, offset) = match (whole.slot, whole.ty) {
            (Slot::Array(grid, _), Type::Array(cell, element))
                if **cell == self.board.cell && self.is_computed_cell(index) && self.is_uniform(&whole.lane) =>
            {
                let inside = self.is_of_type(index, cell)?;
                self.fail_if(self.graph.not(inside));
                return self.over_all_cells(|sweeper| {
                    let own = sweeper.cell.clone();
                    let (_, offset) = sweeper.offset(&own, cell, grid)?;
                    let (everywhere, there) = (sweeper.stored_element(whole, &offset)?, sweeper.equal(&own, index)?);
                    sweeper.value_in_lane(&everywhere, there, element)
                });
            }
            (Slot::Array(grid, _), Type::Array(indices, _)) => self.offset(index, indices, grid)?,
            (Slot::List(_, capacity, _), _) if let Some(length) = self.stored_length(whole)? => {
                let places = Type::int(0, *capacity as i64 - 1);
                let (_, offset) = self.offset(index, &places, &Grid::dense(&places))?;
                (self.test(index, &length, |index, length| (0..length).contains(&index))?, offset)
            }
            _ => return self.unsupported(),
        };
        self.fail_if(self.graph.not(inside));
        let element = self.assuming(inside, |sweeper| sweeper.stored_element(whole, &offset))?;
        Ok(element.unwrap_or_else(|| Term::placeholder(whole.ty.element().unwrap_or(whole.ty))))
    }

    /// Whether a term is one cell for all lanes, which is not known until the code runs.
    pub(super) fn is_computed_cell(&self, term: &Term) -> bool {
        let is_computed = |part: &Term| matches!(part, Term::Number(cases) if cases.iter().any(|case| matches!(case.1, Column::ByScalar(..))));
        self.is_uniform(term)
            && if let Term::Parts(parts) = term { parts.iter().any(is_computed) } else { is_computed(term) }
    }

    /// For all lanes, the value that a term has in the one lane of a plane.
    fn value_in_lane(&mut self, term: &Term<'a>, lane: Plane, ty: &Type) -> Swept<Term<'a>> {
        let mut there = |plane: Plane| {
            let both = self.graph.and(plane, lane);
            self.graph.any(both)
        };
        Ok(match term {
            Term::Truth(plane) => there(**plane).into(),
            Term::Number(cases) if cases.iter().all(|(_, column)| matches!(column, Column::Same(_))) => {
                Term::Number(cases.iter().map(|(when, column)| (there(*when), column.clone())).collect())
            }
            Term::Maybe(maybe) => Term::maybe(there(maybe.0), self.value_in_lane(&maybe.1, lane, ty.required())?),
            Term::Parts(parts) => {
                let parts = parts.iter().zip(ty.types_of_parts());
                Term::Parts(parts.map(|(part, ty)| self.value_in_lane(part, lane, ty)).collect::<Swept<_>>()?)
            }
            _ => return self.unsupported(),
        })
    }

    pub(super) fn stored_member(&mut self, set: &StatePart<'a>, wanted: &Term<'a>) -> Swept<Plane> {
        let (Slot::Set(grid, members), Type::Set(element)) = (set.slot, set.ty) else { return self.unsupported() };
        let (inside, offset) = self.offset(wanted, element, grid)?;
        let member = self.assuming(inside, |sweeper| {
            let lane = sweeper.inner_lane(&set.lane, grid.extent, &offset)?;
            Ok(sweeper.digits(members, &StatePart { lane, ..set.clone() })?[0])
        })?;
        Ok(self.graph.and(inside, member.unwrap_or(Plane::FALSE)))
    }

    pub(super) fn stored_items(&mut self, whole: &StatePart<'a>) -> Swept<Items<'a>> {
        let size = ludex_ir::StateRef { slot: whole.slot, ty: whole.ty, lane: 0 }.size();
        if size > MAX_ELEMENTS {
            return self.refuse("it runs through a long list or array for each cell");
        }
        let length = self.stored_length(whole)?.unwrap_or(self.integer(size as i64));
        let item = |ordinal: usize| match (whole.slot, whole.ty) {
            (Slot::Set(..), Type::Set(element)) => {
                let member = self.constant(&element.value_at(ordinal as u64), element);
                Ok((self.stored_member(whole, &member)?, member))
            }
            _ => {
                let offset = if let Slot::Array(grid, _) = whole.slot { grid.offset(ordinal) } else { ordinal };
                let is_there = self.test(&self.integer(ordinal as i64), &length, |index, length| index < length)?;
                Ok((is_there, self.stored_element(whole, &self.integer(offset as i64))?))
            }
        };
        (0..size).map(item).collect()
    }
}

impl StatePart<'_> {
    fn field(&self, address: usize, width: usize) -> Scalar {
        if self.write == 0 {
            Scalar::Field { address, width }
        } else {
            Scalar::Unknown { address, width, writes: self.write }
        }
    }
}
