//! The operations of a game, made of compiled routines. Each gives `None` if one of those bails out.

use ludex_game::{Actor, Move, PlayerSet, Scoring, StepSummary, Turn};
use ludex_ir::{Function, MAX_ITERATIONS, MAX_WHILE_ROUNDS, Slot, Turns};
use ludex_optimise::sweep::MAX_SUPPORT_WORDS;

use super::workspace::{MoveList, Register, Registers};
use super::{BAILED, LazyCode, Native, Routines};
use crate::analysis::RuleTemplate;
use crate::lower::Routine;
use crate::module::Entry;
use crate::stack;

/// One call makes no more moves than this, so that its loop need not poll.
pub const MAX_MOVES_AT_ONCE: usize = 64;
/// A position with more simultaneous steps than this is left to the interpreter, which knows the limit.
const MAX_JOINT_STEPS: usize = 1 << 26;

type SupportWords = [u64; MAX_SUPPORT_WORDS];
const NO_SUPPORT: SupportWords = [0; _];

/// Calls the routines of one game, with the registers that they share.
pub struct Runner<'m> {
    pub(super) routines: &'m Routines,
    pub(super) registers: &'m mut Registers,
}

fn number_of(actor: Actor) -> usize {
    if let Actor::Player(player) = actor { player } else { 0 }
}

impl<'m> Runner<'m> {
    #[inline]
    pub fn new(routines: &'m Routines, registers: &'m mut Registers) -> Runner<'m> {
        Runner { routines, registers }
    }

    /// Starts on a new position: forgets whether the last was stuck, and resets the limits on loops.
    #[inline]
    pub fn begin(&mut self) -> &mut Self {
        self.registers[Register::Fuel] = MAX_ITERATIONS as i64;
        self.registers[Register::Rounds] = MAX_WHILE_ROUNDS as i64;
        self.registers[Register::Stuck] = -1;
        self
    }

    /// The routine is one of `self.routines`, and the words are what its [`Routine`] describes.
    #[inline]
    pub(super) unsafe fn call(
        &mut self,
        native: &Entry<Native>,
        state: &[u64],
        actor: usize,
        [a, b, c]: [usize; 3],
    ) -> Option<i64> {
        assert!(state.len() >= self.routines.words(), "the state is not one of this game");
        if native.largest_frame() > stack::SMALL_FRAME {
            self.raise_stack_floor(native.largest_frame())?;
        }
        let top = self.registers[Register::Top];
        // SAFETY: the caller's promise. `Routines::attempt` has set the registers, and the state is long enough.
        let result = unsafe { native.pointer()(self.registers, state.as_ptr(), actor, a, b, c) };
        self.registers[Register::Top] = top;
        (result != BAILED).then_some(result)
    }

    /// Makes compiled code leave room for a frame of this size at every call, unless there is too little already.
    #[inline(never)]
    fn raise_stack_floor(&mut self, frame: usize) -> Option<()> {
        // It is never lowered, since this may be a call from `stuck` under a routine with larger frames.
        self.registers[Register::StackFloor] = self.registers[Register::StackFloor].max(stack::floor(frame)? as i64);
        Some(())
    }

    /// Runs a routine that takes only the state.
    #[inline]
    fn call_on_state(&mut self, lazy: &LazyCode, routine: Routine, state: &[u64]) -> Option<u64> {
        let native = self.routines.single(lazy, routine)?;
        // SAFETY: the callers in this file pass only routines that read no further word.
        unsafe { self.call(native, state, 0, [0; 3]) }.map(|word| word as u64)
    }

    /// Evaluates a function without parameters. `lazy` caches its code, and must be used with no other game.
    #[inline]
    pub fn truth(&mut self, lazy: &LazyCode, function: &Function, state: &[u64]) -> Option<bool> {
        Some(self.call_on_state(lazy, Routine::Truth(function), state)? != 0)
    }

    #[inline]
    pub(super) fn is_over(&mut self, state: &[u64]) -> Option<bool> {
        let routines = self.routines;
        self.truth(&routines.over, &routines.rules.over, state)
    }

    /// Whether a rule ends the game if `stuck` is false. That spares a search for a legal move where the caller is about
    /// to make one anyway. If the game has ended either way, the caller must ask [`Runner::is_over`] for its faults.
    #[inline]
    pub(super) fn is_over_unless_stuck(&mut self, state: &[u64]) -> Option<bool> {
        self.registers[Register::Stuck] = 0;
        let is_over = self.is_over(state);
        self.registers[Register::Stuck] = -1;
        is_over
    }

    #[inline]
    pub(super) fn on_turn(&mut self, state: &[u64]) -> Option<PlayerSet> {
        let routines = self.routines;
        let rules = &self.routines.rules;
        if let Turns::Rotating(variable) = rules.turns
            && let Slot::Scalar(bits) = rules.layout.slot(variable)
            && bits.offset == 0
        {
            return Some(PlayerSet::only((state[0] & ((1 << bits.width) - 1)) as usize));
        }
        self.call_on_state(&routines.on_turn, Routine::OnTurn, state).map(PlayerSet)
    }

    /// The code of a rule's template. Points [`Register::Constants`] at the rule's constants.
    #[inline]
    fn select<'e>(&mut self, entries: &'e [Entry<Native>], rule: usize) -> &'e Entry<Native> {
        let (template, row) = self.routines.dispatch().templates.membership[rule];
        self.registers[Register::Constants] = row;
        &entries[template]
    }

    #[inline]
    fn rule_of(&self, made: u64) -> usize {
        self.routines.dispatch().firsts.partition_point(|first| *first <= made) - 1
    }

    /// The planes of the game's support. Without one they are zeros, which leave every move in doubt.
    #[inline]
    fn support(&mut self, state: &[u64], actor: Actor) -> Option<SupportWords> {
        let routines = self.routines;
        let mut words = NO_SUPPORT;
        if let (Actor::Player(player), Some(support)) = (actor, routines.used_support()) {
            let native = routines.single(&routines.support, Routine::Support(support))?;
            // SAFETY: there is room for the planes of any support.
            unsafe { self.call(native, state, player, [words.as_mut_ptr() as usize, 0, 0]) }?;
        }
        Some(words)
    }

    /// Passes a cursor through the code of each of an actor's rules, until it comes to `end`.
    ///
    /// # Safety
    ///
    /// The routines are of [`Routine::Count`], or of [`Routine::List`] with room for moves from the cursor to the end.
    #[inline]
    unsafe fn pass_through_rules(
        &mut self,
        (lazy, kind): (&'m LazyCode, fn(&'m RuleTemplate) -> Routine<'m>),
        (state, actor, support): (&[u64], Actor, &SupportWords),
        [mut cursor, end]: [usize; 2],
    ) -> Option<usize> {
        let routines = self.routines;
        let dispatch = routines.dispatch();
        let rule_index = if actor == Actor::Chance { &dispatch.chance } else { &dispatch.players };
        if rule_index.is_empty() {
            return Some(cursor);
        }
        let entries = routines.for_templates(lazy, kind)?;
        for rule in rule_index.candidates(state) {
            if cursor == end {
                break;
            }
            let native = self.select(entries, rule);
            let words = [cursor, end, support.as_ptr() as usize];
            // SAFETY: the caller's promise. The cursor has not come to the end.
            cursor = unsafe { self.call(native, state, number_of(actor), words) }? as usize;
        }
        Some(cursor)
    }

    /// Writes legal moves until the room is full, and says how many.
    #[inline]
    fn write_moves(&mut self, state: &[u64], actor: Actor, support: &SupportWords, room: &mut [u64]) -> Option<usize> {
        let room = room.as_mut_ptr_range();
        let (start, end) = (room.start as usize, room.end as usize);
        // SAFETY: the room is that of a slice.
        let stop = unsafe {
            self.pass_through_rules((&self.routines.list, Routine::List), (state, actor, support), [start, end])
        };
        Some((stop? - start) / 8)
    }

    #[inline]
    pub(super) fn can_move(&mut self, state: &[u64], actor: Actor) -> Option<bool> {
        Some(self.write_moves(state, actor, &NO_SUPPORT, &mut [0])? > 0)
    }

    /// Appends an actor's legal moves, and says how many there are.
    #[inline]
    pub fn list(&mut self, state: &[u64], actor: Actor, moves: &mut MoveList) -> Option<usize> {
        let support = self.support(state, actor)?;
        loop {
            let room = &mut moves.room[moves.length..];
            let count = self.write_moves(state, actor, &support, room)?;
            if count < room.len() {
                moves.length += count;
                return Some(count);
            }
            moves.grow(&self.routines.limits)?;
        }
    }

    /// The number of an actor's legal moves, if each can be made.
    #[inline]
    fn count(&mut self, state: &[u64], actor: Actor) -> Option<usize> {
        let support = self.support(state, actor)?;
        // SAFETY: these routines write no moves.
        unsafe {
            self.pass_through_rules((&self.routines.count, Routine::Count), (state, actor, &support), [0, usize::MAX])
        }
    }

    /// The turn if no rule has ended the game, given a way to find whether an actor can move.
    #[inline]
    fn find_turn(&mut self, state: &[u64], mut can_move: impl FnMut(&mut Self, Actor) -> Option<bool>) -> Option<Turn> {
        if !self.routines.dispatch().chance.is_empty() && can_move(self, Actor::Chance)? {
            return Some(Turn::Chance);
        }
        let players = self.on_turn(state)?;
        let mut rest = players.0;
        while rest != 0 {
            if !can_move(self, Actor::Player(rest.trailing_zeros() as usize))? {
                return Some(Turn::End);
            }
            rest &= rest - 1;
        }
        Some(Turn::of(players))
    }

    fn turn_unless_over(&mut self, state: &[u64]) -> Option<Turn> {
        self.find_turn(state, |runner, actor| runner.can_move(state, actor))
    }

    pub(super) fn is_stuck(&mut self, state: &[u64]) -> Option<bool> {
        // A count of moves that has ended the game overflows in every body, so this is how many plays end.
        let turn = self.turn_unless_over(state).or_else(|| {
            self.registers[Register::Ended] = self.is_over_unless_stuck(state).filter(|is_over| *is_over)?.into();
            let turn = self.turn_unless_over(state);
            self.registers[Register::Ended] = 0;
            turn
        });
        Some(turn? == Turn::End)
    }

    pub fn turn(&mut self, state: &[u64]) -> Option<Turn> {
        if self.is_over(state)? { Some(Turn::End) } else { self.turn_unless_over(state) }
    }

    /// The turn. Replaces `moves` with the legal moves of each actor on turn, end to end.
    #[inline]
    pub(super) fn turn_and_moves(&mut self, state: &[u64], moves: &mut MoveList) -> Option<Turn> {
        moves.length = 0;
        let list = |runner: &mut Self, actor| {
            let count = runner.list(state, actor, moves)?;
            moves.ends[number_of(actor)] = moves.length;
            Some(count > 0)
        };
        self.turn_by(state, list)
    }

    /// The turn, given a way to find whether an actor can move, which `stuck` then need not find again.
    #[inline]
    fn turn_by(&mut self, state: &[u64], can_move: impl FnMut(&mut Self, Actor) -> Option<bool>) -> Option<Turn> {
        if !self.routines.dispatch().end_reads_stuck {
            return if self.is_over(state)? { Some(Turn::End) } else { self.find_turn(state, can_move) };
        }
        let is_over = self.is_over_unless_stuck(state)?;
        let turn = if is_over { Turn::End } else { self.find_turn(state, can_move)? };
        if turn == Turn::End {
            self.registers[Register::Stuck] = if is_over { -1 } else { 1 };
            self.is_over(state)?;
        }
        Some(turn)
    }

    /// The numerator and denominator of a legal chance move's weight.
    #[inline]
    pub fn weight(&mut self, state: &[u64], made: u64) -> Option<[i64; 2]> {
        let routines = self.routines;
        let rule = self.rule_of(made);
        let mut weight = [1, 1];
        if routines.rules.moves[rule].weight.is_some() {
            let native = self.select(routines.for_templates(&routines.weight, Routine::Weight)?, rule);
            // SAFETY: the move is one of the rule, and the address has room for a fraction.
            unsafe { self.call(native, state, 0, [made as usize, weight.as_mut_ptr() as usize, 0]) }?;
        }
        Some(weight)
    }

    /// Writes the successor of each of one actor's legal moves, which are in the order of their rules.
    ///
    /// # Safety
    ///
    /// There is room for the successors, apart from the state.
    #[inline]
    unsafe fn play_each(
        &mut self,
        state: &[u64],
        actor: Actor,
        mut moves: &[u64],
        mut successors: *mut u64,
    ) -> Option<()> {
        let routines = self.routines;
        let entries = routines.for_templates(&routines.play, Routine::Play)?;
        while let Some(first) = moves.first() {
            let rule = self.rule_of(*first);
            let most = moves.len().min(MAX_MOVES_AT_ONCE);
            let count = match routines.dispatch().firsts.get(rule + 1) {
                Some(next_rule) => moves[..most].iter().take_while(|made| *made < next_rule).count(),
                None => most,
            };
            let native = self.select(entries, rule);
            // SAFETY: so many moves are of this rule, and the caller has promised room for their successors.
            unsafe {
                self.call(native, state, number_of(actor), [moves.as_ptr() as usize, count, successors as usize])
            }?;
            (moves, successors) = (&moves[count..], successors.wrapping_add(count * routines.words()));
        }
        Some(())
    }

    /// Writes the state after a step at a position with this turn.
    #[inline]
    pub(super) fn make(&mut self, state: &[u64], turn: Turn, step: &[u64], next: &mut [u64]) -> Option<()> {
        let routines = self.routines;
        let next = &mut next[..self.routines.words()];
        let actor = match turn {
            Turn::End => return None,
            Turn::Chance => Actor::Chance,
            Turn::Player(player) => Actor::Player(player),
            Turn::Players(players) => {
                next.copy_from_slice(&state[..next.len()]);
                let bodies = routines.for_templates(&routines.body, Routine::Body)?;
                let next = next.as_mut_ptr() as usize;
                for (player, made) in players.iter().zip(step) {
                    let native = self.select(bodies, self.rule_of(*made));
                    // SAFETY: the move is one of the rule, and `next` is a state.
                    unsafe { self.call(native, state, player, [*made as usize, next, 0]) }?;
                }
                // SAFETY: `next` is a state.
                return unsafe {
                    self.call(routines.single(&routines.resolve, Routine::Resolve)?, state, 0, [next, 0, 0])
                }
                .map(drop);
            }
        };
        // SAFETY: `next` has room for one state.
        unsafe { self.play_each(state, actor, &step[..1], next.as_mut_ptr()) }
    }

    /// Writes the state after a step but for [`Runner::record_position`], and gives whose turn it was.
    pub fn apply(&mut self, state: &[u64], step: &[Move], next: &mut [u64]) -> Option<Turn> {
        let chance = self.routines.rules.moves[self.rule_of(step[0].0)].chance;
        let turn = if chance { Turn::Chance } else { Turn::of(self.on_turn(state)?) };
        match step {
            [made] => self.make(state, turn, &[made.0], next),
            _ => {
                let mut numbers = [0; PlayerSet::CAPACITY];
                numbers.iter_mut().zip(step).for_each(|(number, made)| *number = made.0);
                self.make(state, turn, &numbers, next)
            }
        }?;
        Some(turn)
    }

    /// Appends the successor of every step from a position, in order, and passes the steps' moves to `made`.
    #[inline]
    pub fn expand(
        &mut self,
        state: &[u64],
        moves: &mut MoveList,
        successors: &mut Vec<u64>,
        made: impl FnMut(&[u64]),
    ) -> Option<(Turn, usize)> {
        let start = successors.len();
        let (turn, steps) = self.make_all(state, moves, successors, made)?;
        if steps > 0 {
            self.record_position(state, &mut successors[start..])?;
        }
        Some((turn, steps))
    }

    /// [`Runner::expand`] but for [`Runner::record_position`].
    #[inline]
    fn make_all(
        &mut self,
        state: &[u64],
        moves: &mut MoveList,
        successors: &mut Vec<u64>,
        mut made: impl FnMut(&[u64]),
    ) -> Option<(Turn, usize)> {
        let turn = self.turn_and_moves(state, moves)?;
        let actor = match turn {
            Turn::End => return Some((turn, 0)),
            Turn::Chance => Actor::Chance,
            Turn::Player(player) => Actor::Player(player),
            Turn::Players(players) => {
                return Some((turn, self.expand_simultaneous(state, players, moves, successors, made)?));
            }
        };
        let words = moves.length * self.routines.words();
        self.reserve(successors, words)?;
        // SAFETY: the room has just been reserved.
        unsafe { self.play_each(state, actor, moves.as_slice(), successors.spare_capacity_mut().as_mut_ptr().cast()) }?;
        // SAFETY: every successor has been written, as nothing bailed out.
        unsafe { successors.set_len(successors.len() + words) };
        made(moves.as_slice());
        Some((turn, moves.length))
    }

    #[inline]
    fn reserve(&self, successors: &mut Vec<u64>, words: usize) -> Option<()> {
        if successors.capacity() - successors.len() < words {
            if words > 1 << 20 {
                self.routines.limits.allow(8 * words).ok()?;
            }
            successors.try_reserve(words).ok()?;
        }
        Some(())
    }

    fn expand_simultaneous(
        &mut self,
        state: &[u64],
        players: PlayerSet,
        moves: &MoveList,
        successors: &mut Vec<u64>,
        mut made: impl FnMut(&[u64]),
    ) -> Option<usize> {
        let count = moves.of_each(players).try_fold(1usize, |count, own| count.checked_mul(own.len()));
        let count = count.filter(|count| *count <= MAX_JOINT_STEPS)?;
        let words = self.routines.words();
        self.reserve(successors, count * words)?;
        let step = &mut [0; PlayerSet::CAPACITY][..players.len()];
        for index in 0..count {
            self.routines.limits.check().ok()?;
            let mut stride = count;
            for (chosen, own) in step.iter_mut().zip(moves.of_each(players)) {
                stride /= own.len();
                *chosen = own[index / stride % own.len()];
            }
            let start = successors.len();
            successors.resize(start + words, 0);
            self.begin().make(state, Turn::Players(players), step, &mut successors[start..])?;
            made(step);
        }
        Some(count)
    }

    /// Appends the successors of a position, and gives its summary.
    #[inline]
    pub fn summary(&mut self, state: &[u64], moves: &mut MoveList, successors: &mut Vec<u64>) -> Option<StepSummary> {
        let (turn, steps) = self.expand(state, moves, successors, |_| ())?;
        self.summary_of(state, turn, steps)
    }

    /// The summary of a position. Its steps are made, into `scratch`, only if counting them could miss a fault.
    pub fn summary_alone(
        &mut self,
        state: &[u64],
        moves: &mut MoveList,
        scratch: &mut Vec<u64>,
    ) -> Option<StepSummary> {
        scratch.clear();
        if !self.routines.dispatch().counts_steps {
            let (turn, steps) = self.make_all(state, moves, scratch, |_| ())?;
            return self.summary_of(state, turn, steps);
        }
        let mut steps = 0;
        let turn = self.turn_by(state, |runner, actor| {
            steps = runner.count(state, actor)?;
            Some(steps > 0)
        })?;
        self.summary_of(state, turn, u32::try_from(steps).ok()? as usize)
    }

    #[inline]
    fn summary_of(&mut self, state: &[u64], turn: Turn, steps: usize) -> Option<StepSummary> {
        let players = match turn {
            Turn::End if self.scoring() == Scoring::Winners => self.winners(state)?,
            turn => turn.players(),
        };
        Some(StepSummary { steps: steps as u32, chance: u32::from(turn == Turn::Chance), players: players.0 })
    }

    #[inline]
    pub(super) fn scoring(&self) -> Scoring {
        self.routines.rules.scoring()
    }

    /// Those whom a `win` rule names.
    #[inline]
    pub fn winners(&mut self, end: &[u64]) -> Option<PlayerSet> {
        let routines = self.routines;
        let Some(wins) = &routines.rules.wins else { return Some(PlayerSet::default()) };
        self.call_on_state(&routines.winners, Routine::Winners(wins), end).map(PlayerSet)
    }

    /// Writes the numerator and denominator that the `payoff` rules give each player.
    pub fn payoffs(&mut self, end: &[u64], payoffs: &mut [[i64; 2]; PlayerSet::CAPACITY]) -> Option<()> {
        let routines = self.routines;
        let native = routines.single(&routines.payoffs, Routine::Payoffs(routines.rules.payoffs.as_ref()?))?;
        // SAFETY: there is room for a fraction for each player.
        unsafe { self.call(native, end, 0, [payoffs.as_mut_ptr() as usize, 0, 0]) }.map(drop)
    }
}
