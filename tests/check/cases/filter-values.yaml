tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  inputs:
    memory: {type: scalar-unit.size}
  node_templates:
    small: {type: Compute, capabilities: {host: {properties: {mem_size: 4 GB}}}}
    large: {type: Compute, capabilities: {host: {properties: {mem_size: 4 GiB}}}}
    open: {type: Compute, capabilities: {host: {properties: {mem_size: {get_input: memory}}}}}
    user:
      type: Root
      requirements:
        - dependency: {node: large, node_filter: &roomy {capabilities: [host: {properties: [mem_size: {greater_than: 4 GB}]}]}}
        - dependency: {node: small, node_filter: *roomy} # warning target-fails-filter
        - dependency: {node: open, node_filter: *roomy}
        - dependency: {node_filter: {capabilities: [host: {properties: [mem_size: {less_than: 4}]}]}} # warning invalid-constraint
        - dependency: {node_filter: {capabilities: [host: {properties: [num_cpus: {in_range: [1, UNBOUNDED]}]}]}}
        - dependency: {node_filter: {capabilities: [host: {properties: [mem_size: {get_input: memory}]}]}}
        - dependency: {node_filter: {capabilities: [host: {properties: [mem_size: {get_input: ram}]}]}} # error unknown-input
