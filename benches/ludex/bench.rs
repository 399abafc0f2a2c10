//! Runs the `ludex` binary as a user would, and measures the whole process.

use std::cell::OnceCell;
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

use tempfile::TempDir;
use wait4::Wait4;

/// A measurement is repeated up to three times, for as long as that takes less than this many seconds.
const MAX_SECONDS: f64 = 15.0;

pub struct Bench {
    words: Vec<String>,
    scratch: TempDir,
    /// The hand-written program, and the seconds that building it took.
    bitboards: OnceCell<(String, f64)>,
}

pub struct Run {
    pub seconds: f64,
    pub peak_bytes: u64,
    pub output: String,
}

impl Run {
    /// A field of the output under `--json`.
    pub fn field(&self, name: &str) -> serde_json::Value {
        serde_json::from_str::<serde_json::Value>(&self.output).expect("the output is JSON")[name].take()
    }

    pub fn mebibytes(&self) -> f64 {
        self.peak_bytes as f64 / f64::from(1 << 20)
    }
}

impl Bench {
    pub fn from_arguments() -> Bench {
        let words = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
        Bench { words, scratch: TempDir::new().expect("a temporary folder can be made"), bitboards: OnceCell::new() }
    }

    /// Runs a benchmark if it was asked for, and prints its name and what it returns.
    pub fn case(&self, name: &str, measure: impl FnOnce() -> String) {
        if self.words.is_empty() || self.words.iter().any(|word| name.contains(word)) {
            println!("{name}: {}", measure());
        }
    }

    /// Writes a temporary file, and gives its path.
    pub fn file(&self, name: &str, text: &str) -> String {
        let path = self.scratch.path().join(name);
        std::fs::write(&path, text).expect("the temporary folder can be written");
        path.display().to_string()
    }

    /// The quickest of a few runs of `ludex`, which must succeed.
    pub fn ludex(&self, arguments: &[&str]) -> Run {
        self.program(env!("CARGO_BIN_EXE_ludex"), arguments).expect("`ludex` succeeds")
    }

    /// The quickest of a few runs of another program, or `None` if it is missing or fails.
    pub fn program(&self, program: &str, arguments: &[&str]) -> Option<Run> {
        let mut runs = vec![run_once(program, arguments)?];
        while runs.len() < 3 && runs[0].seconds * (runs.len() + 1) as f64 <= MAX_SECONDS {
            runs.push(run_once(program, arguments)?);
        }
        runs.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds))
    }

    /// The quickest of a few runs of the hand-written program.
    pub fn bitboards(&self, arguments: &[&str]) -> Run {
        self.program(&self.built_bitboards().0, arguments).expect("the hand-written program succeeds")
    }

    pub fn seconds_to_build_bitboards(&self) -> f64 {
        self.built_bitboards().1
    }

    fn built_bitboards(&self) -> &(String, f64) {
        self.bitboards.get_or_init(|| self.build("benches/bitboards.rs"))
    }

    /// Compiles one file of the project with `rustc -O`, and gives the program's path and the seconds that it took.
    pub fn build(&self, path: &str) -> (String, f64) {
        let source = source(path);
        let program = self.file(&path.replace(['/', '.'], "_"), "");
        let arguments = ["--edition=2024", "-O", "-Ctarget-cpu=native", &source, "-o", &program];
        let seconds = self.program("rustc", &arguments).expect("rustc builds the program").seconds;
        (program, seconds)
    }

    /// The number that `spiel.py` prints, or `None` if Python cannot import OpenSpiel.
    pub fn open_spiel(&self, arguments: &[&str]) -> Option<f64> {
        let script = source("benches/spiel.py");
        run_once("python3", &[&[script.as_str()], arguments].concat())?.output.trim().parse().ok()
    }
}

pub fn source(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn run_once(program: &str, arguments: &[&str]) -> Option<Run> {
    let start = Instant::now();
    let mut child = Command::new(program).args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let mut output = String::new();
    child.stdout.take()?.read_to_string(&mut output).ok()?;
    let usage = child.wait4().ok()?;
    usage.status.success().then(|| Run {
        seconds: start.elapsed().as_secs_f64(),
        peak_bytes: usage.rusage.maxrss,
        output,
    })
}
