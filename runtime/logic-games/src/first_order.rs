//! Reads a first-order formula off spoiler's strategy in the comparison game.
//!
//! Each pick is a quantifier. A pebble that is lifted gives its variable back, so there are no more variables than pebbles.

use ludex_game::Result;
use ludex_game::formula::Vertex;
use rustc_hash::FxHashMap;

use crate::arena::LogicArena;
use crate::comparison::{ComparisonGame, ComparisonMove, Matching, Mismatch};
use crate::extension::{WorldPair, paired};
use crate::reachability::{ReachabilitySolver, Traversal};
use crate::separation::{MAX_DEPTH, SeparatingFormula};
use crate::structure::SPOILER;

/// The pairs that stand, oldest first, each with the number of its variable.
type Assignment = Vec<(WorldPair, usize)>;

/// The formula of a position that spoiler wins, unless it is too large. Its free variables stand for `pairs`, in order.
pub(crate) fn separating_sentence(
    arena: &LogicArena<ComparisonGame>,
    from: Vertex,
    pairs: &[WorldPair],
) -> Result<Option<SeparatingFormula>> {
    let mut solver = ReachabilitySolver::new(SPOILER, Traversal::BreadthFirst);
    if arena.rules.has_pebbles() {
        solver.settle(arena, from)?;
    }
    // A variable must hide none of the names in the formula.
    let structures = &arena.rules.structures;
    let mut stem = "x".to_string();
    let is_variable = |name: &String, stem: &str| name.strip_prefix(stem).is_some_and(|it| it.parse::<u64>().is_ok());
    while structures.propositions.iter().chain(&structures.relations).any(|name| is_variable(name, &stem)) {
        stem.push('x');
    }
    let assignment = pairs.iter().copied().zip(1..).collect();
    Separator { arena, solver, stem, known: FxHashMap::default() }.formula(from, assignment, 0)
}

struct Separator<'a> {
    arena: &'a LogicArena<ComparisonGame>,
    /// In a pebble game, a short strategy of spoiler's.
    solver: ReachabilitySolver,
    /// What the name of each variable begins with.
    stem: String,
    known: FxHashMap<(Vertex, Assignment), SeparatingFormula>,
}

impl Separator<'_> {
    fn formula(&mut self, vertex: Vertex, assignment: Assignment, depth: usize) -> Result<Option<SeparatingFormula>> {
        self.arena.limits.check()?;
        let key = (vertex, assignment);
        if depth > MAX_DEPTH || self.known.contains_key(&key) {
            return Ok(self.known.get(&key).cloned());
        }
        let formula = match &*self.arena.node(vertex)?.position {
            Matching::Broken => return Ok(self.atom(&key.1)),
            Matching::Sound { .. } => self.attack(vertex, key.1.clone(), depth)?,
        };
        self.known.extend(formula.clone().map(|formula| (key, formula)));
        Ok(formula)
    }

    /// The formula of a position at which spoiler is to move.
    fn attack(
        &mut self,
        vertex: Vertex,
        mut assignment: Assignment,
        depth: usize,
    ) -> Result<Option<SeparatingFormula>> {
        let option = match self.solver.option(vertex) {
            Some(option) => option,
            None => self.arena.decide(vertex)?.1.expect("spoiler wins here"),
        };
        let (pick, next) = match self.arena.node(vertex)?.options[option] {
            (ComparisonMove::Pick(pick), next) => (pick, next),
            (ComparisonMove::Lift(lifted), next) => {
                assignment.retain(|(pair, _)| *pair != lifted);
                return self.formula(next, assignment, depth);
            }
        };
        let is_free = |number: &usize| assignment.iter().all(|(_, used)| used != number);
        let number = (1..=assignment.len()).find(is_free).unwrap_or(assignment.len() + 1);
        let mut parts = Vec::new();
        for (reply, (_, after)) in (0..).zip(&self.arena.node(next)?.options) {
            let longer = [&assignment[..], &[(paired(pick, reply), number)]].concat();
            let Some(part) = self.formula(*after, longer, depth + 1)? else { return Ok(None) };
            parts.push(part);
        }
        let body = SeparatingFormula::of_replies(pick.0, parts);
        Ok(body.map(|body| body.quantified(pick.0, &format!("{}{number}", self.stem))))
    }

    /// What the newest pair breaks.
    fn atom(&self, assignment: &Assignment) -> Option<SeparatingFormula> {
        let game = &self.arena.rules;
        let variable = |place: usize| format!("{}{}", self.stem, assignment[place].1);
        let newest = variable(assignment.len() - 1);
        let pairs: Vec<_> = assignment.iter().map(|(pair, _)| *pair).collect();
        let (mismatch, truth) = game.mismatch(&pairs)?;
        let atom = match mismatch {
            Mismatch::Proposition(name) => format!("holds_at({newest}, {name})"),
            Mismatch::Relation(relation, from, to) => {
                format!("leads({}, {}, {})", variable(from), game.structures.relations[relation], variable(to))
            }
            Mismatch::Equal(old) => {
                let sign = if truth { "==" } else { "!=" };
                return Some(SeparatingFormula::literal(&format!("{} {sign} {newest}", variable(old)), true));
            }
        };
        Some(SeparatingFormula::literal(&atom, truth))
    }
}
