//! The strategies and payoffs of an `.nfg` file.

use dashu_int::UBig;
use ludex_diagnostic::{Diagnostic, Span};
use ludex_game::{Rational, Table, TableBuilder};

use super::Result;
use super::tokens::{GambitLexer, GambitToken};
use crate::names::distinct_names;

/// A player's strategies. The labels are empty where the file gives only a count.
struct StatedStrategies {
    count: u64,
    labels: Vec<String>,
}

pub fn read(tokens: &mut GambitLexer, players: Vec<String>) -> Result<Table> {
    let (strategies, header) = tokens.braced("the players' strategies", read_strategies)?;
    if strategies.len() != players.len() {
        let message = format!("expected strategies for {} players, but found {}", players.len(), strategies.len());
        return Err(Diagnostic::error(message).at(header));
    }
    tokens.optional_string()?;
    // The header may claim any size, so it is compared with what the file holds before anything is allocated.
    let cells = strategies.iter().map(|own| UBig::from(own.count)).product::<UBig>();
    let payoffs = if tokens.peek() == GambitToken::Open {
        let outcomes = read_outcomes(tokens, players.len())?;
        let numbers = read_body(tokens, &cells, "outcome numbers", header, |tokens| read_cell(tokens, outcomes.len()))?;
        numbers.into_iter().flat_map(|number| outcomes[number].iter().cloned()).collect()
    } else {
        read_body(tokens, &(cells * players.len()), "payoffs", header, |tokens| tokens.number("a payoff"))?
    };
    Ok(build(players, strategies, &payoffs))
}

fn read_strategies(tokens: &mut GambitLexer) -> Result<StatedStrategies> {
    let (count, labels, span) = if tokens.peek() == GambitToken::Open {
        let (labels, span) = tokens.braced("a player's strategies", |tokens| tokens.string("a name in quotes"))?;
        (labels.len() as u64, labels, span)
    } else {
        let (count, span) = tokens.index("a number of strategies, or their names in braces")?;
        (count, Vec::new(), span)
    };
    if count == 0 {
        return Err(Diagnostic::error("a player needs at least one strategy").at(span));
    }
    Ok(StatedStrategies { count, labels })
}

/// The payoffs of each outcome by its number. Outcome 0 pays nothing.
fn read_outcomes(tokens: &mut GambitLexer, players: usize) -> Result<Vec<Vec<Rational>>> {
    let (mut outcomes, _) = tokens.braced("the table of outcomes", |tokens| {
        let mut named = false;
        let (payoffs, span) = tokens.braced("an outcome", |tokens| {
            if !std::mem::replace(&mut named, true) {
                tokens.optional_string()?;
            }
            tokens.number("a payoff")
        })?;
        tokens.check_payoffs(&payoffs, players, span).map(|()| payoffs)
    })?;
    outcomes.insert(0, vec![Rational::ZERO; players]);
    Ok(outcomes)
}

fn read_cell(tokens: &mut GambitLexer, outcomes: usize) -> Result<usize> {
    let (number, span) = tokens.index("an outcome's number")?;
    if number >= outcomes as u64 {
        let message = format!("there is no outcome {number}: the table lists {}", outcomes - 1);
        return Err(Diagnostic::error(message).at(span));
    }
    Ok(number as usize)
}

/// Reads items to the end of the file, which must hold just as many as the header asks for.
fn read_body<T>(
    tokens: &mut GambitLexer,
    wanted: &UBig,
    what: &str,
    header: Span,
    mut item: impl FnMut(&mut GambitLexer) -> Result<T>,
) -> Result<Vec<T>> {
    let count = usize::try_from(wanted).ok();
    let mut items = Vec::new();
    let mut surplus = None;
    while tokens.peek() != GambitToken::End {
        if Some(items.len()) == count {
            surplus = Some(tokens.span());
        }
        items.push(item(tokens)?);
    }
    if Some(items.len()) == count {
        return Ok(items);
    }
    let error = Diagnostic::error(format!("expected {wanted} {what}, but found {}", items.len()));
    let error = error.at(surplus.unwrap_or(tokens.span())).label(header, "for these strategies");
    Err(if surplus.is_some() { tokens.blame_comma(error, header) } else { error })
}

fn build(players: Vec<String>, strategies: Vec<StatedStrategies>, payoffs: &[Rational]) -> Table {
    let width = players.len();
    let mut builder = TableBuilder::new(players);
    let root = builder.node();
    let mut moves: Vec<Vec<_>> = Vec::new();
    for StatedStrategies { count, mut labels } in strategies {
        labels.resize(count as usize, String::new());
        moves.push(distinct_names(&labels, "").iter().map(|name| builder.label(name)).collect());
    }
    // The file runs through the first player's strategies fastest, and a table through the last player's.
    let cells = (0..payoffs.len() / width).map(|cell| {
        let (place, _) = moves
            .iter()
            .rev()
            .fold((0, cell), |(place, rest), own| (place * own.len() + rest % own.len(), rest / own.len()));
        let node = builder.node();
        builder.end(node, payoffs[place * width..][..width].iter().cloned());
        node
    });
    let cells: Vec<_> = cells.collect();
    builder.matrix(root, moves, cells);
    builder.finish()
}
