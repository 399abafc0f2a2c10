//! `ludex lsp`.

use std::time::Duration;

use clap::Args;
use ludex::{Report, Result};

use crate::lsp;
use crate::options::parse_seconds;
use crate::terminal::error;

const EXAMPLES: &str = "\
Examples:
  ludex lsp
  ludex lsp --timeout 30";

/// Serve an editor over standard input and output, by the Language Server Protocol
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Give up checking a file after this long
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, default_value = "10")]
    timeout: Duration,
    /// Changes nothing. Many editors pass it
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Arguments {
    pub fn run(self) -> Result<Report> {
        let is_orderly = match std::env::var_os(lsp::worker::SIGN) {
            // A worker fails only when its server has gone, so there is nobody to tell.
            Some(_) => lsp::worker::work().is_ok(),
            None => lsp::serve(self.timeout).map_err(|cause| error(format!("the connection failed: {cause}")))?,
        };
        // The protocol fixes these codes, and nothing else may be written to standard output.
        std::process::exit(i32::from(!is_orderly))
    }
}
