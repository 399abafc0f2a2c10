//! What the page may ask for.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Request {
    /// All the files from now on. Without this they stay as they are.
    pub files: Option<Vec<File>>,
    pub limits: Limits,
    pub task: Task,
}

#[derive(Deserialize)]
pub struct File {
    pub name: String,
    pub text: String,
}

#[derive(Deserialize)]
pub struct Limits {
    pub seconds: Option<u64>,
    pub mebibytes: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Edit(Edit),
    Job(Job),
}

/// Help with a text. Offsets count UTF-16 units, as JavaScript does.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Decode { file: String, bytes: Vec<u8> },
    Highlight { file: String },
    Check { file: String },
    Hover { file: String, offset: usize },
    Complete { file: String, offset: usize },
    Format { file: String },
    IsUnfinished { input: String },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    /// Starts the REPL anew.
    Load {
        subject: Subject,
    },
    /// The same, but runs none of the source's statements.
    Declare {
        subject: Subject,
    },
    Submit {
        input: String,
    },
    Prompt {},
    OnlyAsks {
        input: String,
    },
    CompleteInput {
        typed: String,
    },
    Ask {
        subject: Subject,
        question: Question,
    },
    Sit {
        subject: Subject,
        people: Vec<String>,
        opponents: Vec<String>,
        seed: u64,
    },
    Advance {},
    Choose {
        place: usize,
    },
    Hint {},
    Undo {},
}

/// A source, with the values of `--game` and `--after`, which may be blank.
#[derive(Deserialize)]
pub struct Subject {
    pub file: String,
    pub game: String,
    pub after: String,
}

/// Each is the command of that name.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    Solve {
        all: bool,
        strategies: bool,
    },
    Nash {
        concept: Concept,
    },
    Count {},
    Convert {
        output: String,
    },
    /// The output and the flags, as on the command line.
    Draw {
        words: Vec<String>,
    },
}

/// A flag of `ludex nash`, or `all` for none.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Concept {
    All,
    One,
    Pure,
    SubgamePerfect,
    Symmetric,
    Perfect,
    Proper,
    Sequential,
    Stable,
    Correlated,
}
