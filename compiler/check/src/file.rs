//! Gathers a file's declarations, and tells them from the definitions that are statements of its script.

use std::sync::Arc;

use ludex_grammar::ast::{self, DefinitionKind, ItemKind};
use ludex_grammar::visit::Visitor;
use ludex_ir::Type;
use rustc_hash::FxHashMap;

use crate::elaborate::{Checked, Elaborator, Role};
use crate::imports::Importer;
use crate::names::{Binding, Constants, Declaration, Entry, Found, Mentions, Namespace, Scope};
use crate::quote::Operator;

use crate::Environment;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    /// A declaration, or an item that declares nothing.
    Plain,
    /// A definition after `use` that needs only the file's names. It is a declaration, unless the game hides one of them.
    Either,
    Statement,
}

pub(crate) struct Declared {
    pub names: Arc<Namespace>,
    /// For each item.
    pub standings: Vec<Standing>,
}

pub(crate) fn item_names(item: &ast::Item) -> Vec<&ast::Name> {
    match &item.kind {
        ItemKind::Definition(definition) => match &definition.kind {
            DefinitionKind::Enum(members) => [&definition.name].into_iter().chain(members).collect(),
            _ => vec![&definition.name],
        },
        ItemKind::Game(game) => vec![&game.name],
        ItemKind::Let(pattern, _) => pattern.names(),
        ItemKind::Atoms(names) => names.iter().collect(),
        _ => Vec::new(),
    }
}

fn may_be_statement(item: &ast::Item) -> bool {
    use DefinitionKind as D;
    match &item.kind {
        ItemKind::Definition(definition) => matches!(definition.kind, D::Def(_) | D::Program(_) | D::Strategy { .. }),
        kind => matches!(kind, ItemKind::Let(..)),
    }
}

/// Sorts out the definitions after the first `use`. `outer` has every name but the file's own.
fn standings(file: &ast::File, outer: &Scope, in_use: bool) -> Vec<Standing> {
    let first = file.items.iter().position(|item| in_use || matches!(item.kind, ItemKind::Use(_)));
    let is_late = |place: usize| first.is_some_and(|first| place >= first) && may_be_statement(&file.items[place]);
    let places = 0..file.items.len();
    let mut standings: Vec<_> =
        places.clone().map(|it| if is_late(it) { Standing::Either } else { Standing::Plain }).collect();
    let (mut owners, mut pending): (FxHashMap<&str, usize>, Vec<usize>) = Default::default();
    for place in places.clone().filter(|place| !is_late(*place)).chain(places.clone().filter(|place| is_late(*place))) {
        let taken = item_names(&file.items[place])
            .into_iter()
            .filter(|name| *owners.entry(&name.text).or_insert(place) != place);
        pending.extend((taken.count() > 0 && is_late(place)).then_some(place));
    }
    let mut users: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for place in places.filter(|place| is_late(*place)) {
        let is_let = matches!(file.items[place].kind, ItemKind::Let(..));
        for name in Mentions::of(&file.items[place], Mentions::item).free {
            match (owners.get(&*name.text), outer.find(&name.text)) {
                // In `let n = n + 1`, the second `n` is an older one.
                (Some(owner), Some(_)) if is_let && *owner == place => pending.push(place),
                (Some(owner), _) => users.entry(*owner).or_default().push(place),
                (_, Some(Found::BuiltIn(it))) if is_let && it.is_query() => pending.push(place),
                (_, None) => pending.push(place),
                _ => {}
            }
        }
    }
    while let Some(place) = pending.pop() {
        standings[place] = Standing::Statement;
        pending.extend(users.remove(&place).unwrap_or_default());
    }
    standings
}

pub(crate) fn declarations(
    cx: &mut Elaborator,
    importer: &mut Importer,
    environment: &Environment,
    file: &ast::File,
    is_library: bool,
) -> Checked<Declared> {
    let around = &environment.scope.namespace;
    let parent = Some(if around.parent.is_some() { around.clone() } else { importer.prelude(cx)? });
    let imports = importer.imports(cx, file)?;
    let outer = Arc::new(Namespace { imports: imports.clone(), parent: parent.clone(), ..Namespace::default() });
    let standings = standings(file, &Scope::of(&outer), environment.game.is_some());
    let mut names = Namespace { imports, parent, is_library, ..Namespace::default() };
    for (item, _) in file.items.iter().zip(&standings).filter(|(_, standing)| **standing != Standing::Statement) {
        let repeats: Vec<_> =
            item_entries(cx, item)?.into_iter().filter_map(|entry| names.declare(entry).err()).collect();
        cx.note_all(repeats);
    }
    let adds_nothing = names.entries.is_empty() && names.imports.is_empty() && around.parent.is_some();
    Ok(Declared { names: if adds_nothing { around.clone() } else { Arc::new(names) }, standings })
}

fn item_entries(cx: &mut Elaborator, item: &ast::Item) -> Checked<Vec<Entry>> {
    let entry = |name, kind, declaration| Entry::new(name, kind, declaration).documented(&item.doc);
    Ok(match &item.kind {
        ItemKind::Definition(definition) => Entry::of_definition(definition, &item.doc),
        ItemKind::Game(game) => {
            vec![entry(&game.name, if game.is_model { "model" } else { "game" }, Declaration::Game(game.clone()))]
        }
        ItemKind::Let(pattern, value) => {
            let constants = Arc::new(Constants { pattern: pattern.clone(), value: value.clone() });
            pattern
                .names()
                .into_iter()
                .map(|name| entry(name, "constant", Declaration::Constant(constants.clone())))
                .collect()
        }
        ItemKind::Atoms(names) => cx.each(names, |cx, name| {
            let atom = cx.in_role(Role::Query, |cx| {
                cx.quote(Operator::Letter(name.text.clone()), Vec::new(), Type::Bool, name.span)
            })?;
            Ok(Entry::known(name, "atom", Binding::Value(atom)))
        })?,
        _ => Vec::new(),
    })
}
