//! The REPL, fed through a pipe.

use std::io::{BufRead, BufReader, Write};

use crate::{CATALOG, DIVERGENT, Folder, Run, service};

const TSV: [&str; 3] = ["repl", "--format", "tsv"];

#[test]
fn a_statement_may_take_several_lines_and_a_line_several_statements() {
    let input = "edge(a, b). edge(b,\n  c).\n// why?\nhop(X, Z) :-\n  edge(X, Y), /* a.\n b? */\n\n  edge(Y, Z).\nhop(X,\nZ)\n?\n";
    assert_eq!(Folder::empty().pipe(&TSV, input).clean(), "a\tc\n");
}

#[test]
fn paths_alone_start_it_and_a_pipe_leaves_no_history() {
    let folder = Folder::empty();
    assert_eq!(folder.pipe(&[CATALOG], "service(redis)?").clean(), "true\n");
    assert!(folder.list(".").is_empty());
}

#[test]
fn rules_may_come_before_what_they_use() {
    let input =
        "even(X) :- odd(Y), next(Y, X).\nodd(X) :- even(Y), next(Y, X).\neven(0).\nnext(0, 1). next(1, 2).\neven(X)?\n";
    assert_eq!(Folder::empty().pipe(&TSV, input).clean(), "0\n2\n");
}

#[test]
fn a_rule_whose_predicate_never_comes_is_dropped_alone() {
    let input = "good(X) :- base(X).\nbad(X) :- bsae(X).\nbase(1).\ngood(X)?\n";
    assert_eq!(Folder::empty().pipe(&TSV, input).says(2, &["<stdin>:2:11", "`bsae`"]), "1\n");
}

#[test]
fn an_error_leaves_the_state_as_it_was() {
    let folder = Folder::with(&[("half.dl", "p(3).\nq(X) :- p(Y).")]);
    let input = format!(
        "p(1).\np(2). p(X) :- not p(X), X = 5.\np(1, 2).\np(4)).\n:load half.dl\n:load absent.yaml\n{DIVERGENT}\nn(X)?\np(X)?\n"
    );
    let run = folder.pipe(&["--format", "tsv", "--max-rounds", "100"], &input);
    assert_eq!(run.says(2, &["<stdin>:2:", "<stdin>:3:", "<stdin>:4:", "half.dl:2:", "absent.yaml", "`n`"]), "1\n");
}

#[test]
fn input_that_stops_in_a_statement_is_an_error() {
    assert_eq!(Folder::empty().pipe(&TSV, "p(1).\np(X)?\nq(X) :- p(X),").says(2, &["<stdin>:3:"]), "1\n");
}

#[test]
fn load_adds_templates_and_rules_and_keeps_what_was_typed() {
    let folder =
        Folder::with(&[("my files/a.yaml", &service("a")), ("own.dl", "own(N) :- liked(S), matches(S, N, exact).")]);
    let input = "liked(a).\n:load my files\n:load own.dl\nown(N)?\n";
    assert_eq!(folder.pipe(&TSV, input).says(0, &["1 service and 1 node type loaded"]), "aType\n");
}

#[test]
fn reload_sees_edited_files_and_survives_a_broken_one() {
    let folder = Folder::with(&[("files/a.yaml", &service("a")), ("p.dl", "p(old). p(gone).")]);
    let mut child = folder.spawn(&["files", "p.dl", "--format", "tsv"]);
    let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    let mut after = |lines: &str| {
        writeln!(input, "{lines}\nAll = set {{ X : (p(X) ; service(X)) }}?").unwrap();
        let mut answer = String::new();
        output.read_line(&mut answer).unwrap();
        answer
    };
    assert_eq!(after("p(typed).\n:retract p(gone)."), "{a, old, typed}\n");
    folder.write("files/b.yaml", &service("b"));
    folder.write("p.dl", "p(new). p(gone).");
    assert_eq!(after(":reload"), "{a, b, new, typed}\n");
    folder.write("p.dl", "p(newer");
    assert_eq!(after(":reload"), "{a, b, new, typed}\n");
    drop(input);
    Run::of(child).says(2, &["p.dl:1:"]);
}

#[test]
fn retract_takes_back_facts_and_rules() {
    let input = "p(a, 1). p(a, 2). p(b, 3). q(0).\nq(N) :- p(_, N).\n:retract p(a,\n_)\nq(N)?\n:retract q(M) :-\n p(_, M).\nq(N)?\n";
    assert_eq!(Folder::empty().pipe(&TSV, input).says(0, &["retracted 2", "retracted 1"]), "0\n3\n0\n");
    let input = "p(1).\nq(X) :- p(X).\n:retract q(1).\nq(X)?\n";
    assert_eq!(Folder::empty().pipe(&TSV, input).says(2, &["not a stated fact"]), "1\n");
}

#[test]
fn a_synonym_changes_the_matches_until_it_is_retracted() {
    let folder = Folder::with(&[("a.yaml", &service("a")), ("b.yaml", &service("b"))]);
    let ask = "best_match(a, \"bType\", flexible)?\n";
    let input = format!("{ask}synonym(a, b).\n{ask}:retract synonym(a, b).\n{ask}");
    assert_eq!(folder.pipe(&["."], &input).says(0, &["retracted 1"]), "false\ntrue\nfalse\n");
}

#[test]
fn help_describes_commands_and_predicates() {
    let help = |input: &str| Folder::empty().pipe(&[], input);
    let overview = help(":help").clean();
    assert!([":load", ":reload", ":retract", ":predicates", ":quit"].iter().all(|command| overview.contains(command)));
    assert!(help(":help best_match").clean().contains("strictest"));
    assert_eq!(help("/// It is up.\n.decl up(host: text)\n:help up").clean(), "up(host: text)\n  It is up.\n");
    let listed = help("mine(1).\n:predicates").clean();
    assert!(listed.contains("\nmatches(") && listed.contains("\nmine(") && !listed.contains("plugs_in"));
    help(":help matchs").says(2, &["`matches`"]);
    help(":relaod").says(2, &["`:reload`"]);
}

#[test]
fn quit_ends_it() {
    assert_eq!(Folder::empty().pipe(&[], "1 < 2?\n:quit\n2 < 1?\n").clean(), "true\n");
}

#[test]
fn only_a_real_query_ends_the_wait_for_a_definition() {
    for middle in ["// is this ok?\nb(1).\n", "c(\"why? .output\").\nb(1).\n", "b(1). ", "/*\n:quit\n*/ b(1).\n"] {
        assert_eq!(Folder::empty().pipe(&TSV, &format!("a(X) :- b(X).\n{middle}a(X)?\n")).clean(), "1\n", "{middle}");
    }
}
