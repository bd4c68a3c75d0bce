//! `toscalog match`.

use serde_json::{Value as Json, json};

use crate::{CATALOG, Folder, HEADER, Run, shared};

fn paper(path: &str) -> String {
    format!("{}/examples/paper/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// Runs `match` on `paths`, with `options` split at spaces.
fn run(folder: &Folder, paths: &[&str], options: &str) -> Run {
    folder.run(&["match"].iter().chain(paths).copied().chain(options.split_whitespace()).collect::<Vec<_>>())
}

fn report(run: Run) -> Json {
    serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{run:?}"))
}

/// Checks that each of `lines` is in `text`, in this order, whatever the spacing.
#[track_caller]
fn shows(text: &str, lines: &[&str]) {
    let mut shown = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    for line in lines {
        assert!(shown.any(|shown| shown.starts_with(line)), "no `{line}` in its place in:\n{text}");
    }
}

#[test]
fn the_overview_lists_services_by_level_and_then_the_near_misses() {
    let text = run(&Folder::empty(), &[CATALOG], "").clean();
    shows(
        &text,
        &[
            "shop.nodes.Cache",
            "exact redis (declares this type)",
            "near miss: memcached",
            "property eviction_policy missing",
            "shop.nodes.Database",
            "exact postgres (declares this type)",
            "plugin postgres-ha",
            "flexible vendor-mysql",
            "whitebox blog",
            "Normative types with a match: ",
        ],
    );
}

#[test]
fn a_stricter_level_turns_looser_matches_into_misses() {
    let text = run(&Folder::empty(), &[CATALOG], "--type shop.nodes.Database --level plugin --misses 2").clean();
    shows(&text, &["plugin postgres-ha", "near miss: vendor-mysql, whose best level is flexible"]);
    assert_eq!(text.matches("near miss").count(), 2);
}

#[test]
fn a_level_of_the_users_own_can_be_asked_for() {
    let paths = [CATALOG, &format!("{CATALOG}/../lenient.dl")];
    shows(
        &run(&Folder::empty(), &paths, "--type Cache --level lenient").clean(),
        &["exact redis", "lenient memcached"],
    );
    run(&Folder::empty(), &paths, "--service memcached --type Cache --level whitebox").says(1, &[]);
}

#[test]
fn unknown_names_are_errors_with_a_suggestion() {
    for (options, meant) in [("--type Cach", "Cache"), ("--service reddis", "redis"), ("--level plugn", "plugin")] {
        run(&Folder::empty(), &[CATALOG], options).says(2, &[&format!("did you mean `{meant}`?")]);
    }
}

#[test]
fn what_was_asked_for_and_has_no_match_exits_with_1() {
    let os = paper("os");
    for options in ["--type OS", "--type OS --service UbuntuOS", "--service UbuntuOS --level exact"] {
        run(&Folder::empty(), &[&os], options).says(1, &[]);
    }
    run(&Folder::empty(), &[&os], "").clean();
}

#[test]
fn paths_without_a_service_get_a_note_and_no_list_of_types() {
    let run = run(&Folder::empty(), &[&paper("os/types.yaml")], "");
    assert_eq!(run.says(0, &["these paths hold no service template"]), "");
}

#[test]
fn example_2_plugs_in_and_says_what_keeps_it_from_exact() {
    let text = run(&Folder::empty(), &[&paper("outline")], "--service S --type N2").clean();
    shows(
        &text,
        &[
            "S matches N2 at the level plugin",
            "capability c1 plugin c1",
            "requirement r2 plugin (not needed)",
            "operation i3.o3 plugin i2.o3",
            "In the way of the level exact:",
            "operation o4 surplus",
            "property p2 surplus",
        ],
    );
}

#[test]
fn example_6_is_retrieve_download_install() {
    let paths = [&*paper("os"), &paper("os/synonyms.dl")];
    let found = report(run(&Folder::empty(), &paths, "--service UbuntuOS --type OS --format json"));
    let features = found["matches"][0]["features"].as_array().unwrap();
    let plans = &features.iter().find(|feature| feature["name"] == "M.InstallPkg").unwrap()["plans"];
    let steps: Vec<_> = plans[0]["steps"].as_array().unwrap().iter().map(|step| &step["operation"]).collect();
    assert_eq!(steps, ["Retrieve", "Download", "Install"]);
    assert_eq!(plans[0]["outputs"], json!([{"name": "succeeded", "from": [{"step": 2, "name": "installed"}]}]));
    assert_eq!(plans[1], Json::Null);
}

#[test]
fn examples_7_and_8_rename_features_and_plan_two_steps() {
    let paths = [&*paper("webenv"), &paper("webenv/synonyms.dl")];
    let pair = |name| run(&Folder::empty(), &paths, &format!("--service WebAppEnvironment --type {name}")).clean();
    shows(
        &pair("WebEnv"),
        &[
            "capability WebAppRuntime flexible WebAppRTE",
            "requirement Container flexible DBMSContainer",
            "operation Management.StartMySQLRuntime flexible Management.StartDBMS, with MySQLRuntimeStarted as MySQLDBMSStarted",
        ],
    );
    shows(
        &pair("IntegratedWebEnv"),
        &[
            "property HostName whitebox HostName of the node server",
            "operation Management.Start whitebox plan: Management.StartDBMS, Management.StartServer",
        ],
    );
}

#[test]
fn each_synonym_of_the_paper_is_suggested_when_it_is_left_out_and_closes_the_gap() {
    let folder = Folder::empty();
    for (example, node_type) in [("outline", "N3"), ("server", "Server"), ("os", "OS"), ("webenv", "WebEnv")] {
        let all = std::fs::read_to_string(paper(&format!("{example}/synonyms.dl"))).unwrap();
        // The first five of Example 7 cover each kind.
        for left_out in all.lines().filter(|line| line.starts_with("synonym")).take(5) {
            let options = format!("--type {node_type} --format json");
            let ask = |fact: &str| {
                folder.write("mine.dl", &all.replace(left_out, fact));
                report(run(&folder, &[&paper(example), "mine.dl"], &options))
            };
            let names = |fact: &str| {
                let mut names: Vec<_> = fact.split(|c: char| !c.is_alphanumeric()).map(str::to_owned).collect();
                names.retain(|name| !name.is_empty());
                names.sort();
                names
            };
            let before = ask("");
            let facts = before["misses"][0]["mismatches"][0]["synonyms"].as_array().unwrap();
            let fact = facts.iter().filter_map(Json::as_str).find(|fact| names(fact) == names(left_out));
            assert_eq!(ask(fact.unwrap_or_else(|| panic!("{left_out} is not in {before}")))["misses"], json!([]));
        }
    }
}

/// A service with these string inputs that declares `declared`.
fn service(inputs: &[&str], declared: &str) -> String {
    let inputs: String = inputs.iter().map(|name| format!("{name}: {{ type: string }}, ")).collect();
    format!(
        "{HEADER}imports: [ types.yaml ]
topology_template: {{ inputs: {{ {inputs} }}, substitution_mappings: {{ node_type: {declared} }} }}"
    )
}

#[test]
fn a_service_that_declares_the_type_is_shown_however_far_it_is() {
    let types = "node_types: { N: { properties: { a: { type: string }, b: { type: string } } }, Bare: {}, Empty: {} }";
    let folder = Folder::with(&[
        ("types.yaml", &format!("{HEADER}{types}")),
        ("far.yaml", &service(&[], "N")),
        ("near.yaml", &service(&["a"], "Bare")),
    ]);
    let text = run(&folder, &["."], "--misses 0").clean();
    shows(
        &text,
        &[
            "N",
            "no match",
            "falls short: far (declares this type)",
            "Bare (has no features)",
            "plugin near (declares this type)",
            "Types without features, which nearly every service matches: Bare, Empty",
        ],
    );
    assert_eq!((text.matches("near miss").count(), text.matches("Empty").count()), (0, 1));
    shows(&run(&folder, &["."], "--service far.yaml").says(1, &[]), &["far", "no match", "falls short: N (declared)"]);
}

#[test]
fn a_long_report_is_cut_short_and_says_so_but_json_is_whole() {
    let types: String = (0..40).map(|at| format!("  T{at}: {{ properties: {{ a: {{ type: string }} }} }}\n")).collect();
    let folder = Folder::with(&[("types.yaml", &format!("{HEADER}node_types:\n{types}"))]);
    (0..30).for_each(|at| folder.write(&format!("s{at}.yaml"), &service(&["a"], "T9")));
    let text = run(&folder, &["."], "").clean();
    assert!(text.lines().count() < 350, "{text}");
    assert_eq!(text.matches("(declares this type)").count(), 30);
    shows(&text, &["T9", "T0", "and 20 more: 20 exact", "Types not shown"]);
    assert_eq!(run(&folder, &["."], "--all").clean().matches("  exact  ").count(), 1200);
    assert_eq!(report(run(&folder, &["."], "--format json"))["matches"].as_array().unwrap().len(), 1200);
}

#[test]
fn a_long_report_still_has_every_service_that_declares_a_type() {
    let properties: String = (0..6).map(|at| format!("p{at}: {{ type: string }}, ")).collect();
    let types: String = (0..40).map(|at| format!("  T{at}: {{ properties: {{ {properties} }} }}\n")).collect();
    let folder = Folder::with(&[("types.yaml", &format!("{HEADER}node_types:\n{types}"))]);
    (0..40).for_each(|at| folder.write(&format!("s{at}.yaml"), &service(&[], &format!("T{at}"))));
    folder.write("whole.yaml", &service(&["p0", "p1", "p2", "p3", "p4", "p5"], "tosca.nodes.Root"));
    let text = run(&folder, &["."], "").clean();
    assert_eq!(text.matches("(declares this type)").count(), 41, "{text}");
    shows(&text, &["no match among the services that declare it", "Types not shown in full"]);
    assert!(!text.contains("no match\n"), "{text}");
}

#[test]
fn names_reach_queries_and_the_terminal_as_text() {
    let types = r#"node_types: { "N\")\e[2J": { properties: { "a\"\e": { type: string } } } }"#;
    let folder =
        Folder::with(&[("s.yaml", &format!("{HEADER}{types}\ntopology_template: {{ inputs: {{ b: {{}} }} }}"))]);
    let text = run(&folder, &["."], "").clean();
    assert!(text.contains(r#"synonym(b, "a\"\u{1b}")."#) && !text.contains('\x1b'), "{text}");
}

fn corpus(paths: &[&str], options: &str) -> String {
    let paths: Vec<_> = paths.iter().map(|path| shared(&format!("corpus/{path}"))).collect();
    run(&Folder::empty(), &paths.iter().map(String::as_str).collect::<Vec<_>>(), options).out
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn the_oasis_tutorials_substitute_keeps_one_property_inside() {
    let paths = ["oasis-community/examples/1.3/tutorial/substitution-mapping.yaml"];
    shows(&corpus(&paths, ""), &["SuperLoadBalancer", "whitebox Substitution Mapping Example (declares this type)"]);
    let pair = corpus(&paths, &format!("--type SuperLoadBalancer --service {}/{}", shared("corpus"), paths[0]));
    shows(&pair, &["In the way of the level flexible:", "property algorithm only inside the service"]);
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn tosca_parsers_subsystems_match_the_types_that_they_declare() {
    let text = |name| corpus(&["tosca-parser/samples/tests/data/topology_template"], &format!("--service {name}"));
    shows(&text("transactionsubsystem"), &["plugin example.TransactionSubsystem (declared)"]);
    shows(&text("databasesubsystem"), &["whitebox example.DatabaseSubsystem (declared)"]);
}

#[test]
#[ignore = "needs TOSCALOG_SHARED"]
fn both_flavours_of_a_tacker_vnf_map_requirements_that_their_type_lacks() {
    shows(
        &corpus(&["tacker/samples/practical_vnf_package"], "--type Sample.VNF.Node"),
        &[
            "falls short: df_scalable (declares this type)",
            "requirement VDU0_extnet surplus",
            "falls short: df_ha (declares this type)",
            "requirement RT_extnet surplus",
        ],
    );
}
