//! Lowers programs, moves and strategies.

use std::sync::Arc;

use ludex_check::quote::{MoveName, Operator, Quote};
use ludex_check::types::PROGRAM;
use ludex_check::{Construction, GameSource, Model};
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Conduct, Formula, Pattern, Program, ProgramKind, Strategy, Update};
use ludex_game::{Player, write_name};
use ludex_ir::{Expr, ExprKind, Interpreter, Type, Value, with_stack};

use crate::built_ins::Semantics;
use crate::constructed::SpelledStep;
use crate::evaluator::{TermKey, fault, opened};
use crate::events::{EventPattern, MadeBy};
use crate::formulas::failure;
use crate::leaves::RuleMoves;
use crate::lowering::{Locals, Lowered, Lowering, Obstacle, Operands, Term, invalid};

impl Term for Program {
    const CAN_WAIT: bool = false;

    fn lower(lowering: &mut Lowering, expr: &Expr, frame: &mut Locals) -> Lowered<Program> {
        match with_stack(|| lowering.program(expr, frame)) {
            Err(Obstacle::Failed(error)) if error.is_fault() => Ok(Program::fail().when(failure(error))),
            Err(Obstacle::Position(_)) if expr.ty == Type::Move => Ok(matching(frame.defer(lowering.shared, expr))),
            lowered => lowered,
        }
    }

    fn build(lowering: &mut Lowering, quote: &Quote, frame: &mut Locals) -> Lowered<Program> {
        lowering.program_quote(quote, frame)
    }

    fn either(cases: Vec<Program>) -> Program {
        Program::choice(cases)
    }

    fn only_if(self, condition: Formula) -> Program {
        self.when(condition)
    }
}

/// Whether a program, move or strategy is the result of running something, and so is no term to take apart.
fn is_computed(quote: &Quote) -> bool {
    match quote.operator {
        Operator::BuiltIn(built_in) => built_in.evaluation::<Semantics>().is_none(),
        ref other => matches!(other, Operator::Result(_)),
    }
}

fn matching(pattern: impl Pattern + 'static) -> Program {
    ProgramKind::Move { actor: None, pattern: Some(Arc::new(pattern)) }.into()
}

impl Lowering<'_> {
    /// A program, a move or a strategy.
    fn program(&mut self, expr: &Expr, frame: &mut Locals) -> Lowered<Program> {
        match (&expr.kind, Quote::of(expr)) {
            (ExprKind::Ask(_, question), Some(quote)) if !is_computed(quote) => {
                let arguments = self.question_arguments(question, frame)?;
                match quote.operator {
                    Operator::Strategy(_) | Operator::Automaton(_) => {
                        Ok(ProgramKind::Follow(Strategy::clone(&*self.strategy_quote(quote, &arguments)?)).into())
                    }
                    _ => self.quoted(quote, &arguments),
                }
            }
            _ => self.structure(expr, frame).unwrap_or_else(|| self.program_value(expr, frame)),
        }
    }

    fn program_value(&mut self, expr: &Expr, frame: &Locals) -> Lowered<Program> {
        if self.is_dry_run() {
            return Ok(if expr.ty == PROGRAM { Program::fail() } else { Program::any() });
        }
        let value = if expr.ty == Type::Move { self.fixed(expr, frame)? } else { Some(self.known(expr, frame)?) };
        Ok(match value.ok_or(Obstacle::Position(expr.span))? {
            Value::Move(made) => matching(made),
            value => match opened::<Program>(&value) {
                Some(program) => Program::clone(&program),
                None => ProgramKind::Follow(as_strategy(&value, expr)?).into(),
            },
        })
    }

    /// Lowers a part of a program that may run after a step, and so cannot read the current position.
    pub fn later<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.moved, true);
        let lowered = lower(self);
        self.moved = outer;
        lowered
    }

    fn programs(&mut self, operands: &[Expr], frame: &mut Locals) -> Lowered<Vec<Program>> {
        operands.iter().map(|operand| Program::lower(self, operand, frame)).collect()
    }

    fn program_quote(&mut self, quote: &Quote, frame: &mut Locals) -> Lowered<Program> {
        use ProgramKind as P;
        let operands = &quote.operands[..];
        let mut it = Operands { lowering: self, exprs: operands, frame };
        let kind = match &quote.operator {
            Operator::Step(name, indices) => return self.step(*name, indices, operands, frame),
            Operator::Spelled(pattern) => {
                let arguments = (0..operands.len()).map(|index| it.deferred(index)).collect();
                return Ok(matching(SpelledStep { pattern: pattern.clone(), arguments }));
            }
            Operator::Letter(name) => return Ok(self.action_letter(name)),
            Operator::Any => return Ok(Program::any()),
            Operator::Follow => return it.program(0),
            Operator::Play => match it.program(0)? {
                program if program.has_dual() => return invalid(quote.span, "`dual` cannot be played"),
                program => return Ok(program),
            },
            Operator::By => {
                let step = it.program(1)?;
                let player = it.player(0)?;
                self.made_by(player, step.kind())
            }
            Operator::Test => P::Test(it.formula(0)?),
            Operator::Sequence => {
                let (first, rest) = operands.split_at(operands.len().min(1));
                P::Sequence([self.programs(first, frame)?, self.later(|this| this.programs(rest, frame))?].concat())
            }
            Operator::Choice => P::Choice(self.programs(operands, frame)?),
            Operator::Intersection => P::Intersection(self.relations(operands, "&", frame)?),
            Operator::Converse => P::Converse(self.later(|this| this.relations(operands, "~", frame))?.remove(0)),
            Operator::Star => P::Star(it.later_program(0)?),
            Operator::While => {
                let body = it.later_program(1)?;
                return Ok(Program::while_do(it.formula(0)?, body));
            }
            Operator::Choose => {
                let choices = self.elements::<Program>(&operands[0], frame)?.into_iter();
                P::Choice(choices.map(|(guards, choice)| guards.into_iter().rfold(choice, Program::when)).collect())
            }
            Operator::Dual => P::Dual(it.program(0)?),
            Operator::Announce => P::Update(Update::Announce(it.formula(0)?)),
            Operator::BuiltIn(built_in) if let Some(Semantics::Program(lower)) = built_in.evaluation() => {
                lower(&mut it)?
            }
            Operator::BuiltIn(built_in) if let Some(Semantics::Update(lower)) = built_in.evaluation() => {
                P::Update(lower(&mut it)?)
            }
            _ => return Err(Obstacle::Position(quote.span)),
        };
        Ok(kind.into())
    }

    /// The operands of `&` or `~`, which must be plain relations between positions.
    fn relations(&mut self, operands: &[Expr], symbol: &str, frame: &mut Locals) -> Lowered<Vec<Program>> {
        let programs = self.programs(operands, frame)?;
        match programs.iter().zip(operands).find(|(program, _)| program.updates() || program.has_dual()) {
            Some((program, operand)) if program.updates() => {
                invalid(operand.span, format!("an update cannot stand under `{symbol}`"))
            }
            Some((_, operand)) => invalid(operand.span, format!("`dual` cannot stand under `{symbol}`")),
            None => Ok(programs),
        }
    }

    /// The model in use, and whether it is its tree of histories, in which events are moves.
    fn model(&self) -> Option<(&Model, bool)> {
        match &self.shared.instance.as_ref()?.source {
            GameSource::Model(model) => Some((model, false)),
            GameSource::Derived(Construction::Histories(_), parts) => match &parts[0].source {
                GameSource::Model(model) => Some((model, true)),
                _ => None,
            },
            _ => None,
        }
    }

    fn made_by(&self, player: Player, step: &ProgramKind) -> ProgramKind {
        match (step, self.model()) {
            (ProgramKind::Move { pattern, .. }, None) => {
                ProgramKind::Move { actor: Some(player), pattern: pattern.clone() }
            }
            (ProgramKind::Move { pattern, .. }, Some((model, is_tree))) => {
                let relations = (!is_tree).then(|| Interpreter::new(model.relations().0, self.shared.limits.clone()));
                matching(MadeBy { player, pattern: pattern.clone(), relations }).kind().clone()
            }
            (ProgramKind::Update(Update::Event(pattern)), _) => {
                let made_by = MadeBy { player, pattern: Some(pattern.clone()), relations: None };
                ProgramKind::Update(Update::Event(Arc::new(made_by)))
            }
            (other, _) => other.clone(),
        }
    }

    fn event(&self, rule: usize, indices: &[usize], operands: &[Expr], frame: &Locals) -> Program {
        // A dry run has no model, and cannot tell whether an event is an update or a move.
        let Some((model, is_tree)) = self.model() else { return Program::fail() };
        let arguments =
            indices.iter().zip(operands).map(|(index, operand)| (*index, frame.defer(self.shared, operand)));
        let pattern = EventPattern(RuleMoves { rules: model.events.clone(), rule, arguments: arguments.collect() });
        if is_tree { matching(pattern) } else { ProgramKind::Update(Update::Event(Arc::new(pattern))).into() }
    }

    fn step(&mut self, name: MoveName, indices: &[usize], operands: &[Expr], frame: &Locals) -> Lowered<Program> {
        let (rule, rules) = match (name, self.shared.rules()) {
            (MoveName::Event(rule), _) => return Ok(self.event(rule, indices, operands, frame)),
            (MoveName::Rule(rule), Some(rules)) => (rule, rules),
            _ => return Ok(Program::any()),
        };
        if indices.len() == rules.moves[rule].parameters.len() {
            let values: Option<Vec<Value>> =
                operands.iter().map(|operand| self.fixed(operand, frame).ok().flatten()).collect();
            if let Some(values) = values {
                return Ok(rules.moves[rule].encode(&values).map_or_else(Program::fail, matching));
            }
        }
        let arguments =
            indices.iter().zip(operands).map(|(index, operand)| (*index, frame.defer(self.shared, operand)));
        Ok(matching(RuleMoves { rules: rules.clone(), rule, arguments: arguments.collect() }))
    }

    pub fn strategy(&mut self, expr: &Expr, frame: &Locals) -> Lowered<Strategy> {
        if self.is_dry_run() {
            return Ok(Strategy { name: String::new(), player: 0, conduct: Conduct::Written(Program::any()) });
        }
        as_strategy(&self.known(expr, frame)?, expr)
    }

    pub fn strategy_quote(&mut self, quote: &Quote, arguments: &[Value]) -> Lowered<Arc<Strategy>> {
        let frame = &mut Locals::new(&quote.locals, &arguments[1..]);
        self.remembered(TermKey::Whole, arguments, |this| this.written_strategy(quote, frame).map(Arc::new))
    }

    pub fn written_strategy(&mut self, quote: &Quote, frame: &mut Locals) -> Lowered<Strategy> {
        if let Operator::Automaton(code) = &quote.operator {
            if self.is_dry_run() {
                return self.strategy(&quote.operands[0], frame);
            }
            let values = quote.operands.iter().map(|operand| self.known(operand, frame)).collect::<Lowered<_>>()?;
            return Ok(crate::automata::automaton(self.shared, code, values)?);
        }
        let (body, rest) = quote.operands.split_first().ok_or(Obstacle::Position(quote.span))?;
        let program = self.later(|this| Program::lower(this, body, frame))?;
        if !program.is_single_step() {
            let error = Diagnostic::error("a strategy must make exactly one move").at(body.span);
            return Err(Obstacle::Invalid(
                error.note("tests may come before and after it, as in `?(n > 2); take(2); ?safe`"),
            ));
        }
        let (name, player) = match (&quote.operator, rest) {
            _ if self.is_dry_run() => (String::new(), 0),
            (Operator::Strategy(Some(name)), [player]) => (write_name(name).into_owned(), self.player(player, frame)?),
            (Operator::Strategy(Some(name)), [player, arguments @ ..]) => {
                let arguments = arguments.iter().map(|it| self.written(it, frame)).collect::<Lowered<Vec<_>>>()?;
                (format!("{}({})", write_name(name), arguments.join(", ")), self.player(player, frame)?)
            }
            _ => match owners(&program)[..] {
                [player, ref others @ ..] if others.iter().all(|other| *other == player) => {
                    ("strategy".to_string(), player)
                }
                _ => {
                    return invalid(
                        body.span,
                        "this program is not one player's; declare it as `strategy s for p = ...`",
                    );
                }
            },
        };
        Ok(Strategy { name, player, conduct: Conduct::Written(program) })
    }
}

pub(crate) fn as_strategy(value: &Value, expr: &Expr) -> Lowered<Strategy> {
    Ok(opened::<Strategy>(value)
        .map(Arc::unwrap_or_clone)
        .ok_or_else(|| fault(expr.span, "`none` is used as a strategy"))?)
}

/// The players of the strategies and moves that a program is made of.
fn owners(program: &Program) -> Vec<Player> {
    match program.kind() {
        ProgramKind::Follow(strategy) => vec![strategy.player],
        ProgramKind::Move { actor, .. } => actor.iter().copied().collect(),
        ProgramKind::Weighted(inner, _) => owners(inner),
        ProgramKind::Sequence(parts) | ProgramKind::Choice(parts) | ProgramKind::Intersection(parts) => {
            parts.iter().flat_map(|part| with_stack(|| owners(part))).collect()
        }
        _ => Vec::new(),
    }
}
