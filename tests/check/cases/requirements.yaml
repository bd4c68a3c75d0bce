tosca_definitions_version: tosca_2_0
capability_types:
  Power: {}
  Earthed: {derived_from: Power}
  Private: {derived_from: Power, valid_source_node_types: [Wall]}
  Water: {}
relationship_types:
  Cord: {}
  SafeCord: {derived_from: Cord, valid_capability_types: [Earthed]}
  WallCord: {derived_from: Cord, valid_source_node_types: [Wall]}
  Hose: {}
node_types:
  Supply: {}
  Wall: {derived_from: Supply, capabilities: {socket: Power, tap: Water}}
  Well: {derived_from: Supply, capabilities: {tap: Water}}
  Vault: {derived_from: Supply, capabilities: {socket: Private}}
  Shed: {derived_from: Supply, capabilities: {socket: {type: Power, valid_source_node_types: [Wall]}}}
  Lab: {derived_from: Vault, capabilities: {spare: Earthed}}
  Lamp:
    requirements:
      - power: {capability: Power, node: Supply, relationship: Cord}
      - pair: {capability: Power, count_range: [2, 2]}
service_template:
  node_templates:
    wall: {type: Wall}
    well: {type: Well}
    vault: {type: Vault}
    shed: {type: Shed}
    lab: {type: Lab}
    good:
      type: Lamp
      requirements:
        - power: wall
        - power: Wall
        - power: {node: lab, capability: Power, relationship: SafeCord}
        - pair: {node: wall, count: 2}
    bad:
      type: Lamp
      requirements:
        - light: wall # error unknown-requirement
        - power: good # error wrong-target-node
        - power: {node: wall, capability: tap} # error wrong-target-capability
        - power: {node: wall, capability: gone} # error unknown-capability
        - power: well # error no-matching-capability
        - power: {node: wall, relationship: Hose} # error wrong-relationship
        - power: {node: wall, capability: socket, relationship: SafeCord} # error invalid-target-capability
        - power: {node: wall, relationship: SafeCord} # error no-valid-target
        - power: {node: wall, relationship: WallCord} # error invalid-relationship-end
        - power: vault # error refused-by-capability-type
        - power: shed # error refused-by-capability
        - power: nowhere # error unknown-template
        - pair: wall # error too-few-occurrences
    greedy:
      type: Lamp
      requirements:
        - pair: {node: wall, count: 3} # error too-many-occurrences
