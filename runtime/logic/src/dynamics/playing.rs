//! Runs programs that have updates, and so lead from positions of one model to positions of others.

use std::collections::VecDeque;

use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use ludex_game::formula::{Formula, FormulaKind, Observable, Pattern, Program, ProgramKind, Update};
use rustc_hash::FxHashSet;

use crate::admit::decide;
use crate::query::unless_faulty;
use crate::{Arrival, ModelChecker, Played, Route};

/// How many models `limit` and `*` may pass through that are no smaller than the one before.
const MAX_ROUNDS: usize = 1000;
/// How many worlds there may be, all told, in the models that have grown, after the first few of those.
const MAX_GROWTH: usize = 1 << 20;
const FREE_GROWTHS: usize = 3;

/// Some positions of one model, each with the place of the position that its run began at.
#[derive(Clone)]
struct Party {
    checker: ModelChecker,
    members: Vec<(Vec<u64>, usize)>,
}

struct Playing {
    /// Whether the program will be run again from other positions.
    keeps_models: bool,
    /// Why the last update to fail could not be made.
    obstacle: Option<Diagnostic>,
}

impl ModelChecker {
    /// [`ModelChecker::play`] for a program with updates. Routes are left empty. The inner error says why it leads nowhere.
    pub fn play_updates(&self, program: &Program, from: &[Vec<u64>]) -> Result<Result<Played, Diagnostic>> {
        let mut playing = Playing { keeps_models: false, obstacle: None };
        let start = Party { checker: self.clone(), members: from.iter().cloned().zip(0..).collect() };
        let mut parties = playing.run(program, start)?;
        if parties.len() > 1 {
            let error = Diagnostic::error(format!("this leads to positions in {} different models", parties.len()));
            return Err(error.note("choose one update, and first narrow the current positions by a test").into());
        }
        let Some(Party { checker, members }) = parties.pop() else {
            return Ok(Err(playing.obstacle.unwrap_or_else(|| Diagnostic::error("this leads to no position"))));
        };
        let arrival = |(position, from)| Arrival { position, from, route: Route::default() };
        Ok(Ok(Played { checker, arrivals: members.into_iter().map(arrival).collect() }))
    }

    /// Every position that a program leads to from this one, with the checker of its model.
    pub(crate) fn destinations(&self, program: &Program, from: &[u64]) -> Result<Vec<(ModelChecker, Vec<u64>)>> {
        let start = Party { checker: self.clone(), members: vec![(from.to_vec(), 0)] };
        let parties = Playing { keeps_models: true, obstacle: None }.run(program, start)?.into_iter();
        let placed = |Party { checker, members }| members.into_iter().map(move |(at, _)| (checker.clone(), at));
        Ok(parties.flat_map(placed).collect())
    }

    /// A diamond if `some`, and otherwise a box, over a program that changes the model.
    pub(crate) fn after_updates(&self, program: &Program, after: &Formula, some: bool, at: &[u64]) -> Result<bool> {
        let verdict =
            |party: &Party| decide(some, party.members.iter().map(|(at, _)| party.checker.truth_at(after, at)));
        let start = Party { checker: self.clone(), members: vec![(at.to_vec(), 0)] };
        let mut playing = Playing { keeps_models: true, obstacle: None };
        let parties = match program.kind() {
            // Events may make a model grow for ever, so the first one that decides the matter ends the search.
            ProgramKind::Star(body) => {
                playing.iterate(body, start, &|it| Ok(unless_faulty(verdict(it))? == Some(some)))
            }
            _ => playing.run(program, start),
        };
        decide(some, parties?.iter().map(verdict))
    }
}

/// A diamond if `some`, and otherwise a box, taken apart so that the engines judge all but the updates themselves.
pub fn without_sequences(program: &Program, after: &Formula, some: bool) -> Option<Formula> {
    let modal = |program: &Program, after, some: bool| {
        if some { Formula::diamond(program.clone(), after) } else { Formula::boxed(program.clone(), after) }
    };
    match program.kind() {
        ProgramKind::Sequence(parts) => Some(parts.iter().rfold(after.clone(), |rest, part| modal(part, rest, some))),
        ProgramKind::Choice(parts) => {
            let cases = parts.iter().map(|part| modal(part, after.clone(), some));
            Some(if some { Formula::or(cases) } else { Formula::and(cases) })
        }
        ProgramKind::Dual(inner) => Some(modal(inner, after.clone(), !some)),
        _ => None,
    }
}

/// Adds a party, unless it is empty, to the one in the same model if there is one.
fn gather(parties: &mut Vec<Party>, party: Party) {
    match parties.iter_mut().find(|known| known.checker.is_same_model(&party.checker)) {
        Some(known) => drop(admit(known, party)),
        None => parties.extend((!party.members.is_empty()).then_some(party)),
    }
}

/// Adds the members that are new to a party in the same model, and returns them.
fn admit(known: &mut Party, mut more: Party) -> Party {
    let old: FxHashSet<_> = known.members.iter().map(|(position, _)| position).collect();
    more.members.retain(|(position, _)| !old.contains(position));
    known.members.extend(more.members.iter().cloned());
    more
}

/// What a repeated update has done that could go on for ever.
#[derive(Default)]
struct Rounds {
    not_smaller: usize,
    larger: usize,
    worlds: usize,
}

impl Rounds {
    fn count(&mut self, before: usize, after: &Party) -> Result<()> {
        let size = after.checker.graph()?.len();
        self.not_smaller += usize::from(size >= before);
        self.larger += usize::from(size > before);
        self.worlds += if size > before && self.larger > FREE_GROWTHS { size } else { 0 };
        if self.worlds > MAX_GROWTH {
            let message = format!("the model is still growing after the limit of {MAX_GROWTH} worlds in all rounds");
            let advice = "events may add worlds for ever; ask about a fixed number of them, as in `[e; e; e] f`";
            return Err(Diagnostic::limit(message).note(advice).into());
        }
        if self.not_smaller > MAX_ROUNDS {
            let error =
                Diagnostic::limit(format!("the model is still changing after the limit of {MAX_ROUNDS} rounds"));
            return Err(error.note("beliefs and probabilities may go on changing for ever").into());
        }
        Ok(())
    }
}

impl Playing {
    /// The parties are in different models, and none is empty.
    fn run(&mut self, program: &Program, party: Party) -> Result<Vec<Party>> {
        party.checker.limits().check()?;
        let mut parties = Vec::new();
        match program.kind() {
            _ if !program.updates() => {
                let (from, origins): (Vec<_>, Vec<_>) = party.members.into_iter().unzip();
                let arrivals = party.checker.play(program, &from)?.arrivals.into_iter();
                let members = arrivals.map(|arrival| (arrival.position, origins[arrival.from])).collect();
                gather(&mut parties, Party { checker: party.checker, members });
            }
            ProgramKind::Sequence(parts) => {
                parties.push(party);
                for part in parts {
                    for party in std::mem::take(&mut parties) {
                        self.run(part, party)?.into_iter().for_each(|next| gather(&mut parties, next));
                    }
                }
            }
            ProgramKind::Choice(parts) => {
                for part in parts {
                    self.run(part, party.clone())?.into_iter().for_each(|next| gather(&mut parties, next));
                }
            }
            ProgramKind::Star(body) => return self.iterate(body, party, &|_| Ok(false)),
            ProgramKind::Weighted(inner, _) => return self.run(inner, party),
            ProgramKind::Update(update) => return self.update(program, update, party),
            _ => return Err(Diagnostic::error("a `dual` cannot be repeated together with an update").into()),
        }
        Ok(parties)
    }

    fn iterate(
        &mut self,
        body: &Program,
        start: Party,
        suffices: &dyn Fn(&Party) -> Result<bool>,
    ) -> Result<Vec<Party>> {
        let (mut reached, mut pending, mut rounds) = (vec![start.clone()], VecDeque::from([start]), Rounds::default());
        while let Some(party) = pending.pop_front() {
            if suffices(&party)? {
                break;
            }
            let checker = party.checker.clone();
            for next in self.run(body, party)? {
                if let Some(known) = reached.iter_mut().find(|known| known.checker.is_same_model(&next.checker)) {
                    let fresh = Party { checker: known.checker.clone(), ..admit(known, next) };
                    pending.extend((!fresh.members.is_empty()).then_some(fresh));
                } else {
                    rounds.count(checker.graph()?.len(), &next)?;
                    reached.push(next.clone());
                    pending.push_back(next);
                }
            }
        }
        Ok(reached)
    }

    fn limit(&mut self, body: &Program, start: Party) -> Result<Vec<Party>> {
        let (mut settled, mut pending, mut rounds) = (Vec::new(), vec![start], Rounds::default());
        while let Some(party) = pending.pop() {
            let checker = party.checker.clone();
            for next in self.run(body, party)? {
                if next.checker.is_same_model(&checker) {
                    gather(&mut settled, Party { checker: checker.clone(), ..next });
                } else {
                    rounds.count(checker.graph()?.len(), &next)?;
                    gather(&mut pending, next);
                }
            }
        }
        let advice = "that happens in some round of `limit`; `while f do !f` stops as soon as `f` is false";
        self.obstacle = self.obstacle.take().map(|obstacle| obstacle.note(advice));
        Ok(settled)
    }

    fn update(&mut self, whole: &Program, update: &Update, mut party: Party) -> Result<Vec<Party>> {
        let old = &party.checker.clone();
        party.checker = match update {
            Update::Limit(body) => return self.limit(body, party),
            Update::Tell(expression) => return self.tell(whole, update, &**expression, party),
            Update::Event(pattern) => return self.happen(whole, &**pattern, party),
            Update::Announce(formula) => {
                let truths = party.members.iter().map(|(position, _)| old.truth_at(formula, position));
                let mut truths = truths.collect::<Result<Vec<_>>>()?.into_iter();
                party.members.retain(|_| truths.next() == Some(true));
                if party.members.is_empty() {
                    self.obstacle = Some(false_announcement(formula));
                    return Ok(Vec::new());
                }
                self.make(old, whole, &[], || old.announced(formula))?
            }
            Update::Upgrade(formula) => self.make(old, whole, &[], || old.upgraded(formula, true))?,
            Update::Suggest(formula) => self.make(old, whole, &[], || old.upgraded(formula, false))?,
            Update::Observe(sample) => self.make(old, whole, &[], || old.conditioned(&**sample))?,
            Update::Reward(player, payoff) => self.make(old, whole, &[], || old.rewarded(*player, &**payoff))?,
            Update::Rationalise(player, profile) => {
                self.make(old, whole, &[], || old.rationalised(*player, profile))?
            }
        };
        party.members.iter().try_for_each(|(position, _)| old.require_no_doubt(update, &party.checker, position))?;
        Ok(vec![party])
    }

    fn make(
        &self,
        old: &ModelChecker,
        update: &Program,
        told: &[u64],
        new: impl Fn() -> Result<ModelChecker>,
    ) -> Result<ModelChecker> {
        let new = || {
            let new = new()?;
            old.handing_on(new.clone(), |position| old.number(new.graph()?.state(position)))
        };
        if self.keeps_models { old.kept(update, told, new) } else { new() }
    }

    fn tell(&self, whole: &Program, update: &Update, expression: &dyn Observable, party: Party) -> Result<Vec<Party>> {
        let old = &party.checker;
        let valued = party.members.into_iter().map(|member| Ok((old.observed_value(expression, &member.0)?, member)));
        let mut valued = valued.collect::<Result<Vec<_>>>()?;
        valued.sort_by(|left, right| left.0.cmp(&right.0));
        let parties = valued.chunk_by(|left, right| left.0 == right.0).map(|same| {
            let checker = self.make(old, whole, &same[0].0, || old.told(expression, &same[0].0))?;
            same.iter().try_for_each(|(_, (position, _))| old.require_no_doubt(update, &checker, position))?;
            Ok(Party { checker, members: same.iter().map(|(_, member)| member.clone()).collect() })
        });
        parties.collect()
    }

    fn happen(&mut self, whole: &Program, pattern: &dyn Pattern, party: Party) -> Result<Vec<Party>> {
        let (old, mut members) = (&party.checker, Vec::new());
        let product = if self.keeps_models { old.kept_product()? } else { old.product()?.into() };
        for (world, origin) in &party.members {
            let pairs = product.pairs.range(old.number(world)?);
            let mut fits = vec![false; pairs.len()];
            if let Some(new) = product.checker.as_ref().filter(|_| !fits.is_empty()) {
                pattern.select(world, &product.events[pairs.clone()], old, &mut fits)?;
                let (graph, fitting) = (new.graph()?, pairs.zip(fits).filter(|(_, fits)| *fits));
                members.extend(fitting.map(|(pair, _)| (graph.state(pair as u32).to_vec(), *origin)));
            }
        }
        if members.is_empty() {
            self.obstacle = Some(Diagnostic::error("this event cannot happen here: its precondition is false"));
        }
        let Some(new) = product.checker.clone().filter(|_| !members.is_empty()) else { return Ok(Vec::new()) };
        let new = || old.handing_on(new, |pair| Ok(product.origins[pair as usize]));
        Ok(vec![Party { checker: if self.keeps_models { old.kept(whole, &[], new) } else { new() }?, members }])
    }
}

fn false_announcement(formula: &Formula) -> Diagnostic {
    let error = Diagnostic::error("this announcement is false, so it cannot be made");
    match formula.kind() {
        FormulaKind::Written(source, _) => error.label(source.span, "false at every current position"),
        _ => error,
    }
}
