//! Follows a link from one position.

use ludex_game::formula::Relation;
use ludex_game::{Error, Game, Move, Result, Step, Steps, Turn};

use crate::ModelChecker;
use crate::admit::{Admission, Fan};
use crate::system::Link;

/// One part of a way from position to position.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Leg {
    Step(Turn, Step),
    Jump(Relation),
    /// Legs that were followed from their end to their start.
    Back(Vec<Leg>),
}

impl Leg {
    /// The leg as a program.
    pub fn write(&self, game: &dyn Game) -> String {
        let players = &game.info().players;
        match self {
            Leg::Step(Turn::Players(on_turn), step) => {
                let write = |(player, made): (usize, &Move)| format!("{}.{}", players[player], game.write_move(*made));
                on_turn.iter().zip(step).map(write).collect::<Vec<_>>().join(" & ")
            }
            Leg::Step(_, step) => game.write_move(step[0]),
            Leg::Jump(Relation::Anywhere) => "anywhere".to_string(),
            Leg::Jump(Relation::Alike(player)) => format!("alike({})", players[*player]),
            Leg::Jump(Relation::Likelier(player)) => format!("likelier({})", players[*player]),
            Leg::Jump(Relation::Better(player)) => format!("better({})", players[*player]),
            Leg::Jump(Relation::StrictlyBetter(player)) => format!("strictly_better({})", players[*player]),
            Leg::Back(legs) => match &legs[..] {
                [only] if !matches!(only, Leg::Step(Turn::Players(_), _)) => format!("~{}", only.write(game)),
                _ => format!("~({})", write_legs(legs, game)),
            },
        }
    }
}

pub fn write_legs(legs: &[Leg], game: &dyn Game) -> String {
    if legs.is_empty() {
        return "skip".to_string();
    }
    legs.iter().map(|leg| leg.write(game)).collect::<Vec<_>>().join("; ")
}

/// Where a link leads.
pub struct Hop<'a> {
    pub target: &'a [u64],
    /// The failure that leaves it open whether the link does lead there.
    pub doubt: Option<&'a Error>,
    /// The way there, which few callers need.
    pub legs: &'a dyn Fn() -> Result<Vec<Leg>>,
}

impl ModelChecker {
    /// Visits the link's targets, always in the same order. A link made of steps leaves them all in `steps`.
    pub(crate) fn for_each_hop(
        &self,
        link: &Link,
        backward: bool,
        position: &[u64],
        steps: &mut Steps,
        visit: &mut dyn FnMut(Hop<'_>) -> Result<()>,
    ) -> Result<()> {
        let program = match link {
            _ if backward => return self.hop_back(link, position, visit),
            Link::Relation(relation) => {
                let legs = || Ok(vec![Leg::Jump(*relation)]);
                // Only an update ranks a game's positions, and it lists them.
                if let Relation::Alike(player) | Relation::Likelier(player) = relation
                    && let Some(class) = self.recollected_class(*player, position)?
                {
                    let mut targets = class.chunks_exact(position.len());
                    return targets.try_for_each(|target| visit(Hop { target, doubt: None, legs: &legs }));
                }
                let (graph, arrows) = (self.graph()?, self.kept_arrows(link)?);
                let targets = arrows.sure.targets(self.number(position)?, false, self.limits())?;
                return targets
                    .iter()
                    .try_for_each(|to| visit(Hop { target: graph.state(*to), doubt: None, legs: &legs }));
            }
            Link::Runs(program) => {
                return self.run_whole(program, position)?.iter().try_for_each(|run| {
                    visit(Hop { target: &run.target, doubt: run.doubt.as_ref(), legs: &|| Ok(run.route.legs()) })
                });
            }
            Link::Steps(program) => Some(program),
            Link::Any | Link::Force(_) => None,
        };
        self.rules().steps(position, steps)?;
        let steps = &*steps;
        let mut visit_step = |step: usize, doubt: Option<&Error>| {
            let legs = || Ok(vec![Leg::Step(steps.turn, steps.step(step).to_vec())]);
            visit(Hop { target: steps.successor(step), doubt, legs: &legs })
        };
        let Some(program) = program else { return (0..steps.len()).try_for_each(|step| visit_step(step, None)) };
        let fan = Fan { position, turn: steps.turn, moves: &steps.moves, successor: &|step| steps.successor(step) };
        self.admit(program, fan)?.iter().try_for_each(|(step, admission)| match admission {
            Admission::Doubtful(error) => visit_step(*step, Some(error)),
            _ => visit_step(*step, None),
        })
    }

    /// A shortest play to the position from the start of the game.
    pub(crate) fn legs_from_start(&self, position: &[u64]) -> Result<Vec<Leg>> {
        if self.recollects()? {
            return self.recollected_legs(position);
        }
        let graph = self.graph()?;
        let path = graph.path_to(self.number(position)?);
        let play = graph.play_along(self.rules(), &path)?;
        Ok(path.iter().zip(play.0).map(|(source, step)| Leg::Step(graph.turn(*source), step)).collect())
    }

    fn hop_back(&self, link: &Link, position: &[u64], visit: &mut dyn FnMut(Hop<'_>) -> Result<()>) -> Result<()> {
        let (graph, arrows, here) = (self.graph()?, self.kept_arrows(link)?, self.number(position)?);
        let sure = arrows.sure.targets(here, true, self.limits())?;
        for source in arrows.possible.targets(here, true, self.limits())? {
            let target = graph.state(source);
            let doubt =
                if sure.binary_search(&source).is_ok() { None } else { self.retrace(link, target, position)?.1 };
            let legs = || Ok(vec![Leg::Back(self.retrace(link, target, position)?.0)]);
            visit(Hop { target, doubt: doubt.as_ref(), legs: &legs })?;
        }
        Ok(())
    }

    /// The first way by which the link leads from one position to the other, preferring a sure one.
    fn retrace(&self, link: &Link, from: &[u64], to: &[u64]) -> Result<(Vec<Leg>, Option<Error>)> {
        let mut found: Option<(Vec<Leg>, Option<Error>)> = None;
        self.for_each_hop(link, false, from, &mut Steps::default(), &mut |hop| {
            if hop.target == to && found.as_ref().is_none_or(|(_, doubt)| doubt.is_some() && hop.doubt.is_none()) {
                found = Some(((hop.legs)()?, hop.doubt.cloned()));
            }
            Ok(())
        })?;
        Ok(found.unwrap_or_default())
    }
}
