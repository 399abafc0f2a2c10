//! The library and the built-in names: as a page of the manual, and as answers to `:help`.

use std::sync::LazyLock;

use ludex_check::built_ins::BuiltIns;

use crate::meaning::{Meaning, opening_comment};
use crate::outline::{Home, Outline};
use crate::words;

const INTRODUCTION: &str = "\
# The library

<!-- Generated from the doc comments in stdlib/ and the entries of the built-in names, by
`INSTA_UPDATE=always cargo test --workspace --test suite reference`. -->

The built-in names and the modules `logic`, `knowledge` and `strategy` are always there. A file loads another module
with `import nim`, and a command takes it as `std:nim`. The names inside a game can be used after `use`. A name of your
own hides the library's, which stays available as `std.name`. In the REPL, `:help NAME` shows any entry of this page.
";

pub(crate) fn modules<'a>() -> impl Iterator<Item = &'a Outline> {
    static ALL: LazyLock<Vec<Outline>> = LazyLock::new(|| {
        let outline = |name: &str| Some(Outline::new(Home::Module(name.into()), ludex_stdlib::source(name)?.into()));
        ludex_stdlib::names().filter_map(outline).collect()
    });
    ALL.iter()
}

pub(crate) fn always_loaded<'a>() -> impl Iterator<Item = Meaning<'a>> {
    let loaded = modules().filter(|module| ludex_check::ALWAYS_LOADED.contains(&Meaning::Source(module).name()));
    loaded.flat_map(|module| module.top_level().map(move |symbol| Meaning::Declared(module, symbol)))
}

/// Every declaration of the library, those inside games too.
pub fn declarations<'a>() -> impl Iterator<Item = Meaning<'a>> {
    modules().flat_map(|module| {
        module.symbols.iter().filter(|symbol| symbol.is_declaration()).map(move |it| Meaning::Declared(module, it))
    })
}

/// All that the reference knows. What is inside games comes last.
pub fn entries<'a>(built_ins: &'static BuiltIns) -> impl Iterator<Item = Meaning<'a>> {
    let (inner, outer): (Vec<_>, Vec<_>) = declarations().partition(|it| is_member(*it));
    let words = words::KEYWORDS.iter().map(Meaning::Keyword).chain(built_ins.fields().map(Meaning::Result));
    built_ins
        .entries()
        .map(Meaning::BuiltIn)
        .chain(words)
        .chain(outer)
        .chain(modules().map(Meaning::Source))
        .chain(inner)
}

fn is_member(meaning: Meaning) -> bool {
    matches!(meaning, Meaning::Declared(_, symbol) if symbol.owner.is_some())
}

/// The entries of a name. The members of games count only if nothing else has it.
pub fn look_up<'a>(built_ins: &'static BuiltIns, name: &str) -> Vec<Meaning<'a>> {
    let mut found: Vec<_> = match (name.strip_prefix("std:"), name.strip_prefix("std.").unwrap_or(name)) {
        (Some(module), _) => modules().map(Meaning::Source).filter(|it| it.name() == module).collect(),
        (None, name) => entries(built_ins).filter(|entry| entry.name() == name).collect(),
    };
    let are_members = found.iter().all(|entry| is_member(*entry));
    found.retain(|entry| is_member(*entry) == are_members);
    found
}

/// An entry for a terminal. A game or module also lists what it declares.
pub fn describe(meaning: Meaning) -> Vec<String> {
    let mut lines = vec![format!("{}  ({})", meaning.head(), meaning.standing())];
    let doc = if let Meaning::Source(outline) = meaning { opening_comment(outline) } else { meaning.doc() };
    lines.extend(doc.iter().flat_map(|doc| doc.lines()).map(|line| format!("  {line}")));
    for part in parts(meaning) {
        lines.push(format!("  {}", part.head()));
        lines.extend(part.doc().iter().flat_map(|doc| doc.lines()).map(|line| format!("    {line}")));
    }
    lines
}

fn parts(whole: Meaning) -> Vec<Meaning> {
    let (outline, mut symbols): (_, Vec<_>) = match whole {
        Meaning::Source(outline) => (outline, outline.top_level().collect()),
        Meaning::Declared(outline, game) => (outline, outline.members(game).collect()),
        _ => return Vec::new(),
    };
    symbols.retain(|symbol| symbol.extent.start < symbol.place.start && symbol.sort != crate::Sort::Parameter);
    symbols.dedup_by_key(|symbol| symbol.extent.start);
    symbols.into_iter().map(|symbol| Meaning::Declared(outline, symbol)).collect()
}

/// The manual's page, in Markdown.
pub fn page(built_ins: &'static BuiltIns) -> String {
    let mut sections = vec![INTRODUCTION.to_owned(), "## Built in\n".to_owned()];
    let mut topics = Vec::new();
    built_ins.entries().for_each(|it| topics.extend((!topics.contains(&it.topic)).then_some(it.topic)));
    for topic in topics {
        let entries = built_ins.entries().filter(|it| it.topic == topic);
        sections.extend([format!("### {topic}\n"), table(entries.map(Meaning::BuiltIn))]);
    }
    sections.extend(["### Fields of results\n".to_owned(), table(built_ins.fields().map(Meaning::Result))]);
    let is_game = |meaning: &Meaning| meaning.sort().is_some_and(crate::Sort::is_game);
    let (games, tools): (Vec<_>, Vec<_>) = modules().partition(|it| parts(Meaning::Source(it)).iter().any(is_game));
    for (title, modules) in [("Modules of definitions", tools), ("Modules of games and models", games)] {
        let link = |module: &&Outline| format!("[`{0}`](#{0})", Meaning::Source(module).name());
        sections.push(format!("## {title}\n\n{}\n", modules.iter().map(link).collect::<Vec<_>>().join(",\n")));
        for module in modules {
            sections.push(format!("### {}\n", Meaning::Source(module).name()));
            sections.extend(opening_comment(module).map(|comment| comment + "\n"));
            let (games, others): (Vec<_>, Vec<_>) = parts(Meaning::Source(module)).into_iter().partition(is_game);
            for game in games {
                sections.push(format!("**`{}`**\n\n{}\n", game.head(), game.doc().unwrap_or_default()));
                sections.push(table(parts(game).into_iter()));
            }
            sections.extend((!others.is_empty()).then(|| table(others.into_iter())));
        }
    }
    sections.join("\n")
}

fn table<'a>(entries: impl Iterator<Item = Meaning<'a>>) -> String {
    let cell = |text: String| text.replace('\n', " ").replace('|', "\\|");
    let rows = entries.map(|it| format!("| `{}` | {} |\n", cell(it.head()), cell(it.doc().unwrap_or_default())));
    rows.fold("| Name | Meaning |\n|---|---|\n".to_owned(), |table, row| table + &row)
}
