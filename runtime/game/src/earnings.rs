//! Games that pay along the way, or discount what comes later.
//!
//! In such a game the end of a play does not say what the play is worth, so [`Game::payoffs`] fails. An analysis that
//! knows nothing of earnings therefore stops with an error. One that counts them reads the game through a [`Ledger`].

use ludex_diagnostic::Diagnostic;

use crate::markov::add_scaled;
use crate::{Error, Game, Move, Rational, Result, Scoring, Turn};

/// What a game under [`Scoring::Earnings`] pays.
pub trait Earnings {
    /// What is earned in the players' step `k`, counted from 0, or in the chance moves after it, is multiplied by this
    /// to the power `k`. So is the payoff at an end that the step leads to. It is above 0 and at most 1.
    fn discount(&self) -> &Rational;

    /// Writes what each player earns in a step.
    fn earned(&self, state: &[u64], step: &[Move], earned: &mut [Rational]) -> Result<()>;

    /// Writes what each player is paid at an end, on top of their earnings.
    fn final_payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()>;
}

/// The error of [`Game::payoffs`] under [`Scoring::Earnings`].
pub fn uncounted_earnings() -> Error {
    refusal("this analysis")
}

/// Fails under [`Scoring::Earnings`]. `analysis` names what cannot count them.
pub fn require_no_earnings(game: &dyn Game, analysis: &str) -> Result<()> {
    if game.info().scoring == Scoring::Earnings { Err(refusal(analysis)) } else { Ok(()) }
}

fn refusal(analysis: &str) -> Error {
    Diagnostic::error(format!("{analysis} does not take a game with `earn` or `discount`"))
        .note("it goes by the payoffs at the end of play, and would miss what is earned on the way")
        .note("if play is short, keep the total in a variable and pay it with `payoff`")
        .into()
}

/// What any game pays, along the way and at its ends.
#[derive(Clone, Copy)]
pub struct Ledger<'a> {
    earnings: Option<&'a dyn Earnings>,
    /// [`Game::payoffs`], if there are no earnings.
    game: &'a dyn Game,
}

impl<'a> Ledger<'a> {
    /// Fails for a game that is made from one with earnings, and does not pass them on.
    pub fn of(game: &'a dyn Game) -> Result<Ledger<'a>> {
        Ok(Ledger { earnings: earnings_of(game)?, game })
    }

    pub fn earns(self) -> bool {
        self.earnings.is_some()
    }

    pub fn discount(self) -> Rational {
        self.earnings.map_or(Rational::ONE, |earnings| earnings.discount().clone())
    }

    /// What each player earns in a step.
    pub fn earned(self, state: &[u64], step: &[Move]) -> Result<Vec<Rational>> {
        let mut earned = self.nothing();
        self.earnings.map_or(Ok(()), |earnings| earnings.earned(state, step, &mut earned)).map(|()| earned)
    }

    /// What each player is paid at an end, on top of their earnings.
    pub fn final_payoffs(self, end: &[u64]) -> Result<Vec<Rational>> {
        let mut payoffs = self.nothing();
        match self.earnings {
            Some(earnings) => earnings.final_payoffs(end, &mut payoffs)?,
            None => self.game.payoffs(end, &mut payoffs)?,
        }
        Ok(payoffs)
    }

    /// The account of a play that has not begun.
    pub fn open_account(self) -> Account {
        Account { total: self.nothing(), factor: None }
    }

    fn nothing(self) -> Vec<Rational> {
        vec![Rational::ZERO; self.game.info().players.len()]
    }
}

pub(crate) fn earnings_of<G: Game + ?Sized>(game: &G) -> Result<Option<&dyn Earnings>> {
    (game.info().scoring == Scoring::Earnings).then(|| game.earnings().ok_or_else(uncounted_earnings)).transpose()
}

/// What one play has earned so far, exactly.
#[derive(Clone, Debug)]
pub struct Account {
    pub total: Vec<Rational>,
    /// What the players' latest step counts, if they have made one.
    factor: Option<Rational>,
}

impl Account {
    /// Adds a step from a state whose turn is `turn`.
    pub fn add_step(&mut self, ledger: Ledger, state: &[u64], turn: Turn, step: &[Move]) -> Result<()> {
        if ledger.earns() {
            if turn != Turn::Chance {
                self.factor = Some(self.factor.take().map_or(Rational::ONE, |factor| factor * ledger.discount()));
            }
            self.add(&ledger.earned(state, step)?);
        }
        Ok(())
    }

    /// What the play is worth, now that it has come to an end.
    pub fn close(mut self, ledger: Ledger, end: &[u64]) -> Result<Vec<Rational>> {
        self.add(&ledger.final_payoffs(end)?);
        Ok(self.total)
    }

    fn add(&mut self, amounts: &[Rational]) {
        add_scaled(&mut self.total, self.factor.as_ref().unwrap_or(&Rational::ONE), amounts);
    }
}

/// A random play is cut short once a step counts less than this,
const NEGLIGIBLE: f64 = 1e-12;
/// but not before the players have made so many, so that plays which do end keep their length.
const LEAST_STEPS: u64 = 1000;

/// An [`Account`] in floating point, for random plays.
#[derive(Clone, Debug)]
pub struct Takings {
    pub total: Vec<f64>,
    discount: f64,
    factor: f64,
    steps_by_players: u64,
}

impl Takings {
    pub fn new(players: usize, discount: &Rational) -> Takings {
        Takings { total: vec![0.0; players], discount: discount.to_f64().value(), factor: 1.0, steps_by_players: 0 }
    }

    /// Starts on another play.
    pub fn clear(&mut self) {
        self.total.fill(0.0);
        (self.factor, self.steps_by_players) = (1.0, 0);
    }

    /// Goes on to a position with this turn. Returns whether the rest of the play is worth playing.
    #[inline]
    pub fn reach(&mut self, turn: Turn) -> bool {
        if turn.players().is_empty() {
            return true;
        }
        self.factor *= if self.steps_by_players > 0 { self.discount } else { 1.0 };
        self.steps_by_players += 1;
        self.factor >= NEGLIGIBLE || self.steps_by_players <= LEAST_STEPS
    }

    /// Adds what a player earns in the present step, or is paid at the end.
    #[inline]
    pub fn add(&mut self, player: usize, amount: f64) {
        self.total[player] += self.factor * amount;
    }

    /// [`Takings::add`] for each player.
    pub fn add_each(&mut self, amounts: &[Rational]) {
        amounts.iter().enumerate().for_each(|(player, amount)| self.add(player, amount.to_f64().value()));
    }
}
