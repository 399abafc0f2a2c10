//! Finds the names that a piece of syntax takes from outside, without knowing any types.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::{self, ExprKind, ItemKind, MemberKind, StatementKind};
use ludex_grammar::visit::{self, Visitor};
use ludex_ir::with_stack;

use super::{Scope, defined_twice};

#[derive(Default)]
pub(crate) struct Mentions {
    pub free: Vec<ast::Name>,
    /// The names after `std.`.
    pub standard: Vec<ast::Name>,
    bound: Vec<Arc<str>>,
    /// Every name that was bound inside, as a candidate for "did you mean".
    seen: Vec<Arc<str>>,
    repeated: Vec<Diagnostic>,
    /// The names of what is called with several arguments, each with the place of all but the first.
    calls: Vec<(Arc<str>, Span)>,
}

impl Mentions {
    /// `visit` is the [`Visitor`] method for this kind of syntax.
    pub fn of<T: ?Sized>(syntax: &T, visit: fn(&mut Mentions, &T)) -> Mentions {
        let mut mentions = Mentions::default();
        mentions.scoped(|this| visit(this, syntax));
        mentions
    }

    /// An error for each name that the scope lacks, or that one pattern or list of parameters repeats.
    pub fn errors(self, scope: &Scope) -> Vec<Diagnostic> {
        /// Looking for a near miss reads every name, so a file full of errors would take quadratic time.
        const MAX_UNKNOWN: usize = 20;
        // In `nash(G, leader = A)`, only the checker can tell whether `A` is a name of `G`.
        let may_be_elsewhere = |name: &ast::Name| {
            let mut around =
                self.calls.iter().filter(|(_, later)| later.start <= name.span.start && name.span.end <= later.end);
            around
                .any(|(callee, _)| matches!(scope.find(callee), Some(super::Found::BuiltIn(it)) if it.may_take_game()))
        };
        let free = self.free.iter().filter(|name| scope.find(&name.text).is_none());
        let free = free.take(MAX_UNKNOWN).filter(|name| !may_be_elsewhere(name));
        let hidden = scope.find("std").is_some_and(|found| !matches!(found, super::Found::BuiltIn(_)));
        let standard = self.standard.iter().filter(|name| !hidden && scope.find_standard(&name.text).is_none());
        let unknown =
            free.chain(standard).take(MAX_UNKNOWN).map(|name| scope.unknown(&name.text, name.span, &self.seen));
        unknown.chain(self.repeated).collect()
    }

    fn is_free(&self, expr: &ast::Expr, word: &str) -> bool {
        matches!(&expr.kind, ExprKind::Name(name) if **name == *word && !self.bound.contains(name))
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Mentions)) {
        let outer = self.bound.len();
        with_stack(|| visit(self));
        self.seen.extend(self.bound.drain(outer..));
    }

    fn require_distinct(&mut self, names: &[&ast::Name]) {
        let mut sorted: Vec<(&str, Span)> = names.iter().map(|name| (&*name.text, name.span)).collect();
        sorted.sort_unstable();
        let repeats = sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        self.repeated.extend(repeats.map(|pair| defined_twice(pair[0].0, pair[1].1, pair[0].1)));
    }
}

impl Visitor for Mentions {
    /// A game's members are looked at one by one, once its names are known.
    fn item(&mut self, item: &ast::Item) {
        match &item.kind {
            ItemKind::Game(_) => {}
            // Its body is looked at round by round, since a `use` in it brings in names.
            ItemKind::For(repeated) => {
                self.expr(&repeated.domain);
                self.require_distinct(&repeated.pattern.names());
            }
            ItemKind::Let(pattern, value) => {
                self.expr(value);
                self.bind(&pattern.names(), &[]);
            }
            _ => visit::walk_item(self, item),
        }
    }

    fn member(&mut self, member: &ast::Member) {
        match &member.kind {
            MemberKind::Rule { player: ast::Expr { kind: ExprKind::Name(name), .. }, .. } => {
                self.bound.push(name.clone())
            }
            MemberKind::Tree(_) => self.bound.push("chance".into()),
            _ => {}
        }
        visit::walk_member(self, member);
    }

    fn parameters(&mut self, parameters: &[ast::Parameter]) {
        let names: Vec<_> = parameters.iter().flat_map(|parameter| parameter.pattern.names()).collect();
        self.require_distinct(&names);
        for parameter in parameters {
            visit::walk_parameter(self, parameter);
            self.bind(&parameter.pattern.names(), &[]);
        }
    }

    fn block(&mut self, block: &ast::Block) {
        self.scoped(|this| visit::walk_block(this, block));
    }

    fn statement(&mut self, statement: &ast::Statement, block: &ast::Block) {
        match statement.kind {
            StatementKind::For { .. } => self.scoped(|this| visit::walk_statement(this, statement, block)),
            _ => visit::walk_statement(self, statement, block),
        }
    }

    fn expr(&mut self, expr: &ast::Expr) {
        self.scoped(|this| match &expr.kind {
            ExprKind::Name(name) if this.bound.iter().rev().any(|bound| bound == name) => {}
            ExprKind::Name(name) => this.free.push(ast::Name { text: name.clone(), span: expr.span }),
            ExprKind::Field(base, name) if this.is_free(base, "std") => this.standard.push(name.clone()),
            // The other argument of each of these is read among the names of another game.
            ExprKind::Call(callee, arguments) if this.is_free(callee, "evaluation") && arguments.len() == 2 => {
                this.expr(&arguments[0].value);
            }
            ExprKind::Call(callee, arguments)
                if (this.is_free(callee, "choice") || this.is_free(callee, "par")) && arguments.len() == 3 =>
            {
                arguments[1..].iter().for_each(|game| this.expr(&game.value));
            }
            ExprKind::Call(callee, arguments)
                if let (ExprKind::Name(name), [first, .., last]) = (&callee.kind, &arguments[..]) =>
            {
                this.calls.push((name.clone(), last.value.span.after(first.value.span)));
                visit::walk_expr(this, expr);
            }
            _ => visit::walk_expr(this, expr),
        });
    }

    fn bind(&mut self, names: &[&ast::Name], _regions: &[Span]) {
        self.require_distinct(names);
        self.bound.extend(names.iter().map(|name| name.text.clone()));
    }
}
