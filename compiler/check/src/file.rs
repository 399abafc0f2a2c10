//! Gathers a file's declarations, and tells them from the definitions that are statements of its script.

use std::sync::Arc;

use ludex_grammar::ast::{self, DefinitionKind, ItemKind};
use ludex_grammar::visit::Visitor;
use rustc_hash::FxHashMap;

use crate::elaborate::{Checked, Elaborator};
use crate::imports::Importer;
use crate::names::{Binding, Constants, Declaration, Entry, Found, Mentions, Namespace, Scope};

use crate::Environment;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ItemClass {
    /// A declaration, which can be used anywhere in the file, or an item that declares nothing.
    Declaration,
    /// A definition after `use` that needs only the file's names. It is a declaration, unless the game hides one of them.
    Either,
    Statement,
}

pub(crate) struct Declared {
    pub names: Arc<Namespace>,
    /// For each item.
    pub classes: Vec<ItemClass>,
}

pub(crate) fn item_names(item: &ast::Item) -> Vec<&ast::Name> {
    match &item.kind {
        ItemKind::Definition(definition) => match &definition.kind {
            DefinitionKind::Enum(members) => [&definition.name].into_iter().chain(members).collect(),
            _ => vec![&definition.name],
        },
        ItemKind::Game(game) => vec![&game.name],
        ItemKind::Let(pattern, _) => pattern.names(),
        ItemKind::Letters(_, names) => names.iter().collect(),
        _ => Vec::new(),
    }
}

pub(crate) fn may_be_statement(item: &ast::Item) -> bool {
    use DefinitionKind as D;
    match &item.kind {
        ItemKind::Definition(definition) => {
            matches!(definition.kind, D::Def(_) | D::Program(_) | D::Strategy { .. } | D::Automaton { .. })
        }
        kind => matches!(kind, ItemKind::Let(..)),
    }
}

/// Says which of the definitions after the first `use` are statements. `outer` has every name but the file's own.
fn classes(file: &ast::File, outer: &Scope, in_use: bool) -> Vec<ItemClass> {
    let first = file.items.iter().position(|item| in_use || item.contains(&|kind| matches!(kind, ItemKind::Use(_))));
    let is_late = |index: usize| first.is_some_and(|first| index >= first) && may_be_statement(&file.items[index]);
    let indices = 0..file.items.len();
    let mut classes: Vec<_> =
        indices.clone().map(|it| if is_late(it) { ItemClass::Either } else { ItemClass::Declaration }).collect();
    // For each name, the item that declares it.
    let mut owners: FxHashMap<&str, usize> = FxHashMap::default();
    // The definitions that are known to be statements, and whose users therefore are too.
    let mut pending: Vec<usize> = Vec::new();
    for index in indices.clone().filter(|index| !is_late(*index)).chain(indices.clone().filter(|index| is_late(*index)))
    {
        let taken = item_names(&file.items[index])
            .into_iter()
            .filter(|name| *owners.entry(&name.text).or_insert(index) != index);
        pending.extend((taken.count() > 0 && is_late(index)).then_some(index));
    }
    let mut users: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for index in indices.filter(|index| is_late(*index)) {
        let is_let = matches!(file.items[index].kind, ItemKind::Let(..));
        for name in Mentions::of(&file.items[index], Mentions::item).free {
            match (owners.get(&*name.text), outer.find(&name.text)) {
                // In `let n = n + 1`, the second `n` is an older one.
                (Some(owner), Some(_)) if is_let && *owner == index => pending.push(index),
                (Some(owner), _) => users.entry(*owner).or_default().push(index),
                (_, Some(Found::BuiltIn(it))) if is_let && it.is_query() => pending.push(index),
                (_, None) => pending.push(index),
                _ => {}
            }
        }
    }
    while let Some(index) = pending.pop() {
        classes[index] = ItemClass::Statement;
        pending.extend(users.remove(&index).unwrap_or_default());
    }
    classes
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
    let classes = classes(file, &Scope::of(&outer), environment.game.is_some());
    let mut names = Namespace { imports, parent, is_library, ..Namespace::default() };
    for (item, _) in file.items.iter().zip(&classes).filter(|(_, class)| **class != ItemClass::Statement) {
        let repeats: Vec<_> = item_entries(item).into_iter().filter_map(|entry| names.declare(entry).err()).collect();
        cx.note_all(repeats);
    }
    let adds_nothing = names.entries.is_empty() && names.imports.is_empty() && around.parent.is_some();
    Ok(Declared { names: if adds_nothing { around.clone() } else { Arc::new(names) }, classes })
}

fn item_entries(item: &ast::Item) -> Vec<Entry> {
    let entry = |name, kind, declaration| Entry::new(name, kind, declaration).documented(&item.doc);
    match &item.kind {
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
        ItemKind::Letters(kind, names) => {
            let word = match kind {
                ast::LetterKind::Atom => "atom",
                ast::LetterKind::Agent => "agent",
                ast::LetterKind::Action => "action",
            };
            names.iter().map(|name| Entry::known(name, word, Binding::Letter(*kind)).documented(&item.doc)).collect()
        }
        _ => Vec::new(),
    }
}
