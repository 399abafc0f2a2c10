//! Runs the REPL, the commands and a play.

use ludex::editor::{Highlight, highlights};
use ludex::play::{Seats, Table};
use ludex::question::{Convert, Count, Draw, Nash, Solve, View};
use ludex::repl::Repl;
use ludex::{Diagnostic, Engine, Kind, Report, Resources, Result, Session, Source};
use serde_json::{Value, json};

use crate::error;
use crate::request::{Concept, Job, Question, Subject};

#[derive(Default)]
pub struct Jobs {
    repl: Option<Repl>,
    table: Option<Table<'static>>,
}

impl Jobs {
    pub fn perform(&mut self, job: Job, resources: &Resources) -> Result<Value> {
        match job {
            Job::Load { subject } => {
                self.repl = None;
                let repl = self.repl(resources);
                repl.load(&Source::named(&subject.file))?;
                subject.start(repl.session())?;
                Ok(Value::Null)
            }
            Job::Declare { subject } => {
                self.repl = None;
                subject.open(self.repl(resources).session()).map(|()| Value::Null)
            }
            Job::Submit { input } => self.repl(resources).submit(&input).map(|()| Value::Null),
            Job::Prompt {} => Ok(self.repl(resources).prompt().into()),
            Job::OnlyAsks { input } => Ok(only_asks(&input).into()),
            Job::CompleteInput { typed } => {
                let (start, options) = self.repl(resources).completer().complete(&typed).unwrap_or_default();
                Ok(json!({ "from": typed[..start].encode_utf16().count(), "options": options }))
            }
            Job::Ask { subject, question } => Ok(in_full(&question.put_to(&mut subject.session(resources)?)?)),
            Job::Sit { subject, people, opponents, seed } => {
                let mut seats = Seats::default();
                (seats.people, seats.opponents, seats.seed) = (people, opponents, seed);
                // The table borrows its session. The page starts a new module for each play, which frees both.
                self.table = Some(Box::leak(Box::new(subject.session(resources)?)).sit(&seats)?);
                Ok(Value::Null)
            }
            Job::Advance {} => Ok(in_full(&self.table()?.advance()?)),
            Job::Choose { place } => self.table()?.choose(place).map(|()| Value::Null),
            Job::Hint {} => Ok(in_full(&self.table()?.hint()?)),
            Job::Undo {} => Ok(self.table()?.undo()?.into()),
        }
    }

    fn repl(&mut self, resources: &Resources) -> &mut Repl {
        self.repl.get_or_insert_with(|| {
            let mut repl = Repl::new(Session::new(resources, Engine::Quickest));
            repl.set_draw_parser(|typed| {
                picture(shlex::split(typed).ok_or_else(|| error("a quotation is not closed"))?)
            });
            repl
        })
    }

    fn table(&mut self) -> Result<&mut Table<'static>> {
        self.table.as_mut().ok_or_else(|| error("no play has begun"))
    }
}

fn in_full(report: &Report) -> Value {
    json!({ "text": report.to_string(), "fields": serde_json::from_str::<Value>(&report.to_json()).ok() })
}

/// Whether an input surely leaves the REPL as it was, so that restoring the REPL need not repeat it.
fn only_asks(input: &str) -> bool {
    if let Some(command) = input.trim_start().strip_prefix(':') {
        let name = command.split_whitespace().next().unwrap_or_default();
        return !["load", "reload", "find", "goto", "undo"].iter().any(|changing| changing.starts_with(name));
    }
    // Every declaration, and every statement, starts a line with a keyword.
    highlights(input).into_iter().all(|(bytes, kind)| {
        let before = input[..bytes.start].trim_end_matches([' ', '\t']);
        let starts_line = before.is_empty() || before.ends_with(['\n', '\r']);
        kind != Highlight::Keyword || !starts_line || ["print", "assert"].contains(&&input[bytes])
    })
}

impl Subject {
    fn session(&self, resources: &Resources) -> Result<Session> {
        let mut session = Session::new(resources, Engine::Quickest);
        self.open(&mut session).map(|()| session)
    }

    fn open(&self, session: &mut Session) -> Result<()> {
        session.declare(&Source::named(&self.file))?;
        if self.game.trim().is_empty() {
            session.use_default_game()?;
        }
        self.start(session)
    }

    fn start(&self, session: &mut Session) -> Result<()> {
        if !self.game.trim().is_empty() {
            session.use_game(&self.game)?;
        }
        if self.after.trim().is_empty() { Ok(()) } else { session.play(&self.after) }
    }
}

impl Question {
    fn put_to(self, session: &mut Session) -> Result<Report> {
        match self {
            Question::Solve { all, strategies } => {
                let mut solve = Solve::default();
                (solve.all, solve.strategies) = (all, strategies);
                session.ask(&solve)
            }
            Question::Nash { concept } => session.ask(&equilibria(concept)),
            Question::Count {} => session.ask(&Count::default()),
            Question::Convert { output } => session.ask(&Convert::new(output)),
            Question::Draw { words } => session.ask(&picture(words)?),
        }
    }
}

fn equilibria(concept: Concept) -> Nash {
    let mut nash = Nash::default();
    match concept {
        Concept::All => {}
        Concept::One => nash.one = true,
        Concept::Pure => nash.pure = true,
        Concept::SubgamePerfect => nash.subgame_perfect = true,
        Concept::Symmetric => nash.symmetric = true,
        Concept::Perfect => nash.perfect = true,
        Concept::Proper => nash.proper = true,
        Concept::Sequential => nash.sequential = true,
        Concept::Stable => nash.stable = true,
        Concept::Correlated => nash.correlated = true,
    }
    nash
}

/// Reads a file's name and the flags of `ludex draw`.
fn picture(words: Vec<String>) -> Result<Draw> {
    let misuse = |cause: String| {
        Diagnostic::new(Kind::Error, cause)
            .with_note("`:draw` takes a file, and then --as, --depth, --mark, --strategy, --solve and --stages")
    };
    let mut draw = Draw::new("");
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let (flag, attached) = word.split_once('=').map_or((&*word, None), |(flag, value)| (flag, Some(value.into())));
        let value = || attached.or_else(|| words.next()).ok_or_else(|| misuse(format!("`{flag}` needs a value")));
        match flag {
            "-o" | "--output" => draw.output = value()?.into(),
            "--solve" => draw.solve = true,
            "--mark" => draw.marks.push(value()?),
            "--strategy" => draw.strategies.push(value()?),
            "--stages" => draw.stages = Some(value()?),
            "--depth" => draw.depth = Some(value()?.parse().map_err(|_| error("a depth is a whole number from 0 up"))?),
            "--as" => {
                draw.view = Some(match &*value()? {
                    "tree" => View::Tree,
                    "graph" => View::Graph,
                    "matrix" => View::Matrix,
                    "model" => View::Model,
                    other => return Err(error(format!("a picture is a tree, graph, matrix or model, not `{other}`"))),
                })
            }
            _ if draw.output.as_os_str().is_empty() && !word.starts_with('-') => draw.output = word.as_str().into(),
            _ => return Err(misuse(format!("`{word}` is not expected here")).into()),
        }
    }
    Ok(draw)
}
