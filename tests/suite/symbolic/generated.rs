//! Both kinds of sets on generated games, models and formulas. `LUDEX_SEEDS=0..2000` runs more.

use std::sync::Arc;

use ludex::question::{Count, Eval, Solve};
use ludex::{Engine, Resources, Session, Sets, Source, System};
use ludex_game::Random;
use ludex_test_games::seeds;

/// Writes source over the variables `x`, `y`, `flag` and `card`, the players `a` and `b`, and the moves `m` and `n`.
struct Writer {
    random: Random,
    is_model: bool,
    has_events: bool,
    /// Whether `best` has a meaning that diagrams can give it.
    is_solvable: bool,
    /// The fixed-point variables that may stand here.
    variables: Vec<String>,
}

impl Writer {
    fn pick(&mut self, choices: &[&str]) -> String {
        (*self.random.pick(choices)).to_owned()
    }

    fn player(&mut self) -> String {
        self.pick(&["a", "b"])
    }

    fn number(&mut self) -> String {
        self.pick(&["x", "y", "(x + y) % 3", "1", "2", "max(x, y) div 2", "(if flag[0] then y else 2)"])
    }

    /// A condition on the state, which never fails.
    fn condition(&mut self) -> String {
        let (left, right) = (self.number(), self.number());
        match self.random.below(6) {
            0 => self.pick(&["flag[0]", "flag[1]", "not flag[x % 2]", "card == none", "card != 1"]),
            1 => format!("({} or {})", self.condition(), self.condition()),
            _ => format!("{left} {} {right}", self.pick(&["==", "!=", "<=", ">", "!="])),
        }
    }

    fn statement(&mut self) -> String {
        let (number, condition) = (self.number(), self.condition());
        match self.random.below(6) {
            0 => format!("x = ({number} + k) % 4"),
            1 => format!("y = (y + {number}) % 3"),
            2 => format!("flag[k] = {condition}"),
            3 => format!("card = if {condition} then k else none"),
            4 => format!("if {condition} {{ x = (x + 1) % 4 }}"),
            _ => "flag[1 - k] = not flag[k]".to_owned(),
        }
    }

    fn rule(&mut self, head: &str, guard: String) -> String {
        format!("{head}(k in 0..2) when {guard} {{ {}; {} }}\n", self.statement(), self.statement())
    }

    fn view(&mut self, player: &str) -> String {
        let seen = self.pick(&["x", "(y, flag)", "x + y", "(card, x > y)", "flag[0] == flag[1]", "(x, y, card)", "0"]);
        format!("view({player}) = {seen}\n")
    }

    fn model(&mut self) -> String {
        let mut text = "model G {\nplayers a, b\nvar x: 0..4\nvar y: 0..3\nvar flag: array[2] of bool\n".to_owned();
        text += &format!("var card: (0..2)?\nworlds when flag[0] or {}\n", self.condition());
        text += &format!("actual flag[0] and x == {} and card != 0\n", self.random.below(4));
        text += &(self.view("a") + &self.view("b") + &format!("plausibility(a) = {}\n", self.number()));
        for head in ["move m", "move n"] {
            let guard = self.condition();
            text += &self.rule(head, guard).replace(" when", &self.pick(&[" when", " by a when"]));
        }
        if self.has_events {
            let guard = format!("(k == 0 or possible(b, {}))", self.condition());
            text += &self.rule("secret event e", guard).replace(" when", " by a when");
            let (guard, shown, weight) = (self.condition(), self.number(), self.number());
            text += &format!("silent event f when {guard} weight {weight} {{ reveal {shown} to b }}\n");
        }
        text + "}\n"
    }

    fn game(&mut self) -> String {
        let mut text = "game G {\nplayers a, b\nvar x: 0..4 = 0\nvar y: 0..3 = 1\n".to_owned();
        text += "var flag: array[2] of bool = false\nvar card: (0..2)? = none\n";
        let kind = self.random.below(7);
        self.is_solvable = kind > 2;
        let (first, second, goal) = (self.condition(), self.condition(), self.condition());
        text += &self.rule("move m", if kind == 0 { "true".to_owned() } else { format!("(k == 0 or {first})") });
        text += &match kind {
            0 => self.rule("move n", "true".to_owned()) + &self.view("a") + &self.view("b"),
            1 => self.rule("chance move n", format!("x == 1 and {second}")),
            2 => self.rule("move n", second) + "turns if y == 1 then [a, b] else if flag[0] then [a] else [b]\n",
            _ => self.rule("move n", second),
        };
        if kind == 3 {
            // Play only moves forward.
            text += "var ply: 0..=6 = 0\nresolve { ply += 1 }\nend when ply == 6 or stuck\n";
        }
        text + &match self.random.below(3) {
            0 if kind != 3 => {
                "end when x == 3 or stuck\npayoff(p) = (y - 1) * (if p == a then 1 else -1)\n}\n".to_owned()
            }
            _ => format!("win(p) when x == 3 and {goal} and (p == a) == (y == 0)\n}}\n"),
        }
    }

    /// Writes a part in which no fixed-point variable may stand.
    fn closed<T>(&mut self, write: impl FnOnce(&mut Writer) -> T) -> T {
        let outer = std::mem::take(&mut self.variables);
        let text = write(self);
        self.variables = outer;
        text
    }

    fn step(&mut self) -> String {
        match self.random.below(9) {
            0 => format!("{}.any", self.player()),
            1 => format!("(m & {}.any)", self.player()),
            2 if self.is_solvable => "best".to_owned(),
            3 if !self.is_model => "careful".to_owned(),
            _ => self.pick(&["any", "m", "n", "m(0)", "n(y % 2)", "(m(1) | n(0))", "m(card + 0)"]),
        }
    }

    fn program(&mut self, depth: usize) -> String {
        let (player, Some(depth)) = (self.player(), depth.checked_sub(1)) else { return self.step() };
        match self.random.below(10) {
            0 => format!("({}; {})", self.program(depth), self.program(depth)),
            1 => format!("({} | {})", self.program(depth), self.program(depth)),
            2 => format!("({})*", self.program(depth)),
            3 => format!("~({})", self.program(depth)),
            4 => format!("?({})", self.closed(|this| this.formula(depth))),
            5 => format!("{}({player})", self.pick(&["alike", "likelier", "better", "strictly_better"])),
            6 => self.pick(&["(alike(a) & alike(b))", "anywhere"]),
            _ => self.step(),
        }
    }

    fn update(&mut self, depth: usize) -> String {
        let formula = self.formula(depth);
        match self.random.below(10) {
            0 => format!("tell({})", self.number()),
            1 => format!("upgrade({formula})"),
            2 => format!("suggest({formula})"),
            3 => format!("limit(!({formula}))"),
            4 => format!("(!({formula}) | {})*", self.program(0).replace("best", "any")),
            5 => format!("(dual(!({formula}) | tell(y)); {})", self.program(0).replace("best", "any")),
            6..=8 if self.has_events => self.pick(&["e", "f", "e(1)", "a.e(y % 2)", "(e(0); f)"]),
            _ => format!("!({formula})"),
        }
    }

    fn formula(&mut self, depth: usize) -> String {
        let player = self.player();
        let Some(depth) = depth.checked_sub(1) else {
            return match self.random.below(12) {
                0..=5 if !self.variables.is_empty() => self.random.pick(&self.variables).clone(),
                0 | 1 => self.pick(&["end", "turn(a)", "win(b)", "(end and payoff(a) > 0)"]),
                2 => self.pick(&[
                    "card > 0",
                    "(card == none or card > 0)",
                    "knows_value(a, y)",
                    "knows_value(b, (x, card))",
                ]),
                _ => format!("({})", self.condition()),
            };
        };
        match self.random.below(14) {
            0 => format!("({} and {})", self.formula(depth), self.formula(depth)),
            1 => format!("({} or {})", self.formula(depth), self.formula(depth)),
            2 => format!("(not {})", self.closed(|this| this.formula(depth))),
            3 | 4 => format!("(<{}> {})", self.program(depth), self.formula(depth)),
            5 => format!("([{}] {})", self.program(depth), self.formula(depth)),
            6 => format!("can_step({}, {})", self.pick(&["a", "b", "[a, b]"]), self.formula(depth)),
            7 => {
                let name = format!("X{depth}");
                self.variables.push(name.clone());
                let body = format!("{} {} {}", self.formula(depth), self.pick(&["and", "or"]), self.formula(depth));
                self.variables.pop();
                format!("({} {name}: {body})", self.pick(&["mu", "nu"]))
            }
            8 => format!(
                "{}({player}, {})",
                self.pick(&["knows", "believes", "can_end", "can_keep"]),
                self.formula(depth)
            ),
            9 => format!("common([a, b], {})", self.formula(depth)),
            10 | 11 => self.closed(|this| {
                let is_solvable = std::mem::take(&mut this.is_solvable);
                let (update, after) = (this.update(depth.min(1)), this.formula(depth));
                this.is_solvable = is_solvable;
                if this.random.below(2) == 0 {
                    format!("(<{update}> {after})")
                } else {
                    format!("([{update}] {after})")
                }
            }),
            12 if !self.is_model => format!("{}(careful, {})", self.pick(&["ensures", "keeps"]), self.formula(depth)),
            12 => self.closed(|this| format!("(ifp Y: {} or not <{}> Y)", this.formula(depth), this.step())),
            _ => self.closed(|this| format!("(len([i for i in 0..2 if <m(i)> {}]) == x % 3)", this.formula(depth))),
        }
    }
}

fn session(source: &str, sets: Sets) -> Session {
    let mut session = Session::new(&Resources::new(Arc::new(System)), Engine::Interpreter);
    session.keep_sets(sets);
    session.declare(&Source::text("generated", source)).unwrap_or_else(|error| panic!("{error}\n{source}"));
    session.use_default_game().unwrap_or_else(|error| panic!("{error}\n{source}"));
    session
}

/// An answer without the name of its method, or that there was an error. A refusal is neither.
fn outcome(answer: ludex::Result<ludex::Report>) -> Option<String> {
    let answer = answer.inspect_err(|error| assert!(!error.to_string().contains("symbolic engine"), "{error}")).ok()?;
    Some(answer.to_string().lines().filter(|line| !line.starts_with("method")).collect())
}

#[test]
fn both_kinds_of_sets_give_the_same_answers() {
    let (mut answers, mut errors, mut differing) = (0, 0, Vec::new());
    for seed in seeds(0..24) {
        let (is_model, has_events, variables) = (seed % 2 == 0, seed % 4 == 0, Vec::new());
        let mut writer =
            Writer { random: Random::stream(seed, 0), is_model, has_events, is_solvable: false, variables };
        let mut source = if is_model { writer.model() } else { writer.game() };
        if !is_model {
            let strategy = format!("strategy careful for a = m(0) | (any; ?({}))\n}}\n", writer.condition());
            source.replace_range(source.len() - 2.., &strategy);
        }
        let mut sessions = [Sets::Explicit, Sets::Symbolic].map(|sets| session(&source, sets));
        let mut compare = |what: &str, ask: &dyn Fn(&mut Session) -> ludex::Result<ludex::Report>| {
            let [explicit, symbolic] = sessions.each_mut().map(|session| outcome(ask(session)));
            (answers, errors) = (answers + 1, errors + usize::from(explicit.is_none()));
            if explicit != symbolic {
                eprintln!("{source}seed {seed}: {what}\n{explicit:?} by lists, {symbolic:?} by diagrams\n");
                differing.push(seed);
            }
        };
        compare("count", &|session| session.ask(&Count::default()));
        if writer.is_solvable {
            let mut all = Solve::default();
            all.all = true;
            compare("solve --all", &|session| session.ask(&all));
        }
        for round in 0..12 {
            let formula = writer.formula(1 + round % 3);
            for query in [format!("positions({formula})"), format!("values({formula})")] {
                compare(&query, &|session| session.ask(&Eval::new(&query)));
            }
            if round % 4 == 3 {
                writer.is_solvable = false;
                let program = if round == 7 { writer.program(2) } else { writer.update(1) };
                compare(&program, &|session| {
                    session.play(&program).and_then(|()| session.ask(&Eval::new("values(x + y)")))
                });
            }
        }
    }
    assert_eq!(differing, [0; 0], "these seeds differ");
    assert!(errors < answers / 3, "{errors} of {answers} questions fail");
}
