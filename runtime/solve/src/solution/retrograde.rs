//! Retrograde analysis of a component without chance, for any payoffs.
//!
//! Each open position holds its *option*: the best value that its mover can have by stepping to a solved position. Play
//! from an open position can only come to a held option, or go on for ever. Three rules then apply. A mover whose moves
//! are all solved takes her option. So does one whose option is her favourite of all that play can come to. One whose
//! option is her least favourite drops it, since playing on is no worse. In a zero-sum game some rule applies until
//! only endless play is left.

use ludex_game::{Limits, Player, PlayerSet, Result};
use rustc_hash::FxHashMap;

use super::payoffs::{PayoffId, PayoffTable};
use super::subgraph::{LocalIndex, Subgraph};
use crate::Ties;

/// A place in the list of the component's distinct values, where endless play's comes first.
type OutcomeId = u32;

/// The value of each member, or `None` if the rules do not decide them.
pub(super) fn solve(
    component: &Subgraph,
    exits: &[PayoffId],
    table: &PayoffTable,
    ties: Ties,
    limits: &Limits,
) -> Result<Option<Vec<PayoffId>>> {
    let mut outcomes = [exits, &[PayoffId::ZERO]].concat();
    outcomes.sort_unstable();
    outcomes.dedup();
    let movers: PlayerSet = component.members().filter_map(|member| component.mover(member)).collect();
    let mut orders: Vec<_> = table[PayoffId::ZERO].iter().map(|_| OutcomeOrder::default()).collect();
    for mover in movers.iter() {
        orders[mover] = OutcomeOrder::new(&outcomes, |left, right| ties.compare(mover, &table[left], &table[right]));
    }
    let open = |member| Member {
        unsolved: component.successors.of(member).len() as u32,
        option: None,
        status: Status::Waiting,
    };
    let members = component.members().map(open).collect();
    let mut analysis =
        RetrogradeAnalysis { component, orders, members, holders: vec![0; outcomes.len()], solved: Vec::new() };
    let outcome_of = |value: &PayoffId| outcomes.partition_point(|outcome| outcome < value) as OutcomeId;
    analysis.solved.extend((component.members().end..).zip(exits.iter().map(outcome_of)));
    loop {
        analysis.propagate(limits)?;
        if !movers.iter().any(|mover| analysis.take_favourite(mover) || analysis.drop_least_favourite(mover)) {
            break;
        }
    }
    let value = |member: &Member| {
        member
            .option
            .filter(|_| member.status == Status::Solved)
            .map_or(PayoffId::ZERO, |option| outcomes[option as usize])
    };
    Ok(analysis.holders[1..].iter().all(|holders| *holders == 0).then(|| analysis.members.iter().map(value).collect()))
}

/// One player's view of the outcomes.
#[derive(Default)]
struct OutcomeOrder {
    ranks: Vec<u32>,
    /// From worst to best, less those at either end that play can no longer come to.
    possible: std::collections::VecDeque<OutcomeId>,
    /// The player's positions that have held each outcome.
    holding: FxHashMap<OutcomeId, Vec<LocalIndex>>,
}

impl OutcomeOrder {
    fn new(outcomes: &[PayoffId], compare: impl Fn(PayoffId, PayoffId) -> std::cmp::Ordering) -> OutcomeOrder {
        let mut order: Vec<_> = (0..outcomes.len() as OutcomeId).collect();
        order.sort_by(|left, right| compare(outcomes[*left as usize], outcomes[*right as usize]));
        let mut ranks = vec![0; order.len()];
        (0..).zip(&order).for_each(|(rank, outcome)| ranks[*outcome as usize] = rank);
        OutcomeOrder { ranks, possible: order.into(), holding: FxHashMap::default() }
    }
}

struct Member {
    /// How many of its steps lead to open positions.
    unsolved: u32,
    option: Option<OutcomeId>,
    status: Status,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    /// There is no option, or it was dropped.
    Waiting,
    Holding,
    Solved,
}

struct RetrogradeAnalysis<'a> {
    component: &'a Subgraph,
    orders: Vec<OutcomeOrder>,
    members: Vec<Member>,
    /// How many members hold each outcome.
    holders: Vec<u32>,
    /// Solved nodes whose predecessors have yet to hear of it.
    solved: Vec<(LocalIndex, OutcomeId)>,
}

impl RetrogradeAnalysis<'_> {
    fn propagate(&mut self, limits: &Limits) -> Result<()> {
        while let Some((node, outcome)) = self.solved.pop() {
            limits.check()?;
            for &source in self.component.predecessors.of(node) {
                if let Some(mover) = self.component.mover(source)
                    && self.members[source as usize].status != Status::Solved
                {
                    self.offer(source, mover, outcome);
                }
            }
        }
        Ok(())
    }

    fn offer(&mut self, node: LocalIndex, mover: Player, outcome: OutcomeId) {
        let rank = |outcome: OutcomeId| self.orders[mover].ranks[outcome as usize];
        if self.members[node as usize].option.map(rank) < Some(rank(outcome)) {
            self.release(node, Status::Holding);
            self.members[node as usize].option = Some(outcome);
            self.holders[outcome as usize] += 1;
            self.orders[mover].holding.entry(outcome).or_default().push(node);
        }
        self.members[node as usize].unsolved -= 1;
        if self.members[node as usize].unsolved == 0 {
            self.release(node, Status::Solved);
        }
    }

    /// Stops counting a member as the holder of its option, and gives it a new status.
    fn release(&mut self, node: LocalIndex, status: Status) {
        let member = &mut self.members[node as usize];
        let was_holding = std::mem::replace(&mut member.status, status) == Status::Holding;
        if let Some(option) = member.option {
            self.holders[option as usize] -= u32::from(was_holding);
            if status == Status::Solved {
                self.solved.push((node, option));
            }
        }
    }

    fn take_favourite(&mut self, mover: Player) -> bool {
        let possible = &mut self.orders[mover].possible;
        while possible.pop_back_if(|outcome| *outcome != 0 && self.holders[*outcome as usize] == 0).is_some() {}
        possible.back().copied().is_some_and(|favourite| self.release_all(mover, favourite, Status::Solved))
    }

    fn drop_least_favourite(&mut self, mover: Player) -> bool {
        let possible = &mut self.orders[mover].possible;
        while possible.pop_front_if(|outcome| *outcome != 0 && self.holders[*outcome as usize] == 0).is_some() {}
        possible.front().copied().is_some_and(|least| self.release_all(mover, least, Status::Waiting))
    }

    /// Releases the mover's positions that hold an outcome. Returns whether there may have been any.
    fn release_all(&mut self, mover: Player, outcome: OutcomeId, status: Status) -> bool {
        let Some(nodes) = self.orders[mover].holding.remove(&outcome) else { return false };
        for node in nodes {
            let member = &self.members[node as usize];
            if member.status == Status::Holding && member.option == Some(outcome) {
                self.release(node, status);
            }
        }
        true
    }
}
