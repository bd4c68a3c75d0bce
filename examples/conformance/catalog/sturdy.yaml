tosca_definitions_version: tosca_simple_yaml_1_3

description: It has other names for two features of a queue, and behaves as one should.

imports:
  - types.yaml

interface_types:
  vendor.interfaces.Control:
    derived_from: tosca.interfaces.Root
    operations: { open: {}, drain: {} }

node_types:
  vendor.nodes.Spool:
    derived_from: tosca.nodes.Root
    capabilities:
      in_box: tosca.capabilities.Endpoint
    requirements:
      - disk: tosca.capabilities.Attachment
    interfaces:
      Control: { type: vendor.interfaces.Control }

topology_template:
  node_templates:
    broker:
      type: queues.nodes.Queue

  workflows:
    up: { steps: { only: { target: broker, activities: [ call_operation: Control.open ] } } }
    down: { steps: { only: { target: broker, activities: [ call_operation: Control.close ] } } }

  substitution_mappings:
    node_type: vendor.nodes.Spool
    capabilities:
      in_box: [ broker, inbox ]
    requirements:
      disk: [ broker, disk ]
    interfaces:
      Control: { open: up, drain: down }

  # A policy without targets is the protocol of the service as a whole.
  policies:
    - life:
        type: queues.policies.Protocol
        properties:
          initial_state: idle
          states:
            idle: {}
            busy: { requires: [ disk ], offers: [ in_box ] }
          transitions:
            - { interface: Control, operation: open, source: idle, target: busy }
            - { interface: Control, operation: drain, source: busy, target: idle }
          fault_handlers:
            - { source: busy, target: idle }
