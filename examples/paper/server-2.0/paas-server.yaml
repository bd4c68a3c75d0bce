tosca_definitions_version: tosca_2_0

metadata:
  template_name: PaaSServer

description: It offers more than Server asks for, and so plugs in.

imports:
  - url: types.yaml

interface_types:
  Starting: { operations: { Start: {} } }
  Stopping: { operations: { Stop: {} } }
  Configuring: { operations: { Configure: {} } }

node_types:
  PaaSServerOffer:
    properties:
      HostName: { type: string }
      Version: { type: string }
      Release: { type: string }
    capabilities:
      WSRuntime: WebAppCapabilityType
    requirements:
      - OSContainer: { capability: SWContainerType, count_range: [ 1, 1 ] }
    interfaces:
      Starting: { type: Starting }
      Stopping: { type: Stopping }
      Configuring: { type: Configuring }

service_template:
  inputs:
    HostName: { type: string }
    Version: { type: string }
    Release: { type: string }

  node_templates:
    inner:
      type: Platform

  policies:
    - availability:
        type: HighAvailabilityPolicy

  workflows:
    start: { implementation: start.sh }
    stop: { implementation: stop.sh }
    configure: { implementation: configure.sh }

  substitution_mappings:
    node_type: PaaSServerOffer
    properties:
      HostName: HostName
      Version: Version
      Release: Release
    capabilities:
      WSRuntime: [ inner, runtime ]
    requirements:
      - OSContainer: [ inner, container ]
    interfaces:
      Starting: { Start: start }
      Stopping: { Stop: stop }
      Configuring: { Configure: configure }
