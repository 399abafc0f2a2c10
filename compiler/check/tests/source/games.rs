//! Games mean what their rules say, by counts that are known from elsewhere.

use std::sync::Arc;

use ludex_check::{GameSource, Instance};
use ludex_game::{Game, Limits, Steps, Turn};
use ludex_ir::{ExprKind, Fragment, Interpreter, Type};
use pretty_assertions::assert_eq;

use crate::script;

fn used(source: &str) -> Arc<Instance> {
    script(source).environment.game().expect("the script uses a game").clone()
}

fn game(source: &str) -> Arc<dyn Game> {
    match &used(source).source {
        GameSource::Rules(rules) => Arc::new(Interpreter::new(rules.clone(), Limits::default())),
        GameSource::Table(table) => table.clone(),
        _ => panic!("{source} cannot be played"),
    }
}

/// The states after each play of this many steps.
fn after(game: &dyn Game, depth: usize) -> Vec<Vec<u64>> {
    (0..depth).fold(vec![game.start().to_vec()], |states, _| {
        let mut steps = Steps::default();
        let successors = states.iter().flat_map(|state| {
            game.steps(state, &mut steps).unwrap();
            steps.successors.chunks(state.len()).map(<[u64]>::to_vec).collect::<Vec<_>>()
        });
        successors.collect()
    })
}

#[test]
fn library_games_have_their_known_numbers_of_plays() {
    assert_eq!(after(&*game("import tic_tac_toe\nuse TicTacToe"), 3).len(), 9 * 8 * 7);
    assert_eq!(after(&*game("import breakthrough\nuse Breakthrough"), 2).len(), 22 * 22);
    assert_eq!(after(&*game("import nim\nuse Nim"), 1).len(), 16);
    assert_eq!(after(&*game("import geography\nuse Geography(1, [])"), 1).len(), 0);
    // Of the six pairs of cells, three join black's sides, and so end the play after three steps.
    assert_eq!(after(&*game("import hex\nuse Hex(2)"), 4).len(), 12);
}

#[test]
fn statements_change_records_inside_optional_cells() {
    let game = game(
        "game G {
           players a
           record Piece(size: 0..4, marks: set of bool)
           var cell: array[2] of Piece? = [Piece(0, []), none]
           proc grow(i, by_how_much) { if by_how_much > 0 { cell[i].size += 1; grow(i, by_how_much - 1) } }
           move m(n in 0..4) { grow(0, n); cell[0].marks += true; require cell[0].size != 1 }
           end when cell[0] == Piece(3, [true])
         }
         use G",
    );
    let ends: Vec<_> = after(&*game, 1).iter().map(|state| game.turn(state).unwrap() == Turn::End).collect();
    assert_eq!(ends, [false, false, true]);
}

#[test]
fn end_in_a_win_rule_means_another_reason() {
    let game = game(
        "game G {
           players a, b, c
           var n: 0..4 = 0
           move m(k in 1..4) when n == 0 { n = k }
           def over = end
           end when n == 1
           win(a) when n == 2
           win(b) when over
         }
         use G",
    );
    assert_eq!(game.turn(game.start()).unwrap(), Turn::Player(0));
    let winners: Vec<_> = after(&*game, 1).iter().map(|end| game.winners(end).unwrap().0).collect();
    assert_eq!(winners, [0b010, 0b011, 0b010]);
}

#[test]
fn reach_over_a_board_gets_the_type_of_its_cells() {
    let rules = used("import hex\nuse Hex(5)").rules().unwrap().clone();
    let reaches = Fragment::reachable([Fragment::Expr(&rules.over.body)]).filter_map(|node| match node {
        Fragment::Expr(expr) if matches!(expr.kind, ExprKind::Reach(..)) => expr.ty.element().map(Type::to_string),
        _ => None,
    });
    assert_eq!(reaches.collect::<Vec<_>>(), ["(0..=4, 0..=4)"; 2]);
}

#[test]
fn a_recursive_ray_has_the_finite_type_that_a_move_needs() {
    let game = game(
        "import board
         game Rook {
           players a
           type Cell = (0..4, 0..4)
           var at: Cell = (0, 1)
           def ray(c, d) = if c + d not in Cell then [] else [c + d] + ray(c + d, d)
           move slide(d in orthogonal, to in ray(at, d)) { at = to }
         }
         use Rook",
    );
    assert_eq!(after(&*game, 2).len(), 6 * 6);
}

#[test]
fn rules_can_judge_the_nodes_of_a_tree() {
    let paid = |rules: &str| {
        let tree = "tree a { l -> end is x, m -> b is y { n -> end }, r -> end }";
        let game = game(&format!("game G {{ players a, b\n{tree}\n{rules} }}\nuse G"));
        let payoffs = after(&*game, 1).into_iter().map(|node| {
            let mut payoffs = vec![ludex_game::Rational::ZERO; 2];
            (game.turn(&node).unwrap() == Turn::End)
                .then(|| game.payoffs(&node, &mut payoffs).map(|()| payoffs[0].to_string()).unwrap())
        });
        payoffs.map(|payoff| payoff.unwrap_or("-".to_string())).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(paid("win(a) when x\nwin(b) when y"), "1 -1 0");
    assert_eq!(paid("win(b) when end and not x"), "0 - -1");
    assert_eq!(paid("payoff(p) = if x then 5 else 2"), "5 - 2");
}

#[test]
fn a_deep_tree_becomes_a_table() {
    let depth = 5000;
    let tree = format!("{}end{}", "a { stop -> 1, go -> ".repeat(depth), " }".repeat(depth));
    let GameSource::Table(table) = &used(&format!("game G {{ players a\ntree {tree} }}\nuse G")).source else {
        panic!()
    };
    assert_eq!(table.nodes(), 2 * depth + 1);
}
