//! The parts of an observation that show what a player remembers, with a row for each step that they have perceived.

use std::collections::VecDeque;

use ludex_game::{Actor, Info, Result};

use crate::bits::set;
use crate::encoder::Encoder;
use crate::environment::Numberings;
use crate::parts::Parts;
use crate::{Perception, Sighting};

/// How many steps are remembered if the longest play is not known.
const USUAL_ROWS: usize = 100;
/// Unless more are asked for, there are no more rows than fit into so many entries.
const USUAL_ENTRIES: usize = 1 << 18;

pub(crate) struct History {
    pub rows: usize,
    /// The parts of one row. In an observation each has a further first axis, for the rows.
    row: Parts,
    /// Where those begin in an observation.
    start: usize,
    players: usize,
    /// The offsets in a row of who has moved, and of the moves of each player and of chance.
    movers: usize,
    actions: Vec<usize>,
    outcomes: Option<usize>,
    revealed: Vec<Revealed>,
}

/// The parts of a row for the values of one type.
struct Revealed {
    encoder: Encoder,
    /// For each value in a percept, the offset in a row of the mark that it is there, and of its own parts.
    places: Vec<(usize, usize)>,
}

impl Revealed {
    fn all(perception: &dyn Perception, row: &mut Parts) -> Result<Vec<Revealed>> {
        let (types, most) = (perception.revealed(), perception.most_revealed());
        let mut all = Vec::new();
        for ty in types {
            let encoder = Encoder::new(ty.features())?;
            let kind = if types.len() > 1 { format!("({})", ty.name()) } else { String::new() };
            let place = |index: usize| {
                let name = if most > 1 { format!("revealed{index}{kind}") } else { format!("revealed{kind}") };
                Ok((row.add(format!("{name}?"), Vec::new())?, row.extend(&name, &encoder.parts)?))
            };
            let places = (0..most).map(place).collect::<Result<_>>()?;
            all.push(Revealed { encoder, places });
        }
        Ok(all)
    }
}

/// What one player has perceived lately.
#[derive(Clone, Default)]
pub(crate) struct Memory {
    percepts: usize,
    marks: VecDeque<Mark>,
}

/// An entry that is set: at `offset` if its percept is in the first row, and `stride` further for each later row.
#[derive(Clone, Copy)]
struct Mark {
    percept: usize,
    offset: u32,
    stride: u32,
}

impl Memory {
    pub fn clear(&mut self) {
        self.percepts = 0;
        self.marks.clear();
    }
}

impl History {
    /// Adds its parts to those of an observation. `longest` is the most steps in a play, if that is known.
    pub fn new(
        info: &Info,
        numberings: &Numberings,
        perception: Option<&dyn Perception>,
        (rows, longest): (Option<usize>, Option<usize>),
        parts: &mut Parts,
    ) -> Result<History> {
        let (players, action_count) = (info.players.len(), numberings.actions.moves.len());
        let mut row = Parts::default();
        let movers = row.add("mover".into(), vec![players + usize::from(info.chance)])?;
        let seats = Vec::from_iter(info.simultaneous.then_some(players));
        let first = row.add("action".into(), [seats, vec![action_count]].concat())?;
        let actions =
            (0..players).map(|player| first + usize::from(info.simultaneous) * player * action_count).collect();
        let outcomes = (perception.is_none_or(Perception::has_public_chance))
            .then(|| row.add("outcome".into(), vec![numberings.outcomes.moves.len()]))
            .transpose()?;
        let revealed = perception.map_or(Ok(Vec::new()), |perception| Revealed::all(perception, &mut row))?;
        let rows = rows.unwrap_or(longest.unwrap_or(USUAL_ROWS).min((USUAL_ENTRIES / row.size).max(1)));
        let start = parts.size;
        for part in &row.list {
            let added = parts.add(format!("history.{}", part.name), [&[rows], &part.shape[..]].concat());
            added
                .map_err(|error| error.into_diagnostic().note(format!("it has {rows} rows: ask for less `recall`")))?;
        }
        Ok(History { rows, row, start, players, movers, actions, outcomes, revealed })
    }

    /// Adds a percept, and forgets the oldest if the rows are full.
    pub fn remember(
        &self,
        memory: &mut Memory,
        sightings: &[Sighting],
        numberings: &Numberings,
        perception: Option<&dyn Perception>,
    ) {
        let percept = memory.percepts;
        let mut mark = |place: usize| {
            let part = &self.row.list[self.row.list.partition_point(|part| part.offset <= place) - 1];
            let offset = self.start + part.offset * self.rows + place - part.offset;
            memory.marks.push_back(Mark { percept, offset: offset as u32, stride: part.size() as u32 });
        };
        let mut values = 0;
        for sighting in sightings {
            match *sighting {
                Sighting::Move(actor, made) => {
                    let (mover, first) = match actor {
                        Actor::Player(player) => (player, Some(self.actions[player])),
                        Actor::Chance => (self.players, self.outcomes),
                    };
                    mark(self.movers + mover);
                    if let (Some(first), Some(made)) = (first, made) {
                        mark(first + numberings.of(actor).number(made));
                    }
                }
                Sighting::Value(kind, spelled) => {
                    let Revealed { encoder, places } = &self.revealed[kind];
                    let place = places.get(values);
                    values += 1;
                    let (Some(&(present, first)), Some(perception)) = (place, perception) else { continue };
                    mark(present);
                    let packed = perception.revealed()[kind].pack(spelled);
                    encoder.entries(&packed).for_each(|entry| mark(first + entry));
                }
            }
        }
        memory.percepts += 1;
        while memory.marks.pop_front_if(|mark| memory.percepts - mark.percept > self.rows).is_some() {}
    }

    pub fn write(&self, memory: &Memory, observation: &mut [u64]) {
        let oldest = memory.percepts.saturating_sub(self.rows);
        for mark in &memory.marks {
            set(observation, mark.offset as usize + (mark.percept - oldest) * mark.stride as usize);
        }
    }
}
