//! What well-formed text means: precedence, line ends, keywords and literals.

use ludex_diagnostic::FileId;
use ludex_grammar::ast::{DefinitionKind, Expr, ExprKind, ItemKind, MemberKind};
use ludex_grammar::{Completeness, completeness, parse_expression, parse_file, parse_input, parse_program};
use pretty_assertions::assert_eq;

/// Writes an expression with every grouping explicit.
fn shape(expr: &Expr) -> String {
    let head = match &expr.kind {
        ExprKind::Name(name) => return name.to_string(),
        ExprKind::Integer(value) => return value.to_string(),
        ExprKind::Decimal(value) => return value.to_string(),
        ExprKind::String(text) => return format!("{text:?}"),
        ExprKind::Compare(_, comparison, _) => format!("{comparison:?}"),
        ExprKind::Arithmetic(_, operations) => operations.iter().map(|each| format!("{:?}", each.operator)).collect(),
        other => format!("{other:?}").chars().take_while(|character| character.is_alphabetic()).collect(),
    };
    let mut parts = vec![head];
    expr.for_each_child(&mut |child| parts.push(shape(child)));
    format!("({})", parts.join(" "))
}

#[test]
fn expressions_group_by_precedence() {
    for (text, expected) in [
        ("a <-> b -> c -> d or e and not f", "(Iff a (Implies b c (Or d (And e (Not f)))))"),
        ("(a -> b) -> c", "(Implies (Implies a b) c)"),
        ("not a == b", "(Not (Equal a b))"),
        ("x not in 0..n + 1", "(NotIn x (Range 0 (Add n 1)))"),
        ("a - b + c * -d div e", "(SubtractAdd a b (MultiplyQuotient c (Negate d) e))"),
        ("a - (b - c)", "(Subtract a (Subtract b c))"),
        ("x<-1", "(Less x (Negate 1))"),
        ("a and forall x in D: b or c", "(And a (Quantified D (Or b c)))"),
        ("1 + if a then 2 else if b then 3 else 4 * 5", "(Add 1 (If a 2 b 3 (Multiply 4 5)))"),
        ("[a] p and <b*> q", "(And (Box a p) (Diamond (Star b) q))"),
        ("[a] == [b]", "(Equal (List a) (List b))"),
        ("[a] not in s", "(NotIn (List a) s)"),
        ("[a] not s", "(Box a (Not s))"),
        ("sum(x for x in [1] if c)", "(Call sum (Comprehension x (List 1) c))"),
        ("array[7, 6] of set of T?", "(Of (Index array 7 6) (Of set (Optional T)))"),
        ("reach(s, (x, y) => [x])", "(Call reach s (Function (List x)))"),
        ("0.25 + 1_000", "(Add 1/4 1000)"),
        ("1..2", "(Range 1 2)"),
        ("-9223372036854775808", "-9223372036854775808"),
        ("`if` +\u{a0}`Raise ``2```", "(Add if Raise `2`)"),
        (r#""a\n\"b\"""#, r#""a\n\"b\"""#),
    ] {
        assert_eq!(shape(&parse_expression(FileId(0), text).unwrap()), expected, "{text}");
    }
}

#[test]
fn programs_group_by_precedence() {
    for (text, expected) in [
        ("a & b; c | d", "(Choice (Sequence (Intersection a b) c) d)"),
        ("~a*; ?not p; !q", "(Sequence (Converse (Star a)) (Test (Not p)) (Announce q))"),
        ("a; while p do b; c", "(Sequence a (While p (Sequence b c)))"),
        ("if p then a; b else c | d", "(If p (Sequence a b) (Choice c d))"),
        ("choose x in D: p.take(x, _)", "(Choose D (Call (Field p) x (Wildcard)))"),
    ] {
        assert_eq!(shape(&parse_program(FileId(0), text).unwrap()), expected, "{text}");
    }
}

#[test]
fn line_ends_count_only_where_they_should() {
    for (text, items) in [
        ("print 1 +\n 2\nprint (3\n- 4)", 2),
        ("def f = a\n  // why\n  and b\n\n\ndef g =\n c", 2),
        ("play a*\nplay b\n | c", 2),
        ("\u{feff}print 1\rprint 2\r\nprint none\nprint 3", 4),
        ("game G\n{\n chance move m\n when c\n weight 2\n { weight = 1;\n weight = 2 }\n}", 1),
        ("enum E {\n a,\n weight\n is\n}\nproc p {\n x = 1\n weight = 2\n}", 2),
        ("", 0),
    ] {
        assert_eq!(parse_file(FileId(0), text).map(|file| file.items.len()), Ok(items), "{text}");
    }
}

#[test]
fn keywords_are_names_elsewhere() {
    let text = "game game { players play, is\n var weight: type = end\n move to(to in tree) when weight weight weight {
        print = to; reveal [to] to to }\n tree is is is { weight weight weight -> end } }\nplay play; use";
    assert_eq!(parse_file(FileId(0), text).map(|file| file.items.len()), Ok(2));
    for bare in ["type == king", "record[0]", "model", "play + 1", "win(p)", "let x = 1: x", "[a] p"] {
        let file = parse_input(FileId(0), bare).unwrap();
        assert!(matches!(file.items[0].kind, ItemKind::Print(_)), "{bare}");
    }
}

#[test]
fn declarations_keep_their_documentation_and_their_place() {
    let text = "/// One.\n/// Two.\ngame G {\n  // Not this.\n  /// Three.\n  move m   // Nor this.\n  def d = 1 }";
    let file = parse_file(FileId(0), text).unwrap();
    let ItemKind::Game(game) = &file.items[0].kind else { panic!("not a game") };
    assert_eq!(file.items[0].doc.as_deref(), Some("One.\nTwo."));
    let members: Vec<_> = game.members.iter().map(|each| (each.doc.as_deref(), &text[each.span.bytes()])).collect();
    assert_eq!(members, [(Some("Three."), "move m"), (None, "def d = 1")]);
    let MemberKind::Definition(definition) = &game.members[1].kind else { panic!("not a definition") };
    assert!(matches!(&definition.kind, DefinitionKind::Def(body) if &text[body.span.bytes()] == "1"));
}

#[test]
fn input_is_unfinished_only_if_more_could_mend_it() {
    use Completeness::{Finished, InBrackets, Unfinished};
    for (text, expected) in [
        ("game G {\n players a", InBrackets),
        ("f(1,", InBrackets),
        ("1 +", Unfinished),
        ("if a then b", Unfinished),
        ("game G", Unfinished),
        ("1 + 2", Finished),
        ("1 2", Finished),
        ("f(1]", Finished),
        ("\"open", Finished),
        ("play", Finished),
        ("", Finished),
    ] {
        assert_eq!(completeness(text), expected, "{text}");
    }
}
