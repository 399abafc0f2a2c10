//! A fixed point without alternation, in time linear in the arrows.
//!
//! Truth spreads backward through a least fixed point, and falsity through a greatest one. Each rule *fires* at a node
//! at most once, and then tells the rules that use it.

use fixedbitset::FixedBitSet;
use ludex_game::graph::Adjacency;
use ludex_game::{Limits, Result};

use super::explicit::ExplicitSets;
use super::sets::{Rule, Sets};

const REPORT_INTERVAL: u64 = 1 << 16;

/// One rule at every node.
struct Trigger<'a> {
    fired: FixedBitSet,
    /// Where it can fire, if not everywhere.
    armed: Option<FixedBitSet>,
    /// How many more signals each node waits for. Empty if one is enough at all of them.
    waiting: Vec<u32>,
    /// A modality's arrows, from target to source.
    sources: Option<&'a Adjacency>,
    users: Vec<u32>,
}

struct Worklist<'a> {
    positions: usize,
    triggers: Vec<Trigger<'a>>,
    /// Rules that have fired at a node and not yet told their users.
    pending: Vec<(u32, u32)>,
}

pub fn fixed_point(
    sets: &ExplicitSets<'_>,
    least: bool,
    rules: &[Rule<'_, ExplicitSets<'_>>],
) -> Result<Vec<FixedBitSet>> {
    let limits = sets.checker.limits();
    let mut triggers: Vec<_> = rules.iter().map(|rule| trigger(sets, least, rule)).collect::<Result<_>>()?;
    for (user, rule) in rules.iter().enumerate() {
        let parts = match rule {
            Rule::Junction { parts, .. } => &parts[..],
            Rule::Modal { after, .. } => std::slice::from_ref(after),
        };
        parts.iter().for_each(|part| triggers[*part].users.push(user as u32));
    }
    let seeds: Vec<_> = triggers.iter().map(|trigger| trigger.fired.clone()).collect();
    let mut worklist = Worklist { positions: sets.positions, triggers, pending: Vec::new() };
    worklist.run(&seeds, limits)?;
    let values = worklist.triggers.into_iter().map(|trigger| {
        let mut value = FixedBitSet::with_capacity(sets.positions);
        value.insert_range(..);
        value.intersect_with(&trigger.fired);
        if !least {
            value.toggle_range(..);
        }
        value
    });
    Ok(values.collect())
}

/// A rule's trigger, fired already wherever it waits for nothing.
fn trigger<'a>(sets: &ExplicitSets<'_>, least: bool, rule: &'a Rule<'_, ExplicitSets<'_>>) -> Result<Trigger<'a>> {
    let limits = sets.checker.limits();
    let idle = |nodes| Trigger {
        fired: FixedBitSet::with_capacity(nodes),
        armed: None,
        waiting: Vec::new(),
        sources: None,
        users: Vec::new(),
    };
    match rule {
        Rule::Junction { existential, given, parts } => {
            let mut trigger = idle(sets.positions);
            let given = given.as_ref().map(|given| if least { given.clone() } else { sets.complement(given) });
            if *existential == least {
                trigger.fired = given.unwrap_or(trigger.fired);
                return Ok(trigger);
            }
            if parts.len() > 1 {
                limits.allow(sets.positions * size_of::<u32>())?;
                trigger.waiting = vec![parts.len() as u32; sets.positions];
            }
            Ok(Trigger { armed: given, ..trigger })
        }
        Rule::Modal { modal, arrows, .. } => {
            let mut trigger = Trigger { sources: Some(arrows.edges(!modal.backward, limits)?), ..idle(arrows.nodes()) };
            if modal.existential != least || arrows.ever_reverses_roles() {
                limits.allow(arrows.nodes() * size_of::<u32>())?;
                let edges = arrows.edges(modal.backward, limits)?;
                let needs_all = |node| (modal.existential != arrows.has_reversed_roles(node)) != least;
                let needed = |node| if needs_all(node) { edges.range(node as u32).len() as u32 } else { 1 };
                trigger.waiting = (0..arrows.nodes()).map(needed).collect();
                trigger.fired.extend((0..arrows.nodes()).filter(|node| trigger.waiting[*node] == 0));
            }
            Ok(trigger)
        }
    }
}

impl Worklist<'_> {
    fn run(&mut self, seeds: &[FixedBitSet], limits: &Limits) -> Result<()> {
        let task = limits.begin("finding a fixed point", "updates", None);
        let mut updates = 0;
        for (rule, seeds) in seeds.iter().enumerate() {
            for seed in seeds.ones().rev() {
                self.pending.push((rule as u32, seed as u32));
                while let Some((rule, node)) = self.pending.pop() {
                    self.propagate(rule, node);
                    updates += 1;
                    if updates % REPORT_INTERVAL == 0 {
                        limits.check()?;
                        task.advance(REPORT_INTERVAL);
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn propagate(&mut self, rule: u32, node: u32) {
        // A hub is inside its modality, and matters only to the nodes that point at it.
        if node as usize >= self.positions {
            return self.notify(rule, node);
        }
        for user in 0..self.triggers[rule as usize].users.len() {
            self.notify(self.triggers[rule as usize].users[user], node);
        }
    }

    /// Tells a rule that something it looks at has fired at `node`.
    #[inline]
    fn notify(&mut self, rule: u32, node: u32) {
        let trigger = &mut self.triggers[rule as usize];
        for &source in trigger.sources.map_or(std::slice::from_ref(&node), |sources| sources.of(node)) {
            if trigger.signal(source as usize) {
                self.pending.push((rule, source));
            }
        }
    }
}

impl Trigger<'_> {
    /// Whether this signal fires it.
    #[inline]
    fn signal(&mut self, node: usize) -> bool {
        if self.fired[node] || self.armed.as_ref().is_some_and(|armed| !armed[node]) {
            return false;
        }
        if let Some(waiting) = self.waiting.get_mut(node) {
            *waiting -= 1;
            if *waiting > 0 {
                return false;
            }
        }
        self.fired.insert(node);
        true
    }
}
