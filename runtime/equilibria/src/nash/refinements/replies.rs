//! The strategies of one player against which given moves of the other are best, as linear conditions.

use ludex_game::{Player, Rational};

use crate::linear::{Cone, Sparse};
use crate::sequence_form::SequenceForm;

pub struct BestReplyConditions {
    /// The equations of the opponent's realisation, whose sequences are the first variables.
    flows: Cone,
    /// For each sequence of the replier but the empty one, how far it falls short of the value of its decision.
    shortfalls: Vec<Sparse<Rational>>,
}

impl BestReplyConditions {
    pub fn new(form: &SequenceForm, replier: Player) -> BestReplyConditions {
        let (own, opponent) = (&form.players[replier], &form.players[1 - replier]);
        let mut flows = Cone::default();
        for decision in &opponent.decisions {
            let moves = decision.sequences.clone().map(|sequence| (sequence, Rational::ONE));
            flows.require(moves.chain([(decision.parent, Rational::NEG_ONE)]).collect(), true);
        }
        let mut shortfalls = vec![Sparse::new(); own.count];
        for (variable, payoffs) in form.payoff_columns(replier).into_iter().enumerate() {
            payoffs.into_iter().for_each(|(sequence, payoff)| shortfalls[sequence].push((variable, -payoff)));
        }
        // A decision's value may be negative, so it is the difference of two variables.
        for (decision, above) in own.decisions.iter().zip((opponent.count..).step_by(2)) {
            let value = |sign: Rational| [(above, sign.clone()), (above + 1, -sign)];
            decision.sequences.clone().for_each(|sequence| shortfalls[sequence].extend(value(Rational::ONE)));
            shortfalls[decision.parent].extend(value(Rational::NEG_ONE));
        }
        BestReplyConditions { flows, shortfalls }
    }

    /// The multiples of the realisations against which some best reply makes all the `played` sequences.
    pub fn cone(&self, played: &[bool]) -> Cone {
        let mut cone = self.flows.clone();
        self.shortfalls
            .iter()
            .zip(played)
            .skip(1)
            .for_each(|(shortfall, &played)| cone.require(shortfall.clone(), played));
        cone
    }
}
