//! Adapters, through the library: each is valid, matches exactly, and leads to the right parts of the service.

mod model;
mod paper;
mod random;

use std::collections::BTreeSet;
use std::fs;

use toscalog::Catalog;
use toscalog::adapt::AdapterOptions;

use self::model::{Model, Syntax};

/// Follows each feature of the adapter across both substitution mappings, to a node of the service.
const TRACE: &str = r#"
    adapter(A) :- substitution_type(A, "N").
    reads(Value, Input) :- function_call(Value, get_input), function_argument(Value, 0, Input).
    sets(S, Name, Node, Inner) :-
        mapped_inner(S, property, Name, Node, "", Inner)
      ; mapped_input(S, Name, Input), node_property(S, Node, Inner, Value), reads(Value, Input).
    calls(S, Interface, Op, Node, Inner) :-
        mapped_node_operation(S, Interface, Op, Node, I, O), Inner = concat(I, ".", O)
      ; mapped_operation(S, Interface, Op, Name), template_element(W, S, workflow, Name), workflow_step(Step, W, _),
        element_facet(Step, target, Node), element_activity(Step, _, call_operation, Inner)
      ; mapped_operation(S, Interface, Op, Name), template_element(W, S, workflow, Name),
        operation_facet(W, _, _, "PlanModel", Model), value_member(Model, definitions, Definitions),
        value_member(Definitions, process, Process), value_member(Process, serviceTask, Tasks),
        (Task = Tasks ; value_member(Tasks, _, Task)), value_member(Task, name, Inner), Node = service.
    leads(Name, concat(Node, ".", Inner)) :-
        adapter(A),
        ( sets(A, Name, service, Seam), sets("S", Seam, Node, Inner)
        ; mapped_capability(A, Name, service, Seam), mapped_capability("S", Seam, Node, Inner)
        ; mapped_requirement(A, Name, service, Seam), mapped_requirement("S", Seam, Node, Inner)
        ; calls(A, _, Name, service, Seam), calls("S", I, O, Node, Called), Seam = concat(I, ".", O),
          Inner = replace(Called, "Ops.", "")
        ).
    leads(Name, nothing) :- adapter(A), mapped_requirement(A, Name, no_behaviour, _).
"#;

/// Adapts `S` to `N`, and checks the result on its own. Returns the best level, and where each feature leads.
#[track_caller]
fn adapt(model: &Model, syntax: Syntax) -> (String, BTreeSet<String>) {
    let (folder, files) = (tempfile::tempdir().unwrap(), model.files(syntax));
    for (name, text) in &files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut catalog = Catalog::builder().path(folder.path()).path(folder.path().join("synonyms.dl")).load().unwrap();
    assert_eq!(catalog.left_out(), 0, "{}", catalog.findings());
    let level = catalog.query(r#"best_match("S", "N", Level)?"#).unwrap().values().first().map(ToString::to_string);
    let adapter = catalog.adapt("S", "N", &AdapterOptions::default());
    let adapter = adapter.unwrap_or_else(|errors| panic!("{syntax:?} {model:#?}\n{errors}"));
    assert!(files.iter().all(|(name, text)| fs::read_to_string(folder.path().join(name)).unwrap() == *text));
    drop(folder);

    let texts = adapter.files.iter().map(|file| (file.path.to_str().unwrap(), file.text().unwrap()));
    let shown: String = texts.clone().map(|(name, text)| format!("# {name}\n{text}\n")).collect();
    let alone = texts.fold(Catalog::builder(), |builder, (name, text)| builder.text(name, text));
    let findings = alone.check().unwrap();
    assert!(findings.is_empty(), "{findings}\n{shown}");
    let mut alone = alone.text("trace.dl", TRACE).load().unwrap();
    let inner = match syntax {
        Syntax::Xml => r#"node(A, service, _T), substitution_type("S", _T)"#,
        _ => r#"substitutes("S", A, service)"#,
    };
    let matched = alone.query(&format!(r#"adapter(A), matches(A, "N", exact), {inner}?"#)).unwrap();
    assert_eq!(matched.values(), [adapter.name.as_str().into()], "{shown}");
    let leads = alone.query("leads(Name, Target)?").unwrap();
    (level.unwrap(), leads.rows().map(|row| format!("{} {}", row[0], row[1])).collect())
}
