//! Finds each layer from the one before.

use ludex_game::Result;
use ludex_game::graph::hash_state;
use parking_lot::Mutex;

use super::grade::Grade;
use super::table::Table;
use super::{BATCH_WORDS, Context, Expansion, Layer, shard_of};
use crate::width::{by_width, width};

/// Which positions a sweep can recognise when it meets them again.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Memory {
    /// Enough as long as the grades prove that no position has two depths.
    OneLayer,
    AllLayers,
}

#[derive(Default)]
#[repr(align(128))]
struct Shard {
    seen: Table,
    fresh: Vec<u64>,
}

#[derive(Clone)]
struct Scratch {
    expansion: Expansion,
    /// The successors that belong to each shard.
    outboxes: Vec<Vec<u64>>,
    /// Threads visit the shards from different starts.
    first_shard: usize,
    successor_words: usize,
    grades: (u32, u32),
}

pub(super) struct Sweep<'a> {
    context: &'a Context<'a>,
    grade: Option<Grade>,
    shards: Vec<Mutex<Shard>>,
    scratch: Vec<Scratch>,
}

impl<'a> Sweep<'a> {
    pub fn new(context: &'a Context<'a>, memory: Memory) -> Sweep<'a> {
        let threads = context.workers.threads();
        let scratch = |thread| Scratch {
            expansion: Expansion::default(),
            outboxes: vec![Vec::new(); context.shards],
            first_shard: thread * context.shards / threads,
            successor_words: 0,
            grades: (u32::MAX, 0),
        };
        Sweep {
            context,
            grade: (memory == Memory::OneLayer).then(|| Grade::guess(context.game, context.root)),
            shards: (0..context.shards).map(|_| Mutex::default()).collect(),
            scratch: (0..threads).map(scratch).collect(),
        }
    }

    /// Shows each layer to `visit`, which may take its states. Gives up, with `false`, if its memory proves too short.
    pub fn run(mut self, mut visit: impl FnMut(&mut Layer)) -> Result<bool> {
        let Context { root, limits, shards, .. } = *self.context;
        let task = limits.begin("enumerating", "positions", None);
        let mut layer = Layer { shards: vec![Vec::new(); shards], batch: 1 };
        layer.shards[shard_of(hash_state(root), shards)].extend_from_slice(root);
        let (mut grades_passed, mut growth) = (0, 1.0);
        while let size @ 1.. = layer.words() {
            if self.grade.is_some() {
                self.forget((size as f64 * growth) as usize / root.len())?;
            }
            self.expand(&layer, &|positions| task.advance(positions))?;
            let (successor_words, (least, most)) = self.collect();
            if self.grade.is_some() && least < std::mem::replace(&mut grades_passed, most + 1) {
                return Ok(false);
            }
            visit(&mut layer);
            for (states, shard) in layer.shards.iter_mut().zip(&self.shards) {
                states.clear();
                std::mem::swap(states, &mut shard.lock().fresh);
            }
            layer.batch = (BATCH_WORDS * (size / root.len()) / (successor_words + size)).max(1);
            growth = (layer.words() as f64 / size as f64).min(4.0);
        }
        Ok(true)
    }

    fn forget(&mut self, expected: usize) -> Result<()> {
        let Context { root, limits, shards, .. } = *self.context;
        let reset = |shard: &mut Mutex<Shard>| shard.lock().seen.reset(expected / shards, 2.5, root, limits);
        self.context.workers.each(expected > BATCH_WORDS, &mut self.shards, reset)
    }

    fn expand(&mut self, layer: &Layer, advance: &(dyn Fn(u64) + Sync)) -> Result<()> {
        let (context, words) = (self.context, self.context.root.len());
        let batches = layer.shards.iter().flat_map(|states| states.chunks(layer.batch * words));
        context.share_out(layer.is_large(words), batches, &mut self.scratch, |states, scratch| {
            context.expand(states, &mut scratch.expansion)?;
            advance(scratch.expansion.outlines.len() as u64);
            scratch.successor_words += scratch.expansion.successors.len();
            if let Some(grade) = &self.grade {
                scratch.grades = by_width!(words, Grade::widen(grade, scratch.grades, states));
            }
            by_width!(words, Scratch::deliver(scratch, &self.shards, context))
        })
    }

    /// The words of successors and the range of grades since the last call.
    fn collect(&mut self) -> (usize, (u32, u32)) {
        self.scratch.iter_mut().fold((0, (u32::MAX, 0)), |(words, (least, most)), scratch| {
            let grades = std::mem::replace(&mut scratch.grades, (u32::MAX, 0));
            (words + std::mem::take(&mut scratch.successor_words), (least.min(grades.0), most.max(grades.1)))
        })
    }
}

impl Scratch {
    /// Puts each successor into its shard.
    fn deliver<const WORDS: usize>(&mut self, shards: &[Mutex<Shard>], context: &Context) -> Result<()> {
        let root = &context.root[..width::<WORDS>(context.root.len())];
        if let [only] = &mut self.outboxes[..] {
            std::mem::swap(only, &mut self.expansion.successors);
        } else {
            for successor in self.expansion.successors.chunks_exact(root.len()) {
                self.outboxes[shard_of(hash_state(successor), shards.len())].extend_from_slice(successor);
            }
        }
        for number in (self.first_shard..shards.len()).chain(0..self.first_shard) {
            let outbox = &mut self.outboxes[number];
            if !outbox.is_empty() {
                let Shard { seen, fresh } = &mut *shards[number].lock();
                seen.insert::<WORDS>(outbox, root, fresh, context.limits)?;
                outbox.clear();
            }
        }
        Ok(())
    }
}
