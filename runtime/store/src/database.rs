//! Looks positions up in a finished store.

use std::path::Path;
use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Game, Limits, Move, Rational, Result, Steps, Turn};
use ludex_solve::{Answer, Method, Ties};

use crate::disk::folder::{Listing, Names};
use crate::disk::manifest::{Manifest, Phase, Scheme};
use crate::disk::table::{Label, Seeker, Table};
use crate::errors::{damaged, inconsistent};
use crate::identity::Description;
use crate::keys::owner;
use crate::layout::Translation;
use crate::values::Worth;

/// A finished store, and the game that it is open for. It takes no lock, since nothing changes such a store.
pub struct Database {
    game: Arc<dyn Game>,
    to_key: Translation,
    scheme: Scheme,
    shards: Vec<Vec<Table>>,
}

impl Database {
    /// Checks the manifests, and the size and the index of each table. A block is checked whenever it is read.
    pub fn open(folder: &Path, game: Arc<dyn Game>, description: &Description) -> Result<Database> {
        let (listing, shown) = (Listing::of(folder)?, folder.display());
        let advice = format!("`ludex solve --all --store {shown}`");
        let Some(count) = listing.shards() else {
            return Err(Diagnostic::error(format!("there is no store in `{shown}`"))
                .note(advice + " makes one")
                .into());
        };
        let (mut first, mut shards) = (None::<(Manifest, Translation)>, Vec::new());
        for shard in 0..count {
            if count > 1 && !listing.has_shard(shard) {
                let error = Diagnostic::error(format!("shard {shard} of {count} is missing from the store `{shown}`"));
                return Err(error.note("copy the files of every process into one folder").into());
            }
            let names = Names { folder: folder.to_owned(), shard, shards: count };
            let manifest = names.manifest()?;
            let (agreed, _) = match &first {
                Some(first) => first,
                None => first.insert((manifest.clone(), manifest.game.admit(&*game, description, folder)?.to_key)),
            };
            if manifest.progress.phase != Phase::Solved {
                let error = Diagnostic::error(format!("the store `{shown}` is not finished"));
                return Err(error.note(advice + " goes on with it").into());
            }
            let terms =
                |it: &Manifest| (it.game.rules.clone(), it.game.layout.clone(), it.root.clone(), it.progress.scheme);
            if terms(&manifest) != terms(agreed) {
                return Err(damaged(&names.manifest_path(), "belongs to another store"));
            }
            let open = |label: &Label| Table::open(names.table(label.number), label, manifest.root.len());
            shards.push(manifest.tables.solved.iter().map(open).collect::<Result<_>>()?);
        }
        let (manifest, to_key) = first.expect("a store has a shard");
        Ok(Database { game, to_key, scheme: manifest.progress.scheme.ok_or_else(inconsistent)?, shards })
    }

    pub fn ties(&self) -> Ties {
        self.scheme.ties
    }

    /// Whether it holds values of this very game, and not of what an update has made of it.
    pub fn serves(&self, game: &dyn Game, ties: Ties) -> bool {
        std::ptr::addr_eq(&*self.game, game) && ties == self.scheme.ties
    }

    /// `None` if the position cannot be reached from where the store starts.
    pub fn answer(&self, position: &[u64]) -> Result<Option<Answer>> {
        let answer = |_| answer_from(&*self.game, position, |state| self.worth(state)?.ok_or_else(inconsistent));
        self.worth(position)?.map(answer).transpose()
    }

    /// The payoffs at a position, and the mover's moves that keep them and are one step nearer the end.
    pub fn progress(&self, position: &[u64]) -> Result<Option<(Vec<Rational>, Vec<Move>)>> {
        let Some(here) = self.worth(position)? else { return Ok(None) };
        let (mut steps, mut moves) = (Steps::default(), Vec::new());
        self.game.steps(position, &mut steps)?;
        for (step, successor) in steps.iter().filter(|_| matches!(steps.turn, Turn::Player(_))) {
            let later = self.worth(successor)?.ok_or_else(inconsistent)?;
            if later.payoffs == here.payoffs && here.distance.checked_sub(1) == Some(later.distance) {
                moves.push(step[0]);
            }
        }
        Ok(Some((here.payoffs, moves)))
    }

    fn worth(&self, position: &[u64]) -> Result<Option<Worth>> {
        let (key, coding, players) = (self.to_key.of(position), self.scheme.coding, self.game.info().players.len());
        let mut seeker = Seeker::new(&self.shards[owner::<0>(&key, self.shards.len())]);
        seeker
            .seek(&key)?
            .map(|(entries, value)| coding.worth(&coding.reply(entries, value, players)?, players))
            .transpose()
    }
}

/// The value and the best moves of a position, from the worth of it and of its successors.
pub(crate) fn answer_from(
    game: &dyn Game,
    position: &[u64],
    mut worth: impl FnMut(&[u64]) -> Result<Worth>,
) -> Result<Answer> {
    let (Worth { payoffs, distance }, mut steps, mut best) = (worth(position)?, Steps::default(), Vec::new());
    game.steps(position, &mut steps)?;
    if let Turn::Player(mover) = steps.turn {
        for (step, successor) in steps.iter() {
            if worth(successor)?.payoffs[mover] == payoffs[mover] {
                best.push(step[0]);
            }
        }
    }
    let has_chance = game.info().chance;
    let method = if has_chance { Method::Expectation } else { Method::Retrograde };
    Ok(Answer { value: payoffs, best, method, positions: None, distance: Some(distance).filter(|_| !has_chance) })
}

/// Checks every block against its checksum.
pub(crate) fn verify<'t>(tables: impl Iterator<Item = &'t Table>, limits: &Limits) -> Result<()> {
    let task = limits.begin("checking the store", "entries", None);
    for table in tables {
        let mut reader = table.reader();
        for block in 0..table.blocks() {
            limits.check()?;
            task.advance(reader.check(block)? as u64);
        }
    }
    Ok(())
}

/// A tie rule as the command spells it.
pub fn rule_name(ties: Ties) -> &'static str {
    match ties {
        Ties::Pessimistic => "pessimistic",
        Ties::Optimistic => "optimistic",
        Ties::First => "first",
    }
}
