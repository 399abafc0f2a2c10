//! Stands in for the store of nodes in a build without it. No node can be made, so no operation is ever called.

use std::sync::Arc;

use ludex_game::Result;

use crate::{Diagram, Meter, Table, declined};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Node {}

pub struct Replacements;

pub fn levels(_count: u32, _meter: &Arc<Meter>) -> Result<Vec<Diagram>> {
    Err(declined("anything in this build of Ludex, which lacks the feature `symbolic`"))
}

impl Replacements {
    pub fn new(_pairs: Vec<(u32, Diagram)>) -> Replacements {
        Replacements
    }
}

impl Node {
    pub fn not(&self) -> Diagram {
        match *self {}
    }

    pub fn and(&self, _other: &Node) -> Result<Diagram> {
        match *self {}
    }

    pub fn choose(&self, _then: &Diagram, _otherwise: &Diagram) -> Result<Diagram> {
        match *self {}
    }

    pub fn and_exists(&self, _other: &Diagram, _variables: &Node) -> Result<Diagram> {
        match *self {}
    }

    pub fn follow(&self, _set: &Diagram, _pairs: &Diagram, _backward: bool) -> Result<Diagram> {
        match *self {}
    }

    pub fn substitute(&self, _replacements: &Replacements) -> Result<Diagram> {
        match *self {}
    }

    pub fn level(&self) -> u32 {
        match *self {}
    }

    pub fn evaluate(&self, _value: &dyn Fn(u32) -> bool) -> bool {
        match *self {}
    }

    pub fn table(&self) -> Result<Table> {
        match *self {}
    }
}
