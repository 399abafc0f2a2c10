//! Finds names that a user may have counted on, but that are not in force: those of a game that is not in use, and those
//! in the statements that a command does not run.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::{self, Item, ItemKind, MemberKind, Pattern};

use super::Workspace;
use crate::Failure;

fn is_use(item: &Item) -> bool {
    matches!(item.kind, ItemKind::Use(_))
}

fn defined_by(item: &Item) -> Option<&str> {
    match &item.kind {
        ItemKind::Definition(definition) => Some(&definition.name.text),
        ItemKind::Let(Pattern::Name(name), _) => Some(&name.text),
        _ => None,
    }
}

fn has_member(game: &ast::Game, name: &str) -> bool {
    game.members.iter().any(|member| match &member.kind {
        MemberKind::Definition(definition) => *definition.name.text == *name,
        MemberKind::Players(players) => players.iter().any(|player| *player.name.text == *name),
        MemberKind::Var(variable) => *variable.name.text == *name,
        MemberKind::Move(declared) => *declared.name.text == *name,
        _ => false,
    })
}

/// Whether the name stands in the text as a whole word.
fn mentions(text: &str, name: &str) -> bool {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let is_whole = |at: usize| !text[..at].ends_with(is_letter) && !text[at + name.len()..].starts_with(is_letter);
    text.match_indices(name).any(|(at, _)| is_whole(at))
}

impl Workspace {
    /// The items from the first `use` on, of the source whose declarations were loaded.
    fn unrun(&self) -> &[Item] {
        let items = self.declared.as_ref().map_or(&[][..], |file| &file.items);
        &items[items.iter().position(is_use).unwrap_or(items.len())..]
    }

    pub fn text_of(&self, span: Span) -> String {
        self.context
            .sources
            .get(span.file)
            .and_then(|source| Some(source.text().get(span.bytes())?.into()))
            .unwrap_or_default()
    }

    /// The last `use` among the statements that were not run.
    pub fn last_use(&self) -> Option<Item> {
        self.unrun().iter().rfind(|item| is_use(item)).cloned()
    }

    /// The definitions that an expression needs, of those that follow a `use` and so were not run.
    pub fn definitions_for(&self, expression: &str) -> Vec<Item> {
        let mut needing = expression.to_owned();
        let mut items = Vec::<Item>::new();
        for item in self.unrun().iter().rev() {
            let is_missing = |name: &str| !items.iter().any(|later| defined_by(later) == Some(name));
            if defined_by(item).is_some_and(|name| mentions(&needing, name) && is_missing(name)) {
                needing = format!("{needing} {}", self.text_of(item.span));
                items.push(item.clone());
            }
        }
        items.reverse();
        items
    }

    /// Says of each unknown name where it would be known.
    pub(super) fn advise(&self, errors: Vec<Diagnostic>) -> Failure {
        let advised = errors.into_iter().map(|mut error| {
            let name = error.message.strip_prefix("unknown name `").and_then(|rest| rest.strip_suffix('`'));
            if let Some(advice) = name.zip(error.span()).and_then(|(name, span)| self.home_of(name, span)) {
                error.notes = vec![advice];
            }
            error
        });
        advised.collect::<Vec<_>>().into()
    }

    fn home_of(&self, name: &str, span: Span) -> Option<String> {
        let item = self.loader.item_around(span);
        if item.is_none() && self.unrun().iter().any(|item| defined_by(item) == Some(name)) {
            return Some("it is defined after `use`, which makes it a statement, and this command runs none".into());
        }
        let games = self.loader.games().filter(|game| has_member(game, name));
        let game = games.map(|game| &game.name.text).min()?;
        let is_outside = item.is_none_or(|item| !matches!(item.kind, ItemKind::Game(_)));
        is_outside.then(|| format!("`{game}` has such a name, which is known only while it is in use: `use {game}`"))
    }
}
