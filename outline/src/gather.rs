//! Walks the syntax tree, and enters each name that it binds in the outline.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, DefinitionKind, ExprKind as K, ItemKind, MemberKind, StatementKind};

use crate::outline::{Home, Outline, Reach, Sort, Symbol};

struct Gatherer<'o> {
    outline: &'o mut Outline,
    /// How far a declaration that is made here reaches.
    reach: Reach,
}

type Doc = Option<Arc<str>>;

pub(crate) fn file(outline: &mut Outline, tree: &ast::File) {
    let mut gatherer = Gatherer { outline, reach: Reach::File };
    tree.items.iter().for_each(|item| gatherer.item(item));
}

fn names(pattern: &ast::Pattern) -> Vec<&ast::Name> {
    match pattern {
        ast::Pattern::Name(name) => vec![name],
        ast::Pattern::Wildcard(_) => Vec::new(),
        ast::Pattern::Tuple(parts, _) => parts.iter().flat_map(names).collect(),
    }
}

/// From the end of one span to the end of another.
fn after(first: Span, last: Span) -> Range<usize> {
    first.bytes().end..last.bytes().end
}

impl Gatherer<'_> {
    /// Returns the symbol's number.
    fn declare(&mut self, name: &ast::Name, sort: Sort, extent: Span, doc: &Doc) -> usize {
        let (place, extent, reach) = (name.span.bytes(), extent.bytes(), self.reach.clone());
        let owner = if let Reach::Game(game) = reach { Some(game) } else { None };
        self.outline.symbols.push(Symbol {
            name: name.text.clone(),
            sort,
            place,
            extent,
            doc: doc.clone(),
            owner,
            reach,
        });
        self.outline.symbols.len() - 1
    }

    fn part(&mut self, name: &ast::Name, sort: Sort, extent: Span, reach: Reach, owner: Option<usize>) {
        let number = self.declare(name, sort, extent, &None);
        (self.outline.symbols[number].reach, self.outline.symbols[number].owner) = (reach, owner);
    }

    fn bind(&mut self, pattern: &ast::Pattern, reach: Range<usize>) {
        for name in names(pattern) {
            self.part(name, Sort::Local, name.span, Reach::Local(reach.clone()), None);
        }
    }

    fn parameters(&mut self, parameters: &[ast::Parameter], owner: usize, whole: Span) {
        for parameter in parameters {
            let (sort, reach) = match self.outline.symbols[owner].sort {
                Sort::Game | Sort::Model => (Sort::Parameter, Reach::Game(owner)),
                Sort::Record => (Sort::Field, Reach::Field),
                _ => (Sort::Parameter, Reach::Local(after(parameter.span, whole))),
            };
            for name in names(&parameter.pattern) {
                self.part(name, sort, parameter.span, reach.clone(), Some(owner));
            }
            self.exprs(parameter.domain.iter().chain(&parameter.default));
        }
    }

    fn item(&mut self, item: &ast::Item) {
        self.outline.items.push((item.span.bytes(), matches!(item.kind, ItemKind::Use(_))));
        match &item.kind {
            ItemKind::Definition(definition) => self.definition(definition, item.span, &item.doc),
            ItemKind::Game(game) => {
                let sort = if game.is_model { Sort::Model } else { Sort::Game };
                let number = self.declare(&game.name, sort, item.span, &item.doc);
                self.parameters(&game.parameters, number, item.span);
                self.reach = Reach::Game(number);
                game.members.iter().for_each(|member| self.member(member, game));
                self.reach = Reach::File;
            }
            ItemKind::ImportModule(name) => {
                self.outline.imports.push((Home::Module(name.text.to_string()), name.span.bytes()));
            }
            ItemKind::ImportFile(path) => {
                let folder = if let Home::File(own) = &self.outline.home { own.parent() } else { None };
                let home = Home::File(folder.unwrap_or(Path::new("")).join(&*path.text));
                self.outline.imports.push((home, path.span.bytes()));
            }
            ItemKind::Let(pattern, value) => {
                for name in names(pattern) {
                    self.declare(name, Sort::Constant, item.span, &item.doc);
                }
                self.expr(value);
            }
            ItemKind::Atoms(letters) => {
                for name in letters {
                    self.declare(name, Sort::Proposition, item.span, &item.doc);
                }
            }
            ItemKind::Play(program) => self.program(program),
            ItemKind::Use(expr) | ItemKind::Assert(expr) => self.expr(expr),
            ItemKind::Print(all) | ItemKind::Assume(all) => self.exprs(all),
        }
    }

    fn definition(&mut self, definition: &ast::Definition, whole: Span, doc: &Doc) {
        let sort = match &definition.kind {
            DefinitionKind::Def(_) => Sort::Definition,
            DefinitionKind::Type(_) => Sort::Type,
            DefinitionKind::Enum(_) => Sort::Enumeration,
            DefinitionKind::Record => Sort::Record,
            DefinitionKind::Proc(_) => Sort::Procedure,
            DefinitionKind::Program(_) => Sort::Program,
            DefinitionKind::Strategy { .. } => Sort::Strategy,
        };
        let number = self.declare(&definition.name, sort, whole, doc);
        self.parameters(definition.parameters.as_deref().unwrap_or_default(), number, whole);
        match &definition.kind {
            DefinitionKind::Def(body) | DefinitionKind::Type(body) => self.expr(body),
            DefinitionKind::Enum(members) => {
                members.iter().for_each(|it| self.part(it, Sort::Member, it.span, self.reach.clone(), Some(number)));
            }
            DefinitionKind::Record => {}
            DefinitionKind::Proc(body) => self.block(body),
            DefinitionKind::Program(body) => self.program(body),
            DefinitionKind::Strategy { player, body } => {
                self.expr(player);
                self.program(body);
            }
        }
    }

    fn member(&mut self, member: &ast::Member, game: &ast::Game) {
        let (whole, doc) = (member.span, &member.doc);
        match &member.kind {
            MemberKind::Definition(definition) => self.definition(definition, whole, doc),
            MemberKind::Players(groups) => {
                for group in groups {
                    self.declare(&group.name, Sort::Player, whole, doc);
                    self.exprs(&group.count);
                }
            }
            MemberKind::Var(variable) => {
                self.declare(&variable.name, Sort::Variable, whole, doc);
                self.exprs([&variable.domain].into_iter().chain(&variable.initial));
            }
            MemberKind::Move(rule) => {
                let number = self.declare(&rule.name, if rule.is_event { Sort::Event } else { Sort::Move }, whole, doc);
                self.parameters(&rule.parameters, number, whole);
                self.exprs([&rule.by, &rule.guard, &rule.weight].into_iter().flatten());
                rule.body.iter().for_each(|body| self.block(body));
            }
            MemberKind::Resolve(body) => self.block(body),
            MemberKind::Rule { player, body, .. } => {
                if let K::Name(text) = &player.kind
                    && !has_player(game, text)
                {
                    let name = ast::Name { text: text.clone(), span: player.span };
                    self.bind(&ast::Pattern::Name(name), after(player.span, whole));
                }
                self.expr(body);
            }
            MemberKind::Turns(body)
            | MemberKind::EndWhen(body)
            | MemberKind::WorldsWhen(body)
            | MemberKind::Actual(body) => self.expr(body),
            MemberKind::Random { name, parameters, bias } => {
                let number = self.declare(name, Sort::Coin, whole, doc);
                self.parameters(parameters, number, whole);
                self.expr(bias);
            }
            MemberKind::Prefers { chains, .. } => self.exprs(chains.iter().flatten()),
            MemberKind::Tree(tree) => {
                let branches = || tree.nodes.iter().flat_map(|node| node.branches.iter().flatten());
                self.first_mentions(branches().map(|branch| &branch.name), Sort::Move);
                self.first_mentions(tree.nodes.iter().flat_map(|node| &node.propositions), Sort::Proposition);
                self.exprs(tree.nodes.iter().map(|node| &node.head));
                self.exprs(branches().filter_map(|branch| branch.weight.as_deref()));
            }
            MemberKind::Matrix(matrix) => {
                self.first_mentions(matrix.columns.iter().chain(matrix.rows.iter().map(|row| &row.name)), Sort::Move);
                self.exprs(matrix.rows.iter().flat_map(|row| &row.cells));
            }
        }
    }

    /// In a tree or matrix, a name is declared where it is first written.
    fn first_mentions<'n>(&mut self, names: impl Iterator<Item = &'n ast::Name>, sort: Sort) {
        let (mut names, mut seen) = (names.collect::<Vec<_>>(), HashSet::new());
        names.sort_by_key(|name| name.span);
        for name in names {
            self.outline.steps.extend(sort.is_step().then_some(name.span.bytes().start));
            if seen.insert(&name.text) {
                self.declare(name, sort, name.span, &None);
            }
        }
    }

    fn block(&mut self, block: &ast::Block) {
        for statement in &block.statements {
            let rest = after(statement.span, block.span);
            match &statement.kind {
                StatementKind::Assign { place, value, .. } => self.exprs([place, value]),
                StatementKind::Call { callee, arguments } => {
                    self.label(callee, arguments);
                    self.exprs(arguments.iter().map(|argument| &argument.value));
                }
                StatementKind::Let(pattern, value) => {
                    self.bind(pattern, rest);
                    self.expr(value);
                }
                StatementKind::Var(variable) => {
                    self.part(&variable.name, Sort::Local, statement.span, Reach::Local(rest), None);
                    self.exprs([&variable.domain].into_iter().chain(&variable.initial));
                }
                StatementKind::If { arms, otherwise } => {
                    self.exprs(arms.iter().map(|(condition, _)| condition));
                    arms.iter().map(|(_, body)| body).chain(otherwise).for_each(|body| self.block(body));
                }
                StatementKind::For { pattern, domain, body } => {
                    self.bind(pattern, body.span.bytes());
                    self.expr(domain);
                    self.block(body);
                }
                StatementKind::While { condition, body } => {
                    self.expr(condition);
                    self.block(body);
                }
                StatementKind::Reveal { value, to } => self.exprs([value].into_iter().chain(to)),
                StatementKind::Require(condition) => self.expr(condition),
            }
        }
    }

    fn label(&mut self, callee: &ast::Expr, arguments: &[ast::Argument]) {
        let names = arguments.iter().filter_map(|argument| argument.name.as_ref());
        self.outline.labels.extend(names.map(|name| (name.span.bytes().start, callee.span.bytes().end)));
    }

    fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e ast::Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn program(&mut self, program: &ast::Expr) {
        self.step(program);
        self.expr(program);
    }

    fn step(&mut self, program: &ast::Expr) {
        match &program.kind {
            K::Name(_) => self.outline.steps.push(program.span.bytes().start),
            K::Call(inner, _) | K::Let { body: inner, .. } => self.step(inner),
            K::If { arms, otherwise } => {
                arms.iter().map(|(_, arm)| arm).chain([&**otherwise]).for_each(|arm| self.step(arm));
            }
            _ => {}
        }
    }

    fn expr(&mut self, expr: &ast::Expr) {
        match &expr.kind {
            K::Comprehension(element, clauses) => {
                for clause in clauses {
                    if let ast::Clause::For(pattern, domain) = clause {
                        self.bind(pattern, after(domain.span, expr.span));
                        self.bind(pattern, element.span.bytes());
                    }
                }
            }
            K::Let { pattern, body, .. } | K::Function(pattern, body) => self.bind(pattern, body.span.bytes()),
            K::Quantified(_, bindings, body) | K::Choose(bindings, body) => {
                bindings.iter().for_each(|binding| self.bind(&binding.pattern, after(binding.domain.span, body.span)));
            }
            K::FixedPoint(_, name, body) => self.bind(&ast::Pattern::Name(name.clone()), body.span.bytes()),
            K::Call(callee, arguments) => self.label(callee, arguments),
            _ => {}
        }
        match &expr.kind {
            K::Diamond(step, _) | K::Box(step, _) | K::While(_, step) | K::Choose(_, step) => self.step(step),
            K::Star(step) | K::Converse(step) => self.step(step),
            K::Sequence(steps) | K::Choice(steps) | K::Intersection(steps) => steps.iter().for_each(|it| self.step(it)),
            _ => {}
        }
        expr.for_each_child(&mut |child| self.expr(child));
    }
}

fn has_player(game: &ast::Game, name: &str) -> bool {
    game.members.iter().any(|member| match &member.kind {
        MemberKind::Players(groups) => groups.iter().any(|group| *group.name.text == *name),
        _ => false,
    })
}
