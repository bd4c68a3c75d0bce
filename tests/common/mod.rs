//! What several test targets share.

#![allow(dead_code, reason = "no target uses all of it")]

use toscalog::{Catalog, CatalogBuilder};

pub const V1_3: &str = "tosca_definitions_version: tosca_simple_yaml_1_3\n";
pub const V2: &str = "tosca_definitions_version: tosca_2_0\n";

/// A path in the folder of other people's files, which only ignored tests read.
pub fn shared(path: &str) -> String {
    format!(
        "{}/{path}",
        std::env::var("TOSCALOG_SHARED").expect("TOSCALOG_SHARED names the folder that holds `corpus`")
    )
}

/// A builder that has each text under its name.
pub fn texts(files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> CatalogBuilder {
    files.into_iter().fold(Catalog::builder(), |builder, (name, text)| builder.text(name.as_ref(), text.as_ref()))
}

/// Each answer, with `separator` between its values.
#[track_caller]
pub fn joined(catalog: &mut Catalog, query: &str, separator: &str) -> Vec<String> {
    let answers = catalog.query(query).unwrap();
    answers.rows().map(|row| row.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)).collect()
}

/// Each answer, with spaces between its values.
#[track_caller]
pub fn rows(catalog: &mut Catalog, query: &str) -> Vec<String> {
    joined(catalog, query, " ")
}

/// Random choices that depend on nothing but their seed (SplitMix64).
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ bits >> 31) % end as u64) as usize
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn shuffled<T>(&mut self, mut items: Vec<T>) -> Vec<T> {
        for last in 1..items.len() {
            items.swap(last, self.below(last + 1));
        }
        items
    }
}
