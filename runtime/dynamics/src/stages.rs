//! The models through which a knowledge game passes.
//!
//! A *stage* is a connected part of an updated model. The rules are judged in it, the worlds where the game has ended
//! are removed, and product update with the events of the players on turn gives the next stages. Equal stages are one,
//! so events that change nothing lead round in a cycle.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use ludex_diagnostic::Diagnostic;
use ludex_game::formula::EventRules;
use ludex_game::graph::Position;
use ludex_game::{Error, Move, Player, Rational, Result, Step, Turn};
use ludex_logic::{ModelChecker, connected_parts, get_or_try_init, numbered_steps, product_of, submodel};
use parking_lot::RwLock;
use rustc_hash::FxHashMap;

/// How many worlds a stage may have, unless the declared model has more.
const MAX_GROWN_WORLDS: usize = 1 << 18;

/// A world of a stage.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    stage: u32,
    world: Position,
}

impl Place {
    /// A word other than 0.
    pub fn packed(self) -> u64 {
        (u64::from(self.stage) + 1) << 32 | u64::from(self.world)
    }

    pub fn unpacked(word: u64) -> Option<Place> {
        Some(Place { stage: ((word >> 32) as u32).checked_sub(1)?, world: word as Position })
    }
}

/// What becomes of a world.
pub(crate) enum Fate {
    /// With the model in which its outcome is judged, and its number there.
    Ended {
        model: ModelChecker,
        world: Position,
    },
    GoesOn {
        turn: Turn,
        links: Vec<Link>,
    },
}

pub(crate) struct Link {
    pub step: Step,
    pub target: Place,
    /// For each player, a word that is equal for the links that they confuse.
    pub classes: Vec<u64>,
}

impl Fate {
    pub fn turn(&self) -> Turn {
        if let Fate::GoesOn { turn, .. } = self { *turn } else { Turn::End }
    }

    pub fn links(&self) -> &[Link] {
        if let Fate::GoesOn { links, .. } = self { links } else { &[] }
    }

    pub fn link(&self, step: &[Move]) -> &Link {
        self.links().iter().find(|link| link.step == step).expect("callers pass only legal moves")
    }
}

struct Stage {
    model: ModelChecker,
    /// For each world.
    fates: OnceLock<Vec<Fate>>,
}

/// All that can differ between two stages.
#[derive(PartialEq, Eq, Hash)]
struct Signature {
    worlds: Vec<u64>,
    relations: Vec<(Vec<Move>, Vec<Position>)>,
    classes: Vec<Arc<[u32]>>,
    ranks: Vec<Option<Arc<[u32]>>>,
    weights: Vec<Option<Arc<[Rational]>>>,
}

#[derive(Default)]
struct Numbering {
    stages: Vec<Arc<Stage>>,
    numbers: FxHashMap<Signature, u32>,
}

pub(crate) struct Stages {
    /// The declared model.
    origin: ModelChecker,
    rules: Arc<dyn EventRules>,
    known: RwLock<Numbering>,
}

/// A word for a class of a stage, or of the product that is made from it.
fn class_in(stage: u32, class: u32) -> u64 {
    u64::from(stage) << 32 | u64::from(class)
}

/// Runs a rule at a world, and names that world if the rule fails.
fn at<T>(model: &ModelChecker, world: Position, rule: impl FnOnce(&[u64]) -> Result<T>) -> Result<T> {
    let state = model.graph()?.state(world);
    rule(state).map_err(|error| match model.name_position(state) {
        Ok(name) if error.is_fault() => Error::from(error.into_diagnostic().note(format!("at {name}"))),
        _ => error,
    })
}

impl Stages {
    /// The first stages, and the place of each world of the declared model.
    pub fn new(origin: &ModelChecker, rules: Arc<dyn EventRules>) -> Result<(Stages, Vec<Place>)> {
        let stages = Stages { origin: origin.clone(), rules, known: RwLock::default() };
        stages.split(origin).map(|places| (stages, places))
    }

    fn stage(&self, place: Place) -> Arc<Stage> {
        self.known.read().stages[place.stage as usize].clone()
    }

    pub fn copy_variables(&self, place: Place, variables: &mut [u64]) -> Result<()> {
        variables.copy_from_slice(&self.stage(place).model.graph()?.state(place.world)[..variables.len()]);
        Ok(())
    }

    /// A word that is equal for the places that the player confuses.
    pub fn class(&self, place: Place, player: Player) -> u64 {
        class_in(place.stage, self.stage(place).model.attitudes().classes[player][place.world as usize])
    }

    pub fn with_fate<T>(&self, place: Place, question: impl FnOnce(&Fate) -> Result<T>) -> Result<T> {
        let stage = self.stage(place);
        question(&get_or_try_init(&stage.fates, || self.fates(place.stage, &stage.model))?[place.world as usize])
    }

    /// Makes a stage of each connected part of a model, and says where each world has gone.
    fn split(&self, model: &ModelChecker) -> Result<Vec<Place>> {
        let mut places = vec![Place::default(); model.graph()?.len()];
        for part in connected_parts(model)? {
            if part.len() > MAX_GROWN_WORLDS.max(self.origin.graph()?.len()) {
                let message = format!("events have made a model of more than the limit of {MAX_GROWN_WORLDS} worlds");
                let advice =
                    "secret events that can be made again and again grow it without end, so bound the length of play";
                return Err(Diagnostic::limit(message).note(advice).into());
            }
            let stage = self.number(submodel(model, &self.origin, &part, |_, _| false)?)?;
            part.iter().zip(0..).for_each(|(old, world)| places[*old as usize] = Place { stage, world });
        }
        Ok(places)
    }

    fn number(&self, model: ModelChecker) -> Result<u32> {
        let graph = model.graph()?;
        let relations =
            graph.positions().map(|world| numbered_steps(&model, world).map(|(steps, to)| (steps.moves, to)));
        let attitudes = model.attitudes().clone();
        let signature = Signature {
            worlds: graph.states().to_vec(),
            relations: relations.collect::<Result<_>>()?,
            classes: attitudes.classes,
            ranks: attitudes.ranks,
            weights: attitudes.weights,
        };
        let Numbering { stages, numbers } = &mut *self.known.write();
        Ok(*numbers.entry(signature).or_insert_with(|| {
            stages.push(Arc::new(Stage { model, fates: OnceLock::new() }));
            stages.len() as u32 - 1
        }))
    }

    fn fates(&self, stage: u32, whole: &ModelChecker) -> Result<Vec<Fate>> {
        let rules = &*self.rules;
        let worlds = whole.graph()?.positions();
        let mut fates: Vec<_> = worlds.clone().map(|world| Fate::Ended { model: whole.clone(), world }).collect();
        // The worlds of `model`, by their numbers in `whole`, and those of them where play goes on.
        let mut model = whole.clone();
        let mut origins: Vec<_> = worlds.clone().collect();
        let mut live = Vec::new();
        for world in worlds {
            live.extend((!at(whole, world, |state| rules.is_over(state, whole))?).then_some(world));
        }
        // Removing the worlds where a player is stuck may falsify preconditions elsewhere.
        while !live.is_empty() {
            let turns = live.iter().map(|world| at(&model, *world, |state| rules.on_turn(state)));
            let turns = turns.collect::<Result<Vec<_>>>()?;
            model = submodel(&model, &self.origin, &live, |player, world| turns[world].contains(player))?;
            origins = live.iter().map(|world| origins[*world as usize]).collect();
            let worlds = model.graph()?.positions();
            let steps = worlds.clone().map(|world| at(&model, world, |state| rules.steps(state, &model)));
            let steps = steps.collect::<Result<Vec<_>>>()?;
            live = worlds.clone().filter(|world| !steps[*world as usize].is_empty()).collect();
            if live.len() == steps.len() {
                for ((origin, turn), links) in origins.iter().zip(turns).zip(self.links(stage, &model, &steps)?) {
                    fates[*origin as usize] = Fate::GoesOn { turn: Turn::of(turn), links };
                }
                break;
            }
            worlds.for_each(|world| {
                fates[origins[world as usize] as usize] = Fate::Ended { model: model.clone(), world }
            });
        }
        Ok(fates)
    }

    /// Where each step of each world leads, by product update.
    fn links(&self, stage: u32, model: &ModelChecker, steps: &[Vec<Step>]) -> Result<Vec<Vec<Link>>> {
        let all = Vec::from_iter(steps.iter().flatten().collect::<BTreeSet<_>>());
        let event = |step: &Step| Move(all.partition_point(|other| *other < step) as u64);
        let product = product_of(model, |world| {
            let happen = |step: &Step| at(model, world, |state| self.rules.happen(state, step, event(step), model));
            let mut happenings = steps[world as usize].iter().map(happen).collect::<Result<Vec<_>>>()?;
            happenings.sort_by_key(|happening| happening.event);
            Ok(happenings)
        })?;
        let updated = product.checker.as_ref().expect("every world has a step");
        let places = self.split(updated)?;
        let link = |world: Position, step: &Step| {
            let events = &product.events[product.pairs.range(world)];
            let pair = product.pairs.of(world)[events.partition_point(|other| *other < event(step))] as usize;
            let classes = updated.attitudes().classes.iter().map(|classes| class_in(stage, classes[pair]));
            Link { step: step.clone(), target: places[pair], classes: classes.collect() }
        };
        Ok((0..).zip(steps).map(|(world, own)| own.iter().map(|step| link(world, step)).collect()).collect())
    }
}
