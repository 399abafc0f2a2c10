//! Tests of the formatter, from text to text.

mod laws;
mod layouts;

use ludex_diagnostic::FileId;

#[track_caller]
fn format(text: &str) -> String {
    ludex_formatter::format(FileId(0), text).unwrap_or_else(|errors| panic!("{errors:?} in\n{text}"))
}
