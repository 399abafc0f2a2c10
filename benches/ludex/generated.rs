//! Large generated games, at two sizes ten times apart.

use crate::bench::Bench;

pub fn run(bench: &Bench) {
    let generator = std::cell::LazyCell::new(|| bench.build("examples/generate.rs").0);
    for (kind, size) in [("tree", 1_000_000), ("geography", 100_000), ("moves", 10_000)] {
        bench.case(&format!("generated {kind}"), || {
            let [small, large] = [size / 10, size].map(|size| {
                let source = bench.program(&generator, &[kind, &size.to_string()]).expect("the generator runs").output;
                bench.ludex(&["solve", &bench.file("generated.game", &source)])
            });
            let time = large.seconds / small.seconds;
            let memory = large.mebibytes() / small.mebibytes();
            format!(
                "size {size} in {:.2} s and {:.0} MiB, {time:.1}x and {memory:.1}x a tenth of it",
                large.seconds,
                large.mebibytes()
            )
        });
    }
}
