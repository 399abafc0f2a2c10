//! One play with people in it.

use ludex_check::Compiler;
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::{Error, Ledger, Move, Play, Player, Random, Rational, Result, Scoring, Step, Turn, payoffs_at};
use ludex_solve::monte_carlo::{Belief, Guess, Guesses, draw};

use super::adviser::{Promise, evenly};
use super::followers::Recollection;
use super::seated::{PlayerState, SeatedGame};
use super::seats::{Controller, Seat};
use super::{LONGEST_PLAY, PlayerView};
use crate::drawing::Labels;
use crate::in_use::summary::amounts;
use crate::{Failure, Outcome, Session, rounded_up};

/// How many steps are tried, for each that is made, to find what a person knows.
const EFFORT: usize = 1 << 15;

pub struct InteractivePlay<'a> {
    pub(super) seated: SeatedGame<'a>,
    pub(super) labels: Labels,
    /// The steps from the origin, and the positions before, between and after them.
    play: Vec<Step>,
    positions: Vec<Vec<u64>>,
    /// What people have chosen for the step in hand.
    pub(super) chosen: Vec<(Player, Move)>,
    /// That of a person is used for their hints.
    player_states: Vec<PlayerState>,
    chance: Random,
}

pub struct Hint {
    /// Each with the chance of making it.
    pub moves: Vec<(String, f64)>,
    /// Whether any one of the moves will do, as opposed to their having to be mixed.
    pub is_choice: bool,
    pub is_solved: bool,
    /// What the player can expect.
    pub payoff: Option<String>,
}

pub struct Ending {
    pub summary: String,
    pub payoffs: Vec<Rational>,
}

impl Session {
    /// `people` names players, and `opponents` those who play the others.
    pub fn interactive_play(
        &mut self,
        people: &[String],
        opponents: &[String],
        seed: u64,
    ) -> Outcome<InteractivePlay<'_>> {
        let seats = self.seats_with_people(people, opponents)?;
        let mut seated = SeatedGame::new(self.in_use()?, seats)?;
        for (player, warning) in seated.suspected_of_peeking() {
            seated.blindfolded[player] = true;
            warning
                .into_iter()
                .for_each(|it| self.context.listener.warn(&it.note("it will be shown a guess at the position")));
        }
        // The solver does its long work now, since a pause later on could give away a silent move.
        if seated.calls_for_mixing() && seated.seats.iter().any(|seat| matches!(seat.controller, Controller::Auto)) {
            let _ = seated.adviser.quick_advice(0, seated.start());
        }
        let play = seated.opening.clone();
        let mut player_states = seated.player_states(seed);
        for (player_state, _) in player_states
            .iter_mut()
            .zip(&seated.seats)
            .filter(|(_, seat)| matches!(seat.controller, Controller::Person))
        {
            *player_state = seated.player_state(player_state.random.clone(), EFFORT);
        }
        let positions = seated.retrace(&play).map_err(|error| seated.explain_to_people(error))?;
        let chance = Random::stream(seed, u64::MAX);
        let labels = Labels::new(self.state.environment.clone(), Compiler::new(self.context.limits.clone()));
        Ok(InteractivePlay { seated, labels, play, positions, chosen: Vec::new(), player_states, chance })
    }
}

impl SeatedGame<'_> {
    /// Whether good play may have to keep others guessing.
    fn calls_for_mixing(&self) -> bool {
        let has_payoffs = !self.has_preferences() && !self.has_path_wins();
        self.hides() || self.rules.info().simultaneous && has_payoffs
    }

    /// Words an error so that it tells people nothing that the game hides from them. The play would give secrets away,
    /// and so might the values in the message. Even the place in the rules names a move, which may be a secret one.
    fn explain_to_people(&self, error: Error) -> Failure {
        if !self.hides() || !error.is_fault() && error.state().is_none() {
            return self.explain(error);
        }
        let is_public = self.observer(0).is_public;
        let cause = error.diagnostic();
        let place = cause.span().filter(|_| error.step().unwrap_or_default().iter().all(|made| is_public(*made)));
        let message = if error.is_fault() { "a rule or a strategy failed" } else { "a rule reached one of its limits" };
        Diagnostic::new(cause.kind, message)
            .at(place.unwrap_or(Span::NOWHERE))
            .note("the details are left out, because they could give away a secret")
            .note("`ludex count` and `ludex match` show such a failure in full, with the play that leads to it")
            .into()
    }
}

impl InteractivePlay<'_> {
    pub fn players(&self) -> &[String] {
        &self.seated.rules.info().players
    }

    /// Who plays each player.
    pub fn seats(&self) -> impl Iterator<Item = &str> {
        self.seated.seats.iter().map(|seat| seat.name.as_str())
    }

    /// A sentence on how the solver or the default opponent plays, in a game where it matters whether they bluff.
    pub fn manner(&self) -> Option<String> {
        let seated = &self.seated;
        let is_computer = |seat: &Seat| matches!(seat.controller, Controller::Auto | Controller::Solver);
        let has_payoffs = !seated.has_preferences() && !seated.has_path_wins() && seated.game.referee().is_none();
        if !seated.calls_for_mixing() || !has_payoffs || !seated.seats.iter().any(is_computer) {
            return None;
        }
        let Some(Promise { is_one_of_many, error }) = seated.adviser.promise() else {
            let until = if seated.hides() { "and does not bluff" } else { "until the rest of the game is small" };
            return Some(format!("The computer found no equilibrium quickly, so it plays by search {until}."));
        };
        let what = if is_one_of_many { "its part of one Nash equilibrium" } else { "an optimal strategy" };
        let how_near = match error {
            None => String::new(),
            Some(error) if error.is_finite() => format!(", to within a payoff of {}", rounded_up(error)),
            Some(_) => ", approximately".to_owned(),
        };
        let means = if seated.hides() { "bluff" } else { "choose at random" };
        Some(format!("The computer plays {what}{how_near}, and may {means}."))
    }

    pub fn people(&self) -> Vec<Player> {
        (0..self.player_states.len())
            .filter(|player| matches!(self.seated.seats[*player].controller, Controller::Person))
            .collect()
    }

    /// Whether one person must not see what another is shown, or what they type.
    pub fn needs_privacy(&self) -> bool {
        self.people().len() > 1 && (self.seated.hides() || self.seated.rules.info().simultaneous)
    }

    /// The number of steps so far, which is itself a secret if some are silent.
    pub fn length(&self) -> usize {
        self.play.len()
    }

    /// The play as a program, unless something in the game is hidden.
    pub fn public_play(&self) -> Option<String> {
        (!self.seated.hides()).then(|| Play(self.play.clone()).write(&*self.seated.game, &self.seated.origin))
    }

    pub(super) fn position(&self) -> &[u64] {
        &self.positions[self.play.len()]
    }

    pub(super) fn explained<T>(&self, result: Result<T>) -> Outcome<T> {
        result.map_err(|error| self.seated.explain_to_people(error))
    }

    /// Plays on until a person must choose, and says who. Nobody must at the end.
    pub fn advance(&mut self) -> Outcome<Option<Player>> {
        self.play_on().map_err(|error| self.seated.explain_to_people(error.after(Play(self.play.clone()))))
    }

    fn play_on(&mut self) -> Result<Option<Player>> {
        let people = self.people();
        let seated = &self.seated;
        for _ in 0..LONGEST_PLAY {
            let position = &self.positions[self.play.len()];
            let turn = seated.game.turn(position)?;
            let choice = |player| self.chosen.iter().find(|(own, _)| *own == player).map(|(_, made)| *made);
            let waiting = turn.players().iter().find(|mover| people.contains(mover) && choice(*mover).is_none());
            if turn == Turn::End || waiting.is_some() {
                return Ok(waiting);
            }
            let mut step =
                if turn == Turn::Chance { seated.chance_step(position, &mut self.chance)? } else { Vec::new() };
            for mover in turn.players().iter() {
                let player_state = &mut self.player_states[mover];
                step.push(choice(mover).map_or_else(|| seated.choose(mover, position, &self.play, player_state), Ok)?);
                if let (Controller::Follows(_), 1) = (&seated.seats[mover].controller, player_state.missing_moves)
                    && !seated.hides()
                {
                    player_state.missing_moves += 1;
                    let message = format!("`{}` offers no move here", seated.seats[mover].name);
                    seated
                        .in_use
                        .context
                        .listener
                        .warn(&Diagnostic::warning(message).note("where it has none, it moves at random"));
                }
            }
            let mut next = position.clone();
            seated.game.apply(position, &step, &mut next)?;
            self.chosen.clear();
            self.play.push(step);
            self.positions.push(next);
        }
        Err(Diagnostic::limit(format!("no person has had a move for the limit of {LONGEST_PLAY} steps")).into())
    }

    /// The moves of the person who must choose.
    pub fn moves(&self, player: Player) -> Outcome<Vec<String>> {
        Ok(self.legal_moves(player)?.into_iter().map(|legal| self.seated.rules.write_move(legal)).collect())
    }

    /// Positions that look alike may list their moves in different orders, which would tell them apart.
    pub(super) fn legal_moves(&self, player: Player) -> Outcome<Vec<Move>> {
        let mut moves = self.explained(self.seated.legal_moves(player, self.position()))?;
        if self.seated.hides() {
            moves.sort_unstable();
        }
        Ok(moves)
    }

    /// Chooses by its place among [`InteractivePlay::moves`].
    pub fn choose(&mut self, player: Player, place: usize) -> Outcome<()> {
        self.chosen.push((player, self.legal_moves(player)?[place]));
        Ok(())
    }

    /// What the player has perceived of the steps from this one on.
    pub fn news(&self, player: Player, since: usize) -> Outcome<Vec<String>> {
        let steps = self.positions.iter().zip(&self.play).skip(since);
        let news = steps.map(|(position, step)| self.seated.news(player, self.seated.state(position), step));
        self.explained(news.filter_map(Result::transpose).collect())
    }

    /// What the person who must choose knows of the position.
    pub fn view_of(&mut self, player: Player) -> Outcome<PlayerView> {
        let seated = &self.seated;
        let position = &self.positions[self.play.len()];
        let guesses = seated.guess(player, position, &self.play, &mut self.player_states[player].belief);
        self.explained(guesses.and_then(|guesses| seated.view_of(player, position, &guesses)))
    }

    /// The last position, unless something in the game is hidden.
    pub fn last_view(&self) -> Outcome<Option<PlayerView>> {
        let seated = &self.seated;
        let position = self.position();
        let guesses = Guesses { list: vec![Guess::certain(&*seated.rules, position)], is_complete: true };
        self.explained((!seated.hides()).then(|| seated.view_of(0, position, &guesses)).transpose())
    }

    /// What the play has paid since the people sat down, now that it has ended.
    fn worth(&self) -> Result<Vec<Rational>> {
        let (game, ledger) = (&*self.seated.game, Ledger::of(&*self.seated.game)?);
        let mut account = ledger.open_account();
        for (position, step) in self.positions.iter().zip(&self.play).skip(self.seated.opening.len()) {
            account.add_step(ledger, position, game.turn(position)?, step)?;
        }
        account.close(ledger, self.position())
    }

    pub fn ending(&self) -> Outcome<Ending> {
        let seated = &self.seated;
        if seated.has_path_wins() {
            let (winners, players) = (self.explained(seated.winners_of_play(&self.play))?, self.players());
            let names: Vec<_> = winners.iter().map(|winner| players[winner].as_str()).collect();
            let summary = format!("{} won", if names.is_empty() { "nobody".to_owned() } else { names.join(" and ") });
            return Ok(Ending { summary, payoffs: ludex_solve::payoffs_of(winners, players.len()) });
        }
        if seated.rules.info().scoring == Scoring::Earnings {
            let payoffs = self.explained(self.worth())?;
            let summary = format!("the game has ended, and pays {} in all", amounts(self.players(), &payoffs));
            return Ok(Ending { summary, payoffs });
        }
        let payoffs = self.explained(payoffs_at(&*seated.game, self.position()))?;
        let summary = if seated.has_preferences() {
            ludex_equivalence::outcome_name(&seated.in_use.checker, self.position())
                .map(|outcome| format!("the game has ended in {outcome}"))
        } else {
            crate::in_use::summary::status(&seated.in_use.checker, self.position())
        };
        Ok(Ending { summary: self.explained(summary)?, payoffs })
    }

    /// What the default opponent would do in this person's place.
    pub fn hint(&mut self, player: Player) -> Outcome<Hint> {
        let seated = &self.seated;
        let position = &self.positions[self.play.len()];
        let explain = |error| seated.explain_to_people(error);
        let written = |made| seated.rules.write_move(made);
        if seated.has_path_wins() {
            let winning =
                seated.follow(player, &self.play, &mut self.player_states[player].recollection).map_err(explain)?;
            let payoff = winning.is_empty().then(|| "-1".to_owned());
            let moves = if winning.is_empty() { evenly(self.legal_moves(player)?) } else { winning };
            let moves = moves.into_iter().map(|(made, odds)| (written(made), odds)).collect();
            return Ok(Hint { moves, is_choice: true, is_solved: true, payoff });
        }
        if let Some(advice) = seated.adviser.quick_advice(player, position).map_err(explain)? {
            let payoff = advice.value.map(|value| match value.to_string() {
                exact if exact.len() <= 12 => exact,
                _ => format!("about {:.3}", value.to_f64().value()),
            });
            let mut moves = advice.moves;
            if seated.hides() {
                moves.sort_by_key(|(made, _)| *made);
            }
            let is_choice = payoff.is_some() || seated.has_preferences();
            let moves = moves.into_iter().map(|(made, odds)| (written(made), odds)).collect();
            return Ok(Hint { moves, is_choice, is_solved: true, payoff });
        }
        let rated =
            seated.search(player, (position, &self.play), seated.quick_budget(), &mut self.player_states[player]);
        let rated = rated.map_err(explain)?;
        let first = rated.first().ok_or_else(|| Diagnostic::error("too much is hidden for a hint"))?;
        let payoff: f64 = rated.iter().map(|rated| rated.odds * rated.payoff).sum();
        Ok(Hint {
            moves: rated.iter().map(|rated| (written(rated.made), rated.odds)).collect(),
            is_choice: false,
            is_solved: first.is_proved,
            payoff: Some(if first.is_proved { payoff.to_string() } else { format!("about {payoff:.2}") }),
        })
    }

    /// Takes back the last choice by a person, and says whether what was hidden from them has been drawn again.
    pub fn undo(&mut self) -> Outcome<bool> {
        let people = self.people();
        let seated = &self.seated;
        if seated.hides() && people.len() > 1 {
            let error = Diagnostic::error("a move cannot be taken back when people keep secrets from each other");
            return Err(error.note("whoever moves again would know what has happened since").into());
        }
        if self.chosen.pop().is_some() {
            return Ok(false);
        }
        let is_chosen = |at: &usize| {
            seated
                .game
                .turn(&self.positions[*at])
                .is_ok_and(|turn| turn.players().iter().any(|it| people.contains(&it)))
        };
        let last = (seated.opening.len()..self.play.len()).rfind(is_chosen);
        let mut play = self.play[..last.ok_or_else(|| Diagnostic::error("there is nothing to take back"))?].to_vec();
        if seated.hides() {
            let own = play.split_off(seated.opening.len());
            let mut belief =
                Belief::new(&*seated.rules, seated.state(seated.start()), EFFORT, Random(self.chance.word()));
            let guesses =
                self.explained(belief.guess(seated.observer(people[0]), &own, &seated.in_use.context.limits))?.list;
            let guess = guesses.get(draw(guesses.iter().map(|guess| guess.weight), &mut self.chance));
            play.extend(guess.ok_or_else(|| Diagnostic::error("too much is hidden to take a move back"))?.play());
        }
        self.positions = self.explained(seated.retrace(&play))?;
        self.play = play;
        self.player_states.iter_mut().for_each(|player_state| player_state.recollection = Recollection::default());
        Ok(seated.hides())
    }
}
