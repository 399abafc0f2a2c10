//! The constant pool: a game's constants in their flat form, and indexes of them, stored once for all of its code.

use std::collections::BTreeMap;

use ludex_ir::{Grid, Rules, Slot, Type, Value, VariableId};
use ludex_optimise::sweep::Board;
use rustc_hash::FxHashMap;

use super::flat::none_code;
use super::operand::{fraction_words, words_of};

/// A set whose element type no set in the state has is a bitset only if that type has at most this many values.
const MAX_BITSET_SIZE: u64 = 1 << 12;

#[derive(Default)]
pub struct ConstantPool {
    /// The grids of the sets and boards in the state with their element types, by the count of that type.
    grids: FxHashMap<u64, Vec<(Type, Grid)>>,
    kept: Vec<Vec<i64>>,
    derived: Vec<Value>,
    /// What has been made of each constant, by the address of its elements, which the value keeps from being reused.
    made: FxHashMap<usize, (Value, Vec<(TableKind, TableRef)>)>,
}

#[derive(PartialEq)]
enum TableKind {
    Elements(Type),
    Bits(Type, Grid),
    Index(Vec<usize>, Type),
    Pairs(usize, Type),
}

#[derive(Clone, Copy)]
enum TableRef {
    Address(i64),
    Index(ConstantIndex),
    /// An index among the derived constants.
    Derived(usize),
}

/// Finds the elements of a constant list that have some key.
#[derive(Clone, Copy)]
pub(super) struct ConstantIndex {
    /// The address of the keys' ordinals in order, if they are too sparse to have a group each.
    pub keys: Option<i64>,
    pub groups: usize,
    /// The address of where each group starts among the indices, and where the last one ends.
    pub starts: i64,
    /// The address of the elements' indices in the list, group by group.
    pub indices: i64,
    pub longest: usize,
}

/// The words with a bit at the offset of each of these ordinals.
pub(super) fn bits_at(grid: &Grid, ordinals: impl Iterator<Item = usize>) -> Vec<i64> {
    let mut words = vec![0; words_of(grid)];
    ordinals.map(|ordinal| grid.offset(ordinal)).for_each(|index| words[index / 64] |= 1 << (index % 64));
    words
}

impl ConstantPool {
    pub fn new(rules: &Rules) -> ConstantPool {
        let mut pool = ConstantPool::default();
        for (id, variable) in rules.variables.iter().enumerate() {
            pool.adopt_grids(rules.layout.slot(VariableId(id)), &variable.ty);
        }
        for Board { cell, grid } in Board::all(rules) {
            pool.adopt_grid(&cell, &grid);
        }
        pool
    }

    fn adopt_grids(&mut self, slot: &Slot, ty: &Type) {
        let element = ty.element().unwrap_or(ty.required());
        match slot {
            Slot::Scalar(_) => {}
            Slot::Optional(_, inner) | Slot::Array(_, inner) | Slot::List(_, _, inner) => {
                self.adopt_grids(inner, element)
            }
            Slot::Parts(slots) => {
                slots.iter().zip(ty.parts().unwrap_or_default()).for_each(|(slot, ty)| self.adopt_grids(slot, ty));
            }
            Slot::Set(grid, _) => self.adopt_grid(element, grid),
        }
    }

    fn adopt_grid(&mut self, element: &Type, grid: &Grid) {
        let alike = self.grids.entry(grid.size() as u64).or_default();
        if alike.iter().all(|(other, _)| other != element) {
            alike.push((element.clone(), grid.clone()));
        }
    }

    /// The grid for a bitset of these elements, which is that of such a set or board in the state so that the two combine word
    /// by word. `None` means that the set is a sorted list.
    pub(super) fn grid(&self, element: &Type) -> Option<Grid> {
        let count = element.count()?;
        let in_state = self.grids.get(&count).into_iter().flatten().find(|(other, _)| other == element);
        in_state.map(|(_, grid)| grid.clone()).or_else(|| (count <= MAX_BITSET_SIZE).then(|| Grid::dense(element)))
    }

    /// Keeps words for as long as the pool lives, and gives their address.
    pub fn keep(&mut self, words: Vec<i64>) -> i64 {
        let address = words.as_ptr() as i64;
        self.kept.push(words);
        address
    }

    /// Appends the flat form of a value, unless it holds something that compiled code cannot.
    pub fn encode(&mut self, value: &Value, ty: &Type, words: &mut Vec<i64>) -> Option<()> {
        match (ty, value) {
            (Type::Optional(inner), Value::None) => match none_code(inner) {
                Some(none) => words.push(none),
                None => words.resize(words.len() + self.width(ty), 0),
            },
            (Type::Optional(inner), _) => {
                words.extend(none_code(inner).is_none().then_some(1));
                self.encode(value, inner, words)?;
            }
            (Type::Rational, _) => words.extend(fraction_words(&value.rational())?),
            (Type::Set(element), _) if let Some(grid) = self.grid(element) => {
                words.push(self.bits(value, element, &grid))
            }
            (Type::Array(_, element) | Type::List(element, _) | Type::Set(element), _) => {
                words.extend([self.elements(value, element)?, value.parts().len() as i64]);
            }
            (_, Value::Parts(parts)) => {
                parts.iter().zip(ty.parts()?).try_for_each(|(part, ty)| self.encode(part, ty, words))?
            }
            (_, Value::Bool(_) | Value::Int(_)) => words.push(value.int()),
            _ => return None,
        }
        Some(())
    }

    /// The address of a constant's elements.
    pub(super) fn elements(&mut self, constant: &Value, element: &Type) -> Option<i64> {
        let made = self.make(constant, TableKind::Elements(element.clone()), |pool| {
            let mut words = Vec::new();
            constant.parts().iter().try_for_each(|value| pool.encode(value, element, &mut words))?;
            Some(TableRef::Address(pool.keep(words)))
        });
        if let Some(TableRef::Address(address)) = made { Some(address) } else { None }
    }

    /// The flat form of the set of those of a constant's elements that lie within the type.
    pub(super) fn bits(&mut self, constant: &Value, element: &Type, grid: &Grid) -> i64 {
        let made = self.make(constant, TableKind::Bits(element.clone(), grid.clone()), |pool| {
            let members = constant.parts().iter().filter(|value| element.holds(value));
            let words =
                bits_at(grid, members.filter_map(|value| element.ordinal(value)).map(|ordinal| ordinal as usize));
            Some(TableRef::Address(if let [word] = words[..] { word } else { pool.keep(words) }))
        });
        if let Some(TableRef::Address(address)) = made { address } else { 0 }
    }

    /// Indexes a constant by the part of its elements that a path leads to, if that has a type with a count.
    pub(super) fn index(&mut self, constant: &Value, path: &[usize], key: &Type) -> Option<ConstantIndex> {
        let count = key.count()?;
        let made = self.make(constant, TableKind::Index(path.to_vec(), key.clone()), |pool| {
            let mut groups: BTreeMap<u64, Vec<i64>> = BTreeMap::new();
            for (at, element) in (0..).zip(constant.parts()) {
                let ordinal = key.ordinal(path.iter().fold(element, |whole, part| &whole.parts()[*part]))?;
                groups.entry(ordinal).or_default().push(at);
            }
            Some(TableRef::Index(pool.lay_out_index(&groups, count)))
        });
        if let Some(TableRef::Index(index)) = made { Some(index) } else { None }
    }

    /// Those of a constant's pairs whose part on this side lies within the type, sorted and without repeats.
    pub(super) fn pairs_within(&mut self, constant: &Value, side: usize, ty: &Type) -> Option<Value> {
        let made = self.make(constant, TableKind::Pairs(side, ty.clone()), |pool| {
            let within = constant.parts().iter().filter(|pair| ty.holds(&pair.parts()[side]));
            pool.derived.push(Value::set(within.cloned().collect()));
            Some(TableRef::Derived(pool.derived.len() - 1))
        });
        if let Some(TableRef::Derived(index)) = made { Some(self.derived[index].clone()) } else { None }
    }

    fn lay_out_index(&mut self, groups: &BTreeMap<u64, Vec<i64>>, count: u64) -> ConstantIndex {
        let sparse = count > 8 * groups.len() as u64 + MAX_BITSET_SIZE;
        let keys: Vec<u64> = if sparse { groups.keys().copied().collect() } else { (0..count).collect() };
        let mut starts = vec![0];
        let mut indices = Vec::new();
        for key in &keys {
            indices.extend(groups.get(key).into_iter().flatten());
            starts.push(indices.len() as i64);
        }
        ConstantIndex {
            groups: keys.len(),
            keys: sparse.then(|| self.keep(keys.iter().map(|key| *key as i64).collect())),
            starts: self.keep(starts),
            indices: self.keep(indices),
            longest: groups.values().map(Vec::len).max().unwrap_or(0),
        }
    }

    fn make(
        &mut self,
        constant: &Value,
        kind: TableKind,
        make: impl FnOnce(&mut ConstantPool) -> Option<TableRef>,
    ) -> Option<TableRef> {
        let address = constant.parts().as_ptr() as usize;
        let mut earlier = self.made.get(&address).into_iter().flat_map(|(_, made)| made);
        if let Some((_, made)) = earlier.find(|(other, _)| *other == kind) {
            return Some(*made);
        }
        let made = make(self)?;
        self.made.entry(address).or_insert_with(|| (constant.clone(), Vec::new())).1.push((kind, made));
        Some(made)
    }
}
