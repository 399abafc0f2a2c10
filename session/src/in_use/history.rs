//! The play that led to a current position.

use std::sync::Arc;

use ludex_game::{Game, Step};
use ludex_logic::Route;

/// How many items of a long list are shown at its start, and at its end.
const HEAD: usize = 40;
const TAIL: usize = 20;

/// Histories share their beginnings, so a `play` adds one link to each, however long they are.
#[derive(Clone, Default)]
pub(crate) struct History(Option<Arc<Link>>);

struct Link {
    before: History,
    way: Way,
}

enum Way {
    /// With the game as it was when the route was taken.
    Route(Route, Arc<dyn Game>),
    /// The source of a program with updates, which no route can tell.
    Written(Arc<str>),
}

impl History {
    pub fn then(&self, route: Route, game: Arc<dyn Game>) -> History {
        History(Some(Arc::new(Link { before: self.clone(), way: Way::Route(route, game) })))
    }

    pub fn then_written(&self, program: Arc<str>) -> History {
        History(Some(Arc::new(Link { before: self.clone(), way: Way::Written(program) })))
    }

    /// The steps, if the history only ever goes forward.
    pub fn play(&self) -> Option<Vec<Step>> {
        let links: Vec<_> = std::iter::successors(self.0.as_ref(), |link| link.before.0.as_ref()).collect();
        let steps = |link: &&Arc<Link>| if let Way::Route(route, _) = &link.way { Some(route.play()?.0) } else { None };
        Some(links.iter().rev().map(steps).collect::<Option<Vec<_>>>()?.concat())
    }

    /// Each step as it is written in source.
    pub fn steps(&self) -> Vec<String> {
        let links: Vec<_> = std::iter::successors(self.0.as_ref(), |link| link.before.0.as_ref()).collect();
        let steps = |link: &&Arc<Link>| match &link.way {
            Way::Route(route, game) => route.steps(&**game),
            Way::Written(program) => vec![program.to_string()],
        };
        links.iter().rev().flat_map(steps).collect()
    }
}

/// A long history would overflow the stack if each link dropped the one before.
impl Drop for History {
    fn drop(&mut self) {
        while let Some(mut link) = self.0.take().and_then(Arc::into_inner) {
            self.0 = link.before.0.take();
        }
    }
}

/// Joins the items, leaving out the middle of a very long list.
pub fn abbreviate(items: &[String], separator: &str) -> String {
    match items.len().checked_sub(HEAD + TAIL) {
        Some(omitted) if omitted > TAIL => {
            let (head, tail) = (items[..HEAD].join(separator), items[HEAD + omitted..].join(separator));
            format!("{head}{separator}… {omitted} more …{separator}{tail}")
        }
        _ => items.join(separator),
    }
}
