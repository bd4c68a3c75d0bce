//! The grammar of TOSCA's YAML as tables: which keys each kind of map has, in which versions, and what each holds.

use self::Form::{
    Any, Bool, Clause, Constraints, Count, Directives, Entries, Keys, List, Map, Metadata, Name, Names, OneOf, Range,
    Refinement, Sequence, Short, State, Text, Value, VersionNumber,
};

/// What may stand under a key.
pub(super) enum Form {
    Any,
    /// Data, in which calls are checked.
    Value,
    /// Prose.
    Text,
    Name,
    Names,
    /// Names, of which the specification defines these.
    Directives(&'static [&'static str]),
    /// The state of a node.
    State,
    Bool,
    /// A number of instances, which may be computed.
    Count,
    Range,
    VersionNumber,
    OneOf(&'static [&'static str]),
    Metadata,
    Constraints,
    /// A TOSCA 2.0 expression.
    Clause,
    /// Named things.
    Map(&'static Form),
    /// Named things in a list, one to an item.
    Sequence(&'static Form),
    /// Named things, in either way.
    Entries(&'static Form),
    List(&'static Form),
    Keys(&'static Record),
    /// The same, or a single value that is short for them.
    Short(&'static Record),
    /// A definition, or a bare value.
    Refinement(&'static Record),
}

/// The versions that have a key.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Since {
    All,
    /// The Simple Profile. TOSCA 2.0 files that follow a draft still use it.
    Old,
    /// The Simple Profile, and it would mislead in 2.0.
    OldOnly,
    New,
}

use Since::{All, New, Old, OldOnly};

pub(super) type Key = (&'static str, Since, Form);

/// One kind of map.
pub(super) struct Record {
    pub what: &'static str,
    pub keys: &'static [&'static [Key]],
    pub required: &'static [(&'static str, Since)],
    /// What any other key holds in the Simple Profile, whose operations may stand among the keys.
    pub others: Option<&'static Form>,
}

const fn record(what: &'static str, keys: &'static [&'static [Key]]) -> Record {
    Record { what, keys, required: &[], others: None }
}

static PROSE: [Key; 2] = [("description", All, Text), ("metadata", All, Metadata)];

pub(super) static FILE: Record = record("a TOSCA file", &[&PROSE, &[
    ("tosca_definitions_version", All, Any),
    ("namespace", Old, Name),
    ("tosca_default_namespace", Old, Name),
    ("template_name", Old, Text),
    ("template_author", Old, Text),
    ("template_version", Old, Name),
    ("profile", New, Name),
    ("dsl_definitions", All, Any),
    ("repositories", All, Map(&Short(&REPOSITORY))),
    ("imports", All, List(&Any)),
    ("functions", New, Map(&Keys(&FUNCTION))),
    ("artifact_types", All, Map(&Keys(&ARTIFACT_TYPE))),
    ("data_types", All, Map(&Keys(&DATA_TYPE))),
    ("capability_types", All, Map(&Keys(&CAPABILITY_TYPE))),
    ("interface_types", All, Map(&Keys(&INTERFACE_TYPE))),
    ("relationship_types", All, Map(&Keys(&RELATIONSHIP_TYPE))),
    ("node_types", All, Map(&Keys(&NODE_TYPE))),
    ("group_types", All, Map(&Keys(&GROUP_TYPE))),
    ("policy_types", All, Map(&Keys(&POLICY_TYPE))),
    ("topology_template", Old, Keys(&TOPOLOGY)),
    ("service_template", New, Keys(&TOPOLOGY)),
]]);

static REPOSITORY: Record = Record {
    required: &[("url", All)],
    ..record("a repository", &[&PROSE, &[("url", All, Name), ("credential", Old, Any)]])
};

pub(super) static IMPORT: Record = record("an import", &[&PROSE, &[
    ("file", Old, Name),
    ("url", New, Name),
    ("profile", New, Name),
    ("repository", All, Name),
    ("namespace", New, Name),
    ("namespace_prefix", Old, Name),
    ("namespace_uri", Old, Name),
]]);

static FUNCTION: Record = Record {
    required: &[("signatures", All)],
    ..record("a function", &[&PROSE, &[("signatures", All, List(&Keys(&SIGNATURE)))]])
};

static SIGNATURE: Record = record("a signature", &[&[
    ("arguments", All, List(&Short(&SCHEMA))),
    ("optional_arguments", All, List(&Short(&SCHEMA))),
    ("variadic", All, Bool),
    ("result", All, Short(&SCHEMA)),
    ("implementation", All, Short(&IMPLEMENTATION)),
]]);

// ---- Definitions ----

static RESTRICTIONS: [Key; 4] = [
    ("constraints", Old, Constraints),
    ("validation", New, Clause),
    ("entry_schema", All, Short(&SCHEMA)),
    ("key_schema", All, Short(&SCHEMA)),
];

static SCHEMA: Record = record("a schema", &[&PROSE, &RESTRICTIONS, &[("type", All, Name)]]);

pub(super) static DEFINITION: Record = record("a property, attribute or parameter definition", &[&PROSE, &RESTRICTIONS, &[
    ("type", All, Name),
    ("required", All, Bool),
    ("default", All, Value),
    ("value", All, Value),
    ("mapping", All, Any),
    ("status", Old, OneOf(&["supported", "unsupported", "experimental", "deprecated"])),
    ("external-schema", Old, Any),
    ("external_schema", Old, Any),
]]);

const DEFINITIONS: Form = Map(&Refinement(&DEFINITION));

static CAPABILITY_SOURCES: [Key; 3] = [
    ("valid_source_types", Old, Names),
    ("valid_source_node_types", New, Names),
    ("valid_relationship_types", New, Names),
];

static DEFINED_VALUES: [Key; 2] = [("properties", All, DEFINITIONS), ("attributes", All, DEFINITIONS)];

static CAPABILITY: Record = record("a capability definition", &[&PROSE, &DEFINED_VALUES, &CAPABILITY_SOURCES, &[
    ("type", All, Name),
    ("occurrences", Old, Range),
]]);

static REQUIREMENT: Record = record("a requirement definition", &[&PROSE, &[
    ("capability", All, Name),
    ("node", All, Name),
    ("relationship", All, Short(&RELATIONSHIP_DEFINITION)),
    ("node_filter", All, Clause),
    ("occurrences", Old, Range),
    ("count_range", New, Range),
]]);

static RELATIONSHIP_DEFINITION: Record = record("a requirement's relationship", &[&PROSE, &DEFINED_VALUES, &[
    ("type", All, Name),
    ("interfaces", All, INTERFACES),
]]);

static ARTIFACT: Record = Record {
    // In 2.0 a rule asks for `file`, since it knows what a refinement inherits.
    required: &[("file", Old), ("type", All)],
    ..record("an artifact", &[&PROSE, &[
        ("type", All, Name),
        ("file", All, Value),
        ("repository", All, Name),
        ("deploy_path", Old, Value),
        ("artifact_version", All, Name),
        ("version", Old, Name),
        ("checksum", All, Name),
        ("checksum_algorithm", All, Name),
        ("properties", All, Map(&Value)),
    ]])
};

// ---- Interfaces ----

const INTERFACES: Form = Map(&Short(&INTERFACE));

static OPERATIONS: [Key; 2] = [("operations", All, Map(&Short(&OPERATION))), ("notifications", All, Map(&Short(&OPERATION)))];

static INTERFACE: Record = Record {
    others: Some(&Short(&OPERATION)),
    ..record("an interface", &[&PROSE, &OPERATIONS, &[("type", All, Name), ("inputs", All, Map(&Value))]])
};

static OPERATION: Record = record("an operation", &[&PROSE, &[
    ("implementation", All, Short(&IMPLEMENTATION)),
    ("inputs", All, Map(&Value)),
    ("outputs", All, Map(&Value)),
]]);

static IMPLEMENTATION: Record = record("an implementation", &[&PROSE, &[
    ("primary", All, Any),
    ("dependencies", All, List(&Any)),
    ("timeout", All, Count),
    ("operation_host", Old, Name),
    // An artifact that is defined in place.
    ("type", All, Name),
    ("file", All, Name),
    ("repository", All, Name),
    ("deploy_path", Old, Value),
    ("properties", All, Map(&Value)),
]]);

// ---- Types ----

static TYPE: [Key; 2] = [("derived_from", All, Name), ("version", All, VersionNumber)];

static ARTIFACT_TYPE: Record = record("an artifact type", &[&PROSE, &TYPE, &[
    ("mime_type", All, Name),
    ("file_ext", All, Names),
    ("properties", All, DEFINITIONS),
]]);

static DATA_TYPE: Record = record("a data type", &[&PROSE, &TYPE, &RESTRICTIONS, &[
    ("properties", All, DEFINITIONS),
    ("type", OldOnly, Name),
    ("data_type", New, Name),
    ("units", New, Any),
    ("prefixes", New, Any),
    ("canonical_unit", New, Name),
]]);

static CAPABILITY_TYPE: Record = record("a capability type", &[&PROSE, &TYPE, &DEFINED_VALUES, &CAPABILITY_SOURCES]);

static INTERFACE_TYPE: Record = Record {
    others: Some(&Short(&OPERATION)),
    ..record("an interface type", &[&PROSE, &TYPE, &OPERATIONS, &[("inputs", All, Map(&Keys(&DEFINITION)))]])
};

static RELATIONSHIP_TYPE: Record = record("a relationship type", &[&PROSE, &TYPE, &DEFINED_VALUES, &[
    ("interfaces", All, INTERFACES),
    ("workflows", Old, Any),
    ("valid_target_types", Old, Names),
    ("valid_capability_types", New, Names),
    ("valid_target_node_types", New, Names),
    ("valid_source_node_types", New, Names),
]]);

static NODE_FEATURES: [Key; 3] = [
    ("capabilities", All, Map(&Short(&CAPABILITY))),
    ("requirements", All, Sequence(&Short(&REQUIREMENT))),
    ("interfaces", All, INTERFACES),
];

static NODE_TYPE: Record = record("a node type", &[&PROSE, &TYPE, &DEFINED_VALUES, &NODE_FEATURES, &[
    ("artifacts", All, Map(&Short(&ARTIFACT))),
    ("workflows", Old, Any),
]]);

static GROUP_TYPE: Record = record("a group type", &[&PROSE, &TYPE, &DEFINED_VALUES, &NODE_FEATURES, &[
    ("members", All, Names),
    ("targets", Old, Names),
]]);

static POLICY_TYPE: Record = record("a policy type", &[&PROSE, &TYPE, &[
    ("properties", All, DEFINITIONS),
    ("targets", All, Names),
    ("triggers", All, Entries(&Keys(&TRIGGER))),
]]);

// ---- Templates ----

static TOPOLOGY: Record = Record {
    required: &[("node_templates", New)],
    ..record("a topology", &[&PROSE, &[
        ("inputs", All, DEFINITIONS),
        ("outputs", All, DEFINITIONS),
        ("node_templates", All, Map(&Keys(&NODE))),
        ("relationship_templates", All, Map(&Keys(&RELATIONSHIP))),
        ("groups", All, Map(&Keys(&GROUP))),
        ("policies", All, Sequence(&Keys(&POLICY))),
        ("workflows", All, Map(&Keys(&WORKFLOW))),
        ("substitution_mappings", All, Keys(&SUBSTITUTION)),
    ]])
};

static VALUES: [Key; 2] = [("properties", All, Map(&Value)), ("attributes", All, Map(&Value))];

static TEMPLATE: [Key; 2] = [("type", All, Name), ("interfaces", All, INTERFACES)];

static NODE: Record = record("a node template", &[&PROSE, &TEMPLATE, &VALUES, &[
    ("directives", All, Directives(&["create", "select", "substitute", "selectable", "substitutable"])),
    ("capabilities", All, Map(&Keys(&CAPABILITY_ASSIGNMENT))),
    ("requirements", All, Sequence(&Short(&REQUIREMENT_ASSIGNMENT))),
    ("artifacts", All, Map(&Short(&ARTIFACT))),
    ("node_filter", All, Clause),
    ("copy", All, Name),
    ("count", New, Count),
    ("occurrences", Old, Range),
    ("instance_count", Old, Count),
]]);

static CAPABILITY_ASSIGNMENT: Record = record("a capability assignment", &[&PROSE, &VALUES, &[
    ("directives", New, Directives(&["internal", "external"])),
    ("occurrences", Old, Any),
]]);

static REQUIREMENT_ASSIGNMENT: Record = record("a requirement assignment", &[&PROSE, &[
    ("node", All, Value),
    ("capability", All, Name),
    ("relationship", All, Short(&RELATIONSHIP)),
    ("node_filter", All, Clause),
    ("occurrences", Old, Any),
    ("count", New, Count),
    ("optional", New, Bool),
    ("allocation", New, Map(&Value)),
    ("directives", New, Directives(&["internal", "external"])),
]]);

static RELATIONSHIP: Record = record("a relationship", &[&PROSE, &TEMPLATE, &VALUES, &[("copy", All, Name)]]);

static GROUP: Record = record("a group", &[&PROSE, &TEMPLATE, &VALUES, &[("members", All, Names)]]);

static POLICY: Record = record("a policy", &[&PROSE, &[
    ("type", All, Name),
    ("properties", All, Map(&Value)),
    ("targets", All, Names),
    ("triggers", All, Entries(&Keys(&TRIGGER))),
]]);

static TRIGGER: Record = record("a trigger", &[&PROSE, &[
    ("event", All, Any),
    ("event_type", Old, Any),
    ("schedule", Old, Any),
    ("target_filter", Old, Any),
    ("condition", All, Clause),
    ("action", All, Any),
    ("period", Old, Any),
    ("evaluations", Old, Any),
    ("method", Old, Any),
]]);

static WORKFLOW: Record = record("a workflow", &[&PROSE, &[
    ("inputs", All, DEFINITIONS),
    ("outputs", All, Map(&Value)),
    ("preconditions", Old, Any),
    ("precondition", New, Clause),
    ("steps", All, Map(&Keys(&STEP))),
    ("implementation", All, Short(&IMPLEMENTATION)),
]]);

static STEP: Record = Record {
    required: &[("target", All), ("activities", All)],
    ..record("a step", &[&PROSE, &[
        ("target", All, Name),
        ("target_relationship", All, Name),
        ("operation_host", Old, Name),
        ("filter", All, Clause),
        ("activities", All, List(&Short(&ACTIVITY))),
        ("on_success", All, Names),
        ("on_failure", All, Names),
    ]])
};

/// Section 3.4.1, and `stopped` and `deleted`, which its workflows use.
pub(super) static STATES: [&str; 12] = [
    "initial", "creating", "created", "configuring", "configured", "starting", "started", "stopping", "stopped",
    "deleting", "deleted", "error",
];

static ACTIVITY: Record = record("an activity", &[&[
    ("delegate", All, Short(&CALL)),
    ("set_state", All, State),
    ("call_operation", All, Short(&CALL)),
    ("inline", All, Short(&CALL)),
]]);

static CALL: Record =
    record("an activity", &[&[("operation", All, Name), ("workflow", All, Name), ("inputs", All, Map(&Value))]]);

static SUBSTITUTION: Record = Record {
    required: &[("node_type", All)],
    ..record("substitution mappings", &[&PROSE, &[
        ("node_type", All, Name),
        ("substitution_filter", All, Clause),
        ("properties", All, Any),
        ("attributes", All, Any),
        ("capabilities", All, Any),
        ("requirements", All, Any),
        ("interfaces", All, Any),
    ]])
};
