//! Shows the strategy behind a fixed point or a forcing formula, as the plays that keep to it.

use ludex_game::formula::Formula;
use ludex_game::{Actor, Result};

use super::cursor::{Cursor, describe_turn, write_route};
use super::{Explainer, plural};
use crate::local::{Continuation, EvaluationProof};
use crate::programs::route::TransitionLabel;

/// The claims that a search may open to find the strategy.
const MOST_WORK: u64 = 1 << 22;
const MOST_PLAYS: usize = 16;
const LONGEST_PLAY: usize = 60;

/// A play that keeps to the strategy.
#[derive(Clone)]
pub(super) struct ProofPlay<Claims> {
    labels: Vec<TransitionLabel>,
    /// What was left to show after each number of labels.
    history: Vec<(usize, Claims)>,
    ending: Option<PlayEnding>,
}

#[derive(Clone, Copy)]
enum PlayEnding {
    Decided,
    /// The labels from this one on repeat for ever.
    Endless(usize),
    Unfinished,
}

impl Explainer<'_> {
    pub(crate) fn plays(&mut self, formula: &Formula, truth: bool, mut cursor: Cursor) -> Result<()> {
        let Some(mut proof) = EvaluationProof::find(self.checker, formula, &cursor.position, MOST_WORK)? else {
            return self.say(&mut cursor, "the strategy that shows this is too large to list".to_string());
        };
        let (plays, choosers) = unroll(vec![proof.root], |claims| proof.continuations(claims))?;
        let positions: Vec<_> = plays[0].history.iter().map(|(_, claims)| proof.position(claims[0])).collect();
        if cursor.in_library && self.explain_by_built_in(formula, truth, &positions, &mut cursor)? {
            return Ok(());
        }
        self.list_plays(&plays, &choosers, truth, cursor)
    }

    /// `choosers` pick the moves of the strategy that the plays keep to.
    pub(super) fn list_plays<Claims>(
        &mut self,
        plays: &[ProofPlay<Claims>],
        choosers: &[Actor],
        truth: bool,
        mut cursor: Cursor,
    ) -> Result<()> {
        if plays.iter().all(|play| play.labels.is_empty()) {
            let turn = describe_turn(self.checker.rules(), &cursor.position)?;
            return self.say(&mut cursor, format!("no move is needed to settle it: {turn}"));
        }
        let strategy = if truth { "strategy" } else { "counter-strategy" };
        let heading = match (choosers, plays.len()) {
            ([Actor::Player(player)], 2..) => format!("{} has this {strategy}:", self.player(*player)),
            ([_, ..], 2..) => format!("the plays of this {strategy} show it:"),
            (_, 1) => "this play shows it:".to_string(),
            _ => "it is so in each of these plays:".to_string(),
        };
        self.say(&mut cursor, heading)?;
        cursor.indent += 1;
        for play in plays.iter().take(MOST_PLAYS) {
            self.say(&mut cursor, play.write(self.checker.rules()))?;
        }
        match plays.len().saturating_sub(MOST_PLAYS) {
            0 => Ok(()),
            more => self.say(&mut cursor, format!("and {more} more {}", plural(more, "play"))),
        }
    }
}

/// Grows the plays together while there is room for their forks, and says who picks the strategy's moves.
pub(super) fn unroll<Claims: Clone + PartialEq>(
    root: Claims,
    mut go_on: impl FnMut(&Claims) -> Result<Vec<Continuation<Claims>>>,
) -> Result<(Vec<ProofPlay<Claims>>, Vec<Actor>)> {
    let mut plays = vec![ProofPlay { labels: Vec::new(), history: vec![(0, root)], ending: None }];
    let mut choosers = Vec::new();
    while plays.iter().any(|play| play.ending.is_none()) {
        let mut continuations = Vec::new();
        for (index, play) in plays.iter().enumerate() {
            let is_live = play.ending.is_none() && index < MOST_PLAYS;
            continuations.push(if is_live { Some(go_on(&play.history[play.history.len() - 1].1)?) } else { None });
        }
        let wanted: usize =
            continuations.iter().map(|continuations| continuations.as_ref().map_or(1, |all| all.len().max(1))).sum();
        let may_fork = plays.len() == 1 || wanted <= MOST_PLAYS;
        let mut grown = Vec::new();
        for (play, continuations) in plays.into_iter().zip(continuations) {
            match continuations {
                Some(continuations) if continuations.is_empty() => {
                    grown.push(ProofPlay { ending: Some(PlayEnding::Decided), ..play })
                }
                Some(continuations) if (may_fork || continuations.len() == 1) && play.labels.len() < LONGEST_PLAY => {
                    choosers.extend(continuations.iter().flat_map(choosers_of));
                    grown.extend(continuations.into_iter().map(|continuation| play.then(continuation)));
                }
                _ => grown.push(ProofPlay { ending: play.ending.or(Some(PlayEnding::Unfinished)), ..play }),
            }
        }
        plays = grown;
    }
    choosers.sort_unstable();
    choosers.dedup();
    Ok((plays, choosers))
}

fn choosers_of<Claims>(continuation: &Continuation<Claims>) -> Vec<Actor> {
    let turns = continuation
        .labels
        .iter()
        .filter_map(|label| if let TransitionLabel::Step(turn, _) = label { Some(*turn) } else { None });
    turns.filter(|_| continuation.picked).flat_map(|turn| turn.actors()).collect()
}

impl<Claims> ProofPlay<Claims> {
    fn then(&self, continuation: Continuation<Claims>) -> Self
    where
        Claims: Clone + PartialEq,
    {
        let mut play = self.clone();
        play.labels.extend(continuation.labels);
        let earlier = self.history.iter().find(|(_, claims)| *claims == continuation.claims);
        play.ending = earlier.map(|(labels, _)| PlayEnding::Endless(*labels));
        play.history.push((play.labels.len(), continuation.claims));
        play
    }

    fn write(&self, game: &dyn ludex_game::Game) -> String {
        match self.ending {
            Some(PlayEnding::Endless(again)) => write_lasso(&self.labels, again, game),
            Some(PlayEnding::Unfinished) => format!("{}; ...", write_route(&self.labels, game)),
            Some(PlayEnding::Decided) | None => write_route(&self.labels, game),
        }
    }
}

/// A play in which the labels from the one at `again` on repeat for ever.
pub(super) fn write_lasso(labels: &[TransitionLabel], again: usize, game: &dyn ludex_game::Game) -> String {
    match labels.split_at(again) {
        ([], cycle) => format!("{} again and again", write_route(cycle, game)),
        (lead, cycle) => format!("{}, and then {} again and again", write_route(lead, game), write_route(cycle, game)),
    }
}
