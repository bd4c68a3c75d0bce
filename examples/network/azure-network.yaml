tosca_definitions_version: tosca_simple_yaml_1_3

description: An AbstractNetwork for the European regions of Azure, as one virtual network.

imports:
  - types.yaml

topology_template:
  substitution_mappings:
    node_type: AbstractNetwork
    substitution_filter:
      properties:
        - region_name: { pattern: "(north|west)europe" }
    properties:
      region_name: [location]
      cidr: [address_space]
    attributes:
      network_id: [resource_id]
    capabilities:
      link: [vnet, link]
    requirements:
      region: [vnet, region]

  inputs:
    location: { type: string }
    address_space: { type: string }

  node_templates:
    vnet:
      type: azure.VirtualNetwork
      properties:
        location: { get_input: location }
        address_space: { get_input: address_space }

  outputs:
    resource_id:
      type: string
      value: { get_attribute: [vnet, resource_id] }
