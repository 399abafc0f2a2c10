//! Loads a game from text, solves it, and checks a formula along best play: `cargo run --example solve`.

use ludex::{Error, Session};

const COINS: &str = "
game Coins(start = 10) {
  players alice, bob
  var coins: 0..=start = start
  move take(n in 1..=2) when n <= coins { coins -= n }
  win(p) when stuck and mover != p
}";

fn main() -> Result<(), Error> {
    let mut session = Session::from_text(COINS)?;
    session.use_game("Coins(7)")?;
    let (players, mut position) = (session.players()?, session.position()?);
    println!("{players:?} get {:?}", session.solve()?.value());

    while let Some(&best) = session.solve()?.best().first() {
        position.play(best)?;
        session.go_to(&position)?;
        let (coins, is_won) = (session.evaluate("coins")?, session.holds("wins(alice)")?);
        println!("{} leaves {coins}; alice can force a win: {is_won}", position.write_move(best)?);
    }
    Ok(())
}
