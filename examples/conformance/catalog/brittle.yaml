tosca_definitions_version: tosca_simple_yaml_1_3

description: It has just the features of a queue, but crashes when its disk is gone.

imports:
  - types.yaml

topology_template:
  node_templates:
    broker:
      type: queues.nodes.Queue

  workflows:
    up: { steps: { only: { target: broker, activities: [ call_operation: Control.open ] } } }
    down: { steps: { only: { target: broker, activities: [ call_operation: Control.close ] } } }

  substitution_mappings:
    node_type: queues.nodes.Queue
    capabilities:
      inbox: [ broker, inbox ]
    requirements:
      disk: [ broker, disk ]
    interfaces:
      Control: { open: up, close: down }

  # A policy without targets is the protocol of the service as a whole.
  policies:
    - life:
        type: queues.policies.Protocol
        properties:
          initial_state: idle
          states:
            idle: {}
            busy: { requires: [ disk ], offers: [ inbox ] }
          transitions:
            - { interface: Control, operation: open, source: idle, target: busy }
            - { interface: Control, operation: close, source: busy, target: idle }
