//! The benchmarks. `cargo bench -- WORD...` runs those whose names contain one of the words.

mod bench;
mod dynamics;
mod endless;
mod enumeration;
mod equilibria;
mod generated;
mod logic;
mod long_run;
mod playouts;
mod scale;
mod search;
mod symbolic;
mod validity;

fn main() {
    let bench = bench::Bench::from_arguments();
    playouts::run(&bench);
    enumeration::run(&bench);
    scale::run(&bench);
    search::run(&bench);
    generated::run(&bench);
    logic::run(&bench);
    validity::run(&bench);
    symbolic::run(&bench);
    endless::run(&bench);
    equilibria::run(&bench);
    long_run::run(&bench);
    dynamics::run(&bench);
}
