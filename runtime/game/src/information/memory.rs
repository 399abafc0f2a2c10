//! Games with secret or silent moves, in which a position also holds what each player has perceived.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;

use super::explored::{Explored, Position};
use super::interner::Interner;
use crate::constructed::{Annotations, Referee};
use crate::{
    Actor, Earnings, Error, Game, Info, Information, Limits, Move, Player, PlayerSet, Random, Rational, Result, Steps,
    Tally, Turn,
};

/// How many positions are expanded before the first search for a cycle. Bounded queries stay below it.
const FIRST_SEARCH: usize = 1 << 17;

const MAX_HISTORIES: usize = u32::MAX as usize;

/// The game whose positions include what the players remember.
///
/// If players perceive steps, a state is the rules' own state followed by a history number for each player, which is
/// that player's view. Any other game is returned as it is.
pub fn with_memory(rules: Arc<dyn Game>, limits: &Limits) -> Arc<dyn Game> {
    if rules.info().information != Information::Perceived {
        return rules;
    }
    let mut info = Info { information: Information::Viewed, ..rules.info().clone() };
    let words = info.words();
    info.used_bits.resize(words + info.players.len().div_ceil(2), u64::MAX);
    let mut start = rules.start().to_vec();
    start.resize(info.words(), 0);
    let records = MemoryRecords {
        percept_buffers: vec![Vec::new(); info.players.len()],
        next_cycle_search: FIRST_SEARCH,
        ..MemoryRecords::default()
    };
    Arc::new(GameWithMemory { rules, info, words, start, limits: limits.clone(), records: Mutex::new(records) })
}

struct GameWithMemory {
    rules: Arc<dyn Game>,
    info: Info,
    /// The length of the rules' own states.
    words: usize,
    start: Vec<u64>,
    limits: Limits,
    records: Mutex<MemoryRecords>,
}

/// Many histories share a state of the rules, so the rules are asked about each state once.
#[derive(Default)]
struct MemoryRecords {
    explored: Explored,
    /// For each state that has been asked about, where its steps' percepts start in `perceived`.
    first_percept: FxHashMap<Position, usize>,
    /// Step by step, each player's percept, if they have one.
    perceived: Vec<Option<u32>>,
    payoffs: FxHashMap<Position, Vec<Rational>>,
    percepts: Interner,
    /// The history that follows a history and a percept. The empty one is 0.
    histories: FxHashMap<(u32, u32), u32>,
    /// The history that each but the empty one follows.
    pasts: Vec<u32>,
    percept_buffers: Vec<Vec<u64>>,
    /// The positions expanded since the last search for a cycle, and how many bring on the next.
    expanded: usize,
    next_cycle_search: usize,
}

impl MemoryRecords {
    /// Appends each player's percept of a step to `perceived`.
    fn perceive(&mut self, rules: &dyn Game, state: &[u64], step: &[Move]) -> Result<()> {
        self.percept_buffers.iter_mut().for_each(Vec::clear);
        rules.percepts(state, step, &mut self.percept_buffers)?;
        let percepts =
            self.percept_buffers.iter().map(|words| (!words.is_empty()).then(|| self.percepts.intern(words)));
        self.perceived.extend(percepts);
        Ok(())
    }

    /// Where the percepts of an expanded position's steps start.
    fn perceive_all(&mut self, rules: &dyn Game, state: &[u64], position: Position) -> Result<usize> {
        if let Some(&first) = self.first_percept.get(&position) {
            return Ok(first);
        }
        let first = self.perceived.len();
        let mut moves = Vec::new();
        for step in self.explored.steps(position) {
            self.explored.step(position, step).clone_into(&mut moves);
            self.perceive(rules, state, &moves)?;
        }
        self.first_percept.insert(position, first);
        Ok(first)
    }

    /// Extends packed histories by the percepts that start at `first`.
    fn remember(&mut self, first: usize, histories: &mut [u64]) -> Result<()> {
        for player in 0..self.percept_buffers.len() {
            let Some(percept) = self.perceived[first + player] else { continue };
            let past = history(histories, player);
            let fresh = self.histories.len() + 1;
            if fresh == MAX_HISTORIES {
                let message = format!("the players have more than the limit of {MAX_HISTORIES} histories");
                return Err(Diagnostic::limit(message).into());
            }
            let longer = *self.histories.entry((past, percept)).or_insert(fresh as u32);
            self.pasts.resize(self.histories.len(), past);
            histories[player / 2] ^= u64::from(past ^ longer) << (player % 2 * 32);
        }
        Ok(())
    }
}

fn history(histories: &[u64], player: Player) -> u32 {
    (histories[player / 2] >> (player % 2 * 32)) as u32
}

impl GameWithMemory {
    fn records(&self) -> MutexGuard<'_, MemoryRecords> {
        self.records.lock()
    }

    fn original_earnings(&self) -> &dyn Earnings {
        self.rules.earnings().expect("a game with memory has earnings only if the original has")
    }

    /// Asks the rules about their part of a state, and puts the whole state on their faults.
    fn ask<T>(&self, state: &[u64], question: impl FnOnce(&[u64]) -> Result<T>) -> Result<T> {
        question(&state[..self.words]).map_err(|error| {
            let step = error.step().map(<[Move]>::to_vec);
            if error.state().is_some() { error.in_state(state, step.as_deref()) } else { error }
        })
    }

    /// Each time that the work has doubled, looks among the states met so far for a cycle that someone
    /// perceives. Plays round it never merge, so an enumeration would only end with the memory.
    fn watch_for_cycles(&self, records: &mut MemoryRecords) -> Result<()> {
        records.expanded += 1;
        if records.expanded < records.next_cycle_search {
            return Ok(());
        }
        records.expanded = 0;
        let explored = &records.explored;
        let players = self.info.players.len();
        let components = explored.components(&self.limits)?;
        let noticed = explored.steps_on_cycles(&components).find(|(position, step)| {
            let offset = (step - explored.steps(*position).start) as usize * players;
            let first = records.first_percept.get(position);
            first.is_some_and(|first| records.perceived[first + offset..][..players].iter().any(Option::is_some))
        });
        let Some((position, step)) = noticed else {
            records.next_cycle_search *= 2;
            return Ok(());
        };
        let repeated = self.rules.write_move(explored.step(position, step)[0]);
        Err(Error::from(
            Diagnostic::limit("there is no end of positions, because this game has secret moves and a cycle")
                .note(format!("`{repeated}` can be played again and again, and the players remember each time"))
                .note("bound the length of play, or say what players know with `view` in place of `secret`"),
        ))
    }
}

impl Game for GameWithMemory {
    fn info(&self) -> &Info {
        &self.info
    }

    fn start(&self) -> &[u64] {
        &self.start
    }

    fn turn(&self, state: &[u64]) -> Result<Turn> {
        self.ask(state, |own| self.rules.turn(own))
    }

    fn moves(&self, state: &[u64], actor: Actor, moves: &mut Vec<Move>) -> Result<()> {
        self.ask(state, |own| self.rules.moves(own, actor, moves))
    }

    fn weight(&self, state: &[u64], chance_move: Move) -> Result<Rational> {
        self.ask(state, |own| self.rules.weight(own, chance_move))
    }

    fn apply(&self, state: &[u64], step: &[Move], next: &mut [u64]) -> Result<()> {
        let (own_next, histories) = next.split_at_mut(self.words);
        histories.copy_from_slice(&state[self.words..]);
        self.ask(state, |own| {
            self.rules.apply(own, step, own_next)?;
            let mut records = self.records();
            let first = records.perceived.len();
            records.perceive(&*self.rules, own, step)?;
            let outcome = records.remember(first, histories);
            records.perceived.truncate(first);
            outcome
        })
    }

    fn winners(&self, end: &[u64]) -> Result<PlayerSet> {
        self.ask(end, |own| self.rules.winners(own))
    }

    fn payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        self.ask(end, |own| {
            let mut records = self.records();
            let position = records.explored.add(own);
            if let Some(known) = records.payoffs.get(&position) {
                payoffs.clone_from_slice(known);
            } else {
                self.rules.payoffs(own, payoffs)?;
                records.payoffs.insert(position, payoffs.to_vec());
            }
            Ok(())
        })
    }

    fn write_move(&self, written: Move) -> String {
        self.rules.write_move(written)
    }

    fn view(&self, state: &[u64], player: Player, view: &mut Vec<u64>) -> Result<()> {
        view.push(u64::from(history(&state[self.words..], player)));
        Ok(())
    }

    fn remembers(&self, player: Player, state: &[u64], earlier: &[u64]) -> Option<bool> {
        let records = self.records();
        let wanted = history(&earlier[self.words..], player);
        let past = |later: &u32| Some(records.pasts[later.checked_sub(1)? as usize]);
        Some(std::iter::successors(Some(history(&state[self.words..], player)), past).any(|past| past == wanted))
    }

    fn steps(&self, state: &[u64], steps: &mut Steps) -> Result<()> {
        self.ask(state, |own| {
            let records = &mut *self.records();
            self.watch_for_cycles(records)?;
            let position = records.explored.add(own);
            steps.turn = records.explored.expand(&*self.rules, position)?;
            records.explored.moves(position).clone_into(&mut steps.moves);
            steps.successors.clear();
            if steps.turn == Turn::End {
                return Ok(());
            }
            let first = records.perceive_all(&*self.rules, own, position)?;
            for (index, step) in records.explored.steps(position).enumerate() {
                steps.successors.extend_from_slice(records.explored.state(records.explored.successor(step)));
                let histories = steps.successors.len();
                steps.successors.extend_from_slice(&state[self.words..]);
                records.remember(first + index * self.info.players.len(), &mut steps.successors[histories..])?;
            }
            Ok(())
        })
    }

    fn play_out(
        &self,
        from: &[u64],
        count: u64,
        random: &mut Random,
        tally: &mut Tally,
        limits: &Limits,
    ) -> Result<()> {
        self.rules.play_out(&from[..self.words], count, random, tally, limits)
    }

    fn earnings(&self) -> Option<&dyn Earnings> {
        self.rules.earnings().and(Some(self))
    }

    fn constant_sum(&self) -> Option<Rational> {
        self.rules.constant_sum()
    }

    fn annotations(&self) -> Option<&dyn Annotations> {
        self.rules.annotations()
    }

    fn referee(&self) -> Option<&dyn Referee> {
        self.rules.referee()
    }
}

impl Earnings for GameWithMemory {
    fn discount(&self) -> &Rational {
        self.original_earnings().discount()
    }

    fn earned(&self, state: &[u64], step: &[Move], earned: &mut [Rational]) -> Result<()> {
        self.ask(state, |own| self.original_earnings().earned(own, step, earned))
    }

    fn final_payoffs(&self, end: &[u64], payoffs: &mut [Rational]) -> Result<()> {
        self.ask(end, |own| self.original_earnings().final_payoffs(own, payoffs))
    }
}
