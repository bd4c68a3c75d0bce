//! `toscalog run`: batch files, fact files and output files.

use crate::{DIVERGENT, Folder};

const REACH: &str = ".input edge
.output reach
reach(X, Y) :- edge(X, Y).
reach(X, Z) :- reach(X, Y), edge(Y, Z).";
const EDGES: &str = "a\tb\r\nb\tc\r\n";
const REACHED: &str = "a\tb\na\tc\nb\tc\n";

#[test]
fn facts_come_from_f_and_outputs_go_to_d() {
    let folder = Folder::with(&[("reach.dl", REACH), ("in/edge.facts", EDGES)]);
    assert_eq!(folder.run(&["run", "reach.dl", "-F", "in", "-D", "out/new"]).clean(), "");
    assert_eq!(folder.list("out/new"), ["reach.csv"]);
    assert_eq!(folder.read("out/new/reach.csv"), REACHED);
}

#[test]
fn without_them_it_reads_the_current_folder_and_prints() {
    let folder = Folder::with(&[("rules/reach.dl", REACH), ("edge.facts", EDGES)]);
    assert_eq!(folder.run(&["run", "rules/reach.dl"]).clean(), REACHED);
}

#[test]
fn named_files_are_relative_to_the_rule_file() {
    let folder = Folder::with(&[
        ("job/main.dl", ".include \"prices.dl\"\nprice(Item, 5)?"),
        ("job/prices.dl", ".input price \"prices.csv\""),
        ("job/prices.csv", "\"nuts, salted\",5\nfigs,7\n"),
    ]);
    assert_eq!(folder.run(&["run", "job/main.dl", "--format", "tsv"]).clean(), "nuts, salted\n");
}

#[test]
fn several_results_get_titles_that_do_not_spoil_data() {
    let folder = Folder::with(&[("two.dl", "p(1)?\np(X)?\np(1).")]);
    assert_eq!(folder.run(&["run", "two.dl"]).clean(), "p(1)?\ntrue\n\np(X)?\nX\n-\n1\n(1 row)\n\n");
    assert_eq!(folder.run(&["run", "two.dl", "--format", "tsv"]).says(0, &["p(1)?\np(X)?"]), "()\n1\n");
}

#[test]
fn a_failed_output_leaves_the_earlier_file_and_no_scraps() {
    let folder = Folder::with(&[("n.dl", &format!("{DIVERGENT}\n.output n")), ("out/n.csv", "earlier\n")]);
    folder.run(&["run", "n.dl", "-D", "out", "--max-rounds", "100"]).says(2, &["`n`"]);
    assert_eq!((folder.list("out"), folder.read("out/n.csv")), (vec!["n.csv".into()], "earlier\n".into()));

    let folder = Folder::with(&[("p.dl", "p(1).\n.output p"), ("out/p.csv/in-the-way", "")]);
    folder.run(&["run", "p.dl", "-D", "out"]).says(2, &["cannot write `out"]);
    assert_eq!(folder.list("out"), ["p.csv"]);
}

#[test]
fn an_earlier_output_is_replaced_but_an_input_is_not() {
    let batch = ".input old \"data/new.csv\"\nfirst(1).\nnew(X + 1) :- old(X).\n.output first\n.output new";
    let folder = Folder::with(&[("b.dl", batch), ("data/new.csv", "1\n"), ("out/new.csv", "a longer, earlier text\n")]);
    folder.run(&["run", "b.dl", "-D", "out"]).clean();
    assert_eq!(folder.read("out/new.csv"), "2\n");
    folder.run(&["run", "b.dl", "-D", "out/../data"]).says(2, &["is an input"]);
    assert_eq!((folder.list("data"), folder.read("data/new.csv")), (vec!["new.csv".into()], "1\n".into()));
}

#[test]
fn an_input_is_safe_behind_a_folder_that_is_yet_to_be_made() {
    let folder =
        Folder::with(&[("b.dl", ".input old \"new.csv\"\nnew(X + 1) :- old(X).\n.output new"), ("new.csv", "1\n")]);
    folder.run(&["run", "b.dl", "-D", "later/.."]).says(2, &["is an input"]);
    assert_eq!(folder.read("new.csv"), "1\n");
}

#[test]
fn a_fact_file_that_is_missing_or_ragged_is_an_error() {
    let folder = Folder::with(&[("reach.dl", REACH), ("in/edge.facts", "a\tb\nc\n")]);
    folder.run(&["run", "reach.dl"]).says(2, &["edge.facts", "reach.dl:1:"]);
    folder.run(&["run", "reach.dl", "-F", "in"]).says(2, &["edge.facts:2:1"]);
}

#[test]
fn a_batch_file_that_asks_nothing_says_so() {
    assert_eq!(Folder::with(&[("p.dl", "p(1).")]).run(&["run", "p.dl"]).says(0, &["nothing to show"]), "");
}
