//! Writes domains, and the expressions that run through them.

use super::types::{Type, joined};
use super::{Generator, MAX_ROUNDS};

impl Generator {
    pub fn affords(&self, rounds: u64) -> bool {
        self.rounds.saturating_mul(rounds) <= MAX_ROUNDS
    }

    /// The element type and the text of a domain, whose loop is entered.
    pub fn any_domain(&mut self, depth: usize) -> (Type, String) {
        let held: Vec<Type> = self.scope.iter().flat_map(|name| inner_types(&name.ty)).collect();
        let ty = if held.is_empty() || self.one_in(3) { self.small_type() } else { self.random.pick(&held).clone() };
        let (domain, length) = self.domain(&ty, depth);
        self.rounds *= length.max(1);
        (ty, domain)
    }

    /// A domain with elements of this type, and about its greatest length.
    pub fn domain(&mut self, element: &Type, depth: usize) -> (String, u64) {
        let count = self.count(element);
        let below = depth.saturating_sub(1);
        let container = self.type_where(|this, ty| ty.element() == Some(element) && this.affords(this.longest(ty)));
        match (self.random.below(10), element) {
            (0..=3, _) if self.affords(count) => (element.to_string(), count),
            (0..=6, _) if container != Type::Bool => (self.expr(&container, below), self.longest(&container)),
            (4..=7, Type::Int(low, high)) if self.affords(count) => {
                let dots = *self.random.pick(&["..", "..="]);
                let bounds = [(); 2].map(|()| self.bounded(*low, *high, below));
                // A move's parameter needs bounds in its type, even where its value may pass them.
                let [start, end] = bounds.map(|bound| if self.reckless { self.cast(element, &bound) } else { bound });
                (format!("({start}{dots}{end})"), count)
            }
            (7 | 8, _) if self.affords(10) && self.size(element) <= 4 => {
                let list = Type::List(10, element.clone().into());
                let literal = format!("[{}]", joined((0..10).map(|_| self.literal(element))));
                (self.cast(&list, &literal), 10)
            }
            _ => (self.listed(element, depth), 4),
        }
    }

    /// A list of any length.
    pub fn listed(&mut self, element: &Type, depth: usize) -> String {
        let below = depth.saturating_sub(1);
        if depth == 0 || !self.affords(3) || self.one_in(3) {
            return format!("[{}]", joined((0..1 + self.random.below(3)).map(|_| self.expr(element, below))));
        }
        self.scoped(|this| {
            let clauses = this.clauses(below);
            format!("[{} {clauses}]", this.expr(element, below))
        })
    }

    /// The clauses of a comprehension, whose loops are entered.
    pub fn clauses(&mut self, depth: usize) -> String {
        let (binder, test) = self.binder(depth);
        let mut clauses = vec![format!("for {binder}")];
        clauses.extend(test.map(|test| format!("if {test}")));
        if self.affords(3) && self.one_in(4) {
            clauses.push(self.clauses(depth));
        }
        clauses.extend(self.one_in(3).then(|| format!("if {}", self.expr(&Type::Bool, depth))));
        clauses.join(" ")
    }

    /// `pattern in domain`, and perhaps a test of the element.
    fn binder(&mut self, depth: usize) -> (String, Option<String>) {
        let (ty, domain) = self.any_domain(depth);
        let pattern = self.pattern(&ty);
        let part = self.scope[self.scope.len() - 1].clone();
        let test =
            if self.one_in(3) { self.leading_test(&part.text, &part.ty) } else { self.leading_test(&pattern, &ty) };
        (format!("{pattern} in {domain}"), test)
    }

    /// Perhaps a test of the kind that lets a loop skip elements.
    pub fn leading_test(&mut self, element: &str, ty: &Type) -> Option<String> {
        let is_over = |whole: &Type| matches!(whole, Type::Array(index, _) | Type::Set(index) if **index == *ty);
        let boards: Vec<_> = self.scope.iter().filter(|name| is_over(&name.ty)).cloned().collect();
        let equality = *self.random.pick(&["==", "!="]);
        match boards.get(self.random.below(boards.len() + 1)).map(|board| (&board.text, &board.ty)) {
            Some((board, Type::Array(_, cell))) if **cell == Type::Bool => Some(format!("{board}[{element}]")),
            Some((board, Type::Array(_, cell))) if matches!(**cell, Type::Optional(_)) && self.one_in(2) => {
                Some(format!("{board}[{element}] {equality} none"))
            }
            Some((board, Type::Array(_, cell))) => {
                Some(format!("{board}[{element}] {equality} {}", self.expr(cell, 1)))
            }
            Some((set, _)) => Some(format!("{element} {} {set}", self.random.pick(&["in", "not in"]))),
            None if self.one_in(3) => {
                let hidden = self.scope.pop()?;
                let key = self.expr(ty, 1);
                self.scope.push(hidden);
                Some(format!("{element} == {key}"))
            }
            None => None,
        }
    }

    pub fn quantifier(&mut self, depth: usize) -> String {
        self.scoped(|this| {
            let (binder, test) = this.binder(depth);
            let (word, connective) = *this.random.pick(&[("exists", "and"), ("forall", "->"), ("forall", "or")]);
            let body = this.expr(&Type::Bool, depth);
            format!("({word} {binder}: {}{body})", test.map_or(String::new(), |test| format!("{test} {connective} ")))
        })
    }

    pub fn membership(&mut self, depth: usize) -> String {
        let (ty, domain) = self.scoped(|this| this.any_domain(depth));
        let element = match &ty {
            Type::Int(..) if self.one_in(2) => self.integer(depth),
            Type::Tuple(parts) if parts.iter().all(|part| matches!(part, Type::Int(..))) && self.one_in(2) => {
                format!("({} + 2 * ({}, -1))", self.expr(&ty, depth), self.literal(&Type::Int(-1, 1)))
            }
            Type::Player | Type::Suit | Type::Int(..) if self.one_in(3) => {
                self.expr(&Type::Optional(ty.clone().into()), depth)
            }
            _ => self.expr(&ty, depth),
        };
        format!("({element} {} {domain})", self.random.pick(&["in", "not in"]))
    }

    /// One element of a domain.
    pub fn selection(&mut self, ty: &Type, depth: usize) -> String {
        let fold = if ty.is_ordered() { *self.random.pick(&["first", "min", "max"]) } else { "first" };
        let (domain, _) = self.domain(ty, depth);
        match self.risks_fault() {
            true => format!("{fold}({domain})"),
            false => format!("(if len({domain}) > 0 then {fold}({domain}) else {})", self.expr(ty, 0)),
        }
    }

    pub fn set(&mut self, ty: &Type, element: &Type, depth: usize) -> String {
        let rounds = self.count(element).saturating_mul(2);
        if self.affords(rounds) && self.one_in(3) {
            let start = format!("[{}]", self.expr(element, depth));
            return self.scoped(|this| {
                this.rounds *= rounds;
                let member = this.bind(element, false);
                let successors = this.listed(element, depth);
                let successors = this.cast(&Type::List(200, element.clone().into()), &successors);
                format!("reach({start}, {member} => {successors})")
            });
        }
        let other = if self.one_in(3) { self.listed(element, depth) } else { self.expr(ty, depth) };
        format!("({} {} {other})", self.expr(ty, depth), self.random.pick(&["+", "-", "*"]))
    }

    pub fn list(&mut self, capacity: u64, element: &Type, depth: usize) -> String {
        let ty = Type::List(capacity, element.clone().into());
        let long = match self.random.below(3) {
            0 => format!("({} + {})", self.expr(&ty, depth), self.listed(element, depth)),
            1 => self.expr(&ty, depth),
            _ => self.listed(element, depth + 1),
        };
        if self.risks_fault() {
            return format!("({long})[{}..{}]", self.bounded(0, 1, 0), self.bounded(0, capacity as i64, 0));
        }
        let name = self.fresh("x");
        let start = self.bounded(0, 1, 0);
        format!("(let {name} = {long}: {name}[min({start}, len({name}))..min({capacity}, len({name}))])")
    }
}

/// The types that a loop over a value of this type may run through.
fn inner_types(ty: &Type) -> Vec<Type> {
    let index = if let Type::Array(index, _) = ty { Some(&**index) } else { None };
    index.into_iter().chain(ty.element()).cloned().collect()
}
