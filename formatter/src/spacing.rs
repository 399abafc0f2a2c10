//! Decides which neighbours on a line have a space between them.

use ludex_grammar::ast::Operator;
use ludex_grammar::token::{Bracket, Keyword, Kind, Literal};

use crate::words::{Word, WordRole};

pub(crate) fn decide(words: &mut [Word]) {
    for index in 1..words.len() {
        let follows_operand = words[index - 1].ends_operand();
        match words[index].kind {
            Kind::Question if follows_operand => words[index].role = WordRole::Postfix,
            Kind::Question | Kind::Operator(Operator::Subtract) if !follows_operand => {
                words[index].role = WordRole::Prefix
            }
            _ => {}
        }
        let is_in_fraction = is_fraction_bar(words, index) || is_fraction_bar(words, index - 1);
        words[index].is_spaced = !is_in_fraction && !cling(&words[index - 1], &words[index]);
    }
}

fn cling(left: &Word, right: &Word) -> bool {
    use Bracket::{Curly, Round, Square};
    if matches!(left.role, WordRole::OpensModality | WordRole::Prefix)
        || matches!(right.role, WordRole::ClosesModality | WordRole::Postfix)
    {
        return true;
    }
    match (left.kind, right.kind) {
        (Kind::Open(Round | Square) | Kind::Dot | Kind::Range { .. } | Kind::Bang | Kind::Tilde | Kind::At, _)
        | (_, Kind::Close(Round | Square) | Kind::Dot | Kind::Range { .. })
        | (_, Kind::Comma | Kind::Colon | Kind::Semicolon)
        | (Kind::Open(Curly), Kind::Close(Curly))
        | (Kind::Keyword(Keyword::Win | Keyword::Rule(_)), Kind::Open(Round)) => true,
        (_, Kind::Open(Round | Square)) => left.ends_operand(),
        _ => false,
    }
}

/// `1/3` reads as one number, which it is not in `x / 1 / 3`.
fn is_fraction_bar(words: &[Word], index: usize) -> bool {
    let kind = |step: isize| Some(words.get(index.checked_add_signed(step)?)?.kind);
    let is_number = |step| kind(step) == Some(Kind::Literal(Literal::Number));
    let divides =
        |step| matches!(kind(step), Some(Kind::Operator(Operator::Divide | Operator::Quotient | Operator::Remainder)));
    kind(0) == Some(Kind::Operator(Operator::Divide)) && is_number(-1) && is_number(1) && !divides(-2) && !divides(2)
}
