//! What players cannot tell apart, and the atoms that speak of it.

use std::borrow::Cow;
use std::sync::Arc;

use ludex_game::formula::{Observable, Relation, Strategy};
use ludex_game::information::{Classes, Confusion, non_uniform};
use ludex_game::{Information, Player, Result};

use crate::ModelChecker;
use crate::atoms::placed;
use crate::global::Arrows;
use crate::system::Link;

impl ModelChecker {
    /// A number for each position, shared by those that the player confuses. They count up from 0.
    pub(crate) fn classes(&self, player: Player) -> Result<Arc<[u32]>> {
        if let Some(listed) = self.listed_classes(player) {
            return Ok(listed.clone());
        }
        let (graph, mut classes) = (self.graph()?, Classes::default());
        let class = |position| {
            self.limits().check()?;
            classes.given_turn(self.rules(), graph.state(position), graph.turn(position), player)
        };
        graph.positions().map(class).collect()
    }

    pub(crate) fn confusion(&self, player: Player) -> Result<Arrows> {
        self.classes(player).map(Arrows::partition)
    }

    /// The positions that the player confuses with this one, which is among them.
    pub(crate) fn confused<'a>(&'a self, player: Player, position: &'a [u64]) -> Result<Vec<Cow<'a, [u64]>>> {
        if self.rules().info().information == Information::Perfect {
            return Ok(vec![position.into()]);
        }
        if let Some(class) = self.recollected_class(player, position)? {
            return Ok(class.chunks_exact(position.len()).map(|member| member.to_vec().into()).collect());
        }
        let (graph, arrows) = (self.graph()?, self.kept_arrows(&Link::Relation(Relation::Alike(player)))?);
        let class = arrows.sure.targets(self.number(position)?, false, self.limits())?;
        Ok(class.into_iter().map(|member| graph.state(member).into()).collect())
    }

    /// A position that the player confuses with this one, and where the expression has another value.
    pub(crate) fn other_value<'a>(
        &'a self,
        player: Player,
        expression: &dyn Observable,
        position: &'a [u64],
    ) -> Result<Option<Cow<'a, [u64]>>> {
        let value = |position: &[u64]| {
            let mut value = Vec::new();
            expression.observe(position, self, &mut value).map(|()| value).map_err(|error| placed(error, position))
        };
        let (here, mut fault) = (value(position)?, None);
        for other in self.confused(player, position)? {
            match value(&other) {
                Ok(there) if there != here => return Ok(Some(other)),
                Err(error) if !error.is_fault() => return Err(error),
                outcome => fault = fault.or(outcome.err()),
            }
        }
        fault.map_or(Ok(None), Err)
    }

    /// Two plays from the start that the strategy's player confuses, and after which it offers different moves.
    pub(crate) fn non_uniform(&self, strategy: &Strategy) -> Result<Option<Confusion>> {
        let mut offers = |position: &[u64], offers: &mut Vec<_>| self.list_offers(strategy, position, offers);
        non_uniform(self.rules(), self.rules().start(), strategy.player, &mut offers, self.limits())
    }
}
