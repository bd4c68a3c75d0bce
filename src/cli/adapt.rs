//! `toscalog adapt`: writes a folder with an adapter, once that has been read back and found to match.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::Outcome;
use super::args::{Options, TextOrJson};
use super::console::{Status, diagnose, note, print, report_loading};
use super::folder::Draft;
use super::inputs::pair;
use crate::diagnostic::Diagnostic;
use crate::emit::adapter::{Adapter, AdapterOptions, Binding};
use crate::report::{printable, write_columns};
use crate::tosca::ImportOptions;

/// Write a service template that wraps a service and matches a node type exactly
#[derive(clap::Args)]
#[command(
    after_help = "Example: toscalog adapt --service postgres-ha --type shop.nodes.Database examples/catalog -o adapter"
)]
pub(super) struct Arguments {
    /// TOSCA files, folders of them, and .dl files with synonyms
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The service to wrap
    #[arg(long, value_name = "S")]
    service: String,
    /// The node type to match
    #[arg(long = "type", value_name = "N")]
    node_type: String,
    /// The folder to write: a new one, an empty one, or one with an earlier adapter that nobody has changed
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Bind a feature of the node type to this one of the service
    #[arg(long, value_name = "FEATURE=TARGET", value_parser = pair)]
    map: Vec<(String, String)>,
    /// Give a value to an input of the service that the node type cannot supply
    #[arg(long, value_name = "INPUT=VALUE", value_parser = pair)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    report: TextOrJson,
}

pub(super) fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let mut catalog = options.catalog(&arguments.paths).load()?;
    let mut status = report_loading(&catalog);
    let (service, node_type) =
        (catalog.find_service(&arguments.service)?, catalog.find_node_type(&arguments.node_type)?);
    let answers = AdapterOptions { map: arguments.map.clone(), set: arguments.set.clone() };
    let adapter = match catalog.adapt(&service, &node_type, &answers) {
        Err(errors) if errors.iter().any(|error| error.code() == "no-match") => {
            diagnose(&errors);
            return Ok(Status::Finding);
        }
        other => other?,
    };
    let draft = Draft::new(&arguments.output, catalog.engine().sources(), &adapter.files)?;
    let inherited = verify(&adapter, draft.path(), options)?;
    draft.commit()?;

    let level = catalog
        .query_with("best_match($S, $N, Level)?", [("S", &service), ("N", &node_type)])?
        .values()
        .first()
        .map(ToString::to_string);
    let report = Report { service, node_type, level, folder: &arguments.output, adapter };
    print(|out| if arguments.report.is_json() { writeln!(out, "{:#}", report.json()) } else { report.text(out) })?;
    if inherited > 0 {
        let folder = arguments.output.display();
        note(&format!("the copied files have errors of their own ({inherited}): `toscalog check {folder}` shows them"));
        status = Status::Finding;
    }
    Ok(status)
}

/// Reads the folder back, with nothing else in sight. The wrapper must be valid and match exactly. Returns the number
/// of errors in the files that were copied.
fn verify(adapter: &Adapter, folder: &Path, options: &Options) -> Outcome<usize> {
    let alone = options.catalog(&[folder.to_owned()]).imports(ImportOptions::default());
    let checked = alone.load_checked(false)?;
    let errors = checked.findings().filtered(|found| found.is_error());
    // A check keeps the files with errors that every other command leaves out.
    let mut catalog = if errors.is_empty() { checked } else { alone.load()? };
    let own =
        errors.filtered(|found| errors.location(found).is_some_and(|at| Path::new(at.file).parent() == Some(folder)));
    let entry = folder.join(&adapter.entry).display().to_string();
    let query = "service_file(S, $File), substitution_type(S, N), matches(S, N, exact)?";
    if own.is_empty() && !catalog.query_with(query, [("File", entry)])?.is_empty() {
        return Ok(errors.iter().count());
    }
    diagnose(if own.is_empty() { &errors } else { &own });
    let error =
        Diagnostic::error("invalid-adapter", "the adapter would not be valid or not match, so nothing was written");
    Err(error
        .help("check the values of `--set`, and that `toscalog check` accepts the service and the node type")
        .into())
}

struct Report<'a> {
    service: String,
    node_type: String,
    /// Absent where only `--map` made the pair fit.
    level: Option<String>,
    folder: &'a Path,
    adapter: Adapter,
}

impl Report<'_> {
    fn json(&self) -> serde_json::Value {
        let Adapter { name, entry, files, bindings, notes, .. } = &self.adapter;
        let binding = |own: &Binding| json!({"kind": own.kind, "name": own.name, "targets": own.targets});
        json!({
            "service": self.service,
            "type": self.node_type,
            "level": self.level,
            "adapter": name,
            "entry": self.folder.join(entry).to_string_lossy(),
            "files": files.iter().map(|file| file.path.to_string_lossy()).collect::<Vec<_>>(),
            "bindings": bindings.iter().map(binding).collect::<Vec<_>>(),
            "notes": notes,
        })
    }

    fn text(&self, out: &mut impl Write) -> std::io::Result<()> {
        let Self { service, node_type, level, folder, adapter } = self;
        let level = level.as_deref().unwrap_or("by --map");
        let (entry, count) = (folder.join(&adapter.entry), adapter.files.len());
        writeln!(
            out,
            "{}",
            printable(&format!("{} adapts {service} to {node_type} ({level}), in {count} files", entry.display()))
        )?;
        let row = |Binding { kind, name, targets }: &Binding| {
            let joint = if kind == "operation" { ", then " } else { ", " };
            let targets = if targets.is_empty() { "(not used by the service)".to_owned() } else { targets.join(joint) };
            [kind.clone(), name.clone(), targets]
        };
        write_columns("  ", adapter.bindings.iter().map(row), out)?;
        adapter.notes.iter().try_for_each(|note| writeln!(out, "note: {}", printable(note)))
    }
}
