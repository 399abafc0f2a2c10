//! Writes expressions. Each is bracketed where it needs to be, and can fail only where the generator chooses to risk it.

use super::Generator;
use super::types::{Type, joined};

/// The way from a name to a part of its value, with the conditions under which that part is there.
pub struct Path {
    pub text: String,
    pub ty: Type,
    pub conditions: Vec<String>,
}

impl Generator {
    /// The expression with just this type.
    pub fn cast(&mut self, ty: &Type, expr: &str) -> String {
        let number = self.casts.iter().position(|other| other == ty).unwrap_or_else(|| {
            self.declare(format!("def as{}(value: {ty}) = value", self.casts.len()));
            self.casts.push(ty.clone());
            self.casts.len() - 1
        });
        format!("as{number}({expr})")
    }

    /// An expression whose type is this one, but for its bounds.
    pub fn expr(&mut self, ty: &Type, depth: usize) -> String {
        if self.random.below(6) < if depth == 0 { 5 } else { 2 }
            && let Some(read) = self.read(ty, depth)
        {
            return read;
        }
        let Some(below) = depth.checked_sub(1) else { return self.constant(ty) };
        let general = match self.random.below(12) {
            0 => Some(format!(
                "(if {} then {} else {})",
                self.expr(&Type::Bool, below),
                self.expr(ty, below),
                self.expr(ty, below)
            )),
            1 => Some(self.binding(ty, below)),
            2 | 3 => self.call(Some(ty), below),
            4 => Some(self.selection(ty, below)),
            _ => None,
        };
        general.unwrap_or_else(|| match ty {
            Type::Bool => self.truth(below),
            Type::Int(low, high) => self.bounded(*low, *high, below),
            Type::Player if self.may_use_mover && self.one_in(2) => "mover".to_string(),
            Type::Player if self.players == 2 && self.one_in(2) => format!("other({})", self.expr(ty, below)),
            Type::Player | Type::Suit => format!("next({})", self.expr(ty, below)),
            Type::Tuple(parts) => format!("({})", joined(parts.iter().map(|part| self.expr(part, below)))),
            Type::Record(_, parts) => format!("{ty}({})", joined(parts.iter().map(|part| self.loose(part, below)))),
            Type::Set(element) if !self.one_in(3) => self.set(ty, element, below),
            Type::List(capacity, element) => self.list(*capacity, element, below),
            _ => {
                let loose = self.convertible(ty, below);
                self.cast(ty, &loose)
            }
        })
    }

    fn constant(&mut self, ty: &Type) -> String {
        let literal = self.literal(ty);
        if matches!(ty, Type::Bool | Type::Int(..) | Type::Suit | Type::Player) {
            literal
        } else {
            self.cast(ty, &literal)
        }
    }

    /// An expression that converts to the type.
    pub fn loose(&mut self, ty: &Type, depth: usize) -> String {
        if self.one_in(3) { self.convertible(ty, depth.saturating_sub(1)) } else { self.expr(ty, depth) }
    }

    fn convertible(&mut self, ty: &Type, depth: usize) -> String {
        match ty {
            _ if self.one_in(4) => self.literal(ty),
            Type::Optional(inner) => {
                format!("(if {} then {} else none)", self.expr(&Type::Bool, depth), self.expr(inner, depth))
            }
            Type::Set(element) => self.listed(element, depth),
            Type::Array(_, element) if element.element().is_none() && self.size(element) == 1 && self.one_in(3) => {
                self.expr(element, depth)
            }
            Type::Array(index, element) if self.affords(self.count(index)) => self.scoped(|this| {
                this.rounds *= this.count(index);
                let name = this.bind(index, false);
                format!("[{} for {name} in {index}]", this.expr(element, depth))
            }),
            _ => self.expr(ty, depth),
        }
    }

    fn binding(&mut self, ty: &Type, depth: usize) -> String {
        self.scoped(|this| {
            let bound = this.small_type();
            let value = this.expr(&bound, depth);
            let pattern = this.pattern(&bound);
            format!("(let {pattern} = {value}: {})", this.expr(ty, depth))
        })
    }

    pub fn pattern(&mut self, ty: &Type) -> String {
        match ty {
            Type::Tuple(parts) if self.one_in(2) => {
                format!("({})", joined(parts.iter().map(|part| self.pattern(part))))
            }
            _ => self.bind(ty, false),
        }
    }

    /// A call of a function with this result, or of a procedure.
    pub fn call(&mut self, result: Option<&Type>, depth: usize) -> Option<String> {
        let fitting: Vec<_> =
            self.routines.iter().filter(|routine| routine.result.as_ref() == result).cloned().collect();
        let routine = fitting.get(self.random.below(fitting.len())).filter(|_| self.affords(6))?;
        let arguments = joined(routine.parameters.iter().map(|ty| self.loose(ty, depth)));
        Some(if arguments.is_empty() && result.is_some() {
            routine.name.clone()
        } else {
            format!("{}({arguments})", routine.name)
        })
    }

    /// A name, or a part of one, with this type.
    fn read(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let holders: Vec<_> = self.scope.iter().filter(|name| holds(&name.ty, ty)).cloned().collect();
        // The innermost names come last, and should not go unused.
        let place = self.random.below(holders.len()).max(self.random.below(holders.len()));
        let name = holders.get(place)?;
        let mut path = Path { text: name.text.clone(), ty: name.ty.clone(), conditions: Vec::new() };
        while path.ty != *ty {
            self.descend(&mut path, depth, |part| holds(part, ty));
        }
        if path.conditions.is_empty() || self.risks_fault() {
            return Some(path.text);
        }
        Some(format!("(if {} then {} else {})", path.conditions.join(" and "), path.text, self.constant(ty)))
    }

    /// Goes on to a part whose type is wanted.
    pub fn descend(&mut self, path: &mut Path, depth: usize, is_wanted: impl Fn(&Type) -> bool) {
        let whole = path.text.clone();
        (path.text, path.ty) = match path.ty.clone() {
            Type::Optional(inner) => {
                path.conditions.push(format!("{whole} != none"));
                (self.cast(&inner, &whole), *inner)
            }
            Type::Array(index, element) => {
                let index = if depth == 0 { self.bound_or_constant(&index) } else { self.expr(&index, depth - 1) };
                (format!("{whole}[{index}]"), *element)
            }
            Type::List(capacity, element) => {
                let index = if depth == 0 {
                    self.literal(&Type::Int(0, 0))
                } else {
                    self.bounded(0, capacity as i64 / 2, depth - 1)
                };
                path.conditions.push(format!("{index} < len({whole})"));
                (format!("{whole}[{index}]"), *element)
            }
            Type::Tuple(parts) => {
                let part = self.part_where(&parts, is_wanted);
                let name = self.fresh("x");
                let pattern = if part == 0 { format!("({name}, _)") } else { format!("(_, {name})") };
                (format!("(let {pattern} = {whole}: {name})"), parts[part].clone())
            }
            Type::Record(_, parts) => {
                let part = self.part_where(&parts, is_wanted);
                (format!("{whole}.f{part}"), parts[part].clone())
            }
            ty => unreachable!("{ty} has no parts"),
        };
    }

    fn part_where(&mut self, parts: &[Type], is_wanted: impl Fn(&Type) -> bool) -> usize {
        *self.random.pick(&(0..parts.len()).filter(|part| is_wanted(&parts[*part])).collect::<Vec<_>>())
    }

    fn bound_or_constant(&mut self, ty: &Type) -> String {
        let name = self.scope.iter().rfind(|name| name.ty == *ty).map(|name| name.text.clone());
        name.unwrap_or_else(|| self.constant(ty))
    }

    fn truth(&mut self, depth: usize) -> String {
        let comparison = *self.random.pick(&["==", "!=", "<", "<=", ">", ">="]);
        match self.random.below(14) {
            0 => format!("(not {})", self.expr(&Type::Bool, depth)),
            1 | 2 => {
                let connective = *self.random.pick(&["and", "or", "and", "or", "->", "<->"]);
                format!("({} {connective} {})", self.expr(&Type::Bool, depth), self.expr(&Type::Bool, depth))
            }
            3 | 4 => format!("({} {comparison} {})", self.number(depth), self.number(depth)),
            5..=7 => {
                let ty = self.type_where(|generator, ty| generator.affords(generator.size(ty) / 4));
                let comparison = if ty.is_ordered() || ["==", "!="].contains(&comparison) { comparison } else { "==" };
                format!("({} {comparison} {})", self.expr(&ty, depth), self.expr(&ty, depth))
            }
            8 | 9 => self.membership(depth),
            10..=12 => self.quantifier(depth),
            _ if self.one_in(2) => format!("distinct({})", self.scoped(|this| this.any_domain(depth).1)),
            _ => format!("xor({})", self.listed(&Type::Bool, depth)),
        }
    }

    pub fn bounded(&mut self, low: i64, high: i64, depth: usize) -> String {
        let int = self.integer(depth);
        match self.random.below(2) {
            _ if self.risks_fault() => int,
            0 => format!("max({low}, min({high}, {int}))"),
            _ => format!("({int} % {} + ({low}))", high - low + 1),
        }
    }

    pub fn integer(&mut self, depth: usize) -> String {
        let ty = self.type_where(|_, ty| matches!(ty, Type::Int(..)));
        let Some(below) = depth.checked_sub(1) else { return self.expr(&ty, 0) };
        match self.random.below(14) {
            0..=2 => format!("({} {} {})", self.integer(below), self.random.pick(&["+", "-"]), self.integer(below)),
            3 if self.risks_fault() => format!("({} * {})", self.integer(below), i64::MAX / 5),
            3 => format!("({} * ({} % 7 - 3))", self.integer(below), self.integer(below)),
            4 | 5 => {
                let dividend = if self.one_in(4) { self.fraction(below) } else { self.integer(below) };
                format!("({dividend} div {})", self.divisor(below))
            }
            6 => format!("({} % {})", self.integer(below), self.divisor(below)),
            7 => format!("{}({})", self.random.pick(&["abs", "-"]), self.integer(below)),
            8 => format!("index({})", self.expr(&Type::Suit, below)),
            9 | 10 => format!("len({})", self.scoped(|this| this.any_domain(depth).1)),
            11 => format!("{}({})", self.random.pick(&["sum", "sum", "xor"]), self.domain(&ty, below).0),
            _ => self.expr(&ty, below),
        }
    }

    fn divisor(&mut self, depth: usize) -> String {
        match self.random.below(3) {
            _ if self.risks_fault() => self.integer(depth),
            0 => format!("({})", self.constants.pick(&[2, 3, 4, -2, -1])),
            1 => format!("({} % 3 + 1)", self.integer(depth)),
            _ => format!("({} % 3 * 4 - 3)", self.integer(depth)),
        }
    }

    /// An integer or a fraction.
    pub fn number(&mut self, depth: usize) -> String {
        if self.one_in(3) { self.fraction(depth) } else { self.integer(depth) }
    }

    fn fraction(&mut self, depth: usize) -> String {
        let Some(below) = depth.checked_sub(1) else {
            return format!("({} % 9 / {})", self.integer(0), self.divisor(0));
        };
        match self.random.below(7) {
            0 | 1 => {
                format!("({} {} {})", self.fraction(below), self.random.pick(&["+", "-", "*"]), self.fraction(below))
            }
            2 => format!("({} {} ({} / 2))", self.number(below), self.random.pick(&["/", "%"]), self.divisor(below)),
            3 => format!("{}({}, {})", self.random.pick(&["min", "max"]), self.fraction(below), self.number(below)),
            4 => format!(
                "(if {} then {} else {})",
                self.expr(&Type::Bool, below),
                self.fraction(below),
                self.number(below)
            ),
            5 => self.scoped(|this| {
                let clauses = this.clauses(below);
                format!("sum({} {clauses})", this.fraction(below))
            }),
            _ => format!("max([{}, {}, {}])", self.fraction(below), self.integer(below), self.fraction(0)),
        }
    }
}

/// Whether a value of the first type is, or has a part that is, of the second.
fn holds(whole: &Type, part: &Type) -> bool {
    whole == part
        || match whole {
            Type::Optional(inner) | Type::Array(_, inner) | Type::List(_, inner) => holds(inner, part),
            Type::Tuple(parts) | Type::Record(_, parts) => parts.iter().any(|inner| holds(inner, part)),
            _ => false,
        }
}
