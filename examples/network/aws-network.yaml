tosca_definitions_version: tosca_simple_yaml_1_3

description: An AbstractNetwork for the regions of AWS, as a subnet in a private cloud.

imports:
  - types.yaml

topology_template:
  substitution_mappings:
    node_type: AbstractNetwork
    substitution_filter:
      properties:
        - region_name: { valid_values: [us-east-1, us-west-2] }
    properties:
      region_name: [region_name]
      cidr: [cidr]
    attributes:
      network_id: [subnet_id]
    capabilities:
      link: [subnet, link]
    requirements:
      region: [vpc, region]
    interfaces:
      Standard:
        create: deploy
        delete: undeploy

  inputs:
    region_name: { type: string }
    cidr: { type: string }

  node_templates:
    vpc:
      type: aws.VirtualPrivateCloud
      properties:
        region_name: { get_input: region_name }
    subnet:
      type: aws.Subnet
      properties:
        cidr_block: { get_input: cidr }
      requirements:
        - vpc: vpc

  outputs:
    subnet_id:
      type: string
      value: { get_attribute: [subnet, subnet_id] }

  workflows:
    deploy:
      steps:
        create_vpc:
          target: vpc
          activities: [call_operation: Standard.create]
          on_success: [create_subnet]
        create_subnet:
          target: subnet
          activities: [call_operation: Standard.create]
    undeploy:
      steps:
        delete_subnet:
          target: subnet
          activities: [call_operation: Standard.delete]
          on_success: [delete_vpc]
        delete_vpc:
          target: vpc
          activities: [call_operation: Standard.delete]
