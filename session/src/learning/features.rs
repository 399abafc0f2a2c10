//! Takes variables apart into the features of an observation, by their types and their layout.

use ludex_diagnostic::Diagnostic;
use ludex_ir::{Bits, Grid, Layout, Rules, Slot, Type, Variable, VariableId};
use ludex_learning::{Digits, Entry, Feature, Guard, MAX_OBSERVATION};

/// A pair of integers with no more values than this is taken for a cell, and shown as a mark on a board.
const MAX_CELLS: u64 = 1024;

/// The features of the variables that `is_shown`, in a state that begins at `word`, with `prefix` before their names.
pub(super) fn of_variables(
    rules: &Rules,
    is_shown: impl Fn(VariableId) -> bool,
    (word, prefix): (usize, &str),
) -> Result<Vec<Feature>, Diagnostic> {
    let mut features = Features { first_bit: 64 * word, ..Features::default() };
    for id in (0..rules.variables.len()).map(VariableId).filter(|id| is_shown(*id)) {
        let variable = &rules.variables[id.0];
        features.add_variable(format!("{prefix}{}", variable.name), variable, rules.layout.slot(id))?;
    }
    Ok(features.list)
}

/// A layout for one value, and its features.
pub(super) fn of_value(variable: Variable) -> Result<(Layout, Vec<Feature>), Diagnostic> {
    let (layout, mut features) = (Layout::new(std::slice::from_ref(&variable))?, Features::default());
    features.add_variable(variable.name.to_string(), &variable, layout.slot(VariableId(0)))?;
    Ok((layout, features.list))
}

#[derive(Default)]
struct Features {
    list: Vec<Feature>,
    first_bit: usize,
    /// How many scalars the variables so far hold.
    scalars: usize,
}

/// The occurrences of a slot.
#[derive(Clone)]
struct Places {
    /// The sizes of the indices around it.
    axes: Vec<usize>,
    /// The lane of each, and what must hold for it to be there.
    lanes: Vec<(usize, Vec<Guard>)>,
}

impl Places {
    /// The elements of the containers here.
    fn within(&self, grid: &Grid) -> Places {
        let elements = |(lane, guards): &(usize, Vec<Guard>)| {
            (0..grid.size()).map(|ordinal| (grid.lane(*lane, ordinal), guards.clone())).collect::<Vec<_>>()
        };
        let axes = self.axes.iter().copied().chain(grid.axes.iter().map(|axis| axis.size)).collect();
        Places { axes, lanes: self.lanes.iter().flat_map(elements).collect() }
    }

    fn only_if(mut self, guard: impl Fn(usize) -> Guard) -> Places {
        self.lanes.iter_mut().for_each(|(lane, guards)| guards.push(guard(*lane)));
        self
    }
}

impl Features {
    fn add_variable(&mut self, name: String, variable: &Variable, slot: &Slot) -> Result<(), Diagnostic> {
        let count = |(_, grids): &(Bits, Vec<Grid>)| grids.iter().map(Grid::size).product::<usize>();
        self.scalars += slot.scalars().iter().map(count).sum::<usize>();
        if self.scalars > MAX_OBSERVATION {
            let message = format!("`{name}` takes an observation past the limit of {MAX_OBSERVATION} entries");
            return Err(Diagnostic::limit(message).at(variable.span));
        }
        self.add(name, slot, &variable.ty, &Places { axes: Vec::new(), lanes: vec![(0, Vec::new())] });
        Ok(())
    }

    fn add(&mut self, name: String, slot: &Slot, ty: &Type, places: &Places) {
        let element = ty.element().unwrap_or(ty);
        match slot {
            Slot::Scalar(bits) if *ty == Type::Bool => self.push(name, &self.where_set(bits, places.clone()), &[]),
            // A scalar with one value says nothing.
            Slot::Scalar(bits) if bits.width == 0 => {}
            Slot::Scalar(bits) => self.push(name, places, &[(bits, ty)]),
            Slot::Optional(present, inner) => {
                let present = self.where_set(present, places.clone());
                self.push(format!("{name}?"), &present, &[]);
                self.add(name, inner, ty.required(), &present);
            }
            Slot::Parts(slots) => match (&slots[..], ty.parts()) {
                ([Slot::Scalar(x), Slot::Scalar(y)], Some([width @ Type::Int(_), height @ Type::Int(_)]))
                    if places.axes.len() < 2 && ty.count().is_some_and(|cells| cells <= MAX_CELLS) =>
                {
                    self.push(name, places, &[(x, width), (y, height)]);
                }
                _ => {
                    for (index, (slot, part)) in slots.iter().zip(ty.types_of_parts()).enumerate() {
                        let own =
                            if let Type::Record(it) = ty { it.names[index].to_string() } else { index.to_string() };
                        self.add(format!("{name}.{own}"), slot, part, places);
                    }
                }
            },
            Slot::Array(grid, slot) => self.add(name, slot, element, &places.within(grid)),
            Slot::Set(grid, members) => self.push(name, &self.where_set(members, places.within(grid)), &[]),
            Slot::List(length, capacity, slot) => {
                self.push(format!("{name}.len"), places, &[(length, &Type::int(0, *capacity as i64))]);
                let is_there = |lane: usize| Guard {
                    number: self.digits(length, lane / capacity),
                    above: (lane % capacity) as u64,
                };
                let items = places.within(&Grid::dense(&Type::int(1, *capacity as i64))).only_if(is_there);
                self.add(name, slot, element, &items);
            }
        }
    }

    fn digits(&self, bits: &Bits, lane: usize) -> Digits {
        Digits { first: self.first_bit + bits.address(lane, 0), step: bits.bit_step, count: bits.width }
    }

    fn where_set(&self, bits: &Bits, places: Places) -> Places {
        places.only_if(|lane| Guard::bit(self.first_bit + bits.address(lane, 0)))
    }

    /// Adds a feature that has these numbers, each with its type.
    fn push(&mut self, name: String, places: &Places, numbers: &[(&Bits, &Type)]) {
        let entry = |(lane, guards): &(usize, Vec<Guard>)| Entry {
            codes: numbers.iter().map(|(bits, _)| self.digits(bits, *lane)).collect(),
            guards: guards.clone(),
        };
        let (values, entries) =
            (numbers.iter().map(|(_, ty)| ty.known_count()).collect(), places.lanes.iter().map(entry).collect());
        let is_optional = matches!(numbers, [(_, Type::Optional(_))]);
        self.list.push(Feature { name, axes: places.axes.clone(), values, is_optional, entries });
    }
}
