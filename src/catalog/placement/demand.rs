//! Asks `rules/demand.dl` what each node needs of a pool, and reports what cannot be told.

use super::Name;
use super::facts::{Asker, position};
use super::files::{MAX_FAULTS, at_fact};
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
impl crate::catalog::Catalog {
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
        let s = &[("S", service)];
        let mut sizes = vec![Size { is_machine: false, instances: 1, each: [0; 3] }; nodes.len()];
        for [node] in self.rows_with("machine($S, Node, _)?", s)? {
            position(nodes, &node).into_iter().for_each(|at| sizes[at].is_machine = true);
        }
        for [node, count] in self.rows_with("node_instances($S, Node, Count)?", s)? {
            if let (Some(at), Ok(count)) = (position(nodes, &node), count.parse()) {
                sizes[at].instances = count;
            }
        }
        if has_pools {
            for (at, kind, amount) in self.amounts("placement_demand($S, Node, Kind, Amount)?", s, nodes)? {
                sizes[at].each[kind] = sizes[at].each[kind].max(amount);
            }
        }
        Ok(sizes)
    }

    fn at_node(&mut self, finding: Diagnostic, service: &str, node: &str) -> Diagnostic {
        at_fact(&mut self.catalog.engine, finding, "node", &[Some(service), Some(node), None])
    }

    /// One warning for all the nodes that `query` gives, at the first. It may name `$S` and `$Property`.
    fn doubt(
        &mut self,
        service: &str,
        query: &str,
        property: &str,
        warning: impl Fn(String) -> Diagnostic,
    ) -> Result<(), Diagnostics> {
        let nodes = self.catalog.names_with(query, &[("S", service), ("Property", property)])?;
        if let Some(first) = nodes.first() {
            let warning = self.at_node(warning(listing(&nodes)), service, first);
            self.warnings.push(warning);
        }
        Ok(())
    }

    /// A size that is not known could overcommit a pool, and so could one that is not stated.
    pub(super) fn check_sizes(&mut self, service: &str) -> Result<(), Diagnostics> {
        let (s, mut errors) = (&[("S", service)], Vec::new());
        let unknown = self.rows_with("unknown_sizing($S, Node, Property, Written), asked_for($S, Node)?", s)?;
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
        let query = "unstated_size($S, Node, _), not placement_demand($S, Node, _, _)?";
        self.doubt(service, query, "", |nodes| unstated("size", nodes))?;
        for name in self.catalog.names("sized_by(_, Name)?")? {
            let query = "unstated_size($S, Node, $Property), placement_demand($S, Node, _, _)?";
            self.doubt(service, query, &name, |nodes| unstated(&format!("`{name}`"), nodes))?;
        }
        Ok(())
    }

    /// A node cannot be kept with a host that is not named.
    pub(super) fn doubt_hosts(&mut self, service: &str) -> Result<(), Diagnostics> {
        self.doubt(service, "unnamed_host($S, Node)?", "", |nodes| {
            Diagnostic::warning("open-requirement", format!("no host is named for {nodes}, so none is placed with it"))
                .help("name the host, or bind it with `toscalog resolve` and place the result")
        })
    }
}
