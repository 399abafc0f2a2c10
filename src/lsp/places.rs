//! Turns the protocol's URIs and UTF-16 positions into paths and byte offsets, and back.

use std::ops::Range;
use std::path::{Path, PathBuf};

use lsp_types::{Position, Uri};
use ludex_outline::Home;

use crate::files;

pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Lines<'a> {
        let ends = text.match_indices(['\n', '\r']).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        Lines { text, starts: [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect() }
    }

    /// A position beyond the end of its line, or of the text, means that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return self.text.len() };
        let mut units = 0;
        let is_beyond = |character: char| {
            units += character.len_utf16();
            units > position.character as usize || character == '\n' || character == '\r'
        };
        self.text[start..].find(is_beyond).map_or(self.text.len(), |length| start + length)
    }

    pub fn bytes(&self, range: lsp_types::Range) -> Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        Position::new(line as u32, self.text[self.starts[line]..offset].encode_utf16().count() as u32)
    }

    pub fn range(&self, bytes: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }
}

/// A text that is no file gets a name that no import will ask for.
pub fn path_of(uri: &Uri) -> PathBuf {
    if !uri.scheme().is_some_and(|scheme| scheme.eq_lowercase("file")) {
        return format!("<{}>", uri.as_str().replace(['/', '\\'], " ")).into();
    }
    let path = uri.path().as_estr().decode().into_string_lossy();
    let host = uri.authority().map(|authority| authority.as_str()).filter(|host| !["", "localhost"].contains(host));
    match host {
        Some(host) => format!("//{host}{path}").into(),
        None if cfg!(windows) => path.trim_start_matches('/').into(),
        None => path.into_owned().into(),
    }
}

pub fn uri_of(home: &Home) -> Option<Uri> {
    let path = match home {
        Home::File(path) => std::path::absolute(path).ok()?,
        Home::Module(name) => copy_of_module(name)?,
    };
    let path = path.to_str()?;
    let path =
        if cfg!(windows) { format!("/{}", path.trim_start_matches(r"\\?\").replace('\\', "/")) } else { path.into() };
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    let escaped =
        path.bytes().map(|byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") });
    format!("file://{}", escaped.collect::<String>()).parse().ok()
}

/// The library is inside the binary, and an editor can only open files.
fn copy_of_module(name: &str) -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA"));
    let cache = cache.or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
    let folder = cache.join(Path::new("ludex").join(env!("CARGO_PKG_VERSION")));
    let (path, source) = (folder.join(format!("{name}.game")), ludex_stdlib::source(name)?);
    if !std::fs::read(&path).is_ok_and(|copy| copy == source.as_bytes()) {
        std::fs::create_dir_all(&folder).ok()?;
        files::write(&path, source).ok()?;
    }
    Some(path)
}
