//! `toscalog resolve`. What it writes is read back as facts.

mod choices;
mod corpus;
mod files;
mod seams;
mod version_2;

use super::{Folder, HEADER, Run};

const NETWORK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/network");

/// An abstract `Store`, and what its substitutes and its users are made of.
const TYPES: &str = "
capability_types:
  Data: { derived_from: tosca.capabilities.Node, properties: { port: { type: integer, required: false } } }
node_types:
  Store:
    derived_from: tosca.nodes.Root
    properties:
      size: { type: integer, default: 1 }
      label: { type: string, required: false }
    attributes: { url: { type: string } }
    capabilities: { data: { type: Data } }
    requirements:
      - disk: { capability: tosca.capabilities.Node, node: Disk, relationship: tosca.relationships.DependsOn, occurrences: [0, 1] }
  Engine:
    derived_from: tosca.nodes.Root
    properties:
      pages: { type: integer, required: false }
      title: { type: string, required: false }
    attributes: { address: { type: string } }
    capabilities: { socket: { type: Data } }
    requirements:
      - volume: { capability: tosca.capabilities.Node, node: tosca.nodes.Root, relationship: tosca.relationships.DependsOn, occurrences: [0, 1] }
  Disk:
    derived_from: tosca.nodes.Root
    properties: { speed: { type: integer, default: 1 } }
  App:
    derived_from: tosca.nodes.Root
    properties: { setting: { type: string, required: false }, number: { type: integer, required: false } }
    requirements:
      - store: { capability: Data, node: Store, relationship: tosca.relationships.DependsOn, occurrences: [0, 1] }
";

/// A substitute for `Store`.
const ENGINE: &str = "
  substitution_mappings:
    node_type: Store
    properties: { size: [pages], label: [title] }
    attributes: { url: [address] }
    capabilities: { data: [engine, socket] }
    requirements: { disk: [engine, volume] }
    interfaces: { Standard: { create: setup } }
  inputs:
    pages: { type: integer, constraints: [less_than: 100] }
    title: { type: string, required: false }
  node_templates:
    engine:
      type: Engine
      properties: { pages: { get_input: pages }, title: { get_input: title } }
      requirements: [dependency: log]
    log: { type: Disk }
  outputs:
    address: { type: string, value: { get_attribute: [engine, address] } }
  workflows:
    setup: { steps: { go: { target: engine, activities: [call_operation: Standard.create] } } }
";

fn topology(body: &str) -> String {
    format!("{HEADER}imports: [types.yaml]\ntopology_template:{body}\n")
}

/// A folder with the types, `engine.yaml`, and this topology as `main.yaml`.
fn shop(main: &str) -> Folder {
    Folder::with(&[
        ("types.yaml", &format!("{HEADER}{TYPES}")),
        ("engine.yaml", &topology(ENGINE)),
        ("main.yaml", &topology(main)),
    ])
}

impl Folder {
    /// Resolves `main.yaml` against the whole folder.
    fn resolve(&self, more: &[&str]) -> Run {
        let run = self.run(&[&["resolve", "main.yaml", "-o", "out/flat.yaml", "--catalog", "."], more].concat());
        assert!(run.status != Some(0) || self.path("out/flat.yaml").exists());
        run
    }

    /// The answers to a query of the flat template, with spaces between the columns.
    #[track_caller]
    fn flat(&self, query: &str) -> Vec<String> {
        let rows = self.run(&["query", query, "out/flat.yaml", "--format", "json"]).clean();
        let columns = query.split(|letter: char| !letter.is_alphanumeric() && !"_\"".contains(letter));
        let mut variables: Vec<_> = columns.filter(|word| word.starts_with(char::is_uppercase)).collect();
        let mut seen = std::collections::HashSet::new();
        variables.retain(|word| seen.insert(*word));
        let rows: Vec<serde_json::Value> = serde_json::from_str(&rows).unwrap();
        let cell =
            |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), |text| text.replace('"', ""));
        rows.iter().map(|row| variables.iter().map(|&name| cell(&row[name])).collect::<Vec<_>>().join(" ")).collect()
    }

    fn nodes(&self) -> Vec<String> {
        self.flat("node(_, N, T)?")
    }

    fn links(&self) -> Vec<String> {
        self.flat("node_link(_, N, R, T)?")
    }

    fn values(&self) -> Vec<String> {
        self.flat("template_element(_E, _, node, N), property_value(_E, P, V)?")
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "no `{old}` in {name}");
        self.write(name, &text.replace(old, new));
    }
}

#[test]
fn each_network_of_the_example_gets_the_substitute_for_its_region() {
    let folder = Folder::empty();
    let template = format!("{NETWORK}/offices.yaml");
    let report = folder.run(&["resolve", &template, "--catalog", NETWORK, "-o", "out/flat.yaml"]).clean();
    assert!(report.contains("us_network: substituted by aws-network (nothing else fits)"), "{report}");
    assert!(report.contains("Standard.create: the workflow us_network_deploy"), "{report}");
    let links = [
        "eu_gateway network eu_network_vnet",
        "eu_network_vnet region netherlands",
        "us_gateway network us_network_subnet",
        "us_network_subnet vpc us_network_vpc",
        "us_network_vpc region virginia",
    ];
    assert_eq!(folder.links(), links);
    assert!(folder.values().contains(&"us_network_subnet cidr_block 10.1.0.0/16".to_owned()));
    let output = folder.flat("template_element(_E, _, output, _), element_facet(_E, value, V)?");
    assert_eq!(output, ["{get_attribute:[eu_network_vnet,resource_id]}"]);
    folder.run(&["check", "out/flat.yaml"]).says(0, &["0 errors"]);
}
