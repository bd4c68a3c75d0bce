tosca_definitions_version: tosca_simple_yaml_1_3

metadata:
  template_name: front-page

imports:
  - dcc
  - types.yaml

topology_template:
  node_templates:
    web:
      type: dcc.workload.containerized
      properties:
        containers:
          - {name: nginx, image: "nginx:1.27", ports: [{name: http, containerPort: 80}]}

    public:
      type: example.operational.route
      properties: {host: www.example.com}
      requirements:
        - attach-to: web
