//! The readers of text: each must point into its text when it fails, and read back what is written.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, FileId};
use ludex_formats::{Export, Imported, pgsolver};
use ludex_game::information::Tree;
use ludex_game::{Game, Limits};
use ludex_outline::{Home, Outline, Project};
use ludex_session::{Engine, Format, Placement, SolveOptions, decode, with_large_stack};
use pretty_assertions::assert_eq;

use crate::harness::{Harness, origin};

const FILE: FileId = FileId(0);

fn assert_placed<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>, text: &str) {
    for diagnostic in diagnostics {
        assert!(!diagnostic.labels.is_empty(), "{diagnostic:?} has no place");
        assert!(diagnostic.labels.iter().all(|label| text.get(label.span.bytes()).is_some()), "{diagnostic:?}");
    }
}

/// Decodes the bytes and parses them as a file, an input of the REPL, an expression and a program.
pub fn parser(bytes: &[u8]) {
    let text = &decode(bytes).text;
    let mut end = 0;
    for token in ludex_grammar::tokens(FILE, text) {
        assert!(end <= token.span.start && text.get(token.span.bytes()).is_some(), "{token:?} is out of place");
        end = token.span.end;
    }
    ludex_grammar::completeness(text);
    let file = ludex_grammar::parse_file(FILE, text).map(drop);
    let with_other_ends = text.replace("\r\n", "\n").replace(['\r', '\n'], "\r\n");
    assert_eq!(ludex_grammar::parse_file(FILE, &with_other_ends).is_ok(), file.is_ok(), "line ends matter");
    let others = [
        ludex_grammar::parse_input(FILE, text).map(drop),
        ludex_grammar::parse_expression(FILE, text).map(drop),
        ludex_grammar::parse_program(FILE, text).map(drop),
    ];
    for errors in others.into_iter().chain([file]).filter_map(Result::err) {
        assert!(!errors.is_empty(), "a failure has a cause");
        assert_placed(&errors, text);
    }
}

/// Whatever parses must be formatted, which checks that its meaning is kept, and must then stay as it is.
pub fn formatter(bytes: &[u8]) {
    let text = &decode(bytes).text;
    if ludex_grammar::parse_file(FILE, text).is_ok() {
        let format = |text: &str| with_large_stack(|| ludex_formatter::format(FILE, text)).unwrap();
        let formatted = format(text);
        assert_eq!(format(&formatted), formatted);
    }
}

/// Outlines text that need not parse, as the language server does, and asks about some places in it.
pub fn outline(bytes: &[u8]) {
    let text = decode(bytes).text;
    let project = Project::new(
        Arc::new(Outline::new(Home::File("fuzz.game".into()), text.clone())),
        ludex_session::built_ins(),
        &mut |_| None,
    );
    for offset in (0..=4).map(|quarter| text.floor_char_boundary(text.len() * quarter / 4)) {
        assert!(text.get(project.suggestions(offset).typed).is_some());
        let Some((place, meaning)) = project.meaning_at(offset) else { continue };
        assert!(text.get(place).is_some());
        assert!(meaning.is_none_or(|meaning| !ludex_outline::reference::describe(meaning).is_empty()));
    }
}

/// Reads an `.efg` or `.nfg` file. Each format that it is written in must read back as the same game.
pub fn gambit(bytes: &[u8]) {
    let text = &decode(bytes).text;
    match ludex_formats::gambit::read(text, FILE, &Limits::default()) {
        Ok(imported) => assert_placed(&imported.warnings, text),
        Err(error) => return assert_placed([&error], text),
    }
    let converted = |text: &str, format| {
        let mut harness = Harness::new(Engine::Interpreter);
        let session = &mut harness.session;
        let outcome = with_large_stack(|| {
            session.declare(&origin(text))?;
            session.use_game(None)?;
            session.in_use()?.convert(format)
        });
        harness.checked(outcome).map(|outcome| outcome.unwrap_or_else(|error| panic!("{error} in\n{text}")))
    };
    let own = if text.contains("EFG") { Format::GambitTree } else { Format::GambitMatrix };
    let Some(expected) = converted(text, own) else { return };
    let written = converted(text, Format::Source).into_iter().chain([expected.clone()]);
    for again in written.filter_map(|written| converted(&written, own)) {
        assert_eq!(without_labels(&again), without_labels(&expected));
    }
}

/// The structure and the numbers of a Gambit file. Labels may change, since they must become distinct names.
fn without_labels(text: &str) -> String {
    text.replace("\\\"", "").split('"').step_by(2).collect()
}

/// Reads a `.csv` file. What is written of it must read back the same, and hold no formula.
pub fn spreadsheet(bytes: &[u8]) {
    let (text, limits) = (&decode(bytes).text, &Limits::default());
    let rewritten = |Imported { title, table, .. }: &Imported| {
        let tree = &Tree::new(table, table.start(), limits).unwrap();
        Export { title, game: table, tree, set_names: &[] }.to_csv().unwrap()
    };
    let imported = match ludex_formats::spreadsheet::read(text, FILE, limits) {
        Ok(imported) => imported,
        Err(error) => return assert_placed([&error], text),
    };
    assert_placed(&imported.warnings, text);
    let written = &rewritten(&imported);
    assert!(!written.lines().any(|line| line.trim_start_matches('"').starts_with(['=', '+', '-', '@'])), "{written}");
    let again = ludex_formats::spreadsheet::read(written, FILE, limits)
        .unwrap_or_else(|error| panic!("{error:?} in\n{written}"));
    assert_eq!(rewritten(&again), *written);
}

/// Reads a `.pg` file, which must be solved, read back the same when written, and parse when written as source.
pub fn pgsolver(bytes: &[u8]) {
    let text = &decode(bytes).text;
    let (mut file, warnings) = match pgsolver::read(text, FILE, &Limits::default()) {
        Ok(read) => read,
        Err(error) => return assert_placed([&error], text),
    };
    assert_placed(&warnings, text);
    // The format cannot hold a double quote in a label.
    file.labels.iter_mut().for_each(|(_, label)| *label = label.replace('"', "'"));
    assert_eq!(pgsolver::read(&pgsolver::write(&file), FILE, &Limits::default()), Ok((file.clone(), Vec::new())));
    let mut harness = Harness::new(Engine::Interpreter);
    let answers = with_large_stack(|| {
        harness.session.declare(&origin(&pgsolver::write(&file)))?;
        let solved = harness.session.solve_at(&Placement::default(), SolveOptions::default(), false)?;
        Ok((solved.regions.unwrap(), harness.session.in_use()?.convert(Format::Source)?))
    });
    let Some((solved, source)) = harness.checked(answers).map(Result::unwrap) else { return };
    assert_eq!(solved.won.concat().len(), file.numbers.len());
    let checked = with_large_stack(|| harness.session.check(&origin(&source)));
    assert_eq!(harness.checked(checked).unwrap_or(Ok(())), Ok(()), "in\n{source}");
}
