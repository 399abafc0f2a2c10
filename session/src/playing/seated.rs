//! A game with its seats taken, and the moves of chance and of the computer.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ludex_check::{Construction, GameSource, Instance};
use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Conduct, Oracle, Strategy};
use ludex_game::graph::Graph;
use ludex_game::information::non_uniform;
use ludex_game::{Actor, Error, Game, Information, Move, Player, Random, Result, Step, Turn, choose_step};
use ludex_ir::{Rules, Secrecy};
use ludex_solve::monte_carlo::{
    Belief, Guess, Guesses, InformationSets, Observer, RatedMove, SearchBudget, Searcher, draw,
};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::adviser::{Adviser, Mixture, evenly, mixture};
use super::followers::{Follower, Recollection};
use super::seats::{Controller, Seat};
use crate::in_use::GameInUse;
use crate::solving::has_preferences;
use crate::{Failure, Outcome};

/// How many steps a searching player tries, for each that is made, to find where the game may be.
const EFFORT: usize = 1 << 13;
/// Strategies are checked for peeking in games with no more positions than this.
const CHECKED_GAME: usize = 1 << 16;
const MOST_REMEMBERED: usize = 1 << 20;

pub(super) struct SeatedGame<'a> {
    pub in_use: &'a GameInUse,
    pub seats: Vec<Seat>,
    /// The game whose positions hold what the players remember.
    pub game: Arc<dyn Game>,
    /// The game without those memories. Its states are the first words of positions.
    pub rules: Arc<dyn Game>,
    /// The rules in which moves are declared, and whether `dual` has since swapped the players.
    pub written: Option<(Arc<Rules>, bool)>,
    /// The last position that everyone knows play to have been at, and the steps from there to where it now starts.
    pub origin: Vec<u64>,
    pub opening: Vec<Step>,
    pub adviser: Adviser<'a>,
    /// For each player, whether their strategy must be kept from seeing the true position.
    pub blindfolded: Vec<bool>,
    /// For each player, once they have needed one.
    pub followers: Vec<OnceLock<Follower>>,
    is_public: Box<dyn Fn(Move) -> bool + Send + Sync>,
    plays_end: OnceLock<bool>,
    information_sets: Vec<OnceLock<Option<InformationSets>>>,
    /// What strategies and the solver have offered. An empty mixture leaves the choice open.
    offered: Vec<Mutex<FxHashMap<Vec<u64>, Mixture>>>,
}

/// What one computer player carries from move to move.
pub(super) struct PlayerState {
    pub random: Random,
    pub belief: Belief,
    pub recollection: Recollection,
    /// How often it had no move to offer, and so made a random one.
    pub missing_moves: u64,
}

/// The rules in which the moves of a game are declared, and whether `dual` has since swapped the players.
pub(crate) fn written_rules(instance: &Instance) -> Option<(Arc<Rules>, bool)> {
    match &instance.source {
        GameSource::Rules(rules) => Some((rules.clone(), false)),
        GameSource::Derived(Construction::Unfold, parts) => written_rules(&parts[0]),
        GameSource::Derived(Construction::Dual, parts) => {
            written_rules(&parts[0]).map(|(rules, swapped)| (rules, !swapped))
        }
        _ => None,
    }
}

impl<'a> SeatedGame<'a> {
    pub fn new(in_use: &'a GameInUse, seats: Vec<Seat>) -> Outcome<SeatedGame<'a>> {
        let position = in_use.at_position(|_, position, _| Ok(position.to_vec()))?;
        let (game, rules) = (in_use.game(), in_use.plain_rules());
        let written = written_rules(&in_use.instance);
        let (origin, opening) = match in_use.current[0].history.play() {
            Some(play) => (game.start().to_vec(), play),
            None => (position, Vec::new()),
        };
        let declared = written.clone().filter(|_| rules.info().information == Information::Perceived);
        let is_public =
            move |made| declared.as_ref().is_some_and(|(rules, _)| rules.rule_of(made).secrecy == Secrecy::Public);
        let seated = SeatedGame {
            in_use,
            game,
            rules,
            written,
            origin,
            opening,
            adviser: Adviser::new(in_use),
            blindfolded: vec![false; seats.len()],
            followers: seats.iter().map(|_| OnceLock::new()).collect(),
            is_public: Box::new(is_public),
            plays_end: OnceLock::new(),
            information_sets: seats.iter().map(|_| OnceLock::new()).collect(),
            offered: seats.iter().map(|_| Mutex::default()).collect(),
            seats,
        };
        if seated.has_preferences() && seated.seats.iter().any(|seat| matches!(seat.controller, Controller::Search(_)))
        {
            return Err(Diagnostic::error("`search` needs payoffs, but the game has `prefers` instead").into());
        }
        if seated.has_path_wins() {
            for (player, seat) in seated.seats.iter().enumerate() {
                match seat.controller {
                    Controller::Search(_) => ludex_logic::require_judged_ends(&in_use.checker, "`search`")?,
                    Controller::Solver | Controller::Auto => {
                        _ = seated.follower(player).map_err(|it| seated.explain(it))?
                    }
                    _ => {}
                }
            }
            return Ok(seated);
        }
        if seated.seats.iter().any(|seat| matches!(seat.controller, Controller::Solver)) {
            let note = "`search` plays games that the solver cannot";
            seated.adviser.prepare(seated.start()).map_err(|error| seated.explain(error).note(note))?;
        }
        Ok(seated)
    }

    /// In a knowledge game, the rules that lay out its worlds and declare its events.
    pub fn event_rules(&self) -> Option<&'a Rules> {
        let instance = &self.in_use.instance;
        instance.rules().filter(|_| instance.is_knowledge_game()).map(|rules| &**rules)
    }

    pub fn start(&self) -> &'a [u64] {
        &self.in_use.current[0].position
    }

    pub fn explain(&self, error: Error) -> Failure {
        self.in_use.explain(error, &self.in_use.current[0])
    }

    /// Whether the game has hidden information.
    pub fn hides(&self) -> bool {
        self.rules.info().information != Information::Perfect
    }

    pub fn has_preferences(&self) -> bool {
        has_preferences(&self.in_use.checker)
    }

    pub fn state<'p>(&self, position: &'p [u64]) -> &'p [u64] {
        &position[..self.rules.info().words()]
    }

    pub fn observer(&self, player: Player) -> Observer<'_> {
        Observer { game: &*self.rules, player, is_public: &*self.is_public }
    }

    /// Each player draws from a stream of their own, so that what one does says nothing of another's secrets.
    pub fn player_states(&self, seed: u64) -> Vec<PlayerState> {
        (0..self.seats.len() as u64).map(|player| self.player_state(Random::stream(seed, player), EFFORT)).collect()
    }

    pub fn player_state(&self, mut random: Random, effort: usize) -> PlayerState {
        PlayerState {
            belief: Belief::new(&*self.rules, self.state(&self.origin), effort, Random(random.word())),
            random,
            recollection: Recollection::default(),
            missing_moves: 0,
        }
    }

    /// The written strategies that may use what their players cannot know, with a warning where that is certain.
    pub fn suspected_of_peeking(&self) -> Vec<(Player, Option<Diagnostic>)> {
        let game = &*self.game;
        let limits = &self.in_use.context.limits;
        let is_small = OnceLock::new();
        let check = |strategy: &Strategy, name: &str| {
            let explore = || matches!(Graph::explore_within(game, game.start(), CHECKED_GAME, limits), Ok(Some(_)));
            let mut offers = |position: &[u64], offers: &mut _| self.in_use.checker.offers(strategy, position, offers);
            let found = is_small
                .get_or_init(explore)
                .then(|| non_uniform(game, game.start(), strategy.player, &mut offers, limits));
            let Some(Ok(confusion)) = found else { return Some((strategy.player, None)) };
            let (first, second) = confusion?.write(game, game.start());
            let player = &game.info().players[strategy.player];
            let warning = Diagnostic::warning(format!("`{name}` uses what {player} cannot know"))
                .note(format!("it plays differently after `{first}` and after `{second}`, which {player} confuses"));
            Some((strategy.player, Some(warning)))
        };
        let suspects = self.seats.iter().filter(|_| self.hides()).filter_map(|seat| match &seat.controller {
            Controller::Follows(strategy @ Strategy { conduct: Conduct::Written(_) | Conduct::Automaton(_), .. }) => {
                check(strategy, &seat.name)
            }
            _ => None,
        });
        suspects.collect()
    }

    /// The states in which a player who is on turn may be, for all that they know.
    pub fn guess(&self, player: Player, position: &[u64], play: &[Step], belief: &mut Belief) -> Result<Guesses> {
        let state = self.state(position);
        let observer = self.observer(player);
        let limits = &self.in_use.context.limits;
        match self.rules.info().information {
            Information::Perfect => {
                return Ok(Guesses { list: vec![Guess::certain(&*self.rules, state)], is_complete: true });
            }
            Information::Viewed => {
                // A rule that fails elsewhere in the game need not stop this play.
                let take = || InformationSets::list(observer, self.state(&self.origin), limits).ok().flatten();
                if let Some(sets) = self.information_sets[player].get_or_init(take)
                    && let Some(guesses) = sets.guess(observer, state)?
                {
                    return Ok(guesses);
                }
            }
            Information::Perceived => {}
        }
        belief.guess(observer, play, limits)
    }

    /// The positions that a play from the origin goes through, both ends included.
    pub fn retrace(&self, play: &[Step]) -> Result<Vec<Vec<u64>>> {
        let mut positions = vec![self.origin.clone()];
        for step in play {
            let mut next = self.origin.clone();
            self.game.apply(&positions[positions.len() - 1], step, &mut next)?;
            positions.push(next);
        }
        Ok(positions)
    }

    /// There are no ratings if no state was found that fits what the player knows.
    pub fn search(
        &self,
        player: Player,
        at: (&[u64], &[Step]),
        budget: SearchBudget,
        player_state: &mut PlayerState,
    ) -> Result<Vec<RatedMove>> {
        let guesses = self.guess(player, at.0, at.1, &mut player_state.belief)?.list;
        if guesses.is_empty() {
            return Ok(Vec::new());
        }
        let game = &*self.rules;
        let limits = &self.in_use.context.limits;
        let plays_end = *self.plays_end.get_or_init(|| Searcher::plays_end(game, limits).unwrap_or(false));
        Searcher { game, plays_end, limits }.rate(player, &guesses, budget, &mut player_state.random)
    }

    /// As much search as a person will wait for. The clock only guards against slow rules.
    pub fn quick_budget(&self) -> SearchBudget {
        let playouts = if self.hides() { 20_000 } else { 100_000 };
        SearchBudget {
            playouts,
            steps: 10_000_000,
            deadline: Some(self.in_use.context.limits.now() + Duration::from_secs(3)),
        }
    }

    pub fn legal_moves(&self, player: Player, position: &[u64]) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        self.rules.moves(self.state(position), Actor::Player(player), &mut moves)?;
        Ok(moves)
    }

    pub fn chance_step(&self, position: &[u64], random: &mut Random) -> Result<Step> {
        let mut step = Vec::new();
        choose_step(&*self.rules, self.state(position), Turn::Chance, random, &mut step)?;
        Ok(step)
    }

    /// The move of a computer player after a play from the origin.
    pub fn choose(
        &self,
        player: Player,
        position: &[u64],
        play: &[Step],
        player_state: &mut PlayerState,
    ) -> Result<Move> {
        let legal = self.legal_moves(player, position)?;
        let fixed = |playouts| SearchBudget { playouts, steps: u64::MAX, deadline: None };
        let searched = |budget, player_state: &mut PlayerState| -> Result<Mixture> {
            let rated = self.search(player, (position, play), budget, player_state)?;
            Ok(rated.iter().map(|rated| (rated.made, rated.odds)).collect())
        };
        let mut moves = match &self.seats[player].controller {
            Controller::Follows(strategy) if self.blindfolded[player] => {
                self.follow_blindly(strategy, position, play, player_state)?
            }
            Controller::Follows(strategy) if strategy.has_memory() => {
                self.follow(player, play, &mut player_state.recollection)?
            }
            Controller::Follows(strategy) => {
                self.remembered(player, position, || mixture(self.in_use, strategy, position))?
            }
            _ if legal.len() == 1 => return Ok(legal[0]),
            Controller::Random | Controller::Person => return Ok(*player_state.random.pick(&legal)),
            _ if self.has_path_wins() => {
                let winning = self.follow(player, play, &mut player_state.recollection)?;
                if winning.is_empty() { evenly(legal.clone()) } else { winning }
            }
            Controller::Search(playouts) => searched(fixed(*playouts), player_state)?,
            Controller::Solver => {
                let advice = || Ok(self.adviser.advice(player, position)?.filter(|advice| !advice.is_hopeless));
                let best =
                    self.remembered(player, position, || advice().map(|it| it.map_or(Vec::new(), |it| it.moves)))?;
                if best.is_empty() { searched(fixed(1000), player_state)? } else { best }
            }
            Controller::Auto => match self.adviser.quick_advice(player, position)?.filter(|advice| !advice.is_hopeless)
            {
                Some(advice) => advice.moves,
                None => searched(self.quick_budget(), player_state)?,
            },
        };
        if moves.is_empty() {
            player_state.missing_moves += 1;
            moves = evenly(legal);
        }
        Ok(moves[draw(moves.iter().map(|(_, odds)| *odds), &mut player_state.random)].0)
    }

    /// Asks the strategy about a random position that its player confuses with the true one, so that it cannot peek. That
    /// makes no difference to a uniform strategy.
    fn follow_blindly(
        &self,
        strategy: &Strategy,
        position: &[u64],
        play: &[Step],
        player_state: &mut PlayerState,
    ) -> Result<Mixture> {
        let guesses = self.guess(strategy.player, position, play, &mut player_state.belief)?.list;
        let Some(guess) = guesses.get(draw(guesses.iter().map(|guess| guess.weight), &mut player_state.random)) else {
            return Ok(Vec::new());
        };
        if strategy.has_memory() {
            return self.follow(strategy.player, &guess.play(), &mut Recollection::default());
        }
        let positions = self.retrace(&guess.play())?;
        mixture(self.in_use, strategy, &positions[positions.len() - 1])
    }

    fn remembered(&self, player: Player, position: &[u64], work: impl FnOnce() -> Result<Mixture>) -> Result<Mixture> {
        let offered = || self.offered[player].lock();
        if let Some(known) = offered().get(position) {
            return Ok(known.clone());
        }
        let moves = work()?;
        let mut offered = offered();
        if offered.len() < MOST_REMEMBERED {
            offered.insert(position.to_vec(), moves.clone());
        }
        Ok(moves)
    }
}
