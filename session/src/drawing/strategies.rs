//! Puts strategies' moves in bold, and gives positions their values.

use ludex_diagnostic::Diagnostic;
use ludex_equilibria::{IndexedTree, NashOptions};
use ludex_game::formula::{Conduct, Oracle, ProgramKind, Strategy};
use ludex_game::graph::Graph;
use ludex_game::information::{Tree, require_subgame};
use ludex_game::{Game, Information, PlayerSet, Rational, Result};
use ludex_ir::Value;
use ludex_logic::ModelChecker;
use ludex_pictures::{Drawing, Format, Panel};
use ludex_solve::{Extent, Options, Solution, Ties};

use super::excerpt::Excerpt;
use super::framing::SizeByDepth;
use super::{DrawingBuilder, UpdateStage};
use crate::constructions::refereed;
use crate::dynamics::opened;
use crate::solving;
use crate::{Outcome, Session, SolveOptions, logic};

/// A page has values without being asked, if a game of perfect information has no more positions than this.
const CHEAP_POSITIONS: usize = 1 << 17;
/// Likewise for the nodes of a game that hides something.
const CHEAP_NODES: usize = 1000;

/// A strategy for each player, and what the key calls them.
type Profile = (Vec<Strategy>, &'static str);

impl Session {
    pub(super) fn named_strategies(&mut self, text: &str) -> Outcome<Vec<Strategy>> {
        let syntax = self.loader.snippet("<strategy>", text, ludex_grammar::parse_expression)?;
        let query = self.ask_compiler(|compiler, environment| compiler.query(environment, &syntax))?;
        let value = self.value(&query).map_err(|failure| failure.or_at(query.span()))?;
        let is_list = matches!(query.ty(), ludex_ir::Type::List(..));
        let values = if is_list { value.parts() } else { std::slice::from_ref(&value) };
        let strategies: Option<_> = values.iter().map(|value| opened::<Strategy>(value).cloned()).collect();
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
        excerpt: &Excerpt,
        is_whole: bool,
        panel: &mut Panel,
        drawing: &mut Drawing,
    ) -> Result<()> {
        let checker = &at.checker;
        let game = &*at.checker.game();
        let options = self.options;
        let mut strategies = self.strategies.clone();
        let mut meanings = options.strategies.clone();
        if options.solve {
            let (found, meaning) = self.solver_profile(at)?;
            strategies.extend(found.into_iter().filter(|it| self.strategies.iter().all(|own| own.player != it.player)));
            meanings.extend((strategies.len() > self.strategies.len()).then(|| meaning.to_owned()));
        }
        self.embolden(checker, &strategies, excerpt, panel)?;
        drawing.bold = (!meanings.is_empty()).then(|| meanings.join(", "));
        if !checker.vocabulary().preferences.is_empty() {
            return Ok(());
        }
        let is_plain = game.info().information == Information::Perfect && !game.info().simultaneous;
        let is_named = !self.strategies.is_empty();
        let is_unasked = options.format == Format::Page && !options.solve && !is_named;
        if is_named || options.solve && !is_plain {
            if is_whole || options.solve {
                self.add_expectations(checker, &strategies, excerpt, panel)?;
            }
        } else if options.solve {
            self.add_solution(game, excerpt, true, panel)?;
        } else if is_unasked {
            // A game that cannot be solved still has its page.
            self.add_cheap_values(at, excerpt, is_plain, panel).or_else(|_| self.session.limits.check())?;
        }
        let value = &panel.positions[0].value;
        if !is_plain && !is_unasked && !value.is_empty() && excerpt.roots() == 1 && at.heading.is_none() {
            drawing.notes.push(format!("expected payoffs: {}", value.join(", ")));
        }
        Ok(())
    }

    fn add_cheap_values(&self, at: &UpdateStage, excerpt: &Excerpt, is_plain: bool, panel: &mut Panel) -> Result<()> {
        let game = &*at.checker.game();
        at.checker.require_playable(&at.current[0])?;
        if is_plain {
            return self.add_solution(game, excerpt, false, panel);
        }
        if game.info().players.len() <= 2 && SizeByDepth::of_tree(excerpt).is_whole_within(CHEAP_NODES) {
            self.add_expectations(&at.checker, &self.solver_profile(at)?.0, excerpt, panel)?;
        }
        Ok(())
    }

    fn solver_profile(&self, at: &UpdateStage) -> Result<Profile> {
        let checker = &at.checker;
        let game = at.checker.game();
        let limits = &self.session.limits;
        let root = match &at.current[..] {
            [only] if require_subgame(&*game, only, limits).is_ok() => only,
            // What is optimal here depends on what the players believe, and so on the play of the whole game.
            _ if !checker.has_new_rules() => game.start(),
            several => &several[0],
        };
        checker.require_playable(root)?;
        if game.referee().is_some() {
            return Ok((refereed::strategies(&game), "best play"));
        }
        let info = game.info();
        if !checker.vocabulary().preferences.is_empty() {
            let best = |player| Strategy {
                name: "best".to_owned(),
                player,
                conduct: Conduct::Written(ProgramKind::Best.into()),
            };
            return Ok(((0..info.players.len()).map(best).collect(), "backward induction"));
        }
        let induced = || logic::optimal::strategies(game.clone(), root, Ties::default(), None, limits);
        if info.information == Information::Perfect && !info.simultaneous {
            return Ok((induced(), "best play"));
        }
        let options = SolveOptions { extent: Extent::Value, ..SolveOptions::default() };
        match solving::solve(&*game, root, options, None, limits) {
            Ok(finding) => Ok((finding.strategies.unwrap_or_else(induced), "optimal play")),
            Err(error) if error.is_fault() && error.state().is_none() => self.equilibrium(&*game, root)?.ok_or(error),
            Err(error) => Err(error),
        }
    }

    /// For a game that has no value, one of its equilibria.
    fn equilibrium(&self, game: &dyn Game, root: &[u64]) -> Result<Option<Profile>> {
        let limits = &self.session.limits;
        require_subgame(game, root, limits)?;
        let tree = Tree::new(game, root, limits)?;
        let found =
            ludex_equilibria::nash(&tree, NashOptions { pure: false, one: true, subgame_perfect: false }, limits)?;
        let Some(first) = found.list.into_iter().next().filter(|_| found.over_plans.is_none()) else { return Ok(None) };
        let meaning = if first.error.is_zero() { "one Nash equilibrium" } else { "an approximate Nash equilibrium" };
        let indexed = IndexedTree::new(tree);
        let profile = std::sync::Arc::<[Rational]>::from(first.profile);
        let strategy = |player| {
            let conduct = Conduct::Found(indexed.behaviour(profile.clone(), player));
            Strategy { name: "equilibrium".to_owned(), player, conduct }
        };
        Ok(Some(((0..game.info().players.len()).map(strategy).collect(), meaning)))
    }

    pub(super) fn embolden(
        &self,
        checker: &ModelChecker,
        strategies: &[Strategy],
        excerpt: &Excerpt,
        panel: &mut Panel,
    ) -> Result<()> {
        let is_perfect = checker.game().info().information == Information::Perfect;
        for (explored, position) in
            excerpt.positions.iter().zip(&mut panel.positions).filter(|(explored, _)| !explored.steps.is_empty())
        {
            self.session.limits.check()?;
            for strategy in strategies {
                let Some(actor) = explored.turn.players().iter().position(|player| player == strategy.player) else {
                    continue;
                };
                let mut offers = Vec::new();
                checker.offers(strategy, &explored.state, &mut offers)?;
                // A strategy that merely allows several moves has no odds worth showing, unless a bluff depends on them.
                let is_even = offers.iter().all(|(_, odds)| *odds == offers[0].1);
                let has_odds = offers.len() > 1 && !(is_even && is_perfect && explored.turn.players().len() == 1);
                for ((moves, _), step) in explored.steps.iter().zip(&mut position.steps) {
                    if let Some((_, odds)) = offers.iter().find(|(made, _)| *made == moves[actor]) {
                        (step.moves[actor].bold, step.moves[actor].odds) = (true, has_odds.then(|| write(odds)));
                    }
                }
            }
        }
        Ok(())
    }

    /// The payoffs of a profile from each position on, if it is complete and says what to do there.
    fn add_expectations(
        &self,
        checker: &ModelChecker,
        strategies: &[Strategy],
        excerpt: &Excerpt,
        panel: &mut Panel,
    ) -> Result<()> {
        // In a logic game an endless play has a winner, which expectations take no account of.
        let Some(profile) =
            ludex_logic::bind_profile(checker, strategies).ok().filter(|_| checker.game().referee().is_none())
        else {
            return Ok(());
        };
        let is_hidden = checker.game().info().information != Information::Perfect;
        let wanted = if is_hidden && self.options.format != Format::Page { 1 } else { excerpt.positions.len() };
        for (explored, position) in excerpt.positions.iter().zip(&mut panel.positions).take(wanted) {
            match ludex_strategies::expected_payoffs(checker, &profile, &explored.state) {
                Ok(payoffs) => position.value = payoffs.iter().map(write).collect(),
                Err(error) if error.is_fault() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The values of backward induction. A large game is searched from each position, but only if that was asked for.
    fn add_solution(&self, game: &dyn Game, excerpt: &Excerpt, is_asked: bool, panel: &mut Panel) -> Result<()> {
        let limits = &self.session.limits;
        let roots = &excerpt.positions[..excerpt.roots()];
        let roots: Vec<_> = roots.iter().flat_map(|root| &root.state).copied().collect();
        // Search is no help with chance or cycles, where each position would be solved whole again.
        let most =
            if is_asked && (game.info().chance || excerpt.has_cycle(None)) { usize::MAX } else { CHEAP_POSITIONS };
        let graph = Graph::explore_within(game, &roots, most, limits)?;
        if graph.is_none() && !is_asked {
            return Ok(());
        }
        let graph = graph.filter(|_| game.referee().is_none());
        let solution = graph.as_ref().map(|graph| Solution::of(game, graph, Ties::default(), limits)).transpose()?;
        for (explored, position) in excerpt.positions.iter().zip(&mut panel.positions) {
            let number = graph.as_ref().and_then(|graph| graph.find(&explored.state));
            let mut value = vec![Rational::ZERO; 2];
            match (game.referee(), solution.as_ref().zip(number)) {
                (Some(referee), _) => PlayerSet::only(referee.winner(&explored.state)?).write_payoffs(&mut value),
                (None, Some((solution, number))) => value = solution.value(number).to_vec(),
                (None, None) => {
                    let options = Options { extent: Extent::Value, ..Options::default() };
                    value = ludex_solve::solve(game, &explored.state, options, limits)?.value;
                }
            }
            position.value = value.iter().map(write).collect();
        }
        Ok(())
    }
}

/// A fraction with many digits would crowd the picture, so it is rounded, and says so.
fn write(number: &Rational) -> String {
    let exact = number.to_string();
    if exact.len() <= 11 || !exact.contains('/') { exact } else { format!("≈{:.4}", number.to_f64().value()) }
}
