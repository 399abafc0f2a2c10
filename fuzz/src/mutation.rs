//! Changes source by whole tokens, so that most inputs get past the parser and reach the compiler.

use std::ops::Range;
use std::sync::LazyLock;

use ludex_diagnostic::FileId;
use ludex_game::Random;
use ludex_grammar::token::{Kind, Literal, Token};

const ATTEMPTS: usize = 30;

/// Words that can stand for each other.
const INTERCHANGEABLE: &[&str] = &[
    "0 1 2 3 5 63 64 65 255 256 65536 4294967296 9223372036854775807 (-1) (-9223372036854775807) (1/3) 0.5",
    "+ - * / div % .. ..=",
    "== != < <= > >= in",
    "and or -> <->",
    "= += -=",
    "; | &",
    "forall exists",
    "mu nu ifp",
    "true false none [] mover stuck end _",
    "len sum min max first abs xor distinct index next other values positions",
    "bool int rational player",
    "secret silent chance",
    "game model",
    "any skip fail best anywhere",
];

/// Forms to put around an operand, which goes in place of each `$`.
const WRAPPERS: &[&str] = &[
    "[$]",
    "[$, $]",
    "($, $)",
    "(-$)",
    "(not $)",
    "($)?",
    "$[0]",
    "$[0..1]",
    "(0..$)",
    "($ + $)",
    "($ * $)",
    "len($)",
    "first([$])",
    "[$ for z in 0..2]",
    "[z for z in $]",
    "(let z = $: z)",
    "(if stuck then $ else none)",
    "reach([$], z => [z])",
    "(<any> $)",
    "([!$] $)",
    "($)*",
    "(~$)",
    "dual($)",
    "(set of $)",
    "(list[2] of $)",
    "(array[2] of $)",
];

static LIBRARY: LazyLock<Vec<Tokenised<'static>>> =
    LazyLock::new(|| ludex_stdlib::names().filter_map(ludex_stdlib::source).map(Tokenised::new).collect());

/// Mutates the first `length` bytes, and gives their new length. Now and then it gives `None`, which leaves them to
/// libFuzzer's own mutator.
pub fn mutate(bytes: &mut [u8], length: usize, most: usize, seed: u32) -> Option<usize> {
    let random = &mut Random::stream(seed.into(), 0);
    let text = Tokenised::new(str::from_utf8(&bytes[..length]).ok()?);
    if text.tokens.is_empty() || random.below(20) == 0 {
        return None;
    }
    let suits = |changed: &String| {
        changed.len() <= most && changed != text.text && ludex_grammar::parse_file(FileId(0), changed).is_ok()
    };
    let changed = (0..ATTEMPTS).filter_map(|_| text.changed(random)).find(suits)?;
    bytes[..changed.len()].copy_from_slice(changed.as_bytes());
    Some(changed.len())
}

struct Tokenised<'a> {
    text: &'a str,
    tokens: Vec<Token>,
}

impl<'a> Tokenised<'a> {
    fn new(text: &'a str) -> Tokenised<'a> {
        let tokens = ludex_grammar::tokens(FileId(0), text).into_iter().filter(|token| !token.kind.is_comment());
        Tokenised { text, tokens: tokens.collect() }
    }

    fn changed(&self, random: &mut Random) -> Option<String> {
        let donor = if random.below(4) == 0 { random.pick(&LIBRARY) } else { self };
        let (range, new) = match random.below(8) {
            0 | 1 => self.swap_token(random)?,
            2 | 3 => (self.operand(random)?, donor.text[donor.operand(random)?].to_owned()),
            4 => {
                let range = self.operand(random)?;
                (range.clone(), random.pick(WRAPPERS).replace('$', &self.text[range]))
            }
            5 => (self.token_run(random), donor.text[donor.token_run(random)].to_owned()),
            6 => (if random.below(2) == 0 { self.line(random) } else { self.token_run(random) }, String::new()),
            _ => {
                let start = self.line(random).start;
                (start..start, donor.text[donor.line(random)].to_owned())
            }
        };
        Some([&self.text[..range.start], &new, &self.text[range.end..]].concat())
    }

    /// A token, and another that can stand for it.
    fn swap_token(&self, random: &mut Random) -> Option<(Range<usize>, String)> {
        let token = random.pick(&self.tokens);
        let word = if token.kind == Kind::Literal(Literal::Number) { "0" } else { &self.text[token.span.bytes()] };
        let class = INTERCHANGEABLE.iter().find(|class| class.split(' ').any(|member| member == word))?;
        Some((token.span.bytes(), random.pick(&class.split(' ').collect::<Vec<_>>()).to_string()))
    }

    /// A name, literal or bracket, with the brackets that follow it.
    fn operand(&self, random: &mut Random) -> Option<Range<usize>> {
        let starts = |token: &Token| matches!(token.kind, Kind::Name | Kind::Literal(_) | Kind::Open(_));
        let skipped = &self.tokens[random.below(self.tokens.len())..];
        let mut depth = 0;
        let rest = &skipped[skipped.iter().position(starts)?..];
        let [last, _] = rest.array_windows().find(|[token, next]| {
            depth += i32::from(matches!(token.kind, Kind::Open(_))) - i32::from(matches!(token.kind, Kind::Close(_)));
            depth == 0 && !(matches!(next.kind, Kind::Open(_)) && next.span.start == token.span.end)
        })?;
        Some(rest[0].span.to(last.span).bytes())
    }

    /// A few tokens in a row.
    fn token_run(&self, random: &mut Random) -> Range<usize> {
        let first = random.below(self.tokens.len());
        let last = (first + random.below(12)).min(self.tokens.len() - 1);
        self.tokens[first].span.to(self.tokens[last].span).bytes()
    }

    fn line(&self, random: &mut Random) -> Range<usize> {
        let at = random.pick(&self.tokens).span.bytes().start;
        let end = self.text[at..].find('\n').map_or(self.text.len(), |length| at + length + 1);
        self.text[..at].rfind('\n').map_or(0, |before| before + 1)..end
    }
}
