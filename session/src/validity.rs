//! Answers `valid`, `satisfiable` and `countermodel`.

use ludex_check::quote::{Inquiry, LetterKind};
use ludex_check::{GameSource, Instance};
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::formula::Formula;
use ludex_game::{Error, Result};
use ludex_ir::{Opaque, Value};
use ludex_query::LetterQuestion;
use ludex_validity::{Alphabet, Obstacle, Refusal, Satisfiability};

use crate::context::Context;
use crate::logic::Reasons;
use crate::{Origin, Outcome, Session, Sources};

/// All three ask for a model: of the formula, or of its negation.
pub(crate) fn answer(question: &LetterQuestion, context: &Context, reasons: &Reasons) -> Result<Value> {
    let &LetterQuestion { inquiry, letters, ref formula, .. } = question;
    let (sought, name, truth) = match inquiry {
        Inquiry::Satisfiable => (formula.clone(), "Example", true),
        Inquiry::Valid | Inquiry::Countermodel => (!formula.clone(), "Countermodel", false),
    };
    let of_kind = |kind| letters.iter().filter(|it| it.0 == kind).map(|it| it.1.clone()).collect();
    let [atoms, agents, actions] = [LetterKind::Atom, LetterKind::Agent, LetterKind::Action].map(of_kind);
    let problem = match Satisfiability::of(&sought, Alphabet { atoms, agents, actions }, &context.limits) {
        Ok(problem) => problem,
        Err(Obstacle::Stopped(error)) => return Err(error),
        Err(Obstacle::Refused(refusal)) => return Err(refuse(refusal, question, &context.sources)),
    };
    let model = || {
        let source = problem.model()?.map(|model| model.source(name, problem.alphabet()));
        source.map(|source| checked_model(source, &sought, context)).transpose()
    };
    if inquiry == Inquiry::Countermodel {
        return Ok(model()?.map_or(Value::None, Value::Opaque));
    }
    let has_model = problem.decide()?;
    let show = || {
        let model = model()?;
        let source = model.as_ref().and_then(source_of).unwrap_or_default();
        Ok(format!("the formula is {truth} at the actual world of this model:\n{source}"))
    };
    reasons.because(has_model == truth, has_model.then_some(show))
}

/// Compiles the very text that the user will see, and has the model checker confirm the formula there.
fn checked_model(text: String, formula: &Formula, context: &Context) -> Result<Opaque> {
    let mut session =
        Session::new(context.sources.clone(), context.limits.clone(), context.engine, context.listener.clone());
    let mut confirm = || -> Outcome<_> {
        session.declare(&Origin::Text { name: "<found model>".to_owned(), text: text.clone() })?;
        session.use_last_game()?;
        Ok(session.satisfies(formula)?.then_some(session.in_use()?.instance.clone()))
    };
    let Some(model) = confirm().map_err(|failure| failure.cause().clone())? else {
        let error = Diagnostic::error("the model checker rejects the model that was found for this formula");
        return Err(error.note("this is a fault in Ludex").into());
    };
    model.facts.found_source.get_or_init(|| text);
    Ok(Opaque(model))
}

fn refuse(Refusal { operator, places, formula }: Refusal, question: &LetterQuestion, sources: &Sources) -> Error {
    if let Some(error) = formula.as_ref().and_then(ludex_query::failure_of) {
        return error.clone();
    }
    let quoted = |(depth, span): (usize, &Span)| Some((depth, *span, sources.quote(*span)?));
    let (depth, span, text) = places.iter().enumerate().find_map(quoted).unwrap_or((0, question.span, "this".into()));
    // Inside the library, the name that the user knows is that of the definition which they called.
    let is_name = |head: &&str| !head.is_empty() && head.chars().all(|it| it.is_alphanumeric() || it == '_');
    let name = match (operator, text.split('(').next().filter(is_name)) {
        (Some(operator), Some(called)) if depth > 0 => format!("`{called}`, which is defined with {operator}"),
        (Some(operator), _) => operator.to_owned(),
        (None, _) => format!("`{}`", crate::datum::clip(text)),
    };
    let error =
        Diagnostic::error(format!("`{}` has no decision procedure for {name}", question.inquiry.word())).at(span);
    let known = "it takes letters, connectives, PDL with converse, `knows`, `common`, `distributed` and `!f`";
    let advice = (operator == Some("`any`")).then_some("name the steps with `actions x, y`, and write `x | y`");
    advice.into_iter().fold(error.note(known), Diagnostic::note).into()
}

/// The source of a model that was found. Any other game is known by its name.
pub(crate) fn source_of(game: &Opaque) -> Option<&str> {
    let instance = game.0.downcast_ref::<Instance>().filter(|it| matches!(it.source, GameSource::Model(_)))?;
    instance.facts.found_source.get().map(String::as_str)
}
