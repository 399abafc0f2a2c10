//! Carries over to the words what only the syntax tree knows: where statements start, and how expressions nest.

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, DefinitionKind, ExprKind as K, MemberKind};
use ludex_grammar::token::{Bracket, Kind};
use ludex_grammar::visit::{self, Visitor};

use crate::frames::FrameKind;
use crate::words::{Word, WordRole};

/// An expression that may run over several lines, without the parentheses around it.
pub(crate) struct Construct {
    pub kind: FrameKind,
    pub first: usize,
    pub last: usize,
}

struct WordMarker<'w, 'a> {
    words: &'w mut [Word<'a>],
    constructs: Vec<Construct>,
}

pub(crate) fn mark(file: &ast::File, words: &mut [Word]) -> Vec<Construct> {
    let mut marker = WordMarker { words, constructs: Vec::new() };
    file.items.iter().for_each(|item| marker.item(item));
    marker.constructs
}

impl Visitor for WordMarker<'_, '_> {
    fn item(&mut self, item: &ast::Item) {
        self.start(item.span, WordRole::Statement);
        visit::walk_item(self, item);
    }

    fn member(&mut self, member: &ast::Member) {
        self.start(member.span, WordRole::Statement);
        match &member.kind {
            MemberKind::Tree(tree) => {
                let branches = tree.nodes.iter().flat_map(|node| node.branches.iter().flatten());
                branches.for_each(|branch| self.start(branch.name.span, WordRole::Statement));
            }
            MemberKind::Matrix(matrix) => matrix.rows.iter().for_each(|row| self.start(row.span, WordRole::Row)),
            _ => {}
        }
        visit::walk_member(self, member);
    }

    fn definition(&mut self, definition: &ast::Definition) {
        match &definition.kind {
            DefinitionKind::Enum(members) => members.iter().for_each(|it| self.start(it.span, WordRole::Member)),
            DefinitionKind::Automaton { parts, .. } => {
                parts.iter().for_each(|part| self.start(part.span, WordRole::Statement));
            }
            _ => {}
        }
        visit::walk_definition(self, definition);
    }

    fn statement(&mut self, statement: &ast::Statement, block: &ast::Block) {
        self.start(statement.span, WordRole::Statement);
        visit::walk_statement(self, statement, block);
    }

    fn expr(&mut self, expr: &ast::Expr) {
        match &expr.kind {
            K::Diamond(program, _) | K::Box(program, _) => {
                self.words[self.first(program.span) - 1].role = WordRole::OpensModality;
                self.words[self.last(program.span) + 1].role = WordRole::ClosesModality;
            }
            K::Star(inner) => self.words[self.last(inner.span) + 1].role = WordRole::Postfix,
            K::And(_) | K::Or(_) | K::Implies(_) | K::Iff(..) | K::Arithmetic(..) => self.infix(expr, FrameKind::Chain),
            K::Sequence(_) | K::Choice(_) | K::Intersection(_) => self.infix(expr, FrameKind::Chain),
            K::Compare(..) => self.infix(expr, FrameKind::Hanging),
            K::If { .. } => self.prefix(expr, FrameKind::Conditional),
            K::Let { .. } => self.prefix(expr, FrameKind::Let),
            K::Quantified(..) | K::FixedPoint(..) | K::Choose(..) | K::While(..) => {
                self.prefix(expr, FrameKind::Hanging)
            }
            _ => {}
        }
        visit::walk_expr(self, expr);
    }
}

impl WordMarker<'_, '_> {
    fn first(&self, span: Span) -> usize {
        self.words.partition_point(|word| word.offset < span.start)
    }

    fn last(&self, span: Span) -> usize {
        self.words.partition_point(|word| word.offset < span.end) - 1
    }

    fn start(&mut self, span: Span, role: WordRole) {
        self.words[self.first(span)].role = role;
    }

    fn infix(&mut self, expr: &ast::Expr, kind: FrameKind) {
        let (first, last) = outer_children(expr);
        // The parser flattens `(a and b) and c` into one chain. Its own operators are the ones in the fewest brackets.
        let depth = self.words[self.last(first) + 1].depth.min(self.words[self.first(last) - 1].depth);
        self.add(kind, self.first(first), self.last(last), depth);
    }

    fn prefix(&mut self, expr: &ast::Expr, kind: FrameKind) {
        let mut first = self.first(expr.span);
        while self.words[first].kind == Kind::Open(Bracket::Round) {
            first += 1;
        }
        self.add(kind, first, self.last(outer_children(expr).1), self.words[first].depth);
    }

    fn add(&mut self, kind: FrameKind, mut first: usize, mut last: usize, depth: usize) {
        while self.words[first].depth > depth {
            first -= 1;
        }
        while self.words[last].depth > depth {
            last += 1;
        }
        self.constructs.push(Construct { kind, first, last });
    }
}

/// The spans of the first and the last expression inside this one.
fn outer_children(expr: &ast::Expr) -> (Span, Span) {
    let (mut first, mut last) = (None, expr.span);
    expr.for_each_child(&mut |child| {
        first.get_or_insert(child.span);
        last = child.span;
    });
    (first.unwrap_or(expr.span), last)
}
