//! What is done with an input. Any outcome will do but a panic, a hang or a heap without bounds.
//!
//! An input may hold several files, each after a line `==> NAME <==`, as `tail -n +1` prints them.

use std::fs;
use std::hint::black_box;
use std::io::{Cursor, Write};

use toscalog::fuzzing::{lower, rewrite_yaml};
use toscalog::place::PlacementOptions;
use toscalog::{Action, Budget, Catalog, CatalogBuilder, Diagnostics, Engine, SourceFile};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

type Target = fn(&[u8]);

pub const ALL: [(&str, Target); 8] = [
    ("rules", rules),
    ("facts", facts),
    ("yaml", yaml),
    ("tosca", |data| templates(data, "input.yaml")),
    ("xml", |data| templates(data, "input.tosca")),
    ("csar", csar),
    ("policies", policies),
    ("protocols", protocols),
];

const SMALL: Budget = Budget { tuples: 20_000, memory: 32 << 20, rounds: 200 };
const AMPLE: Budget = Budget { tuples: 1_000_000, memory: 256 << 20, rounds: 2_000 };

/// Rendering is where a wrong span shows.
fn render(findings: &Diagnostics) {
    black_box(findings.to_string());
    findings.iter().for_each(|found| drop(black_box(findings.places(found).collect::<Vec<_>>())));
}

fn rendered<T>(outcome: Result<T, Diagnostics>) -> Option<T> {
    outcome.inspect_err(render).ok()
}

fn text(data: &[u8]) -> String {
    SourceFile::decode("", data).text().to_owned()
}

/// The names and texts of the files in `text`. What comes before any name is called `first`.
fn members<'a>(text: &'a str, first: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    text.split("==> ")
        .filter(|part| !part.is_empty())
        .map(move |part| part.split_once(" <==\n").unwrap_or((first, part)))
}

fn files(data: &[u8], first: &str) -> CatalogBuilder {
    let builder = Catalog::builder().budget(AMPLE);
    let text = text(data);
    let members = members(&text, first).filter(|(name, _)| !name.to_lowercase().contains(".dl"));
    members.fold(builder, |builder, (name, text)| builder.text(name, text))
}

fn load(builder: &CatalogBuilder) -> Option<Catalog> {
    rendered(builder.load()).inspect(|catalog| render(catalog.findings()))
}

fn rules(data: &[u8]) {
    let file = SourceFile::decode("input.dl", data);
    // Those could name any file or device of this machine.
    if [".include", ".input"].iter().any(|directive| file.text().contains(directive)) && file.text().contains('/') {
        return;
    }
    black_box((Engine::is_unfinished(file.text()), Engine::first_action(file.text())));
    run(file);
}

/// Loads a rule file, and answers and explains its queries.
fn run(file: SourceFile) {
    let mut engine = Engine::default();
    engine.set_budget(SMALL);
    let Some(script) = rendered(engine.load([file])) else { return };
    render(&script.warnings);
    for Action::Query(query) | Action::Output(query) in script.actions.iter().take(8) {
        let Some(answers) = rendered(engine.run(query)) else { continue };
        answers.values().iter().for_each(|value| drop(black_box(value.to_string())));
        render(&engine.doubts(query));
        black_box(rendered(engine.explain(query, 2)));
    }
}

/// The length of the input picks its separator and what is declared, so that a plain fact file is a seed.
fn facts(data: &[u8]) {
    let declarations =
        ["", ".decl p(a: text, b: int)", ".decl p(a: float, b: bool, c: set)", ".decl p(a)", ".decl p()"];
    let declaration = declarations[data.len() % 5];
    let name = ["input.csv", "input.facts"][data.len() % 2];
    let header = ["", "", "with header"][data.len() % 3];
    fs::write(name, data).expect("the folder can be written to");
    run(SourceFile::new("input.dl", format!("{declaration}\n.input p \"{name}\" {header}\n.output p\n")));
}

fn yaml(data: &[u8]) {
    render(&rewrite_yaml(SourceFile::decode("input.yaml", data)));
}

/// Validation takes far longer than lowering, so only inputs of some lengths get it.
fn templates(data: &[u8], first: &str) {
    render(&match data.len() % 4 {
        0 => files(data, first).check().unwrap_or_else(|errors| errors),
        _ => lower(members(&text(data), first), None),
    });
}

/// The input is a zip file, or else members to be packed into one, so that their checksums are right.
fn csar(data: &[u8]) {
    let pack = || {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, text) in members(&text(data), "TOSCA-Metadata/TOSCA.meta") {
            zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).ok()?;
            zip.write_all(text.as_bytes()).ok()?;
        }
        Some(zip.finish().ok()?.into_inner())
    };
    let Some(bytes) = (if data.starts_with(b"PK") { Some(data.to_vec()) } else { pack() }) else { return };
    fs::write("input.csar", bytes).expect("the folder can be written to");
    render(&lower([].into_iter(), Some("input.csar".as_ref())));
}

fn policies(data: &[u8]) {
    let options = PlacementOptions { seed: Some(1), service: None };
    if let Some(placement) = load(&files(data, "input.json")).and_then(|mut all| rendered(all.place(&options))) {
        render(&placement.warnings);
    }
}

fn protocols(data: &[u8]) {
    let Some(mut catalog) = load(&files(data, "input.yaml")) else { return };
    let names = rendered(catalog.protocols()).unwrap_or_default();
    if let Some((first, last)) = names.first().zip(names.last()) {
        black_box(rendered(catalog.conform(first, last)));
    }
}
