//! The first steps on a real catalog, and the slips that people make on the way.

use crate::{CATALOG, Folder, HEADER, service};

#[test]
fn many_faults_of_loading_are_shown_once_for_each_code_and_counted() {
    let folder = Folder::with(&[("good.yaml", &service("good")), ("torn.yaml", &format!("{HEADER}a: [\n"))]);
    folder.write("a.yaml", &format!("{HEADER}imports: [rare.yaml]\n"));
    let import = |number| folder.write(&format!("s{number}.yaml"), &format!("{HEADER}imports: [common.yaml]\n"));
    (0..8).for_each(import);
    let run = folder.run(&["query", "service(S)?", "."]);
    assert_eq!(run.err.matches("error[").count(), 10, "{}", run.err);

    (8..30).for_each(import);
    let run = folder.run(&["query", "service(S)?", "."]);
    assert_eq!(run.err.matches(" --> ").count(), 2, "{}", run.err);
    let said = ["`common.yaml`", "torn.yaml", "not shown: 30 more error[missing-import];", "32 files were left out"];
    assert!(run.says(1, &said).contains("good"));
    assert_eq!(folder.run(&["check", "."]).out.matches("error[missing-import]").count(), 31);
}

#[test]
fn a_catalog_whose_services_are_all_broken_is_not_called_empty() {
    let folder = Folder::with(&[("s.yaml", &format!("{HEADER}imports: [gone.yaml]\ntopology_template: {{}}\n"))]);
    folder.run(&["match", "."]).says(1, &["no service template could be loaded"]);
}

#[test]
fn a_repository_that_imports_itself_by_url_is_told_the_option_to_paste() {
    let template = format!("{HEADER}imports: [https://example.com/main/types.yaml]\n");
    let folder = Folder::with(&[("repo/types.yaml", HEADER), ("repo/templates/a.yaml", &template)]);
    folder.run(&["query", "service(S)?", "repo"]).says(1, &["`--import-map https://example.com/main=repo`"]);
    folder.run(&["query", "service(S)?", "repo", "--import-map", "https://example.com/main=repo"]).clean();
}

#[test]
fn a_guessed_predicate_gets_those_that_share_a_word_with_it() {
    for (guess, meant) in
        [("node_template(S)", "`node`"), ("property(P)", "`node_property`"), ("type(T)", "`node_type`")]
    {
        Folder::empty().run(&["query", guess]).says(2, &["unknown predicate", meant, ".decl"]);
    }
}

#[test]
fn a_guessed_command_gets_the_one_that_does_its_job() {
    for (guess, meant) in [("why", "explain"), ("validate", "check"), ("lint", "check")] {
        Folder::empty().run(&[guess, CATALOG]).says(2, &[&format!("did you mean `{meant}`?")]);
    }
}

#[test]
fn a_misspelt_synonym_or_violation_is_not_ignored_in_silence() {
    let folder = Folder::with(&[
        ("a.dl", "synonyms(a, b).\n"),
        ("b.dl", "violations(error, mine, S, no) :- service(S).\n"),
        (
            "meant.dl",
            ".decl synonyms(a, b)\nsynonyms(a, b).\nsynonim(3).\nviolations(a, b, c, d).\nn(A) :- violations(A, _, _, _).\n",
        ),
    ]);
    folder.run(&["match", CATALOG, "a.dl"]).says(0, &["a.dl:1:1", "did you mean `synonym`?"]);
    assert!(folder.run(&["check", CATALOG, "b.dl"]).out.contains("did you mean `violation`?"));
    folder.run(&["match", CATALOG, "meant.dl"]).clean();
}

#[test]
fn a_white_box_match_that_holds_a_node_of_the_type_comes_first() {
    let types = format!("{HEADER}node_types: {{ App: {{ derived_from: tosca.nodes.SoftwareComponent }} }}\n");
    let folder = Folder::with(&[("types.yaml", &types)]);
    for (name, kind) in ["a", "b", "c", "d", "e"].map(|name| (name, "WebServer")).into_iter().chain([("z", "App")]) {
        let nodes = format!("{{ vm: {{ type: Compute }}, it: {{ type: {kind}, requirements: [host: vm] }} }}");
        folder.write(&format!("{name}.yaml"), &format!("{HEADER}topology_template: {{ node_templates: {nodes} }}\n"));
    }
    let first = "App\n  whitebox  z  (has a node of this type)\n  whitebox  a\n  whitebox  b\n";
    let overview = folder.run(&["match", "."]).clean();
    assert!(overview.starts_with(&format!("{first}  and 3 more: 3 whitebox\n")), "{overview}");
    assert!(folder.run(&["match", ".", "--type", "App"]).clean().starts_with(&format!("{first}  whitebox  c\n")));
}
