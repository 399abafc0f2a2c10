//! Plays with people in them, each of whom is shown only what they may know.
//!
//! [`Session::converse`] is the conversation of `ludex play`. A [`Table`] is for a front end that draws the game
//! itself.

mod table;
mod typing;

use std::io::Read;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Player, Rational};
use ludex_session::{Failure, Hint, InteractivePlay, Lines, Listener, Outcome, PlayerView, abbreviate};

pub use self::table::Table;
use self::typing::{COMMANDS, Command, Typed};
use crate::host::HostAdapter;
use crate::question::fractions;
use crate::report::board;
use crate::{Report, Result, Session};

/// Who takes part in a play with people in it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Seats {
    /// The players whom people play. By default, the first who is free.
    pub people: Vec<String>,
    /// One for all the other players, or one for each: a strategy, `solver`, `search`, `search(PLAYOUTS)`, `random`,
    /// `person` or `auto`. The default is `auto`: the solver where it is quick, and otherwise search.
    pub opponents: Vec<String>,
    /// The same seed repeats chance's and the computer's moves, on the same engine and version.
    pub seed: u64,
}

/// Where people type their moves.
pub trait Console {
    /// Waits for a line, for which `completions` may be offered. There is none if the person has left.
    fn read(&mut self, prompt: &str, completions: &[String]) -> std::io::Result<Option<String>>;

    /// Clears away all that was printed, so that the next person does not see it.
    fn clear(&mut self);
}

impl Session {
    /// Holds one play from the current position, printing through the host. Gives its `payoff`, `play` and `seed`.
    ///
    /// Without a console, the moves are read from the host's standard input.
    pub fn converse(&mut self, seats: &Seats, console: Option<&mut dyn Console>) -> Result<Report> {
        let screen = HostAdapter { host: self.resources.host.clone(), sources: self.sources.clone() };
        let pipe = Lines::new(screen.host.standard_input(), self.resources.limits.clone());
        self.call(|inner| {
            let symbols = inner.piece_symbols()?;
            let game = inner.interactive_play(&seats.people, &seats.opponents, seats.seed)?;
            Conversation { game, symbols, screen, console, pipe, viewer: None, told: 0, slip: None }.run(seats.seed)
        })
    }
}

struct Conversation<'a, 'c> {
    game: InteractivePlay<'a>,
    symbols: board::Symbols,
    screen: HostAdapter,
    console: Option<&'c mut dyn Console>,
    /// Read where there is no console.
    pipe: Lines<Box<dyn Read + Send>>,
    /// The person whom the screen is for, and the steps of which they have been told.
    viewer: Option<Player>,
    told: usize,
    /// What was wrong with the first line that could not be understood.
    slip: Option<String>,
}

impl Conversation<'_, '_> {
    fn run(mut self, seed: u64) -> Outcome<Report> {
        self.greet()?;
        let has_ended = loop {
            let Some(player) = self.game.advance()? else { break true };
            if !self.hand_over(player)? || !self.take_turn(player)? {
                break false;
            }
        };
        if self.game.needs_privacy() {
            self.clear();
        }
        let mut payoffs = None;
        if has_ended {
            payoffs = Some(self.show_end()?);
        } else if let Some(slip) = self.slip.take().filter(|_| self.console.is_none()) {
            let error = Diagnostic::error("the input ended before the game did");
            return Err(error.note(format!("a line was left out, because {slip}")).into());
        } else {
            self.say("The game is left unfinished.")?;
        }
        let mut report = Report::default().field("payoff", payoffs.as_deref().map(fractions));
        if let Some(play) = self.game.public_play() {
            report = report.both("play", play);
        }
        // The seed would give away the cards, so it comes last.
        Ok(report.both("seed", seed))
    }

    fn say(&self, line: &str) -> Outcome<()> {
        Ok(self.screen.print(line)?)
    }

    /// Shows a failure after which the person tries again.
    fn complain(&self, failure: &Failure) {
        failure.diagnostics().iter().for_each(|diagnostic| self.screen.warn(diagnostic));
    }

    fn clear(&mut self) {
        self.console.iter_mut().for_each(|console| console.clear());
    }

    fn read(&mut self, prompt: &str, completions: &[String]) -> Result<Option<String>, Diagnostic> {
        let failed = |error| Diagnostic::error(format!("cannot read standard input: {error}"));
        match &mut self.console {
            Some(console) => console.read(prompt, completions).map_err(failed),
            None => self.pipe.read(),
        }
    }

    fn greet(&self) -> Outcome<()> {
        let is_alone = self.game.people().len() == 1;
        let seats = self.game.players().iter().zip(self.game.seats()).map(|(player, seat)| match seat {
            "person" if is_alone => format!("{player}: you"),
            "auto" => format!("{player}: the computer"),
            seat => format!("{player}: {seat}"),
        });
        self.say(&format!("{}. Type a move, or hint, undo, help or quit.", seats.collect::<Vec<_>>().join(", ")))?;
        self.game.manner().map_or(Ok(()), |manner| self.say(&manner))
    }

    /// Clears away one person's secrets before the next looks. Says whether they came.
    fn hand_over(&mut self, player: Player) -> Outcome<bool> {
        let previous = self.viewer.replace(player);
        if !self.game.needs_privacy() || previous == Some(player) {
            return Ok(true);
        }
        self.told = 0;
        if previous.is_some() {
            self.clear();
        }
        self.say(&format!("\nOnly {} should look now.", self.game.players()[player]))?;
        Ok(self.console.is_none() || self.read("Press Enter. ", &[])?.is_some())
    }

    /// Says whether to go on.
    fn take_turn(&mut self, player: Player) -> Outcome<bool> {
        self.tell(player)?;
        let moves = self.game.moves(player)?;
        self.show_turn(player, &moves)?;
        let prompt = format!("{}> ", self.game.players()[player]);
        let completions: Vec<_> = moves.iter().cloned().chain(COMMANDS.map(|(name, ..)| format!(":{name}"))).collect();
        while let Some(line) = self.read(&prompt, &completions)? {
            match typing::understand(&line, &moves) {
                Ok(Typed::Nothing) => {}
                Ok(Typed::Move(place)) => return self.game.choose(player, place).map(|()| true),
                Ok(Typed::Command(Command::Quit)) => break,
                Ok(Typed::Command(Command::Help)) => self.help()?,
                Ok(Typed::Command(Command::Moves)) => self.say(&typing::menu(&moves).join(", "))?,
                Ok(Typed::Command(Command::Show)) => {
                    self.told = 0;
                    self.tell(player)?;
                    self.show_turn(player, &moves)?;
                }
                Ok(Typed::Command(Command::Hint)) => match self.game.hint(player) {
                    Ok(hint) => self.say(&write_hint(&hint))?,
                    Err(failure) => self.complain(&failure),
                },
                Ok(Typed::Command(Command::Undo)) => match self.game.undo() {
                    Ok(is_redrawn) => {
                        self.told = self.game.length();
                        let more = if is_redrawn { ", and what you had not seen is drawn again" } else { "" };
                        return self.say(&format!("The move is taken back{more}.")).map(|()| true);
                    }
                    Err(failure) => self.complain(&failure),
                },
                Err(error) => {
                    self.slip.get_or_insert_with(|| error.message.clone());
                    self.complain(&error.into());
                }
            }
        }
        Ok(false)
    }

    fn tell(&mut self, player: Player) -> Outcome<()> {
        let since = std::mem::replace(&mut self.told, self.game.length());
        self.game.news(player, since)?.iter().try_for_each(|line| self.say(line))
    }

    fn show_turn(&mut self, player: Player, moves: &[String]) -> Outcome<()> {
        let view = self.game.view_of(player)?;
        self.show_view(&view)?;
        self.say(&format!("{} to move: {}", self.game.players()[player], typing::short_menu(moves)))
    }

    fn show_view(&self, view: &PlayerView) -> Outcome<()> {
        let variables = view.variables.iter().flat_map(|variable| board::show(variable, &self.symbols));
        self.say("")?;
        view.notes.iter().cloned().chain(variables).try_for_each(|line| self.say(&line))
    }

    /// Secrets stay secret after the end, as a folded hand does.
    fn show_end(&mut self) -> Outcome<Vec<Rational>> {
        let people = self.game.people();
        let view = self.game.last_view()?;
        if people.len() == 1 || view.is_some() {
            self.tell(people[0])?;
        }
        view.map_or_else(|| self.say(""), |view| self.show_view(&view))?;
        let ending = self.game.ending()?;
        self.say(&format!("{}.", ending.summary.replacen("the game has", "The game has", 1)))?;
        Ok(ending.payoffs)
    }

    fn help(&self) -> Outcome<()> {
        self.say("Type a move as it is listed, or just its arguments, or enough of its start. Or else:")?;
        COMMANDS.iter().try_for_each(|(name, _, purpose)| self.say(&format!("  {name:7}{purpose}")))?;
        self.say("If a move has the same name, write the command with a colon, as in `:show`.")
    }
}

fn write_hint(hint: &Hint) -> String {
    let write = |(made, odds): &(String, f64)| {
        if hint.is_choice || hint.moves.len() == 1 { made.clone() } else { format!("{made} {:.0}%", 100.0 * odds) }
    };
    // An approximate solution leaves a trace of every move.
    let likely = hint.moves.iter().filter(|(_, odds)| hint.is_choice || odds * hint.moves.len() as f64 >= 0.05);
    let moves = abbreviate(&likely.map(write).collect::<Vec<_>>(), if hint.is_choice { " or " } else { ", " });
    let payoff = hint.payoff.as_ref().map_or_else(String::new, |payoff| format!(", and expects {payoff}"));
    format!("{} would play {moves}{payoff}.", if hint.is_solved { "The solver" } else { "The search" })
}
