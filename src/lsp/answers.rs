//! Answers the editor's questions about a document.

use std::ops::Range;
use std::path::Path;

use lsp_server::ErrorCode;
use lsp_types::request::{self as requests, Request};
use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionTextEdit, Documentation, Hover, HoverContents, Location,
    MarkupContent, MarkupKind, TextDocumentPositionParams, TextEdit, Uri,
};
use ludex_diagnostic::FileId;
use ludex_outline::{Meaning, Sort};
use serde_json::{Value, json};

use super::documents::{Document, Documents};
use super::places::Lines;

type Answer = Result<Value, (ErrorCode, String)>;

pub fn capabilities() -> Value {
    json!({
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": {"openClose": true, "change": lsp_types::TextDocumentSyncKind::INCREMENTAL, "save": true},
            "hoverProvider": true,
            "definitionProvider": true,
            "completionProvider": {"triggerCharacters": ["."]},
            "documentFormattingProvider": true,
        },
        "serverInfo": {"name": "ludex", "version": env!("CARGO_PKG_VERSION")},
    })
}

/// A document that is not open has no answers.
pub fn to(method: &str, parameters: Value, documents: &Documents) -> Answer {
    let invalid = |error: serde_json::Error| (ErrorCode::InvalidParams, error.to_string());
    let ask: fn(&Documents, &Document, usize) -> Value = match method {
        requests::HoverRequest::METHOD => |documents, document, offset| json!(hover(documents, document, offset)),
        requests::GotoDefinition::METHOD => {
            |documents, document, offset| json!(definition(documents, document, offset))
        }
        requests::Completion::METHOD => |documents, document, offset| json!(completion(documents, document, offset)),
        requests::Formatting::METHOD => {
            let uri: Uri = serde_json::from_value(parameters["textDocument"]["uri"].clone()).map_err(invalid)?;
            return Ok(json!(documents.get(&uri).and_then(|document| formatting(&document.text))));
        }
        _ => return Err((ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
    };
    let TextDocumentPositionParams { text_document, position } = serde_json::from_value(parameters).map_err(invalid)?;
    let document = documents.get(&text_document.uri);
    Ok(document.map_or(Value::Null, |it| ask(documents, it, Lines::new(&it.text).offset(position))))
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

fn hover(documents: &Documents, document: &Document, offset: usize) -> Option<Hover> {
    let project = documents.project(document);
    let (word, meaning) = project.meaning_at(offset)?;
    let types_at = |word: &Range<usize>| {
        // The place of a name in parentheses takes them in.
        let around = document.types.iter().filter(|(place, _)| place.start <= word.start && word.end <= place.end);
        let is_bare = |place: &Range<usize>| {
            let outside = [place.start..word.start, word.end..place.end].map(|part| document.text.get(part));
            outside.iter().flatten().all(|part| part.trim_matches(['(', ')', ' ']).is_empty())
        };
        around.filter(|(place, _)| is_bare(place)).map(|(_, types)| format!("`{}`", types.join("` or `"))).next()
    };
    let types = types_at(&word).or_else(|| match meaning? {
        Meaning::Declared(outline, symbol) if std::ptr::eq(outline, project.outline()) => types_at(&symbol.place),
        _ => None,
    });
    let mut parts = Vec::new();
    match meaning {
        Some(meaning) => {
            let head = meaning.head();
            let lead = if head.contains(&format!("{}(", meaning.written())) { "Gives" } else { "Type:" };
            parts.extend([format!("```ludex\n{head}\n```"), format!("*{}*", meaning.standing())]);
            parts.extend(types.filter(|_| has_value(meaning)).map(|types| format!("{lead} {types}")));
            parts.extend(meaning.doc());
        }
        // Some names, such as `verifier`, are made by a construction and declared nowhere.
        None => parts.push(format!("Type: {}", types?)),
    }
    let range = Some(Lines::new(&document.text).range(word));
    Some(Hover { contents: HoverContents::Markup(markdown(parts.join("\n\n"))), range })
}

/// Whether its type would tell the reader more than what it is does.
fn has_value(meaning: Meaning) -> bool {
    use Sort::{Enumeration, Event, Game, Model, Move, Program, Record, Strategy, Type};
    match meaning {
        Meaning::BuiltIn(built_in) => !built_in.is_type(),
        _ => !matches!(
            meaning.sort(),
            Some(Game | Model | Type | Enumeration | Record | Move | Event | Program | Strategy)
        ),
    }
}

fn definition(documents: &Documents, document: &Document, offset: usize) -> Option<Location> {
    let project = documents.project(document);
    let (outline, place) = match project.meaning_at(offset)?.1? {
        Meaning::Declared(outline, symbol) => (outline, symbol.place.clone()),
        Meaning::Source(outline) => (outline, 0..0),
        _ => return None,
    };
    let uri = if std::ptr::eq(outline, project.outline()) {
        document.uri.clone()
    } else {
        documents.uri_of(&outline.home)?
    };
    Some(Location::new(uri, Lines::new(&outline.text).range(place)))
}

fn completion(documents: &Documents, document: &Document, offset: usize) -> Vec<CompletionItem> {
    let project = documents.project(document);
    let mut suggestions = project.suggestions(offset);
    let plain = |label: String, kind| CompletionItem { label, kind: Some(kind), ..CompletionItem::default() };
    let mut items: Vec<_> =
        suggestions.guesses.iter().map(|it| plain((*it).into(), CompletionItemKind::TEXT)).collect();
    items.extend(suggestions.meanings.iter().map(|meaning| CompletionItem {
        detail: Some(meaning.head()),
        documentation: meaning.doc().map(|doc| Documentation::MarkupContent(markdown(doc))),
        ..plain(meaning.written(), kind(*meaning))
    }));
    if suggestions.is_path {
        let typed = &document.text[suggestions.typed.clone()];
        let folder = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
        suggestions.typed.start += folder.len();
        items.extend(importable(&document.path, folder).into_iter().map(|(name, kind)| plain(name, kind)));
    }
    let range = Lines::new(&document.text).range(suggestions.typed);
    for (rank, item) in items.iter_mut().enumerate() {
        item.sort_text = Some(format!("{rank:05}"));
        item.filter_text =
            item.label.starts_with('`').then(|| format!("{} {}", item.label, item.label.trim_matches('`')));
        item.text_edit = Some(CompletionTextEdit::Edit(TextEdit::new(range, item.label.clone())));
    }
    items
}

/// The sources and folders in a folder that is named from a file.
fn importable(importer: &Path, folder: &str) -> Vec<(String, CompletionItemKind)> {
    let entries = importer.with_file_name(".").join(folder).read_dir().into_iter().flatten().flatten();
    let entry = |entry: std::fs::DirEntry| match entry.file_name().into_string().ok()? {
        name if name.starts_with('.') || folder.is_empty() && importer.ends_with(&name) => None,
        name if entry.path().is_dir() => Some((name + "/", CompletionItemKind::FOLDER)),
        name => name.ends_with(".game").then_some((name, CompletionItemKind::FILE)),
    };
    let mut names: Vec<_> = entries.filter_map(entry).collect();
    names.sort_by(|(one, _), (another, _)| one.cmp(another));
    names
}

fn kind(meaning: Meaning) -> CompletionItemKind {
    match meaning {
        Meaning::Keyword(_) => CompletionItemKind::KEYWORD,
        Meaning::Source(_) => CompletionItemKind::MODULE,
        Meaning::Result(_) => CompletionItemKind::FIELD,
        Meaning::BuiltIn(built_in) if built_in.is_type() => CompletionItemKind::STRUCT,
        Meaning::BuiltIn(_) => CompletionItemKind::FUNCTION,
        Meaning::Declared(_, symbol) => match symbol.sort {
            Sort::Game | Sort::Model => CompletionItemKind::CLASS,
            Sort::Constant | Sort::Player | Sort::Proposition => CompletionItemKind::CONSTANT,
            Sort::Definition | Sort::Procedure | Sort::Program | Sort::Strategy | Sort::Coin => {
                CompletionItemKind::FUNCTION
            }
            Sort::Type | Sort::Record => CompletionItemKind::STRUCT,
            Sort::Enumeration => CompletionItemKind::ENUM,
            Sort::Member => CompletionItemKind::ENUM_MEMBER,
            Sort::Field => CompletionItemKind::FIELD,
            Sort::Move | Sort::Event => CompletionItemKind::METHOD,
            Sort::Variable | Sort::Parameter | Sort::Local => CompletionItemKind::VARIABLE,
        },
    }
}

/// One edit, from the first line that changes to the last, so that the editor keeps its marks elsewhere.
fn formatting(text: &str) -> Option<Vec<TextEdit>> {
    let formatted = ludex_formatter::format(FileId(0), text).ok()?;
    let lines = |text| str::split_inclusive(text, '\n');
    let same = |(old, new): (&str, &str)| (old == new).then_some(old.len());
    let start: usize = lines(text).zip(lines(&formatted)).map_while(same).sum();
    let kept: usize = lines(&text[start..]).rev().zip(lines(&formatted[start..]).rev()).map_while(same).sum();
    let edit = TextEdit::new(
        Lines::new(text).range(start..text.len() - kept),
        formatted[start..formatted.len() - kept].into(),
    );
    Some(Vec::from_iter((formatted != text).then_some(edit)))
}
