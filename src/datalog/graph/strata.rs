//! Orders the nodes into strata, and explains a cycle that passes through something that is not monotone.

use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Graph, NodeId};
use crate::datalog::rule::{Atom, Polarity, atoms};
use crate::diagnostic::Diagnostic;

/// A longer cycle is named in full, but only this many of its steps are underlined.
const MAX_LABELS: usize = 6;

type Reads = DiGraph<(), ()>;

impl Graph {
    pub(super) fn stratify(&mut self) -> Result<(), Diagnostic> {
        let mut reads = Reads::new();
        self.nodes.iter().for_each(|_| _ = reads.add_node(()));
        for (id, node) in self.nodes.iter().enumerate() {
            reads.extend_with_edges(node.reads.iter().map(|read| (id as u32, read.0 as u32)));
        }
        let ids = |stratum: Vec<NodeIndex>| stratum.into_iter().map(|index| NodeId(index.index())).collect();
        self.strata = kosaraju_scc(&reads).into_iter().map(ids).collect();
        for (number, stratum) in self.strata.iter().enumerate() {
            stratum.iter().for_each(|id| self.nodes[id.0].stratum = number);
        }
        for (id, node) in self.nodes.iter().enumerate() {
            for (atom, polarity) in node.rules.iter().flat_map(|rule| atoms(&rule.body)) {
                if polarity != Polarity::Positive && self.node(atom.source).stratum == node.stratum {
                    return Err(self.cycle(&reads, NodeId(id), atom, polarity));
                }
            }
        }
        Ok(())
    }

    /// The error for `reader`, which reads `atom` and is read by it in turn.
    fn cycle(&self, reads: &Reads, reader: NodeId, atom: &Atom<NodeId>, polarity: Polarity) -> Diagnostic {
        let (_, path) = astar(reads, NodeIndex::new(atom.source.0), |end| end.index() == reader.0, |_| 1, |_| 0)
            .expect("the two nodes are in one component");
        let path: Vec<NodeId> = path.into_iter().map(|index| NodeId(index.index())).collect();
        let name = |id: NodeId| self.node(id).predicate.name();
        // A step from a view to one of its members is not the user's.
        let is_written = |step: &&[NodeId]| !self.node(step[0]).has_member(step[1]);
        let steps: Vec<&[NodeId]> = path.windows(2).filter(is_written).collect();
        let names = [reader, atom.source].into_iter().chain(steps.iter().map(|step| step[1])).map(name);
        let through = match polarity {
            Polarity::Negated => "negation",
            Polarity::Aggregated => "an aggregate",
            _ => "the left side of `forall`",
        };
        let cycle = names.collect::<Vec<_>>().join(" -> ");
        let message = format!("`{}` depends on itself through {through}: {cycle}", name(reader));
        let mut error = Diagnostic::error("unstratified", message).label(atom.place.0, "this must be finished first");
        for step in steps.into_iter().take(MAX_LABELS) {
            let mut read = self.node(step[0]).rules.iter().flat_map(|rule| atoms(&rule.body));
            if let Some((atom, _)) = read.find(|(atom, _)| atom.source == step[1]) {
                error = error.label(atom.place.0, format!("`{}` reads `{}`", name(step[0]), name(step[1])));
            }
        }
        error.help("break the cycle: derive what is tested in a predicate that does not depend on the result")
    }
}
