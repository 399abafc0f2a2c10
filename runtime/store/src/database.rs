//! Looks positions up in a finished store.

use std::path::Path;
use std::sync::Arc;

use ludex_diagnostic::Diagnostic;
use ludex_game::{Game, Move, Rational, Result, Steps, Turn};
use ludex_solve::layers::{
    Phase, PositionValue, SortedTable, Translation, ValueScheme, answer_from, inconsistent, shard_of_key,
};
use ludex_solve::{Answer, Ties};

use crate::errors::damaged;
use crate::folder::{FolderListing, ShardFiles};
use crate::identity::GameDescription;
use crate::manifest::Manifest;

/// A finished store, and the game that it is open for. It takes no lock, since nothing changes such a store.
pub struct Database {
    game: Arc<dyn Game>,
    to_key: Translation,
    scheme: ValueScheme,
    shards: Vec<Vec<SortedTable>>,
}

impl Database {
    /// Checks the manifests, and the size and the index of each table. A block is checked whenever it is read.
    pub fn open(folder: &Path, game: Arc<dyn Game>, description: &GameDescription) -> Result<Database> {
        let listing = FolderListing::of(folder)?;
        let shown = folder.display();
        let advice = format!("`ludex solve --all --store {shown}`");
        let Some(count) = listing.shards() else {
            return Err(Diagnostic::error(format!("there is no store in `{shown}`"))
                .note(advice + " makes one")
                .into());
        };
        let mut first: Option<(Manifest, Translation)> = None;
        let mut shards = Vec::new();
        for shard in 0..count {
            if count > 1 && !listing.has_shard(shard) {
                let error = Diagnostic::error(format!("shard {shard} of {count} is missing from the store `{shown}`"));
                return Err(error.note("copy the files of every process into one folder").into());
            }
            let names = ShardFiles { folder: folder.to_owned(), shard, shards: count };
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
            let open = |summary| names.open_table(summary, manifest.root.len());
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
        let answer = |_| answer_from(&*self.game, position, |state| self.value_of(state)?.ok_or_else(inconsistent));
        self.value_of(position)?.map(answer).transpose()
    }

    /// The payoffs at a position, and the mover's moves that keep them and are one step nearer the end.
    pub fn progress(&self, position: &[u64]) -> Result<Option<(Vec<Rational>, Vec<Move>)>> {
        let Some(here) = self.value_of(position)? else { return Ok(None) };
        let mut steps = Steps::default();
        let mut moves = Vec::new();
        self.game.steps(position, &mut steps)?;
        for (step, successor) in steps.iter().filter(|_| matches!(steps.turn, Turn::Player(_))) {
            let later = self.value_of(successor)?.ok_or_else(inconsistent)?;
            if later.payoffs == here.payoffs && here.distance.checked_sub(1) == Some(later.distance) {
                moves.push(step[0]);
            }
        }
        Ok(Some((here.payoffs, moves)))
    }

    fn value_of(&self, position: &[u64]) -> Result<Option<PositionValue>> {
        let key = self.to_key.of(position);
        let tables = &self.shards[shard_of_key::<0>(&key, self.shards.len())];
        self.scheme.coding.look_up(tables, &key, self.game.info().players.len())
    }
}

/// A tie rule as the command spells it.
pub fn rule_name(ties: Ties) -> &'static str {
    match ties {
        Ties::Pessimistic => "pessimistic",
        Ties::Optimistic => "optimistic",
        Ties::First => "first",
    }
}
