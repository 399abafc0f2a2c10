//! What each player of a process wants, and so who plays together and who against whom.

use std::cmp::Ordering;

use ludex_game::{Player, PlayerSet, Rational};

use crate::process::Process;
use crate::skeleton::Node;

/// The total of a column of rewards, or its negative. Players who maximise the same are one side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Side {
    /// A place in [`Objective::columns`].
    pub column: usize,
    pub minimises: bool,
}

impl Side {
    /// Of an objective with one column. It picks the rows of a matrix.
    pub const MAXIMISER: Side = Side { column: 0, minimises: false };

    /// Turns a comparison of totals into the side's preference.
    pub fn view(self, ordering: Ordering) -> Ordering {
        if self.minimises { ordering.reverse() } else { ordering }
    }

    pub fn opponent(self) -> Side {
        Side { minimises: !self.minimises, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Objective {
    /// The columns of rewards that are totalled. The others follow from them.
    pub(crate) columns: Vec<usize>,
    /// The values that are reported, each as what a side maximises plus a constant.
    pub(crate) values: Vec<(Side, Rational)>,
    /// For each player.
    pub(crate) sides: Vec<Side>,
    pub(crate) on_tie: Ordering,
}

impl Objective {
    /// Each player maximises their own column. Of two lists of payoffs that pay her the same, a player takes the one
    /// that compares with the other as `on_tie` says, and under `Equal` the first.
    pub fn of_players(process: &Process, on_tie: Ordering) -> Objective {
        let mut objective = Objective { columns: Vec::new(), values: Vec::new(), sides: Vec::new(), on_tie };
        for player in 0..process.columns() {
            let follows = |(column, earlier): (usize, &usize)| {
                let is_equal = process.rewards.iter().all(|it| it.expected[player] == it.expected[*earlier]);
                let offset = if is_equal { Rational::ZERO } else { constant_sum(process, [player, *earlier])? };
                Some((Side { column, minimises: !is_equal }, offset))
            };
            let value = objective.columns.iter().enumerate().find_map(follows).unwrap_or_else(|| {
                objective.columns.push(player);
                (Side { column: objective.columns.len() - 1, minimises: false }, Rational::ZERO)
            });
            objective.sides.push(value.0);
            objective.values.push(value);
        }
        objective
    }

    /// One column is totalled, which `maximisers` want high and the other players low.
    pub fn of_column(column: usize, players: usize, maximisers: PlayerSet) -> Objective {
        let side = |player| Side { column: 0, minimises: !maximisers.contains(player) };
        Objective {
            columns: vec![column],
            values: vec![(Side::MAXIMISER, Rational::ZERO)],
            sides: (0..players).map(side).collect(),
            on_tie: Ordering::Equal,
        }
    }

    /// Whether there are at most two sides, and what one gains the other loses.
    pub fn is_opposed(&self) -> bool {
        self.columns.len() == 1
    }

    pub(crate) fn players_of(&self, side: Side) -> PlayerSet {
        (0..self.sides.len()).filter(|player| self.sides[*player] == side).collect()
    }

    /// The movers of a node who have more than one move.
    fn choosers<'a>(&self, process: &'a Process, node: Node) -> impl Iterator<Item = Player> + use<'a> {
        let movers = process.movers[node as usize];
        let shape = (movers.len() > 1).then(|| process.shapes.get(&node)).flatten();
        let has_choice = move |place: usize| shape.map_or(process.choices(node), |shape| shape[place]) > 1;
        movers.iter().enumerate().filter(move |(place, _)| has_choice(*place)).map(|(_, mover)| mover)
    }

    /// Who picks the action at a node, if there is a choice. Where the node is contested, it is one of the sides.
    #[inline]
    pub(crate) fn side_at(&self, process: &Process, node: Node) -> Option<Side> {
        self.choosers(process, node).next().map(|player| self.sides[player])
    }

    /// Whether different sides choose at once.
    pub(crate) fn is_contested(&self, process: &Process, node: Node) -> bool {
        let first = self.side_at(process, node);
        self.choosers(process, node).any(|player| Some(self.sides[player]) != first)
    }

    /// Whether a side prefers one list of totals to another, given how they compare in each column.
    pub(crate) fn compare(&self, side: Side, in_column: impl Fn(usize) -> Ordering) -> Ordering {
        side.view(in_column(side.column)).then_with(|| {
            if self.on_tie.is_eq() || self.is_opposed() {
                return Ordering::Equal;
            }
            let mut payoffs = self.values.iter().map(|(own, _)| own.view(in_column(own.column)));
            let first_difference = payoffs.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal);
            if self.on_tie.is_gt() { first_difference } else { first_difference.reverse() }
        })
    }
}

/// What the totals of two columns add up to from any node however the game is played, if the actions show that.
fn constant_sum(process: &Process, columns: [usize; 2]) -> Option<Rational> {
    let sum = sum_per_stop(process, columns)?;
    // An endless play pays both 0.
    (sum.is_zero() || !process.skeleton.has_end_component()).then_some(sum)
}

/// The number `c`, if there is one, such that two columns of each action's reward add up to `c` times its stop. Then
/// their totals add up to `c` in every play that ends or is discounted.
pub(crate) fn sum_per_stop(process: &Process, [first, second]: [usize; 2]) -> Option<Rational> {
    let sums: Vec<_> = process.rewards.iter().map(|it| &it.expected[first] + &it.expected[second]).collect();
    if sums.iter().all(Rational::is_zero) {
        return Some(Rational::ZERO);
    }
    let sum_of = |action: usize| &sums[process.paid[action] as usize];
    let actions = 0..process.paid.len();
    let open = actions.clone().find(|action| !process.skeleton.is_closed(*action))?;
    let sum = sum_of(open) / process.stop(open);
    actions.into_iter().all(|action| *sum_of(action) == &sum * process.stop(action)).then_some(sum)
}
