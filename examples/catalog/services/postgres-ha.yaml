tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: postgres-ha

description: PostgreSQL with standbys. It offers more than shop.nodes.Database asks for.

imports:
  - ../types.yaml

topology_template:
  inputs:
    db_name: { type: string }
    admin_user: { type: string }
    port: { type: integer, default: 5432 }
    standbys: { type: integer, default: 2 }

  node_templates:
    server:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties: { num_cpus: 2, mem_size: 16 GB }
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

  policies:
    - keep_running:
        type: shop.policies.Failover

  workflows:
    dump:
      inputs:
        bucket: { type: string }
      implementation: scripts/dump.sh

  substitution_mappings:
    node_type: tosca.nodes.Root
    capabilities:
      database_endpoint: [ database, database_endpoint ]
    interfaces:
      Operations:
        backup: dump
