//! Asks `rules/demand.dl` what each node needs of a pool, and reports what cannot be told.

use super::lookup::literal;
use super::placement::Name;
use super::placement_facts::{Asker, position};
use super::placement_files::{MAX_FAULTS, at_fact};
use crate::diagnostic::{Diagnostic, Diagnostics, listing};
use crate::placement::broker::Amounts;

/// What one node takes.
#[derive(Clone, Copy)]
pub(super) struct Size {
    is_machine: bool,
    pub instances: usize,
    /// What each instance needs.
    pub each: Amounts,
}

impl Size {
    /// How many machines the node stands for.
    pub fn hosts(&self) -> usize {
        if self.is_machine { self.instances } else { 0 }
    }

    pub fn demand(&self) -> Amounts {
        self.each.map(|amount| amount * self.instances as i128)
    }
}

#[cfg(feature = "cli")]
impl super::Catalog {
    /// The service that [`Self::place`] would place, unless it would refuse the files.
    pub(crate) fn placed_service(&mut self, named: Option<&str>) -> Result<Option<String>, Diagnostics> {
        if self.findings.has_errors() { Ok(None) } else { Asker::new(self).service(named) }
    }

    /// What each node of the service is known to need, over all of its instances.
    pub(crate) fn demands(&mut self, service: &str) -> Result<Vec<(Name, super::Resources)>, Diagnostics> {
        let mut asker = Asker::new(self);
        let nodes = asker.nodes(service)?;
        let sizes = asker.sizes(service, &nodes, true)?;
        Ok(nodes.into_iter().zip(sizes.iter().map(|size| super::Resources::of(size.demand()))).collect())
    }
}

impl Asker<'_> {
    /// The size of each of the sorted `nodes`. Without pools, none needs anything.
    pub(super) fn sizes(&mut self, service: &str, nodes: &[Name], has_pools: bool) -> Result<Vec<Size>, Diagnostics> {
        let s = literal(service);
        let mut sizes = vec![Size { is_machine: false, instances: 1, each: [0; 3] }; nodes.len()];
        for [node] in self.rows(&format!("machine({s}, Node, _)?"))? {
            position(nodes, &node).into_iter().for_each(|at| sizes[at].is_machine = true);
        }
        for [node, count] in self.rows(&format!("node_instances({s}, Node, Count)?"))? {
            if let (Some(at), Ok(count)) = (position(nodes, &node), count.parse()) {
                sizes[at].instances = count;
            }
        }
        if has_pools {
            for (at, kind, amount) in self.amounts(&format!("placement_demand({s}, Node, Kind, Amount)?"), nodes)? {
                sizes[at].each[kind] = sizes[at].each[kind].max(amount);
            }
        }
        Ok(sizes)
    }

    fn at_node(&mut self, finding: Diagnostic, service: &str, node: &str) -> Diagnostic {
        at_fact(&mut self.catalog.engine, finding, "node", &[Some(service), Some(node), None])
    }

    /// One warning for all the nodes that `query` gives, at the first.
    fn doubt(
        &mut self,
        (service, query): (&str, &str),
        warning: impl Fn(String) -> Diagnostic,
    ) -> Result<(), Diagnostics> {
        let nodes = self.catalog.names(query)?;
        if let Some(first) = nodes.first() {
            let warning = self.at_node(warning(listing(&nodes)), service, first);
            self.warnings.push(warning);
        }
        Ok(())
    }

    /// A size that is not known could overcommit a pool, and so could one that is not stated.
    pub(super) fn check_sizes(&mut self, service: &str) -> Result<(), Diagnostics> {
        let (s, mut errors) = (literal(service), Vec::new());
        let unknown = self.rows(&format!("unknown_sizing({s}, Node, Property, Written), asked_for({s}, Node)?"))?;
        for [node, property, written] in unknown.iter().take(MAX_FAULTS) {
            let message = format!("the `{property}` of `{node}` is `{written}`, which is no known amount");
            let help = "write a whole number, or a size with its unit; \
                        give an input its value with `--input NAME=VALUE` or a `deployment_input` fact";
            errors.push(self.at_node(Diagnostic::error("unknown-demand", message).help(help), service, node));
        }
        self.refuse(errors)?;
        let unstated = |what: &str, nodes| {
            Diagnostic::warning("unsized-host", format!("no {what} is stated for {nodes}, so no room is kept for it"))
                .help("give the `host` capability its `num_cpus`, `mem_size` and `disk_size`")
        };
        let has_size = format!("placement_demand({s}, Node, _, _)");
        let query = format!("unstated_size({s}, Node, _), not {has_size}?");
        self.doubt((service, &query), |nodes| unstated("size", nodes))?;
        for name in self.catalog.names("sized_by(_, Name)?")? {
            let query = format!("unstated_size({s}, Node, {name}), {has_size}?");
            self.doubt((service, &query), |nodes| unstated(&format!("`{name}`"), nodes))?;
        }
        Ok(())
    }

    /// A node cannot be kept with a host that is not named.
    pub(super) fn doubt_hosts(&mut self, service: &str) -> Result<(), Diagnostics> {
        self.doubt((service, &format!("unnamed_host({}, Node)?", literal(service))), |nodes| {
            Diagnostic::warning("open-requirement", format!("no host is named for {nodes}, so none is placed with it"))
                .help("name the host, or bind it with `toscalog resolve` and place the result")
        })
    }
}
