//! Finds the names that a piece of syntax takes from outside, without knowing any types.

use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, Span};
use ludex_grammar::ast::{self, DefinitionKind, ExprKind, MemberKind, StatementKind};
use ludex_ir::with_stack;

use super::{Scope, defined_twice, pattern_names};

#[derive(Default)]
pub(crate) struct Mentions {
    pub free: Vec<ast::Name>,
    /// The names after `std.`.
    standard: Vec<ast::Name>,
    bound: Vec<Arc<str>>,
    /// The names that were bound anywhere inside, as candidates for a near miss.
    seen: Vec<Arc<str>>,
    repeated: Vec<Diagnostic>,
}

impl Mentions {
    pub fn of(gather: impl FnOnce(&mut Mentions)) -> Mentions {
        let mut mentions = Mentions::default();
        gather(&mut mentions);
        mentions
    }

    /// An error for each name that the scope lacks, or that one pattern or list of parameters repeats.
    pub fn errors(self, scope: &Scope) -> Vec<Diagnostic> {
        /// Looking for a near miss reads every name, so a file full of errors would take quadratic time.
        const MAX_UNKNOWN: usize = 20;
        let free = self.free.iter().filter(|name| scope.find(&name.text).is_none());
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

    pub fn bind(&mut self, pattern: &ast::Pattern) {
        let names = pattern_names(pattern);
        self.require_distinct(&names);
        self.bound.extend(names.iter().map(|name| name.text.clone()));
    }

    fn require_distinct(&mut self, names: &[&ast::Name]) {
        let mut sorted: Vec<(&str, Span)> = names.iter().map(|name| (&*name.text, name.span)).collect();
        sorted.sort_unstable();
        let repeats = sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        self.repeated.extend(repeats.map(|pair| defined_twice(pair[0].0, pair[1].1, pair[0].1)));
    }

    pub fn parameters(&mut self, parameters: &[ast::Parameter]) {
        let names: Vec<_> = parameters.iter().flat_map(|parameter| pattern_names(&parameter.pattern)).collect();
        self.require_distinct(&names);
        for parameter in parameters {
            self.exprs(parameter.domain.iter().chain(&parameter.default));
            self.bind(&parameter.pattern);
        }
    }

    fn exprs<'a>(&mut self, exprs: impl IntoIterator<Item = &'a ast::Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    pub fn expr(&mut self, expr: &ast::Expr) {
        self.scoped(|this| match &expr.kind {
            ExprKind::Name(name) if this.bound.iter().rev().any(|bound| bound == name) => {}
            ExprKind::Name(name) => this.free.push(ast::Name { text: name.clone(), span: expr.span }),
            ExprKind::Field(base, name) if this.is_free(base, "std") => this.standard.push(name.clone()),
            // These arguments are read among the names of another game.
            ExprKind::Call(callee, arguments) if this.is_free(callee, "evaluation") && arguments.len() == 2 => {
                this.expr(&arguments[0].value);
            }
            ExprKind::Call(callee, arguments) if this.is_free(callee, "choice") && arguments.len() == 3 => {
                this.exprs(arguments[1..].iter().map(|argument| &argument.value));
            }
            ExprKind::Comprehension(element, clauses) => {
                for clause in clauses {
                    match clause {
                        ast::Clause::For(pattern, domain) => this.binding(pattern, domain),
                        ast::Clause::If(condition) => this.expr(condition),
                    }
                }
                this.expr(element);
            }
            ExprKind::Let { pattern, value, body } => {
                this.binding(pattern, value);
                this.expr(body);
            }
            ExprKind::Quantified(_, bindings, body) | ExprKind::Choose(bindings, body) => {
                bindings.iter().for_each(|binding| this.binding(&binding.pattern, &binding.domain));
                this.expr(body);
            }
            ExprKind::Function(pattern, body) => {
                this.bind(pattern);
                this.expr(body);
            }
            ExprKind::FixedPoint(_, variable, body) => {
                this.bound.push(variable.text.clone());
                this.expr(body);
            }
            _ => expr.for_each_child(&mut |child| this.expr(child)),
        });
    }

    fn binding(&mut self, pattern: &ast::Pattern, value: &ast::Expr) {
        self.expr(value);
        self.bind(pattern);
    }

    fn block(&mut self, block: &ast::Block) {
        self.scoped(|this| block.statements.iter().for_each(|statement| this.statement(statement)));
    }

    fn statement(&mut self, statement: &ast::Statement) {
        match &statement.kind {
            StatementKind::Assign { place, value, .. } => self.exprs([place, value]),
            StatementKind::Call { callee, arguments } => {
                self.exprs([callee].into_iter().chain(arguments.iter().map(|argument| &argument.value)));
            }
            StatementKind::Let(pattern, value) => self.binding(pattern, value),
            StatementKind::Var(variable) => {
                self.exprs([&variable.domain].into_iter().chain(&variable.initial));
                self.bound.push(variable.name.text.clone());
            }
            StatementKind::If { arms, otherwise } => {
                self.exprs(arms.iter().map(|(condition, _)| condition));
                arms.iter().map(|(_, block)| block).chain(otherwise).for_each(|block| self.block(block));
            }
            StatementKind::For { pattern, domain, body } => self.scoped(|this| {
                this.binding(pattern, domain);
                this.block(body);
            }),
            StatementKind::While { condition, body } => {
                self.expr(condition);
                self.block(body);
            }
            StatementKind::Reveal { value, to } => self.exprs([value].into_iter().chain(to)),
            StatementKind::Require(condition) => self.expr(condition),
        }
    }

    pub fn definition(&mut self, definition: &ast::Definition) {
        let parameters = definition.parameters.as_deref().unwrap_or_default();
        self.scoped(|this| {
            this.parameters(parameters);
            match &definition.kind {
                DefinitionKind::Def(body) | DefinitionKind::Type(body) | DefinitionKind::Program(body) => {
                    this.expr(body)
                }
                DefinitionKind::Proc(block) => this.block(block),
                DefinitionKind::Strategy { player, body } => this.exprs([player, body]),
                DefinitionKind::Enum(_) | DefinitionKind::Record => {}
            }
        });
    }

    pub fn member(&mut self, member: &ast::Member) {
        self.scoped(|this| match &member.kind {
            MemberKind::Definition(definition) => this.definition(definition),
            MemberKind::Players(groups) => this.exprs(groups.iter().flat_map(|group| &group.count)),
            MemberKind::Var(variable) => this.exprs([&variable.domain].into_iter().chain(&variable.initial)),
            MemberKind::Move(rule) => {
                this.parameters(&rule.parameters);
                this.exprs([&rule.by, &rule.guard, &rule.weight].into_iter().flatten());
                rule.body.iter().for_each(|body| this.block(body));
            }
            MemberKind::Resolve(block) => this.block(block),
            MemberKind::Rule { player, body, .. } => {
                match &player.kind {
                    ExprKind::Name(name) => this.bound.push(name.clone()),
                    _ => this.expr(player),
                }
                this.expr(body);
            }
            MemberKind::Turns(body)
            | MemberKind::EndWhen(body)
            | MemberKind::WorldsWhen(body)
            | MemberKind::Actual(body) => this.expr(body),
            MemberKind::Random { parameters, bias, .. } => {
                this.parameters(parameters);
                this.expr(bias);
            }
            MemberKind::Prefers { player, chains } => this.exprs([player].into_iter().chain(chains.iter().flatten())),
            MemberKind::Tree(tree) => {
                this.bound.push("chance".into());
                for node in &tree.nodes {
                    let weights = node.branches.iter().flatten().filter_map(|branch| branch.weight.as_deref());
                    this.exprs([&node.head].into_iter().chain(weights));
                }
            }
            MemberKind::Matrix(matrix) => this.exprs(matrix.rows.iter().flat_map(|row| &row.cells)),
        });
    }
}
