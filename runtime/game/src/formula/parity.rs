//! Parity games, which is what fixed-point formulas become when they are played out.

/// A vertex's place in its [`ParityGame`].
pub type Vertex = u32;

/// A player of a parity game, who wins an endless play if the largest priority that recurs is of their kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parity {
    Even = 0,
    Odd = 1,
}

impl Parity {
    pub fn of(priority: u64) -> Parity {
        if priority.is_multiple_of(2) { Parity::Even } else { Parity::Odd }
    }

    pub fn opponent(self) -> Parity {
        match self {
            Parity::Even => Parity::Odd,
            Parity::Odd => Parity::Even,
        }
    }
}

/// A graph whose vertices have an owner and a priority. An owner who cannot move loses.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ParityGame {
    priorities: Vec<u64>,
    owners: Vec<Parity>,
    /// Where each vertex's successors end.
    ends: Vec<u32>,
    successors: Vec<Vertex>,
}

impl ParityGame {
    /// Adds the next vertex. Its successors may be added later, and there are fewer than 2^32 edges in all.
    pub fn push(&mut self, priority: u64, owner: Parity, successors: impl IntoIterator<Item = Vertex>) {
        self.priorities.push(priority);
        self.owners.push(owner);
        self.successors.extend(successors);
        self.ends.push(self.successors.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.owners.len()
    }

    pub fn is_empty(&self) -> bool {
        self.owners.is_empty()
    }

    pub fn vertices(&self) -> std::ops::Range<Vertex> {
        0..self.len() as Vertex
    }

    #[inline]
    pub fn priority(&self, vertex: Vertex) -> u64 {
        self.priorities[vertex as usize]
    }

    #[inline]
    pub fn owner(&self, vertex: Vertex) -> Parity {
        self.owners[vertex as usize]
    }

    #[inline]
    pub fn successors(&self, vertex: Vertex) -> &[Vertex] {
        let start = vertex.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.successors[start as usize..self.ends[vertex as usize] as usize]
    }
}
