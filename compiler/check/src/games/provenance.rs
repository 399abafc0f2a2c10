//! Finds the source that a game's rules rest on, so that they can be recognised in a later run.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, MemberKind};
use ludex_grammar::visit::Visitor;
use ludex_ir::{Expr, ExprKind, Type};
use rustc_hash::FxHashSet;

use super::{GameSource, Instance};
use crate::names::{Binding, Declaration, Entry, Found, Mentions, Namespace, Scope};

/// One thing that the rules depend on.
pub enum Dependency {
    /// Source text, under a heading.
    Text(String, Span),
    /// The declaration at the top of a file that holds this place.
    Item(Span),
    /// A name with its value, as text.
    Fact(String),
}

impl Instance {
    /// Such as `Nim(start = [2, 3])`.
    pub fn name_with_arguments(&self) -> String {
        let parameters = self.facts.declaration.iter().flat_map(|game| &game.parameters);
        let argument = |name: &ast::Name| match self.names.entries.get(&name.text)?.meaning.get()? {
            Binding::Value(value) => Some(format!("{} = {}", name.text, write_constant(value))),
            _ => None,
        };
        let arguments: Vec<_> = parameters.flat_map(|it| it.pattern.names()).filter_map(argument).collect();
        if arguments.is_empty() { self.name.clone() } else { format!("{}({})", self.name, arguments.join(", ")) }
    }

    /// All that the rules mention, however indirectly, in no order. It is `None` unless the game has variables and
    /// moves.
    pub fn dependencies(&self) -> Option<Vec<Dependency>> {
        let game = self.facts.declaration.as_ref().filter(|_| matches!(self.source, GameSource::Rules(_)))?;
        let mut search =
            DependencySearch { game, dependencies: Vec::new(), pending: Vec::new(), seen: FxHashSet::default() };
        let mut moves = 0;
        for member in game.members.iter().filter(|member| !matches!(member.kind, MemberKind::Definition(_))) {
            // The order of moves settles ties, and no other order matters.
            let is_move = matches!(member.kind, MemberKind::Move(_));
            moves += usize::from(is_move);
            search
                .dependencies
                .push(Dependency::Text(if is_move { moves.to_string() } else { String::new() }, member.span));
            search.mention(Mentions::of(member, Mentions::member), &Scope::of(&self.names));
        }
        while let Some((name, scope)) = search.pending.pop() {
            match scope.find(&name) {
                Some(Found::Local(_, binding)) => search.binding(&name, binding),
                Some(Found::Declared(home, entry)) => search.entry(home, entry),
                _ => {}
            }
        }
        Some(search.dependencies)
    }
}

struct DependencySearch<'a> {
    game: &'a ast::Game,
    dependencies: Vec<Dependency>,
    pending: Vec<(Arc<str>, Scope)>,
    /// The addresses of the entries and definitions that have been followed.
    seen: FxHashSet<usize>,
}

impl DependencySearch<'_> {
    fn mention(&mut self, mentions: Mentions, scope: &Scope) {
        self.pending.extend(mentions.free.into_iter().map(|name| (name.text, scope.clone())));
    }

    fn entry(&mut self, home: &Arc<Namespace>, entry: &Arc<Entry>) {
        // The library's definitions are left out: their meanings stay the same even if a release rewords them.
        let is_borrowed = home.is_library && entry.span.file != self.game.name.span.file;
        if is_borrowed || !self.seen.insert(Arc::as_ptr(entry) as usize) {
            return;
        }
        match &entry.declaration {
            Declaration::Known => entry.meaning.get().iter().for_each(|binding| self.binding(&entry.name, binding)),
            Declaration::Definition(definition) => self.definition(definition, &Scope::of(home)),
            Declaration::Constant(constants) => {
                self.dependencies.push(Dependency::Item(entry.span));
                self.mention(Mentions::of(&constants.value, Mentions::expr), &Scope::of(home));
            }
            _ => {}
        }
    }

    fn definition(&mut self, definition: &Arc<ast::Definition>, home: &Scope) {
        if self.seen.insert(Arc::as_ptr(definition) as usize) {
            let is_it = |member: &&ast::Member| matches!(&member.kind, MemberKind::Definition(it) if Arc::ptr_eq(it, definition));
            let member =
                self.game.members.iter().find(is_it).map(|member| Dependency::Text(String::new(), member.span));
            self.dependencies.push(member.unwrap_or(Dependency::Item(definition.name.span)));
            self.mention(Mentions::of(&**definition, Mentions::definition), home);
        }
    }

    fn binding(&mut self, name: &str, binding: &Binding) {
        let meaning = match binding {
            Binding::Value(value) | Binding::Delayed(value) | Binding::Mutable(value) => match &value.ty {
                Type::Enum(_) => format!("{} in {}", write_constant(value), write_type(&value.ty)),
                _ => write_constant(value),
            },
            Binding::Type(ty) => write_type(ty),
            Binding::BuiltIn(built_in) => built_in.name.to_owned(),
            Binding::Routine(routine) => {
                if !routine.home.namespace.is_library {
                    self.definition(&routine.definition, &routine.home);
                }
                routine.definition.name.text.to_string()
            }
            Binding::Lambda(lambda) => {
                let (pattern, body) = &*lambda.source;
                self.dependencies
                    .extend([pattern.span(), body.span].map(|span| Dependency::Text(name.to_owned(), span)));
                let mut scope = lambda.home.clone();
                lambda.captured.iter().for_each(|(name, binding)| scope.bind(name, binding.clone()));
                let mentions = Mentions::of(&*lambda.source, |it, (pattern, body)| {
                    it.bind(&pattern.names(), &[]);
                    it.expr(body);
                });
                return self.mention(mentions, &scope);
            }
            Binding::Game(..)
            | Binding::Move(_)
            | Binding::Operand(_)
            | Binding::Shared(_)
            | Binding::Letter(_)
            | Binding::Broken => return,
        };
        self.dependencies.push(Dependency::Fact(format!("{name} = {meaning}")));
    }
}

fn write_constant(constant: &Expr) -> String {
    match &constant.kind {
        ExprKind::Constant(value) => value.write(&constant.ty),
        ExprKind::Range(low, high) => format!("{} to {}", write_constant(low), write_constant(high)),
        _ => write_type(constant.ty.element().unwrap_or(&constant.ty)),
    }
}

fn write_type(ty: &Type) -> String {
    match ty {
        Type::Enum(enumeration) => format!("{{{}}}", enumeration.members.join(", ")),
        ty => ty.to_string(),
    }
}
