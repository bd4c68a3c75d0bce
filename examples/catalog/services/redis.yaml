tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: redis

description: One Redis server.

imports:
  - ../types.yaml

node_types:
  vendor.nodes.Redis:
    derived_from: tosca.nodes.SoftwareComponent
    capabilities:
      clients: shop.capabilities.KeyValue

topology_template:
  inputs:
    max_memory: { type: scalar-unit.size, default: 1 GiB }
    eviction_policy: { type: string, default: allkeys-lru }

  node_templates:
    server:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties:
            mem_size: { get_input: max_memory }
    daemon:
      type: vendor.nodes.Redis
      requirements:
        - host: server

  outputs:
    address:
      value: { get_attribute: [ server, private_address ] }

  substitution_mappings:
    node_type: shop.nodes.Cache
    capabilities:
      store: [ daemon, clients ]
