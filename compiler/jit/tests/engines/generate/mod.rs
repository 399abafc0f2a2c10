//! Writes random well-typed games, which use every type, expression and statement. All of their plays are short.

mod domains;
mod expressions;
mod recursion;
mod statements;
mod types;

use ludex_game::Random;

use self::types::{SUITS, Type, joined};

/// How many rounds a nest of loops may make.
const MAX_ROUNDS: u64 = 150;
/// How many values the type of a move's parameter may have, so that all moves can be numbered.
const MAX_CODES: u64 = 1 << 28;

#[derive(Clone)]
struct Name {
    text: String,
    ty: Type,
    is_variable: bool,
}

/// A `def`, or without a result a `proc`.
#[derive(Clone)]
struct Routine {
    name: String,
    parameters: Vec<Type>,
    result: Option<Type>,
}

struct Generator {
    /// Chooses the structure of the game.
    random: Random,
    /// Chooses its constants, so that one structure can be written again with others.
    constants: Random,
    players: usize,
    /// Whether to leave out some of the precautions against faults.
    reckless: bool,
    types: Vec<Type>,
    scope: Vec<Name>,
    routines: Vec<Routine>,
    /// The types that have a function which converts to them.
    casts: Vec<Type>,
    declarations: Vec<String>,
    names: usize,
    /// How many rounds the loops around this point make.
    rounds: u64,
    may_use_mover: bool,
    may_require: bool,
    has_turns: bool,
    simultaneous: bool,
}

pub fn game(seed: u64) -> String {
    Generator::new(seed).game(|_| ())
}

/// A game that also has wide frames and deep recursion, for which compiled code may run out of stack.
pub fn deep_game(seed: u64) -> String {
    Generator::new(seed).game(Generator::deep_recursion)
}

impl Generator {
    fn new(seed: u64) -> Generator {
        let mut random = Random::stream(seed, 0);
        Generator {
            players: *random.pick(&[1, 2, 2, 2, 3]),
            reckless: random.below(4) == 0,
            has_turns: random.below(3) == 0,
            random,
            constants: Random::stream(seed, 1),
            types: vec![Type::Bool, Type::Suit, Type::Player, Type::Optional(Type::Player.into())],
            scope: Vec::new(),
            routines: Vec::new(),
            casts: Vec::new(),
            declarations: Vec::new(),
            names: 0,
            rounds: 1,
            may_use_mover: false,
            may_require: false,
            simultaneous: false,
        }
    }

    /// `extra` declares whatever comes before the random moves.
    fn game(mut self, extra: fn(&mut Generator)) -> String {
        self.state();
        for _ in 0..self.random.below(4) {
            self.function();
        }
        self.turns();
        for _ in 0..self.random.below(3) {
            self.procedure();
        }
        extra(&mut self);
        self.moves();
        self.ending();
        format!("game Generated {{\n  {}\n}}\n", self.declarations.join("\n").replace('\n', "\n  "))
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.random.below(odds) == 0
    }

    /// Whether to let something fail.
    fn risks_fault(&mut self) -> bool {
        self.reckless && self.one_in(12)
    }

    fn declare(&mut self, declaration: String) {
        self.declarations.push(declaration);
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn bind(&mut self, ty: &Type, is_variable: bool) -> String {
        let text = self.fresh(if is_variable { "v" } else { "x" });
        self.scope.push(Name { text: text.clone(), ty: ty.clone(), is_variable });
        text
    }

    /// Forgets afterwards the names that are bound and the loops that are entered.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let names = self.scope.len();
        let rounds = self.rounds;
        let written = write(self);
        self.scope.truncate(names);
        self.rounds = rounds;
        written
    }

    fn state(&mut self) {
        self.declare(format!("players {}", joined((0..self.players).map(|player| format!("p{player}")))));
        self.declare(format!("enum Suit {{ {} }}", joined(SUITS)));
        self.declare("var ply: 0..=9 = 0".to_string());
        self.scope.push(Name { text: "ply".to_string(), ty: Type::Int(0, 9), is_variable: false });
        let ranges = [self.invent_range(), self.invent_range()];
        self.types.extend(ranges);
        let simple = self.types.len();
        for _ in 0..2 + self.random.below(6) {
            self.invent_type();
        }
        for place in 0..self.types.len() {
            let ty = self.types[place].clone();
            for _ in 0..*self.random.pick(if place < simple { &[0, 0, 1] } else { &[1, 1, 2] }) {
                let initial = self.literal(&ty);
                let name = self.bind(&ty, true);
                self.declare(format!("var {name}: {ty} = {initial}"));
            }
        }
    }

    fn parameters(&mut self) -> (Vec<Type>, Vec<String>) {
        let types: Vec<Type> = (0..self.random.below(3)).map(|_| self.small_type()).collect();
        let written = types.iter().map(|ty| format!("{}: {ty}", self.bind(ty, false))).collect();
        (types, written)
    }

    /// A function, which may be too large to be inlined, and may call itself as often as the state says.
    fn function(&mut self) {
        self.scoped(|this| {
            this.rounds = 12;
            let name = this.fresh("f");
            let result = this.small_type();
            let (mut parameters, mut written) = this.parameters();
            let depth = 2 + this.random.below(3);
            let mut body = this.expr(&result, depth);
            if this.one_in(3) {
                let arguments = parameters.iter().map(|ty| this.loose(ty, 1)).collect::<Vec<_>>();
                let fuel = this.fresh("n");
                let inner = format!("{name}({})", joined(arguments.into_iter().chain([format!("{fuel} - 1")])));
                let bound = this.bind(&result, false);
                let step = this.expr(&result, 2);
                body = format!("if {fuel} <= 0 then {body} else let {bound} = {inner}: {step}");
                parameters.push(Type::Int(0, 2));
                written.push(format!("{fuel}: int"));
            }
            let head = if written.is_empty() { name.clone() } else { format!("{name}({})", joined(written)) };
            let body = this.cast(&result, &format!("({body})"));
            this.declare(format!("def {head} = {body}"));
            this.routines.push(Routine { name, parameters, result: Some(result) });
        });
    }

    fn procedure(&mut self) {
        self.scoped(|this| {
            (this.rounds, this.may_use_mover, this.may_require) = (12, true, !this.simultaneous);
            let name = this.fresh("act");
            let (parameters, written) = this.parameters();
            let body = this.block(2);
            this.declare(format!("proc {name}({}) {body}", joined(written)));
            this.routines.push(Routine { name, parameters, result: None });
        });
    }

    fn turns(&mut self) {
        if self.has_turns {
            self.simultaneous = self.players > 1 && self.one_in(2);
            let (one, another) = (self.expr(&Type::Player, 2), self.expr(&Type::Player, 1));
            let turns = match self.random.below(3) {
                _ if !self.simultaneous => one,
                0 => "player".to_string(),
                1 => format!("[{one}, {another}]"),
                _ => self.cast(&Type::Set(Type::Player.into()), &format!("[p0, {one}]")),
            };
            self.declare(format!("turns {turns}"));
        }
    }

    fn moves(&mut self) {
        let keyed = self.one_in(8);
        for place in 0..1 + self.random.below(3) {
            let structure = self.random.clone();
            let copies = if keyed && place < 2 { 9 } else { 1 };
            let structure_names = self.names;
            for copy in 0..copies {
                (self.random, self.names) = (structure.clone(), structure_names);
                let key = (copies > 1).then(|| format!("ply == {}", copy % 6));
                self.rule(&format!("m{place}_{copy}"), false, key);
            }
        }
        if !self.one_in(4) {
            self.declare("move pass {}".to_string());
        }
        for place in 0..*self.random.pick(&[0, 0, 1, 2]) {
            self.rule(&format!("c{place}"), true, Some("ply % 3 == 1".to_string()));
        }
    }

    fn rule(&mut self, name: &str, chance: bool, key: Option<String>) {
        self.scoped(|this| {
            (this.may_use_mover, this.may_require) = (!chance, !this.simultaneous);
            this.rounds = if this.simultaneous { 25 } else { 2 };
            let mut parameters = Vec::new();
            let mut conditions = Vec::from_iter(key);
            for _ in 0..this.random.below(3) {
                let (ty, domain) = this.any_domain(2);
                if this.count(&ty) > MAX_CODES {
                    continue;
                }
                let name = this.bind(&ty, false);
                conditions.extend(this.leading_test(&name, &ty));
                parameters.push(format!("{name} in {domain}"));
            }
            conditions.extend(this.one_in(2).then(|| this.expr(&Type::Bool, 3)));
            let mut head = format!("{}move {name}", if chance { "chance " } else { "" });
            if !parameters.is_empty() {
                head += &format!("({})", joined(parameters));
            }
            if !chance && this.one_in(6) {
                head += &format!(" by {}", this.expr(&Type::Player, 1));
            }
            if !conditions.is_empty() {
                head += &format!(" when {}", conditions.join(" and "));
            }
            if chance && this.one_in(2) {
                let weight = this.number(2);
                head +=
                    &if this.risks_fault() { format!(" weight {weight}") } else { format!(" weight abs({weight})") };
            }
            let body = this.block(2);
            this.declare(if chance {
                format!("{head} {{\n  ply += 1{}", &body[1..])
            } else {
                format!("{head} {body}")
            });
        });
    }

    fn ending(&mut self) {
        (self.may_use_mover, self.may_require, self.rounds) = (!self.simultaneous, false, 4);
        self.routines.retain(|routine| routine.result.is_some());
        let resolve = if self.one_in(3) { self.block(1) } else { "{\n}".to_string() };
        self.declare(format!("resolve {{\n  ply += 1{}", &resolve[1..]));
        let early = self.expr(&Type::Bool, 2);
        self.declare(format!("end when ply >= 6 or (ply > 3 and {early})"));
        self.scope.push(Name { text: "p".to_string(), ty: Type::Player, is_variable: false });
        if !self.one_in(3) {
            let occasion = *self.random.pick(&["stuck", "end", "ply > 4"]);
            let condition = self.expr(&Type::Bool, 3);
            self.declare(format!("win(p) when {occasion} and {condition}"));
        }
        if self.one_in(2) {
            let payoff = self.number(3);
            self.declare(format!("payoff(p) = {payoff}"));
        }
    }
}
