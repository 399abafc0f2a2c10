//! Goes through the phases of the work, one round at a time. After each round the work can be saved.

use std::sync::Arc;

use ludex_game::{Result, Task};
use rustc_hash::FxHashMap;

use super::keys::shard_of_key;
use super::peers::Peers;
use super::progress::{Phase, TableSets, ValueScheme, WorkDone};
use super::rounds::RoundContext;
use super::rounds::backward::BackwardRound;
use super::rounds::forward::{self, Admission};
use super::tables::table::{SortedTable, TableCursor};
use super::tables::writer::TableMaker;
use super::tables::{TableFolder, merge};
use super::values::{Coding, answer_from};
use super::{cycle, inconsistent, verdict};
use crate::grade::Grader;
use crate::{Answer, Ties};

/// The words of positions to search for a cycle that is known to exist.
const CYCLE_EFFORT: usize = 1 << 20;

/// Saves the work so far, in step with the other processes.
pub trait Checkpoints {
    fn is_due(&self) -> bool;

    fn save(&mut self, peers: &mut Peers, progress: &WorkDone, tables: &TableSets<SortedTable>) -> Result<()>;
}

/// What a store lends to the work that it keeps.
pub struct Storage<'a> {
    pub folder: Arc<dyn TableFolder>,
    pub checkpoints: &'a mut dyn Checkpoints,
}

/// Counts or solves all the positions that can be reached from a root. Every process must make the same calls.
pub struct LayerSolver<'a> {
    context: &'a RoundContext<'a>,
    peers: &'a mut Peers,
    maker: TableMaker,
    /// The root's key.
    root: Vec<u64>,
    progress: WorkDone,
    tables: TableSets<SortedTable>,
    checkpoints: Option<&'a mut dyn Checkpoints>,
    /// Present if the positions are to be solved, and not just counted.
    scheme: Option<ValueScheme>,
}

impl<'a> LayerSolver<'a> {
    /// Goes on from saved work, or from [`WorkDone::none`]. Without a rule for ties it can only count.
    pub fn resume(
        context: &'a RoundContext<'a>,
        peers: &'a mut Peers,
        root: Vec<u64>,
        ties: Option<Ties>,
        (progress, tables): (WorkDone, TableSets<SortedTable>),
        storage: Option<Storage<'a>>,
    ) -> Result<LayerSolver<'a>> {
        let (folder, checkpoints) = storage.map(|storage| (storage.folder, storage.checkpoints)).unzip();
        let maker = TableMaker {
            pool: context.pool.clone(),
            folder,
            words: context.words,
            block_entries: (context.plan.block_words / context.words).max(1),
            next_number: progress.tables_made,
        };
        let scheme = ties.map(|ties| ValueScheme { ties, coding: Coding::for_game(context.game.info(), ties) });
        let mut solver = LayerSolver { context, peers, maker, root, progress, tables, checkpoints, scheme };
        if solver.progress.rounds == 0 {
            solver.begin(Phase::Sweeping)?;
        }
        Ok(solver)
    }

    pub fn count(&mut self) -> Result<u64> {
        self.run().map(|()| self.progress.positions)
    }

    /// Solves every position, and returns the answer at the root.
    pub fn solve(&mut self) -> Result<Answer> {
        self.run()?;
        let RoundContext { game, mapping, .. } = self.context;
        let coding = self.progress.scheme.ok_or_else(inconsistent)?.coding;
        let players = game.info().players.len();
        let answer = answer_from(*game, &mapping.to_state.of(&self.root), |state| {
            // Only the process that owns the position has its value.
            let own = coding.find_encoded(&self.tables.solved, &mapping.to_key.of(state), players)?;
            let own: Vec<_> = own.into_iter().flatten().map(u64::from).collect();
            let encoded: Vec<_> = self.peers.gather(&own)?.concat().iter().map(|part| *part as u32).collect();
            if encoded.is_empty() { Err(inconsistent()) } else { coding.decode(&encoded, players) }
        })?;
        Ok(Answer { positions: Some(self.progress.positions), ..answer })
    }

    /// Does the first phase of new work, and says whether that has found every position.
    pub(super) fn sweep(&mut self) -> Result<bool> {
        self.advance(&*self.context.limits.begin("enumerating", "positions", None))?;
        Ok(self.progress.phase == Phase::Counted)
    }

    /// Starts a phase that goes forward from the root.
    fn begin(&mut self, phase: Phase) -> Result<()> {
        self.progress.phase = phase;
        self.progress.layer = 0;
        self.progress.done = 1;
        self.progress.is_graded = phase != Phase::Ordering;
        let root = &self.root;
        let own = if shard_of_key::<0>(root, self.peers.count()) == self.peers.own { &root[..] } else { &[] };
        self.tables.frontier = self.maker.layer(own, 0)?.into_iter().collect();
        self.tables.layers.clear();
        if phase == Phase::Searching {
            self.tables.arrivals.extend(self.maker.layer(own, 0)?);
        }
        Ok(())
    }

    fn run(&mut self) -> Result<()> {
        let limits = self.context.limits;
        loop {
            let progress = &self.progress;
            match (progress.phase, self.scheme) {
                (Phase::Sweeping | Phase::Searching, _) => {
                    self.advance(&*limits.begin("enumerating", "positions", None))?
                }
                (Phase::Solved, _) | (_, None) => return Ok(()),
                (Phase::Counted, Some(scheme)) => self.prepare(scheme)?,
                (Phase::Ordering, _) => {
                    self.advance(&*limits.begin("ordering", "positions", Some(progress.positions)))?
                }
                (Phase::Solving, _) => {
                    self.solve_layers(&*limits.begin("solving", "positions", Some(progress.positions)))?
                }
            }
        }
    }

    /// Makes layers until the phase changes.
    fn advance(&mut self, task: &dyn Task) -> Result<()> {
        let phase = self.progress.phase;
        let limits = self.context.limits;
        let grader = Grader { root: self.root.clone(), lasting: self.progress.grade_bits.clone() };
        task.advance(self.progress.done - 1);
        while self.progress.phase == phase {
            let admission = match phase {
                Phase::Sweeping => Admission::All(&grader),
                Phase::Searching => Admission::First(&self.tables.arrivals),
                _ => Admission::Last(&self.tables.arrivals),
            };
            let from = (self.tables.frontier.first(), self.progress.layer + 1);
            let found = forward::round(self.context, self.peers, &mut self.maker, from, admission, task)?;
            let [size, reached] =
                [&found.layer, &found.arrivals].map(|it| it.as_ref().map_or(0, |it| it.summary.entries));
            let shares = self.peers.gather(&[size, reached, found.grades.least.into(), found.grades.most.into()])?;
            let [sizes, reached, least_grades, greatest_grades] =
                [0, 1, 2, 3].map(|field| shares.iter().map(move |share| share[field]));
            let size: u64 = sizes.sum();
            let progress = &mut self.progress;
            if phase == Phase::Sweeping && least_grades.min() <= Some(progress.grade.into()) {
                self.begin(Phase::Searching)?;
                return self.end_round();
            }
            progress.grade = greatest_grades.max().unwrap_or(0) as u32;
            progress.is_graded &= reached.sum::<u64>() <= size;
            progress.done += size;
            progress.layer += u64::from(size > 0);

            let is_wanted = self.scheme.is_some() || self.checkpoints.is_some();
            let expanded = self.tables.frontier.pop();
            let small = self.maker.small_table();
            if is_wanted && (progress.is_graded || phase == Phase::Ordering) {
                merge::push_merging(&mut self.tables.layers, expanded, small, &mut self.maker, limits)?;
            } else {
                self.tables.layers.clear();
            }
            self.tables.frontier.extend(found.layer);
            merge::push_merging(&mut self.tables.arrivals, found.arrivals, u64::MAX, &mut self.maker, limits)?;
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

    fn prepare(&mut self, scheme: ValueScheme) -> Result<()> {
        self.progress.scheme = Some(scheme);
        if self.progress.is_graded {
            self.begin_solving();
        } else {
            let returns = TableCursor::new(&self.tables.arrivals).seek(&self.root)?.map_or(0, |(_, steps)| steps);
            if self.peers.gather(&[returns])?.concat().iter().any(|returns| *returns > 0) {
                return self.refuse_cycle();
            }
            self.begin(Phase::Ordering)?;
        }
        self.end_round()
    }

    fn refuse_cycle(&self) -> Result<()> {
        let RoundContext { game, limits, mapping, .. } = self.context;
        let effort = CYCLE_EFFORT.min(self.context.plan.lane_bytes / 16);
        cycle::refuse_within(*game, &mapping.to_state.of(&self.root), effort, limits)?;
        Err(cycle::error().into())
    }

    fn begin_solving(&mut self) {
        let progress = &mut self.progress;
        (progress.phase, progress.done) = (Phase::Solving, 0);
        if let Some(scheme) = progress.scheme.as_mut().filter(|_| progress.layer > verdict::LONGEST.into()) {
            scheme.coding = Coding::Payoffs;
        }
        self.tables.arrivals.clear();
    }

    fn solve_layers(&mut self, task: &dyn Task) -> Result<()> {
        let ValueScheme { ties, coding } = self.progress.scheme.expect("a scheme comes with the phase");
        let backward = BackwardRound::new(self.context, ties, coding);
        let is_graded = self.progress.is_graded;
        let mut thin_layers = FxHashMap::default();
        task.advance(self.progress.done);
        while self.progress.phase == Phase::Solving {
            let number = self.progress.layer;
            let layer = self.take_layer(number, &mut thin_layers)?;
            let solved = &mut self.tables.solved;
            if is_graded && self.checkpoints.is_none() {
                solved.drain(..solved.len().saturating_sub(1));
            }
            let later = &solved[if is_graded { solved.len().saturating_sub(1) } else { 0 }..];
            let table =
                backward.round(self.peers, (layer.as_ref(), later), self.maker.writer((number, number)), task)?;
            let size = table.as_ref().map_or(0, |table| table.summary.entries);
            let most = if is_graded { self.maker.small_table() } else { u64::MAX };
            merge::push_merging(solved, table, most, &mut self.maker, self.context.limits)?;
            let progress = &mut self.progress;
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
    fn take_layer(&mut self, number: u64, thin_layers: &mut FxHashMap<u64, Vec<u64>>) -> Result<Option<SortedTable>> {
        let Some(last) = self.tables.layers.last().filter(|last| last.summary.layers.1 >= number) else {
            return Ok(None);
        };
        if last.summary.layers == (number, number) {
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
        self.tables.layers.pop_if(|last| last.summary.layers.0 == number);
        self.maker.layer(&thin_layers.remove(&number).unwrap_or_default(), number)
    }

    fn end_round(&mut self) -> Result<()> {
        self.progress.rounds += 1;
        let Some(checkpoints) = &self.checkpoints else { return Ok(()) };
        let is_due = checkpoints.is_due() || matches!(self.progress.phase, Phase::Counted | Phase::Solved);
        if self.peers.gather(&[is_due.into()])?.concat().contains(&1) { self.save() } else { Ok(()) }
    }

    fn save(&mut self) -> Result<()> {
        self.progress.tables_made = self.maker.next_number;
        self.checkpoints.as_mut().map_or(Ok(()), |it| it.save(self.peers, &self.progress, &self.tables))
    }
}
