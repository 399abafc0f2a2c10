//! The pure equilibria of a Bayesian game, as a problem of constraints with a variable for each type.
//!
//! That a move is no worse than another is a sum over meetings, so it has an upper bound while other types are still
//! open. A move goes once a bound is below 0, and so does another type's move that would take it there. Two types of
//! one player also constrain each other, since neither may prefer the other's move. In an auction, that is what makes
//! bids rise with values.
//!
//! Bounds are floats with a margin, so no equilibrium is lost. Each one found is checked exactly.

use ludex_game::{Limits, Rational, Result};

use super::{Domains, Meeting, TypeForm, moves_at};
use crate::scalar::Scalar;

/// A type's margin, as a share of the most that it can gain or lose.
const MARGIN: f64 = 1.0 / (1u64 << 40) as f64;

/// The most rounds spent on showing that two types' moves exclude each other.
const MAX_CUTS: usize = 8;

struct TypeConstraints {
    /// Their rivals are variables, of which several types share one if they must play alike.
    meetings: Vec<Meeting<f64>>,
    moves: usize,
    /// Whether sums of its gains are whole numbers that floats hold exactly, before they were scaled by a power of 2.
    is_exact: bool,
    /// The variables whose constraints depend on this one, and those that meet the same rivals.
    dependants: Vec<usize>,
    siblings: Vec<usize>,
}

struct ConstraintSearch<'a> {
    form: &'a TypeForm<'a>,
    /// For each action, the variable that decides it and the value that stands for it.
    variables: &'a [(usize, usize)],
    types: Vec<TypeConstraints>,
    /// How often each type's constraints have failed. The search turns first to those that fail most.
    failures: Vec<f64>,
    work: u64,
    limits: &'a Limits,
}

/// Visits each pure equilibrium as a branch for each set, until `visit` returns false or the work, in additions, runs
/// out. Returns whether there can be no other. `original` maps each action to the one that it must be played with.
pub fn for_each_pure_equilibrium(
    form: &TypeForm,
    original: impl Fn(usize) -> usize,
    most_work: u64,
    limits: &Limits,
    mut visit: impl FnMut(&[usize]) -> Result<bool>,
) -> Result<bool> {
    let sets = form.tree.sets();
    let owners = sets.iter().enumerate().flat_map(|(set, own)| (0..own.actions.len()).map(move |branch| (set, branch)));
    let owners: Vec<_> = owners.collect();
    let variables: Vec<_> = (0..owners.len()).map(|action| owners[original(action)]).collect();
    let mut search = ConstraintSearch::new(form, &variables, limits);
    let free: Vec<_> = (0..sets.len()).filter(|&set| search.variable(set) == set).collect();
    let task = limits.begin("listing pure equilibria", "branches", None);
    let mut pending = vec![(form.all_moves(), free.clone())];
    while let Some((mut domains, changed)) = pending.pop() {
        task.advance(1);
        if search.work > most_work {
            return Ok(false);
        }
        if !search.propagate(&mut domains, changed)? {
            continue;
        }
        let urgency = |set: &usize| search.failures[*set] / domains[*set].len() as f64;
        let open = free.iter().copied().filter(|&set| domains[set].len() > 1);
        if let Some(set) = open.max_by(|one, other| urgency(one).total_cmp(&urgency(other))) {
            let mut rest = domains.clone();
            domains[set] = vec![rest[set].remove(0)];
            let changed = [&search.types[set].dependants[..], &[set]].concat();
            pending.extend([(rest, changed.clone()), (domains, changed)]);
        } else if let Some(branches) = search.confirmed(&domains, &free)
            && !visit(&branches)?
        {
            return Ok(false);
        }
    }
    Ok(true)
}

impl<'a> ConstraintSearch<'a> {
    fn new(form: &'a TypeForm, variables: &'a [(usize, usize)], limits: &'a Limits) -> ConstraintSearch<'a> {
        let sets = form.tree.sets();
        let failures = vec![1.0; sets.len()];
        let mut search = ConstraintSearch { form, variables, types: Vec::new(), failures, work: 0, limits };
        search.types = (0..sets.len()).map(|set| search.constraints(set)).collect();
        let free: Vec<_> = (0..sets.len()).filter(|&set| search.variable(set) == set).collect();
        let rivals = |set: usize| form.meetings[set].iter().map(|meeting| &meeting.rivals);
        for &set in &free {
            let mut met: Vec<_> = search.types[set].meetings.iter().flat_map(|own| own.rivals.clone()).collect();
            met.sort_unstable();
            met.dedup();
            met.into_iter().for_each(|rival| search.types[rival].dependants.push(set));
            let is_sibling = |&other: &usize| other != set && sets[other].player == sets[set].player;
            let siblings = free.iter().copied().filter(is_sibling).filter(|&other| rivals(other).eq(rivals(set)));
            search.types[set].siblings = siblings.collect();
        }
        search
    }

    fn variable(&self, set: usize) -> usize {
        self.variables[self.form.tree.sets()[set].actions.start].0
    }

    fn constraints(&self, set: usize) -> TypeConstraints {
        let tree = self.form.tree;
        let moves = moves_at(tree, set);
        let exact = if self.variable(set) == set { &self.form.meetings[set][..] } else { &[] };
        let largest = |meeting: &Meeting<Rational>| {
            let [least, most] = [meeting.gains.iter().min(), meeting.gains.iter().max()].map(Option::<&_>::cloned);
            most.unwrap_or_default().max(-least.unwrap_or_default())
        };
        let total = exact.iter().fold(Rational::ONE, |total, meeting| total + largest(meeting));
        let scale = Rational::from(2).pow(dashu_base::BitTest::bit_len(total.numerator()) as isize);
        let meetings = exact.iter().map(|meeting| {
            let mut gains = vec![0.0; meeting.gains.len()];
            for (cell, row) in meeting.gains.chunks(moves).enumerate() {
                let renumbered = meeting.rivals.iter().enumerate().fold(0, |renumbered, (place, &rival)| {
                    let action = tree.sets()[rival].actions.start + meeting.move_in(cell, place);
                    renumbered * meeting.sizes[place] + self.variables[action].1
                });
                gains[renumbered * moves..]
                    .iter_mut()
                    .zip(row)
                    .for_each(|(own, gain)| *own = f64::of(&(gain / &scale)));
            }
            let rivals = meeting.rivals.iter().map(|&rival| self.variable(rival)).collect();
            Meeting { rivals, sizes: meeting.sizes.clone(), gains }
        });
        let is_exact = f64::of(&scale) * MARGIN < 0.5;
        TypeConstraints { meetings: meetings.collect(), moves, is_exact, dependants: Vec::new(), siblings: Vec::new() }
    }

    /// Removes moves until nothing more follows. Returns false if a type is left with none.
    fn propagate(&mut self, domains: &mut Domains, changed: Vec<usize>) -> Result<bool> {
        let mut is_due = vec![false; domains.len()];
        changed.into_iter().for_each(|set| is_due[set] = true);
        // A type with few moves left is the quickest to revise, and says the most.
        while let Some(set) = (0..domains.len()).filter(|&set| is_due[set]).min_by_key(|&set| domains[set].len()) {
            self.limits.check()?;
            is_due[set] = false;
            let before: Vec<_> = domains.iter().map(Vec::len).collect();
            self.revise(set, domains);
            for other in (0..domains.len()).filter(|&other| domains[other].len() < before[other]) {
                if domains[other].is_empty() {
                    self.failures[set] += 1.0;
                    return Ok(false);
                }
                is_due[other] |= other != set;
                self.types[other].dependants.iter().for_each(|&dependant| is_due[dependant] = true);
            }
        }
        Ok(true)
    }

    fn revise(&mut self, set: usize, domains: &mut Domains) {
        let TypeConstraints { meetings, moves, siblings, .. } = &self.types[set];
        let moves = *moves;
        let cells: Vec<_> = meetings.iter().map(|meeting| meeting.cells(domains)).collect();
        let size: usize = cells.iter().map(|cells| cells.len() + 8).sum();
        self.work += (2 * size * domains[set].len() * moves + domains.len()) as u64;
        let mut is_possible: Vec<_> = cells.iter().map(|cells| vec![false; cells.len()]).collect();
        // For each meeting, the most by which a move leads each other move there.
        let mut leads = vec![0.0; meetings.len() * moves];
        let mut bounds = vec![0.0; moves];
        domains[set].retain(|&own| {
            leads.fill(f64::NEG_INFINITY);
            bounds.fill(MARGIN);
            for ((meeting, cells), leads) in meetings.iter().zip(&cells).zip(leads.chunks_exact_mut(moves)) {
                for gains in cells.iter().map(|&cell| meeting.row(cell, moves)) {
                    let gain = gains[own];
                    let raise = |lead: f64, other: f64| if gain - other > lead { gain - other } else { lead };
                    leads.iter_mut().zip(gains).for_each(|(lead, other)| *lead = raise(*lead, *other));
                }
                bounds.iter_mut().zip(leads).for_each(|(bound, lead)| *bound += *lead);
            }
            if bounds.iter().any(|&bound| bound < 0.0) {
                return false;
            }
            for (place, leads) in leads.chunks_exact(moves).enumerate() {
                for (&cell, is_possible) in cells[place].iter().zip(&mut is_possible[place]).filter(|own| !*own.1) {
                    let gains = meetings[place].row(cell, moves);
                    let mut others = bounds.iter().zip(leads).zip(gains);
                    *is_possible = others.all(|((bound, lead), other)| bound - lead + gains[own] - other >= 0.0);
                }
            }
            true
        });
        for ((meeting, cells), is_possible) in meetings.iter().zip(&cells).zip(&is_possible) {
            for (place, &rival) in meeting.rivals.iter().enumerate().filter(|_| is_possible.contains(&false)) {
                let mut is_kept = vec![false; meeting.sizes[place]];
                let possible = cells.iter().zip(is_possible).filter(|(_, is_possible)| **is_possible);
                possible.for_each(|(&cell, _)| is_kept[meeting.move_in(cell, place)] = true);
                domains[rival].retain(|&own| is_kept[own]);
            }
        }
        if let [own] = domains[set][..] {
            for &sibling in siblings {
                self.work += (4 * size * domains[sibling].len()) as u64;
                domains[sibling].retain(|&theirs| !self.exclude_each_other([(set, own), (sibling, theirs)], &cells));
            }
        }
    }

    /// Whether, however the rivals play, one of two types would rather make the move of the other. It seeks weights for
    /// the two types' leads whose sum is always negative, by cutting planes.
    fn exclude_each_other(&self, choices: [(usize, usize); 2], cells: &[Vec<usize>]) -> bool {
        let tree = self.form.tree;
        let offered = |set: usize| &tree.actions()[tree.sets()[set].actions.clone()];
        let imitation = |(set, own): (usize, usize), (other, theirs): (usize, usize)| {
            let copied = offered(set).iter().position(|&made| made == offered(other)[theirs])?;
            (copied != own).then_some((&self.types[set], own, copied))
        };
        let (Some(first), Some(second)) = (imitation(choices[0], choices[1]), imitation(choices[1], choices[0])) else {
            return false;
        };
        // The two leads at the profile that is best for their weighted sum.
        let best = |weight: f64| {
            let mut totals = [0.0; 2];
            for (place, cells) in cells.iter().enumerate() {
                let mut best = (f64::NEG_INFINITY, [0.0; 2]);
                for &cell in cells {
                    let leads = [first, second].map(|(of, own, copied)| {
                        let gains = of.meetings[place].row(cell, of.moves);
                        gains[own] - gains[copied]
                    });
                    let score = weight * leads[0] + (1.0 - weight) * leads[1];
                    if score > best.0 {
                        best = (score, leads);
                    }
                }
                totals = [totals[0] + best.1[0], totals[1] + best.1[1]];
            }
            totals
        };
        let (mut for_first, mut for_second) = (best(1.0), best(0.0));
        for _ in 0..MAX_CUTS {
            if for_first[1] >= -MARGIN || for_second[0] >= -MARGIN {
                break;
            }
            let gaps = [for_first[0] - for_second[0], for_second[1] - for_first[1]];
            let weight = (gaps[1] / (gaps[0] + gaps[1])).clamp(0.0, 1.0);
            let score = |leads: [f64; 2]| weight * leads[0] + (1.0 - weight) * leads[1];
            if weight.is_nan() || score(for_first) >= -MARGIN {
                break;
            }
            let next = best(weight);
            if score(next) < -MARGIN {
                return true;
            }
            *if next[0] > next[1] { &mut for_first } else { &mut for_second } = next;
        }
        false
    }

    /// The branch at each set when every variable has one value, if that is an equilibrium.
    fn confirmed(&self, domains: &Domains, free: &[usize]) -> Option<Vec<usize>> {
        let branches = self.form.tree.sets().iter().map(|set| {
            self.variables[set.actions.clone()].iter().position(|&(variable, value)| domains[variable] == [value])
        });
        let branches: Vec<_> = branches.collect::<Option<_>>()?;
        let profile: Domains = branches.iter().map(|&branch| vec![branch]).collect();
        let is_best = |&set: &usize| {
            let gains = self.form.gains_against(set, &profile);
            gains.iter().all(|gain| *gain <= gains[branches[set]])
        };
        free.iter().filter(|&&set| !self.types[set].is_exact).all(is_best).then_some(branches)
    }
}
