tosca_definitions_version: tosca_2_0
functions:
  pad:
    signatures:
      - {arguments: [string], optional_arguments: [integer], result: string}
      - {arguments: [boolean, {type: float}], variadic: true, result: string}
artifact_types:
  Image: {properties: {arch: {type: string}}}
node_types:
  Lamp:
    properties:
      label: {type: string, required: false}
      watts: {type: integer, required: false}
      mixed: {type: integer, required: false, validation: {$less_than: [$value, many]}} # error invalid-call
      sized: {type: integer, required: false, validation: {$equal: [$length: $value, 1]}} # error invalid-call
      open: {type: string, required: false, validation: {$matches: [$value, "(a"]}} # error invalid-call
      mute: {type: string, required: false, validation: {$concat: [$value, a]}} # error invalid-constraint
      bare: {type: integer, required: false, validation: {less_than: 3}} # warning invalid-constraint
    artifacts:
      base: {type: Image, file: base.img, properties: {arch: arm}}
      open: {type: Image} # warning missing-key
service_template:
  node_templates:
    a: {type: Lamp, properties: {label: {$pad: [x, 2]}, watts: {$sum: [1, $length: [abc]]}}}
    b: {type: Lamp, properties: {label: {$pad: [true, 1, 2.5]}}, artifacts: {base: {type: Image}}}
    c: {type: Lamp, properties: {label: {$pad: [x, 2, 3]}}} # error invalid-call
    d: {type: Lamp, properties: {label: {$pad: [1]}}} # error invalid-call
    e: {type: Lamp, properties: {watts: {$pad: [x]}}} # error wrong-value-type
    f: {type: Lamp, properties: {watts: {$product: [two, 2]}}} # error invalid-call
    g: {type: Lamp, properties: {watts: {$join: [[a, b]]}}} # error wrong-value-type
    h: {type: Lamp, artifacts: {disk: {type: Image, file: disk.img}}} # error missing-property
    i: {type: Lamp, artifacts: {disk: {type: Image, properties: {arch: arm}}}} # error missing-key
