//! The way from one position to another, and how it is written as a program.

use std::hash::Hash;
use std::sync::Arc;

use ludex_game::formula::Relation;
use ludex_game::{Game, Move, Play, Step, Turn};

/// The label of one transition between positions: a step of the game, a jump along a relation, or the converse of some.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TransitionLabel {
    Step(Turn, Step),
    Relation(Relation),
    /// Transitions that were followed backwards, from their last target to their first source.
    Converse(Vec<TransitionLabel>),
}

impl TransitionLabel {
    /// The label as a program.
    pub fn write(&self, game: &dyn Game) -> String {
        let players = &game.info().players;
        match self {
            TransitionLabel::Step(Turn::Players(on_turn), step) => {
                let write = |(player, made): (usize, &Move)| format!("{}.{}", players[player], game.write_move(*made));
                on_turn.iter().zip(step).map(write).collect::<Vec<_>>().join(" & ")
            }
            TransitionLabel::Step(_, step) => game.write_move(step[0]),
            TransitionLabel::Relation(Relation::Anywhere) => "anywhere".to_string(),
            TransitionLabel::Relation(Relation::Alike(player)) => format!("alike({})", players[*player]),
            TransitionLabel::Relation(Relation::Likelier(player)) => format!("likelier({})", players[*player]),
            TransitionLabel::Relation(Relation::Better(player)) => format!("better({})", players[*player]),
            TransitionLabel::Relation(Relation::StrictlyBetter(player)) => {
                format!("strictly_better({})", players[*player])
            }
            TransitionLabel::Converse(labels) => match &labels[..] {
                [only] if !matches!(only, TransitionLabel::Step(Turn::Players(_), _)) => {
                    format!("~{}", only.write(game))
                }
                _ => format!("~({})", write_labels(labels, game)),
            },
        }
    }
}

pub fn write_labels(labels: &[TransitionLabel], game: &dyn Game) -> String {
    if labels.is_empty() {
        return "skip".to_string();
    }
    labels.iter().map(|label| label.write(game)).collect::<Vec<_>>().join("; ")
}

/// The labels on a path between two positions. It is a linked list from the last label, so routes share their
/// beginnings.
#[derive(Clone, Default)]
pub struct Route(Option<Arc<(Route, TransitionLabel)>>);

impl Route {
    /// Each label as a program, such as `take(1, 2)`, `~up` or `alike(bob)`.
    pub fn steps(&self, game: &dyn Game) -> Vec<String> {
        self.labels().iter().map(|label| label.write(game)).collect()
    }

    /// The way as a play, if it only ever steps forward.
    pub fn play(&self) -> Option<Play> {
        let steps = self
            .labels()
            .into_iter()
            .map(|label| if let TransitionLabel::Step(_, step) = label { Some(step) } else { None });
        steps.collect::<Option<_>>().map(Play)
    }

    pub(crate) fn labels(&self) -> Vec<TransitionLabel> {
        let links = std::iter::successors(self.0.as_deref(), |(before, _)| before.0.as_deref());
        let mut labels: Vec<_> = links.map(|(_, label)| label.clone()).collect();
        labels.reverse();
        labels
    }

    pub fn then(&self, labels: Vec<TransitionLabel>) -> Route {
        labels.into_iter().fold(self.clone(), |before, label| Route(Some(Arc::new((before, label)))))
    }
}

impl Drop for Route {
    /// A route may have a million labels, so the derived, recursive drop would overflow the stack.
    fn drop(&mut self) {
        let mut last = self.0.take();
        while let Some((mut before, _)) = last.and_then(Arc::into_inner) {
            last = before.0.take();
        }
    }
}
