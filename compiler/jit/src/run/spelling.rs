//! The operations for which compiled code spells values out in words: percepts, views and `repetitions`.

use ludex_game::{Actor, Move, Player, PlayerSet};
use ludex_ir::REVEALED;

use super::{Register, Runner};
use crate::lower::Routine;

/// What compiled code has spelled.
#[derive(Default)]
pub struct Spelled {
    pub words: Vec<u64>,
    pub reveals: Vec<Reveal>,
    pub earned: Vec<super::earning::Earned>,
}

/// A revealed value, whose words start where those of the one before it end.
pub struct Reveal {
    pub end: usize,
    pub audience: u64,
    /// The player whose move revealed it, or all ones.
    pub acting: Player,
}

impl Runner<'_> {
    /// Does what [`ludex_game::Game::percepts`] does. It leaves the percepts alone if it bails out.
    pub fn percepts(&mut self, state: &[u64], step: &[Move], percepts: &mut [Vec<u64>]) -> Option<()> {
        let rules = &self.routines.rules;
        self.registers[Register::Perceives] = 1;
        let turn = self.apply(state, step, &mut state.to_vec())?;
        let Spelled { words, reveals, .. } = self.registers.spelled();
        let mut moves = turn.actors().zip(step).peekable();
        let mut start = 0;
        for reveal in reveals.iter().map(Some).chain([None]) {
            // The moves of one step are made in the order of their players.
            let is_made = |(actor, _): &(Actor, _)| reveal.is_none_or(|it| *actor <= Actor::Player(it.acting));
            while let Some((actor, made)) = moves.next_if(is_made) {
                rules.rule_of(*made).record_percepts(actor, *made, percepts);
            }
            let Some(Reveal { end, audience, .. }) = reveal else { break };
            for player in PlayerSet(*audience).iter().take_while(|player| *player < rules.players.members.len()) {
                percepts[player].push(REVEALED);
                percepts[player].extend_from_slice(&words[start..*end]);
            }
            start = *end;
        }
        Some(())
    }

    /// Does what [`ludex_game::Game::view`] does.
    pub fn view(&mut self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Option<()> {
        let routines = self.routines;
        let Some(rule) = routines.rules.views.as_ref().and_then(|views| views[player].as_ref()) else {
            view.extend_from_slice(state);
            return Some(());
        };
        let native = routines.single(&routines.views[player], Routine::Spell(std::slice::from_ref(rule)))?;
        // SAFETY: the routine takes the state before the step, which is this one.
        unsafe { self.call(native, state, 0, [state.as_ptr() as usize, 0, 0]) }?;
        view.append(&mut self.registers.spelled().words);
        Some(())
    }

    /// The value of `repetitions` for a term. Within a step, `now` is a copy of `before` that statements have changed,
    /// and otherwise it is the same slice.
    #[inline]
    pub(super) fn repetitions(&mut self, term: usize, now: &[u64], before: &[u64]) -> Option<u32> {
        let repetitions = self.routines.rules.repetitions.as_deref()?;
        let start = self.registers.spelled().words.len();
        let length = self.spell_key(term, now, before)?;
        if !std::ptr::eq(now, before) {
            self.spell_key(term, before, before)?;
        }
        let words = &mut self.registers.spelled().words;
        let (key, key_before) = words[start..].split_at(length);
        let count = repetitions.count(now, key).saturating_add(key.iter().eq(key_before).into());
        words.truncate(start);
        Some(count)
    }

    /// Adds a position to the record of its successors, if the game keeps one.
    #[inline]
    pub fn record_position(&mut self, state: &[u64], successors: &mut [u64]) -> Option<()> {
        let Some(repetitions) = self.routines.rules.repetitions.as_deref() else { return Some(()) };
        // Each key is followed by its length, and they are read from the last.
        for term in 0..repetitions.terms.len() {
            let length = self.spell_key(term, state, state)?;
            self.registers.spelled().words.push(length as u64);
        }
        let words = &mut self.registers.spelled().words;
        let mut rest = &words[..];
        let keys = std::iter::from_fn(|| {
            let length = *rest.split_off_last()? as usize;
            rest.split_off(rest.len() - length..)
        });
        let outcome = repetitions.pass_on(state, keys, successors);
        words.clear();
        outcome.ok()
    }

    /// Appends the key of a term, and gives its length.
    #[inline]
    fn spell_key(&mut self, index: usize, now: &[u64], before: &[u64]) -> Option<usize> {
        let routines = self.routines;
        let term = &routines.rules.repetitions.as_deref()?.terms[index];
        let start = self.registers.spelled().words.len();
        term.start_key(now, &mut self.registers.spelled().words);
        if !term.computed.is_empty() {
            let native = routines.single(&routines.keys[index], Routine::Spell(&term.computed))?;
            // SAFETY: the routine takes the state before the step.
            unsafe { self.call(native, now, 0, [before.as_ptr() as usize, 0, 0]) }?;
        }
        Some(self.registers.spelled().words.len() - start)
    }
}
