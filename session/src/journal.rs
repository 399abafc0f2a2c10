//! Remembers what was loaded and typed, so that it can be taken back, or done again after the files change.

use std::sync::Arc;

use ludex_check::LoadMode;
use ludex_diagnostic::{Diagnostic, Kind};
use ludex_grammar::ast::{self, ItemKind};

use crate::context::Context;
use crate::in_use::CurrentPosition;
use crate::in_use::finding::Listing;
use crate::session::State;
use crate::{Failure, Origin, Outcome, Session};

#[derive(Default)]
pub(crate) struct Journal {
    entries: Vec<Entry>,
    /// The last source, if it did not load: the usual next steps are to mend it and to reload.
    unloaded: Option<Origin>,
    pub listed: Option<Listing>,
}

struct Entry {
    action: Action,
    /// Kept if the action changed the current positions.
    before: Option<State>,
}

#[derive(Clone)]
enum Action {
    Load(Origin),
    /// Without the statements that change nothing.
    Input(ast::File),
    /// Going to the position that has this number, among those where a formula holds.
    Visit(String, usize),
}

impl Action {
    fn has(&self, wanted: fn(&ItemKind) -> bool) -> bool {
        matches!(self, Action::Input(file) if file.items.iter().any(|item| item.contains(&wanted)))
    }

    fn plays(&self) -> bool {
        matches!(self, Action::Visit(..)) || self.has(is_play)
    }
}

fn is_use(kind: &ItemKind) -> bool {
    matches!(kind, ItemKind::Use(_))
}

fn is_play(kind: &ItemKind) -> bool {
    matches!(kind, ItemKind::Play(_))
}

fn is_assume(kind: &ItemKind) -> bool {
    matches!(kind, ItemKind::Assume(_))
}

impl Session {
    /// Runs a source in the REPL. If it uses no game itself, the last one that it declares comes into use.
    pub fn load(&mut self, origin: &Origin) -> Outcome<()> {
        self.journal.unloaded = Some(origin.clone());
        let before = self.state.clone();
        let earlier_game = self.last_game();
        let script = self.compile_source(origin, LoadMode::Script)?;
        self.journal.unloaded = None;
        let mut outcome = self.run_script(script).map_err(|stop| stop.failure);
        let is_new = |game: Arc<_>| earlier_game.is_none_or(|earlier| !Arc::ptr_eq(&earlier, &game));
        if outcome.is_ok() && !self.has_moved_since(&before) && self.last_game().is_some_and(is_new) {
            outcome = self.use_last_game_if_possible();
        }
        self.record(Action::Load(origin.clone()), before);
        outcome
    }

    /// Runs statements that did not come from a source.
    pub(crate) fn perform(&mut self, mut file: ast::File) -> Outcome<()> {
        let before = self.state.clone();
        let script = self.compile(&file, LoadMode::Script)?;
        let outcome = self.run_script(script);
        let stopped_at = outcome.as_ref().err().map_or(u32::MAX, |stop| stop.span.start);
        file.items.retain(|item| match item.kind {
            ItemKind::Print(_) | ItemKind::Assert(_) => false,
            ItemKind::For(_) if !item.contains(&|kind| is_use(kind) || is_play(kind) || is_assume(kind)) => false,
            ItemKind::Use(_) | ItemKind::Play(_) | ItemKind::Let(..) | ItemKind::Assume(_) | ItemKind::For(_) => {
                item.span.end <= stopped_at
            }
            _ => true,
        });
        for item in &mut file.items {
            if let ItemKind::For(repeated) = &mut item.kind {
                *repeated =
                    Arc::new(repeated.keeping(|kind| !matches!(kind, ItemKind::Print(_) | ItemKind::Assert(_))));
            }
        }
        if !file.items.is_empty() {
            self.record(Action::Input(file), before);
        }
        outcome.map_err(|stop| stop.failure)
    }

    /// Goes to one of the positions where a formula holds, which is searched for unless it is `known`.
    pub(crate) fn visit(&mut self, formula: &str, number: usize, known: Option<CurrentPosition>) -> Outcome<()> {
        let before = self.state.clone();
        let position = known.map_or_else(|| self.nth_found(formula, number), Ok)?;
        self.state.in_use = Some(self.in_use()?.at(position));
        self.record(Action::Visit(formula.to_owned(), number), before);
        Ok(())
    }

    fn has_moved_since(&self, before: &State) -> bool {
        let positions = |state: &State| state.in_use.as_ref().map(|in_use| Arc::as_ptr(&in_use.current));
        positions(before) != positions(&self.state)
    }

    fn record(&mut self, action: Action, before: State) {
        let before = self.has_moved_since(&before).then_some(before);
        self.journal.entries.push(Entry { action, before });
    }

    /// Takes back the last input that changed the current positions. What was declared since stays, where it can.
    pub fn undo(&mut self) -> Outcome<()> {
        let entries = &mut self.journal.entries;
        let last = entries.iter_mut().enumerate().rev().find_map(|(index, entry)| Some((index, entry.before.take()?)));
        let (index, before) = last.ok_or_else(|| Diagnostic::error("there is nothing to take back"))?;
        let keeps_game = entries[index].action.plays() && !entries[index].action.has(is_use);
        match &mut entries[index].action {
            Action::Input(file) => file.items.retain(|item| !item.contains(&is_use) && !item.contains(&is_play)),
            Action::Load(_) | Action::Visit(..) => drop(entries.remove(index)),
        }
        if keeps_game {
            self.state.in_use = before.in_use;
            return Ok(());
        }
        let since = entries.split_off(index);
        self.state = before;
        since.into_iter().try_for_each(|entry| self.redo_or_warn(entry.action).map(drop))
    }

    /// Reads every file again, and redoes what was typed. If a file no longer compiles, nothing changes.
    pub fn reload(&mut self) -> Outcome<()> {
        let Context { sources, limits, engine, listener } = self.context.clone();
        let mut fresh = Session::new(sources, limits, engine, listener).with_files(self.workspace.loader.files.clone());
        (fresh.sets, fresh.notation) = (self.sets, self.notation);
        let actions = self.journal.entries.iter().map(|entry| entry.action.clone());
        let mut outcome = Ok(());
        let mut is_off_course = false;
        for action in actions.chain(self.journal.unloaded.clone().map(Action::Load)) {
            is_off_course &= !action.has(is_use);
            let reads_files = action.has(|kind| matches!(kind, ItemKind::ImportFile(_)));
            match action {
                Action::Load(origin) => match fresh.load(&origin) {
                    Err(failure) if fresh.journal.unloaded.is_some() || is_cut_short(&failure) => return Err(failure),
                    loaded => outcome = outcome.and(loaded),
                },
                Action::Input(file) if reads_files => fresh.perform(file)?,
                // The moves after one that is no longer legal would mean something else.
                _ if is_off_course && action.plays() => {}
                _ => {
                    let moves = action.plays() || action.has(is_use);
                    is_off_course |= !fresh.redo_or_warn(action)? && moves;
                }
            }
        }
        *self = fresh;
        outcome
    }

    /// Returns whether the action still works.
    fn redo_or_warn(&mut self, action: Action) -> Outcome<bool> {
        let outcome = match action {
            Action::Load(origin) => self.load(&origin),
            Action::Input(file) => self.perform(file),
            Action::Visit(formula, number) => self.visit(&formula, number, None),
        };
        match outcome {
            Ok(()) => Ok(true),
            Err(failure) if is_cut_short(&failure) => Err(failure),
            Err(failure) => {
                let warning = Diagnostic { kind: Kind::Warning, ..failure.cause().clone() };
                self.context.listener.warn(&warning.note("this earlier input no longer works, and was left out"));
                Ok(false)
            }
        }
    }
}

fn is_cut_short(failure: &Failure) -> bool {
    matches!(failure.cause().kind, Kind::Interrupted | Kind::Limit)
}
