//! The flags that commands share, and the sessions made from them.

pub mod sweep;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use clap::{Args, ValueEnum};
use ludex::{Engine, Resources, Result, Session, Sets, Source};
use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::terminal::Terminal;

/// No result depends on the number of threads, and the system may refuse to start more.
const MAX_THREADS: usize = 1024;

pub const DEFAULT_DIGITS: &str = "4";

/// A source, and the position in it that a command starts from.
#[derive(Args)]
pub struct Subject {
    /// A file, `-` for standard input, or a library module such as `std:nim`
    pub source: OsString,
    #[command(flatten)]
    pub start: Start,
    #[command(flatten)]
    resources: ResourceFlags,
}

#[derive(Args)]
pub struct Start {
    /// Which game, such as 'Nim(start = [2, 3])' [default: the last one declared]
    #[arg(long, value_name = "EXPR")]
    pub game: Option<String>,
    /// Start after these moves, such as 'take(0, 1); take(1, 2)'
    #[arg(long, value_name = "PROGRAM")]
    pub after: Option<String>,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Resources")]
pub struct ResourceFlags {
    /// How rules are run [default: whichever is quicker for the job]
    #[arg(long)]
    engine: Option<EngineName>,
    /// How formulas, counts and solving keep sets of positions [default: whichever is quicker for the job]
    #[arg(long)]
    sets: Option<SetsName>,
    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Stop at this much memory, such as 500M or 4G [default: most of what is free]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
    /// Stop after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// Show fractions as decimals, with at most so many digits after the point [default: 4]. JSON stays exact
    #[arg(long, value_name = "DIGITS", num_args = 0..=1, default_missing_value = DEFAULT_DIGITS, help_heading = None)]
    decimal: Option<u8>,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    Jit,
    Interp,
}

#[derive(Clone, Copy, ValueEnum)]
enum SetsName {
    Explicit,
    Symbolic,
}

impl Subject {
    /// A session at the chosen position, which has run none of the source's statements.
    pub fn open(&self, terminal: &Arc<Terminal>) -> Result<Session> {
        let mut session = self.declare(terminal)?;
        match &self.start.game {
            Some(game) => session.use_game(game)?,
            None => session.use_default_game()?,
        }
        self.start.advance(&mut session)?;
        Ok(session)
    }

    /// A session with the source's declarations, which has chosen no game yet.
    pub fn declare(&self, terminal: &Arc<Terminal>) -> Result<Session> {
        let mut session = self.resources.session(&self.resources.enforced(terminal));
        session.declare(&Source::named(&self.source))?;
        Ok(session)
    }
}

impl Start {
    /// A script that builds up a play starts with no moves, so an empty `--after` is allowed.
    pub fn advance(&self, session: &mut Session) -> Result<()> {
        self.after
            .as_deref()
            .filter(|program| !program.trim().is_empty())
            .map_or(Ok(()), |program| session.play(program))
    }
}

impl ResourceFlags {
    pub fn resources(&self, terminal: &Arc<Terminal>) -> Resources {
        let resources = Resources::new(terminal.clone());
        self.threads.inspect(|threads| resources.set_threads(threads.get().min(MAX_THREADS)));
        self.memory.or_else(default_memory_limit).inspect(|bytes| resources.set_memory_limit(*bytes));
        self.timeout.inspect(|timeout| resources.set_timeout(*timeout));
        resources
    }

    /// Gives each file a session of its own, and goes on after a failure unless time or memory ran out.
    pub fn for_each_file(
        &self,
        terminal: &Arc<Terminal>,
        files: &[OsString],
        work: fn(&mut Session, &Source) -> Result<()>,
    ) -> Result<()> {
        let resources = self.enforced(terminal);
        for file in files {
            match work(&mut self.session(&resources), &Source::named(file)) {
                Err(failure) if resources.check().is_err() => return Err(failure),
                Err(failure) => terminal.fail(&failure),
                Ok(()) => {}
            }
        }
        Ok(())
    }

    /// Resources whose limits end the process if the work does not stop by itself.
    pub fn enforced(&self, terminal: &Arc<Terminal>) -> Resources {
        let resources = self.resources(terminal);
        terminal.enforce(&resources);
        resources
    }

    pub fn session(&self, resources: &Resources) -> Session {
        let engine = match self.engine {
            None => Engine::Quickest,
            Some(EngineName::Jit) => Engine::Jit,
            Some(EngineName::Interp) => Engine::Interpreter,
        };
        let mut session = Session::new(resources, engine);
        session.keep_sets(match self.sets {
            None => Sets::Quickest,
            Some(SetsName::Explicit) => Sets::Explicit,
            Some(SetsName::Symbolic) => Sets::Symbolic,
        });
        session.show_decimals(self.decimal);
        session
    }
}

/// Most of what the machine or container has free. A share of the whole is the floor, since other programs give way.
pub fn default_memory_limit() -> Option<usize> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let on_machine = Some(system.available_memory().max(system.total_memory() / 4)).filter(|bytes| *bytes > 0)?;
    let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        system.process(pid)?.cgroup_limits()
    });
    let groups = own_group.into_iter().chain(system.cgroup_limits());
    let room = groups.map(|group| group.total_memory).fold(on_machine, u64::min);
    usize::try_from(room / 10 * 9).ok()
}

pub fn parse_size(text: &str) -> Result<usize, String> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = match unit.to_ascii_uppercase().trim_end_matches("IB").trim_end_matches('B') {
        "" => Some(0),
        "K" => Some(1),
        "M" => Some(2),
        "G" => Some(3),
        "T" => Some(4),
        _ => None,
    };
    let bytes = number.trim().parse::<f64>().ok().zip(power).map(|(number, power)| number * 1024f64.powi(power));
    let bytes = bytes.filter(|bytes| *bytes >= 1.0).ok_or("expected a size above 0, such as 500M or 4G")?;
    Ok(bytes as usize)
}

pub fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0);
    let timeout = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    Ok(timeout.ok_or("expected a number of seconds above 0, such as 30 or 0.5")?)
}

#[cfg(test)]
mod tests {
    use super::{parse_seconds, parse_size};
    use pretty_assertions::assert_eq;

    #[test]
    fn sizes_and_times_are_positive_numbers() {
        let sizes = ["4096", "2k", "200M", "1.5G", "1MiB", "1GB"].map(|text| parse_size(text).unwrap());
        assert_eq!(sizes, [4096, 2048, 200 << 20, 3 << 29, 1 << 20, 1 << 30]);
        assert!(["", "M", "0", "-1G", "3X", "nan", "1e3"].iter().all(|text| parse_size(text).is_err()));
        assert_eq!(parse_seconds("0.5").unwrap().as_millis(), 500);
        assert!(["0", "-1", "nan", "inf", "1e30", "soon"].iter().all(|text| parse_seconds(text).is_err()));
    }
}
