//! Decision diagrams: how they scale, and what trying them costs a game that they do not suit.

use crate::bench::{Bench, Run};

const MUDDY: &str = "<!someone_is_muddy; while nobody_knows do !nobody_knows> forall p in player: knows(p, muddy[p])";

const DINING: &str = "model Dining(n = 3) {
  players diner[n]
  var paid: array[player] of bool
  var coin: array[player] of bool
  var said: array[player] of bool
  worlds when len([p for p in player if paid[p]]) <= 1
    and (forall p in player: said[p] == xor([paid[p], coin[p], coin[next(p)]]))
  view(p) = (paid[p], coin[p], coin[next(p)], said)
  def me = diner[0]
  def another_paid = exists p in player: p != me and paid[p]
  def anonymous = everywhere(another_paid -> knows(me, another_paid) and (forall p in player: not knows(me, paid[p])))
}";

const BOUTON: &str = "everywhere(turn(alice) -> (wins(alice) <-> xor(pile) != 0))";

pub fn run(bench: &Bench) {
    let holds = |source: &str, game: String, formula: &str| {
        let run = bench.ludex(&["eval", source, formula, "--game", &game, "--json"]);
        assert_eq!(run.field("value"), true);
        run
    };
    bench.case("diagrams muddy children", || {
        growth(20, |n| holds("std:muddy_children", format!("MuddyChildren({n})"), MUDDY))
    });
    for size in [100, 400] {
        bench.case(&format!("diagrams dining cryptographers from {size}"), || {
            growth(size, |n| holds(&bench.file("dining.game", DINING), format!("Dining({n})"), "anonymous"))
        });
    }
    bench.case("diagrams Bouton's theorem", || cost(&holds("std:nim", format!("Nim({:?})", [7; 12]), BOUTON)));
    for (size, positions) in [("5, 5", 69_763_700u64), ("6, 5", 2_818_972_642)] {
        bench.case(&format!("diagrams count Connect Four {size}"), || {
            let game = format!("ConnectFour({size})");
            let run = bench.ludex(&["count", "std:connect_four", "--game", &game, "--memory", "4G", "--json"]);
            assert_eq!(run.field("positions"), positions);
            cost(&run)
        });
    }
    bench.case("diagrams tried in vain", || {
        let count = ["count", "std:hex", "--game", "Hex(4)", "--threads", "1"];
        let (raced, listed) = (bench.ludex(&count), bench.ludex(&[&count[..], &["--sets", "explicit"]].concat()));
        format!("{:.2} s, {:.2}x as long as `--sets explicit`", raced.seconds, raced.seconds / listed.seconds)
    });
}

fn cost(run: &Run) -> String {
    format!("{:.2} s, {:.0} MiB", run.seconds, run.mebibytes())
}

fn growth(size: usize, run: impl Fn(usize) -> Run) -> String {
    let (small, large) = (run(size), run(10 * size));
    format!("{} for {size}; {} for {}", cost(&small), cost(&large), 10 * size)
}
