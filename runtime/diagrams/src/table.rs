//! A copy of a diagram as a plain list of nodes, on which its members are counted and picked.

use dashu_int::UBig;

use crate::{Assignment, Variable};

#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub level: u32,
    pub low: u32,
    pub high: u32,
}

/// Rows 0 and 1 stand for false and true, and each other row comes after the two that it points to. All but
/// [`Table::nodes`] are for sets of positions, which test no variable's next value.
pub struct Table {
    rows: Vec<Row>,
    root: usize,
}

impl Table {
    pub(crate) fn constant(truth: bool) -> Table {
        Table { rows: vec![Row { level: u32::MAX, low: 0, high: 0 }; 2], root: truth.into() }
    }

    /// Adds a row, which becomes the root.
    #[cfg(feature = "oxidd")]
    pub(crate) fn push(&mut self, row: Row) -> u32 {
        self.root = self.rows.len();
        self.rows.push(row);
        self.root as u32
    }

    pub fn nodes(&self) -> usize {
        self.rows.len() - 2
    }

    /// The variables that the set depends on, in order.
    pub fn support(&self) -> Vec<Variable> {
        let mut tested: Vec<_> = self.rows[2..].iter().map(|row| row.level / 2).collect();
        tested.sort_unstable();
        tested.dedup();
        tested
    }

    /// Works out a value for each row from those of its branches, which come with the variables that they skip.
    fn fold<T>(
        &self,
        variables: usize,
        ends: [T; 2],
        skip: impl Fn(&T, std::ops::Range<usize>) -> T,
        join: impl Fn(usize, T, T) -> T,
    ) -> T {
        let variable = |row: usize| variables.min(self.rows[row].level as usize / 2);
        let mut values = Vec::from(ends);
        for row in &self.rows[2..] {
            let own = row.level as usize / 2;
            let branch = |to: u32| skip(&values[to as usize], own + 1..variable(to as usize));
            values.push(join(own, branch(row.low), branch(row.high)));
        }
        skip(&values[self.root], 0..variable(self.root))
    }

    /// How many assignments to so many variables are members.
    pub fn count(&self, variables: usize) -> UBig {
        self.fold(variables, [UBig::ZERO, UBig::ONE], |count, free| count << free.len(), |_, low, high| low + high)
    }

    /// The least and the greatest total weight of the variables that are set in a member, if there is one.
    pub fn weight_range(&self, weights: &[u64]) -> Option<(u64, u64)> {
        let mut before = vec![0];
        weights.iter().for_each(|weight| before.push(before[before.len() - 1] + weight));
        let skip = |range: &Option<(u64, u64)>, free: std::ops::Range<usize>| {
            range.map(|(least, most)| (least, most + before[free.end] - before[free.start]))
        };
        self.fold(weights.len(), [None, Some((0, 0))], skip, |own, low, high| {
            let high = high.map(|(least, most)| (least + weights[own], most + weights[own]));
            low.into_iter().chain(high).reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)))
        })
    }

    /// The least member, where earlier variables of `priority` count for more and those not in it are free.
    pub fn first(&self, variables: usize, priority: &[Variable]) -> Option<Assignment> {
        let mut fixed = vec![None; variables];
        let mut member = self.member_with(&fixed)?;
        for variable in priority.iter().map(|variable| *variable as usize) {
            fixed[variable] = Some(false);
            if member[variable] {
                member = self.member_with(&fixed).unwrap_or(member);
                fixed[variable] = Some(member[variable]);
            }
        }
        Some(member)
    }

    /// A member that agrees with the values that are fixed.
    fn member_with(&self, fixed: &[Option<bool>]) -> Option<Assignment> {
        let way = |row: &Row, is_open: &[bool]| {
            let allows = |value: bool| fixed[row.level as usize / 2] != Some(!value);
            [(false, row.low), (true, row.high)].into_iter().find(|(value, to)| allows(*value) && is_open[*to as usize])
        };
        let mut is_open = vec![false, true];
        self.rows[2..].iter().for_each(|row| is_open.push(way(row, &is_open).is_some()));
        let mut member: Assignment = fixed.iter().map(|value| *value == Some(true)).collect();
        let mut at = self.root;
        while at > 1 {
            let (value, to) = way(&self.rows[at], &is_open)?;
            (member[self.rows[at].level as usize / 2], at) = (value, to as usize);
        }
        (at == 1).then_some(member)
    }

    /// Every member, in the order of the diagram.
    pub fn members(&self, variables: usize) -> impl Iterator<Item = Assignment> {
        let mut member = vec![false; variables];
        // A row, how many variables have values on the way to it, and the last of those values.
        let mut pending = vec![(self.root, 0, false)];
        std::iter::from_fn(move || {
            loop {
                let (at, assigned, value) = pending.pop()?;
                if assigned > 0 {
                    member[assigned - 1] = value;
                }
                let Row { level, low, high } = self.rows[at];
                let (low, high) = if level as usize / 2 == assigned { (low as usize, high as usize) } else { (at, at) };
                match at {
                    0 => {}
                    _ if assigned == variables => return Some(member.clone()),
                    _ => pending.extend([(high, assigned + 1, true), (low, assigned + 1, false)]),
                }
            }
        })
    }
}
