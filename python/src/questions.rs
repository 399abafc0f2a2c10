//! Makes the library's questions of a command's name and its keywords.

use std::path::PathBuf;
use std::sync::Arc;

use ludex::play::Seats;
use ludex::question::{
    Convert, Count, Draw, Eval, Evolve, Explain, Format, Match, Matrix, Nash, Playout, Question, Scale, Solve, Sweep,
    Sweepable, Ties, Undominated, View,
};
use ludex::{Report, Session, Source};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::misuse;
use crate::host::Relay;

type Answer = Box<dyn FnOnce(&mut Session) -> ludex::Result<Report> + Send>;

/// The keywords of a call. One that is `None` is as good as missing.
pub struct Flags<'py>(pub Bound<'py, PyDict>);

impl<'py> Flags<'py> {
    fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let py = self.0.py();
        let Some(given) = self.0.get_item(name)?.filter(|given| !given.is_none()) else { return Ok(None) };
        given.extract().map(Some).map_err(|cause: T::Error| {
            let cause: PyErr = cause.into();
            match cause.is_instance_of::<PyTypeError>(py) {
                true => PyTypeError::new_err(format!("`{name}`: {}", cause.value(py))),
                false => misuse(py, format!("`{name}` cannot be {given:?}")),
            }
        })
    }

    fn required<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<T> {
        self.get(name)?.ok_or_else(|| PyTypeError::new_err(format!("`{name}` cannot be None")))
    }

    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> PyResult<Option<T>> {
        let chosen = |word: String| {
            choices.iter().find(|(own, _)| *own == word).map(|(_, choice)| *choice).ok_or_else(|| {
                let words: Vec<_> = choices.iter().map(|(own, _)| format!("'{own}'")).collect();
                misuse(self.0.py(), format!("`{name}` cannot be '{word}'; it is one of {}", words.join(", ")))
            })
        };
        self.get(name)?.map(chosen).transpose()
    }

    fn scale(&self) -> PyResult<Scale> {
        let mut scale = Scale::default();
        scale.store = self.get("store")?;
        scale.cluster = match (self.get("hosts")?, self.get("process")?) {
            (Some(hosts), Some(process)) => Some((hosts, process)),
            (None, None) => None,
            _ => return Err(misuse(self.0.py(), "`hosts` and `process` need each other".to_owned())),
        };
        Ok(scale)
    }

    fn source(&self) -> PyResult<Source> {
        Ok(match self.get::<String>("text")? {
            Some(text) => Source::text("<text>", &text),
            None => Source::named(self.required::<PathBuf>("source")?),
        })
    }

    fn seed(&self) -> PyResult<u64> {
        Ok(self.get("seed")?.unwrap_or_else(crate::commands::playout::new_seed))
    }

    /// Asks a question once, or for each of the `parameters` if there are some.
    fn sweeping(&self, question: impl Question + Sweepable + Send + 'static) -> PyResult<Answer> {
        let Some(parameters) = self.get("parameters")? else { return Ok(asking(question)) };
        let mut sweep = Sweep::new(question, "", "");
        sweep.parameters = parameters;
        (sweep.game, sweep.after, sweep.output) = (self.get("game")?, self.get("after")?, self.get("output")?);
        Ok(asking(sweep))
    }

    /// Has the answer look positions up in the `store`, if one is given.
    fn with_store(&self, answer: Answer) -> PyResult<Answer> {
        Ok(match self.get::<PathBuf>("store")? {
            Some(folder) => Box::new(move |session| session.use_store(folder).and_then(|()| answer(session))),
            None => answer,
        })
    }
}

/// A question with some fields set from the keywords of the same names.
macro_rules! filled {
    ($question:expr, $flags:expr, [$($field:ident),*]) => {{
        let mut question = $question;
        $(if let Some(given) = $flags.get(stringify!($field))? {
            question.$field = given;
        })*
        question
    }};
}

fn asking(question: impl Question + Send + 'static) -> Answer {
    Box::new(move |session| session.ask(&question))
}

pub fn question(command: &str, flags: &Flags<'_>, relay: &Arc<Relay>) -> PyResult<Answer> {
    Ok(match command {
        "solve" => {
            let mut solve = filled!(Solve::default(), flags, [value_only, all, gap, strategies]);
            let rules = [("pessimistic", Ties::Pessimistic), ("optimistic", Ties::Optimistic), ("first", Ties::First)];
            solve.ties = flags.choice("ties", &rules)?.unwrap_or_default();
            solve.scale = flags.scale()?;
            flags.sweeping(solve)?
        }
        "nash" => {
            let nash = filled!(Nash::default(), flags, [pure, one, subgame_perfect, symmetric, all, gap, correlated]);
            flags.sweeping(filled!(nash, flags, [perfect, proper, sequential, stable, logit, leader]))?
        }
        "count" => {
            let mut count = filled!(Count::default(), flags, [depth, tree]);
            count.scale = flags.scale()?;
            flags.sweeping(count)?
        }
        "eval" => flags.sweeping(Eval::new(&flags.required::<String>("expression")?))?,
        "evolve" => {
            let mut evolve = filled!(Evolve::default(), flags, [time, output]);
            evolve.from = flags.get("from_")?.unwrap_or_default();
            asking(evolve)
        }
        "undominated" => asking(filled!(Undominated::default(), flags, [mixed, weak, reduced, by_type, all])),
        "matrix" => asking(filled!(Matrix::default(), flags, [reduced])),
        "playout" => asking(Playout::new(flags.required("n")?, flags.seed()?)),
        "match" => {
            let contest = Match::new(flags.required("who")?, flags.required("n")?, flags.seed()?);
            flags.with_store(asking(filled!(contest, flags, [max_length])))?
        }
        "play" => {
            let mut seats = Seats::default();
            (seats.people, seats.opponents) = (flags.required("as_")?, flags.required("against")?);
            seats.seed = flags.seed()?;
            let relay = relay.clone();
            flags.with_store(Box::new(move |session| session.converse(&seats, Some(&mut &*relay))))?
        }
        "draw" => {
            let mut draw = filled!(Draw::new(flags.required::<PathBuf>("output")?), flags, [depth, solve, stages]);
            let views =
                [("tree", View::Tree), ("graph", View::Graph), ("matrix", View::Matrix), ("model", View::Model)];
            draw.view = flags.choice("as_", &views)?;
            (draw.marks, draw.strategies) = (flags.required("mark")?, flags.required("strategy")?);
            asking(draw)
        }
        "convert" => asking(Convert::new(flags.required::<PathBuf>("output")?)),
        "explain" => asking(filled!(Explain::default(), flags, [ir, assembly])),
        "fmt" => asking(filled!(Format::new(flags.source()?), flags, [check])),
        "run" | "check" => {
            let (source, work) = (flags.source()?, if command == "run" { Session::run } else { Session::check });
            Box::new(move |session| work(session, &source).map(|()| Report::default()))
        }
        _ => return Err(misuse(flags.0.py(), format!("there is no command `{command}`"))),
    })
}
