tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: memcached

description: One Memcached server. It has no eviction policy to choose, which shop.nodes.Cache makes optional.

imports:
  - ../types.yaml

node_types:
  vendor.nodes.Memcached:
    derived_from: tosca.nodes.SoftwareComponent
    capabilities:
      clients: shop.capabilities.KeyValue

topology_template:
  inputs:
    max_memory: { type: scalar-unit.size, default: 512 MiB }

  node_templates:
    server:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties:
            mem_size: { get_input: max_memory }
    daemon:
      type: vendor.nodes.Memcached
      requirements:
        - host: server

  outputs:
    address:
      value: { get_attribute: [ server, private_address ] }

  substitution_mappings:
    node_type: tosca.nodes.Root
    capabilities:
      store: [ daemon, clients ]
