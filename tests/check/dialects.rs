//! The paper's Example 3 in TOSCA 2.0, and what 2.0 means for matching.

use std::fs::read_to_string;

use toscalog::{Catalog, CatalogBuilder};

use crate::{check, common, listed};

fn rows(builder: &CatalogBuilder, query: &str) -> Vec<String> {
    let mut catalog = builder.load().unwrap();
    assert!(catalog.findings().is_empty(), "{}", catalog.findings());
    common::rows(&mut catalog, query)
}

#[test]
fn example_3_has_the_same_answers_in_2_0_and_across_dialects() {
    for (services, types) in [("server-2.0", "server-2.0"), ("server-2.0", "server"), ("server", "server-2.0")] {
        let files = ["apache-server", "paas-server", "paas-server2"].map(|name| (services, name));
        let builder =
            files.into_iter().chain([(types, "types")]).fold(Catalog::builder(), |builder, (folder, name)| {
                builder.text(
                    &format!("{name}.yaml"),
                    &read_to_string(format!("examples/paper/{folder}/{name}.yaml")).unwrap(),
                )
            });
        let query = r#"best_match(S, "Server", Level)?"#;
        assert_eq!(rows(&builder, query), ["ApacheServer exact", "PaaSServer plugin"]);
        let builder = builder.path("examples/paper/server/synonyms.dl");
        assert_eq!(rows(&builder, query), ["ApacheServer exact", "PaaSServer plugin", "PaaSServer2 flexible"]);
    }
    assert_eq!(listed(&Catalog::builder().path("examples/paper/server-2.0").check().unwrap()), [""; 0]);
}

#[test]
fn a_requirement_is_optional_in_2_0_unless_it_says_otherwise() {
    let text = "tosca_definitions_version: tosca_2_0
capability_types: {C: {}}
node_types: {N: {requirements: [free: C, needed: {capability: C, count_range: [1, 1]}, asked: C, wished: C]}}
service_template: {node_templates: {n: {type: N, requirements: [asked: {}, wished: {optional: true}]}}}";
    let builder = Catalog::builder().text("a.yaml", text);
    assert_eq!(rows(&builder, "boundary_requirement(a, Name, _, _)?"), ["asked", "needed"]);
}

#[test]
fn equal_definitions_in_two_profiles_are_two_types() {
    let file = |body: &str| format!("tosca_definitions_version: tosca_2_0\n{body}");
    let [one, two] = ["one", "two"].map(|name| file(&format!("profile: {name}\ncapability_types: {{Host: {{}}}}")));
    let user = file(
        "imports: [{profile: one, namespace: a}, {profile: two, namespace: b}]
node_types: {Machine: {capabilities: {host: 'a:Host'}}, App: {requirements: [host: 'b:Host']}}
service_template: {node_templates: {m: {type: Machine}, app: {type: App, requirements: [host: m]}}}",
    );
    let findings = check(&[("one.yaml", &one), ("two.yaml", &two), ("user.yaml", &user)]);
    assert_eq!(listed(&findings), ["user.yaml:4 error no-matching-capability"]);
}
