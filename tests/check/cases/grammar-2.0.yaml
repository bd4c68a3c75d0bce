tosca_definitions_version: tosca_2_0
profile: both # error profile-with-service
dsl_definitions:
  used: &used 1
  unused: 2 # error missing-anchor
group_types: # error empty-section
functions:
  twice: {signatures: [{arguments: [integer], result: integer}]}
interface_types:
  Run:
    operations:
      go: {implementation: go.sh} # error misplaced-implementation
data_types:
  7: {} # error invalid-name
  Word:
    derived_from: string
    properties:
      first: {type: string} # error primitive-with-properties
node_types:
  Box:
    colour: red # error unknown-key
    properties:
      a: {required: false} # error missing-type
      b: {type: scalar} # error abstract-type
      c: {type: scalar-unit.size} # warning implicit-type
      d: {type: map, key_schema: integer} # error invalid-key-schema
      e: {type: integer, validation: {$in_range: [$value, [1, 2]]}} # error unknown-function
      f: {type: integer, default: {$twice: [*used]}}
      g: {type: integer, default: {$thrice: [1]}} # warning unknown-function
      h: {type: integer, validation: {$equal: [$value]}} # error invalid-call
      i: {type: integer, constraints: [equal: 1]} # warning other-version-key
    requirements:
      near: Anything # error wrong-shape # error unknown-type
service_template: # error missing-key
  description: no nodes
