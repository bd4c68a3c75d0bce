//! Protocols of any size, as YAML.

use std::fmt::Write;

/// A ring of states, each of which requires 5 of 20 requirements, has two operations, and handles every fault.
pub fn deterministic(states: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut bodies, mut transitions, mut handlers) = (String::new(), String::new(), String::new());
    for state in 0..states {
        let requires = random.choose_multiple(0..20, if state == 0 { 0 } else { 5 });
        let requires: Vec<_> = requires.iter().map(|number| format!("r{number}")).collect();
        _ = writeln!(bodies, "  s{state}: {{requires: [{}], offers: [c{}]}}", requires.join(", "), state % 3);
        _ = writeln!(transitions, "  - {{source: s{state}, operation: next, target: s{}}}", (state + 1) % states);
        _ = writeln!(transitions, "  - {{source: s{state}, operation: jump, target: s{}}}", random.usize(..states));
        if state > 0 {
            _ = writeln!(handlers, "  - {{source: s{state}, target: s0}}");
        }
    }
    format!("initial_state: s0\nstates:\n{bodies}transitions:\n{transitions}fault_handlers:\n{handlers}")
}

/// States that all look alike, and guess which of the last calls were `a`. Following them takes 2^`depth` sets.
pub fn guessing(depth: usize) -> String {
    let mut text = String::from("initial_state: s0\nstates:\n");
    (0..=depth).for_each(|state| _ = writeln!(text, "  s{state}:"));
    text.push_str("transitions:\n  - {source: s0, operation: a, target: s1}\n");
    for (state, operation) in (0..=depth).flat_map(|state| [(state, 'a'), (state, 'b')]) {
        let target = if state == 0 { 0 } else { (state + 1) % (depth + 1) };
        _ = writeln!(text, "  - {{source: s{state}, operation: {operation}, target: s{target}}}");
    }
    text
}
