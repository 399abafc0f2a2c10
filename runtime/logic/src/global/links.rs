//! Turns each kind of link into arrows over the whole game.

use ludex_game::formula::{Program, Relation};
use ludex_game::graph::{Adjacency, Graph, Position};
use ludex_game::{Move, PlayerSet, Result, Steps, Turn};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Arrows, Bounds, select};
use crate::ModelChecker;
use crate::admit::{Admission, Fan};
use crate::checker::remember;
use crate::system::Link;

/// How many links keep their arrows.
const MOST_LINKS: usize = 32;

/// The arrows that were made last.
#[derive(Default)]
pub struct Links(Mutex<Vec<(Link, Bounds<Arrows>)>>);

/// Every step of a game with its moves, which the graph leaves out.
pub struct StepTable {
    targets: Adjacency,
    /// Where each position's moves start, and then where the last one's end.
    starts: Vec<usize>,
    moves: Vec<Move>,
}

impl StepTable {
    fn moves(&self, position: Position) -> &[Move] {
        &self.moves[self.starts[position as usize]..self.starts[position as usize + 1]]
    }
}

impl ModelChecker {
    pub(crate) fn arrows(&self, link: &Link) -> Result<Bounds<Arrows>> {
        let graph = self.graph()?;
        if let Link::Runs(program) = link
            && let Some(partition) = self.pooled(program)?
        {
            return Ok(Bounds::exact(partition));
        }
        match link {
            Link::Any => Ok(Bounds::exact(Arrows::steps(graph))),
            Link::Force(coalition) => self.forcing(*coalition).map(Bounds::exact),
            Link::Relation(_) => self.kept_arrows(link),
            Link::Steps(program) => self.admitted_steps(graph, program),
            Link::Runs(program) => self.tabulate(graph, |source, targets| {
                for arrival in self.run_whole(program, graph.state(source))? {
                    targets.push((self.number(&arrival.target)?, arrival.doubt.is_none()));
                }
                Ok(())
            }),
        }
    }

    /// For those who follow a link from one position at a time.
    pub(crate) fn kept_arrows(&self, link: &Link) -> Result<Bounds<Arrows>> {
        let open = matches!(link, Link::Steps(program) | Link::Runs(program) if !program.free_variables().is_empty());
        let kept = &self.memory(open).links.0;
        if let Some((_, arrows)) = kept.lock().iter().find(|(known, _)| same_link(known, link)) {
            return Ok(arrows.clone());
        }
        let arrows = match link {
            Link::Relation(relation) => Bounds::exact(self.relation(*relation)?),
            _ => self.arrows(link)?,
        };
        let mut kept = kept.lock();
        kept.truncate(MOST_LINKS - 1);
        kept.insert(0, (link.clone(), arrows.clone()));
        Ok(arrows)
    }

    fn relation(&self, relation: Relation) -> Result<Arrows> {
        match relation {
            Relation::Anywhere => Arrows::grouped(self.graph()?.len(), &[Vec::new()], |_| Some(0), |_| Some(0)),
            Relation::Alike(player) => self.confusion(player),
            Relation::Likelier(player) => self.plausibility(player),
            Relation::Better(player) => self.betterness(player, false),
            Relation::StrictlyBetter(player) => self.betterness(player, true),
        }
    }

    fn admitted_steps(&self, graph: &Graph, program: &Program) -> Result<Bounds<Arrows>> {
        let table = self.step_table()?;
        self.tabulate(graph, |source, targets| {
            let successors = table.targets.of(source);
            let successor = |step: usize| graph.state(successors[step]);
            let (position, turn, moves) = (graph.state(source), graph.turn(source), table.moves(source));
            let admitted = self.admit(program, Fan { position, turn, moves, successor: &successor })?;
            let sure = |admission: &Admission| !matches!(admission, Admission::Doubtful(_));
            targets.extend(admitted.iter().map(|(step, admission)| (successors[*step], sure(admission))));
            Ok(())
        })
    }

    /// `list` appends a position's targets, and says of each whether it is sure.
    fn tabulate(
        &self,
        graph: &Graph,
        list: impl Fn(Position, &mut Vec<(Position, bool)>) -> Result<()>,
    ) -> Result<Bounds<Arrows>> {
        let (mut sure, mut possible, mut targets) = (Adjacency::default(), None::<Adjacency>, Vec::new());
        for source in graph.positions() {
            self.limits().check()?;
            targets.clear();
            list(source, &mut targets)?;
            if possible.is_some() || targets.iter().any(|(_, sure)| !sure) {
                possible.get_or_insert_with(|| sure.clone()).push(targets.iter().map(|(target, _)| *target))?;
            }
            sure.push(targets.iter().filter(|(_, sure)| *sure).map(|(target, _)| *target))?;
        }
        let mut bounds = Bounds::exact(Arrows::listed(graph.len(), sure));
        bounds.possible = possible.map_or(bounds.possible, |possible| Arrows::listed(graph.len(), possible).into());
        Ok(bounds)
    }

    /// In a simultaneous step, each choice of the coalition is a hub at which the others choose.
    fn forcing(&self, coalition: PlayerSet) -> Result<Arrows> {
        let graph = self.graph()?;
        let has_no_say = |turn: Turn| turn != Turn::End && turn.players().0 & coalition.0 == 0;
        let mut contrary = select(graph.len(), |position| has_no_say(graph.turn(position as Position)));
        if !self.rules().info().simultaneous {
            return Ok(Arrows::steps(graph).with_contraries(contrary));
        }
        let (table, mut forward, mut hubs) = (self.step_table()?, Adjacency::default(), Adjacency::default());
        for source in graph.positions() {
            self.limits().check()?;
            let successors = table.targets.of(source);
            let Some(choices) = coalition_choices(coalition, graph.turn(source), table.moves(source)) else {
                forward.push(successors.iter().copied())?;
                continue;
            };
            let first = (graph.len() + hubs.len()) as u32;
            forward.push(first..first + choices.len() as u32)?;
            choices.iter().try_for_each(|steps| hubs.push(steps.iter().map(|step| successors[*step])))?;
        }
        (0..hubs.len() as u32).try_for_each(|hub| forward.push(hubs.of(hub).iter().copied()))?;
        contrary.grow(forward.len());
        contrary.insert_range(graph.len()..);
        Ok(Arrows::listed(graph.len(), forward).with_contraries(contrary))
    }

    fn step_table(&self) -> Result<&StepTable> {
        remember(&self.model.steps, || {
            let graph = self.graph()?;
            self.limits().allow(12 * (graph.len() + graph.successors().edges()))?;
            let task = self.limits().begin("listing moves", "positions", Some(graph.len() as u64));
            let mut table = StepTable { targets: Adjacency::default(), starts: vec![0], moves: Vec::new() };
            let mut steps = Steps::default();
            for source in graph.positions() {
                self.limits().check()?;
                self.rules().steps(graph.state(source), &mut steps)?;
                table.targets.push(steps.iter().filter_map(|(_, successor)| graph.find(successor)))?;
                table.moves.extend(&steps.moves);
                table.starts.push(table.moves.len());
                if source % 1024 == 1023 {
                    task.advance(1024);
                }
            }
            Ok(table)
        })
    }
}

fn same_link(left: &Link, right: &Link) -> bool {
    match (left, right) {
        (Link::Any, Link::Any) => true,
        (Link::Force(left), Link::Force(right)) => left == right,
        (Link::Relation(left), Link::Relation(right)) => left == right,
        (Link::Steps(left), Link::Steps(right)) | (Link::Runs(left), Link::Runs(right)) => {
            left.address() == right.address()
        }
        _ => false,
    }
}

/// The steps that each choice of the coalition leaves open, if both it and somebody else have a move to make.
pub fn coalition_choices(coalition: PlayerSet, turn: Turn, moves: &[Move]) -> Option<Vec<Vec<usize>>> {
    let players = turn.players();
    if players.0 & coalition.0 == 0 || players.0 & !coalition.0 == 0 {
        return None;
    }
    let (mut places, mut choices) = (FxHashMap::default(), Vec::new());
    for (index, step) in moves.chunks_exact(players.len()).enumerate() {
        let own = players.iter().zip(step).filter(|(player, _)| coalition.contains(*player));
        let place = *places.entry(own.map(|(_, made)| *made).collect::<Vec<_>>()).or_insert(choices.len());
        choices.resize_with(choices.len().max(place + 1), Vec::new);
        choices[place].push(index);
    }
    Some(choices)
}
