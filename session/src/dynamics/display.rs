//! Shows the current model, and the stages by which an update reaches its limit.

use std::fmt;

use dashu_int::UBig;
use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use ludex_game::formula::{Oracle, Program, ProgramKind, Update};
use ludex_grammar::ast::ExprKind;
use ludex_logic::{Attitude, ModelChecker, PointedModel};
use rustc_hash::FxHashSet;

use crate::constructions::pointed_model;
use crate::in_use::GameInUse;
use crate::{Outcome, Session};

const MOST_WORLDS: usize = 32;
/// A model that is kept as diagrams is not listed just to be shown, if it has more worlds than this.
const MOST_NUMBERED: usize = 1 << 16;
const MOST_REMOVED: usize = 6;
const MOST_STAGES: usize = 100;
/// More stages than this in a row, with one size and nothing removed, share a line.
const MOST_ALIKE: usize = 4;

impl GameInUse {
    /// The first few worlds, with each player's attitude to them. A game has none.
    pub fn worlds(&self) -> Outcome<Option<Vec<String>>> {
        let shown = self.checker.is_model().then(|| list_worlds(self)).transpose();
        shown.map_err(|error| self.explain(error, &self.current[0]))
    }
}

impl Session {
    /// What each round of `limit(u)`, or of `u` repeated, would do. Nothing is played.
    ///
    /// A sequence that cannot be made to its end is shown part by part, as far as it goes.
    pub fn stages(&mut self, text: &str) -> Outcome<Vec<String>> {
        let syntax = self.workspace.loader.snippet("<update>", text, ludex_grammar::parse_program)?;
        let query = self.ask_compiler(|compiler, environment| compiler.program(environment, &syntax))?;
        self.list_current()?;
        let in_use = self.in_use()?;
        let explain = |error| in_use.explain(error, &in_use.current[0]).or_at(query.span());
        let place = (&in_use.current[0].position[..], &in_use.checker as &dyn Oracle);
        let program = in_use.evaluator().program(&query, Some(place)).map_err(explain)?;
        let round = if let ProgramKind::Update(Update::Limit(round)) = program.kind() { round } else { &program };
        if !round.updates() {
            return Err(Diagnostic::error("only an update, such as `!f`, has stages").at(query.span()).into());
        }
        let (stages, conclusion) = repeat(pointed_model(in_use), round).map_err(explain)?;
        if stages.len() > 1 || !matches!(syntax.kind, ExprKind::Sequence(_)) || conclusion != Conclusion::Impossible {
            return describe(&Vec::from_iter(stages.iter().map(|stage| &stage.checker)), Some(conclusion.to_string()))
                .map_err(explain);
        }
        let (parts, ending) = self.update_stages(Some(text))?;
        Ok(describe(&Vec::from_iter(parts.iter().map(|part| &part.checker)), ending)?)
    }
}

/// Why an update was not made once more.
#[derive(PartialEq, Eq)]
enum Conclusion {
    Endless,
    Impossible,
    Stable,
    /// The next stage would be the one with the first number, which lies so many stages back.
    Cycle(usize, usize),
}

impl fmt::Display for Conclusion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Conclusion::Endless => write!(out, "and it goes on changing"),
            Conclusion::Impossible => write!(out, "the update can no longer be made at any current position"),
            Conclusion::Stable => write!(out, "nothing more changes"),
            Conclusion::Cycle(first, length) => {
                write!(out, "stage {} is stage {first} again, so these {length} stages repeat for ever", first + length)
            }
        }
    }
}

/// Makes the update again and again, until it cannot be made or leads to a stage that has been seen.
fn repeat(first: PointedModel, update: &Program) -> Result<(Vec<PointedModel>, Conclusion)> {
    let mut stages = vec![first];
    let conclusion = loop {
        let PointedModel { checker, current } = &stages[stages.len() - 1];
        if stages.len() > MOST_STAGES {
            break Conclusion::Endless;
        }
        let Ok(played) = ludex_logic::play_updates(checker, update, current)? else {
            break Conclusion::Impossible;
        };
        if played.checker.is_same_model(checker) {
            break Conclusion::Stable;
        }
        let current = played.arrivals.into_iter().map(|arrival| arrival.position).collect();
        let next = PointedModel { checker: played.checker, current };
        let is_next = |old: &PointedModel| old.checker.is_same_model(&next.checker) && old.current == next.current;
        if let Some(first) = stages.iter().position(is_next) {
            break Conclusion::Cycle(first, stages.len() - first);
        }
        stages.push(next);
    };
    Ok((stages, conclusion))
}

fn describe(stages: &[&ModelChecker], conclusion: Option<String>) -> Result<Vec<String>> {
    // For each stage, its size and the lines for what it lost.
    let mut changes = vec![(size(stages[0])?, Vec::new())];
    for pair in stages.windows(2) {
        changes.push((size(pair[1])?, removed(pair[0], pair[1])?));
    }
    let mut lines = Vec::new();
    let mut number = 0;
    for alike in changes.chunk_by(|earlier, later| earlier == later) {
        if alike.len() > MOST_ALIKE {
            lines.push(format!("stages {number} to {}: {} each", number + alike.len() - 1, alike[0].0));
        } else {
            for (number, (size, lost)) in (number..).zip(alike) {
                lines.push(format!("stage {number}: {size}"));
                lines.extend_from_slice(lost);
            }
        }
        number += alike.len();
    }
    lines.extend(conclusion);
    Ok(lines)
}

pub(crate) fn count_worlds(model: &ModelChecker) -> Result<UBig> {
    model.count_by_diagrams()?.map_or_else(|| Ok(model.graph()?.len().into()), Ok)
}

fn size(checker: &ModelChecker) -> Result<String> {
    let count = if checker.is_model() { count_worlds(checker)? } else { checker.graph()?.len().into() };
    let noun = if checker.is_model() { "world" } else { "position" };
    Ok(format!("{count} {noun}{}", if count.is_one() { "" } else { "s" }))
}

fn removed(before: &ModelChecker, after: &ModelChecker) -> Result<Vec<String>> {
    if before.is_model() && before.count_by_diagrams()?.is_some_and(|count| count > MOST_NUMBERED.into()) {
        return Ok(Vec::new());
    }
    let (old, new) = (before.graph()?, after.graph()?);
    let gone: Vec<_> = old.positions().map(|at| old.state(at)).filter(|state| new.find(state).is_none()).collect();
    // Product update renumbers the worlds that it keeps.
    if gone.len() + new.len() != old.len() {
        return Ok(Vec::new());
    }
    let named = gone.iter().take(MOST_REMOVED).map(|state| Ok(format!("  without {}", before.name_position(state)?)));
    let more = (gone.len() > MOST_REMOVED).then(|| Ok(format!("  and {} more", gone.len() - MOST_REMOVED)));
    named.chain(more).collect()
}

fn list_worlds(in_use: &GameInUse) -> Result<Vec<String>> {
    let checker = &in_use.checker;
    if let Some(count) = checker.count_by_diagrams()?.filter(|count| *count > MOST_NUMBERED.into()) {
        return name_current(in_use, &count);
    }
    let graph = in_use.checker.graph()?;
    let game = in_use.game();
    let current: FxHashSet<_> =
        in_use.all_current()?.iter().filter_map(|current| graph.find(&current.position)).collect();
    let mut shown: Vec<_> = graph.positions().collect();
    shown.sort_by_key(|world| !current.contains(world));
    shown.truncate(MOST_WORLDS);
    shown.sort_unstable();
    let mut lines = vec![format!(
        "{}, {} current (*). A player confuses worlds with the same number.",
        size(checker)?,
        current.len()
    )];
    for &world in &shown {
        let name = checker.name_position(graph.state(world))?;
        let attitudes = ludex_logic::attitudes_at(checker, graph.state(world))?;
        let written: Vec<_> = game.info().players.iter().zip(&attitudes).map(write_attitude).collect();
        let mark = if current.contains(&world) { '*' } else { ' ' };
        let name = name.trim_start_matches("the world where ");
        lines.push(format!("{mark} {name}   {}", written.join(", ")).trim_end().to_owned());
    }
    lines.extend((graph.len() > shown.len()).then(|| format!("and {} more", graph.len() - shown.len())));
    Ok(lines)
}

/// The first few current worlds of a model that has too many to number their classes.
fn name_current(in_use: &GameInUse, worlds: &UBig) -> Result<Vec<String>> {
    let listed = || Ok(in_use.current.iter().take(MOST_REMOVED).map(|current| current.position.clone()).collect());
    let shown = in_use.unlisted().map_or_else(listed, |set| set.first_few(MOST_REMOVED))?;
    let current = in_use.current_positions();
    let mut lines = vec![format!("{worlds} worlds, {current} current (*).")];
    for world in &shown {
        lines.push(format!("* {}", in_use.checker.name_position(world)?.trim_start_matches("the world where ")));
    }
    lines.extend((current > shown.len().into()).then(|| format!("and {} more current", current - shown.len())));
    Ok(lines)
}

fn write_attitude((player, attitude): (&String, &Attitude)) -> String {
    let rank = attitude.rank.map(|rank| format!(" plausibility {rank}")).unwrap_or_default();
    let chance = attitude.chance.as_ref().map(|chance| format!(" probability {chance}")).unwrap_or_default();
    format!("{player} #{}{rank}{chance}", attitude.class + 1)
}
