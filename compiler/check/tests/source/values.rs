//! What expressions evaluate to.

use pretty_assertions::assert_eq;

use crate::printed;

fn expect(cases: &[(&str, &str)]) {
    let wrong = cases
        .iter()
        .map(|(source, wanted)| (source, wanted, printed(source)))
        .filter(|(_, wanted, got)| **wanted != got);
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

#[test]
fn operators_and_built_in_functions() {
    expect(&[
        ("print -7 div 2, -7 % 2, 7 / 2, 0.1 + 0.2, (7/2) div 1", "-4 1 7/2 3/10 3"),
        ("print (1, 2) + 2 * (0, 1), -(1, 2), (1, 5) < (2, 0)", "(1, 4) (-1, -2) true"),
        ("print [1, 2] + [1/2], [3, 1, 2] - [2], ([1, 2, 3])[1..3]", "[1, 2, 1/2] [1, 3] [2, 3]"),
        ("let xs = [k * k % 1009 for k in 0..600]\nprint len(n for n in -5..2000 if n in xs), xs[32]", "505 15"),
        ("print len(0..1000000000000), 5 in 0..1000000000000", "1000000000000 true"),
        ("print first(n for n in 0..1000000000000 if n * n > 50)", "8"),
        ("print sum([]), xor([1, 3, 5]), distinct([1, 1]), abs(-3), max(1, 5/2, 2)", "0 7 false 3 5/2"),
        ("print xor(x > 0 for x in []), xor(x + 1 for x in []), [x.no_field for x in []]", "false 0 []"),
        ("enum E { a, b, c }\nprint next(c), index(b), max(E), [x for x in E?]", "a 1 c [none, a, b, c]"),
        (
            "print reach([1], x => [2 * x % 7]), reach([0], x => [x + 1 for _ in 0..1 if x < 3])",
            "[1, 2, 4] [0, 1, 2, 3]",
        ),
        ("print [(x, y) for n in 1..3 for (x, y) in (0..n, 0..1)]", "[(0, 0), (0, 0), (1, 0)]"),
        ("record P(x: 0..3, y: bool)\nprint P(y = true, x = 2), P(1, false).x", "P(2, true) 1"),
        ("import board\nprint len(lines(7, 6, 4)), len(lines(3, 3, 3)), len(lines(2, 2, 1))", "69 8 4"),
    ]);
}

#[test]
fn lists_convert_and_single_values_fill() {
    expect(&[
        ("def f(s: set of 0..9) = s\nprint f([3, 1, 3]), f([1, 2]) == [2, 1]", "[1, 3] true"),
        ("def f(s: set of 0..9) = if true then [2, 1] else s\nprint f([])", "[1, 2]"),
        ("def f(a: array[2] of bool?) = a\nprint f(none), f(true), f(none) == none", "[none, none] [true, true] true"),
        (
            "def f(a: array[2] of set of 0..3) = a\nprint f([]), f([2, 1]), f([[1], []])",
            "[[], []] [[1, 2], [1, 2]] [[1], []]",
        ),
        ("def f(a: array[2, 2] of int) = a[1, 0]\nprint f([[1, 2], [3, 4]]), f([1, 2, 3, 4])", "3 3"),
    ]);
}

#[test]
fn faults_wait_until_they_are_reached() {
    expect(&[
        ("print [if n > 5 then 1 div 0 else n for n in 0..2]", "[0, 1]"),
        ("print false and 1 div 0 == 0, 1 div 0", "false division by zero in 1 div 0"),
        ("def unless(a, b) = a or b\nprint forall n in 0..3: unless(n == 0, 6 div n >= 3)", "true"),
        ("def ignore(x) = 0\nprint ignore(1 div 0)", "division by zero in 1 div 0"),
        ("def f(x) = if x == none then 0 else x + 1\nprint f(none), f(2)", "0 3"),
        ("def f(xs) = if len(xs) == 0 then 0 else xs[0].size\nprint f([])", "0"),
    ]);
}

#[test]
fn functions_recur_and_take_functions() {
    expect(&[
        (
            "def fib(n) = if n < 2 then n else fib(n - 1) + fib(n - 2)\nprint fib(80), [fib(n) for n in 5..8]",
            "23416728348467685 [5, 8, 13]",
        ),
        (
            "def even(n) = n == 0 or odd(n - 1)\ndef odd(n) = n != 0 and even(n - 1)\nprint [even(n) for n in 0..3], odd(7)",
            "[true, false, true] true",
        ),
        (
            "def mex(xs) = first(n for n in 0..=len(xs) if n not in xs)\ndef g(n) = mex([g(n - k) for k in [1, 2] if k <= n])\nprint [g(n) for n in 0..5], g(7)",
            "[0, 1, 2, 0, 1] 1",
        ),
        ("def down(n) = if n == 0 then [] else [n] + down(n - 1)\nprint [down(n) for n in 0..3]", "[[], [1], [2, 1]]"),
        ("def half(n) = if n == 0 then 1 else half(n - 1) / 2\nprint [half(n) for n in 0..3]", "[1, 1/2, 1/4]"),
        (
            "def steps(n) = if n == 1 then 0 else 1 + steps(if n % 2 == 0 then n div 2 else 3 * n + 1)\nprint max(steps(n) for n in 1..28)",
            "111",
        ),
        (
            "def map(f, xs) = [f(x) for x in xs]\nprint [map(x => x + k, 0..2) for k in 0..2], map(abs, [-1])",
            "[[0, 1], [1, 2]] [1]",
        ),
        (
            "def times(f, n, x) = if n == 0 then x else times(f, n - 1, f(x))\nprint [times(x => x * k, k, 1) for k in 1..4]",
            "[1, 4, 27]",
        ),
        (
            "def fold(f, xs, a) = if xs == [] then a else fold(f, xs[1..len(xs)], f(a, xs[0]))\nprint fold((a, b) => a * b, [2, 3, 4], 1)",
            "24",
        ),
        ("def f(a, b = a + 1) = (a, b)\nprint f(1), f(b = 0, a = 5)", "(1, 2) (5, 0)"),
    ]);
}

#[test]
fn names_hide_and_come_in_any_order() {
    expect(&[
        ("print a\nlet a = b + 1\nlet (b, _) = (2, 3)", "3"),
        ("def len(x) = 0\nprint len([1]), std.len([1])", "0 1"),
        ("import board\nlet around = 1\nprint around, len(std.around)", "1 8"),
        ("import \"def one = 1\"\nprint one", "1"),
    ]);
}

#[test]
fn a_procedure_with_typed_parameters_may_name_the_result_of_a_recursion() {
    let source = "def f(n) = f(n)
                  def size(n) = if n == 0 then 1 else size(n - 1)
                  proc p(k: 0..3) { let x = f(k); var y: 0..=size(k) = 0; y = x }
                  print 1";
    assert_eq!(printed(source), "1");
}

#[test]
fn the_latest_of_many_local_names_wins() {
    let lets: String = (0..300).map(|n| format!("let x{} = {n}: ", n % 170)).collect();
    let names: Vec<_> = (0..170).map(|n| format!("x{n}")).collect();
    let latest: Vec<_> = (0..170).map(|n| if n < 130 { n + 170 } else { n }).collect();
    assert_eq!(printed(&format!("print {lets}[{}]", names.join(", "))), format!("{latest:?}"));
}

#[test]
fn long_chains_of_definitions_are_checked_once_each() {
    let links = (1..=3000).map(|n| format!("def d{n}(x) = max(d{0}(x), d{0}(x))\n", n - 1));
    assert_eq!(printed(&format!("def d0(x) = x\n{}print d3000(4)", links.collect::<String>())), "4");
}
