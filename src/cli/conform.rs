//! `toscalog conform`: whether one management protocol can replace another. Also the `--conform` of `match`.

use std::path::{Path, PathBuf};

use super::args::{Options, formats};
use super::console::{Status, print_verdict, report_loading};
use super::{Outcome, picture};
use crate::catalog::conformance::PROTOCOLS;
use crate::catalog::{Catalog, Coverage, ProtocolMatch, Relation};
use crate::diagnostic::Diagnostic;
use crate::emit::picture::Picture;
use crate::emit::protocol::Diagram;
use crate::report::{Format, conformance as report};

const SIDES: [&str; 2] = ["specification", "implementation"];

/// Tell whether a component can be managed like the one that it replaces
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toscalog conform examples/conformance/api.yaml examples/conformance/api-candidate.yaml
  toscalog conform examples/conformance/api.yaml --format dot

Exit status: 0 it conforms under the chosen relation, 1 it does not, 2 the job could not be done.")]
pub(super) struct Arguments {
    /// The protocol to be met: a file of its own, or a template or CSAR, with #NAME for one of several in it
    #[arg(value_name = "SPEC")]
    specification: PathBuf,
    /// The protocol of the replacement, likewise; leave it out to draw SPEC alone
    #[arg(value_name = "IMPL")]
    implementation: Option<PathBuf>,
    /// The coverage of the relation that decides the exit status, and whose counterexample is drawn
    #[arg(long, value_enum, default_value_t)]
    coverage: Coverage,
    /// The match of that relation
    #[arg(long = "match", value_name = "MATCH", value_enum, default_value_t)]
    matching: ProtocolMatch,
    /// What is written [default: text]
    #[arg(long, value_parser = formats(&[
        ("text", "The four verdicts, for people"),
        ("json", "An array with one object per verdict"),
        ("dot", "A picture for Graphviz"),
        ("mermaid", "A picture for Mermaid"),
    ]))]
    format: Option<Format>,
}

/// Loads `FILE` or `FILE#NAME`, and finds its protocol. A file's own name may have a `#` too.
fn load(argument: &Path, options: &Options) -> Outcome<(Catalog, String)> {
    let text = argument.to_string_lossy();
    let splits = text.rmatch_indices('#').map(|(at, _)| (Path::new(&text[..at]), Some(&text[at + 1..])));
    let (path, name) =
        [(argument, None)].into_iter().chain(splits).find(|(path, _)| path.exists()).unwrap_or((argument, None));
    let mut catalog = options.catalog(&[path.to_owned()]).load()?;
    let status = report_loading(&catalog);
    let protocol = match name {
        Some(name) => catalog.find_protocol(name)?,
        None => catalog.sole_protocol(path)?,
    };
    // What was left out of a folder or a CSAR may hold the protocol that was meant.
    if status != Status::Done && name.is_none() {
        let message = format!("`{text}` was not read in full, so it is not clear which protocol is meant");
        return Err(Diagnostic::error("ambiguous-name", message)
            .help(format!("mend it, or write `{text}#{protocol}`"))
            .into());
    }
    Ok((catalog, protocol))
}

pub(super) fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let relation = Relation { coverage: arguments.coverage, matching: arguments.matching };
    let is_picture = matches!(arguments.format, Some(Format::Dot | Format::Mermaid));
    if arguments.implementation.is_none() && !is_picture {
        let error = Diagnostic::error("usage", "there is no implementation to compare");
        return Err(error.help("write `toscalog conform SPEC IMPL`, or draw one protocol with `--format dot`").into());
    }
    let mut catalog = options.catalog(&[]).load()?;
    let (mut picture, mut diagrams) = (Picture::default(), Vec::new());
    for (side, path) in SIDES.into_iter().zip([&arguments.specification].into_iter().chain(&arguments.implementation)) {
        let (mut own, protocol) = load(path, options)?;
        catalog.adopt_protocol(side, &mut own, &protocol)?;
        if is_picture {
            let title = if arguments.implementation.is_some() { format!("{side}: {protocol}") } else { protocol };
            diagrams.push(Diagram::of(&mut catalog, side, title)?);
        }
    }
    limit_search(&mut catalog, options)?;
    if !is_picture {
        let verdicts = catalog.conform(SIDES[0], SIDES[1])?;
        let conforms = verdicts.iter().any(|verdict| verdict.relation == relation && verdict.conforms());
        return print_verdict(conforms, |out| match arguments.format {
            Some(Format::Json) => report::write_json(&verdicts, out),
            _ => report::write_text(&verdicts, relation, out),
        });
    }
    let verdict = arguments
        .implementation
        .as_ref()
        .map(|_| catalog.verdict(PROTOCOLS, SIDES, relation, &mut false))
        .transpose()?;
    let example = verdict.as_ref().and_then(|verdict| verdict.counterexample.as_ref());
    if let Some(example) = example {
        diagrams.iter_mut().enumerate().for_each(|(side, diagram)| diagram.mark(example, side));
        picture.caption.push(format!("{relation}: does not conform. Where the marked steps end,"));
        let nearest = example.differences.chunk_by(|a, b| a.between == b.between).take(1).flatten();
        picture.caption.extend(nearest.map(ToString::to_string));
    } else if verdict.is_some() {
        picture.caption.push(format!("{relation}: conforms, so {}", relation.guarantee()));
    }
    diagrams.into_iter().for_each(|diagram| diagram.draw(&mut picture));
    print_verdict(example.is_none(), |out| picture::write(&picture, arguments.format.unwrap_or_default(), out))
}

/// A search that blows up would run for many minutes under the budget of an ordinary query.
fn limit_search(catalog: &mut Catalog, options: &Options) -> Outcome<()> {
    let tuples = catalog.search_tuples()?;
    catalog.engine().set_budget(options.budget(tuples));
    Ok(())
}

/// Reads `full/plugin` and its like.
pub(super) fn relation(text: &str) -> Result<Relation, &'static str> {
    let found = Relation::ALL.into_iter().find(|relation| relation.to_string() == text);
    found.ok_or("expected full/exact, partial/exact, full/plugin or partial/plugin")
}

/// `match --conform`, for a service, a type, both or neither.
pub(super) fn matches(
    catalog: &mut Catalog,
    [service, node_type, level]: [Option<&str>; 3],
    relation: Relation,
    is_json: bool,
    options: &Options,
) -> Outcome {
    let mut listings = Vec::new();
    for name in catalog.types_with_protocols(node_type)? {
        let candidates = catalog.candidates(&name, service, level)?;
        listings.push((name, candidates));
    }
    limit_search(catalog, options)?;
    for (_, candidates) in &mut listings {
        catalog.judge(candidates, relation)?;
    }
    if service.is_some() && listings.iter().any(|(_, candidates)| !candidates.is_empty()) {
        listings.retain(|(_, candidates)| !candidates.is_empty());
    }
    let found = listings.iter().flat_map(|(_, candidates)| candidates).any(|candidate| candidate.obstacle.is_none());
    print_verdict(found || service.or(node_type).is_none(), |out| match is_json {
        true => report::write_matches_json(&listings, relation, out),
        false => report::write_matches_text(&listings, relation, out),
    })
}
