//! Answers the editor's questions about a document.

use lsp_server::ErrorCode;
use ludex::editor::{CompletionKind, Document};
use serde_json::{Value, json};

use super::documents::{Documents, Open};
use super::places::Lines;

/// The protocol's number for changes that are sent as edits, and not as whole texts.
const INCREMENTAL: u8 = 2;

/// Where the editor can show Markdown. Elsewhere it gets plain text.
#[derive(Clone, Copy, Default)]
pub struct Markdown {
    in_hover: bool,
    in_completion: bool,
}

impl Markdown {
    /// Reads the capabilities of the editor, which lists the formats that it can show with the preferred one first.
    pub fn of(capabilities: &Value) -> Markdown {
        let prefers = |formats: &Value| formats[0] == "markdown";
        let of_documents = &capabilities["textDocument"];
        Markdown {
            in_hover: prefers(&of_documents["hover"]["contentFormat"]),
            in_completion: prefers(&of_documents["completion"]["completionItem"]["documentationFormat"]),
        }
    }
}

pub fn capabilities() -> Value {
    json!({
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": {"openClose": true, "change": INCREMENTAL, "save": true},
            "hoverProvider": true,
            "definitionProvider": true,
            "completionProvider": {"triggerCharacters": ["."]},
            "documentFormattingProvider": true,
        },
        "serverInfo": {"name": "ludex", "version": env!("CARGO_PKG_VERSION")},
    })
}

/// A document that is not open has no answers.
pub fn to(
    method: &str,
    parameters: &Value,
    documents: &Documents,
    markdown: Markdown,
) -> Result<Value, (ErrorCode, String)> {
    let invalid = |cause: String| (ErrorCode::InvalidParams, cause);
    let open = || {
        let uri = parameters["textDocument"]["uri"].as_str().ok_or_else(|| invalid("no document is named".into()))?;
        Ok(documents.get(uri))
    };
    let at_position = |ask: &dyn Fn(&Open, usize) -> Option<Value>| {
        let position = serde_json::from_value(parameters["position"].clone()).map_err(|it| invalid(it.to_string()))?;
        Ok(open()?.and_then(|open| ask(open, Lines::new(open.document.text()).offset(position))).into())
    };
    match method {
        "textDocument/hover" => at_position(&|open, offset| hover(documents, open, offset, markdown.in_hover)),
        "textDocument/definition" => {
            at_position(&|open, offset| documents.locate(&open.document.definition(offset, documents)?))
        }
        "textDocument/completion" => {
            at_position(&|open, offset| Some(completion(documents, &open.document, offset, markdown.in_completion)))
        }
        "textDocument/formatting" => Ok(open()?.and_then(|open| formatting(&open.document)).into()),
        _ => Err((ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
    }
}

fn markup(value: String, is_markdown: bool) -> Value {
    json!({"kind": if is_markdown { "markdown" } else { "plaintext" }, "value": value})
}

fn hover(documents: &Documents, open: &Open, offset: usize, is_markdown: bool) -> Option<Value> {
    let hover = open.document.hover(offset, &open.types, documents)?;
    let head = hover.head.map(|head| if is_markdown { format!("```ludex\n{head}\n```") } else { head });
    let role = hover.role.map(|role| if is_markdown { format!("*{role}*") } else { role });
    let parts: Vec<_> = head.into_iter().chain(role).chain(hover.paragraphs).collect();
    let range = Lines::new(open.document.text()).range(hover.bytes);
    Some(json!({"contents": markup(parts.join("\n\n"), is_markdown), "range": range}))
}

fn completion(documents: &Documents, document: &Document, offset: usize, is_markdown: bool) -> Value {
    let (typed, found) = document.completions(offset, documents);
    let range = Lines::new(document.text()).range(typed);
    let items = found.into_iter().enumerate().map(|(rank, found)| {
        let text = found.text;
        let mut item = json!({
            "label": text,
            "kind": number_of(found.kind),
            "sortText": format!("{rank:05}"),
            "textEdit": {"range": range, "newText": text},
        });
        let optional = [
            ("detail", found.head.map(Value::from)),
            ("documentation", found.doc.map(|doc| markup(doc, is_markdown))),
            ("filterText", text.starts_with('`').then(|| format!("{text} {}", text.trim_matches('`')).into())),
        ];
        optional.into_iter().for_each(|(name, value)| value.into_iter().for_each(|value| item[name] = value));
        item
    });
    items.collect()
}

/// The protocol's `CompletionItemKind`.
fn number_of(kind: CompletionKind) -> u8 {
    match kind {
        CompletionKind::Move => 2,
        CompletionKind::Function => 3,
        CompletionKind::Field => 5,
        CompletionKind::Variable => 6,
        CompletionKind::Game => 7,
        CompletionKind::Module => 9,
        CompletionKind::Enumeration => 13,
        CompletionKind::Keyword => 14,
        CompletionKind::File => 17,
        CompletionKind::Folder => 19,
        CompletionKind::Member => 20,
        CompletionKind::Constant => 21,
        CompletionKind::Type => 22,
        _ => 1,
    }
}

/// One edit, from the first line that changes to the last, so that the editor keeps its marks elsewhere.
fn formatting(document: &Document) -> Option<Value> {
    let text = document.text();
    let formatted = document.formatted()?;
    let lines = |text| str::split_inclusive(text, '\n');
    let same = |(old, new): (&str, &str)| (old == new).then_some(old.len());
    let start: usize = lines(text).zip(lines(&formatted)).map_while(same).sum();
    let kept: usize = lines(&text[start..]).rev().zip(lines(&formatted[start..]).rev()).map_while(same).sum();
    let range = Lines::new(text).range(start..text.len() - kept);
    let edit = json!({"range": range, "newText": formatted[start..formatted.len() - kept]});
    Some((formatted != text).then_some(edit).into_iter().collect())
}
