//! Lowers programs, moves and strategies.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Conduct, Formula, Pattern, Program, ProgramKind, Relation, Strategy, Update};
use ludex_game::{Player, write_name};
use ludex_ir::{Expr, ExprKind, Interpreter, Type, Value, with_stack};

use super::constructed::SpelledStep;
use super::evaluator::{Part, fault, opened};
use super::events::{Event, MadeBy};
use super::formulas::failure;
use super::leaves::Step;
use super::lowering::{Frame, Lowered, Lowering, Obstacle, Term, invalid};
use super::sampling::Sample;
use super::{Operator, Quote};
use crate::names::MoveName;
use crate::{Construction, Model, Source};

impl Term for Program {
    const CAN_WAIT: bool = false;

    fn lower(lowering: &mut Lowering, expr: &Expr, frame: &mut Frame) -> Lowered<Program> {
        match with_stack(|| lowering.program(expr, frame)) {
            Err(Obstacle::Failed(error)) if error.is_fault() => Ok(Program::fail().when(failure(error))),
            Err(Obstacle::Position(_)) if expr.ty == Type::Move => Ok(matching(frame.defer(lowering.core, expr))),
            lowered => lowered,
        }
    }

    fn build(lowering: &mut Lowering, quote: &Quote, frame: &mut Frame) -> Lowered<Program> {
        lowering.program_quote(quote, frame)
    }

    fn either(cases: Vec<Program>) -> Program {
        Program::choice(cases)
    }

    fn only_if(self, condition: Formula) -> Program {
        self.when(condition)
    }
}

fn matching(pattern: impl Pattern + 'static) -> Program {
    ProgramKind::Move { actor: None, pattern: Some(Arc::new(pattern)) }.into()
}

impl Lowering<'_> {
    /// A program, a move or a strategy.
    fn program(&mut self, expr: &Expr, frame: &mut Frame) -> Lowered<Program> {
        match (&expr.kind, Quote::of(expr)) {
            (ExprKind::Ask(_, question), Some(quote))
                if !matches!(quote.operator, Operator::Analysis(_) | Operator::Result(_)) =>
            {
                let arguments = self.question_arguments(question, frame)?;
                match quote.operator {
                    Operator::Strategy(_) => {
                        Ok(ProgramKind::Follow(Strategy::clone(&*self.strategy_quote(quote, &arguments)?)).into())
                    }
                    _ => self.quoted(quote, &arguments),
                }
            }
            _ => self.structure(expr, frame).unwrap_or_else(|| self.program_value(expr, frame)),
        }
    }

    fn program_value(&mut self, expr: &Expr, frame: &Frame) -> Lowered<Program> {
        if self.is_sketch() {
            return Ok(if expr.ty == crate::shapes::PROGRAM { Program::fail() } else { Program::any() });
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

    /// Lowers something that is not judged where the whole program starts.
    fn later<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.moved, true);
        let lowered = lower(self);
        self.moved = outer;
        lowered
    }

    fn programs(&mut self, operands: &[Expr], frame: &mut Frame) -> Lowered<Vec<Program>> {
        operands.iter().map(|operand| Program::lower(self, operand, frame)).collect()
    }

    fn program_quote(&mut self, quote: &Quote, frame: &mut Frame) -> Lowered<Program> {
        use ProgramKind as P;
        let operands = &quote.operands[..];
        let kind = match &quote.operator {
            Operator::Step(name, places) => return self.step(*name, places, operands, frame),
            Operator::Spelled(shape) => {
                let arguments = operands.iter().map(|operand| frame.defer(self.core, operand)).collect();
                return Ok(matching(SpelledStep { shape: shape.clone(), arguments }));
            }
            Operator::Any => return Ok(Program::any()),
            Operator::Follow => return Program::lower(self, &operands[0], frame),
            Operator::Play => match Program::lower(self, &operands[0], frame)? {
                program if program.has_dual() => return invalid(quote.span, "`dual` cannot be played"),
                program => return Ok(program),
            },
            Operator::By => {
                let (step, player) = (Program::lower(self, &operands[1], frame)?, self.player(&operands[0], frame)?);
                self.made_by(player, step.kind())
            }
            Operator::Test => P::Test(self.formula(&operands[0], frame)?),
            Operator::Sequence => {
                let (first, rest) = operands.split_at(operands.len().min(1));
                P::Sequence([self.programs(first, frame)?, self.later(|this| this.programs(rest, frame))?].concat())
            }
            Operator::Choice => P::Choice(self.programs(operands, frame)?),
            Operator::Intersection => P::Intersection(self.relations(operands, "&", frame)?),
            Operator::Converse => P::Converse(self.later(|this| this.relations(operands, "~", frame))?.remove(0)),
            Operator::Star => P::Star(self.later(|this| Program::lower(this, &operands[0], frame))?),
            Operator::While => {
                let body = self.later(|this| Program::lower(this, &operands[1], frame))?;
                return Ok(Program::while_do(self.formula(&operands[0], frame)?, body));
            }
            Operator::Choose => {
                let choices = self.elements::<Program>(&operands[0], frame)?.into_iter();
                P::Choice(choices.map(|(guards, choice)| guards.into_iter().rfold(choice, Program::when)).collect())
            }
            Operator::Best => P::Best,
            Operator::Anywhere => P::Relation(Relation::Anywhere),
            Operator::Alike => P::Relation(Relation::Alike(self.player(&operands[0], frame)?)),
            Operator::Likelier => P::Relation(Relation::Likelier(self.player(&operands[0], frame)?)),
            Operator::Better => P::Relation(Relation::Better(self.player(&operands[0], frame)?)),
            Operator::StrictlyBetter => P::Relation(Relation::StrictlyBetter(self.player(&operands[0], frame)?)),
            Operator::Dual => P::Dual(Program::lower(self, &operands[0], frame)?),
            Operator::Weighted => {
                P::Weighted(Program::lower(self, &operands[0], frame)?, Arc::new(frame.defer(self.core, &operands[1])))
            }
            _ => P::Update(self.update(quote, frame)?),
        };
        Ok(kind.into())
    }

    fn update(&mut self, quote: &Quote, frame: &mut Frame) -> Lowered<Update> {
        let operand = quote.operands.first().ok_or(Obstacle::Position(quote.span))?;
        Ok(match quote.operator {
            Operator::Announce => Update::Announce(self.formula(operand, frame)?),
            Operator::Upgrade => Update::Upgrade(self.formula(operand, frame)?),
            Operator::Suggest => Update::Suggest(self.formula(operand, frame)?),
            Operator::Tell => Update::Tell(Arc::new(frame.defer(self.core, operand))),
            Operator::Observe => Update::Observe(Arc::new(Sample(vec![frame.defer(self.core, operand)]))),
            Operator::Reward => {
                Update::Reward(self.player(operand, frame)?, Arc::new(frame.defer(self.core, &quote.operands[1])))
            }
            Operator::Rationalise => {
                let profile = self.known(&quote.operands[1], frame)?;
                let profile = profile.parts().iter().map(|strategy| as_strategy(strategy, &quote.operands[1]));
                Update::Rationalise(self.player(operand, frame)?, profile.collect::<Lowered<_>>()?)
            }
            _ => match self.later(|this| Program::lower(this, operand, frame))? {
                // A sketch knows nothing of a program that is a value, and stands `fail` in for it.
                update if update.updates() || update.is_test() && update.is_single_step() => Update::Limit(update),
                _ => {
                    return invalid(
                        operand.span,
                        "`limit` repeats an update, such as `!f`; other programs repeat by `*`",
                    );
                }
            },
        })
    }

    /// The operands of `&` or `~`, which must be plain relations between positions.
    fn relations(&mut self, operands: &[Expr], symbol: &str, frame: &mut Frame) -> Lowered<Vec<Program>> {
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
        match &self.core.instance.as_ref()?.source {
            Source::Model(model) => Some((model, false)),
            Source::Derived(Construction::Histories(_), parts) => match &parts[0].source {
                Source::Model(model) => Some((model, true)),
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
                let relations = (!is_tree).then(|| Interpreter::new(model.relations().0, self.core.limits.clone()));
                matching(MadeBy { player, pattern: pattern.clone(), relations }).kind().clone()
            }
            (ProgramKind::Update(Update::Event(pattern)), _) => {
                let made_by = MadeBy { player, pattern: Some(pattern.clone()), relations: None };
                ProgramKind::Update(Update::Event(Arc::new(made_by)))
            }
            (other, _) => other.clone(),
        }
    }

    fn event(&self, rule: usize, places: &[usize], operands: &[Expr], frame: &Frame) -> Program {
        // A sketch has no model, and cannot tell whether an event is an update or a move.
        let Some((model, is_tree)) = self.model() else { return Program::fail() };
        let arguments = places.iter().zip(operands).map(|(place, operand)| (*place, frame.defer(self.core, operand)));
        let pattern = Event(Step { rules: model.events.clone(), rule, arguments: arguments.collect() });
        if is_tree { matching(pattern) } else { ProgramKind::Update(Update::Event(Arc::new(pattern))).into() }
    }

    fn step(&mut self, name: MoveName, places: &[usize], operands: &[Expr], frame: &Frame) -> Lowered<Program> {
        let (rule, rules) = match (name, self.core.rules()) {
            (MoveName::Event(rule), _) => return Ok(self.event(rule, places, operands, frame)),
            (MoveName::Rule(rule), Some(rules)) => (rule, rules),
            _ => return Ok(Program::any()),
        };
        if places.len() == rules.moves[rule].parameters.len() {
            let values: Option<Vec<Value>> =
                operands.iter().map(|operand| self.fixed(operand, frame).ok().flatten()).collect();
            if let Some(values) = values {
                return Ok(rules.moves[rule].encode(&values).map_or_else(Program::fail, matching));
            }
        }
        let arguments = places.iter().zip(operands).map(|(place, operand)| (*place, frame.defer(self.core, operand)));
        Ok(matching(Step { rules: rules.clone(), rule, arguments: arguments.collect() }))
    }

    pub fn strategy(&mut self, expr: &Expr, frame: &Frame) -> Lowered<Strategy> {
        if self.is_sketch() {
            return Ok(Strategy { name: String::new(), player: 0, conduct: Conduct::Written(Program::any()) });
        }
        as_strategy(&self.known(expr, frame)?, expr)
    }

    pub fn strategy_quote(&mut self, quote: &Quote, arguments: &[Value]) -> Lowered<Arc<Strategy>> {
        let frame = &mut Frame::new(&quote.locals, &arguments[1..]);
        self.remembered(Part::Whole, arguments, |this| this.written_strategy(quote, frame).map(Arc::new))
    }

    pub fn written_strategy(&mut self, quote: &Quote, frame: &mut Frame) -> Lowered<Strategy> {
        let (body, rest) = quote.operands.split_first().ok_or(Obstacle::Position(quote.span))?;
        let program = self.later(|this| Program::lower(this, body, frame))?;
        if !program.is_single_step() {
            let error = Diagnostic::error("a strategy must make exactly one move").at(body.span);
            return Err(Obstacle::Invalid(
                error.note("tests may come before and after it, as in `?(n > 2); take(2); ?safe`"),
            ));
        }
        let (name, player) = match (&quote.operator, rest) {
            _ if self.is_sketch() => (String::new(), 0),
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

fn as_strategy(value: &Value, expr: &Expr) -> Lowered<Strategy> {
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
