tosca_definitions_version: tosca_simple_yaml_1_3

description: The abstract building blocks from which a web shop is designed.

capability_types:
  shop.capabilities.KeyValue:
    derived_from: tosca.capabilities.Endpoint
  shop.capabilities.LogSink:
    derived_from: tosca.capabilities.Endpoint

interface_types:
  shop.interfaces.Maintenance:
    derived_from: tosca.interfaces.Root
    operations:
      backup:
        inputs:
          bucket: { type: string }

policy_types:
  shop.policies.Failover:
    derived_from: tosca.policies.Root
    targets: [ shop.nodes.Database ]

node_types:
  shop.nodes.Database:
    derived_from: tosca.nodes.Root
    properties:
      db_name: { type: string }
      admin_user: { type: string }
      port: { type: integer, default: 5432 }
    capabilities:
      database_endpoint: tosca.capabilities.Endpoint.Database
    interfaces:
      Maintenance: { type: shop.interfaces.Maintenance }

  shop.nodes.Cache:
    derived_from: tosca.nodes.Root
    properties:
      max_memory: { type: scalar-unit.size }
      eviction_policy: { type: string, required: false }
    attributes:
      address: { type: string }
    capabilities:
      store: shop.capabilities.KeyValue

  shop.nodes.Storefront:
    derived_from: tosca.nodes.Root
    properties:
      context_root: { type: string }
    capabilities:
      app_endpoint: tosca.capabilities.Endpoint
    requirements:
      - logs:
          capability: shop.capabilities.LogSink
          occurrences: [ 0, 1 ]
