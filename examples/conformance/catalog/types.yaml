tosca_definitions_version: tosca_simple_yaml_1_3

description: A queue, and how it is to be managed.

policy_types:
  queues.policies.Protocol:
    derived_from: tosca.policies.Root
    properties:
      initial_state: { type: string }
      states: { type: map }
      transitions: { type: list }
      fault_handlers: { type: list, required: false }

  # A policy type that holds a protocol as its defaults gives it to the node types that it targets.
  queues.policies.QueueLife:
    derived_from: queues.policies.Protocol
    targets: [ queues.nodes.Queue ]
    properties:
      initial_state: { type: string, default: closed }
      states:
        type: map
        default:
          closed: {}
          open: { requires: [ disk ], offers: [ inbox ] }
      transitions:
        type: list
        default:
          - { interface: Control, operation: open, source: closed, target: open }
          - { interface: Control, operation: close, source: open, target: closed }
      fault_handlers:
        type: list
        required: false
        default:
          - { source: open, target: closed }

interface_types:
  queues.interfaces.Control:
    derived_from: tosca.interfaces.Root
    operations: { open: {}, close: {} }

node_types:
  queues.nodes.Queue:
    derived_from: tosca.nodes.Root
    capabilities:
      inbox: tosca.capabilities.Endpoint
    requirements:
      - disk: tosca.capabilities.Attachment
    interfaces:
      Control: { type: queues.interfaces.Control }
