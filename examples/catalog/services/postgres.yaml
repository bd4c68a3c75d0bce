tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: postgres

description: One PostgreSQL server. It has just the features of shop.nodes.Database.

imports:
  - ../types.yaml

topology_template:
  inputs:
    db_name: { type: string }
    admin_user: { type: string }
    port: { type: integer, default: 5432 }

  node_templates:
    server:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties: { num_cpus: 2, mem_size: 4 GB }
    dbms:
      type: tosca.nodes.DBMS
      properties:
        port: { get_input: port }
      requirements:
        - host: server
    database:
      type: tosca.nodes.Database
      properties:
        name: { get_input: db_name }
        user: { get_input: admin_user }
      requirements:
        - host: dbms

  workflows:
    dump:
      inputs:
        bucket: { type: string }
      implementation: scripts/dump.sh

  substitution_mappings:
    node_type: shop.nodes.Database
    capabilities:
      database_endpoint: [ database, database_endpoint ]
    interfaces:
      Maintenance:
        backup: dump
