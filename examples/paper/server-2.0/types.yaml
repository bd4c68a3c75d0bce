tosca_definitions_version: tosca_2_0

description: The types of Example 3, in TOSCA 2.0.

capability_types:
  WSRuntimeCapabilityType: {}
  WebAppCapabilityType:
    derived_from: WSRuntimeCapabilityType
  SWContainerType: {}

interface_types:
  StartStop:
    operations:
      Start: {}
      Stop: {}

policy_types:
  HighAvailabilityPolicy:
    targets: [ Server ]

node_types:
  Server:
    properties:
      HostName: { type: string }
      Version: { type: string }
    capabilities:
      WSRuntime: WSRuntimeCapabilityType
    requirements:
      - OSContainer: { capability: SWContainerType, count_range: [ 1, 1 ] }
    interfaces:
      Lifecycle: { type: StartStop }

  # The paper leaves out what is inside the services. These two stand for it.
  Httpd:
    capabilities:
      runtime: WSRuntimeCapabilityType
    requirements:
      - container: { capability: SWContainerType, count_range: [ 1, 1 ] }

  Platform:
    capabilities:
      runtime: WebAppCapabilityType
    requirements:
      - container: { capability: SWContainerType, count_range: [ 1, 1 ] }
