//! Two games or models as relational structures over one vocabulary, which is what spoiler and duplicator compare.

use ludex_game::constructed::split_move;
use ludex_game::formula::{Formula, FormulaKind};
use ludex_game::graph::{Position, shortest_play};
use ludex_game::{Information, Move, Result, Steps};
use ludex_logic::{ModelChecker, PointedModel, TransitionLabel, information_partition};
use rustc_hash::FxHashMap;

pub(crate) const SPOILER: usize = 0;
pub(crate) const DUPLICATOR: usize = 1;
pub(crate) const SIDES: [&str; 2] = ["left", "right"];

/// A world by its variables, or a position by a shortest play to it.
pub fn name_world(model: &PointedModel, world: &[u64]) -> Result<String> {
    let checker = &model.checker;
    if model.checker.is_model() {
        return checker.name_position(world);
    }
    let game = checker.rules();
    Ok(match shortest_play(game, game.start(), world, checker.limits())? {
        Some(play) if play.0.is_empty() => "the start".to_string(),
        Some(play) => format!("the position after {}", play.write(game, game.start())),
        None => "another world".to_string(),
    })
}

/// What must match in a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StepDetail {
    /// Only the names of its moves.
    Names,
    /// Also their arguments, and whose turn it is.
    Play,
}

pub(crate) struct Structure {
    model: PointedModel,
    pub current: Vec<Position>,
    /// For each world, its relations with their targets, sorted.
    pub edges: Vec<Vec<(usize, Position)>>,
    /// For each world, the truth of each proposition.
    pub truths: Vec<Vec<bool>>,
}

impl Structure {
    pub fn name(&self, world: Position) -> Result<String> {
        name_world(&self.model, self.model.checker.graph()?.state(world))
    }

    pub fn relations_between(&self, from: Position, to: Position) -> impl Iterator<Item = usize> {
        self.edges[from as usize].iter().filter(move |(_, target)| *target == to).map(|(relation, _)| *relation)
    }
}

pub(crate) struct Structures {
    pub sides: [Structure; 2],
    /// As programs in source.
    pub relations: Vec<String>,
    /// How many of the first relations are `alike(p)`. There is one for each player of both sides, unless nothing is
    /// hidden.
    views: usize,
    pub propositions: Vec<String>,
}

#[derive(Default)]
struct Relations(FxHashMap<String, usize>);

impl Relations {
    fn number(&mut self, name: String) -> usize {
        let next = self.0.len();
        *self.0.entry(name).or_insert(next)
    }
}

impl Structures {
    pub fn new([left, right]: [PointedModel; 2], detail: StepDetail) -> Result<Structures> {
        let facts = [&left, &right].map(|model| facts(&model.checker, detail));
        let mut propositions: Vec<_> = facts[0].keys().filter(|name| facts[1].contains_key(*name)).cloned().collect();
        propositions.sort();
        let [first, second] = [&left, &right].map(|model| model.checker.rules().info());
        let has_views = [first, second].iter().any(|it| it.information != Information::Perfect);
        let viewers: Vec<_> =
            first.players.iter().filter(|it| has_views && second.players.contains(it)).cloned().collect();
        let mut relations = Relations::default();
        // These come first, so that a relation's number says whether it is one of them.
        let views: Vec<_> = viewers.iter().map(|viewer| relations.number(format!("alike({viewer})"))).collect();
        let mut build = |model: PointedModel, facts: &FxHashMap<String, Formula>| -> Result<Structure> {
            let checker = &model.checker;
            let graph = model.checker.graph()?;
            let mut edges = steps(checker, detail, &mut relations)?;
            for (viewer, relation) in viewers.iter().zip(&views) {
                add_views(checker, viewer, *relation, &mut edges)?;
            }
            for targets in &mut edges {
                targets.sort_unstable();
                targets.dedup();
            }
            let sets = propositions.iter().map(|name| checker.satisfying(&facts[name])).collect::<Result<Vec<_>>>()?;
            let truths = (0..graph.len()).map(|world| sets.iter().map(|set| set.contains(world)).collect()).collect();
            let current = model.current.iter().filter_map(|world| graph.find(world)).collect();
            Ok(Structure { model, current, edges, truths })
        };
        let sides = [build(left, &facts[0])?, build(right, &facts[1])?];
        let mut relations: Vec<_> = relations.0.into_iter().collect();
        relations.sort_unstable_by_key(|(_, number)| *number);
        Ok(Structures {
            sides,
            relations: relations.into_iter().map(|(name, _)| name).collect(),
            views: views.len(),
            propositions,
        })
    }

    pub fn is_alike(&self, relation: usize) -> bool {
        relation < self.views
    }

    /// A proposition on which a world of each side disagree, and its truth on the left.
    pub fn disagreement(&self, worlds: [Position; 2]) -> Option<(&str, bool)> {
        let [left, right] = [0, 1].map(|side| &self.sides[side].truths[worlds[side] as usize]);
        (0..left.len())
            .find(|place| left[*place] != right[*place])
            .map(|place| (&*self.propositions[place], left[place]))
    }
}

fn facts(checker: &ModelChecker, detail: StepDetail) -> FxHashMap<String, Formula> {
    let mut facts: FxHashMap<_, _> = checker.vocabulary().propositions.iter().cloned().collect();
    if detail == StepDetail::Play {
        let players = checker.rules().info().players.iter().enumerate();
        facts.extend(players.map(|(player, name)| (format!("turn({name})"), FormulaKind::Turn(player).into())));
    }
    facts
}

fn steps(checker: &ModelChecker, detail: StepDetail, relations: &mut Relations) -> Result<Vec<Vec<(usize, Position)>>> {
    let game = checker.rules();
    let graph = checker.graph()?;
    let mut steps = Steps::default();
    let name = |made: &Move| split_move(&game.write_move(*made)).0.to_string();
    let edges = graph.positions().map(|world| {
        checker.limits().check()?;
        game.steps(graph.state(world), &mut steps)?;
        let edges = steps.iter().filter_map(|(step, target)| {
            let relation = match detail {
                StepDetail::Play => TransitionLabel::Step(steps.turn, step.to_vec()).write(game),
                StepDetail::Names => step.iter().map(name).collect::<Vec<_>>().join(" & "),
            };
            Some((relations.number(relation), graph.find(target)?))
        });
        Ok(edges.collect())
    });
    edges.collect()
}

fn add_views(
    checker: &ModelChecker,
    viewer: &str,
    relation: usize,
    edges: &mut [Vec<(usize, Position)>],
) -> Result<()> {
    let player =
        checker.rules().info().players.iter().position(|name| name == viewer).expect("both sides have the viewers");
    let mut members = FxHashMap::<u32, Vec<Position>>::default();
    for (world, class) in (0..).zip(information_partition(checker, player)?.iter()) {
        members.entry(*class).or_default().push(world);
    }
    for class in members.values() {
        checker.limits().allow(class.len().saturating_pow(2).saturating_mul(size_of::<(usize, Position)>()))?;
        class.iter().for_each(|world| edges[*world as usize].extend(class.iter().map(|alike| (relation, *alike))));
    }
    Ok(())
}
