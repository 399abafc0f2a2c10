//! Turns the protocol's URIs into paths, and back.
//!
//! A URI stays the string that the editor sent. Editors leave characters such as `[` unescaped, which a strict parser
//! would refuse, and they know a document only by their own spelling.

use std::path::{Path, PathBuf};

use ludex::{Host, Location, System};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A text that is no file gets a name that no import will ask for.
pub fn path_of(uri: &str) -> PathBuf {
    file_path(uri, cfg!(windows)).unwrap_or_else(|| format!("<{}>", uri.replace(['/', '\\'], " "))).into()
}

fn file_path(uri: &str, is_windows: bool) -> Option<String> {
    let (_, rest) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let rest = percent_decode_str(rest).decode_utf8_lossy();
    // With a host that is not this machine, all that follows the scheme is a path on the network.
    let local =
        ["//localhost/", "///"].iter().find_map(|start| rest.starts_with(start).then(|| &rest[start.len() - 1..]));
    let path = local.unwrap_or(&rest);
    Some(match path {
        _ if !is_windows => path.to_owned(),
        network if network.starts_with("//") => network.replace('/', "\\"),
        on_drive => on_drive.trim_start_matches('/').replace('/', "\\"),
    })
}

pub fn uri_of(location: &Location) -> Option<String> {
    let path = match location.module() {
        Some(name) => copy_of_module(name, location.source())?,
        None => System.real_path(&std::path::absolute(location.path()?).ok()?),
    };
    Some(file_uri(path.to_str()?, cfg!(windows)))
}

fn file_uri(path: &str, is_windows: bool) -> String {
    let path = match path {
        _ if !is_windows => path.to_owned(),
        _ => path.replacen(r"\\?\UNC\", r"\\", 1).trim_start_matches(r"\\?\").replace('\\', "/"),
    };
    let empty_host = if path.starts_with("//") {
        ""
    } else if is_windows {
        "///"
    } else {
        "//"
    };
    format!("file:{empty_host}{}", utf8_percent_encode(&path, ESCAPED))
}

/// The library is inside the binary, and an editor can only open files.
fn copy_of_module(name: &str, source: &str) -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA"));
    let cache = cache.or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
    let folder = cache.join(Path::new("ludex").join(env!("CARGO_PKG_VERSION")));
    let path = folder.join(format!("{name}.game"));
    if !std::fs::read(&path).is_ok_and(|copy| copy == source.as_bytes()) {
        std::fs::create_dir_all(&folder).ok()?;
        System.write(&path, source.as_bytes()).ok()?;
    }
    Some(path)
}

#[cfg(test)]
mod tests {
    use super::{file_path, file_uri};
    use pretty_assertions::assert_eq;

    #[test]
    fn paths_and_uris_match_on_both_kinds_of_system() {
        for (uri, path, is_windows) in [
            ("file:///home/zo%C3%AB/a%20%5B1%5D.game", "/home/zoë/a [1].game", false),
            ("file://server/share/a.game", "//server/share/a.game", false),
            ("file:///C%3A/games/a.game", r"C:\games\a.game", true),
            ("file://server/share/a.game", r"\\server\share\a.game", true),
        ] {
            assert_eq!(file_path(uri, is_windows).as_deref(), Some(path));
            assert_eq!(file_uri(path, is_windows), uri);
        }
    }

    #[test]
    fn other_spellings_mean_the_same_file() {
        assert_eq!(file_path("FILE://localhost/a[1].game", false).unwrap(), "/a[1].game");
        assert_eq!(file_path("file:/a.game", false).unwrap(), "/a.game");
        assert_eq!(file_path("file:////server/share/a.game", true).unwrap(), r"\\server\share\a.game");
        assert_eq!(file_uri(r"\\?\UNC\server\share\a.game", true), "file://server/share/a.game");
        assert_eq!(file_uri(r"\\?\C:\a.game", true), "file:///C%3A/a.game");
        assert_eq!(file_path("untitled:1", false), None);
    }
}
