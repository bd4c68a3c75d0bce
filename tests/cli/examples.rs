//! The commands at the tops of the files in `examples/`.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::{Folder, Run};

/// A copy of `examples/`, so that a command's output does not land in the checkout.
pub(crate) fn checkout() -> Folder {
    let (root, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), Folder::empty());
    // Running the examples may leave files there that are not text, such as Python's byte code.
    for entry in WalkDir::new(root.join("examples")).into_iter().map(Result::unwrap) {
        let copy = folder.path("").join(entry.path().strip_prefix(root).unwrap());
        if entry.file_type().is_dir() {
            fs::create_dir(copy).unwrap();
        } else {
            fs::write(copy, fs::read(entry.path()).unwrap()).unwrap();
        }
    }
    folder
}

/// Runs the command that an example shows.
fn run_shown(folder: &Folder, example: &str) -> Run {
    let text = folder.read(&format!("examples/{example}"));
    run_line(folder, text.lines().find_map(|line| line.strip_prefix("//     toscalog ")).expect("a command"))
}

/// Words are split at spaces outside single quotes.
pub(crate) fn run_line(folder: &Folder, line: &str) -> Run {
    let pieces = line.split('\'').enumerate();
    let words =
        pieces.flat_map(|(at, piece)| if at % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() });
    folder.run(&words.collect::<Vec<_>>())
}

#[test]
fn every_example_shows_a_command_that_works() {
    let folder = checkout();
    let examples: Vec<_> = folder.list("examples").into_iter().filter(|name| name.ends_with(".dl")).collect();
    assert!(!examples.is_empty());
    for example in examples {
        assert!(!run_shown(&folder, &example).clean().contains("(0 rows)"), "{example}");
    }
}

#[test]
fn the_lenient_example_finds_memcached() {
    let table = run_shown(&checkout(), "lenient.dl").clean();
    assert!(table.contains("memcached  shop.nodes.Cache\n"), "{table}");
}

#[test]
fn the_report_prints_two_tables_and_writes_the_offers() {
    let folder = checkout();
    let tables = run_shown(&folder, "report.dl").clean();
    let rows: Vec<String> = tables.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for row in ["shop.nodes.Database 4", "postgres-ha 16 GB", "vendor-mysql 8 GB", "(2 rows)"] {
        assert!(rows.contains(&row.to_owned()), "no `{row}` in:\n{tables}");
    }
    assert!(folder.read("out/offer.csv").contains("shop.nodes.Database\tpostgres\texact\n"));
}

#[test]
fn an_empty_answer_points_out_a_name_that_is_nearly_right() {
    let folder = checkout();
    for (query, meant) in [("matches(S, N, flexibel)", "flexible"), ("matches(S, \"Cache\", L)", "shop.nodes.Cache")] {
        let run = folder.run(&["query", query, "examples/catalog"]);
        assert!(run.err.contains(&format!("did you mean `{meant}`?")), "{}", run.err);
    }
    assert!(folder.run(&["query", "matches(blog, N, exact)", "examples/catalog"]).clean().contains("(0 rows)"));
}
