//! What an editor needs: mistakes in place, the meaning of a name, completion, highlighting and formatting.
//!
//! Places are byte offsets. Imports are read through a [`Host`], which may serve texts that have not been saved.
//!
//! ```
//! let document = ludex::editor::Document::new("nim.game", "import nim\nuse Nim");
//! assert_eq!(document.definition(15, &ludex::System).unwrap().module(), Some("nim"));
//! ```

mod checking;
mod completion;
mod hover;

use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use checking::{Problem, Types};
pub use completion::{Completion, CompletionKind};
pub use hover::Hover;
use ludex_diagnostic::FileId;
use ludex_grammar::ast::Operator;
use ludex_grammar::token::{Kind, Literal};
use ludex_outline::{Home, Meaning, Outline, Project};
use ludex_session::{Origin, Source, decode};

use crate::{Engine, Host, Location, Resources, Result, Session};

/// Imports are read for each question, so the names of a larger file are not looked up.
const MAX_IMPORT: u64 = 8 << 20;

/// One version of a text that is being edited. Names are looked up from its syntax alone, so it may have mistakes.
pub struct Document {
    path: PathBuf,
    text: String,
    outline: OnceLock<Arc<Outline>>,
}

impl Document {
    /// The text's imports are relative to this path, where no file need be.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Document {
        Document { path: path.into(), text: text.into(), outline: OnceLock::new() }
    }

    /// Reads a file through the host, in any encoding that a source may have. Other kinds of file are refused.
    pub fn open(path: impl Into<PathBuf>, resources: &Resources) -> Result<Document> {
        let path = path.into();
        let (_, source) =
            Session::new(resources, Engine::Interpreter).call(|inner| inner.read(&Origin::File(path.clone())))?;
        Ok(Document::new(path, source.text()))
    }

    /// Where the text is, or will be, saved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The text laid out in the standard way, unless it has a syntax error.
    pub fn formatted(&self) -> Option<String> {
        ludex_formatter::format(FileId(0), &self.text).ok()
    }

    /// Where the name or the import at an offset is declared.
    pub fn definition(&self, offset: usize, host: &dyn Host) -> Option<Location> {
        let project = self.project(host);
        let (outline, bytes) = match project.meaning_at(offset)?.1? {
            Meaning::Declared(outline, symbol) => (outline, symbol.place.clone()),
            Meaning::Source(outline) => (outline, 0..0),
            _ => return None,
        };
        let (name, path) = match &outline.home {
            Home::File(path) => (path.display().to_string(), Some(path.clone())),
            Home::Module(name) => (format!("std:{name}"), None),
        };
        Some(Location { source: Arc::new(Source::new(name, outline.text.clone(), path)), bytes })
    }

    fn outline(&self) -> &Arc<Outline> {
        self.outline.get_or_init(|| Arc::new(Outline::new(Home::File(self.path.clone()), self.text.clone())))
    }

    /// The text joined to its imports.
    fn project(&self, host: &dyn Host) -> Project {
        Project::new(self.outline().clone(), ludex_session::built_ins(), &mut |path| {
            let mut bytes = Vec::new();
            host.size(path).filter(|size| *size <= MAX_IMPORT)?;
            host.open(path).and_then(|mut file| file.read_to_end(&mut bytes)).ok()?;
            Some((host.real_path(path), decode(&bytes).text))
        })
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Document").field("path", &self.path).finish_non_exhaustive()
    }
}

/// What a stretch of source is, for colouring it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Highlight {
    /// A word of the language.
    Keyword,
    /// A number, a truth value or `none`.
    Constant,
    /// Text in double quotes.
    String,
    /// A comment of either kind.
    Comment,
    /// Characters that are no token.
    Mistake,
}

/// The stretches of some source that have a colour, in order.
pub fn highlights(source: &str) -> Vec<(Range<usize>, Highlight)> {
    let highlight = |kind| match kind {
        Kind::Reserved(_) | Kind::Keyword(_) | Kind::Operator(Operator::Quotient) => Some(Highlight::Keyword),
        Kind::Literal(Literal::String) => Some(Highlight::String),
        Kind::Literal(_) => Some(Highlight::Constant),
        Kind::Comment | Kind::DocComment => Some(Highlight::Comment),
        Kind::Invalid => Some(Highlight::Mistake),
        _ => None,
    };
    let tokens = ludex_grammar::tokens(FileId(0), source).into_iter();
    tokens.filter_map(|token| Some((token.span.bytes(), highlight(token.kind)?))).collect()
}
