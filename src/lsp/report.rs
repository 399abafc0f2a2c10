//! Turns the checker's diagnostics into the protocol's.

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, Location, Range, Uri};
use ludex_diagnostic::{Diagnostic, Kind, Label};
use ludex_outline::{Home, Project};
use ludex_session::{Source, Sources, real_path};

use super::places::{self, Lines};

/// Says that a document was not checked to its end.
pub fn unfinished(why: &str) -> lsp_types::Diagnostic {
    let message = format!("checking stopped: {why}\n`ludex check` has no such limit, and shows more");
    plain(Range::default(), DiagnosticSeverity::WARNING, message)
}

fn plain(range: Range, severity: DiagnosticSeverity, message: String) -> lsp_types::Diagnostic {
    lsp_types::Diagnostic {
        range,
        severity: Some(severity),
        source: Some("ludex".into()),
        message,
        ..Default::default()
    }
}

fn home_of(source: &Source) -> Home {
    match source.path() {
        Some(path) => Home::File(real_path(path)),
        None => Home::Module(source.name().trim_start_matches("std:").to_owned()),
    }
}

/// Each is shown in the project's own text: where it has a label there, or else at the import that leads to its cause.
pub fn translate(found: &[Diagnostic], sources: &Sources, project: &Project, uri: &Uri) -> Vec<lsp_types::Diagnostic> {
    let lines = Lines::new(&project.outline().text);
    let is_own = |label: &&Label| {
        let source = sources.get(label.span.file);
        source.and_then(|source| Some(Home::File(source.path()?.into()))).as_ref() == Some(&project.outline().home)
    };
    let related = |label: &Label| {
        let source = sources.get(label.span.file)?;
        let location = match is_own(&label) {
            true => Location::new(uri.clone(), lines.range(label.span.bytes())),
            false => {
                Location::new(places::uri_of(&home_of(&source))?, Lines::new(source.text()).range(label.span.bytes()))
            }
        };
        let message = if label.text.is_empty() { "here".to_owned() } else { label.text.clone() };
        Some(DiagnosticRelatedInformation { location, message })
    };
    let translate = |diagnostic: &Diagnostic| {
        if diagnostic.kind == Kind::Limit && diagnostic.labels.is_empty() {
            return unfinished(&diagnostic.message);
        }
        let own = diagnostic.labels.iter().find(is_own);
        let elsewhere = diagnostic.labels.first().filter(|cause| !is_own(cause)).map(|cause| cause.span);
        let import = || project.import_of(&home_of(&*sources.get(elsewhere?.file)?));
        let range = lines.range(own.map(|label| label.span.bytes()).or_else(import).unwrap_or_default());
        let place = elsewhere.and_then(|span| sources.locate(span)).map_or(String::new(), |place| format!("{place}: "));
        let details = own.map(|label| &label.text).filter(|text| !text.is_empty()).into_iter().chain(&diagnostic.notes);
        let message = details.fold(place + &diagnostic.message, |message, detail| format!("{message}\n{detail}"));
        let others: Vec<_> = diagnostic.labels.iter().filter(|label| Some(*label) != own).filter_map(related).collect();
        let severity =
            if diagnostic.kind == Kind::Warning { DiagnosticSeverity::WARNING } else { DiagnosticSeverity::ERROR };
        let related_information = (!others.is_empty()).then_some(others);
        lsp_types::Diagnostic { related_information, ..plain(range, severity, message) }
    };
    found.iter().map(translate).collect()
}
