//! A pools file: each cloud pool with its contexts, its provider and what it has free.

use hashbrown::HashMap;

use super::broker::RESOURCES;
use super::policy::Policies;
use super::shape::{File, Name, Reading, rivals};
use crate::datalog::Scalar;
use crate::diagnostic::Diagnostic;
use crate::document::Node;

/// What stands for an amount that has no bound. Leaving it out would be too easy a slip.
const UNLIMITED: &str = "unlimited";

type Bytes = fn(&str) -> Option<f64>;

pub(super) fn read(files: &mut [File<'_, '_>], policies: Option<&Policies<'_>>, bytes: Bytes) {
    let contexts = policies.map(|policies| policies.contexts.iter().copied().collect::<Vec<_>>());
    let claims: Vec<_> =
        files.iter_mut().map(|(root, reading)| file(*root, reading, contexts.as_deref(), bytes)).collect();
    for ((_, reading), rival) in files.iter_mut().zip(rivals(&claims)) {
        let Some((name, other)) = rival else { continue };
        let message = format!("two files describe the pool `{}`, and neither is used", name.text);
        let error = Diagnostic::error("rival-pools", message).at(name.span).label(other, "the other one");
        reading.diagnostics.push(error.help("name the one file that you mean, and not a folder that holds both"));
    }
}

/// Returns the names of the pools.
fn file<'d>(root: Node<'d>, reading: &mut Reading, known: Option<&[&str]>, bytes: Bytes) -> Vec<Name<'d>> {
    let [Some(pools)] = reading.fields(root, "a pools file", ["cloudPools"], 1) else { return Vec::new() };
    if pools.is_list() && pools.items().len() == 0 {
        reading.wrong_shape(pools, "this file lists no pool", "add one, or place without a pools file");
    }
    let [cpus, memory, disk] = RESOURCES;
    let (mut seen, mut names) = (HashMap::new(), Vec::new());
    for pool in reading.list(pools, "`cloudPools`") {
        let [name, provider, contexts, free @ ..] =
            reading.fields(pool, "a pool", ["name", "provider", "contexts", cpus, memory, disk], 6);
        let Some(name) = name.and_then(|name| reading.name(name, "`name`")) else { continue };
        names.extend(reading.is_first(&mut seen, name, "pools").then_some(name));
        if let Some(provider) = provider.and_then(|provider| reading.name(provider, "`provider`")) {
            reading.facts.add("cloud_pool", &[name.text, provider.text].map(Into::into), name.span);
        }
        for context in contexts.map(|contexts| reading.list(contexts, "`contexts`")).into_iter().flatten() {
            let Some(context) = reading.name(context, "a context") else { continue };
            if let Some(known) = known.filter(|known| known.binary_search(&context.text).is_err()) {
                let message = format!("no policy names the context `{}`, so nothing is placed in it", context.text);
                reading.unknown(Diagnostic::warning("unknown-context", message), context, known);
            }
            reading.facts.add("cloud_pool_context", &[name.text, context.text].map(Into::into), context.span);
        }
        for (resource, node) in RESOURCES.into_iter().zip(free) {
            let Some(node) = node.filter(|node| node.text() != Some(UNLIMITED)) else { continue };
            match amount(resource == cpus, node, bytes) {
                Ok(amount) => {
                    let row = [name.text.into(), resource.into(), Scalar::Int(amount)];
                    reading.facts.add("cloud_pool_free", &row, node.span());
                }
                Err(example) => {
                    let error = Diagnostic::error("invalid-amount", format!("this is no amount of `{resource}`"));
                    reading.diagnostics.push(error.at(node.span()).help(format!("write {example}, or `{UNLIMITED}`")));
                }
            }
        }
    }
    names
}

/// A count, or a size in whole bytes. The error says how to write one.
fn amount(is_count: bool, node: Node<'_>, bytes: Bytes) -> Result<i64, &'static str> {
    let text = node.text().unwrap_or_default();
    if is_count || text == "0" {
        return text.parse().ok().filter(|count| *count >= 0).ok_or("a whole number such as `16`");
    }
    bytes(text).filter(|size| *size >= 0.0).map(|size| size as i64).ok_or("a size with its unit, such as `64 GB`")
}
