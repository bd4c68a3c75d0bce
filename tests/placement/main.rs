//! Random placements, held to the paper's Algorithm 1, to their capacities and to a search of all possibilities.

#[path = "../../benches/placement/case.rs"]
mod case;

use std::collections::BTreeSet;

use fastrand::Rng;
use toscalog::Catalog;
use toscalog::place::{Placement, PlacementOptions, PlacementOutcome, Shortfall};

use self::case::{Case, pools_file, template};

/// The number in a name such as `c12`.
fn number(name: &str) -> usize {
    name.trim_start_matches(char::is_alphabetic).parse().unwrap()
}

#[test]
fn eligible_is_algorithm_1_and_a_conflict_is_a_smallest_one() {
    let mut sizes = BTreeSet::new();
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        let contexts = random.usize(1..60);
        let case = Case::new(&mut random, (80, contexts), &[1, 2, 2, 3, 3, 4, 9], 0);
        let builder = Catalog::builder().text("p.json", &case.policy_file("all", "easy"));
        let mut catalog = builder.text("r.json", &case.request_file()).load().unwrap();
        let answers = catalog.query("eligible(Request, Context)").unwrap();
        let found: BTreeSet<_> = answers.rows().map(|row| [0, 1].map(|at| number(&row[at].to_string()))).collect();
        let pairs = |(request, conditions): (usize, &Vec<_>)| {
            case.match_and_select(conditions).into_iter().map(move |context| [request, context])
        };
        assert_eq!(found, case.requests.iter().enumerate().flat_map(pairs).collect(), "seed {seed}");

        let placement = catalog.place(&PlacementOptions::default()).unwrap();
        for (subrequest, conditions) in placement.subrequests.iter().zip(&case.requests) {
            let subset = |bits: u32| (0..conditions.len()).filter(move |at| bits >> at & 1 == 1);
            let fails = |chosen: &[usize]| {
                case.match_and_select(&chosen.iter().map(|&at| conditions[at]).collect::<Vec<_>>()).is_empty()
            };
            let subsets = (0..1 << conditions.len()).map(|bits| subset(bits).collect::<Vec<_>>());
            let least = subsets.filter(|chosen| fails(chosen)).map(|chosen| chosen.len()).min();
            match &subrequest.outcome {
                PlacementOutcome::Failed(Shortfall::NoContext { conflict, is_smallest }) => {
                    assert!(*is_smallest && fails(conflict) && least == Some(conflict.len()), "seed {seed}");
                    sizes.insert(conflict.len());
                }
                _ => assert!(least.is_none() && subrequest.is_placed(), "seed {seed}"),
            }
        }
    }
    assert!(sizes.len() >= 3, "{sizes:?}");
}

/// A small placement problem with everything in it.
struct World {
    case: Case,
    is_random: bool,
    machines: Vec<[u64; 2]>,
    /// For each machine, the subrequests that ask for it or for what it hosts.
    askers: Vec<Vec<usize>>,
    pools: Vec<(Vec<usize>, [u64; 2])>,
    /// Whether the first two subrequests must not share a context.
    apart: bool,
}

impl World {
    fn new(random: &mut Rng) -> Self {
        let case = Case::new(random, (3, 4), &[1, 2], 0);
        let machines: Vec<_> = (0..5).map(|_| [random.u64(1..=4), random.u64(1..=4)]).collect();
        let asker = |at| {
            let first = if at < 3 { at } else { random.usize(..3) };
            if random.u8(..8) == 0 { vec![first, (first + 1) % 3] } else { vec![first] }
        };
        let askers = (0..5).map(asker).collect();
        let pool = |_| (random.choose_multiple(0..4, 2), [random.u64(2..=8), random.u64(3..=8)]);
        let pools = (0..3).map(pool).collect();
        Self { case, is_random: random.bool(), machines, askers, pools, apart: random.u8(..3) == 0 }
    }

    fn place(&self, strategy: &str, seed: u64) -> Placement {
        let mut groups = vec![Vec::new(); 3];
        for (at, askers) in self.askers.iter().enumerate() {
            askers.iter().zip(["s", "m"]).for_each(|(&request, kind)| groups[request].push(format!("{kind}{at}")));
        }
        let builder = Catalog::builder()
            .text("policy.json", &self.case.policy_file(if self.is_random { "random" } else { "all" }, strategy))
            .text("request.json", &self.case.request_file())
            .text("pools.json", &pools_file(&self.pools))
            .text("app.yaml", &template(&self.machines, &groups))
            .text(
                "apart.dl",
                if self.apart { "placement_conflict(r0, C, r1, C, apart) :- policy_context(C)." } else { "" },
            );
        builder.load().unwrap().place(&PlacementOptions { seed: Some(seed), service: None }).unwrap()
    }

    /// Whether machines may sit so, each in a context and a pool.
    fn allows(&self, seats: &[(usize, usize, usize)]) -> bool {
        let stays =
            |request| seats.iter().filter(move |seat| self.askers[seat.0].contains(&request)).map(|seat| seat.1);
        let has_room = |(pool, (_, free)): (usize, &(_, [u64; 2]))| {
            let seated = || seats.iter().filter(|seat| seat.2 == pool);
            (0..2).all(|kind| seated().map(|seat| self.machines[seat.0][kind]).sum::<u64>() <= free[kind])
        };
        let is_obeyed = |(request, conditions): (usize, &Vec<_>)| {
            let (eligible, used) = (self.case.match_and_select(conditions), BTreeSet::from_iter(stays(request)));
            used.iter().all(|context| eligible.contains(context)) && (!self.is_random || used.len() <= 1)
        };
        seats.iter().all(|&(_, context, pool)| self.pools[pool].0.contains(&context))
            && self.pools.iter().enumerate().all(has_room)
            && self.case.requests.iter().enumerate().all(is_obeyed)
            && !(self.apart && stays(0).any(|context| stays(1).any(|other| other == context)))
    }

    /// Whether there is any way to seat `machines` too.
    fn can_seat(&self, machines: &[usize], seats: &[(usize, usize, usize)]) -> bool {
        let Some((&machine, others)) = machines.split_first() else { return true };
        (0..4)
            .flat_map(|context| (0..3).map(move |pool| [seats, &[(machine, context, pool)]].concat()))
            .any(|seats| self.allows(&seats) && self.can_seat(others, &seats))
    }

    fn machines_of(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.machines.len()).filter(|&at| self.askers[at].iter().any(|&request| is_wanted(request))).collect()
    }
}

#[test]
fn a_placement_keeps_every_rule_and_is_found_where_there_is_one() {
    let mut outcomes = BTreeSet::new();
    for seed in 0..48 {
        let world = World::new(&mut Rng::with_seed(seed));
        let placement = world.place(if seed % 3 == 0 { "strict" } else { "easy" }, seed);
        let (machines, guests) = placement.nodes.split_at(placement.nodes.len() / 2);
        let seat = |own: &toscalog::place::PlacedNode| (number(&own.node), number(&own.context), own.pool.unwrap());
        let seats: Vec<_> = machines.iter().map(seat).collect();
        assert_eq!(seats, guests.iter().map(seat).collect::<Vec<_>>(), "seed {seed}: a node has left its host");
        assert!(world.allows(&seats), "seed {seed}");
        let is_placed = |request: usize| placement.subrequests[request].is_placed();
        assert_eq!(seats.iter().map(|seat| seat.0).collect::<Vec<_>>(), world.machines_of(is_placed), "seed {seed}");
        assert!(seats.iter().all(|seat| world.askers[seat.0].iter().all(|&request| is_placed(request))), "seed {seed}");
        assert_eq!((0..3).all(is_placed), world.can_seat(&[0, 1, 2, 3, 4], &[]), "seed {seed}");
        for (request, subrequest) in placement.subrequests.iter().enumerate() {
            let PlacementOutcome::Failed(shortfall) = &subrequest.outcome else {
                outcomes.insert(if subrequest.is_placed() { "placed" } else { "withheld" });
                continue;
            };
            outcomes.insert(if shortfall.is_proven() { "proven" } else { "unproven" });
            if shortfall.is_proven() && !matches!(shortfall, Shortfall::TiedTo(_) | Shortfall::Split { .. }) {
                let tied = world.machines_of(|other| other == request);
                let is_alone = tied.iter().all(|&machine| world.askers[machine].len() == 1);
                assert!(!is_alone || !world.can_seat(&tied, &[]), "seed {seed}");
            }
        }
    }
    assert_eq!(outcomes.len(), 4, "{outcomes:?}");
}
