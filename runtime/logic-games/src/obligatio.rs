//! The medieval exercise in consistency: `teacher` offers formulas, and `student` accepts each or its negation.

use std::hash::Hash;

use ludex_game::constructed::Caption;
use ludex_game::formula::{Sentence, SentenceId, Sentences, Vertex};
use ludex_game::{Limits, Player, Result};

use crate::arena::{LogicArena, LogicGame, Objective, Situation};
use crate::tableau::write_model;

const STUDENT: Player = 0;
const TEACHER: Player = 1;

pub struct Obligatio {
    pub sentences: Sentences,
    pub formulas: Vec<SentenceId>,
    pub rounds: u64,
    pub limits: Limits,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Examination {
    /// The formulas offered so far, sorted, and whether each was accepted.
    answers: Vec<(SentenceId, bool)>,
    offer: Option<SentenceId>,
}

pub enum Utterance {
    Offer(SentenceId),
    Answer(SentenceId, bool),
}

impl Obligatio {
    /// Works out the truth of each sentence as far as that of the letters decides it.
    fn propagate(&self, truths: &mut [Option<bool>]) {
        let either = |deciding: bool, parts: &mut dyn Iterator<Item = Option<bool>>| {
            let mut is_open = false;
            let is_decided = parts.inspect(|part| is_open |= part.is_none()).any(|part| part == Some(deciding));
            (is_decided || !is_open).then_some(is_decided == deciding)
        };
        for (place, sentence) in self.sentences.all().iter().enumerate() {
            let negation = |part: &SentenceId| truths[*part].map(|truth| !truth);
            truths[place] = match sentence {
                Sentence::Letter(_) => truths[place],
                Sentence::Not(part) => negation(part),
                Sentence::And(parts) => either(false, &mut parts.iter().map(|part| truths[*part])),
                Sentence::Or(parts) => either(true, &mut parts.iter().map(|part| truths[*part])),
                Sentence::Implies(premise, conclusion) => {
                    either(true, &mut [negation(premise), truths[*conclusion]].into_iter())
                }
            };
        }
    }

    /// A letter without a value inside a sentence that has none.
    fn open_letter(&self, mut sentence: SentenceId, truths: &[Option<bool>]) -> SentenceId {
        loop {
            let parts = match &self.sentences.all()[sentence] {
                Sentence::Letter(_) => return sentence,
                Sentence::Not(part) => std::slice::from_ref(part),
                Sentence::And(parts) | Sentence::Or(parts) => parts,
                Sentence::Implies(premise, conclusion) => &[*premise, *conclusion],
            };
            sentence = *parts.iter().find(|part| truths[**part].is_none()).expect("its parts would decide it");
        }
    }

    /// Values that bear out all the answers, found by backtracking.
    fn model(&self, answers: &[(SentenceId, bool)]) -> Result<Option<Vec<Option<bool>>>> {
        let mut pending = vec![vec![None; self.sentences.all().len()]];
        while let Some(mut truths) = pending.pop() {
            self.limits.check()?;
            self.propagate(&mut truths);
            if answers.iter().any(|(sentence, accepted)| truths[*sentence] == Some(!accepted)) {
                continue;
            }
            let Some((open, _)) = answers.iter().find(|(sentence, _)| truths[*sentence].is_none()) else {
                return Ok(Some(truths));
            };
            let letter = self.open_letter(*open, &truths);
            for truth in [false, true] {
                truths[letter] = Some(truth);
                pending.push(truths.clone());
            }
        }
        Ok(None)
    }
}

impl LogicGame for Obligatio {
    type Position = Examination;
    type Choice = Utterance;

    fn objective(&self) -> Objective {
        Objective::Reachability(TEACHER)
    }

    /// A student who is consistent so far has a model, and can go on answering by it.
    fn is_hopeless(&self) -> bool {
        true
    }

    fn start(&self) -> Result<Examination> {
        Ok(Examination::default())
    }

    fn situation(&self, position: &Examination) -> Result<Situation<Utterance, Examination>> {
        let Examination { answers, offer } = position;
        if let Some(offer) = *offer {
            let answer = |accepted| {
                let mut answers = answers.clone();
                answers.insert(answers.partition_point(|(earlier, _)| *earlier < offer), (offer, accepted));
                (Utterance::Answer(offer, accepted), Examination { answers, offer: None })
            };
            return Ok(Situation { mover: STUDENT, options: vec![answer(true), answer(false)] });
        }
        if self.model(answers)?.is_none() {
            return Ok(Situation::lost_by(STUDENT));
        }
        let is_new = |formula: &&SentenceId| answers.iter().all(|(earlier, _)| earlier != *formula);
        let offers = self.formulas.iter().filter(|_| (answers.len() as u64) < self.rounds).filter(is_new);
        let offer =
            |it: &SentenceId| (Utterance::Offer(*it), Examination { answers: answers.clone(), offer: Some(*it) });
        Ok(Situation { mover: TEACHER, options: offers.map(offer).collect() })
    }

    fn write(&self, _position: &Examination, utterance: &Utterance) -> Result<String> {
        let (verb, sentence) = match *utterance {
            Utterance::Offer(sentence) => ("offer", sentence),
            Utterance::Answer(sentence, accepted) => (if accepted { "accept" } else { "deny" }, sentence),
        };
        Ok(format!("{verb} {}", self.sentences.write(sentence)))
    }

    fn caption(&self, position: &Examination) -> Result<Caption> {
        let side = |heading: &str, accepted: bool| {
            let answers = position.answers.iter().filter(|answer| answer.1 == accepted);
            let answers: Vec<_> = answers.map(|(sentence, _)| self.sentences.write(*sentence)).collect();
            (heading.to_string(), format!("[{}]", answers.join(", ")))
        };
        let offer = position.offer.map(|offer| ("offered".to_string(), self.sentences.write(offer)));
        Ok(Caption {
            focus: None,
            lines: [side("accepted", true), side("denied", false)].into_iter().chain(offer).collect(),
        })
    }

    fn witness(arena: &LogicArena<Obligatio>, from: Vertex) -> Result<Option<String>> {
        let model = arena.rules.model(&arena.node(from)?.position.answers)?;
        Ok(model.map(|truths| write_model(&arena.rules.sentences, |letter| truths[letter] == Some(true))))
    }
}
