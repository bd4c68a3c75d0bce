tosca_definitions_version: tosca_simple_yaml_1_3

description: The types of Examples 1, 2 and 4. The paper leaves their capabilities and requirements open.

capability_types:
  Basic:
    derived_from: tosca.capabilities.Root
  Extended:
    derived_from: Basic

interface_types:
  I1:
    derived_from: tosca.interfaces.Root
    operations: { o1: {}, o2: {} }
  I2:
    derived_from: tosca.interfaces.Root
    operations: { o3: {}, o4: {} }
  I3:
    derived_from: tosca.interfaces.Root
    operations: { o1: {}, o2: {}, o3: {} }

node_types:
  N1:
    derived_from: tosca.nodes.Root
    properties:
      p1: { type: string }
      p2: { type: integer }
    capabilities:
      c1: Extended
      c2: Basic
    requirements:
      - r1: Basic
    interfaces:
      i1: { type: I1 }
      i2: { type: I2 }

  # It offers less than N1, and requires more.
  N2:
    derived_from: tosca.nodes.Root
    properties:
      p1: { type: string }
    capabilities: &capabilities
      c1: Basic
    requirements: &requirements
      - r1: Extended
      - r2: Basic
    interfaces: &interfaces
      i3: { type: I3 }

  # It is N2 with pA in place of p1.
  N3:
    derived_from: tosca.nodes.Root
    properties:
      pA: { type: string }
    capabilities: *capabilities
    requirements: *requirements
    interfaces: *interfaces
