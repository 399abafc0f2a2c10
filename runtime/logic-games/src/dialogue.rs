//! Lorenzen's dialogues, in which `proponent` defends a thesis and `opponent` must always answer the latest move.
//!
//! Proponent may attack a concession again and again, so a position keeps only which sentences are conceded. Under the
//! intuitionistic rule every defence brings a new attack or ends the play, so only the latest attack is ever open.

use std::hash::Hash;

use fixedbitset::FixedBitSet;
use ludex_game::constructed::{Caption, Referee};
use ludex_game::formula::{Sentence, SentenceId, Sentences, Vertex};
use ludex_game::{Player, Result};

use crate::arena::{LogicArena, LogicGame, Objective, Situation};
use crate::name_part;
use crate::reachability::Traversal;
use crate::transcript::transcribe;

const PROPONENT: Player = 0;
const OPPONENT: Player = 1;

pub struct Dialogue {
    pub sentences: Sentences,
    pub premises: Vec<SentenceId>,
    pub thesis: SentenceId,
    pub classical: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Speech {
    Assert(SentenceId),
    /// With the conjunct that is asked for, or else 0.
    Attack(SentenceId, usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Debate {
    conceded: FixedBitSet,
    /// What proponent may assert in answer to an attack.
    defences: FixedBitSet,
    /// The move that opponent must now answer.
    latest: Option<Speech>,
}

impl Dialogue {
    fn attacks(&self, target: SentenceId) -> impl Iterator<Item = Speech> + use<> {
        let count = match &self.sentences.all()[target] {
            Sentence::Letter(_) => 0,
            Sentence::And(parts) => parts.len(),
            _ => 1,
        };
        (0..count).map(move |side| Speech::Attack(target, side))
    }

    fn asserted(&self, speech: Speech) -> Option<SentenceId> {
        match speech {
            Speech::Assert(sentence) => Some(sentence),
            Speech::Attack(target, _) => match self.sentences.all()[target] {
                Sentence::Not(premise) | Sentence::Implies(premise, _) => Some(premise),
                _ => None,
            },
        }
    }

    fn defences(&self, speech: Speech) -> &[SentenceId] {
        let Speech::Attack(target, side) = speech else { return &[] };
        match &self.sentences.all()[target] {
            Sentence::And(parts) => &parts[side..=side],
            Sentence::Or(parts) => parts,
            Sentence::Implies(_, conclusion) => std::slice::from_ref(conclusion),
            Sentence::Letter(_) | Sentence::Not(_) => &[],
        }
    }

    fn proponent(&self, debate: &Debate) -> Vec<(Speech, Debate)> {
        let attacks = debate.conceded.ones().flat_map(|target| self.attacks(target));
        let is_unconceded_letter = |sentence: SentenceId| {
            matches!(self.sentences.all()[sentence], Sentence::Letter(_)) && !debate.conceded.contains(sentence)
        };
        (debate.defences.ones().map(Speech::Assert).chain(attacks))
            .filter(|speech| !self.asserted(*speech).is_some_and(is_unconceded_letter))
            .map(|speech| (speech, Debate { latest: Some(speech), ..debate.clone() }))
            .collect()
    }

    fn opponent(&self, debate: &Debate, latest: Speech) -> Vec<(Speech, Debate)> {
        let attacks = self.asserted(latest).into_iter().flat_map(|target| self.attacks(target));
        let after = |speech: Speech| {
            let mut next = Debate { latest: None, ..debate.clone() };
            next.conceded.extend(self.asserted(speech));
            if !self.classical && matches!(speech, Speech::Attack(..)) {
                next.defences.clear();
            }
            next.defences.extend(self.defences(speech).iter().copied());
            (speech, next)
        };
        self.defences(latest).iter().copied().map(Speech::Assert).chain(attacks).map(after).collect()
    }

    /// The verb and the rest of the phrase.
    fn words(&self, speech: Speech) -> (&'static str, String) {
        let write = |sentence| self.sentences.write(sentence);
        match (speech, self.asserted(speech)) {
            (Speech::Assert(sentence), _) => ("assert", write(sentence)),
            (Speech::Attack(target, _), Some(premise)) => {
                ("attack", format!("{} by asserting {}", write(target), write(premise)))
            }
            (Speech::Attack(target, side), None) => match &self.sentences.all()[target] {
                Sentence::And(parts) => {
                    ("ask", format!("for {} of {}", name_part("conjunct", side, parts.len()), write(target)))
                }
                _ => ("ask", format!("for a disjunct of {}", write(target))),
            },
        }
    }

    fn list(&self, sentences: &FixedBitSet) -> String {
        sentences.ones().map(|sentence| self.sentences.write(sentence)).collect::<Vec<_>>().join(", ")
    }
}

impl LogicGame for Dialogue {
    type Position = Debate;
    type Choice = Speech;

    fn objective(&self) -> Objective {
        Objective::Reachability(PROPONENT)
    }

    fn start(&self) -> Result<Debate> {
        let empty = FixedBitSet::with_capacity(self.sentences.all().len());
        let mut debate = Debate { conceded: empty.clone(), defences: empty, latest: None };
        debate.conceded.extend(self.premises.iter().copied());
        debate.defences.insert(self.thesis);
        Ok(debate)
    }

    fn situation(&self, debate: &Debate) -> Result<Situation<Speech, Debate>> {
        Ok(match debate.latest {
            None => Situation { mover: PROPONENT, options: self.proponent(debate) },
            Some(latest) => Situation { mover: OPPONENT, options: self.opponent(debate, latest) },
        })
    }

    fn write(&self, _debate: &Debate, speech: &Speech) -> Result<String> {
        let (verb, rest) = self.words(*speech);
        Ok(format!("{verb} {rest}"))
    }

    fn caption(&self, debate: &Debate) -> Result<Caption> {
        let line = |heading: &str, sentences| (heading.to_string(), format!("[{}]", self.list(sentences)));
        Ok(Caption { focus: None, lines: vec![line("conceded", &debate.conceded), line("defences", &debate.defences)] })
    }

    fn witness(arena: &LogicArena<Dialogue>, from: Vertex) -> Result<Option<String>> {
        if arena.winner(&[from.into()])? != PROPONENT {
            return Ok(None);
        }
        let conceded = arena.rules.list(&arena.node(from)?.position.conceded);
        let mut heading = vec!["a winning dialogue:".to_string()];
        heading.extend((!conceded.is_empty()).then(|| format!("opponent concedes {conceded}")));
        let dialogue = transcribe(arena, (PROPONENT, Traversal::BreadthFirst), from, heading, |node, speech| {
            let speaker = ["proponent", "opponent"][node.mover];
            vec![match speech.map(|speech| arena.rules.words(*speech)) {
                Some((verb, rest)) => format!("{speaker} {verb}s {rest}"),
                None => format!("{speaker} cannot answer"),
            }]
        });
        dialogue.map(Some)
    }
}
