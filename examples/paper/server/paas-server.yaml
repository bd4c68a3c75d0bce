tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: PaaSServer

description: It offers more than Server asks for, and so plugs in.

imports:
  - types.yaml

topology_template:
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
    node_type: tosca.nodes.Root
    capabilities:
      WSRuntime: [ inner, runtime ]
    requirements:
      OSContainer: [ inner, container ]
    interfaces:
      Starting: { Start: start }
      Stopping: { Stop: stop }
      Configuring: { Configure: configure }
