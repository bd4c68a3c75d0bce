//! Random choices from a seed, and the few names that all generated things share so that they often meet.

use crate::common::Dice;

/// Each row spells one name in several ways.
const NAMES: [&[&str]; 8] = [
    &["host_name", "HostName", "host-name", "host name"],
    &["port", "Port", "PORT"],
    &["disk_size", "disk.size", "DiskSize"],
    &["url", "URL"],
    &["address", "Address"],
    &["user", "User", "_user"],
    &["log", "Log"],
    &["größe", "Größe"],
];

pub struct Draw(Dice);

impl Draw {
    pub fn new(seed: u64) -> Self {
        Self(Dice(seed))
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0.below(end)
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.0.percent(chance)
    }

    pub fn any<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }

    pub fn pick(&mut self, items: impl IntoIterator<Item = impl ToString>) -> String {
        self.any(items).expect("something to pick from").to_string()
    }

    pub fn maybe(&mut self, chance: usize, items: impl IntoIterator<Item = impl ToString>) -> Option<String> {
        self.any(items).filter(|_| self.percent(chance)).map(|item| item.to_string())
    }

    pub fn name(&mut self) -> String {
        let spellings = NAMES[self.below(NAMES.len())];
        self.maybe(25, spellings).unwrap_or(spellings[0].to_owned())
    }

    /// Another spelling of the name, or a word that a synonym links to it.
    pub fn respell(&mut self, name: &str, synonyms: &[(String, String)]) -> String {
        let linked = synonyms.iter().flat_map(|(a, b)| [(a, b), (b, a)]).filter(|(from, _)| *from == name);
        let row = NAMES.iter().find(|row| row.contains(&name));
        let spelling = row.map_or(name.to_uppercase(), |row| self.pick(*row));
        self.maybe(60, linked.map(|(_, to)| to)).unwrap_or(spelling)
    }

    /// Links between names, some by way of a word that no file uses.
    pub fn synonyms(&mut self) -> Vec<(String, String)> {
        let mut synonyms = Vec::new();
        for index in 0..self.below(4) {
            let (from, to) = (self.name(), self.name());
            if self.percent(40) {
                synonyms.extend([(from, format!("via_{index}")), (to, format!("Via{index}"))]);
            } else {
                synonyms.push((from, to));
            }
        }
        synonyms
    }
}
