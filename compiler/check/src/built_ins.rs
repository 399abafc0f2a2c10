//! Describes the built-in names, for the reference and for editors.

use crate::signatures::{self, Builtin, Gives, Parameter, Signature, Takes};

pub struct BuiltIn {
    pub name: &'static str,
    /// How it is written, such as `solve(ties = pessimistic)`.
    pub usage: String,
    pub doc: &'static str,
    /// The heading under which the reference lists it.
    pub topic: &'static str,
    pub is_type: bool,
}

pub fn built_ins() -> impl Iterator<Item = BuiltIn> {
    signatures::all().map(|signature| BuiltIn {
        name: signature.name,
        usage: usage(signature),
        doc: signature.doc,
        topic: topic(&signature.builtin),
        is_type: matches!(signature.builtin, Builtin::Type(_) | Builtin::Word(_)),
    })
}

fn usage(signature: &Signature) -> String {
    match signature.builtin {
        Builtin::Word(example) => example.to_owned(),
        Builtin::Again => format!("{}()", signature.name),
        _ if signature.parameters.is_empty() => signature.name.to_owned(),
        _ => format!("{}({})", signature.name, signature.parameters.iter().map(written).collect::<Vec<_>>().join(", ")),
    }
}

fn written(Parameter { name, takes, default }: &Parameter) -> String {
    match (takes, default) {
        (Takes::Strategies, _) => "s, t, ...".to_owned(),
        (_, None) => (*name).to_owned(),
        (Takes::Ties, Some(rule)) => {
            let word = signatures::all().find(|it| matches!(it.builtin, Builtin::Ties(own) if own == *rule));
            format!("{name} = {}", word.map_or("first", |word| word.name))
        }
        (Takes::Truth | Takes::Formula | Takes::Sample, Some(truth)) => format!("{name} = {}", *truth != 0),
        (_, Some(number)) => format!("{name} = {number}"),
    }
}

fn topic(builtin: &Builtin) -> &'static str {
    match builtin {
        Builtin::Type(_) | Builtin::Word(_) => "Types",
        Builtin::Query(_, Gives::Truth) => "Formulas",
        Builtin::Query(_, Gives::Program) => "Programs and updates",
        Builtin::Query(..) | Builtin::Ties(_) => "Analyses",
        Builtin::Make(_) => "Games from games",
        _ => "Functions",
    }
}
