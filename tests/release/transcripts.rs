//! Replays the commands of each release, and compares what a program that calls them may rely on.
//!
//! The commands of a transcript run in a copy of the release's `inputs` and of `tests/stores`. Those of one paragraph
//! run in order, and paragraphs in any order.
//!
//! | Line | Meaning |
//! |---|---|
//! | `$ ARGUMENTS` | Runs `ludex`. A final `\` joins the next line. `--process EACH` runs two, with `--hosts` on loopback |
//! | `< TEXT` | A line of standard input, in which `\r` is a carriage return |
//! | `{...}` | The JSON on standard output, as [`json_fits`] compares it |
//! | `exit N` | The exit code, if it is not 0 |
//! | `# TEXT` | A comment |
//! | any other | Text that standard output contains, after that of the line before |

use std::fs;
use std::net::TcpListener;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Run, feed, files, root};
use crate::{check_all, command};

/// How far a number with a decimal point may be from the recorded one.
const TOLERANCE: f64 = 0.005;

#[derive(Default)]
struct Case {
    arguments: String,
    input: String,
    json: Option<Value>,
    texts: Vec<String>,
    code: i32,
}

#[test]
fn released_commands_answer_the_same() {
    let mut paragraphs = Vec::new();
    let mut folders = Vec::new();
    for transcript in files("tests/release", "txt") {
        let folder = tempfile::tempdir().unwrap();
        copy_folder(&transcript.with_file_name("inputs"), &folder.path().join("inputs"));
        copy_folder(&root().join("tests/stores"), &folder.path().join("stores"));
        let text = fs::read_to_string(&transcript).unwrap().replace("\r\n", "\n").replace("\\\n", "");
        paragraphs.extend(text.split("\n\n").map(|paragraph| (parse(paragraph), folder.path().to_owned())));
        folders.push(folder);
    }
    check_all(&paragraphs, |(cases, folder)| cases.iter().try_for_each(|case| case.check(folder)));
}

#[test]
fn json_may_gain_fields_and_change_in_nothing_else() {
    let expected = json!({"value": ["1/3", "0.333"], "method": "<string>", "plays": 8});
    let with = |field: &str, value: Value| {
        let mut found = json!({"value": ["1/3", "0.33334"], "method": "search", "plays": 8});
        found[field] = value;
        json_fits(&expected, &found)
    };
    assert!(with("added", json!(1)));
    assert!(!with("value", json!(["1/3", "0.35"])) && !with("value", json!(["1/3", 0.333])));
    assert!(!with("value", json!(["1/3"])) && !with("value", json!(["0.333", "0.333"])));
    assert!(!with("method", json!(null)) && !with("plays", json!(9)) && !with("plays", json!("8")));
    assert!(!json_fits(&json!({"file": null}), &json!({})));
}

fn parse(paragraph: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    for line in paragraph.lines().filter(|line| !line.starts_with('#')) {
        if let Some(arguments) = line.strip_prefix('$') {
            cases.push(Case { arguments: arguments.to_owned(), ..Case::default() });
            continue;
        }
        let case = cases.last_mut().expect("a paragraph starts with a command");
        if let Some(input) = line.strip_prefix("< ") {
            case.input += &(input.replace("\\r", "\r") + "\n");
        } else if let Some(code) = line.strip_prefix("exit ") {
            case.code = code.parse().unwrap();
        } else if line.starts_with('{') {
            case.json = Some(serde_json::from_str(line).unwrap());
        } else {
            case.texts.push(line.to_owned());
        }
    }
    cases
}

impl Case {
    fn check(&self, folder: &Path) -> Result<(), String> {
        for run in self.run(folder) {
            if let Some(expected) = self.first_miss(&run) {
                let Run { code, out, errors } = run;
                return Err(format!("ludex{}\nexpected {expected}\nexit {code}\n{out}{errors}", self.arguments));
            }
        }
        Ok(())
    }

    fn run(&self, folder: &Path) -> Vec<Run> {
        let run = |arguments: &str| feed(command(arguments, folder), self.input.as_bytes());
        if !self.arguments.contains("--process EACH") {
            return vec![run(&self.arguments)];
        }
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let addresses = listeners.map(|listener| listener.local_addr().unwrap().to_string());
        let hosts = tempfile::NamedTempFile::new_in(folder).unwrap();
        fs::write(&hosts, addresses.join("\n")).unwrap();
        let name = hosts.path().file_name().unwrap().display();
        let process = |number| run(&self.arguments.replace("EACH", &format!("{number} --hosts {name}")));
        std::thread::scope(|scope| {
            let second = scope.spawn(|| process(1));
            vec![process(0), second.join().unwrap()]
        })
    }

    /// The first expectation that the run does not meet.
    fn first_miss(&self, run: &Run) -> Option<String> {
        if run.code != self.code {
            return Some(format!("exit {}", self.code));
        }
        if run.code != 0 && run.errors.is_empty() {
            return Some("a diagnostic on standard error".to_owned());
        }
        if let Some(expected) = &self.json
            && !serde_json::from_str(&run.out).is_ok_and(|found| json_fits(expected, &found))
        {
            return Some(expected.to_string());
        }
        let mut rest = run.out.as_str();
        for text in &self.texts {
            match rest.split_once(text) {
                Some((_, after)) => rest = after,
                None => return Some(text.clone()),
            }
        }
        None
    }
}

/// A later release may add fields, and change approximate digits. What it may reword, such as `method`, is recorded as
/// `"<string>"`, `"<number>"`, `"<bool>"` or `"<array>"`, which stand for any value of that type.
fn json_fits(expected: &Value, found: &Value) -> bool {
    match (expected, found) {
        (Value::Object(expected), Value::Object(found)) => {
            expected.iter().all(|(name, value)| found.get(name).is_some_and(|found| json_fits(value, found)))
        }
        (Value::Array(expected), Value::Array(found)) => {
            expected.len() == found.len() && expected.iter().zip(found).all(|(value, found)| json_fits(value, found))
        }
        (Value::Number(expected), Value::Number(found)) => digits_fit(&expected.to_string(), &found.to_string()),
        (Value::String(expected), Value::String(found)) => expected == "<string>" || digits_fit(expected, found),
        (Value::String(expected), Value::Number(_)) => expected == "<number>",
        (Value::String(expected), Value::Bool(_)) => expected == "<bool>",
        (Value::String(expected), Value::Array(_)) => expected == "<array>",
        _ => expected == found,
    }
}

fn digits_fit(expected: &str, found: &str) -> bool {
    match (expected.parse::<f64>(), found.parse::<f64>()) {
        (Ok(recorded), Ok(number)) if expected.contains('.') => (recorded - number).abs() <= TOLERANCE,
        _ => expected == found,
    }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in from.read_dir().unwrap() {
        let entry = entry.unwrap();
        let copy = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &copy);
        } else {
            fs::copy(entry.path(), copy).unwrap();
        }
    }
}
