//! Carries over to the words what only the syntax tree knows: where statements start, and how expressions nest.

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, DefinitionKind, ExprKind as K, ItemKind, MemberKind, StatementKind};
use ludex_grammar::token::{Bracket, Kind};

use crate::frames::Shape;
use crate::words::{Role, Word};

/// An expression that may run over several lines, without the parentheses around it.
pub(crate) struct Construct {
    pub shape: Shape,
    pub first: usize,
    pub last: usize,
}

struct Marker<'w, 'a> {
    words: &'w mut [Word<'a>],
    constructs: Vec<Construct>,
}

pub(crate) fn mark(file: &ast::File, words: &mut [Word]) -> Vec<Construct> {
    let mut marker = Marker { words, constructs: Vec::new() };
    file.items.iter().for_each(|item| marker.item(item));
    marker.constructs
}

impl Marker<'_, '_> {
    fn first(&self, span: Span) -> usize {
        self.words.partition_point(|word| word.offset < span.start)
    }

    fn last(&self, span: Span) -> usize {
        self.words.partition_point(|word| word.offset < span.end) - 1
    }

    fn start(&mut self, span: Span, role: Role) {
        self.words[self.first(span)].role = role;
    }

    fn item(&mut self, item: &ast::Item) {
        self.start(item.span, Role::Statement);
        match &item.kind {
            ItemKind::Definition(definition) => self.definition(definition),
            ItemKind::Game(game) => {
                self.parameters(&game.parameters);
                game.members.iter().for_each(|member| self.member(member));
            }
            ItemKind::Let(_, expr) | ItemKind::Use(expr) | ItemKind::Play(expr) | ItemKind::Assert(expr) => {
                self.expr(expr);
            }
            ItemKind::Print(all) | ItemKind::Assume(all) => self.exprs(all),
            ItemKind::ImportModule(_) | ItemKind::ImportFile(_) | ItemKind::Atoms(_) => {}
        }
    }

    fn definition(&mut self, definition: &ast::Definition) {
        self.parameters(definition.parameters.as_deref().unwrap_or_default());
        match &definition.kind {
            DefinitionKind::Def(body) | DefinitionKind::Type(body) | DefinitionKind::Program(body) => self.expr(body),
            DefinitionKind::Enum(members) => members.iter().for_each(|member| self.start(member.span, Role::Member)),
            DefinitionKind::Record => {}
            DefinitionKind::Proc(body) => self.block(body),
            DefinitionKind::Strategy { player, body } => self.exprs([player, body]),
        }
    }

    fn parameters(&mut self, parameters: &[ast::Parameter]) {
        self.exprs(parameters.iter().flat_map(|parameter| parameter.domain.iter().chain(&parameter.default)));
    }

    fn member(&mut self, member: &ast::Member) {
        self.start(member.span, Role::Statement);
        match &member.kind {
            MemberKind::Definition(definition) => self.definition(definition),
            MemberKind::Players(groups) => self.exprs(groups.iter().flat_map(|group| &group.count)),
            MemberKind::Var(variable) => self.exprs([&variable.domain].into_iter().chain(&variable.initial)),
            MemberKind::Move(rule) => {
                self.parameters(&rule.parameters);
                self.exprs([&rule.by, &rule.guard, &rule.weight].into_iter().flatten());
                rule.body.iter().for_each(|body| self.block(body));
            }
            MemberKind::Resolve(body) => self.block(body),
            MemberKind::Rule { player, body, .. } => self.exprs([player, body]),
            MemberKind::Turns(body)
            | MemberKind::EndWhen(body)
            | MemberKind::WorldsWhen(body)
            | MemberKind::Actual(body) => self.expr(body),
            MemberKind::Random { parameters, bias, .. } => {
                self.parameters(parameters);
                self.expr(bias);
            }
            MemberKind::Prefers { player, chains } => self.exprs([player].into_iter().chain(chains.iter().flatten())),
            MemberKind::Tree(tree) => {
                self.exprs(tree.nodes.iter().map(|node| &node.head));
                for branch in tree.nodes.iter().flat_map(|node| node.branches.iter().flatten()) {
                    self.start(branch.name.span, Role::Statement);
                    self.exprs(branch.weight.as_deref());
                }
            }
            MemberKind::Matrix(matrix) => {
                for row in &matrix.rows {
                    self.start(row.span, Role::Row);
                    self.exprs(&row.cells);
                }
            }
        }
    }

    fn block(&mut self, block: &ast::Block) {
        for statement in &block.statements {
            self.start(statement.span, Role::Statement);
            match &statement.kind {
                StatementKind::Assign { place, value, .. } => self.exprs([place, value]),
                StatementKind::Call { callee, arguments } => {
                    self.exprs([callee].into_iter().chain(arguments.iter().map(|argument| &argument.value)));
                }
                StatementKind::Let(_, value) | StatementKind::Require(value) => self.expr(value),
                StatementKind::Var(variable) => self.exprs([&variable.domain].into_iter().chain(&variable.initial)),
                StatementKind::If { arms, otherwise } => {
                    self.exprs(arms.iter().map(|(condition, _)| condition));
                    arms.iter().map(|(_, body)| body).chain(otherwise).for_each(|body| self.block(body));
                }
                StatementKind::For { domain: head, body, .. } | StatementKind::While { condition: head, body } => {
                    self.expr(head);
                    self.block(body);
                }
                StatementKind::Reveal { value, to } => self.exprs([value].into_iter().chain(to)),
            }
        }
    }

    fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e ast::Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &ast::Expr) {
        match &expr.kind {
            K::Diamond(program, _) | K::Box(program, _) => {
                self.words[self.first(program.span) - 1].role = Role::OpensModality;
                self.words[self.last(program.span) + 1].role = Role::ClosesModality;
            }
            K::Star(inner) => self.words[self.last(inner.span) + 1].role = Role::Postfix,
            K::And(_) | K::Or(_) | K::Implies(_) | K::Iff(..) | K::Arithmetic(..) => self.infix(expr, Shape::Chain),
            K::Sequence(_) | K::Choice(_) | K::Intersection(_) => self.infix(expr, Shape::Chain),
            K::Compare(..) => self.infix(expr, Shape::Hanging),
            K::If { .. } => self.prefix(expr, Shape::Conditional),
            K::Let { .. } => self.prefix(expr, Shape::Let),
            K::Quantified(..) | K::FixedPoint(..) | K::Choose(..) | K::While(..) => self.prefix(expr, Shape::Hanging),
            _ => {}
        }
        expr.for_each_child(&mut |child| self.expr(child));
    }

    fn infix(&mut self, expr: &ast::Expr, shape: Shape) {
        let (first, last) = outer_children(expr);
        // A chain takes in one that stands in parentheses at its start or end, whose operators lie deeper.
        let depth = self.words[self.last(first) + 1].depth.min(self.words[self.first(last) - 1].depth);
        self.add(shape, self.first(first), self.last(last), depth);
    }

    fn prefix(&mut self, expr: &ast::Expr, shape: Shape) {
        let mut first = self.first(expr.span);
        while self.words[first].kind == Kind::Open(Bracket::Round) {
            first += 1;
        }
        self.add(shape, first, self.last(outer_children(expr).1), self.words[first].depth);
    }

    fn add(&mut self, shape: Shape, mut first: usize, mut last: usize, depth: usize) {
        while self.words[first].depth > depth {
            first -= 1;
        }
        while self.words[last].depth > depth {
            last += 1;
        }
        self.constructs.push(Construct { shape, first, last });
    }
}

/// The places of the first and the last expression inside this one.
fn outer_children(expr: &ast::Expr) -> (Span, Span) {
    let (mut first, mut last) = (None, expr.span);
    expr.for_each_child(&mut |child| {
        first.get_or_insert(child.span);
        last = child.span;
    });
    (first.unwrap_or(expr.span), last)
}
