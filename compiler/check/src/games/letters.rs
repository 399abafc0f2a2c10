//! What the letters of `atoms`, `agents` and `actions` mean.
//!
//! A formula over letters is checked as if in a game whose players are the agents, and which stands for all models. In a
//! game or model that has a name like a letter's, the letter means that, so one `def` serves a question and its
//! countermodel.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::write_name;
use ludex_grammar::ast::{self, LetterKind};
use ludex_ir::{Expr, Type, Value};

use super::instance::bare_summary;
use crate::code;
use crate::elaborate::{Checked, Elaborator, Role};
use crate::names::{Binding, Namespace, Routine, Scope};
use crate::quote::{Operator, has_letters};
use crate::types::{PROGRAM, mentions};

/// The game that stands for all models of a scope's letters.
pub(crate) fn all_models(scope: &Scope) -> Arc<Namespace> {
    let letters = scope.letters();
    let agents = letters.iter().filter(|(kind, _)| *kind == LetterKind::Agent);
    let players: Vec<_> = agents.map(|(_, name)| write_name(name).into_owned()).collect();
    let summary = Some(bare_summary(&players, std::iter::empty()));
    Arc::new(Namespace { summary, letters, is_all_models: true, ..Namespace::default() })
}

/// What takes the place of a game where none is in use.
pub(crate) fn all_models_if_lettered(scope: &Scope) -> Option<Arc<Namespace>> {
    (!scope.letters().is_empty()).then(|| all_models(scope))
}

/// Letters have no value to keep, so a `let` over them names its expression, as a `def` does.
pub(crate) fn as_definition(
    pattern: &ast::Pattern,
    value: &ast::Expr,
    checked: &Expr,
    home: &Scope,
) -> Option<Binding> {
    let ast::Pattern::Name(name) = pattern else { return None };
    let is_agent = |ty: &Type| matches!(ty, Type::Enum(it) if *it.name == *"player");
    let has_agents = home.used.is_none() && mentions(&checked.ty, is_agent);
    (has_agents || has_letters(checked)).then(|| {
        let kind = ast::DefinitionKind::Def(value.clone());
        let definition = Arc::new(ast::Definition { name: name.clone(), parameters: None, kind });
        Binding::Routine(Routine { definition, home: home.clone(), is_coin: false })
    })
}

impl Elaborator<'_> {
    /// The meaning of one use of a letter.
    pub fn letter(&mut self, kind: LetterKind, name: &str, span: Span) -> Checked<Binding> {
        if let Some(game) = self.interpreter_of_letters() {
            match (game.move_named(name).filter(|_| kind == LetterKind::Action), game.entries.get(name)) {
                (Some(found), _) => return Ok(Binding::Move(found)),
                (_, Some(entry)) => return self.meaning(&game, entry),
                _ => {}
            }
        }
        let leaf = |this: &mut Self, ty| {
            this.in_role(Role::Query, |this| this.quote(Operator::Letter(name.into()), Vec::new(), ty, span))
        };
        if kind == LetterKind::Atom {
            return leaf(self, Type::Bool).map(Binding::Value);
        }
        let (word, counterpart) = if kind == LetterKind::Agent { ("agents", "player") } else { ("actions", "move") };
        if !self.game(&format!("a letter of `{word}`"), span)?.is_all_models {
            let error =
                Diagnostic::error(format!("`{name}` is a letter of `{word}`, and no {counterpart} of this game"));
            return self.fail(error.at(span).note("it belongs in `valid`, `satisfiable` or `countermodel`"));
        }
        if kind == LetterKind::Action {
            return leaf(self, PROGRAM).map(Binding::Value);
        }
        let players = self.players(span)?;
        match players.members.iter().position(|member| *member == write_name(name)) {
            Some(index) => Ok(Binding::Value(code::constant(Value::Int(index as i64), &Type::Enum(players), span))),
            None => self.error(span, format!("the agent `{name}` is hidden where this question is asked")),
        }
    }
}
