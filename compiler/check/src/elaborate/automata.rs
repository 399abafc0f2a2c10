//! Checks an `automaton`, whose variables are locals of the functions that make it up.

use std::sync::Arc;

use ludex_diagnostic::Span;
use ludex_grammar::ast::{self, AutomatonPartKind as Part};
use ludex_ir::{Block, Expr, ExprKind, Fragment, Local, StatementKind, Type};

use super::{Checked, Elaborator};
use crate::code::{self, Lets};
use crate::names::{Binding, Routine, Scope};
use crate::quote::{AutomatonCode, Operator};
use crate::types::{PROGRAM, STRATEGY};

impl Elaborator<'_> {
    pub(super) fn automaton(
        &mut self,
        routine: &Routine,
        player: &ast::Expr,
        parts: &[ast::AutomatonPart],
        scope: &Scope,
    ) -> Checked<Expr> {
        let name = &routine.definition.name;
        let read = |index, ty: &Type, span| code::expr(ExprKind::Local(Local(index)), ty.clone(), span);
        let mut frame = self.ir.locals.clone();
        let mut operands: Vec<_> = frame.iter().enumerate().map(|(index, ty)| read(index, ty, name.span)).collect();
        let mut lets = Lets::default();
        let player = self.player(player, scope)?;
        let own_player = read(frame.len(), &player.ty, player.span);
        frame.push(player.ty.clone());
        operands.push(self.ir.hold(&mut lets, player));

        let variables = parts.iter().filter_map(|it| if let Part::Var(own) = &it.kind { Some(own) } else { None });
        let (mut reading, mut writing) = (scope.clone(), scope.clone());
        for (variable, ty, initial) in self.each(variables, |this, it| this.memory_variable(it, scope))? {
            reading.bind(variable, Binding::Value(read(frame.len(), &ty, variable.span)));
            writing.bind(variable, Binding::Mutable(read(frame.len(), &ty, variable.span)));
            frame.push(ty);
            operands.push(initial);
        }
        let afters =
            parts.iter().filter_map(|it| if let Part::After(on, run) = &it.kind { Some((on, run)) } else { None });
        let reactions = self.each(afters, |this, (program, block)| {
            let trigger = this.function("after", program.span, &frame, |this| {
                let trigger = this.program(program, &reading)?;
                this.quote(Operator::Follow, vec![trigger], PROGRAM, program.span)
            });
            let effect = this.function("after", block.span, &frame, |this| this.memory_block(block, &writing));
            Ok((trigger?, effect?))
        });
        let body = self.only_choice(parts, name)?;
        let choice = self.function(&name.text, name.span, &frame, |this| {
            let body = this.program(body, &reading)?;
            this.named_strategy(routine, own_player, body, scope)
        });
        let code = AutomatonCode { reactions: reactions?, choice: choice? };
        Ok(lets.around(self.quote(Operator::Automaton(Arc::new(code)), operands, STRATEGY, name.span)?))
    }

    /// Its name, its type and its first value.
    fn memory_variable<'v>(
        &mut self,
        variable: &'v ast::Variable,
        scope: &Scope,
    ) -> Checked<(&'v ast::Name, Type, Expr)> {
        let ast::Variable { name, domain, initial } = variable;
        self.warn_if_state_is_hidden(&[name], scope);
        let ty = self.ty(domain, scope)?;
        if !ty.is_finite() {
            let message = format!("an automaton's memory must be finite, but `{ty}` is not");
            return self.advise(domain.span, message, "give integers a range, as in `0..=100`");
        }
        let Some(initial) = initial else {
            let message = format!("`{}` has no initial value", name.text);
            return self.advise(name.span, message, "write it as in `var angry: bool = false`");
        };
        let initial = self.expr_of(initial, &ty, scope)?;
        if self.ir.effects.of(&initial).varies() {
            let advice = "an `after` block can read the position, and so can `do`";
            return self.advise(initial.span, "the first value of a memory cannot depend on the position", advice);
        }
        Ok((name, ty, initial))
    }

    /// The statements of an `after`, which may change nothing but the memory.
    fn memory_block(&mut self, block: &ast::Block, scope: &Scope) -> Checked<Block> {
        use StatementKind as S;
        let block = self.block(block, scope)?;
        let trespass = |part| -> Option<(Span, &str)> {
            let Fragment::Statement(statement) = part else { return None };
            match &statement.kind {
                S::Assign(place, _) | S::Insert(place, _) | S::Remove(place, _) => {
                    let is_state = matches!(place.root().kind, ExprKind::Variable(_));
                    is_state.then_some((statement.span, "an automaton cannot change the game's state"))
                }
                S::If(..) | S::For(..) | S::While(..) | S::Run(..) => None,
                _ => Some((statement.span, "this statement belongs in a move")),
            }
        };
        let first = Fragment::reachable(Fragment::block(&block)).find_map(trespass);
        match first {
            Some((span, message)) => self.advise(span, message, "`after` assigns to the automaton's own variables"),
            None => Ok(block),
        }
    }

    fn only_choice<'p>(&mut self, parts: &'p [ast::AutomatonPart], name: &ast::Name) -> Checked<&'p ast::Expr> {
        let mut choices = parts.iter().filter_map(|it| if let Part::Do(body) = &it.kind { Some(body) } else { None });
        match (choices.next(), choices.next()) {
            (Some(only), None) => Ok(only),
            (None, _) => {
                let advice = "add a line such as `do if angry then defect else cooperate`";
                self.advise(name.span, format!("`{}` has no `do`, so it never moves", name.text), advice)
            }
            (_, Some(second)) => {
                self.advise(second.span, "an automaton has only one `do`", "join the choices with `|`")
            }
        }
    }
}
