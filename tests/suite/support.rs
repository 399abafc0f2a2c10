//! Runs the binary.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const ENGINES: [&str; 2] = ["interp", "jit"];

pub struct Run {
    pub code: i32,
    pub out: String,
    pub errors: String,
}

impl Run {
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert_eq!(self.code, 0, "{}", self.errors);
        self.out
    }

    #[track_caller]
    pub fn fails(self, code: i32, mentions: &[&str]) -> Run {
        assert_eq!(self.code, code, "{}", self.errors);
        assert!(mentions.iter().all(|words| self.errors.contains(words)), "{mentions:?} in {}", self.errors);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON in {:?}: {}", self.out, self.errors))
    }
}

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The binary with arguments that are quoted as in a shell, to run in the project's folder.
pub fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ludex"));
    command.args(shlex::split(arguments).expect("the quotes match")).current_dir(root()).env("LUDEX_HISTORY", "");
    command
}

pub fn ludex(arguments: &str) -> Run {
    piped(arguments, "")
}

pub fn piped(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    feed(command(arguments), input.as_ref())
}

pub fn feed(mut command: Command, input: &[u8]) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A command that fails early never reads its input.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code().expect("no signal"), out: text(output.stdout), errors: text(output.stderr) }
}

/// The files with this extension anywhere under a folder of the project, in order.
pub fn files(folder: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in root().join(folder).read_dir().unwrap() {
        match entry.unwrap().path() {
            path if path.is_dir() => found.extend(files(path, extension)),
            path if path.extension().is_some_and(|found| found == extension) => found.push(path),
            _ => {}
        }
    }
    found.sort();
    found
}
