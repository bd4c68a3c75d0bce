//! A placement as text, which cuts long lists short, or as JSON, which has them in full.

use std::io::{self, Write};
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::{printable, write_columns};
use crate::catalog::{CloudPool, DeployCondition, Placement, PlacementOutcome, Resources, Shortfall, Subrequest};
use crate::diagnostic::in_line;

/// How many names a line of text lists.
const LISTED: usize = 12;

fn list(names: &[Arc<str>]) -> String {
    if names.is_empty() { "none".to_owned() } else { in_line(names.iter().map(Arc::to_string), LISTED) }
}

/// Exact, in a unit in which it is short: a rounded demand could seem to fit.
fn size(bytes: u64) -> String {
    let decimal = [(1_000_000_000_000, "TB"), (1_000_000_000, "GB"), (1_000_000, "MB"), (1_000, "kB")];
    let binary = [(1 << 40, "TiB"), (1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")];
    let decimal = decimal.into_iter().filter(|&(unit, _)| bytes >= unit && bytes.is_multiple_of(unit / 1000));
    let binary = binary.into_iter().filter(|&(unit, _)| bytes >= unit && bytes.is_multiple_of(unit));
    let spellings = decimal.chain(binary).map(|(unit, name)| format!("{} {name}", bytes as f64 / unit as f64));
    spellings.min_by_key(String::len).unwrap_or_else(|| format!("{bytes} B"))
}

/// CPUs, memory and disk.
fn amounts(Resources { cpus, memory, disk }: Resources) -> [String; 3] {
    [(cpus, cpus.to_string()), (memory, size(memory)), (disk, size(disk))]
        .map(|(amount, text)| if amount == Resources::UNLIMITED { "unlimited".to_owned() } else { text })
}

fn need(demand: Resources) -> String {
    let [cpus, memory, disk] = amounts(demand);
    format!("{cpus} {}, {memory} of memory and {disk} of disk", if demand.cpus == 1 { "CPU" } else { "CPUs" })
}

fn condition(DeployCondition { policy, rule, .. }: &DeployCondition) -> String {
    format!("{policy}: {rule}")
}

/// The stable name of a shortfall, and a sentence for it.
fn reason(subrequest: &Subrequest, shortfall: &Shortfall) -> (&'static str, String) {
    match shortfall {
        Shortfall::NoContext { conflict, .. } => {
            let quoted: Vec<_> =
                conflict.iter().map(|&at| format!("`{}`", condition(&subrequest.conditions[at]))).collect();
            let message = match &quoted[..] {
                [] => "the policies list no context".to_owned(),
                [only] => format!("no context meets {only}"),
                [others @ .., last] => format!("no context meets {} and {last} together", others.join(", ")),
            };
            ("no-context", message)
        }
        Shortfall::Vetoed => ("vetoed", "every eligible context is vetoed".to_owned()),
        Shortfall::NoPool => ("no-pool", "no context that it may use has a pool".to_owned()),
        Shortfall::TooLarge { hosts, demand } => {
            let verb = if hosts.len() == 1 { "needs" } else { "must share a pool, and need" };
            (
                "host-too-large",
                format!("{} {verb} {}, too large for any pool that it may use", list(hosts), need(*demand)),
            )
        }
        Shortfall::Split { others, node } => (
            "split-host",
            format!("it shares {node} or what that hosts with {}, and no context suits them all", list(others)),
        ),
        Shortfall::TiedTo(other) => ("tied", format!("its nodes must stay with those of {other}, which has no place")),
        Shortfall::NoPacking { demand, .. } if *demand == Resources::default() => {
            ("no-packing", "no packing was found beside the other subrequests".to_owned())
        }
        Shortfall::NoPacking { demand, .. } => ("no-packing", format!("no packing was found for {}", need(*demand))),
    }
}

fn options(placement: &Placement) -> [&'static str; 2] {
    [if placement.seed.is_some() { "random" } else { "all" }, if placement.is_strict { "strict" } else { "easy" }]
}

pub(crate) fn write_text(placement: &Placement, out: &mut impl Write) -> io::Result<()> {
    let Placement { seed, subrequests, nodes, unplaced, pools, .. } = placement;
    let [selection, strategy] = options(placement);
    let seed = seed.map(|seed| format!(" (--seed {seed})")).unwrap_or_default();
    writeln!(out, "selectAlgorithm {selection}{seed}, evaluateStrategy {strategy}\n")?;
    subrequests.iter().try_for_each(|subrequest| write_subrequest(subrequest, pools, out))?;
    if !nodes.is_empty() {
        let pool = |pool: &CloudPool| [pool.name.to_string(), pool.provider.to_string()];
        let rows = nodes.iter().map(|own| {
            let [pool, provider] = own.pool.map(|at| pool(&pools[at])).unwrap_or_default();
            [own.node.to_string(), own.context.to_string(), pool, provider]
        });
        let titles =
            if pools.is_empty() { ["node", "context", "", ""] } else { ["node", "context", "pool", "provider"] };
        write_columns("", [titles.map(String::from)].into_iter().chain(rows), out)?;
        writeln!(out)?;
    }
    let mut used = pools.iter().filter(|pool| pool.used != Resources::default()).peekable();
    if used.peek().is_some() {
        let rows = used.map(|pool| {
            let (used, free) = (amounts(pool.used), amounts(pool.free));
            let [cpus, memory, disk] = std::array::from_fn(|at| format!("{} of {}", used[at], free[at]));
            [pool.name.to_string(), cpus, memory, disk]
        });
        write_columns("", [["pool", "cpus", "memory", "disk"].map(String::from)].into_iter().chain(rows), out)?;
        writeln!(out)?;
    }
    let left: Vec<_> = subrequests.iter().filter(|own| !own.is_placed()).map(|own| Arc::clone(&own.name)).collect();
    for (noun, names) in
        [("subrequests", &left), ("nodes", unplaced)].into_iter().filter(|(_, names)| !names.is_empty())
    {
        writeln!(out, "unplaced {noun}: {}", printable(&names.join(", ")))?;
    }
    let (count, noun) = (subrequests.len(), if subrequests.len() == 1 { "subrequest" } else { "subrequests" });
    writeln!(out, "{}: {} of {count} {noun} placed", result(placement), count - left.len())
}

fn result(placement: &Placement) -> &'static str {
    match placement.is_success() {
        true if placement.subrequests.iter().all(Subrequest::is_placed) => "success",
        true => "partial success",
        false => "failure",
    }
}

fn write_subrequest(subrequest: &Subrequest, pools: &[CloudPool], out: &mut impl Write) -> io::Result<()> {
    let Subrequest { name, group, conditions, eligible, vetoes, outcome } = subrequest;
    let (mut rows, group) = (Vec::new(), group.as_ref().map(|group| format!(" ({group})")).unwrap_or_default());
    let verdict = match outcome {
        PlacementOutcome::Placed(contexts) => format!("placed in {}", list(contexts)),
        PlacementOutcome::Withheld => "withheld, since another subrequest fails and the strategy is strict".to_owned(),
        PlacementOutcome::Failed(shortfall) => {
            rows.extend(conditions.iter().map(|own| [condition(own), format!("allows {}", list(&own.allowed))]));
            let proof = if shortfall.is_proven() { "proven" } else { "not proven" };
            format!("failed ({proof}): {}", reason(subrequest, shortfall).1)
        }
    };
    rows.push(["eligible".to_owned(), list(eligible)]);
    rows.extend(vetoes.iter().take(LISTED).map(|(context, why)| ["vetoed".to_owned(), format!("{context}: {why}")]));
    rows.extend((vetoes.len() > LISTED).then(|| ["vetoed".to_owned(), format!("{} more", vetoes.len() - LISTED)]));
    if let PlacementOutcome::Failed(Shortfall::NoPacking { conflicts, replicated, .. }) = outcome {
        let closed = |(context, other, why): &(_, _, _)| ["closed".to_owned(), format!("{context}, by {other}: {why}")];
        rows.extend(conflicts.iter().take(LISTED).map(closed));
        let whole =
            || ["not split".to_owned(), format!("the instances of {}, which all go to one pool", list(replicated))];
        rows.extend((!replicated.is_empty()).then(whole));
    }
    if let PlacementOutcome::Failed(Shortfall::TooLarge { .. } | Shortfall::NoPacking { .. }) = outcome {
        let serves = |pool: &&CloudPool| {
            pool.contexts.iter().any(|own| {
                eligible.binary_search(own).is_ok() && vetoes.binary_search_by(|(vetoed, _)| vetoed.cmp(own)).is_err()
            })
        };
        let row = |pool: &CloudPool| [format!("pool {}", pool.name), format!("starts with {}", need(pool.free))];
        rows.extend(pools.iter().filter(serves).take(LISTED).map(row));
    }
    writeln!(out, "{}", printable(&format!("{name}{group}: {verdict}")))?;
    write_columns("  ", rows, out)?;
    writeln!(out)
}

fn names(names: &[Arc<str>]) -> Json {
    names.iter().map(|name| &**name).collect()
}

fn resources(Resources { cpus, memory, disk }: Resources) -> Json {
    let [cpus, memory, disk] = [cpus, memory, disk].map(|amount| (amount != Resources::UNLIMITED).then_some(amount));
    json!({ "cpus": cpus, "memory": memory, "disk": disk })
}

fn shortfall_json(subrequest: &Subrequest, shortfall: &Shortfall) -> Json {
    let (code, message) = reason(subrequest, shortfall);
    let mut object = json!({ "code": code, "message": message, "proven": shortfall.is_proven() });
    match shortfall {
        Shortfall::NoContext { conflict, is_smallest } => {
            let conditions = conflict.iter().map(|&at| &subrequest.conditions[at]);
            object["conflict"] = conditions.map(|own| json!({ "policy": *own.policy, "rule": *own.rule })).collect();
            object["smallest"] = (*is_smallest).into();
        }
        Shortfall::TooLarge { hosts, demand } => {
            (object["hosts"], object["demand"]) = (names(hosts), resources(*demand))
        }
        Shortfall::Split { others, node } => (object["others"], object["node"]) = (names(others), json!(**node)),
        Shortfall::TiedTo(other) => object["others"] = json!([**other]),
        Shortfall::NoPacking { demand, conflicts, replicated } => {
            let closed =
                conflicts.iter().map(|(context, by, why)| json!({ "context": **context, "by": **by, "reason": why }));
            (object["demand"], object["closed"]) = (resources(*demand), closed.collect());
            object["replicated"] = names(replicated);
        }
        Shortfall::Vetoed | Shortfall::NoPool => {}
    }
    object
}

fn subrequest_json(subrequest: &Subrequest) -> Json {
    let Subrequest { name, group, conditions, eligible, vetoes, outcome } = subrequest;
    let (status, contexts, reason) = match outcome {
        PlacementOutcome::Placed(contexts) => ("placed", &contexts[..], None),
        PlacementOutcome::Withheld => ("withheld", &[][..], None),
        PlacementOutcome::Failed(shortfall) => ("failed", &[][..], Some(shortfall_json(subrequest, shortfall))),
    };
    let condition = |own: &DeployCondition| match reason {
        Some(_) => json!({ "policy": *own.policy, "rule": *own.rule, "allows": names(&own.allowed) }),
        None => json!({ "policy": *own.policy, "rule": *own.rule }),
    };
    json!({
        "name": **name,
        "group": group.as_deref(),
        "conditions": conditions.iter().map(condition).collect::<Json>(),
        "eligible": names(eligible),
        "vetoed": vetoes.iter().map(|(context, why)| json!({ "context": **context, "reason": why })).collect::<Json>(),
        "status": status,
        "contexts": names(contexts),
        "reason": reason,
    })
}

pub(crate) fn write_json(placement: &Placement, out: &mut impl Write) -> io::Result<()> {
    let Placement { seed, service, subrequests, nodes, unplaced, pools, .. } = placement;
    let [selection, strategy] = options(placement);
    let nodes = nodes.iter().map(|own| {
        let (pool, provider) = own.pool.map(|at| (&*pools[at].name, &*pools[at].provider)).unzip();
        let demand = pool.map(|_| resources(own.demand));
        json!({ "node": *own.node, "context": *own.context, "pool": pool, "provider": provider, "demand": demand })
    });
    let pools = pools.iter().map(|own| {
        json!({ "name": *own.name, "provider": *own.provider, "free": resources(own.free), "used": resources(own.used) })
    });
    let report = json!({
        "success": placement.is_success(),
        "selectAlgorithm": selection,
        "evaluateStrategy": strategy,
        "seed": seed,
        "service": service,
        "subrequests": subrequests.iter().map(subrequest_json).collect::<Json>(),
        "nodes": nodes.collect::<Json>(),
        "unplaced": names(unplaced),
        "pools": pools.collect::<Json>(),
    });
    serde_json::to_writer_pretty(&mut *out, &report)?;
    writeln!(out)
}
