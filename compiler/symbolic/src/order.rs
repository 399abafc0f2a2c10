//! Chooses the order of the variables, on which the size of every diagram depends.
//!
//! The types of the variables suggest a few orders. The rules are translated in each of them, within a budget that
//! grows until one succeeds, and the order that gives the smallest diagrams is kept.

use std::collections::VecDeque;
use std::sync::Arc;

use ludex_diagrams::{Dynamics, Encoding, Meter, Space, Variable, WorldRules, declined};
use ludex_game::{Information, Result};
use ludex_ir::{Bits, Rules, Slot, StateRef, Turns, Type, VariableId};
use rustc_hash::FxHashMap;

use crate::ModelSource;

/// How many variables a model keeps for recording its events.
const EVENT_VARIABLES: u32 = 256;
/// About what making a store of nodes costs.
const STEPS_TO_BEGIN: u64 = 1 << 12;
const MOST_AXES: usize = 4;
/// The steps that an order may take at first: some in any case, and more for each bit of the state.
const FIRST_STEPS: u64 = 1 << 17;
const STEPS_PER_BIT: u64 = 1 << 6;
/// With no more nodes than this for each bit, a model is as small as any order would make it.
const FEW_NODES_PER_BIT: usize = 32;
/// A node of the steps counts for so many of another diagram. An order that keeps what a move reads close together also
/// keeps the sets of positions small.
const WEIGHT_OF_STEPS: usize = 16;
/// A number with more digits than this is worth interleaving with others, digit by digit.
const NARROW: usize = 6;

/// Rules, with a variable for each bit of their state.
pub struct EncodedRules {
    pub rules: Arc<Rules>,
    pub space: Arc<Space>,
    pub encoding: Encoding,
    variables: FxHashMap<usize, Variable>,
}

impl EncodedRules {
    pub(crate) fn variable(&self, address: usize) -> Option<Variable> {
        self.variables.get(&address).copied()
    }

    pub(crate) fn address(&self, variable: Variable) -> usize {
        self.encoding.addresses[variable as usize - self.encoding.spare.len()]
    }
}

pub struct TranslatedRules {
    pub encoded: EncodedRules,
    pub dynamics: Dynamics,
    pub worlds: Option<WorldRules>,
}

/// Arrays are taken to run along the same axis if they have as many elements. The second number tells apart the axes
/// of a square board.
type Axis = (usize, usize);

/// One bit of the state.
struct Cell {
    address: usize,
    /// Its place along each axis of the containers around it.
    coordinates: Vec<(Axis, usize)>,
    /// In a wide number, how many less significant digits there are.
    significance: Option<usize>,
}

/// Appends the bits of a part of the state, in the order by which its values are sorted.
fn list_cells(at: StateRef, coordinates: &[(Axis, usize)], cells: &mut Vec<Cell>) {
    let digits = |bits: &Bits, lane, coordinates: &[_], cells: &mut Vec<Cell>| {
        cells.extend((0..bits.width).rev().map(|digit| Cell {
            address: bits.address(lane, digit),
            coordinates: coordinates.to_vec(),
            significance: (bits.width > NARROW && matches!(at.ty, Type::Int(_))).then_some(digit),
        }));
    };
    let inside = |sizes: &[usize], ordinal: usize| {
        let mut inner = coordinates.to_vec();
        for (place, size) in sizes.iter().enumerate() {
            let axis = (*size, inner.iter().filter(|((other, _), _)| other == size).count());
            inner.push((axis, ordinal / sizes[place + 1..].iter().product::<usize>() % size));
        }
        inner
    };
    let sizes = |grid: &ludex_ir::Grid| grid.axes.iter().map(|axis| axis.size).collect::<Vec<_>>();
    match at.slot {
        Slot::Scalar(bits) => digits(bits, at.lane, coordinates, cells),
        Slot::Optional(present, slot) => {
            digits(present, at.lane, coordinates, cells);
            list_cells(StateRef { slot, ty: Type::required(at.ty), ..at }, coordinates, cells);
        }
        Slot::Parts(_) => (0..at.size()).for_each(|part| list_cells(at.descend(part), coordinates, cells)),
        Slot::Array(grid, _) => {
            (0..at.size()).for_each(|it| list_cells(at.descend(it), &inside(&sizes(grid), it), cells))
        }
        Slot::Set(grid, bits) => {
            (0..at.size()).for_each(|it| digits(bits, grid.lane(at.lane, it), &inside(&sizes(grid), it), cells));
        }
        Slot::List(length, capacity, _) => {
            digits(length, at.lane, coordinates, cells);
            (0..*capacity).for_each(|it| list_cells(at.descend(it), &inside(&[*capacity], it), cells));
        }
    }
}

/// Orders of the cells' addresses, the likeliest first. Cells outside all containers tend to govern the others, and so
/// always come first.
fn candidates(cells: &[Cell]) -> Vec<Vec<usize>> {
    let mut axes: Vec<(Axis, usize)> = Vec::new();
    for (axis, _) in cells.iter().flat_map(|cell| &cell.coordinates) {
        match axes.iter_mut().find(|(known, _)| known == axis) {
            Some((_, cells)) => *cells += 1,
            None => axes.push((*axis, 1)),
        }
    }
    axes.sort_by_key(|(axis, cells)| std::cmp::Reverse((*cells, axis.0)));
    // The digits of a lone number are mixed in among the containers only if those hold wide numbers too.
    let mixes = cells.iter().any(|cell| cell.significance.is_some() && !cell.coordinates.is_empty());
    let mut orders = Vec::new();
    for interleaves_digits in [true, false] {
        for major in axes.iter().take(MOST_AXES).map(|(axis, _)| Some(*axis)).chain([None]) {
            let mut order: Vec<_> = cells.iter().collect();
            order.sort_by_cached_key(|cell| {
                let along = cell.coordinates.iter().find(|(axis, _)| Some(*axis) == major).map(|(_, place)| *place);
                let others = cell.coordinates.iter().filter(|(axis, _)| major.is_some_and(|major| *axis != major));
                let digit = cell.significance.filter(|_| interleaves_digits).map(std::cmp::Reverse);
                (
                    digit.filter(|_| mixes),
                    !cell.coordinates.is_empty(),
                    digit,
                    along,
                    others.copied().collect::<Vec<_>>(),
                )
            });
            let order: Vec<_> = order.iter().map(|cell| cell.address).collect();
            if !orders.contains(&order) {
                orders.push(order);
            }
        }
    }
    orders
}

impl TranslatedRules {
    pub fn new(rules: &Arc<Rules>, model: Option<&ModelSource>, meter: &Arc<Meter>) -> Result<TranslatedRules> {
        if rules.repetitions.is_some() {
            return Err(declined("`repetitions`"));
        }
        if model.is_none() && rules.info().information == Information::Perceived {
            return Err(declined("`secret` and `silent` moves, whose positions hold what the players remember"));
        }
        let bits: usize = rules.layout.used_bits().iter().map(|word| word.count_ones() as usize).sum();
        Space::require_room(bits)?;
        meter.spend(STEPS_TO_BEGIN + 4 * bits as u64)?;
        let (mut cells, mut turn) = (Vec::new(), 0..0);
        // A model's first variable holds a game's mover, and means nothing in a world.
        for variable in (usize::from(model.is_some())..rules.variables.len()).map(VariableId) {
            let first = cells.len();
            list_cells(rules.locate(variable), &[], &mut cells);
            if matches!(rules.turns, Turns::Rotating(mover) if mover == variable) {
                turn = first..cells.len();
            }
        }
        let spare = 0..if model.is_some_and(|model| model.has_events) { EVENT_VARIABLES } else { 0 };
        let space = Arc::new(Space::new(spare.len() + cells.len(), meter)?);
        let encode = |addresses: &Vec<usize>| {
            let variables: FxHashMap<_, _> = addresses.iter().copied().zip(spare.end..).collect();
            let priority: Vec<_> = cells.iter().map(|cell| variables[&cell.address]).collect();
            let (words, turn) = (rules.layout.words(), priority[turn.clone()].to_vec());
            let encoding = Encoding { words, spare: spare.clone(), addresses: addresses.clone(), priority, turn };
            EncodedRules { rules: rules.clone(), space: space.clone(), encoding, variables }
        };
        let orders = candidates(&cells);
        let mut steps = if orders.len() == 1 { u64::MAX } else { FIRST_STEPS + STEPS_PER_BIT * cells.len() as u64 };
        let mut best: Option<(usize, TranslatedRules)> = None;
        let mut pending: VecDeque<_> = orders.iter().collect();
        let mut failures = 0;
        // Once an order has succeeded, each of the others gets one more try, with time to spare.
        while let Some(order) = pending.pop_front() {
            let began = meter.steps();
            let Some(found) = meter.within(steps, || TranslatedRules::in_order(encode(order), model))? else {
                pending.extend(best.is_none().then_some(order));
                failures += 1;
                if best.is_none() && failures % orders.len() == 0 {
                    steps = steps.saturating_mul(4);
                }
                continue;
            };
            steps = FIRST_STEPS + 2 * (meter.steps() - began);
            let nodes = found.nodes()?;
            best = best.filter(|(fewest, _)| *fewest <= nodes).or(Some((nodes, found)));
            if model.is_some() && nodes <= FEW_NODES_PER_BIT * cells.len() {
                break;
            }
        }
        let (_, mut translated) = best.expect("the search goes on until an order succeeds");
        if let Some((model, worlds)) = model.zip(translated.worlds.as_mut()) {
            model.add_attitudes(&translated.encoded, worlds)?;
        }
        Ok(translated)
    }

    fn in_order(encoded: EncodedRules, model: Option<&ModelSource>) -> Result<TranslatedRules> {
        let (dynamics, worlds) = match model {
            Some(model) => model.frame(&encoded).map(|(dynamics, worlds)| (dynamics, Some(worlds)))?,
            None => (crate::dynamics::of_game(&encoded, &encoded.rules)?, None),
        };
        Ok(TranslatedRules { encoded, dynamics, worlds })
    }

    fn nodes(&self) -> Result<usize> {
        let mut sets = self.dynamics.ends.iter().chain(self.worlds.iter().map(|model| &model.worlds));
        sets.try_fold(WEIGHT_OF_STEPS * self.dynamics.transitions.nodes()?, |nodes, set| {
            Ok(nodes + set.table()?.nodes())
        })
    }
}
