//! What a word can stand for, and how to describe that.

use ludex_check::built_ins::BuiltIn;
use ludex_game::write_name;

use crate::outline::{Home, Outline, Sort, Symbol};
use crate::words::KeywordHelp;

#[derive(Clone, Copy)]
pub enum Meaning<'a> {
    Declared(&'a Outline, &'a Symbol),
    BuiltIn(&'static BuiltIn),
    Keyword(&'static KeywordHelp),
    /// A field of what `solve` or `nash` returns.
    Result(&'static BuiltIn),
    /// A module or file that can be imported.
    Source(&'a Outline),
}

impl<'a> Meaning<'a> {
    pub fn name(self) -> &'a str {
        match self {
            Meaning::Declared(_, symbol) => &symbol.name,
            Meaning::BuiltIn(built_in) | Meaning::Result(built_in) => built_in.name,
            Meaning::Keyword(word) => word.name,
            Meaning::Source(Outline { home: Home::Module(name), .. }) => name,
            Meaning::Source(Outline { home: Home::File(path), .. }) => {
                path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
            }
        }
    }

    /// The name as it must be typed.
    pub fn written(self) -> String {
        match self {
            Meaning::Declared(_, symbol) => write_name(&symbol.name).into_owned(),
            _ => self.name().to_owned(),
        }
    }

    pub fn sort(self) -> Option<Sort> {
        if let Meaning::Declared(_, symbol) = self { Some(symbol.sort) } else { None }
    }

    /// How it is declared or used, as one line of Ludex.
    pub fn head(self) -> String {
        match self {
            Meaning::Declared(outline, symbol) => outline.head(symbol),
            Meaning::BuiltIn(built_in) | Meaning::Result(built_in) => built_in.usage(),
            Meaning::Keyword(word) => word.usage.to_owned(),
            Meaning::Source(Outline { home: Home::Module(name), .. }) => format!("import {name}"),
            Meaning::Source(_) => format!("import \"{}\"", self.name()),
        }
    }

    /// What it is, such as "move of `Nim`, from `import nim`".
    pub fn standing(self) -> String {
        match self {
            Meaning::Declared(outline, symbol) => {
                let owner = symbol.owner.map(|owner| format!(" of `{}`", outline.symbols[owner].name));
                let module = match &outline.home {
                    Home::Module(name) => format!(", in the module `{name}`"),
                    Home::File(_) => String::new(),
                };
                format!("{}{}{module}", symbol.sort.word(), owner.unwrap_or_default())
            }
            Meaning::BuiltIn(_) => "built in".to_owned(),
            Meaning::Keyword(_) => "keyword".to_owned(),
            Meaning::Result(_) => "field of a result".to_owned(),
            Meaning::Source(Outline { home: Home::Module(_), .. }) => "library module".to_owned(),
            Meaning::Source(_) => "file".to_owned(),
        }
    }

    /// In Markdown. A source without an opening comment is described by its first declaration.
    pub fn doc(self) -> Option<String> {
        match self {
            Meaning::Declared(_, symbol) => symbol.doc.as_deref().map(str::to_owned),
            Meaning::BuiltIn(built_in) | Meaning::Result(built_in) => Some(built_in.doc.to_owned()),
            Meaning::Keyword(word) => Some(word.doc.to_owned()),
            Meaning::Source(outline) => {
                opening_comment(outline).or_else(|| Meaning::Declared(outline, outline.symbols.first()?).doc())
            }
        }
    }
}

pub(crate) fn opening_comment(outline: &Outline) -> Option<String> {
    let comments = outline.tokens.iter().take_while(|token| token.kind == ludex_grammar::token::Kind::Comment);
    let lines: Vec<_> = comments.map(|token| outline.written(token).trim_start_matches('/').trim()).collect();
    (!lines.is_empty()).then(|| lines.join("\n"))
}
