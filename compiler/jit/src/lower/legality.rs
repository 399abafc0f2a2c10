//! Lists or counts the legal moves of one rule.

use ludex_ir::{Clause, Coding, Comparison, Expr, ExprKind, Local, MoveRule, Parameter, Type, Value, with_stack};
use ludex_optimise::sweep::{MoveSweep, Tail};

use super::control::MutableWord;
use super::pushdown::Filter;
use super::{Emitter, Label, Lowered, Operand, Requirement, StatePointer, Word};
use crate::analysis::{INLINE_LIMIT, RuleTemplate, conjuncts, enumerated_type, is_pointer_free, mentions};

/// Repeated arguments with more codes than this are found by a sorted list, as clearing a bit for each would be slow.
const MAX_CLEARED_BITS: usize = 1 << 12;

/// Emits what is done with an argument and its code.
type VisitArgument<'o, 'a, 'f> = &'o mut dyn FnMut(&mut Emitter<'a, 'f>, Word, Operand<'a>) -> Lowered;

/// Which moves are wanted. The word is the address of the planes of the game's support, or of zeros.
#[derive(Clone, Copy)]
pub(super) enum Listing {
    /// Those whose guards hold, whatever their bodies require.
    Guarded,
    Legal(Word),
    /// The number of the legal ones. The code bails out if making one of them would fail.
    Counted(Word),
}

/// A rule whose moves are being listed.
struct MoveLoop<'r> {
    rule: &'r MoveRule,
    listing: Listing,
    /// At index `n`, the conjuncts of the guard that are tested once `n` arguments are chosen.
    conditions: Vec<Vec<&'r Expr>>,
    first: Word,
    /// Where the next move goes, and where the room for moves ends.
    cursor: MutableWord,
    end: Word,
    done: Label,
}

impl MoveLoop<'_> {
    /// Whether a move's body is tried on a copy of the state, unless the move is beyond doubt.
    fn runs_bodies(&self) -> bool {
        match self.listing {
            Listing::Guarded => false,
            Listing::Legal(_) => self.rule.requires,
            Listing::Counted(_) => true,
        }
    }
}

/// A parameter's listed values as a constant.
pub(super) fn listed_domain(parameter: &Parameter) -> Option<Expr> {
    let Coding::Listed(listing) = &parameter.coding else { return None };
    let values = match &parameter.domain.body.kind {
        // The constant pool knows a constant by its address, so reuse this one.
        ExprKind::Constant(whole) if whole.parts().len() == listing.values().len() => whole.clone(),
        _ => Value::Parts(listing.values().into()),
    };
    let ty = Type::list(parameter.ty.clone(), Some(listing.values().len()));
    Some(Expr { kind: ExprKind::Constant(values), ty, span: parameter.domain.span })
}

/// Whether a domain plainly yields no value twice.
fn is_distinct(domain: &Expr) -> bool {
    match &domain.kind {
        ExprKind::Range(..) | ExprKind::Every => true,
        ExprKind::Constant(values) if values.parts().is_sorted_by(|a, b| a < b) => true,
        ExprKind::Comprehension(clauses, element) => match (&clauses[..], &unconverted(element).kind) {
            ([Clause::For(bound, domain), later @ ..], ExprKind::Local(local)) => {
                bound == local && is_distinct(domain) && !later.iter().any(|clause| matches!(clause, Clause::For(..)))
            }
            _ => false,
        },
        _ => matches!(domain.ty, Type::Set(_)),
    }
}

/// The expression under a conversion that keeps different values apart.
fn unconverted(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Convert(inner) if is_pointer_free(&expr.ty) => inner,
        _ => expr,
    }
}

fn is_never_empty(parameter: &Parameter) -> bool {
    let is_fixed = matches!(parameter.coding, Coding::Listed(_)) || enumerated_type(&parameter.domain.body).is_some();
    is_fixed && parameter.codes() != Some(0)
}

impl<'a, 'f> Emitter<'a, 'f> {
    /// Writes the numbers of moves from `start` on, until `end` is reached, and gives where it stopped. If they are only
    /// counted, it gives their number plus `start`.
    pub(super) fn list_moves(
        &mut self,
        template: &RuleTemplate,
        listing: Listing,
        first: Word,
        [start, end]: [Word; 2],
    ) -> Lowered<Word> {
        let rule = template.rule(self.rules);
        let cursor = self.mutable_word(start);
        self.skippable(|emitter, done| {
            let move_loop = MoveLoop { rule, listing, conditions: emitter.schedule(rule), first, cursor, end, done };
            emitter.skippable(|emitter, by_loops| emitter.list_from_rows(template, &move_loop, by_loops))?;
            emitter.judge_by(rule, done)?;
            emitter.choose_arguments(&move_loop, &[], Word::ZERO)
        })?;
        Ok(self.get(cursor))
    }

    /// Does the whole job from the rule's rows, unless it has none that serve or a guard may fail.
    fn list_from_rows(&mut self, template: &RuleTemplate, move_loop: &MoveLoop, by_loops: Label) -> Lowered {
        let (rules, rule) = (self.rules, move_loop.rule);
        let (Listing::Legal(support) | Listing::Counted(support)) = move_loop.listing else { return Ok(()) };
        let counter = matches!(move_loop.listing, Listing::Counted(_)).then_some(move_loop.cursor);
        let serves = |moves: &&MoveSweep| {
            let has_whole_moves = |tail: &Tail| tail.parameters == rule.parameters.len() && tail.conjuncts > 0;
            (moves.is_ordered || counter.is_some()) && moves.tail.as_ref().is_none_or(has_whole_moves)
        };
        let Some(moves) = template.rows(rules).filter(serves) else { return Ok(()) };
        let doubted = move_loop.runs_bodies().then(|| template.with_doubts(rules)?.as_ref().ok()).flatten();
        let inputs =
            self.inputs_with(doubted.filter(|_| rule.requires).and_then(|_| template.support(rules)), support)?;
        let visit = &mut |emitter: &mut Self, code, is_doubtful| {
            emitter.skippable(|emitter, illegal| {
                if let Some(tail) = &moves.tail {
                    let open = rule.guard.iter().flat_map(|guard| conjuncts(&guard.body)).skip(tail.conjuncts);
                    emitter.judge_tail(rule, tail, open.collect(), code, illegal)?;
                }
                if move_loop.runs_bodies() {
                    emitter.when(is_doubtful, |emitter| {
                        let arguments = emitter.decode_arguments(rule, code)?;
                        emitter.check_weight_and_body(move_loop, &arguments, illegal)
                    })?;
                }
                emitter.write_move(move_loop, code)
            })
        };
        self.each_swept_move((doubted.unwrap_or(moves), &inputs), counter, [move_loop.done, by_loops], visit)?;
        Err(self.jump(move_loop.done))
    }

    /// Jumps unless the rule is one for the acting player.
    pub(super) fn judge_by(&mut self, rule: &MoveRule, illegal: Label) -> Lowered {
        rule.by.iter().try_for_each(|by| self.enter(by, Vec::new(), |emitter| emitter.guard(&by.body, true, illegal)))
    }

    /// Jumps unless some conjuncts of a rule's guard hold, given its first arguments.
    pub(super) fn judge_conjuncts(
        &mut self,
        rule: &MoveRule,
        conjuncts: Vec<&Expr>,
        arguments: Vec<Operand<'a>>,
        illegal: Label,
    ) -> Lowered {
        let Some(guard) = &rule.guard else { return Ok(()) };
        self.enter(guard, arguments, |emitter| conjuncts.iter().try_for_each(|it| emitter.guard(it, true, illegal)))
    }

    /// Jumps unless the move with this code lies in the domains of a tail, and meets some conjuncts.
    pub(super) fn judge_tail(
        &mut self,
        rule: &MoveRule,
        tail: &Tail,
        conjuncts: Vec<&Expr>,
        code: Word,
        illegal: Label,
    ) -> Lowered {
        let arguments = self.decode_arguments(rule, code)?;
        let open = rule.parameters.iter().zip(&arguments).skip(tail.parameters);
        for (parameter, argument) in open.filter(|(parameter, _)| matches!(parameter.coding, Coding::Ordinal)) {
            let domain = &parameter.domain.body;
            match enumerated_type(domain) {
                Some(ty) => self.ordinal(argument.clone(), &ty, illegal).map(drop)?,
                None => self.value(domain).and_then(|domain| self.has_element(domain, argument.clone(), illegal))?,
            }
        }
        self.judge_conjuncts(rule, conjuncts, arguments, illegal)
    }

    /// Hoists each conjunct of the guard out of as many loops over arguments as it can. Hoisting must not hide a fault
    /// of a domain, nor raise one that the interpreter would not reach.
    fn schedule<'r>(&mut self, rule: &'r MoveRule) -> Vec<Vec<&'r Expr>> {
        let mut conditions = vec![Vec::new(); rule.parameters.len() + 1];
        let mut chosen = 0;
        for condition in rule.guard.iter().flat_map(|guard| conjuncts(&guard.body)) {
            let sizes = &mut self.callees.sizes;
            let may_fail = sizes.may_fail(condition, !rule.chance);
            let must_follow = |(index, parameter): &(usize, &Parameter)| {
                mentions(condition, |local| local == Local(*index))
                    || sizes.may_fail(&parameter.domain.body, !rule.chance)
                    || (may_fail && !is_never_empty(parameter))
            };
            let last = rule.parameters.iter().enumerate().rfind(must_follow);
            chosen = last.map_or(chosen, |(index, _)| chosen.max(index + 1));
            conditions[chosen].push(condition);
        }
        conditions
    }

    fn choose_arguments(&mut self, move_loop: &MoveLoop, arguments: &[Operand<'a>], code: Word) -> Lowered {
        let MoveLoop { rule, conditions, .. } = move_loop;
        self.skippable(|emitter, illegal| {
            emitter.judge_conjuncts(rule, conditions[arguments.len()].clone(), arguments.to_vec(), illegal)?;
            let Some(parameter) = rule.parameters.get(arguments.len()) else {
                emitter.check_weight_and_body(move_loop, arguments, illegal)?;
                return emitter.write_move(move_loop, code);
            };
            emitter.each_argument(move_loop, arguments, &mut |emitter, digit, argument| {
                let code = emitter.multiply_add(code, parameter.codes().unwrap_or(0), digit);
                with_stack(|| emitter.choose_arguments(move_loop, &[arguments, &[argument]].concat(), code))
            })
        })
    }

    fn write_move(&mut self, move_loop: &MoveLoop, code: Word) -> Lowered {
        if let Listing::Counted(_) = move_loop.listing {
            self.update(move_loop.cursor, |emitter, count| emitter.add(count, Word::ONE));
            return Ok(());
        }
        let cursor = self.get(move_loop.cursor);
        let number = self.add(move_loop.first, code);
        self.store(cursor, Word::ZERO, number);
        let next = self.update(move_loop.cursor, |emitter, cursor| emitter.advance(cursor, Word::ONE));
        let has_room = self.compare(Comparison::NotEqual, next, move_loop.end);
        self.proceed_if(has_room, true, move_loop.done)
    }

    /// Visits each distinct value of the next parameter.
    fn each_argument(
        &mut self,
        move_loop: &MoveLoop,
        earlier: &[Operand<'a>],
        on_argument: VisitArgument<'_, 'a, 'f>,
    ) -> Lowered {
        let rule = move_loop.rule;
        let index = earlier.len();
        let parameter = &rule.parameters[index];
        let listed = listed_domain(&rule.parameters[index]);
        let domain = listed.as_ref().unwrap_or(&parameter.domain.body);
        let coded = |emitter: &mut Self, at: Word, argument: &Operand<'a>| match listed {
            Some(_) => Ok(at),
            None => emitter.ordinal(argument.clone(), &parameter.ty, emitter.bail),
        };
        let filter = self.filter(move_loop, index, domain).filter(|_| listed.is_some() || is_distinct(domain));
        let conditions: Vec<_> = move_loop.conditions[index + 1].iter().map(|condition| (*condition, true)).collect();
        let narrow =
            |emitter: &mut Self| match (emitter.sweep_filter((Local(index), domain), &[], &conditions)?, filter) {
                (None, Some(filter)) => emitter.push_down(domain, &filter),
                (swept, _) => Ok(swept),
            };
        if let Some(guard) = &rule.guard
            && let Some(filtered) = self.enter(guard, earlier.to_vec(), narrow)?
        {
            return self.each_filtered(filtered, &mut |emitter, at, argument| {
                coded(emitter, at, &argument).and_then(|code| on_argument(emitter, code, argument))
            });
        }
        let size = self.size_after(move_loop, index);
        if listed.is_some() {
            let values = self.value(domain)?;
            let length = self.length(&values)?;
            return self.repeat_or_unroll(length, size, &mut |emitter, at| {
                emitter.element(&values, at).and_then(|argument| on_argument(emitter, at, argument))
            });
        }
        self.enter(&parameter.domain, earlier.to_vec(), |emitter| emitter.each_distinct(parameter, size, on_argument))
    }

    /// The conjunct of the guard to push down into a parameter's loop: the first, unless a look-up among constant pairs
    /// can safely be tested before it.
    fn filter<'r>(&mut self, move_loop: &MoveLoop<'r>, index: usize, domain: &Expr) -> Option<Filter<'r>> {
        let conditions = &move_loop.conditions[index + 1];
        let filter = |test: &&'r Expr| Filter::new(Local(index), &[], Some((*test, true)));
        let safe = conditions.iter().take_while(|test| !self.callees.sizes.may_fail(test, !move_loop.rule.chance));
        safe.filter_map(filter).find(|it| it.is_pair_lookup(domain)).or_else(|| conditions.first().and_then(filter))
    }

    fn each_distinct(&mut self, parameter: &Parameter, size: usize, on_argument: VisitArgument<'_, 'a, 'f>) -> Lowered {
        let domain = &parameter.domain.body;
        let codes = match parameter.codes().and_then(|codes| i64::try_from(codes).ok()) {
            Some(codes) => Type::int(0, codes - 1),
            None => Type::INT,
        };
        let grid = self.pool.grid(&codes).filter(|grid| grid.extent <= MAX_CLEARED_BITS);
        let seen = (!is_distinct(domain)).then(|| self.set_builder(&codes, grid)).transpose()?;
        let visit = &mut |emitter: &mut Self, argument: Operand<'a>| {
            let argument = emitter.convert(argument, &parameter.ty)?;
            // The body of a rule that requires runs on a copy of the state, where this must not be read.
            let argument = emitter.copy_out_of_state(argument, &parameter.ty)?;
            let code = emitter.ordinal(argument.clone(), &parameter.ty, emitter.bail)?;
            let is_new = seen
                .as_ref()
                .map_or(Ok(Word::TRUE), |seen| emitter.add_member(seen, Operand::Scalar(code), emitter.bail))?;
            emitter.when(is_new, |emitter| on_argument(emitter, code, argument))
        };
        // A fault anywhere in the domain counts, even if listing stops at the first move.
        if matches!(domain.kind, ExprKind::Comprehension(..))
            && !self.callees.sizes.may_fail(domain, self.acting.is_some())
        {
            return self.each(domain, size, visit);
        }
        let elements = self.value(domain)?;
        self.each_of(elements, size, visit)
    }

    /// About the size of the code that follows the choice of this parameter's argument.
    fn size_after(&mut self, move_loop: &MoveLoop, index: usize) -> usize {
        let rule = move_loop.rule;
        if move_loop.runs_bodies() || index + 1 < rule.parameters.len() {
            return INLINE_LIMIT;
        }
        let judged =
            move_loop.conditions[index + 1].iter().copied().chain(rule.weight.iter().map(|weight| &weight.body));
        10 + judged.map(|expr| self.callees.sizes.of_expr(expr)).sum::<usize>()
    }

    fn check_weight_and_body(&mut self, move_loop: &MoveLoop, arguments: &[Operand<'a>], illegal: Label) -> Lowered {
        let rule = move_loop.rule;
        if rule.weight.is_some() {
            let [numerator, _] = self.weight(rule, arguments.to_vec())?;
            self.proceed_if(numerator, true, illegal)?;
        }
        if !move_loop.runs_bodies() {
            return Ok(());
        }
        if !rule.chance {
            self.sole_player_on_turn()?;
        }
        self.with_arena_scope(|emitter| {
            let trial = emitter.allocate(emitter.words().into(), 1)?;
            emitter.copy(trial, emitter.state.address, emitter.words().into());
            (emitter.state, emitter.requirement) =
                (StatePointer { address: trial, frozen: false }, Requirement::Otherwise(illegal));
            let flow = emitter.inline_procedure(&rule.body, arguments.to_vec());
            (emitter.state, emitter.requirement) = (emitter.before, Requirement::Met);
            flow
        })
    }

    /// A numerator that is not negative, and a denominator.
    pub(super) fn weight(&mut self, rule: &MoveRule, arguments: Vec<Operand<'a>>) -> Lowered<[Word; 2]> {
        let Some(function) = &rule.weight else { return Ok([Word::ONE; 2]) };
        let weight = self.inline(function, arguments)?.fraction();
        self.ensure_that(weight[0], Comparison::AtLeast, Word::ZERO).map(|()| weight)
    }
}
