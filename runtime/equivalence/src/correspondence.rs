//! Which players, propositions and steps of two games correspond to each other.

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::{Formula, FormulaKind};
use ludex_game::{Game, Player, Result, Steps, Turn};
use ludex_logic::{ModelChecker, PointedModel};

/// One of the two games or models that are compared.
#[derive(Clone, Copy)]
pub struct Compared<'a> {
    pub model: &'a PointedModel,
    /// What a reason calls it.
    pub name: &'a str,
}

impl<'a> Compared<'a> {
    pub fn checker(&self) -> &'a ModelChecker {
        &self.model.checker
    }

    /// Where plays begin: the start of a game, or the only actual world of a model.
    pub fn start(&self) -> Result<&'a [u64]> {
        let [start] = &self.model.current[..] else {
            let count = self.model.current.len();
            let message = format!("plays need one place to begin, but {} has {count} actual worlds", self.name);
            return Err(Diagnostic::error(message).note("`bisimilar` compares models with any number of them").into());
        };
        Ok(start)
    }
}

/// The second game's player for each of the first's: the namesake if all have one, or else the one in the same place.
/// If the second game has fewer players, the last of these are not among them.
pub fn counterparts(first: &dyn Game, second: &dyn Game) -> Vec<Player> {
    let (first, second) = (&first.info().players, &second.info().players);
    let namesakes: Option<Vec<_>> = first.iter().map(|name| second.iter().position(|other| other == name)).collect();
    namesakes.unwrap_or_else(|| (0..first.len()).collect())
}

/// An atomic formula in the terms of each side, on which equivalent positions must agree.
pub(crate) struct SharedAtom {
    pub names: [String; 2],
    pub formulas: [Formula; 2],
}

pub(crate) struct Correspondence<'a> {
    pub sides: [Compared<'a>; 2],
    /// See [`counterparts`].
    counterparts: Vec<Player>,
}

impl<'a> Correspondence<'a> {
    pub fn new(sides: [Compared<'a>; 2]) -> Correspondence<'a> {
        Correspondence { sides, counterparts: counterparts(sides[0].checker().rules(), sides[1].checker().rules()) }
    }

    pub fn game(&self, side: usize) -> &'a dyn Game {
        self.sides[side].checker().rules()
    }

    pub fn player_name(&self, side: usize, player: Player) -> &'a str {
        &self.game(side).info().players[player]
    }

    /// The players that both sides have, by their numbers on each.
    pub fn shared_players(&self) -> impl Iterator<Item = [Player; 2]> {
        let pairs = self.counterparts.iter().enumerate().map(|(first, second)| [first, *second]);
        pairs.filter(|[_, second]| self.sides[1].checker().players().contains(second))
    }

    /// `win(p)` for each shared player, if both sides have `win` rules.
    pub fn wins(&self) -> Vec<SharedAtom> {
        let both_have_them = self.sides.iter().all(|side| side.checker().vocabulary().has_win_rules);
        let players = self.shared_players().filter(|_| both_have_them);
        players.map(|players| self.about(players.map(Some), "win", FormulaKind::Win)).collect()
    }

    /// `turn(p)` for every player, then the shared propositions, and then [`Correspondence::wins`].
    pub fn atoms(&self) -> Vec<SharedAtom> {
        let seconds = self.sides[1].checker().players();
        let of_first = self.counterparts.iter().enumerate();
        let of_first = of_first.map(|(first, second)| [Some(first), seconds.contains(second).then_some(*second)]);
        let only_second = seconds.clone().filter(|second| !self.counterparts.contains(second));
        let players = of_first.chain(only_second.map(|second| [None, Some(second)]));
        let turns = players.map(|players| self.about(players, "turn", FormulaKind::Turn));

        let [first, second] = self.sides.map(|side| &side.checker().vocabulary().propositions);
        let propositions = first.iter().filter_map(|(name, left)| {
            let (_, right) = second.iter().find(|(other, _)| other == name)?;
            Some(SharedAtom { names: [name.clone(), name.clone()], formulas: [left.clone(), right.clone()] })
        });
        turns.chain(propositions).chain(self.wins()).collect()
    }

    /// An atom about a player. On a side that lacks the player, it is false.
    fn about(&self, players: [Option<Player>; 2], operator: &str, atom: fn(Player) -> FormulaKind) -> SharedAtom {
        let name = |side: usize| Some(format!("{operator}({})", self.player_name(side, players[side]?)));
        SharedAtom {
            names: [0, 1].map(|side| name(side).or_else(|| name(1 - side)).unwrap_or_default()),
            formulas: players.map(|player| player.map_or(FormulaKind::Constant(false), atom).into()),
        }
    }

    /// Each step's moves as they are written, in the order of the second game's players. Equal lists are matching
    /// steps.
    pub fn written_steps(&self, side: usize, steps: &Steps) -> Vec<Vec<String>> {
        let mut order: Vec<_> = (0..steps.width()).collect();
        if let (0, Turn::Players(players)) = (side, steps.turn) {
            let players: Vec<_> = players.iter().collect();
            order.sort_by_key(|place| self.counterparts[players[*place]]);
        }
        let game = self.game(side);
        steps.iter().map(|(step, _)| order.iter().map(|place| game.write_move(step[*place])).collect()).collect()
    }

    /// Says that a formula is true on one side only.
    pub fn true_only_of(&self, side: usize, formula: &str) -> String {
        format!("`{formula}` is true of {} and false of {}", self.sides[side].name, self.sides[1 - side].name)
    }
}
