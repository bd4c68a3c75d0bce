tosca_definitions_version: tosca_simple_yaml_1_3

description: A valid template that breaks each of the rules beside it once.

node_types:
  shop.nodes.Service:
    derived_from: tosca.nodes.SoftwareComponent
    capabilities:
      api: tosca.capabilities.Endpoint
    requirements:
      - calls:
          capability: tosca.capabilities.Endpoint
          relationship: tosca.relationships.ConnectsTo
          occurrences: [ 0, UNBOUNDED ]

  shop.nodes.Gateway:
    derived_from: shop.nodes.Service
    description: It authenticates every request that it passes on.

topology_template:
  inputs:
    database_password: { type: string }

  node_templates:
    balancer:
      type: tosca.nodes.LoadBalancer
      requirements:
        - application: gateway
        - application: search

    gateway:
      type: shop.nodes.Gateway
      requirements:
        - host: web_server
        - calls: orders

    search:
      type: shop.nodes.Service
      requirements:
        - host: web_server
        - calls: products

    orders:
      type: tosca.nodes.Database
      properties:
        name: orders
        password: { get_input: database_password }
      requirements:
        - host: dbms

    products:
      type: tosca.nodes.Database
      properties:
        name: products
      requirements:
        - host: dbms

    dbms:
      type: tosca.nodes.DBMS
      properties:
        root_password: change-me
      requirements:
        - host: database_server

    web_server:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties: { mem_size: 1 GiB }

    database_server:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties: { mem_size: 4000 MB }
