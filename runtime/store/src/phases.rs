//! Goes through the phases of the work, one round at a time. After each round the work can be saved.

use ludex_game::{Result, Task};
use ludex_solve::{Grade, verdict};
use rustc_hash::FxHashMap;

use crate::checkpoints::Checkpoints;
use crate::cluster::Peers;
use crate::cycle;
use crate::disk::manifest::{Manifest, Phase, Scheme, Tables};
use crate::disk::pile;
use crate::disk::table::{Seeker, Table};
use crate::disk::writer::Shelf;
use crate::keys::owner;
use crate::rounds::Context;
use crate::rounds::backward::Backward;
use crate::rounds::forward::{self, Admission};
use crate::values::Coding;

/// The words of positions to search for a cycle that is known to exist.
const CYCLE_EFFORT: usize = 1 << 20;

pub(crate) struct Work<'a> {
    pub context: &'a Context<'a>,
    pub peers: &'a mut Peers,
    pub shelf: Shelf,
    /// Its labels are brought up to date for each checkpoint.
    pub manifest: Manifest,
    pub tables: Tables<Table>,
    pub checkpoints: Option<&'a mut Checkpoints>,
    /// Present if the positions are to be solved, and not just counted.
    pub scheme: Option<Scheme>,
}

impl Work<'_> {
    /// Starts a phase that goes forward from the root.
    pub fn begin(&mut self, phase: Phase) -> Result<()> {
        let (root, progress) = (&self.manifest.root, &mut self.manifest.progress);
        (progress.phase, progress.layer, progress.done, progress.is_graded) = (phase, 0, 1, phase != Phase::Ordering);
        let own = if owner::<0>(root, self.peers.count()) == self.peers.own { &root[..] } else { &[] };
        self.tables.frontier = self.shelf.layer(own, 0)?.into_iter().collect();
        self.tables.layers.clear();
        if phase == Phase::Searching {
            self.tables.arrivals.extend(self.shelf.layer(own, 0)?);
        }
        Ok(())
    }

    pub fn run(&mut self) -> Result<()> {
        let limits = self.context.limits;
        loop {
            let progress = &self.manifest.progress;
            match (progress.phase, self.scheme) {
                (Phase::Sweeping | Phase::Searching, _) => {
                    self.advance(&*limits.begin("enumerating", "positions", None))?
                }
                (Phase::Solved, _) | (_, None) => return Ok(()),
                (Phase::Counted, Some(scheme)) => self.prepare(scheme)?,
                (Phase::Ordering, _) => {
                    self.advance(&*limits.begin("ordering", "positions", Some(progress.positions)))?
                }
                (Phase::Solving, _) => self.solve(&*limits.begin("solving", "positions", Some(progress.positions)))?,
            }
        }
    }

    /// Makes layers until the phase changes.
    fn advance(&mut self, task: &dyn Task) -> Result<()> {
        let (phase, limits) = (self.manifest.progress.phase, self.context.limits);
        let grade = Grade { root: self.manifest.root.clone(), lasting: self.manifest.progress.grade_bits.clone() };
        task.advance(self.manifest.progress.done - 1);
        while self.manifest.progress.phase == phase {
            let admission = match phase {
                Phase::Sweeping => Admission::All(&grade),
                Phase::Searching => Admission::First(&self.tables.arrivals),
                _ => Admission::Last(&self.tables.arrivals),
            };
            let from = (self.tables.frontier.first(), self.manifest.progress.layer + 1);
            let found = forward::round(self.context, self.peers, &mut self.shelf, from, admission, task)?;
            let [size, reached] =
                [&found.layer, &found.arrivals].map(|it| it.as_ref().map_or(0, |it| it.label.entries));
            let shares = self.peers.gather(&[size, reached, found.grades.0.into(), found.grades.1.into()])?;
            let all = |field: usize| shares.iter().map(move |share| share[field]);
            let (size, progress) = (all(0).sum::<u64>(), &mut self.manifest.progress);
            if phase == Phase::Sweeping && all(2).any(|least| least <= progress.grade.into()) {
                self.begin(Phase::Searching)?;
                return self.end_round();
            }
            progress.grade = all(3).max().unwrap_or(0) as u32;
            progress.is_graded &= all(1).sum::<u64>() <= size;
            progress.done += size;
            progress.layer += u64::from(size > 0);

            let is_wanted = self.scheme.is_some() || self.checkpoints.is_some();
            let (expanded, small) = (self.tables.frontier.pop(), self.shelf.small_table());
            if is_wanted && (progress.is_graded || phase == Phase::Ordering) {
                pile::add(&mut self.tables.layers, expanded, small, &mut self.shelf, limits)?;
            } else {
                self.tables.layers.clear();
            }
            self.tables.frontier.extend(found.layer);
            pile::add(&mut self.tables.arrivals, found.arrivals, u64::MAX, &mut self.shelf, limits)?;
            match phase {
                _ if size > 0 => {}
                Phase::Ordering if progress.done < progress.positions => return self.refuse_cycle(),
                Phase::Ordering => self.begin_solving(),
                _ => (progress.phase, progress.positions) = (Phase::Counted, progress.done),
            }
            self.end_round()?;
        }
        Ok(())
    }

    fn prepare(&mut self, scheme: Scheme) -> Result<()> {
        self.manifest.progress.scheme = Some(scheme);
        if self.manifest.progress.is_graded {
            self.begin_solving();
        } else {
            let returns = Seeker::new(&self.tables.arrivals).seek(&self.manifest.root)?.map_or(0, |(_, steps)| steps);
            if self.peers.gather(&[returns])?.concat().iter().any(|returns| *returns > 0) {
                return self.refuse_cycle();
            }
            self.begin(Phase::Ordering)?;
        }
        self.end_round()
    }

    fn refuse_cycle(&self) -> Result<()> {
        let Context { game, limits, keying, .. } = self.context;
        let effort = CYCLE_EFFORT.min(self.context.budget.lane_bytes / 16);
        cycle::refuse_within(*game, &keying.to_state.of(&self.manifest.root), effort, limits)?;
        Err(cycle::error().into())
    }

    fn begin_solving(&mut self) {
        let progress = &mut self.manifest.progress;
        (progress.phase, progress.done) = (Phase::Solving, 0);
        if let Some(scheme) = progress.scheme.as_mut().filter(|_| progress.layer > verdict::LONGEST.into()) {
            scheme.coding = Coding::Payoffs;
        }
        self.tables.arrivals.clear();
    }

    fn solve(&mut self, task: &dyn Task) -> Result<()> {
        let Scheme { ties, coding } = self.manifest.progress.scheme.expect("a scheme comes with the phase");
        let (backward, is_graded) = (Backward::new(self.context, ties, coding), self.manifest.progress.is_graded);
        let mut thin_layers = FxHashMap::default();
        task.advance(self.manifest.progress.done);
        while self.manifest.progress.phase == Phase::Solving {
            let number = self.manifest.progress.layer;
            let layer = self.take_layer(number, &mut thin_layers)?;
            let solved = &mut self.tables.solved;
            if is_graded && self.checkpoints.is_none() {
                solved.drain(..solved.len().saturating_sub(1));
            }
            let later = &solved[if is_graded { solved.len().saturating_sub(1) } else { 0 }..];
            let table =
                backward.round(self.peers, (layer.as_ref(), later), self.shelf.writer((number, number)), task)?;
            let size = table.as_ref().map_or(0, |table| table.label.entries);
            let most = if is_graded { self.shelf.small_table() } else { u64::MAX };
            pile::add(solved, table, most, &mut self.shelf, self.context.limits)?;
            let progress = &mut self.manifest.progress;
            progress.done += self.peers.gather(&[size])?.concat().iter().sum::<u64>();
            match number.checked_sub(1) {
                Some(earlier) => progress.layer = earlier,
                None => progress.phase = Phase::Solved,
            }
            self.end_round()?;
        }
        Ok(())
    }

    /// This shard's part of the last layer that is not solved. A table of several layers is taken apart only once.
    fn take_layer(&mut self, number: u64, thin_layers: &mut FxHashMap<u64, Vec<u64>>) -> Result<Option<Table>> {
        let Some(last) = self.tables.layers.last().filter(|last| last.label.layers.1 >= number) else {
            return Ok(None);
        };
        if last.label.layers == (number, number) {
            return Ok(self.tables.layers.pop());
        }
        if thin_layers.is_empty() {
            let mut reader = last.reader();
            while let Some((key, _, layer)) = reader.peek()? {
                if layer <= number {
                    thin_layers.entry(layer).or_default().extend_from_slice(key);
                }
                reader.pass();
            }
        }
        self.tables.layers.pop_if(|last| last.label.layers.0 == number);
        self.shelf.layer(&thin_layers.remove(&number).unwrap_or_default(), number)
    }

    fn end_round(&mut self) -> Result<()> {
        self.manifest.progress.rounds += 1;
        let Some(checkpoints) = &self.checkpoints else { return Ok(()) };
        let is_due = checkpoints.is_due() || matches!(self.manifest.progress.phase, Phase::Counted | Phase::Solved);
        if self.peers.gather(&[is_due.into()])?.concat().contains(&1) { self.save() } else { Ok(()) }
    }

    pub fn save(&mut self) -> Result<()> {
        let Some(checkpoints) = &mut self.checkpoints else { return Ok(()) };
        self.manifest.progress.tables_made = self.shelf.next_number;
        self.manifest.tables = self.tables.try_map(|table| Ok(table.label.clone()))?;
        checkpoints.make(self.peers, &self.manifest, &self.tables)
    }
}
