//! Replicator dynamics in the game in use, for `ludex evolve`.

use ludex_diagnostic::Diagnostic;
use ludex_equilibria::{NormalForm, Replicator, Shares};
use ludex_game::Result;
use ludex_pictures::PictureFormat;

use super::portraits::PortraitSubject;
use crate::{GameInUse, Outcome};

/// How far from 1 the given shares may add up to, as when a third is written 0.333.
const SUM_TOLERANCE: f64 = 0.011;

#[derive(Clone, Debug)]
pub struct EvolveOptions {
    /// One list for all players, or one for each. With none, all strategies start equal.
    pub from: Shares,
    pub time: f64,
    pub portrait: Option<PictureFormat>,
}

#[derive(Clone, Debug)]
pub struct Evolution {
    pub is_one_population: bool,
    /// For each player, the names of their pure strategies, their final shares, and the mean payoff.
    pub strategies: Vec<Vec<String>>,
    pub shares: Shares,
    pub payoffs: Vec<f64>,
    /// The text of the picture's file.
    pub portrait: Option<String>,
}

impl GameInUse {
    pub fn evolve(&self, options: &EvolveOptions) -> Outcome<Evolution> {
        self.on_tree(|game, tree, limits| {
            let form = &NormalForm::reduced(tree, limits)?;
            let players = tree.players();
            let strategies: Vec<_> = (0..players.len()).map(|player| form.names(game, tree, player)).collect();
            let shared = if options.from.len() <= 1 { Replicator::of_one_population(tree, form)? } else { None };
            let replicator = &shared.map_or_else(|| Replicator::of_each_player(form), Ok)?;
            let from = &starting_shares(&options.from, replicator.sizes(), players)?;
            let shares = replicator.follow(from, [options.time, f64::INFINITY], limits, |_, _| true)?;
            let subject =
                PortraitSubject { title: self.name(), players, strategies: &strategies, form, replicator, limits };
            let portrait = options
                .portrait
                .map(|format| subject.portrait(from, options.time).map(|own| format.write_portrait(&own)));
            Ok(Evolution {
                is_one_population: replicator.sizes().len() == 1,
                shares: (0..players.len()).map(|player| replicator.shares_of(player, &shares)).collect(),
                payoffs: replicator.mean_payoffs(&shares),
                portrait: portrait.transpose()?,
                strategies,
            })
        })
    }
}

fn starting_shares(given: &Shares, sizes: &[usize], players: &[String]) -> Result<Shares> {
    let refuse = |message: String| {
        let counts = players.iter().zip(sizes).map(|(name, size)| format!("{name} has {size}"));
        let note = format!("give a share for each pure strategy, of which {}", Vec::from_iter(counts).join(" and "));
        Err(Diagnostic::error(message).note(note).note("put `,` between shares, and `;` between players").into())
    };
    let lists: Shares = match &given[..] {
        [] => sizes.iter().map(|&size| vec![1.0 / size as f64; size]).collect(),
        [all] if all.len() == sizes.iter().sum::<usize>() => {
            let mut rest = all.iter().copied();
            sizes.iter().map(|&size| rest.by_ref().take(size).collect()).collect()
        }
        [shared] => vec![shared.clone(); sizes.len()],
        lists if lists.len() == sizes.len() => lists.to_vec(),
        lists => return refuse(format!("there are {} lists of shares for {} players", lists.len(), players.len())),
    };
    for ((shares, &size), name) in lists.iter().zip(sizes).zip(players) {
        let total: f64 = shares.iter().sum();
        if shares.len() != size {
            return refuse(format!("{name} needs {size} shares, and has been given {}", shares.len()));
        } else if let Some(share) = shares.iter().find(|share| !(0.0..=1.0).contains(*share)) {
            return refuse(format!("a share is a number from 0 to 1, and {share} is not"));
        } else if (total - 1.0).abs() > SUM_TOLERANCE {
            return refuse(format!("the shares of {name} add up to {}, and not to 1", total as f32));
        }
    }
    Ok(lists.iter().map(|shares| shares.iter().map(|share| share / shares.iter().sum::<f64>()).collect()).collect())
}
