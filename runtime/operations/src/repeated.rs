//! A game that is played round after round, with the earlier rounds in view.
//!
//! Endless repetition with a discount `d` is played as a game that goes on after each round with probability `d`, and
//! pays what its last round does. Round `t` is then the last with probability `(1 - d) d^t`, so the expected payoff is
//! the discounted average, and no position need hold a running total.

use std::sync::{Arc, OnceLock};

use ludex_diagnostic::Diagnostic;
use ludex_game::constructed::{
    ANOTHER_ROUND, Annotations, Caption, NO_MORE_ROUNDS, Operand, Past, RoundsLeft, Standing,
};
use ludex_game::formula::Oracle;
use ludex_game::graph::{Graph, StateSet};
use ludex_game::{Actor, Game, Info, Limits, Move, Player, PlayerSet, Rational, Result, Scoring, Turn, payoffs_at};
use ludex_logic::{ModelChecker, get_or_try_init};
use parking_lot::Mutex;

use crate::accounts::Accounts;
use crate::{append_view, within};

/// What stands for the move of a player who has made none. No game numbers a player's move this high.
const NO_MOVE: u64 = u64::MAX;

/// A round with more positions than this is not searched for cycles, and so not known to end.
const LARGEST_ROUND: usize = 1 << 22;

pub enum Horizon {
    Rounds(u64),
    Endless { discount: Rational },
}

/// A state is that of the present round, each player's latest move in it, the past, a counter, and the number of an
/// account. The counter is the number of rounds played, or under an endless horizon, 1 once chance has stopped the game.
pub struct Repeated {
    game: Arc<dyn Game>,
    horizon: Horizon,
    /// If present, only the moves of so many rounds stay in view, and plays that differ further back may merge.
    memory: Option<u64>,
    info: Info,
    start: Vec<u64>,
    /// The length of a round's own state.
    words: usize,
    /// Interns the pasts, each as the end of its last round, the moves made there, and the past before it. A past's
    /// number is 1 more than its index, and 0 is the empty past.
    pasts: Mutex<StateSet>,
    accounts: Accounts,
    /// Whether no round can go on for ever.
    rounds_end: OnceLock<bool>,
    limits: Limits,
}

impl Repeated {
    /// `round` is the checker of one round, whose game includes what players remember.
    pub fn new(round: &ModelChecker, horizon: Horizon, memory: Option<u64>) -> Result<Repeated> {
        let game = round.game();
        let mut info = Info { scoring: Scoring::Payoffs, ..game.info().clone() };
        let words = game.info().words();
        info.chance |= matches!(horizon, Horizon::Endless { .. });
        info.used_bits.resize(words + info.players.len() + 3, u64::MAX);
        let mut start = vec![0; info.words()];
        let pasts = Mutex::new(StateSet::new(info.words() - 2));
        let mut repeated = Repeated {
            game,
            horizon,
            memory,
            info,
            start: Vec::new(),
            words,
            pasts,
            accounts: Accounts::new(round.clone()),
            rounds_end: OnceLock::new(),
            limits: round.limits().clone(),
        };
        repeated.begin_round(&mut start);
        repeated.close_rounds(&mut start)?;
        repeated.start = start;
        Ok(repeated)
    }

    /// Where a state, and a record of a round, hold the past.
    fn past_word(&self) -> usize {
        self.words + self.info.players.len()
    }

    fn counter(&self, state: &[u64]) -> u64 {
        state[self.past_word() + 1]
    }

    fn account(&self, state: &[u64]) -> u64 {
        state[self.past_word() + 2]
    }

    fn ask<T>(&self, state: &[u64], rule: impl FnOnce(&dyn Game, &[u64]) -> Result<T>) -> Result<T> {
        within(state, rule(&*self.game, &state[..self.words]))
    }

    fn round_is_over(&self, state: &[u64]) -> Result<bool> {
        Ok(self.ask(state, |game, own| game.turn(own))? == Turn::End)
    }

    /// The records of the finished rounds, latest first.
    fn rounds(&self, state: &[u64]) -> impl Iterator<Item = Vec<u64>> {
        let record = |past: u64| past.checked_sub(1).map(|number| self.pasts.lock().state(number as u32).to_vec());
        std::iter::successors(record(state[self.past_word()]), move |later| record(later[self.past_word()]))
    }

    fn record(&self, round: &[u64]) -> Result<u64> {
        Ok(u64::from(self.pasts.lock().insert(&round[..=self.past_word()])?.0) + 1)
    }

    fn begin_round(&self, state: &mut [u64]) {
        state[..self.words].copy_from_slice(self.game.start());
        state[self.words..self.past_word()].fill(NO_MOVE);
    }

    /// Goes on from a round that has ended, if the number of rounds is fixed. The last one's end stays in the state.
    fn close_rounds(&self, state: &mut [u64]) -> Result<()> {
        let Horizon::Rounds(rounds) = self.horizon else { return Ok(()) };
        while self.counter(state) < rounds && self.round_is_over(state)? {
            self.limits.check()?;
            state[self.past_word() + 2] = self.ask(state, |_, end| self.accounts.after(self.account(state), end))?;
            state[self.past_word()] = self.longer_past(state)?;
            state[self.past_word() + 1] += 1;
            if self.counter(state) < rounds {
                self.begin_round(state);
            }
        }
        Ok(())
    }

    /// The past once the round that has just ended belongs to it.
    fn longer_past(&self, state: &[u64]) -> Result<u64> {
        let Some(memory) = self.memory else { return self.record(state) };
        let kept = usize::try_from(memory).unwrap_or(usize::MAX);
        let rounds: Vec<_> = [state.to_vec()].into_iter().chain(self.rounds(state)).take(kept).collect();
        rounds.into_iter().try_rfold(0, |past, mut round| {
            round[..self.words].fill(0);
            round[self.past_word()] = past;
            self.record(&round)
        })
    }

    /// The discount, if chance is now to say whether the game goes on.
    fn interval(&self, state: &[u64]) -> Result<Option<&Rational>> {
        let Horizon::Endless { discount } = &self.horizon else { return Ok(None) };
        Ok(self.round_is_over(state)?.then_some(discount))
    }

    /// A rule that fails, or a round that is too large, leaves it unknown.
    fn every_round_ends(&self) -> Result<bool> {
        let search = || match Graph::explore_within(&*self.game, self.game.start(), LARGEST_ROUND, &self.limits) {
            Ok(Some(graph)) => Ok(!graph.successors().has_cycle(&self.limits)?),
            _ => self.limits.check().map(|()| false),
        };
        get_or_try_init(&self.rounds_end, search).copied()
    }
}

impl Game for Repeated {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &self.start
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        if self.counter(state) == if let Horizon::Rounds(rounds) = self.horizon { rounds } else { 1 } {
            return Ok(Turn::End);
        }
        self.ask(state, |game, own| game.turn(own)).map(|turn| if turn == Turn::End { Turn::Chance } else { turn })
    }

    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        let Some(discount) = self.interval(state)? else {
            return self.ask(state, |game, own| game.moves(own, actor, moves));
        };
        moves.extend((!discount.is_zero()).then_some(ANOTHER_ROUND.0).into_iter().chain([NO_MORE_ROUNDS.0]));
        Ok(())
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        match self.interval(state)? {
            Some(discount) if chance_move == ANOTHER_ROUND.0 => Ok(discount.clone()),
            Some(discount) => Ok(Rational::ONE - discount),
            None => self.ask(state, |game, own| game.weight(own, chance_move)),
        }
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        next.copy_from_slice(state);
        match self.interval(state)? {
            Some(_) if step[0] == NO_MORE_ROUNDS.0 => next[self.past_word() + 1] = 1,
            Some(_) => {
                next[self.past_word()] = self.longer_past(state)?;
                self.begin_round(next);
            }
            None => {
                let movers = self.turn(state)?.players();
                let remembered = movers.iter().zip(step).filter(|_| self.memory != Some(0));
                remembered.for_each(|(player, made)| next[self.words + player] = made.0);
                let applied = self.ask(state, |game, own| game.apply(own, step, &mut next[..self.words]));
                applied
                    .and_then(|()| self.close_rounds(next))
                    .map_err(|error| if error.state().is_some() { error.in_state(state, Some(step)) } else { error })?;
            }
        }
        Ok(())
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        Ok(PlayerSet::sole_best(&payoffs_at(self, end)?))
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        if let Horizon::Endless { .. } = self.horizon {
            return self.ask(end, |game, own| game.payoffs(own, payoffs));
        }
        payoffs.clone_from_slice(&self.accounts.get(self.account(end)).earned);
        Ok(())
    }

    fn write_move(&self, written: Move) -> String {
        let own = [ANOTHER_ROUND, NO_MORE_ROUNDS].into_iter().find(|(made, _)| *made == written);
        own.map_or_else(|| self.game.write_move(written), |(_, name)| name.to_string())
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        view.push(state[self.past_word()]);
        self.ask(state, |game, own| append_view(game, own, player, view))
    }

    fn constant_sum(&self) -> Option<Rational> {
        let rounds = if let Horizon::Rounds(rounds) = self.horizon { rounds } else { 1 };
        Some(self.game.constant_sum()? * Rational::from(rounds))
    }

    fn annotations(&self) -> Option<&dyn Annotations> {
        Some(self)
    }

    fn rounds_left(&self, state: &[u64]) -> Result<Option<RoundsLeft>> {
        let Horizon::Rounds(rounds) = self.horizon else { return Ok(None) };
        if self.counter(state) == rounds || !self.every_round_ends()? {
            return Ok(None);
        }
        let earned = self.accounts.get(self.account(state)).earned.clone();
        Ok(Some(RoundsLeft { round: self.game.clone(), earned, later: rounds - self.counter(state) - 1 }))
    }
}

impl Annotations for Repeated {
    fn holds(&self, proposition: &str, state: &[u64]) -> Result<bool> {
        self.game.annotations().map_or(Ok(false), |round| within(state, round.holds(proposition, state)))
    }

    fn held_in_a_round(&self, proposition: &str, state: &[u64]) -> Result<bool> {
        Ok(self.accounts.has_held(self.account(state), proposition))
    }

    fn operand(&self, side: Option<usize>, state: &[u64]) -> Result<Option<Operand<'_>>> {
        self.game.annotations().map_or(Ok(None), |round| within(state, round.operand(side, state)))
    }

    fn standing(&self, player: Player, end: &[u64]) -> Result<Option<Standing>> {
        Ok(self.accounts.get(self.account(end)).standings.get(player).cloned())
    }

    fn past(&self) -> Option<&dyn Past> {
        Some(self)
    }

    fn caption(&self, state: &[u64]) -> Result<Caption> {
        let mut caption = self.game.annotations().map_or(Ok(Caption::default()), |round| round.caption(state))?;
        caption
            .lines
            .extend(self.rounds_played(state).ok().map(|rounds| ("rounds_played".to_string(), rounds.to_string())));
        Ok(caption)
    }
}

impl Past for Repeated {
    fn rounds_played(&self, state: &[u64]) -> Result<u64> {
        if let Horizon::Rounds(_) = self.horizon {
            return Ok(self.counter(state));
        }
        let error = Diagnostic::error("a game with a discount does not count its rounds");
        Err(error.note("in the first round, `previous(p)` is `none`").into())
    }

    fn previous(&self, state: &[u64], player: Player, back: u64) -> Result<Option<Move>> {
        if let Some(memory) = self.memory
            && back > memory
        {
            let error = Diagnostic::error(format!("this looks {back} rounds back, but the game remembers {memory}"));
            return Err(error.note(format!("give `repeated` the argument `memory = {back}`")).into());
        }
        let round = usize::try_from(back - 1).ok().and_then(|skipped| self.rounds(state).nth(skipped));
        Ok(round.map(|round| round[self.words + player]).filter(|made| *made != NO_MOVE).map(Move))
    }
}
