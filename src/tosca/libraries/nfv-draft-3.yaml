# The types of the Simple Profile for NFV 1.0, committee draft 3. The MEC profile has the same under other names.
tosca_definitions_version: tosca_simple_yaml_1_3

capability_types:
  tosca.capabilities.nfv.Forwarder: {derived_from: Root}
  tosca.capabilities.nfv.HA: {derived_from: Root, valid_source_types: [tosca.nodes.nfv.VDU]}
  tosca.capabilities.nfv.HA.ActiveActive: {derived_from: tosca.capabilities.nfv.HA}
  tosca.capabilities.nfv.HA.ActivePassive: {derived_from: tosca.capabilities.nfv.HA}
  tosca.capabilities.nfv.Metric: {derived_from: Root}
  tosca.capabilities.nfv.VirtualBindable: {derived_from: Bindable}
  tosca.capabilities.nfv.VirtualLinkable: {derived_from: Linkable}

relationship_types:
  tosca.relationships.nfv.ForwardsTo: {derived_from: Root, valid_target_types: [tosca.capabilities.nfv.Forwarder]}
  tosca.relationships.nfv.HA: {derived_from: Root, valid_target_types: [tosca.capabilities.nfv.HA]}
  tosca.relationships.nfv.Monitor: {derived_from: ConnectsTo, valid_target_types: [tosca.capabilities.nfv.Metric]}
  tosca.relationships.nfv.VirtualBindsTo:
    {derived_from: BindsTo, valid_target_types: [tosca.capabilities.nfv.VirtualBindable]}
  tosca.relationships.nfv.VirtualLinksTo:
    {derived_from: LinksTo, valid_target_types: [tosca.capabilities.nfv.VirtualLinkable]}

node_types:
  tosca.nodes.nfv.VNF:
    derived_from: Root
    properties: {id: {type: string}, vendor: {type: string}, version: {type: version}}
    requirements:
      - virtualLink: &link
          capability: tosca.capabilities.nfv.VirtualLinkable
          node: tosca.nodes.nfv.VL
          relationship: tosca.relationships.nfv.VirtualLinksTo
  tosca.nodes.nfv.VDU:
    derived_from: Compute
    capabilities:
      high_availability: tosca.capabilities.nfv.HA
      monitoring_parameter: tosca.capabilities.nfv.Metric
      virtualbinding: tosca.capabilities.nfv.VirtualBindable
    requirements:
      - high_availability:
          capability: tosca.capabilities.nfv.HA
          node: tosca.nodes.nfv.VDU
          relationship: tosca.relationships.nfv.HA
          occurrences: [0, 1]
  tosca.nodes.nfv.CP:
    derived_from: Port
    properties: {type: {type: string, required: false}}
    attributes: {address: {type: string}}
    requirements:
      - virtualLink: *link
      - virtualBinding:
          capability: tosca.capabilities.nfv.VirtualBindable
          node: tosca.nodes.nfv.VDU
          relationship: tosca.relationships.nfv.VirtualBindsTo
  tosca.nodes.nfv.VL:
    derived_from: Network
    properties: {vendor: {type: string}}
    capabilities: {virtual_linkable: tosca.capabilities.nfv.VirtualLinkable}
  tosca.nodes.nfv.VL.ELAN: {derived_from: tosca.nodes.nfv.VL}
  tosca.nodes.nfv.VL.ETree: {derived_from: tosca.nodes.nfv.VL}
  tosca.nodes.nfv.VL.ELine:
    derived_from: tosca.nodes.nfv.VL
    capabilities: {virtual_linkable: {type: tosca.capabilities.nfv.VirtualLinkable, occurrences: [2, 2]}}
  tosca.nodes.nfv.FP:
    derived_from: Root
    properties: {policy: {type: string, required: false}}
    requirements:
      - forwarder: {capability: tosca.capabilities.nfv.Forwarder, relationship: tosca.relationships.nfv.ForwardsTo}
