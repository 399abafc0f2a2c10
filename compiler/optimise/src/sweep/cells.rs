//! Sets of cells, and the steps that lead from each lane's cell to another.

use ludex_ir::{Expr, Local};

use super::board::Lanes;
use super::domains::{Element, Spread};
use super::graph::{PlaneOperation, Scalar};
use super::planes::Plane;
use super::terms::{Column, Items, Term};
use super::{Sweeper, Swept};
use crate::FxIndexMap;

impl<'a> Sweeper<'a> {
    /// The members of a set of cells, in order, as each lane's own cell plus every offset.
    pub(super) fn by_offsets(&mut self, cells: Plane) -> Swept<Items<'a>> {
        let coordinates = if let Term::Parts(parts) = &self.cell { parts.to_vec() } else { vec![self.cell.clone()] };
        let mut offsets = vec![(self.live, 0, Vec::new())];
        for (axis, coordinate) in self.board.grid.axes.clone().into_iter().zip(coordinates) {
            let (size, stride) = (axis.size as isize, axis.stride as isize);
            let mut longer = Vec::new();
            let mut steps = Vec::new();
            for step in 1 - size..size {
                let stays =
                    self.live.filter(|lane| (0..size).contains(&(lane as isize / stride % self.period(axis) + step)));
                steps.push((step, stays, self.calculate(&coordinate, &self.integer(step as i64), i64::checked_add)?));
            }
            for ((lanes, distance, parts), (step, stays, part)) in
                offsets.iter().flat_map(|a| steps.iter().map(move |b| (a, b)))
            {
                self.charge(1)?;
                longer.push((
                    *lanes & *stays,
                    distance + step * stride,
                    [&parts[..], std::slice::from_ref(part)].concat(),
                ));
            }
            offsets = longer;
        }
        let is_tuple = matches!(self.cell, Term::Parts(_));
        let items = offsets.into_iter().map(|(lanes, distance, parts): (Lanes, isize, Vec<Term<'a>>)| {
            (
                self.graph.shifted(cells, distance, lanes),
                if is_tuple { Term::Parts(parts.into()) } else { parts[0].clone() },
            )
        });
        Ok(items.filter(|(when, _)| !when.is_false()).collect())
    }

    /// After how many steps along an axis the axis before it advances, padding included.
    fn period(&self, axis: ludex_ir::Axis) -> isize {
        let grid = &self.board.grid;
        let outer = grid.axes.iter().map(|other| other.stride).filter(|stride| *stride > axis.stride).min();
        if axis.size == 1 { 1 } else { (outer.unwrap_or(grid.extent) / axis.stride) as isize }
    }

    /// The cell whose lane is a scalar.
    pub(super) fn cell_at(&self, lane: &Scalar) -> Term<'a> {
        let extent = self.board.grid.extent;
        let first = self.graph.all.iter().next().unwrap_or(0);
        let coordinate = |own: &Term| {
            let Term::Number(cases) = own else { return Term::Opaque };
            let numbers =
                (0..extent).map(|lane| cases[0].1.at(if self.graph.all.contains(lane) { lane } else { first }));
            self.of_column(Column::ByScalar(lane.clone(), numbers.collect()))
        };
        if let Term::Parts(parts) = &self.cell {
            Term::Parts(parts.iter().map(coordinate).collect())
        } else {
            coordinate(&self.cell)
        }
    }

    pub(super) fn is_among(&mut self, wanted: &Term<'a>, cells: Plane) -> Swept<Plane> {
        if self.is_uniform(wanted) {
            let there = self.over_all_cells(|sweeper| sweeper.equal(&sweeper.cell.clone(), wanted))?;
            let member = self.graph.and(there, cells);
            return Ok(self.graph.any(member));
        }
        let (inside, steps) = self.steps(self.graph.truth(true), wanted)?;
        if let [(_, distance)] = steps[..] {
            return Ok(self.graph.and(inside, self.graph.shifted(cells, distance, self.graph.all)));
        }
        Ok(steps.into_iter().fold(Plane::FALSE, |found, (when, distance)| {
            let member = self.graph.shifted(cells, distance, when.possible());
            let way = self.graph.and(when, member);
            self.graph.or(found, way)
        }))
    }

    /// Where a term is a cell, and each distance from a lane to that cell, with the lanes of `when` that have it.
    pub(super) fn steps(&mut self, when: Plane, target: &Term<'a>) -> Swept<(Plane, Vec<(Plane, isize)>)> {
        let board = self.board.clone();
        let (inside, offset) = self.offset(target, &board.cell, &board.grid)?;
        let when = self.graph.and(when, inside);
        let mut steps = Vec::new();
        for (case, column) in self.plain_cases(&offset)? {
            let case = self.graph.and(when, case);
            let groups = self.group(case, |lane| column.at(lane) as isize - lane as isize);
            steps.extend(groups.into_iter().map(|(distance, lanes)| (case.within(lanes), distance)));
        }
        Ok((inside, steps))
    }

    /// Like [`Sweeper::steps`], for a term that must be a cell.
    fn steps_on_board(&mut self, when: Plane, target: &Term<'a>) -> Swept<Vec<(Plane, isize)>> {
        let (inside, steps) = self.steps(when, target)?;
        let outside = self.graph.and(when, self.graph.not(inside));
        if self.is_live(&outside) { self.refuse("it may yield something that is not a cell") } else { Ok(steps) }
    }

    /// The set of the elements of a domain that depends on no cell.
    pub(super) fn cells(&mut self, domain: &Expr) -> Swept<Plane> {
        if !self.is_closed(domain) {
            return self.refuse("it makes a set of cells for each cell");
        }
        self.over_all_cells(|sweeper| {
            let mut members = Plane::FALSE;
            sweeper.each(domain, Spread::Allowed, &mut |sweeper, Element { when, value, .. }| {
                let mut ways = Vec::new();
                if sweeper.is_uniform(&value) {
                    let (inside, there) = sweeper.over_all_cells(|sweeper| {
                        Ok((
                            sweeper.is_of_type(&value, &sweeper.board.cell.clone())?,
                            sweeper.equal(&sweeper.cell.clone(), &value)?,
                        ))
                    })?;
                    // A member that is no cell is left to the loops, as a fault is.
                    sweeper.fail_if(sweeper.graph.not(inside));
                    let is_listed = sweeper.graph.any(when);
                    ways.push(sweeper.graph.and(is_listed, there));
                } else {
                    for (from, distance) in sweeper.steps_on_board(when, &value)? {
                        let targets = from.possible().iter().map(|lane| lane.wrapping_add_signed(distance)).collect();
                        ways.push(sweeper.graph.shifted(from, -distance, targets));
                    }
                }
                members = ways.into_iter().fold(members, |members, way| sweeper.graph.or(members, way));
                Ok(())
            })?;
            Ok(members)
        })
    }

    pub(super) fn reach(&mut self, start: &Expr, local: Local, successors: &Expr) -> Swept<Term<'a>> {
        self.has_spread = true;
        let seeds = self.cells(start)?;
        self.locals[local.0] = self.cell.clone();
        let mut open = FxIndexMap::<isize, Plane>::default();
        let ((), fault) = self.isolated(|sweeper| {
            sweeper.each(successors, Spread::Forbidden, &mut |sweeper, element| {
                for (from, distance) in sweeper.steps_on_board(element.when, &element.value)? {
                    let earlier = open.entry(distance).or_insert(Plane::FALSE);
                    *earlier = sweeper.graph.or(*earlier, from);
                }
                Ok(())
            })
        })?;
        let steps = open.into_iter().map(|(distance, from)| (self.graph.exact(from), distance)).collect();
        let seeds = self.graph.exact(seeds);
        let reached = self.graph.plane(PlaneOperation::Flood(seeds, steps));
        self.fail_where(reached, fault);
        Ok(Term::Cells(reached.into()))
    }
}
