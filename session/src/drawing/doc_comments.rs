//! Copies the doc comments of a game and of its declarations into a drawing.

use ludex_grammar::ast::{DefinitionKind, Member, MemberKind, RuleKind};
use ludex_pictures::{DocComment, Drawing};

use super::DrawingBuilder;

impl DrawingBuilder<'_> {
    pub(super) fn add_doc_comments(&self, drawing: &mut Drawing) {
        let Some(game) = self.in_use.instance.declaration() else { return };
        drawing.about =
            self.workspace.loader.item_around(game.name.span).and_then(|item| Some(item.doc.as_deref()?.to_owned()));
        drawing.doc_comments = game.members.iter().filter_map(doc_comment).collect();
    }
}

/// The definitions that only name things in pictures are no part of the rules, and are left out.
fn doc_comment(member: &Member) -> Option<DocComment> {
    let (keyword, name) = match &member.kind {
        MemberKind::Var(variable) => ("var", &*variable.name.text),
        MemberKind::Move(rule) => (if rule.is_event { "event" } else { "move" }, &*rule.name.text),
        MemberKind::Random { name, .. } => ("random", &*name.text),
        MemberKind::Definition(definition) => {
            let name = &*definition.name.text;
            match definition.kind {
                DefinitionKind::Def(_) if name.starts_with("label_") || name.starts_with("show_") => return None,
                DefinitionKind::Def(_) => ("def", name),
                DefinitionKind::Type(_) => ("type", name),
                DefinitionKind::Enum(_) => ("enum", name),
                DefinitionKind::Record => ("record", name),
                DefinitionKind::Proc(_) => ("proc", name),
                DefinitionKind::Program(_) => ("program", name),
                DefinitionKind::Strategy { .. } => ("strategy", name),
                DefinitionKind::Automaton { .. } => ("automaton", name),
            }
        }
        MemberKind::Rule { kind: RuleKind::Win, .. } => ("win", ""),
        MemberKind::Rule { kind: RuleKind::Payoff, .. } => ("payoff", ""),
        MemberKind::Rule { kind: RuleKind::View, .. } => ("view", ""),
        MemberKind::Rule { kind: RuleKind::Plausibility, .. } => ("plausibility", ""),
        MemberKind::Rule { kind: RuleKind::Prior, .. } => ("prior", ""),
        MemberKind::Players(_) => ("players", ""),
        MemberKind::Turns(_) => ("turns", ""),
        MemberKind::Discount(_) => ("discount", ""),
        MemberKind::Resolve(_) => ("resolve", ""),
        MemberKind::EndWhen(_) => ("end when", ""),
        MemberKind::WorldsWhen(_) => ("worlds when", ""),
        MemberKind::Actual(_) => ("actual", ""),
        MemberKind::Prefers { .. } => ("prefers", ""),
        MemberKind::Tree(_) => ("tree", ""),
        MemberKind::Matrix(_) => ("matrix", ""),
    };
    Some(DocComment { keyword, name: name.to_owned(), text: member.doc.as_deref()?.to_owned() })
}
