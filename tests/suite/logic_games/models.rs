//! Evaluation, comparison and bisimulation on random models, against the interpreter and the model checker.

use ludex_game::Random;

use super::{for_seeds, repeat, run};

/// A Kripke model with one proposition `p`, one relation `a`, and the actual world 0.
struct Kripke {
    marks: Vec<bool>,
    edges: Vec<Vec<bool>>,
}

impl Kripke {
    fn random(random: &mut Random, most: usize) -> Kripke {
        let size = 1 + random.below(most);
        let mut row = |odds| (0..size).map(|_| random.below(odds) == 0).collect::<Vec<_>>();
        Kripke { marks: row(3), edges: (0..size).map(|_| row(2)).collect() }
    }

    fn source(&self, name: &str) -> String {
        let Kripke { marks, edges } = self;
        let size = self.marks.len();
        format!(
            "model {name} {{\n  def marks = {marks:?}\n  def edges = {edges:?}\n  var w: 0..{size}\n  var p: bool
  worlds when p == marks[w]\n  actual w == 0\n  move a(to in 0..{size}) when edges[w][to] {{ w = to; p = marks[to] }}\n}}\n"
        )
    }

    /// Whether the worlds agree to this modal depth, by the definition.
    fn agrees(&self, other: &Kripke, depth: usize) -> bool {
        let mine = 0..self.marks.len();
        let theirs = 0..other.marks.len();
        let table = |test: &dyn Fn(usize, usize) -> bool| -> Vec<Vec<bool>> {
            mine.clone().map(|x| theirs.clone().map(|y| test(x, y)).collect()).collect()
        };
        let refine = |alike: Vec<Vec<bool>>, _| {
            table(&|x, y| {
                let (left, right) =
                    (mine.clone().filter(|u| self.edges[x][*u]), theirs.clone().filter(|v| other.edges[y][*v]));
                alike[x][y]
                    && left.clone().all(|u| right.clone().any(|v| alike[u][v]))
                    && right.clone().all(|v| left.clone().any(|u| alike[u][v]))
            })
        };
        (0..depth).fold(table(&|x, y| self.marks[x] == other.marks[y]), refine)[0][0]
    }

    /// Whether duplicator lasts so many rounds with these pebbles, of which those that are `None` are yet to be placed.
    fn lasts(&self, other: &Kripke, pebbles: &[Option<(usize, usize)>], rounds: usize) -> bool {
        let placed = || pebbles.iter().flatten();
        let is_sound = placed().all(|&(x, y)| {
            self.marks[x] == other.marks[y]
                && placed().all(|&(u, v)| (x == u) == (y == v) && self.edges[x][u] == other.edges[y][v])
        });
        let answers = |pebble: usize| {
            let goes_on = |x, y| {
                let mut moved = pebbles.to_vec();
                moved[pebble] = Some((x, y));
                self.lasts(other, &moved, rounds - 1)
            };
            let (mine, theirs) = (0..self.marks.len(), 0..other.marks.len());
            mine.clone().all(|x| theirs.clone().any(|y| goes_on(x, y)))
                && theirs.clone().all(|y| mine.clone().any(|x| goes_on(x, y)))
        };
        is_sound && (rounds == 0 || (0..pebbles.len()).all(answers))
    }

    /// The first-order type of the picked worlds to this quantifier depth, which decides the comparison game.
    fn hintikka(&self, picked: &[usize], depth: usize) -> String {
        let pairs =
            picked.iter().flat_map(|x| picked.iter().map(move |y| (self.marks[*x], x == y, self.edges[*x][*y])));
        let worlds = (0..self.marks.len()).filter(|_| depth > 0);
        let extensions: std::collections::BTreeSet<_> =
            worlds.map(|world| self.hintikka(&[picked, &[world]].concat(), depth - 1)).collect();
        format!("{:?}{extensions:?}", pairs.collect::<Vec<_>>())
    }
}

fn first_order(random: &mut Random, depth: usize, variables: usize) -> String {
    let kind = if depth == 0 { 0 } else { random.below(9) };
    let size = random.below(4);
    let mut part = |variables| first_order(random, depth - 1, variables);
    match kind {
        1 => format!("(not {})", part(variables)),
        2..=5 => format!("({} {} {})", part(variables), ["and", "or", "->", "<->"][kind - 2], part(variables)),
        6..=8 => format!("({} x{variables} in 0..{size}: {})", ["forall", "exists"][kind % 2], part(variables + 1)),
        _ => {
            let mut term =
                || if variables == 0 { random.below(3).to_string() } else { format!("x{}", random.below(variables)) };
            format!("related({}, {})", term(), term())
        }
    }
}

#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    "a", "a", "a", "a", "a*", "a; a", "(?p; a)*", "a | ?p", "~a",
    "dual(a)", "(a; dual(a))*", "dual(dual(a | ?p)*); a", "(dual(a*); a)*", "while not p do dual(a)",
    "if p then dual(a) else a", "choose v in 0..2: dual(a(w + v))", "twice(dual(a) | a)", "from(w)*",
];

/// Definitions that some of the programs use, for a model's last lines.
const NAMED_PROGRAMS: &str = "  program twice(g) = g; g\n  program from(v) = dual(a); ?(w != v)\n}\n";

/// The variables are those that may stand here. Under a negation only the hidden ones may, which keeps all positive.
fn modal(random: &mut Random, depth: usize, usable: &[usize], hidden: &[usize]) -> String {
    let kind = if depth == 0 { 0 } else { 1 + random.below(10) };
    let program = *random.pick(PROGRAMS);
    let mut part = |usable: &[usize], hidden: &[usize]| modal(random, depth - 1, usable, hidden);
    match kind {
        1 => format!("(not {})", part(hidden, usable)),
        2 | 3 => format!("({} {} {})", part(usable, hidden), ["and", "or"][kind % 2], part(usable, hidden)),
        4 => format!("({} -> {})", part(hidden, usable), part(usable, hidden)),
        5 | 6 => format!("(<{program}> {})", part(usable, hidden)),
        7 | 8 => format!("([{program}] {})", part(usable, hidden)),
        9 | 10 => format!("({} X{depth}: {})", ["mu", "nu"][kind % 2], part(&[usable, &[depth]].concat(), hidden)),
        _ if !usable.is_empty() && random.below(4) > 0 => format!("X{}", random.pick(usable)),
        _ => "p".to_string(),
    }
}

#[test]
fn verifier_wins_just_the_true_first_order_formulas() {
    for_seeds(3, |random| {
        let table: Vec<Vec<bool>> = (0..3).map(|_| (0..3).map(|_| random.below(2) == 0).collect()).collect();
        let case = || {
            let formula = first_order(random, 4, 0);
            format!(
                "use evaluation({formula})\nassert wins(verifier) == {formula} and can_end(falsifier, win(falsifier)) != {formula}"
            )
        };
        format!("def related(x, y) = {table:?}[x][y]\n{}", repeat(30, case))
    });
}

#[test]
fn verifier_wins_just_the_true_fixed_point_formulas() {
    for seed in 0..12 {
        let random = &mut Random::stream(seed, 0);
        let model = Kripke::random(random, 5).source("M").replace("}\n}\n", &format!("}}\n{NAMED_PROGRAMS}"));
        let mut case = || {
            let binders = *random.pick(&["nu X7: mu X8: nu X9", "mu X7: nu X8: mu X9"]);
            let formula = format!("{binders}: {}", modal(random, 4, &[7, 8, 9], &[]));
            format!("use M\nprint {formula}\nuse evaluation(M, {formula})\nprint wins(verifier)")
        };
        let script = model + &repeat(20, &mut case);
        let answers = run(seed, &script);
        let answers: Vec<_> = answers.lines().collect();
        assert_eq!(answers.len(), 40);
        let wrong = answers.chunks(2).position(|pair| pair[0] != pair[1]);
        assert_eq!(wrong, None, "seed {seed}:\n{script}");
    }
}

/// The formula that spoiler's win prints, if spoiler wins.
fn separation(seed: u64, models: &str, game: &str) -> Option<String> {
    let printed = run(seed, &format!("{models}use {game}\nprint wins(spoiler)\nprint solve().witness"));
    printed.starts_with("true").then(|| printed.lines().last().unwrap().to_string())
}

#[test]
fn spoiler_wins_a_comparison_just_where_a_formula_of_that_depth_separates() {
    for seed in 0..30 {
        let random = &mut Random::stream(seed, 0);
        let left = Kripke::random(random, 4);
        let right = Kripke::random(random, 4);
        let rounds = 1 + random.below(3);
        let formula =
            separation(seed, &(left.source("M") + &right.source("N")), &format!("comparison(M, N, {rounds})"));
        assert_eq!(formula.is_none(), left.hintikka(&[], rounds) == right.hintikka(&[], rounds), "seed {seed}");
        if let Some(formula) = formula {
            assert!(!formula.contains(&format!("x{}", rounds + 1)), "seed {seed}: {formula}");
            paste_back(seed, &(left.source("M") + &right.source("N")), &formula);
        }
    }
}

fn paste_back(seed: u64, models: &str, formula: &str) {
    run(seed, &format!("{models}use M\nassert {formula}\nuse N\nassert not ({formula})"));
}

#[test]
fn spoiler_wins_a_pebble_game_just_where_a_formula_with_so_few_variables_separates() {
    let mut separated = 0;
    for seed in 0..30 {
        let random = &mut Random::stream(seed, 0);
        let (mut left, mut right) = (Kripke::random(random, 4), Kripke::random(random, 4));
        // Worlds that differ by themselves would decide most games in one round.
        for model in [&mut left, &mut right] {
            model.marks.fill(false);
            (0..model.marks.len()).for_each(|world| model.edges[world][world] = false);
        }
        let (pebbles, rounds) = (1 + random.below(4).min(1), 3 + random.below(2));
        let models = left.source("M") + &right.source("N");
        let formula = separation(seed, &models, &format!("comparison(M, N, {rounds}, pebbles = {pebbles})"));
        assert_eq!(formula.is_none(), left.lasts(&right, &vec![None; pebbles], rounds), "seed {seed}");
        let endless = separation(seed, &models, &format!("comparison(M, N, pebbles = {pebbles})"));
        assert!(endless.is_some() || formula.is_none(), "seed {seed}");
        if let Some(formula) = endless {
            assert!(!formula.contains(&format!("x{}", pebbles + 1)), "seed {seed}: {formula}");
            paste_back(seed, &models, &formula);
            separated += 1;
        }
    }
    assert!((10..30).contains(&separated), "{separated} of 30 pairs are separated");
}

#[test]
fn spoiler_wins_a_bisimulation_just_where_a_modal_formula_separates() {
    for seed in 0..30 {
        let random = &mut Random::stream(seed, 1);
        let (left, mut right) = (Kripke::random(random, 4), Kripke::random(random, 4));
        right.marks[0] = left.marks[0];
        let models = left.source("M") + &right.source("N");
        let formula = separation(seed, &models, "bisimulation(M, N)");
        assert_eq!(formula.is_none(), left.agrees(&right, 16), "seed {seed}");
        if let Some(formula) = formula {
            paste_back(seed, &models, &formula);
        }
        let claim = |rounds| {
            format!("use bisimulation(M, N, {rounds})\nassert wins(duplicator) == {}\n", left.agrees(&right, rounds))
        };
        run(seed, &(models + &(0..4).map(claim).collect::<String>()));
    }
}

#[test]
fn duplicator_wins_on_linear_orders_by_the_known_bound() {
    let mut script = "model Order(n) {\n  var x: 0..n\n  move less(y in x + 1..n) { x = y }\n}\n".to_string();
    for (m, n, rounds) in (1..=8).flat_map(|m| (1..=3).flat_map(move |rounds| [(m, m, rounds), (m, m + 1, rounds)])) {
        let wins = m == n || m >= (1 << rounds) - 1;
        script += &format!("use comparison(Order({m}), Order({n}), {rounds})\nassert wins(duplicator) == {wins}\n");
    }
    script += "use comparison(Order(15), Order(16), 4)\nassert wins(duplicator)\n";
    script += "use comparison(Order(6), Order(40), 1000)\nassert wins(spoiler)\n";
    run(0, &script);
}
