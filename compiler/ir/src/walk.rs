//! Visits the parts of a piece of code.

use rustc_hash::FxHashSet;

use crate::{Block, Clause, Expr, ExprKind, Local, Procedure, Rules, Statement, StatementKind, Turns};

/// An expression or a statement.
#[derive(Clone, Copy, Debug)]
pub enum Fragment<'a> {
    Expr(&'a Expr),
    Statement(&'a Statement),
}

impl<'a> Fragment<'a> {
    pub fn block(block: &'a Block) -> impl Iterator<Item = Fragment<'a>> {
        block.iter().map(Fragment::Statement)
    }

    /// Appends the nodes directly below this one in the same function.
    pub fn children(self, children: &mut Vec<Fragment<'a>>) {
        match self {
            Fragment::Expr(expr) => expr.for_each_operand(&mut |operand| children.push(Fragment::Expr(operand))),
            Fragment::Statement(statement) => match &statement.kind {
                StatementKind::Assign(a, b)
                | StatementKind::Insert(a, b)
                | StatementKind::Remove(a, b)
                | StatementKind::Earn(a, b) => {
                    children.extend([a, b].map(Fragment::Expr));
                }
                StatementKind::If(condition, then, otherwise) => {
                    children.push(Fragment::Expr(condition));
                    children.extend(Fragment::block(then).chain(Fragment::block(otherwise)));
                }
                StatementKind::For(_, head, body) | StatementKind::While(head, body) => {
                    children.push(Fragment::Expr(head));
                    children.extend(Fragment::block(body));
                }
                StatementKind::Reveal(value, to) => children.extend([value].into_iter().chain(to).map(Fragment::Expr)),
                StatementKind::Require(condition) => children.push(Fragment::Expr(condition)),
                StatementKind::Again => {}
                StatementKind::Run(_, arguments) => children.extend(arguments.iter().map(Fragment::Expr)),
            },
        }
    }

    /// These nodes and all below them in the same function, in no fixed order.
    pub fn descendants(roots: impl IntoIterator<Item = Fragment<'a>>) -> impl Iterator<Item = Fragment<'a>> {
        let mut pending: Vec<Fragment> = roots.into_iter().collect();
        std::iter::from_fn(move || pending.pop().inspect(|node| node.children(&mut pending)))
    }

    /// These nodes and all below them, with the body of each defined function that they call once, in no fixed order.
    pub fn reachable(roots: impl IntoIterator<Item = Fragment<'a>>) -> impl Iterator<Item = Fragment<'a>> {
        let mut pending: Vec<Fragment<'a>> = roots.into_iter().collect();
        let mut entered = FxHashSet::default();
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            node.children(&mut pending);
            match node {
                Fragment::Expr(Expr { kind: ExprKind::Call(callee, _) | ExprKind::Repetitions(callee), .. })
                    if entered.insert(callee.identity()) =>
                {
                    pending.extend(callee.defined().map(|function| Fragment::Expr(&function.body)));
                }
                Fragment::Statement(Statement { kind: StatementKind::Run(callee, _), .. })
                    if entered.insert(callee.identity()) =>
                {
                    pending.extend(callee.defined().into_iter().flat_map(|procedure| Fragment::block(&procedure.body)));
                }
                _ => {}
            }
            Some(node)
        })
    }
}

/// Visits the operands of an expression's kind, through a shared or a mutable reference.
macro_rules! visit_operands {
    ($kind:expr, $visit:ident) => {{
        use ExprKind as E;
        match $kind {
            E::Constant(_) | E::Local(_) | E::Variable(_) | E::Mover | E::Stuck | E::Repetitions(_) | E::Every => {}
            E::Not(a) | E::Fill(a) | E::Part(a, _) | E::Convert(a) | E::Fold(_, a) | E::Interpreted(_, a) => $visit(a),
            E::Let(_, a, b)
            | E::Compare(_, a, b)
            | E::Arithmetic(_, a, b)
            | E::Sets(_, a, b)
            | E::Join(a, b)
            | E::Index(a, b)
            | E::Range(a, b)
            | E::Contains(a, b)
            | E::Reach(a, _, b) => [a, b].into_iter().for_each(|operand| $visit(operand)),
            E::If(a, b, c) | E::Slice(a, b, c) => [a, b, c].into_iter().for_each(|operand| $visit(operand)),
            E::And(all) | E::Or(all) | E::Build(all) | E::Call(_, all) | E::Ask(_, all) => {
                for operand in all {
                    $visit(operand);
                }
            }
            E::Comprehension(clauses, element) => {
                for Clause::For(_, operand) | Clause::If(operand) | Clause::Let(_, operand) in clauses {
                    $visit(operand);
                }
                $visit(element);
            }
        }
    }};
}

impl Rules {
    /// The bodies of all the rules.
    pub fn code(&self) -> impl Iterator<Item = Fragment<'_>> {
        let headers = self.moves.iter().flat_map(|rule| {
            let domains = rule.parameters.iter().map(|parameter| &parameter.domain);
            [&rule.by, &rule.guard, &rule.weight].into_iter().flatten().chain(domains)
        });
        let turns = if let Turns::Rule(rule) = &self.turns { Some(rule) } else { None };
        let per_player = self.wins.iter().chain(&self.payoffs).flatten().chain(self.views.iter().flatten().flatten());
        let functions = headers.chain(turns).chain([&self.over]).chain(per_player);
        let procedures = self.moves.iter().map(|rule| &rule.body).chain(&self.resolve);
        let statements = procedures.flat_map(|procedure| Fragment::block(&procedure.body));
        functions.map(|function| Fragment::Expr(&function.body)).chain(statements)
    }
}

impl Procedure {
    /// The locals that are assigned again after they are bound.
    pub fn mutable_locals(&self) -> Vec<Local> {
        use StatementKind as S;
        let mut writes: Vec<usize> = (0..self.locals.len()).map(|local| usize::from(local < self.parameters)).collect();
        for node in Fragment::descendants(Fragment::block(&self.body)) {
            let Fragment::Statement(statement) = node else { continue };
            match &statement.kind {
                S::For(local, ..) => writes[local.0] += 1,
                S::Assign(place, _) | S::Insert(place, _) | S::Remove(place, _) => {
                    if let ExprKind::Local(local) = place.root().kind {
                        writes[local.0] += 1;
                    }
                }
                _ => {}
            }
        }
        (0..writes.len()).filter(|local| writes[*local] > 1).map(Local).collect()
    }
}

impl Expr {
    /// What is left under every `Part` and `Index`: for `board[x].owner`, the variable `board`.
    pub fn root(&self) -> &Expr {
        let mut root = self;
        while let ExprKind::Part(whole, _) | ExprKind::Index(whole, _) = &root.kind {
            root = whole;
        }
        root
    }

    /// Visits the expressions directly below this one, in the order of evaluation.
    pub fn for_each_operand<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit_operands!(&self.kind, visit)
    }

    pub fn for_each_operand_mut(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        visit_operands!(&mut self.kind, visit)
    }
}
