//! A plan as a graph with one start and one end, without the arrows that others imply.

use std::collections::VecDeque;

use super::Task;

/// How many dependencies are followed in search of those that imply a task's own. An implied arrow that stays changes
/// no order, and the bound keeps the cost linear.
const SEARCHED: usize = 500;

/// Vertex 0 is the start, task `n` is vertex `n + 1`, and the last is the end. Waves never fall along the vertices.
pub(super) struct Flow {
    pub waves: Vec<usize>,
    pub before: Vec<Vec<usize>>,
    pub after: Vec<Vec<usize>>,
}

/// The task's dependencies, less those that it waits for through another. `seen` may hold any other task's marks.
fn direct(tasks: &[Task], own: usize, seen: &mut [usize]) -> Vec<usize> {
    let needed = || tasks[own].after.keys().copied();
    let lowest = needed().next().map_or(0, |first| tasks[first].wave);
    let mut queue: VecDeque<_> = needed().rev().collect();
    let mut budget = SEARCHED + 4 * queue.len();
    // The last is in the highest wave, so nothing implies it.
    let mut in_doubt = queue.len().saturating_sub(1);
    while let Some(at) = queue.pop_front().filter(|_| in_doubt > 0 && budget > 0) {
        for &next in tasks[at].after.keys().rev().take_while(|&&next| tasks[next].wave >= lowest).take(budget) {
            budget -= 1;
            if std::mem::replace(&mut seen[next], own) != own {
                if tasks[own].after.contains_key(&next) { in_doubt -= 1 } else { queue.push_back(next) }
            }
        }
    }
    needed().filter(|&other| seen[other] != own).collect()
}

impl Flow {
    pub fn new(tasks: &[Task]) -> Self {
        let end = tasks.len() + 1;
        let last_wave = tasks.last().map_or(0, |task| task.wave) + 1;
        let waves = [0].into_iter().chain(tasks.iter().map(|task| task.wave)).chain([last_wave]).collect();
        let mut flow = Self { waves, before: vec![Vec::new(); end + 1], after: vec![Vec::new(); end + 1] };
        let mut seen = vec![usize::MAX; tasks.len()];
        for own in 0..tasks.len() {
            direct(tasks, own, &mut seen).into_iter().for_each(|earlier| flow.connect(earlier + 1, own + 1));
            if flow.before[own + 1].is_empty() {
                flow.connect(0, own + 1);
            }
        }
        for vertex in 0..end {
            if flow.after[vertex].is_empty() {
                flow.connect(vertex, end);
            }
        }
        flow
    }

    fn connect(&mut self, from: usize, to: usize) {
        self.after[from].push(to);
        self.before[to].push(from);
    }

    pub fn is_event(&self, vertex: usize) -> bool {
        vertex == 0 || vertex + 1 == self.waves.len()
    }

    pub fn joins(&self, vertex: usize) -> bool {
        self.before[vertex].len() > 1
    }

    pub fn forks(&self, vertex: usize) -> bool {
        self.after[vertex].len() > 1
    }
}
