//! The stages of an update: one for each part of a sequence, and one for each round of a `limit` or a `while`.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::Result;
use ludex_game::formula::{Formula, Oracle, Program, ProgramKind, Update};
use ludex_grammar::ast::{Expr, ExprKind};
use ludex_pictures::Chart;

use super::Moment;
use super::atlas::Atlas;
use crate::{Outcome, Session};

const MOST_STAGES: usize = 12;

/// A part of the update.
struct Part {
    text: String,
    round: Program,
    repeats: bool,
    /// The condition of a `while`.
    condition: Option<Formula>,
}

impl Session {
    /// The present and each stage after it, with a note if the stages stop early.
    pub(super) fn moments(&mut self, update: Option<&str>) -> Outcome<(Vec<Moment>, Option<String>)> {
        let stage = self.stage()?.clone();
        let current = stage.current.iter().map(|current| current.position.clone()).collect();
        let heading = update.map(|_| "at first".to_owned());
        let mut moments = vec![Moment { heading, checker: stage.checker.clone(), current }];
        let Some(update) = update else { return Ok((moments, None)) };
        let syntax = self.loader.snippet("<update>", update, ludex_grammar::parse_program)?;
        let parts =
            if let ExprKind::Sequence(parts) = &syntax.kind { &parts[..] } else { std::slice::from_ref(&syntax) };
        let (mut has_update, mut ending) = (false, None);
        for syntax in parts {
            let part = self.part(syntax, &moments[moments.len() - 1])?;
            let explain = |error| stage.explain(error, &stage.current[0]).or_at(syntax.span);
            has_update |= part.round.updates();
            ending = part.unfold(&mut moments, syntax.span).map_err(explain)?;
            if moments.len() > MOST_STAGES {
                moments.truncate(MOST_STAGES);
                return Ok((moments, Some("there are further stages".to_owned())));
            }
        }
        if !has_update {
            return Err(Diagnostic::error("only an update, such as `!f`, has stages").at(syntax.span).into());
        }
        Ok((moments, ending))
    }

    fn part(&mut self, syntax: &Expr, last: &Moment) -> Outcome<Part> {
        let (condition, body) = match &syntax.kind {
            ExprKind::While(condition, body) => (Some(&**condition), &**body),
            _ => (None, syntax),
        };
        let (condition, query) = self.ask_compiler(|compiler, environment| {
            let condition = condition.map(|condition| compiler.formula(environment, condition)).transpose()?;
            Ok((condition, compiler.program(environment, body)?))
        })?;
        let (evaluator, text) = (self.stage()?.evaluator(), self.sources.quote(body.span).unwrap_or_default());
        let condition = condition.map(|query| evaluator.formula(&query)).transpose()?;
        let program = evaluator.program(&query, Some((&last.current[0], &last.checker)))?;
        Ok(match program.kind() {
            ProgramKind::Update(Update::Limit(round)) if condition.is_none() => {
                let inner = text.strip_prefix("limit(").and_then(|rest| rest.strip_suffix(')'));
                Part { text: inner.unwrap_or(&text).to_owned(), round: round.clone(), repeats: true, condition }
            }
            _ => Part { text, round: program, repeats: condition.is_some(), condition },
        })
    }
}

impl Part {
    /// Adds a moment for each round, and says why the rounds stopped.
    fn unfold(&self, moments: &mut Vec<Moment>, span: Span) -> Result<Option<String>> {
        for round in 1..=MOST_STAGES {
            let Moment { checker, current, .. } = &moments[moments.len() - 1];
            let mut going = Vec::new();
            for position in current {
                let holds = self.condition.as_ref().map_or(Ok(true), |condition| checker.holds(condition, position))?;
                going.extend(holds.then(|| position.clone()));
            }
            if going.is_empty() {
                break;
            }
            let played = match checker.play_updates(&self.round, &going)? {
                Ok(played) => played,
                Err(_) if self.repeats && round > 1 => {
                    return Ok(Some(format!("then {} can no longer happen", self.text)));
                }
                Err(obstacle) if obstacle.labels.is_empty() => return Err(obstacle.at(span).into()),
                Err(obstacle) => return Err(obstacle.into()),
            };
            let arrived: Vec<_> = played.arrivals.into_iter().map(|arrival| arrival.position).collect();
            if self.repeats && played.checker.is_same_model(checker) && arrived == going {
                return Ok(Some("then nothing more changes".to_owned()));
            }
            let heading =
                format!("after {}{}", self.text, if self.repeats { format!(", round {round}") } else { String::new() });
            moments.push(Moment { heading: Some(heading), checker: played.checker, current: arrived });
            if !self.repeats {
                break;
            }
        }
        Ok(None)
    }
}

pub fn mark_leaving(chart: &mut Chart, atlas: &Atlas, moment: &Moment, next: &Moment) -> Result<()> {
    if next.checker.is_same_model(&moment.checker) || !next.checker.has_new_rules() && !next.checker.is_model() {
        return Ok(());
    }
    let (old, new) = (moment.checker.graph()?, next.checker.graph()?);
    // Product update renumbers the worlds that it keeps.
    if new.positions().all(|position| old.find(new.state(position)).is_some()) {
        atlas
            .spots
            .iter()
            .zip(&mut chart.places)
            .for_each(|(spot, place)| place.leaving = new.find(&spot.state).is_none());
    }
    Ok(())
}
