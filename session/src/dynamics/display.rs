//! Shows the current model, and the stages by which an update reaches its limit.

use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use ludex_game::formula::{Oracle, ProgramKind, Update};
use ludex_logic::{Attitude, ModelChecker};
use rustc_hash::FxHashSet;

use crate::stage::Stage;
use crate::{Outcome, Session};

const MOST_WORLDS: usize = 32;
const MOST_REMOVED: usize = 6;
const MOST_STAGES: usize = 100;

impl Session {
    /// The first few worlds, with what each player makes of them. A game has none.
    pub fn worlds(&self) -> Outcome<Option<Vec<String>>> {
        let stage = self.stage()?;
        let shown = stage.checker.is_model().then(|| list_worlds(stage)).transpose();
        shown.map_err(|error| stage.explain(error, &stage.current[0]))
    }

    /// What each round of `limit(u)`, or of `u` repeated, would do. Nothing is played.
    pub fn stages(&mut self, program: &str) -> Outcome<Vec<String>> {
        let syntax = self.loader.snippet("<update>", program, ludex_grammar::parse_program)?;
        let query = self.ask_compiler(|compiler, environment| compiler.program(environment, &syntax))?;
        let stage = self.stage()?;
        let explain = |error| stage.explain(error, &stage.current[0]).or_at(query.span());
        let place = (&stage.current[0].position[..], &stage.checker as &dyn Oracle);
        let program = stage.evaluator().program(&query, Some(place)).map_err(explain)?;
        let round = if let ProgramKind::Update(Update::Limit(round)) = program.kind() { round } else { &program };
        if !round.updates() {
            return Err(Diagnostic::error("only an update, such as `!f`, has stages").at(query.span()).into());
        }
        let mut checker = stage.checker.clone();
        let mut lines = Vec::new();
        let mut current: Vec<_> = stage.current.iter().map(|current| current.position.clone()).collect();
        lines.push(format!("stage 0: {}", size(&checker).map_err(explain)?));
        for number in 1..=MOST_STAGES {
            let Ok(played) = ludex_logic::play_updates(&checker, round, &current).map_err(explain)? else {
                return Ok(
                    [lines, vec!["the update can no longer be made at any current position".to_owned()]].concat()
                );
            };
            if played.checker.is_same_model(&checker) {
                return Ok([lines, vec!["nothing more changes".to_owned()]].concat());
            }
            lines.push(format!("stage {number}: {}", size(&played.checker).map_err(explain)?));
            lines.extend(removed(&checker, &played.checker).map_err(explain)?);
            (checker, current) = (played.checker, played.arrivals.into_iter().map(|it| it.position).collect());
        }
        Ok([lines, vec!["and it goes on changing".to_owned()]].concat())
    }
}

fn size(checker: &ModelChecker) -> Result<String> {
    let count = checker.graph()?.len();
    let noun = if checker.is_model() { "world" } else { "position" };
    Ok(format!("{count} {noun}{}", if count == 1 { "" } else { "s" }))
}

fn removed(before: &ModelChecker, after: &ModelChecker) -> Result<Vec<String>> {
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

fn list_worlds(stage: &Stage) -> Result<Vec<String>> {
    let checker = &stage.checker;
    let graph = stage.checker.graph()?;
    let game = stage.game();
    let current: FxHashSet<_> = stage.current.iter().filter_map(|current| graph.find(&current.position)).collect();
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

fn write_attitude((player, attitude): (&String, &Attitude)) -> String {
    let rank = attitude.rank.map(|rank| format!(" plausibility {rank}")).unwrap_or_default();
    let chance = attitude.chance.as_ref().map(|chance| format!(" probability {chance}")).unwrap_or_default();
    format!("{player} #{}{rank}{chance}", attitude.class + 1)
}
