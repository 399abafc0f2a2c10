//! `ludex draw` and `:draw`. What needs a browser, Graphviz or LaTeX is in `tests/browser`.

mod contents;
mod generated;
mod names;
mod solutions;
mod svg;
mod usage;

use std::fs;

use serde_json::Value;

use self::svg::Svg;
use crate::support::{Run, piped};

/// Draws into a fresh folder, and gives the file if there is one.
fn attempt(suffix: &str, arguments: &str, input: &str) -> (Run, Option<String>) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(format!("picture.{suffix}"));
    let timeout = if arguments.contains("--timeout") { "" } else { "--timeout 120" };
    let run = piped(&format!("draw {arguments} {timeout} -o '{}'", file.display()), input);
    (run, fs::read_to_string(file).ok())
}

#[track_caller]
fn draw(suffix: &str, arguments: &str, input: &str) -> String {
    let (run, file) = attempt(suffix, arguments, input);
    assert_eq!(run.code, 0, "{arguments}\n{input}\n{}", run.errors);
    file.unwrap()
}

#[track_caller]
fn picture(arguments: &str, input: &str) -> Svg {
    let svg = Svg::read(&draw("svg", arguments, input));
    assert_eq!(svg.faults(), [""; 0], "{arguments}\n{input}");
    svg
}

/// The data that a page holds.
#[track_caller]
fn page_data(arguments: &str, input: &str) -> Value {
    let page = draw("html", arguments, input);
    let data = page.split_once("type=\"application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str(data).unwrap()
}

#[track_caller]
fn page_panel(arguments: &str, input: &str) -> Value {
    page_data(arguments, input)["panels"][0].take()
}

fn positions(panel: &Value) -> &[Value] {
    panel["positions"].as_array().unwrap()
}

fn steps(position: &Value) -> &[Value] {
    position["steps"].as_array().unwrap()
}
