//! A plain reading of the definitions in docs/conform.md, which shares nothing with the rules. Sets of names are bits.

use std::collections::{BTreeSet, VecDeque};

use fastrand::Rng;
use toscalog::conform::{Coverage, ProtocolAction, ProtocolMatch, Relation};

const REQUIREMENTS: u8 = 3;

#[derive(Clone, Copy, Default, PartialEq)]
struct Ports {
    requires: u8,
    offers: u8,
}

#[derive(Clone, Copy)]
struct Transition {
    source: usize,
    operation: u8,
    target: usize,
    ports: Ports,
}

#[derive(Clone)]
pub struct Protocol {
    states: Vec<Ports>,
    transitions: Vec<Transition>,
    handlers: Vec<(usize, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum At {
    State(usize),
    Running(usize),
    Crashed,
}

pub type Step = (ProtocolAction, u8);

fn within(small: u8, large: u8) -> bool {
    small & !large == 0
}

impl Protocol {
    pub fn draw(random: &mut Rng) -> Self {
        let mut protocol =
            Self { states: vec![Ports::default(); random.usize(2..5)], transitions: vec![], handlers: vec![] };
        for state in &mut protocol.states[1..] {
            *state = Ports { requires: random.u8(..1 << REQUIREMENTS), offers: random.u8(..2) };
        }
        (0..random.usize(3..8)).for_each(|_| protocol.add_transition(random));
        (0..random.usize(..6)).for_each(|_| protocol.add_handler(random));
        protocol
    }

    fn add_transition(&mut self, random: &mut Rng) {
        let source = if self.transitions.is_empty() { 0 } else { random.usize(..self.states.len()) };
        let ports = Ports { requires: random.u8(..8) / 7, offers: random.u8(..8) / 7 };
        self.transitions.push(Transition {
            source,
            operation: random.u8(..2),
            target: random.usize(..self.states.len()),
            ports,
        });
    }

    fn add_handler(&mut self, random: &mut Rng) {
        self.handlers.push((random.usize(1..self.states.len()), random.usize(..self.states.len())));
    }

    /// One small change, so that many pairs nearly conform.
    pub fn changed(&self, random: &mut Rng) -> Self {
        let (mut other, state) = (self.clone(), random.usize(..self.states.len()));
        match random.u8(..7) {
            0 => other.states[state].requires &= !(1 << random.u8(..REQUIREMENTS)),
            1 => other.states[state].offers |= 2,
            2 => other.add_transition(random),
            3 => other.add_handler(random),
            4 => _ = other.handlers.pop(),
            _ if other.transitions.len() < 2 => {}
            5 => _ = other.transitions.remove(random.usize(..self.transitions.len())),
            _ => other.transitions.push(Transition { target: state, ..self.transitions[0] }),
        }
        other
    }

    pub fn yaml(&self) -> String {
        let names = |letter: char, bits: u8| {
            (0..8).filter(|bit| bits >> bit & 1 == 1).map(|bit| format!("{letter}{bit},")).collect::<String>()
        };
        let ports =
            |own: Ports| format!("requires: [{}], offers: [{}]", names('r', own.requires), names('c', own.offers));
        let states: String =
            self.states.iter().zip(0..).map(|(&own, at)| format!("s{at}: {{{}}},", ports(own))).collect();
        let transition = |own: &Transition| {
            format!(
                "{{source: s{}, operation: o{}, target: s{}, {}}},",
                own.source,
                own.operation,
                own.target,
                ports(own.ports)
            )
        };
        let transitions: String = self.transitions.iter().map(transition).collect();
        let handlers: String =
            self.handlers.iter().map(|(from, to)| format!("{{source: s{from}, target: s{to}}},")).collect();
        format!("initial_state: s0\nstates: {{{states}}}\ntransitions: [{transitions}]\nfault_handlers: [{handlers}]")
    }

    fn looks(&self, at: At) -> (Ports, u8) {
        match at {
            At::State(state) => {
                let leaving = self.transitions.iter().filter(|own| own.source == state);
                (self.states[state], leaving.fold(0, |bits, own| bits | 1 << own.operation))
            }
            At::Running(index) => (self.transitions[index].ports, 0),
            At::Crashed => Default::default(),
        }
    }

    pub fn after(&self, at: At, (action, name): Step) -> Vec<At> {
        match (at, action) {
            (At::State(state), ProtocolAction::Call) => {
                let fits = |&index: &usize| {
                    (self.transitions[index].source, self.transitions[index].operation) == (state, name)
                };
                (0..self.transitions.len()).filter(fits).map(At::Running).collect()
            }
            (At::Running(index), ProtocolAction::Done) if self.transitions[index].operation == name => {
                vec![At::State(self.transitions[index].target)]
            }
            (At::State(state), ProtocolAction::Lose) if within(1 << name, self.states[state].requires) => {
                let needs = |state: usize| self.states[state].requires;
                let left = needs(state) & !(1 << name);
                let able = self
                    .handlers
                    .iter()
                    .filter(|&&(from, to)| from == state && within(needs(to), left))
                    .map(|own| own.1);
                let is_best = |&to: &usize| {
                    able.clone().all(|other| !within(needs(to), needs(other)) || needs(to) == needs(other))
                };
                let best: Vec<_> = able.clone().filter(is_best).map(At::State).collect();
                if best.is_empty() { vec![At::Crashed] } else { best }
            }
            (At::State(_) | At::Crashed, ProtocolAction::Lose) => vec![at],
            _ => Vec::new(),
        }
    }
}

/// One of the two searches of a relation.
pub struct Search<'a> {
    pub spec: &'a Protocol,
    pub own: &'a Protocol,
    pub relation: Relation,
    pub spec_leads: bool,
}

impl Search<'_> {
    /// The leader and the follower.
    pub fn roles(&self) -> [&Protocol; 2] {
        if self.spec_leads { [self.spec, self.own] } else { [self.own, self.spec] }
    }

    pub fn fits(&self, leader: At, follower: At) -> bool {
        let (s, i) = if self.spec_leads { (leader, follower) } else { (follower, leader) };
        let ((wanted, operations), (own, own_operations)) = (self.spec.looks(s), self.own.looks(i));
        match (i, s, self.relation.matching) {
            (At::Crashed, ..) => s == At::Crashed,
            (_, At::Crashed, matching) => matching == ProtocolMatch::Plugin,
            (.., ProtocolMatch::Exact) => own == wanted && own_operations == operations,
            _ => {
                within(own.requires, wanted.requires)
                    && within(wanted.offers, own.offers)
                    && within(operations, own_operations)
            }
        }
    }

    pub fn start(&self) -> BTreeSet<At> {
        [At::State(0)].into_iter().filter(|&at| self.fits(at, at)).collect()
    }

    pub fn skips(&self, at: At, set: &BTreeSet<At>, step @ (action, name): Step) -> bool {
        let is_needed = within(1 << name, self.roles()[0].looks(at).0.requires);
        !self.spec_leads
            && match action {
                ProtocolAction::Call => set.iter().any(|&member| self.spec.after(member, step).is_empty()),
                ProtocolAction::Lose => self.relation.coverage == Coverage::Partial && !is_needed,
                ProtocolAction::Done => false,
            }
    }

    pub fn follow(&self, set: &BTreeSet<At>, step: Step, next: At) -> BTreeSet<At> {
        set.iter().flat_map(|&at| self.roles()[1].after(at, step)).filter(|&at| self.fits(next, at)).collect()
    }

    /// The length of a shortest failure.
    pub fn shortest(&self) -> Option<usize> {
        let (mut queue, mut seen) = (VecDeque::from([(At::State(0), self.start(), 0)]), BTreeSet::new());
        while let Some((at, set, length)) = queue.pop_front() {
            if set.is_empty() {
                return Some(length);
            }
            let actions = [ProtocolAction::Call, ProtocolAction::Done, ProtocolAction::Lose];
            let steps = actions.into_iter().flat_map(|action| (0..REQUIREMENTS).map(move |name| (action, name)));
            for step in steps.filter(|&step| !self.skips(at, &set, step)) {
                for next in self.roles()[0].after(at, step) {
                    let set = self.follow(&set, step, next);
                    if seen.insert((next, set.clone())) {
                        queue.push_back((next, set, length + 1));
                    }
                }
            }
        }
        None
    }
}
