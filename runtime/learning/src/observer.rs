//! What a player is shown of a play, as an array and in words. Nothing here reads more than the player may know.

use ludex_game::information::Interner;
use ludex_game::{Actor, Game, Information, Move, Player, Result, Turn};

use crate::bits::set;
use crate::census::Census;
use crate::course::Course;
use crate::encoder::Encoder;
use crate::environment::Numberings;
use crate::history::History;
use crate::parts::Parts;
use crate::{Description, Environment, Feature, Perception, Sight, Sighting};

pub(crate) struct Observer {
    pub parts: Parts,
    /// Its parts come first.
    pub public: Encoder,
    pub history: Option<History>,
    /// For each player, the encoder of their view or of their number, and the offset of its parts.
    private: Vec<(Encoder, usize)>,
    /// Under [`Sight::Numbers`], the positions if nothing is hidden, and else the views of each player at their turns.
    numbered: Vec<Interner>,
    /// The offset of the parts that say who observes, whether it is their turn, and whether the game has ended.
    status: usize,
}

impl Observer {
    /// `recall` is the number of rows of history that is asked for.
    pub fn new(
        description: &Description,
        numberings: &Numberings,
        census: Option<&Census>,
        recall: Option<usize>,
    ) -> Result<Observer> {
        let Description { game, sight, .. } = description;
        let players = &game.info().players;
        let public = Encoder::new(&description.public)?;
        let mut parts = public.parts.clone();
        let (mut history, mut encoders, mut numbered) = (None, Vec::new(), Vec::new());
        match sight {
            Sight::State => {}
            Sight::Steps | Sight::Percepts(_) => {
                let rows = (recall, census.and_then(|census| census.longest).map(|longest| longest.in_all));
                history = Some(History::new(game.info(), numberings, sight.perception(), rows, &mut parts)?);
            }
            Sight::Views(types) => {
                encoders = types.iter().map(|ty| Encoder::new(ty.features())).collect::<Result<_>>()?
            }
            Sight::Numbers => {
                let count;
                (numbered, count) = number(&**game, census.expect("a game without variables has been listed"))?;
                let name = if is_perfect(&**game) { "position" } else { "information_set" };
                let feature = [Feature::of_word(name.into(), 0, count)];
                encoders = players.iter().map(|_| Encoder::new(&feature)).collect::<Result<_>>()?;
            }
        }
        // Players whose views have one shape share their parts.
        let shared = encoders.first().filter(|first| encoders.iter().all(|other| other.parts == first.parts));
        let shared = shared.map(|first| parts.extend("", &first.parts)).transpose()?;
        let place = |(encoder, player): (Encoder, &String)| {
            let offset = shared.map_or_else(|| parts.extend(&format!("{player}."), &encoder.parts), Ok)?;
            Ok((encoder, offset))
        };
        let private = encoders.into_iter().zip(players).map(place).collect::<Result<_>>()?;
        let status = parts.add("player".into(), vec![players.len()])?;
        parts.add("turn".into(), Vec::new())?;
        parts.add("end".into(), Vec::new())?;
        Ok(Observer { parts, public, history, private, numbered, status })
    }

    /// Sets the last three parts of a player's observation.
    #[inline]
    pub fn write_status(&self, turn: Turn, player: Player, observation: &mut [u64]) {
        set(observation, self.status + player);
        if turn == Turn::Player(player) || matches!(turn, Turn::Players(movers) if movers.contains(player)) {
            set(observation, self.parts.size - 2);
        } else if turn == Turn::End {
            set(observation, self.parts.size - 1);
        }
    }

    /// The number of the position, or of the player's information set if they are at one.
    fn number_at(&self, game: &dyn Game, state: &[u64], turn: Turn, player: Player) -> Result<Option<u32>> {
        Ok(match is_perfect(game) {
            true => self.numbered[0].find(state),
            false if turn.players().contains(player) => self.numbered[player].find(&view(game, state, player)?),
            // A tree says nothing of what a player knows between their turns, so they are told nothing.
            false => None,
        })
    }
}

impl Sight {
    pub(crate) fn perception(&self) -> Option<&dyn Perception> {
        if let Sight::Percepts(perception) = self { Some(&**perception) } else { None }
    }
}

fn is_perfect(game: &dyn Game) -> bool {
    game.info().information == Information::Perfect
}

fn view(game: &dyn Game, state: &[u64], player: Player) -> Result<Vec<u64>> {
    let mut view = Vec::new();
    game.view(state, player, &mut view).map(|()| view)
}

/// [`Observer::numbered`], and the most numbers that one player needs.
fn number(game: &dyn Game, census: &Census) -> Result<(Vec<Interner>, u64)> {
    let mut numbered = vec![Interner::default(); game.info().players.len()];
    let mut last = 0;
    for state in census.positions.states().chunks_exact(game.info().words()) {
        if is_perfect(game) {
            last = numbered[0].intern(state);
        } else {
            for player in game.turn(state)?.players().iter() {
                last = last.max(numbered[player].intern(&view(game, state, player)?));
            }
        }
    }
    Ok((numbered, u64::from(last) + 1))
}

impl Environment {
    /// Adds to an observation what the player remembers or sees of secrets.
    pub(crate) fn observe_privately(
        &self,
        state: &[u64],
        course: &Course,
        player: Player,
        observation: &mut [u64],
    ) -> Result<()> {
        if let Some(history) = &self.observer.history {
            history.write(course.memory_of(player), observation);
        }
        let Some((encoder, offset)) = self.observer.private.get(player) else { return Ok(()) };
        let packed = match &self.description.sight {
            Sight::Views(types) => Some(types[player].pack(&view(self.game(), state, player)?)),
            _ => self.observer.number_at(self.game(), state, course.turn, player)?.map(|number| vec![number.into()]),
        };
        packed.iter().flat_map(|packed| encoder.entries(packed)).for_each(|entry| set(observation, offset + entry));
        Ok(())
    }

    /// The view or the information set of a player who has no memory of the play, in words.
    pub(crate) fn write_view(&self, state: &[u64], turn: Turn, player: Player) -> Result<String> {
        Ok(match &self.description.sight {
            Sight::Views(types) => types[player].write(&view(self.game(), state, player)?),
            _ => (self.observer.number_at(self.game(), state, turn, player)?)
                .map_or_else(String::new, |number| format!("information set {number}")),
        })
    }

    /// Gives `visit` what each player perceives of a step, if anything. Where players have no percepts of their own, it
    /// is called once, for player 0, with the step itself.
    pub(crate) fn perceive(
        &self,
        (state, turn, step): (&[u64], Turn, &[Move]),
        percepts: &mut Vec<Vec<u64>>,
        mut visit: impl FnMut(Player, &[Sighting]),
    ) -> Result<()> {
        let Some(perception) = self.description.sight.perception() else {
            visit(0, &in_the_open(turn, step));
            return Ok(());
        };
        percepts.resize(self.players(), Vec::new());
        percepts.iter_mut().for_each(Vec::clear);
        self.game().percepts(state, step, percepts)?;
        for (player, percept) in percepts.iter().enumerate().filter(|(_, percept)| !percept.is_empty()) {
            visit(player, &perception.sightings(percept));
        }
        Ok(())
    }

    /// Such as `alice.bet`, or `chance._, sees 2`.
    pub(crate) fn write_sightings(&self, sightings: &[Sighting]) -> String {
        let types = self.description.sight.perception().map(Perception::revealed).unwrap_or_default();
        let write = |sighting: &Sighting| match *sighting {
            Sighting::Move(actor, Some(made)) => format!("{}.{}", self.name_of(actor), self.game().write_move(made)),
            Sighting::Move(actor, None) => format!("{}._", self.name_of(actor)),
            Sighting::Value(kind, spelled) => format!("sees {}", types[kind].write(spelled)),
        };
        sightings.iter().map(write).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn name_of(&self, actor: Actor) -> &str {
        if let Actor::Player(player) = actor { &self.game().info().players[player] } else { "chance" }
    }
}

/// A step as someone sees it from whom nothing is hidden.
pub(crate) fn in_the_open(turn: Turn, step: &[Move]) -> Vec<Sighting<'static>> {
    turn.actors().zip(step).map(|(actor, made)| Sighting::Move(actor, Some(*made))).collect()
}
