//! The parser's actions: they build the syntax tree, flatten chains and cap nesting.

use std::collections::VecDeque;
use std::sync::Arc;

use ludex_diagnostic::{Diagnostic, FileId, MAX_DIGITS, Span};
use rustc_hash::FxHashMap;

use crate::ast::{Argument, Block, Branch, Expr, ExprKind, ItemKind, MAX_NESTING, Name, Operation, Operator, TreeNode};
use crate::ast::{File, Item, Loop, Pattern, Statement, StatementKind, Tree, Visibility};
use crate::literal;
use crate::token::{Goal, Literal, Modifier};

/// What the parser made of the text, which depends on its [`Goal`].
pub(crate) enum ParseOutput {
    File(File),
    Expr(Expr),
}

/// An operator whose chains are kept as one list.
#[derive(Clone, Copy)]
pub(crate) enum ChainOperator {
    And,
    Or,
    Sequence,
    Choice,
    Intersection,
}

pub(crate) struct SyntaxBuilder<'a> {
    file: FileId,
    text: &'a str,
    goal: Goal,
    docs: &'a FxHashMap<u32, Arc<str>>,
    names: FxHashMap<&'a str, Arc<str>>,
    nodes: Vec<TreeNode>,
    is_too_deep: bool,
    pub errors: Vec<Diagnostic>,
}

/// The parser's stack has cells as large as its largest symbol, so large parts travel in boxes.
pub(crate) type Large<T> = Box<T>;

pub(crate) fn unboxed<T>(parts: Vec<Large<T>>) -> Vec<T> {
    parts.into_iter().map(|part| *part).collect()
}

impl<'a> SyntaxBuilder<'a> {
    pub fn new(file: FileId, text: &'a str, goal: Goal, docs: &'a FxHashMap<u32, Arc<str>>) -> SyntaxBuilder<'a> {
        SyntaxBuilder {
            file,
            text,
            goal,
            docs,
            names: FxHashMap::default(),
            nodes: Vec::new(),
            is_too_deep: false,
            errors: Vec::new(),
        }
    }

    /// A span without trailing space. When a rule ends in an optional part that is absent, the parser extends it to the
    /// next token.
    pub fn span(&self, start: u32, end: u32) -> Span {
        let length = self.text[start as usize..end as usize].trim_end().len();
        Span { file: self.file, start, end: start + length as u32 }
    }

    pub fn doc(&self, start: u32) -> Option<Arc<str>> {
        self.docs.get(&start).cloned()
    }

    pub fn name(&mut self, span: Span) -> Name {
        let written = &self.text[span.bytes()];
        Name { text: self.names.entry(written).or_insert_with(|| literal::unquoted(written).into()).clone(), span }
    }

    pub fn literal(&mut self, literal: Literal, span: Span) -> Expr {
        let kind = match literal {
            Literal::Bool(value) => ExprKind::Bool(value),
            Literal::None => ExprKind::None,
            Literal::String => ExprKind::String(self.string(span)),
            Literal::Number => self.number(span),
        };
        Expr::new(kind, span)
    }

    fn number(&mut self, span: Span) -> ExprKind {
        let written = &self.text[span.bytes()];
        if written.len() > MAX_DIGITS {
            self.errors.push(Diagnostic::too_many_digits().at(span));
            return ExprKind::Integer(0);
        }
        if written.contains(['.', 'e', 'E']) {
            let Some(value) = literal::decimal(written) else {
                let message = format!("this exponent is larger than the limit of {}", literal::MAX_EXPONENT);
                self.errors.push(Diagnostic::limit(message).at(span));
                return ExprKind::Integer(0);
            };
            let is_whole = !written.contains('.') && value.denominator().is_one();
            let whole = i64::try_from(value.numerator()).ok().filter(|_| is_whole);
            return whole.map_or_else(|| ExprKind::Decimal(Box::new(value)), ExprKind::Integer);
        }
        let value = literal::whole_number(written);
        if value.is_none_or(|value| i64::try_from(value).is_err()) {
            let error = Diagnostic::error("this number is too large for a 64-bit integer").at(span);
            self.errors.push(error.note("end it with `.0` to make it a `rational`, which has no bound"));
        }
        ExprKind::Integer(value.map_or(0, u64::cast_signed))
    }

    fn string(&mut self, span: Span) -> Arc<str> {
        literal::string(&self.text[span.bytes()]).map(Arc::from).unwrap_or_else(|escaped| {
            let error = Diagnostic::error(format!("`\\{escaped}` means nothing in a string")).at(span);
            self.errors.push(error.note(r#"the escapes are `\n`, `\t`, `\"` and `\\`"#));
            Arc::from("")
        })
    }

    pub fn import_file(&mut self, literal: Literal, span: Span) -> ItemKind {
        if literal != Literal::String {
            self.errors.push(Diagnostic::error("expected a module's name, or a path in quotes").at(span));
        }
        ItemKind::ImportFile(Name { text: self.string(span), span })
    }

    /// `let x = e: body` on a line of its own.
    pub fn bare_let(&mut self, start: Span, pattern: Pattern, value: Expr, body: Expr) -> ItemKind {
        let expr = self.let_in(start, pattern, value, body);
        if self.goal != Goal::Input {
            let error = Diagnostic::error("a value cannot stand on its own in a file").at(expr.span);
            self.errors.push(error.note("to show it, put `print` before it"));
        }
        ItemKind::Print(vec![expr])
    }

    /// Whether a tree of this height is within the limit. One that is not is dropped at once, before it is deep enough
    /// for dropping it to overflow the stack.
    fn admits(&mut self, height: u32, span: Span) -> bool {
        if height > MAX_NESTING && !std::mem::replace(&mut self.is_too_deep, true) {
            let error = Diagnostic::limit(format!("this is nested more than {MAX_NESTING} deep, which is the limit"));
            self.errors.push(error.at(Span { end: span.start, ..span }).note("name some of its parts"));
        }
        height <= MAX_NESTING
    }

    fn capped(&mut self, expr: Expr) -> Expr {
        if self.admits(expr.height, expr.span) { expr } else { Expr::new(ExprKind::None, expr.span) }
    }

    pub fn expr(&mut self, span: Span, kind: ExprKind) -> Expr {
        self.capped(Expr::new(kind, span))
    }

    /// A form that runs from `start` to the end of its last operand.
    pub fn prefix(&mut self, start: Span, last: Expr, form: impl FnOnce(Box<Expr>) -> ExprKind) -> Expr {
        self.expr(start.to(last.span), form(Box::new(last)))
    }

    /// A form that runs from its first operand to `end`.
    pub fn postfix(&mut self, first: Expr, end: Span, form: impl FnOnce(Box<Expr>) -> ExprKind) -> Expr {
        self.expr(first.span.to(end), form(Box::new(first)))
    }

    pub fn infix(&mut self, left: Expr, right: Expr, form: impl FnOnce(Box<Expr>, Box<Expr>) -> ExprKind) -> Expr {
        self.expr(left.span.to(right.span), form(Box::new(left), Box::new(right)))
    }

    /// The least integer can only be written negated: its magnitude alone is too large.
    pub fn negate(&mut self, minus: Span, operand: Expr) -> Expr {
        if operand.kind == ExprKind::Integer(i64::MIN)
            && self.errors.pop_if(|error| error.span() == Some(operand.span)).is_some()
        {
            return Expr { span: minus.to(operand.span), ..operand };
        }
        self.prefix(minus, operand, ExprKind::Negate)
    }

    pub fn chain(&mut self, chain: ChainOperator, left: Expr, right: Expr) -> Expr {
        let span = left.span.to(right.span);
        let (mut parts, height) = match (chain, left.kind) {
            (ChainOperator::And, ExprKind::And(parts))
            | (ChainOperator::Or, ExprKind::Or(parts))
            | (ChainOperator::Sequence, ExprKind::Sequence(parts))
            | (ChainOperator::Choice, ExprKind::Choice(parts))
            | (ChainOperator::Intersection, ExprKind::Intersection(parts)) => (parts, left.height),
            (_, kind) => (vec![Expr { kind, ..left }], left.height + 1),
        };
        let height = height.max(right.height + 1);
        parts.push(right);
        let kind = match chain {
            ChainOperator::And => ExprKind::And(parts),
            ChainOperator::Or => ExprKind::Or(parts),
            ChainOperator::Sequence => ExprKind::Sequence(parts),
            ChainOperator::Choice => ExprKind::Choice(parts),
            ChainOperator::Intersection => ExprKind::Intersection(parts),
        };
        self.capped(Expr { kind, span, height })
    }

    pub fn arithmetic(&mut self, left: Expr, operator: Operator, operand: Expr) -> Expr {
        let is_sum = |operator| matches!(operator, Operator::Add | Operator::Subtract);
        let span = left.span.to(operand.span);
        let (first, mut operations, height) = match left.kind {
            ExprKind::Arithmetic(first, operations) if is_sum(operations[0].operator) == is_sum(operator) => {
                (first, operations, left.height)
            }
            kind => (Box::new(Expr { kind, ..left }), Vec::with_capacity(1), left.height + 1),
        };
        let height = height.max(operand.height + 1);
        operations.push(Operation { operator, operand });
        self.capped(Expr { kind: ExprKind::Arithmetic(first, operations), span, height })
    }

    pub fn implies(&mut self, premise: Expr, rest: Expr) -> Expr {
        let span = premise.span.to(rest.span);
        let (mut parts, height) = match rest.kind {
            ExprKind::Implies(parts) => (parts, rest.height),
            kind => (VecDeque::from([Expr { kind, ..rest }]), rest.height + 1),
        };
        let height = height.max(premise.height + 1);
        parts.push_front(premise);
        self.capped(Expr { kind: ExprKind::Implies(parts), span, height })
    }

    pub fn conditional(&mut self, start: Span, condition: Expr, value: Expr, rest: Expr) -> Expr {
        let span = start.to(rest.span);
        let (mut arms, otherwise, height) = match rest.kind {
            ExprKind::If { arms, otherwise } => (arms, otherwise, rest.height),
            kind => (VecDeque::with_capacity(1), Box::new(Expr { kind, ..rest }), rest.height + 1),
        };
        let height = height.max(condition.height.max(value.height) + 1);
        arms.push_front((condition, value));
        self.capped(Expr { kind: ExprKind::If { arms, otherwise }, span, height })
    }

    pub fn let_in(&mut self, start: Span, pattern: Pattern, value: Expr, body: Expr) -> Expr {
        self.prefix(start, body, |body| ExprKind::Let { pattern: Box::new(pattern), value: Box::new(value), body })
    }

    /// A function's parameter cannot be told from a value until the `=>`.
    pub fn function(&mut self, parameter: Expr, body: Expr) -> Expr {
        let start = parameter.span;
        let pattern = Box::new(self.as_pattern(parameter));
        self.prefix(start, body, |body| ExprKind::Function(pattern, body))
    }

    fn as_pattern(&mut self, Expr { kind, span, .. }: Expr) -> Pattern {
        match kind {
            ExprKind::Name(text) => Pattern::Name(Name { text, span }),
            ExprKind::Wildcard => Pattern::Wildcard(span),
            ExprKind::Tuple(parts) => {
                let parts = parts.into_iter().map(|part| self.as_pattern(part)).collect();
                self.tuple_pattern(parts, span)
            }
            _ => {
                let error = Diagnostic::error("expected a name or a tuple of names before `=>`").at(span);
                self.errors.push(error.note("a function looks like `x => x + 1`; implication is `->`"));
                Pattern::Wildcard(span)
            }
        }
    }

    pub fn tuple_pattern(&mut self, mut parts: Vec<Pattern>, span: Span) -> Pattern {
        let pattern = if parts.len() == 1 { parts.remove(0) } else { Pattern::Tuple(parts, span) };
        if self.admits(pattern_height(&pattern), span) { pattern } else { Pattern::Wildcard(span) }
    }

    pub fn block(&mut self, statements: Vec<Statement>, span: Span) -> Block {
        let height = 1 + statements.iter().map(statement_height).max().unwrap_or(0);
        if self.admits(height, span) {
            Block { statements, span, height }
        } else {
            Block { statements: Vec::new(), span, height: 1 }
        }
    }

    pub fn for_item(&mut self, pattern: Pattern, domain: Expr, mut body: Vec<Item>, braces: Span) -> ItemKind {
        let inner = |item: &Item| if let ItemKind::For(inner) = &item.kind { inner.height } else { 0 };
        let mut height = 1 + body.iter().map(inner).max().unwrap_or(0);
        if !self.admits(height, braces) {
            (body, height) = (Vec::new(), 1);
        }
        ItemKind::For(Arc::new(Loop { pattern, domain, body, braces, height }))
    }

    pub fn call(&mut self, callee: Expr, arguments: Vec<Argument>) -> StatementKind {
        if matches!(callee.kind, ExprKind::Index(..)) {
            let error = Diagnostic::error("expected a statement, found a value").at(callee.span);
            self.errors.push(error.note("an assignment looks like `board[c] = mover`"));
        }
        StatementKind::Call { callee, arguments }
    }

    /// Whether a move is chance's, and who sees it.
    pub fn modifiers(&mut self, modifiers: &[(Modifier, Span)]) -> (bool, Visibility) {
        let mut is_chance = false;
        let mut visibility = Visibility::Public;
        for &(modifier, span) in modifiers {
            match modifier {
                Modifier::Chance if !is_chance => is_chance = true,
                Modifier::Secret if visibility == Visibility::Public => visibility = Visibility::Secret,
                Modifier::Silent if visibility == Visibility::Public => visibility = Visibility::Silent,
                _ => {
                    let message = "a move takes `chance` at most once, and at most one of `secret` and `silent`";
                    self.errors.push(Diagnostic::error(message).at(span));
                }
            }
        }
        (is_chance, visibility)
    }

    pub fn node(&mut self, mut node: TreeNode, mut branches: Option<Vec<Branch>>) -> usize {
        if let ExprKind::Tuple(payoffs) = &mut node.head.kind {
            // A tree may have millions of leaves, so spare capacity matters. Shrinking in place would leave the
            // allocator gaps too small to reuse.
            let mut exact = Vec::with_capacity(payoffs.len());
            exact.append(payoffs);
            *payoffs = exact;
        }
        branches.iter_mut().for_each(Vec::shrink_to_fit);
        self.nodes.push(TreeNode { branches, ..node });
        self.nodes.len() - 1
    }

    pub fn tree(&mut self) -> Tree {
        Tree { nodes: std::mem::take(&mut self.nodes) }
    }
}

fn pattern_height(pattern: &Pattern) -> u32 {
    match pattern {
        Pattern::Tuple(parts, _) => 1 + parts.iter().map(pattern_height).max().unwrap_or(0),
        _ => 1,
    }
}

fn statement_height(statement: &Statement) -> u32 {
    match &statement.kind {
        StatementKind::If { arms, otherwise } => {
            arms.iter().map(|(_, block)| block).chain(otherwise).map(|block| block.height).max().unwrap_or(0)
        }
        StatementKind::For { body, .. } | StatementKind::While { body, .. } => body.height,
        _ => 0,
    }
}
