//! Steps through Connect Four on compiled code, and counts its plays of some length: `cargo run --release --example step`.

use std::time::Instant;

use ludex::{Error, Position, Session};

const DEPTH: usize = 8;

/// `below` has a position for each step still to make, so that nothing is allocated on the way.
fn count(position: &Position, below: &mut [Position], steps: &mut u64) -> Result<u64, Error> {
    let Some((next, below)) = below.split_first_mut() else { return Ok(1) };
    let mut plays = 0;
    for &legal in position.moves() {
        next.clone_from(position);
        next.play(legal)?;
        *steps += 1;
        plays += count(next, below, steps)?;
    }
    Ok(plays)
}

fn main() -> Result<(), Error> {
    let start = Session::open("std:connect_four")?.position()?;
    let (began, mut steps) = (Instant::now(), 0);
    let plays = count(&start, &mut vec![start.clone(); DEPTH], &mut steps)?;
    println!("{plays} plays of {DEPTH} moves");
    println!("{:.1} million steps a second", steps as f64 / began.elapsed().as_secs_f64() / 1e6);
    Ok(())
}
