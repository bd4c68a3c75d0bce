tosca_definitions_version: tosca_simple_yaml_1_3
topology_template:
  node_templates:
    hen: {type: Compute, requirements: [dependency: egg, dependency: barn]} # warning dependency-cycle
    egg: {type: Compute, requirements: [dependency: hen]} # warning dependency-cycle
    barn: {type: Compute}
    cook: {type: Compute, requirements: [dependency: egg]}
    own: {type: DBMS, properties: {port: {get_property: [SELF, port]}}} # error value-cycle
    left: {type: DBMS, properties: {root_password: {concat: [a, get_property: [right, root_password]]}}} # error value-cycle
    right: {type: DBMS, properties: {root_password: {get_property: [left, root_password]}}} # error value-cycle
    reader: {type: DBMS, properties: {port: {get_property: [own, port]}}}
    passing:
      type: Database
      properties: {name: a, port: 1}
      capabilities: {database_endpoint: {properties: {port: {get_property: [SELF, port]}}}}
    misspelt:
      type: Database
      properties: {name: a}
      capabilities: {database_endpoint: {properties: {port: {get_property: [SELF, prot]}}}} # error unknown-property
    returning:
      type: Database
      properties: {name: a, port: {get_property: [SELF, database_endpoint, port]}} # error value-cycle
      capabilities: {database_endpoint: {properties: {port: {get_property: [SELF, port]}}}} # error value-cycle
  relationship_templates:
    mount: {type: AttachesTo, properties: {location: {get_property: [SELF, location]}}} # error value-cycle
  workflows:
    again: {steps: {s: {target: barn, activities: [inline: again]}}} # warning workflow-cycle
    once: {steps: {s: {target: barn, activities: [inline: again]}}}
