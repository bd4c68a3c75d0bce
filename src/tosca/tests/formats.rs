//! How a file is saved does not change its facts.

use std::collections::BTreeSet;

use super::folders::{folder, open};
use super::xml::{SHOP, definitions};
use crate::datalog::Facts;

/// Every fact but those that hold a line or a path.
fn facts(bytes: &[u8]) -> BTreeSet<String> {
    let folder = folder(&[]);
    std::fs::write(folder.path().join("shop.tosca"), bytes).unwrap();
    let loaded = open(&folder, &[""]).clean().loaded;
    let path = folder.path().to_str().unwrap();
    let rows = loaded.facts.iter().flat_map(Facts::iter).filter(|&(predicate, ..)| predicate != "defined_at");
    rows.map(|(predicate, row, _)| format!("{predicate}{row:?}").replace(path, "")).collect()
}

const PLAIN: &str = "tosca_definitions_version: tosca_simple_yaml_1_3
description: |
  Café
  and more
node_types:
  Web:
    properties:
      port: {type: integer, required: false}
      admin: {type: integer, required: false, default: 81}
topology_template:
  node_templates:
    a: {type: Web, properties: {port: 80}}
    b: {type: Web, properties: {port: 80}}
";

const ANCHORED: &str = "--- # a shop
tosca_definitions_version: 'tosca_simple_yaml_1_3'
description: \"Caf\\u00e9\\nand more\\n\"
node_types:
  Web:
    properties:
      port: &port {type: integer, required: false} # shared
      admin: {<<: *port, default: 81}
topology_template: {node_templates: {a: &a {type: Web, properties: {port: 80}}, b: *a}}
";

const JSON: &str = r#"{
	"topology_template": {"node_templates": {
		"a": {"type": "Web", "properties": {"port": 80}}, "b": {"type": "Web", "properties": {"port": 80}}}},
	"node_types": {"Web": {"properties": {
		"port": {"type": "integer", "required": false}, "admin": {"type": "integer", "required": false, "default": 81}}}},
	"description": "Café\nand more\n", "tosca_definitions_version": "tosca_simple_yaml_1_3"
}"#;

#[test]
fn anchors_comments_and_json_give_the_same_facts() {
    assert!(facts(PLAIN.as_bytes()).iter().any(|fact| fact.starts_with("property_value")));
    assert_eq!(facts(ANCHORED.as_bytes()), facts(PLAIN.as_bytes()));
    assert_eq!(facts(JSON.as_bytes()), facts(PLAIN.as_bytes()));
}

#[test]
fn marks_line_ends_and_utf16_give_the_same_facts() {
    let xml = definitions(&format!("<documentation>Café\nand <!-- not --> more</documentation>{SHOP}"));
    for text in [PLAIN, JSON, &format!("<?xml version='1.0' encoding='UTF-16'?>\n{xml}")] {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide = |order: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(order).collect::<Vec<_>>();
        for bytes in [windows.as_bytes(), &wide(u16::to_le_bytes), &wide(u16::to_be_bytes)] {
            assert_eq!(facts(bytes), facts(text.as_bytes()));
        }
    }
}

#[test]
fn imports_may_be_nested_a_thousand_deep() {
    let link =
        |n| (format!("{n}.yaml"), if n <= 1000 { format!("+imports: [{}.yaml]", n + 1) } else { "+".to_owned() });
    let chain: Vec<_> = (0..=1001).map(link).collect();
    let folder = folder(&chain.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>());
    assert_eq!(open(&folder, &["1.yaml"]).clean().rows("tosca_file").len(), 1001);
    assert_eq!(open(&folder, &["0.yaml"]).findings()[0], "1000.yaml:2 too-deep");
}

#[test]
fn a_huge_file_is_refused_only_if_it_is_tosca() {
    let folder = folder(&[("big.yaml", "+")]);
    std::fs::File::options().write(true).open(folder.path().join("big.yaml")).unwrap().set_len(65 << 20).unwrap();
    assert_eq!(open(&folder, &[""]).findings(), ["too-large"]);
    std::fs::File::create(folder.path().join("big.yaml")).unwrap().set_len(65 << 20).unwrap();
    open(&folder, &[""]).clean();
}
