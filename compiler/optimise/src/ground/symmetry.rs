//! Tries the reflections and rotations of a game's board, and keeps those under which its circuit is unchanged.

use ludex_game::{Rational, Symmetry};
use ludex_ir::{Bits, Grid, Rules, VariableId, read_bit};
use rustc_hash::FxHashMap;

use super::{Action, ActionList, GroundGame};
use crate::circuit::{Bit, Circuit, Gate, Number, Rewriter};

/// A symmetry of a rectangle: its axes are swapped, and then each is reversed or not.
#[derive(Clone, Copy)]
struct Isometry {
    swap: bool,
    reverse: [bool; 2],
}

/// A scalar of the state, with the size and stride in lanes of each axis that it lies under.
struct ScalarAxes {
    bits: Bits,
    axes: Vec<(usize, usize)>,
}

impl GroundGame {
    pub fn symmetries(&mut self) -> Vec<Symmetry> {
        let scalars = scalars(&self.rules);
        let Some(board) = board(&scalars) else { return Vec::new() };
        let payoffs = self.variants.iter().map(|variant| variant.ending.payoffs.clone());
        let Some(payoffs) = payoffs.collect::<Option<Vec<_>>>() else { return Vec::new() };
        let identity: Vec<u32> = (0..64 * self.rules.layout.words() as u32).collect();
        let mut proved: Vec<Vec<u32>> = Vec::new();
        for code in 1..if board[0] == board[1] { 8 } else { 4 } {
            let isometry = Isometry { swap: code & 4 != 0, reverse: [code & 1 != 0, code & 2 != 0] };
            // On a square board a one-dimensional array may run along either axis.
            for along in [0, 1] {
                let mut targets = identity.clone();
                scalars.iter().for_each(|scalar| scalar.permute(board, isometry, along, &mut targets));
                if targets != identity
                    && !proved.contains(&targets)
                    && self.is_invariant_under(&targets, &payoffs.concat())
                {
                    proved.push(targets);
                }
            }
        }
        close_under_composition(&mut proved, &identity);
        proved.into_iter().map(|targets| Symmetry { targets }).collect()
    }

    /// Whether moving the bit at each address to its target leaves the rules unchanged.
    fn is_invariant_under(&mut self, targets: &[u32], payoffs: &[Number]) -> bool {
        // The start must be symmetric too. Then the image of a reachable state is reachable, and obeys the same
        // invariants.
        let is_set = |address: usize| read_bit(&self.rules.start, address);
        if targets.iter().enumerate().any(|(address, target)| is_set(address) != is_set(*target as usize)) {
            return false;
        }
        let circuit = &mut self.circuit;
        let mut mirror = Rewriter::new(|circuit: &mut Circuit, gate| match *circuit.gate(gate) {
            Gate::Input(address) => Some(circuit.input(targets[address] as usize)),
            _ => None,
        });
        let mut conditions = vec![self.turn_fault];
        for variant in &self.variants {
            conditions.extend([variant.when, variant.over, variant.over_fault, variant.ending.fault]);
            conditions.extend(&variant.ending.winners);
            conditions.extend([&variant.chance, &variant.moves].map(|list| circuit.or(list.faults.iter().copied())));
        }
        if conditions.iter().any(|bit| mirror.bit(circuit, *bit) != *bit)
            || payoffs.iter().any(|payoff| mirror.number(circuit, *payoff) != *payoff)
        {
            return false;
        }
        let mut is_kept = |list: &ActionList| {
            let mut surplus = FxHashMap::<ActionKey, isize>::default();
            for action in &list.actions {
                *surplus.entry(action_key(action, |bit| bit, |address| address)).or_default() += 1;
                let image = action_key(action, |bit| mirror.bit(circuit, bit), |address| targets[address] as usize);
                *surplus.entry(image).or_default() -= 1;
            }
            list.actions.iter().all(|action| action.weight.is_some()) && surplus.values().all(|count| *count == 0)
        };
        self.variants.iter().all(|variant| is_kept(&variant.chance) && is_kept(&variant.moves))
    }
}

/// All of an action but its move, so that an action can be matched with its mirror image.
type ActionKey = ([Bit; 3], [Vec<(usize, Bit)>; 2], Option<Rational>);

fn action_key(action: &Action, mut bit: impl FnMut(Bit) -> Bit, address: impl Fn(usize) -> usize) -> ActionKey {
    let writes = [&action.writes, action.later_writes()].map(|writes| {
        let mut writes: Vec<_> = writes.iter().map(|write| (address(write.0), bit(write.1))).collect();
        writes.sort_unstable();
        writes
    });
    let later_fault = action.epilogue.as_ref().map_or(Bit::FALSE, |epilogue| epilogue.fault);
    ([action.guard, action.fault, later_fault].map(bit), writes, action.weight.clone())
}

fn scalars(rules: &Rules) -> Vec<ScalarAxes> {
    let scalar = |(bits, grids): (Bits, Vec<Grid>)| {
        let mut axes = Vec::new();
        let mut inner = 1;
        for grid in grids.iter().rev() {
            axes.extend(grid.axes.iter().rev().map(|axis| (axis.size, axis.stride * inner)));
            inner *= grid.extent;
        }
        axes.reverse();
        ScalarAxes { bits, axes }
    };
    (0..rules.variables.len()).flat_map(|id| rules.layout.slot(VariableId(id)).scalars()).map(scalar).collect()
}

/// The sizes of the two neighbouring axes with the most cells, or else of the longest axis and 1.
fn board(scalars: &[ScalarAxes]) -> Option<[usize; 2]> {
    let pairs = scalars.iter().flat_map(|scalar| scalar.axes.windows(2).map(|pair| [pair[0].0, pair[1].0]));
    let lines = scalars.iter().flat_map(|scalar| scalar.axes.iter().map(|axis| [axis.0, 1]));
    lines.chain(pairs).max_by_key(|[width, height]| width * height)
}

impl ScalarAxes {
    /// Writes the targets of this scalar's bits under an isometry of the board. An array with one axis, such as the
    /// heights of columns, follows the board's axis `along` if it is as long, and otherwise the other axis.
    fn permute(&self, board: [usize; 2], isometry: Isometry, along: usize, targets: &mut [u32]) {
        let sizes: Vec<usize> = self.axes.iter().map(|axis| axis.0).collect();
        let whole = sizes.windows(2).rposition(|pair| pair == board);
        let line = [along, 1 - along]
            .into_iter()
            .find_map(|axis| Some((sizes.iter().rposition(|size| *size == board[axis])?, axis)));
        for cell in 0..sizes.iter().product() {
            let mut rest: usize = cell;
            let mut coordinates: Vec<usize> = sizes.iter().map(|size| (rest % size, rest /= size).0).collect();
            let lane = |coordinates: &[usize]| coordinates.iter().zip(&self.axes).map(|(at, axis)| at * axis.1).sum();
            let from = lane(&coordinates);
            let reversed = match (whole, line) {
                (Some(first), _) => {
                    coordinates.swap(first, first + usize::from(isometry.swap));
                    vec![(first, 0), (first + 1, 1)]
                }
                (None, line) => Vec::from_iter(line),
            };
            for (at, _) in reversed.into_iter().filter(|(_, axis)| isometry.reverse[*axis]) {
                coordinates[at] = sizes[at] - 1 - coordinates[at];
            }
            for bit in 0..self.bits.width {
                targets[self.bits.address(from, bit)] = self.bits.address(lane(&coordinates), bit) as u32;
            }
        }
    }
}

fn close_under_composition(group: &mut Vec<Vec<u32>>, identity: &[u32]) {
    let mut done = 0;
    while done < group.len() {
        for other in 0..=done {
            for (a, b) in [(done, other), (other, done)] {
                let product: Vec<u32> = group[a].iter().map(|bit| group[b][*bit as usize]).collect();
                if product != identity && !group.contains(&product) {
                    group.push(product);
                }
            }
        }
        done += 1;
    }
}
