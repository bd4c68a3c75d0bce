tosca_definitions_version: tosca_2_0
capability_types:
  Power: {}
  Earthed: {derived_from: Power}
node_types:
  Socket: {capabilities: {power: Earthed}}
  Battery: {capabilities: {power: Power}}
  Lamp: {requirements: [power: {capability: Power, count_range: [1, 1]}]}
  Room:
    requirements:
      - same: &one {capability: Power, node: Socket, count_range: [1, 1]}
      - other: *one
      - narrower: *one
      - pair: {capability: Power, count_range: [2, 2]}
service_template:
  node_templates:
    l1: {type: Lamp, requirements: [power: {node: Socket}]}
    l2: {type: Lamp, requirements: [power: {node: Battery}]}
    l3: {type: Lamp, requirements: [power: {capability: Earthed}]}
    l4: {type: Lamp}
  substitution_mappings:
    node_type: Room
    requirements:
      - same: [l1, power]
      - other: [l2, power] # error incompatible-mapping
      - narrower: [l3, power] # warning incompatible-mapping
      - pair: [l4, power] # error too-many-occurrences
