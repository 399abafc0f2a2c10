//! Encodes the structure of a move rule, leaving out its constants and the bounds that follow from them.

use ludex_ir::{Callee, Clause, Coding, Expr, ExprKind, Fragment, Function, MoveRule, StatementKind, Type, with_stack};

use super::sizes::Body;
use super::{SizeEstimator, fits};

/// A key that two rules have in common exactly when one template can serve both.
pub fn structural_key(rule: &MoveRule, sizes: &mut SizeEstimator) -> Vec<u64> {
    let mut writer = KeyWriter { words: vec![rule.chance.into(), rule.requires.into()], sizes };
    for function in [&rule.by, &rule.guard, &rule.weight] {
        writer.words.push(function.is_some().into());
        function.iter().for_each(|function| writer.function(function));
    }
    writer.function(&rule.body);
    for parameter in &rule.parameters {
        writer.ty(&parameter.ty, true);
        writer.function(&parameter.domain);
        if let Coding::Listed(listing) = &parameter.coding {
            writer.words.push(u64::MAX - listing.values().len() as u64);
            listing.values().iter().for_each(|value| value.spell(&parameter.ty, &mut writer.words));
        }
    }
    writer.words
}

struct KeyWriter<'s> {
    words: Vec<u64>,
    sizes: &'s mut SizeEstimator,
}

impl KeyWriter<'_> {
    fn put<const N: usize>(&mut self, words: [usize; N]) {
        self.words.extend(words.map(|word| word as u64));
    }

    fn function<B: Body>(&mut self, function: &Function<B>) {
        let mut pending = function.body.roots();
        self.put([function.parameters, function.locals.len(), pending.len()]);
        function.locals.iter().for_each(|ty| self.ty(ty, false));
        while let Some(node) = pending.pop() {
            let before = pending.len();
            node.children(&mut pending);
            self.put([pending.len() - before]);
            match node {
                Fragment::Expr(expr) => self.expr(expr),
                Fragment::Statement(statement) => self.statement(&statement.kind),
            }
        }
    }

    fn callee<B: Body>(&mut self, callee: &Callee<B>) {
        if self.sizes.is_inlined(callee) {
            self.put([0]);
            with_stack(|| self.function(callee.function()));
        } else {
            self.put([callee.identity()]);
        }
    }

    fn expr(&mut self, expr: &Expr) {
        use ExprKind as E;
        let (kind, detail) = match &expr.kind {
            E::Constant(_) => (0, 0),
            E::Local(local) => (1, local.0),
            E::Variable(variable) => (2, variable.0),
            E::Mover => (3, 0),
            E::Stuck => (4, 0),
            E::Let(local, ..) => (5, local.0),
            E::If(..) => (6, 0),
            E::Not(_) => (7, 0),
            E::And(_) => (8, 0),
            E::Or(_) => (9, 0),
            E::Compare(comparison, ..) => (10, *comparison as usize),
            E::Arithmetic(operation, ..) => (11, *operation as usize),
            E::Sets(operation, ..) => (12, *operation as usize),
            E::Join(..) => (13, 0),
            E::Slice(..) => (14, 0),
            E::Build(_) => (15, 0),
            E::Fill(_) => (16, 0),
            E::Part(_, part) => (17, *part),
            E::Index(..) => (18, 0),
            E::Convert(inner) => (19, fits(&inner.ty, &expr.ty).into()),
            E::Range(..) => (20, 0),
            E::Every => (21, 0),
            E::Comprehension(..) => (22, 0),
            E::Contains(..) => (23, 0),
            E::Fold(fold, _) => (24, *fold as usize),
            E::Reach(_, local, _) => (25, local.0),
            E::Call(..) => (26, 0),
            E::Ask(question, _) => (27, *question),
            E::Repetitions(argument) => (28, argument.identity()),
            E::Interpreted(function, _) => (29, *function as usize),
        };
        self.put([kind, detail]);
        let bounds_matter = matches!((&expr.kind, detail), (E::Every, _) | (E::Convert(_), 0));
        self.ty(&expr.ty, bounds_matter);
        match &expr.kind {
            E::Call(callee, _) => self.callee(callee),
            E::Comprehension(clauses, _) => clauses.iter().for_each(|clause| match clause {
                Clause::For(local, _) => self.put([0, local.0]),
                Clause::Let(local, _) => self.put([1, local.0]),
                Clause::If(_) => self.put([2]),
            }),
            _ => {}
        }
    }

    fn statement(&mut self, kind: &StatementKind) {
        match kind {
            StatementKind::Assign(..) => self.put([30]),
            StatementKind::Insert(..) => self.put([31]),
            StatementKind::Remove(..) => self.put([32]),
            StatementKind::If(_, then, _) => self.put([33, then.len()]),
            StatementKind::For(local, ..) => self.put([34, local.0]),
            StatementKind::While(..) => self.put([35]),
            StatementKind::Reveal(..) => self.put([36]),
            StatementKind::Earn(..) => self.put([40]),
            StatementKind::Require(_) => self.put([37]),
            StatementKind::Again => self.put([38]),
            StatementKind::Run(callee, _) => {
                self.put([39]);
                self.callee(callee);
            }
        }
    }

    fn ty(&mut self, ty: &Type, with_bounds: bool) {
        let bounds = |low: i64, high: i64| if with_bounds { [low as usize, high as usize] } else { [0, 0] };
        let (kind, details) = match ty {
            Type::Never => (0, [0, 0]),
            Type::Bool => (1, [0, 0]),
            Type::Int(interval) => (2, bounds(interval.low, interval.high)),
            Type::Rational => (3, [0, 0]),
            Type::Enum(move_loop) => (4, [move_loop.members.len(), 0]),
            Type::Optional(_) => (5, [0, 0]),
            Type::Tuple(parts) => (6, [parts.len(), 0]),
            Type::Record(record) => (7, [record.types.len(), 0]),
            Type::Array(..) => (8, [0, 0]),
            Type::Set(_) => (9, [0, 0]),
            Type::List(_, capacity) => (10, bounds(0, capacity.map_or(-1, |capacity| capacity as i64))),
            Type::Move | Type::Text | Type::Opaque(_) => (11, [0, 0]),
        };
        self.put([kind, details[0], details[1]]);
        match ty {
            Type::Array(index, element) => {
                self.ty(index, true);
                self.ty(element, with_bounds);
            }
            Type::Optional(inner) | Type::Set(inner) | Type::List(inner, _) => self.ty(inner, with_bounds),
            _ => ty.parts().unwrap_or_default().iter().for_each(|part| self.ty(part, with_bounds)),
        }
    }
}
