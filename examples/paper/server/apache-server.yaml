tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: ApacheServer

description: It has just the features of Server, and so matches it exactly.

imports:
  - types.yaml

topology_template:
  inputs:
    HostName: { type: string }
    Version: { type: string }

  node_templates:
    inner:
      type: Httpd

  policies:
    - availability:
        type: HighAvailabilityPolicy

  workflows:
    start: { implementation: start.sh }
    stop: { implementation: stop.sh }

  substitution_mappings:
    node_type: tosca.nodes.Root
    capabilities:
      WSRuntime: [ inner, runtime ]
    requirements:
      OSContainer: [ inner, container ]
    interfaces:
      Lifecycle: { Start: start, Stop: stop }
