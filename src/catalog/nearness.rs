//! Ranks services by how few features keep them from a node type. `rules/nearness.dl` says what each side asks for and
//! offers. This counts, going from a type's features to the services that have them, so that unrelated pairs cost nothing.

use std::collections::BTreeSet;

use hashbrown::HashMap;
use indexmap::IndexSet;

use super::Catalog;
use crate::diagnostic::Diagnostics;

/// How a service stands to a type.
#[derive(Clone, Copy, Default)]
pub(super) struct Distance {
    /// How many features are in the way.
    pub lacks: usize,
    /// How many of the type's features the service has, or has something like.
    pub shares: usize,
}

impl Distance {
    /// Least for the nearest. Having anything in common comes first.
    pub fn order(self) -> impl Ord + use<> {
        (self.shares == 0, self.lacks, std::cmp::Reverse(self.shares))
    }
}

/// The services that offer, ask for or resemble one key, each in ascending order.
#[derive(Default)]
struct Holders {
    offering: Vec<usize>,
    asking: Vec<usize>,
    resembling: Vec<usize>,
}

/// The services of a catalog at one level, indexed by feature.
pub(super) struct Nearness {
    services: IndexSet<String>,
    holders: HashMap<String, Holders>,
    /// How many keys each service asks for.
    asks: Vec<usize>,
    /// The services, those that ask for least first.
    modest: Vec<usize>,
    /// The keys that each type asks for, and those that it offers.
    types: HashMap<String, [Vec<String>; 2]>,
}

/// The conditions that `S` is that service or any, and that `N` is that type or any, and their arguments.
pub(super) fn conditions([service, node_type]: [Option<&str>; 2]) -> ([&'static str; 2], [(&'static str, &str); 2]) {
    let conditions = [service.map_or("service(S)", |_| "S = $S"), node_type.map_or("node_type(N)", |_| "N = $N")];
    (conditions, [("S", service.unwrap_or_default()), ("N", node_type.unwrap_or_default())])
}

impl Nearness {
    /// Covers the service and the type given, and every one in place of a `None`.
    pub fn new(catalog: &mut Catalog, level: &str, subject: [Option<&str>; 2]) -> Result<Self, Diagnostics> {
        let ([services, types], [service, node_type]) = conditions(subject);
        let arguments = [service, node_type, ("Level", level)];
        let names: IndexSet<_> = catalog.names_with(services, &arguments)?.into_iter().collect();
        let mut holders: HashMap<String, Holders> = HashMap::new();
        let mut index = |relation: &str, list: fn(&mut Holders) -> &mut Vec<usize>| {
            let rows = catalog.engine.ask(&format!("{services}, {relation}(S, $Level, Key)?"), &arguments)?;
            for row in rows.rows() {
                let [service, key] = [0, 1].map(|column| row[column].as_text().unwrap_or_default());
                list(holders.entry_ref(key).or_default()).extend(names.get_index_of(service));
            }
            Ok::<_, Diagnostics>(())
        };
        index("service_offers", |holders| &mut holders.offering)?;
        index("service_asks", |holders| &mut holders.asking)?;
        index("service_resembles", |holders| &mut holders.resembling)?;
        let mut asks = vec![0; names.len()];
        holders.values().flat_map(|holders| &holders.asking).for_each(|&service| asks[service] += 1);
        let mut modest: Vec<_> = (0..names.len()).collect();
        modest.sort_by_key(|&service| asks[service]);
        let mut keys: HashMap<String, [Vec<String>; 2]> = HashMap::new();
        let relations = ["type_asks(N, $Level, Key, Which)", "type_offers(N, $Level, Key)"];
        for (side, relation) in relations.iter().enumerate() {
            for row in catalog.engine.ask(&format!("{types}, {relation}?"), &arguments)?.rows() {
                keys.entry(row[0].to_string()).or_default()[side].push(row[1].to_string());
            }
        }
        Ok(Self { services: names, holders, asks, modest, types: keys })
    }

    /// The distance from `node_type` of every service that has to do with it, and of `spare` of the others: those that
    /// ask for least.
    fn distances(&self, node_type: &str, spare: usize) -> HashMap<usize, Distance> {
        let [asked, offered] = self.keys(node_type);
        let mut touched: HashMap<usize, Distance> = HashMap::new();
        let start = |service: usize| Distance { lacks: asked.len() + self.asks[service], shares: 0 };
        let mut each = |services: &[usize], change: fn(&mut Distance)| {
            services.iter().for_each(|&service| change(touched.entry(service).or_insert_with(|| start(service))));
        };
        for holders in asked.iter().filter_map(|key| self.holders.get(key)) {
            each(&holders.offering, |distance| distance.lacks -= 1);
            each(&holders.resembling, |distance| distance.shares += 1);
        }
        for holders in offered.iter().filter_map(|key| self.holders.get(key)) {
            each(&holders.asking, |distance| distance.lacks -= 1);
        }
        let others = self.modest.iter().copied().filter(|service| !touched.contains_key(service));
        let others: Vec<_> = others.take(spare).map(|service| (service, start(service))).collect();
        touched.extend(others);
        touched
    }

    /// The `count` nearest to `node_type` among the services that are not `taken`, nearest first.
    pub fn nearest(&self, node_type: &str, count: usize, taken: &BTreeSet<&str>) -> Vec<(&str, Distance)> {
        let mut distances = self.distances(node_type, count.saturating_add(taken.len()));
        for service in taken.iter().filter_map(|&name| self.services.get_index_of(name)) {
            distances.remove(&service);
        }
        let mut ranked: Vec<_> = distances.into_iter().collect();
        let order = |&(service, distance): &(usize, Distance)| (distance.order(), service);
        if count < ranked.len() {
            ranked.select_nth_unstable_by_key(count, order);
            ranked.truncate(count);
        }
        ranked.sort_unstable_by_key(order);
        ranked.into_iter().map(|(service, distance)| (self.services[service].as_str(), distance)).collect()
    }

    /// Whether nothing is in the way of this pair.
    pub fn fits(&self, service: &str, node_type: &str) -> bool {
        self.services.get_index_of(service).is_some_and(|service| self.fits_at(service, node_type))
    }

    /// Whether nothing is in the way of some service. Only those with the type's rarest feature are tried.
    pub fn has_match(&self, node_type: &str) -> bool {
        let offering = |key| self.holders.get(key).map_or(&[][..], |holders| &holders.offering);
        let rarest = self.keys(node_type)[0].iter().map(offering).min_by_key(|services| services.len());
        rarest.unwrap_or(&self.modest).iter().any(|&service| self.fits_at(service, node_type))
    }

    fn fits_at(&self, service: usize, node_type: &str) -> bool {
        let [asked, offered] = self.keys(node_type);
        let among = |key: &String, list: fn(&Holders) -> &Vec<usize>| {
            self.holders.get(key).is_some_and(|holders| list(holders).binary_search(&service).is_ok())
        };
        asked.iter().all(|key| among(key, |holders| &holders.offering))
            && offered.iter().filter(|key| among(key, |holders| &holders.asking)).count() == self.asks[service]
    }

    fn keys(&self, node_type: &str) -> [&[String]; 2] {
        self.types.get(node_type).map_or([&[], &[]], |[asked, offered]| [asked, offered])
    }
}
