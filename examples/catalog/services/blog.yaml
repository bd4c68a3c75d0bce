tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: blog

description: A web application that brings its own database, and does not expose it.

topology_template:
  inputs:
    context_root: { type: string, default: / }
    db_name: { type: string, default: blog }
    admin_user: { type: string }

  node_templates:
    server:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties: { num_cpus: 1, mem_size: 2 GB }
    web_server:
      type: tosca.nodes.WebServer
      requirements:
        - host: server
    application:
      type: tosca.nodes.WebApplication
      properties:
        context_root: { get_input: context_root }
      requirements:
        - host: web_server
        - dependency: database
    dbms:
      type: tosca.nodes.DBMS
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
    export_posts:
      inputs:
        bucket: { type: string }
      implementation: scripts/export.sh

  substitution_mappings:
    node_type: tosca.nodes.Root
    capabilities:
      app_endpoint: [ application, app_endpoint ]
