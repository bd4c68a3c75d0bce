tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  Outer:
    properties:
      flavour: {type: string, constraints: [valid_values: [small, large]]}
      tier: {type: string, constraints: [valid_values: [gold]]}
      port: {type: integer}
      size: {type: scalar-unit.size}
      spare: {type: boolean}
      name: {type: string}
      words: {type: list, entry_schema: string}
      blank: {type: string}
    attributes:
      url: {type: string}
topology_template:
  inputs:
    size: {type: scalar-unit.size, default: 1 GB}
  substitution_mappings:
    node_type: Outer
    substitution_filter:
      propertes: [port: {equal: 80}] # warning unknown-key
    properties:
      flavour: small
      tier: tin # warning constraint-violated
      port: {value: 80}
      size: sise # warning invalid-unit
      spare: {value: 7} # warning wrong-value-type
      name: [nowhere, name] # error unknown-template
      words: [two, words]
      blank: # warning empty-mapping
    attributes:
      url: [nowhere, url] # error unknown-template
