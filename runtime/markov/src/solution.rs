//! What is asked of a process, the choice of method, and the answer.

use std::cmp::Ordering;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Limits, Player, Rational, Result};
use rustc_hash::FxHashMap;

use crate::concurrent;
use crate::exact::{Exact, TOO_LONG, is_too_long};
use crate::floats::{Estimate, FloatGame};
use crate::objective::{Objective, Side};
use crate::process::{Mixtures, Process};
use crate::skeleton::Node;

/// How far apart bounds may be, unless a request says otherwise.
pub const DEFAULT_GAP: f64 = 1e-6;
/// A process with no more nodes than this is solved exactly even if a gap is allowed.
const SMALL_PROCESS: usize = 500;
/// The first tolerance of the iteration, as a share of the gap. The errors of all the steps of a play add up.
const FIRST_TOLERANCE: f64 = 1e-4;

/// Gives the value of a matrix to the player who picks the row, and both players' probabilities. It takes the cells row
/// by row, and the number of columns.
pub type SaddleSolver<'a> = &'a dyn Fn(&[Rational], usize) -> Result<(Rational, [Vec<Rational>; 2])>;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub objective: &'a Objective,
    /// The nodes whose values are wanted.
    pub roots: &'a [Node],
    /// Whether values and best play are wanted at every other node too.
    pub everywhere: bool,
    /// If bounds will do, how far apart they may be.
    pub gap: Option<f64>,
    /// Needed if opponents move at once.
    pub saddle: Option<SaddleSolver<'a>>,
}

impl<'a> Request<'a> {
    /// Asks for exact values at the roots.
    pub fn new(objective: &'a Objective, roots: &'a [Node]) -> Request<'a> {
        Request { objective, roots, everywhere: false, gap: None, saddle: None }
    }

    /// The greatest of some number over the nodes whose values are wanted.
    pub(crate) fn most(&self, process: &Process, number: impl Fn(Node) -> f64) -> f64 {
        let others = process.nodes().filter(|_| self.everywhere);
        self.roots
            .iter()
            .copied()
            .chain(others)
            .map(number)
            .fold(0.0, |most, own| if own <= most { most } else { own.min(f64::INFINITY) })
    }
}

/// There is no value, because sides that are not opposed choose at this node at once, or on a cycle through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotOpposed(pub Node);

/// Values and best play. Its methods must be given its process.
pub struct Solution {
    pub(crate) objective: Objective,
    pub(crate) values: Values,
    pub(crate) policy: Vec<u32>,
    /// What is played in place of the policy, where it must be mixed.
    pub(crate) mixtures: FxHashMap<Node, Mixtures>,
    /// For each node, whether best play may go on earning for ever. It is empty if nothing is earned.
    pub(crate) is_unsettled: Vec<bool>,
}

pub(crate) enum Values {
    Exact(Box<Exact>),
    /// Of the one column of an opposed objective.
    Bounded {
        lower: Vec<f64>,
        upper: Vec<f64>,
        /// The totals that are known all the same.
        exact: FxHashMap<Node, Rational>,
        /// The actions that are not proved worse than another. It is empty if none is.
        candidates: Vec<bool>,
    },
}

/// Finds best play. The values are exact, unless the request allows a gap, opponents move at once on a cycle, or the
/// fractions would be too long. In the last two cases the gap is [`DEFAULT_GAP`] if the request has none.
pub fn solve(process: &Process, request: Request, limits: &Limits) -> Result<Result<Solution, NotOpposed>> {
    let found = solve_once(process, request, limits)?;
    let objective = request.objective;
    let settles = |solution: &Solution| request.roots.iter().all(|root| solution.settles(*root));
    if objective.is_opposed() || objective.on_tie.is_eq() || found.as_ref().map_or(true, settles) {
        return Ok(found);
    }
    // A player may be able to help or harm the others without bound, by waiting. There is then no best way to do it.
    let objective = &Objective { on_tie: Ordering::Equal, ..objective.clone() };
    solve_once(process, Request { objective, ..request }, limits)
}

fn solve_once(process: &Process, request: Request, limits: &Limits) -> Result<Result<Solution, NotOpposed>> {
    let (objective, skeleton) = (request.objective, &process.skeleton);
    let is_contested = |node: &Node| objective.is_contested(process, *node);
    let is_concurrent = process.shapes.keys().any(is_contested);
    if is_concurrent {
        for members in skeleton.components(limits, |node| skeleton.actions(node))?.iter() {
            if skeleton.is_cycle(members, skeleton.actions(members[0])) && members.iter().any(is_contested) {
                return Ok(concurrent::solve(process, request, limits)?.ok_or(NotOpposed(members[0])));
            }
        }
    }
    let floats = if is_concurrent { None } else { FloatGame::new(process, objective, limits)? };
    let Some(floats) = floats else {
        let exact = Exact::solve(process, request, vec![true; skeleton.stops.len()], None, limits)?;
        return exact
            .map(|exact| Solution::exact(process, objective, exact, limits))
            .map_or_else(|no| Ok(Err(no)), |it| it.map(Ok));
    };
    let width = |estimate: &Estimate| request.most(process, |node| estimate.width(node));
    let gap = request.gap.filter(|_| objective.is_opposed() && skeleton.len() > SMALL_PROCESS);
    let mut tolerance = gap.unwrap_or(0.0) * FIRST_TOLERANCE.max(floats.least_stop() / 4.0);
    let mut estimate = floats.estimate(tolerance, None)?;
    // Plays may be longer than the tolerance allowed for. It is cut by what the bounds missed, and then to nothing.
    for share in [0.25, 0.0] {
        if let Some(gap) = gap.filter(|gap| width(&estimate) > *gap && tolerance > 0.0) {
            tolerance *= share * gap / width(&estimate);
            estimate = floats.estimate(tolerance, Some(estimate))?;
        }
    }
    let (reached_gap, candidates) = (width(&estimate), floats.candidates(&estimate));
    drop(floats);
    let Estimate { policy, lower, upper, .. } = estimate;
    let values = Values::Bounded { lower, upper, exact: FxHashMap::default(), candidates: candidates.clone() };
    let bounded = Solution::new(process, objective, values, policy, FxHashMap::default(), limits)?;
    let settles = request.roots.iter().all(|root| bounded.settles(*root));
    if settles && gap.is_some_and(|gap| reached_gap <= gap) {
        return Ok(Ok(bounded));
    }
    let will_do = !settles || objective.is_opposed() && reached_gap <= request.gap.unwrap_or(DEFAULT_GAP);
    match Exact::solve(process, request, candidates, Some(&bounded.policy), limits) {
        Ok(Ok(exact)) => Solution::exact(process, objective, exact, limits).map(Ok),
        Ok(Err(refusal)) => Ok(Err(refusal)),
        Err(error) if is_too_long(&error) && will_do => Ok(Ok(bounded)),
        Err(error) if is_too_long(&error) && objective.is_opposed() && reached_gap.is_finite() => {
            let note =
                format!("floating point proves bounds that are {reached_gap:.1e} apart, which `--gap` can accept");
            Err(error.into_diagnostic().note(note).into())
        }
        Err(error) => Err(error),
    }
}

impl Solution {
    pub(crate) fn new(
        process: &Process,
        objective: &Objective,
        values: Values,
        policy: Vec<u32>,
        mixtures: FxHashMap<Node, Mixtures>,
        limits: &Limits,
    ) -> Result<Solution> {
        let solution = Solution { objective: objective.clone(), values, policy, mixtures, is_unsettled: Vec::new() };
        Ok(Solution { is_unsettled: solution.find_unsettled(process, limits)?, ..solution })
    }

    fn exact(process: &Process, objective: &Objective, mut exact: Exact, limits: &Limits) -> Result<Solution> {
        let (policy, mixtures) = (std::mem::take(&mut exact.policy), std::mem::take(&mut exact.mixtures));
        Solution::new(process, objective, Values::Exact(Box::new(exact)), policy, mixtures, limits)
    }

    /// Whether best play from a node has a total. If not, it has no value, and [`Solution::lasso`] shows why.
    pub fn settles(&self, node: Node) -> bool {
        self.is_unsettled.get(node as usize) != Some(&true)
    }

    /// The exact values at a node that was asked for, if they are known.
    pub fn exact_value(&self, node: Node) -> Option<Vec<Rational>> {
        let totals = match &self.values {
            Values::Exact(exact) => exact.totals(node)?,
            Values::Bounded { exact, .. } => vec![exact.get(&node)?.clone()],
        };
        Some(self.objective.values.iter().map(|(side, offset)| worth(*side, &totals[side.column], offset)).collect())
    }

    /// [`Solution::exact_value`], for work that cannot do with bounds.
    pub fn require_exact(&self, node: Node) -> Result<Vec<Rational>> {
        self.exact_value(node).ok_or_else(|| {
            let near = self.value(node).into_iter().flatten().map(|own| format!("{:.6}", own.to_f64().value()));
            Diagnostic::limit(TOO_LONG).note(format!("here they are about {}", Vec::from_iter(near).join(", "))).into()
        })
    }

    /// For each value at a node that was asked for, a number that it is proved to be at least, and one at most.
    pub fn bounds(&self, node: Node) -> Option<Vec<[Rational; 2]>> {
        if let Some(value) = self.exact_value(node) {
            return Some(value.into_iter().map(|own| [own.clone(), own]).collect());
        }
        let Values::Bounded { lower, upper, .. } = &self.values else { return None };
        let totals = [Rational::try_from(lower[node as usize]).ok()?, Rational::try_from(upper[node as usize]).ok()?];
        let bounds = |(side, offset): &(Side, Rational)| {
            let mut bounds = totals.each_ref().map(|total| worth(*side, total, offset));
            bounds.sort();
            bounds
        };
        Some(self.objective.values.iter().map(bounds).collect())
    }

    /// The exact values at a node that was asked for, or else the simplest fractions near the middle of their bounds.
    pub fn value(&self, node: Node) -> Option<Vec<Rational>> {
        let middle = |[low, high]: [Rational; 2]| {
            let third = (&high - &low) / Rational::from(3);
            if third.is_zero() { low } else { Rational::simplest_in(low + &third, high - third) }
        };
        self.exact_value(node).or_else(|| Some(self.bounds(node)?.into_iter().map(middle).collect()))
    }

    /// The actions that give their mover her value, at a node that was asked for, by their indices. If there are only
    /// bounds, they may not tell which those are, and then there are none.
    pub fn best_choices(&self, process: &Process, node: Node) -> Vec<usize> {
        let actions = process.skeleton.actions(node);
        let Some(side) = self.objective.side_at(process, node) else { return vec![0] };
        let best: Option<Vec<_>> = match &self.values {
            Values::Exact(exact) => {
                let is_chosen = |action: usize| self.policy[node as usize] as usize == action;
                Some(
                    actions
                        .clone()
                        .filter(|it| is_chosen(*it) || exact.keeps_value(process, side, (node, *it)))
                        .collect(),
                )
            }
            Values::Bounded { exact, candidates, .. } => {
                let open: Vec<_> = actions.clone().filter(|action| candidates.get(*action) != Some(&false)).collect();
                let keeps_value = |action: &usize| {
                    let mut total = process.reward(*action).expected[self.objective.columns[0]].clone();
                    for (target, weight) in process.outcomes(*action) {
                        total += weight * exact.get(&target)?;
                    }
                    Some((total == *exact.get(&node)?).then_some(*action))
                };
                let keeping = || open.iter().map(keeps_value).collect::<Option<Vec<_>>>();
                if open.len() == 1 { Some(open) } else { keeping().map(|all| all.into_iter().flatten().collect()) }
            }
        };
        best.unwrap_or_default().into_iter().map(|action| action - actions.start).collect()
    }

    /// The actions that best play takes at a node, with their probabilities.
    pub(crate) fn played(&self, process: &Process, node: Node) -> Vec<(usize, Rational)> {
        let Some(mixtures) = self.mixtures.get(&node) else {
            return vec![(self.policy[node as usize] as usize, Rational::ONE)];
        };
        process.matrix(node, self.objective.players_of(Side::MAXIMISER)).played(mixtures)
    }

    /// The same by their indices. These make a strategy that earns the value, which merely best actions need not: on a
    /// cycle they may put the end off for ever.
    pub fn choices(&self, process: &Process, node: Node) -> Vec<(usize, Rational)> {
        let first = process.skeleton.actions(node).start;
        self.played(process, node).into_iter().map(|(action, probability)| (action - first, probability)).collect()
    }

    /// Whether [`Solution::choices`] may be followed at every node. Otherwise it may only where best play can lead.
    pub fn plays_everywhere(&self) -> bool {
        !matches!(&self.values, Values::Exact(exact) if !exact.is_whole)
    }

    /// Whether two players are on one side.
    pub fn are_allies(&self, first: Player, second: Player) -> bool {
        self.objective.sides[first] == self.objective.sides[second]
    }
}

fn worth(side: Side, total: &Rational, offset: &Rational) -> Rational {
    if side.minimises { offset - total } else { offset + total }
}
