//! One play whose caller makes every move, chance's too.

use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Actor, Error, Information, Move, Player, Result, Turn, probabilities};

use crate::bits::spread;
use crate::course::{Course, Scratch};
use crate::observer::in_the_open;
use crate::{Environment, Sight};

#[derive(Clone)]
pub struct Episode {
    environment: Arc<Environment>,
    now: Moment,
    /// The steps so far, in words.
    play: String,
    /// Under [`Sight::Percepts`], what each player has perceived of them.
    perceived: Vec<String>,
}

/// What a step changes. It is changed in a copy, so that a step that fails changes nothing.
#[derive(Clone)]
struct Moment {
    state: Vec<u64>,
    course: Course,
    /// The legal actions of each actor on turn, in increasing order.
    offers: Vec<(Actor, Vec<usize>)>,
    /// The probability of each, at chance's turn.
    odds: Vec<f64>,
    /// What has been paid in the players' latest step and since, and what all before it is worth.
    rewards: Vec<f64>,
    banked: Vec<f64>,
}

impl Moment {
    fn find_offers(&mut self, environment: &Environment) -> Result<()> {
        let Moment { state, course, offers, odds, .. } = self;
        let mut moves = Vec::new();
        offers.clear();
        odds.clear();
        for actor in if course.is_over() { Turn::End } else { course.turn }.actors() {
            course.moves(environment, state, actor, &mut moves)?;
            let number = |legal: &Move| environment.numberings.of(actor).number(*legal);
            moves.sort_unstable_by_key(number);
            if actor == Actor::Chance {
                // Other tools' files keep branches that chance never takes.
                let all = course.ask(|| probabilities(environment.game(), state, &moves))?;
                let possible = moves.iter().zip(all).filter(|(_, probability)| !probability.is_zero());
                (moves, *odds) = possible.map(|(made, probability)| (*made, probability.to_f64().value())).unzip();
            }
            offers.push((actor, moves.iter().map(number).collect()));
        }
        Ok(())
    }
}

fn append(log: &mut String, step: &str) {
    log.extend([if log.is_empty() { "" } else { "; " }, step]);
}

impl Episode {
    pub fn new(environment: Arc<Environment>) -> Result<Episode> {
        let nothing = vec![0.0; environment.players()];
        let mut now = Moment {
            state: environment.description.start.clone(),
            course: Course::new(&environment),
            offers: Vec::new(),
            odds: Vec::new(),
            rewards: nothing.clone(),
            banked: nothing,
        };
        now.course.start(&environment, &mut now.state, &mut now.rewards, &mut Scratch::default())?;
        now.find_offers(&environment)?;
        let perceived =
            vec![String::new(); environment.description.sight.perception().map_or(0, |_| environment.players())];
        Ok(Episode { environment, now, play: String::new(), perceived })
    }

    /// It is the end also where the play has been cut off.
    pub fn turn(&self) -> Turn {
        if self.is_truncated() { Turn::End } else { self.now.course.turn }
    }

    pub fn is_truncated(&self) -> bool {
        self.now.course.is_truncated
    }

    /// In increasing order. Whoever is not on turn has none.
    pub fn legal(&self, actor: Actor) -> &[usize] {
        self.now.offers.iter().find(|(on_turn, _)| *on_turn == actor).map_or(&[], |(_, legal)| legal)
    }

    /// The probability of each legal outcome of chance.
    pub fn odds(&self) -> &[f64] {
        &self.now.odds
    }

    /// Makes a step, with an action for each actor on turn.
    pub fn play(&mut self, actions: &[usize]) -> Result<()> {
        let environment = &*self.environment;
        let step = self.find_step(actions)?;
        let (turn, mut next, mut scratch, mut news) = (self.turn(), self.now.clone(), Scratch::default(), Vec::new());
        let written = environment.write_sightings(&in_the_open(turn, &step));
        if turn != Turn::Chance {
            next.banked = self.returns();
            next.rewards.fill(0.0);
        }
        let mut make = || {
            if !self.perceived.is_empty() {
                next.course.ask(|| {
                    environment.perceive((&next.state, turn, &step), &mut scratch.percepts, |player, sightings| {
                        news.push((player, environment.write_sightings(sightings)))
                    })
                })?;
            }
            next.course.advance(environment, (&mut next.state, &step), &mut next.rewards, &mut scratch)?;
            next.find_offers(environment)
        };
        make().map_err(|error| match error.is_fault() {
            true => {
                error.into_diagnostic().note(format!("in or after the step `{written}`, {}", self.whereabouts())).into()
            }
            false => error,
        })?;
        self.now = next;
        append(&mut self.play, &written);
        news.iter().for_each(|(player, news)| append(&mut self.perceived[*player], news));
        Ok(())
    }

    fn whereabouts(&self) -> String {
        if self.play.is_empty() { "at the start".to_owned() } else { format!("after `{}`", self.play) }
    }

    fn find_step(&self, actions: &[usize]) -> Result<Vec<Move>> {
        let (environment, offers) = (&*self.environment, &self.now.offers);
        if offers.is_empty() {
            return Err(Diagnostic::error("the play is over").into());
        }
        if actions.len() != offers.len() {
            let names: Vec<_> = offers.iter().map(|(actor, _)| environment.name_of(*actor)).collect();
            return Err(
                Diagnostic::error(format!("this step needs one action for each of: {}", names.join(", "))).into()
            );
        }
        let find = |((actor, legal), action): (&(Actor, Vec<usize>), &usize)| match legal.binary_search(action) {
            Ok(_) => Ok(environment.numberings.of(*actor).moves[*action]),
            Err(_) => Err(Error::from(environment.illegal(*actor, *action as i128))),
        };
        offers.iter().zip(actions).map(find).collect()
    }

    /// What each player has been paid in the players' latest step and in the moves of chance since, with no discount.
    pub fn rewards(&self) -> &[f64] {
        &self.now.rewards
    }

    /// What the play so far is worth to each player, with the discount.
    pub fn returns(&self) -> Vec<f64> {
        let factor = self.environment.discount.powf(self.now.course.steps.saturating_sub(1) as f64);
        self.now.banked.iter().zip(&self.now.rewards).map(|(banked, reward)| banked + factor * reward).collect()
    }

    pub fn observation(&self, player: Player) -> Result<Vec<bool>> {
        let (observer, Moment { state, course, .. }) = (&self.environment.observer, &self.now);
        let words = observer.parts.size.div_ceil(64);
        let mut row = vec![0; words];
        observer.public.write(state, state.len(), &mut row, words);
        observer.write_status(course.turn, player, &mut row);
        self.environment.observe_privately(state, course, player, &mut row).map(|()| spread(&row, observer.parts.size))
    }

    /// Text that two plays share just if the player cannot tell them apart. Between their turns in a game without
    /// variables, a player tells no plays apart.
    pub fn information_state(&self, player: Player) -> Result<String> {
        let known = match self.perceived.get(player) {
            Some(perceived) => perceived,
            None if self.environment.game().info().information == Information::Perfect => &self.play,
            None => &self.environment.write_view(&self.now.state, self.now.course.turn, player)?,
        };
        Ok(self.with_status(player, known))
    }

    /// The variables if they are all that there is to see, and otherwise the information state.
    pub fn observation_text(&self, player: Player) -> Result<String> {
        match self.environment.description.sight {
            Sight::State => Ok(self.with_status(player, &self.variables())),
            _ => self.information_state(player),
        }
    }

    fn with_status(&self, player: Player, known: &str) -> String {
        let status = match self.now.course.turn {
            Turn::End => "at the end",
            turn if turn.players().contains(player) => "to move",
            _ => "waiting",
        };
        let name = self.environment.name_of(Actor::Player(player));
        if known.is_empty() { format!("{name} {status}") } else { format!("{name} {status}: {known}") }
    }

    fn variables(&self) -> String {
        (self.environment.description.write_state)(&self.now.state)
    }

    /// The whole truth: the play, and the variables that it has led to.
    pub fn describe(&self) -> String {
        format!("{}\n{}", self.whereabouts(), self.variables()).trim_end().to_owned()
    }
}

impl Environment {
    /// The error for an action that is not on offer.
    #[cold]
    pub(crate) fn illegal(&self, actor: Actor, action: i128) -> Diagnostic {
        let (moves, name) = (&self.numberings.of(actor).moves, self.name_of(actor));
        Diagnostic::error(match usize::try_from(action).ok().and_then(|action| moves.get(action)) {
            Some(made) => format!("{name} cannot play action {action}, `{}`, here", self.game().write_move(*made)),
            None => format!("{name} has no action {action}: they run from 0 to {}", moves.len() - 1),
        })
    }
}
