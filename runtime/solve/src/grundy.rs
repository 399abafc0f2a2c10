//! Sprague-Grundy numbers, with the proof that a game is one that has them.
//!
//! A game is *impartial* if it makes no difference who is to move. So each position is tried with either player on
//! turn, and both must have the same moves, which must lead to positions with the same numbers.

use ludex_diagnostic::Diagnostic;
use ludex_game::graph::{Position, StateSet};
use ludex_game::{Error, Game, Limits, Move, Play, PlayerSet, Result, Steps, Turn};

const NEEDS: &str = "`grundy` needs a finite, impartial game in which the last to move wins";

/// The number of a position whose moves are still being tried.
const OPEN: u32 = u32::MAX;

/// The numbers found so far in one game of two players, who see everything and take turns.
pub struct GrundyNumbers {
    /// Positions that are not ends, each with the first player on turn.
    states: StateSet,
    numbers: Vec<u32>,
}

/// A game, and the way to hand the turn to the other player.
pub struct ImpartialGame<'a> {
    pub game: &'a dyn Game,
    pub pass_turn: &'a dyn Fn(&mut [u64]),
    pub limits: &'a Limits,
}

/// A position on the way from the first to the present one.
struct Visit {
    position: Position,
    /// The steps of the player who is on turn, and those that the other would have.
    steps: [Steps; 2],
    /// The numbers that they lead to, as far as those are known.
    numbers: [Vec<u32>; 2],
}

struct Descent<'a> {
    rules: &'a ImpartialGame<'a>,
    known: &'a mut GrundyNumbers,
    from: &'a [u64],
    path: Vec<Visit>,
}

impl GrundyNumbers {
    pub fn new(words: usize) -> GrundyNumbers {
        GrundyNumbers { states: StateSet::new(words), numbers: Vec::new() }
    }

    pub fn at(&mut self, rules: &ImpartialGame, state: &[u64]) -> Result<u32> {
        let game = rules.game;
        // An end does not show who moved last, so the rules are judged from the start.
        let from = if game.turn(state)? == Turn::End { game.start() } else { state };
        if game.turn(from)? == Turn::End {
            return Ok(0);
        }
        let number = Descent { rules, known: self, from, path: Vec::new() }.run();
        if number.is_err() {
            *self = GrundyNumbers::new(state.len());
        }
        number.map(|number| if from == state { number } else { 0 })
    }
}

impl Descent<'_> {
    fn run(&mut self) -> Result<u32> {
        let game = self.rules.game;
        let mut number = self.enter(self.from.to_vec(), game.turn(self.from)?)?;
        while let Some(visit) = self.path.last_mut() {
            self.rules.limits.check()?;
            let side = visit.side();
            visit.numbers[side].extend(number.take());
            let Some((mover, _, next)) = visit.next_step() else {
                number = Some(self.leave()?);
                continue;
            };
            let next = next.to_vec();
            number = match game.turn(&next)? {
                Turn::End if game.winners(&next)? == mover.players() => Some(0),
                Turn::End if game.winners(&next)? == PlayerSet::default() => return Err(self.refuse("nobody has won")),
                Turn::End => return Err(self.refuse("the last to move has not won alone")),
                turn if turn == mover => return Err(self.refuse("the same player is to move again")),
                turn => self.enter(next, turn)?,
            };
        }
        Ok(number.unwrap_or_default())
    }

    /// The number of a position if it is known. Otherwise its visit begins.
    fn enter(&mut self, state: Vec<u64>, turn: Turn) -> Result<Option<u32>> {
        let ImpartialGame { game, pass_turn, .. } = *self.rules;
        let Turn::Player(mover) = turn else { return Err(self.refuse("it is not the turn of one player")) };
        let mut states = [state.clone(), state];
        pass_turn(&mut states[1]);
        let (position, is_new) = self.known.states.insert(&states[mover])?;
        if !is_new {
            let number = Some(self.known.numbers[position as usize]).filter(|&number| number != OPEN);
            return number.map(Some).ok_or_else(|| self.refuse("a position has come round again"));
        }
        self.known.numbers.push(OPEN);
        let mut steps = [Steps::default(), Steps::default()];
        states.iter().zip(&mut steps).try_for_each(|(state, steps)| game.steps(state, steps))?;
        let names = &game.info().players;
        for (side, player) in [(0, mover), (1, 1 - mover)] {
            let (own, theirs) = (&steps[side].moves, &steps[1 - side].moves);
            if let Some(&made) = own.iter().filter(|_| own != theirs).find(|made| !theirs.contains(made)) {
                let (made, name, other) = (game.write_move(made), &names[player], &names[1 - player]);
                return Err(self.refuse(&format!("{name} could play `{made}`, and {other} could not")));
            }
        }
        if steps[1].turn != Turn::Player(1 - mover) {
            return Err(self.refuse("the turn cannot be handed to the other player"));
        }
        self.path.push(Visit { position, steps, numbers: [Vec::new(), Vec::new()] });
        Ok(None)
    }

    /// Ends the latest visit. Its number is the least that none of its moves leads to.
    fn leave(&mut self) -> Result<u32> {
        let Some(Visit { position, steps, numbers }) = self.path.pop() else { return Ok(0) };
        let by_move = [0, 1].map(|side| {
            let mut by_move: Vec<(Move, u32)> = steps[side].moves.iter().copied().zip(numbers[side].clone()).collect();
            by_move.sort_unstable();
            by_move
        });
        if let Some(((made, _), _)) = by_move[0].iter().zip(&by_move[1]).find(|(own, theirs)| own != theirs) {
            let made = self.rules.game.write_move(*made);
            return Err(self.refuse(&format!("it matters which player makes the move `{made}`")));
        }
        let mut is_option = vec![false; numbers[0].len() + 1];
        numbers[0]
            .iter()
            .for_each(|&number| is_option.get_mut(number as usize).into_iter().for_each(|own| *own = true));
        let least = is_option.iter().take_while(|&&is_option| is_option).count() as u32;
        self.known.numbers[position as usize] = least;
        Ok(least)
    }

    /// The error for the position that the steps now being tried lead to.
    fn refuse(&self, reason: &str) -> Error {
        let play = Play(self.path.iter().filter_map(|visit| Some(vec![visit.next_step()?.1])).collect());
        let place = match play.0.is_empty() {
            true => "here".to_owned(),
            false => format!("after `{}`", play.write(self.rules.game, self.from)),
        };
        let error = Diagnostic::error(format!("{NEEDS}, but {place} {reason}"));
        match self.path.iter().any(|visit| visit.side() == 1) {
            true => error.note("that play has moves out of turn, as it may in a sum of games").into(),
            false => error.into(),
        }
    }
}

impl Visit {
    /// Whose steps are being tried: 0 for the player on turn.
    fn side(&self) -> usize {
        usize::from(self.numbers[0].len() == self.steps[0].len())
    }

    /// The turn, the move and the successor of the first step without a number.
    fn next_step(&self) -> Option<(Turn, Move, &[u64])> {
        let (steps, index) = (&self.steps[self.side()], self.numbers[self.side()].len());
        (index < steps.len()).then(|| (steps.turn, steps.step(index)[0], steps.successor(index)))
    }
}
