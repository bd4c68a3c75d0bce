tosca_definitions_version: tosca_simple_yaml_1_3
interface_types:
  Care:
    operations:
      save: {inputs: {copies: {type: integer}}}
      load: {inputs: {copies: {type: string}}}
      wipe: {}
      rest: {}
      wake: {}
      sleep: {}
node_types:
  Outer:
    properties: {size: {type: string}, cpus: {type: integer}, disks: {type: integer}, port: {type: string}}
    capabilities: {door: Endpoint}
    requirements: [host: {capability: tosca.capabilities.Compute, occurrences: [0, 1]}]
    interfaces: {Care: {type: Care}}
topology_template:
  inputs:
    size: {type: integer} # warning incompatible-mapping
    token: {type: string} # warning unmapped-input
  node_templates:
    machine: {type: Compute}
    server: {type: DBMS}
  workflows:
    copy:
      inputs: {copies: {type: integer}}
      steps: {one: {target: server, activities: [set_state: started]}}
  substitution_mappings: # warning unmapped-capability
    node_type: Outer
    properties:
      cpus: [machine, host, num_cpus]
      disks: [machine, host, num_disks] # error unknown-mapped-feature
      port: [server, port] # warning incompatible-mapping
    requirements:
      host: [server, host]
    interfaces:
      Care:
        save: copy
        load: copy # error incompatible-mapping
        wipe: copy # warning missing-parameter
        burn: copy # error unknown-operation
        rest: [server, Standard, stop]
        wake: [server, Standard, wake] # error unknown-operation
        sleep: [server, Care, sleep] # error unknown-interface
      Extra: # warning unknown-mapped-feature
        copy: copy
