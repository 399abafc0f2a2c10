//! Looks for a model of one world, then of two, and so on, each as one SAT problem. This decides nothing: it only makes
//! smaller a model that is known to exist, and it gives up when its budget is spent.

use batsat::Lit;
use ludex_game::{Limits, Player, Result};
use rustc_hash::FxHashMap;

use super::KripkeModel;
use super::evaluation::select;
use crate::closure::{Claim, Closure, Literal, Step};
use crate::sat::Sat;

const MOST_WORLDS: usize = 16;
/// For all sizes together.
const MOST_CLAUSES: usize = 400_000;
/// For each size.
const MOST_CONFLICTS: u64 = 3000;
/// At how many sizes the solver may give no answer.
const MOST_UNANSWERED: usize = 3;

pub fn smallest_model(
    closure: &Closure,
    root: Literal,
    fewer_than: usize,
    limits: &Limits,
) -> Result<Option<KripkeModel>> {
    let (mut clauses, mut unanswered) = (0, 0);
    for worlds in 1..fewer_than.min(MOST_WORLDS + 1) {
        let mut encoding = Encoding::new(closure, worlds, limits);
        let goal = encoding.holds(root, 0, None);
        while let Some((claim, variable)) = encoding.undefined.pop() {
            encoding.define(claim, variable);
            if clauses + encoding.clauses > MOST_CLAUSES {
                return Ok(None);
            }
        }
        clauses += encoding.clauses;
        match encoding.sat.solve_within(&[goal], MOST_CONFLICTS)? {
            Some(true) => return Ok(Some(encoding.model())),
            Some(false) => {}
            None if unanswered + 1 == MOST_UNANSWERED => break,
            None => unanswered += 1,
        }
    }
    Ok(None)
}

/// That a literal holds at a world, and if it is an eventuality, that it is met within so many steps.
type PlacedClaim = (Literal, usize, usize);

/// What a variable of the model itself says.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    Atom(usize, usize),
    Action(usize, usize, usize),
    /// The lesser world comes first, here and for a group.
    Confuses(Player, usize, usize),
    GroupConfuses(usize, usize, usize),
}

struct Encoding<'a> {
    closure: &'a Closure,
    worlds: usize,
    sat: Sat,
    clauses: usize,
    truth: Lit,
    facts: FxHashMap<Fact, Lit>,
    /// Each variable implies its claim, once it is defined.
    claims: FxHashMap<PlacedClaim, Lit>,
    undefined: Vec<(PlacedClaim, Lit)>,
    /// For each cycle, the most steps that a shortest way out of it can take.
    longest: Vec<usize>,
}

impl<'a> Encoding<'a> {
    fn new(closure: &'a Closure, worlds: usize, limits: &Limits) -> Encoding<'a> {
        let mut sat = Sat::new(limits);
        let truth = sat.variable();
        sat.add([truth]);
        let is_diamond = |member: &&Literal| matches!(closure.claim(**member), Claim::Diamond(..));
        let longest = closure.cycles.iter().map(|cycle| worlds * cycle.iter().filter(is_diamond).count()).collect();
        let (facts, claims) = Default::default();
        let mut encoding =
            Encoding { closure, worlds, sat, clauses: 0, truth, facts, claims, undefined: Vec::new(), longest };
        for agent in
            (0..closure.alphabet.agents.len()).filter(|agent| closure.groups.iter().any(|it| it.contains(agent)))
        {
            encoding.make_transitive(agent);
        }
        encoding
    }

    fn add(&mut self, clause: impl IntoIterator<Item = Lit>) {
        self.clauses += 1;
        self.sat.add(clause);
    }

    fn fact(&mut self, fact: Fact) -> Lit {
        *self.facts.entry(fact).or_insert_with(|| self.sat.variable())
    }

    fn make_transitive(&mut self, agent: Player) {
        for high in 0..self.worlds {
            for (low, middle) in (0..high).flat_map(|middle| (0..middle).map(move |low| (low, middle))) {
                let pairs = [(low, middle), (middle, high), (low, high)];
                let [a, b, c] = pairs.map(|(one, other)| self.fact(Fact::Confuses(agent, one, other)));
                [[a, !b, !c], [!a, b, !c], [!a, !b, c]].into_iter().for_each(|clause| self.add(clause));
            }
        }
    }

    fn related(&mut self, step: Step, from: usize, to: usize) -> Lit {
        let (low, high) = (from.min(to), from.max(to));
        let group = match step {
            Step::Forward(action) => return self.fact(Fact::Action(action, from, to)),
            Step::Backward(action) => return self.fact(Fact::Action(action, to, from)),
            Step::Alike(_) if from == to => return self.truth,
            Step::Alike(group) => group,
        };
        if let Some(known) = self.facts.get(&Fact::GroupConfuses(group, low, high)) {
            return *known;
        }
        let all = self.fact(Fact::GroupConfuses(group, low, high));
        let each: Vec<_> =
            self.closure.groups[group].iter().map(|it| self.fact(Fact::Confuses(*it, low, high))).collect();
        each.iter().for_each(|one| self.add([!all, *one]));
        self.add(each.iter().map(|one| !*one).chain([all]));
        all
    }

    /// An eventuality that comes with no number of steps may take as many as it could need.
    fn holds(&mut self, literal: Literal, world: usize, steps: Option<usize>) -> Lit {
        if let Claim::Atom(atom) = self.closure.claim(literal) {
            return self.fact(Fact::Atom(atom, world)).apply_sign(literal.sign());
        }
        let steps = self.closure.cycle_of(literal).map_or(0, |cycle| steps.unwrap_or(self.longest[cycle]));
        *self.claims.entry((literal, world, steps)).or_insert_with_key(|claim| {
            let variable = self.sat.variable();
            self.undefined.push((*claim, variable));
            variable
        })
    }

    fn define(&mut self, (literal, world, steps): PlacedClaim, variable: Lit) {
        let closure = self.closure;
        let left = |part: Literal, steps: usize| closure.puts_off(literal, part).then_some(steps);
        let parts: Vec<_> = closure.parts(literal).map(|part| self.holds(part, world, left(part, steps))).collect();
        match closure.claim(literal) {
            Claim::Atom(_) => {}
            Claim::All => parts.into_iter().for_each(|part| self.add([!variable, part])),
            Claim::Any => self.add(parts.into_iter().chain([!variable])),
            Claim::Box(step, body) => (0..self.worlds).for_each(|next| {
                let clause = [!variable, !self.related(step, world, next), self.holds(body, next, None)];
                self.add(clause);
            }),
            Claim::Diamond(_, body) if left(body, steps) == Some(0) => self.add([!variable]),
            Claim::Diamond(step, body) => {
                let ways: Vec<_> = (0..self.worlds).map(|_| self.sat.variable()).collect();
                for (next, way) in ways.iter().enumerate() {
                    let steps = left(body, steps).map(|steps| steps - 1);
                    for needed in [self.related(step, world, next), self.holds(body, next, steps)] {
                        self.add([!*way, needed]);
                    }
                }
                self.add(ways.into_iter().chain([!variable]));
            }
        }
    }

    fn model(&self) -> KripkeModel {
        let is_true = |fact: Fact| self.facts.get(&fact).is_some_and(|variable| self.sat.is_true(*variable));
        let worlds = self.worlds;
        let mut model = KripkeModel::blank(self.closure, worlds);
        for (atom, extension) in model.atoms.iter_mut().enumerate() {
            *extension = select(worlds, |world| is_true(Fact::Atom(atom, world)));
        }
        for (agent, classes) in model.classes.iter_mut().enumerate() {
            let least = |world| (0..world).find(|low| is_true(Fact::Confuses(agent, *low, world))).unwrap_or(world);
            *classes = (0..worlds).map(|world| least(world) as u32).collect();
        }
        for (action, pairs) in model.actions.iter_mut().enumerate() {
            let all = (0..worlds).flat_map(|from| (0..worlds).map(move |to| (from, to)));
            pairs.extend(all.filter(|(from, to)| is_true(Fact::Action(action, *from, *to))));
        }
        model
    }
}
