# The types of the Simple Profile for NFV 1.0, committee draft 4.
tosca_definitions_version: tosca_simple_yaml_1_3

dsl_definitions:
  text: &text {type: string, required: false}
  flag: &flag {type: boolean, required: false}
  count: &count {type: integer, required: false}
  texts: &texts {type: list, entry_schema: string, required: false}
  table: &table {type: map, entry_schema: string, required: false}
  protocols: &protocols [valid_values: [ethernet, mpls, odu2, ipv4, ipv6, pseudo_wire]]

data_types:
  tosca.datatypes.nfv.L2AddressData: {derived_from: Root}
  tosca.datatypes.nfv.L3AddressData:
    derived_from: Root
    properties:
      floating_ip_activated: {type: boolean}
      ip_address_assignment: {type: boolean}
      ip_address_type: {<<: *text, constraints: [valid_values: [ipv4, ipv6]]}
      number_of_ip_address: *count
  tosca.datatypes.nfv.AddressData:
    derived_from: Root
    properties:
      address_type: {type: string, constraints: [valid_values: [mac_address, ip_address]]}
      l2_address_data: {type: tosca.datatypes.nfv.L2AddressData, required: false}
      l3_address_data: {type: tosca.datatypes.nfv.L3AddressData, required: false}
  tosca.datatypes.nfv.VirtualNetworkInterfaceRequirements:
    derived_from: Root
    properties: {name: *text, description: *text, support_mandatory: *flag, requirement: {type: string}}
  tosca.datatypes.nfv.ConnectivityType:
    derived_from: Root
    properties: {layer_protocol: {type: string, constraints: *protocols}, flow_pattern: *text}
  tosca.datatypes.nfv.RequestedAdditionalCapability:
    derived_from: Root
    properties:
      request_additional_capability_name: {type: string}
      support_mandatory: {type: string}
      min_requested_additional_capability_version: *text
      preferred_requested_additional_capability_version: *text
      target_performance_parameters: {type: map, entry_schema: string}
  tosca.datatypes.nfv.VirtualMemory:
    derived_from: Root
    properties:
      {virtual_mem_size: {type: scalar-unit.size}, virtual_mem_oversubscription_policy: *text, numa_enabled: *flag}
  tosca.datatypes.nfv.VirtualCpuPinning:
    derived_from: Root
    properties:
      cpu_pinning_policy: {<<: *text, constraints: [valid_values: [static, dynamic]]}
      cpu_pinning_map: *table
  tosca.datatypes.nfv.VirtualCpu:
    derived_from: Root
    properties:
      cpu_architecture: *text
      num_virtual_cpu: {type: integer}
      virtual_cpu_clock: {type: scalar-unit.frequency, required: false}
      virtual_cpu_oversubscription_policy: *text
      virtual_cpu_pinning: {type: tosca.datatypes.nfv.VirtualCpuPinning, required: false}
  tosca.datatypes.nfv.VnfcConfigurableProperties:
    derived_from: Root
    properties: {additional_vnfc_configurable_properties: *table}

artifact_types:
  tosca.artifacts.nfv.SwImage:
    derived_from: tosca.artifacts.Deployment.Image
    properties:
      name: {type: string}
      version: {type: string}
      checksum: {type: string}
      container_format: {type: string}
      disk_format: {type: string}
      sw_image: {type: string}
      size: {type: scalar-unit.size}
      min_disk: {type: scalar-unit.size}
      min_ram: {type: scalar-unit.size, required: false}
      operating_system: *text
      supported_virtualization_environment: *texts

capability_types:
  tosca.capabilities.nfv.Metric: {derived_from: Endpoint}
  tosca.capabilities.nfv.VirtualBindable: {derived_from: Node}
  tosca.capabilities.nfv.VirtualCompute:
    derived_from: Root
    properties:
      virtual_cpu: {type: tosca.datatypes.nfv.VirtualCpu}
      virtual_memory: {type: tosca.datatypes.nfv.VirtualMemory}
      requested_additional_capabilities:
        {type: map, entry_schema: tosca.datatypes.nfv.RequestedAdditionalCapability, required: false}

relationship_types:
  tosca.relationships.nfv.Monitor: {derived_from: ConnectsTo, valid_target_types: [tosca.capabilities.nfv.Metric]}
  tosca.relationships.nfv.VirtualBindsTo:
    {derived_from: DependsOn, valid_target_types: [tosca.capabilities.nfv.VirtualBindable]}

node_types:
  tosca.nodes.nfv.VDU.Compute:
    derived_from: Compute
    properties:
      name: {type: string}
      description: {type: string}
      boot_order: *texts
      nfvi_constraints: *texts
      configurable_properties: {type: map, entry_schema: tosca.datatypes.nfv.VnfcConfigurableProperties}
    capabilities:
      monitoring_parameter: tosca.capabilities.nfv.Metric
      virtual_binding: tosca.capabilities.nfv.VirtualBindable
      virtual_compute: tosca.capabilities.nfv.VirtualCompute
  tosca.nodes.nfv.VDU.VirtualStorage:
    derived_from: Root
    properties: {type_of_storage: {type: string}, size_of_storage: {type: scalar-unit.size}, rdma_enabled: *flag}
  tosca.nodes.nfv.Cpd:
    derived_from: Root
    properties:
      description: *text
      layer_protocol: {<<: *text, constraints: *protocols}
      role: {<<: *text, constraints: [valid_values: [root, leaf]]}
      address_data: {type: list, entry_schema: tosca.datatypes.nfv.AddressData, required: false}
  tosca.nodes.nfv.VduCpd:
    derived_from: tosca.nodes.nfv.Cpd
    properties:
      bitrate_requirement: *count
      virtual_network_interface_requirements:
        {type: list, entry_schema: tosca.datatypes.nfv.VirtualNetworkInterfaceRequirements, required: false}
    requirements:
      - virtual_binding:
          capability: tosca.capabilities.nfv.VirtualBindable
          node: tosca.nodes.nfv.VDU.Compute
          relationship: tosca.relationships.nfv.VirtualBindsTo
  tosca.nodes.nfv.VnfVirtualLinkDesc:
    derived_from: Root
    properties: {connectivity_type: {type: tosca.datatypes.nfv.ConnectivityType}, description: *text, test_access: *text}
