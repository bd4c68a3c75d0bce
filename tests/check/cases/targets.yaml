tosca_definitions_version: tosca_simple_yaml_1_3
capability_types:
  Power: {}
interface_types:
  Switch: {operations: {flip: {}}}
node_types:
  Source: {}
  Battery: {derived_from: Source, capabilities: {power: Power}}
  Shelf: {}
  Lamp:
    attributes: {lit: {type: boolean}}
    properties: {colour: {type: string, required: false}}
    interfaces: {Switch: {type: Switch}}
    requirements:
      - mains: {capability: Power, node: Source}
      - spare: {capability: Power, node: Shelf} # warning no-matching-capability
      - any: {capability: Power, occurrences: [0, 2]}
topology_template:
  node_templates:
    lamp:
      type: Lamp
      requirements:
        - any: Source
        - any: Shelf # warning no-matching-capability
  substitution_mappings:
    node_type: Lamp
    properties: {colour: [gone]} # error unknown-input
    attributes: {lit: [gone]} # error unknown-output
    interfaces: {Switch: {flip: gone}} # error unknown-workflow
