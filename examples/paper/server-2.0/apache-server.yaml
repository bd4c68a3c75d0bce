tosca_definitions_version: tosca_2_0

metadata:
  template_name: ApacheServer

description: It has just the features of Server, and so matches it exactly.

imports:
  - url: types.yaml

service_template:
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
    node_type: Server
    properties:
      HostName: HostName
      Version: Version
    capabilities:
      WSRuntime: [ inner, runtime ]
    requirements:
      - OSContainer: [ inner, container ]
    interfaces:
      Lifecycle: { Start: start, Stop: stop }
