//! Writes a uniform strategy as a knowledge program: one whose tests ask only what its player knows.

use ludex_equilibria::{SetDescription, describe_sets};
use ludex_game::formula::{Behaviour, Oracle, Strategy};
use ludex_game::information::Tree;
use ludex_game::{Information, Limits, Move, Rational, Result, write_name};
use ludex_logic::{BoundStrategy, ModelChecker};

/// A formula that holds at the start of a game without cycles, and nowhere else.
const START: &str = "[~any] false";

/// There is no such program if nothing is hidden, if the strategy is not uniform, or if plays are too long to quote.
pub fn write(checker: &ModelChecker, strategy: &Strategy, limits: &Limits) -> Result<Option<String>> {
    let game = &*checker.game();
    if game.info().information == Information::Perfect {
        return Ok(None);
    }
    let Ok(tree) = Tree::new(game, game.start(), limits) else { return limits.check().map(|()| None) };
    let name = &game.info().players[strategy.player];
    let follower = BoundStrategy { checker, strategy };
    let members = tree.members();
    let descriptions = describe_sets(game, &tree, limits)?;
    let mut rules = Vec::new();
    for set in tree.sets_of(strategy.player) {
        let mut offers = members[set].iter().map(|&node| {
            let mut offers = Vec::new();
            follower.offers(tree.state(node), &mut offers).map(|()| offers.sort()).map(|()| offers)
        });
        let Some(Ok(first)) = offers.next() else { return limits.check().map(|()| None) };
        if !offers.all(|other| other.is_ok_and(|other| other == first)) {
            return limits.check().map(|()| None);
        }
        let came_by = |play: &str| if play == "skip" { START.to_owned() } else { format!("<~({play})> {START}") };
        let test = match &descriptions[set] {
            SetDescription::Pattern(pattern) => format!("knows({name}, {})", came_by(pattern)),
            SetDescription::Example(play) => format!("possible({name}, {})", came_by(play)),
            SetDescription::TooLong => return Ok(None),
        };
        rules.push((test, action(&first, |own| game.write_move(own))));
    }
    let plain = strategy.name.split('(').next().unwrap_or_default().trim_matches('`');
    let heading = format!("strategy {} for {name} =", write_name(plain));
    if rules.iter().all(|(_, action)| *action == rules[0].1) {
        return Ok(Some(format!(
            "{heading} {}",
            rules.first().map_or("any", |(_, action)| action.as_deref().unwrap_or("fail"))
        )));
    }
    let rules = rules.iter().filter_map(|(test, action)| Some(format!("?{test}; {}", action.as_ref()?)));
    Ok(Some(format!("{heading}\n    {}", rules.collect::<Vec<_>>().join("\n  | "))))
}

fn action(offers: &[(Move, Rational)], write: impl Fn(Move) -> String) -> Option<String> {
    let weighted = offers.iter().map(|(own, probability)| format!("weighted({}, {probability})", write(*own)));
    match offers {
        [] => None,
        [(only, _)] => Some(write(*only)),
        _ => Some(format!("({})", weighted.collect::<Vec<_>>().join(" | "))),
    }
}
