//! The flags that take `count` and `solve --all` beyond the memory of one process.

use std::path::PathBuf;

use clap::Args;
use ludex::question::Scale;
use ludex::{Result, Session};

#[derive(Args)]
#[command(next_help_heading = "Large games")]
pub struct ScaleFlags {
    /// Keep every position in this folder, and resume from it. Without --all, `solve` looks the position up there
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
    /// Share the work among the processes that this file lists, one host:port a line. The network must be trusted
    #[arg(long, value_name = "FILE", requires = "process")]
    hosts: Option<PathBuf>,
    /// Which of those processes this is, from 0
    #[arg(long, value_name = "N", requires = "hosts")]
    process: Option<usize>,
}

impl From<ScaleFlags> for Scale {
    fn from(flags: ScaleFlags) -> Scale {
        let mut scale = Scale::default();
        scale.store = flags.store;
        scale.cluster = flags.hosts.zip(flags.process);
        scale
    }
}

/// The flag of the commands that only read a store.
#[derive(Args)]
pub struct StoreFlag {
    /// Look positions up in this folder, which `ludex solve --all --store DIR` has made
    #[arg(long, value_name = "DIR", help_heading = "Large games")]
    store: Option<PathBuf>,
}

impl StoreFlag {
    pub fn apply(&self, session: &mut Session) -> Result<()> {
        self.store.as_ref().map_or(Ok(()), |folder| session.use_store(folder))
    }
}
