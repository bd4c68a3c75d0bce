//! What `toscalog match --conform` lists: the matches of the types that have a protocol, each with its verdict.

use super::protocols::broken;
use super::{Counterexample, Relation, budget_stop};
use crate::catalog::{Arguments, Catalog};
use crate::diagnostic::{Diagnostic, Diagnostics};

/// A service that matches a type.
pub(crate) struct Candidate {
    pub service: String,
    pub node_type: String,
    pub level: String,
    /// The type's names for which the service has another: the kind, the type's and the service's.
    pub renamed: Vec<[String; 3]>,
    /// What keeps it from conforming.
    pub obstacle: Option<Obstacle>,
}

pub(crate) enum Obstacle {
    /// The service has no protocol that can be used.
    NoProtocol,
    /// A name of this kind could stand for any of the candidates.
    Unsettled {
        kind: String,
        name: String,
        candidates: Vec<String>,
    },
    Differs {
        specification: String,
        implementation: String,
        counterexample: Counterexample,
    },
}

impl Catalog {
    /// The types that have a protocol, or just `node_type`, which must have one.
    pub(crate) fn types_with_protocols(&mut self, node_type: Option<&str>) -> Result<Vec<String>, Diagnostics> {
        let (only, name) = (node_type.map_or("", |_| ", N = $N"), node_type.map(|name| ("N", name)));
        let types = self.names_with(&format!("type_protocol(N, _){only}?"), name.as_slice())?;
        if types.is_empty() {
            let subject = node_type.map_or("no node type has a".into(), |name| format!("`{name}` has no"));
            let error = Diagnostic::error("no-protocol", format!("{subject} management protocol to conform to"));
            return Err(self.failure(error.help("docs/conform.md says how to give a type one")));
        }
        match self.texts(&format!("type_protocol(N, P){only}, not management_protocol(P)?"), name.as_slice())?.first() {
            Some([_, protocol]) => Err(self.failure(broken(protocol))),
            None => Ok(types),
        }
    }

    /// The matches of a type at `level`, or at any. They are still to be [judged](Self::judge).
    pub(crate) fn candidates(
        &mut self,
        node_type: &str,
        service: Option<&str>,
        level: Option<&str>,
    ) -> Result<Vec<Candidate>, Diagnostics> {
        let mut candidates = Vec::new();
        for [service, node_type, level] in self.matching([service, Some(node_type)], "", level)? {
            let carried = "carried_name($S, $N, Kind, Name, Own), Name != Own?";
            let renamed = self.texts(carried, &[("S", &service), ("N", &node_type)])?;
            candidates.push(Candidate { service, node_type, level, renamed, obstacle: Some(Obstacle::NoProtocol) });
        }
        Ok(candidates)
    }

    /// Gives each candidate its verdict, and puts those that conform first.
    pub(crate) fn judge(&mut self, candidates: &mut [Candidate], relation: Relation) -> Result<(), Diagnostics> {
        for Candidate { service, node_type, obstacle, .. } in &mut *candidates {
            *obstacle = self.obstacle(&[("S", service), ("N", node_type)], relation)?;
        }
        candidates.sort_by_key(|candidate| candidate.obstacle.is_some());
        Ok(())
    }

    fn obstacle(&mut self, pair: Arguments<'_>, relation: Relation) -> Result<Option<Obstacle>, Diagnostics> {
        let Relation { coverage, matching } = relation;
        // A search that is too vast to finish may still have a short counterexample.
        let stop = match self.engine.ask(&format!("conforming_match($S, $N, _, {coverage}, {matching})?"), pair) {
            Ok(holds) if !holds.is_empty() => return Ok(None),
            Err(errors) if budget_stop(&errors).is_none() => return Err(errors),
            holds => holds.err(),
        };
        let unsettled = self.texts("unsettled_name($S, $N, Kind, Name, _All), Candidate in _All?", pair)?;
        if let Some([kind, name, _]) = unsettled.first().cloned() {
            let rivals = unsettled.into_iter().filter(|row| row[0] == kind && row[1] == name);
            let candidates = rivals.map(|[.., candidate]| candidate).collect();
            return Ok(Some(Obstacle::Unsettled { kind, name, candidates }));
        }
        let sides = "protocol_view(View, $S, $N, P), type_protocol($N, Spec), compared_sides(views, Spec, View)?";
        for [view, implementation, specification] in self.texts(sides, pair)? {
            let verdict = self.verdict("views", [&specification, &view], relation, &mut stop.is_some())?;
            if let Some(counterexample) = verdict.counterexample {
                return Ok(Some(Obstacle::Differs { specification, implementation, counterexample }));
            }
        }
        stop.map_or(Ok(Some(Obstacle::NoProtocol)), |errors| Err(self.in_plain_words(errors, relation, 0)))
    }
}
