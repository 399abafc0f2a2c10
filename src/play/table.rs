//! A play that waits between calls, for a front end that draws the game itself.

use std::collections::BTreeSet;
use std::fmt;

use ludex_game::{Move, Player};
use ludex_session::{InteractivePlay, Outcome, ShownVariable, Sources, with_large_stack};

use super::{Seats, write_hint};
use crate::question::fractions;
use crate::{Error, Report, Result, Session, Value};

/// A play in progress, from [`Session::sit`]. It runs under the limits of the session's
/// [`Resources`](crate::Resources), and can go on after they have stopped it.
///
/// ```
/// let mut session = ludex::Session::open("std:nim")?;
/// session.use_game("Nim([1])")?;
/// let mut table = session.sit(&ludex::play::Seats::default())?;
/// table.advance()?;
/// assert!(table.choose(1).is_err());
/// table.choose(0)?;
/// assert_eq!(table.advance()?.get("ending").unwrap().to_string(), "alice won");
/// # Ok::<(), ludex::Error>(())
/// ```
pub struct Table<'a> {
    game: InteractivePlay<'a>,
    sources: Sources,
    /// The person who must choose, and their moves.
    waiting: Option<(Player, Vec<Move>)>,
}

impl Session {
    /// Begins a play from the current position. Nobody moves before [`Table::advance`].
    pub fn sit(&mut self, seats: &Seats) -> Result<Table<'_>> {
        let (sources, inner) = (self.sources.clone(), &mut self.inner);
        match with_large_stack(move || inner.interactive_play(&seats.people, &seats.opponents, seats.seed)) {
            Ok(game) => Ok(Table { game, sources, waiting: None }),
            Err(failure) => Err(Error::resolve(failure, &sources)),
        }
    }
}

impl<'a> Table<'a> {
    /// Lets chance and the computer move until a person must choose or the game ends, and gives what may be shown.
    ///
    /// | Field | Meaning |
    /// |---|---|
    /// | `players`, `seats` | Each player's name, and who plays them |
    /// | `manner` | In a game with secrets or simultaneous moves, a sentence on how well the computer plays |
    /// | `mover` | The number of the person who must choose. There is none at the end |
    /// | `private` | Whether all that follows must be kept from the other people |
    /// | `news`, `notes` | Lines on all that the person has perceived, and on how sure their view is |
    /// | `variables` | Each with its `name`, and its `value` as `show_NAME` calls it. `?` marks what is unknown |
    /// | `boards` | Each with its `name`, `columns`, `rows`, `cells` by column and row, and the `symbols` of values |
    /// | `moves` | Each with its `source`, its `label`, and the `changes` to boards if the person can know them |
    /// | `ending`, `payoff` | The result, at the end |
    ///
    /// A change has the name of its `board`, the numbers of its `column` and `row`, and the new `value`. Changes
    /// are also left out where the moves times the cells are more than 65,536.
    pub fn advance(&mut self) -> Result<Report> {
        self.waiting = None;
        self.call(Table::scene)
    }

    /// Makes one of the `moves` that [`Table::advance`] gave last, by its place among them.
    pub fn choose(&mut self, place: usize) -> Result<()> {
        let (player, moves) = self.waiting()?;
        let missing = || Error::misuse(format!("there are {} moves, and none has the place {place}", moves.len()));
        let made = *moves.get(place).ok_or_else(missing)?;
        self.game.accept(player, made);
        self.waiting = None;
        Ok(())
    }

    /// What the computer would do in the place of the person who must choose. Gives the `moves` and their `odds`.
    pub fn hint(&mut self) -> Result<Report> {
        let (player, _) = self.waiting()?;
        let hint = self.call(|table| table.game.hint(player))?;
        let (moves, odds): (Vec<_>, Vec<_>) = hint.moves.iter().cloned().unzip();
        Ok(Report::default().line(write_hint(&hint)).field("moves", moves).field("odds", odds))
    }

    /// Takes back the last move by a person, and all that followed. Says whether secrets have been drawn again.
    pub fn undo(&mut self) -> Result<bool> {
        let is_redrawn = self.call(|table| table.game.undo())?;
        self.waiting = None;
        Ok(is_redrawn)
    }

    fn waiting(&self) -> Result<(Player, &[Move])> {
        let (player, moves) = self.waiting.as_ref().ok_or_else(|| Error::misuse("no person has a move to choose"))?;
        Ok((*player, moves))
    }

    fn call<T>(&mut self, work: impl FnOnce(&mut Table<'a>) -> Outcome<T>) -> Result<T> {
        with_large_stack(|| work(self)).map_err(|failure| Error::resolve(failure, &self.sources))
    }

    fn scene(&mut self) -> Outcome<Report> {
        let game = &mut self.game;
        let (mover, people) = (game.advance()?, game.people());
        let view = match mover {
            Some(player) => Some(game.view_of(player)?),
            None => game.last_view()?,
        };
        // Secrets stay secret after the end, when several people may be looking.
        let viewer = mover.or((people.len() == 1 || view.is_some()).then_some(people[0]));
        let news = viewer.map(|viewer| game.news(viewer, 0)).transpose()?;
        let (notes, variables) = view.map(|view| (view.notes, view.variables)).unwrap_or_default();
        let offers = mover.map(|player| game.offers(player, &variables)).transpose()?.unwrap_or_default();
        let ending = mover.is_none().then(|| game.ending()).transpose()?;

        let (mut boards, mut others) = (Vec::new(), Vec::new());
        for ShownVariable { name, value, grid } in &variables {
            let Some(grid) = grid else {
                others.push(Value::record([("name", name.as_str().into()), ("value", game.show(name, value)?.into())]));
                continue;
            };
            let column = |column| Vec::from_iter((0..grid.rows.len()).map(|row| grid.cell(column, row)));
            let cells = Vec::from_iter((0..grid.columns.len()).map(column));
            let changes = offers.iter().flat_map(|offer| offer.changes.iter().flatten());
            let coming = changes.filter(|change| change.board == *name).map(|change| change.value.as_str());
            let values: BTreeSet<_> = cells.iter().flatten().copied().chain(coming).collect();
            let symbols = values.into_iter().map(|value| Ok((value, Value::from(game.show(name, value)?))));
            let symbols = Value::record(symbols.collect::<Outcome<Vec<_>>>()?);
            boards.push(Value::record([
                ("name", name.as_str().into()),
                ("columns", grid.columns.clone().into()),
                ("rows", grid.rows.clone().into()),
                ("cells", cells.into()),
                ("symbols", symbols),
            ]));
        }
        self.waiting = mover.map(|player| (player, offers.iter().map(|offer| offer.made).collect()));
        let moves = offers.into_iter().map(|offer| {
            let changes = offer.changes.map(|changes| {
                Value::from_iter(changes.into_iter().map(|change| {
                    Value::record([
                        ("board", change.board.into()),
                        ("column", change.column.into()),
                        ("row", change.row.into()),
                        ("value", change.value.into()),
                    ])
                }))
            });
            Value::record([("source", offer.source.into()), ("label", offer.label.into()), ("changes", changes.into())])
        });
        Ok(Report::default()
            .field("players", game.players().to_vec())
            .field("seats", Value::from_iter(game.seats()))
            .field("manner", game.manner())
            .field("mover", mover)
            .field("private", mover.is_some() && game.needs_privacy())
            .field("news", news.unwrap_or_default())
            .field("notes", notes)
            .field("variables", others)
            .field("boards", boards)
            .field("moves", Value::from_iter(moves))
            .field("payoff", ending.as_ref().map(|ending| fractions(&ending.payoffs)))
            .field("ending", ending.map(|ending| ending.summary)))
    }
}

impl fmt::Debug for Table<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Table").field("players", &self.game.players()).finish_non_exhaustive()
    }
}
