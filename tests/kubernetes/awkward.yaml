# Names, text and units that Kubernetes would refuse or misread if they were passed on as they are.
tosca_definitions_version: tosca_simple_yaml_1_3
metadata: {template_name: 2nd Shop (EU)}
imports: [dcc]

topology_template:
  node_templates:
    Front_End:
      type: dcc.workload.containerized
      properties:
        arch: arm64
        containers:
          - name: Web Server
            image: shop/web:1.10
            cmd: [serve, --port, 8080]
            args: [no, 1.10]
            cpu: 0.25
            memory: 2 GiB
            ports:
              - {name: A_Very_Long_Name_For_A_Port, containerPort: 8080}
              - {container_port: 8080, protocol: udp}
            env:
              - {name: A, value: on}
              - {name: B, value: "no"}
              - {name: C, value: 1.10}
              - {name: D, value: 0755}
              - {name: E, value: "1:30"}
              - {name: TOKEN, fromSecret: {name: shop, key: token}}
          - name: "on"
            image: shop/sidecar
            memory: 64 MB
      requirements:
        - connect-to: 1st.database
        - connect-to:
            node: 1st.database
            relationship:
              type: workloads_connection
              properties: {producerFieldPath: status.connEndpoint, env: DATABASE}

    1st.database:
      type: dcc.workload.containerized
      properties:
        containers: [{name: db, image: "postgres:16", ports: [{name: "5432", containerPort: 5432}]}]

    A worker without ports whose name is far longer than the sixty-three letters of a label:
      type: dcc.workload.containerized
      properties:
        containers: [{name: worker, image: shop/worker}]

    Scale the front end with the number of requests that it has had in the last minute:
      type: dcc.operational.autoScaling
      properties:
        minReplicaCount: 0
        maxReplicaCount: 20
        promQuery: 'sum(rate(requests{path=~"/a: #.*"}[1m]))'
        promThreshold: 100
      requirements: [attach-to: Front_End]

    one-by-one:
      type: dcc.operational.simpleRollout
      properties: {batch: 1, replicas: 3, maxUnavailable: 0}
      requirements: [attach-to: Front_End]
