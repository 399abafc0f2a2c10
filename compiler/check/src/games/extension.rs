//! Games and models that take another's members, and add to them or replace some.
//!
//! The base is the argument of a parameter called `extends`. Its declaration is merged with the new one, and the whole
//! is checked afresh, so a replaced `def` also changes the rules that use it.

use std::sync::Arc;

use ludex_grammar::ast::{self, ExprKind as K, MemberKind as M, RuleKind};

use super::{GameSource, Instance};
use crate::elaborate::{Checked, Elaborator};
use crate::names::{Binding, Import, Namespace};

/// A declaration merged with its base: its arguments, and the files whose names its inherited members use.
pub(crate) struct MergedGame {
    pub game: Arc<ast::Game>,
    pub arguments: Vec<Binding>,
    pub imports: Vec<(Import, Arc<Namespace>)>,
}

pub(super) fn names_the_base(parameter: &ast::Parameter) -> bool {
    matches!(&parameter.pattern, ast::Pattern::Name(name) if *name.text == *"extends")
}

pub(crate) fn merge_with_base(
    cx: &mut Elaborator,
    game: &Arc<ast::Game>,
    home: &Arc<Namespace>,
    mut arguments: Vec<Binding>,
) -> Checked<MergedGame> {
    let Some(index) = game.parameters.iter().position(names_the_base) else {
        return Ok(MergedGame { game: game.clone(), arguments, imports: Vec::new() });
    };
    let mut parameters = game.parameters.clone();
    let template = parameters.remove(index);
    let base = cx.expr_of_binding(arguments.remove(index), "`extends`", template.span)?;
    let base = cx.instance(&base)?;
    let declared = base.facts.declaration.as_ref().filter(|_| !matches!(base.source, GameSource::Derived(..)));
    let Some(declared) = declared.filter(|declared| declared.is_model == game.is_model) else {
        let word = if game.is_model { "model" } else { "game" };
        return cx.error(template.span, format!("`extends` needs a declared `{word}`, and `{}` is none", base.name));
    };
    let is_own =
        |name: &&ast::Name| game.parameters.iter().flat_map(|it| it.pattern.names()).any(|own| own.text == name.text);
    for name in declared.parameters.iter().flat_map(|it| it.pattern.names()).filter(|name| !is_own(name)) {
        parameters.push(ast::Parameter { pattern: ast::Pattern::Name(name.clone()), ..template.clone() });
        arguments.push(base.names.entries[&name.text].meaning.get().cloned().unwrap_or(Binding::Broken));
    }
    let members = merged(&declared.members, &game.members, &base);
    let game = Arc::new(ast::Game { is_model: game.is_model, name: game.name.clone(), parameters, members });
    Ok(MergedGame { game, arguments, imports: surroundings(&base.names, home) })
}

/// The files whose names the base's members use, other than those that the new declaration sees anyway.
fn surroundings(base: &Namespace, home: &Arc<Namespace>) -> Vec<(Import, Arc<Namespace>)> {
    let is_foreign = |file: &&Arc<Namespace>| !home.outwards().any(|own| Arc::ptr_eq(own, file));
    let mut imports = base.imports.clone();
    for file in base.parent.iter().flat_map(|parent| parent.outwards()).filter(is_foreign) {
        for (rank, seen) in [(Import::File, file.clone())]
            .into_iter()
            .chain(file.imports.iter().map(|(_, it)| (Import::Indirect, it.clone())))
        {
            if !imports.iter().any(|(_, known)| Arc::ptr_eq(known, &seen)) {
                imports.push((rank, seen));
            }
        }
    }
    imports.sort_by_key(|(rank, _)| *rank);
    imports
}

/// A new member stands where the first that it replaces did, so that moves keep their order.
fn merged(old: &[ast::Member], new: &[ast::Member], base: &Instance) -> Vec<ast::Member> {
    let mut members = Vec::new();
    let mut waiting: Vec<_> = new.iter().map(Some).collect();
    for member in old {
        match new.iter().position(|new| replaces(&new.kind, &member.kind, base)) {
            Some(index) => members.extend(waiting[index].take().cloned()),
            None => members.push(member.clone()),
        }
    }
    members.extend(waiting.into_iter().flatten().cloned());
    members
}

fn replaces(new: &M, old: &M, base: &Instance) -> bool {
    let is_general = |player: &ast::Expr| match &player.kind {
        K::Name(name) => base.names.entries.get(name).is_none_or(|entry| entry.kind != "player"),
        kind => *kind == K::Wildcard,
    };
    match (new, old) {
        (M::Definition(new), M::Definition(old)) => new.name.text == old.name.text,
        (M::Var(new), M::Var(old)) => new.name.text == old.name.text,
        (M::Move(new), M::Move(old)) => new.name.text == old.name.text,
        (M::Random { name: new, .. }, M::Random { name: old, .. }) => new.text == old.text,
        (M::Rule { kind, player, .. }, M::Rule { kind: old_kind, player: old_player, .. }) => {
            kind == old_kind && (is_general(player) || same_player(player, old_player))
        }
        (M::Prefers { player: new, .. }, M::Prefers { player: old, .. }) => same_player(new, old),
        (M::Prefers { .. }, M::Rule { kind, .. }) | (M::Rule { kind, .. }, M::Prefers { .. }) => {
            *kind == RuleKind::Payoff
        }
        (M::EndWhen(_) | M::WorldsWhen(_), _) => false,
        _ => std::mem::discriminant(new) == std::mem::discriminant(old),
    }
}

fn same_player(one: &ast::Expr, another: &ast::Expr) -> bool {
    super::preferences::spelling(one) == super::preferences::spelling(another)
}
