//! Runs typed statements, with advice on what newcomers type by mistake.

use super::Repl;
use crate::{Diagnostic, Kind, Result};

pub fn enter(repl: &mut Repl, input: &str) -> Result<()> {
    let text = input.trim();
    let prompt = repl.prompt();
    if let Err(error) = repl.session.change(|inner| inner.enter(input)) {
        let advice = if text.starts_with(&prompt) {
            format!("`{}` is the prompt: type only what follows it", prompt.trim_end())
        } else if text.trim_start_matches("$ ").starts_with("ludex ") {
            "this is a command for the shell: leave with `:quit` first".to_owned()
        } else {
            return Err(error);
        };
        return Err(error.first().clone().with_note(advice).into());
    }
    let names_move = |legal: &String| legal.replace(' ', "") == text.replace(' ', "");
    let is_legal_move = |inner: &mut ludex_session::Session| {
        Ok(inner.is_move(text) && inner.in_use()?.moves()?.iter().any(|offer| offer.moves.iter().any(names_move)))
    };
    if repl.pipe.is_none() && repl.session.call(is_legal_move).unwrap_or(false) {
        let warning = Diagnostic::new(Kind::Warning, format!("this only names the move: `play {text}` makes it"));
        repl.session.resources.host.show(&warning);
    }
    Ok(())
}
