//! Which bits of the state an expression reads, so that worlds can be pruned early and views compared as bits.

use ludex_check::code::{free_locals, operands};
use ludex_game::Limits;
use ludex_ir::{Bits, Clause, Context, Expr, ExprKind, Fragment, Function, Rules, Slot, Type, Value, with_stack};

/// How many instances of a quantifier, and how many calls, are looked into.
const MAX_INSTANCES: usize = 1 << 14;

/// The value of each local, where that is the same in every world.
pub(crate) type KnownLocals = Vec<Option<Value>>;

/// A part of a variable.
#[derive(Clone, Copy)]
pub(crate) struct VariablePart<'a> {
    pub slot: &'a Slot,
    pub ty: &'a Type,
    pub lane: usize,
}

/// A part that takes its values as a whole, or one member's bit of a set.
#[derive(Clone, Copy)]
pub(crate) enum StateCell<'a> {
    Whole(VariablePart<'a>),
    Member(&'a Bits, usize),
}

impl<'a> VariablePart<'a> {
    pub fn variable(rules: &'a Rules, index: usize) -> VariablePart<'a> {
        VariablePart { slot: rules.layout.slot(ludex_ir::VariableId(index)), ty: &rules.variables[index].ty, lane: 0 }
    }

    pub fn cells(self) -> Vec<StateCell<'a>> {
        let element = self.ty.element().unwrap_or(self.ty);
        match self.slot {
            Slot::Parts(slots) => slots
                .iter()
                .zip(self.ty.types_of_parts())
                .flat_map(|(slot, ty)| VariablePart { slot, ty, ..self }.cells())
                .collect(),
            Slot::Array(grid, slot) => (0..grid.size())
                .flat_map(|at| VariablePart { slot, ty: element, lane: grid.lane(self.lane, at) }.cells())
                .collect(),
            Slot::Set(grid, bits) => {
                (0..grid.size()).map(|at| StateCell::Member(bits, grid.lane(self.lane, at))).collect()
            }
            Slot::Scalar(_) | Slot::Optional(..) | Slot::List(..) => vec![StateCell::Whole(self)],
        }
    }
}

impl StateCell<'_> {
    /// Sets all the cell's bits.
    pub fn mark(self, mask: &mut [u64]) {
        let scalars = match self {
            StateCell::Member(bits, lane) => return bits.write(mask, lane, 1),
            StateCell::Whole(part) => part.slot.scalars().into_iter().map(move |scalar| (scalar, part.lane)),
        };
        for ((bits, grids), lane) in scalars {
            let extent: usize = grids.iter().map(|grid| grid.extent).product();
            (0..extent).for_each(|offset| bits.write(mask, lane * extent + offset, u64::MAX));
        }
    }
}

pub(crate) struct Footprints<'a> {
    pub rules: &'a Rules,
    limits: &'a Limits,
    /// How many more calls may be entered.
    fuel: usize,
}

impl<'a> Footprints<'a> {
    pub fn new(rules: &'a Rules, limits: &'a Limits) -> Footprints<'a> {
        Footprints { rules, limits, fuel: MAX_INSTANCES }
    }

    pub fn constant(&self, expr: &Expr, known: &KnownLocals) -> Option<Value> {
        use ExprKind as E;
        let varies = |node| {
            matches!(
                node,
                Fragment::Expr(Expr {
                    kind: E::Variable(_) | E::Mover | E::Stuck | E::Repetitions(_) | E::Ask(..),
                    ..
                })
            )
        };
        if Fragment::reachable([Fragment::Expr(expr)]).any(varies)
            || free_locals(std::slice::from_ref(expr)).iter().any(|local| known[local.0].is_none())
        {
            return None;
        }
        let locals: Vec<_> = known.iter().map(|value| value.clone().unwrap_or_default()).collect();
        Context::constant(self.limits).evaluate_in(expr, &locals).ok()
    }

    /// The part of a variable that the expression is, if it is the same part in every world.
    pub fn part(&self, expr: &Expr, known: &KnownLocals) -> Option<VariablePart<'a>> {
        match &expr.kind {
            ExprKind::Variable(variable) => Some(VariablePart::variable(self.rules, variable.0)),
            ExprKind::Part(whole, nth) => {
                let whole = self.part(whole, known)?;
                let Slot::Parts(slots) = whole.slot else { return None };
                Some(VariablePart { slot: &slots[*nth], ty: &whole.ty.parts()?[*nth], ..whole })
            }
            ExprKind::Index(whole, index) => {
                let whole = self.part(whole, known)?;
                let (Slot::Array(grid, slot), Type::Array(indices, ty)) = (whole.slot, whole.ty) else { return None };
                let ordinal = indices.ordinal(&self.constant(index, known)?)?;
                Some(VariablePart { slot, ty, lane: grid.lane(whole.lane, ordinal as usize) })
            }
            _ => None,
        }
    }

    /// The cells that the expression reads directly, if it is a part of a variable or a test for one member of a set.
    fn cells(&self, expr: &Expr, known: &KnownLocals) -> Option<Vec<StateCell<'a>>> {
        let ExprKind::Contains(member, set) = &expr.kind else {
            return self.part(expr, known).map(VariablePart::cells);
        };
        let set = self.part(set, known)?;
        let (Slot::Set(grid, bits), Type::Set(members)) = (set.slot, set.ty) else { return None };
        let ordinal = members.ordinal(&self.constant(member, known).filter(|it| *it != Value::None)?)?;
        Some(vec![StateCell::Member(bits, grid.lane(set.lane, ordinal as usize))])
    }

    /// The locals in each round of a comprehension, if its rounds are the same in every world.
    pub fn instances(&self, clauses: &[Clause], known: &KnownLocals) -> Option<Vec<KnownLocals>> {
        clauses.iter().try_fold(vec![known.clone()], |ways, clause| {
            let mut longer = Vec::new();
            for way in ways {
                let with = |local: &ludex_ir::Local, value: &Value| {
                    let mut way = way.clone();
                    way[local.0] = Some(value.clone());
                    way
                };
                match clause {
                    Clause::For(local, domain) => {
                        let domain = self
                            .constant(domain, &way)
                            .filter(|it| longer.len() + it.parts().len() <= MAX_INSTANCES)?;
                        longer.extend(domain.parts().iter().map(|value| with(local, value)));
                    }
                    Clause::Let(local, value) => longer.push(with(local, &self.constant(value, &way)?)),
                    Clause::If(test) => longer.extend(self.constant(test, &way)?.is_true().then_some(way)),
                }
            }
            Some(longer)
        })
    }

    /// The function that a call enters, and what is known of its locals.
    pub fn enter<'e>(&mut self, call: &'e Expr, known: &KnownLocals) -> Option<(&'e Function, KnownLocals)> {
        let ExprKind::Call(callee, arguments) = &call.kind else { return None };
        self.fuel = self.fuel.checked_sub(1)?;
        let mut inner: KnownLocals = arguments.iter().map(|argument| self.constant(argument, known)).collect();
        inner.resize(callee.function().locals.len(), None);
        Some((callee.function(), inner))
    }

    /// Sets every bit that the expression may read.
    pub fn reads(&mut self, expr: &Expr, known: &KnownLocals, mask: &mut [u64]) {
        if let Some(cells) = self.cells(expr, known) {
            return cells.into_iter().for_each(|cell| cell.mark(mask));
        }
        if let ExprKind::Comprehension(clauses, element) = &expr.kind
            && let Some(ways) = self.instances(clauses, known)
        {
            return ways.iter().for_each(|way| with_stack(|| self.reads(element, way, mask)));
        }
        operands(expr).into_iter().for_each(|operand| with_stack(|| self.reads(operand, known, mask)));
        match self.enter(expr, known) {
            Some((function, inner)) => with_stack(|| self.reads(&function.body, &inner, mask)),
            None if matches!(expr.kind, ExprKind::Call(..) | ExprKind::Stuck | ExprKind::Repetitions(_)) => {
                mask.fill(u64::MAX)
            }
            None => {}
        }
    }

    /// Marks the bits that a view shows. Returns whether two worlds have the same view exactly when they agree on those
    /// bits.
    pub fn shows(&mut self, expr: &Expr, known: &KnownLocals, mask: &mut [u64]) -> bool {
        if let Some(cells) = self.cells(expr, known) {
            cells.into_iter().for_each(|cell| cell.mark(mask));
            return true;
        }
        self.constant(expr, known).is_some()
            || with_stack(|| match &expr.kind {
                ExprKind::Build(parts) => parts.iter().all(|part| self.shows(part, known, mask)),
                ExprKind::Comprehension(clauses, element) => self
                    .instances(clauses, known)
                    .is_some_and(|ways| ways.iter().all(|way| self.shows(element, way, mask))),
                _ => self.enter(expr, known).is_some_and(|(function, inner)| {
                    inner[..function.parameters].iter().all(Option::is_some) && self.shows(&function.body, &inner, mask)
                }),
            })
    }
}
