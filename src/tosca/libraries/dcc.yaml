# Workloads for developers and traits for operators, after the listings in Wang, Lee, Ren, Kim and Chung, "Enabling
# Role-Based Orchestration for Cloud Applications" (2021). `rules/export.dl` says what they become.
tosca_definitions_version: tosca_simple_yaml_1_3

data_types:
  dcc.datatypes.text:
    description: A single value of any kind, which is exported as text, so that `3600` and `1.10` need no quotes.

  dcc.datatypes.containerinfo:
    derived_from: tosca.datatypes.Root
    properties:
      name: {type: string}
      image: {type: string, constraints: [pattern: '\S+']}
      ports: {type: list, entry_schema: dcc.datatypes.container.port, required: false}
      cmd: &words {type: list, entry_schema: dcc.datatypes.text, required: false}
      args: *words
      env: {type: list, entry_schema: dcc.datatypes.container.env, required: false}
      cpu: {type: float, required: false, constraints: [greater_or_equal: 0.001]}
      memory: {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 1 B]}

  dcc.datatypes.container.port:
    derived_from: tosca.datatypes.Root
    description: The paper spells the number's key in two ways. A port needs one of them.
    properties:
      name: &optional_string {type: string, required: false}
      containerPort: &port {type: integer, required: false, constraints: [in_range: [1, 65535]]}
      container_port: *port
      protocol: {type: string, required: false, default: tcp, constraints: [valid_values: [tcp, udp, TCP, UDP]]}

  dcc.datatypes.container.env:
    derived_from: tosca.datatypes.Root
    properties:
      name: {type: string, constraints: [pattern: '[-._a-zA-Z][-._a-zA-Z0-9]*']}
      value: {type: dcc.datatypes.text, required: false}
      fromSecret: {type: dcc.datatypes.secret, required: false}

  dcc.datatypes.secret:
    derived_from: tosca.datatypes.Root
    description: One key of a Secret that the cluster already has.
    properties:
      name:
        type: string
        constraints: [pattern: '[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*', max_length: 253]
      key: {type: string, constraints: [pattern: '\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*', max_length: 253]}

capability_types:
  dcc.capabilities.workload: {derived_from: tosca.capabilities.Attachment}
  dcc.capabilities.operational: {derived_from: tosca.capabilities.Root}

interface_types:
  dcc.interfaces.Workload:
    derived_from: tosca.interfaces.Root
    operations:
      set_new_image:
        description: Gives a container another image. A workload with one container need not name it.
        inputs: {image: {type: string}, container: *optional_string}

  dcc.interfaces.AutoScaling:
    derived_from: tosca.interfaces.Root
    operations:
      lock_autoscaling: {description: Holds the number of replicas.}
      unlock_autoscaling: {description: Lets the number of replicas follow the load again.}

  dcc.interfaces.Rollout:
    derived_from: tosca.interfaces.Root
    operations:
      config_rollout:
        description: Sets how the next update is rolled out. What is not passed stays as the node has it.
        inputs:
          batch: {type: dcc.datatypes.text, required: false}
          replicas: {type: integer, required: false}
          maxUnavailable: {type: integer, required: false}
      deactivate_rollout: {description: Takes back what `config_rollout` set.}

relationship_types:
  attachesTo:
    derived_from: tosca.relationships.AttachesTo
    description: Attaches a trait to its workload.
    properties: {location: {required: false}}

  workloads_connection:
    derived_from: tosca.relationships.Root
    description: Passes a field of the target, the producer, to the source, the consumer.
    valid_target_types: [dcc.capabilities.workload]
    properties:
      producerFieldPath: *optional_string
      consumerFieldPath: *optional_string
      env: {type: string, required: false, constraints: [pattern: '[_a-zA-Z][_a-zA-Z0-9]*']}

node_types:
  dcc.workload.root:
    derived_from: tosca.nodes.Root
    capabilities: {workload: dcc.capabilities.workload}
    requirements:
      - connect-to:
          capability: dcc.capabilities.workload
          node: dcc.workload.root
          relationship: workloads_connection
          occurrences: [0, UNBOUNDED]

  dcc.workload.containerized:
    derived_from: dcc.workload.root
    properties:
      arch: {type: string, required: false, constraints: [valid_values: [i386, amd64, arm, arm64]]}
      containers: {type: list, entry_schema: dcc.datatypes.containerinfo, constraints: [min_length: 1]}
    interfaces: {Workload: {type: dcc.interfaces.Workload}}

  dcc.operational.root:
    derived_from: tosca.nodes.Root
    capabilities: {operational: dcc.capabilities.operational}
    requirements:
      - attach-to:
          capability: dcc.capabilities.workload
          node: dcc.workload.root
          relationship: tosca.relationships.AttachesTo
          occurrences: [1, 1]

  dcc.operational.autoScaling:
    derived_from: dcc.operational.root
    properties:
      maxReplicaCount: {type: integer, constraints: [in_range: [1, 2147483647]]}
      minReplicaCount: &count {type: integer, constraints: [in_range: [0, 2147483647]]}
      promQuery: {type: string, constraints: [min_length: 1]}
      promThreshold: {type: integer, constraints: [greater_than: 0]}
      promServer: *optional_string
      paused: {type: boolean, required: false}
    interfaces: {AutoScaling: {type: dcc.interfaces.AutoScaling}}

  dcc.operational.simpleRollout:
    derived_from: dcc.operational.root
    properties:
      batch:
        type: dcc.datatypes.text
        description: The number or the percentage of replicas that a round creates.
        constraints: [pattern: '[1-9][0-9]{0,8}%?', in_range: [1, 999999999]]
      replicas: *count
      maxUnavailable: *count
    interfaces: {Rollout: {type: dcc.interfaces.Rollout}}
