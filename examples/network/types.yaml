tosca_definitions_version: tosca_simple_yaml_1_3

description: A network that names no provider, and the parts from which two providers build one.

capability_types:
  Location:
    derived_from: tosca.capabilities.Node

node_types:
  Region:
    derived_from: tosca.nodes.Root
    capabilities:
      location: Location

  AbstractNetwork:
    derived_from: tosca.nodes.Root
    properties:
      region_name: { type: string }
      cidr: { type: string }
    attributes:
      network_id: { type: string }
    capabilities:
      link: tosca.capabilities.network.Linkable
    requirements:
      - region: { capability: Location, node: Region, relationship: tosca.relationships.DependsOn }

  Appliance:
    derived_from: tosca.nodes.Root
    requirements:
      - network:
          capability: tosca.capabilities.network.Linkable
          relationship: tosca.relationships.network.LinksTo

  aws.VirtualPrivateCloud:
    derived_from: tosca.nodes.Root
    properties:
      region_name: { type: string }
    requirements:
      - region: { capability: Location, relationship: tosca.relationships.DependsOn }

  aws.Subnet:
    derived_from: tosca.nodes.Root
    properties:
      cidr_block: { type: string }
    attributes:
      subnet_id: { type: string }
    capabilities:
      link: tosca.capabilities.network.Linkable
    requirements:
      - vpc:
          capability: tosca.capabilities.Node
          node: aws.VirtualPrivateCloud
          relationship: tosca.relationships.DependsOn

  azure.VirtualNetwork:
    derived_from: tosca.nodes.Root
    properties:
      location: { type: string }
      address_space: { type: string }
    attributes:
      resource_id: { type: string }
    capabilities:
      link: tosca.capabilities.network.Linkable
    requirements:
      - region: { capability: Location, relationship: tosca.relationships.DependsOn }
