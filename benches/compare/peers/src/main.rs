//! `peers ENGINE PROGRAM FOLDER [rows]` runs a workload on its `.facts` files, and prints its rows or their number.

mod with_ascent;
mod with_datafrog;

use std::collections::HashMap;
use std::io::{BufWriter, Write, stdout};
use std::path::PathBuf;

type Pair = (u32, u32);

struct Job {
    folder: PathBuf,
    wants_rows: bool,
}

impl Job {
    fn pairs(&self, name: &str) -> Vec<Pair> {
        let bytes = std::fs::read(self.folder.join(format!("{name}.facts"))).expect("the workload is written");
        let cells = bytes.split(u8::is_ascii_whitespace).filter(|cell| !cell.is_empty());
        let mut cells = cells.map(|cell| cell.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0')));
        std::iter::from_fn(|| cells.next().zip(cells.next())).collect()
    }

    /// Each buyer's needs as `(buyer, rank, feature)`, rarest first, and how many each buyer has. Chaining
    /// them in this order is many times faster than counting or double negation.
    fn ranked_needs(&self, offers: &[Pair]) -> (Vec<(u32, u32, u32)>, Vec<Pair>) {
        let mut sellers: HashMap<u32, u32> = HashMap::new();
        offers.iter().for_each(|&(_, feature)| *sellers.entry(feature).or_default() += 1);
        let mut needs = self.pairs("needs");
        needs.sort_by_cached_key(|&(buyer, feature)| (buyer, sellers.get(&feature).copied()));
        let buyers = || needs.chunk_by(|a, b| a.0 == b.0);
        let ranked =
            buyers().flat_map(|own| own.iter().zip(0..).map(|(&(buyer, feature), rank)| (buyer, rank, feature)));
        (ranked.collect(), buyers().map(|own| (own[0].0, own.len() as u32)).collect())
    }

    /// Ends the process, so that no time goes into freeing relations.
    fn finish<const N: usize>(&self, rows: impl ExactSizeIterator<Item = [u32; N]>) -> ! {
        let mut out = BufWriter::new(stdout().lock());
        if self.wants_rows {
            rows.for_each(|row| _ = writeln!(out, "{}", row.map(|cell| cell.to_string()).join("\t")));
        } else {
            _ = writeln!(out, "{}", rows.len());
        }
        std::process::exit(i32::from(out.flush().is_err()))
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let job = Job { folder: arguments[3].clone().into(), wants_rows: arguments.len() > 4 };
    match (arguments[1].as_str(), arguments[2].as_str()) {
        ("ascent", "closure") => with_ascent::closure(&job),
        ("ascent", "same_generation") => with_ascent::same_generation(&job),
        ("ascent", "andersen") => with_ascent::andersen(&job),
        ("ascent", "triangles") => with_ascent::triangles(&job),
        ("ascent", "division") => with_ascent::division(&job),
        ("datafrog", "closure") => with_datafrog::closure(&job),
        ("datafrog", "same_generation") => with_datafrog::same_generation(&job),
        ("datafrog", "andersen") => with_datafrog::andersen(&job),
        ("datafrog", "triangles") => with_datafrog::triangles(&job),
        ("datafrog", "division") => with_datafrog::division(&job),
        other => panic!("there is no {other:?}"),
    }
}
