//! Matching never tries every service for every type. This is shown by counting the engine's work as a catalog grows.

use toscalog::Catalog;

use crate::{load, tosca};

/// Each shape is what type or service number `#` has: properties, the parameters of its operation, and for a service
/// a further workflow. Every service needs a host and has a policy, and every type allows both.
const SHAPES: [(&str, &str, &str); 4] = [
    // One property is common to all, and operations have no parameters.
    ("port: { type: integer }, own#: { type: string }", "", ""),
    // Only operations tell them apart.
    ("", "inputs: { a#: { type: string } }, outputs: { b#: { type: string } }", ""),
    // Every operation gives the same output.
    ("", "inputs: { a#: { type: string } }, outputs: { ok: { type: boolean } }", ""),
    // Every service has a plan for every operation.
    (
        "port: { type: integer }, own#: { type: string }",
        "inputs: { a#: { type: string } }, outputs: { ok: { type: boolean } }",
        "ping: { outputs: { ok: { type: boolean } } }",
    ),
];

/// That many types, with two services each.
fn catalog((properties, parameters, workflow): (&str, &str, &str), types: usize) -> Catalog {
    let common = "derived_from: tosca.nodes.Root, requirements: [ host: tosca.capabilities.Compute ]";
    let operations = format!("interfaces: {{ Admin: {{ operations: {{ op#: {{ {parameters} }} }} }} }}");
    let node_type = format!("  Type#: {{ {common}, properties: {{ {properties} }}, {operations} }}\n");
    let service = tosca(&format!(
        "imports: [ types.yaml ]\ntopology_template:\n  inputs: {{ {properties} }}\n  \
         node_templates: {{ inner: {{ type: Inner }} }}\n  policies: [ keep: {{ type: tosca.policies.Update }} ]\n  \
         workflows: {{ op#: {{ {parameters} }}, {workflow} }}"
    ));
    let numbered = |text: &str, number: usize| text.replace('#', &(number % types).to_string());
    let definitions: String = (0..types).map(|number| numbered(&node_type, number)).collect();
    let mut files =
        vec![("types.yaml".to_owned(), tosca(&format!("node_types:\n  Inner: {{ {common} }}\n{definitions}")))];
    files.extend((0..2 * types).map(|number| (format!("s{number}.yaml"), numbered(&service, number))));
    load(&files)
}

fn work(shape: (&str, &str, &str), types: usize, query: &str) -> u64 {
    let mut catalog = catalog(shape, types);
    let answers = catalog.query(query).unwrap();
    let own = answers.rows().filter(|row| row[1].to_string().starts_with("Type"));
    assert_eq!(own.count(), 2 * types * 3, "each service matches its own type at three levels");
    catalog.engine().last_work()
}

#[test]
fn four_times_the_catalog_is_not_sixteen_times_the_work() {
    for shape in SHAPES {
        let [small, large] = [100, 400].map(|types| work(shape, types, "matches(S, N, Level)?"));
        assert!(large < 6 * small, "{small} grew to {large} for {shape:?}");
    }
}

#[test]
fn mismatches_of_one_service_or_one_type_do_not_take_all_pairs() {
    for shape in [SHAPES[1], SHAPES[3]] {
        for pair in [r#"s1, "Type2""#, "s1, N", r#"S, "Type2""#] {
            let [small, large] = [60, 240].map(|types| {
                let mut catalog = catalog(shape, types);
                assert!(!catalog.query(&format!("mismatch({pair}, Level, Kind, Name, Reason)?")).unwrap().is_empty());
                catalog.engine().last_work()
            });
            assert!(large < 6 * small, "{small} grew to {large} for {pair} and {shape:?}");
        }
    }
}
