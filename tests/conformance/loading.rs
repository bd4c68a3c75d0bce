//! Protocols as facts, from each place in which one can be written.

use toscalog::Catalog;

use crate::{lengths, load, rows};

const LAMP: &str = "initial_state: dark
states: {dark: , lit: {requires: [power], offers: [light]}}
transitions: [{source: dark, target: lit, interface: Switch, operation: press, requires: [power]}]
fault_handlers: [{source: lit, target: dark}]
";

const XML: &str = r#"<Definitions xmlns="http://docs.oasis-open.org/tosca/ns/2011/12" xmlns:t="urn:t" targetNamespace="urn:t"
    xmlns:m="urn:protocols" id="lamps">
  <NodeType name="Fitting"><InstanceStates>
    <InstanceState state="a"/>
    <InstanceState state="b">
      <m:ReliesOn><m:Requirement name="power"/></m:ReliesOn><m:Offers><m:Capability name="light"/></m:Offers>
    </InstanceState>
  </InstanceStates></NodeType>
  <NodeType name="Lamp"><DerivedFrom typeRef="t:Fitting"/><m:ManagementProtocol>
    <m:InitialState state="a"/>
    <m:Transitions><m:Transition sourceState="a" targetState="b" interfaceName="Switch" operationName="press">
      <m:ReliesOn><m:Requirement name="power"/></m:ReliesOn>
    </m:Transition></m:Transitions>
    <m:FaultHandlers><m:FaultHandler sourceState="b" targetState="a"/></m:FaultHandlers>
  </m:ManagementProtocol></NodeType>
  <NodeType name="DeskLamp"><DerivedFrom typeRef="t:Lamp"/></NodeType>
</Definitions>"#;

fn template(version: &str, topology: &str, protocol: &str) -> String {
    format!(
        "tosca_definitions_version: {version}
node_types: {{Thing: {{}}}}
policy_types:
  tosker.policies.Protocol: {{properties: {{initial_state: {{type: string}}, states: {{type: map}}}}}}
  Life: {{derived_from: tosker.policies.Protocol}}
{topology}:
  node_templates: {{desk: {{type: Thing}}}}
  policies:
  - life:
      type: Life
      targets: [desk]
      properties:
        {}",
        protocol.replace('\n', "\n        ")
    )
}

fn room(protocol: &str) -> String {
    template("tosca_simple_yaml_1_3", "topology_template", protocol)
}

#[test]
fn every_form_gives_the_same_protocol() {
    let hall = template("tosca_2_0", "service_template", LAMP);
    let mut catalog =
        load(&[("lamp.yaml", LAMP), ("lamps.tosca", XML), ("room.yaml", &room(LAMP)), ("hall.yaml", &hall)]);
    assert_eq!(catalog.protocols().unwrap(), ["Lamp", "hall/policies/life", "lamp", "room/policies/life"]);
    for other in ["Lamp", "DeskLamp", "room/nodes/desk", "hall/policies/life"] {
        assert_eq!(lengths(&catalog.conform("lamp", other).unwrap()), "- - - -", "{other}");
    }
    assert_eq!(rows(&mut catalog, "node_protocol(room, Node, P)?"), ["desk room/policies/life"]);
    assert!(catalog.find_protocol("life").unwrap_err().to_string().contains("more than one protocol"));
    assert!(catalog.find_protocol("DeskLmap").unwrap_err().to_string().contains("did you mean `DeskLamp`?"));
}

#[test]
fn files_of_one_name_stay_apart_and_a_state_may_be_called_crashed() {
    let (handled, unhandled) = (LAMP.replace("dark", "crashed"), LAMP.replace("{source: lit, target: dark}", ""));
    let mut catalog = load(&[("a/p.yaml", &handled), ("b/p.yaml", &unhandled)]);
    assert_eq!(lengths(&catalog.conform("p@a/p.yaml", "p@b/p.yaml").unwrap()), "3 3 3 3");
}

/// The code of each finding, and the text that it points to.
fn faults(name: &str, text: &str) -> Vec<String> {
    let mut catalog = load(&[(name, text)]);
    assert_eq!(catalog.protocols().unwrap(), [""; 0], "{text}");
    let findings = catalog.findings().iter();
    findings.map(|found| format!("{} {}", found.code(), &text[found.span().unwrap().range()])).collect()
}

#[test]
fn a_faulty_protocol_is_reported_at_its_place_and_left_out() {
    for (right, wrong, fault) in [
        ("fault_handlers", "fault_handler", "unknown-key fault_handler"),
        ("offers", "offer", "unknown-key offer"),
        ("target: lit", "target: lot", "unknown-state lot"),
        ("initial_state: dark", "initial_state: Dark", "unknown-state Dark"),
        ("source: lit", "source: on", "unknown-state on"),
        ("[light]", "light", "wrong-shape light"),
        ("[light]", "[80]", "wrong-shape 80"),
    ] {
        assert_eq!(faults("lamp.yaml", &LAMP.replace(right, wrong)), [fault]);
        assert_eq!(faults("room.yaml", &room(&LAMP.replace(right, wrong))), [fault]);
    }
    assert_eq!(faults("lamps.tosca", &XML.replace("m:Offers", "m:Offer")), ["unknown-key m:Offer"]);
    assert_eq!(faults("lamps.tosca", &XML.replace("targetState=\"b\"", "targetState=\"c\"")), ["unknown-state c"]);
    assert_eq!(faults("lamps.tosca", &XML.replace("<m:InitialState state=\"a\"/>", "")), ["missing-key NodeType"]);
}

#[test]
fn a_template_outlives_its_faulty_protocol() {
    let mut catalog = load(&[("room.yaml", &room(&LAMP.replace("target: lit", "target: lot")))]);
    assert_eq!((catalog.left_out(), catalog.findings().has_errors()), (0, false));
    assert_eq!(rows(&mut catalog, "node(room, Node, _)?"), ["desk"]);
    assert!(catalog.conform("life", "life").unwrap_err().to_string().contains("left out for its faults"));
}

#[test]
fn check_holds_xml_to_its_type() {
    let findings = Catalog::builder().text("lamps.tosca", XML).check().unwrap();
    let codes: Vec<_> = findings.iter().map(|found| found.code()).collect();
    assert_eq!(codes, ["unknown-requirement", "unknown-capability", "unknown-operation", "unknown-requirement"]);
}
