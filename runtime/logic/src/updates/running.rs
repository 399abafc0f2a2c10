//! Runs programs that have updates, and so lead from positions of one model to positions of others.

use std::collections::VecDeque;

use ludex_diagnostic::Diagnostic;
use ludex_game::Result;
use ludex_game::formula::{Formula, FormulaKind, Observable, Pattern, Program, ProgramKind, Update};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cutting::{matching_links, without_link};
use super::faults::require_no_fault;
use super::game_logic::forces;
use super::product::{cached_product, product_update};
use super::public::{announced, cached_update, observed_value, rewarded, told_value, upgraded};
use super::rationalisation::rationalised;
use crate::ModelChecker;
use crate::checker::unless_faulty;
use crate::models::probability::conditioned;
use crate::programs::route::Route;
use crate::programs::runs::{Arrival, Played, play};
use crate::programs::steps::decide_junction;
use crate::symbolic::updated_by_diagrams;

/// How many rounds of `limit` or `*` may change the model without making it smaller.
const MAX_ROUNDS: usize = 1000;
/// The most worlds, summed over the rounds that make the model larger. The first `FREE_GROWTHS` such rounds do not
/// count.
const MAX_GROWTH: usize = 1 << 20;
const FREE_GROWTHS: usize = 3;

/// Some positions of one model. Each comes with the index of the starting position whose run led to it.
#[derive(Clone)]
struct PositionsInModel {
    checker: ModelChecker,
    members: Vec<(Vec<u64>, usize)>,
}

struct UpdateRunner {
    /// Whether to cache updated models, because the program will be run again from other positions.
    keeps_models: bool,
    /// Why the last update to fail could not be made.
    obstacle: Option<Diagnostic>,
}

/// [`play`] for a program with updates. Routes are left empty. The inner error says why the program leads nowhere.
pub fn play_updates(
    checker: &ModelChecker,
    program: &Program,
    from: &[Vec<u64>],
) -> Result<Result<Played, Diagnostic>> {
    let mut runner = UpdateRunner { keeps_models: false, obstacle: None };
    let start = PositionsInModel { checker: checker.clone(), members: from.iter().cloned().zip(0..).collect() };
    let mut groups = runner.run(program, start)?;
    if groups.len() > 1 {
        return Err(several_models(groups.len()));
    }
    let Some(PositionsInModel { checker, members }) = groups.pop() else {
        return Ok(Err(runner.obstacle.unwrap_or_else(|| Diagnostic::error("this leads to no position"))));
    };
    let arrival = |(position, from)| Arrival { position, from, route: Route::default() };
    Ok(Ok(Played { checker, arrivals: members.into_iter().map(arrival).collect() }))
}

/// Every position that a program leads to from this one, with the checker of its model.
pub(crate) fn destinations(
    checker: &ModelChecker,
    program: &Program,
    from: &[u64],
) -> Result<Vec<(ModelChecker, Vec<u64>)>> {
    let start = PositionsInModel { checker: checker.clone(), members: vec![(from.to_vec(), 0)] };
    let groups = UpdateRunner { keeps_models: true, obstacle: None }.run(program, start)?.into_iter();
    let located = |PositionsInModel { checker, members }| members.into_iter().map(move |(at, _)| (checker.clone(), at));
    Ok(groups.flat_map(located).collect())
}

/// A diamond if `existential`, and otherwise a box, over a program that changes the model.
pub(crate) fn modality_after_updates(
    checker: &ModelChecker,
    program: &Program,
    after: &Formula,
    existential: bool,
    at: &[u64],
) -> Result<bool> {
    if program.has_dual() {
        return forces(program, existential, &|checker, at, _| checker.truth_at(after, at), (checker, at, 0));
    }
    let verdict = |group: &PositionsInModel| {
        decide_junction(existential, group.members.iter().map(|(at, _)| group.checker.truth_at(after, at)))
    };
    let start = PositionsInModel { checker: checker.clone(), members: vec![(at.to_vec(), 0)] };
    let mut runner = UpdateRunner { keeps_models: true, obstacle: None };
    let groups = match program.kind() {
        // Events may make a model grow for ever, so the first one that decides the matter ends the search.
        ProgramKind::Star(body) => {
            runner.iterate(body, start, &|it| Ok(unless_faulty(verdict(it))? == Some(existential)))
        }
        _ => runner.run(program, start),
    };
    decide_junction(existential, groups?.iter().map(verdict))
}

/// Rewrites a diamond (if `existential`) or a box over a sequence, choice or dual as modalities over its parts. The
/// engines can then evaluate every part that is not itself an update.
pub fn decompose_modality(program: &Program, after: &Formula, existential: bool) -> Option<Formula> {
    let modal = |program: &Program, after, existential: bool| {
        if existential { Formula::diamond(program.clone(), after) } else { Formula::boxed(program.clone(), after) }
    };
    match program.kind() {
        ProgramKind::Sequence(parts) => {
            Some(parts.iter().rfold(after.clone(), |rest, part| modal(part, rest, existential)))
        }
        ProgramKind::Choice(parts) => {
            let cases = parts.iter().map(|part| modal(part, after.clone(), existential));
            Some(if existential { Formula::or(cases) } else { Formula::and(cases) })
        }
        ProgramKind::Dual(inner) => Some(modal(inner, after.clone(), !existential)),
        _ => None,
    }
}

/// Adds a group of positions, unless it is empty. It is merged with a group in the same model if there is one.
fn gather(groups: &mut Vec<PositionsInModel>, group: PositionsInModel) {
    match groups.iter_mut().find(|known| known.checker.is_same_model(&group.checker)) {
        Some(known) => drop(add_new(known, group)),
        None => groups.extend((!group.members.is_empty()).then_some(group)),
    }
}

/// Adds to a group those of `more` that it lacks, and returns them. Both are in the same model.
fn add_new(known: &mut PositionsInModel, mut more: PositionsInModel) -> PositionsInModel {
    let old: FxHashSet<_> = known.members.iter().map(|(position, _)| position).collect();
    more.members.retain(|(position, _)| !old.contains(position));
    known.members.extend(more.members.iter().cloned());
    more
}

/// Counts the rounds of a repeated update that do not shrink the model, and so might never stop.
#[derive(Default)]
struct Growth {
    not_smaller: usize,
    larger: usize,
    worlds: usize,
}

impl Growth {
    fn count(&mut self, before: &ModelChecker, after: &PositionsInModel) -> Result<()> {
        if let Some((old, new)) = before.frame().zip(after.checker.frame()) {
            self.not_smaller += usize::from(new.size()? >= old.size()?);
        } else {
            let (old, new) = (before.graph()?, after.checker.graph()?);
            let (before, size) = (old.len(), new.len());
            self.not_smaller += usize::from(size >= before && new.successors().edges() >= old.successors().edges());
            self.larger += usize::from(size > before);
            self.worlds += if size > before && self.larger > FREE_GROWTHS { size } else { 0 };
        }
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

impl UpdateRunner {
    /// Where the program leads from a group of positions: one group, which is not empty, for each model.
    fn run(&mut self, program: &Program, group: PositionsInModel) -> Result<Vec<PositionsInModel>> {
        group.checker.limits().check()?;
        let mut groups = Vec::new();
        match program.kind() {
            _ if !program.updates() => {
                let (from, origins): (Vec<_>, Vec<_>) = group.members.into_iter().unzip();
                let arrivals = play(&group.checker, program, &from)?.arrivals.into_iter();
                let members = arrivals.map(|arrival| (arrival.position, origins[arrival.from])).collect();
                gather(&mut groups, PositionsInModel { checker: group.checker, members });
            }
            ProgramKind::Sequence(parts) => {
                groups.push(group);
                for part in parts {
                    for group in std::mem::take(&mut groups) {
                        self.run(part, group)?.into_iter().for_each(|next| gather(&mut groups, next));
                    }
                }
            }
            ProgramKind::Choice(parts) => {
                for part in parts {
                    self.run(part, group.clone())?.into_iter().for_each(|next| gather(&mut groups, next));
                }
            }
            ProgramKind::Star(body) => return self.iterate(body, group, &|_| Ok(false)),
            ProgramKind::Weighted(inner, _) => return self.run(inner, group),
            ProgramKind::Update(update) => return self.update(program, update, group),
            _ => return Err(Diagnostic::error("a `dual` leads to no positions, so it cannot stand here").into()),
        }
        Ok(groups)
    }

    fn iterate(
        &mut self,
        body: &Program,
        start: PositionsInModel,
        suffices: &dyn Fn(&PositionsInModel) -> Result<bool>,
    ) -> Result<Vec<PositionsInModel>> {
        let mut reached = vec![start.clone()];
        let mut pending = VecDeque::from([start]);
        let mut rounds = Growth::default();
        while let Some(group) = pending.pop_front() {
            if suffices(&group)? {
                break;
            }
            let checker = group.checker.clone();
            for next in self.run(body, group)? {
                if let Some(known) = reached.iter_mut().find(|known| known.checker.is_same_model(&next.checker)) {
                    let fresh = PositionsInModel { checker: known.checker.clone(), ..add_new(known, next) };
                    pending.extend((!fresh.members.is_empty()).then_some(fresh));
                } else {
                    rounds.count(&checker, &next)?;
                    reached.push(next.clone());
                    pending.push_back(next);
                }
            }
        }
        Ok(reached)
    }

    fn limit(&mut self, body: &Program, start: PositionsInModel) -> Result<Vec<PositionsInModel>> {
        let mut settled = Vec::new();
        let mut pending = vec![start];
        let mut rounds = Growth::default();
        while let Some(group) = pending.pop() {
            let checker = group.checker.clone();
            for next in self.run(body, group)? {
                if next.checker.is_same_model(&checker) {
                    gather(&mut settled, PositionsInModel { checker: checker.clone(), ..next });
                } else {
                    rounds.count(&checker, &next)?;
                    gather(&mut pending, next);
                }
            }
        }
        let advice = "that happens in some round of `limit`; `while f do !f` stops as soon as `f` is false";
        self.obstacle = self.obstacle.take().map(|obstacle| obstacle.note(advice));
        Ok(settled)
    }

    fn update(
        &mut self,
        whole: &Program,
        update: &Update,
        mut group: PositionsInModel,
    ) -> Result<Vec<PositionsInModel>> {
        let old = &group.checker.clone();
        if let Some(groups) = self.update_by_diagrams(whole, update, &group)? {
            return Ok(groups);
        }
        group.checker = match update {
            Update::Limit(body) => return self.limit(body, group),
            Update::Tell(expression) => return self.tell(whole, update, &**expression, group),
            Update::Event(pattern) => return self.event(whole, &**pattern, group),
            Update::Cut(links) => return self.cut(whole, links, group),
            Update::Announce(formula) => {
                let truths = group.members.iter().map(|(position, _)| old.truth_at(formula, position));
                let mut truths = truths.collect::<Result<Vec<_>>>()?.into_iter();
                group.members.retain(|_| truths.next() == Some(true));
                if group.members.is_empty() {
                    self.obstacle = Some(false_announcement(formula));
                    return Ok(Vec::new());
                }
                self.updated_model(old, whole, &[], || announced(old, formula))?
            }
            Update::Upgrade(formula, who) => {
                self.updated_model(old, whole, &[], || upgraded(old, formula, *who, true))?
            }
            Update::Suggest(formula, who) => {
                self.updated_model(old, whole, &[], || upgraded(old, formula, *who, false))?
            }
            Update::Observe(sample) => self.updated_model(old, whole, &[], || conditioned(old, &**sample))?,
            Update::Reward(player, payoff) => {
                self.updated_model(old, whole, &[], || rewarded(old, *player, &**payoff))?
            }
            Update::Rationalise(player, profile) => {
                self.updated_model(old, whole, &[], || rationalised(old, *player, profile))?
            }
        };
        group.members.iter().try_for_each(|(position, _)| require_no_fault(old, update, &group.checker, position))?;
        Ok(vec![group])
    }

    fn update_by_diagrams(
        &mut self,
        whole: &Program,
        update: &Update,
        group: &PositionsInModel,
    ) -> Result<Option<Vec<PositionsInModel>>> {
        if matches!(update, Update::Limit(_)) {
            return Ok(None);
        }
        let from = group.members.iter().map(|(position, _)| &position[..]);
        let Some(models) = updated_by_diagrams(&group.checker, whole, from)? else { return Ok(None) };
        if models.is_empty() {
            let announced = if let Update::Announce(formula) = update { Some(formula) } else { None };
            self.obstacle = Some(announced.map_or_else(impossible_event, false_announcement));
        }
        // An event makes new worlds, which are all put down to the first of the old ones.
        let origins: FxHashMap<_, _> = group.members.iter().map(|(position, origin)| (position, *origin)).collect();
        let traced = |position: Vec<u64>| {
            let origin = origins.get(&position).copied().unwrap_or(group.members[0].1);
            (position, origin)
        };
        let group = |(checker, positions): (_, Vec<_>)| PositionsInModel {
            checker,
            members: positions.into_iter().map(traced).collect(),
        };
        Ok(Some(models.into_iter().map(group).collect()))
    }

    fn updated_model(
        &self,
        old: &ModelChecker,
        update: &Program,
        told: &[u64],
        new: impl Fn() -> Result<ModelChecker>,
    ) -> Result<ModelChecker> {
        let new = || {
            let new = new()?;
            old.carry_variables(new.clone(), |position| old.number(new.graph()?.state(position)))
        };
        if self.keeps_models { cached_update(old, update, told, new) } else { new() }
    }

    fn cut(&mut self, whole: &Program, links: &Program, group: PositionsInModel) -> Result<Vec<PositionsInModel>> {
        let old = &group.checker;
        let links = matching_links(old, links)?;
        if links.is_empty() {
            self.obstacle = Some(Diagnostic::error("there is no such link to cut"));
        }
        let groups = links.into_iter().map(|link| {
            let checker =
                self.updated_model(old, whole, &[link.0.into(), link.1 as u64], || without_link(old, link))?;
            Ok(PositionsInModel { checker, members: group.members.clone() })
        });
        groups.collect()
    }

    fn tell(
        &self,
        whole: &Program,
        update: &Update,
        expression: &dyn Observable,
        group: PositionsInModel,
    ) -> Result<Vec<PositionsInModel>> {
        let old = &group.checker;
        let valued = group.members.into_iter().map(|member| Ok((observed_value(old, expression, &member.0)?, member)));
        let mut valued = valued.collect::<Result<Vec<_>>>()?;
        valued.sort_by(|left, right| left.0.cmp(&right.0));
        let groups = valued.chunk_by(|left, right| left.0 == right.0).map(|same| {
            let checker = self.updated_model(old, whole, &same[0].0, || told_value(old, expression, &same[0].0))?;
            same.iter().try_for_each(|(_, (position, _))| require_no_fault(old, update, &checker, position))?;
            Ok(PositionsInModel { checker, members: same.iter().map(|(_, member)| member.clone()).collect() })
        });
        groups.collect()
    }

    fn event(
        &mut self,
        whole: &Program,
        pattern: &dyn Pattern,
        group: PositionsInModel,
    ) -> Result<Vec<PositionsInModel>> {
        let old = &group.checker;
        let mut members = Vec::new();
        let product = if self.keeps_models { cached_product(old)? } else { product_update(old)?.into() };
        for (world, origin) in &group.members {
            let pairs = product.pairs.range(old.number(world)?);
            let mut fits = vec![false; pairs.len()];
            if let Some(new) = product.checker.as_ref().filter(|_| !fits.is_empty()) {
                pattern.select(world, &product.events[pairs.clone()], old, &mut fits)?;
                let graph = new.graph()?;
                let fitting = pairs.zip(fits).filter(|(_, fits)| *fits);
                members.extend(fitting.map(|(pair, _)| (graph.state(pair as u32).to_vec(), *origin)));
            }
        }
        if members.is_empty() {
            self.obstacle = Some(impossible_event());
        }
        let Some(new) = product.checker.clone().filter(|_| !members.is_empty()) else { return Ok(Vec::new()) };
        let new = || old.carry_variables(new, |pair| Ok(product.origins[pair as usize]));
        Ok(vec![PositionsInModel {
            checker: if self.keeps_models { cached_update(old, whole, &[], new) } else { new() }?,
            members,
        }])
    }
}

fn impossible_event() -> Diagnostic {
    Diagnostic::error("this event cannot happen here: its precondition is false")
}

fn false_announcement(formula: &Formula) -> Diagnostic {
    let error = Diagnostic::error("this announcement is false, so it cannot be made");
    match formula.kind() {
        FormulaKind::Written(source, _) => error.label(source.span, "false at every current position"),
        _ => error,
    }
}

/// The error for playing a program whose runs end in so many models.
pub(crate) fn several_models(count: usize) -> ludex_game::Error {
    let error = Diagnostic::error(format!("this leads to positions in {count} different models"));
    error.note("choose one update, and first narrow the current positions by a test").into()
}
