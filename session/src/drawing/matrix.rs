//! Tables of payoffs with their best replies: of one simultaneous step, or of a tree's reduced normal form.

use ludex_diagnostic::Diagnostic;
use ludex_equilibria::NormalForm;
use ludex_game::formula::Oracle;
use ludex_game::information::{Tree, require_subgame};
use ludex_game::{Error, Player, Rational, Result, Scoring};
use ludex_pictures::{Drawing, Emphasis, Panel, PayoffCell, PayoffTable, ShownMove};

use rustc_hash::FxHashMap;

use super::excerpt::GameExcerpt;
use super::framing::{SizeByDepth, TREE};
use super::{DrawingBuilder, UpdateStage};

const MOST_CELLS: usize = 2500;

/// A game in normal form, with an axis for each player who chooses.
struct PayoffArray {
    /// The players who choose, each with their strategies.
    axes: Vec<(Player, Vec<ShownMove>)>,
    /// The payoffs of each profile, with the last axis varying fastest.
    cells: Vec<Vec<Rational>>,
    /// Whether the game is one step, so that the cells are the steps from the root, in order.
    is_one_step: bool,
}

impl DrawingBuilder<'_> {
    pub(super) fn tables(
        &self,
        at: &UpdateStage,
        excerpt: &GameExcerpt,
        panel: &Panel,
        drawing: &mut Drawing,
    ) -> Result<Vec<PayoffTable>> {
        if !at.checker.vocabulary().preferences.is_empty() || drawing.players.is_empty() {
            return Err(Diagnostic::error("a matrix needs players with payoffs").note("draw it `--as tree`").into());
        }
        let form = if excerpt.is_one_step() && at.checker.rules().info().scoring != Scoring::Earnings {
            self.one_step(at, excerpt, panel)?
        } else {
            self.reduced(at, excerpt, drawing)?
        };
        let count = form.axes.iter().skip(2).map(|(_, strategies)| strategies.len()).product();
        Ok((0..count).map(|number| form.table(number, count, &drawing.players)).collect())
    }

    fn one_step(&self, at: &UpdateStage, excerpt: &GameExcerpt, panel: &Panel) -> Result<PayoffArray> {
        let game = at.checker.game();
        let root = &excerpt.positions[0];
        if root.steps.len() > MOST_CELLS {
            return Err(too_large());
        }
        let axis = |(actor, player)| {
            let choice = |(_, step): (_, usize)| ShownMove::clone(&panel.positions[0].steps[step].moves[actor]);
            (player, excerpt.first_moves(actor).into_iter().map(choice).collect())
        };
        let cell = |(_, end): &(_, usize)| {
            let mut payoffs = vec![Rational::ZERO; game.info().players.len()];
            game.payoffs(&excerpt.positions[*end].state, &mut payoffs).map(|()| payoffs)
        };
        Ok(PayoffArray {
            axes: root.turn.players().iter().enumerate().map(axis).collect(),
            cells: root.steps.iter().map(cell).collect::<Result<_>>()?,
            is_one_step: true,
        })
    }

    fn reduced(&self, at: &UpdateStage, excerpt: &GameExcerpt, drawing: &mut Drawing) -> Result<PayoffArray> {
        let game = &*at.checker.game();
        let limits = &self.in_use.context.limits;
        if drawing.bold.is_some() || !self.marks.is_empty() {
            let error =
                Diagnostic::error("the cells of a normal form are not positions, so they take no marks or strategies");
            return Err(error.note("draw it `--as tree`").into());
        }
        let [root] = &at.current[..] else {
            let count = at.current.len();
            return Err(Diagnostic::error(format!("a matrix needs one position, but {count} are current")).into());
        };
        if !SizeByDepth::of_tree(excerpt).is_whole_within(TREE.most) {
            let error = Diagnostic::limit(format!(
                "a matrix needs the whole tree of plays, within the limit of {} nodes",
                TREE.most
            ));
            return Err(error.note("`--as tree` can show a part of it").into());
        }
        at.checker.require_playable(root)?;
        require_subgame(game, root, limits)?;
        let tree = Tree::new(game, root, limits)?;
        let players = 0..drawing.players.len();
        if players.clone().map(|player| count_plans(&tree, player)).product::<f64>() > MOST_CELLS as f64 {
            return Err(too_large());
        }
        let form = NormalForm::reduced(&tree, limits)?;
        if form.cells().len() > MOST_CELLS {
            return Err(too_large());
        }
        let mut names = FxHashMap::default();
        for (number, set) in tree.sets().iter().enumerate() {
            for made in tree.moves(set.first_node) {
                names.insert(
                    (number, *made),
                    self.show_move(at, tree.state(set.first_node), *made)?.name.replace('`', ""),
                );
            }
        }
        let strategies = |player| {
            let written = form.names_by(&tree, player, |set, made| names[&(set, made)].clone());
            written.into_iter().map(|name| ShownMove { name, ..ShownMove::default() }).collect()
        };
        let axes: Vec<(_, Vec<_>)> = players.map(|player| (player, strategies(player))).collect();
        if axes.iter().flat_map(|(_, plans)| plans).any(|plan| plan.name.contains('*')) {
            drawing.notes.push("* stands for a choice that the strategy never reaches".to_owned());
        }
        Ok(PayoffArray {
            axes,
            cells: form.cells().map(|cell| form.payoffs(cell).to_vec()).collect(),
            is_one_step: false,
        })
    }
}

fn too_large() -> Error {
    Diagnostic::limit(format!("the matrix is larger than the limit of {MOST_CELLS} cells in a picture"))
        .note("`ludex matrix` prints larger ones")
        .into()
}

/// How many reduced strategies a player with perfect recall has, without listing them.
fn count_plans(tree: &Tree, player: Player) -> f64 {
    let mut after = vec![1.0; tree.actions().len()];
    let mut whole = 1.0;
    for set in tree.sets_of(player).rev().map(|set| &tree.sets()[set]) {
        let plans: f64 = after[set.actions.clone()].iter().sum();
        let mut way = std::iter::successors(tree.origin(set.first_node), |(parent, _)| tree.origin(*parent));
        let own = way.find_map(|(node, branch)| {
            Some((&tree.sets()[tree.set_at(node)?], branch)).filter(|it| it.0.player == player)
        });
        *own.map_or(&mut whole, |(earlier, branch)| &mut after[earlier.actions.start + branch]) *= plans;
    }
    whole
}

impl PayoffArray {
    /// How far apart two cells lie that differ by one on an axis.
    fn stride(&self, axis: usize) -> usize {
        self.axes[axis + 1..].iter().map(|(_, strategies)| strategies.len()).product()
    }

    fn strategy_in(&self, cell: usize, axis: usize) -> usize {
        cell / self.stride(axis) % self.axes[axis].1.len()
    }

    fn entry(&self, cell: usize) -> PayoffCell {
        let payoffs = &self.cells[cell];
        let mut best = vec![false; payoffs.len()];
        for (axis, (player, strategies)) in self.axes.iter().enumerate() {
            let stride = self.stride(axis);
            let own = self.strategy_in(cell, axis);
            best[*player] = (0..strategies.len())
                .all(|other| self.cells[cell - own * stride + other * stride][*player] <= payoffs[*player]);
        }
        let is_equilibrium = self.axes.iter().all(|(player, _)| best[*player]);
        PayoffCell {
            payoffs: payoffs.iter().map(Rational::to_string).collect(),
            best,
            is_equilibrium,
            step: self.is_one_step.then_some(cell),
        }
    }

    /// One of `count` tables, in each of which all but the first two players have fixed strategies.
    fn table(&self, number: usize, count: usize, players: &[String]) -> PayoffTable {
        let fixed = self.axes.iter().enumerate().skip(2).map(|(axis, (player, strategies))| {
            let ShownMove { name, odds, emphasis, .. } = &strategies[self.strategy_in(number, axis)];
            let played = if *emphasis == Emphasis::Bold {
                format!(" (played{})", odds.as_ref().map(|odds| format!(" {odds}")).unwrap_or_default())
            } else {
                String::new()
            };
            format!("{}: {name}{played}", players[*player])
        });
        let (column_player, columns) = self.axes.get(1).cloned().unzip();
        PayoffTable {
            heading: Some(fixed.collect::<Vec<_>>().join(", ")).filter(|heading| !heading.is_empty()),
            row_player: self.axes[0].0,
            column_player,
            rows: self.axes[0].1.clone(),
            columns: columns.unwrap_or_default(),
            cells: (number..self.cells.len()).step_by(count).map(|cell| self.entry(cell)).collect(),
        }
    }
}
