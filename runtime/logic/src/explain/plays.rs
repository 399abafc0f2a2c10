//! Shows the strategy behind a fixed point or a forcing formula, as the plays that keep to it.

use ludex_game::formula::Formula;
use ludex_game::{Actor, Result};

use super::cursor::{Cursor, describe_turn, write_route};
use super::{Explainer, plural};
use crate::local::{Continuation, EquationClaim, EvaluationProof};
use crate::programs::route::TransitionLabel;

/// The claims that a search may open to find the strategy.
const MOST_WORK: u64 = 1 << 22;
const MOST_PLAYS: usize = 16;
const LONGEST_PLAY: usize = 60;

/// A play that keeps to the strategy.
#[derive(Clone)]
struct ProofPlay {
    labels: Vec<TransitionLabel>,
    /// What was left to show after each number of labels.
    history: Vec<(usize, Vec<EquationClaim>)>,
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
        let (plays, choosers) = unroll(&mut proof)?;
        let positions: Vec<_> = plays[0].history.iter().map(|(_, claims)| proof.position(claims[0])).collect();
        if cursor.in_library && self.explain_by_built_in(formula, truth, &positions, &mut cursor)? {
            return Ok(());
        }
        if plays.iter().all(|play| play.labels.is_empty()) {
            let turn = describe_turn(self.checker.rules(), &cursor.position)?;
            return self.say(&mut cursor, format!("no move is needed to settle it: {turn}"));
        }
        let strategy = if truth { "strategy" } else { "counter-strategy" };
        let heading = match (&choosers[..], plays.len()) {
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
fn unroll(proof: &mut EvaluationProof<'_>) -> Result<(Vec<ProofPlay>, Vec<Actor>)> {
    let mut plays = vec![ProofPlay { labels: Vec::new(), history: vec![(0, vec![proof.root])], ending: None }];
    let mut choosers = Vec::new();
    while plays.iter().any(|play| play.ending.is_none()) {
        let mut continuations = Vec::new();
        for (index, play) in plays.iter().enumerate() {
            let is_live = play.ending.is_none() && index < MOST_PLAYS;
            continuations.push(if is_live {
                Some(proof.continuations(&play.history[play.history.len() - 1].1)?)
            } else {
                None
            });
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

fn choosers_of(continuation: &Continuation) -> Vec<Actor> {
    let turns = continuation
        .labels
        .iter()
        .filter_map(|label| if let TransitionLabel::Step(turn, _) = label { Some(*turn) } else { None });
    turns.filter(|_| continuation.picked).flat_map(|turn| turn.actors()).collect()
}

impl ProofPlay {
    fn then(&self, continuation: Continuation) -> ProofPlay {
        let mut play = self.clone();
        play.labels.extend(continuation.labels);
        let earlier = self.history.iter().find(|(_, claims)| *claims == continuation.claims);
        play.ending = earlier.map(|(labels, _)| PlayEnding::Endless(*labels));
        play.history.push((play.labels.len(), continuation.claims));
        play
    }

    fn write(&self, game: &dyn ludex_game::Game) -> String {
        match self.ending {
            Some(PlayEnding::Endless(0)) => format!("{} again and again", write_route(&self.labels, game)),
            Some(PlayEnding::Endless(first)) => {
                let (lead, cycle) = self.labels.split_at(first);
                format!("{}, and then {} again and again", write_route(lead, game), write_route(cycle, game))
            }
            Some(PlayEnding::Unfinished) => format!("{}; ...", write_route(&self.labels, game)),
            Some(PlayEnding::Decided) | None => write_route(&self.labels, game),
        }
    }
}
