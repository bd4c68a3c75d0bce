
# Continues nfv-draft-3.yaml with what the MEC profile lacks.
group_types:
  tosca.groups.nfv.VNFFG:
    derived_from: Root
    properties:
      vendor: {type: string}
      version: {type: string}
      number_of_endpoints: {type: integer}
      connection_point: {type: list, entry_schema: string}
      constituent_vnfs: {type: list, entry_schema: string}
      dependent_virtual_link: {type: list, entry_schema: string}

# OpenStack, where this draft is in use, treats these two as normative.
policy_types:
  tosca.policies.Monitoring: {derived_from: Root}
  tosca.policies.Reservation: {derived_from: Root}
