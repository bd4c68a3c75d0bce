description: [a, list] # error wrong-shape
tosca_definitions_version: tosca_simple_yaml_1_3 # warning misplaced-version
metadata:
  template_version: soon # error invalid-version
repositories:
  hub: {description: nowhere} # error missing-key
node_type: # error unknown-key
  Misplaced: {}
node_types:
  Box:
    version: 1.0.0-SNAPSHOT # warning invalid-version
    colour: red # warning unknown-key
    properties:
      - size: # warning wrong-shape
          type: integer
          validation: {} # warning other-version-key
          constraints:
            - larger_than: 1 # error invalid-constraint
            - in_range: [1] # error invalid-constraint
            - less_than: many # warning wrong-value-type
    requirements:
      - next: {capability: Node, occurrences: [2, 1]} # error invalid-range
      - last: {capability: Node, occurrences: [-1, 1]} # error wrong-shape
      - far: {capability: Node, node: Elsewhere} # warning unknown-type
  Loop: {derived_from: Loop} # error derivation-cycle
  Twice: {}
  Twice: {derived_from: Root} # error duplicate-key
topology_template:
  node_templates:
    a: {copy: a} # error copy-cycle
    b: {description: untyped} # error missing-key
  outputs:
    - x: {value: {token: [a, b]}} # warning wrong-shape # error invalid-call
    - x: {value: {join: [a, b]}} # error duplicate-name # error invalid-call
