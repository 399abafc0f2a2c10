//! Checks that the formatted text says what the original did.

use std::fmt::{self, Write};
use std::hash::{DefaultHasher, Hasher};

use ludex_diagnostic::FileId;
use ludex_grammar::ast::File;
use ludex_grammar::token::Kind;

/// Whether the two texts have the same tokens and comments, and parse to the same tree.
pub(crate) fn means_the_same(file: FileId, original: &str, tree: File, formatted: &str) -> bool {
    let expected = fingerprint(tree);
    ludex_grammar::parse_file(file, formatted).is_ok_and(|tree| fingerprint(tree) == expected)
        && written(file, original).eq(written(file, formatted))
}

fn written(file: FileId, text: &str) -> impl Iterator<Item = &str> {
    let tokens = ludex_grammar::tokens(file, text).into_iter().filter(|token| token.kind != Kind::Newline);
    tokens.map(|token| text[token.span.bytes()].trim_end())
}

/// A hash of the tree without the offsets in its spans. The derived `Debug` covers every part, whatever is added.
fn fingerprint(tree: File) -> u64 {
    let mut digest = SpanlessHasher::default();
    write!(digest, "{tree:?}").expect("hashing cannot fail");
    digest.hasher.write_u64(digest.recent);
    digest.hasher.finish()
}

#[derive(Default)]
struct SpanlessHasher {
    hasher: DefaultHasher,
    /// The last eight bytes that were kept.
    recent: u64,
    count: usize,
}

impl Write for SpanlessHasher {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        const START: u64 = u64::from_be_bytes(*b" start: ");
        const END: u64 = u64::from_be_bytes(*b"\0\0 end: ");
        for byte in text.bytes() {
            if byte.is_ascii_digit() && (self.recent == START || self.recent << 16 == END << 16) {
                continue;
            }
            self.recent = self.recent << 8 | u64::from(byte);
            self.count += 1;
            if self.count.is_multiple_of(size_of::<u64>()) {
                self.hasher.write_u64(self.recent);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{FileId, means_the_same};

    fn same(original: &str, changed: &str) -> bool {
        means_the_same(FileId(0), original, ludex_grammar::parse_file(FileId(0), original).unwrap(), changed)
    }

    #[test]
    fn only_white_space_without_meaning_may_differ() {
        assert!(same("print 1+2 // sum", "\n\nprint 1 +\n  2  // sum\n"));
        assert!(!same("print 1 + 2", "print 1 + 3"));
        assert!(!same("print 1 // one", "print 1"));
        assert!(!same("print 1 - 2", "print 1\n- 2"));
        // The tokens are the same, but an iteration and a statement become a product and a call.
        assert!(!same("play a*\nprint (1)", "play a* print (1)"));
    }
}
