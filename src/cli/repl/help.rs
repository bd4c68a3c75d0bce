//! `:help` and `:predicates`.

use std::io::Write;

use crate::cli::Outcome;
use crate::cli::console::print;
use crate::datalog::{Engine, Predicate};
use crate::diagnostic::Diagnostic;

const OVERVIEW: &str = "\
A query ends with ? and a fact or a rule with a full stop. Each may take several lines.

  best_match(S, N, Level), not builtin_type(N)?
  synonym(cpus, num_cpus).
  uses(S, T) :- node(S, _, Type), derives(Type, T).

  :load PATH           add a TOSCA file, a folder or a .dl file
  :reload              read all files again; what you typed stays
  :retract STATEMENT   take back a fact (_ stands for any value) or a rule
  :why FACT            show why a fact holds, or why it does not
  :profile QUERY       show the time and the rows of each rule
  :plan QUERY          show the order of the joins, and their indexes
  :predicates          list the predicates
  :help NAME           describe a predicate
  :quit                leave, as Ctrl-D does

Ctrl-C stops a query, or drops an unfinished statement.
";

pub(super) fn overview() -> Outcome<()> {
    print(|out| out.write_all(OVERVIEW.as_bytes()))
}

pub(super) fn predicates(engine: &Engine) -> Outcome<()> {
    let mut predicates: Vec<&Predicate> = engine.predicates().collect();
    // The user's own come last, where they stay on the screen.
    predicates.sort_by_key(|predicate| (!predicate.is_library(), predicate.name()));
    print(|out| predicates.iter().try_for_each(|predicate| writeln!(out, "{predicate}")))
}

pub(super) fn predicate(engine: &Engine, name: &str) -> Outcome<()> {
    if name.starts_with(':') {
        return overview();
    }
    let predicate = engine.predicates().find(|predicate| predicate.name() == name).ok_or_else(|| {
        Diagnostic::error("unknown-predicate", format!("unknown predicate `{name}`"))
            .help("`:predicates` lists them")
            .suggest(name, engine.predicates().map(Predicate::name))
    })?;
    print(|out| {
        writeln!(out, "{predicate}")?;
        predicate.doc().lines().try_for_each(|line| writeln!(out, "  {line}"))
    })
}
