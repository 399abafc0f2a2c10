//! Finds the n-th set bit of a word. Cranelift has no `pdep`, so compiled code calls one of these.

/// Takes a mask and a rank below its number of set bits, and gives that set bit alone. Only the rank's
/// lowest six bits count.
pub type Selector = unsafe extern "C" fn(u64, u64) -> u64;

/// The quickest selector that this processor can run.
pub fn selector() -> Selector {
    #[cfg(target_arch = "x86_64")]
    if std::arch::is_x86_feature_detected!("bmi2") {
        return by_deposit;
    }
    by_halving
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "bmi2")]
unsafe extern "C" fn by_deposit(mask: u64, rank: u64) -> u64 {
    std::arch::x86_64::_pdep_u64(1 << (rank & 63), mask)
}

extern "C" fn by_halving(mask: u64, rank: u64) -> u64 {
    let mut rank = rank & 63;
    let mut lane = 0;
    for width in [32, 16, 8, 4, 2, 1] {
        let below = u64::from((mask >> lane & ((1 << width) - 1)).count_ones());
        let is_above = u64::from(rank >= below);
        rank -= is_above * below;
        lane += is_above * width;
    }
    1 << lane
}

#[cfg(test)]
mod tests {
    use ludex_game::Random;
    use pretty_assertions::assert_eq;

    use super::{by_halving, selector};

    #[test]
    fn both_selectors_find_each_set_bit_in_order() {
        let mut random = Random(1);
        for mask in (0..200).map(|_| random.word() & random.word()).chain([u64::MAX, 1, 1 << 63]) {
            for (rank, lane) in (0..).zip((0..64).filter(|lane| mask >> lane & 1 == 1)) {
                assert_eq!(by_halving(mask, rank + 64 * lane), 1 << lane);
                // SAFETY: `selector` offers only what this processor can run.
                assert_eq!(unsafe { selector()(mask, rank + 64 * lane) }, 1 << lane);
            }
        }
    }
}
