//! Accessibility relations, as operations on diagrams.

use std::sync::Arc;

use ludex_diagrams::{Diagram, Forcing, Partition, SetOracle, Transitions, declined};
use ludex_game::formula::{Program, ProgramKind, Relation};
use ludex_game::{Player, Result};

use super::frame::{Classes, Frame};
use super::sets::SymbolicSets;
use crate::global::FaultBounds;
use crate::system::Accessibility;

pub(crate) struct SetArrows(pub(super) Shape);

pub(super) enum Shape {
    /// These steps, or else all of them.
    Steps(Option<Transitions>),
    Force(Arc<Forcing>),
    /// To the positions of the same class, or else to all, that lie on the same level or a later one.
    Ordered {
        classes: Option<Arc<Classes>>,
        levels: Arc<[Diagram]>,
        is_strict: bool,
    },
}

impl Classes {
    /// The positions that share a class with a member of the set.
    pub(super) fn closure(&self, frame: &Frame, set: &Diagram) -> Result<Diagram> {
        let within = |cell: &Diagram| self.partition.closure(&frame.domain, &set.and(cell)?)?.and(cell);
        self.cells.iter().try_fold(Diagram::EMPTY, |closure, cell| closure.or(&within(cell)?))
    }
}

impl SetArrows {
    fn within(classes: Option<Arc<Classes>>) -> SetArrows {
        SetArrows(Shape::Ordered { classes, levels: [Diagram::FULL].into(), is_strict: false })
    }

    /// Where the diamond of this relation, or of its converse, holds if its operand holds in `after`.
    pub(super) fn sources(&self, frame: &Frame, backward: bool, after: &Diagram) -> Result<Diagram> {
        match &self.0 {
            Shape::Steps(steps) => {
                frame.step(steps.as_ref().unwrap_or(&frame.translation().dynamics().transitions), backward, after)
            }
            Shape::Force(forcing) => forcing.can_step(&frame.live, &frame.domain, after),
            Shape::Ordered { classes, levels, is_strict } => {
                let (mut beyond, mut sources) = (Diagram::EMPTY, Diagram::EMPTY);
                for place in 0..levels.len() {
                    let level = &levels[if backward { place } else { levels.len() - 1 - place }];
                    let targets = level.and(after)?;
                    let own = match classes {
                        Some(classes) => classes.closure(frame, &targets)?,
                        None => targets.meets(&frame.domain)?.into(),
                    };
                    let so_far = beyond.or(&own)?;
                    sources.add(&level.and(if *is_strict { &beyond } else { &so_far })?)?;
                    beyond = so_far;
                }
                Ok(sources)
            }
        }
    }
}

impl SymbolicSets<'_> {
    pub(super) fn arrows_of(&self, access: &Accessibility) -> Result<FaultBounds<SetArrows>> {
        let frame = &self.frame;
        let remembered = |program: &Program, make: &dyn Fn() -> Result<FaultBounds<SetArrows>>| match program
            .free_variables()
            .is_empty()
        {
            true => Ok(frame.arrows.get(program.address(), || Ok((program.clone(), make()?)))?.1),
            false => make(),
        };
        Ok(FaultBounds::exact(match access {
            Accessibility::Any => SetArrows(Shape::Steps(None)),
            Accessibility::Force(coalition) => {
                let make = || Forcing::new(frame.translation(), *coalition).map(Arc::new);
                SetArrows(Shape::Force(frame.ground.forcing.get(*coalition, make)?))
            }
            Accessibility::Relation(relation) => self.relation(*relation)?,
            Accessibility::Steps(program) => return remembered(program, &|| self.step_arrows(program)),
            Accessibility::Runs(program) => {
                return remembered(program, &|| self.pooled(program).map(FaultBounds::exact));
            }
        }))
    }

    fn relation(&self, relation: Relation) -> Result<SetArrows> {
        let frame = &self.frame;
        Ok(match relation {
            Relation::Anywhere => SetArrows::within(None),
            Relation::Likelier(player) if !frame.ranks[player].is_empty() => {
                let (classes, levels) = (Some(frame.classes(player)?), frame.ranks[player].clone());
                SetArrows(Shape::Ordered { classes, levels, is_strict: false })
            }
            Relation::Alike(player) | Relation::Likelier(player) => SetArrows::within(Some(frame.classes(player)?)),
            Relation::Better(player) => self.preference(player, false)?,
            Relation::StrictlyBetter(player) => self.preference(player, true)?,
        })
    }

    fn preference(&self, player: Player, is_strict: bool) -> Result<SetArrows> {
        if self.checker.vocabulary().preferences.get(player).is_some_and(|order| !order.classes.is_empty()) {
            return Err(declined("`better` in a game with `prefers`"));
        }
        let levels = self.payoffs(player)?.into_iter().map(|(_, place)| place).collect();
        Ok(SetArrows(Shape::Ordered { classes: None, levels, is_strict }))
    }

    /// An intersection such as `alike(p) & alike(q)`.
    fn pooled(&self, program: &Program) -> Result<SetArrows> {
        let space = self.frame.space();
        let (mut pending, mut all) = (vec![program], Vec::new());
        while let Some(part) = pending.pop() {
            match part.kind() {
                ProgramKind::Intersection(parts) => pending.extend(parts),
                ProgramKind::Relation(Relation::Alike(player)) => all.push(self.frame.classes(*player)?),
                ProgramKind::Relation(Relation::Anywhere) => {}
                _ => return Err(declined("`&` between programs that are neither single steps nor `alike`")),
            }
        }
        let mut cells = vec![Diagram::FULL];
        for classes in &all {
            let both = cells.iter().flat_map(|cell| classes.cells.iter().map(|own| own.and(cell)));
            cells = both.filter(|cell| !cell.as_ref().is_ok_and(Diagram::is_empty)).collect::<Result<_>>()?;
        }
        let partition = Partition::new(space, all.iter().flat_map(|classes| classes.partition.features(space)))?;
        Ok(SetArrows::within(Some(Arc::new(Classes { partition, cells }))))
    }
}
