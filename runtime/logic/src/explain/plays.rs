//! Shows the strategy behind a fixed point or a forcing formula, as the plays that keep to it.

use ludex_game::formula::Formula;
use ludex_game::{Actor, Result};

use super::place::{Place, write_way};
use super::{Explainer, plural};
use crate::hops::Leg;
use crate::local::{Claim, Proof, Sequel};

/// The claims that a search may open to find the strategy.
const MOST_WORK: usize = 1 << 22;
const MOST_PLAYS: usize = 16;
const LONGEST_PLAY: usize = 60;

/// A play that keeps to the strategy.
#[derive(Clone)]
struct Line {
    legs: Vec<Leg>,
    /// What was left to show after each number of legs.
    history: Vec<(usize, Vec<Claim>)>,
    ending: Option<Ending>,
}

#[derive(Clone, Copy)]
enum Ending {
    Decided,
    /// The legs from this one on repeat for ever.
    Endless(usize),
    Unfinished,
}

impl Explainer<'_> {
    pub(super) fn plays(&mut self, formula: &Formula, truth: bool, mut place: Place) -> Result<()> {
        let Some(mut proof) = Proof::find(self.checker, formula, &place.position, MOST_WORK)? else {
            return self.say(&mut place, "the strategy that shows this is too large to list".to_string());
        };
        let (lines, pickers) = unroll(&mut proof)?;
        if lines.iter().all(|line| line.legs.is_empty()) {
            let situation = super::place::situation(self.checker.rules(), &place.position)?;
            return self.say(&mut place, format!("no move is needed to settle it: {situation}"));
        }
        let strategy = if truth { "strategy" } else { "counter-strategy" };
        let heading = match (&pickers[..], lines.len()) {
            ([Actor::Player(player)], 2..) => format!("{} has this {strategy}:", self.player(*player)),
            ([_, ..], 2..) => format!("the plays of this {strategy} show it:"),
            (_, 1) => "this play shows it:".to_string(),
            _ => "it is so in each of these plays:".to_string(),
        };
        self.say(&mut place, heading)?;
        place.indent += 1;
        for line in lines.iter().take(MOST_PLAYS) {
            self.say(&mut place, line.write(self.checker.rules()))?;
        }
        match lines.len().saturating_sub(MOST_PLAYS) {
            0 => Ok(()),
            more => self.say(&mut place, format!("and {more} more {}", plural(more, "play"))),
        }
    }
}

/// Grows the plays together while there is room for their forks, and says who picks the strategy's moves.
fn unroll(proof: &mut Proof<'_>) -> Result<(Vec<Line>, Vec<Actor>)> {
    let mut lines = vec![Line { legs: Vec::new(), history: vec![(0, vec![proof.root])], ending: None }];
    let mut pickers = Vec::new();
    while lines.iter().any(|line| line.ending.is_none()) {
        let mut sequels = Vec::new();
        for (place, line) in lines.iter().enumerate() {
            let is_live = line.ending.is_none() && place < MOST_PLAYS;
            sequels.push(if is_live { Some(proof.sequels(&line.history[line.history.len() - 1].1)?) } else { None });
        }
        let wanted: usize = sequels.iter().map(|sequels| sequels.as_ref().map_or(1, |all| all.len().max(1))).sum();
        let may_fork = lines.len() == 1 || wanted <= MOST_PLAYS;
        let mut grown = Vec::new();
        for (line, sequels) in lines.into_iter().zip(sequels) {
            match sequels {
                Some(sequels) if sequels.is_empty() => grown.push(Line { ending: Some(Ending::Decided), ..line }),
                Some(sequels) if (may_fork || sequels.len() == 1) && line.legs.len() < LONGEST_PLAY => {
                    pickers.extend(sequels.iter().flat_map(pickers_of));
                    grown.extend(sequels.into_iter().map(|sequel| line.then(sequel)));
                }
                _ => grown.push(Line { ending: line.ending.or(Some(Ending::Unfinished)), ..line }),
            }
        }
        lines = grown;
    }
    pickers.sort_unstable();
    pickers.dedup();
    Ok((lines, pickers))
}

fn pickers_of(sequel: &Sequel) -> Vec<Actor> {
    let turns = sequel.legs.iter().filter_map(|leg| if let Leg::Step(turn, _) = leg { Some(*turn) } else { None });
    turns.filter(|_| sequel.picked).flat_map(|turn| turn.actors()).collect()
}

impl Line {
    fn then(&self, sequel: Sequel) -> Line {
        let mut line = self.clone();
        line.legs.extend(sequel.legs);
        let earlier = self.history.iter().find(|(_, claims)| *claims == sequel.claims);
        line.ending = earlier.map(|(legs, _)| Ending::Endless(*legs));
        line.history.push((line.legs.len(), sequel.claims));
        line
    }

    fn write(&self, game: &dyn ludex_game::Game) -> String {
        match self.ending {
            Some(Ending::Endless(0)) => format!("{} again and again", write_way(&self.legs, game)),
            Some(Ending::Endless(first)) => {
                let (lead, cycle) = self.legs.split_at(first);
                format!("{}, and then {} again and again", write_way(lead, game), write_way(cycle, game))
            }
            Some(Ending::Unfinished) => format!("{}; ...", write_way(&self.legs, game)),
            Some(Ending::Decided) | None => write_way(&self.legs, game),
        }
    }
}
