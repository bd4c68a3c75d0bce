tosca_definitions_version: tosca_simple_yaml_1_3

description: The types of Examples 5 and 6.

capability_types:
  SWContainer:
    derived_from: tosca.capabilities.Root

interface_types:
  OSManagement:
    derived_from: tosca.interfaces.Root
    operations:
      Start: {}
      InstallPkg:
        inputs:
          name: { type: string }
        outputs:
          succeeded: { type: boolean }
      Shutdown: {}

node_types:
  OS:
    derived_from: tosca.nodes.Root
    properties:
      DiskSpace: { type: scalar-unit.size }
    capabilities:
      SWContainer: SWContainer
    interfaces:
      M: { type: OSManagement }

  VMWare:
    derived_from: tosca.nodes.Root
    properties:
      DiskSize: { type: scalar-unit.size }

  Ubuntu:
    derived_from: tosca.nodes.Root
    capabilities:
      software: SWContainer
