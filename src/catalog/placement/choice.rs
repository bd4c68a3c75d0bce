//! Turns what the rules allow into a placement: proves what cannot be placed, and has the broker pack the rest.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;
use petgraph::unionfind::UnionFind;

use super::facts::{Stated, Topology, UNBOUNDED, position};
use super::{Name, PlacedNode, Placement, PlacementOutcome, Resources, Shortfall};
use crate::placement::broker::{Amounts, Clouds, Job, Packing, Stack, fits};
use crate::placement::conflict::Finder;

/// Subrequests that share stacks of nodes, with those stacks and the nodes of each.
#[derive(Default)]
struct Bundle {
    requests: Vec<usize>,
    stacks: Vec<(Stack, Vec<usize>)>,
}

fn sum(amounts: impl Iterator<Item = Amounts>) -> Amounts {
    amounts.fold([0; 3], |total, next| std::array::from_fn(|at| total[at] + next[at]))
}

impl Stated {
    /// With a `seed`, each subrequest goes to one context at random. Without, it is spread over all of them.
    pub fn decide(mut self, seed: Option<u64>) -> Placement {
        let clouds = self.clouds();
        let mut random = seed.map(fastrand::Rng::with_seed);
        let (mut jobs, mut owners, mut hosts) = (Vec::new(), Vec::new(), 0);
        let mut finder = Finder::default();
        for bundle in self.bundles() {
            let Some(mut contexts) = self.contexts_of(&bundle, &clouds, &mut finder) else { continue };
            let Bundle { requests, mut stacks } = bundle;
            stacks.sort_by_key(|(stack, nodes)| {
                (stack.contexts.len(), Reverse((stack.hosts, stack.demand)), nodes.first().copied())
            });
            let (stacks, nodes): (Vec<Stack>, Vec<_>) = stacks.into_iter().unzip();
            // Small groups must not all start at the first context.
            let start = hosts % contexts.len();
            match &mut random {
                Some(random) => random.shuffle(&mut contexts),
                None => contexts.rotate_left(start),
            }
            hosts += stacks.iter().map(|stack| stack.hosts).sum::<usize>();
            jobs.push(Job { stacks, contexts });
            owners.push((requests, nodes));
        }
        let mut packing = Packing::new(&clouds, &jobs, seed.is_none());
        let seats: Vec<_> = (0..jobs.len()).map(|job| packing.seats(job)).collect();
        for ((job, (requests, nodes)), _) in jobs.iter().zip(&owners).zip(&seats).filter(|(_, seats)| seats.is_empty())
        {
            let Topology { nodes: names, sizes, .. } = &self.topology;
            let is_several = |node: &&usize| sizes[**node].instances > 1 && sizes[**node].each != [0; 3];
            let several: Vec<_> =
                nodes.iter().flatten().filter(is_several).map(|&node| Arc::clone(&names[node])).collect();
            requests.iter().for_each(|&request| self.give_up(request, (job, &several), &packing));
        }
        let is_off = self.is_strict && self.subrequests.iter().any(|own| own.outcome != PlacementOutcome::Withheld);
        let mut chosen = vec![BTreeSet::new(); self.subrequests.len()];
        let (mut places, mut used) = (vec![None; self.topology.nodes.len()], vec![[0; 3]; clouds.free.len()]);
        for ((job, (_, nodes)), seats) in jobs.iter().zip(&owners).zip(&seats).filter(|_| !is_off) {
            for ((stack, nodes), seat) in job.stacks.iter().zip(nodes).zip(seats) {
                nodes.iter().for_each(|&node| places[node] = Some(*seat));
                used[seat.pool] = sum([used[seat.pool], stack.demand].into_iter());
                stack.requests.iter().for_each(|&request| _ = chosen[request].insert(seat.context));
                // With no nodes to spread, `all` keeps every context.
                if let (None, [], &[request]) = (seed, &nodes[..], &stack.requests[..]) {
                    chosen[request].extend(job.contexts.iter().filter(|&&context| packing.admit((request, context))));
                }
            }
        }
        let Self { is_strict, mut subrequests, contexts, mut pools, topology, warnings, .. } = self;
        for (subrequest, chosen) in subrequests.iter_mut().zip(chosen).filter(|(_, chosen)| !chosen.is_empty()) {
            subrequest.outcome = PlacementOutcome::Placed(chosen.iter().map(|&at| Arc::clone(&contexts[at])).collect());
        }
        pools.iter_mut().zip(used).for_each(|(pool, used)| pool.used = Resources::of(used));
        let (mut nodes, mut unplaced) = (Vec::new(), Vec::new());
        for ((node, size), place) in topology.nodes.into_iter().zip(topology.sizes).zip(places) {
            match place {
                Some(seat) => {
                    let pool = Some(seat.pool).filter(|_| !pools.is_empty());
                    let (context, demand) = (Arc::clone(&contexts[seat.context]), Resources::of(size.demand()));
                    nodes.push(PlacedNode { node, context, pool, demand });
                }
                None => unplaced.push(node),
            }
        }
        Placement { seed, is_strict, service: topology.service, subrequests, nodes, unplaced, pools, warnings }
    }

    /// Without pools, every context has room for anything.
    fn clouds(&self) -> Clouds {
        let mut conflicts = HashMap::<_, Vec<_>>::new();
        self.conflicts.iter().for_each(|(one, other, _)| conflicts.entry(*one).or_default().push(*other));
        if self.pools.is_empty() {
            return Clouds { free: vec![[UNBOUNDED; 3]], pools: vec![vec![0]; self.contexts.len()], conflicts };
        }
        let (mut free, mut pools) = (Vec::new(), vec![Vec::new(); self.contexts.len()]);
        for (index, pool) in self.pools.iter().enumerate() {
            let amounts = [pool.free.cpus, pool.free.memory, pool.free.disk];
            free.push(amounts.map(|amount| if amount == Resources::UNLIMITED { UNBOUNDED } else { amount.into() }));
            pool.contexts.iter().filter_map(|name| position(&self.contexts, name)).for_each(|at| pools[at].push(index));
        }
        Clouds { free, pools, conflicts }
    }

    /// The contexts that all of `requests` allow.
    fn common(&self, requests: &[usize]) -> Vec<usize> {
        let mut contexts = self.allowed[requests[0]].clone();
        for &other in &requests[1..] {
            contexts.retain(|context| self.allowed[other].binary_search(context).is_ok());
        }
        contexts
    }

    /// In the order of their first subrequests. One without nodes gets an empty stack, so that it has a context.
    fn bundles(&self) -> Vec<Bundle> {
        let Topology { nodes, sizes, together, members, .. } = &self.topology;
        let mut roots = UnionFind::<usize>::new(nodes.len());
        together.iter().for_each(|&(one, other)| _ = roots.union(one, other));
        let roots = roots.into_labeling();
        let mut stacks = BTreeMap::<usize, (BTreeSet<usize>, Vec<usize>)>::new();
        members.iter().for_each(|&(node, request)| _ = stacks.entry(roots[node]).or_default().0.insert(request));
        for (node, root) in roots.iter().enumerate() {
            stacks.entry(*root).and_modify(|(_, nodes)| nodes.push(node));
        }
        let mut stacks: Vec<_> =
            stacks.into_values().map(|(requests, nodes)| (Vec::from_iter(requests), nodes)).collect();
        let mut is_bare = vec![true; self.subrequests.len()];
        members.iter().for_each(|&(_, request)| is_bare[request] = false);
        stacks
            .extend((0..is_bare.len()).filter(|&request| is_bare[request]).map(|request| (vec![request], Vec::new())));
        let mut ties = UnionFind::<usize>::new(self.subrequests.len());
        stacks.iter().flat_map(|(requests, _)| requests.windows(2)).for_each(|pair| _ = ties.union(pair[0], pair[1]));
        let ties = ties.into_labeling();
        let mut bundles = HashMap::<usize, Bundle>::new();
        ties.iter().enumerate().for_each(|(request, &tie)| bundles.entry(tie).or_default().requests.push(request));
        let mut shared = HashMap::<Vec<usize>, Rc<[usize]>>::new();
        for (requests, nodes) in stacks {
            let contexts = Rc::clone(shared.entry_ref(&requests).or_insert_with(|| self.common(&requests).into()));
            let demand = sum(nodes.iter().map(|&node| sizes[node].demand()));
            let hosts = nodes.iter().map(|&node| sizes[node].hosts()).sum();
            bundles
                .entry(ties[requests[0]])
                .or_default()
                .stacks
                .push((Stack { demand, hosts, requests, contexts }, nodes));
        }
        let mut bundles: Vec<_> = bundles.into_values().collect();
        bundles.sort_unstable_by_key(|bundle| bundle.requests[0]);
        bundles
    }

    /// The contexts that the bundle may use, unless it is proven to have no place, which is then recorded.
    fn contexts_of(&mut self, bundle: &Bundle, clouds: &Clouds, finder: &mut Finder) -> Option<Vec<usize>> {
        let Bundle { requests, stacks } = bundle;
        let mut faults: BTreeMap<_, _> =
            requests.iter().filter_map(|&request| Some((request, self.fault_of(request, clouds, finder)?))).collect();
        let mut contexts = match self.is_random {
            true => self.common(requests),
            false => requests.iter().flat_map(|&request| &self.allowed[request]).copied().collect(),
        };
        contexts.sort_unstable();
        contexts.dedup();
        contexts.retain(|&context| !clouds.pools[context].is_empty());
        let is_sound = faults.is_empty();
        for (stack, nodes) in stacks.iter().filter(|_| is_sound) {
            let usable = if self.is_random { &contexts[..] } else { &stack.contexts[..] };
            let mut pools = usable.iter().flat_map(|&context| &clouds.pools[context]).peekable();
            let names = nodes.iter().map(|&node| &self.topology.nodes[node]);
            // Instances are kept in one pool by choice, so only what one of each node needs is proof.
            let least = sum(nodes
                .iter()
                .map(|&node| &self.topology.sizes[node])
                .filter(|size| size.instances > 0)
                .map(|size| size.each));
            if pools.peek().is_none() {
                let tied = if self.is_random { requests } else { &stack.requests };
                let Some(node) = self.ground(nodes).filter(|_| stack.requests.len() > 1) else { continue };
                for &request in &stack.requests {
                    let others = tied.iter().filter(|&&other| other != request).map(|&other| self.name(other));
                    faults
                        .entry(request)
                        .or_insert_with(|| Shortfall::Split { others: others.collect(), node: node.clone() });
                }
            } else if !pools.any(|&pool| fits(&least, &clouds.free[pool])) {
                let needy = names.zip(nodes).filter(|&(_, &node)| self.topology.sizes[node].demand() != [0; 3]);
                let hosts = needy.map(|(name, _)| Arc::clone(name)).collect();
                let fault = Shortfall::TooLarge { hosts, demand: Resources::of(least) };
                stack.requests.iter().for_each(|&request| _ = faults.entry(request).or_insert_with(|| fault.clone()));
            }
        }
        let Some(culprit) = faults.keys().next().map(|&request| self.name(request)) else { return Some(contexts) };
        for &request in requests {
            let fault = faults.remove(&request).unwrap_or_else(|| Shortfall::TiedTo(Arc::clone(&culprit)));
            self.subrequests[request].outcome = PlacementOutcome::Failed(fault);
        }
        None
    }

    /// The node by which a stack is best known: its machine, if it has one.
    fn ground(&self, nodes: &[usize]) -> Option<Name> {
        let node = nodes.iter().find(|&&node| self.topology.sizes[node].hosts() > 0).or(nodes.first())?;
        Some(Arc::clone(&self.topology.nodes[*node]))
    }

    fn name(&self, request: usize) -> Name {
        Arc::clone(&self.subrequests[request].name)
    }

    /// Why the subrequest has no context, whatever its nodes are.
    fn fault_of(&self, request: usize, clouds: &Clouds, finder: &mut Finder) -> Option<Shortfall> {
        let (subrequest, allowed) = (&self.subrequests[request], &self.allowed[request]);
        if subrequest.eligible.is_empty() {
            let lists: Vec<_> = subrequest.conditions.iter().map(|condition| &condition.allowed).collect();
            let (conflict, is_smallest) =
                finder.smallest(&lists).map_or((Vec::new(), true), |found| (found.conditions, found.is_smallest));
            Some(Shortfall::NoContext { conflict, is_smallest })
        } else if allowed.is_empty() {
            Some(Shortfall::Vetoed)
        } else {
            allowed.iter().all(|&context| clouds.pools[context].is_empty()).then_some(Shortfall::NoPool)
        }
    }

    fn give_up(&mut self, request: usize, (job, several): (&Job, &[Name]), packing: &Packing<'_>) {
        let mut conflicts = Vec::new();
        let own = &self.conflicts[self.conflicts.partition_point(|(one, ..)| one.0 < request)..];
        for (one, other, reason) in own.iter().take_while(|(one, ..)| one.0 == request) {
            let is_tied = || job.stacks.iter().any(|stack| stack.requests.contains(&other.0));
            if self.allowed[request].binary_search(&one.1).is_ok() && (packing.has(*other) || is_tied()) {
                conflicts.push((Arc::clone(&self.contexts[one.1]), self.name(other.0), reason.clone()));
            }
        }
        let demand = Resources::of(sum(job.stacks.iter().map(|stack| stack.demand)));
        let shortfall = Shortfall::NoPacking { demand, conflicts, replicated: several.to_vec() };
        self.subrequests[request].outcome = PlacementOutcome::Failed(shortfall);
    }
}
