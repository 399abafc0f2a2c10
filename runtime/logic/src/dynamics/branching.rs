//! The model whose worlds are a complete play and a stage of it.

use std::sync::Arc;

use ludex_game::information::{Classes, Tree, TreeNode};
use ludex_game::{Information, Player, PlayerSet, Rational, Result, Turn};

use super::minds::classes_of;
use super::{Minds, Naming, Scene, Setting, Worlds};
use crate::ModelChecker;

/// A world, by two nodes of the tree of plays.
#[derive(Clone, Copy)]
struct Moment {
    end: usize,
    now: usize,
}

impl ModelChecker {
    /// `branching(G)`. A play weighs as much as chance and uniform play make it.
    pub fn branching(&self) -> Result<Scene> {
        let game = self.rules();
        let tree = Tree::new(game, game.start(), self.limits())?;
        let mut worlds = Worlds::new(game.info().words(), true, self.limits());
        let (mut moments, mut weights, mut first_stages) = (Vec::new(), Vec::new(), Vec::new());
        for end in tree.nodes().filter(|node| matches!(tree.node(*node), TreeNode::End { .. })) {
            let path = std::iter::successors(Some(end), |node| tree.origin(*node).map(|(parent, _)| parent));
            let mut stages: Vec<_> = path.filter(|node| tree.begins_step(*node)).collect();
            stages.reverse();
            first_stages.push(moments.len() as u32);
            let (mut steps, mut payoffs) =
                (tree.play_to(end).0.into_iter(), vec![Rational::ZERO; self.players().len()]);
            game.payoffs(tree.state(end), &mut payoffs)?;
            for now in stages {
                let (world, turn) = (worlds.add(tree.state(now))?, game.turn(tree.state(now))?);
                let winners = if turn == Turn::End { game.winners(tree.state(now))? } else { PlayerSet::default() };
                worlds.connect((turn, winners), steps.next().unwrap_or_default(), (now != end).then_some(world + 1))?;
                worlds.payoffs.extend_from_slice(&payoffs);
                moments.push(Moment { end, now });
            }
            weights.resize(moments.len(), chance_of(&tree, end));
        }
        let classes = self.players().map(|player| self.confused_moments(&tree, &moments, player));
        let (classes, weights) =
            (classes.collect::<Result<_>>()?, vec![Some(Arc::from(weights)); self.players().len()]);
        let (minds, naming) = (Minds { classes, ranks: Vec::new(), weights }, Some(self.moment_naming(tree, moments)));
        let checker = worlds.finish(self, self.spelling(), Setting { minds, naming, ..Setting::default() });
        let graph = checker.graph()?;
        let current = first_stages.iter().map(|world| graph.state(*world).to_vec()).collect();
        Ok(Scene { checker, current })
    }

    /// Plays that agree so far, as far as the player can tell.
    fn confused_moments(&self, tree: &Tree, moments: &[Moment], player: Player) -> Result<Arc<[u32]>> {
        if self.rules().info().information == Information::Perfect {
            return Ok(classes_of(moments.iter().map(|moment| moment.now)));
        }
        let mut classes = Classes::default();
        moments.iter().map(|moment| classes.of(self.rules(), tree.state(moment.now), player)).collect()
    }

    fn moment_naming(&self, tree: Tree, moments: Vec<Moment>) -> Naming {
        let game = self.model.game.clone();
        Arc::new(move |world| {
            let Moment { end, now } = moments[world[world.len() - 1] as usize];
            format!(
                "stage {} of the play `{}`",
                tree.play_to(now).0.len(),
                tree.play_to(end).write(&*game, game.start())
            )
        })
    }
}

fn chance_of(tree: &Tree, end: usize) -> Rational {
    let branches = std::iter::successors(tree.origin(end), |(parent, _)| tree.origin(*parent));
    branches.fold(Rational::ONE, |chance, (parent, branch)| match tree.node(parent) {
        TreeNode::Chance { lottery } => chance * &tree.probabilities(lottery)[branch],
        _ => chance / Rational::from(tree.moves(parent).len()),
    })
}
