//! The stages of an update: one for each part of a sequence, and one for each round of a `limit` or a `while`.

use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::Result;
use ludex_game::formula::{Formula, Oracle, Program, ProgramKind, Update};
use ludex_grammar::ast::{Expr, ExprKind};
use ludex_pictures::Panel;

use super::UpdateStage;
use super::excerpt::GameExcerpt;
use crate::{Outcome, Session};

const MOST_STAGES: usize = 12;

/// One part of a sequence of updates.
struct UpdatePart {
    text: String,
    round: Program,
    repeats: bool,
    /// The condition of a `while`.
    condition: Option<Formula>,
}

impl Session {
    /// The stage before the update and each one after it, and a note for the key on why they end.
    pub(crate) fn update_stages(&mut self, update: Option<&str>) -> Outcome<(Vec<UpdateStage>, Option<String>)> {
        if update.is_some() {
            // This replaces the game in use, so it must come before the first stage is taken.
            self.give_parity_game_its_names()?;
        }
        self.list_current()?;
        let in_use = self.in_use()?.clone();
        let current = in_use.current.iter().map(|current| current.position.clone()).collect();
        let heading = update.map(|_| "1. at first".to_owned());
        let mut update_stages = vec![UpdateStage { heading, checker: in_use.checker.clone(), current }];
        let Some(update) = update else { return Ok((update_stages, None)) };
        let syntax = self.workspace.loader.snippet("<update>", update, ludex_grammar::parse_program)?;
        let parts =
            if let ExprKind::Sequence(parts) = &syntax.kind { &parts[..] } else { std::slice::from_ref(&syntax) };
        let mut has_update = false;
        let mut ending = None;
        for syntax in parts {
            let part = self.part(syntax, &update_stages[update_stages.len() - 1])?;
            let explain = |error| in_use.explain(error, &in_use.current[0]).or_at(syntax.span);
            has_update |= part.round.updates();
            ending = part.unfold(&mut update_stages, syntax.span).map_err(explain)?;
            if update_stages.len() > MOST_STAGES {
                update_stages.truncate(MOST_STAGES);
                return Ok((update_stages, Some("there are further stages".to_owned())));
            }
        }
        if !has_update {
            return Err(Diagnostic::error("only an update, such as `!f`, has stages").at(syntax.span).into());
        }
        Ok((update_stages, ending))
    }

    fn part(&mut self, syntax: &Expr, last: &UpdateStage) -> Outcome<UpdatePart> {
        let (condition, body) = match &syntax.kind {
            ExprKind::While(condition, body) => (Some(&**condition), &**body),
            _ => (None, syntax),
        };
        let (condition, query) = self.ask_compiler(|compiler, environment| {
            let condition = condition.map(|condition| compiler.formula(environment, condition)).transpose()?;
            Ok((condition, compiler.program(environment, body)?))
        })?;
        let evaluator = self.in_use()?.evaluator();
        let text = self.context.sources.quote(body.span).unwrap_or_default();
        let condition = condition.map(|query| evaluator.formula(&query)).transpose()?;
        let program = evaluator.program(&query, Some((&last.current[0], &last.checker)))?;
        Ok(match program.kind() {
            ProgramKind::Update(Update::Limit(round)) if condition.is_none() => {
                let inner = text.strip_prefix("limit(").and_then(|rest| rest.strip_suffix(')'));
                UpdatePart { text: inner.unwrap_or(&text).to_owned(), round: round.clone(), repeats: true, condition }
            }
            _ => UpdatePart { text, round: program, repeats: condition.is_some(), condition },
        })
    }
}

impl UpdatePart {
    /// Adds a stage for each round. Returns a note on why a repetition stopped.
    fn unfold(&self, update_stages: &mut Vec<UpdateStage>, span: Span) -> Result<Option<String>> {
        for round in 1..=MOST_STAGES {
            let UpdateStage { checker, current, .. } = &update_stages[update_stages.len() - 1];
            let mut going = Vec::new();
            for position in current {
                let holds = self.condition.as_ref().map_or(Ok(true), |condition| checker.holds(condition, position))?;
                going.extend(holds.then(|| position.clone()));
            }
            if going.is_empty() {
                break;
            }
            let played = match ludex_logic::play_updates(checker, &self.round, &going)? {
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
            let number = update_stages.len() + 1;
            let round = if self.repeats { format!(", round {round}") } else { String::new() };
            let after = format!("after {}{round}", self.text);
            let is_again =
                update_stages.iter().any(|earlier| earlier.heading.as_ref().is_some_and(|it| it.ends_with(&after)));
            let heading = format!("{number}. {after}{}", if is_again { " again" } else { "" });
            update_stages.push(UpdateStage { heading: Some(heading), checker: played.checker, current: arrived });
            if !self.repeats {
                break;
            }
        }
        Ok(None)
    }
}

/// Marks the positions that the next stage removes.
pub fn mark_leaving(panel: &mut Panel, excerpt: &GameExcerpt, at: &UpdateStage, next: &UpdateStage) -> Result<()> {
    if next.checker.is_same_model(&at.checker) || !next.checker.has_new_rules() && !next.checker.is_model() {
        return Ok(());
    }
    let (old, new) = (at.checker.graph()?, next.checker.graph()?);
    // Product update renumbers the worlds that it keeps.
    if new.positions().all(|position| old.find(new.state(position)).is_some()) {
        excerpt
            .positions
            .iter()
            .zip(&mut panel.positions)
            .for_each(|(explored, position)| position.leaving = new.find(&explored.state).is_none());
    }
    Ok(())
}
