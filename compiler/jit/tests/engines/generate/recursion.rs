//! Writes rules that need much stack: recursion that goes deep, through functions whose frames are wide.

use super::Generator;
use super::types::joined;

/// `wide(n)` gives this many tuples of this many tuples of this many integers, which is 4 KiB.
const SIDE: usize = 8;

impl Generator {
    /// Declares a move that recurses deeply. The wide frame is that of the recursive function, or of the guard itself.
    /// Half of the games also make `stuck` try that move, from the bottom of another recursion.
    pub fn deep_recursion(&mut self) {
        let tuple = |part: &str| format!("({})", joined([part; SIDE]));
        self.declare(format!("type Row = {}", tuple("int")));
        self.declare(format!("type Page = {}", tuple("Row")));
        self.declare(format!("record Wide(pages: {}, last: int)", tuple("Page")));
        let leaf = format!("let row = {}: let page = {}: Wide({}, 1)", tuple("n"), tuple("row"), tuple("page"));
        self.declare(format!("def wide(n: int) = if n <= 0 then ({leaf}) else wide(n - 1)"));

        // Each call has its own room for its result in the caller's frame, even if it is never made.
        let calls = *self.random.pick(&[0, 2, 40, 70]);
        let unused = (0..calls).map(|call| format!("wide(ply + {call}).last + ")).collect::<String>() + "0";
        let (in_guard, in_function) = if self.one_in(3) { (&unused[..], "0") } else { ("0", &unused[..]) };
        self.declare(format!(
            "def deep(n: int) = if n == 0 then 0 else if n < 0 then {in_function} else 1 + deep(n - 1)"
        ));
        let depth = *self.random.pick(&[3, 100, 2000]);
        self.declare(format!("move dive when (if ply < 8 then deep({depth} + ply) else {in_guard}) > 0 {{}}"));

        if self.one_in(2) {
            let depth = *self.random.pick(&[3, 2000]);
            self.declare("def sunk(n: int) = if n == 0 then stuck else sunk(n - 1) == (n > 0)".to_string());
            self.declare(format!("end when sunk({depth} + ply)"));
        }
    }
}
