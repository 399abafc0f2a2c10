//! Where each part of each variable lies in the bits of a state.
//!
//! A variable is taken apart down to its scalars. A scalar inside an array, set or list occurs once for each element,
//! and its occurrences are numbered by their *lane*. In `array[3] of array[4] of bool`, element `[i][j]` has lane `4 *
//! i + j`.
//!
//! Small scalars are stored in *bit planes*: bit 0 of every lane, then bit 1 of every lane, and so on. A step across a
//! board is then a shift of each plane. Bits that hold nothing are 0, so that equal states are equal words.

use ludex_diagnostic::Diagnostic;

use crate::packing::write_bit;
use crate::{Type, Variable, VariableId};

pub const MAX_STATE_BITS: usize = 1 << 26;

#[derive(Clone, Debug)]
pub struct Layout {
    slots: Vec<Slot>,
    used_bits: Vec<u64>,
}

/// Where a scalar's *code*, which is its [`Type::ordinal`], is stored. Bit `j` of lane `l` is at the address `offset +
/// l * lane_step + j * bit_step`. Either `bit_step` is 1, and each code is a field that may cross a word, or
/// `lane_step` is 1, and the codes lie in bit planes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    pub offset: usize,
    pub width: usize,
    pub lanes: usize,
    pub lane_step: usize,
    pub bit_step: usize,
}

impl Bits {
    pub fn address(&self, lane: usize, bit: usize) -> usize {
        self.offset + lane * self.lane_step + bit * self.bit_step
    }

    pub fn is_planar(&self) -> bool {
        self.lanes > 1 && self.lane_step == 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    pub size: usize,
    pub stride: usize,
}

/// Maps an array's indices, or a set's possible members, to offsets. A tuple or record has an axis for each part, and
/// any other type has one axis. The offset is the sum of each part's ordinal times its stride.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    pub axes: Vec<Axis>,
    /// More than the number of indices if rows are padded.
    pub extent: usize,
}

impl Grid {
    /// The grid without padding for an index type that has a count.
    pub fn dense(index: &Type) -> Grid {
        let sizes: Vec<usize> = match index.parts() {
            Some(parts) if index.size() > 0 && !parts.is_empty() => parts.iter().map(Type::size).collect(),
            _ => vec![index.size()],
        };
        let axis = |axis: usize| Axis { size: sizes[axis], stride: sizes[axis + 1..].iter().product() };
        Grid { axes: (0..sizes.len()).map(axis).collect(), extent: index.size() }
    }

    /// The offset of the index with this ordinal.
    pub fn offset(&self, mut ordinal: usize) -> usize {
        if self.axes.len() == 1 {
            return ordinal;
        }
        self.axes.iter().rev().fold(0, |place, axis| {
            let step = ordinal % axis.size;
            ordinal /= axis.size;
            place + step * axis.stride
        })
    }

    /// The number of indices.
    pub fn size(&self) -> usize {
        self.axes.iter().map(|axis| axis.size).product()
    }
}

/// How a value of some type is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A truth value, an integer, a member of an enumeration, or an optional one of those.
    Scalar(Bits),
    /// Any other optional value: one bit that says that it is there, and the value.
    Optional(Bits, Box<Slot>),
    Parts(Vec<Slot>),
    Array(Grid, Box<Slot>),
    /// One bit for each possible member.
    Set(Grid, Bits),
    /// The length, the capacity, which is also the extent, and the elements.
    List(Bits, usize, Box<Slot>),
}

impl Slot {
    /// Sets every bit of a state that the slot of a whole variable uses.
    pub(crate) fn mark(&self, mask: &mut [u64]) {
        for (bits, grids) in self.scalars().into_iter().filter(|(bits, _)| bits.width > 0) {
            each_lane(&grids, 0, &mut |lane| {
                (0..bits.width).for_each(|bit| write_bit(mask, bits.address(lane, bit), true));
            });
        }
    }

    /// Each scalar, with the grids of the containers around it, outermost first. A list's grid has one axis.
    pub fn scalars(&self) -> Vec<(Bits, Vec<Grid>)> {
        let under = |grid: Grid, mut scalars: Vec<(Bits, Vec<Grid>)>| {
            scalars.iter_mut().for_each(|(_, grids)| grids.insert(0, grid.clone()));
            scalars
        };
        match self {
            Slot::Scalar(bits) => vec![(*bits, Vec::new())],
            Slot::Optional(present, inner) => [vec![(*present, Vec::new())], inner.scalars()].concat(),
            Slot::Parts(parts) => parts.iter().flat_map(Slot::scalars).collect(),
            Slot::Array(grid, element) => under(grid.clone(), element.scalars()),
            Slot::Set(grid, members) => vec![(*members, vec![grid.clone()])],
            Slot::List(length, capacity, element) => {
                let grid = Grid { axes: vec![Axis { size: *capacity, stride: 1 }], extent: *capacity };
                [vec![(*length, Vec::new())], under(grid, element.scalars())].concat()
            }
        }
    }
}

impl Layout {
    /// Pads rows and aligns planes, as far as that needs no more words than the densest layout. The types must be
    /// finite. A lone scalar starts at bit 0.
    pub fn new(variables: &[Variable]) -> Result<Layout, Diagnostic> {
        let dense = Allocator::default().lay_out(variables)?;
        let roomy = [(true, true), (false, true)].into_iter().find_map(|(pad, align)| {
            let layout = Allocator { pad, align, ..Allocator::default() }.lay_out(variables).ok()?;
            (layout.1 <= dense.1).then_some(layout)
        });
        let (slots, words) = roomy.unwrap_or(dense);
        let mut used_bits = vec![0; words];
        slots.iter().for_each(|slot| slot.mark(&mut used_bits));
        Ok(Layout { slots, used_bits })
    }

    /// Adds a last word that belongs to no variable, and that may set these bits.
    pub(crate) fn add_word(&mut self, used_bits: u64) {
        self.used_bits.push(used_bits);
    }

    pub fn slot(&self, variable: VariableId) -> &Slot {
        &self.slots[variable.0]
    }

    pub fn words(&self) -> usize {
        self.used_bits.len()
    }

    pub fn used_bits(&self) -> &[u64] {
        &self.used_bits
    }
}

fn each_lane(grids: &[Grid], lane: usize, visit: &mut impl FnMut(usize)) {
    let Some((grid, inner)) = grids.split_first() else { return visit(lane) };
    for ordinal in 0..grid.size() {
        each_lane(inner, lane * grid.extent + grid.offset(ordinal), visit);
    }
}

#[derive(Default)]
struct Allocator {
    /// Leave a spare bit after each row of a board, so that a shift off its edge reads 0.
    pad: bool,
    /// Start a new word where an item would otherwise straddle two.
    align: bool,
    end: usize,
    /// The unused ends of words, as start and length.
    gaps: Vec<(usize, usize)>,
}

/// Gaps are searched in turn, so only this many are kept.
const MAX_GAPS: usize = 16;

impl Allocator {
    fn lay_out(mut self, variables: &[Variable]) -> Result<(Vec<Slot>, usize), Diagnostic> {
        // Scalars go last, so that they fill the gaps that boards leave rather than push boards across words.
        let mut order: Vec<(usize, &Variable)> = variables.iter().enumerate().collect();
        order.sort_by_key(|(_, variable)| variable.ty.required().element().is_none());
        let mut slots = vec![Slot::Parts(Vec::new()); variables.len()];
        for (id, variable) in order {
            slots[id] = self.slot(&variable.ty, 1, false).ok_or_else(|| {
                let message =
                    format!("`{}` takes the state past the size limit of {MAX_STATE_BITS} bits", variable.name);
                Diagnostic::limit(message).at(variable.span)
            })?;
        }
        Ok((slots, self.end.div_ceil(64).max(1)))
    }

    fn slot(&mut self, ty: &Type, lanes: usize, on_board: bool) -> Option<Slot> {
        let within = |extent: usize| lanes.checked_mul(extent).filter(|lanes| *lanes <= MAX_STATE_BITS);
        Some(match ty {
            _ if ty.required().interval().is_some() => {
                let planar_up_to = if on_board || !matches!(ty.required(), Type::Int(_)) { 4 } else { 2 };
                Slot::Scalar(self.bits(ty.count()?, lanes, planar_up_to)?)
            }
            Type::Optional(inner) => Slot::Optional(self.bits(2, lanes, 1)?, self.slot(inner, lanes, on_board)?.into()),
            Type::Array(index, element) => {
                let grid = self.grid(index, lanes)?;
                let element = self.slot(element, within(grid.extent)?, on_board || grid.axes.len() > 1 || lanes > 1)?;
                Slot::Array(grid, element.into())
            }
            Type::Set(element) => {
                let grid = self.grid(element, lanes)?;
                let members = self.bits(2, within(grid.extent)?, 1)?;
                Slot::Set(grid, members)
            }
            Type::List(element, Some(capacity)) => {
                let length = self.bits(*capacity as u64 + 1, lanes, 1)?;
                Slot::List(length, *capacity, self.slot(element, within(*capacity)?, false)?.into())
            }
            _ => Slot::Parts(ty.parts()?.iter().map(|part| self.slot(part, lanes, on_board)).collect::<Option<_>>()?),
        })
    }

    fn grid(&self, index: &Type, lanes: usize) -> Option<Grid> {
        let count = usize::try_from(index.count()?).ok().filter(|count| *count <= MAX_STATE_BITS)?;
        let dense = Grid::dense(index);
        let [rows, columns] = dense.axes[..] else { return Some(dense) };
        if !self.pad || lanes != 1 || (count + rows.size).div_ceil(64) != count.div_ceil(64) {
            return Some(dense);
        }
        Some(Grid { axes: vec![Axis { stride: columns.size + 1, ..rows }, columns], extent: count + rows.size })
    }

    /// Allocates a scalar with so many codes: in bit planes if a code has at most `planar_up_to` bits, and otherwise in
    /// fields.
    fn bits(&mut self, codes: u64, lanes: usize, planar_up_to: usize) -> Option<Bits> {
        let width = (64 - codes.saturating_sub(1).leading_zeros()) as usize;
        if lanes == 1 || width == 0 || width > planar_up_to {
            return Some(Bits {
                offset: self.take(width.checked_mul(lanes)?)?,
                width,
                lanes,
                lane_step: width,
                bit_step: 1,
            });
        }
        let bit_step = if self.align && width * lanes > 64 { aligned_size(lanes) } else { lanes };
        Some(Bits { offset: self.take((width - 1) * bit_step + lanes)?, width, lanes, lane_step: 1, bit_step })
    }

    /// Allocates so many bits, and gives the address of the first.
    fn take(&mut self, length: usize) -> Option<usize> {
        if length == 0 {
            return Some(0);
        }
        if let Some((start, room)) = self.gaps.iter_mut().find(|(_, room)| *room >= length) {
            *room -= length;
            *start += length;
            return Some(*start - length);
        }
        let room = self.end.next_multiple_of(64) - self.end;
        if self.align && length > room {
            self.gaps.push((self.end, room));
            self.gaps.sort_by_key(|(_, room)| std::cmp::Reverse(*room));
            self.gaps.truncate(MAX_GAPS);
            self.end += room;
        }
        self.end = self.end.checked_add(length)?;
        (self.end <= MAX_STATE_BITS).then_some(self.end - length)
    }
}

/// The distance between planes that keeps each within the fewest words.
fn aligned_size(lanes: usize) -> usize {
    if lanes < 64 { lanes.next_power_of_two() } else { lanes.next_multiple_of(64) }
}
