//! How announcements scale with the size of a model, and how long games of announcements and repeated games take.

use crate::bench::Bench;

pub fn run(bench: &Bench) {
    bench.case("dynamics muddy children", || {
        let ((_, small), (seconds, large)) = (all_rounds(bench, 16), all_rounds(bench, 20));
        let growth = large / small;
        format!("20 children in {seconds:.2} s, {large:.1} ns a world, player and round, {growth:.2}x that of 16")
    });
    bench.case("dynamics knowledge game", || {
        let game = ["--game", "knowledge_game(Race(6))"];
        let run = bench.ludex(&[&["count", "examples/dynamics/knowledge_game.game", "--json"], &game[..]].concat());
        format!("{} positions of the race with 6 cards in {:.2} s", run.field("positions"), run.seconds)
    });
    bench.case("dynamics repeated game", || {
        let script = "import repeated\nimport matrices\nuse repeated(PrisonersDilemma, 20)
assert is_subgame_perfect(always(row, defect), always(column, defect))\n";
        let seconds = bench.ludex(&["run", &bench.file("dilemma.game", script)]).seconds;
        format!("a profile of 20 rounds of the prisoner's dilemma judged in {seconds:.2} s")
    });
}

/// The seconds until all the children know, and the nanoseconds for each world, player and round.
fn all_rounds(bench: &Bench, children: u32) -> (f64, f64) {
    let rounds = "; !nobody_knows".repeat(children as usize - 1);
    let script = format!(
        "import muddy_children\nuse MuddyChildren({children})\nplay !someone_is_muddy{rounds}\nassert positions(true) == 1\n"
    );
    let seconds = bench.ludex(&["run", &bench.file("muddy.game", &script), "--sets", "explicit"]).seconds;
    (seconds, seconds * 1e9 / (f64::from(1 << children) * f64::from(children * children)))
}
