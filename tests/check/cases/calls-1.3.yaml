tosca_definitions_version: tosca_simple_yaml_1_3
data_types:
  Timing: {properties: {get_timeout: {type: integer}}}
node_types:
  Lamp:
    derived_from: tosca.nodes.Root
    properties:
      label: {type: string, required: false}
      watts: {type: integer, required: false}
      peers: {type: list, required: false}
      routes: {type: map, required: false}
      timing: {type: Timing, required: false}
      open: {type: string, required: false, constraints: [pattern: "[0-9"]} # error invalid-constraint
      ahead: {type: string, required: false, constraints: [pattern: "(?=a)[[]"]}
      short: {type: integer, required: false, constraints: [max_length: 2]} # warning invalid-constraint
      blank: {type: list, default: ""} # warning wrong-value-type
      unset: {type: string, default: "", constraints: [min_length: 1]} # warning constraint-violated
      filled: {type: list, default: none} # error wrong-value-type
    interfaces:
      Standard:
        operations:
          start:
            outputs:
              kept: [SELF, state]
              lost: [SELF, glow] # warning unknown-attribute
topology_template:
  inputs:
    n: {type: integer}
  node_templates:
    good:
      type: Lamp
      properties:
        label: {get_operation_output: [SELF, Standard, start, kept]}
        peers: {get_nodes_of_type: Compute}
        routes: {get_all: /all}
        timing: {get_timeout: 3}
    foreign:
      type: Lamp
      properties:
        label: {eval: "::good::label", vars: {}} # warning unknown-function
        watts: {get_inptu: n} # error unknown-function
        peers: {get_peers: all} # warning unknown-function
    bad:
      type: Lamp
      properties:
        label: {get_operation_output: [good, Power, start, kept]} # warning unknown-operation
        watts: {concat: [1, 0]} # warning wrong-value-type
        peers: {get_nodes_of_type: Lantern} # error unknown-type
        blank: "" # error wrong-value-type
  outputs:
    lone: {value: {concat: a}} # warning invalid-call
    nested: {value: {concat: [a, {vault: b}]}} # warning unknown-function
    hollow: {description: nothing} # warning missing-key
