//! A PGSolver file is a table until its names are needed, and the same game after that.

use ludex_game::Random;
use pretty_assertions::assert_eq;

use crate::support::piped;

#[test]
fn the_table_and_the_compiled_source_are_one_game() {
    for seed in 0..6 {
        let mut random = Random(seed);
        let size = 1 + random.below(9);
        let vertex = |number| {
            let successors: Vec<_> = (0..=random.below(3)).map(|_| random.below(size).to_string()).collect();
            format!("{number} {} {} {};\n", random.below(4), random.below(2), successors.join(","))
        };
        let file: String = (0..size).map(vertex).collect();
        for command in ["count -", "count - --depth 5", "solve -", "match - solver solver -n 1 --seed 1 --max-length 9"]
        {
            let compiled = piped(&format!("{command} --game Parity"), &file).succeeds();
            assert_eq!(piped(command, &file).succeeds(), compiled, "{command} on\n{file}");
        }
    }
}

#[test]
fn what_covers_every_vertex_is_refused_after_a_move() {
    let file = "0 2 0 1;\n1 1 1 0,1;";
    piped("solve - --after 'go(1)'", file).fails(2, &["taken whole"]);
    assert_eq!(piped("eval - vertex --after 'go(1)'", file).succeeds(), "1\n");
}

#[test]
fn a_position_that_was_taken_before_any_question_can_be_asked_about() {
    let mut session = ludex::Session::open(crate::support::root().join("examples/logic/request.pg")).unwrap();
    let mut position = session.position().unwrap();
    position.play(position.moves()[1]).unwrap();
    session.go_to(&position).unwrap();
    assert_eq!(session.evaluate("vertex").unwrap(), "1");
}
