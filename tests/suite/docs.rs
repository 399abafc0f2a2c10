//! Runs the code blocks of the README and of the manual, and follows their links.
//!
//! A `ludex` block is a script, in which a `print` line that ends in a comment must print that comment. After the word
//! `ludex`, `continued` appends the block to the one before, `fragment` skips it, and `file=NAME` saves it for later
//! blocks. A `console` block holds `$` commands and their output, in which `Name> ` marks the REPL's input, and a line
//! of `...` stands for any lines.

use std::fs;
use std::io::{Read, Write};
use std::path::Path;
use std::process::Stdio;

use crate::support::{command, feed, files, root};

#[test]
fn the_readme_is_true() {
    check_page(&root().join("README.md"));
}

#[test]
fn the_manual_is_true() {
    std::thread::scope(|scope| {
        for page in files("docs", "md") {
            scope.spawn(move || check_page(&page));
        }
    });
}

#[test]
fn links_lead_to_files_and_headings() {
    let mut broken = Vec::new();
    for page in files("docs", "md").into_iter().chain([root().join("README.md")]) {
        for line in prose(&page) {
            let outside_code: String = line.split('`').step_by(2).collect();
            let links = outside_code.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
            for link in links.filter(|link| !link.contains("://")) {
                let (file, heading) = link.split_once('#').unwrap_or((link, ""));
                let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
                let has_heading = || prose(&target).iter().any(|line| anchor(line).as_deref() == Some(heading));
                if !target.exists() || !heading.is_empty() && !has_heading() {
                    broken.push(format!("{}: {link}", page.display()));
                }
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

/// The lines of a page that are outside its code blocks.
fn prose(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    text.split("\n```").step_by(2).flat_map(str::lines).map(str::to_owned).collect()
}

/// The name by which a link refers to this line, if it is a heading.
fn anchor(line: &str) -> Option<String> {
    let title = line.strip_prefix('#')?.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
    Some(title.chars().filter(|letter| letter.is_alphanumeric() || "-_".contains(*letter)).collect())
}

fn check_page(page: &Path) {
    let folder = tempfile::tempdir().unwrap();
    for example in [files("examples", "game"), files("examples", "pg")].concat() {
        let copy = folder.path().join(example.strip_prefix(root()).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(example, copy).unwrap();
    }
    let text = fs::read_to_string(page).unwrap();
    let mut lines = text.lines().enumerate();
    let mut script = Vec::new();
    while let Some((number, fence)) = lines.find(|(_, line)| line.starts_with("```")) {
        let block: Vec<_> = lines.by_ref().map(|(_, line)| line).take_while(|line| *line != "```").collect();
        let place = format!("{}:{}", page.display(), number + 1);
        match fence.trim_start_matches('`').split_whitespace().collect::<Vec<_>>()[..] {
            ["console"] => {
                block.chunk_by(|_, next| !next.starts_with("$ ")).for_each(|run| check_run(run, folder.path(), &place))
            }
            ["ludex", "fragment"] => {}
            ["ludex", ref options @ ..] => {
                if !options.contains(&"continued") {
                    script.clear();
                }
                script.extend(block);
                for name in options.iter().filter_map(|option| option.strip_prefix("file=")) {
                    fs::write(folder.path().join(name), script.join("\n") + "\n").unwrap();
                }
                check_script(&script, folder.path(), &place);
            }
            _ => {}
        }
    }
}

fn check_script(script: &[&str], folder: &Path, place: &str) {
    let mut run = command("run - --timeout 300");
    run.current_dir(folder);
    let run = feed(run, script.join("\n").as_bytes());
    assert_eq!(run.code, 0, "{place}\n{}", run.errors);
    let prints = script.iter().filter(|line| line.starts_with("print "));
    let expected: Vec<_> = prints.map(|line| line.rsplit_once("// ").map_or("...", |(_, shown)| shown)).collect();
    assert!(fits(&expected, &run.out.lines().collect::<Vec<_>>()), "{place} printed\n{}", run.out);
}

fn check_run(transcript: &[&str], folder: &Path, place: &str) {
    let arguments = ["$ ludex", "$ cargo run --release --"].iter().find_map(|start| transcript[0].strip_prefix(start));
    let arguments = arguments.unwrap_or_else(|| panic!("{place}: `{}` does not run Ludex", transcript[0]));
    let input: String = transcript[1..].iter().filter_map(|line| typed(line)).flat_map(|line| [line, "\n"]).collect();
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut child = command(arguments)
        .current_dir(folder)
        .stdin(Stdio::piped())
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let mut output = String::new();
    reader.read_to_string(&mut output).unwrap();
    child.wait().unwrap();
    let expected: Vec<_> =
        transcript[1..].iter().copied().filter(|line| typed(line).is_none() && !line.is_empty()).collect();
    let found: Vec<_> = output.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    assert!(fits(&expected, &found), "{place}: `{}` printed\n{output}", transcript[0]);
}

/// What follows the REPL's prompt, if the line has one.
fn typed(line: &str) -> Option<&str> {
    let (prompt, input) = line.split_once("> ")?;
    (!prompt.is_empty() && prompt.chars().all(char::is_alphanumeric)).then_some(input)
}

fn fits(expected: &[&str], found: &[&str]) -> bool {
    match expected {
        [] => found.is_empty(),
        ["...", rest @ ..] => (0..=found.len()).any(|skipped| fits(rest, &found[skipped..])),
        [line, rest @ ..] => found.first() == Some(line) && fits(rest, &found[1..]),
    }
}
