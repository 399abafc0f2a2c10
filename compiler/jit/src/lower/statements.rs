//! Lowers statements.

use ludex_ir::{Expr, ExprKind, SetOperation, Slot, Statement, StatementKind, Type, with_stack};

use super::{Emitter, Lowered, Operand, Requirement, Word};
use crate::analysis::{assigned_variable, is_same_place, lies_in_state, without_widening};
use crate::run::{Register, helpers};

impl<'a> Emitter<'a, '_> {
    pub(super) fn statements(&mut self, block: &[Statement]) -> Lowered {
        block.iter().try_for_each(|statement| with_stack(|| self.statement(statement)))
    }

    fn statement(&mut self, statement: &Statement) -> Lowered {
        match &statement.kind {
            StatementKind::Assign(place, value) if let Some(variable) = assigned_variable(&statement.kind) => self
                .skippable(|emitter, skipped| {
                    if matches!(emitter.requirement, Requirement::Otherwise(_))
                        && emitter.callees.is_irrelevant[variable.0]
                    {
                        let has_ended = emitter.register(Register::Ended);
                        emitter.proceed_if(has_ended, false, skipped)?;
                    }
                    emitter.with_arena_scope(|emitter| emitter.assign_state(place, value))
                }),
            StatementKind::Assign(place, value) => {
                self.snapshot(value).and_then(|value| self.assign_local(place, value))
            }
            StatementKind::Insert(place, element) => self.set_membership(place, element, true),
            StatementKind::Remove(place, element) => self.set_membership(place, element, false),
            StatementKind::If(condition, then, otherwise) => {
                self.if_else(condition, |emitter| emitter.block(then), |emitter| emitter.block(otherwise))
            }
            StatementKind::For(local, domain, body) => {
                if let Some(rounds) = self.sweep_rounds((*local, domain), body)? {
                    return self.each_filtered(rounds, &mut |emitter, _, cell| {
                        emitter.bind(*local, cell).and_then(|()| emitter.block(body))
                    });
                }
                let elements = self.snapshot(domain)?;
                let size = self.callees.sizes.of_block(body);
                self.each_of(elements, size, &mut |emitter, element| {
                    emitter.bind(*local, element).and_then(|()| emitter.block(body))
                })
            }
            StatementKind::While(condition, body) => self.skippable(|emitter, done| {
                emitter.emit_loop(u64::MAX, |emitter| {
                    emitter.guard(condition, true, done)?;
                    emitter.spend(Register::Rounds)?;
                    emitter.block(body).map(|()| Word::TRUE)
                })
            }),
            StatementKind::Reveal(value, to) => self.with_arena_scope(|emitter| {
                let perceived = |emitter: &mut Self, unperceived| {
                    let perceives = emitter.register(Register::Perceives);
                    emitter.proceed_if(perceives, true, unperceived)?;
                    emitter.reveal(value, to.as_ref()).map(|()| Vec::new())
                };
                let unperceived = |emitter: &mut Self| {
                    [value].into_iter().chain(to).try_for_each(|expr| emitter.find_faults(expr)).map(|()| Vec::new())
                };
                emitter.either(perceived, unperceived).map(drop)
            }),
            StatementKind::Earn(player, amount) => self.with_arena_scope(|emitter| {
                let player = emitter.value(player)?.word();
                let [numerator, denominator] = emitter.value(amount)?.fraction();
                emitter.call_host(helpers::earn as *const (), &[emitter.registers, player, numerator, denominator]);
                Ok(())
            }),
            StatementKind::Require(condition) => match self.requirement {
                Requirement::Met => Ok(()),
                Requirement::Otherwise(illegal) => self.guard(condition, true, illegal),
            },
            StatementKind::Again => {
                self.set_register(Register::Again, Word::TRUE);
                Ok(())
            }
            StatementKind::Run(callee, arguments) => {
                let arguments = arguments.iter().map(|argument| self.snapshot(argument)).collect::<Lowered<_>>()?;
                self.run(callee, arguments)
            }
        }
    }

    fn find_faults(&mut self, expr: &Expr) -> Lowered {
        if self.callees.sizes.may_fail(expr, self.acting.is_some()) { self.value(expr).map(drop) } else { Ok(()) }
    }

    /// A value that later statements do not change.
    fn snapshot(&mut self, expr: &Expr) -> Lowered<Operand<'a>> {
        self.value(expr).and_then(|operand| self.copy_out_of_state(operand, &expr.ty))
    }

    fn assign_state(&mut self, place: &Expr, value: &Expr) -> Lowered {
        let unconverted = if let ExprKind::Convert(inner) = &value.kind { inner } else { value };
        if let (ExprKind::Join(head, tail), Type::List(..)) = (&unconverted.kind, &place.ty)
            && is_same_place(without_widening(head), place)
        {
            let tail = self.snapshot(tail)?;
            let place = self.locate(place)?;
            return self.append(place, tail);
        }
        let operand = match self.value(value)? {
            // Two places of one shape overlap only if one is a slice of the other, and copying runs forward.
            operand @ (Operand::Packed(_) | Operand::Bitset(_)) => operand,
            operand => self.copy_out_of_state(operand, &value.ty)?,
        };
        let place = self.locate(place)?;
        self.write(place, operand)
    }

    /// Values are immutable, so to change a part of a local, the local is assigned a changed copy of the whole.
    fn assign_local(&mut self, place: &Expr, operand: Operand<'a>) -> Lowered {
        match &place.kind {
            ExprKind::Local(local) => self.bind(*local, operand),
            ExprKind::Part(whole, part) => {
                let mut parts = self.value(whole)?.into_parts();
                parts[*part] = operand;
                self.assign_local(whole, Operand::Parts(parts))
            }
            ExprKind::Index(whole, index) => {
                let (container, index) = (self.value(whole)?, self.value(index)?);
                let ordinal = self.ordinal_in(&container, &whole.ty, index)?;
                let copy = self.concatenate(vec![container], whole.ty.element().unwrap_or(&place.ty))?;
                self.put(&copy, ordinal, operand)?;
                self.assign_local(whole, Operand::Sequence(copy))
            }
            _ => unreachable!("only places are assigned to"),
        }
    }

    fn set_membership(&mut self, set: &Expr, element: &Expr, member: bool) -> Lowered {
        let operand = self.snapshot(element)?;
        let ty = set.ty.element().unwrap_or(&Type::Never);
        if !lies_in_state(set) {
            let operands = [self.value(set)?, Operand::Items(vec![operand], element.ty.clone())];
            let changed =
                self.combine(if member { SetOperation::Union } else { SetOperation::Difference }, operands, ty)?;
            return self.assign_local(set, changed);
        }
        let place = self.locate(set)?;
        let Slot::Set(grid, members) = place.slot else { unreachable!("only sets have members") };
        self.skippable(|emitter, outside| {
            let first = emitter.multiply_add(place.lane, grid.extent, members.offset);
            let offset = emitter.grid_offset(operand, ty, grid, outside)?;
            let address = emitter.add(first, offset);
            emitter.write_bit(address, member.into());
            Ok(())
        })
    }
}
