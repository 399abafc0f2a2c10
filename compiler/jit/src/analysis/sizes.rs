//! Estimates the size of code, which decides what is inlined and unrolled, and finds code that cannot fail.

use ludex_ir::{
    Block, Callee, Clause, Expr, ExprKind, Fold, Fragment, MAX_LIST_LENGTH, Statement, StatementKind, Type, with_stack,
};
use rustc_hash::FxHashMap;

use super::{fits, result_range};

/// Sizes are counted in nodes, and only up to this one. Functions below it are inlined.
pub const INLINE_LIMIT: usize = 200;
const SIZE_OF_CALL: usize = 12;
const SIZE_OF_LOOP: usize = 16;

/// Remembers the sizes of functions by their identities, so it must not outlive them.
#[derive(Default)]
pub struct SizeEstimator {
    /// `None` while the function is being measured.
    known: FxHashMap<usize, Option<usize>>,
}

/// What a function may have as its body.
pub trait Body {
    fn roots(&self) -> Vec<Fragment<'_>>;
}

impl Body for Expr {
    fn roots(&self) -> Vec<Fragment<'_>> {
        vec![Fragment::Expr(self)]
    }
}

impl Body for Block {
    fn roots(&self) -> Vec<Fragment<'_>> {
        Fragment::block(self).collect()
    }
}

impl SizeEstimator {
    pub fn of_expr(&mut self, expr: &Expr) -> usize {
        self.measure(expr.roots())
    }

    pub fn of_block(&mut self, block: &Block) -> usize {
        self.measure(block.roots())
    }

    pub fn of_statement(&mut self, statement: &Statement) -> usize {
        self.measure(vec![Fragment::Statement(statement)])
    }

    pub fn of_clauses(&mut self, clauses: &[Clause]) -> usize {
        let size = |clause: &Clause| match clause {
            Clause::For(_, domain) => SIZE_OF_LOOP + self.of_expr(domain),
            Clause::If(expr) | Clause::Let(_, expr) => self.of_expr(expr),
        };
        clauses.iter().take(INLINE_LIMIT).map(size).sum()
    }

    /// Whether calls of the function are inlined. In every cycle of calls, at least one function is not.
    pub fn is_inlined<B: Body>(&mut self, callee: &Callee<B>) -> bool {
        self.of_callee(callee).is_some_and(|size| size < INLINE_LIMIT)
    }

    fn of_callee<B: Body>(&mut self, callee: &Callee<B>) -> Option<usize> {
        if let Some(size) = self.known.get(&callee.identity()) {
            return *size;
        }
        self.known.insert(callee.identity(), None);
        let size = with_stack(|| self.measure(callee.function().body.roots()));
        self.known.insert(callee.identity(), Some(size));
        Some(size)
    }

    fn measure(&mut self, mut pending: Vec<Fragment>) -> usize {
        let of_call = |size: Option<usize>| {
            size.map_or(INLINE_LIMIT, |size| if size < INLINE_LIMIT { size + 1 } else { SIZE_OF_CALL })
        };
        let mut size = 0;
        while let Some(node) = pending.pop().filter(|_| size < INLINE_LIMIT) {
            node.children(&mut pending);
            size += match node {
                Fragment::Expr(expr) => match &expr.kind {
                    ExprKind::Call(callee, _) => of_call(self.of_callee(callee)),
                    ExprKind::Fold(..) | ExprKind::Comprehension(..) | ExprKind::Join(..) | ExprKind::Reach(..) => {
                        SIZE_OF_LOOP
                    }
                    ExprKind::Index(..) | ExprKind::Contains(..) | ExprKind::Sets(..) => 4,
                    _ => 1,
                },
                Fragment::Statement(statement) => match &statement.kind {
                    StatementKind::Run(callee, _) => of_call(self.of_callee(callee)),
                    StatementKind::For(..) | StatementKind::While(..) => SIZE_OF_LOOP,
                    _ => 4,
                },
            };
        }
        size.min(INLINE_LIMIT)
    }

    /// False only if the types show that the expression has a value in every state. `acting` says that `mover` has one.
    pub fn may_fail(&mut self, expr: &Expr, acting: bool) -> bool {
        let mut pending = expr.roots();
        while let Some(node @ Fragment::Expr(expr)) = pending.pop() {
            node.children(&mut pending);
            if let ExprKind::Call(callee, _) = &expr.kind {
                if !self.is_inlined(callee) {
                    return true;
                }
                pending.push(Fragment::Expr(&callee.function().body));
            }
            if may_fail_itself(expr, acting) {
                return true;
            }
        }
        false
    }
}

fn may_fail_itself(expr: &Expr, acting: bool) -> bool {
    use ExprKind as E;
    match &expr.kind {
        E::Mover => !acting,
        E::Stuck
        | E::Repetitions(_)
        | E::Slice(..)
        | E::Interpreted(..)
        | E::Reach(..)
        | E::Fold(Fold::First | Fold::Min | Fold::Max | Fold::Sum, _) => true,
        E::Arithmetic(operation, a, b) => {
            a.ty.interval().zip(b.ty.interval()).is_none_or(|(a, b)| result_range(*operation, a, b).is_none())
        }
        E::Index(whole, index) => !matches!(&whole.ty, Type::Array(indices, _) if fits(&index.ty, indices)),
        E::Convert(inner) => match (inner.ty.element(), &expr.ty) {
            (Some(from), Type::Set(to)) => !fits(from, to),
            _ => !fits(&inner.ty, &expr.ty),
        },
        E::Range(..) | E::Every => !matches!(expr.ty, Type::List(_, Some(most)) if most <= MAX_LIST_LENGTH),
        _ => false,
    }
}
