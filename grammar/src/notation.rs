//! Says how Ludex spells the operators of logic textbooks that look like names, such as `K_a` and `AG`.

/// Operators that take an agent or a group as a subscript.
const SUBSCRIPTED: &[(char, &str)] = &[
    ('K', "knowledge is written `knows(a, f)`"),
    ('B', "belief is written `believes(a, f)`"),
    ('C', "common knowledge is written `common([a, b], f)`"),
    ('D', "distributed knowledge is written `distributed([a, b], f)`"),
    ('E', "that everybody knows is written `forall p in [a, b]: knows(p, f)`"),
];

pub(crate) const BOX: &str = "a box is written with its program: `[any] f`";
pub(crate) const DIAMOND: &str = "a diamond is written with its program: `<any> f`";

/// What to write instead of this name, if it is a textbook's operator.
pub fn advice(name: &str) -> Option<&'static str> {
    Some(match name {
        "AX" => "that `f` holds after every step is written `[any] f`",
        "EX" => "that `f` holds after some step is written `<any> f`",
        "AG" => "that `f` always holds is written `[any*] f`",
        "EF" => "that `f` can be reached is written `<any*> f`",
        "AF" => "that every play reaches `f` is written `can_reach([], f)`",
        "EG" => "that some play keeps `f` is written `nu X: f and (end or <any> X)`",
        "Box" => BOX,
        "Diamond" => DIAMOND,
        _ if name.starts_with(['μ', 'µ']) => "a least fixed point is written `mu X: f`",
        _ if name.starts_with('ν') => "a greatest fixed point is written `nu X: f`",
        _ => return subscripted(name),
    })
}

fn subscripted(name: &str) -> Option<&'static str> {
    let (subscript, letter, advice) =
        SUBSCRIPTED.iter().find_map(|(letter, advice)| Some((name.strip_prefix(*letter)?, *letter, *advice)))?;
    let is_subscript = subscript.starts_with(['_', 'ᵢ', 'ⱼ']) || subscript.starts_with(|it| ('ₐ'..='ₜ').contains(&it));
    // The other letters often name players and games, so only `K` is taken for an operator in `K` or `Ka`.
    (is_subscript || letter == 'K' && subscript.len() <= 1).then_some(advice)
}
