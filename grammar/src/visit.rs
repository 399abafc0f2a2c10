//! The one walk over the syntax tree.
//!
//! A pass implements [`Visitor`], overrides the methods for the parts that it cares about, and calls the `walk_`
//! function of the same name to go on inside them. Names are bound before the syntax that can use them is visited.

use ludex_diagnostic::Span;

use crate::ast::{
    AutomatonPart, AutomatonPartKind, Binding, Block, Clause, Definition, DefinitionKind, Expr, ExprKind, Item,
    ItemKind, Member, MemberKind, Name, Parameter, Statement, StatementKind,
};

pub trait Visitor: Sized {
    fn item(&mut self, item: &Item) {
        walk_item(self, item);
    }

    fn member(&mut self, member: &Member) {
        walk_member(self, member);
    }

    fn definition(&mut self, definition: &Definition) {
        walk_definition(self, definition);
    }

    fn parameters(&mut self, parameters: &[Parameter]) {
        parameters.iter().for_each(|parameter| walk_parameter(self, parameter));
    }

    fn block(&mut self, block: &Block) {
        walk_block(self, block);
    }

    fn statement(&mut self, statement: &Statement, block: &Block) {
        walk_statement(self, statement, block);
    }

    fn expr(&mut self, expr: &Expr) {
        walk_expr(self, expr);
    }

    /// An expression that stands where the grammar wants a program.
    fn program(&mut self, program: &Expr) {
        self.expr(program);
    }

    /// An expression or statement binds these local names, which can be used in these stretches of the text.
    fn bind(&mut self, _names: &[&Name], _regions: &[Span]) {}
}

fn exprs<'e>(visitor: &mut impl Visitor, exprs: impl IntoIterator<Item = &'e Expr>) {
    exprs.into_iter().for_each(|expr| visitor.expr(expr));
}

pub fn walk_item(visitor: &mut impl Visitor, item: &Item) {
    match &item.kind {
        ItemKind::Definition(definition) => visitor.definition(definition),
        ItemKind::Game(game) => {
            visitor.parameters(&game.parameters);
            game.members.iter().for_each(|member| visitor.member(member));
        }
        ItemKind::Let(_, expr) | ItemKind::Use(expr) | ItemKind::Assert(expr) => visitor.expr(expr),
        ItemKind::Play(program) => visitor.program(program),
        ItemKind::Print(all) | ItemKind::Assume(all) => exprs(visitor, all),
        ItemKind::For(repeated) => {
            visitor.expr(&repeated.domain);
            visitor.bind(&repeated.pattern.names(), &[repeated.braces]);
            repeated.body.iter().for_each(|item| visitor.item(item));
        }
        ItemKind::ImportModule(_) | ItemKind::ImportFile(_) | ItemKind::Letters(..) => {}
    }
}

pub fn walk_member(visitor: &mut impl Visitor, member: &Member) {
    match &member.kind {
        MemberKind::Definition(definition) => visitor.definition(definition),
        MemberKind::Players(groups) => exprs(visitor, groups.iter().flat_map(|group| &group.count)),
        MemberKind::Var(variable) => exprs(visitor, [&variable.domain].into_iter().chain(&variable.initial)),
        MemberKind::Move(rule) => {
            visitor.parameters(&rule.parameters);
            exprs(visitor, [&rule.by, &rule.guard, &rule.weight].into_iter().flatten());
            rule.body.iter().for_each(|body| visitor.block(body));
        }
        MemberKind::Resolve(body) => visitor.block(body),
        MemberKind::Rule { player, body, .. } => exprs(visitor, [player, body]),
        MemberKind::Turns(body)
        | MemberKind::Discount(body)
        | MemberKind::EndWhen(body)
        | MemberKind::WorldsWhen(body)
        | MemberKind::Actual(body) => {
            visitor.expr(body);
        }
        MemberKind::Random { parameters, bias, .. } => {
            visitor.parameters(parameters);
            visitor.expr(bias);
        }
        MemberKind::Prefers { player, chains } => exprs(visitor, [player].into_iter().chain(chains.iter().flatten())),
        MemberKind::Tree(tree) => {
            for node in &tree.nodes {
                visitor.expr(&node.head);
                exprs(visitor, node.branches.iter().flatten().filter_map(|branch| branch.weight.as_deref()));
            }
        }
        MemberKind::Matrix(matrix) => exprs(visitor, matrix.rows.iter().flat_map(|row| &row.cells)),
    }
}

pub fn walk_definition(visitor: &mut impl Visitor, definition: &Definition) {
    visitor.parameters(definition.parameters.as_deref().unwrap_or_default());
    match &definition.kind {
        DefinitionKind::Def(body) | DefinitionKind::Type(body) => visitor.expr(body),
        DefinitionKind::Program(body) => visitor.program(body),
        DefinitionKind::Proc(body) => visitor.block(body),
        DefinitionKind::Strategy { player, body } => {
            visitor.expr(player);
            visitor.program(body);
        }
        DefinitionKind::Automaton { player, parts } => {
            visitor.expr(player);
            walk_automaton(visitor, parts);
        }
        DefinitionKind::Enum(_) | DefinitionKind::Record => {}
    }
}

/// Every `after` and `do` can use all the variables, wherever those are declared.
fn walk_automaton(visitor: &mut impl Visitor, parts: &[AutomatonPart]) {
    let mut names = Vec::new();
    for part in parts {
        if let AutomatonPartKind::Var(variable) = &part.kind {
            exprs(visitor, [&variable.domain].into_iter().chain(&variable.initial));
            names.push(&variable.name);
        }
    }
    visitor.bind(&names, parts.iter().map(|part| part.span).reduce(Span::to).as_slice());
    for part in parts {
        match &part.kind {
            AutomatonPartKind::Var(_) => {}
            AutomatonPartKind::After(steps, body) => {
                visitor.program(steps);
                visitor.block(body);
            }
            AutomatonPartKind::Do(choice) => visitor.program(choice),
        }
    }
}

pub fn walk_parameter(visitor: &mut impl Visitor, parameter: &Parameter) {
    exprs(visitor, parameter.domain.iter().chain(&parameter.default));
}

pub fn walk_block(visitor: &mut impl Visitor, block: &Block) {
    block.statements.iter().for_each(|statement| visitor.statement(statement, block));
}

pub fn walk_statement(visitor: &mut impl Visitor, statement: &Statement, block: &Block) {
    let rest_of_block = block.span.after(statement.span);
    match &statement.kind {
        StatementKind::Assign { place, value, .. } => exprs(visitor, [place, value]),
        StatementKind::Call { callee, arguments } => {
            exprs(visitor, [callee].into_iter().chain(arguments.iter().map(|argument| &argument.value)));
        }
        StatementKind::Let(pattern, value) => {
            visitor.expr(value);
            visitor.bind(&pattern.names(), &[rest_of_block]);
        }
        StatementKind::Var(variable) => {
            exprs(visitor, [&variable.domain].into_iter().chain(&variable.initial));
            visitor.bind(&[&variable.name], &[rest_of_block]);
        }
        StatementKind::If { arms, otherwise } => {
            for (condition, body) in arms {
                visitor.expr(condition);
                visitor.block(body);
            }
            otherwise.iter().for_each(|body| visitor.block(body));
        }
        StatementKind::For { pattern, domain, body } => {
            visitor.expr(domain);
            visitor.bind(&pattern.names(), &[body.span]);
            visitor.block(body);
        }
        StatementKind::While { condition, body } => {
            visitor.expr(condition);
            visitor.block(body);
        }
        StatementKind::Reveal { value, to } => exprs(visitor, [value].into_iter().chain(to)),
        StatementKind::Require(condition) => visitor.expr(condition),
    }
}

/// Only the expressions that bind names or hold programs need more than [`Expr::for_each_child`].
pub fn walk_expr(visitor: &mut impl Visitor, expr: &Expr) {
    use ExprKind as K;
    match &expr.kind {
        K::Comprehension(element, clauses) => {
            for clause in clauses {
                let (Clause::For(_, operand) | Clause::If(operand)) = clause;
                visitor.expr(operand);
                if let Clause::For(pattern, domain) = clause {
                    visitor.bind(&pattern.names(), &[expr.span.after(domain.span), element.span]);
                }
            }
            visitor.expr(element);
        }
        K::Quantified(_, bindings, body) | K::Choose(bindings, body) => {
            for Binding { pattern, domain, .. } in bindings {
                visitor.expr(domain);
                visitor.bind(&pattern.names(), &[body.span.after(domain.span)]);
            }
            if let K::Choose(..) = expr.kind { visitor.program(body) } else { visitor.expr(body) }
        }
        K::Let { pattern, value, body } => {
            visitor.expr(value);
            visitor.bind(&pattern.names(), &[body.span]);
            visitor.expr(body);
        }
        K::Function(pattern, body) => {
            visitor.bind(&pattern.names(), &[body.span]);
            visitor.expr(body);
        }
        K::FixedPoint(_, variable, body) => {
            visitor.bind(&[variable], &[body.span]);
            visitor.expr(body);
        }
        K::Diamond(program, after) | K::Box(program, after) => {
            visitor.program(program);
            visitor.expr(after);
        }
        K::While(condition, program) => {
            visitor.expr(condition);
            visitor.program(program);
        }
        K::Star(_) | K::Converse(_) | K::Sequence(_) | K::Choice(_) | K::Intersection(_) => {
            expr.for_each_child(&mut |program| visitor.program(program));
        }
        _ => expr.for_each_child(&mut |child| visitor.expr(child)),
    }
}

impl Expr {
    /// Visits the expressions directly inside this one, in the order in which they are written.
    pub fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        use ExprKind as K;
        match &self.kind {
            K::Name(_) | K::Wildcard | K::Bool(_) | K::None | K::Integer(_) | K::Decimal(_) | K::String(_) => {}
            K::Field(inner, _)
            | K::Optional(inner)
            | K::Negate(inner)
            | K::Not(inner)
            | K::Function(_, inner)
            | K::FixedPoint(_, _, inner)
            | K::Test(inner)
            | K::Announce(inner)
            | K::Star(inner)
            | K::Converse(inner) => visit(inner),
            K::Of(left, right)
            | K::Range { start: left, end: right, .. }
            | K::Compare(left, _, right)
            | K::Iff(left, right)
            | K::Let { value: left, body: right, .. }
            | K::Diamond(left, right)
            | K::Box(left, right)
            | K::While(left, right) => {
                visit(left);
                visit(right);
            }
            K::Tuple(parts)
            | K::List(parts)
            | K::And(parts)
            | K::Or(parts)
            | K::Sequence(parts)
            | K::Choice(parts)
            | K::Intersection(parts) => parts.iter().for_each(visit),
            K::Implies(parts) => parts.iter().for_each(visit),
            K::Comprehension(element, clauses) => {
                visit(element);
                clauses.iter().for_each(|(Clause::For(_, expr) | Clause::If(expr))| visit(expr));
            }
            K::Call(callee, arguments) => {
                visit(callee);
                arguments.iter().for_each(|argument| visit(&argument.value));
            }
            K::Index(base, indices) => {
                visit(base);
                indices.iter().for_each(visit);
            }
            K::Arithmetic(first, operations) => {
                visit(first);
                operations.iter().for_each(|operation| visit(&operation.operand));
            }
            K::If { arms, otherwise } => {
                arms.iter().flat_map(|(condition, value)| [condition, value]).for_each(&mut *visit);
                visit(otherwise);
            }
            K::Quantified(_, bindings, body) | K::Choose(bindings, body) => {
                bindings.iter().for_each(|Binding { domain, .. }| visit(domain));
                visit(body);
            }
        }
    }
}
