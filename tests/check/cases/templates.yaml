tosca_definitions_version: tosca_simple_yaml_1_3
group_types:
  Machines: {members: [Compute]}
policy_types:
  Cooling: {targets: [Compute]}
topology_template:
  inputs:
    word: {type: string}
  node_templates:
    machine:
      type: Compute
      properties: {colour: red} # error unknown-property
      attributes: {mood: calm} # error unknown-attribute
      capabilities:
        hoist: {} # error unknown-capability
      artifacts:
        image: {type: File, file: a.img, repository: far} # warning unknown-repository
      interfaces:
        Exotic: {} # warning unknown-interface
        Standard:
          restart: a.sh # error unknown-operation
          start:
            inputs:
              a: {get_input: gone} # error unknown-input
              b: {get_property: [gone, port]} # error unknown-template
              c: {get_property: [dbms, gone]} # error unknown-property
              d: {concat: [x, get_attribute: [SELF, gone]]} # error unknown-attribute
              e: {get_property: [SELF, host, gone]} # error unknown-property
              f: {get_attribute: [HOST, state]} # error misplaced-keyword
              g: {get_attribute: [SELF, state, 0]} # error invalid-path
              h: {get_artifact: [SELF, gone]} # error unknown-artifact
              fine: [get_property: [SELF, host, num_cpus], get_attribute: [dbms, port], get_artifact: [SELF, image]]
    dbms:
      type: DBMS
      properties:
        port: {get_input: word} # warning incompatible-input
        root_password: {get_attribute: [HOST, private_address]}
    database: {type: Database} # error missing-property
    site: {type: WebApplication, requirements: [host: machine]} # warning wrong-target-node
    found: {type: Database, directives: [select]}
  groups:
    rack: {type: Machines, members: [machine]}
    mixed:
      type: Machines
      members:
        - dbms # error invalid-member
        - gone # error unknown-template
  policies:
    - cool:
        type: Cooling
        targets:
          - machine
          - rack
          - dbms # error invalid-policy-target
