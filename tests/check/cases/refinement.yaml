tosca_definitions_version: tosca_simple_yaml_1_3
capability_types:
  Plug: {properties: {volts: {type: integer, default: 230}}}
  Earthed: {derived_from: Plug}
relationship_types:
  Cord: {valid_target_types: [Earthed]}
  Thin: {derived_from: Cord, valid_target_types: [Plug]} # warning widened-types
node_types:
  Base:
    derived_from: tosca.nodes.Root
    properties:
      a: {type: string}
      b: {type: string}
      c: {type: string, value: one}
    capabilities: {wide: Plug, narrow: Earthed}
    requirements:
      - power: {capability: Plug, occurrences: [1, 2]}
  Derived:
    derived_from: Base
    properties:
      a: {type: integer} # error incompatible-refinement
      b: {required: false} # error required-made-optional
      c: {value: two} # warning fixed-value
    attributes:
      state: {type: integer, default: 0} # warning incompatible-refinement
    capabilities:
      wide:
        type: Earthed
        properties:
          volts: {default: high} # error wrong-value-type
          amps: {default: 1} # warning unknown-property
      narrow: Plug # error incompatible-refinement
    requirements:
      - power: {capability: Earthed, occurrences: [1, 3]} # warning widened-occurrences
    interfaces:
      Standard:
        restart: restart.sh # warning unknown-operation
