//! Renumbers the moves of a part by how they are written, so that moves of two games that read alike are one.

use std::sync::Arc;

use ludex_game::constructed::Spellings;
use ludex_game::{Game, Move};
use parking_lot::RwLock;
use rustc_hash::FxHashMap;

pub(crate) struct MoveTranslation {
    spellings: Arc<Spellings>,
    /// The name that wraps each move, such as `on_left`, if any.
    board: Option<&'static str>,
    /// From the part's numbers to the whole's, and back.
    maps: RwLock<[FxHashMap<Move, Move>; 2]>,
}

impl MoveTranslation {
    pub fn new(spellings: Arc<Spellings>, board: Option<&'static str>) -> MoveTranslation {
        MoveTranslation { spellings, board, maps: RwLock::default() }
    }

    pub fn outer(&self, part: &dyn Game, inner: Move) -> Move {
        if let Some(known) = self.look_up(0, inner) {
            return known;
        }
        let text = part.write_move(inner);
        let outer = self.spellings.number(&self.board.map_or(text.clone(), |board| format!("{board}({text})")));
        let [outwards, inwards] = &mut *self.maps.write();
        outwards.insert(inner, outer);
        inwards.insert(outer, inner);
        outer
    }

    /// The part's own move, if this is one that it has offered.
    pub fn inner(&self, outer: Move) -> Option<Move> {
        self.look_up(1, outer)
    }

    fn look_up(&self, direction: usize, made: Move) -> Option<Move> {
        self.maps.read()[direction].get(&made).copied()
    }
}
