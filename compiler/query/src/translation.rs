//! Translates a game or model, and the leaves of the formulas about it, to decision diagrams.

use std::any::Any;
use std::sync::Arc;

use ludex_check::effects::Effects;
use ludex_check::quote::{MoveName, Operator, Quote};
use ludex_check::{GameSource, Instance, Model, Query, has_actor};
use ludex_diagrams::{
    Diagram, Dynamics, Encoding, Judged, Leaf, Levels, Meter, Observed, Occurrence, SetOracle, Space, Translation,
    Translator, WorldRules, declined, declined_at,
};
use ludex_game::formula::{Formula, Observable, Pattern, Proposition, Verdict};
use ludex_game::{Error, Move, Player, Rational, Result};
use ludex_ir::{Context, Expr, Function, Host as _, Rules, Type, Value};
use ludex_symbolic::{Cases, ModelSource, Symbol, TranslatedRules, combinations};

use crate::built_ins::count_as_value;
use crate::evaluator::{EvaluatorState, QueryHost};
use crate::events::{EventPattern, MadeBy, actor_of, event_number, move_of};
use crate::leaves::{FailedLeaf, RuleMoves};
use crate::lowering::{Lowering, Obstacle};
use crate::{Deferred, EvaluationPoint, Evaluator};

impl Evaluator {
    pub fn translator(&self) -> Arc<dyn Translator> {
        Arc::new(SourceTranslator(self.shared().clone()))
    }

    /// The query as something that can be compared between positions.
    pub fn observable(&self, query: &Query) -> impl Observable + use<> {
        let expr = Arc::new(query.callee.function().body.clone());
        Deferred { shared: self.shared().clone(), expr, locals: Vec::new() }
    }
}

/// A proposition, with the code from which it can be translated.
pub(crate) struct Stated {
    pub function: Function,
    pub compiled: Arc<dyn Proposition>,
}

impl Proposition for Stated {
    fn words(&self) -> usize {
        self.compiled.words()
    }

    fn judge(&self, states: &[u64], verdicts: &mut [Verdict]) -> Result<()> {
        self.compiled.judge(states, verdicts)
    }

    fn fault(&self, state: &[u64]) -> Error {
        self.compiled.fault(state)
    }
}

struct SourceTranslator(Arc<EvaluatorState>);

impl Translator for SourceTranslator {
    fn translate(&self, meter: &Arc<Meter>) -> Result<Arc<dyn Translation>> {
        let instance = self.0.instance.clone().ok_or_else(|| declined("a script with no game in use"))?;
        let rules = match &instance.source {
            GameSource::Rules(rules) => TranslatedRules::new(rules, None, meter)?,
            GameSource::Model(model) => {
                let source = ModelSource {
                    worlds: model.worlds.as_ref(),
                    relations: model.relations(),
                    plausibility: &model.plausibility,
                    prior: &model.prior,
                    has_events: !model.events.moves.is_empty(),
                };
                TranslatedRules::new(&model.rules, Some(&source), meter)?
            }
            GameSource::Table(_) => return Err(declined("a `tree` or `matrix`, whose positions are already listed")),
            _ => return Err(declined(format!("`{}`, which is made from other games or formulas", instance.name))),
        };
        Ok(Arc::new(TranslatedSource { shared: self.0.clone(), instance, rules }))
    }
}

struct TranslatedSource {
    shared: Arc<EvaluatorState>,
    instance: Arc<Instance>,
    rules: TranslatedRules,
}

impl TranslatedSource {
    fn model(&self) -> Option<&Model> {
        if let GameSource::Model(model) = &self.instance.source { Some(model) } else { None }
    }

    /// It runs code on the state as it was before any event.
    fn evaluator(&self) -> ludex_symbolic::Evaluator<'_> {
        ludex_symbolic::Evaluator::new(&self.rules.encoded, &self.rules.encoded.rules, &[])
    }

    fn host<'a>(&'a self, oracle: &'a dyn SetOracle) -> SetHost<'a> {
        SetHost { source: self, oracle }
    }
}

/// A leaf's code and the values of its locals, unless it fails everywhere.
fn code_of<'a>(leaf: Leaf<'a>) -> Result<Option<(&'a Expr, &'a [Value])>> {
    let leaf: &dyn Any = match leaf {
        Leaf::Proposition(leaf) => leaf,
        Leaf::Question(leaf) => leaf,
        Leaf::Observable(leaf) => leaf,
        Leaf::Quantity(leaf) => leaf,
    };
    match (leaf.downcast_ref::<Stated>(), leaf.downcast_ref::<Deferred>()) {
        (Some(stated), _) => Ok(Some((&stated.function.body, &[]))),
        (_, Some(deferred)) => Ok(Some((&deferred.expr, &deferred.locals))),
        _ if leaf.is::<FailedLeaf>() => Ok(None),
        _ => Err(declined("a formula that a built-in analysis has made")),
    }
}

fn observed((value, fails): (Symbol, Diagram), ty: &Type) -> Result<Observed> {
    let mut features = Vec::new();
    value.features(ty, &mut features).map(|()| Observed { features, fails })
}

impl Translation for TranslatedSource {
    fn space(&self) -> &Space {
        &self.rules.encoded.space
    }

    fn encoding(&self) -> &Encoding {
        &self.rules.encoded.encoding
    }

    fn dynamics(&self) -> &Dynamics {
        &self.rules.dynamics
    }

    fn worlds(&self) -> Option<&WorldRules> {
        self.rules.worlds.as_ref()
    }

    fn view(&self, player: Player) -> Result<Option<Observed>> {
        let view = self.rules.encoded.rules.views.as_ref().and_then(|views| views[player].as_ref());
        view.map(|view| observed(self.evaluator().evaluate(&view.body, &[])?, &view.body.ty)).transpose()
    }

    fn payoff(&self, player: Player) -> Result<Option<(Levels, Diagram)>> {
        let payoffs = self.rules.encoded.rules.payoffs.as_ref().filter(|_| self.model().is_none());
        payoffs.map(|payoffs| self.evaluator().levels(&payoffs[player].body, &[])).transpose()
    }

    fn prior(&self, player: Player, world: &[u64]) -> Result<Option<Rational>> {
        let context = Context::at(&self.rules.encoded.rules, world, &self.shared.limits);
        let prior = self.model().and_then(|model| model.prior[player].as_ref());
        prior.map(|prior| Ok(context.call(prior, &[])?.rational())).transpose()
    }

    fn judge(&self, leaf: Leaf, oracle: &dyn SetOracle) -> Result<Judged> {
        let Some((expr, locals)) = code_of(leaf)? else {
            return Ok(Judged { holds: Diagram::EMPTY, fails: Diagram::FULL });
        };
        self.host(oracle).evaluator(&self.rules.encoded.rules).judge(expr, locals)
    }

    fn observe(&self, leaf: Leaf, oracle: &dyn SetOracle) -> Result<Observed> {
        let Some((expr, locals)) = code_of(leaf)? else {
            return Ok(Observed { features: Vec::new(), fails: Diagram::FULL });
        };
        observed(self.host(oracle).evaluate(expr, locals)?, &expr.ty)
    }

    fn levels(&self, leaf: Leaf, oracle: &dyn SetOracle) -> Result<(Levels, Diagram)> {
        let Some((expr, locals)) = code_of(leaf)? else { return Ok((Vec::new(), Diagram::FULL)) };
        self.host(oracle).evaluator(&self.rules.encoded.rules).levels(expr, locals)
    }

    fn select(&self, pattern: &dyn Pattern, moves: &[Move], oracle: &dyn SetOracle) -> Result<Vec<Judged>> {
        let (host, pattern): (_, &dyn Any) = (self.host(oracle), pattern);
        if let Some(wanted) = pattern.downcast_ref::<Move>() {
            Ok(moves.iter().map(|made| Diagram::from(made == wanted).into()).collect())
        } else if let Some(Deferred { expr, locals, .. }) = pattern.downcast_ref() {
            let (wanted, fails) = host.evaluate(expr, locals)?;
            let wanted = wanted.cases()?;
            let fits = |made: &Move| Judged::unless(place_of(&wanted, &Value::Move(*made)), &fails);
            moves.iter().map(fits).collect()
        } else if let Some(pattern) = pattern.downcast_ref() {
            host.select_by_rule(pattern, moves)
        } else if let Some(EventPattern(pattern)) = pattern.downcast_ref() {
            host.select_by_rule(pattern, &moves.iter().copied().map(move_of).collect::<Vec<_>>())
        } else if let Some(MadeBy { player, pattern, relations }) = pattern.downcast_ref() {
            let own = relations.as_ref().map(|it| host.evaluator(it.rules()).moves_of(*player)).transpose()?;
            let can_make = |made: Move| match &own {
                Some(own) => own.iter().find(|(own, _)| *own == made).map_or(Diagram::EMPTY, |it| it.1.clone()),
                None => (actor_of(made) == Some(*player)).into(),
            };
            let anything = || Ok(vec![Diagram::FULL.into(); moves.len()]);
            let fits = pattern.as_ref().map_or_else(anything, |pattern| self.select(&**pattern, moves, oracle))?;
            let narrow =
                |(fits, made): (Judged, &Move)| Ok(Judged { holds: fits.holds.and(&can_make(*made))?, ..fits });
            fits.into_iter().zip(moves).map(narrow).collect()
        } else {
            Err(declined("this kind of move"))
        }
    }

    fn events(&self, oracle: &dyn SetOracle) -> Result<(Vec<Occurrence>, Diagram)> {
        let declared = &*self.model().ok_or_else(|| declined("an event outside a model"))?.events;
        let mut plain = Rules::clone(declared);
        plain.moves.iter_mut().for_each(|rule| (rule.chance, rule.weight) = (!has_actor(rule), None));
        let players = 0..if plain.moves.iter().all(|rule| rule.chance) { 0 } else { plain.players.members.len() };
        let (host, mut all, mut faults) = (self.host(oracle), Vec::new(), Diagram::EMPTY);
        for actor in [None].into_iter().chain(players.map(Some)) {
            let (occurrences, fails) = host.evaluator(&plain).occurrences(declared, actor)?;
            all.extend(occurrences.into_iter().map(|it| Occurrence { event: event_number(it.event, actor), ..it }));
            faults.add(&fails)?;
        }
        all.sort_by_key(|occurrence| occurrence.event);
        Ok((all, faults))
    }
}

fn place_of(cases: &Cases, value: &Value) -> Diagram {
    cases.binary_search_by(|(own, _)| own.cmp(value)).map_or(Diagram::EMPTY, |found| cases[found].1.clone())
}

/// Answers a query's questions at all positions at once, as [`QueryHost`] does at one.
struct SetHost<'a> {
    source: &'a TranslatedSource,
    oracle: &'a dyn SetOracle,
}

/// The values of a question, and where it fails.
type Answer = (Cases, Diagram);

impl SetHost<'_> {
    fn evaluator<'e>(&'e self, rules: &'e Rules) -> ludex_symbolic::Evaluator<'e> {
        ludex_symbolic::Evaluator::new(&self.source.rules.encoded, rules, self.oracle.changes()).with_host(self)
    }

    fn evaluate(&self, expr: &Expr, locals: &[Value]) -> Result<(Symbol, Diagram)> {
        self.evaluator(&self.source.rules.encoded.rules).evaluate(expr, locals)
    }

    fn select_by_rule(&self, pattern: &RuleMoves, moves: &[Move]) -> Result<Vec<Judged>> {
        let (mut wanted, mut fails) = (Vec::new(), Diagram::EMPTY);
        for (index, Deferred { expr, locals, .. }) in &pattern.arguments {
            let (argument, own) = self.evaluate(expr, locals)?;
            wanted.push((*index, argument.cases()?));
            fails.add(&own)?;
        }
        let fits = |made: &Move| {
            if pattern.rules.rule_index(*made) != pattern.rule {
                return Ok(Diagram::EMPTY.into());
            }
            let arguments = pattern.rules.moves[pattern.rule].arguments(*made);
            let agree = Diagram::all(wanted.iter().map(|(index, cases)| place_of(cases, &arguments[*index])))?;
            Judged::unless(agree, &fails)
        };
        moves.iter().map(fits).collect()
    }

    /// Answers for each combination of the values of a quote's first operands.
    fn by_operands(
        &self,
        operands: &[Expr],
        locals: &[Value],
        answer: impl Fn(&[Value]) -> Result<Answer>,
    ) -> Result<Answer> {
        let operands = operands.iter().map(|operand| self.evaluate(operand, locals)).collect::<Result<Vec<_>>>()?;
        let (mut cases, mut faults) = (Vec::new(), Diagram::any(operands.iter().map(|operand| operand.1.clone()))?);
        for (values, place) in combinations(operands.iter().map(|operand| &operand.0))? {
            let (own, fails) = answer(&values)?;
            faults.add(&fails.and(&place)?)?;
            for (value, own) in own {
                cases.push((value, own.and(&place)?));
            }
        }
        Ok((cases, faults))
    }

    /// The answer to a question that has the same one at every position.
    fn constant(&self, question: &Expr, arguments: &[Value], point: Option<EvaluationPoint>) -> Result<Answer> {
        everywhere(QueryHost { shared: &self.source.shared, point }.ask(0, arguments, &[], question.span))
    }

    fn truth(&self, quote: &Quote, arguments: &[Value]) -> Result<Answer> {
        let formula: Formula = match Lowering::new(&self.source.shared, None).quoted(quote, arguments) {
            Err(Obstacle::Position(span)) => return Err(declined_at(name_of(quote), span)),
            Err(obstacle) => return everywhere(Err(obstacle.into())),
            Ok(formula) => formula,
        };
        let Judged { holds, fails } = self.oracle.extension(&formula)?;
        Ok((vec![(Value::Bool(false), !&holds), (Value::Bool(true), holds)], fails))
    }

    fn payoff(&self, player: Player) -> Result<Answer> {
        let levels = self.oracle.payoffs(player)?;
        let ends = Diagram::any(levels.iter().map(|(_, place)| place.clone()))?;
        Ok((levels.into_iter().map(|(payoff, place)| (payoff.into(), place)).collect(), !ends))
    }
}

fn everywhere(answer: Result<Value>) -> Result<Answer> {
    match answer {
        Err(error) if error.is_fault() => Ok((Vec::new(), Diagram::FULL)),
        answer => Ok((vec![(answer?, Diagram::FULL)], Diagram::EMPTY)),
    }
}

fn name_of(quote: &Quote) -> String {
    match &quote.operator {
        Operator::BuiltIn(built_in) => format!("`{}` inside a formula about many positions", built_in.name),
        Operator::Toss => "a `random` variable".to_owned(),
        _ => "an operator whose operand depends on the position".to_owned(),
    }
}

impl ludex_symbolic::Host for SetHost<'_> {
    fn ask(&self, question: &Expr, arguments: &[Value]) -> Result<Answer> {
        let quote = Quote::of(question).ok_or_else(|| declined_at("this query", question.span))?;
        let (operands, locals) = (&quote.operands[..], &arguments[1..]);
        let shared = &self.source.shared;
        match &quote.operator {
            _ if !shared.effects(question).has(Effects::POSITION) => self.constant(question, arguments, None),
            Operator::Result(_) => self.constant(question, arguments, None),
            Operator::Instance(_) => self.by_operands(&operands[..1], locals, |it| everywhere(Ok(it[0].clone()))),
            Operator::Step(MoveName::Rule(rule), _) if quote.ty == Type::Move => {
                self.by_operands(operands, locals, |values| {
                    let made = self.source.rules.encoded.rules.moves[*rule].encode(values);
                    made.map_or(Ok((Vec::new(), Diagram::FULL)), |made| everywhere(Ok(Value::Move(made))))
                })
            }
            Operator::BuiltIn(built_in) if built_in.name == "payoff" => {
                self.by_operands(operands, locals, |player| self.payoff(player[0].int() as Player))
            }
            Operator::BuiltIn(built_in) if built_in.name == "positions" => {
                let formula = QueryHost { shared, point: None }.formula_operand(quote, 0, arguments)?;
                let Some(count) = self.oracle.count(&formula)? else { return Ok((Vec::new(), Diagram::FULL)) };
                everywhere(count_as_value(count, quote))
            }
            Operator::BuiltIn(built_in) if built_in.name == "values" => {
                let (position, oracle) = self.oracle.sample()?;
                self.constant(question, arguments, Some((&position, &*oracle)))
            }
            _ if quote.ty == Type::Bool => self.truth(quote, arguments),
            _ => Err(declined_at(name_of(quote), question.span)),
        }
    }
}
