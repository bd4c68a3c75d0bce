tosca_definitions_version: tosca_simple_yaml_1_3

description: The types of Examples 7 and 8.

capability_types:
  WebAppRTE:
    derived_from: tosca.capabilities.Root
  MySQLRTE:
    derived_from: tosca.capabilities.Root
  OSContainer:
    derived_from: tosca.capabilities.Root

interface_types:
  Management:
    derived_from: tosca.interfaces.Root

node_types:
  WebEnv:
    derived_from: tosca.nodes.Root
    capabilities: &runtimes
      WebAppRuntime: WebAppRTE
      MySQLRuntime: MySQLRTE
    requirements: &containers
      - OpSysContainer: OSContainer
      - Container: OSContainer
    interfaces:
      Management:
        type: Management
        operations:
          StartWebAppRuntime: { outputs: { WebAppRuntimeStarted: { type: boolean } } }
          StopWebAppRuntime: { outputs: { WebAppRuntimeStopped: { type: boolean } } }
          StartMySQLRuntime: { outputs: { MySQLRuntimeStarted: { type: boolean } } }
          StopMySQLRuntime: { outputs: { MySQLRuntimeStopped: { type: boolean } } }

  IntegratedWebEnv:
    derived_from: tosca.nodes.Root
    properties:
      HostName: { type: string }
    capabilities: *runtimes
    requirements: *containers
    interfaces:
      Management:
        type: Management
        operations:
          Start:
            outputs:
              WebAppRuntimeStarted: { type: boolean }
              MySQLRuntimeStarted: { type: boolean }
          Stop:
            outputs:
              WebAppRuntimeStopped: { type: boolean }
              MySQLRuntimeStopped: { type: boolean }

  TomcatServer:
    derived_from: tosca.nodes.Root
    properties:
      HostName: { type: string }
    capabilities:
      WebAppRTE: WebAppRTE
    requirements:
      - OSContainer: OSContainer
    interfaces:
      Management:
        type: Management
        operations:
          Start: { outputs: { TomcatServerStarted: { type: boolean } } }
          Stop: { outputs: { TomcatServerStopped: { type: boolean } } }

  MySQLDBMS:
    derived_from: tosca.nodes.Root
    capabilities:
      MySQLRTE: MySQLRTE
    requirements:
      - OSContainer: OSContainer
    interfaces:
      Management:
        type: Management
        operations:
          Start: { outputs: { MySQLDBMSStarted: { type: boolean } } }
          Stop: { outputs: { MySQLDBMSStopped: { type: boolean } } }
