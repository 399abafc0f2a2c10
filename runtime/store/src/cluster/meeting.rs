//! Connects every process to every other, and checks that they have come for the same work.
//!
//! Timely can connect them too, but it waits for ever, prints to standard output, and trusts whoever calls.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use ludex_diagnostic::Diagnostic;
use ludex_game::{Error, Limits, Result};
use serde::{Deserialize, Serialize};

use super::{Cluster, JobTerms};

const PAUSE: Duration = Duration::from_millis(5);
const CONNECT_TIME: Duration = Duration::from_secs(1);
const LONGEST_GREETING: usize = 1 << 16;
/// Later releases keep these words and the `version` of a greeting, so that they can be told apart.
const GREETING: &str = "ludex cluster ";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Greeting {
    process: usize,
    processes: usize,
    terms: JobTerms,
}

impl Greeting {
    /// How another process differs from this one.
    fn objection(&self, other: &Greeting) -> Option<String> {
        let (ours, theirs) = (&self.terms, &other.terms);
        Some(if ours.version != theirs.version {
            format!("runs another version of Ludex: {}, and this is {}", theirs.version, ours.version)
        } else if self.processes != other.processes {
            format!("has {} addresses in its file of hosts, and this one has {}", other.processes, self.processes)
        } else if ours.rules != theirs.rules && ours.game == theirs.game {
            format!("has another game: its `{}` has other rules", ours.game)
        } else if ours.rules != theirs.rules {
            format!("has another game: `{}`, and this one has `{}`", theirs.game, ours.game)
        } else if ours.root != theirs.root {
            "starts from another position".to_owned()
        } else if ours.command != theirs.command {
            format!("runs `{}`, and this one runs `{}`", theirs.command, ours.command)
        } else {
            return None;
        })
    }
}

/// A connection that has been greeted, and has not yet answered.
struct Call {
    socket: TcpStream,
    heard: Vec<u8>,
    /// The process that was called, if this end called.
    callee: Option<usize>,
}

impl Call {
    fn begin(mut socket: TcpStream, callee: Option<usize>, greeting: &str) -> io::Result<Call> {
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        socket.write_all(greeting.as_bytes())?;
        socket.set_nonblocking(true)?;
        Ok(Call { socket, heard: Vec::new(), callee })
    }

    /// Reads no further than the greeting. It is an error if the other end is no process of Ludex.
    fn listen(&mut self) -> io::Result<Option<Greeting>> {
        let mut byte = [0];
        while byte != *b"\n" && self.heard.len() < LONGEST_GREETING {
            match self.socket.read_exact(&mut byte) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(None),
                read => read.map(|()| self.heard.extend(byte))?,
            }
        }
        Ok(Some(serde_json::from_slice(self.heard.strip_prefix(GREETING.as_bytes()).ok_or(ErrorKind::InvalidData)?)?))
    }
}

/// A socket for each other process. Each calls those before it, so the last does not listen at all.
pub(crate) fn meet(cluster: &Cluster, terms: JobTerms, limits: &Limits) -> Result<Vec<Option<TcpStream>>> {
    let (own, count) = (cluster.process, cluster.addresses.len());
    let began = Instant::now();
    let ours = Greeting { process: own, processes: count, terms };
    let greeting = format!("{GREETING}{}\n", serde_json::to_string(&ours).expect("a greeting is plain data"));
    let listener = (own + 1 < count).then(|| listen(cluster)).transpose()?;
    let mut met: Vec<Option<TcpStream>> = (0..count).map(|_| None).collect();
    let mut calls = Vec::<Call>::new();
    let mut last_failures = vec![None; count];
    // A refusal waits a moment for the rest, so that each of them hears the cause for itself.
    let mut refusal: Option<(String, Instant)> = None;
    let _task = limits.begin("waiting for the others", "processes", Some(count as u64));
    for attempt in 0u64.. {
        for callee in (0..own).filter(|callee| met[*callee].is_none() && (attempt < 100 || attempt % 40 == 0)) {
            if calls.iter().all(|call| call.callee != Some(callee)) {
                match connect(&cluster.addresses[callee]).and_then(|it| Call::begin(it, Some(callee), &greeting)) {
                    Ok(call) => calls.push(call),
                    Err(error) => last_failures[callee] = Some(error.to_string()),
                }
            }
        }
        while let Some((socket, _)) = listener.as_ref().and_then(|listener| listener.accept().ok()) {
            calls.extend(Call::begin(socket, None, &greeting));
        }
        for mut call in std::mem::take(&mut calls) {
            match (call.listen(), call.callee) {
                (Ok(None), _) => calls.push(call),
                // The system may give a call the very port that it is made to, and then it hears itself.
                (Ok(Some(_)), _) if call.socket.local_addr().ok() == call.socket.peer_addr().ok() => {}
                (Ok(Some(theirs)), callee) => {
                    let number = theirs.process;
                    let is_expected = callee.map_or(own < number, |callee| callee == number)
                        && met.get(number).is_some_and(Option::is_none);
                    let misplaced = "has the number of another; check each `--process` and file of hosts";
                    let objection = ours.objection(&theirs).or((!is_expected).then(|| misplaced.to_owned()));
                    refusal = refusal.or(objection.map(|it| (format!("process {number} {it}"), Instant::now())));
                    if is_expected {
                        met[number] = Some(call.socket);
                    }
                }
                (Err(_), Some(callee)) => last_failures[callee] = Some("what answers there is not Ludex".to_owned()),
                (Err(_), None) => {}
            }
        }
        let missing: Vec<_> = (0..count).filter(|other| *other != own && met[*other].is_none()).collect();
        let absence = || missing.iter().map(|other| cluster.name(*other)).collect::<Vec<_>>().join(" and ");
        match refusal {
            Some((cause, since)) if missing.is_empty() || since.elapsed() > 2 * CONNECT_TIME => {
                let advice = "every process needs the same release, source, game and command";
                return Err(Diagnostic::error(cause).note(advice).into());
            }
            None if missing.is_empty() => break,
            _ => {}
        }
        limits.check().map_err(|error| error.into_diagnostic().note(format!("{} had not arrived", absence())))?;
        if began.elapsed() > cluster.patience {
            let error = Diagnostic::error(format!("{} did not arrive in {:?}", absence(), cluster.patience));
            let failure = |other: &usize| Some(format!("calling process {other}: {}", last_failures[*other].as_ref()?));
            let error = missing.iter().filter_map(failure).fold(error, Diagnostic::note);
            return Err(error.note("start one process for each line of the file of hosts").into());
        }
        std::thread::sleep(PAUSE);
    }
    Ok(met)
}

fn listen(cluster: &Cluster) -> Result<TcpListener> {
    let address = &cluster.addresses[cluster.process];
    let listener = TcpListener::bind(address).and_then(|listener| listener.set_nonblocking(true).map(|()| listener));
    listener.map_err(|error| {
        let advice = format!("process {} must run on that machine, and the port must be free", cluster.process);
        Error::from(Diagnostic::error(format!("cannot listen on {address}: {error}")).note(advice))
    })
}

fn connect(address: &str) -> io::Result<TcpStream> {
    let mut outcome = Err(ErrorKind::AddrNotAvailable.into());
    for address in address.to_socket_addrs()? {
        outcome = outcome.or_else(|_| TcpStream::connect_timeout(&address, CONNECT_TIME));
    }
    outcome
}
