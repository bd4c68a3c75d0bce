tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: vendor-mysql

description: A vendor's MySQL, which spells its names in its own way.

imports:
  - ../types.yaml

topology_template:
  inputs:
    DbName: { type: string }
    AdminUser: { type: string }
    Port: { type: integer, default: 3306 }

  node_templates:
    server:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties: { num_cpus: 2, mem_size: 8 GB }
    dbms:
      type: tosca.nodes.DBMS
      properties:
        port: { get_input: Port }
      requirements:
        - host: server
    database:
      type: tosca.nodes.Database
      properties:
        name: { get_input: DbName }
        user: { get_input: AdminUser }
      requirements:
        - host: dbms

  workflows:
    dump:
      inputs:
        Bucket: { type: string }
      implementation: scripts/dump.sh

  substitution_mappings:
    node_type: tosca.nodes.Root
    capabilities:
      database_endpoint: [ database, database_endpoint ]
    interfaces:
      Admin:
        Snapshot: dump
