//! Carries the service's `substitution_filter` over to the wrapper, where the features go by the node type's names.

use super::{entries, sequence, sparse};
use crate::document::Tree;
use crate::emit::adapter::design::Design;

/// The node type's name for a feature that the filter names.
fn renamed(design: &Design, kind: &str, name: &Tree) -> Option<Tree> {
    let name = name.spelling()?;
    let bound = design.bound(kind).find(|(_, offer)| offer.name == name && !offer.is_inside()).map(|(own, _)| own);
    Some(bound.or_else(|| design.of_kind(kind).find(|own| own.name == name))?.name.as_str().into())
}

/// A condition of TOSCA 2.0, unless it reads what the node type lacks.
fn condition(design: &Design, tree: &Tree) -> Option<Tree> {
    let entry = |(key, value): &(Tree, Tree)| {
        let (Some("$get_property"), [start, path @ ..]) = (key.spelling(), value.items()) else {
            return Some((key.clone(), condition(design, value)?));
        };
        let (kind, at) =
            if path.first()?.spelling() == Some("CAPABILITY") { ("capability", 1) } else { ("property", 0) };
        let mut path = path.to_vec();
        path[at] = renamed(design, kind, path.get(at)?)?;
        Some((key.clone(), Tree::list([start.clone()].into_iter().chain(path))))
    };
    match tree {
        Tree::List(items) => items.iter().map(|item| condition(design, item)).collect::<Option<_>>().map(Tree::List),
        Tree::Map(own) => own.iter().map(entry).collect::<Option<_>>().map(Tree::Map),
        scalar => Some(scalar.clone()),
    }
}

/// The clauses that can be asked of the node type, and whether those are all.
pub(super) fn carried(design: &Design, filter: &Tree) -> (Tree, bool) {
    let mut is_whole = true;
    if filter.entries().iter().any(|(key, _)| key.spelling().is_some_and(|key| key.starts_with('$'))) {
        let clauses = filter.get("$and").map_or(std::slice::from_ref(filter), Tree::items);
        let mut kept: Vec<_> = clauses.iter().filter_map(|clause| condition(design, clause)).collect();
        is_whole = kept.len() == clauses.len();
        let only = if kept.len() == 1 { kept.pop() } else { None };
        return (only.unwrap_or_else(|| sparse([("$and", Tree::List(kept))])), is_whole);
    }
    let sections = [("properties", "property"), ("capabilities", "capability")].map(|(section, kind)| {
        let clauses = entries(filter.get(section));
        let kept: Vec<_> = clauses.map(|(name, clause)| Some((renamed(design, kind, name)?, clause.clone()))).collect();
        is_whole &= kept.iter().all(Option::is_some);
        (section, sequence(kept.into_iter().flatten()))
    });
    (sparse(sections), is_whole)
}
