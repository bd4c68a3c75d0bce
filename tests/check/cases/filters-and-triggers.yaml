tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  Rack: {derived_from: tosca.nodes.Compute, properties: {slots: {type: integer}}}
topology_template:
  node_templates:
    box: {type: Compute, directives: [selct]} # warning unknown-directive
    app:
      type: SoftwareComponent
      requirements:
        - host:
            node_filter:
              properties:
                - slots: 2
                - slits: 2 # warning unknown-property
              capabilities:
                - tosca.capabilities.OperatingSystem: {properties: [type: linux]}
                - host:
                    properties:
                      - num_cpus: 2
                      - num_gpus: 2 # warning unknown-property
                - ghost: {properties: [num_cpus: 2]} # warning unknown-capability
  groups:
    all: {type: tosca.groups.Root, members: [app]}
  policies:
    - heal:
        type: tosca.policies.Root
        targets: [all]
        triggers:
          down:
            event: down
            target_filter: {node: app, requirement: host}
            action:
              - call_operation: Standard.start
              - call_operation: Standard.revive # warning unknown-operation
              - inline: reboot # error unknown-workflow
          typed: {event: e, target_filter: {node: Compute}, action: [inline: rest]}
          lost: {event: e, target_filter: {node: apq}, action: [inline: rest]} # warning unknown-template
          bare: {event: e, target_filter: {node: app, capability: hots}, action: [inline: rest]} # warning unknown-capability
    - anywhere:
        type: tosca.policies.Root
        triggers:
          up:
            event: up
            action:
              - call_operation: Standard.start
              - call_operation: Standart.start # warning unknown-operation
  workflows:
    rest:
      steps:
        s:
          target: app
          activities:
            - set_state: stopped
            - set_state: asleep # warning unknown-state
