//! Turns the library's problems into the protocol's diagnostics.

use ludex::editor::Problem;
use ludex::{Kind, Location};
use serde_json::{Value, json};

use super::places::{Lines, Range};

const ERROR: u8 = 1;
const WARNING: u8 = 2;

/// Says that a document was not checked to its end.
pub fn unfinished(why: &str) -> Value {
    let message = format!("checking stopped: {why}\n`ludex check` has no such limit, and shows more");
    json!({"range": Range::default(), "severity": WARNING, "source": "ludex", "message": message})
}

/// `locate` gives a place in the protocol's form.
pub fn translate(problem: &Problem, lines: &Lines, locate: impl Fn(&Location) -> Option<Value>) -> Value {
    if problem.kind == Kind::Limit && problem.bytes == (0..0) && problem.related.is_empty() {
        return unfinished(&problem.message);
    }
    let mut diagnostic = json!({
        "range": lines.range(problem.bytes.clone()),
        "severity": if problem.kind == Kind::Warning { WARNING } else { ERROR },
        "source": "ludex",
        "message": problem.message,
    });
    let related = problem.related.iter().filter_map(|(location, text)| {
        Some(json!({"location": locate(location)?, "message": if text.is_empty() { "here" } else { text }}))
    });
    if let related @ [_, ..] = &related.collect::<Vec<_>>()[..] {
        diagnostic["relatedInformation"] = related.into();
    }
    diagnostic
}
