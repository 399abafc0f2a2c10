//! The parts of the language and of the command line that load, but cannot run yet.

use ludex_diagnostic::Diagnostic;

const COMMANDS: &[&str] = &["nash", "play", "draw", "convert", "fmt", "lsp"];

pub enum Feature<'a> {
    Command(&'a str),
    /// A statement or a built-in call.
    Word(&'a str),
    Models,
    ParityGames,
    SolvingHiddenInformation,
    WritingStrategies,
}

impl Feature<'_> {
    pub fn of_command(word: &str) -> Option<Feature<'_>> {
        COMMANDS.contains(&word).then_some(Feature::Command(word))
    }

    pub fn not_supported(&self) -> Diagnostic {
        let what = match self {
            Feature::Command(name) => format!("`ludex {name}`"),
            Feature::Word(word) => format!("`{word}`"),
            Feature::Models => "using a `model`".to_owned(),
            Feature::ParityGames => "reading a parity game".to_owned(),
            Feature::SolvingHiddenInformation => "solving with hidden information or simultaneous moves".to_owned(),
            Feature::WritingStrategies => "printing a strategy".to_owned(),
        };
        Diagnostic::error(format!("{what} is not supported yet"))
    }
}
