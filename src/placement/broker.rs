//! The broker's search: gives each stack of nodes a context and a pool, so that no pool is overcommitted.
//!
//! What is allowed has been decided by rules, and comes here as numbers. This is bin packing, so the search is a
//! bounded one: first fit, the most constrained and the largest first, with backtracking. It tries all jobs at once,
//! and failing that takes them one by one, moving the earlier ones where that makes room.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use hashbrown::HashMap;

/// What pools have and hosts need, in the order of [`Amounts`].
pub(crate) const RESOURCES: [&str; 3] = ["cpus", "memory", "disk"];

/// CPUs, and bytes of memory and of disk. It is wide enough for any sum of 64-bit amounts.
pub(crate) type Amounts = [i128; 3];

/// How often one search may take a choice back.
const MAX_RETREATS: usize = 20_000;

/// How many choices may be tried in all, beyond the first fit of each job.
const ALLOWANCE: usize = 3_000_000;

/// A subrequest in a context.
pub(crate) type Stay = (usize, usize);

/// Nodes that must share a pool.
pub(crate) struct Stack {
    pub demand: Amounts,
    /// How many machines it has, which is what is spread evenly.
    pub hosts: usize,
    /// The subrequests that ask for any of its nodes.
    pub requests: Vec<usize>,
    /// The contexts that all of these allow, ascending.
    pub contexts: Rc<[usize]>,
}

/// Subrequests that share stacks, and so are placed together or not at all.
pub(crate) struct Job {
    pub stacks: Vec<Stack>,
    /// The contexts to try, the preferred first.
    pub contexts: Vec<usize>,
}

/// Where there is room, and who may not meet.
pub(crate) struct Clouds {
    /// What each pool has free.
    pub free: Vec<Amounts>,
    /// The pools of each context.
    pub pools: Vec<Vec<usize>>,
    /// The stays that each stay rules out. It is symmetric.
    pub conflicts: HashMap<Stay, Vec<Stay>>,
}

/// Where a stack goes.
#[derive(Clone, Copy)]
pub(crate) struct Seat {
    pub context: usize,
    pub pool: usize,
}

/// Whether `demand` is within what is `free`.
pub(crate) fn fits(demand: &Amounts, free: &Amounts) -> bool {
    demand.iter().zip(free).all(|(demand, free)| demand <= free)
}

/// One option for a stack. A stack's options are tried in the order of these fields.
#[derive(Clone, Copy)]
struct Choice {
    /// How many of the job's hosts the context had before.
    load: usize,
    /// The context's place in [`Job::contexts`].
    rank: usize,
    /// The pool's place among those of the context.
    pool: usize,
}

/// The choices made so far.
pub(crate) struct Packing<'p> {
    clouds: &'p Clouds,
    jobs: &'p [Job],
    /// Whether a job's stacks are spread over its contexts, or all go to one.
    spreads: bool,
    free: Vec<Amounts>,
    /// For each job, the choices of its first stacks.
    chosen: Vec<Vec<Choice>>,
    /// For each job of several stacks that is spread, the load and the rank of each context.
    loads: Vec<BTreeSet<(usize, usize)>>,
    /// How many stacks make each stay that has a conflict.
    stays: HashMap<Stay, usize>,
    tried: usize,
}

impl<'p> Packing<'p> {
    /// Seats as many jobs as it finds room for. Where they compete, the earlier one wins.
    pub fn new(clouds: &'p Clouds, jobs: &'p [Job], spreads: bool) -> Self {
        let loads = |job: &Job| {
            let contexts = if spreads && job.stacks.len() > 1 { job.contexts.len() } else { 0 };
            (0..contexts).map(|rank| (0, rank)).collect()
        };
        let (chosen, loads) = (vec![Vec::new(); jobs.len()], jobs.iter().map(loads).collect());
        let free = clouds.free.clone();
        let mut packing = Self { clouds, jobs, spreads, free, chosen, loads, stays: HashMap::new(), tried: 0 };
        if packing.search(&packing.hardest_first((0..jobs.len()).collect()), None, MAX_RETREATS) {
            return packing;
        }
        let (mut seated, mut spent) = (Vec::new(), 0);
        for job in 0..jobs.len() {
            let mut is_seated = packing.add(job, 0);
            if !is_seated && spent < ALLOWANCE {
                let before = packing.tried;
                is_seated = packing.add(job, MAX_RETREATS) || packing.repack(&seated, job);
                spent += packing.tried - before;
            }
            seated.extend(is_seated.then_some(job));
        }
        packing
    }

    /// The seat of each stack of the job, or none if it found no room.
    pub fn seats(&self, job: usize) -> Vec<Seat> {
        self.chosen[job].iter().map(|&choice| self.seat(job, choice)).collect()
    }

    /// Whether this stay, which has a conflict, has been made.
    pub fn has(&self, stay: Stay) -> bool {
        self.stays.get(&stay).is_some_and(|&count| count > 0)
    }

    /// Makes a stay that takes no room, unless it is ruled out.
    pub fn admit(&mut self, stay: Stay) -> bool {
        let is_free = !self.clouds.conflicts.get(&stay).into_iter().flatten().any(|&other| self.has(other));
        if is_free {
            self.count(stay, 1);
        }
        is_free
    }

    fn hardest_first(&self, mut jobs: Vec<usize>) -> Vec<usize> {
        let job = |index: usize| &self.jobs[index];
        jobs.sort_by_key(|&index| (job(index).contexts.len(), Reverse(job(index).stacks[0].demand), index));
        jobs
    }

    /// Seats one job beside the others. A context in which it nearly fits must not use up the turn of the next.
    fn add(&mut self, job: usize, retreats: usize) -> bool {
        let contexts = self.jobs[job].contexts.len();
        match self.spreads {
            true => self.search(&[job], None, retreats),
            false => (0..contexts).any(|rank| self.search(&[job], Some(rank), retreats / contexts)),
        }
    }

    /// Seats the job and all that are `seated` afresh, or leaves things as they are.
    fn repack(&mut self, seated: &[usize], job: usize) -> bool {
        let earlier: Vec<_> = seated.iter().map(|&other| self.chosen[other].clone()).collect();
        seated.iter().for_each(|&other| while self.take_back(other).is_some() {});
        self.tried += earlier.iter().map(Vec::len).sum::<usize>();
        let is_done = self.search(&self.hardest_first([seated, &[job]].concat()), None, MAX_RETREATS);
        if !is_done {
            for (&other, choices) in seated.iter().zip(earlier) {
                choices.into_iter().for_each(|choice| self.make(other, choice));
            }
        }
        is_done
    }

    /// Seats all of `jobs`, in the context of that `rank` if one is given, or none of them.
    fn search(&mut self, jobs: &[usize], rank: Option<usize>, mut retreats: usize) -> bool {
        let turns: Vec<_> = jobs.iter().flat_map(|&job| self.jobs[job].stacks.iter().map(move |_| job)).collect();
        let (mut turn, mut last) = (0, None);
        while let Some(&job) = turns.get(turn) {
            if let Some(choice) = self.next_choice(job, rank, last.take()) {
                self.make(job, choice);
                turn += 1;
            } else if turn > 0 && retreats > 0 {
                (turn, retreats) = (turn - 1, retreats - 1);
                last = self.take_back(turns[turn]);
            } else {
                jobs.iter().for_each(|&job| while self.take_back(job).is_some() {});
                return false;
            }
        }
        true
    }

    /// The first option after `last` that the job's next stack can take.
    fn next_choice(&mut self, job: usize, rank: Option<usize>, last: Option<Choice>) -> Option<Choice> {
        let Job { stacks, contexts } = &self.jobs[job];
        let stack = &stacks[self.chosen[job].len()];
        let from = last.map_or((0, 0), |last| (last.load, last.rank));
        let mut tried = 0;
        let attempt = |(load, rank): (usize, usize)| {
            let context = contexts[rank];
            tried += 1;
            let meets = |&request: &usize| {
                let mut others = self.clouds.conflicts.get(&(request, context)).into_iter().flatten();
                others.any(|&other| self.has(other) || other.1 == context && stack.requests.contains(&other.0))
            };
            if stack.contexts.binary_search(&context).is_err() || stack.requests.iter().any(meets) {
                return None;
            }
            let first = last.filter(|last| last.rank == rank).map_or(0, |last| last.pool + 1);
            let pools = &self.clouds.pools[context];
            let pool =
                (first..pools.len()).inspect(|_| tried += 1).find(|&at| fits(&stack.demand, &self.free[pools[at]]));
            Some(Choice { load, rank, pool: pool? })
        };
        let settled = rank.or_else(|| self.chosen[job].first().filter(|_| !self.spreads).map(|first| first.rank));
        let choice = match settled {
            Some(rank) => [(0, rank)].into_iter().find_map(attempt),
            None if self.loads[job].is_empty() => (from.1..contexts.len()).map(|rank| (0, rank)).find_map(attempt),
            None => self.loads[job].range(from..).copied().find_map(attempt),
        };
        self.tried += tried;
        choice
    }

    fn seat(&self, job: usize, choice: Choice) -> Seat {
        let context = self.jobs[job].contexts[choice.rank];
        Seat { context, pool: self.clouds.pools[context][choice.pool] }
    }

    fn make(&mut self, job: usize, choice: Choice) {
        self.book(job, choice, 1);
        self.chosen[job].push(choice);
    }

    fn take_back(&mut self, job: usize) -> Option<Choice> {
        let choice = self.chosen[job].pop()?;
        self.book(job, choice, -1);
        Some(choice)
    }

    /// Enters the choice for the job's next stack, or with a `sign` of -1 strikes it out.
    fn book(&mut self, job: usize, choice: Choice, sign: isize) {
        let stack = &self.jobs[job].stacks[self.chosen[job].len()];
        let Seat { context, pool } = self.seat(job, choice);
        self.free[pool].iter_mut().zip(stack.demand).for_each(|(free, demand)| *free -= sign as i128 * demand);
        stack.requests.iter().for_each(|&request| self.count((request, context), sign));
        let (without, with) = ((choice.load, choice.rank), (choice.load + stack.hosts, choice.rank));
        let (old, new) = if sign > 0 { (without, with) } else { (with, without) };
        if self.loads[job].remove(&old) {
            self.loads[job].insert(new);
        }
    }

    fn count(&mut self, stay: Stay, change: isize) {
        if self.clouds.conflicts.contains_key(&stay) {
            let count = self.stays.entry(stay).or_default();
            *count = count.saturating_add_signed(change);
        }
    }
}
