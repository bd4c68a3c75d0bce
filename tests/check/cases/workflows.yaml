tosca_definitions_version: tosca_2_0
interface_types:
  Run:
    operations:
      go: {inputs: {speed: {type: integer}}}
node_types:
  Cart: {interfaces: {run: {type: Run}}}
service_template:
  node_templates:
    cart: {type: Cart}
  workflows:
    trip:
      inputs:
        word: {type: string}
        maybe: {type: integer, required: false}
      steps:
        first:
          target: gone # error unknown-template
          activities: [inline: elsewhere] # error unknown-workflow
          on_success: [second, last] # error unknown-step
        second: # error step-cycle
          target: cart
          activities:
            - call_operation: {operation: run.go, inputs: {speed: 1}}
            - call_operation: run.stop # error unknown-operation
            - call_operation: Run.go # error missing-parameter
            - call_operation: {operation: run.go, inputs: {speed: 1, tune: a}} # error unknown-parameter
            - call_operation: {operation: run.go, inputs: {speed: {$get_input: word}}} # error incompatible-input
            - call_operation: {operation: run.go, inputs: {speed: {$get_input: maybe}}} # error missing-parameter
          on_success: [third]
        third: {target: cart, activities: [set_state: done], on_success: [second, after]} # error step-cycle
        after: {target: cart, activities: [set_state: done]}
