//! `ludex completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;
use ludex::{Report, Result};

const EXAMPLES: &str = "\
Examples:
  ludex completions bash > ~/.local/share/bash-completion/completions/ludex
  ludex completions zsh > ~/.zfunc/_ludex
  ludex completions fish > ~/.config/fish/completions/ludex.fish";

/// Print a script with which a shell completes commands and flags
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The shell that will load the script
    shell: Shell,
}

impl Arguments {
    pub fn run(self) -> Result<Report> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Arguments::command(), "ludex", &mut script);
        let script = String::from_utf8_lossy(&script);
        Ok(Report::default().verbatim(&script).field("script", &*script))
    }
}
