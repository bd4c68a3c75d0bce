//! What the three kinds of file share while they are read.

use hashbrown::HashMap;

use crate::datalog::Facts;
pub(super) use crate::document::Name;
use crate::document::{self, Node};
use crate::source::Span;

pub(super) type Reading = document::Reading<Facts>;

/// A parsed file, and what has been made of it so far.
pub(super) type File<'d, 'r> = (Node<'d>, &'r mut Reading);

/// Each file's first claim that another file makes too, with the place of that other one.
pub(super) fn rivals<'d>(claims: &[Vec<Name<'d>>]) -> Vec<Option<(Name<'d>, Span)>> {
    let mut places = HashMap::<_, Vec<Span>>::new();
    claims.iter().flatten().for_each(|name| places.entry(name.text).or_default().push(name.span));
    let rival =
        |name: &Name<'d>| Some((*name, *places[name.text].iter().find(|span| span.file() != name.span.file())?));
    claims.iter().map(|names| names.iter().find_map(rival)).collect()
}
