//! Finds the elements of a domain that pass a loop's first test, without trying each.
//!
//! A constant list that is filtered by equality with a key is indexed, and so is one of pairs that is asked for the
//! partners of a key. A loop over the cells of a board that starts by testing the cell runs through the bits of a mask.

use ludex_ir::{Bits, Clause, Comparison, Expr, ExprKind, Grid, Interval, Local, Slot, Type, Value};

use super::operand::{Bitset, Sequence};
use super::tables::{Index, bits_at};
use super::{Emitter, Lowered, Operand, Word};
use crate::plan::{lies_in_state, mentions, widened};
use crate::run::helpers;

/// A shorter constant list is scanned.
const MIN_INDEXED_LENGTH: usize = 8;

/// The first thing that a loop's body finds out, on which it drops the element.
pub(super) struct Filter<'e> {
    /// The loop's local and those that are parts of it, each with the path to that part.
    paths: Vec<(Local, Vec<usize>)>,
    test: &'e Expr,
    /// What the test must give for the element to matter.
    wanted: bool,
}

/// The elements that pass a test.
pub(super) struct Sieve<'a> {
    test: (*const Expr, bool),
    passing: Passing<'a>,
}

enum Passing<'a> {
    Members(Bitset),
    /// A constant list, and places in it.
    Places(Operand<'a>, Sequence),
    /// A constant list of pairs, places in it, and the side on which the elements stand, with their type.
    Partners(Operand<'a>, Sequence, usize, Type),
}

/// A test such as `(key, element) in pairs`.
struct Pairing<'e> {
    pairs: &'e Value,
    pair: &'e Type,
    key: &'e Expr,
    /// Which part of a pair the element is.
    side: usize,
}

impl<'e> Filter<'e> {
    /// The filter of a loop that these clauses follow, and after them perhaps a last test.
    pub fn new(local: Local, clauses: &'e [Clause], last: Option<(&'e Expr, bool)>) -> Option<Filter<'e>> {
        let mut paths = vec![(local, Vec::new())];
        let mut first = last;
        for clause in clauses {
            match clause {
                Clause::Let(local, value) => paths.push((*local, path_to(&paths, value)?)),
                Clause::For(..) => return None,
                Clause::If(condition) => {
                    first = Some((condition, true));
                    break;
                }
            }
        }
        let (mut test, mut wanted) = first?;
        loop {
            test = match &test.kind {
                ExprKind::And(operands) if wanted => operands.first()?,
                ExprKind::Or(operands) if !wanted => operands.first()?,
                ExprKind::Not(operand) => {
                    wanted = !wanted;
                    operand
                }
                ExprKind::Let(local, value, body) => {
                    paths.push((*local, path_to(&paths, value)?));
                    body
                }
                _ => return Some(Filter { paths, test, wanted }),
            };
        }
    }

    fn is_invariant(&self, expr: &Expr) -> bool {
        !mentions(expr, |local| self.paths.iter().any(|(bound, _)| *bound == local))
    }

    /// Whether the expression is the element, perhaps taken apart and put together again.
    fn is_element(&self, expr: &Expr, ty: &Type) -> bool {
        match &widened(expr).kind {
            ExprKind::Build(parts) if expr.ty.parts().is_some() && ty.parts().map(<[_]>::len) == Some(parts.len()) => {
                (0..).zip(parts).all(|(place, part)| path_to(&self.paths, part).is_some_and(|path| path == [place]))
            }
            _ => path_to(&self.paths, expr).is_some_and(|path| path.is_empty()),
        }
    }

    fn pairing(&self, ty: &Type) -> Option<Pairing<'e>> {
        let ExprKind::Contains(sought, domain) = &self.test.kind else { return None };
        let (ExprKind::Build(parts), ExprKind::Constant(pairs)) = (&widened(sought).kind, &domain.kind) else {
            return None;
        };
        let pair = domain.ty.element().filter(|pair| pair.parts().is_some_and(|parts| parts.len() == 2))?;
        let side = (0..2).find(|side| self.is_element(&parts[*side], ty) && self.is_invariant(&parts[1 - side]))?;
        let pairing = Pairing { pairs, pair, key: &parts[1 - side], side };
        (self.wanted && pairs.parts().len() >= MIN_INDEXED_LENGTH).then_some(pairing)
    }

    /// Whether the test looks the elements of this domain up among constant pairs, which few of them pass.
    pub fn is_pairing(&self, domain: &Expr) -> bool {
        type_run_through(domain).is_some_and(|ty| self.pairing(&ty).is_some())
    }

    /// For a test of equality with something invariant: the other side, that thing, and whether equality is wanted.
    fn equation(&self) -> Option<(&'e Expr, &'e Expr, bool)> {
        let ExprKind::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual), a, b) = &self.test.kind else {
            return None;
        };
        let (varying, fixed) = [(a, b), (b, a)].into_iter().find(|(_, fixed)| self.is_invariant(fixed))?;
        Some((widened(varying), fixed, self.wanted == (*comparison == Comparison::Equal)))
    }
}

fn path_to(paths: &[(Local, Vec<usize>)], expr: &Expr) -> Option<Vec<usize>> {
    match &widened(expr).kind {
        ExprKind::Local(local) => paths.iter().find(|(bound, _)| bound == local).map(|(_, path)| path.clone()),
        ExprKind::Part(whole, part) => Some([path_to(paths, whole)?, vec![*part]].concat()),
        _ => None,
    }
}

/// The type whose values, all of them and in order, a domain yields.
pub(super) fn type_run_through(domain: &Expr) -> Option<Type> {
    let element = domain.ty.element()?;
    match &domain.kind {
        ExprKind::Every => Some(element.clone()),
        ExprKind::Range(low, high) => match (&low.kind, &high.kind) {
            (ExprKind::Constant(low), ExprKind::Constant(high)) => Some(Type::int(low.int(), high.int())),
            _ => None,
        },
        ExprKind::Constant(Value::Parts(values)) => {
            (element.count() == Some(values.len() as u64) && values.is_sorted_by(|a, b| a < b)).then(|| element.clone())
        }
        _ => None,
    }
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn sieve(&mut self, domain: &Expr, filter: &Filter) -> Lowered<Option<Sieve<'a>>> {
        let of_type = match type_run_through(domain).filter(|ty| ty.count().is_some_and(|count| count > 0)) {
            Some(ty) if let Some(pairing) = filter.pairing(&ty) => self.passing_partners(&pairing, ty)?,
            Some(ty) => self.passing_members(&ty, filter)?.map(Passing::Members),
            None => None,
        };
        let passing = match (of_type, &domain.kind) {
            (Some(passing), _) => Some(passing),
            (None, ExprKind::Constant(list)) => self.passing_places(list, &domain.ty, filter)?,
            _ => None,
        };
        Ok(passing.map(|passing| Sieve { test: (filter.test, filter.wanted), passing }))
    }

    /// Visits the elements that pass, each with its place in the domain.
    pub(super) fn each_sieved(
        &mut self,
        sieve: Sieve<'a>,
        visit: &mut dyn FnMut(&mut Self, Word, Operand<'a>) -> Lowered,
    ) -> Lowered {
        self.sieved.push(sieve.test);
        let flow = match sieve.passing {
            Passing::Members(set) => self.each_member(&set, &mut |emitter, member| {
                let place = emitter.ordinal(member.clone(), &set.element, emitter.bail)?;
                visit(emitter, place, member)
            }),
            Passing::Places(list, places) => self.each_at(&list, &places, visit),
            Passing::Partners(pairs, places, side, ty) => self.each_at(&pairs, &places, &mut |emitter, _, pair| {
                let partner = emitter.convert(pair.into_parts().swap_remove(side), &ty)?;
                let place = emitter.ordinal(partner.clone(), &ty, emitter.bail)?;
                visit(emitter, place, partner)
            }),
        };
        self.sieved.pop();
        flow
    }

    fn each_at(
        &mut self,
        list: &Operand<'a>,
        places: &Sequence,
        visit: &mut dyn FnMut(&mut Self, Word, Operand<'a>) -> Lowered,
    ) -> Lowered {
        self.repeat(places.length, |emitter, index| {
            let place = emitter.load(places.address, index).below(emitter.length(list)?.range.high as u64);
            let element = emitter.element(list, place)?;
            visit(emitter, place, element)
        })
    }

    fn passing_partners(&mut self, pairing: &Pairing, ty: Type) -> Lowered<Option<Passing<'a>>> {
        let Pairing { pairs, pair, key, side } = *pairing;
        let keys = &pair.parts().unwrap_or_default()[1 - side];
        let within = self.tables.pairs_within(pairs, side, &ty).filter(|within| !within.parts().is_empty());
        let found = within.and_then(|within| Some((self.tables.index(&within, &[1 - side], keys)?, within)));
        let Some((index, within)) = found else { return Ok(None) };
        let (list, key) = (Type::list(pair.clone(), Some(within.parts().len())), self.value(key)?);
        Ok(Some(Passing::Partners(Operand::Constant(within, list), self.look_up(index, key, keys)?, side, ty)))
    }

    fn passing_places(&mut self, list: &Value, ty: &Type, filter: &Filter) -> Lowered<Option<Passing<'a>>> {
        let found = filter.equation().filter(|(.., equal)| *equal && list.parts().len() >= MIN_INDEXED_LENGTH);
        let found = found.and_then(|(varying, key, _)| {
            let path = path_to(&filter.paths, varying)?;
            let keys = path.iter().try_fold(ty.element()?, |ty, part| ty.parts()?.get(*part))?;
            Some((self.tables.index(list, &path, keys)?, key, keys))
        });
        let Some((index, key, keys)) = found else { return Ok(None) };
        let key = self.value(key)?;
        Ok(Some(Passing::Places(Operand::Constant(list.clone(), ty.clone()), self.look_up(index, key, keys)?)))
    }

    /// The places of the elements with this key.
    pub(super) fn look_up(&mut self, index: Index, key: Operand<'a>, keys: &Type) -> Lowered<Sequence> {
        let group = |emitter: &mut Self, absent| {
            let mut group = emitter.ordinal(key, keys, absent)?;
            if let Some(keys) = index.keys {
                let rank = emitter.call_host(helpers::rank as *const (), &[keys.into(), index.groups.into(), group]);
                group = emitter.confine(rank, Interval::new(0, index.groups as i64 - 1), absent)?;
            }
            let bounds = emitter.advance(index.starts.into(), group);
            Ok(emitter.load_all(bounds, 2))
        };
        let bounds = self.either(group, |_| Ok(vec![Word::ZERO; 2]))?;
        let length = self.subtract(bounds[1], bounds[0]).below(index.longest as u64 + 1);
        Ok(Sequence { address: self.advance(index.places.into(), bounds[0]), length, element: Type::INT })
    }

    fn passing_members(&mut self, ty: &Type, filter: &Filter) -> Lowered<Option<Bitset>> {
        if let ExprKind::Contains(element, set) = &filter.test.kind {
            let applies = matches!(set.ty, Type::Set(_)) && filter.is_element(element, ty) && filter.is_invariant(set);
            let Some(grid) = self.tables.grid(ty).filter(|_| applies) else { return Ok(None) };
            let set = self.value(set)?;
            let plane = self.as_bitset(set, ty, &grid)?;
            return self.matching(ty, &grid, &[plane], Word::ONE, filter.wanted).map(Some);
        }
        let equation = filter.equation();
        let (cell, wanted) = equation.map_or((filter.test, filter.wanted), |(cell, _, equal)| (cell, equal));
        let ExprKind::Index(board, index) = &cell.kind else { return Ok(None) };
        let indexed = matches!(&board.ty, Type::Array(indices, _) if **indices == *ty) && filter.is_element(index, ty);
        if !indexed || !lies_in_state(board) || !filter.is_invariant(board) {
            return Ok(None);
        }
        let board = self.locate(board)?;
        let cells = self.stretch(board);
        let sought = equation.map_or(Ok(Operand::Scalar(Word::TRUE)), |(_, sought, _)| self.value(sought))?;
        let (bits, code) = match (cells.first.slot, sought) {
            (Slot::Scalar(bits), sought) if bits.is_planar() => (
                bits,
                self.word_or((-1i64).into(), |emitter, outside| emitter.ordinal(sought, cells.first.ty, outside))?,
            ),
            (Slot::Optional(present, _), Operand::None) => (present, Word::ZERO),
            _ => return Ok(None),
        };
        let Some(grid) = cells.grid else { return Ok(None) };
        let planes = self.planes(*bits, cells.first.lane, ty, grid);
        self.matching(ty, grid, &planes, code, wanted).map(Some)
    }

    fn planes(&mut self, bits: Bits, lane: Word, index: &Type, grid: &Grid) -> Vec<Bitset> {
        let plane = |plane| {
            let first = self.add(lane, bits.address(0, plane));
            self.bits_in_state(first, index, grid)
        };
        (0..bits.width).map(plane).collect()
    }

    /// The indices at which the planes spell the code, or if that is not wanted, the others. -1 is no code.
    fn matching(&mut self, index: &Type, grid: &Grid, planes: &[Bitset], code: Word, wanted: bool) -> Lowered<Bitset> {
        let all = bits_at(grid, 0..grid.size());
        let all = if let [word] = all[..] { word } else { self.tables.keep(all) };
        let (all, is_code) =
            (self.flat_set(all.into(), index, grid), self.compare(Comparison::AtLeast, code, Word::ZERO));
        self.build_set(index, grid, &mut |emitter, at| {
            let all = emitter.word_of_set(&all, at);
            let mut matches = emitter.select(is_code, all, Word::ZERO);
            for (place, plane) in planes.iter().enumerate() {
                let shifted = emitter.shift_right(code, place);
                let bit = emitter.and(shifted, Word::ONE);
                let (word, flip) = (emitter.word_of_set(plane, at), emitter.subtract(bit, Word::ONE));
                let agreeing = emitter.xor(word, flip);
                matches = emitter.and(matches, agreeing);
            }
            if wanted { matches } else { emitter.xor(matches, all) }
        })
    }
}
