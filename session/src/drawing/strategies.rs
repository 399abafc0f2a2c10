//! Puts the moves of strategies in bold: of those that the user names, and of those that the solver finds.

use std::time::Duration;

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Conduct, Oracle, ProgramKind, Strategy};
use ludex_game::information::require_subgame;
use ludex_game::{Game, Information, Limits, Result};
use ludex_ir::Value;
use ludex_pictures::{Drawing, Emphasis, Panel, PictureFormat};
use ludex_solve::Extent;

use super::excerpt::GameExcerpt;
use super::framing::SizeByDepth;
use super::off_path::Reachability;
use super::values::{self, EXPECTED, Effort, Valuation};
use super::{DrawingBuilder, UpdateStage, add_once};

use crate::solving::{Method, Problem, has_preferences};
use crate::{Outcome, Session, SolveOptions};

/// A page has values without being asked, if a game that hides something has no more nodes than this.
const CHEAP_NODES: usize = 1000;
/// Under `--depth`, how long the solver may spend on the whole game unless there is a `--timeout`.
const WHOLE_GAME_TIME: Duration = Duration::from_secs(5);

/// What the solver has to show in one panel.
pub struct SolverResult {
    /// What the key calls its moves.
    pub meaning: &'static str,
    pub caveats: Vec<String>,
    /// For the players who have no named strategy. Empty if the valuation lists the best moves itself.
    pub strategies: Vec<Strategy>,
    /// Present if the strategies need not be best off the path of play.
    pub reachability: Option<Reachability>,
    pub valuation: Valuation,
}

impl Session {
    pub(super) fn named_strategies(&mut self, text: &str) -> Outcome<Vec<Strategy>> {
        let syntax = self.workspace.loader.snippet("<strategy>", text, ludex_grammar::parse_expression)?;
        let query = self.ask_compiler(|compiler, environment| compiler.query(environment, &syntax))?;
        let value = self.value(&query).map_err(|failure| failure.or_at(query.span()))?;
        let is_list = matches!(query.ty(), ludex_ir::Type::List(..));
        let values = if is_list { value.parts() } else { std::slice::from_ref(&value) };
        let strategies: Option<_> =
            values.iter().map(|value| ludex_query::opened::<Strategy>(value).as_deref().cloned()).collect();
        let found = if value == Value::None { "`none`".to_owned() } else { format!("of type `{}`", query.ty()) };
        let error = Diagnostic::error(format!("expected a strategy or a list of strategies, but this is {found}"));
        Ok(strategies.ok_or_else(|| error.at(query.span()))?)
    }
}

impl DrawingBuilder<'_> {
    /// `is_whole` says whether the game was explored to its ends, before the excerpt was cut.
    pub(super) fn add_strategies(
        &self,
        at: &UpdateStage,
        excerpt: &GameExcerpt,
        is_whole: bool,
        panel: &mut Panel,
        drawing: &mut Drawing,
    ) -> Result<()> {
        let game = &*at.checker.game();
        let mut meanings = self.options.strategies.clone();
        self.embolden(at, &self.strategies, excerpt, panel)?;
        if self.options.solve {
            let result = self.solve_within_depth(at, excerpt, is_whole)?;
            self.embolden(at, &result.strategies, excerpt, panel)?;
            let has_best_moves = result.valuation.embolden_best_moves(excerpt, panel);
            meanings.extend((has_best_moves || !result.strategies.is_empty()).then(|| result.meaning.to_owned()));
            if let Some(reachability) = &result.reachability {
                add_once(&mut drawing.notes, reachability.tone_down(excerpt, panel, &result.strategies));
            }
            result.valuation.write_into(game, panel);
            add_once(&mut drawing.caveats, result.caveats);
        } else if !self.strategies.is_empty() {
            if is_whole {
                self.expectations(at, &self.strategies, excerpt, |_| Some(EXPECTED))?.write_into(game, panel);
            }
        } else if self.options.format == PictureFormat::Page {
            match self.solve_if_cheap(at, excerpt) {
                Ok(Some(result)) => {
                    result.valuation.write_into(game, panel);
                    add_once(&mut drawing.caveats, result.caveats);
                }
                // A game that cannot be solved still has its page.
                Ok(None) | Err(_) => self.in_use.context.limits.check()?,
            }
            return Ok(());
        }
        if !meanings.is_empty() {
            drawing.bold = Some(meanings.join(", "));
        }
        let root = &panel.positions[0];
        if excerpt.roots() == 1 && at.heading.is_none() && !root.value.is_empty() {
            drawing.notes.extend(root.verdict.iter().map(|verdict| format!("with best play, {verdict}")));
            if !values::is_sequential_and_open(game) {
                drawing.notes.push(format!("{}: {}", root.value_meaning, root.value.join(", ")));
            }
        }
        Ok(())
    }

    /// `--depth` asks about a part of the game. The whole is still solved if that is quick, since only that gives every
    /// position its value. Otherwise the result is what follows from the part alone.
    fn solve_within_depth(&self, at: &UpdateStage, excerpt: &GameExcerpt, is_whole: bool) -> Result<SolverResult> {
        let limits = &self.in_use.context.limits;
        let Some(depth) = self.options.depth.filter(|_| !is_whole) else { return self.solve(at, excerpt, limits) };
        let trial = limits.for_part();
        trial.set_timeout(limits.time_left().map_or(WHOLE_GAME_TIME, |left| left / 2));
        match self.solve(at, excerpt, &trial) {
            Err(error) if !error.is_fault() && limits.check().is_ok() => {}
            result => return result,
        }
        let caveat = format!("the whole game was not solved, so only what is decided within depth {depth} is shown");
        let warning =
            Diagnostic::warning(&caveat).note("the solver gets half of `--timeout`, and without `--depth` all of it");
        self.in_use.context.listener.warn(&warning);
        Ok(SolverResult {
            meaning: "moves that are proved best",
            caveats: vec![caveat],
            strategies: Vec::new(),
            reachability: None,
            valuation: if self.strategies.is_empty() {
                Valuation::within_excerpt(at, excerpt)?
            } else {
                Valuation::default()
            },
        })
    }

    fn solve(&self, at: &UpdateStage, excerpt: &GameExcerpt, limits: &Limits) -> Result<SolverResult> {
        let game = &*at.checker.game();
        ludex_logic::require_judged_ends(&at.checker, "a solved picture")?;
        // Against a named strategy, which may be a poor one, best moves are not all equally good. So one is followed.
        if values::suits_backward_induction(at) && self.strategies.is_empty() && game.referee().is_none() {
            at.checker.require_playable(&at.current[0])?;
            return Ok(values::backward_induction(game, excerpt, Effort::Any, limits)?.expect("any effort is enough"));
        }
        if game.info().information != Information::Perfect && has_preferences(&at.checker) {
            return Ok(self.follow_best_program(game));
        }
        self.solve_for_profile(at, excerpt, limits)
    }

    /// No solver takes a game with both `prefers` and secrets, so its picture shows the program `best`, and says so.
    fn follow_best_program(&self, game: &dyn Game) -> SolverResult {
        let players =
            (0..game.info().players.len()).filter(|player| self.strategies.iter().all(|named| named.player != *player));
        let follow =
            |player| Strategy { name: "best".to_owned(), player, conduct: Conduct::Written(ProgramKind::Best.into()) };
        SolverResult {
            meaning: "backward induction",
            caveats: vec!["the moves are chosen as if nothing were hidden".to_owned()],
            strategies: players.map(follow).collect(),
            reachability: None,
            valuation: Valuation::default(),
        }
    }

    /// What a page shows without being asked. It never picks one equilibrium of a game that has no value.
    fn solve_if_cheap(&self, at: &UpdateStage, excerpt: &GameExcerpt) -> Result<Option<SolverResult>> {
        let game = &*at.checker.game();
        let limits = &self.in_use.context.limits;
        if crate::solving::has_path_wins(&at.checker) {
            return Ok(None);
        }
        if values::suits_backward_induction(at) {
            at.checker.require_playable(&at.current[0])?;
            return values::backward_induction(game, excerpt, Effort::Cheap, limits);
        }
        let is_cheap = game.info().players.len() <= 2 && SizeByDepth::of_tree(excerpt).is_whole_within(CHEAP_NODES);
        let has_payoffs = at.checker.vocabulary().preferences.is_empty();
        (is_cheap && has_payoffs).then(|| self.solve_for_profile(at, excerpt, limits)).transpose()
    }

    /// One strategy for each player who has no named one, and what everyone then expects.
    fn solve_for_profile(&self, at: &UpdateStage, excerpt: &GameExcerpt, limits: &Limits) -> Result<SolverResult> {
        let checker = &at.checker;
        let game = checker.game();
        let root = match &at.current[..] {
            [only] if require_subgame(&*game, only, limits).is_ok() => only,
            // What is optimal here depends on what the players believe, and so on the play of the whole game.
            _ if !checker.has_new_rules() => game.start(),
            several => &several[0],
        };
        checker.require_playable(root)?;
        let options = SolveOptions { extent: Extent::Value, ..SolveOptions::default() };
        let problem = Problem::new(&*game, root, limits).with_options(options).with_preferences(checker);
        let problem = if self.options.solve { problem.or_equilibrium() } else { problem };
        let finding = problem.solve()?;
        let mut strategies = problem.strategies(&finding, &game)?;

        let is_hidden = game.info().information != Information::Perfect;
        let is_equilibrium = finding.method == Method::Equilibrium;
        let reachability = (is_hidden || is_equilibrium)
            .then(|| Reachability::of(checker, &strategies, root, excerpt, limits))
            .transpose()?;
        strategies.retain(|found| self.strategies.iter().all(|named| named.player != found.player));
        let profile = [&self.strategies[..], &strategies].concat();
        let value_meaning = |number: usize| match &reachability {
            _ if !self.strategies.is_empty() => Some(EXPECTED),
            Some(reachability) if !reachability.has_payoffs(number) => None,
            _ if finding.bounds.is_some() => Some(EXPECTED),
            _ if is_equilibrium => Some("payoffs in this equilibrium"),
            _ if is_hidden && excerpt.positions[number].state != *root => Some(EXPECTED),
            _ => Some(values::VALUE),
        };
        let valuation = match game.referee() {
            Some(_) if self.strategies.is_empty() => {
                Valuation::by_solving_each(&*game, excerpt, limits)?.without_best_moves()
            }
            None if self.strategies.is_empty() && reachability.is_none() && !game.info().simultaneous => {
                self.expectations(at, &profile, excerpt, value_meaning)?.named_for(&*game, excerpt)
            }
            _ => self.expectations(at, &profile, excerpt, value_meaning)?,
        };

        let meaning = match finding.method {
            Method::Preferences => "backward induction",
            Method::Referee => "a winning strategy",
            Method::Equilibrium if finding.is_exact => "one Nash equilibrium",
            Method::Equilibrium => "an approximate Nash equilibrium",
            Method::Bounds => "nearly optimal play",
            _ if values::is_sequential_and_open(&*game) => "one best move at each position",
            _ => "optimal play",
        };
        let mut caveats = Vec::new();
        if is_equilibrium {
            caveats.push("the game has no value: other equilibria, if it has any, may pay differently".to_owned());
        }
        if is_hidden && self.options.format == PictureFormat::Page {
            let whose =
                if self.options.solve { "the strategies shown" } else { "one optimal strategy for each player" };
            caveats.push(format!(
                "payoffs are expected under {whose}, from the true position, which its mover may not know"
            ));
        }
        Ok(SolverResult { meaning, caveats, strategies, reachability, valuation })
    }

    pub(super) fn embolden(
        &self,
        at: &UpdateStage,
        strategies: &[Strategy],
        excerpt: &GameExcerpt,
        panel: &mut Panel,
    ) -> Result<()> {
        let is_perfect = at.checker.game().info().information == Information::Perfect;
        for (explored, position) in excerpt.positions.iter().zip(&mut panel.positions) {
            self.in_use.context.limits.check()?;
            for strategy in strategies.iter().filter(|_| !explored.steps.is_empty()) {
                let Some(actor) = explored.turn.players().iter().position(|player| player == strategy.player) else {
                    continue;
                };
                let mut offers = Vec::new();
                at.checker.offers(strategy, &explored.state, &mut offers)?;
                // A strategy that merely allows several moves has no odds worth showing, unless a bluff depends on them.
                let is_even = offers.iter().all(|(_, odds)| *odds == offers[0].1);
                let has_odds = offers.len() > 1 && !(is_even && is_perfect && explored.turn.players().len() == 1);
                for ((moves, _), step) in explored.steps.iter().zip(&mut position.steps) {
                    if let Some((_, odds)) = offers.iter().find(|(made, _)| *made == moves[actor]) {
                        step.moves[actor].emphasis = Emphasis::Bold;
                        step.moves[actor].odds = has_odds.then(|| values::write_number(odds));
                    }
                }
            }
        }
        Ok(())
    }
}
