tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: WebAppEnvironment

description: >-
  Given synonyms.dl, it matches WebEnv flexibly, and IntegratedWebEnv at the white-box level: HostName is the inner
  server's, and Start and Stop are plans of two steps.

imports:
  - types.yaml

topology_template:
  node_templates:
    server:
      type: TomcatServer
      properties:
        HostName: localhost
    dbms:
      type: MySQLDBMS

  workflows:
    start_server:
      outputs: { TomcatServerStarted: { type: boolean } }
      steps:
        start: { target: server, activities: [ { call_operation: Management.Start } ] }
    stop_server:
      outputs: { TomcatServerStopped: { type: boolean } }
      steps:
        stop: { target: server, activities: [ { call_operation: Management.Stop } ] }
    start_dbms:
      outputs: { MySQLDBMSStarted: { type: boolean } }
      steps:
        start: { target: dbms, activities: [ { call_operation: Management.Start } ] }
    stop_dbms:
      outputs: { MySQLDBMSStopped: { type: boolean } }
      steps:
        stop: { target: dbms, activities: [ { call_operation: Management.Stop } ] }

  substitution_mappings:
    node_type: tosca.nodes.Root
    capabilities:
      WebAppRTE: [ server, WebAppRTE ]
      MySQLRTE: [ dbms, MySQLRTE ]
    requirements:
      OSContainer: [ server, OSContainer ]
      DBMSContainer: [ dbms, OSContainer ]
    interfaces:
      Management:
        StartServer: start_server
        StopServer: stop_server
        StartDBMS: start_dbms
        StopDBMS: stop_dbms
