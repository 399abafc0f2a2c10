//! What to write instead of a name that other languages, or textbooks, have.

use ludex_grammar::notation;

const ADVICE: &[(&[&str], &str)] = &[
    (&["True", "TRUE", "False", "FALSE"], "the truth values are `true` and `false`"),
    (&["None", "null", "nil", "NULL"], "the absence of a value is `none`"),
    (&["all"], "write `forall x in D: c`"),
    (&["count"], "to count, write `len(x for x in D if c)`"),
    (&["length", "size"], "`len(xs)` is the number of elements"),
    (&["range"], "the integers below `n` are written `0..n`"),
    (&["mod"], "`a div b` rounds down, and `a % b` is the remainder"),
    (&["ln"], "`log(x)` is the natural logarithm"),
    (&["avg", "average"], "write `sum(xs) / len(xs)`, or for the end of play `mean(e, s, t)`"),
    (&["opponent"], "`other(p)` is the other player"),
    (&["current_player", "currentPlayer"], "`mover` is the player on turn"),
    (&["random", "rand"], "chance acts by a `chance move`, as in `chance move roll(n in 1..=6) { die = n }`"),
    (&["return", "break", "continue"], "a block runs to its end; put the rest under `if`, or loop with `while`"),
    (&["string", "str", "String"], "text is only for `print`; name the possibilities with an `enum`"),
    (&["float", "real", "double"], "fractions have the type `rational`"),
    (&["help", "quit", "exit"], "the REPL's own commands start with a colon: `:help`, `:quit`"),
    (&["undo", "reload", "why"], "the REPL's own commands start with a colon: `:undo`, `:reload`, `:why FORMULA`"),
    (&["show", "moves"], "the REPL's own commands start with a colon: `:show`, `:moves`"),
    (&["hint"], "`solve().best` gives the best moves"),
    (&["lines", "orthogonal", "diagonal", "around", "hexagonal"], "the library has it: write `import board`"),
];

pub(super) fn advice(name: &str) -> Option<&'static str> {
    ADVICE.iter().find(|(names, _)| names.contains(&name)).map(|(_, advice)| *advice).or_else(|| notation::advice(name))
}
