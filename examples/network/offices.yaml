tosca_definitions_version: tosca_simple_yaml_1_3

description: Two offices, each with a gateway on a network that leaves its provider open.

imports:
  - types.yaml

topology_template:
  node_templates:
    virginia:
      type: Region
    netherlands:
      type: Region

    us_network:
      type: AbstractNetwork
      directives: [substitute]
      properties:
        region_name: us-east-1
        cidr: 10.1.0.0/16
      requirements:
        - region: virginia
    eu_network:
      type: AbstractNetwork
      directives: [substitute]
      properties:
        region_name: westeurope
        cidr: 10.2.0.0/16
      requirements:
        - region: netherlands

    us_gateway:
      type: Appliance
      requirements:
        - network: us_network
    eu_gateway:
      type: Appliance
      requirements:
        - network: eu_network

  outputs:
    eu_network_id:
      type: string
      value: { get_attribute: [eu_network, network_id] }
