//! Which services substitute which nodes.

use toscalog::{Budget, Catalog};

use crate::{V1_3, V2, load, rows};

const TYPES: &str = "
node_types:
  Base: {derived_from: tosca.nodes.Root, properties: {tier: {type: string, required: false}}}
  Gold: {derived_from: Base, properties: {tier: {type: string, default: gold}}}
  Wide: {derived_from: Base, properties: {width: {type: integer, default: 1}}}
";

fn service(topology: &str) -> String {
    format!("{V1_3}{TYPES}topology_template: {{{topology}}}")
}

fn mappings(keys: &str) -> String {
    service(&format!("substitution_mappings: {{{keys}}}"))
}

#[test]
fn each_network_gets_the_substitute_of_its_region() {
    let example = || Catalog::builder().path("examples/network");
    assert!(example().check().unwrap().is_empty());
    let mut catalog = example().load().unwrap();
    assert_eq!(rows(&mut catalog, "abstract_node(offices, Node)?"), ["eu_network", "us_network"]);
    assert_eq!(
        rows(&mut catalog, "substitutes(Impl, S, Node)?"),
        ["aws-network | offices | us_network", "azure-network | offices | eu_network"]
    );
    assert_eq!(
        rows(&mut catalog, "substitution_rejected(Impl, offices, us_network, Clause, Value)?"),
        ["azure-network | region_name pattern (north|west)europe | us-east-1"]
    );
}

#[test]
fn a_type_above_will_do_only_if_it_lacks_nothing() {
    let nodes = ["Base", "Gold", "Wide"].map(|name| format!("{name}: {{type: {name}, directives: [substitute]}}"));
    let top = service(&format!("node_templates: {{{}, plain: {{type: Base}}}}", nodes.join(", ")));
    let (base, wide, root) = (mappings("node_type: Base"), mappings("node_type: Wide"), mappings("node_type: Root"));
    let mut catalog = load(&[("top.yaml", &top), ("base.yaml", &base), ("wide.yaml", &wide), ("root.yaml", &root)]);
    assert_eq!(
        rows(&mut catalog, "substitutes(Impl, top, Node)?"),
        ["base | Base", "base | Gold", "base | plain", "wide | Base", "wide | Wide"]
    );
    assert_eq!(
        rows(&mut catalog, "substitution_rejected(Impl, top, Node, Clause, _)?"),
        ["base | Wide | node_type Base has no property width"]
    );
    assert_eq!(rows(&mut catalog, "abstract_node(top, Node)?"), ["Base", "Gold", "Wide"]);
}

#[test]
fn before_1_3_a_node_without_an_implementation_is_abstract() {
    let nodes = "node_templates: {bare: {type: Base}, built: {type: Base, interfaces: {Standard: {create: a.sh}}}, \
                 machine: {type: Compute}}";
    let top = service(nodes).replace("1_3", "1_2");
    let base = mappings("node_type: Base").replace("1_3", "1_2");
    assert_eq!(rows(&mut load(&[("top.yaml", &top), ("base.yaml", &base)]), "abstract_node(top, Node)?"), ["bare"]);
}

#[test]
fn a_constant_mapping_is_a_filter_and_an_input_leaves_it_undecided() {
    let top = service(
        "inputs: {tier: {type: string, default: gold}}, node_templates: {any: {type: Base}, \
         tin: {type: Base, properties: {tier: tin}}, late: {type: Base, properties: {tier: {get_input: tier}}}}",
    );
    let gold = mappings("node_type: Base, properties: {tier: gold}");
    let mut catalog = load(&[("top.yaml", &top), ("gold.yaml", &gold)]);
    assert_eq!(rows(&mut catalog, "substitutes(gold, top, Node)?"), ["any"]);
    assert_eq!(rows(&mut catalog, "substitution_rejected(gold, top, Node, _, Value)?"), ["tin | tin"]);
    assert_eq!(
        rows(&mut catalog, "substitution_undecided(gold, top, Node, Clause, Value)?"),
        [r#"late | tier equal gold | {"get_input":"tier"}"#]
    );
    let mut given = load(&[("top.yaml", &top), ("gold.yaml", &gold), ("i.dl", "deployment_input(top, tier, gold).")]);
    assert_eq!(rows(&mut given, "substitutes(gold, top, Node)?"), ["any", "late"]);
}

#[test]
fn a_condition_of_2_0_reads_the_node_and_its_capabilities() {
    let head = format!(
        "{V2}capability_types: {{Port: {{properties: {{number: {{type: integer, default: 80}}}}}}}}\n\
         node_types: {{Site: {{capabilities: {{web: Port}}}}}}\nservice_template:\n"
    );
    let top = format!(
        "{head}  node_templates:\n    plain: {{type: Site, directives: [substitute]}}\n    \
         safe: {{type: Site, directives: [substitute], capabilities: {{web: {{properties: {{number: 443}}}}}}}}"
    );
    let filter = "{$equal: [$get_property: [SELF, CAPABILITY, web, number], 443]}";
    let tls = format!("{head}  substitution_mappings: {{node_type: Site, substitution_filter: {filter}}}");
    assert_eq!(rows(&mut load(&[("top.yaml", &top), ("tls.yaml", &tls)]), "substitutes(tls, top, Node)?"), ["safe"]);
}

/// The budget counts derived rows, so this fails if every filter is tried on every node.
#[test]
fn a_filter_is_tried_only_on_the_nodes_that_it_is_asked_about() {
    const NODES: usize = 600;
    let old = "{properties: [tier: TIER]}";
    let new = "{$or: [$equal: [$get_property: [SELF, tier], TIER], false]}";
    for (version, section, filter) in [(V1_3, "topology_template", old), (V2, "service_template", new)] {
        let head = format!(
            "{version}capability_types: {{Port: {{}}}}\nnode_types:\n  User: {{requirements: [box: Port]}}\n  \
             Box: {{properties: {{tier: {{type: string}}}}, capabilities: {{port: Port}}}}\n{section}:\n"
        );
        let mut top = format!("{head}  node_templates:\n");
        for n in 0..NODES {
            let target = if n % 2 == 0 { format!("n{n}") } else { "Box".to_owned() };
            let filter = filter.replace("TIER", &format!("t{n}"));
            top += &format!("    n{n}: {{type: Box, properties: {{tier: t{n}}}}}\n");
            top +=
                &format!("    u{n}: {{type: User, requirements: [box: {{node: {target}, node_filter: {filter}}}]}}\n");
        }
        let filter = filter.replace("TIER", "t7");
        let only = format!("{head}  substitution_mappings: {{node_type: Box, substitution_filter: {filter}}}");
        let budget = Budget { tuples: 250 * NODES as u64, ..Budget::default() };
        let builder = || Catalog::builder().text("top.yaml", &top).budget(budget);
        assert!(builder().check().unwrap().is_empty());
        let mut catalog = builder().text("only.yaml", &only).load().unwrap();
        assert_eq!(rows(&mut catalog, "substitutes(Impl, S, Node)?"), ["only | top | n7"]);
        assert_eq!(rows(&mut catalog, "substitution_rejected(_, _, Node, _, _)?").len(), NODES - 1);
        let query = r#"requirement_assignment(_F, "top/nodes/u9", _, _), filter_accepts(_F, Node)?"#;
        assert_eq!(rows(&mut catalog, query), ["top/nodes/n9"]);
    }
}

#[test]
fn a_filter_may_stand_under_the_key_node_filter() {
    let top = service("node_templates: {n: {type: Gold, directives: [substitute]}}");
    let filter = |tier| {
        mappings(&format!("node_type: Gold, substitution_filter: {{node_filter: {{properties: [tier: {tier}]}}}}"))
    };
    let mut catalog = load(&[("top.yaml", &top), ("gold.yaml", &filter("gold")), ("tin.yaml", &filter("tin"))]);
    assert_eq!(rows(&mut catalog, "substitutes(Impl, top, n)?"), ["gold"]);
    assert_eq!(rows(&mut catalog, "substitution_rejected(Impl, top, n, Clause, _)?"), ["tin | tier equal tin"]);
}

#[test]
fn such_a_filter_that_cannot_be_read_is_undecided() {
    let top = service("node_templates: {n: {type: Gold, directives: [substitute]}}");
    let odd = mappings("node_type: Gold, substitution_filter: {node_filter: {capabilities: [{a: , properties: [b]}]}}");
    let mut catalog = Catalog::builder().text("top.yaml", &top).text("odd.yaml", &odd).load().unwrap();
    assert_eq!(rows(&mut catalog, "substitution_undecided(Impl, top, n, _, _)?"), ["odd"]);
}
