//! Seeded inputs for the programs in `programs/`. Ids and row order are shuffled, so that no input comes sorted.

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

use fastrand::Rng;

use crate::zipf::Zipf;

type Relations = Vec<(&'static str, Vec<Vec<usize>>)>;

pub struct Workload {
    pub name: &'static str,
    /// Its name and its text.
    pub program: (&'static str, &'static str),
    generate: fn(&mut Rng) -> Relations,
}

macro_rules! program {
    ($name:literal) => {
        ($name, include_str!(concat!("programs/", $name, ".dl")))
    };
}

const CLOSURE: (&str, &str) = program!("closure");
const DIVISION: (&str, &str) = program!("division");

pub const WORKLOADS: [Workload; 7] = [
    Workload { name: "tc", program: CLOSURE, generate: random_graph },
    Workload { name: "sparse_tc", program: CLOSURE, generate: near_tree },
    Workload { name: "sg", program: program!("same_generation"), generate: layers },
    Workload { name: "andersen", program: program!("andersen"), generate: modules },
    Workload { name: "triangles", program: program!("triangles"), generate: power_law_graph },
    Workload { name: "division", program: DIVISION, generate: |rng| market(20_000, 2_000, rng) },
    Workload { name: "division_x10", program: DIVISION, generate: |rng| market(200_000, 20_000, rng) },
];

impl Workload {
    /// Writes `program.dl` and its `.facts` files.
    pub fn write(&self, folder: &Path) -> io::Result<()> {
        let mut rng = Rng::with_seed(1);
        let relations = (self.generate)(&mut rng);
        let most = relations.iter().flat_map(|(_, rows)| rows).flatten().max().copied().unwrap_or(0);
        let mut ids: Vec<usize> = (0..=most).collect();
        rng.shuffle(&mut ids);
        fs::create_dir_all(folder)?;
        for (name, mut rows) in relations {
            rng.shuffle(&mut rows);
            let mut text = String::new();
            for row in rows {
                for (column, &number) in row.iter().enumerate() {
                    _ = write!(text, "{}{}", ids[number], if column + 1 == row.len() { '\n' } else { '\t' });
                }
            }
            fs::write(folder.join(format!("{name}.facts")), text)?;
        }
        fs::write(folder.join("program.dl"), self.program.1)
    }
}

fn random_graph(rng: &mut Rng) -> Relations {
    vec![("edge", (0..9_200).map(|_| vec![rng.usize(..2_300), rng.usize(..2_300)]).collect())]
}

/// A random tree in which 6% of the nodes have a second parent.
fn near_tree(rng: &mut Rng) -> Relations {
    let mut edges = Vec::new();
    for node in 1..300_000 {
        let parents = if rng.f64() < 0.06 { 2 } else { 1 };
        edges.extend((0..parents).map(|_| vec![node, rng.usize(..node)]));
    }
    vec![("edge", edges)]
}

/// 24 layers of 500 nodes, each with two nearby parents in the layer above.
fn layers(rng: &mut Rng) -> Relations {
    const WIDTH: usize = 500;
    let mut parents = Vec::new();
    for node in WIDTH..24 * WIDTH {
        let above = (node / WIDTH - 1) * WIDTH;
        parents.extend((0..2).map(|_| vec![node, above + (node + WIDTH - 20 + rng.usize(..=40)) % WIDTH]));
    }
    vec![("parent", parents)]
}

/// Pointer statements in 60 modules of 600 variables, with a few assignments across modules.
fn modules(rng: &mut Rng) -> Relations {
    const SIZE: usize = 600;
    let mut within = |count: usize| -> Vec<Vec<usize>> {
        let statement = |index: usize| (0..2).map(|_| index / count * SIZE + rng.usize(..SIZE)).collect();
        (0..60 * count).map(statement).collect()
    };
    let (address_of, mut assign, load, store) = (within(200), within(400), within(75), within(75));
    assign.extend((0..30).map(|_| vec![rng.usize(..60 * SIZE), rng.usize(..60 * SIZE)]));
    vec![("address_of", address_of), ("assign", assign), ("load", load), ("store", store)]
}

fn power_law_graph(rng: &mut Rng) -> Relations {
    let degrees = Zipf::new(100_000, 0.75);
    vec![("edge", (0..1_000_000).map(|_| degrees.draw_distinct(2, rng)).collect())]
}

/// Sellers with 5 to 30 of 5,000 features, and buyers who need 2 to 12.
fn market(sellers: usize, buyers: usize, rng: &mut Rng) -> Relations {
    let features = Zipf::new(5_000, 1.0);
    let mut pairs = |owners: usize, least: usize, most: usize| -> Vec<Vec<usize>> {
        let of = |owner| features.draw_distinct(rng.usize(least..=most), rng).into_iter().map(move |f| vec![owner, f]);
        (0..owners).flat_map(of).collect()
    };
    let all = |count: usize| (0..count).map(|owner| vec![owner]).collect();
    vec![
        ("offers", pairs(sellers, 5, 30)),
        ("needs", pairs(buyers, 2, 12)),
        ("seller", all(sellers)),
        ("buyer", all(buyers)),
    ]
}
