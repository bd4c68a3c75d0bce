//! What keeps a fact from holding, as a tree: under each missing atom, a line for each rule that could give it.

use super::{Branch, Drawing, place};
use crate::datalog::{Cause, Obstacle, Value};
use crate::source::Sources;

struct Painter<'a> {
    sources: &'a Sources,
    is_cut: bool,
}

pub(super) fn draw(obstacles: &[Obstacle], sources: &Sources, depth: usize) -> Drawing {
    let mut painter = Painter { sources, is_cut: false };
    let trees = obstacles.iter().map(|obstacle| painter.obstacle(obstacle, depth, true)).collect();
    Drawing { trees, is_cut: painter.is_cut }
}

fn values(combination: &[(String, Value)]) -> String {
    let pairs: Vec<String> = combination.iter().map(|(name, value)| format!("{name} = {}", value.literal())).collect();
    pairs.join(", ")
}

impl Painter<'_> {
    fn obstacle(&mut self, obstacle: &Obstacle, depth: usize, in_query: bool) -> Branch {
        let Obstacle { span, text, reached, is_cut, cause } = obstacle;
        let label = if matches!(cause, Cause::Counterexample(_)) { "counterexample:" } else { "with" };
        let mut children: Vec<Branch> =
            reached.iter().map(|combination| Branch::leaf(format!("{label} {}", values(combination)))).collect();
        children.extend(is_cut.then(|| Branch::leaf("and others".to_owned())));
        let mut deeper = |obstacles: &[Obstacle], depth| {
            obstacles.iter().map(|obstacle| self.obstacle(obstacle, depth, false)).collect::<Vec<_>>()
        };
        let (verdict, causes) = match cause {
            Cause::Untrue => ("is false", Vec::new()),
            Cause::Missing(rules) if rules.is_empty() => ("is not stated, and no rule gives it", Vec::new()),
            Cause::Missing(rules) if depth > 0 => ("fails", deeper(rules, depth - 1)),
            Cause::Missing(_) | Cause::Skipped => {
                self.is_cut = true;
                ("fails ...", Vec::new())
            }
            Cause::Repeated => ("fails, as shown elsewhere", Vec::new()),
            Cause::Present(facts) => {
                ("is false", facts.iter().map(|fact| Branch::leaf(format!("{fact} holds"))).collect())
            }
            Cause::Counterexample(alternatives) => ("is false", deeper(alternatives, depth)),
        };
        // The causes are those of the first values.
        match children.first_mut() {
            Some(first) => first.children = causes,
            None => children = causes,
        }
        let at = if in_query { String::new() } else { format!("{}  ", place(*span, self.sources)) };
        Branch { text: format!("{at}{text}  {verdict}"), children }
    }
}
