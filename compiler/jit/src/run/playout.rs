//! Random plays. Unless they use [`Runner::draw`], they take the same random numbers as
//! [`ludex_game::play_out_by_steps`] and so make the same choices.

use ludex_game::{Limits, MAX_PLAYOUT_LENGTH, PlayerSet, Random, Rational, Takings, Tally, Turn};
use ludex_ir::Rules;

use super::workspace::MoveList;
use super::{Drawing, Runner};

/// The buffers of a run of plays.
pub struct PlayoutBuffers {
    /// Whether moves are drawn without being listed, where they can be.
    draws: bool,
    state: Vec<u64>,
    next: Vec<u64>,
    step: [u64; PlayerSet::CAPACITY],
    payoffs: [[i64; 2]; PlayerSet::CAPACITY],
    takings: Takings,
}

impl PlayoutBuffers {
    pub fn new(rules: &Rules, draws: bool) -> PlayoutBuffers {
        let words = rules.layout.words();
        let takings = Takings::new(rules.players.members.len(), rules.discount.as_ref().unwrap_or(&Rational::ONE));
        PlayoutBuffers {
            draws,
            takings,
            state: vec![0; words],
            next: vec![0; words],
            step: [0; _],
            payoffs: [[0; 2]; _],
        }
    }
}

pub fn rational([numerator, denominator]: [i64; 2]) -> Rational {
    if denominator == 1 { numerator.into() } else { Rational::from_parts_signed(numerator.into(), denominator.into()) }
}

/// The nearest float, which one division gives if both of its operands are exact.
fn float(fraction: [i64; 2]) -> f64 {
    match fraction.iter().all(|part| part.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS) {
        true => fraction[0] as f64 / fraction[1] as f64,
        false => rational(fraction).to_f64().value(),
    }
}

impl Runner<'_> {
    /// Adds one play to the tally, which it leaves alone if it bails out. `EARNS` says whether the game has earnings.
    #[inline]
    pub fn play_out<const EARNS: bool>(
        &mut self,
        from: &[u64],
        (moves, playout): (&mut MoveList, &mut PlayoutBuffers),
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Option<()> {
        let mut state = &mut playout.state[..];
        let mut next = &mut playout.next[..];
        state.copy_from_slice(&from[..next.len()]);
        if EARNS {
            playout.takings.clear();
        }
        for steps in 0..MAX_PLAYOUT_LENGTH {
            limits.check().ok()?;
            let mut ahead = random.clone();
            if playout.draws && self.begin().draw(state, next, moves, &mut Drawing::new(ahead.word()))? {
                *random = ahead;
                self.record_position(state, next)?;
                std::mem::swap(&mut state, &mut next);
                continue;
            }
            let turn = self.begin().turn_and_moves(state, moves)?;
            if let Turn::Player(_) = turn {
                // A number that has led to illegal candidates must not choose among the listed moves too.
                *random = ahead;
            }
            if EARNS && (turn == Turn::End || !playout.takings.reach(turn)) {
                if turn == Turn::End {
                    let players = tally.payoffs.len();
                    self.pay(state, &mut playout.payoffs, players, |player, paid| playout.takings.add(player, paid))?;
                }
                tally.add_takings(&playout.takings, turn == Turn::End);
                tally.steps += steps;
                return Some(());
            }
            match turn {
                Turn::End => {
                    let players = tally.payoffs.len();
                    self.pay(state, &mut playout.payoffs, players, |player, paid| tally.payoffs[player] += paid)?;
                    tally.steps += steps;
                    return Some(());
                }
                Turn::Chance => playout.step[0] = self.choose_by_weight(state, moves.as_slice(), random)?,
                Turn::Player(_) => playout.step[0] = *random.pick(moves.as_slice()),
                Turn::Players(players) => {
                    playout
                        .step
                        .iter_mut()
                        .zip(moves.of_each(players))
                        .for_each(|(made, own)| *made = *random.pick(own));
                }
            }
            if EARNS {
                let earned = self.earning(|runner| runner.make(state, turn, &playout.step, next))?;
                earned.iter().for_each(|(player, amount)| playout.takings.add(*player, float(*amount)));
            } else {
                self.make(state, turn, &playout.step, next)?;
            }
            self.record_position(state, next)?;
            std::mem::swap(&mut state, &mut next);
        }
        None
    }

    fn choose_by_weight(&mut self, state: &[u64], moves: &[u64], random: &mut Random) -> Option<u64> {
        let mut chosen = moves[0];
        let mut total = 0.0;
        for candidate in moves {
            let weight =
                if self.routines.dispatch().has_weights { float(self.weight(state, *candidate)?) } else { 1.0 };
            total += weight;
            chosen = std::hint::select_unpredictable(random.fraction() * total < weight, *candidate, chosen);
        }
        Some(chosen)
    }

    /// Passes each player's payoff at an end to `add`, unless it bails out.
    fn pay(
        &mut self,
        end: &[u64],
        payoffs: &mut [[i64; 2]; PlayerSet::CAPACITY],
        players: usize,
        mut add: impl FnMut(usize, f64),
    ) -> Option<()> {
        if self.routines.rules.payoffs.is_none() {
            let winners = self.winners(end)?;
            (0..players).for_each(|player| add(player, f64::from(winners.payoff(player))));
        } else {
            self.payoffs(end, payoffs)?;
            (0..players).for_each(|player| add(player, float(payoffs[player])));
        }
        Some(())
    }
}
