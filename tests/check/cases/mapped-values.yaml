tosca_definitions_version: tosca_2_0
data_types:
  Point: {properties: {x: {type: integer}}}
  Pixel: {derived_from: Point}
  Colour: {properties: {x: {type: integer}}}
capability_types:
  Power: {properties: {volts: {type: integer, default: 230}, amps: {type: integer, default: 1}}}
relationship_types:
  Cord: {properties: {metres: {type: integer, default: 1}}}
node_types:
  Outer:
    properties:
      words: {type: list, entry_schema: string}
      numbers: {type: list, entry_schema: integer}
      pixel: {type: Pixel}
      colour: {type: Colour}
      first: {type: string}
      second: {type: string}
      slip: {type: string}
      maybe: {type: string, required: false}
      perhaps: {type: string, required: false}
    attributes: {count: {type: integer}, label: {type: string}, lost: {type: string}}
    capabilities: {out: Power}
    requirements: [in: {capability: Power, relationship: Cord}]
  Inner:
    properties: {name: {type: string}}
service_template:
  inputs:
    words: {type: list, entry_schema: string}
    more_words: {type: list, entry_schema: string}
    here: {type: Point}
    there: {type: Point}
    name: {type: string}
    needed: {type: string}
    preset: {type: string, default: x}
    volts: {type: integer}
    amps: {type: string}
    metres: {type: integer}
    all_metres: {type: list, entry_schema: integer}
    forgotten: {type: string} # error unmapped-input
    defaulted: {type: string, default: x}
    optional: {type: string, required: false}
  node_templates:
    whole: {type: Inner, properties: {name: {$get_input: name}}}
    partial: {type: Inner} # error missing-property
  outputs:
    name: {value: {$get_property: [whole, name]}}
  substitution_mappings:
    node_type: Outer
    properties:
      words: words
      numbers: more_words # error incompatible-mapping
      pixel: here
      colour: there # error incompatible-mapping
      first: name
      second: name # error conflicting-mapping
      slip: nmae # error unknown-input
      maybe: needed # warning unmapped-input
      perhaps: preset
      [CAPABILITY, out, volts]: volts
      [CAPABILITY, out, amps]: amps # error incompatible-mapping
      [CAPABILITY, out, watts]: optional # error unknown-mapped-feature
      [CAPABILITY, in, volts]: optional # error unknown-mapped-feature
      [CAPABILITY, out]: optional # error invalid-path
      [RELATIONSHIP, in, 0, metres]: metres
      [RELATIONSHIP, in, ALL, metres]: all_metres
      [RELATIONSHIP, in, metres]: yards # error unknown-input
    attributes:
      label: name
      count: name # error incompatible-mapping
      lost: nowhere # error unknown-output
