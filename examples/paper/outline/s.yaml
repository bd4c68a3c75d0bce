tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: S

description: It matches N1 exactly and plugs in for N2. Given synonyms.dl, it matches N3 flexibly.

imports:
  - types.yaml

topology_template:
  inputs:
    p1: { type: string }
    p2: { type: integer }

  node_templates:
    core:
      type: N1
      properties:
        p1: { get_input: p1 }
        p2: { get_input: p2 }

  workflows:
    o1: { implementation: o1.sh }
    o2: { implementation: o2.sh }
    o3: { implementation: o3.sh }
    o4: { implementation: o4.sh }

  substitution_mappings:
    node_type: N1
    capabilities:
      c1: [ core, c1 ]
      c2: [ core, c2 ]
    requirements:
      r1: [ core, r1 ]
    interfaces:
      i1: { o1: o1, o2: o2 }
      i2: { o3: o3, o4: o4 }
