//! The timely dataflow that joins the processes. Each has one worker, and each wave is an epoch.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;
use std::net::TcpStream;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use ludex_diagnostic::Diagnostic;
use ludex_game::{Error, Limits, Result};
use ludex_solve::layers::{Alarm, Network, Parcel};
use serde::de::Visitor;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use timely::WorkerConfig;
use timely::communication::Hooks;
use timely::communication::allocator::zero_copy::initialize::{CommsGuard, initialize_networking_from_sockets};
use timely::communication::allocator::{Allocator, ProcessBuilder};
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::generic::Operator;
use timely::dataflow::operators::vec::input::Handle;
use timely::worker::Worker;

use super::Cluster;
use super::link::{Connection, TimelyStream};

/// How often a waiting process looks at its limits and its alarm.
const POLL: Duration = Duration::from_millis(20);
/// How long the others are given to read a farewell.
const LINGER: Duration = Duration::from_millis(500);
const SPARE_WORDS: usize = 1 << 18;

/// All that one process sends another in one wave.
#[derive(Clone, Serialize, Deserialize)]
struct Letter {
    from: usize,
    to: usize,
    has_more: bool,
    /// Each with its lane.
    parcels: Vec<(usize, Words)>,
}

/// Words that are serialised in one copy.
#[derive(Clone)]
struct Words(Vec<u64>);

thread_local! {
    /// The buffers of words that have been sent, for those that arrive. Fresh memory costs more than the copying does.
    static SPARE: RefCell<Vec<Vec<u64>>> = const { RefCell::new(Vec::new()) };
}

impl Drop for Words {
    fn drop(&mut self) {
        SPARE.with_borrow_mut(|spare| {
            if self.0.capacity() > 0 && spare.iter().map(Vec::capacity).sum::<usize>() < SPARE_WORDS {
                spare.push(std::mem::take(&mut self.0));
            }
        });
    }
}

impl Serialize for Words {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(&self.0))
    }
}

impl<'de> Deserialize<'de> for Words {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Words, D::Error> {
        deserializer.deserialize_bytes(Words(Vec::new()))
    }
}

impl Visitor<'_> for Words {
    type Value = Words;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("words")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Words, E> {
        let mut words = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
        words.clear();
        words.extend(bytes.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word)));
        Ok(Words(words))
    }
}

/// The fields are dropped in order, and timely's threads end only once the worker has gone.
pub(super) struct Dataflow {
    input: Option<Handle<u64, Letter>>,
    worker: Worker,
    _threads: CommsGuard,
    /// For each process, its letters that have not been read.
    arrived: Rc<RefCell<Vec<VecDeque<Letter>>>>,
    lines: Vec<Arc<Connection>>,
    /// Dropping one ends the thread that sends signs of life down its line.
    _pulses: Vec<Sender<()>>,
    name: String,
    alarm: Arc<Alarm>,
    limits: Limits,
}

impl Dataflow {
    pub fn over(
        cluster: &Cluster,
        sockets: Vec<Option<TcpStream>>,
        alarm: &Arc<Alarm>,
        limits: &Limits,
    ) -> Result<Dataflow> {
        let failed = |error| Diagnostic::error(format!("cannot use the connections to the other processes: {error}"));
        let mut lines = Vec::new();
        let mut links = Vec::new();
        let mut pulses = Vec::new();
        for (process, socket) in sockets.into_iter().enumerate() {
            let line = socket.map(|socket| Connection::new(socket, cluster.name(process), cluster.silence, alarm));
            let line = line.transpose().map_err(failed)?;
            links.push(line.clone().map(TimelyStream::new));
            lines.extend(line);
        }
        for line in lines.clone() {
            let ((pulse, stopped), interval) = (mpsc::channel(), cluster.silence / 20);
            let beat = move || {
                while stopped.recv_timeout(interval) == Err(RecvTimeoutError::Timeout) {
                    line.show_life();
                }
            };
            std::thread::Builder::new().spawn(beat).map_err(failed)?;
            pulses.push(pulse);
        }
        let mut hooks = Hooks::default();
        // Without a limit, every buffer that was ever used is kept for use again.
        hooks.refill.limit = Some(2);
        let inside = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let (mut builders, threads) =
            initialize_networking_from_sockets(inside, links, cluster.process, 1, hooks).map_err(failed)?;
        // A worker without a clock never sleeps.
        let mut worker =
            Worker::new(WorkerConfig::default(), Allocator::Tcp(builders.remove(0).build()), Some(Instant::now()));

        let arrived = Rc::new(RefCell::new(vec![VecDeque::new(); cluster.addresses.len()]));
        let (mut input, mailboxes) = (Handle::<u64, Letter>::new(), arrived.clone());
        worker.dataflow(|scope| {
            let to_addressee = Exchange::new(|letter: &Letter| letter.to as u64);
            input.to_stream(scope).sink(to_addressee, "Deliver", move |(input, _)| {
                input.for_each(|_, letters: &mut Vec<Letter>| {
                    letters.drain(..).for_each(|letter| mailboxes.borrow_mut()[letter.from].push_back(letter));
                });
            });
        });
        let name = cluster.name(cluster.process);
        let alarm = alarm.clone();
        let limits = limits.clone();
        Ok(Dataflow {
            input: Some(input),
            worker,
            _threads: threads,
            arrived,
            lines,
            _pulses: pulses,
            name,
            alarm,
            limits,
        })
    }
}

impl Network for Dataflow {
    fn send(&mut self, parcels: Vec<Parcel>, has_more: bool) {
        let from = self.worker.index();
        let input = self.input.as_mut().expect("only closing takes the input");
        let mut letters: Vec<_> =
            (0..self.worker.peers()).map(|to| Letter { from, to, has_more, parcels: Vec::new() }).collect();
        parcels.into_iter().for_each(|it| letters[it.process].parcels.push((it.lane, Words(it.words))));
        letters.remove(from);
        input.send_batch(&mut letters);
        input.advance_to(input.time() + 1);
        self.worker.step();
    }

    fn receive(&mut self, parcels: &mut Vec<Parcel>) -> Result<bool> {
        let own = self.worker.index();
        let mut is_more = false;
        for process in (0..self.worker.peers()).filter(|process| *process != own) {
            let letter = loop {
                if let Some(letter) = self.arrived.borrow_mut()[process].pop_front() {
                    break letter;
                }
                // A process that has sent its last letter and failed must not hide that letter behind the alarm.
                let trouble = self.limits.check().and_then(|()| self.alarm.check());
                self.worker.step_or_park(Some(POLL));
                if self.arrived.borrow()[process].is_empty() {
                    trouble?;
                }
            };
            is_more |= letter.has_more;
            parcels.extend(letter.parcels.into_iter().map(|(lane, mut it)| Parcel {
                process,
                lane,
                words: std::mem::take(&mut it.0),
            }));
        }
        Ok(is_more)
    }

    fn close(mut self: Box<Self>, failure: Option<&Error>) {
        self.input = None;
        if failure.is_none() {
            while self.worker.has_dataflows() && self.alarm.check().is_ok() && self.limits.check().is_ok() {
                self.worker.step_or_park(Some(POLL));
            }
            if !self.worker.has_dataflows() {
                return;
            }
        }
        let reason = match (self.alarm.check(), failure) {
            (Err(first), _) => first.into_diagnostic().message,
            (Ok(()), Some(failure)) => format!("{} stopped: {}", self.name, failure.diagnostic().message),
            (Ok(()), None) => format!("{} stopped", self.name),
        };
        // Neither a farewell nor the end of timely's threads may wait long for a process that does not read.
        let ((closed, closing), lines) = (mpsc::channel::<()>(), self.lines.clone());
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let _ = closing.recv_timeout(LINGER);
                lines.iter().for_each(|line| line.cut());
            });
            self.lines.iter().for_each(|line| line.say_farewell(&reason));
            drop(self);
            drop(closed);
        });
    }
}

impl Drop for Dataflow {
    /// Timely's threads would otherwise go on waiting for the others, and the others for this process.
    fn drop(&mut self) {
        self.lines.iter().filter(|_| std::thread::panicking()).for_each(|line| line.cut());
    }
}
