//! Stepping through a game.

use std::cell::RefCell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ludex_game::{Account, Actor, Game, Information, Ledger, Rational, Scoring};
use ludex_session::{GamePosition, Sources};

#[cfg(doc)]
use crate::Session;
use crate::{Error, InformationSet, Move, Number, Turn};

/// A position of a game, from [`Session::position`]. It needs no session, and may be sent to another thread.
///
/// Rules are compiled to machine code once a few hundred steps have been made. Unless the game has earnings, a step
/// allocates nothing once the position's buffers have grown, and neither does [`Clone::clone_from`], so a search should
/// keep one position for each depth. A call that fails leaves the position as it was.
///
/// Two positions of a game are equal if their variables and the turn are, whatever the players have perceived.
///
/// ```
/// fn plays(position: &ludex::Position) -> Result<u64, ludex::Error> {
///     let (mut next, mut count) = (position.clone(), u64::from(position.turn() == ludex::Turn::End));
///     for &legal in position.moves() {
///         next.clone_from(position);
///         next.play(legal)?;
///         count += plays(&next)?;
///     }
///     Ok(count)
/// }
///
/// assert_eq!(plays(&ludex::Session::open("std:kuhn")?.position()?)?, 30);
/// # Ok::<(), ludex::Error>(())
/// ```
pub struct Position {
    departure: Arc<Departure>,
    state: Vec<u64>,
    turn: ludex_game::Turn,
    moves: Vec<Move>,
    /// The moves since the departure, if players remember them. Working out what they perceive waits until it is asked for.
    past: Vec<ludex_game::Move>,
    /// What has been earned since the departure, in a game with `earn` or `discount`.
    account: Option<Account>,
}

/// Where a position left its session.
struct Departure {
    place: GamePosition,
    game: u64,
    has_memories: bool,
    sources: Sources,
}

#[derive(Default)]
struct Scratch {
    state: Vec<u64>,
    step: Vec<ludex_game::Move>,
    numbers: Vec<ludex_game::Move>,
    moves: Vec<Move>,
    payoffs: Vec<Rational>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// A thread that is ending may have lost its buffers.
fn with_scratch<T>(work: impl FnOnce(&mut Scratch) -> T) -> T {
    if SCRATCH.try_with(|_| ()).is_ok() { SCRATCH.with_borrow_mut(work) } else { work(&mut Scratch::default()) }
}

impl Departure {
    fn rules(&self) -> &dyn Game {
        &*self.place.rules
    }

    fn explain(&self, error: ludex_game::Error) -> Error {
        Error::resolve(error, &self.sources)
    }

    /// Finds the turn and the moves at the scratch state.
    fn survey(&self, Scratch { state, numbers, moves, .. }: &mut Scratch) -> ludex_game::Result<ludex_game::Turn> {
        let turn = self.rules().turn(state)?;
        moves.clear();
        for actor in turn.actors() {
            numbers.clear();
            self.rules().moves(state, actor, numbers)?;
            let player = if let Actor::Player(player) = actor { Some(player as u16) } else { None };
            moves.extend(numbers.iter().map(|&number| Move { number, game: self.game, player }));
        }
        Ok(turn)
    }
}

impl Position {
    pub(crate) fn new(place: GamePosition, game: u64, sources: Sources) -> Result<Position, Error> {
        let info = place.rules.info();
        let mut scratch = Scratch { state: place.position[..info.words()].to_vec(), ..Scratch::default() };
        let departure = Departure { has_memories: info.information == Information::Perceived, place, game, sources };
        let turn = departure.survey(&mut scratch).map_err(|error| departure.explain(error))?;
        let ledger = Ledger::of(departure.rules()).map_err(|error| departure.explain(error))?;
        Ok(Position {
            account: ledger.earns().then(|| ledger.open_account()),
            departure: Arc::new(departure),
            state: scratch.state,
            turn,
            moves: scratch.moves,
            past: Vec::new(),
        })
    }

    /// Who moves next.
    pub fn turn(&self) -> Turn {
        Turn::of(self.turn)
    }

    /// The legal moves, in the language's order, and player by player if several are on turn. There are none at the end.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// Makes a move of the player on turn, or of chance. Fails if it is not legal, or if a rule fails.
    pub fn play(&mut self, legal: Move) -> Result<(), Error> {
        self.play_together(&[legal])
    }

    /// Makes one move for each player on turn, given in any order.
    ///
    /// ```
    /// let mut session = ludex::Session::open("std:matrices")?;
    /// session.use_game("HawkDove")?;
    /// let mut position = session.position()?;
    /// position.play_together(&[position.find_move("row.hawk")?, position.find_move("column.dove")?])?;
    /// assert_eq!(position.payoff(0)?.to_f64(), 4.0);
    /// # Ok::<(), ludex::Error>(())
    /// ```
    pub fn play_together(&mut self, step: &[Move]) -> Result<(), Error> {
        step.iter().try_for_each(|made| self.require_legal(*made))?;
        with_scratch(|scratch| {
            let of_actor = |actor| step.iter().find(|made| made.player().map_or(Actor::Chance, Actor::Player) == actor);
            scratch.step.clear();
            scratch.step.extend(self.turn.actors().filter_map(of_actor).map(|made| made.number));
            if scratch.step.len() != step.len() || step.len() != self.turn.players().len().max(1) {
                return Err(self.wrong_movers());
            }
            scratch.state.resize(self.state.len(), 0);
            let (rules, mut account) = (self.departure.rules(), self.account.clone());
            let mut make = || {
                rules.apply(&self.state, &scratch.step, &mut scratch.state)?;
                if let Some(account) = &mut account {
                    account.add_step(Ledger::of(rules)?, &self.state, self.turn, &scratch.step)?;
                }
                self.departure.survey(scratch)
            };
            self.turn = make().map_err(|error| self.departure.explain(error))?;
            self.account = account;
            self.state.copy_from_slice(&scratch.state);
            self.moves.clone_from(&scratch.moves);
            if self.departure.has_memories {
                self.past.extend_from_slice(&scratch.step);
            }
            Ok(())
        })
    }

    /// The chance of a legal move at chance's turn.
    pub fn probability(&self, legal: Move) -> Result<Number, Error> {
        self.require_legal(legal)?;
        if self.turn() != Turn::Chance {
            return Err(Error::misuse("only the moves of chance have probabilities"));
        }
        let weight = |made: &Move| self.departure.rules().weight(&self.state, made.number);
        let total = self.moves.iter().try_fold(Rational::ZERO, |total, made| Ok(total + weight(made)?));
        total.and_then(|total| Ok(Number(weight(&legal)? / total))).map_err(|error| self.departure.explain(error))
    }

    /// What `earn` has paid a player since the position left its session, with the game's `discount` applied.
    pub fn earned(&self, player: usize) -> Result<Number, Error> {
        self.require_player(player)?;
        Ok(Number(self.account.as_ref().map_or(Rational::ZERO, |account| account.total[player].clone())))
    }

    /// What a player is paid, once the game has ended. It includes what they have [earned](Position::earned).
    pub fn payoff(&self, player: usize) -> Result<Number, Error> {
        let (rules, players) = (self.departure.rules(), self.require_player(player)?);
        let payoff = match (self.turn(), rules.info().scoring) {
            (Turn::End, Scoring::Winners) => rules.winners(&self.state).map(|winners| winners.payoff(player).into()),
            (Turn::End, Scoring::Payoffs) => with_scratch(|Scratch { payoffs, .. }| {
                payoffs.resize(players, Rational::ZERO);
                rules.payoffs(&self.state, payoffs).map(|()| payoffs[player].clone())
            }),
            (Turn::End, Scoring::Earnings) => Ledger::of(rules).and_then(|ledger| {
                let account = self.account.clone().unwrap_or_else(|| ledger.open_account());
                Ok(account.close(ledger, &self.state)?.swap_remove(player))
            }),
            _ => return Err(Error::misuse("there are no payoffs before the game has ended")),
        };
        payoff.map(Number).map_err(|error| self.departure.explain(error))
    }

    /// What a player knows here, as a key for a table of strategies. With secret moves, it goes over the play again.
    pub fn information_set(&self, player: usize) -> Result<InformationSet, Error> {
        self.require_player(player)?;
        let (game, position) = self.in_full()?;
        let flags = [self.turn.players().contains(player), self.turn() == Turn::End].map(u64::from);
        let mut words = [[self.departure.game, player as u64], flags].concat();
        match game.info().information {
            Information::Perfect => words.extend(position),
            _ => game.view(&position, player, &mut words).map_err(|error| self.departure.explain(error))?,
        }
        Ok(InformationSet(words))
    }

    /// A move of this game as it is written in source, such as `take(2, 3)`. It need not be legal here.
    pub fn write_move(&self, written: Move) -> Result<String, Error> {
        if written.game != self.departure.game {
            return Err(Error::misuse("this move belongs to another game"));
        }
        Ok(self.departure.rules().write_move(written.number))
    }

    /// The legal move that is written so, give or take spaces. Its player may come first, as in `alice.take(2, 3)`, and
    /// must if several on turn have such a move.
    pub fn find_move(&self, text: &str) -> Result<Move, Error> {
        let (rules, bare) = (self.departure.rules(), |text: &str| text.split_whitespace().collect::<String>());
        let spelled = |alike: &dyn Fn(&str) -> bool| -> Vec<Move> {
            let fits = |legal: &Move| {
                let written = rules.write_move(legal.number);
                alike(&written)
                    || legal.player().is_some_and(|by| alike(&format!("{}.{written}", rules.info().players[by])))
            };
            self.moves.iter().copied().filter(fits).collect()
        };
        let exact = spelled(&|written| written == text);
        match if exact.is_empty() { spelled(&|written| bare(written) == bare(text)) } else { exact }[..] {
            [only] => Ok(only),
            [] => Err(Error::misuse(format!("`{text}` is not a legal move here"))),
            _ => Err(Error::misuse(format!("several players can play `{text}`: write `PLAYER.{text}`"))),
        }
    }

    /// The position with what its players remember, and the game that has such positions.
    pub(crate) fn in_full(&self) -> Result<(&Arc<dyn Game>, Vec<u64>), Error> {
        let GamePosition { game, position, .. } = &self.departure.place;
        if !self.departure.has_memories {
            return Ok((game, self.state.clone()));
        }
        let (mut position, mut next, mut past) = (position.clone(), position.clone(), &self.past[..]);
        while !past.is_empty() {
            let made = game.turn(&position).and_then(|turn| {
                let step;
                (step, past) = past.split_at(turn.actors().count());
                game.apply(&position, step, &mut next)
            });
            made.map_err(|error| self.departure.explain(error))?;
            std::mem::swap(&mut position, &mut next);
        }
        Ok((game, position))
    }

    fn require_legal(&self, made: Move) -> Result<(), Error> {
        if self.moves.contains(&made) {
            return Ok(());
        }
        let written = self.write_move(made)?;
        let maker = made.player().map_or("chance", |player| &self.departure.rules().info().players[player]);
        let reason = if self.turn() == Turn::End { ", since the game has ended" } else { "" };
        Err(Error::misuse(format!("{maker} cannot play `{written}` here{reason}")))
    }

    /// Gives the number of players.
    fn require_player(&self, player: usize) -> Result<usize, Error> {
        let players = self.departure.rules().info().players.len();
        Error::require_player(player, players).map(|()| players)
    }

    #[cold]
    fn wrong_movers(&self) -> Error {
        let players = &self.departure.rules().info().players;
        let names: Vec<_> = self.turn.players().iter().map(|player| players[player].as_str()).collect();
        Error::misuse(match self.turn() {
            Turn::End => "the game has ended".to_owned(),
            Turn::Simultaneous => format!("this step needs one move by each of {}", names.join(", ")),
            Turn::Chance | Turn::Player(_) => "this step needs just one move".to_owned(),
        })
    }
}

impl Clone for Position {
    fn clone(&self) -> Position {
        let Position { departure, state, turn, moves, past, account } = self;
        Position {
            departure: departure.clone(),
            state: state.clone(),
            turn: *turn,
            moves: moves.clone(),
            past: past.clone(),
            account: account.clone(),
        }
    }

    fn clone_from(&mut self, source: &Position) {
        // Threads that all counted their references to one departure would slow each other down.
        if !Arc::ptr_eq(&self.departure, &source.departure) {
            self.departure = source.departure.clone();
        }
        self.state.clone_from(&source.state);
        self.turn = source.turn;
        self.moves.clone_from(&source.moves);
        self.past.clone_from(&source.past);
        self.account.clone_from(&source.account);
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Position) -> bool {
        self.departure.game == other.departure.game && self.state == other.state
    }
}

impl Eq for Position {}

impl Hash for Position {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.state.hash(hasher);
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let moves: Vec<_> = self.moves.iter().map(|legal| self.departure.rules().write_move(legal.number)).collect();
        out.debug_struct("Position").field("turn", &self.turn()).field("moves", &moves).finish_non_exhaustive()
    }
}
