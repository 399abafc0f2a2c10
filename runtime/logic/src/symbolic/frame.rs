//! A game or model as diagrams, after any updates.
//!
//! Every set that belongs to a frame is right only within its domain, and may be anything outside. Cutting each one to
//! size would cost an operation, and often make it larger.

use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use dashu_int::UBig;
use ludex_diagnostic::Diagnostic;
use ludex_diagrams::{
    Assignment, Diagram, Effect, Forcing, Judged, Layer, Partition, Space, SymbolicEngine, Translation, Variable,
    declined,
};
use ludex_game::formula::{Formula, Program};
use ludex_game::graph::StateSet;
use ludex_game::{Information, Move, Player, PlayerSet, Result};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::arrows::SetArrows;
use super::updates::Change;
use crate::checker::get_or_try_init;
use crate::global::FaultBounds;
use crate::models::builder::MAX_WORLDS;

/// How many results a [`Memo`] keeps.
const MOST_KEPT: usize = 1 << 12;

/// Keeps results, until they are so many that it starts afresh.
pub(super) struct Memo<Key, Value>(Mutex<FxHashMap<Key, Value>>);

impl<Key, Value> Default for Memo<Key, Value> {
    fn default() -> Self {
        Memo(Mutex::default())
    }
}

impl<Key: Hash + Eq, Value: Clone> Memo<Key, Value> {
    /// The lock is not held during the work, which may need other results.
    pub fn get(&self, key: Key, work: impl FnOnce() -> Result<Value>) -> Result<Value> {
        if let Some(known) = self.0.lock().get(&key) {
            return Ok(known.clone());
        }
        let value = work()?;
        let mut known = self.0.lock();
        if known.len() == MOST_KEPT {
            known.clear();
        }
        known.insert(key, value.clone());
        Ok(value)
    }
}

/// What all the frames of one game or model share.
pub(super) struct Ground {
    pub engine: Arc<SymbolicEngine>,
    pub translation: Arc<dyn Translation>,
    pub forcing: Memo<PlayerSet, Arc<Forcing>>,
    /// In a model with events, the last word of a world is the number of its assignment here.
    numbers: Mutex<StateSet>,
}

/// What events have done to a model.
#[derive(Default)]
pub(super) struct History {
    /// The events that could happen at each product update, each with the worlds that it made.
    pub rounds: Vec<Arc<[(Move, Diagram)]>>,
    /// How many of the spare variables record them. No set depends on the others.
    pub variables: Variable,
    pub changes: Effect,
    /// What each player has perceived of them, as conditions. It is empty before the first event.
    pub percepts: Vec<Vec<Diagram>>,
    pub classes: Memo<Player, Arc<Classes>>,
}

/// What some players cannot tell apart: the positions that a partition relates, within one of the cells.
pub(super) struct Classes {
    pub partition: Partition,
    pub cells: Vec<Diagram>,
}

/// A player's levels of plausibility from the lowest up, within the domain. There are none if all are equal.
pub(super) type Ranks = Arc<[Diagram]>;

pub(crate) struct Frame {
    pub(super) ground: Arc<Ground>,
    /// The positions.
    pub(super) domain: Diagram,
    /// Where the game has not ended. An announcement leaves this as it is.
    pub(super) live: Diagram,
    /// Present in a whole game where every step leads to the next layer.
    pub(super) layers: Option<Vec<Layer>>,
    /// Whether announcements have removed positions.
    pub(super) is_restricted: bool,
    pub(super) history: Arc<History>,
    pub(super) ranks: Arc<[Ranks]>,
    count: OnceLock<UBig>,
    /// Each is held with its term, so that the address in its key is not reused.
    pub(super) extensions: Memo<usize, (Formula, Result<Judged>)>,
    pub(super) arrows: Memo<usize, (Program, FaultBounds<SetArrows>)>,
    pub(super) updated: Memo<Change, Arc<Frame>>,
}

impl Frame {
    /// A model's worlds, or the positions that play can reach from the start of a game.
    pub(super) fn whole(engine: &Arc<SymbolicEngine>) -> Result<Arc<Frame>> {
        let translation = engine.translation()?;
        let numbers = Mutex::new(StateSet::new(translation.space().variables().div_ceil(64).max(1)));
        let ground = Ground { engine: engine.clone(), translation, forcing: Memo::default(), numbers };
        let ranks = vec![Ranks::default(); engine.game().info().players.len()];
        let blank = Frame::new(ground.into(), Diagram::EMPTY, Diagram::EMPTY, Arc::default(), ranks.into());
        let Some(model) = blank.translation().worlds() else {
            return engine.explored(engine.game().start(), true, |explored| {
                let Layer { all, live } = explored.whole()?;
                let layers = explored.layers().filter(|_| explored.is_forward()).map(<[Layer]>::to_vec);
                Ok(Arc::new(Frame {
                    layers,
                    live,
                    count: explored.positions().clone().into(),
                    ..blank.with_domain(all)?
                }))
            });
        };
        let levels = |levels: &ludex_diagrams::Levels| levels.iter().map(|level| level.1.clone()).collect();
        let ranks = model.plausibility.iter().map(levels).collect();
        let live = blank.translation().dynamics().transitions.preimage(&model.worlds)?;
        Frame::new(blank.ground.clone(), Diagram::EMPTY, live, Arc::default(), ranks)
            .with_domain(model.worlds.clone())
            .map(Arc::new)
    }

    pub(super) fn new(
        ground: Arc<Ground>,
        domain: Diagram,
        live: Diagram,
        history: Arc<History>,
        ranks: Arc<[Ranks]>,
    ) -> Frame {
        Frame {
            ground,
            domain,
            live,
            layers: None,
            is_restricted: false,
            history,
            ranks,
            count: OnceLock::new(),
            extensions: Memo::default(),
            arrows: Memo::default(),
            updated: Memo::default(),
        }
    }

    /// A copy with other positions.
    pub(super) fn with_domain(&self, domain: Diagram) -> Result<Frame> {
        self.with(domain, self.ranks.iter().map(|levels| Ok(levels.to_vec())))
    }

    /// A copy with other positions and levels of plausibility. Levels are cut to size, so that they can be compared.
    pub(super) fn with(&self, domain: Diagram, ranks: impl Iterator<Item = Result<Vec<Diagram>>>) -> Result<Frame> {
        let within = |levels: Result<Vec<Diagram>>| {
            let mut levels = levels?.iter().map(|level| level.and(&domain)).collect::<Result<Vec<_>>>()?;
            levels.retain(|level| !level.is_empty());
            Ok(if levels.len() > 1 { levels.into() } else { Ranks::default() })
        };
        let ranks = ranks.map(within).collect::<Result<_>>()?;
        let copy = Frame::new(self.ground.clone(), domain, self.live.clone(), self.history.clone(), ranks);
        Ok(Frame { is_restricted: self.is_restricted, ..copy })
    }

    pub(super) fn translation(&self) -> &(dyn Translation + 'static) {
        &*self.ground.translation
    }

    pub(super) fn space(&self) -> &Space {
        self.translation().space()
    }

    pub(super) fn is_model(&self) -> bool {
        self.translation().worlds().is_some()
    }

    pub(super) fn ends(&self) -> Result<Diagram> {
        self.domain.without(&self.live)
    }

    /// Whether two frames that updates have made from one are the same in every way.
    pub(crate) fn is_same(&self, other: &Frame) -> bool {
        let (own, its) = (&self.history, &other.history);
        self.domain == other.domain
            && self.ranks == other.ranks
            && (Arc::ptr_eq(own, its)
                || own.variables == its.variables
                    && own.changes == its.changes
                    && own.percepts.iter().flatten().count() == its.percepts.iter().flatten().count()
                    && own.percepts.iter().zip(&its.percepts).all(|(own, its)| own == its))
    }

    /// What a player cannot tell apart.
    pub(super) fn classes(&self, player: Player) -> Result<Arc<Classes>> {
        self.history.classes.get(player, || {
            let (translation, space) = (self.translation(), self.space());
            let mut features = match translation.view(player)? {
                Some(view) if view.fails.meets(&self.domain)? => return Err(declined("a `view` that fails somewhere")),
                Some(view) => view.features,
                None => translation.encoding().priority.iter().map(|variable| space.now(*variable).clone()).collect(),
            };
            features.extend(self.history.percepts.get(player).into_iter().flatten().cloned());
            let mut cells = vec![Diagram::FULL];
            // In a game, everybody knows whether it is their turn and whether it has ended.
            if !self.is_model() && self.ground.engine.game().info().information != Information::Perfect {
                let on_turn = translation.dynamics().on_turn(|mover| mover == player)?;
                cells = vec![!&self.live, self.live.and(&on_turn)?, self.live.without(&on_turn)?];
            }
            Ok(Arc::new(Classes { partition: Partition::new(space, &features)?, cells }))
        })
    }

    /// Where a step leads into the set, or if `backward`, where one from the set leads.
    pub(super) fn step(&self, steps: &ludex_diagrams::Transitions, backward: bool, set: &Diagram) -> Result<Diagram> {
        let inside = self.domain.and(set)?;
        if backward { steps.image(&inside.and(&self.live)?) } else { steps.preimage(&inside)?.and(&self.live) }
    }

    /// The spare variables that no event has used yet.
    fn unused(&self) -> Vec<Variable> {
        (self.history.variables..self.translation().encoding().spare.end).collect()
    }

    fn has_events(&self) -> bool {
        !self.translation().encoding().spare.is_empty()
    }

    /// The length of a position.
    pub(super) fn words(&self) -> usize {
        self.translation().encoding().words + usize::from(self.has_events())
    }

    /// The assignment of a position, if it is one of this frame's.
    pub(super) fn assignment(&self, position: &[u64]) -> Option<Assignment> {
        let assignment: Assignment = if self.has_events() {
            let (numbers, number) = (self.ground.numbers.lock(), *position.get(self.words() - 1)?);
            let packed = (number < numbers.len() as u64).then(|| numbers.state(number as u32))?;
            (0..self.space().variables()).map(|bit| packed[bit / 64] >> (bit % 64) & 1 == 1).collect()
        } else {
            self.translation().encoding().assignment(position)
        };
        self.domain.contains(&assignment).then_some(assignment)
    }

    pub(super) fn require(&self, position: &[u64]) -> Result<Assignment> {
        Ok(self.assignment(position).ok_or_else(|| Diagnostic::error("no play leads to the position asked about"))?)
    }

    pub(super) fn position(&self, assignment: &Assignment) -> Result<Vec<u64>> {
        let mut position = self.translation().encoding().state(&after(&self.history.changes, assignment));
        if self.has_events() {
            position.push(self.ground.numbers.lock().insert(&packed(assignment))?.0.into());
        }
        Ok(position)
    }

    /// The set of one assignment.
    pub(super) fn only(&self, assignment: &Assignment) -> Result<Diagram> {
        let unused = self.history.variables..self.translation().encoding().spare.end;
        let mut values = (0..assignment.len() as Variable).filter(|variable| !unused.contains(variable));
        let value = |variable: Variable| self.space().now(variable).negated_if(!assignment[variable as usize]);
        values.try_rfold(Diagram::FULL, |set, variable| value(variable).and(&set))
    }

    pub(super) fn set_of<'a>(&self, positions: impl IntoIterator<Item = &'a [u64]>) -> Result<Diagram> {
        positions.into_iter().try_fold(Diagram::EMPTY, |set, position| set.or(&self.only(&self.require(position)?)?))
    }

    /// The first of the positions in a set.
    pub(super) fn first(&self, set: &Diagram) -> Result<Option<Assignment>> {
        self.translation().first(&self.domain.and(set)?)
    }

    pub(super) fn first_position(&self, set: &Diagram) -> Result<Option<Vec<u64>>> {
        self.first(set)?.map(|first| self.position(&first)).transpose()
    }

    /// The first few positions of a set.
    pub(super) fn first_few(&self, set: &Diagram, most: usize) -> Result<Vec<Vec<u64>>> {
        let (mut rest, mut positions) = (set.clone(), Vec::new());
        while positions.len() < most
            && let Some(first) = self.first(&rest)?
        {
            positions.push(self.position(&first)?);
            rest = rest.without(&self.only(&first)?)?;
        }
        Ok(positions)
    }

    pub(super) fn count(&self, set: &Diagram) -> Result<UBig> {
        Ok(self.domain.and(set)?.table()?.count(self.space().variables()) >> self.unused().len())
    }

    /// How many positions it has.
    pub(crate) fn size(&self) -> Result<&UBig> {
        get_or_try_init(&self.count, || self.count(&Diagram::FULL))
    }

    /// Visits the positions of a set, in the order by which worlds are sorted. It fails at once if they are too many.
    pub(super) fn for_each(&self, set: &Diagram, mut visit: impl FnMut(&Assignment) -> Result<()>) -> Result<()> {
        let (space, encoding) = (self.space(), self.translation().encoding());
        let count = self.count(set)?;
        let Some(count) = usize::try_from(&count).ok().filter(|count| *count <= MAX_WORLDS) else {
            let noun = if self.is_model() { "worlds" } else { "positions" };
            let message = format!("this needs a list of {count} {noun}, which is more than the limit of {MAX_WORLDS}");
            return Err(Diagnostic::limit(message).into());
        };
        let limits = space.meter().limits();
        let order: Vec<_> = encoding.priority.iter().copied().chain(encoding.spare.clone()).collect();
        let words = order.len().div_ceil(64).max(1);
        limits.allow(count.saturating_mul(8 * words + 16))?;
        let blank = Diagram::all(self.unused().into_iter().map(|variable| !space.now(variable)))?;
        let mut keys = vec![0u64; count * words];
        let table = self.domain.and(set)?.and(&blank)?.table()?;
        for (member, key) in table.members(space.variables()).zip(keys.chunks_exact_mut(words)) {
            limits.check()?;
            let bits = order.iter().enumerate();
            bits.for_each(|(bit, variable)| key[bit / 64] |= u64::from(member[*variable as usize]) << (63 - bit % 64));
        }
        let mut keys: Vec<_> = keys.chunks_exact(words).collect();
        keys.sort_unstable();
        let task = limits.begin("listing", "positions", Some(count as u64));
        let mut member = vec![false; space.variables()];
        keys.into_iter().try_for_each(|key| {
            let bits = order.iter().enumerate();
            bits.for_each(|(bit, variable)| member[*variable as usize] = key[bit / 64] >> (63 - bit % 64) & 1 == 1);
            task.advance(1);
            limits.check().and_then(|()| visit(&member))
        })
    }

    pub(super) fn list(&self, set: &Diagram) -> Result<Vec<Vec<u64>>> {
        let mut positions = Vec::new();
        self.for_each(set, |member| self.position(member).map(|position| positions.push(position)))?;
        Ok(positions)
    }
}

/// What an effect makes of an assignment.
pub(super) fn after(effect: &Effect, assignment: &Assignment) -> Assignment {
    let mut next = assignment.clone();
    effect.iter().for_each(|(variable, value)| next[*variable as usize] = value.contains(assignment));
    next
}

/// The bits as words, of which there is at least one.
pub(super) fn packed(bits: &[bool]) -> Vec<u64> {
    let mut words = vec![0; bits.len().div_ceil(64).max(1)];
    bits.iter().enumerate().for_each(|(bit, value)| words[bit / 64] |= u64::from(*value) << (bit % 64));
    words
}
