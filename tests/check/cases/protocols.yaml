tosca_definitions_version: tosca_simple_yaml_1_3
policy_types:
  tosker.policies.Protocol:
    derived_from: tosca.policies.Root
    properties:
      initial_state: {type: string}
      states: {type: map}
      transitions: {type: list, required: false}
      fault_handlers: {type: list, required: false}
topology_template:
  node_templates:
    server: {type: Compute}
    app: {type: SoftwareComponent, requirements: [host: server]}
  policies:
    - names:
        type: tosker.policies.Protocol
        targets: [app]
        properties:
          initial_state: idle
          states:
            idle: {offers: [feature]}
            busy: {offers: [api]} # error unknown-capability
          transitions:
            - {source: idle, target: busy, interface: Standard, operation: start, requires: [host]}
            - {source: busy, target: idle, operation: stop, requires: [db]} # error unknown-requirement
            - {source: busy, target: busy, interface: Standard, operation: reload} # error unknown-operation
            - {source: busy, target: gone, operation: delete} # error unknown-state
    - faults:
        type: tosker.policies.Protocol
        targets: [app]
        properties:
          initial_state: none
          states:
            none:
            other:
            lost: # warning unreachable-state
            bare: {requires: [host]} # warning unhandled-fault
            hosted: {requires: [host]}
            linked: {requires: [dependency]}
            torn: {requires: [host]} # warning racing-handlers
            sound: {requires: [host, dependency]}
            ordered: {requires: [host, dependency]} # warning racing-handlers
          transitions:
            - {source: none, target: bare, operation: start}
            - {source: none, target: torn, operation: start}
            - {source: none, target: sound, operation: start}
            - {source: none, target: ordered, operation: start}
          fault_handlers:
            - {source: bare, target: linked} # warning idle-handler
            - {source: hosted, target: none}
            - {source: linked, target: none}
            - {source: torn, target: none}
            - {source: torn, target: other}
            - {source: sound, target: hosted}
            - {source: sound, target: linked}
            - {source: sound, target: none}
            - {source: ordered, target: hosted}
            - {source: ordered, target: other}
    - whole:
        type: tosker.policies.Protocol
        properties:
          initial_state: up
          states:
            up: {offers: [endpoint]} # error unknown-capability
          transitions:
            - {source: up, target: up, interface: Standard, operation: configure}
