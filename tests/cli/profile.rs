//! `--profile`, `:profile` and `:plan`.

use super::{DIVERGENT, Folder};

const RULES: &str = "e(1, 2). e(2, 3). e(3, 4). bad(4).
r(X, Y) :- e(X, Y).
r(X, Z) :- r(X, Y), e(Y, Z), not bad(Z).
";

/// The `rows` of the line that ends in `title`.
fn rows<'a>(table: &'a str, title: &str) -> Option<&'a str> {
    table.lines().find(|line| line.ends_with(title))?.split_whitespace().nth(1)
}

#[test]
fn a_profile_goes_beside_the_answers_and_counts_the_rows_of_each_rule() {
    let folder = Folder::with(&[("r.dl", RULES)]);
    let run = folder.run(&["query", "r(X, Y)", "r.dl", "--profile", "--format", "tsv"]);
    assert_eq!(run.out.lines().count(), 4);
    assert_eq!(["r.dl:2", "r.dl:3", "in all"].map(|title| rows(&run.err, title)), ["3", "1", "8"].map(Some));
    folder.run(&["check", "r.dl", "--profile"]).says(2, &["`check` has no profile"]);
}

#[test]
fn a_query_that_a_limit_stops_is_still_profiled() {
    let folder = Folder::with(&[("n.dl", DIVERGENT)]);
    folder
        .run(&["query", "n(X)", "n.dl", "--profile", "--max-rounds", "50"])
        .says(2, &["bindings", "n.dl:1", "50 rounds"]);
}

#[test]
fn the_repl_runs_a_query_afresh_for_its_costs_and_plans() {
    let out = Folder::with(&[("r.dl", RULES)]).pipe(&["r.dl"], "r(X, Y)?\n:profile r(X, Y)\n:plan r(X, Y)?\n").clean();
    assert_eq!(rows(&out, "r.dl:2"), Some("3"));
    for step in ["scan r(X, Y), new rows only", "look up e(Y, Z), in an index on Y", "exclude bad(Z), in an index on Z"]
    {
        assert!(out.contains(&format!("\n  {step}\n")), "{out}");
    }
}
