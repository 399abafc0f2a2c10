//! The nodes and lines of a figure, before they have places on the page.

use std::collections::{BTreeMap, VecDeque};

use crate::palette::{self, Colour};
use crate::{Chart, Choice, Drawing, Link, Place, Turn};

/// How many of the moves between two nodes are named.
const MOST_NAMES: usize = 3;

#[derive(Default)]
pub struct Network<'a> {
    pub nodes: Vec<Node<'a>>,
    /// In a tree, each node's arrows are in the order of its moves, and lead to later nodes.
    pub arrows: Vec<Arrow>,
    pub ties: Vec<Tie>,
}

pub struct Node<'a> {
    /// The number of the place in its chart.
    pub number: usize,
    pub place: &'a Place,
    pub title: Option<String>,
    pub colour: Colour,
    /// False in the middle of a simultaneous step, where there is no new position to describe.
    pub is_position: bool,
    pub is_cut: bool,
    /// Whether it has a double border, as an actual world or the start of a graph.
    pub is_singled_out: bool,
}

pub struct Arrow {
    pub from: usize,
    pub to: usize,
    pub names: Vec<String>,
    pub odds: Option<String>,
    /// The mover's colour, if a strategy makes the move.
    pub bold: Option<Colour>,
}

/// Two nodes that some players confuse. These connect the members of a class.
pub struct Tie {
    pub ends: [usize; 2],
    pub players: Vec<usize>,
    /// The players' names, unless the nodes already say whose the tie is.
    pub label: Option<String>,
}

impl Tie {
    pub fn colour(&self) -> Colour {
        if let [only] = self.players[..] { palette::player(only) } else { palette::INK }
    }
}

impl<'a> Node<'a> {
    fn new(drawing: &Drawing, chart: &'a Chart, number: usize, turn: &Turn) -> Node<'a> {
        let place = &chart.places[number];
        let (title, colour) = match turn {
            Turn::End | Turn::World => (None, palette::GREY),
            Turn::Chance => (Some("chance".to_owned()), palette::GREY),
            Turn::Players(players) => {
                let colour = if let [only] = players[..] { palette::player(only) } else { palette::INK };
                (Some(names(drawing, players)), colour)
            }
        };
        let title = place.title.clone().or(title);
        Node { number, place, title, colour, is_position: true, is_cut: place.cut, is_singled_out: false }
    }
}

fn names(drawing: &Drawing, players: &[usize]) -> String {
    players.iter().map(|player| drawing.players[*player].as_str()).collect::<Vec<_>>().join(", ")
}

fn movers(place: &Place) -> &[usize] {
    if let Turn::Players(players) = &place.turn { players } else { &[] }
}

/// A node of the tree whose children are yet to be made.
struct Bud<'a> {
    node: usize,
    depth: usize,
    /// The node where the step began, and how many players have chosen since.
    step: (usize, usize),
    /// The links that agree with their choices.
    links: &'a [Link],
}

impl<'a> Network<'a> {
    /// The plays of at most `depth` steps. Players who move at once choose in order, without seeing each other.
    pub fn tree(drawing: &Drawing, chart: &'a Chart, depth: usize) -> Network<'a> {
        let (mut network, mut buds, mut sets) = (Network::default(), VecDeque::new(), BTreeMap::<_, Vec<_>>::new());
        let sprout = |network: &mut Network<'a>, number: usize, level: usize| {
            let (place, node) = (&chart.places[number], network.nodes.len());
            let is_cut = place.cut || level == depth && !place.links.is_empty();
            let first = movers(place).first().filter(|_| !is_cut).map(|first| Turn::Players(vec![*first]));
            let turn = first.as_ref().unwrap_or(&place.turn);
            network.nodes.push(Node { is_cut, ..Node::new(drawing, chart, number, turn) });
            Bud { node, depth: level, step: (node, 0), links: if is_cut { &[] } else { &place.links } }
        };
        for root in (0..chart.places.len()).filter(|root| chart.places[*root].depth == 0) {
            buds.push_back(sprout(&mut network, root, 0));
        }
        while let Some(Bud { node, depth, step: (origin, chosen), links }) = buds.pop_front() {
            let Node { number, place, colour, .. } = network.nodes[node];
            let on_turn = movers(place);
            for &player in on_turn.iter().skip(chosen).take(if links.is_empty() { on_turn.len() } else { 1 }) {
                // Under perfect information, only the choices within one step are hidden.
                sets.entry((player, *place.classes.get(player).unwrap_or(&origin))).or_default().push(node);
            }
            for group in links.chunk_by(|one, next| on_turn.len() > 1 && one.step[..=chosen] == next.step[..=chosen]) {
                let child = match on_turn.get(chosen + 1) {
                    Some(next) => {
                        let turn = Turn::Players(vec![*next]);
                        network.nodes.push(Node { is_position: false, ..Node::new(drawing, chart, number, &turn) });
                        Bud { node: network.nodes.len() - 1, depth, step: (origin, chosen + 1), links: group }
                    }
                    None => sprout(&mut network, group[0].to, depth + 1),
                };
                let Choice { name, odds, bold } = group[0].step[chosen].clone();
                let bold = bold.then_some(colour);
                network.arrows.push(Arrow { from: node, to: child.node, names: vec![name], odds, bold });
                buds.push_back(child);
            }
        }
        network.tie(sets, None);
        network
    }

    /// Each position within `depth` steps once, or with no depth each world.
    pub fn graph(drawing: &Drawing, chart: &'a Chart, depth: Option<usize>) -> Network<'a> {
        let (mut network, mut sets) = (Network::default(), BTreeMap::<_, Vec<_>>::new());
        let is_shown = |place: &&Place| depth.is_none_or(|depth| place.depth <= depth);
        let count = chart.places.iter().take_while(is_shown).count();
        for (number, place) in chart.places[..count].iter().enumerate() {
            let (is_cut, is_singled_out) =
                (place.cut || place.links.iter().any(|link| link.to >= count), place.current);
            let node = Node { is_cut, is_singled_out, ..Node::new(drawing, chart, number, &place.turn) };
            let mut bundles: Vec<((usize, bool), Vec<&Link>)> = Vec::new();
            for link in place.links.iter().filter(|link| link.to < count) {
                let key = (link.to, link.step.iter().all(|choice| choice.bold));
                match bundles.iter_mut().find(|(known, _)| *known == key) {
                    Some((_, links)) => links.push(link),
                    None => bundles.push((key, vec![link])),
                }
            }
            network.arrows.extend(bundles.into_iter().map(|((to, is_bold), links)| {
                let (names, odds) = describe(&links);
                Arrow { from: number, to, names, odds, bold: is_bold.then_some(node.colour) }
            }));
            for (player, class) in place.classes.iter().enumerate() {
                if place.turn == Turn::World || movers(place).contains(&player) {
                    sets.entry((player, *class)).or_default().push(number);
                }
            }
            network.nodes.push(node);
        }
        network.tie(sets, depth.is_none().then_some(drawing));
        network
    }

    /// Connects the members of each player's classes. A drawing is given if the ties are to carry its players' names.
    fn tie(&mut self, sets: BTreeMap<(usize, usize), Vec<usize>>, named: Option<&Drawing>) {
        let mut pairs = BTreeMap::<_, Vec<_>>::new();
        for ((player, _), members) in sets {
            // One chain through a large class of worlds would make the picture very tall.
            let branching = if named.is_some() && members.len() > 4 { 3 } else { 1 };
            for (before, member) in members[1..].iter().enumerate() {
                pairs.entry([members[before / branching], *member]).or_default().push(player);
            }
        }
        let label = |players: &[usize]| named.map(|drawing| names(drawing, players));
        self.ties = pairs.into_iter().map(|(ends, players)| Tie { ends, label: label(&players), players }).collect();
    }
}

/// The names and the odds on one arrow that stands for all these links.
fn describe(links: &[&Link]) -> (Vec<String>, Option<String>) {
    if let [only] = links
        && let [choice] = &only.step[..]
    {
        return (vec![choice.name.clone()], choice.odds.clone());
    }
    let write = |choice: &Choice| match &choice.odds {
        Some(odds) => format!("{} {odds}", choice.name),
        None => choice.name.clone(),
    };
    let step = |link: &&Link| link.step.iter().map(write).collect::<Vec<_>>().join(" & ");
    let shown = if links.len() > MOST_NAMES { MOST_NAMES - 1 } else { links.len() };
    let more = (shown < links.len()).then(|| format!("and {} more", links.len() - shown));
    (links[..shown].iter().map(step).chain(more).collect(), None)
}
