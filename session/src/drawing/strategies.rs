//! Puts strategies' moves in bold, and gives positions their values.

use ludex_diagnostic::Diagnostic;
use ludex_equilibria::{IndexedTree, NashOptions};
use ludex_game::formula::{Conduct, Oracle, ProgramKind, Strategy};
use ludex_game::graph::Graph;
use ludex_game::information::{Tree, require_subgame};
use ludex_game::{Game, Information, PlayerSet, Rational, Result};
use ludex_ir::Value;
use ludex_logic::ModelChecker;
use ludex_pictures::{Chart, Drawing, Format};
use ludex_solve::{Extent, Options, Solution, Ties};

use super::atlas::Atlas;
use super::extent::Growth;
use super::{Artist, Moment};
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

impl Artist<'_> {
    /// `is_whole` says whether the game was explored to its ends, before the atlas was cut.
    pub(super) fn add_strategies(
        &self,
        moment: &Moment,
        atlas: &Atlas,
        is_whole: bool,
        chart: &mut Chart,
        drawing: &mut Drawing,
    ) -> Result<()> {
        let (checker, game, options) = (&moment.checker, &*moment.checker.game(), self.options);
        let (mut strategies, mut meanings) = (self.strategies.clone(), options.strategies.clone());
        if options.solve {
            let (found, meaning) = self.solver_profile(moment)?;
            strategies.extend(found.into_iter().filter(|it| self.strategies.iter().all(|own| own.player != it.player)));
            meanings.extend((strategies.len() > self.strategies.len()).then(|| meaning.to_owned()));
        }
        self.embolden(checker, &strategies, atlas, chart)?;
        drawing.bold = (!meanings.is_empty()).then(|| meanings.join(", "));
        if !checker.vocabulary().preferences.is_empty() {
            return Ok(());
        }
        let is_plain = game.info().information == Information::Perfect && !game.info().simultaneous;
        let is_named = !self.strategies.is_empty();
        let is_unasked = options.format == Format::Page && !options.solve && !is_named;
        if is_named || options.solve && !is_plain {
            if is_whole || options.solve {
                self.add_expectations(checker, &strategies, atlas, chart)?;
            }
        } else if options.solve {
            self.add_solution(game, atlas, true, chart)?;
        } else if is_unasked {
            // A game that cannot be solved still has its page.
            self.add_cheap_values(moment, atlas, is_plain, chart).or_else(|_| self.session.limits.check())?;
        }
        let value = &chart.places[0].value;
        if !is_plain && !is_unasked && !value.is_empty() && atlas.roots() == 1 && moment.heading.is_none() {
            drawing.notes.push(format!("expected payoffs: {}", value.join(", ")));
        }
        Ok(())
    }

    fn add_cheap_values(&self, moment: &Moment, atlas: &Atlas, is_plain: bool, chart: &mut Chart) -> Result<()> {
        let game = &*moment.checker.game();
        moment.checker.require_playable(&moment.current[0])?;
        if is_plain {
            return self.add_solution(game, atlas, false, chart);
        }
        if game.info().players.len() <= 2 && Growth::of_tree(atlas).is_whole_within(CHEAP_NODES) {
            self.add_expectations(&moment.checker, &self.solver_profile(moment)?.0, atlas, chart)?;
        }
        Ok(())
    }

    fn solver_profile(&self, moment: &Moment) -> Result<Profile> {
        let (checker, game, limits) = (&moment.checker, moment.checker.game(), &self.session.limits);
        let root = match &moment.current[..] {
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
        let (indexed, profile) = (IndexedTree::new(tree), std::sync::Arc::<[Rational]>::from(first.profile));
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
        atlas: &Atlas,
        chart: &mut Chart,
    ) -> Result<()> {
        let is_perfect = checker.game().info().information == Information::Perfect;
        for (spot, place) in atlas.spots.iter().zip(&mut chart.places).filter(|(spot, _)| !spot.links.is_empty()) {
            self.session.limits.check()?;
            for strategy in strategies {
                let Some(actor) = spot.turn.players().iter().position(|player| player == strategy.player) else {
                    continue;
                };
                let mut offers = Vec::new();
                checker.offers(strategy, &spot.state, &mut offers)?;
                // A strategy that merely allows several moves has no odds worth showing, unless a bluff depends on them.
                let is_even = offers.iter().all(|(_, odds)| *odds == offers[0].1);
                let has_odds = offers.len() > 1 && !(is_even && is_perfect && spot.turn.players().len() == 1);
                for ((step, _), link) in spot.links.iter().zip(&mut place.links) {
                    if let Some((_, odds)) = offers.iter().find(|(made, _)| *made == step[actor]) {
                        (link.step[actor].bold, link.step[actor].odds) = (true, has_odds.then(|| write(odds)));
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
        atlas: &Atlas,
        chart: &mut Chart,
    ) -> Result<()> {
        // In a logic game an endless play has a winner, which expectations take no account of.
        let Some(profile) = checker.profile(strategies).ok().filter(|_| checker.game().referee().is_none()) else {
            return Ok(());
        };
        let is_hidden = checker.game().info().information != Information::Perfect;
        let wanted = if is_hidden && self.options.format != Format::Page { 1 } else { atlas.spots.len() };
        for (spot, place) in atlas.spots.iter().zip(&mut chart.places).take(wanted) {
            match checker.expected(&profile, &spot.state) {
                Ok(payoffs) => place.value = payoffs.iter().map(write).collect(),
                Err(error) if error.is_fault() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The values of backward induction. A large game is searched from each position, but only if that was asked for.
    fn add_solution(&self, game: &dyn Game, atlas: &Atlas, is_asked: bool, chart: &mut Chart) -> Result<()> {
        let (limits, roots) = (&self.session.limits, &atlas.spots[..atlas.roots()]);
        let roots: Vec<_> = roots.iter().flat_map(|root| &root.state).copied().collect();
        // Search is no help with chance or cycles, where each position would be solved whole again.
        let most = if is_asked && (game.info().chance || atlas.has_cycle(None)) { usize::MAX } else { CHEAP_POSITIONS };
        let graph = Graph::explore_within(game, &roots, most, limits)?;
        if graph.is_none() && !is_asked {
            return Ok(());
        }
        let graph = graph.filter(|_| game.referee().is_none());
        let solution = graph.as_ref().map(|graph| Solution::of(game, graph, Ties::default(), limits)).transpose()?;
        for (spot, place) in atlas.spots.iter().zip(&mut chart.places) {
            let position = graph.as_ref().and_then(|graph| graph.find(&spot.state));
            let mut value = vec![Rational::ZERO; 2];
            match (game.referee(), solution.as_ref().zip(position)) {
                (Some(referee), _) => PlayerSet::only(referee.winner(&spot.state)?).write_payoffs(&mut value),
                (None, Some((solution, position))) => value = solution.value(position).to_vec(),
                (None, None) => {
                    let options = Options { extent: Extent::Value, ..Options::default() };
                    value = ludex_solve::solve(game, &spot.state, options, limits)?.value;
                }
            }
            place.value = value.iter().map(write).collect();
        }
        Ok(())
    }
}

/// A fraction with many digits would crowd the picture, so it is rounded, and says so.
fn write(number: &Rational) -> String {
    let exact = number.to_string();
    if exact.len() <= 11 || !exact.contains('/') { exact } else { format!("≈{:.4}", number.to_f64().value()) }
}
