//! The model whose worlds are a complete play and a stage of it.

use std::sync::Arc;

use ludex_game::formula::Oracle;
use ludex_game::information::{Classes, Tree, TreeNode};
use ludex_game::{Information, Player, PlayerSet, Rational, Result, Turn, payoffs_at};
use ludex_logic::{Attitudes, ModelBuilder, ModelChecker, Naming, PointedModel, classes_of};

/// A world: the end of a play and a stage of it, as nodes of the game's tree.
#[derive(Clone, Copy)]
struct Moment {
    end: usize,
    now: usize,
}

/// `branching(G)`. A play weighs as much as chance and uniform play make it.
pub fn branching(checker: &ModelChecker) -> Result<PointedModel> {
    let game = checker.rules();
    let tree = Tree::new(game, game.start(), checker.limits())?;
    let mut worlds = ModelBuilder::new(game.info().words(), true, checker.limits());
    let mut moments = Vec::new();
    let mut weights = Vec::new();
    let mut first_stages = Vec::new();
    for end in tree.nodes().filter(|node| matches!(tree.node(*node), TreeNode::End { .. })) {
        let path = std::iter::successors(Some(end), |node| tree.origin(*node).map(|(parent, _)| parent));
        let mut stages: Vec<_> = path.filter(|node| tree.begins_step(*node)).collect();
        stages.reverse();
        first_stages.push(moments.len() as u32);
        let mut steps = tree.play_to(end).0.into_iter();
        let payoffs = payoffs_at(game, tree.state(end))?;
        for now in stages {
            let world = worlds.add(tree.state(now))?;
            let turn = game.turn(tree.state(now))?;
            let winners = if turn == Turn::End { game.winners(tree.state(now))? } else { PlayerSet::default() };
            worlds.connect((turn, winners), steps.next().unwrap_or_default(), (now != end).then_some(world + 1))?;
            worlds.pay(&payoffs);
            moments.push(Moment { end, now });
        }
        weights.resize(moments.len(), chance_of(&tree, end));
    }
    let classes = checker.players().map(|player| confused_moments(checker, &tree, &moments, player));
    let classes = classes.collect::<Result<_>>()?;
    let weights = vec![Some(Arc::from(weights)); checker.players().len()];
    let attitudes = Attitudes { classes, ranks: Vec::new(), weights };
    let naming = moment_naming(checker, tree, moments);
    let model = worlds.derived(checker, attitudes, naming, None);
    let graph = model.graph()?;
    let current = first_stages.iter().map(|world| graph.state(*world).to_vec()).collect();
    Ok(PointedModel { checker: model, current })
}

/// Plays that agree so far, as far as the player can tell.
fn confused_moments(checker: &ModelChecker, tree: &Tree, moments: &[Moment], player: Player) -> Result<Arc<[u32]>> {
    if checker.rules().info().information == Information::Perfect {
        return Ok(classes_of(moments.iter().map(|moment| moment.now)));
    }
    let mut classes = Classes::default();
    moments.iter().map(|moment| classes.of(checker.rules(), tree.state(moment.now), player)).collect()
}

fn moment_naming(checker: &ModelChecker, tree: Tree, moments: Vec<Moment>) -> Naming {
    let game = checker.game();
    Arc::new(move |world| {
        let Moment { end, now } = moments[world[world.len() - 1] as usize];
        format!("stage {} of the play `{}`", tree.play_to(now).0.len(), tree.play_to(end).write(&*game, game.start()))
    })
}

fn chance_of(tree: &Tree, end: usize) -> Rational {
    let branches = std::iter::successors(tree.origin(end), |(parent, _)| tree.origin(*parent));
    branches.fold(Rational::ONE, |chance, (parent, branch)| match tree.node(parent) {
        TreeNode::Chance { lottery } => chance * &tree.probabilities(lottery)[branch],
        _ => chance / Rational::from(tree.moves(parent).len()),
    })
}
