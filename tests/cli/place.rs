//! `toscalog place`, and placement files among the paths of the other commands.

mod demand;

use serde_json::{Value, json};

use crate::{Folder, HEADER, Run};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/placement");
const POLICY: &str = "policyGroup:
  - {policyName: site, rules: {north: [A, B], south: [C], any: [A, B, C], none: []}}
  - {policyName: tier, rules: {gold: [A, C], tin: [B]}}
  - {policyName: owner, rules: {us: [A, B, C]}}
";

/// The case study, and the policy above in each combination of options.
fn folder() -> Folder {
    let folder = Folder::empty();
    for entry in std::fs::read_dir(EXAMPLES).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file()) {
        let name = format!("paper/{}", entry.file_name().display());
        folder.write(&name, &std::fs::read_to_string(entry.path()).unwrap());
    }
    for (select, strategy) in [("all", "strict"), ("all", "easy"), ("random", "strict")] {
        let text = format!("{POLICY}selectAlgorithm: {select}\nevaluateStrategy: {strategy}\n");
        folder.write(&format!("{select}-{strategy}.yaml"), &text);
    }
    folder
}

fn place(folder: &Folder, policy: &str, request: &str, more: &[&str]) -> Run {
    folder.run(&[&["place", "--policy", policy, "--request", request], more].concat())
}

fn report(folder: &Folder, policy: &str, request: &str, more: &[&str], status: i32) -> Value {
    serde_json::from_str(&place(folder, policy, request, &[more, &["--format", "json"]].concat()).says(status, &[]))
        .unwrap()
}

/// The value of `key` in each object of a list.
fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|object| object[key].clone()).collect()
}

/// Writes `request.yaml` with a subrequest for each group, named like it, and `app.yaml` with these nodes and groups.
fn write_case(folder: &Folder, nodes: &str, groups: &[(&str, &str, &str)]) {
    let group = |(name, members, _): &(_, _, _)| format!("{name}: {{type: tosca.groups.Root, members: [{members}]}}");
    let written = groups.iter().map(group).collect::<Vec<_>>().join(", ");
    folder
        .write("app.yaml", &format!("{HEADER}topology_template:\n  groups: {{{written}}}\n  node_templates:\n{nodes}"));
    let subrequest = |(name, _, conditions): &(_, _, _)| {
        format!(
            "- {{name: {name}, deployConditions: {{{conditions}}}, resourceRequirement: {{topologyGroup: {name}}}}}\n"
        )
    };
    folder.write("request.yaml", &groups.iter().map(subrequest).collect::<String>());
}

fn machines(cpus: &[u32]) -> String {
    let machine = |(at, cpus)| {
        format!("    m{at}: {{type: Compute, capabilities: {{host: {{properties: {{num_cpus: {cpus}}}}}}}}}\n")
    };
    cpus.iter().enumerate().map(machine).collect()
}

fn write_pools(folder: &Folder, pools: &[(&str, u32)]) {
    let pool = |(at, (contexts, cpus)): (usize, &(_, _))| {
        format!(
            "- {{name: p{at}, provider: x, contexts: [{contexts}], cpus: {cpus}, memory: 1 GiB, disk: unlimited}}\n"
        )
    };
    folder.write("pools.yaml", &format!("cloudPools:\n{}", pools.iter().enumerate().map(pool).collect::<String>()));
}

const WITH_POOLS: &[&str] = &["app.yaml", "--pools", "pools.yaml"];

#[test]
fn the_case_study_gives_the_papers_contexts() {
    let folder = folder();
    let one = report(&folder, "paper/policy.json", "paper/scenario-one.json", &["paper/wordpress.yaml"], 0);
    let database = ["PolicyContext1", "PolicyContext2", "PolicyContext6", "PolicyContext7"];
    assert_eq!(column(&one["subrequests"], "eligible"), json!([database, ["PolicyContext4"]]));
    let apache = json!({"node": "apache", "context": "PolicyContext4", "pool": null, "provider": null, "demand": null});
    assert_eq!(one["nodes"][0], apache);
    let more = ["paper/wordpress.yaml", "--pools", "paper/pools.yaml", "--seed", "1"];
    assert_eq!(
        place(&folder, "paper/policy.json", "paper/scenario-two.json", &more).clean(),
        "selectAlgorithm random (--seed 1), evaluateStrategy easy

demoSceneTwo (all_group): placed in PolicyContext2
  eligible  PolicyContext2

node          context         pool       provider
apache        PolicyContext2  frankfurt  openstack
db_server     PolicyContext2  frankfurt  openstack
mysql         PolicyContext2  frankfurt  openstack
web_server    PolicyContext2  frankfurt  openstack
wordpress     PolicyContext2  frankfurt  openstack
wordpress_db  PolicyContext2  frankfurt  openstack

pool       cpus     memory              disk
frankfurt  3 of 32  24576 MB of 128 GB  50.05 TB of 80 TB

success: 1 of 1 subrequest placed
"
    );
}

#[test]
fn a_folder_of_placement_files_joins_with_its_topology() {
    let folder = folder();
    let query = "placement_member(R, wordpress, mysql), eligible(R, C), placement_allows(location, fra, C)?";
    let rows = folder.run(&["query", query, "paper", "--format", "tsv"]).clean();
    assert_eq!(rows, "data\tPolicyContext2\ndemoSceneTwo\tPolicyContext2\nsubrequest1\tPolicyContext2\n");
    folder.run(&["check", "paper", "--strict"]).says(0, &["0 errors"]);
    let proof = folder.run(&["explain", r#"eligible(subrequest2, "PolicyContext4")"#, "paper"]).clean();
    assert!(proof.contains("policy.json:"), "{proof}");
}

#[test]
fn files_that_are_loaded_together_do_not_mix() {
    let folder = folder();
    folder.write("x/r.yaml", "- {name: web, deployConditions: {site: south}}");
    folder.write("y/r.yaml", "- {name: web, deployConditions: {tier: tin}}");
    folder.write("y/values.yaml", "policyGroup: admins\nresourceRequirement: {cpu: 1}");
    folder.write("y/iam.json", r#"{"policyName": "not ours", "statement": []}"#);
    let ask = |paths: &[&str]| folder.run(&[&["query", "eligible(R, C)", "--format", "tsv"], paths].concat());
    assert_eq!(ask(&["all-easy.yaml", "x", "y"]).clean(), "web@x/r.yaml\tC\nweb@y/r.yaml\tB\n");
    assert_eq!(
        ask(&["all-easy.yaml", "all-strict.yaml", "x"]).says(1, &["rival-policies", "3 files were left out"]),
        ""
    );
    assert_eq!(ask(&["x"]).says(1, &["missing-policy"]), "");
    folder.run(&["check", "all-easy.yaml", "all-strict.yaml", "x"]).says(0, &["0 errors, 3 warnings"]);
    place(&folder, "all-easy.yaml", "x/r.yaml", &["y/r.yaml"]).says(2, &["several-requests"]);
    // A folder's other request is not part of the job.
    let two = report(&folder, "paper/policy.json", "paper/scenario-two.json", &["paper"], 0);
    assert_eq!((column(&two["subrequests"], "name"), &two["pools"]), (json!(["demoSceneTwo"]), &json!([])));
}

#[test]
fn a_policy_saved_on_windows_gives_the_same_answers() {
    let folder = folder();
    let ask = || folder.run(&["query", "eligible(R, C)", "paper", "--format", "tsv"]).clean();
    let (clean, text) = (ask(), format!("\u{feff}{}", folder.read("paper/policy.json").replace('\n', "\r\n")));
    for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        std::fs::write(folder.path("paper/policy.json"), bytes).unwrap();
        assert_eq!(ask(), clean);
    }
}

#[test]
fn policies_in_files_of_their_own_make_a_group() {
    let folder = Folder::with(&[
        ("site.json", r#"{"policyName": "site", "rules": {"1": ["A", "B"]}}"#),
        ("tier.yaml", "policyName: tier\nrules: {on: [B, C]}"),
        ("request.yaml", "[{name: both, deployConditions: {site: 1, tier: on}}, {name: free}]"),
    ]);
    let placed = report(&folder, "site.json", "request.yaml", &["--policy", "tier.yaml"], 0);
    assert_eq!(column(&placed["subrequests"], "contexts"), json!([["B"], ["A", "B", "C"]]));
}

#[test]
fn the_papers_own_slips_are_errors_with_a_way_out() {
    let folder = folder();
    let (request, template) = (folder.read("paper/scenario-one.json"), folder.read("paper/wordpress.yaml"));
    for (text, phrases) in [
        (request.replace("on_premise_group", "on_primes_group"), ["bad.json:5:", "did you mean `on_premise_group`?"]),
        (request.replace('[', "{").replace(']', "}"), ["bad.json:1:1", "write `[` and `]`"]),
        (request.replace("on-premises", "on-premise"), ["unknown-rule", "did you mean `on-premises`?"]),
        (request.replace("ownership", "Ownership"), ["unknown-policy", "did you mean `ownership`?"]),
        (request.replace("deployConditions", "deployCondition"), ["unknown-key", "did you mean `deployConditions`?"]),
        (request.replace("subrequest2", "subrequest1"), ["duplicate-name", "bad.json:8:"]),
        (request.replace(']', ""), ["yaml-syntax", "bad.json:"]),
    ] {
        folder.write("slip/bad.json", &text);
        assert_eq!(
            place(&folder, "paper/policy.json", "slip/bad.json", &["paper/wordpress.yaml"]).says(2, &phrases),
            ""
        );
        let paths = ["paper/policy.json", "paper/wordpress.yaml", "slip"];
        folder.run(&[&["query", "eligible(R, C)"], &paths[..]].concat()).says(1, &phrases);
        let findings = folder.run(&[&["check"], &paths[..]].concat()).says(1, &[]);
        assert!(phrases.iter().all(|phrase| findings.contains(phrase)), "{findings}");
    }
    folder.write("bad.yaml", &template.replace("apache, web_server]", "apache, webserver]"));
    place(&folder, "paper/policy.json", "paper/scenario-one.json", &["bad.yaml"])
        .says(2, &["did you mean `web_server`?", "bad.yaml:64:36"]);
    let paths = ["paper/policy.json", "paper/scenario-one.json", "bad.yaml"];
    folder
        .run(&[&["query", "placement_member(R, S, N)"], &paths[..]].concat())
        .says(1, &["did you mean `web_server`?"]);
    let findings = folder.run(&[&["check"], &paths[..]].concat()).says(1, &["1 error,"]);
    assert!(findings.contains("did you mean `web_server`?"), "{findings}");
    place(&folder, "paper/scenario-one.json", "paper/policy.json", &[]).says(2, &["where a policy file is expected"]);
}

#[test]
fn the_printed_seed_repeats_a_random_choice_among_all_that_have_room() {
    let folder = folder();
    let run = |more: &[&str]| {
        let more = [&["paper/wordpress.yaml", "--pools", "paper/pools.yaml"], more].concat();
        report(&folder, "paper/policy.json", "paper/scenario-one.json", &more, 0)
    };
    let first = run(&[]);
    assert_eq!(run(&["--seed", &first["seed"].to_string()]), first);
    let picked = |seed: u32| run(&["--seed", &seed.to_string()])["nodes"][1]["context"].as_str().unwrap().to_owned();
    let picked: std::collections::BTreeSet<_> = (0..12).map(picked).collect();
    assert_eq!(Vec::from_iter(picked), ["PolicyContext2", "PolicyContext6", "PolicyContext7"]);
}

#[test]
fn all_spreads_hosts_evenly_and_a_node_stays_with_its_host() {
    let folder = folder();
    let guest = "    web: {type: WebServer, requirements: [host: m4]}\n    stray: {type: Compute}\n";
    write_case(&folder, &(machines(&[1; 6]) + guest), &[("g", "m0, m1, m2, m3, m5, web", "site: any")]);
    let placed = report(&folder, "all-strict.yaml", "request.yaml", &["app.yaml"], 0);
    assert_eq!(column(&placed["nodes"], "context"), json!(["A", "B", "C", "A", "B", "C", "B"]));
    assert_eq!(placed["unplaced"], json!(["stray"]));
}

#[test]
fn strict_places_all_or_nothing_and_easy_names_what_is_left() {
    let folder = folder();
    let groups = [("good", "m0", "site: south"), ("bad", "m1", "owner: us, site: south, tier: tin")];
    write_case(&folder, &machines(&[1, 1]), &groups);
    let strict = report(&folder, "all-strict.yaml", "request.yaml", &["app.yaml"], 1);
    assert_eq!(
        (column(&strict["subrequests"], "status"), &strict["nodes"]),
        (json!(["withheld", "failed"]), &json!([]))
    );
    assert_eq!(column(&strict["subrequests"][1]["reason"]["conflict"], "policy"), json!(["site", "tier"]));
    let easy = place(&folder, "all-easy.yaml", "request.yaml", &["app.yaml"]).clean();
    for line in [
        "bad (bad): failed (proven): no context meets `site: south` and `tier: tin` together\n",
        "  owner: us    allows A, B, C\n",
        "unplaced subrequests: bad\nunplaced nodes: m1\npartial success: 1 of 2",
    ] {
        assert!(easy.contains(line), "{easy}");
    }
}

#[test]
fn a_failure_says_whether_it_is_proven() {
    let folder = folder();
    write_pools(&folder, &[("A, B", 4)]);
    let groups = [("a", "m0", "tier: gold"), ("b", "m1", "tier: tin"), ("c", "m2", ""), ("d", "m3", "site: south")];
    write_case(&folder, &machines(&[3, 3, 5, 1]), &groups);
    let reasons = column(&report(&folder, "all-easy.yaml", "request.yaml", WITH_POOLS, 0)["subrequests"], "reason");
    assert_eq!(column(&reasons, "code"), json!([null, "no-packing", "host-too-large", "no-pool"]));
    assert_eq!(column(&reasons, "proven"), json!([null, false, true, true]));
}

#[test]
fn an_earlier_subrequest_makes_room_for_a_later_one() {
    let folder = folder();
    write_pools(&folder, &[("A", 10), ("A", 10)]);
    write_case(
        &folder,
        &machines(&[5, 4, 3, 3, 3, 2, 9]),
        &[("a", "m0, m1", ""), ("b", "m2, m3, m4, m5", ""), ("c", "m6", "")],
    );
    let placed = report(&folder, "all-easy.yaml", "request.yaml", WITH_POOLS, 0);
    assert_eq!(column(&column(&placed["pools"], "used"), "cpus"), json!([10, 10]));
    assert_eq!(placed["unplaced"], json!(["m6"]));
}

#[test]
fn subrequests_that_share_a_host_are_both_obeyed_or_both_fail() {
    let folder = folder();
    let nodes = machines(&[1]) + "    web: {type: WebServer, requirements: [host: m0]}\n";
    for policy in ["all-strict.yaml", "random-strict.yaml"] {
        write_case(&folder, &nodes, &[("a", "m0", "site: north"), ("b", "web", "tier: gold")]);
        assert_eq!(
            column(&report(&folder, policy, "request.yaml", &["app.yaml"], 0)["nodes"], "context"),
            json!(["A", "A"])
        );
        write_case(&folder, &nodes, &[("a", "m0", "site: north"), ("b", "web", "site: south")]);
        let reasons = column(&report(&folder, policy, "request.yaml", &["app.yaml"], 1)["subrequests"], "reason");
        assert_eq!(column(&reasons, "code"), json!(["split-host", "split-host"]));
    }
}

#[test]
fn demand_follows_units_inputs_and_instances_and_is_never_guessed() {
    let folder = folder();
    write_pools(&folder, &[("A", 64)]);
    let nodes =
        "    m: {type: Compute, capabilities: {scalable: {properties: {max_instances: 4, default_instances: 2}},
      host: {properties: {num_cpus: {get_input: cpus}, mem_size: 512 MiB, disk_size: {get_input: disk}}}}}
  inputs: {cpus: {type: integer, default: 3}, disk: {type: scalar-unit.size}}\n";
    write_case(&folder, nodes, &[("g", "m", "")]);
    place(&folder, "all-strict.yaml", "request.yaml", WITH_POOLS).says(2, &["`disk_size` of `m`", "app.yaml:5:"]);
    folder.write("inputs.dl", r#"deployment_input(app, disk, "1.5 TB")."#);
    let placed = report(&folder, "all-strict.yaml", "request.yaml", &[WITH_POOLS, &["inputs.dl"]].concat(), 0);
    assert_eq!(placed["pools"][0]["used"], json!({"cpus": 6, "memory": 1 << 30, "disk": 3_000_000_000_000_u64}));
    folder.write("pools.yaml", &folder.read("pools.yaml").replace("1 GiB", "1024"));
    place(&folder, "all-strict.yaml", "request.yaml", WITH_POOLS).says(2, &["pools.yaml:2:", "a size with its unit"]);
}

#[test]
fn the_example_rules_veto_contexts_and_keep_the_tiers_apart() {
    let folder = folder();
    for seed in ["1", "2", "3", "4"] {
        let more = ["paper/wordpress.yaml", "paper/apart.dl", "--seed", seed];
        let placed = report(&folder, "paper/policy.json", "paper/on-premises.yaml", &more, 0);
        let mut contexts: Vec<_> =
            (0..2).map(|at| placed["subrequests"][at]["contexts"][0].as_str().unwrap()).collect();
        contexts.sort_unstable();
        assert_eq!(contexts, ["PolicyContext2", "PolicyContext7"]);
        assert_eq!(column(&placed["subrequests"][0]["vetoed"], "context"), json!(["PolicyContext1", "PolicyContext6"]));
    }
    folder.write("no.dl", r#"placement_veto("demoSceneTwo", "PolicyContext2", full). placement_veto("demoSceneTwo", "PolicyContex2", x)."#);
    let text = place(&folder, "paper/policy.json", "paper/scenario-two.json", &["no.dl"])
        .says(1, &["no.dl:1:", "did you mean `PolicyContext2`?"]);
    assert!(text.contains("every eligible context is vetoed") && text.contains("PolicyContext2: full"), "{text}");
}

#[test]
fn the_example_veto_sees_a_database_that_only_its_host_brings_along() {
    let folder = folder();
    folder.write(
        "app.yaml",
        &folder.read("paper/wordpress.yaml").replace("[wordpress_db, mysql, db_server]", "[db_server]"),
    );
    let placed = report(&folder, "paper/policy.json", "paper/on-premises.yaml", &["app.yaml", "paper/apart.dl"], 0);
    assert_eq!(column(&placed["subrequests"][0]["vetoed"], "context"), json!(["PolicyContext1", "PolicyContext6"]));
}

#[test]
fn hosting_is_known_by_any_spelling_and_an_unnamed_host_is_reported() {
    let folder = folder();
    let nodes = machines(&[1])
        + "    agent: {type: tosca.nodes.Root, requirements: [dependency: {node: m0, relationship: hostedOn}]}
    dbms: {type: DBMS}
relationship_types: {hostedOn: {derived_from: tosca.relationships.Root}}\n";
    write_case(&folder, &nodes, &[("g", "agent, dbms", "")]);
    let out =
        place(&folder, "all-strict.yaml", "request.yaml", &["app.yaml"]).says(0, &["no host is named for `dbms`,"]);
    assert!(out.contains("\nm0 ") && !out.contains("unplaced"), "{out}");
}

#[test]
fn a_file_that_is_named_twice_counts_once() {
    let (folder, policy, request) = (folder(), "paper/policy.json", "paper/scenario-two.json");
    let once = ["paper/wordpress.yaml", "--seed", "1"];
    let twice = [&once[..], &["./paper/policy.json", request, "--policy", policy]].concat();
    assert_eq!(report(&folder, policy, request, &twice, 0), report(&folder, policy, request, &once, 0));
}
