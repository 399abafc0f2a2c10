//! The language server: reads messages from standard input, keeps the open documents, and has them checked.
//!
//! Names are answered here from the syntax alone. Checking computes constants, which may take any time or memory, so
//! it is left to a `worker` process.

mod answers;
mod documents;
mod framing;
mod places;
mod problems;
mod uris;
pub mod worker;

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use answers::Markdown;
use documents::Documents;
use worker::{Finding, Launcher, Running};

/// How long the keys must rest before a check starts.
const PAUSE: Duration = Duration::from_millis(100);

/// How long a hover waits for the types from a check that is under way.
const PATIENCE: Duration = Duration::from_secs(1);

pub enum Event {
    Message(Message),
    Malformed,
    InputEnded,
    /// From the check with this number. It has ended when there is nothing more.
    Found(u64, Option<Finding>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server {
    phase: Phase,
    markdown: Markdown,
    documents: Documents,
    launcher: Launcher,
    running: Option<Running>,
    /// The documents to check, and when to start.
    queue: VecDeque<String>,
    due: Instant,
    /// Hovers that wait for types, each with its document and the time at which it is answered in any case.
    waiting: Vec<(Request, String, Instant)>,
}

/// Serves until the editor leaves. Returns whether it asked for a shutdown first.
pub fn serve(timeout: Duration) -> io::Result<bool> {
    let (sender, events) = mpsc::channel();
    let mut server = Server {
        phase: Phase::Starting,
        markdown: Markdown::default(),
        documents: Documents::default(),
        launcher: Launcher::new(timeout, sender.clone())?,
        running: None,
        queue: VecDeque::new(),
        due: Instant::now(),
        waiting: Vec::new(),
    };
    std::thread::spawn(move || listen(&sender));
    loop {
        match events.recv_timeout(server.time_to_spare()) {
            Ok(Event::Message(Message::Notification(notice))) if notice.method == "exit" => break,
            Ok(Event::InputEnded) | Err(RecvTimeoutError::Disconnected) => break,
            Ok(Event::Message(Message::Request(request))) => server.take(request)?,
            Ok(Event::Message(Message::Notification(notice))) => server.note(notice)?,
            Ok(Event::Malformed) => refuse_malformed()?,
            Ok(Event::Found(number, finding)) => server.hear(number, finding)?,
            Ok(Event::Message(Message::Response(_))) | Err(RecvTimeoutError::Timeout) => {}
        }
        server.advance()?;
    }
    Ok(server.phase == Phase::ShutDown)
}

fn listen(events: &Sender<Event>) {
    let mut input = io::stdin().lock();
    loop {
        let event = match framing::read(&mut input) {
            Ok(Some(message)) => Event::Message(message),
            Err(error) if error.kind() == ErrorKind::InvalidData => Event::Malformed,
            _ => Event::InputEnded,
        };
        let is_last = matches!(event, Event::InputEnded);
        if events.send(event).is_err() || is_last {
            return;
        }
    }
}

fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut io::stdout().lock())
}

/// A response whose `id` is null, which `lsp_server` has no way to say.
fn refuse_malformed() -> io::Result<()> {
    use io::Write;
    let error = json!({"code": ErrorCode::ParseError as i32, "message": "this is not a JSON-RPC message"});
    let body = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
    write!(io::stdout(), "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| io::stdout().flush())
}

fn publish(uri: String, diagnostics: Vec<Value>, version: Option<i64>) -> io::Result<()> {
    let mut parameters = json!({"uri": uri, "diagnostics": diagnostics});
    version.inspect(|version| parameters["version"] = json!(version));
    send(Notification::new("textDocument/publishDiagnostics".into(), parameters))
}

impl Server {
    fn take(&mut self, request: Request) -> io::Result<()> {
        let refusal = |code: ErrorCode, why: &str| Response::new_err(request.id.clone(), code as i32, why.to_owned());
        match (self.phase, request.method.as_str()) {
            (Phase::Starting, "initialize") => {
                self.phase = Phase::Serving;
                self.markdown = Markdown::of(&request.params["capabilities"]);
                send(Response::new_ok(request.id, answers::capabilities()))
            }
            (Phase::Starting, _) => send(refusal(ErrorCode::ServerNotInitialized, "`initialize` must come first")),
            (Phase::ShutDown, _) => send(refusal(ErrorCode::InvalidRequest, "the server has been shut down")),
            (_, "initialize") => send(refusal(ErrorCode::InvalidRequest, "already initialised")),
            (_, "shutdown") => {
                self.answer_waiting(|_, _| true)?;
                self.phase = Phase::ShutDown;
                self.running = None;
                self.queue.clear();
                send(Response::new_ok(request.id, ()))
            }
            (_, "textDocument/hover")
                if let Some(uri) = request.params["textDocument"]["uri"].as_str().map(str::to_owned) =>
            {
                self.waiting.push((request, uri, Instant::now() + PATIENCE));
                Ok(())
            }
            _ => self.answer(request),
        }
    }

    fn answer(&self, request: Request) -> io::Result<()> {
        let ask = || answers::to(&request.method, &request.params, &self.documents, self.markdown);
        let answer = catch_unwind(AssertUnwindSafe(ask));
        send(match answer.unwrap_or_else(|_| Err((ErrorCode::InternalError, "a fault in the server".to_owned()))) {
            Ok(result) => Response::new_ok(request.id, result),
            Err((code, why)) => Response::new_err(request.id, code as i32, why),
        })
    }

    fn answer_waiting(&mut self, is_ready: impl Fn(&String, Instant) -> bool) -> io::Result<()> {
        let ready: Vec<_> = self.waiting.extract_if(.., |(_, uri, deadline)| is_ready(uri, *deadline)).collect();
        ready.into_iter().try_for_each(|(request, ..)| self.answer(request))
    }

    fn note(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        if self.phase != Phase::Serving {
            return Ok(());
        }
        if method.starts_with("textDocument/") {
            // They were asked about the text as it stands.
            self.answer_waiting(|_, _| true)?;
        }
        let document = &params["textDocument"];
        let version = document["version"].as_i64().unwrap_or_default();
        let changed = match (method.as_str(), document["uri"].as_str()) {
            ("textDocument/didOpen", Some(uri)) if let Some(text) = document["text"].as_str() => {
                self.documents.open(uri, version, text);
                Some(uri)
            }
            ("textDocument/didChange", Some(uri))
                if let Ok(changes) = serde_json::from_value(params["contentChanges"].clone()) =>
            {
                self.documents.change(uri, version, changes);
                Some(uri)
            }
            ("textDocument/didClose", Some(uri)) => {
                self.documents.close(uri);
                publish(uri.to_owned(), Vec::new(), None)?;
                Some(uri)
            }
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => None,
            _ => return Ok(()),
        };
        self.check_again(changed.map(str::to_owned));
        Ok(())
    }

    /// Queues the document that changed, if one did, and after it all that import files.
    fn check_again(&mut self, changed: Option<String>) {
        let stale: Vec<_> = changed.into_iter().chain(self.documents.importers()).collect();
        self.running.take_if(|running| stale.contains(&running.uri));
        for uri in stale.into_iter().rev() {
            self.queue.retain(|queued| *queued != uri);
            self.queue.push_front(uri);
        }
        self.due = Instant::now() + PAUSE;
    }

    fn hear(&mut self, number: u64, finding: Option<Finding>) -> io::Result<()> {
        let Some(running) = self.running.as_mut().filter(|running| running.number == number) else { return Ok(()) };
        let Some(document) = self.documents.get_mut(&running.uri) else { return Ok(()) };
        let diagnostics = match finding {
            Some(Finding::Diagnostics(diagnostics)) => diagnostics,
            Some(Finding::Types(types)) => {
                document.types = types;
                return Ok(());
            }
            None if running.has_reported => {
                self.running = None;
                return Ok(());
            }
            None => {
                let uri = running.uri.clone();
                self.running = None;
                return publish(uri, vec![problems::unfinished("the checker failed")], Some(document.version));
            }
        };
        running.has_reported = true;
        publish(running.uri.clone(), diagnostics, Some(document.version))
    }

    /// Starts the next check if it is due, and answers the hovers that have nothing more to wait for.
    fn advance(&mut self) -> io::Result<()> {
        while self.running.is_none() && Instant::now() >= self.due {
            let Some(uri) = self.queue.pop_front() else { break };
            match self.launcher.start(&uri, &self.documents) {
                Ok(running) => self.running = running,
                Err(error) => {
                    publish(uri, vec![problems::unfinished(&format!("it cannot be started: {error}"))], None)?
                }
            }
        }
        let running = self.running.iter().map(|running| &running.uri);
        let unchecked: Vec<_> = self.queue.iter().chain(running).cloned().collect();
        self.answer_waiting(|uri, deadline| !unchecked.contains(uri) || Instant::now() >= deadline)
    }

    fn time_to_spare(&self) -> Duration {
        let check = (self.running.is_none() && !self.queue.is_empty()).then_some(self.due);
        let next = self.waiting.iter().map(|(.., deadline)| *deadline).chain(check).min();
        next.map_or(Duration::MAX, |next| next.saturating_duration_since(Instant::now()))
    }
}
