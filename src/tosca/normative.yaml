# The primitive and normative types, as TOSCA Simple Profile 1.3 defines them in its sections 3.3, 5 and 8.5.
# Where a section's table has a property, a default or "not required" that its YAML omits, the table is followed.
tosca_definitions_version: tosca_simple_yaml_1_3

data_types:
  string: {}
  integer: {}
  float: {}
  boolean: {}
  timestamp: {}
  "null": {}
  version: {}
  range: {}
  list: {}
  map: {}
  scalar-unit.size: {}
  scalar-unit.time: {}
  scalar-unit.frequency: {}
  scalar-unit.bitrate: {}
  # TOSCA 2.0 adds these.
  bytes: {}
  nil: {}
  scalar: {}

  tosca.datatypes.Root: {}
  tosca.datatypes.json: {derived_from: string}
  tosca.datatypes.xml: {derived_from: string}
  tosca.datatypes.Credential:
    derived_from: Root
    properties:
      protocol: &optional_string {type: string, required: false}
      token_type: {type: string, default: password}
      token: &string {type: string}
      keys: {type: map, entry_schema: string, required: false}
      user: *optional_string
  tosca.datatypes.TimeInterval:
    derived_from: Root
    properties:
      start_time: {type: timestamp, required: true}
      end_time: {type: timestamp, required: true}
  tosca.datatypes.network.NetworkInfo:
    derived_from: Root
    properties: {network_name: *string, network_id: *string, addresses: &strings {type: list, entry_schema: string}}
  tosca.datatypes.network.PortInfo:
    derived_from: Root
    properties: {port_name: *string, port_id: *string, network_id: *string, mac_address: *string, addresses: *strings}
  tosca.datatypes.network.PortDef: {derived_from: integer, constraints: &port_numbers [in_range: [1, 65535]]}
  tosca.datatypes.network.PortSpec:
    derived_from: Root
    properties:
      protocol: {type: string, required: true, default: tcp, constraints: [valid_values: [udp, tcp, igmp]]}
      source: &port {type: PortDef, required: false}
      source_range: &port_range {type: range, required: false, constraints: *port_numbers}
      target: *port
      target_range: *port_range

artifact_types:
  tosca.artifacts.Root: {}
  tosca.artifacts.File: {derived_from: Root}
  tosca.artifacts.Deployment: {derived_from: Root}
  tosca.artifacts.Deployment.Image: {derived_from: Deployment}
  tosca.artifacts.Deployment.Image.VM: {derived_from: Deployment.Image}
  tosca.artifacts.Implementation: {derived_from: Root}
  tosca.artifacts.Implementation.Bash: {derived_from: Implementation, mime_type: application/x-sh, file_ext: [sh]}
  tosca.artifacts.Implementation.Python: {derived_from: Implementation, mime_type: application/x-python, file_ext: [py]}
  tosca.artifacts.template: {derived_from: Root}

capability_types:
  tosca.capabilities.Root: {}
  tosca.capabilities.Node: {derived_from: Root}
  tosca.capabilities.Container: {derived_from: Root}
  tosca.capabilities.Attachment: {derived_from: Root}
  tosca.capabilities.Network: {derived_from: Root, properties: {name: *optional_string}}
  tosca.capabilities.Storage: {derived_from: Root, properties: {name: *optional_string}}
  tosca.capabilities.Compute:
    derived_from: Container
    properties:
      name: *optional_string
      num_cpus: {type: integer, required: false, constraints: [greater_or_equal: 1]}
      cpu_frequency: {type: scalar-unit.frequency, required: false, constraints: [greater_or_equal: 0.1 GHz]}
      disk_size: &size {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 MB]}
      mem_size: *size
  tosca.capabilities.Endpoint:
    derived_from: Root
    properties:
      protocol: {type: string, required: true, default: tcp}
      port: *port
      secure: &off_by_default {type: boolean, required: false, default: false}
      url_path: *optional_string
      port_name: *optional_string
      network_name: {type: string, required: false, default: PRIVATE}
      initiator: {type: string, required: false, default: source, constraints: [valid_values: [source, target, peer]]}
      ports: {type: map, entry_schema: PortSpec, required: false, constraints: [min_length: 1]}
    attributes: {ip_address: *string}
  tosca.capabilities.Endpoint.Public:
    derived_from: Endpoint
    properties:
      network_name: {type: string, default: PUBLIC, constraints: [equal: PUBLIC]}
      floating: {type: boolean, default: false, status: experimental}
      dns_name: {type: string, required: false, status: experimental}
  tosca.capabilities.Endpoint.Admin:
    derived_from: Endpoint
    properties:
      secure: {type: boolean, default: true, constraints: [equal: true]}
  tosca.capabilities.Endpoint.Database: {derived_from: Endpoint}
  tosca.capabilities.OperatingSystem:
    derived_from: Root
    properties:
      architecture: *optional_string
      type: *optional_string
      distribution: *optional_string
      version: {type: version, required: false}
  tosca.capabilities.Scalable:
    derived_from: Root
    properties:
      min_instances: {type: integer, default: 1}
      max_instances: {type: integer, default: 1}
      default_instances: {type: integer, required: false}
  tosca.capabilities.network.Bindable: {derived_from: Node}
  tosca.capabilities.network.Linkable: {derived_from: Node}
  # From section 9.2.1. It is not normative, but published libraries derive from it without defining it.
  tosca.capabilities.Container.Docker:
    derived_from: Compute
    properties:
      version: {type: list, entry_schema: version, required: false}
      publish_all: *off_by_default
      publish_ports: &port_specs {type: list, entry_schema: PortSpec, required: false}
      expose_ports: *port_specs
      volumes: {type: list, entry_schema: string, required: false}

interface_types:
  tosca.interfaces.Root: {}
  tosca.interfaces.node.lifecycle.Standard:
    derived_from: Root
    operations: {create, configure, start, stop, delete}
  tosca.interfaces.relationship.Configure:
    derived_from: Root
    operations:
      {pre_configure_source, pre_configure_target, post_configure_source, post_configure_target,
       add_source, add_target, target_changed, remove_target}

relationship_types:
  tosca.relationships.Root:
    attributes: {tosca_id: *string, tosca_name: *string, state: &state {type: string, default: initial}}
    interfaces: {Configure: {type: Configure}}
  tosca.relationships.DependsOn: {derived_from: Root, valid_target_types: [Node]}
  tosca.relationships.HostedOn: {derived_from: Root, valid_target_types: [Container]}
  tosca.relationships.ConnectsTo:
    derived_from: Root
    valid_target_types: [Endpoint]
    properties: {credential: &credential {type: Credential, required: false}}
  tosca.relationships.AttachesTo:
    derived_from: Root
    valid_target_types: [Attachment]
    properties:
      location: {type: string, constraints: [min_length: 1]}
      device: *optional_string
    attributes: {device: *string}
  tosca.relationships.RoutesTo: {derived_from: ConnectsTo, valid_target_types: [Endpoint]}
  tosca.relationships.network.LinksTo: {derived_from: DependsOn, valid_target_types: [Linkable]}
  tosca.relationships.network.BindsTo: {derived_from: DependsOn, valid_target_types: [Bindable]}

node_types:
  tosca.nodes.Root:
    attributes: {tosca_id: *string, tosca_name: *string, state: *state}
    capabilities: {feature: Node}
    requirements:
      - dependency: {capability: Node, node: Root, relationship: DependsOn, occurrences: &any [0, UNBOUNDED]}
    interfaces: {Standard: {type: Standard}}
  tosca.nodes.Abstract.Compute: {derived_from: Root, capabilities: {host: Compute}}
  tosca.nodes.Compute:
    derived_from: Abstract.Compute
    attributes:
      private_address: *string
      public_address: *string
      networks: {type: map, entry_schema: NetworkInfo}
      ports: {type: map, entry_schema: PortInfo}
    capabilities:
      host: {type: Compute, valid_source_types: [SoftwareComponent]}
      endpoint: Endpoint.Admin
      os: OperatingSystem
      scalable: Scalable
      binding: Bindable
    requirements:
      - local_storage: {capability: Attachment, node: BlockStorage, relationship: AttachesTo, occurrences: *any}
  tosca.nodes.SoftwareComponent:
    derived_from: Root
    properties: {component_version: {type: version, required: false}, admin_credential: *credential}
    requirements: [host: {capability: Compute, node: Compute, relationship: HostedOn}]
  tosca.nodes.WebServer:
    derived_from: SoftwareComponent
    capabilities:
      data_endpoint: Endpoint
      admin_endpoint: Endpoint.Admin
      host: {type: Compute, valid_source_types: [WebApplication]}
  tosca.nodes.WebApplication:
    derived_from: Root
    properties: {context_root: *optional_string}
    capabilities: {app_endpoint: Endpoint}
    requirements: [host: {capability: Compute, node: WebServer, relationship: HostedOn}]
  tosca.nodes.DBMS:
    derived_from: SoftwareComponent
    properties: {root_password: *optional_string, port: &optional_integer {type: integer, required: false}}
    capabilities: {host: {type: Compute, valid_source_types: [Database]}}
  tosca.nodes.Database:
    derived_from: Root
    properties: {name: *string, port: *optional_integer, user: *optional_string, password: *optional_string}
    capabilities: {database_endpoint: Endpoint.Database}
    requirements: [host: {capability: Compute, node: DBMS, relationship: HostedOn}]
  tosca.nodes.Abstract.Storage:
    derived_from: Root
    properties:
      name: *string
      size: {type: scalar-unit.size, required: false, default: 0 MB, constraints: [greater_or_equal: 0 MB]}
  tosca.nodes.Storage.ObjectStorage:
    derived_from: Abstract.Storage
    properties:
      maxsize: {type: scalar-unit.size, required: false, constraints: [greater_or_equal: 0 GB]}
    capabilities: {storage_endpoint: Endpoint}
  tosca.nodes.Storage.BlockStorage:
    derived_from: Abstract.Storage
    properties:
      size: {constraints: [greater_or_equal: 1 MB]}
      volume_id: *optional_string
      snapshot_id: *optional_string
    capabilities: {attachment: Attachment}
  tosca.nodes.Container.Runtime:
    derived_from: SoftwareComponent
    capabilities:
      host: {type: Compute, valid_source_types: [Container.Application]}
      scalable: Scalable
  tosca.nodes.Container.Application:
    derived_from: Root
    requirements:
      - host: {capability: Compute, node: Container.Runtime, relationship: HostedOn}
      - storage: Storage
      - network: Endpoint
  tosca.nodes.LoadBalancer:
    derived_from: Root
    properties: {algorithm: {type: string, required: false, status: experimental}}
    capabilities: {client: {type: Endpoint.Public, occurrences: *any}}
    requirements: [application: {capability: Endpoint, relationship: RoutesTo, occurrences: *any}]
  tosca.nodes.network.Network:
    derived_from: Root
    properties:
      ip_version: {type: integer, required: false, default: 4, constraints: [valid_values: [4, 6]]}
      cidr: *optional_string
      start_ip: *optional_string
      end_ip: *optional_string
      gateway_ip: *optional_string
      network_name: *optional_string
      network_id: *optional_string
      segmentation_id: *optional_string
      network_type: *optional_string
      physical_network: *optional_string
      dhcp_enabled: {type: boolean, required: false, default: true}
    attributes: {segmentation_id: *string}
    capabilities: {link: Linkable}
  tosca.nodes.network.Port:
    derived_from: Root
    properties:
      ip_address: *optional_string
      order: {type: integer, required: true, default: 0, constraints: [greater_or_equal: 0]}
      is_default: *off_by_default
      ip_range_start: *optional_string
      ip_range_end: *optional_string
    attributes: {ip_address: *string}
    requirements:
      - link: {capability: Linkable, relationship: LinksTo}
      - binding: {capability: Bindable, relationship: BindsTo}

group_types:
  tosca.groups.Root:
    interfaces: {Standard: {type: Standard}}

policy_types:
  tosca.policies.Root: {}
  tosca.policies.Placement: {derived_from: Root}
  tosca.policies.Scaling: {derived_from: Root}
  tosca.policies.Update: {derived_from: Root}
  tosca.policies.Performance: {derived_from: Root}
