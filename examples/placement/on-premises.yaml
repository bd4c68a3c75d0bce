# A request in YAML, for apart.dl.
- name: data
  deployConditions: {ownership: on-premises}
  resourceRequirement: {topologyGroup: on_premise_group}
- name: logic
  deployConditions: {ownership: on-premises, securityLevel: middle}
  resourceRequirement: {topologyGroup: off_premise_group}
