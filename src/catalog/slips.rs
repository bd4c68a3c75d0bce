//! A misspelt `synonym` or `violation` is a sound predicate of the user's own, which no command ever reads.

use crate::datalog::Engine;
use crate::diagnostic::Diagnostic;

/// What users state for the commands to read, each with its number of columns.
const STATED: [(&str, usize); 3] = [("synonym", 2), ("violation", 4), ("violation_hint", 2)];

/// A warning for each undeclared predicate that no rule reads, and that is nearly one of [`STATED`].
pub(crate) fn misspelt(engine: &Engine) -> Vec<Diagnostic> {
    let own = engine.predicates().filter(|predicate| !predicate.is_library() && predicate.columns().is_none());
    let warnings = own.filter_map(|predicate| {
        let name = predicate.name();
        let meant = STATED.iter().filter(|(_, arity)| *arity == predicate.arity()).map(|(name, _)| *name);
        let message = format!("no rule reads `{name}`, and it has no `.decl`");
        let warning = Diagnostic::warning("unread-predicate", message).at(predicate.span).suggest(name, meant);
        (warning.hint().is_some() && !engine.is_read(name)).then_some(warning)
    });
    warnings.collect()
}
