//! The evaluation game, in which `verifier` and `falsifier` take a formula apart until an atom decides between them.

use std::sync::{Arc, OnceLock};

use ludex_check::{ChoiceOf, ClaimId, ClaimKind, ClaimLeaf, EvaluationFormula};
use ludex_game::constructed::Caption;
use ludex_game::formula::Oracle;
use ludex_game::{Actor, Error, Move, Play, Player, PlayerSet, Result, Steps};
use ludex_ir::{Local, Type, Value};
use ludex_logic::PointedModel;
use ludex_logic_games::{LogicGame, Objective, Situation, name_part, name_world};
use ludex_query::EvaluationPoint;
use ludex_query::Evaluator;
use rustc_hash::FxHashSet;

use crate::built_ins::Analyses;
use crate::context::Context;
use crate::in_use::GameInUse;

const VERIFIER: Player = 0;
const FALSIFIER: Player = 1;

pub struct EvaluationGame {
    formula: Arc<EvaluationFormula>,
    evaluator: Evaluator,
    model: Option<PointedModel>,
    objective: Objective,
    /// Set once the whole formula is known to have a truth value.
    has_truth_value: OnceLock<()>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Dispute {
    claim: ClaimId,
    /// Whether the players have swapped roles, so that falsifier defends the claim.
    swapped: bool,
    assignment: Vec<(Local, Value)>,
    /// Absent without a model, and until falsifier has picked one of several actual worlds.
    world: Option<Vec<u64>>,
    /// At `can_step`, the moves that the coalition has chosen for a simultaneous step.
    committed: Option<Vec<Move>>,
}

pub enum DisputeMove {
    Phrase(String),
    /// A phrase that is to end with this world's name.
    Toward(String, Vec<u64>),
}

type Options = Vec<(DisputeMove, Dispute)>;

impl Dispute {
    fn at(&self, claim: ClaimId) -> Dispute {
        Dispute { claim, committed: None, ..self.clone() }
    }

    fn moved(&self, claim: ClaimId, world: &[u64]) -> Dispute {
        Dispute { world: Some(world.to_vec()), ..self.at(claim) }
    }

    fn chooser(&self, universal: bool) -> Player {
        if universal == self.swapped { VERIFIER } else { FALSIFIER }
    }
}

impl EvaluationGame {
    pub fn new(formula: Arc<EvaluationFormula>, in_use: Option<&GameInUse>, context: &Context) -> EvaluationGame {
        let limits = &context.limits;
        let alone = || Evaluator::new(None, Arc::new(Analyses::new(context, crate::Sets::default())), limits.clone());
        let evaluator = in_use.map_or_else(alone, |in_use| in_use.evaluator().clone());
        let objective = match (formula.claims.independence(), formula.claims.has_fixed_points()) {
            (Some(_), _) => Objective::Undetermined,
            (_, true) => Objective::Parity,
            _ => Objective::Reachability(VERIFIER),
        };
        EvaluationGame {
            formula,
            evaluator,
            model: in_use.map(super::pointed_model),
            objective,
            has_truth_value: OnceLock::new(),
        }
    }

    fn form(&self, dispute: &Dispute) -> &ClaimKind {
        &self.formula.claims.parts[dispute.claim].form
    }

    fn place<'a>(&'a self, dispute: &'a Dispute) -> Option<EvaluationPoint<'a>> {
        Some((dispute.world.as_deref()?, &self.model.as_ref()?.checker))
    }

    fn value(&self, leaf: &ClaimLeaf, dispute: &Dispute) -> Result<Value> {
        self.evaluator.leaf_value(leaf, &dispute.assignment, self.place(dispute))
    }

    /// A player may pass over a guard, as in `c in Cell and board[c] == p`, to a part that fails to evaluate. If the
    /// formula as a whole has a truth value, that part cannot matter: the fault is ignored and the part counts as
    /// false.
    fn ignore_fault(&self, error: Error) -> Result<()> {
        // The state of a fault is a world, which must not be looked for among the positions of this game.
        let outside = |error: Error| Error::from(error.into_diagnostic());
        if !error.is_fault() {
            return Err(outside(error));
        }
        if self.has_truth_value.get().is_none() {
            let start = self.root_dispute();
            let mut starts: Vec<_> = self.actual_worlds().iter().map(|world| start.moved(start.claim, world)).collect();
            starts.extend(starts.is_empty().then_some(start));
            starts.iter().try_for_each(|start| self.value(&self.formula.whole, start).map(drop)).map_err(outside)?;
            self.has_truth_value.get_or_init(|| ());
        }
        Ok(())
    }

    fn actual_worlds(&self) -> &[Vec<u64>] {
        self.model.as_ref().map_or(&[], |model| &model.current)
    }

    fn root_dispute(&self) -> Dispute {
        Dispute { claim: self.formula.root, swapped: false, assignment: Vec::new(), world: None, committed: None }
    }

    /// Skips the forms at which nobody has a choice. It stops at a value that fails to evaluate.
    fn skip_automatic(&self, mut dispute: Dispute) -> Result<Dispute> {
        loop {
            dispute.claim = match self.form(&dispute) {
                ClaimKind::Not(part) => {
                    dispute.swapped ^= true;
                    *part
                }
                ClaimKind::FixedPoint(body) => *body,
                ClaimKind::Unbind { variables, body } => {
                    dispute.assignment.truncate(*variables);
                    *body
                }
                ClaimKind::Let { variable, value, body } => match self.value(value, &dispute) {
                    Ok(value) => {
                        dispute.assignment.push((*variable, value));
                        *body
                    }
                    Err(error) => return self.ignore_fault(error).map(|()| dispute),
                },
                _ => return Ok(dispute),
            };
        }
    }

    /// Whether the choice is the attacker's, and what there is to choose.
    fn options(&self, dispute: &Dispute) -> Result<(bool, Options)> {
        let choose = |what: String, next: Dispute| (DisputeMove::Phrase(format!("choose {what}")), next);
        Ok(match (self.form(dispute), self.place(dispute)) {
            (ClaimKind::Atom(atom), _) => (self.value(atom, dispute)?.is_true(), Vec::new()),
            (ClaimKind::Junction { universal, among, parts }, _) => {
                let name = |place: usize| match among {
                    ChoiceOf::Operands => {
                        name_part(if *universal { "conjunct" } else { "disjunct" }, place, parts.len())
                    }
                    ChoiceOf::Programs => name_part("program", place, parts.len()),
                    ChoiceOf::Repetitions => ["to stop", "to go on"][place].to_string(),
                };
                (
                    *universal,
                    parts.iter().enumerate().map(|(place, part)| choose(name(place), dispute.at(*part))).collect(),
                )
            }
            (ClaimKind::Implies(premise, conclusion), _) => {
                let denial = Dispute { swapped: !dispute.swapped, ..dispute.at(*premise) };
                let conclusion = choose("the conclusion".to_string(), dispute.at(*conclusion));
                (false, vec![choose("the premise".to_string(), denial), conclusion])
            }
            (ClaimKind::Quantified { universal, name, variable, domain, body, .. }, _) => {
                let members = self.value(domain, dispute)?;
                let mut seen = FxHashSet::default();
                let instances = members.parts().iter().filter(|member| seen.insert(*member)).map(|member| {
                    let mut next = dispute.at(*body);
                    next.assignment.push((*variable, member.clone()));
                    choose(format!("{name} = {}", self.write_member(member, domain)), next)
                });
                (*universal, instances.collect())
            }
            (ClaimKind::Variable(recurrence), _) => {
                let mut next = dispute.at(recurrence.binder);
                next.assignment.truncate(recurrence.variables);
                (false, vec![(DisputeMove::Phrase(format!("return to {}", recurrence.name)), next)])
            }
            (ClaimKind::Modal { universal, program, after }, Some(place)) => {
                (*universal, self.runs(program, *after, dispute, place)?)
            }
            (ClaimKind::CanStep { who, after }, Some(place)) => {
                self.steps(self.value(who, dispute)?.players(), *after, dispute, place)?
            }
            _ => (false, Vec::new()),
        })
    }

    fn write_member(&self, member: &Value, domain: &ClaimLeaf) -> String {
        member.write_with(domain.ty().element().unwrap_or(&Type::Never), &|value, ty| match (value, &self.model) {
            (Value::Move(made), Some(model)) => model.checker.game().write_move(*made),
            _ => format!("a {ty}"),
        })
    }

    /// A way that leads to several worlds, such as `alike(p)`, is named with its target.
    fn runs(&self, program: &ClaimLeaf, after: ClaimId, dispute: &Dispute, place: EvaluationPoint) -> Result<Options> {
        let checker = ludex_logic::ModelChecker::behind(place.1);
        let game = place.1.game();
        let program = self.evaluator.leaf_program(program, &dispute.assignment, place)?;
        let runs = ludex_logic::play(checker, &program, &[place.0.to_vec()])?.arrivals.into_iter().map(|arrival| {
            let steps = arrival.route.steps(&*game);
            let next = dispute.moved(after, &arrival.position);
            let phrase = format!("follow {}", if steps.is_empty() { "skip".to_string() } else { steps.join("; ") });
            (
                if arrival.route.play().is_some() {
                    DisputeMove::Phrase(phrase)
                } else {
                    DisputeMove::Toward(phrase + " to", arrival.position)
                },
                next,
            )
        });
        Ok(runs.collect())
    }

    /// The coalition's defender picks its moves, and then the attacker picks those of everyone else.
    fn steps(
        &self,
        coalition: PlayerSet,
        after: ClaimId,
        dispute: &Dispute,
        (world, oracle): EvaluationPoint,
    ) -> Result<(bool, Options)> {
        let game = oracle.game();
        let mut steps = Steps::default();
        game.steps(world, &mut steps)?;
        let is_member = |actor: &Actor| matches!(actor, Actor::Player(player) if coalition.contains(*player));
        let members: Vec<_> = steps.turn.actors().map(|actor| is_member(&actor)).collect();
        let share = |step: &[Move]| {
            step.iter().zip(&members).filter(|(_, own)| **own).map(|(made, _)| *made).collect::<Vec<_>>()
        };
        let some = members.contains(&true);
        let all = !members.contains(&false);
        if some && !all && dispute.committed.is_none() {
            let mut seen = FxHashSet::default();
            let shares = steps.iter().map(|(step, _)| share(step)).filter(|share| seen.insert(share.clone()));
            let commit = |share: Vec<Move>| {
                let moves: Vec<_> = share.iter().map(|made| game.write_move(*made)).collect();
                (
                    DisputeMove::Phrase(format!("commit to {}", moves.join(" & "))),
                    Dispute { committed: Some(share), ..dispute.clone() },
                )
            };
            return Ok((false, shares.map(commit).collect()));
        }
        let open = steps
            .iter()
            .filter(|(step, _)| dispute.committed.as_ref().is_none_or(|committed| *committed == share(step)));
        let follow = |(step, next): (&[Move], &[u64])| {
            (
                DisputeMove::Phrase(format!("follow {}", Play(vec![step.to_vec()]).write(&*game, world))),
                dispute.moved(after, next),
            )
        };
        Ok((!all, open.map(follow).collect()))
    }

    fn name(&self, world: &[u64]) -> Result<String> {
        self.model.as_ref().map_or(Ok(String::new()), |model| name_world(model, world))
    }
}

impl LogicGame for EvaluationGame {
    type Position = Dispute;
    type Choice = DisputeMove;

    fn objective(&self) -> Objective {
        self.objective
    }

    fn start(&self) -> Result<Dispute> {
        match self.actual_worlds() {
            [] => self.skip_automatic(self.root_dispute()),
            [only] => self.skip_automatic(self.root_dispute().moved(self.formula.root, only)),
            _ => Ok(self.root_dispute()),
        }
    }

    fn situation(&self, dispute: &Dispute) -> Result<Situation<DisputeMove, Dispute>> {
        let (universal, options) = if dispute.world.is_none() && self.model.is_some() {
            let pick = |world: &Vec<u64>| {
                (DisputeMove::Toward("start at".to_string(), world.clone()), dispute.moved(dispute.claim, world))
            };
            (true, self.actual_worlds().iter().map(pick).collect())
        } else {
            self.options(dispute).or_else(|error| self.ignore_fault(error).map(|()| (false, Vec::new())))?
        };
        let options = options.into_iter().map(|(choice, next)| Ok((choice, self.skip_automatic(next)?)));
        Ok(Situation { mover: dispute.chooser(universal), options: options.collect::<Result<_>>()? })
    }

    fn write(&self, _dispute: &Dispute, choice: &DisputeMove) -> Result<String> {
        match choice {
            DisputeMove::Phrase(phrase) => Ok(phrase.clone()),
            DisputeMove::Toward(phrase, world) => Ok(format!("{phrase} {}", self.name(world)?)),
        }
    }

    fn caption(&self, dispute: &Dispute) -> Result<Caption> {
        let parts = &self.formula.claims.parts;
        let mut lines = vec![("defender".to_string(), ["verifier", "falsifier"][dispute.chooser(false)].to_string())];
        for (bound, value) in &dispute.assignment {
            lines.extend(parts.iter().find_map(|part| match &part.form {
                ClaimKind::Quantified { name, variable, domain, .. } if variable == bound => {
                    Some((name.clone(), self.write_member(value, domain)))
                }
                _ => None,
            }));
        }
        lines.extend(
            dispute.world.as_ref().map(|world| self.name(world)).transpose()?.map(|name| ("world".to_string(), name)),
        );
        Ok(Caption { focus: Some(parts[dispute.claim].span), lines })
    }

    /// Outer variables have higher priorities. A variable's priority is won by the defender of a `nu`, and by the
    /// attacker of a `mu`.
    fn priority(&self, dispute: &Dispute) -> u64 {
        let ClaimKind::Variable(recurrence) = self.form(dispute) else { return 0 };
        let height = self.formula.claims.parts.len() - recurrence.depth;
        (2 * height + dispute.chooser(!recurrence.is_greatest)) as u64
    }

    fn masked(&self, dispute: &Dispute) -> Option<Dispute> {
        let ClaimKind::Quantified { hidden, .. } = self.form(dispute) else { return None };
        let mut masked = dispute.clone();
        masked.assignment.retain(|(variable, _)| !hidden.contains(variable));
        (!hidden.is_empty()).then_some(masked)
    }
}
