tosca_definitions_version: tosca_simple_yaml_1_3

imports:
  - dcc

node_types:
  example.operational.route:
    derived_from: dcc.operational.root
    description: Sends the requests for a host name to the workload.
    properties:
      host: {type: string}
      path: {type: string, default: /}
