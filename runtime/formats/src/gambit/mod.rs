//! Reads Gambit's files: `.efg` for trees and `.nfg` for matrices.

mod matrix;
mod tokens;
mod tree;

use ludex_diagnostic::{Diagnostic, FileId};
use ludex_game::{Limits, MAX_PLAYERS, write_name};

use crate::Imported;
use crate::names::distinct_names;
use tokens::{GambitLexer, GambitToken};

type Result<T> = std::result::Result<T, Diagnostic>;

/// Whether the text begins as one of Gambit's files does. No Ludex source begins so.
pub fn recognises(text: &str) -> bool {
    matches!(
        GambitLexer::new(text, FileId(0), &Limits::default()).map(|tokens| tokens.peek()),
        Ok(GambitToken::Word("EFG" | "NFG"))
    )
}

/// Reads either kind of file, by its content. The text must be short enough for a span.
pub fn read(text: &str, file: FileId, limits: &Limits) -> Result<Imported> {
    let mut tokens = GambitLexer::new(text, file, limits)?;
    let is_tree = tokens.word(&["EFG", "NFG"], "`EFG` or `NFG`")? == "EFG";
    let version = if is_tree { "2" } else { "1" };
    tokens.word(&[version], &format!("version `{version}` of the format"))?;
    tokens.word(&["R", "D"], "`R`")?;
    let title = tokens.string("the title in double quotes")?;
    let players = read_players(&mut tokens)?;
    let mut warnings = Vec::new();
    let table =
        if is_tree { tree::read(&mut tokens, players, &mut warnings)? } else { matrix::read(&mut tokens, players)? };
    Ok(Imported { title, table, warnings })
}

fn read_players(tokens: &mut GambitLexer) -> Result<Vec<String>> {
    let (labels, span) = tokens.braced("the list of players", |tokens| tokens.string("a player's name in quotes"))?;
    if labels.is_empty() {
        return Err(Diagnostic::error("a game needs at least one player").at(span));
    }
    if labels.len() > MAX_PLAYERS {
        let message = format!("there are {} players, more than the limit of {MAX_PLAYERS}", labels.len());
        return Err(Diagnostic::limit(message).at(span));
    }
    Ok(distinct_names(&labels, "Player ").iter().map(|name| write_name(name).into_owned()).collect())
}
