//! Brings a strategy back from the game that holds memories, as an automaton that keeps them all.

use std::sync::Arc;

use ludex_game::formula::{Automaton, Behaviour, Conduct, Oracle, Strategy, Transition};
use ludex_game::graph::StateSet;
use ludex_game::{Move, Rational, Result};
use parking_lot::Mutex;

use super::Memories;

struct Mirror {
    automata: Vec<Arc<dyn Automaton>>,
    behaviour: Arc<dyn Behaviour + Send + Sync>,
    /// Each of its own memories is a memory for each automaton.
    memories: Mutex<StateSet>,
}

struct MirrorAt {
    behaviour: Arc<dyn Behaviour + Send + Sync>,
    memories: Vec<u64>,
}

impl Memories {
    /// The strategy of the other game that acts like one that a solver has found in this.
    pub fn lower(&self, strategy: Strategy) -> Result<Strategy> {
        let Conduct::Found(behaviour) = strategy.conduct.clone() else { return Ok(strategy) };
        let mut memories = StateSet::new(self.automata.len());
        memories.insert(&self.fresh(&[]))?;
        let mirror = Mirror { automata: self.automata.clone(), behaviour, memories: Mutex::new(memories) };
        Ok(Strategy { conduct: Conduct::Automaton(Arc::new(mirror)), ..strategy })
    }
}

impl Automaton for Mirror {
    fn remember(&self, memory: u32, step: &Transition, oracle: &dyn Oracle) -> Result<u32> {
        let mut memories = self.memories.lock().state(memory).to_vec();
        for (memory, automaton) in memories.iter_mut().zip(&self.automata) {
            *memory = automaton.remember(*memory as u32, step, oracle)?.into();
        }
        Ok(self.memories.lock().insert(&memories)?.0)
    }

    fn conduct(&self, memory: u32) -> Conduct {
        let memories = self.memories.lock().state(memory).to_vec();
        Conduct::Found(Arc::new(MirrorAt { behaviour: self.behaviour.clone(), memories }))
    }
}

impl Behaviour for MirrorAt {
    fn offers(&self, position: &[u64], offers: &mut Vec<(Move, Rational)>) -> Result<()> {
        self.behaviour.offers(&[position, &self.memories].concat(), offers)
    }
}
