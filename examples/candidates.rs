//! Lists the services of a catalog that can stand in for a node type, and what keeps the others from it.
//!
//! Run it with `cargo run --example candidates`, or name a folder and a type after `--`.

use std::error::Error;
use std::io::{Write, stdout};

use toscalog::Catalog;

/// Writes a line for each match and each gap.
pub fn run(folder: &str, node_type: &str, out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let mut catalog = Catalog::builder().path(folder).load()?;
    if catalog.left_out() > 0 {
        writeln!(out, "{}\n{} files were left out", catalog.findings(), catalog.left_out())?;
    }
    let node_type = catalog.find_node_type(node_type)?;
    let engine = catalog.engine();

    let matches = engine.query_with("best_match(Service, $type, Level)", [("type", &node_type)])?;
    for (service, level) in matches.typed::<(&str, &str)>()? {
        writeln!(out, "{service} matches at level {level}")?;
    }

    let others = engine.query_with("service(Service), not best_match(Service, $type, _)", [("type", &node_type)])?;
    let gaps = engine.prepare("mismatch($service, $type, whitebox, Kind, Name, _)")?.bind("type", &node_type);
    for service in others.column::<&str>("Service")? {
        for row in engine.run(&gaps.bind("service", service))?.rows() {
            let (kind, name): (&str, &str) = (row.get("Kind")?, row.get("Name")?);
            writeln!(out, "{service} fails on the {kind} {name}")?;
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let folder = arguments.next().unwrap_or_else(|| concat!(env!("CARGO_MANIFEST_DIR"), "/examples/catalog").into());
    run(&folder, arguments.next().as_deref().unwrap_or("shop.nodes.Database"), &mut stdout())
}
