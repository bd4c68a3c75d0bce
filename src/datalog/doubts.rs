//! Finds the likely slip behind an empty answer: a name or a level that is nearly, but not quite, one that exists.

use fixedbitset::FixedBitSet;

use super::database::Database;
use super::interner::{Datum, Id, Interner};
use super::program::{PredicateId, Program};
use super::query::Query;
use super::rule::atoms;
use crate::diagnostic::Diagnostic;
use crate::source::Sources;

/// How many longer names are offered.
const MAX_OFFERED: usize = 3;

/// A warning for each text that `query` gives to a library predicate, which no fact or rule head has, and which is
/// close to one that some has. The user's own predicates are left alone, since their values are often numbered.
pub(super) fn doubts(
    query: &Query,
    program: &Program,
    database: &Database,
    values: &Interner,
    sources: &Sources,
) -> Vec<Diagnostic> {
    let text = |id: Id| if let Datum::Text(text) = values.get(id) { Some(text) } else { None };
    let atoms = query.rules.iter().flat_map(|rule| atoms(&rule.body)).map(|(atom, _)| atom);
    let asked = atoms.filter(|atom| program.get(atom.source).is_library());
    let asked = asked.flat_map(|atom| atom.constants().into_iter().map(|(_, id)| (id, atom.place.0)));
    let asked = asked.filter_map(|(id, span)| Some((query.constant(id, values)?, span)));
    let mut asked: Vec<_> = asked.collect();
    asked.sort_unstable();
    asked.dedup_by_key(|&mut (id, _)| id);
    if asked.is_empty() {
        return Vec::new();
    }
    let mut stated = FixedBitSet::with_capacity(values.len());
    let facts = (0..program.len()).filter_map(|id| database.facts(PredicateId(id))).flat_map(|log| &log.cells);
    let heads = program.clauses.iter().flat_map(|clause| clause.rules.iter()).flat_map(|rule| &rule.head);
    facts.copied().chain(heads.filter_map(|term| term.constant())).for_each(|id| stated.insert(id as usize));
    let known = || stated.ones().filter_map(|id| text(id as Id));
    let is_mark = |character: char| !character.is_alphanumeric() && !"_-".contains(character);
    let doubt = |(id, span)| {
        let name = text(id).filter(|name| !name.is_empty() && !stated.contains(id as usize))?;
        if program
            .dormant
            .spans()
            .any(|span| sources.get(span.file()).text()[span.range()].split(is_mark).any(|word| word == name))
        {
            return None;
        }
        let warning =
            Diagnostic::warning("unknown-value", format!("nothing that is loaded is called `{name}`")).at(span);
        let qualifies = |other: &&str| {
            other.strip_suffix(name).is_some_and(|front| front.ends_with('.'))
                || other
                    .strip_prefix(name)
                    .is_some_and(|back| back.starts_with('@') && !back.contains(char::is_whitespace))
        };
        let mut longer: Vec<&str> = known().filter(qualifies).collect();
        longer.sort_unstable_by_key(|other| (other.len(), *other));
        longer.truncate(MAX_OFFERED);
        let warning = match &longer[..] {
            [] => warning.suggest(name, known()),
            _ => warning.help(format!("did you mean `{}`?", longer.join("` or `"))),
        };
        warning.hint().is_some().then_some(warning)
    };
    asked.into_iter().filter_map(doubt).collect()
}
