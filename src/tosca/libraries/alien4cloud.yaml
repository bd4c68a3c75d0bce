# The types that Alien4Cloud counts as normative and the specification does not have.
tosca_definitions_version: tosca_simple_yaml_1_3

capability_types:
  tosca.capabilities.Connectivity: {derived_from: Root}

relationship_types:
  tosca.relationships.AttachTo: {derived_from: AttachesTo}
  tosca.relationships.Network: {derived_from: Root, valid_target_types: [tosca.capabilities.Connectivity]}

node_types:
  tosca.nodes.Network:
    derived_from: tosca.nodes.network.Network
    capabilities: {connection: tosca.capabilities.Connectivity}
