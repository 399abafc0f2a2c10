//! Lowers expressions to operands.

use ludex_ir::{Comparison, Expr, ExprKind, Fold, Interval, MAX_LIST_LENGTH, Turns, Type, Value, with_stack};

use super::packed::StateRef;
use super::{Emitter, Lowered, Operand, Word};
use crate::analysis::{fits, is_pointer_free, is_speculable, lies_in_state};
use crate::run::{BAILED, Register, helpers};

/// The list of a set that is written out, as in `rights -= [from, to]`. Its members can then be put straight on the other
/// operand's grid, rather than on that of their own wider type.
fn written_members(set: &Expr) -> Option<&Expr> {
    let ExprKind::Convert(list) = &set.kind else { return None };
    let is_written = matches!((&list.kind, &list.ty), (ExprKind::Build(_), Type::List(..)));
    (is_written && fits(list.ty.element()?, set.ty.element()?)).then_some(list)
}

impl<'a> Emitter<'a, '_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Lowered<Operand<'a>> {
        let operand = match &expr.kind {
            ExprKind::Constant(value) => self.constant(value, &expr.ty)?,
            ExprKind::Local(local) => self.local(*local)?,
            _ if is_pointer_free(&expr.ty) => {
                with_stack(|| self.with_arena_scope(|emitter| emitter.lower_compound(expr)))?
            }
            _ => with_stack(|| self.lower_compound(expr))?,
        };
        match (operand, expr.ty.interval()) {
            (_, Some(interval)) if interval.is_empty() => Err(self.bail_out()),
            (Operand::Scalar(word), Some(interval)) => Ok(Operand::Scalar(word.within(interval))),
            (operand, _) => Ok(operand),
        }
    }

    pub(super) fn word(&mut self, expr: &Expr) -> Lowered<Word> {
        Ok(self.value(expr)?.word())
    }

    pub(super) fn values(&mut self, exprs: &[Expr]) -> Lowered<Vec<Operand<'a>>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn pair(&mut self, a: &Expr, b: &Expr) -> Lowered<[Operand<'a>; 2]> {
        Ok([self.value(a)?, self.value(b)?])
    }

    fn lower_compound(&mut self, expr: &Expr) -> Lowered<Operand<'a>> {
        use ExprKind as E;
        let element = expr.ty.element().unwrap_or(&expr.ty);
        Ok(match &expr.kind {
            E::Constant(_) | E::Local(_) => self.value(expr)?,
            E::Part(whole, part) if !lies_in_state(whole) => self.value(whole)?.into_parts().swap_remove(*part),
            E::Index(whole, index) if !lies_in_state(whole) => self.index(whole, index)?,
            E::Variable(_) | E::Part(..) | E::Index(..) => {
                let place = self.locate(expr)?;
                self.read(place)?
            }
            E::Mover => Operand::Scalar(self.mover()?),
            E::Stuck => Operand::Scalar(self.stuck()?),
            E::Repetitions(argument) => Operand::Scalar(self.repetitions(argument, &expr.ty)?),
            E::Let(local, value, body) => {
                self.bind_value(*local, value)?;
                self.value(body)?
            }
            E::If(condition, then, otherwise) => self.conditional(&expr.ty, condition, then, otherwise)?,
            E::Not(operand) => Operand::Scalar(self.word(operand).map(|truth| self.not(truth))?),
            E::And(operands) | E::Or(operands) if is_speculable(expr) => {
                let combine: fn(&mut Self, Word, Word) -> Word =
                    if let E::And(_) = expr.kind { Self::and } else { Self::or };
                let start = Word::from(matches!(expr.kind, E::And(_)));
                let all = operands
                    .iter()
                    .try_fold(start, |all, operand| self.word(operand).map(|next| combine(self, all, next)));
                Operand::Scalar(all?)
            }
            E::And(_) | E::Or(_) | E::Contains(..) | E::Fold(Fold::Any | Fold::All, _) => {
                Operand::Scalar(self.decide(|emitter, otherwise| emitter.branch(expr, true, otherwise))?)
            }
            E::Compare(comparison, a, b) => {
                let [a, b] = self.pair(a, b)?;
                Operand::Scalar(self.compare_operands(*comparison, a, b)?)
            }
            E::Arithmetic(operation, a, b) => {
                self.pair(a, b).and_then(|pair| self.calculate(*operation, pair, &expr.ty))?
            }
            E::Sets(operation, a, b) => self
                .pair(a, written_members(b).unwrap_or(b))
                .and_then(|pair| self.combine(*operation, pair, element))?,
            E::Join(a, b) => {
                Operand::Sequence(self.pair(a, b).and_then(|pair| self.concatenate(pair.into(), element))?)
            }
            E::Slice(list, start, end) => {
                let operand = self.value(list)?;
                let start = self.word(start)?;
                let end = self.word(end)?;
                self.slice(operand, list.ty.element().unwrap_or(element), start, end)?
            }
            E::Build(parts) if expr.ty.parts().is_some() => Operand::Parts(self.values(parts)?),
            E::Build(items) => Operand::Items(self.values(items)?, element.clone()),
            E::Fill(filler) => self.fill(&expr.ty, filler)?,
            E::Convert(operand) if fits(&operand.ty, &expr.ty) => self.value(operand)?,
            E::Convert(operand) => {
                let by_loops =
                    |emitter: &mut Self| emitter.value(operand).and_then(|operand| emitter.convert(operand, &expr.ty));
                if let Type::Set(_) = expr.ty { self.sweep_set(expr, by_loops)? } else { by_loops(self)? }
            }
            E::Range(..) | E::Every => {
                let domain = self.lazy_domain(expr)?;
                self.length(&domain).and_then(|length| self.check_length(length))?;
                domain
            }
            E::Comprehension(..) => self.collect(expr)?,
            E::Fold(fold, domain) => self.fold(&expr.ty, *fold, domain)?,
            E::Interpreted(..) => return Err(self.bail_out()),
            E::Reach(start, local, successors) => {
                self.sweep_set(expr, |emitter| emitter.reach(element, start, *local, successors))?
            }
            E::Call(callee, arguments) => self.values(arguments).and_then(|arguments| self.call(callee, arguments))?,
            E::Ask(column, _) => {
                let row = self.register(Register::Constants);
                let address = self.advance(row, *column);
                self.load_flat(address, &expr.ty)?
            }
        })
    }

    fn conditional(&mut self, ty: &Type, condition: &Expr, then: &Expr, otherwise: &Expr) -> Lowered<Operand<'a>> {
        if !is_speculable(then) || !is_speculable(otherwise) {
            let first =
                |emitter: &mut Self, label| emitter.guard(condition, true, label).and_then(|()| emitter.value(then));
            return self.choose(ty, first, |emitter| emitter.value(otherwise));
        }
        let truth = self.word(condition)?;
        if let Some(truth) = truth.known() {
            return self.value(if truth == 1 { then } else { otherwise });
        }
        let [a, b] = self.pair(then, otherwise)?;
        let (a, b) = (self.flatten(a, ty)?, self.flatten(b, ty)?);
        let words: Vec<Word> = a.into_iter().zip(b).map(|(a, b)| self.select(truth, a, b)).collect();
        self.unflatten(&words, ty)
    }

    /// Finds a part of a variable, without reading the rest.
    pub(super) fn locate(&mut self, expr: &Expr) -> Lowered<StateRef<'a>> {
        match &expr.kind {
            ExprKind::Variable(variable) => Ok(self.variable(*variable)),
            ExprKind::Part(whole, part) => Ok(self.locate(whole)?.part(*part)),
            ExprKind::Index(whole, index) => {
                let place = self.locate(whole)?;
                let slice = self.state_slice(place);
                let index = self.value(index)?;
                let lanes = match (place.ty, slice.grid) {
                    (Type::Array(indices, _), Some(grid)) => self.grid_offset(index, indices, grid, self.bail)?,
                    _ => self.check_index(index, slice.length)?,
                };
                Ok(self.beyond(slice.first, lanes))
            }
            _ => unreachable!("only the parts of variables lie in the state"),
        }
    }

    fn index(&mut self, whole: &Expr, index: &Expr) -> Lowered<Operand<'a>> {
        let [container, index] = self.pair(whole, index)?;
        if let (Operand::Packed(slice), Type::Array(indices, _)) = (&container, &whole.ty)
            && let (Some(grid), Some(StateRef { ty: Type::Array(own, _), .. })) = (slice.grid, slice.whole)
            && own == indices
        {
            let lanes = self.grid_offset(index, indices, grid, self.bail)?;
            let place = self.beyond(slice.first, lanes);
            return self.read(place);
        }
        let ordinal = self.ordinal_in(&container, &whole.ty, index)?;
        self.element(&container, ordinal)
    }

    /// The ordinal of the element at an index of an array or list.
    pub(super) fn ordinal_in(&mut self, container: &Operand<'a>, ty: &Type, index: Operand<'a>) -> Lowered<Word> {
        match ty {
            Type::Array(indices, _) => self.ordinal(index, indices, self.bail),
            _ => self.length(container).and_then(|length| self.check_index(index, length)),
        }
    }

    fn fill(&mut self, ty: &Type, filler: &Expr) -> Lowered<Operand<'a>> {
        let Type::Array(index, element) = ty else { unreachable!("only arrays are filled") };
        let size = index.count().filter(|size| *size <= MAX_LIST_LENGTH as u64).ok_or_else(|| self.bail_out())?;
        if let ExprKind::Constant(value) = &filler.kind {
            return Ok(Operand::Constant(
                Value::from_iter(std::iter::repeat_n(value.clone(), size as usize)),
                ty.clone(),
            ));
        }
        let filler = self.value(filler)?;
        let filler = self.flatten(filler, element)?;
        let array = self.new_sequence(size.into(), element)?;
        self.repeat_or_unroll(size.into(), 8, &mut |emitter, index| {
            let address = emitter.multiply_add(index, 8 * filler.len(), array.address);
            emitter.store_all(address, &filler);
            Ok(())
        })?;
        Ok(Operand::Sequence(array))
    }

    /// The player, or the list or set of players, whose turn it is before the step.
    fn players_on_turn(&mut self) -> Lowered<Operand<'a>> {
        let state = std::mem::replace(&mut self.state, self.before);
        let acting = self.acting.take();
        let players = match &self.rules.turns {
            Turns::Rotating(variable) => self.read(self.variable(*variable)),
            Turns::Rule(rule) => {
                self.inline(rule, Vec::new()).and_then(|players| self.copy_out_of_state(players, &rule.body.ty))
            }
        };
        (self.state, self.acting) = (state, acting);
        players
    }

    /// A bit for each player whose turn it is before the step.
    pub(super) fn on_turn(&mut self) -> Lowered<Word> {
        let holders = self.players_on_turn()?;
        self.bits_of_players(holders)
    }

    pub(super) fn bits_of_players(&mut self, players: Operand<'a>) -> Lowered<Word> {
        if let Operand::Scalar(player) = players {
            return Ok(self.shift_left(Word::ONE, player));
        }
        Ok(self.flatten(players, &Type::Set(Type::Enum(self.rules.players.clone()).into()))?[0])
    }

    pub(super) fn mover(&mut self) -> Lowered<Word> {
        self.acting.map_or_else(|| self.sole_player_on_turn(), Ok)
    }

    pub(super) fn sole_player_on_turn(&mut self) -> Lowered<Word> {
        let players = match self.players_on_turn()? {
            Operand::Scalar(player) => return Ok(player),
            holders => self.bits_of_players(holders)?,
        };
        let count = self.count_ones(players);
        self.ensure_that(count, Comparison::Equal, Word::ONE)?;
        Ok(self.lowest_bit(players).below(self.rules.players.members.len() as u64))
    }

    fn stuck(&mut self) -> Lowered<Word> {
        let top = self.get(self.top);
        self.set_register(Register::Top, top);
        let stuck = self.call_host(helpers::stuck as *const (), &[self.registers, self.state.address]);
        self.ensure_that(stuck, Comparison::NotEqual, BAILED)?;
        Ok(stuck.within(Interval::new(0, 1)))
    }
}
