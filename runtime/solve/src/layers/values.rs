//! How the value of a position is stored, and how it follows from those of its successors.

use dashu_base::{Sign, UnsignedAbs};
use dashu_int::{IBig, UBig};
use ludex_game::{Actor, Game, Info, Player, PlayerSet, Rational, Result, Scoring, Steps, Turn};

use serde::{Deserialize, Serialize};

use crate::layers::tables::block::{push_record, push_varint, record_bytes, take_varint};
use crate::layers::tables::table::{SortedTable, TableCursor};
use crate::layers::{inconsistent, verdict};
use crate::{Answer, Method, Ties, payoffs_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Coding {
    /// A number: the distance above one bit for each player, which is set for a winner.
    Winners,
    /// A record: the distance, and then each player's payoff as a fraction.
    Payoffs,
}

/// What best play gives from a position.
#[derive(Clone, Debug, PartialEq)]
pub struct PositionValue {
    pub payoffs: Vec<Rational>,
    pub distance: u64,
}

impl Coding {
    pub(super) fn for_game(info: &Info, ties: Ties) -> Coding {
        let is_certain = info.scoring == Scoring::Winners && !info.chance;
        let is_short = is_certain && info.players.len() <= verdict::MOST_PLAYERS && ties != Ties::First;
        if is_short { Coding::Winners } else { Coding::Payoffs }
    }

    /// The value of a key, if these tables have it.
    pub fn look_up(self, tables: &[SortedTable], key: &[u64], players: usize) -> Result<Option<PositionValue>> {
        self.find_encoded(tables, key, players)?.map(|encoded| self.decode(&encoded, players)).transpose()
    }

    /// The value of a key as processes send it: a verdict, or a record.
    pub(super) fn find_encoded(self, tables: &[SortedTable], key: &[u64], players: usize) -> Result<Option<Vec<u32>>> {
        let mut cursor = TableCursor::new(tables);
        let Some((entries, value)) = cursor.seek(key)? else { return Ok(None) };
        match (self, entries.records.is_empty()) {
            (Coding::Winners, true) => Ok(Some(vec![unpack(value, players)])),
            (Coding::Payoffs, false) => Ok(Some(entries.record(value).to_vec())),
            _ => Err(inconsistent()),
        }
    }

    pub(super) fn decode(self, encoded: &[u32], players: usize) -> Result<PositionValue> {
        Ok(match self {
            Coding::Winners => PositionValue {
                payoffs: payoffs_of(verdict::winners(encoded[0]), players),
                distance: verdict::distance(encoded[0]).into(),
            },
            Coding::Payoffs => {
                let (distance, bytes) = split(encoded)?;
                let mut payoffs = vec![Rational::ZERO; players];
                read_payoffs(bytes, &mut payoffs)?;
                PositionValue { payoffs, distance }
            }
        })
    }
}

/// The value and the best moves of a position, given the values of it and its successors.
pub fn answer_from(
    game: &dyn Game,
    position: &[u64],
    mut value_of: impl FnMut(&[u64]) -> Result<PositionValue>,
) -> Result<Answer> {
    let PositionValue { payoffs, distance } = value_of(position)?;
    let mut steps = Steps::default();
    let mut best = Vec::new();
    game.steps(position, &mut steps)?;
    if let Turn::Player(mover) = steps.turn {
        for (step, successor) in steps.iter() {
            if value_of(successor)?.payoffs[mover] == payoffs[mover] {
                best.push(step[0]);
            }
        }
    }
    let has_chance = game.info().chance;
    let method = if has_chance { Method::Expectation } else { Method::Retrograde };
    Ok(Answer { value: payoffs, best, method, positions: None, distance: Some(distance).filter(|_| !has_chance) })
}

/// A verdict as [`Coding::Winners`] stores it.
#[inline(always)]
pub(crate) fn pack(verdict: u32, players: usize) -> u64 {
    u64::from(verdict::distance(verdict)) << players | verdict::winners(verdict).0
}

#[inline(always)]
pub(crate) fn unpack(value: u64, players: usize) -> u32 {
    verdict::of(PlayerSet(value & ((1 << players) - 1)), (value >> players) as u32 & verdict::LONGEST)
}

/// The distance, and the bytes of the payoffs, which are equal just if the payoffs are.
fn split(record: &[u32]) -> Result<(u64, &[u8])> {
    let mut bytes = record_bytes(record);
    Ok((take_varint(&mut bytes).ok_or_else(inconsistent)?, bytes))
}

fn write_payoffs(payoffs: &[Rational], bytes: &mut Vec<u8>) {
    for payoff in payoffs {
        let numerator = payoff.numerator().unsigned_abs().to_le_bytes();
        push_varint((numerator.len() as u64) << 1 | u64::from(payoff.sign() == Sign::Negative), bytes);
        bytes.extend_from_slice(&numerator);
        let denominator = if payoff.is_int() { Box::default() } else { payoff.denominator().to_le_bytes() };
        push_varint(denominator.len() as u64, bytes);
        bytes.extend_from_slice(&denominator);
    }
}

fn read_payoffs(mut bytes: &[u8], payoffs: &mut [Rational]) -> Result<()> {
    let mut next = || {
        let heading = take_varint(&mut bytes)?;
        let size = UBig::from_le_bytes(bytes.split_off(..usize::try_from(heading >> 1).ok()?)?);
        let numerator = IBig::from_parts(Sign::from(heading & 1 == 1), size);
        match take_varint(&mut bytes)? {
            0 => Some(numerator.into()),
            length => Some(UBig::from_le_bytes(bytes.split_off(..usize::try_from(length).ok()?)?))
                .filter(|denominator| !denominator.is_zero())
                .map(|denominator| Rational::from_parts(numerator, denominator)),
        }
    };
    payoffs.iter_mut().try_for_each(|payoff| next().map(|read| *payoff = read)).ok_or_else(inconsistent)
}

/// Works out records, with buffers that are used again.
pub(crate) struct RecordBuilder<'a> {
    game: &'a dyn Game,
    ties: Ties,
    best: Vec<Rational>,
    other: Vec<Rational>,
    bytes: Vec<u8>,
}

impl<'a> RecordBuilder<'a> {
    pub fn new(game: &'a dyn Game, ties: Ties) -> RecordBuilder<'a> {
        let zeros = vec![Rational::ZERO; game.info().players.len()];
        RecordBuilder { game, ties, best: zeros.clone(), other: zeros, bytes: Vec::new() }
    }

    /// Appends the record of a position. The options must be in the language's order if chance or ties depend on it.
    pub fn append_record(
        &mut self,
        state: &[u64],
        turn: Turn,
        options: &[&[u32]],
        records: &mut Vec<u32>,
    ) -> Result<()> {
        self.bytes.clear();
        if let Turn::Player(mover) = turn {
            self.choose(mover, options)?;
        } else {
            let distance = match turn {
                Turn::Chance => self.average(state, options)?,
                _ => self.game.payoffs(state, &mut self.best).map(|()| 0)?,
            };
            push_varint(distance, &mut self.bytes);
            write_payoffs(&self.best, &mut self.bytes);
        }
        push_record(&self.bytes, records);
        Ok(())
    }

    fn choose(&mut self, mover: Player, options: &[&[u32]]) -> Result<()> {
        let (distance, mut best) = split(options[0])?;
        let (mut least, mut most) = (distance, distance);
        read_payoffs(best, &mut self.best)?;
        for option in &options[1..] {
            let (distance, payoffs) = split(option)?;
            if payoffs == best {
                (least, most) = (least.min(distance), most.max(distance));
                continue;
            }
            read_payoffs(payoffs, &mut self.other)?;
            let is_better = match self.ties {
                Ties::First => self.other[mover] > self.best[mover],
                ties => ties.compare(mover, &self.other, &self.best).is_gt(),
            };
            if is_better {
                std::mem::swap(&mut self.best, &mut self.other);
                (best, least, most) = (payoffs, distance, distance);
            }
        }
        let distance = if self.ties.delays(mover, &self.best) { most } else { least };
        push_varint(distance.saturating_add(1), &mut self.bytes);
        self.bytes.extend_from_slice(best);
        Ok(())
    }

    /// Leaves the expected payoffs in `best`, and gives the shortest distance.
    fn average(&mut self, state: &[u64], options: &[&[u32]]) -> Result<u64> {
        let mut moves = Vec::new();
        let mut total = Rational::ZERO;
        let mut least = u64::MAX;
        self.game.moves(state, Actor::Chance, &mut moves)?;
        self.best.fill(Rational::ZERO);
        for (made, option) in moves.into_iter().zip(options) {
            let weight = self.game.weight(state, made)?;
            let (distance, payoffs) = split(option)?;
            if !weight.is_zero() {
                read_payoffs(payoffs, &mut self.other)?;
                self.best.iter_mut().zip(&self.other).for_each(|(sum, payoff)| *sum += &weight * payoff);
                (total, least) = (total + weight, least.min(distance));
            }
        }
        self.best.iter_mut().filter(|sum| !sum.is_zero()).for_each(|sum| *sum /= &total);
        Ok(least.saturating_add(1))
    }
}
