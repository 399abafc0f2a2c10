//! Runs typed statements, with advice on what newcomers type by mistake.

use ludex_diagnostic::Diagnostic;
use ludex_session::{Listener, Outcome};

use super::Repl;

pub fn enter(repl: &mut Repl, input: &str) -> Outcome<()> {
    let (text, prompt) = (input.trim(), format!("{}> ", repl.session.game_name().unwrap_or("ludex")));
    if let Err(failure) = repl.session.enter(input) {
        let advice = if text.starts_with(&prompt) {
            format!("`{}` is the prompt: type only what follows it", prompt.trim_end())
        } else if text.trim_start_matches("$ ").starts_with("ludex ") {
            "this is a command for the shell: leave with `:quit` first".to_owned()
        } else {
            return Err(failure);
        };
        return Err(failure.cause().clone().note(advice).into());
    }
    let names_move = |legal: &String| legal.replace(' ', "") == text.replace(' ', "");
    if repl.is_interactive
        && repl.session.type_of(text).is_ok_and(|ty| ty == "move")
        && repl.session.moves().is_ok_and(|offers| offers.iter().any(|offer| offer.moves.iter().any(names_move)))
    {
        repl.terminal.warn(&Diagnostic::warning(format!("this only names the move: `play {text}` makes it")));
    }
    Ok(())
}
