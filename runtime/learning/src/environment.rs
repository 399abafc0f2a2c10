//! What is fixed for all plays: the numbers of the moves, the shape of an observation, the horizon and the bounds.

use std::sync::OnceLock;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Actor, Game, Ledger, Limits, Move, Rational, Result, Scoring};
use rustc_hash::FxHashMap;

use crate::bulk::Bulk;
use crate::census::{Census, LONG_CENSUS, SHORT_CENSUS};
use crate::observer::Observer;
use crate::{Description, Part};

/// The most actions that players may have, and the most outcomes that chance may.
pub const MAX_ACTIONS: usize = 1 << 20;
/// The horizon of a game whose longest play is not known.
const USUAL_HORIZON: usize = 1000;
/// In such a game, a play is also cut off once chance has moved so many times in a row.
const MAX_DRAWS: usize = 1 << 16;

/// The most steps in a play.
#[derive(Clone, Copy, Debug, Default)]
pub struct Length {
    pub by_players: usize,
    pub by_chance: usize,
    pub in_all: usize,
}

/// Numbers some moves from 0.
#[derive(Default)]
pub struct Numbering {
    pub moves: Vec<Move>,
    numbers: FxHashMap<Move, u32>,
}

pub(crate) struct Numberings {
    pub actions: Numbering,
    pub outcomes: Numbering,
}

impl Numbering {
    fn new(moves: &[Move]) -> Numbering {
        let mut numbering = Numbering::default();
        for made in moves {
            numbering.numbers.entry(*made).or_insert_with(|| {
                numbering.moves.push(*made);
                numbering.moves.len() as u32 - 1
            });
        }
        numbering
    }

    /// The number of a move that play has come to.
    #[inline]
    pub(crate) fn number(&self, legal: Move) -> usize {
        self.numbers[&legal] as usize
    }
}

impl Numberings {
    pub fn of(&self, actor: Actor) -> &Numbering {
        if actor == Actor::Chance { &self.outcomes } else { &self.actions }
    }
}

pub struct Environment {
    pub(crate) description: Description,
    pub(crate) numberings: Numberings,
    pub(crate) observer: Observer,
    pub(crate) limits: Limits,
    pub(crate) bulk: OnceLock<Option<Bulk>>,
    /// A play is cut off where the players would make one step more than this,
    pub horizon: usize,
    /// or chance would make one move more than this in a row.
    pub(crate) max_draws: usize,
    /// `None` if the game is too large to list, or if a position can come round again.
    pub longest: Option<Length>,
    /// Whether the game was small enough to list its positions.
    pub is_listed: bool,
    pub discount: f64,
    /// What a play is worth to a player lies between these.
    pub bounds: [f64; 2],
    /// Up to two sums of the payoffs at an end, if the game is listed and what is earned in a step always sums to 0.
    sums: Option<Vec<Rational>>,
}

impl Environment {
    /// `recall` is the number of steps that an observation shows, in a game in which it shows any.
    pub fn new(
        description: Description,
        horizon: Option<usize>,
        recall: Option<usize>,
        limits: &Limits,
    ) -> Result<Environment> {
        let Description { name, game, .. } = &description;
        if horizon == Some(0) {
            return Err(Diagnostic::error("the horizon must be at least 1").into());
        }
        let census = take_census(&description, limits)?;
        let moves = match (&description.moves, &census) {
            (Ok(moves), _) | (_, Some(Census { moves, .. })) => moves,
            (Err(refusal), None) => return Err(refusal.clone().into()),
        };
        let numberings =
            Numberings { actions: Numbering::new(&moves.of_players), outcomes: Numbering::new(&moves.of_chance) };
        if numberings.actions.moves.is_empty() {
            return Err(
                Diagnostic::error(format!("no player has a move in `{name}`, so there is nothing to learn")).into()
            );
        }
        if numberings.actions.moves.len().max(numberings.outcomes.moves.len()) > MAX_ACTIONS {
            return Err(Diagnostic::limit(format!("`{name}` has more than the limit of {MAX_ACTIONS} actions")).into());
        }
        let longest = census.as_ref().and_then(|census| census.longest);
        let mut environment = Environment {
            observer: Observer::new(&description, &numberings, census.as_ref(), recall)?,
            numberings,
            limits: limits.clone(),
            bulk: OnceLock::new(),
            horizon: horizon.unwrap_or(longest.map_or(USUAL_HORIZON, |longest| longest.by_players.max(1))),
            max_draws: longest.map_or(MAX_DRAWS, |longest| longest.by_chance),
            longest,
            is_listed: census.is_some(),
            discount: Ledger::of(&**game)?.discount().to_f64().value(),
            bounds: description.payoffs,
            sums: census.as_ref().and_then(|census| {
                let mut earned = census.earned_by_players.sums.iter().chain(&census.earned_by_chance.sums);
                earned.all(Rational::is_zero).then(|| census.payoffs.sums.clone())
            }),
            description,
        };
        environment.bounds = environment.find_bounds(census.as_ref());
        Ok(environment)
    }

    fn find_bounds(&self, census: Option<&Census>) -> [f64; 2] {
        let with_zero = |[low, high]: [f64; 2]| [low.min(0.0), high.max(0.0)];
        let earns = self.game().info().scoring == Scoring::Earnings;
        let Some(census) = census.filter(|_| self.game().referee().is_none()) else {
            return if earns { [f64::NEG_INFINITY, f64::INFINITY] } else { with_zero(self.description.payoffs) };
        };
        let payoffs = census.payoffs.range.unwrap_or_default();
        if !earns {
            return if self.may_truncate() { with_zero(payoffs) } else { payoffs };
        }
        let [by_players, by_chance] = [&census.earned_by_players, &census.earned_by_chance]
            .map(|earned| with_zero(earned.range.unwrap_or_default()));
        let steps = (self.horizon as f64).min(1.0 / (1.0 - self.discount));
        // The margin covers the rounding of a sum of many rewards.
        let bound = |side: usize| {
            with_zero(payoffs)[side] + steps * by_players[side] + self.most_draws() as f64 * by_chance[side]
        };
        [0, 1].map(|side| bound(side) * (1.0 + 1e-9))
    }

    pub fn name(&self) -> &str {
        &self.description.name
    }

    #[inline]
    pub fn game(&self) -> &dyn Game {
        &*self.description.game
    }

    pub fn players(&self) -> usize {
        self.game().info().players.len()
    }

    pub fn actions(&self) -> &Numbering {
        &self.numberings.actions
    }

    pub fn outcomes(&self) -> &Numbering {
        &self.numberings.outcomes
    }

    pub fn parts(&self) -> &[Part] {
        &self.observer.parts.list
    }

    /// How many steps an observation shows, if it shows any.
    pub fn recall(&self) -> Option<usize> {
        self.observer.history.as_ref().map(|history| history.rows)
    }

    /// False if every play is known to end within the horizon.
    pub fn may_truncate(&self) -> bool {
        self.longest.is_none_or(|longest| longest.by_players > self.horizon)
    }

    /// No play has more moves of chance.
    pub fn most_draws(&self) -> usize {
        let unlisted = self.horizon.saturating_add(1).saturating_mul(self.max_draws);
        self.longest.map_or(if self.outcomes().moves.is_empty() { 0 } else { unlisted }, |longest| longest.by_chance)
    }

    /// What every play is worth to all the players together, if that is proved to be one number.
    pub fn constant_sum(&self) -> Option<f64> {
        let sum = match self.sums.as_deref() {
            Some([]) => Rational::ZERO,
            Some([only]) => only.clone(),
            None if self.game().info().scoring != Scoring::Earnings => self.game().constant_sum()?,
            _ => return None,
        };
        // A play that is cut off pays 0, and under a discount a late end pays less than an early one.
        (sum.is_zero() || !self.may_truncate() && self.discount == 1.0).then(|| sum.to_f64().value())
    }
}

/// A game that can do without its list reports the fault of a rule only when a play comes to it. A limit
/// that the list meets, other than those of the session, means that the game is too large to list.
fn take_census(description: &Description, limits: &Limits) -> Result<Option<Census>> {
    let is_needed = description.moves.is_err();
    if !is_needed && description.record.is_some() {
        // Plays that count repetitions seldom merge, so hardly any such game could be listed.
        return Ok(None);
    }
    let work = if is_needed { LONG_CENSUS } else { SHORT_CENSUS };
    match Census::take(&*description.game, &description.start, work, limits) {
        Err(error) if !is_needed || !error.is_fault() => limits.check().map(|()| None),
        census => census,
    }
}
