//! The mappings of TOSCA 2.0.

use super::Folder;

const TYPES: &str = "tosca_definitions_version: tosca_2_0
capability_types:
  Power: { properties: { volts: { type: integer, default: 12 } } }
relationship_types:
  Wire: { properties: { length: { type: integer, required: false } } }
node_types:
  Battery: { properties: { charge: { type: integer, default: 1 } }, capabilities: { outlet: Power } }
  Fountain:
    attributes: { flow: { type: integer } }
    capabilities: { spare: Power }
    requirements: [supply: { capability: Power, relationship: Wire, count_range: [1, 2] }]
  Device:
    properties: { level: { type: integer, required: false } }
    attributes: { rate: { type: integer } }
    requirements: [plug: { capability: Power, relationship: Wire, count_range: [1, 2] }]
";

fn service(body: &str) -> String {
    format!("tosca_definitions_version: tosca_2_0\nimports: [url: types.yaml]\nservice_template:{body}\n")
}

/// A fountain with these requirements, and a substitute with these mappings and further templates.
fn garden(requirements: &str, mappings: &str, rest: &str) -> Folder {
    let main = format!(
        "
  node_templates:
    weak: {{ type: Battery }}
    full: {{ type: Battery, properties: {{ charge: 9 }} }}
    f: {{ type: Fountain, directives: [substitute], requirements: [{requirements}] }}"
    );
    let inner = format!(
        "\n  substitution_mappings:\n    node_type: Fountain\n    {mappings}\n  node_templates:\n    pump: {{ type: Device }}\n    {rest}"
    );
    Folder::with(&[("types.yaml", TYPES), ("main.yaml", &service(&main)), ("inner.yaml", &service(&inner))])
}

#[test]
fn assignments_are_shared_out_in_order_or_repeated() {
    let lamp = "lamp: { type: Device }";
    let folder =
        garden("supply: weak, supply: full", "requirements: [supply: [pump, plug], supply: [lamp, plug]]", lamp);
    folder.resolve(&[]).clean();
    assert_eq!(folder.links(), ["f_lamp plug full", "f_pump plug weak"]);

    let folder = garden("supply: weak", "requirements: [supply: [[pump, plug], [lamp, plug]]]", lamp);
    folder.resolve(&[]).clean();
    assert_eq!(folder.links(), ["f_lamp plug weak", "f_pump plug weak"]);

    let folder = garden("supply: { count: 2 }", "requirements:\n      - [supply, 2]: [pump, plug]", "");
    folder.resolve(&[]).clean();
    assert_eq!(folder.links(), ["f_pump plug full", "f_pump plug weak"]);
}

#[test]
fn the_target_takes_the_place_of_a_selectable_node_whose_filter_it_passes() {
    let rest = "lamp: { type: Device, properties: { level: { $get_property: [cell, charge] } }, requirements: [plug: cell] }
    cell: { type: Battery, directives: [select], node_filter: { $greater_than: [{ $get_property: [SELF, charge] }, 5] } }";
    let folder = garden("supply: {}", "requirements: [supply: [cell, [pump, plug]]]", rest);
    folder.resolve(&[]).clean();
    assert_eq!(folder.links(), ["f_lamp plug full", "f_pump plug full"]);
    assert_eq!(folder.values(), ["f_lamp level {get_property:[full,charge]}", "full charge 9"]);
    folder.edit("main.yaml", "supply: {}", "supply: weak");
    folder.resolve(&[]).says(1, &["`weak` fails", "with `1`"]);
}

#[test]
fn paths_lead_across_the_seam() {
    let mappings = "properties:
      [RELATIONSHIP, supply, 0, length]: reach
    attributes: { flow: rate }
    capabilities: { spare: [cell, outlet] }
    requirements: [supply: [pump, plug]]";
    let rest = "cell: { type: Battery, properties: { charge: { $get_input: reach } } }
  inputs: { reach: { type: integer } }
  outputs: { rate: { type: integer, value: { $get_attribute: [pump, rate] } } }";
    let folder =
        garden("supply: { node: weak, relationship: { type: Wire, properties: { length: 30 } } }", mappings, rest);
    let readers = "    a: { type: Device, properties: { level: { $get_attribute: [SELF, RELATIONSHIP, plug, 0, TARGET, flow] } }, requirements: [plug: f] }
    b: { type: Device, properties: { level: { $get_property: [f, CAPABILITY, spare, volts] } }, requirements: [plug: weak] }
    weak:";
    folder.edit("main.yaml", "    weak:", readers);
    folder.resolve(&[]).clean();
    let values = [
        "a level {get_attribute:[f_pump,rate]}",
        "b level {get_property:[f_cell,CAPABILITY,outlet,volts]}",
        "f_cell charge 30",
        "full charge 9",
    ];
    assert_eq!(folder.values(), values);
    assert_eq!(folder.links(), ["a plug f_cell", "b plug weak", "f_pump plug weak"]);
}

#[test]
fn a_mandatory_requirement_is_bound_though_it_is_not_assigned() {
    let folder = garden("", "requirements: [supply: [pump, plug]]", "");
    folder.resolve(&[]).says(1, &["2 targets fit `f.supply`"]);
    let filter = "count_range: [1, 2], node_filter: { $or: [{ $equal: [{ $get_property: [SELF, TARGET, charge] }, 9] }, false] } }]\n  Device";
    folder.edit("types.yaml", "count_range: [1, 2] }]\n  Device", filter);
    folder.resolve(&[]).clean();
    assert_eq!(folder.links(), ["f_pump plug full"]);
}

#[test]
fn one_template_that_stands_for_several_nodes_takes_the_whole_count() {
    let folder = garden("", "", "");
    let main = "
  node_templates:
    cells: { type: Battery, count: 6 }
    pump: { type: Device, requirements: [plug: { node: Battery, count: 2 }] }";
    folder.write("main.yaml", &service(main));
    folder.resolve(&[]).clean();
    assert_eq!(folder.flat("element_facet(_A, node_template, N), element_facet(_A, count, C)?"), ["cells 2"]);
    folder.edit("main.yaml", ", count: 6", "");
    folder.resolve(&[]).says(1, &["`pump.plug` needs 2 targets, and has 1"]);
}

#[test]
fn one_target_may_take_the_place_of_two_selectable_nodes() {
    let rest = "lamp: { type: Device, requirements: [plug: left] }
    bell: { type: Device, requirements: [plug: right] }
    left: { type: Battery, directives: [select] }
    right: { type: Battery, directives: [select] }";
    let folder = garden("supply: full", "requirements: [supply: [left, right]]", rest);
    folder.edit("inner.yaml", "pump: { type: Device }", "");
    folder.resolve(&[]).clean();
    assert_eq!(folder.links(), ["f_bell plug full", "f_lamp plug full"]);
}
