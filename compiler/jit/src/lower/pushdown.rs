//! Pushes a loop's first test down into its domain, so that the loop visits only the elements that pass.
//!
//! | Loop | Visits |
//! |---|---|
//! | `(a, b) in constants if a == key` | the entries of an index of the list |
//! | `x in T if (key, x) in constants` | the entries of an index of the pairs |
//! | `c in Cell if board[c] == piece`, `c in Cell if c in set` | the set bits of a mask |

use ludex_ir::{Bits, Clause, Comparison, Expr, ExprKind, Grid, Interval, Local, Slot, Type, Value};

use super::constants::{ConstantIndex, bits_at};
use super::operand::{Bitset, Sequence};
use super::{Emitter, Lowered, Operand, Word};
use crate::analysis::{enumerated_type, lies_in_state, mentions, without_widening};
use crate::run::helpers;

/// A shorter constant list is scanned.
const MIN_INDEXED_LENGTH: usize = 8;

/// The first test in a loop's body, which skips the element if it fails.
pub(super) struct Filter<'e> {
    /// The loop's local and those that are parts of it, each with the path to that part.
    paths: Vec<(Local, Vec<usize>)>,
    test: &'e Expr,
    /// What the test must give for the element to matter.
    wanted: bool,
}

/// The elements that pass a test.
pub(super) struct FilteredDomain<'a> {
    tests: Vec<(*const Expr, bool)>,
    matches: Matches<'a>,
}

impl FilteredDomain<'_> {
    /// The members of a set, each of which gives these conditions their truth values.
    pub fn of_members(members: Bitset, conditions: &[(&Expr, bool)]) -> Self {
        let tests = conditions.iter().map(|(condition, wanted)| (std::ptr::from_ref(*condition), *wanted)).collect();
        FilteredDomain { tests, matches: Matches::Members(members) }
    }
}

enum Matches<'a> {
    Members(Bitset),
    /// A constant list, and the indices of the elements that pass.
    Indices(Operand<'a>, Sequence),
    /// A constant list of pairs, the indices of those that pass, which part of a pair is the element, and its type.
    Partners(Operand<'a>, Sequence, usize, Type),
}

/// A test such as `(key, element) in pairs`.
struct PairLookup<'e> {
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
        match &without_widening(expr).kind {
            ExprKind::Build(parts) if expr.ty.parts().is_some() && ty.parts().map(<[_]>::len) == Some(parts.len()) => {
                (0..).zip(parts).all(|(index, part)| path_to(&self.paths, part).is_some_and(|path| path == [index]))
            }
            _ => path_to(&self.paths, expr).is_some_and(|path| path.is_empty()),
        }
    }

    fn pair_lookup(&self, ty: &Type) -> Option<PairLookup<'e>> {
        let ExprKind::Contains(sought, domain) = &self.test.kind else { return None };
        let (ExprKind::Build(parts), ExprKind::Constant(pairs)) = (&without_widening(sought).kind, &domain.kind) else {
            return None;
        };
        let pair = domain.ty.element().filter(|pair| pair.parts().is_some_and(|parts| parts.len() == 2))?;
        let side = (0..2).find(|side| self.is_element(&parts[*side], ty) && self.is_invariant(&parts[1 - side]))?;
        let pair_lookup = PairLookup { pairs, pair, key: &parts[1 - side], side };
        (self.wanted && pairs.parts().len() >= MIN_INDEXED_LENGTH).then_some(pair_lookup)
    }

    /// Whether the test looks the elements of this domain up among constant pairs, which few of them pass.
    pub fn is_pair_lookup(&self, domain: &Expr) -> bool {
        enumerated_type(domain).is_some_and(|ty| self.pair_lookup(&ty).is_some())
    }

    /// For a test of equality with something invariant: the other side, that thing, and whether equality is wanted.
    fn equation(&self) -> Option<(&'e Expr, &'e Expr, bool)> {
        let ExprKind::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual), a, b) = &self.test.kind else {
            return None;
        };
        let (varying, fixed) = [(a, b), (b, a)].into_iter().find(|(_, fixed)| self.is_invariant(fixed))?;
        Some((without_widening(varying), fixed, self.wanted == (*comparison == Comparison::Equal)))
    }
}

fn path_to(paths: &[(Local, Vec<usize>)], expr: &Expr) -> Option<Vec<usize>> {
    match &without_widening(expr).kind {
        ExprKind::Local(local) => paths.iter().find(|(bound, _)| bound == local).map(|(_, path)| path.clone()),
        ExprKind::Part(whole, part) => Some([path_to(paths, whole)?, vec![*part]].concat()),
        _ => None,
    }
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn push_down(&mut self, domain: &Expr, filter: &Filter) -> Lowered<Option<FilteredDomain<'a>>> {
        let of_type = match enumerated_type(domain).filter(|ty| ty.count().is_some_and(|count| count > 0)) {
            Some(ty) if let Some(pair_lookup) = filter.pair_lookup(&ty) => self.matching_partners(&pair_lookup, ty)?,
            Some(ty) => self.matching_members(&ty, filter)?.map(Matches::Members),
            None => None,
        };
        let matches = match (of_type, &domain.kind) {
            (Some(matches), _) => Some(matches),
            (None, ExprKind::Constant(list)) => self.matching_indices(list, &domain.ty, filter)?,
            _ => None,
        };
        Ok(matches.map(|matches| FilteredDomain { tests: vec![(filter.test, filter.wanted)], matches }))
    }

    /// Visits the elements that pass, each with its index in the domain.
    pub(super) fn each_filtered(
        &mut self,
        filtered: FilteredDomain<'a>,
        visit: &mut dyn FnMut(&mut Self, Word, Operand<'a>) -> Lowered,
    ) -> Lowered {
        let outer = self.known_conditions.len();
        self.known_conditions.extend(filtered.tests);
        let flow = match filtered.matches {
            Matches::Members(set) => self.each_member(&set, &mut |emitter, member| {
                let index = emitter.ordinal(member.clone(), &set.element, emitter.bail)?;
                visit(emitter, index, member)
            }),
            Matches::Indices(list, indices) => self.each_at(&list, &indices, visit),
            Matches::Partners(pairs, indices, side, ty) => self.each_at(&pairs, &indices, &mut |emitter, _, pair| {
                let partner = emitter.convert(pair.into_parts().swap_remove(side), &ty)?;
                let index = emitter.ordinal(partner.clone(), &ty, emitter.bail)?;
                visit(emitter, index, partner)
            }),
        };
        self.known_conditions.truncate(outer);
        flow
    }

    fn each_at(
        &mut self,
        list: &Operand<'a>,
        indices: &Sequence,
        visit: &mut dyn FnMut(&mut Self, Word, Operand<'a>) -> Lowered,
    ) -> Lowered {
        self.repeat(indices.length, |emitter, index| {
            let at = emitter.load(indices.address, index).below(emitter.length(list)?.range.high as u64);
            let element = emitter.element(list, at)?;
            visit(emitter, at, element)
        })
    }

    fn matching_partners(&mut self, pair_lookup: &PairLookup, ty: Type) -> Lowered<Option<Matches<'a>>> {
        let PairLookup { pairs, pair, key, side } = *pair_lookup;
        let keys = &pair.parts().unwrap_or_default()[1 - side];
        let within = self.pool.pairs_within(pairs, side, &ty).filter(|within| !within.parts().is_empty());
        let found = within.and_then(|within| Some((self.pool.index(&within, &[1 - side], keys)?, within)));
        let Some((index, within)) = found else { return Ok(None) };
        let list = Type::list(pair.clone(), Some(within.parts().len()));
        let key = self.value(key)?;
        Ok(Some(Matches::Partners(Operand::Constant(within, list), self.look_up(index, key, keys)?, side, ty)))
    }

    fn matching_indices(&mut self, list: &Value, ty: &Type, filter: &Filter) -> Lowered<Option<Matches<'a>>> {
        let found = filter.equation().filter(|(.., equal)| *equal && list.parts().len() >= MIN_INDEXED_LENGTH);
        let found = found.and_then(|(varying, key, _)| {
            let path = path_to(&filter.paths, varying)?;
            let keys = path.iter().try_fold(ty.element()?, |ty, part| ty.parts()?.get(*part))?;
            Some((self.pool.index(list, &path, keys)?, key, keys))
        });
        let Some((index, key, keys)) = found else { return Ok(None) };
        let key = self.value(key)?;
        Ok(Some(Matches::Indices(Operand::Constant(list.clone(), ty.clone()), self.look_up(index, key, keys)?)))
    }

    /// The indices of the elements with this key.
    pub(super) fn look_up(&mut self, index: ConstantIndex, key: Operand<'a>, keys: &Type) -> Lowered<Sequence> {
        let group = |emitter: &mut Self, absent| {
            let mut group = emitter.ordinal(key, keys, absent)?;
            if let Some(keys) = index.keys {
                let rank = emitter.call_host(helpers::rank as *const (), &[keys.into(), index.groups.into(), group]);
                group = emitter.check_range(rank, Interval::new(0, index.groups as i64 - 1), absent)?;
            }
            let bounds = emitter.advance(index.starts.into(), group);
            Ok(emitter.load_all(bounds, 2))
        };
        let bounds = self.either(group, |_| Ok(vec![Word::ZERO; 2]))?;
        let length = self.subtract(bounds[1], bounds[0]).below(index.longest as u64 + 1);
        Ok(Sequence { address: self.advance(index.indices.into(), bounds[0]), length, element: Type::INT })
    }

    fn matching_members(&mut self, ty: &Type, filter: &Filter) -> Lowered<Option<Bitset>> {
        if let ExprKind::Contains(element, set) = &filter.test.kind {
            let applies = matches!(set.ty, Type::Set(_)) && filter.is_element(element, ty) && filter.is_invariant(set);
            let Some(grid) = self.pool.grid(ty).filter(|_| applies) else { return Ok(None) };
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
        let cells = self.state_slice(board);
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

    /// The set of indices whose code in the planes is `code`, or if `wanted` is false, the others. A code of -1 matches
    /// nothing.
    fn matching(&mut self, index: &Type, grid: &Grid, planes: &[Bitset], code: Word, wanted: bool) -> Lowered<Bitset> {
        let all = bits_at(grid, 0..grid.size());
        let all = if let [word] = all[..] { word } else { self.pool.keep(all) };
        let all = self.flat_set(all.into(), index, grid);
        let is_code = self.compare(Comparison::AtLeast, code, Word::ZERO);
        self.build_set(index, grid, &mut |emitter, at| {
            let all = emitter.word_of_set(&all, at);
            let mut matches = emitter.select(is_code, all, Word::ZERO);
            for (digit, plane) in planes.iter().enumerate() {
                let shifted = emitter.shift_right(code, digit);
                let bit = emitter.and(shifted, Word::ONE);
                let word = emitter.word_of_set(plane, at);
                let flip = emitter.subtract(bit, Word::ONE);
                let agreeing = emitter.xor(word, flip);
                matches = emitter.and(matches, agreeing);
            }
            if wanted { matches } else { emitter.xor(matches, all) }
        })
    }
}
