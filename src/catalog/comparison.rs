//! One service beside one node type: which feature serves which, by `rules/serving.dl`, and what is in the way.

use std::collections::BTreeMap;

use super::gaps::Gap;
use super::survey::{LEVELS, Pair, rank};
use super::{Arguments, Catalog, Operation, Plans};
use crate::diagnostic::Diagnostics;

/// A feature of the service that serves one of the node type.
pub(crate) struct Server {
    /// `Interface.name` for an operation.
    pub name: String,
    /// As in `rules/serving.dl`.
    pub place: String,
    /// The node, relationship or workflow that has it, or `node.requirement` for that requirement's relationship.
    pub holder: String,
    /// For an operation, the type's parameters that have another name in the service, each with that name.
    pub renamed: Vec<[String; 2]>,
}

/// A feature of the node type, or a requirement or policy of the service.
#[derive(Default)]
pub(crate) struct Feature {
    pub kind: String,
    /// The node type's name for it. It has none for a policy, or for a requirement that it does not allow.
    pub name: Option<String>,
    /// The strictest at which this feature is in order.
    pub level: Option<String>,
    /// All candidates at that level, or those among them that have the same name.
    pub servers: Vec<Server>,
    /// For an operation that no single one serves.
    pub plans: Plans,
}

pub(crate) struct Comparison {
    pub pair: Pair,
    pub is_match: bool,
    pub features: Vec<Feature>,
    /// For a match below the top, the next stricter level and what is in its way.
    pub stricter: Option<(&'static str, Vec<Gap>)>,
}

/// The candidates for each feature, each with its level and whether it has the feature's name.
type Candidates = BTreeMap<[String; 2], Vec<(String, bool, Server)>>;

fn on_boundary(name: String) -> Server {
    Server { name, place: "boundary".into(), holder: String::new(), renamed: Vec::new() }
}

fn feature(kind: &str, name: String, candidates: Option<Vec<(String, bool, Server)>>) -> Feature {
    let mut candidates = candidates.unwrap_or_default();
    let order = |(level, same_name, _): &(String, bool, Server)| (rank(level), !same_name);
    let best = candidates.iter().map(order).min();
    candidates.retain(|candidate| Some(order(candidate)) == best);
    let level = candidates.first().map(|(level, ..)| level.clone());
    let mut servers: Vec<_> = candidates.into_iter().map(|(.., server)| server).collect();
    servers.dedup_by(|a, b| (&a.name, &a.place, &a.holder) == (&b.name, &b.place, &b.holder));
    Feature { kind: kind.to_owned(), name: Some(name), level, servers, plans: Plans::default() }
}

impl Catalog {
    /// Compares a pair. It counts as a match at `level` or, without one, at any level.
    pub(crate) fn compare(
        &mut self,
        service: &str,
        node_type: &str,
        level: Option<&str>,
    ) -> Result<Comparison, Diagnostics> {
        let pair = &[("S", service), ("N", node_type)];
        let declared = !self.engine.ask("substitution_type($S, $N)?", pair)?.is_empty();
        let mut features = self.served_features(pair)?;
        features.extend(self.served_requirements(pair)?);
        features.extend(self.served_operations(service, node_type)?);
        let policies = "boundary_policy($S, P), Applies = count { 1 : policy_applies(P, $N) }?";
        features.extend(self.texts(policies, pair)?.into_iter().map(|[policy, applies]| Feature {
            kind: "policy".into(),
            level: (applies == "1").then(|| LEVELS[0].into()),
            servers: vec![on_boundary(policy)],
            ..Feature::default()
        }));
        let Some([service, node_type, best]) = self.matching([Some(service), Some(node_type)], "", level)?.pop() else {
            let mut pair = self.miss([service, node_type], declared, level)?;
            self.suggest_synonyms(pair.gaps.iter_mut())?;
            return Ok(Comparison { pair, is_match: false, features, stricter: None });
        };
        let stricter = match rank(&best).checked_sub(1) {
            Some(next) => Some((LEVELS[next], self.gaps(&service, &node_type, LEVELS[next])?)),
            None => None,
        };
        let pair = Pair { service, node_type, level: Some(best), declared, holds_node: false, gaps: Vec::new() };
        Ok(Comparison { pair, is_match: true, features, stricter })
    }

    fn served_features(&mut self, pair: Arguments<'_>) -> Result<Vec<Feature>, Diagnostics> {
        let mut candidates = Candidates::new();
        let query = "serving_feature($S, $N, Kind, Name, Level, Own, _, Place, Holder, Via)?";
        for [kind, name, level, own, place, holder, via] in self.texts(query, pair)? {
            let holder = if via.is_empty() { holder } else { format!("{holder}.{via}") };
            let candidate = (level, own == name, Server { name: own, place, holder, renamed: Vec::new() });
            candidates.entry([kind, name]).or_default().push(candidate);
        }
        let wanted = self.texts("wanted_feature($N, Kind, Name, _)?", pair)?;
        Ok(wanted.iter().map(|key @ [kind, name]| feature(kind, name.clone(), candidates.remove(key))).collect())
    }

    /// Each of the service's requirements, and then those of the type that it has no use for.
    fn served_requirements(&mut self, pair: Arguments<'_>) -> Result<Vec<Feature>, Diagnostics> {
        let served =
            "serving_requirement($S, $N, Name, Level, Own, _Type, _Target), level_rank(Level, _Rank), _Rank = min { R :
             serving_requirement($S, $N, _, L, Own, _Type, _Target), level_rank(L, R) }?";
        let refused = "refused_requirement($S, $N, whitebox, Own, _, _)?";
        let unused = "allowed_requirement($N, Name, _, _), not serving_requirement($S, $N, Name, _, _, _, _)?";
        let row = |name, level, own: Option<String>| Feature {
            kind: "requirement".into(),
            servers: own.map(on_boundary).into_iter().collect(),
            plans: Plans::default(),
            name,
            level,
        };
        let served =
            self.texts(served, pair)?.into_iter().map(|[name, level, own]| row(Some(name), Some(level), Some(own)));
        let refused = self.names_with(refused, pair)?.into_iter().map(|own| row(None, None, Some(own)));
        let unused =
            self.names_with(unused, pair)?.into_iter().map(|name| row(Some(name), Some(LEVELS[1].into()), None));
        Ok(served.chain(refused).chain(unused).collect())
    }

    fn served_operations(&mut self, service: &str, node_type: &str) -> Result<Vec<Feature>, Diagnostics> {
        let pair = &[("S", service), ("N", node_type)];
        let serving = "serving_operation($S, $N, Interface, Op, Level, Place, Holder, OwnInterface, OwnOp, _Own)";
        let mut renamed: BTreeMap<[String; 7], Vec<[String; 2]>> =
            self.texts(serving, pair)?.into_iter().map(|row| (row, Vec::new())).collect();
        let parameters = format!(
            "{serving}, wanted_operation($N, Interface, Op, _Wanted), serving_parameter(_Own, _Wanted, _, A, B), A != B?"
        );
        for [candidate @ .., name, own] in self.texts::<9>(&parameters, pair)? {
            renamed.entry(candidate).or_default().push([name, own]);
        }
        let mut candidates = Candidates::new();
        for ([interface, op, level, place, holder, own_interface, own], renamed) in renamed {
            let same_name = own.to_lowercase() == op.to_lowercase();
            let name = Operation { place: String::new(), holder: String::new(), interface: own_interface, name: own };
            let server = Server { name: name.to_string(), place, holder, renamed };
            candidates.entry([interface, op]).or_default().push((level, same_name, server));
        }
        let mut features = Vec::new();
        for key @ [interface, op] in &self.texts("wanted_operation($N, Interface, Op, _)?", pair)? {
            let mut feature = feature("operation", format!("{interface}.{op}"), candidates.remove(key));
            if feature.servers.is_empty() {
                feature.plans = self.minimal_plans(service, node_type, interface, op)?;
                feature.level = feature.plans.found.first().map(|_| "whitebox".into());
            }
            features.push(feature);
        }
        Ok(features)
    }
}
