//! The parts of the language and of the command line that load, but cannot run yet.

use ludex_diagnostic::Diagnostic;

const COMMANDS: &[&str] = &["lsp"];

pub enum Feature<'a> {
    Command(&'a str),
}

impl Feature<'_> {
    pub fn of_command(word: &str) -> Option<Feature<'_>> {
        COMMANDS.contains(&word).then_some(Feature::Command(word))
    }

    pub fn not_supported(&self) -> Diagnostic {
        let what = match self {
            Feature::Command(name) => format!("`ludex {name}`"),
        };
        Diagnostic::error(format!("{what} is not supported yet"))
    }
}
