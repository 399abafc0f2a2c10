//! Who plays each player, as the command line names them.

use ludex_diagnostic::{Diagnostic, near_miss};
use ludex_game::Player;
use ludex_game::formula::Strategy;
use ludex_ir::Value;

use crate::{Outcome, Session};

const PLAYOUTS: u64 = 1000;
const KINDS: [&str; 3] = ["solver", "search", "random"];

#[derive(Clone)]
pub(super) enum Controller {
    Person,
    /// The solver wherever it is quick, and search elsewhere.
    Auto,
    Solver,
    /// With its playouts for each move.
    Search(u64),
    Random,
    Follows(Strategy),
}

#[derive(Clone)]
pub(super) struct Seat {
    pub controller: Controller,
    /// As the user wrote it.
    pub name: String,
}

impl Seat {
    fn new(controller: Controller, name: &str) -> Seat {
        Seat { controller, name: name.to_owned() }
    }
}

impl Session {
    /// The seats of a play with people. If none is named, one takes the first seat that no strategy claims.
    pub(super) fn seats_with_people(&mut self, people: &[String], opponents: &[String]) -> Outcome<Vec<Seat>> {
        let players = self.players_to_seat()?;
        let mut seats = vec![None; players.len()];
        for name in people {
            seats[find_player(&players, name)?] = Some(Seat::new(Controller::Person, "person"));
        }
        let others = self.claim_seats(&mut seats, opponents, true)?;
        if people.is_empty() {
            let error = || Diagnostic::error("there is no player left for you").note("`ludex match` needs no person");
            *seats.iter_mut().find(|seat| seat.is_none()).ok_or_else(error)? =
                Some(Seat::new(Controller::Person, "person"));
        }
        fill(&mut seats, others, &players)?;
        Ok(seats.into_iter().map(|seat| seat.unwrap_or_else(|| Seat::new(Controller::Auto, "auto"))).collect())
    }

    pub(super) fn seats_of_match(&mut self, entrants: &[String]) -> Outcome<Vec<Seat>> {
        let players = self.players_to_seat()?;
        let mut seats = vec![None; players.len()];
        let others = self.claim_seats(&mut seats, entrants, false)?;
        fill(&mut seats, others, &players)?;
        let taken = |(seat, player): (Option<Seat>, &String)| {
            let error = || Diagnostic::error(format!("nobody plays {player}"));
            Ok(seat.ok_or_else(|| error().note("name a strategy, `solver`, `search` or `random` for each player"))?)
        };
        seats.into_iter().zip(&players).map(taken).collect()
    }

    fn players_to_seat(&self) -> Outcome<Vec<String>> {
        let in_use = self.in_use()?;
        if in_use.checker.is_model() {
            let error = Diagnostic::error(format!("`{}` is a model, which has no turns to play", in_use.instance.name));
            return Err(error.note("`--game` chooses a game, such as `evaluation(MODEL, FORMULA)`").into());
        }
        Ok(self.in_use()?.players().to_vec())
    }

    /// Seats each strategy as its own player, and gives back the entrants who can play anyone.
    fn claim_seats(&mut self, seats: &mut [Option<Seat>], entrants: &[String], has_people: bool) -> Outcome<Vec<Seat>> {
        let mut others = Vec::new();
        for text in entrants.iter().map(|text| text.trim()) {
            let strategies = match (self.strategies(text), built_in(text, has_people)?) {
                (Ok(strategies), _) => strategies,
                (Err(_), Some(controller)) => {
                    others.push(Seat::new(controller, text));
                    continue;
                }
                (Err(failure), None) => {
                    let more = if has_people { "`person`, `auto`, " } else { "" };
                    let note = format!("name a strategy, {more}`solver`, `search`, `search(PLAYOUTS)` or `random`");
                    let unknown = || Diagnostic::error(format!("there is no strategy `{text}`")).suggest(text, KINDS);
                    let is_slip = near_miss(text, KINDS).is_some();
                    return Err(if is_slip { unknown().into() } else { failure }.note(note));
                }
            };
            for strategy in strategies {
                let player = strategy.player;
                if let Some(Seat { controller, name }) = &seats[player] {
                    let holder =
                        if let Controller::Person = controller { "you play".into() } else { format!("`{name}` plays") };
                    let message = format!(
                        "`{text}` is a strategy for {}, whom {holder}",
                        self.in_use()?.players().to_vec()[player]
                    );
                    return Err(Diagnostic::error(message).into());
                }
                seats[player] = Some(Seat::new(Controller::Follows(strategy), text));
            }
        }
        Ok(others)
    }

    /// The value of an expression that is a strategy or a list of them.
    fn strategies(&mut self, text: &str) -> Outcome<Vec<Strategy>> {
        self.adopt_definitions(text)?;
        let query = self.query(text)?;
        let value = self.value(&query);
        self.pass_on_warnings();
        let value = value?;
        let parts = if let Value::Parts(parts) = &value { &parts[..] } else { std::slice::from_ref(&value) };
        let strategies: Option<Vec<_>> =
            parts.iter().map(|part| ludex_query::opened::<Strategy>(part).as_deref().cloned()).collect();
        let is_player = self.in_use()?.players().to_vec().iter().any(|player| player == text);
        let what = if is_player { "a player, and not a way of playing" } else { "not a strategy" };
        let error = || Diagnostic::error(format!("`{text}` is {what}")).at(query.span());
        Ok(strategies.filter(|strategies| !strategies.is_empty()).ok_or_else(error)?)
    }
}

fn built_in(text: &str, has_people: bool) -> Outcome<Option<Controller>> {
    if let Some(count) = text.strip_prefix("search(").and_then(|rest| rest.strip_suffix(')')) {
        let playouts = count.trim().replace('_', "").parse().ok().filter(|playouts| *playouts > 0);
        let error = || Diagnostic::error(format!("`search` takes a number of playouts above 0, not `{count}`"));
        return Ok(Some(Controller::Search(playouts.ok_or_else(error)?)));
    }
    Ok(match text {
        "person" if has_people => Some(Controller::Person),
        "auto" if has_people => Some(Controller::Auto),
        "solver" => Some(Controller::Solver),
        "search" => Some(Controller::Search(PLAYOUTS)),
        "random" => Some(Controller::Random),
        _ => None,
    })
}

/// Gives the free seats to the entrants in order, or all of them to a single one.
fn fill(seats: &mut [Option<Seat>], entrants: Vec<Seat>, players: &[String]) -> Outcome<()> {
    let free: Vec<_> = (0..seats.len()).filter(|player| seats[*player].is_none()).collect();
    if let Some(extra) = entrants.get(free.len()) {
        let error = Diagnostic::error(format!("there is no player left for `{}`", extra.name));
        return Err(error.note(format!("the players are {}", players.join(", "))).into());
    }
    for (place, player) in free.into_iter().enumerate() {
        seats[player] = entrants.get(if entrants.len() == 1 { 0 } else { place }).cloned();
    }
    Ok(())
}

fn find_player(players: &[String], name: &str) -> Outcome<Player> {
    let found = players.iter().position(|player| player == name || player.trim_matches('`') == name);
    Ok(found.ok_or_else(|| {
        Diagnostic::error(format!("there is no player `{name}`"))
            .suggest(name, players.iter().map(String::as_str))
            .note(format!("the players are {}", players.join(", ")))
    })?)
}
