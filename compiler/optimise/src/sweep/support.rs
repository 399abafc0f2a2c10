//! Finds the cells on which the `require`s of a game rest, once for all the moves of a position.
//!
//! Suppose that a condition such as `not in_check(mover)` holds before the move. Its planes are built from *tests* of
//! single cells, and going backwards through them gives, for each test, lanes in which it is false and must stay so. A
//! false `and` needs only one of its operands. So in chess what is left is that no king arrives anywhere, and that one
//! blocker stays between the king and each slider in line with it. A move that keeps all this keeps the condition.

use ludex_ir::{Expr, Fragment, Procedure, Rules, Statement, StatementKind, VariableId, free_locals};
use rustc_hash::FxHashSet;

use super::graph::{Literal, PlaneGraph, PlaneOperation, Scalar};
use super::moves::{any_mover, board_of};
use super::planes::Plane;
use super::{MAX_COST, Sweep, Sweeper, Swept};

/// The most words in all the planes of a support.
pub const MAX_SUPPORT_WORDS: usize = 24;

/// The reasons why a game's requirements hold in a position. Its only input is the mover.
pub struct Support {
    /// The first plane is full if the conditions hold, and otherwise empty. The others belong to the tests.
    pub sweep: Sweep,
    /// The addresses of the conditions.
    conditions: Vec<usize>,
    pub(super) tests: Vec<CellTest>,
    /// The variables that the conditions read as planes, and those that they read in any other way.
    pub(super) boards: Vec<VariableId>,
    pub(super) fields: Vec<VariableId>,
}

/// A literal whose value in a lane depends only on that lane's cell, and which a move must not make true.
pub(super) struct CellTest {
    pub literal: Literal,
    /// The plane with the lanes in which that matters. Without one, it matters everywhere.
    pub plane: Option<usize>,
}

/// Each condition that a procedure may require, with the procedure in which it stands.
pub(super) fn requirements(body: &Procedure) -> Vec<(&Procedure, &Expr)> {
    let (mut pending, mut entered, mut found) = (vec![body], FxHashSet::default(), Vec::new());
    while let Some(procedure) = pending.pop() {
        for node in Fragment::descendants(Fragment::block(&procedure.body)) {
            match node {
                Fragment::Statement(Statement { kind: StatementKind::Require(condition), .. }) => {
                    found.push((procedure, condition));
                }
                Fragment::Statement(Statement { kind: StatementKind::Run(callee, _), .. })
                    if entered.insert(callee.identity()) =>
                {
                    pending.push(callee.function());
                }
                _ => {}
            }
        }
    }
    found
}

impl Support {
    /// The support of those conditions of the players' moves that read only the state and `mover`, if there are any.
    pub fn new(rules: &Rules) -> Option<Support> {
        let requiring = || rules.moves.iter().filter(|rule| rule.requires && !rule.chance);
        let (board, _) = requiring().find_map(|rule| board_of(rules, rule))?;
        let mut sweeper = Sweeper::new(rules, &board, &any_mover(rules), &[]);
        sweeper.allow_work(2);
        let (mut truths, mut conditions) = (Vec::new(), Vec::new());
        for (procedure, condition) in requiring().flat_map(|rule| requirements(&rule.body)) {
            if free_locals([condition]).is_empty()
                && let Ok(truth) = sweeper.holds_without_fault(procedure, condition)
            {
                truths.extend((!truths.contains(&truth)).then_some(truth));
                conditions.push(address_of(condition));
            }
        }
        let holds = truths.into_iter().reduce(|all, truth| sweeper.graph.and(all, truth))?;
        let holds = sweeper.graph.exact(holds);
        let [boards, fields] = variables_read(rules, &sweeper.graph, holds);
        let mut planes = vec![holds];
        let mut tests = Vec::new();
        for (literal, lanes) in Justification::of(&mut sweeper.graph, holds) {
            let lanes = lanes.filter(|_| (planes.len() + 1) * board.words() <= MAX_SUPPORT_WORDS);
            tests.push(CellTest { literal, plane: lanes.map(|_| planes.len()) });
            planes.extend(lanes);
        }
        sweeper.check_cost(&planes, 2 * MAX_COST).ok()?;
        Some(Support { sweep: sweeper.finish(planes), conditions, tests, boards, fields })
    }

    pub(super) fn covers(&self, condition: &Expr) -> bool {
        self.conditions.contains(&address_of(condition))
    }
}

fn address_of(condition: &Expr) -> usize {
    std::ptr::from_ref(condition).addr()
}

impl Sweeper<'_> {
    fn holds_without_fault(&mut self, procedure: &Procedure, condition: &Expr) -> Swept<Plane> {
        let (truth, fault) =
            self.isolated(|sweeper| sweeper.enter(procedure, Vec::new(), |sweeper, _| sweeper.truth(condition)))?;
        let fails = self.graph.any(fault);
        let holds = self.graph.and(truth, self.graph.not(fails));
        if self.graph.is_uniform(&holds) { Ok(holds) } else { self.unsupported() }
    }
}

/// The variables that a literal reads as planes, and those that it reads as fields.
fn variables_read(rules: &Rules, graph: &PlaneGraph, root: Literal) -> [Vec<VariableId>; 2] {
    use PlaneOperation as P;
    let mut addresses = [Vec::new(), Vec::new()];
    for node in graph.needed([root]) {
        match graph.operation(node) {
            P::State(address) => addresses[0].push(*address),
            P::Within(Scalar::Field { address, .. }, ..) | P::Lookup(Scalar::Field { address, .. }, _) => {
                addresses[1].push(*address);
            }
            _ => {}
        }
    }
    addresses.map(|addresses| {
        let is_read = |variable: &VariableId| {
            let scalars = rules.layout.slot(*variable).scalars();
            scalars.iter().filter(|(bits, _)| bits.width > 0 && bits.lanes > 0).any(|(bits, _)| {
                let own = bits.offset..=bits.address(bits.lanes - 1, bits.width - 1);
                addresses.iter().any(|address| own.contains(address))
            })
        };
        (0..rules.variables.len()).map(VariableId).filter(is_read).collect()
    })
}

#[derive(Clone, Copy, Default)]
struct NodeFacts {
    reads_board: bool,
    /// Its value in a lane depends on no other lane.
    is_local: bool,
    /// A guess at its value on a board without pieces.
    when_empty: bool,
}

/// The backward pass.
struct Justification<'g> {
    graph: &'g mut PlaneGraph,
    facts: Vec<NodeFacts>,
    /// For each node, the lanes in which it must stay false, and those in which its complement must.
    kept: Vec<[Option<Literal>; 2]>,
}

impl Justification<'_> {
    /// The tests that keep a plane true where it is, each with the lanes in which it must stay false. Those lanes are
    /// left out for a test that looks for some kind of piece, as few moves bring that kind anywhere.
    fn of(graph: &mut PlaneGraph, root: Literal) -> Vec<(Literal, Option<Literal>)> {
        let nodes = graph.needed([root]);
        let size = root.node + 1;
        let mut pass = Justification { graph, facts: vec![NodeFacts::default(); size], kept: vec![[None; 2]; size] };
        nodes.iter().for_each(|node| pass.facts[*node] = pass.facts_of(*node));
        pass.keep_false(!root, root);
        let mut tests = Vec::new();
        for node in nodes.into_iter().rev() {
            let is_kept_both_ways = pass.kept[node].iter().all(Option::is_some);
            for (lanes, is_negated) in pass.kept[node].into_iter().zip([false, true]) {
                let (literal, Some(lanes)) = (Literal { node, is_negated }, lanes) else { continue };
                if pass.facts[node].is_local {
                    tests.push((literal, (is_kept_both_ways || pass.when_empty(literal)).then_some(lanes)));
                } else {
                    pass.pass_back(literal, lanes);
                }
            }
        }
        tests
    }

    fn facts_of(&self, node: usize) -> NodeFacts {
        use PlaneOperation as P;
        let operation = self.graph.operation(node);
        let operands = operation.operands();
        NodeFacts {
            reads_board: matches!(operation, P::State(_)) || operands.iter().any(|it| self.facts[*it].reads_board),
            is_local: operands.is_empty()
                || (matches!(operation, P::And(..) | P::Xor(..)) && operands.iter().all(|it| self.facts[*it].is_local)),
            when_empty: match operation {
                P::Constant(_) | P::Lookup(..) => true,
                P::And(a, b) => self.when_empty(*a) && self.when_empty(*b),
                P::Xor(a, b) => self.facts[*a].when_empty != self.facts[*b].when_empty,
                P::Shift(a, _) => self.facts[*a].when_empty,
                P::Any(a) => self.when_empty(*a),
                _ => false,
            },
        }
    }

    fn when_empty(&self, literal: Literal) -> bool {
        self.facts[literal.node].when_empty != literal.is_negated
    }

    fn keep_false(&mut self, literal: Literal, lanes: Literal) {
        if self.facts[literal.node].reads_board {
            let kept = &mut self.kept[literal.node][usize::from(literal.is_negated)];
            *kept = Some(kept.map_or(lanes, |earlier| !self.graph.both(!earlier, !lanes)));
        }
    }

    /// Keeps a literal false in those of these lanes in which it is.
    fn keep_where_false(&mut self, literal: Literal, lanes: Literal) {
        let lanes = self.graph.both(lanes, !literal);
        self.keep_false(literal, lanes);
    }

    /// Keeps a literal false in some lanes by keeping its operands as they are, in as few lanes as possible.
    fn pass_back(&mut self, literal: Literal, lanes: Literal) {
        use PlaneOperation as P;
        let all = self.graph.literal(P::Constant(self.graph.all));
        match self.graph.operation(literal.node).clone() {
            P::And(a, b) if literal.is_negated => [a, b].into_iter().for_each(|it| self.keep_false(!it, lanes)),
            P::And(a, b) => {
                // The operand that is least likely to turn true is relied on wherever it is false.
                let risk = |it: &Literal| {
                    let facts = self.facts[it.node];
                    (facts.reads_board, self.when_empty(*it), !facts.is_local)
                };
                let (safer, other) = if risk(&a) <= risk(&b) { (a, b) } else { (b, a) };
                self.keep_where_false(safer, lanes);
                let rest = self.graph.both(lanes, safer);
                self.keep_false(other, rest);
            }
            P::Shift(node, distance) => {
                let sources = self.graph.literal(P::Shift(lanes.node, -distance)).node;
                self.keep_false(Literal { node, ..literal }, Literal { node: sources, ..lanes });
            }
            P::Any(plane) => {
                let matters = self.graph.literal(P::Any(lanes));
                let lanes = self.graph.both(all, matters);
                self.keep_where_false(if literal.is_negated { !plane } else { plane }, lanes);
            }
            operation => {
                let lanes = if let P::Xor(..) = operation { lanes } else { all };
                for node in operation.operands() {
                    for is_negated in [false, true] {
                        self.keep_where_false(Literal { node, is_negated }, lanes);
                    }
                }
            }
        }
    }
}
