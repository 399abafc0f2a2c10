//! All output: results to standard output, diagnostics and progress to standard error, and the exit code.

mod console;
mod guard;
mod progress;

use std::io::{self, ErrorKind, IsTerminal, Write};

pub use console::Console;
pub use guard::survive;
use ludex::{Diagnostic, Error, Host, Kind, Progress, Report, Result};
use parking_lot::Mutex;

pub struct Terminal {
    is_json: bool,
    /// Present if standard error can show them.
    bars: Option<progress::Bars>,
    log: Mutex<Log>,
}

/// What the end of the process needs to know.
#[derive(Default)]
struct Log {
    first_failure: Option<Diagnostic>,
    /// Printed lines, kept back under `--json`.
    output: Vec<String>,
}

pub fn error(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Kind::Error, message)
}

pub fn warning(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Kind::Warning, message)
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
        Terminal { is_json, bars: is_capable(&io::stderr()).then(progress::Bars::start), log: Mutex::default() }
    }

    /// Shows a failure after which the user carries on, so that it does not decide the exit code.
    pub fn complain(&self, failure: &Error) {
        failure.diagnostics().iter().for_each(|diagnostic| self.show(diagnostic));
    }

    /// Shows a failure. The first one decides the exit code.
    pub fn fail(&self, failure: &Error) {
        self.record(&mut self.log.lock(), failure);
    }

    fn record(&self, log: &mut Log, failure: &Error) {
        self.complain(failure);
        log.first_failure.get_or_insert_with(|| failure.first().clone());
    }

    /// What was printed under `--json`, added to the report of a command that prints as it goes.
    pub fn with_transcript(&self, report: Report) -> Report {
        report.field("output", std::mem::take(&mut self.log.lock().output))
    }

    /// Ends the process. The log stays locked, so that only one thread has the last word.
    pub fn finish(&self, outcome: Result<Report>) -> ! {
        let mut log = self.log.lock();
        let mut partial = None;
        let report = outcome.unwrap_or_else(|failure| {
            self.record(&mut log, &failure);
            partial = failure.partial().cloned();
            partial.clone().unwrap_or_default()
        });
        let text = match (&log.first_failure, self.is_json) {
            (Some(cause), true) => {
                let found = partial.iter().flat_map(Report::fields);
                found.fold(Report::from(cause), |all, (name, value)| all.field(name, value.clone())).to_json() + "\n"
            }
            (None, true) => report.to_json() + "\n",
            (_, false) => report.to_string(),
        };
        if let Err(failure) = write_out(&text) {
            self.record(&mut log, &error(failure.to_string()).into());
        }
        std::process::exit(log.first_failure.as_ref().map_or(0, |cause| exit_code(cause.kind())))
    }

    /// Ends the process after the arguments asked for help, or could not be understood.
    pub fn finish_with_usage(&self, usage: &clap::Error) -> ! {
        let shown = usage.print();
        if !usage.use_stderr() {
            match shown.or_else(ignore_closed_pipe) {
                Ok(()) => std::process::exit(0),
                Err(failure) => self.finish(Err(error(failure.to_string()).into())),
            }
        }
        let text = usage.to_string();
        if ["'–", "'—", "'−"].iter().any(|dash| text.contains(dash)) {
            self.show(&warning("that dash is a typographic one; a flag starts with plain hyphens: `--`"));
        }
        let cause: Vec<_> = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect();
        self.log.lock().first_failure = Some(error(cause.join(" ").trim_start_matches("error: ")));
        self.finish(Ok(Report::default()))
    }
}

impl Host for Terminal {
    fn print(&self, line: &str) -> io::Result<()> {
        if self.is_json {
            self.log.lock().output.push(line.to_owned());
            return Ok(());
        }
        write_out(&format!("{line}\n"))
    }

    fn show(&self, diagnostic: &Diagnostic) {
        // If standard error is gone there is nowhere left to say so, and the exit code still tells.
        let _ = io::stderr().write_all(diagnostic.render(has_colour(&io::stderr())).as_bytes());
    }

    fn begin(&self, activity: &str, unit: &str, total: Option<u64>) -> Option<Progress> {
        self.bars.as_ref().map(|bars| bars.begin(activity, unit, total))
    }
}

fn write_out(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(text.as_bytes()).and_then(|()| out.flush()).or_else(ignore_closed_pipe)
}

/// A reader such as `head` may leave early. The work goes on, because its assertions still decide the exit code.
fn ignore_closed_pipe(error: io::Error) -> io::Result<()> {
    match error.kind() {
        ErrorKind::BrokenPipe => Ok(()),
        _ => Err(io::Error::other(format!("cannot write to standard output: {error}"))),
    }
}

fn exit_code(kind: Kind) -> i32 {
    match kind {
        Kind::Warning => 0,
        Kind::Refuted => 1,
        Kind::Limit => 3,
        Kind::Interrupted => 130,
        _ => 2,
    }
}
