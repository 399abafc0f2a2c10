//! Verdicts: the value of a position in a game that is scored by its winners, in one `u32`. The top byte is the set of
//! winners under best play, and the rest is the distance to the end.

use ludex_game::{Player, PlayerSet, StepSummary};

use crate::Ties;
use crate::ties::payoffs_of;

pub const MOST_PLAYERS: usize = 7;
pub const LONGEST: u32 = (1 << DISTANCE_BITS) - 1;
const DISTANCE_BITS: u32 = 24;

#[inline]
pub fn of(winners: PlayerSet, distance: u32) -> u32 {
    (winners.0 as u32) << DISTANCE_BITS | distance
}

#[inline]
pub fn winners(verdict: u32) -> PlayerSet {
    PlayerSet(u64::from(verdict >> DISTANCE_BITS))
}

#[inline]
pub fn distance(verdict: u32) -> u32 {
    verdict & LONGEST
}

/// One mover's order of verdicts, indexed by the set of winners. An entry XORed with the distance is a number that she
/// maximises: its top byte is her rank of those winners, and the rest inverts the distance if she wants to end soon.
type Preference = [u32; 256];

fn preference(mover: Player, players: usize, ties: Ties) -> Preference {
    let mut outcomes: Vec<_> =
        (0..1 << players).map(|set| (set as usize, payoffs_of(PlayerSet(set), players))).collect();
    outcomes.sort_by(|left, right| ties.compare(mover, &left.1, &right.1));
    let mut preference = [u32::MAX; 256];
    for (rank, (set, payoffs)) in outcomes.iter().enumerate() {
        preference[*set] = (rank as u32) << DISTANCE_BITS | if ties.delays(mover, payoffs) { 0 } else { LONGEST };
    }
    preference
}

/// Chooses between verdicts as each player would.
pub struct VerdictChooser(Vec<Preference>);

impl VerdictChooser {
    pub fn new(players: usize, ties: Ties) -> VerdictChooser {
        VerdictChooser((0..players).map(|mover| preference(mover, players, ties)).collect())
    }

    /// Writes the verdict on each position, given those on the successors of them all.
    pub fn choose(&self, summaries: &[StepSummary], mut later: &[u32], verdicts: &mut [u32]) {
        for (summary, verdict) in summaries.iter().zip(verdicts) {
            let (options, rest) = later.split_at(summary.steps as usize);
            let mut best = 0;
            for &option in options {
                let preference = self.0[summary.players.trailing_zeros() as usize][(option >> DISTANCE_BITS) as usize];
                best = (u64::from(preference ^ distance(option)) << 32 | u64::from(option)).max(best);
            }
            *verdict = if options.is_empty() { of(summary.winners(), 0) } else { best as u32 + 1 };
            later = rest;
        }
    }
}
