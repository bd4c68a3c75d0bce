//! What keeps a service from having a plan, and what its plan leaves open.

use super::{Numbers, Task};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::emit::service::{Findings, Service, element};

/// How many steps of a cycle are printed.
const MAX_STEPS: usize = 100;

/// A node without a wave waits for another such node, so a walk among them runs into a cycle.
pub(super) fn cycles(tasks: &[Task], findings: &mut Findings) {
    let next = |at: usize| tasks[at].after.keys().copied().find(|&other| tasks[other].wave == 0);
    let mut is_seen = vec![false; tasks.len()];
    for start in (0..tasks.len()).filter(|&start| tasks[start].wave == 0) {
        let (mut walk, mut at) = (Vec::new(), Some(start));
        while let Some(here) = at.filter(|&here| !std::mem::replace(&mut is_seen[here], true)) {
            walk.push(here);
            at = next(here);
        }
        let Some(first) = walk.iter().position(|&step| Some(step) == at) else { continue };
        let cycle = &walk[first..];
        let mut names: Vec<_> = cycle.iter().take(MAX_STEPS).map(|&step| tasks[step].node.clone()).collect();
        if cycle.len() > MAX_STEPS {
            names.push(format!("({} more)", cycle.len() - MAX_STEPS));
        }
        let message = format!("nodes depend on each other in a cycle: {} -> {}", names.join(" -> "), names[0]);
        let steps = cycle.iter().zip(cycle.iter().cycle().skip(1)).take(MAX_STEPS).map(|(&from, to)| {
            let (task, target) = (&tasks[from], &tasks[*to].node);
            format!("`{}` waits for `{target}` because of `{}`\n", task.node, task.after[to].join("`, `"))
        });
        let help = steps.collect::<String>() + "remove one of these, or set it aside with a `provision_ignore` fact";
        findings.add(element(&names[0]), Diagnostic::error("dependency-cycle", message).help(help));
    }
}

/// Notes on each task, and reports, what an orchestrator would have had to settle first.
pub(super) fn open_ends(
    service: &mut Service<'_>,
    (tasks, numbers): (&mut [Task], &Numbers),
    leave_open: bool,
    findings: &mut Findings,
) -> Result<(), Diagnostics> {
    let query = "unbound_requirement($S, Node, Name, E), \
                 (order_undecided(E, Name), Order = open ; not order_undecided(E, Name), Order = known)";
    for [node, name, id, order] in service.texts(query)? {
        let message = format!("the requirement `{name}` of `{node}` is bound to no node");
        if order == "open" && !leave_open {
            let error = Diagnostic::error("open-requirement", message + ", and the order depends on which it will be")
                .help("name its target, bind it with `toscalog resolve`, or pass `--leave-open` if that lies outside");
            findings.add(id, error);
        } else {
            let warning = Diagnostic::warning("open-requirement", message)
                .help("name its target, or bind it with `toscalog resolve`");
            findings.add_open(id, warning, "it is the connector's to bind");
        }
        let open = &mut tasks[numbers[&node]].open_requirements;
        if open.last() != Some(&name) {
            open.push(name);
        }
    }
    for [node, way] in service.texts("placeholder_node($S, Node, Way)")? {
        let warning = if way == "select" {
            Diagnostic::warning("abstract-node", format!("`{node}` stands for a node that exists already"))
                .help("the connector must select that node, and not make a new one")
        } else {
            Diagnostic::warning("abstract-node", format!("`{node}` is abstract, and is planned as one task"))
                .help("replace it with `toscalog resolve`, and plan the result")
        };
        findings.add(element(&node), warning);
        tasks[numbers[&node]].placeholder = Some(way);
    }
    let query = "read_too_early($S, Node, Target), not required_first($S, Node, Target, _)";
    for [node, target] in service.texts(query)? {
        let message = format!("`{node}` reads a value of `{target}`, but cannot wait for it without a cycle");
        let warning = Diagnostic::warning("early-read", message).help("the connector must supply the value later");
        findings.add(element(&node), warning);
    }
    for [id] in service.texts("template_element(E, $S, workflow, deploy)")? {
        let message = "the plan follows the requirements, and not the workflow `deploy`";
        let warning = Diagnostic::warning("unused-workflow", message);
        findings.add(id, warning.help("state any further order with `provision_after` facts"));
    }
    Ok(())
}

/// Slips in the rows that the user's rules add.
pub(super) fn stated_rows(
    service: &mut Service<'_>,
    numbers: &Numbers,
    findings: &mut Findings,
) -> Result<(), Diagnostics> {
    let query = "(provision_after($S, Name, _, _) ; provision_after($S, _, Name, _) ; provision_ignore($S, Name, _) \
                 ; provision_node_as($S, Name, _)), not node($S, Name, _)";
    let mut unknown = |severity, noun: &str, name: &str, known: &mut dyn Iterator<Item = &str>| {
        let message = format!("a `provision_` fact names `{name}`, which is no {noun}");
        findings.add(String::new(), Diagnostic::new(severity, "unknown-name", message).suggest(name, known));
    };
    for [name] in service.texts(query)? {
        unknown(Severity::Error, "node of the service", &name, &mut numbers.keys().map(String::as_str));
    }
    // One rule file may serve many templates, so these need not be slips.
    for (noun, query, known) in [
        ("node type that is loaded", "provision_type_as(T, _), not node_type(T)", "node_type(T)"),
        (
            "service that is loaded",
            "(provision_after(S, _, _, _) ; provision_ignore(S, _, _) ; provision_node_as(S, _, _)), not service(S)",
            "service(S)",
        ),
    ] {
        for [name] in service.texts(query)? {
            let known = service.texts(known)?;
            unknown(Severity::Warning, noun, &name, &mut known.iter().map(|[name]| name.as_str()));
        }
    }
    let query = "node($S, Node, _), Kinds = set { _K : provision_kind($S, Node, _K) }, \
                 Kinds != {resource}, Kinds != {package}";
    for [node, kinds] in service.texts(query)? {
        let error = Diagnostic::error("unclear-kind", format!("the rules give `{node}` the kinds `{kinds}`"));
        findings.add(element(&node), error.help("give it just one, `resource` or `package`"));
    }
    Ok(())
}
