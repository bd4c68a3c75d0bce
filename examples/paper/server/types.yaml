tosca_definitions_version: tosca_simple_yaml_1_3

description: The types of Example 3.

capability_types:
  WSRuntimeCapabilityType:
    derived_from: tosca.capabilities.Root
  WebAppCapabilityType:
    derived_from: WSRuntimeCapabilityType
  SWContainerType:
    derived_from: tosca.capabilities.Root

interface_types:
  StartStop:
    derived_from: tosca.interfaces.Root
    operations:
      Start: {}
      Stop: {}

policy_types:
  HighAvailabilityPolicy:
    derived_from: tosca.policies.Root
    targets: [ Server ]

node_types:
  Server:
    derived_from: tosca.nodes.Root
    properties:
      HostName: { type: string }
      Version: { type: string }
    capabilities:
      WSRuntime: WSRuntimeCapabilityType
    requirements:
      - OSContainer: SWContainerType
    interfaces:
      Lifecycle: { type: StartStop }

  # The paper leaves out what is inside the services. These two stand for it.
  Httpd:
    derived_from: tosca.nodes.Root
    capabilities:
      runtime: WSRuntimeCapabilityType
    requirements:
      - container: SWContainerType

  Platform:
    derived_from: tosca.nodes.Root
    capabilities:
      runtime: WebAppCapabilityType
    requirements:
      - container: SWContainerType
