tosca_definitions_version: tosca_simple_yaml_1_3
capability_types:
  Power: {}
  Earthed: {derived_from: Power}
  Water: {}
node_types:
  Outer:
    properties: {size: {type: integer}, name: {type: string}}
    capabilities: {plain: Power, safe: Earthed}
    requirements: [strong: Earthed, weak: Power, drink: Water]
  Inner:
    capabilities: {plain: Power, safe: Earthed}
    requirements: [strong: Earthed, weak: Power]
topology_template:
  inputs:
    word: {type: string}
  node_templates:
    inner: {type: Inner}
  substitution_mappings: # warning unmapped-property
    node_type: Outer
    properties:
      size: [word] # error incompatible-mapping
    capabilities:
      plain: [inner, safe]
      safe: [inner, plain] # error incompatible-mapping
      weak: [inner, weak] # error unknown-mapped-feature
    requirements:
      strong: [inner, weak]
      weak: [inner, strong] # warning incompatible-mapping
      drink: [inner, weak] # error incompatible-mapping # warning too-many-occurrences
