tosca_definitions_version: tosca_simple_yaml_1_3
data_types:
  Even: {derived_from: integer, constraints: [valid_values: [2, 4, 6]]}
  Point:
    properties:
      x: {type: float}
      y: {type: float, default: 0}
node_types:
  Base:
    properties:
      count: {type: Even, required: false, constraints: [less_than: 6]}
      text: {type: string, required: false, constraints: [pattern: "[a-z]+", max_length: 3]}
      flag: {type: boolean, required: false}
      size: {type: scalar-unit.size, required: false, constraints: [in_range: [1 GB, 2GiB]]}
      release: {type: version, required: false, constraints: [greater_than: 1.9]}
      when: {type: timestamp, required: false, constraints: [less_than: 2030-01-01T00:00:00Z]}
      ports: {type: range, required: false, constraints: [in_range: [1, 100]]}
      path: {type: list, required: false, entry_schema: {type: list, entry_schema: Point}}
      labels: {type: map, required: false, entry_schema: {type: string, constraints: [min_length: 2]}}
  Box:
    derived_from: Base
    properties:
      count: {constraints: [greater_than: 2]}
      label: {type: string, default: 5} # warning wrong-value-type
      depth: {type: integer, default: deep} # error wrong-value-type
topology_template:
  inputs:
    n: {type: Even, default: 3} # error constraint-violated
  node_templates:
    good:
      type: Box
      properties:
        count: 4
        text: abc
        flag: true
        size: 2048 MiB
        release: 1.10
        when: 2030-01-01T00:30:00+01:00
        ports: [1, 100]
        path: [[{x: 1}, {x: {get_input: n}, y: 1e3}]]
        labels: {a: bb}
    mistyped:
      type: Box
      properties:
        count: 4.0 # error wrong-value-type
        text: 12 # error wrong-value-type
        flag: yes # warning wrong-value-type
        size: 1 GHz # error invalid-unit
        release: latest # error invalid-version
        when: 2029-02-29 # error invalid-timestamp
        ports: [9, 1] # error invalid-range
        path:
          - {x: 1} # error wrong-value-type
          - - {y: 1} # error missing-property
            - {x: 1, z: 1} # error unknown-property
    restricted:
      type: Box
      properties:
        count: 6 # error constraint-violated
        text: ab1 # error constraint-violated
        size: 999 MB # error constraint-violated
        release: 1.9.0 # error constraint-violated
        when: 2029-12-31T23:30:00-01:00 # error constraint-violated
        ports: [1, 101] # error constraint-violated
        labels: {a: b} # error constraint-violated
    machine:
      type: Compute
      capabilities:
        host:
          properties: {num_cpus: 0} # error constraint-violated
