# The two-tier application of the case study in Di Modica, Tomarchio, Wei and Salvachua Rodriguez, "Policy-based
# Deployment in a Hybrid and Multicloud Environment", with the groups of both of its scenarios.
tosca_definitions_version: tosca_simple_yaml_1_3

node_types:
  tosca.nodes.WebApplication.WordPress:
    derived_from: tosca.nodes.WebApplication
    requirements:
      - database_endpoint:
          capability: tosca.capabilities.Endpoint.Database
          node: tosca.nodes.Database
          relationship: tosca.relationships.ConnectsTo
  tosca.nodes.WebServer.Apache:
    derived_from: tosca.nodes.WebServer
  tosca.nodes.Database.MySQL:
    derived_from: tosca.nodes.Database
  tosca.nodes.DBMS.MySQL:
    derived_from: tosca.nodes.DBMS
    properties:
      port: {type: integer, default: 3306}

topology_template:
  node_templates:
    wordpress:
      type: tosca.nodes.WebApplication.WordPress
      properties:
        context_root: /blog
      requirements:
        - host: apache
        - database_endpoint: wordpress_db

    apache:
      type: tosca.nodes.WebServer.Apache
      requirements:
        - host: web_server

    web_server:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties: {num_cpus: 1, disk_size: 50 GB, mem_size: 8192 MB}

    wordpress_db:
      type: tosca.nodes.Database.MySQL
      properties:
        name: wordpress
      requirements:
        - host: mysql

    mysql:
      type: tosca.nodes.DBMS.MySQL
      requirements:
        - host: db_server

    db_server:
      type: tosca.nodes.Compute
      capabilities:
        host:
          properties: {num_cpus: 2, disk_size: 50 TB, mem_size: 16384 MB}

  groups:
    off_premise_group:
      type: tosca.groups.Root
      members: [wordpress, apache, web_server]
    on_premise_group:
      type: tosca.groups.Root
      members: [wordpress_db, mysql, db_server]
    all_group:
      type: tosca.groups.Root
      members: [wordpress, apache, web_server, wordpress_db, mysql, db_server]
