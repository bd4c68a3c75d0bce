tosca_definitions_version: tosca_2_0
capability_types:
  Power: {}
node_types:
  Socket: {capabilities: {power: Power}}
  Tap: {}
  Lamp: {requirements: [power: {capability: Power, count_range: [1, 1]}]}
  Radio: {requirements: [power: {capability: Power, count_range: [0, 1]}]}
  Rack: {requirements: [power: {capability: Power, count_range: [2, 2]}]}
  Strip: {requirements: [power: Power]}
  Room:
    requirements:
      - unassigned: &one {capability: Power, node: Socket, count_range: [1, 1]}
      - dangling: *one
      - fixed: *one
      - half_fixed: *one
      - also_fixed: *one
      - shared: *one
      - selected: *one
      - both_selected: *one
      - unselected: *one
      - mistyped: *one
      - too_often: *one
      - pair: &two {capability: Power, count_range: [2, 2]}
      - crowded: *two
      - short: &some {capability: Power, count_range: [1, 4]}
      - enough: *some
      - all: *some
      - all_short: *some
      - spare: &maybe {capability: Power, count_range: [0, 1]}
      - insisted: *maybe
      - unstated: Power
      - rest: Power
      - late: Power
      - odd: Power
service_template:
  node_templates:
    socket: {type: Socket}
    wall: {type: Socket, directives: [select]}
    floor: {type: Socket, directives: [select]}
    tap: {type: Tap, directives: [select]}
    l1: {type: Lamp}
    l2: {type: Lamp, requirements: [power: {node: Socket}]}
    l3: {type: Lamp, requirements: [power: socket]}
    l4: {type: Lamp}
    l5: {type: Lamp}
    l6: {type: Lamp}
    l7: {type: Lamp}
    l8: {type: Lamp}
    l9: {type: Lamp}
    l10: {type: Lamp}
    l11: {type: Lamp}
    r1: {type: Radio}
    r2: {type: Radio}
    r3: {type: Radio, requirements: [power: {optional: true}]}
    r4: {type: Radio, requirements: [power: {optional: false}]}
    half: {type: Rack, requirements: [power: socket]}
    k1: {type: Rack}
    k2: {type: Rack}
    strip: {type: Strip}
    used: {type: Strip, requirements: [power: socket]}
  substitution_mappings:
    node_type: Room
    requirements:
      - unassigned: [l1, power]
      - dangling: [l2, power]
      - fixed: [l3, power] # error mapped-fixed-requirement
      - half_fixed: [half, power]
      - also_fixed: [used, power] # warning mapped-fixed-requirement
      - shared: [[l4, power], [l5, power]]
      - selected: wall
      - both_selected: [wall, floor]
      - unselected: socket # error mapped-fixed-node
      - mistyped: [tap] # error incompatible-mapping
      - too_often: [strip, power] # error too-many-occurrences
      - too_often: [r1, power]
      - [pair, 2]: [k1, power]
      - [crowded, 2]: [l6, power] # error too-many-occurrences
      - short: [l7, power] # error optional-mapped-to-mandatory
      - short: [l8, power]
      - enough: [r2, power]
      - enough: [l9, power]
      - all: [l10, power]
      - all_short: [k2, power] # error optional-mapped-to-mandatory
      - spare: [r3, power]
      - insisted: [r4, power] # error optional-mapped-to-mandatory
      - unstated: [l11, power] # warning optional-mapped-to-mandatory
      - rest: [strip, power]
      - [rest, UNBOUNDED]: [strip, power]
      - [late, UNBOUNDED]: [strip, power]
      - late: [strip, power] # error invalid-mapping-count
      - [odd, -1]: [strip, power] # error invalid-mapping-count
