//! `toscalog query` and the formats of its answers.

use serde_json::{Value, json};

use crate::{CATALOG, Folder};

const DATABASES: &str = r#"best_match(S, "shop.nodes.Database", Level), starts_with(S, post)?"#;

/// Texts that a careless writer or reader would change, split or drop.
const AWKWARD: &str = r#"
t(""). t(" "). t(" padded "). t("tab\there"). t("two\nlines"). t("cr\r"). t("\"quoted\""). t("in\"side"). t("a,b").
t("back\\slash"). t("7"). t(7). t(-7). t("-7"). t("007"). t("1.10"). t("true"). t("()"). t("{a}"). t("// no"). t("% no").
t("\u{feff}mark"). t("\u{a0}"). t("日本語"). t("=1+1"). t("9223372036854775808").
"#;

fn ask(query: &str, format: &str) -> String {
    Folder::empty().run(&["query", query, CATALOG, "--format", format]).clean()
}

#[test]
fn a_table_is_the_default() {
    let table = "\
S            Level
-----------  ------
postgres     exact
postgres-ha  plugin
(2 rows)
";
    assert_eq!(Folder::empty().run(&["query", DATABASES, CATALOG]).clean(), table);
}

#[test]
fn csv_has_a_header_and_tsv_has_none() {
    assert_eq!(ask(DATABASES, "csv"), "S,Level\npostgres,exact\npostgres-ha,plugin\n");
    assert_eq!(ask(DATABASES, "tsv"), "postgres\texact\npostgres-ha\tplugin\n");
}

#[test]
fn json_has_an_object_for_each_answer() {
    let parsed = |query: &str| serde_json::from_str::<Value>(&ask(query, "json")).unwrap();
    assert_eq!(
        parsed(DATABASES),
        json!([{"S": "postgres", "Level": "exact"}, {"S": "postgres-ha", "Level": "plugin"}])
    );
    assert_eq!(
        parsed(r#"I = 1, T = "1\n\"", F = 0.5, B = true, S = {a, 2}?"#),
        json!([{"I": 1, "T": "1\n\"", "F": 0.5, "B": true, "S": [2, "a"]}])
    );
    assert_eq!(parsed("node(nobody, N, _)?"), json!([]));
    assert_eq!(parsed("service(redis)?"), json!([{}]));
}

#[test]
fn a_query_without_variables_is_true_or_false_and_neither_is_a_failure() {
    assert_eq!(ask("service(redis)?", "table"), "true\n");
    assert_eq!(ask("service(nobody)", "table"), "false\n");
}

#[test]
fn rows_are_distinct() {
    assert_eq!(ask(r#"node(_, Name, "tosca.nodes.Compute")?"#, "tsv"), "server\n");
}

#[test]
fn csv_quotes_its_cells_and_disarms_formulas() {
    let csv = ask(r#"A = "a,b", B = "say \"hi\"", C = "=1+1", D = -1, E = ""?"#, "csv");
    assert_eq!(csv, "A,B,C,D,E\n\"a,b\",\"say \"\"hi\"\"\",'=1+1,-1,\"\"\n");
}

#[test]
fn a_table_quotes_text_that_would_mislead() {
    let table = ask(r#"A = "1", B = 1, C = "\u{1b}[2J"?"#, "table");
    assert_eq!(table.lines().nth(2), Some(r#""1"  1  "\u{1b}[2J""#));
}

#[test]
fn input_reads_tsv_back() {
    let typed = ".decl v(t: text, f: float, b: bool, s: set)
                 v(T, 1e300, true, {T, 1, {2.0}}) :- t(T), is_text(T).";
    let folder = Folder::with(&[("t.dl", &format!("{AWKWARD}{typed}"))]);
    for (query, columns, declaration) in [
        ("t(A)", "A", ""),
        ("t(A), t(B)", "A, B", ""),
        ("t(A), v(A, _, _, _)", "A", ".decl back(t: text)"),
        ("v(A, B, C, D)", "A, B, C, D", ".decl back(t: text, f: float, b: bool, s: set)"),
        ("t(7)", "", ""),
    ] {
        folder.write("back.facts", &folder.run(&["query", query, "t.dl", "--format", "tsv"]).clean());
        folder.write("back.dl", &format!("{declaration}\n.input back\nsame({columns}) :- back({columns})."));
        assert_eq!(
            folder.run(&["query", &format!("same({columns})"), "back.dl", "--format", "json"]).clean(),
            folder.run(&["query", query, "t.dl", "--format", "json"]).clean(),
            "{query}"
        );
    }
}

#[test]
fn a_rule_file_is_loaded_only_when_named_and_its_queries_are_not_run() {
    let folder = Folder::with(&[("mine/more.dl", "extra(1).\nextra(X)?\n.output extra")]);
    assert_eq!(folder.run(&["query", "extra(1)?", "mine/more.dl"]).clean(), "true\n");
    folder.run(&["query", "extra(1)?", "mine"]).says(2, &["unknown predicate `extra`"]);
}
