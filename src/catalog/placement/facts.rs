//! Asks the rules what a placement must respect, and numbers the names in the answers.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::demand::Size;
use super::files::{MAX_FAULTS, at_fact};
use super::{CloudPool, DeployCondition, Name, PlacementOutcome, Resources, Subrequest};
use crate::catalog::{Arguments, Catalog};
use crate::datalog::Answers;
use crate::diagnostic::{Diagnostic, Diagnostics, listing};
use crate::placement::broker::{Amounts, RESOURCES, Stay};

/// More than any sum of demands.
pub(super) const UNBOUNDED: i128 = i128::MAX / 2;

/// All that the rules say. Subrequests, contexts, nodes and pools are numbered by their places in these lists.
pub(super) struct Stated {
    pub is_random: bool,
    pub is_strict: bool,
    pub subrequests: Vec<Subrequest>,
    /// The contexts for which any subrequest is eligible, in order.
    pub contexts: Vec<Name>,
    /// For each subrequest, its eligible contexts that are not vetoed.
    pub allowed: Vec<Vec<usize>>,
    /// Each pair of stays that may not both be made, both ways round, with the reason.
    pub conflicts: Vec<(Stay, Stay, String)>,
    pub pools: Vec<CloudPool>,
    pub topology: Topology,
    pub warnings: Diagnostics,
}

#[derive(Default)]
pub(super) struct Topology {
    pub service: Option<String>,
    pub nodes: Vec<Name>,
    pub sizes: Vec<Size>,
    /// Pairs of nodes that share a pool.
    pub together: Vec<(usize, usize)>,
    /// Each node with a subrequest that asks for it.
    pub members: Vec<(usize, usize)>,
}

/// The place of a name among sorted `names`.
pub(super) fn position(names: &[Name], name: &str) -> Option<usize> {
    names.binary_search_by(|own| (**own).cmp(name)).ok()
}

fn names_of(answers: &Answers) -> Vec<Name> {
    answers.values().iter().map(|value| value.to_string().into()).collect()
}

pub(super) struct Asker<'c> {
    pub catalog: &'c mut Catalog,
    /// The number of each subrequest.
    requests: HashMap<Name, usize>,
    pub warnings: Vec<Diagnostic>,
}

impl Stated {
    pub fn ask(catalog: &mut Catalog, service: Option<&str>) -> Result<Self, Diagnostics> {
        let mut asker = Asker::new(catalog);
        let mut subrequests = asker.subrequests()?;
        let (contexts, mut allowed) = asker.eligible(&mut subrequests)?;
        let stay = |asker: &Asker<'_>, request: &Name, context: &Name| {
            asker.requests.get(request).copied().zip(position(&contexts, context))
        };
        let mut vetoed = HashSet::new();
        for [request, name, reason] in asker.rows("placement_veto(R, C, Reason)?")? {
            let Some((request, context)) = stay(&asker, &request, &name) else { continue };
            if allowed[request].binary_search(&context).is_ok() {
                vetoed.insert((request, context));
                subrequests[request].vetoes.push((name, reason.to_string()));
            }
        }
        for (request, allowed) in allowed.iter_mut().enumerate().filter(|(at, _)| !subrequests[*at].vetoes.is_empty()) {
            allowed.retain(|&context| !vetoed.contains(&(request, context)));
        }
        let mut conflicts = Vec::new();
        for [request, context, other, its, reason] in asker.rows("placement_conflict(R, C, Other, Its, Reason)?")? {
            let pair = stay(&asker, &request, &context).zip(stay(&asker, &other, &its));
            let Some((one, other)) = pair.filter(|(one, other)| one != other) else { continue };
            conflicts.extend([(one, other, reason.to_string()), (other, one, reason.to_string())]);
        }
        conflicts.sort_unstable();
        conflicts.dedup();
        asker.doubt_vetoes()?;
        let pools = asker.pools()?;
        let topology = match asker.service(service)? {
            Some(service) => asker.topology(service, !pools.is_empty())?,
            None => {
                if !pools.is_empty() && subrequests.iter().any(|own| own.group.is_some()) {
                    let warning =
                        Diagnostic::warning("no-topology", "no topology is loaded, so no room is kept in any pool");
                    asker.warnings.push(warning.help("name the template whose groups the request asks for"));
                }
                Topology::default()
            }
        };
        let mut holds = |query| asker.catalog.engine.query_library(query).map(|answers| !answers.is_empty());
        let is_random = holds(r#"placement_option("selectAlgorithm", random)?"#)?;
        let is_strict = holds(r#"placement_option("evaluateStrategy", strict)?"#)?;
        let warnings = Diagnostics::new(asker.warnings, asker.catalog.engine.sources());
        Ok(Self { is_random, is_strict, subrequests, contexts, allowed, conflicts, pools, topology, warnings })
    }
}

impl<'c> Asker<'c> {
    pub fn new(catalog: &'c mut Catalog) -> Self {
        Self { catalog, requests: HashMap::new(), warnings: Vec::new() }
    }

    pub fn nodes(&mut self, service: &str) -> Result<Vec<Name>, Diagnostics> {
        Ok(names_of(&self.catalog.engine.ask("template_element(_, $S, node, Node)?", &[("S", service)])?))
    }

    pub fn rows<const N: usize>(&mut self, query: &str) -> Result<Vec<[Name; N]>, Diagnostics> {
        self.rows_with(query, &[])
    }

    pub fn rows_with<const N: usize>(
        &mut self,
        query: &str,
        arguments: Arguments<'_>,
    ) -> Result<Vec<[Name; N]>, Diagnostics> {
        let answers = self.catalog.engine.ask(query, arguments)?;
        let names = names_of(&answers);
        let row = |mut places: Box<dyn Iterator<Item = usize> + '_>| {
            std::array::from_fn(|_| Arc::clone(&names[places.next().expect("the query has N variables")]))
        };
        Ok(answers.rows().map(|own| row(Box::new(own.places()))).collect())
    }

    pub fn refuse(&self, errors: Vec<Diagnostic>) -> Result<(), Diagnostics> {
        if errors.is_empty() { Ok(()) } else { Err(Diagnostics::new(errors, self.catalog.engine.sources())) }
    }

    fn subrequests(&mut self) -> Result<Vec<Subrequest>, Diagnostics> {
        let files = self.catalog.names("placement_request(_, File, _)?")?;
        if files.len() != 1 {
            let error = match &files[..] {
                [] => Diagnostic::error("missing-request", "no request is loaded"),
                _ => Diagnostic::error("several-requests", format!("{} are all requests", listing(&files))),
            };
            return Err(self.catalog.failure(error.help("name the one request file that is to be placed")));
        }
        let mut subrequests = Vec::new();
        for [_, name] in self.rows("Index = _I, placement_request(R, _, _I)?")? {
            if self.requests.try_insert(Arc::clone(&name), subrequests.len()).is_ok() {
                let (conditions, eligible, vetoes) = Default::default();
                let outcome = PlacementOutcome::Withheld;
                subrequests.push(Subrequest { name, group: None, conditions, eligible, vetoes, outcome });
            }
        }
        for [request, group] in self.rows("placement_group(R, Group), placement_request(R, _, _)?")? {
            subrequests[self.requests[&request]].group = Some(group);
        }
        let allows = self.rows::<3>("placement_allows(Policy, Rule, Context)?")?;
        let lists: HashMap<_, Arc<[Name]>> = allows
            .chunk_by(|one, next| one[..2] == next[..2])
            .map(|rows| ((&*rows[0][0], &*rows[0][1]), rows.iter().map(|[.., context]| Arc::clone(context)).collect()))
            .collect();
        for [request, policy, rule] in self.rows("deploy_condition(R, Policy, Rule), placement_request(R, _, _)?")? {
            let allowed = lists.get(&(&*policy, &*rule)).cloned().unwrap_or_default();
            subrequests[self.requests[&request]].conditions.push(DeployCondition { policy, rule, allowed });
        }
        Ok(subrequests)
    }

    /// There may be many millions of rows, so each distinct name is looked at only once.
    fn eligible(&mut self, subrequests: &mut [Subrequest]) -> Result<(Vec<Name>, Vec<Vec<usize>>), Diagnostics> {
        let answers = self.catalog.engine.query_library("eligible(Request, Context)?")?;
        let names = names_of(&answers);
        let requests: Vec<_> = names.iter().map(|name| self.requests.get(name).copied()).collect();
        let mut allowed = vec![Vec::new(); subrequests.len()];
        for row in answers.rows() {
            let mut places = row.places();
            if let (Some(request), Some(context)) = (places.next().and_then(|place| requests[place]), places.next()) {
                allowed[request].push(context);
                subrequests[request].eligible.push(Arc::clone(&names[context]));
            }
        }
        Ok((names, allowed))
    }

    /// A veto that misspells a name forbids nothing. It may also be meant for another request.
    fn doubt_vetoes(&mut self) -> Result<(), Diagnostics> {
        let (request, context) = (("subrequest", "placement_request(X, _, _)"), ("context", "policy_context(X)"));
        for (predicate, arity, column, (noun, known)) in [
            ("placement_veto", 3, 0, request),
            ("placement_veto", 3, 1, context),
            ("placement_conflict", 5, 0, request),
            ("placement_conflict", 5, 1, context),
            ("placement_conflict", 5, 2, request),
            ("placement_conflict", 5, 3, context),
        ] {
            let cells: Vec<_> = (0..arity).map(|at| if at == column { "X" } else { "_" }).collect();
            let strays = self.catalog.names(&format!("{predicate}({}), not {known}?", cells.join(", ")))?;
            for name in strays.iter().take(MAX_FAULTS) {
                let names = self.catalog.names(known)?;
                let message = format!("there is no {noun} `{name}`, so this `{predicate}` forbids nothing");
                let warning =
                    Diagnostic::warning("unknown-name", message).suggest(name, names.iter().map(String::as_str));
                let row: Vec<_> = (0..arity).map(|at| (at == column).then_some(name.as_str())).collect();
                let warning = at_fact(&mut self.catalog.engine, warning, predicate, &row);
                self.warnings.push(warning);
            }
        }
        Ok(())
    }

    fn pools(&mut self) -> Result<Vec<CloudPool>, Diagnostics> {
        let mut rows = self.rows::<2>("cloud_pool(Pool, Provider)?")?;
        rows.dedup_by(|next, one| next[0] == one[0]);
        let names: Vec<_> = rows.iter().map(|[name, _]| Arc::clone(name)).collect();
        let mut free = vec![[UNBOUNDED; 3]; names.len()];
        for (pool, resource, amount) in self.amounts("cloud_pool_free(Pool, Resource, Amount)?", &[], &names)? {
            free[pool][resource] = free[pool][resource].min(amount);
        }
        let pool = |([name, provider], free): ([Name; 2], Amounts)| CloudPool {
            name,
            provider,
            contexts: Vec::new(),
            free: Resources::of(free),
            used: Resources::default(),
        };
        let mut pools: Vec<_> = rows.into_iter().zip(free).map(pool).collect();
        for [pool, context] in self.rows("cloud_pool_context(Pool, Context)?")? {
            if let Some(pool) = position(&names, &pool) {
                pools[pool].contexts.push(context);
            }
        }
        Ok(pools)
    }

    /// The rows of a query for one of `names`, a resource and an amount.
    pub fn amounts(
        &mut self,
        query: &str,
        arguments: Arguments<'_>,
        names: &[Name],
    ) -> Result<Vec<(usize, usize, i128)>, Diagnostics> {
        let mut amounts = Vec::new();
        for row in self.catalog.engine.ask(query, arguments)?.rows() {
            let resource = row[1].to_string();
            let Some(index) = RESOURCES.iter().position(|known| *known == resource) else {
                let error = Diagnostic::error("unknown-name", format!("a rule gives `{}` some `{resource}`", row[0]));
                return Err(self.catalog.failure(error.help(format!("the resources are {}", listing(&RESOURCES)))));
            };
            let owner = row[0].as_text().and_then(|name| position(names, name));
            amounts.extend(owner.zip(row[2].as_int()).map(|(owner, amount)| (owner, index, i128::from(amount))));
        }
        Ok(amounts)
    }

    pub fn service(&mut self, named: Option<&str>) -> Result<Option<String>, Diagnostics> {
        if let Some(name) = named {
            return self.catalog.find_service(name).map(Some);
        }
        let mut services = self.catalog.names("requested_group(_, S, _)?")?;
        if services.is_empty() {
            services = self.catalog.names("service(S)?")?;
        }
        if services.len() > 1 {
            let error = Diagnostic::error("ambiguous-name", format!("the request could be for {}", listing(&services)));
            return Err(self.catalog.failure(error.help("load one template, or choose with `--service`")));
        }
        Ok(services.pop())
    }

    fn topology(&mut self, service: String, has_pools: bool) -> Result<Topology, Diagnostics> {
        let s = &[("S", service.as_str())];
        let nodes = self.nodes(&service)?;
        self.check_groups(&service)?;
        let node = |name: &Name| position(&nodes, name);
        let together = self.rows_with("placement_together($S, Node, Other)?", s)?;
        let together = together.iter().filter_map(|[one, other]| node(one).zip(node(other))).collect();
        let members = self.rows_with("placement_member(R, $S, Node)?", s)?;
        let members = members.iter().filter_map(|[request, name]| node(name).zip(self.requests.get(request).copied()));
        let members = members.collect();
        let sizes = self.sizes(&service, &nodes, has_pools)?;
        if has_pools {
            self.check_sizes(&service)?;
        }
        self.doubt_hosts(&service)?;
        Ok(Topology { service: Some(service), nodes, sizes, together, members })
    }

    fn check_groups(&mut self, service: &str) -> Result<(), Diagnostics> {
        let (s, mut errors) = (&[("S", service)], Vec::new());
        let absent = self.rows_with("placement_group(R, Group), not requested_group(R, $S, _)?", s)?;
        for [request, group] in absent.iter().take(MAX_FAULTS) {
            let groups = self.catalog.names_with("template_element(_, $S, group, Name)?", s)?;
            let error = Diagnostic::error("unknown-group", format!("the service `{service}` has no group `{group}`"));
            let error = error.suggest(group, groups.iter().map(String::as_str));
            errors.push(at_fact(&mut self.catalog.engine, error, "placement_group", &[Some(request), Some(group)]));
        }
        self.refuse(errors)
    }
}
