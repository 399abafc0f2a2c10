//! Translates what a model has and a game lacks: worlds, relations between them, and events.

use std::sync::Arc;

use ludex_diagrams::{Diagram, Dynamics, Occurrence, Transitions, WorldRules, declined};
use ludex_game::{Actor, Move, Player, Rational, Result};
use ludex_ir::{Expr, ExprKind, Fragment, Function, Rules, Type, VariableId, fits};

use crate::dynamics::actions;
use crate::evaluate::Evaluator;
use crate::order::EncodedRules;
use crate::symbol::MOST_CASES;

/// The rules that a model adds to its variables and views.
pub struct ModelSource<'a> {
    pub worlds: Option<&'a Function>,
    /// The moves as players' moves, and for how many players they must be run.
    pub relations: (Arc<Rules>, usize),
    pub plausibility: &'a [Option<Function>],
    pub prior: &'a [Option<Function>],
    pub has_events: bool,
}

impl ModelSource<'_> {
    /// The relations, the worlds, and where `worlds when` fails.
    pub(crate) fn frame(&self, encoded: &EncodedRules) -> Result<(Dynamics, WorldRules)> {
        let (rules, actors) = &self.relations;
        let mut evaluator = Evaluator::new(encoded, rules, &[]);
        // The first variable holds a game's mover, and means nothing in a world.
        let is_value = |index| evaluator.is_well_formed(rules.locate(VariableId(index)), &Diagram::FULL);
        let states = Diagram::all((1..rules.variables.len()).map(is_value).collect::<Result<Vec<_>>>()?)?;
        let condition = self.worlds.map_or(Ok(Diagram::FULL.into()), |rule| evaluator.judge(&rule.body, &[]))?;
        let (worlds, faults) = (states.and(&condition.holds)?, states.and(&condition.fails)?);

        let (actions, move_faults) = evaluator.apart(|evaluator| {
            let mut all = Vec::new();
            for actor in (0..*actors).filter(|_| !rules.moves.is_empty()) {
                evaluator.set_mover(actor)?;
                let steps =
                    evaluator.offers(Some(actor))?.into_iter().map(|(made, legal)| (vec![actor], vec![made], legal));
                all.append(&mut actions(evaluator, steps.collect())?);
            }
            Ok(all)
        })?;
        let transitions = Transitions::of(&encoded.space, actions.iter().map(|it| (it.guard.clone(), &it.effect)))?;
        let (ends, turns, wins) = Default::default();
        let faults = faults.or(&worlds.and(&move_faults)?)?;
        let dynamics = Dynamics { actions, transitions, ends, turns, wins, end_faults: Diagram::EMPTY, move_faults };
        Ok((dynamics, WorldRules { worlds, faults, plausibility: Vec::new() }))
    }

    /// Adds the players' plausibilities, and the faults of those and of their views and priors.
    pub(crate) fn add_attitudes(&self, encoded: &EncodedRules, model: &mut WorldRules) -> Result<()> {
        let rules = &encoded.rules;
        let mut evaluator = Evaluator::new(encoded, rules, &[]);
        let mut faults = Vec::new();
        for view in rules.views.iter().flatten().flatten().filter(|view| !cannot_fail(&view.body)) {
            faults.push(evaluator.evaluate(&view.body, &[])?.1);
        }
        for rule in self.plausibility {
            let (levels, fails) =
                rule.as_ref().map_or(Ok((Vec::new(), Diagram::EMPTY)), |it| evaluator.levels(&it.body, &[]))?;
            model.plausibility.push(levels);
            faults.push(fails);
        }
        for rule in self.prior.iter().flatten() {
            let (levels, fails) = evaluator.levels(&rule.body, &[])?;
            faults.extend(
                levels.into_iter().filter(|(weight, _)| *weight < Rational::ZERO).map(|it| it.1).chain([fails]),
            );
        }
        model.faults.add(&Diagram::any(faults)?.and(&model.worlds)?)
    }
}

/// Whether the expression's form shows that it never fails. That spares evaluating the view of each of many players.
fn cannot_fail(expr: &Expr) -> bool {
    Fragment::descendants([Fragment::Expr(expr)]).all(|part| match part {
        Fragment::Expr(Expr { kind: ExprKind::Index(whole, index), .. }) => {
            matches!(&whole.ty, Type::Array(indices, _) if fits(&index.ty, indices))
        }
        Fragment::Expr(Expr { kind, .. }) => matches!(
            kind,
            ExprKind::Constant(_)
                | ExprKind::Local(_)
                | ExprKind::Variable(_)
                | ExprKind::Let(..)
                | ExprKind::Compare(..)
                | ExprKind::Build(_)
                | ExprKind::Part(..)
                | ExprKind::Every
                | ExprKind::Comprehension(..)
        ),
        Fragment::Statement(_) => false,
    })
}

impl Evaluator<'_> {
    /// The moves that a player can make in a model, each with where they can.
    pub fn moves_of(&mut self, player: Player) -> Result<Vec<(Move, Diagram)>> {
        self.set_mover(player)?;
        Ok(self.apart(|this| this.offers(Some(player)))?.0)
    }

    /// The events that a player, or else nobody, can make, and where one of them fails. In the evaluator's rules an
    /// event without an actor is a chance move, and none has a weight. Those are taken from the `declared` rules.
    pub fn occurrences(&mut self, declared: &Rules, actor: Option<Player>) -> Result<(Vec<Occurrence>, Diagram)> {
        self.set_mover(actor.unwrap_or(0))?;
        self.apart(|this| {
            let offers = this.offers(actor)?.into_iter();
            offers.map(|(made, precondition)| this.occurrence(declared, actor, made, precondition)).collect()
        })
    }

    fn occurrence(
        &mut self,
        declared: &Rules,
        actor: Option<Player>,
        made: Move,
        precondition: Diagram,
    ) -> Result<Occurrence> {
        let rule = declared.rule_of(made);
        let mut plain = vec![Vec::new(); declared.players.members.len()];
        rule.record_percepts(actor.map_or(Actor::Chance, Actor::Player), made, &mut plain);
        let mut percepts: Vec<_> = plain.into_iter().map(|words| vec![(words, Diagram::FULL)]).collect();
        self.revealed = Some(Vec::new());
        let effect = self.step(actor.as_slice(), &[made], &precondition)?;
        for revelation in self.revealed.take().into_iter().flatten() {
            for (player, percept) in percepts.iter_mut().enumerate() {
                for (before, mut unshown) in std::mem::take(percept) {
                    for (words, shown) in &revelation {
                        percept.push(([&before[..], words].concat(), unshown.and(&shown[player])?));
                        unshown = unshown.without(&shown[player])?;
                    }
                    percept.push((before, unshown));
                    percept.retain(|(_, place)| !place.is_empty());
                    if percept.len() > MOST_CASES {
                        return Err(declined(format!("an event that may be perceived in more than {MOST_CASES} ways")));
                    }
                }
            }
        }
        let equal = || Ok((vec![(Rational::ONE, Diagram::FULL)], Diagram::EMPTY));
        let (plausibility, fails) =
            rule.weight.as_ref().map_or_else(equal, |it| self.levels(&it.body, &rule.arguments(made)))?;
        self.fail(&fails.and(&precondition)?)?;
        Ok(Occurrence { event: made, precondition, effect, percepts, plausibility })
    }
}
