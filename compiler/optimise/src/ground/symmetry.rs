//! Tries the reflections and rotations of a game's board, and keeps those under which its circuit is unchanged.

use ludex_game::{Rational, Symmetry};
use ludex_ir::{ScalarAxes, read_bit};
use rustc_hash::FxHashMap;

use super::{Action, ActionList, GroundGame};
use crate::circuit::{Bit, Circuit, Gate, Number, Rewriter};

/// A symmetry of a rectangle: its axes are swapped, and then each is reversed or not.
#[derive(Clone, Copy)]
struct Isometry {
    swap: bool,
    reverse: [bool; 2],
}

impl GroundGame {
    pub fn symmetries(&mut self) -> Vec<Symmetry> {
        let scalars = self.rules.scalar_axes();
        let Some(board) = ScalarAxes::board_sizes(&scalars).filter(|_| !self.is_partial()) else { return Vec::new() };
        let payoffs = self.variants.iter().map(|variant| variant.ending.payoffs.clone());
        let Some(payoffs) = payoffs.collect::<Option<Vec<_>>>() else { return Vec::new() };
        let identity: Vec<u32> = (0..64 * self.rules.layout.words() as u32).collect();
        let mut proved: Vec<Vec<u32>> = Vec::new();
        for code in 1..if board[0] == board[1] { 8 } else { 4 } {
            let isometry = Isometry { swap: code & 4 != 0, reverse: [code & 1 != 0, code & 2 != 0] };
            // On a square board a one-dimensional array may run along either axis.
            for along in [0, 1] {
                let mut targets = identity.clone();
                scalars.iter().for_each(|scalar| isometry.permute(scalar, board, along, &mut targets));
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

impl Isometry {
    /// Writes the targets of a scalar's bits under this isometry of the board. An array with one axis, such as the
    /// heights of columns, follows the board's axis `along` if it is as long, and otherwise the other axis.
    fn permute(self, scalar: &ScalarAxes, board: [usize; 2], along: usize, targets: &mut [u32]) {
        let ScalarAxes { bits, axes } = scalar;
        let whole = scalar.first_board_axis(board);
        let line = [along, 1 - along]
            .into_iter()
            .find_map(|axis| Some((axes.iter().rposition(|own| own.size == board[axis])?, axis)));
        for mut coordinates in scalar.occurrences() {
            let from = scalar.lane(&coordinates);
            let reversed = match (whole, line) {
                (Some(first), _) => {
                    coordinates.swap(first, first + usize::from(self.swap));
                    vec![(first, 0), (first + 1, 1)]
                }
                (None, line) => Vec::from_iter(line),
            };
            for (at, _) in reversed.into_iter().filter(|(_, axis)| self.reverse[*axis]) {
                coordinates[at] = axes[at].size - 1 - coordinates[at];
            }
            for bit in 0..bits.width {
                targets[bits.address(from, bit)] = bits.address(scalar.lane(&coordinates), bit) as u32;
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
