//! Answers the editor, with offsets as JavaScript counts them.

use std::ops::Range;

use ludex::editor::{Completion, Document, Hover, Problem, Types, highlights};
use ludex::question::Format;
use ludex::{Engine, Resources, Result, Session, Source};
use serde_json::{Value, json};

use crate::host::{Page, name_of};
use crate::request::Edit;

#[derive(Default)]
pub struct Editor {
    /// The text that was checked last, and the types of its names.
    checked: (String, Types),
}

impl Editor {
    pub fn perform(&mut self, task: Edit, page: &Page, resources: &Resources) -> Result<Value> {
        let open = |file: &str| {
            let text = page.text(file);
            (Offsets::of(&text), Document::new(file, text))
        };
        Ok(match task {
            Edit::Decode { file, bytes } => {
                page.add_file(&file, bytes);
                Document::open(file, resources)?.text().into()
            }
            Edit::Highlight { file } => {
                let (offsets, document) = open(&file);
                let stretch = |(bytes, kind)| json!([offsets.range(bytes), format!("{kind:?}").to_lowercase()]);
                highlights(document.text()).into_iter().map(stretch).collect()
            }
            Edit::Check { file } => {
                let (offsets, document) = open(&file);
                let (problems, types) = document.check(resources);
                self.checked = (document.text().to_owned(), document.types_despite_errors(resources).unwrap_or(types));
                let problem = |Problem { bytes, kind, message, .. }| json!({ "range": offsets.range(bytes), "kind": name_of(kind), "message": message });
                problems.into_iter().map(problem).collect()
            }
            Edit::Hover { file, offset } => {
                let (offsets, document) = open(&file);
                let types = if self.checked.0 == document.text() { &self.checked.1 } else { &Types::new() };
                let hover = |Hover { bytes, head, role, paragraphs, .. }| json!({ "range": offsets.range(bytes), "head": head, "role": role, "paragraphs": paragraphs });
                document.hover(offsets.byte(offset), types, page).map(hover).into()
            }
            Edit::Complete { file, offset } => {
                let (offsets, document) = open(&file);
                let (typed, completions) = document.completions(offsets.byte(offset), page);
                let option = |Completion { text, kind, head, doc, .. }| json!({ "text": text, "kind": format!("{kind:?}").to_lowercase(), "head": head, "doc": doc });
                json!({ "range": offsets.range(typed), "options": Vec::from_iter(completions.into_iter().map(option)) })
            }
            Edit::Format { file } => {
                // A source that is no file comes back as text, and a syntax error with its place.
                let format = Format::new(Source::text(&file, &page.text(&file)));
                Session::new(resources, Engine::Interpreter).ask(&format)?.get("text").map(ToString::to_string).into()
            }
            Edit::IsUnfinished { input } => ludex::repl::is_unfinished(&input).into(),
        })
    }
}

/// For each UTF-16 unit of a text, and for its end, the byte at which its character starts.
struct Offsets(Vec<usize>);

impl Offsets {
    fn of(text: &str) -> Offsets {
        let starts = text.char_indices().flat_map(|(byte, letter)| std::iter::repeat_n(byte, letter.len_utf16()));
        Offsets(starts.chain([text.len()]).collect())
    }

    fn byte(&self, unit: usize) -> usize {
        self.0[unit.min(self.0.len() - 1)]
    }

    fn range(&self, bytes: Range<usize>) -> [usize; 2] {
        [bytes.start, bytes.end].map(|byte| self.0.partition_point(|start| *start < byte).min(self.0.len() - 1))
    }
}
