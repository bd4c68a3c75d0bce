//! What all commands share: the two streams, the exit statuses, and how bad input is met.

use std::io::Read;

use crate::{CATALOG, DIVERGENT, Folder, HEADER, Run, service};

#[test]
fn a_broken_file_is_reported_with_its_place_and_the_others_are_answered() {
    let cycle = "node_types:\n  A: { derived_from: B }\n  B: { derived_from: A }\n";
    for (text, phrase) in
        [("node_types: [ unclosed\n", "error["), ("imports: [ lost.yaml ]\n", "lost.yaml"), (cycle, "derives")]
    {
        let folder = Folder::with(&[
            ("all/bad.yaml", &format!("{HEADER}{text}")),
            ("all/deep/good.yaml", &service("good")),
            ("all/notes.txt", "passed over"),
            ("all/other.yaml", "kind: Deployment"),
        ]);
        let phrases = [phrase, "bad.yaml:", "\n1 file was left out of the answers\n"];
        let run = folder.run(&["query", "matches(S, N, exact)?", "all", "--format", "tsv"]);
        assert!(!run.err.contains('\x1b'), "a pipe gets no colour");
        assert_eq!(run.says(1, &phrases), "good\tgoodType\n");
        assert_eq!(folder.run(&["query", "service(_)?", "all/bad.yaml"]).says(1, &phrases), "false\n");
    }
}

#[test]
fn every_command_counts_the_files_left_out() {
    let broken = format!("{HEADER}imports: [ lost.yaml ]");
    let folder =
        Folder::with(&[("a.yaml", &broken), ("b.yaml", &broken), ("c.yaml", &service("c")), ("q.dl", "service(c)?")]);
    let phrases = ["2 files were left out"];
    assert_eq!(folder.run(&["run", "q.dl", "."]).says(1, &phrases), "true\n");
    assert_eq!(folder.pipe(&["repl", "."], "service(c)?").says(1, &phrases), "true\n");
    assert_eq!(folder.pipe(&[], ":load .\nservice(c)?").says(1, &phrases), "true\n");
}

#[test]
fn a_warning_is_no_finding() {
    let folder = Folder::with(&[("a.yaml", &format!("{}surprise: 1", service("a")))]);
    assert_eq!(folder.run(&["query", "service(a)?", "a.yaml"]).says(0, &["warning", "a.yaml:4:1"]), "true\n");
}

#[test]
fn a_fault_in_a_rule_stops_the_job() {
    let folder = Folder::with(&[("bad.dl", "p(1).\nq(X) :- p(X) p(X).")]);
    for arguments in [&["run", "bad.dl"][..], &["query", "p(X)?", "bad.dl"], &["bad.dl"]] {
        assert_eq!(folder.run(arguments).says(2, &["bad.dl:2:14", "q(X) :- p(X) p(X).", "^"]), "");
    }
    assert_eq!(folder.run(&["query", "servce(S)?"]).says(2, &["`servce`", "`service`"]), "");
    assert_eq!(folder.run(&["query", "X = 1 / 0?"]).says(2, &["division by zero"]), "");
}

#[test]
fn a_missing_path_stops_the_job() {
    let folder = Folder::empty();
    for arguments in [
        &["query", "1 < 2?", CATALOG, "lost.yaml"][..],
        &["query", "1 < 2?", "lost.dl"],
        &["query", "1 < 2?", "--import-root", "lost"],
        &["query", "1 < 2?", "--import-map", "https://example.invalid/=lost"],
        &["run", "lost.dl"],
        &["lost.yaml"],
    ] {
        assert_eq!(folder.run(arguments).says(2, &["cannot read `lost"]), "");
    }
}

#[test]
fn each_limit_stops_the_job_and_names_the_predicate() {
    let folder = Folder::with(&[("n.dl", DIVERGENT), ("wide.dl", "n(a). n(concat(X, X)) :- n(X).")]);
    for (file, option, limit) in
        [("n.dl", "--max-rounds", "50"), ("n.dl", "--max-tuples", "50"), ("wide.dl", "--max-memory", "1")]
    {
        assert_eq!(folder.run(&["query", "n(X)?", file, option, limit]).says(2, &["`n`", option]), "");
    }
}

#[test]
fn bad_usage_is_explained() {
    let folder = Folder::with(&[("shop/a.yaml", &service("a")), ("job.dl", "service(S)?")]);
    for (arguments, phrase) in [
        (&["query"][..], "BODY?"),
        (&["query", "service(S)?", "--format", "xml"], "possible values"),
        (&["query", "service(S)?", "--import-map", "shop"], "URL=DIR"),
        (&["qurey", "service(S)?"], "`query`"),
        (&["shop", "query", "service(S)?"], "the command comes first"),
        (&["shop", "--format", "csv", "query", "service(S)?"], "the command comes first"),
        (&["query", "shop", "service(S)?"], "the query comes before the paths"),
        (&["query", "service(S)?", "-D", "out"], "`-D` has no effect"),
        (&["run", "shop", "job.dl"], "`toscalog run job.dl shop`"),
        (&["run", "shop/a.yaml"], "is not a batch file"),
    ] {
        assert_eq!(folder.run(arguments).says(2, &[phrase]), "");
    }
    assert!(folder.run(&["--help"]).clean().contains("Exit status"));
    assert_eq!(folder.run(&["--version"]).clean(), concat!("toscalog ", env!("CARGO_PKG_VERSION"), "\n"));
}

#[test]
fn imports_are_served_from_the_folders_given() {
    let folder = Folder::with(&[
        ("s.yaml", &format!("{HEADER}imports: [ 'https://example.invalid/v1/a.yaml', b.yaml ]")),
        ("mirror/a.yaml", &service("a")),
        ("library/b.yaml", &service("b")),
    ]);
    let query = ["query", "node_type(N), not builtin_type(N)?", "s.yaml", "--format", "tsv"];
    let options = ["--import-map", "https://example.invalid/v1/=mirror", "--import-root", "library"];
    assert_eq!(folder.run(&[&query[..], &options].concat()).clean(), "aType\nbType\n");
    assert_eq!(folder.run(&query).says(1, &["--import-map"]), "");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    // Far more output than a pipe holds.
    let query = "n(A), n(B)?";
    let rules = "n(0). n(X + 1) :- n(X), X < 300.";
    let folder = Folder::with(&[("n.dl", rules), ("ask.dl", &format!("{rules}\n{query}"))]);
    for arguments in [&["query", query, "n.dl"][..], &["run", "ask.dl", "--format", "json"], &["ask.dl"]] {
        let mut child = folder.spawn(arguments);
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        Run::of(child).clean();
    }
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    let folder = Folder::empty();
    let (services, types) = (format!("{CATALOG}/services"), format!("{CATALOG}/types.yaml"));
    let ask = |paths: [&str; 2], threads: &str| {
        let query = "matches(S, N, L), Ops = set { P : wanted_operation(N, _, _, P) }?";
        let mut command = folder.command(&["query", query, "--format", "json"]);
        let output = command.args(paths).env("RAYON_NUM_THREADS", threads).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    let first = ask([&services, &types], "1");
    assert!(first.contains("vendor-mysql"));
    assert_eq!(ask([&services, &types], "4"), first);
    assert_eq!(ask([&types, &services], "2"), first);
}

#[test]
fn a_whole_url_may_be_mapped_to_a_file() {
    let (folder, version) = (Folder::empty(), "tosca_definitions_version: tosca_simple_yaml_1_3");
    folder.write("copy.yaml", &format!("{version}\nnode_types: {{ Cache: {{ derived_from: Root }} }}"));
    folder.write("user.yaml", &format!("{version}\nimports: [ https://example.invalid/types.yaml ]"));
    let map = "https://example.invalid/types.yaml=copy.yaml";
    assert_eq!(folder.run(&["query", r#"node_type("Cache")?"#, "user.yaml", "--import-map", map]).clean(), "true\n");
}
