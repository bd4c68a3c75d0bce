tosca_definitions_version: tosca_2_0
data_types:
  Length: {derived_from: scalar, units: {m: 1}, prefixes: {"": 1, c: 0.01, k: 1000}}
  Pieces: {derived_from: scalar, data_type: integer, units: {one: 1, dozen: 12}}
  Bare: {derived_from: scalar} # error invalid-scalar
  Unanchored: {derived_from: scalar, units: {pair: 2}} # error invalid-scalar
  Twins: {derived_from: scalar, units: {a: 1, b: 1}} # error invalid-scalar
  Worded: {derived_from: scalar, data_type: string, units: {a: 1}} # error invalid-scalar
  Changed: {derived_from: Length, data_type: integer} # error invalid-scalar
  Stray: {derived_from: float, units: {a: 1}} # error invalid-scalar
  Span:
    properties: {low: {type: integer}, high: {type: integer}}
    validation: {$less_or_equal: [$value: [low], $value: [high]]}
node_types:
  Box:
    properties:
      width: {type: Length, required: false, validation: {$less_or_equal: [$value, 0.07 m]}}
      load: {type: Pieces, required: false}
      span: {type: Span, required: false}
      blob: {type: bytes, required: false}
      flag: {type: boolean, required: false}
      release: {type: version, required: false}
      mask: {type: integer, required: false, validation: {$less_than: [$value, 0x100]}}
      name:
        type: string
        required: false
        validation:
          $and:
            - $or: [$has_prefix: [$value, a], $matches: [$value, "z$"]]
            - $not: [$greater_than: [$length: $value, 3]]
            - $equal: [$value, $get_property: [SELF, name]]
      fixed: {type: string, value: stone}
service_template:
  node_templates:
    good:
      type: Box
      properties:
        {width: 7 cm, load: 2 dozen, span: {low: 1, high: 1}, blob: aGk=, flag: false, release: "1.10", mask: 0xFF, name: xyz}
    bad:
      type: Box
      properties:
        width: 1 km # error constraint-violated
        load: 1.5 dozen # error wrong-value-type
        span: {low: 2, high: 1} # error constraint-violated
        blob: not base64! # error wrong-value-type
        flag: False # error wrong-value-type
        release: 1.10 # error invalid-version
        mask: "1" # error wrong-value-type
        name: abcd # error constraint-violated
        fixed: sand # error fixed-value
    worse:
      type: Box
      properties:
        width: 7 # error invalid-unit
        name: # error wrong-value-type
