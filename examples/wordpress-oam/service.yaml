tosca_definitions_version: tosca_simple_yaml_1_3

description: >
  WordPress and its database, with autoscaling and progressive delivery: the scenario of Wang et al.,
  "Enabling Role-Based Orchestration for Cloud Applications".

metadata:
  template_name: WordPress-app

imports:
  - dcc

topology_template:
  inputs:
    database_memory:
      type: scalar-unit.size
      default: 2 GiB
    max_replicas:
      type: integer
      default: 5

  node_templates:
    # The developers' part.
    mongodb-comp:
      type: dcc.workload.containerized
      properties:
        containers:
          - name: mongodb
            image: mongo:4.4
            cpu: 0.5
            memory: {get_input: database_memory}
            ports:
              - containerPort: 27017
                name: mongodb

    wordpress-comp:
      type: dcc.workload.containerized
      properties:
        containers:
          - name: wordpress-app
            image: dcc-dev/wordpress-app:1.0
            ports:
              - containerPort: 8080
                name: wordpress-svc
      requirements:
        - connect-to:
            node: mongodb-comp
            relationship: workloads_connection

    # The operators' part.
    auto-scaling:
      type: dcc.operational.autoScaling
      properties:
        maxReplicaCount: {get_input: max_replicas}
        minReplicaCount: 1
        promQuery: sum(rate(http_request[2m]))
        promThreshold: 3
      requirements:
        - attach-to: wordpress-comp

    rollout:
      type: dcc.operational.simpleRollout
      properties:
        batch: 50%
        replicas: 2
        maxUnavailable: 1
      requirements:
        - attach-to: wordpress-comp

  workflows:
    progressive_delivery:
      steps:
        lock_autoscaling:
          target: auto-scaling
          activities:
            - call_operation: AutoScaling.lock_autoscaling
          on_success: [config_rollout]
        config_rollout:
          target: rollout
          activities:
            - call_operation:
                operation: Rollout.config_rollout
                inputs: {batch: 20%, replicas: 5, maxUnavailable: 0}
          on_success: [rolling_update]
        rolling_update:
          target: wordpress-comp
          activities:
            - call_operation:
                operation: Workload.set_new_image
                inputs: {image: "dcc-dev/wordpress-app:2.0"}
          on_success: [deactivate_rollout, unlock_autoscaling]
        deactivate_rollout:
          target: rollout
          activities:
            - call_operation: Rollout.deactivate_rollout
        unlock_autoscaling:
          target: auto-scaling
          activities:
            - call_operation: AutoScaling.unlock_autoscaling
