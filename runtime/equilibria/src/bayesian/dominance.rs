//! Iterated removal of the moves that are dominated for a type, which is *interim* dominance.
//!
//! The other types have too many profiles to list. So a dominating move or mixture is sought against a few of them, and
//! a search then either confirms it or finds a profile that refutes it, which joins the few.

use std::collections::BTreeMap;

use ludex_game::{Limits, Rational, Result};

use super::{Domains, Meeting, TypeForm, moves_at};
use crate::dominance::{Dominance, dominating};
use crate::linear::Sparse;
use crate::scalar::{Scalar, ratio, sum};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeRemoval {
    /// Counted from 1.
    pub round: usize,
    pub set: usize,
    pub branch: usize,
    /// The branches that dominate it, with their probabilities.
    pub by: Vec<(usize, Rational)>,
}

#[derive(Clone, Debug)]
pub struct UndominatedMoves {
    /// The branches that are left at each information set.
    pub survivors: Vec<Vec<usize>>,
    pub removals: Vec<TypeRemoval>,
}

/// Each round removes, for all types at once, every move that is dominated among those left.
pub fn undominated_by_type(form: &TypeForm, dominance: Dominance, limits: &Limits) -> Result<UndominatedMoves> {
    let task = limits.begin("removing dominated moves", "types", None);
    let mut survivors = form.all_moves();
    let mut removals: Vec<TypeRemoval> = Vec::new();
    for round in 1.. {
        let before = removals.len();
        for (set, left) in survivors.iter().enumerate().filter(|(_, left)| left.len() > 1) {
            // Whatever dominates, even weakly, does better against uniform play.
            let mut columns = vec![against_uniform_play(form, set, &survivors)];
            for (place, &branch) in left.iter().enumerate() {
                loop {
                    let rows: Vec<_> =
                        left.iter().map(|&own| columns.iter().map(|gains| &gains[own]).collect()).collect();
                    let Some(by) = dominating(&rows, place, dominance, limits)? else { break };
                    let by: Vec<_> = by.into_iter().map(|(place, share)| (left[place], share)).collect();
                    match Refutation::of(form, set, branch, &by, dominance, limits).search(survivors.clone())? {
                        Some(profile) => columns.push(form.gains_against(set, &profile)),
                        None => break removals.push(TypeRemoval { round, set, branch, by }),
                    }
                }
            }
            task.advance(1);
        }
        if removals.len() == before {
            break;
        }
        removals[before..].iter().for_each(|removal| survivors[removal.set].retain(|&left| left != removal.branch));
    }
    Ok(UndominatedMoves { survivors, removals })
}

fn against_uniform_play(form: &TypeForm, set: usize, domains: &Domains) -> Vec<Rational> {
    let moves = moves_at(form.tree, set);
    let mut means = vec![Rational::ZERO; moves];
    for meeting in &form.meetings[set] {
        let cells = meeting.cells(domains);
        for &own in &domains[set] {
            means[own] += sum(cells.iter().map(|&cell| &meeting.row(cell, moves)[own])) * ratio(1, cells.len());
        }
    }
    means
}

/// The search for a profile of the other types, against which a mixture fails to dominate a move.
struct Refutation<'a> {
    /// Each meeting, with how much more the mixture gains in each cell, on some scale.
    leads: Vec<(&'a Meeting<Rational>, Vec<Rational>)>,
    is_weak: bool,
    limits: &'a Limits,
}

impl<'a> Refutation<'a> {
    fn of(
        form: &'a TypeForm,
        set: usize,
        branch: usize,
        mixture: &Sparse<Rational>,
        dominance: Dominance,
        limits: &'a Limits,
    ) -> Refutation<'a> {
        let lead = |gains: &[Rational]| {
            mixture.iter().fold(-&gains[branch], |lead, (own, share)| lead + gains[*own].times(share))
        };
        let leads = |meeting: &Meeting<Rational>| meeting.gains.chunks(moves_at(form.tree, set)).map(lead).collect();
        let leads = form.meetings[set].iter().map(|meeting| (meeting, leads(meeting))).collect();
        Refutation { leads, is_weak: dominance.weak, limits }
    }

    fn refutes(&self, lead: &Rational) -> bool {
        if self.is_weak { lead.falls_short(0.0) } else { !lead.exceeds(0.0) }
    }

    /// The least lead that there could be, if a type could choose anew in each meeting.
    fn bound(&self, domains: &Domains) -> Rational {
        sum(self
            .leads
            .iter()
            .filter_map(|(meeting, leads)| meeting.cells(domains).iter().map(|&own| &leads[own]).min()))
    }

    /// Fixes types until no meeting has two that are open. The profile is the first move left to each type.
    fn search(&self, start: Domains) -> Result<Option<Domains>> {
        let mut pending = vec![start];
        while let Some(mut domains) = pending.pop() {
            self.limits.check()?;
            let entangled = self.leads.iter().find_map(|(meeting, _)| {
                let mut open = meeting.rivals.iter().copied().filter(|&rival| domains[rival].len() > 1);
                open.next().filter(|_| open.next().is_some())
            });
            let Some(rival) = entangled else {
                self.settle(&mut domains);
                if self.refutes(&self.bound(&domains)) {
                    return Ok(Some(domains));
                }
                continue;
            };
            let narrowed = std::mem::take(&mut domains[rival]).into_iter().map(|own| {
                domains[rival] = vec![own];
                (self.bound(&domains), domains.clone())
            });
            let mut hopeful: Vec<_> = narrowed.filter(|(bound, _)| self.refutes(bound)).collect();
            hopeful.sort_by(|one, other| other.0.cmp(&one.0));
            pending.extend(hopeful.into_iter().map(|(_, domains)| domains));
        }
        Ok(None)
    }

    /// Gives each open type the move that leaves the least lead. No meeting has two of them.
    fn settle(&self, domains: &mut Domains) {
        let mut totals = BTreeMap::<usize, Vec<Rational>>::new();
        for (meeting, leads) in &self.leads {
            if let Some(&open) = meeting.rivals.iter().find(|&&rival| domains[rival].len() > 1) {
                let own = totals.entry(open).or_insert_with(|| vec![Rational::ZERO; domains[open].len()]);
                own.iter_mut().zip(meeting.cells(domains)).for_each(|(total, cell)| *total += &leads[cell]);
            }
        }
        for (open, totals) in totals {
            let worst = totals.iter().zip(&domains[open]).min().map(|(_, own)| *own);
            domains[open] = Vec::from_iter(worst);
        }
    }
}
