//! Connect Four and Breakthrough written by hand, to set the scale for the benchmarks, which build this file with
//! `rustc -O -C target-cpu=native`. It takes `connect_four N` or `breakthrough N` for playouts, or `positions`.

use std::hint::select_unpredictable;

/// The wyrand generator.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_add(0xa076_1d64_78bd_642f);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0xe703_7ed1_a0b4_28db);
        ((u128::from((product >> 64) as u64 ^ product as u64) * u128::from(bound)) >> 64) as u32
    }
}

#[cfg(target_feature = "bmi2")]
#[expect(unsafe_code, reason = "the instruction is the point of the comparison")]
fn nth_bit(mask: u64, place: u32) -> u64 {
    // SAFETY: this is compiled only for processors that have the instruction.
    unsafe { std::arch::x86_64::_pdep_u64(1 << place, mask) }
}

#[cfg(not(target_feature = "bmi2"))]
fn nth_bit(mask: u64, place: u32) -> u64 {
    bits(mask).nth(place as usize).unwrap_or(0)
}

fn bits(mut mask: u64) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let lowest = mask & mask.wrapping_neg();
        mask ^= lowest;
        (lowest != 0).then_some(lowest)
    })
}

/// Columns of `HEIGHT` cells, each with a spare bit above it.
struct Columns<const WIDTH: u32, const HEIGHT: u32>;

impl<const WIDTH: u32, const HEIGHT: u32> Columns<WIDTH, HEIGHT> {
    const FLOOR: u64 = ((1 << (WIDTH * (HEIGHT + 1))) - 1) / ((1 << (HEIGHT + 1)) - 1);
    const CELLS: u64 = (Self::FLOOR << HEIGHT) - Self::FLOOR;

    fn landings(discs: u64) -> u64 {
        (discs + Self::FLOOR) & Self::CELLS
    }

    fn has_four(own: u64) -> bool {
        let pairs = [1, HEIGHT, HEIGHT + 1, HEIGHT + 2].map(|step| (own & own >> step, step));
        pairs.into_iter().fold(0, |fours, (pairs, step)| fours | pairs & pairs >> (2 * step)) != 0
    }
}

fn connect_four_length(random: &mut Random) -> u64 {
    let mut waiting = 0;
    let mut moved = 0;
    for length in 1..42 {
        let landings = Columns::<7, 6>::landings(waiting | moved);
        (waiting, moved) = (moved, waiting | nth_bit(landings, random.below(landings.count_ones())));
        if Columns::<7, 6>::has_four(moved) {
            return length;
        }
    }
    42
}

/// The board is turned over after each move, so that the mover always goes up.
fn breakthrough_length(random: &mut Random) -> u64 {
    const LEFT_EDGE: u64 = u64::MAX / 0xff;
    let mut own = 0xffff_u64;
    let mut theirs = 0xffff_u64 << 48;
    let mut length = 0;
    loop {
        let targets = [own << 7 & !(LEFT_EDGE << 7) & !own, own << 8 & !own & !theirs, own << 9 & !LEFT_EDGE & !own];
        let [left, ahead, right] = targets.map(u64::count_ones);
        let place = random.below(left + ahead + right);
        let mut mask = targets[0];
        let mut skipped = 0;
        let mut step = 7;
        for (later, before) in [(targets[1], left), (targets[2], left + ahead)] {
            mask = select_unpredictable(place >= before, later, mask);
            skipped = select_unpredictable(place >= before, before, skipped);
            step += u32::from(place >= before);
        }
        let target = nth_bit(mask, place - skipped);
        length += 1;
        if target >> 56 != 0 || theirs == target {
            return length;
        }
        (own, theirs) = ((theirs & !target).swap_bytes(), (own ^ target ^ target >> step).swap_bytes());
    }
}

/// The positions of the 5x5 board, ply by ply. Each is the mover's discs below the other player's.
fn count_positions() -> usize {
    let mut layer = vec![0u64];
    let mut total = 0;
    while !layer.is_empty() {
        total += layer.len();
        let slot_bits = (3 * layer.len()).next_power_of_two().ilog2() + 1;
        let mut table = vec![0u64; 1 << slot_bits];
        let home = |position: u64| (position.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - slot_bits)) as usize;
        let mut children = Vec::new();
        for parents in layer.chunks(32) {
            children.clear();
            for (own, theirs) in parents.iter().map(|position| (position & 0xffff_ffff, position >> 32)) {
                let landings =
                    if Columns::<5, 5>::has_four(theirs) { 0 } else { Columns::<5, 5>::landings(own | theirs) };
                children.extend(bits(landings).map(|disc| (own | disc) << 32 | theirs));
            }
            // Reading all the slots first lets their cache misses overlap.
            std::hint::black_box(children.iter().fold(0, |all, child| all ^ table[home(*child)]));
            for child in &children {
                let mut slot = home(*child);
                while table[slot] != 0 && table[slot] != *child {
                    slot = (slot + 1) & (table.len() - 1);
                }
                table[slot] = *child;
            }
        }
        table.retain(|position| *position != 0);
        layer = table;
    }
    total
}

fn mean_length(count: &str, length: impl Fn(&mut Random) -> u64) -> f64 {
    let mut random = Random(1);
    let count = count.parse().expect("a number of playouts");
    (0..count).map(|_: u32| length(&mut random)).sum::<u64>() as f64 / f64::from(count)
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["connect_four", count] => println!("{}", mean_length(count, connect_four_length)),
        ["breakthrough", count] => println!("{}", mean_length(count, breakthrough_length)),
        ["positions"] => println!("{}", count_positions()),
        _ => println!("`cargo bench --bench ludex` runs this program"),
    }
}
