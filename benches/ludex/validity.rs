//! Deciding validity, on families of formulas that are hard in different ways.

use crate::bench::Bench;

/// Each family is a definition of `n` letters `p(i)` and agents `a(i)`, with a size and a question.
const FAMILIES: &[(&str, usize, &str)] = &[
    ("pigeons under a box", 72, "valid(pigeons(8))"),
    ("induction along a chain", 40, "valid(chain)"),
    ("a counter that fills", 10, "satisfiable(counter and <x*> full)"),
    ("a counter that misses", 30, "valid(counter -> [(x; x)*] not full)"),
    ("muddy children", 8, "valid(children -> [!some_muddy] after_silence(n - 1))"),
];

const DEFINITIONS: &str = "
def pigeons(holes) =
  (forall i in 0..=holes: [x] exists h in 0..holes: p(i * holes + h)) ->
  [x] exists h in 0..holes, i in 0..=holes, j in 0..i: p(i * holes + h) and p(j * holes + h)
def chain = p(0) and [x*] (forall i in 0..n: p(i) -> [x] p((i + 1) % n)) -> [x*] exists i in 0..n: p(i)
def full = forall i in 0..n: p(i)
def counter = (forall i in 0..n: not p(i)) and
  [x*] forall i in 0..n: if p(i) <-> (forall j in 0..i: p(j)) then [x] not p(i) else [x] p(i)
def some_muddy = exists i in 0..n: p(i)
def children = full and common(player, forall i in 0..n, j in 0..n: i != j -> knows_whether(a(i), p(j)))
def silence = forall i in 0..n: not knows_whether(a(i), p(i))
def after_silence(rounds) = if rounds == 0 then forall i in 0..n: knows(a(i), p(i)) else [!silence] after_silence(rounds - 1)
";

pub fn run(bench: &Bench) {
    for &(name, size, question) in FAMILIES {
        bench.case(&format!("validity of {name}"), || {
            let letters = |stem: &str, count| (0..count).map(|it| format!("{stem}{it}")).collect::<Vec<_>>().join(", ");
            let (atoms, agents) = (letters("p", size), letters("a", size.min(32)));
            let declarations = format!("let n = {size}\natoms {atoms}\nagents {agents}\nactions x\n");
            let numbering = format!("def p(i) = [{atoms}][i]\ndef a(i) = [{agents}][i]");
            let file = bench.file("family.game", &format!("{declarations}{numbering}{DEFINITIONS}assert {question}\n"));
            format!("{:.2} s with {size} atoms", bench.ludex(&["run", &file]).seconds)
        });
    }
}
