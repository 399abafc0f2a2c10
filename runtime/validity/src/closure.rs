//! A formula and all its parts, as a graph of conjunctions and diamonds of one step.
//!
//! Equal parts are one node. A star is a cycle of the graph, such as `X = p or <x> X` for `<x*> p`, and every cycle passes
//! through a diamond. It means its least fixed point: a claim on a cycle is an *eventuality*, which may be put off from
//! world to world but must leave the cycle in the end.

use batsat::{Lit, Var};
use ludex_game::Player;
use rustc_hash::FxHashMap;

use crate::Alphabet;

/// A node or its negation. The node's number is also that of its variable in the tableau's SAT solver.
pub type Literal = Lit;

pub fn literal(node: usize) -> Literal {
    Lit::new(Var::unsafe_from_idx(node as u32), true)
}

pub fn node_of(literal: Literal) -> usize {
    literal.var().idx() as usize
}

/// The empty conjunction.
pub fn truth() -> Literal {
    literal(0)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    /// Along an action.
    Forward(usize),
    Backward(usize),
    /// To a world that all of one of [`Closure::groups`] confuse with this one. The empty group confuses all worlds.
    Alike(usize),
}

impl Step {
    pub fn converse(self) -> Step {
        match self {
            Step::Forward(action) => Step::Backward(action),
            Step::Backward(action) => Step::Forward(action),
            alike => alike,
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    Atom(usize),
    And(Vec<Literal>),
    Diamond(Step, Literal),
}

/// What a literal says, with its negation pushed inwards.
pub enum Claim {
    /// That the atom has the literal's sign.
    Atom(usize),
    /// That all of [`Closure::parts`] hold.
    All,
    Any,
    Diamond(Step, Literal),
    Box(Step, Literal),
}

pub struct Closure {
    pub alphabet: Alphabet,
    /// Each is sorted.
    pub groups: Vec<Vec<Player>>,
    /// The eventualities of each cycle, in the order in which they were made. A star inside a star shares its cycle.
    pub cycles: Vec<Vec<Literal>>,
    nodes: Vec<Node>,
    numbers: FxHashMap<Node, Literal>,
    /// For each literal, its cycle if it is an eventuality.
    cycle_of: Vec<Option<u32>>,
    /// For each literal, a guess at how much it asks of other worlds.
    costs: Vec<u32>,
    /// How many stars are being defined, all in the last cycle.
    open_stars: usize,
}

impl Closure {
    pub fn new(alphabet: Alphabet) -> Closure {
        let mut closure = Closure {
            alphabet,
            groups: Vec::new(),
            cycles: Vec::new(),
            nodes: Vec::new(),
            numbers: FxHashMap::default(),
            cycle_of: Vec::new(),
            costs: Vec::new(),
            open_stars: 0,
        };
        closure.intern(Node::And(Vec::new()));
        closure
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn claim(&self, literal: Literal) -> Claim {
        match (&self.nodes[node_of(literal)], literal.sign()) {
            (Node::Atom(atom), _) => Claim::Atom(*atom),
            (Node::And(_), true) => Claim::All,
            (Node::And(_), false) => Claim::Any,
            (Node::Diamond(step, body), true) => Claim::Diamond(*step, *body),
            (Node::Diamond(step, body), false) => Claim::Box(*step, !*body),
        }
    }

    /// The conjuncts or disjuncts.
    pub fn parts(&self, literal: Literal) -> impl Iterator<Item = Literal> + Clone {
        let parts = if let Node::And(parts) = &self.nodes[node_of(literal)] { &parts[..] } else { &[] };
        parts.iter().map(move |part| part.apply_sign(literal.sign()))
    }

    /// The step and the body of a diamond or a box.
    pub fn modality(&self, literal: Literal) -> (Step, Literal) {
        let (Claim::Diamond(step, body) | Claim::Box(step, body)) = self.claim(literal) else {
            unreachable!("only diamonds and boxes are asked")
        };
        (step, body)
    }

    pub fn cycle_of(&self, literal: Literal) -> Option<usize> {
        self.cycle_of[literal.idx() as usize].map(|cycle| cycle as usize)
    }

    /// Whether going from an eventuality to one of its parts stays on its cycle.
    pub fn puts_off(&self, eventuality: Literal, part: Literal) -> bool {
        self.cycle_of(part).is_some() && self.cycle_of(part) == self.cycle_of(eventuality)
    }

    pub fn cost(&self, literal: Literal) -> u32 {
        self.costs[literal.idx() as usize]
    }

    /// What a box asks of the world that a step leads to, if anything. A box over an equivalence relation holds all over
    /// its class, so it asks for itself.
    pub fn demand(&self, boxed: Literal, step: Step) -> Option<Literal> {
        match (self.modality(boxed), step) {
            ((Step::Alike(group), _), _) => self.stays_in_class(group, step).then_some(boxed),
            ((own, body), _) => (own == step).then_some(body),
        }
    }

    /// Whether the group confuses any two worlds that the step joins.
    pub fn stays_in_class(&self, group: usize, step: Step) -> bool {
        let confused = if let Step::Alike(other) = step { &self.groups[other][..] } else { &[] };
        self.groups[group].iter().all(|agent| confused.contains(agent))
    }

    pub fn atom(&mut self, atom: usize) -> Literal {
        self.intern(Node::Atom(atom))
    }

    pub fn and(&mut self, parts: impl IntoIterator<Item = Literal>) -> Literal {
        let mut parts: Vec<_> = parts.into_iter().filter(|part| *part != truth()).collect();
        parts.sort_unstable();
        parts.dedup();
        match parts[..] {
            _ if parts.contains(&!truth()) || parts.windows(2).any(|pair| pair[0] == !pair[1]) => !truth(),
            [only] => only,
            _ => self.intern(Node::And(parts)),
        }
    }

    pub fn or(&mut self, parts: impl IntoIterator<Item = Literal>) -> Literal {
        !self.and(parts.into_iter().map(|part| !part))
    }

    pub fn diamond(&mut self, step: Step, body: Literal) -> Literal {
        let is_body = body == !truth() || body == truth() && matches!(step, Step::Alike(_));
        if is_body { body } else { self.intern(Node::Diamond(step, body)) }
    }

    /// A literal that can be used in its own definition. Until [`Closure::close_star`] it may stand only positively.
    pub fn open_star(&mut self) -> Literal {
        if self.open_stars == 0 {
            self.cycles.push(Vec::new());
        }
        self.open_stars += 1;
        let star = self.push(Node::And(Vec::new()), [4, 4]);
        self.join_cycle(star);
        star
    }

    pub fn close_star(&mut self, star: Literal, definition: Literal) {
        self.nodes[node_of(star)] = Node::And(vec![definition]);
        self.open_stars -= 1;
    }

    fn intern(&mut self, node: Node) -> Literal {
        if let Some(known) = self.numbers.get(&node) {
            return *known;
        }
        let (parts, costs) = match &node {
            Node::Atom(_) => (&[][..], [0, 0]),
            Node::And(parts) => {
                let all = parts.iter().fold(0, |sum, part| self.cost(*part).saturating_add(sum));
                (&parts[..], [all, parts.iter().map(|part| self.cost(!*part)).min().unwrap_or(0)])
            }
            Node::Diamond(_, body) => {
                (std::slice::from_ref(body), [self.cost(*body).saturating_add(2), self.cost(!*body).saturating_add(1)])
            }
        };
        let is_open = |part: Literal| self.open_stars > 0 && self.cycle_of(part) == Some(self.cycles.len() - 1);
        let sign_in_cycle = [true, false].into_iter().find(|sign| parts.iter().any(|it| is_open(it.apply_sign(*sign))));
        let new = self.push(node.clone(), costs);
        self.numbers.insert(node, new);
        if let Some(sign) = sign_in_cycle {
            self.join_cycle(new.apply_sign(sign));
        }
        new
    }

    fn push(&mut self, node: Node, costs: [u32; 2]) -> Literal {
        self.nodes.push(node);
        self.costs.extend(costs);
        self.cycle_of.extend([None, None]);
        literal(self.nodes.len() - 1)
    }

    fn join_cycle(&mut self, eventuality: Literal) {
        let last = self.cycles.len() - 1;
        self.cycle_of[eventuality.idx() as usize] = Some(last as u32);
        self.cycles[last].push(eventuality);
    }
}
