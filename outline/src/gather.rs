//! Walks the syntax tree, and enters each name that it binds in the outline.

use std::path::Path;
use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, DefinitionKind, ExprKind as K, ItemKind, MemberKind, StatementKind};
use ludex_grammar::visit::{self, Visitor};
use rustc_hash::FxHashSet;

use crate::outline::{Home, Outline, Sort, Symbol, SymbolScope};

struct Gatherer<'o> {
    outline: &'o mut Outline,
    /// Where a name that is declared here can be used.
    scope: SymbolScope,
    /// The players of the game being visited.
    players: FxHashSet<Arc<str>>,
    /// The place and the documentation of the item or member being visited.
    declaration: (Span, Option<Arc<str>>),
    /// The bodies of the loops around the item being visited, outermost first.
    loops: Vec<Span>,
}

pub(crate) fn file(outline: &mut Outline, tree: &ast::File) {
    let mut gatherer = Gatherer {
        outline,
        scope: SymbolScope::File,
        players: FxHashSet::default(),
        declaration: (Span::NOWHERE, None),
        loops: Vec::new(),
    };
    tree.items.iter().for_each(|item| gatherer.item(item));
}

impl Visitor for Gatherer<'_> {
    fn item(&mut self, item: &ast::Item) {
        self.loops.retain(|body| item.span.start < body.end);
        let rest_of_loop = self.loops.last().map(|body| item.span.bytes().start..body.bytes().end);
        self.scope = rest_of_loop.map_or(SymbolScope::File, SymbolScope::Local);
        self.declaration = (item.span, item.doc.clone());
        self.outline.items.push((item.span.bytes(), matches!(item.kind, ItemKind::Use(_))));
        match &item.kind {
            ItemKind::Game(game) => {
                self.declare(&game.name, if game.is_model { Sort::Model } else { Sort::Game });
                self.scope = SymbolScope::Game(self.latest());
                self.players = players(game);
            }
            ItemKind::ImportModule(name) => {
                self.outline.imports.push((Home::Module(name.text.to_string()), name.span.bytes()));
            }
            ItemKind::ImportFile(path) => {
                let folder = if let Home::File(own) = &self.outline.home { own.parent() } else { None };
                let home = Home::File(folder.unwrap_or(Path::new("")).join(&*path.text));
                self.outline.imports.push((home, path.span.bytes()));
            }
            ItemKind::Let(pattern, _) => pattern.names().iter().for_each(|name| self.declare(name, Sort::Constant)),
            ItemKind::For(repeated) => self.loops.push(repeated.braces),
            ItemKind::Letters(kind, letters) => {
                let sort = match kind {
                    ast::LetterKind::Atom => Sort::Proposition,
                    ast::LetterKind::Agent => Sort::Player,
                    ast::LetterKind::Action => Sort::Program,
                };
                letters.iter().for_each(|name| self.declare(name, sort));
            }
            _ => {}
        }
        visit::walk_item(self, item);
    }

    fn member(&mut self, member: &ast::Member) {
        self.declaration = (member.span, member.doc.clone());
        match &member.kind {
            MemberKind::Players(groups) => groups.iter().for_each(|group| self.declare(&group.name, Sort::Player)),
            MemberKind::Var(variable) => self.declare(&variable.name, Sort::Variable),
            MemberKind::Move(rule) => self.declare(&rule.name, if rule.is_event { Sort::Event } else { Sort::Move }),
            MemberKind::Random { name, .. } => self.declare(name, Sort::Coin),
            MemberKind::Rule { player: ast::Expr { kind: K::Name(text), span, .. }, .. }
                if !self.players.contains(text) =>
            {
                self.bind(&[&ast::Name { text: text.clone(), span: *span }], &[member.span.after(*span)]);
            }
            MemberKind::Tree(tree) => {
                let branches = tree.nodes.iter().flat_map(|node| node.branches.iter().flatten());
                self.first_mentions(branches.map(|branch| &branch.name), Sort::Move);
                self.first_mentions(tree.nodes.iter().flat_map(|node| &node.propositions), Sort::Proposition);
            }
            MemberKind::Matrix(matrix) => {
                self.first_mentions(matrix.columns.iter().chain(matrix.rows.iter().map(|row| &row.name)), Sort::Move);
            }
            _ => {}
        }
        visit::walk_member(self, member);
    }

    fn definition(&mut self, definition: &ast::Definition) {
        let sort = match &definition.kind {
            DefinitionKind::Def(_) => Sort::Definition,
            DefinitionKind::Type(_) => Sort::Type,
            DefinitionKind::Enum(_) => Sort::Enumeration,
            DefinitionKind::Record => Sort::Record,
            DefinitionKind::Proc(_) => Sort::Procedure,
            DefinitionKind::Program(_) => Sort::Program,
            DefinitionKind::Strategy { .. } | DefinitionKind::Automaton { .. } => Sort::Strategy,
        };
        self.declare(&definition.name, sort);
        if let DefinitionKind::Enum(members) = &definition.kind {
            let owner = Some(self.latest());
            members.iter().for_each(|it| self.add(it, Sort::Member, it.span, self.scope.clone()).owner = owner);
        }
        visit::walk_definition(self, definition);
    }

    /// The walk reaches parameters just after the name that they belong to has been declared.
    fn parameters(&mut self, parameters: &[ast::Parameter]) {
        let owner = self.latest();
        for parameter in parameters {
            let (sort, scope) = match self.outline.symbols[owner].sort {
                Sort::Game | Sort::Model => (Sort::Parameter, SymbolScope::Game(owner)),
                Sort::Record => (Sort::Field, SymbolScope::Field),
                _ => (Sort::Parameter, SymbolScope::Local(self.declaration.0.after(parameter.span).bytes())),
            };
            for name in parameter.pattern.names() {
                self.add(name, sort, parameter.span, scope.clone()).owner = Some(owner);
            }
            visit::walk_parameter(self, parameter);
        }
    }

    fn statement(&mut self, statement: &ast::Statement, block: &ast::Block) {
        if let StatementKind::Call { callee, arguments } = &statement.kind {
            self.label(callee, arguments);
        }
        visit::walk_statement(self, statement, block);
        if let StatementKind::Var(_) = statement.kind {
            let variable = self.latest();
            self.outline.symbols[variable].extent = statement.span.bytes();
        }
    }

    fn expr(&mut self, expr: &ast::Expr) {
        if let K::Call(callee, arguments) = &expr.kind {
            self.label(callee, arguments);
        }
        visit::walk_expr(self, expr);
    }

    fn program(&mut self, program: &ast::Expr) {
        self.mark_steps(program);
        self.expr(program);
    }

    fn bind(&mut self, names: &[&ast::Name], regions: &[Span]) {
        for region in regions {
            for name in names {
                self.add(name, Sort::Local, name.span, SymbolScope::Local(region.bytes()));
            }
        }
    }
}

impl Gatherer<'_> {
    fn add(&mut self, name: &ast::Name, sort: Sort, extent: Span, scope: SymbolScope) -> &mut Symbol {
        let owner = if let SymbolScope::Game(game) = scope { Some(game) } else { None };
        let place = name.span.bytes();
        let extent = extent.bytes();
        self.outline.symbols.push_mut(Symbol { name: name.text.clone(), sort, place, extent, doc: None, owner, scope })
    }

    /// The index of the symbol that was added last.
    fn latest(&self) -> usize {
        self.outline.symbols.len() - 1
    }

    /// Adds a name that the item or member being visited declares.
    fn declare(&mut self, name: &ast::Name, sort: Sort) {
        let (extent, doc) = self.declaration.clone();
        self.add(name, sort, extent, self.scope.clone()).doc = doc;
    }

    /// In a tree or matrix, a name is declared where it is first written.
    fn first_mentions<'n>(&mut self, names: impl Iterator<Item = &'n ast::Name>, sort: Sort) {
        let mut names = names.collect::<Vec<_>>();
        let mut seen = FxHashSet::default();
        names.sort_by_key(|name| name.span);
        for name in names {
            self.outline.steps.extend(sort.is_step().then_some(name.span.bytes().start));
            if seen.insert(&name.text) {
                self.add(name, sort, name.span, self.scope.clone());
            }
        }
    }

    fn label(&mut self, callee: &ast::Expr, arguments: &[ast::Argument]) {
        let names = arguments.iter().filter_map(|argument| argument.name.as_ref());
        self.outline.labels.extend(names.map(|name| (name.span.bytes().start, callee.span.bytes().end)));
    }

    /// Notes the names that this program may turn out to be, each of which would be a move.
    fn mark_steps(&mut self, program: &ast::Expr) {
        match &program.kind {
            K::Name(_) => self.outline.steps.push(program.span.bytes().start),
            K::Call(inner, _) | K::Let { body: inner, .. } => self.mark_steps(inner),
            K::If { arms, otherwise } => {
                arms.iter().map(|(_, arm)| arm).chain([&**otherwise]).for_each(|arm| self.mark_steps(arm));
            }
            _ => {}
        }
    }
}

fn players(game: &ast::Game) -> FxHashSet<Arc<str>> {
    let groups =
        game.members.iter().flat_map(|it| if let MemberKind::Players(all) = &it.kind { &all[..] } else { &[] });
    groups.map(|group| group.name.text.clone()).collect()
}
