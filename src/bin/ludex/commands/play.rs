//! `ludex play`.

use std::sync::Arc;

use clap::Args;
use ludex::play::Seats;
use ludex::{Report, Result};

use super::playout::new_seed;
use super::scale::StoreFlag;
use crate::options::Subject;
use crate::terminal::{Console, Terminal, error};

const EXAMPLES: &str = "\
Examples:
  ludex play std:connect_four                       Move first, against the computer
  ludex play std:tic_tac_toe --as nought            Move second
  ludex play std:nim --against greedy               Against one of the game's strategies
  ludex play std:leduc --against person             Two people at one terminal
  ludex play std:hex --against 'search(500)'        Against a weak search";

/// Play a game against the computer or another person
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The player whom you play; repeat it for several people [default: the first who is free]
    #[arg(long = "as", value_name = "PLAYER")]
    people: Vec<String>,
    /// A strategy, `solver`, `search`, `search(PLAYOUTS)`, `random`, `person` or `auto`; give one for all the other
    /// players, or one for each [default: auto, the solver where it is quick and otherwise search]
    #[arg(long, value_name = "WHO")]
    against: Vec<String>,
    /// Repeats an earlier play on the same engine and version [default: a new one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    store: StoreFlag,
}

impl Arguments {
    pub fn run(self, terminal: &Arc<Terminal>) -> Result<Report> {
        if self.subject.source == "-" {
            let error = error("`ludex play` reads your moves from standard input, so the game cannot be there");
            return Err(error.with_note("save the game in a file").into());
        }
        let mut seats = Seats::default();
        seats.people = self.people;
        seats.opponents = self.against;
        seats.seed = self.seed.unwrap_or_else(new_seed);
        let mut session = self.subject.open(terminal)?;
        self.store.apply(&mut session)?;
        let mut console = Console::open().map_err(|cause| error(format!("cannot read standard input: {cause}")))?;
        Ok(terminal.with_transcript(session.converse(&seats, console.as_mut().map(|console| console as _))?))
    }
}
