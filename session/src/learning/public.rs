//! Finds the variables whose values every player knows throughout a game with secret or silent moves.
//!
//! A variable is secret if anything that some player does not perceive can flow into it: the choice of a secret or
//! silent move, its arguments, or another secret variable, whether as a value, an index or a condition. So each of the
//! others follows from the steps that all have perceived. The analysis may call a variable secret that is not, never
//! the reverse.

use ludex_ir::{
    Block, Expr, ExprKind, Fragment, Function, Procedure, Rules, Secrecy, StatementKind, Turns, with_stack,
};
use rustc_hash::FxHashSet;

/// For each variable, whether it is public.
pub(super) fn public_variables(rules: &Rules) -> Vec<bool> {
    let mut flow = Flow { rules, is_secret: vec![false; rules.variables.len()], entered: FxHashSet::default() };
    // After a silent move, not even the step is known to have happened.
    let has_silent_steps = rules.moves.iter().any(|rule| rule.secrecy == Secrecy::Silent && !rule.chance);
    if has_silent_steps {
        flow.hide_turn();
    }
    loop {
        let before = flow.is_secret.clone();
        flow.entered.clear();
        let is_turn_secret = match &rules.turns {
            Turns::Rotating(variable) => flow.is_secret[variable.0],
            Turns::Rule(Function { body, .. }) => flow.reads_secret(body, &[], true),
        };
        for rule in &rules.moves {
            // Whoever perceives a player's step perceives who makes it.
            let mover = rule.chance && is_turn_secret;
            flow.run(&rule.body, Secrets { control: rule.secrecy != Secrecy::Public, arguments: false, mover });
        }
        if let Some(resolve) = &rules.resolve {
            flow.run(resolve, Secrets { control: has_silent_steps, arguments: false, mover: false });
        }
        if flow.is_secret == before {
            return before.into_iter().map(|is_secret| !is_secret).collect();
        }
    }
}

/// What is secret about a run of some code.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Secrets {
    /// That it runs at all.
    control: bool,
    arguments: bool,
    mover: bool,
}

struct Flow<'r> {
    rules: &'r Rules,
    is_secret: Vec<bool>,
    /// The procedures that this round has been through.
    entered: FxHashSet<(usize, Secrets)>,
}

impl Flow<'_> {
    fn hide_turn(&mut self) {
        if let Turns::Rotating(variable) = self.rules.turns {
            self.is_secret[variable.0] = true;
        }
    }

    fn run(&mut self, procedure: &Procedure, secrets: Secrets) {
        let mut locals: Vec<_> =
            (0..procedure.locals.len()).map(|local| secrets.arguments && local < procedure.parameters).collect();
        // In a loop, a secret can flow from a later statement to an earlier one.
        loop {
            let before = locals.clone();
            self.block(&procedure.body, &mut locals, secrets);
            if locals == before {
                return;
            }
        }
    }

    fn block(&mut self, block: &Block, locals: &mut [bool], secrets: Secrets) {
        use StatementKind as S;
        for statement in block {
            let reads = |expr: &Expr| self.reads_secret(expr, locals, secrets.mover);
            let under = |head: &Expr| Secrets { control: secrets.control || reads(head), ..secrets };
            match &statement.kind {
                S::Assign(place, value) | S::Insert(place, value) | S::Remove(place, value) => {
                    let is_secret = under(place).control || reads(value);
                    match place.root().kind {
                        ExprKind::Variable(variable) => self.is_secret[variable.0] |= is_secret,
                        ExprKind::Local(local) => locals[local.0] |= is_secret,
                        _ => unreachable!("a place lies in a variable or a local"),
                    }
                }
                S::If(condition, then, otherwise) => {
                    let inner = under(condition);
                    with_stack(|| [then, otherwise].into_iter().for_each(|branch| self.block(branch, locals, inner)));
                }
                S::For(_, head, body) | S::While(head, body) => {
                    // The loop's own local needs no mark, since all of a body under a secret head is secret.
                    let inner = under(head);
                    with_stack(|| self.block(body, locals, inner));
                }
                S::Run(callee, arguments) => {
                    let inner = Secrets { arguments: arguments.iter().any(reads), ..secrets };
                    if self.entered.insert((callee.identity(), inner)) {
                        with_stack(|| self.run(callee.function(), inner));
                    }
                }
                S::Again if secrets.control => self.hide_turn(),
                S::Again | S::Reveal(..) | S::Earn(..) | S::Require(_) => {}
            }
        }
    }

    fn reads_secret(&self, expr: &Expr, locals: &[bool], is_mover_secret: bool) -> bool {
        let kind = |node| if let Fragment::Expr(Expr { kind, .. }) = node { Some(kind) } else { None };
        let is_secret_local =
            |kind: &ExprKind| matches!(kind, ExprKind::Local(local) if locals.get(local.0) == Some(&true));
        Fragment::descendants([Fragment::Expr(expr)]).filter_map(kind).any(is_secret_local)
            || Fragment::reachable([Fragment::Expr(expr)]).filter_map(kind).any(|kind| match kind {
                ExprKind::Variable(variable) => self.is_secret[variable.0],
                ExprKind::Mover => is_mover_secret,
                ExprKind::Repetitions(_) | ExprKind::Stuck => true,
                _ => false,
            })
    }
}
