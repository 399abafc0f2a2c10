//! All output: results to standard output, diagnostics and progress to standard error, and the exit code.

mod diagnostics;
mod guard;
mod progress;
mod report;

use std::io::{self, ErrorKind, IsTerminal, Write};

pub use guard::survive;
use ludex_diagnostic::{Diagnostic, Kind};
use ludex_game::Limits;
use ludex_session::{Failure, Listener, Outcome, Sources};
use parking_lot::{Mutex, MutexGuard};
pub use report::{Report, columns, mixture, per_player, whole_number};
use serde_json::json;

pub struct Terminal {
    sources: Sources,
    is_json: bool,
    log: Mutex<Log>,
}

/// What the end of the process needs to know.
#[derive(Default)]
struct Log {
    first_failure: Option<Diagnostic>,
    /// Printed lines, kept back under `--json`.
    output: Vec<String>,
}

/// Whether to colour what is written to this stream.
pub fn has_colour(stream: &impl IsTerminal) -> bool {
    is_capable(stream) && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

fn is_capable(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

impl Terminal {
    pub fn new(is_json: bool) -> Terminal {
        Terminal { sources: Sources::default(), is_json, log: Mutex::default() }
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn show_progress(&self, limits: &Limits) {
        if is_capable(&io::stderr()) {
            limits.set_progress(progress::start());
        }
    }

    /// Shows a failure after which the user carries on, so that it does not decide the exit code.
    pub fn show(&self, failure: &Failure) {
        failure.diagnostics().iter().for_each(|diagnostic| diagnostics::show(diagnostic, &self.sources));
    }

    /// Shows a failure. The first one decides the exit code.
    pub fn fail(&self, failure: &Failure) {
        self.record(&mut self.log(), failure);
    }

    fn record(&self, log: &mut Log, failure: &Failure) {
        self.show(failure);
        log.first_failure.get_or_insert_with(|| failure.cause().clone());
    }

    /// What was printed under `--json`, as the report of a command that runs statements.
    pub fn transcript(&self) -> Report {
        Report::default().field("output", std::mem::take(&mut self.log().output))
    }

    /// Ends the process. The log stays locked, so that only one thread has the last word.
    pub fn finish(&self, outcome: Outcome<Report>) -> ! {
        let mut log = self.log();
        let report = outcome.unwrap_or_else(|failure| {
            self.record(&mut log, &failure);
            Report::default()
        });
        let text = match (&log.first_failure, self.is_json) {
            (Some(cause), true) => self.error_object(cause),
            (None, true) => report.into_json(),
            (_, false) => report.into_text(),
        };
        if let Err(error) = write_out(&text) {
            self.record(&mut log, &error.into());
        }
        std::process::exit(log.first_failure.as_ref().map_or(0, |cause| exit_code(cause.kind)))
    }

    /// Ends the process after the arguments asked for help, or could not be understood.
    pub fn finish_with_usage(&self, error: &clap::Error) -> ! {
        let shown = error.print();
        if !error.use_stderr() {
            match shown.or_else(ignore_closed_pipe) {
                Ok(()) => std::process::exit(0),
                Err(error) => self.finish(Err(error.into())),
            }
        }
        let text = error.to_string();
        if ["'–", "'—", "'−"].iter().any(|dash| text.contains(dash)) {
            self.warn(&Diagnostic::warning("that dash is a typographic one; a flag starts with plain hyphens: `--`"));
        }
        let cause: Vec<_> = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
        self.log().first_failure = Some(Diagnostic::error(cause.join(" ").trim_start_matches("error: ")));
        self.finish(Ok(Report::default()))
    }

    fn error_object(&self, cause: &Diagnostic) -> String {
        let place = cause.span().and_then(|span| self.sources.locate(span));
        let error = json!({
            "message": cause.message,
            "file": place.as_ref().map(|place| &place.file),
            "line": place.as_ref().map(|place| place.line),
            "column": place.as_ref().map(|place| place.column),
            "notes": cause.notes,
        });
        Report::default().field("error", error).into_json()
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock()
    }
}

impl Listener for Terminal {
    fn print(&self, line: &str) -> Result<(), Diagnostic> {
        if self.is_json {
            self.log().output.push(line.to_owned());
            return Ok(());
        }
        write_out(&format!("{line}\n"))
    }

    fn warn(&self, warning: &Diagnostic) {
        diagnostics::show(warning, &self.sources);
    }
}

fn write_out(text: &str) -> Result<(), Diagnostic> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).or_else(ignore_closed_pipe)
}

/// A reader such as `head` may leave early. The work goes on, because its assertions still decide the exit code.
fn ignore_closed_pipe(error: io::Error) -> Result<(), Diagnostic> {
    match error.kind() {
        ErrorKind::BrokenPipe => Ok(()),
        _ => Err(Diagnostic::error(format!("cannot write to standard output: {error}"))),
    }
}

fn exit_code(kind: Kind) -> i32 {
    match kind {
        Kind::Warning => 0,
        Kind::Refuted => 1,
        Kind::Error => 2,
        Kind::Limit => 3,
        Kind::Interrupted => 130,
    }
}
