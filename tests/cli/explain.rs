//! `toscalog explain` and `:why`.

use serde_json::{Value, json};

use super::{CATALOG, Folder};

const RULES: &str = "\
needs(web, db). needs(web, cache). needs(db, disk).
up(db). up(disk).
port(web, 80). port(db, 5432).
reaches(X, Y) :- needs(X, Y).
reaches(X, Z) :- reaches(X, Y), // left-linear
                 needs(Y, Z).
ready(X) :- needs(X, _), forall { reaches(X, Y) => up(Y) }.
public(X) :- port(X, Port), Port < 1024, not up(X).
load(X, N) :- port(X, _), N = count { Y : reaches(X, Y) }.
";

fn explain(fact: &str, options: &[&str]) -> String {
    Folder::with(&[("r.dl", RULES)]).run(&[&["explain", fact, "r.dl"], options].concat()).clean()
}

#[test]
fn a_proof_goes_down_to_the_line_of_each_stated_fact() {
    let expected = "\
true
reaches(web, disk)  by r.dl:5
├ reaches(web, db)  by r.dl:4
│ └ needs(web, db)  [r.dl:1]
└ needs(db, disk)  [r.dl:1]
";
    for spelling in ["reaches(web, disk)", "reaches(web, disk)?", "reaches(web, disk)."] {
        assert_eq!(explain(spelling, &[]), expected);
    }
}

#[test]
fn tests_and_aggregates_are_shown_as_written_with_their_values() {
    assert_eq!(
        explain("public(X)", &[]),
        "true\npublic(web)  by r.dl:8\n├ port(web, 80)  [r.dl:3]\n├ 80 < 1024\n└ not up(web)\n"
    );
    let proof = explain("load(X, N)", &[]);
    assert!(proof.starts_with("true, for 2 answers. The first:\nload(db, 1)  by r.dl:9\n"), "{proof}");
    assert!(proof.contains("└ count { Y : reaches(db, Y) } = 1  (1 case)\n  └ reaches(db, disk)"), "{proof}");
}

#[test]
fn a_closed_step_names_the_lines_that_it_rests_on() {
    let proof = explain("ready(db)", &["--depth", "1"]);
    assert!(proof.contains("reaches(db, disk)  ... [r.dl:1]") && proof.contains("--depth all"), "{proof}");
}

#[test]
fn each_rule_that_could_give_a_missing_fact_shows_its_obstacle() {
    let expected = "\
false
reaches(db, cache)  fails
├ r.dl:4  needs(db, cache)  is not stated, and no rule gives it
└ r.dl:6  needs(Y, cache)  is not stated, and no rule gives it
  └ with Y = disk
";
    assert_eq!(explain("reaches(db, cache)", &[]), expected);
    assert!(explain("public(db)", &[]).ends_with("└ r.dl:8  Port < 1024  is false\n  └ with Port = 5432\n"));
    assert!(explain("not up(db)", &[]).ends_with("not up(db)  is false\n└ up(db) holds\n"));
}

#[test]
fn a_forall_that_fails_gives_its_counterexample() {
    let expected = "\
false
ready(web)  fails
└ r.dl:7  forall { reaches(web, Y) => up(Y) }  is false
  └ counterexample: Y = cache
    └ r.dl:7  up(cache)  is not stated, and no rule gives it
";
    assert_eq!(explain("ready(web)", &[]), expected);
}

#[test]
fn a_file_is_named_as_it_is_spelt() {
    let proof = Folder::with(&[("ann's.dl", RULES)]).run(&["explain", "up(db)", "ann's.dl"]).clean();
    assert_eq!(proof, "true\nup(db)  [ann's.dl:2]\n");
}

#[test]
fn json_lists_each_step_after_its_premises() {
    let read = |fact| serde_json::from_str::<Value>(&explain(fact, &["--format", "json"])).unwrap();
    let stated = json!({ "predicate": "needs", "values": ["db", "disk"], "file": "r.dl", "line": 1, "column": 36, "premises": null });
    let proof = read("reaches(db, disk)");
    assert_eq!((&proof["holds"], &proof["premises"]), (&json!(true), &json!([{ "step": 1 }])));
    assert_eq!((&proof["steps"][0], &proof["steps"][1]["premises"]), (&stated, &json!([{ "step": 0 }])));
    let obstacle = &read("ready(web)")["obstacles"][0]["obstacles"][0];
    assert_eq!((&obstacle["cause"], &obstacle["values"]), (&json!("counterexample"), &json!([{ "Y": "cache" }])));
}

#[test]
fn a_match_is_traced_to_its_templates_within_a_screen_or_two() {
    let proof = Folder::empty().run(&["explain", r#"matches(redis, "shop.nodes.Cache", plugin)"#, CATALOG]).clean();
    assert!(proof.lines().count() < 80 && proof.contains("redis.yaml:") && proof.contains("types.yaml:"), "{proof}");
    let miss = Folder::empty().run(&["explain", r#"matches(redis, "shop.nodes.Database", plugin)"#, CATALOG]).clean();
    assert!(miss.contains("counterexample: Kind = property, Name = db_name, Type = string"), "{miss}");
}

#[test]
fn a_misspelt_name_or_a_path_in_place_of_the_fact_is_pointed_out() {
    Folder::empty().run(&["explain", "service(rediss)", CATALOG]).says(0, &["did you mean `redis`"]);
    Folder::empty().run(&["explain", CATALOG]).says(2, &["is a path, not a fact"]);
}

#[test]
fn the_repl_explains_what_was_typed() {
    let out = Folder::empty().pipe(&[], "a(1).\nb(X) :- a(X).\n:why b(\n1)\n:retract a(1)\n:why b(1)?\n").says(0, &[]);
    let expected = "true\nb(1)  by <stdin>:2\n└ a(1)  [<stdin>:1]\n\
        false\nb(1)  fails\n└ <stdin>:2  a(1)  is not stated, and no rule gives it\n";
    assert_eq!(out, expected);
}

#[test]
fn a_proof_10000_steps_deep_is_short_by_default_and_whole_on_request() {
    let edges: String = (0..10_000).map(|node| format!("{node}\t{}\n", node + 1)).collect();
    let rules = ".decl e(a: int, b: int)\n.input e\n\
        r(X, Y) :- e(X, Y). r(X, Z) :- e(X, Y), r(Y, Z).\nn(0). n(X + 1) :- n(X), X < 10000.";
    let folder = Folder::with(&[("e.facts", &edges), ("r.dl", rules)]);
    assert!(folder.run(&["explain", "r(0, 10000)", "r.dl"]).clean().lines().count() < 80);
    let whole = folder.run(&["explain", "n(10000)", "r.dl", "--depth", "all"]).clean();
    assert_eq!(whole.matches(" by r.dl:4").count(), 10_000);
    assert!(whole.lines().all(|line| line.chars().count() < 100));
}

#[test]
fn a_comparison_with_a_constant_is_an_obstacle_like_any_other() {
    let rules =
        "e(1, 2).\none(X) :- e(X, _), (X = 1 ; X = 3).\nother(X) :- e(X, _), X != 1.\nnine(X) :- e(X, Y), Y = 9.";
    let folder = Folder::with(&[("r.dl", rules)]);
    let explain = |fact| folder.run(&["explain", fact, "r.dl"]).clean();
    assert_eq!(explain("one(2)"), "false\none(2)  fails\n├ r.dl:2  2 = 1  is false\n└ r.dl:2  2 = 3  is false\n");
    assert_eq!(explain("one(3)"), "false\none(3)  fails\n└ r.dl:2  e(3, _)  is not stated, and no rule gives it\n");
    assert_eq!(explain("other(1)"), "false\nother(1)  fails\n└ r.dl:3  1 != 1  is false\n");
    assert_eq!(explain("nine(1)"), "false\nnine(1)  fails\n└ r.dl:4  e(1, 9)  is not stated, and no rule gives it\n");
}

#[test]
fn a_name_that_lacks_its_quotes_is_pointed_out() {
    let types = "tosca_definitions_version: tosca_simple_yaml_1_3\nnode_types: {Server: {}}";
    let folder = Folder::with(&[("types.yaml", types)]);
    folder.run(&["explain", "node_type(Server)", "."]).says(0, &["`Server` is a variable here; write \"Server\""]);
    assert!(folder.run(&["explain", "node_type(N)", "."]).clean().starts_with("true"));
}
