//! What an expression needs besides its locals, which decides when it can be evaluated.

use std::ops::BitOr;

use ludex_ir::{Callee, Expr, ExprKind, Fragment, with_stack};
use rustc_hash::FxHashMap;

use crate::code::descendants;
use crate::quote::AT_POSITION;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Effects(u8);

impl Effects {
    pub const NONE: Effects = Effects(0);
    /// It reads the state.
    pub const STATE: Effects = Effects(1);
    /// It asks something that is the same at every position, but unknown until the script runs.
    pub const LATE: Effects = Effects(2);
    /// It asks something about the position.
    pub const POSITION: Effects = Effects(4);
    /// It calls a function that is still being checked.
    const UNFINISHED: Effects = Effects(8);
    /// It calls a function whose effects are being worked out.
    const CYCLE: Effects = Effects(16);

    pub fn has(self, some: Effects) -> bool {
        self.0 & some.0 != 0
    }

    pub fn asks(self) -> bool {
        self.has(Effects::LATE | Effects::POSITION)
    }

    /// Whether the value may differ between positions.
    pub fn varies(self) -> bool {
        self.has(Effects::STATE | Effects::POSITION)
    }

    fn own(expr: &Expr) -> Effects {
        match &expr.kind {
            ExprKind::Variable(_) | ExprKind::Mover | ExprKind::Stuck | ExprKind::Repetitions(_) => Effects::STATE,
            ExprKind::Ask(AT_POSITION, _) => Effects::POSITION,
            ExprKind::Ask(..) => Effects::LATE,
            ExprKind::Call(callee, _) if callee.defined().is_none() => Effects::UNFINISHED,
            _ => Effects::NONE,
        }
    }
}

impl BitOr for Effects {
    type Output = Effects;

    fn bitor(self, other: Effects) -> Effects {
        Effects(self.0 | other.0)
    }
}

/// Remembers the effects of functions, and keeps the functions alive so that their identities stay theirs.
#[derive(Default)]
pub struct EffectCache(FxHashMap<usize, (Callee, Effects)>);

impl EffectCache {
    pub fn of(&mut self, root: &Expr) -> Effects {
        descendants(std::slice::from_ref(root)).fold(Effects::NONE, |effects, expr| match &expr.kind {
            ExprKind::Call(callee, _) => effects | self.of_callee(callee),
            _ => effects | Effects::own(expr),
        })
    }

    pub fn of_callee(&mut self, callee: &Callee) -> Effects {
        let Some(function) = callee.defined() else { return Effects::UNFINISHED };
        if let Some((_, known)) = self.0.get(&callee.identity()) {
            return *known;
        }
        self.0.insert(callee.identity(), (callee.clone(), Effects::CYCLE));
        let mut effects = with_stack(|| self.of(&function.body));
        if effects.has(Effects::CYCLE) {
            effects =
                Fragment::reachable([Fragment::Expr(&function.body)]).fold(Effects::NONE, |effects, node| match node {
                    Fragment::Expr(expr) => effects | Effects::own(expr),
                    Fragment::Statement(_) => effects,
                });
        }
        if effects.has(Effects::UNFINISHED) {
            self.0.remove(&callee.identity());
        } else {
            self.0.insert(callee.identity(), (callee.clone(), effects));
        }
        effects
    }
}
