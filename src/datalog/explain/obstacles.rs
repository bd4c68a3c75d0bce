//! Finds, for each rule that could give a missing fact, the first condition that no values get past.

use hashbrown::HashSet;

use super::binding::{Sample, row_of, unify, value_of, with_constants};
use super::{Cause, Obstacle, Wording};
use crate::datalog::eval::{Binding, Prober};
use crate::datalog::graph::NodeId;
use crate::datalog::interner::Id;
use crate::datalog::plan::as_test;
use crate::datalog::program::Program;
use crate::datalog::rule::{Comparator, Comparison, Literal, Rule, Var, VarSet, body_vars, comparisons};
use crate::diagnostic::Diagnostic;

/// Of this many combinations of values, the first [`MAX_REACHED`] in order are kept.
const SAMPLE: usize = 1000;
const MAX_REACHED: usize = 5;

/// Obstacles nest, and are walked by recursion.
const MAX_DEPTH: usize = 50;

type Found<T> = Result<T, Diagnostic>;

struct Search<'a, 'p, 'cx> {
    prober: &'a mut Prober<'p, 'cx>,
    wording: Wording<'a>,
    program: &'a Program,
    seen: HashSet<(NodeId, Vec<Option<Id>>)>,
}

/// What stops each rule of a `query` that has no answer. Missing atoms are followed through `depth` rules.
pub(crate) fn obstacles(
    prober: &mut Prober<'_, '_>,
    wording: Wording<'_>,
    program: &Program,
    query: &[Rule<NodeId>],
    depth: usize,
) -> Found<Vec<Obstacle>> {
    let mut search = Search { prober, wording, program, seen: HashSet::new() };
    let mut found = Vec::new();
    for rule in query {
        search.body(rule, &rule.body, &vec![None; rule.vars], depth.min(MAX_DEPTH), &mut found)?;
    }
    Ok(found)
}

impl Search<'_, '_, '_> {
    /// Adds the obstacle of each rule of `node` whose head can have these values.
    fn rules(&mut self, node: NodeId, values: &[Option<Id>], depth: usize, found: &mut Vec<Obstacle>) -> Found<()> {
        let node = self.wording.graph.node(node);
        for rule in &node.rules {
            let Some(binding) = unify(&rule.head, vec![None; rule.vars], values.iter().copied()) else { continue };
            match rule.copied() {
                Some(member) => {
                    let values: Vec<_> = member.args.iter().map(|&arg| value_of(arg, &binding)).collect();
                    self.rules(member.source, &values, depth, found)?;
                }
                None => self.body(rule, &rule.body, &binding, depth, found)?,
            }
        }
        Ok(())
    }

    /// Adds the `X = c` or `X != c` by which a rule excludes these values. The graph leaves such a rule out.
    fn ruled_out(&self, node: NodeId, values: &[Option<Id>], found: &mut Vec<Obstacle>) {
        let node = self.wording.graph.node(node);
        let clauses = self.program.clauses.iter().filter(|clause| clause.predicate == node.predicate_id);
        for clause in clauses {
            let excluding = |rule: &Rule<_>| {
                let binding = unify(&rule.origin.spelling.head, vec![None; rule.vars], node.whole_row(values))?;
                let comparison = comparisons(&rule.body).find(|comparison| refutes(&binding, comparison))?;
                let literal = Literal::Compare(comparison.clone());
                let text = self.wording.condition(&rule.origin, &literal, &binding, self.prober.values());
                let span = comparison.place.0;
                Some(Obstacle { span, text, reached: Vec::new(), is_cut: false, cause: Cause::Untrue })
            };
            // An alternative that admits the values has more to say.
            let obstacles: Option<Vec<_>> = clause.rules.iter().map(excluding).collect();
            for obstacle in obstacles.unwrap_or_default() {
                if found.iter().all(|other| other.span != obstacle.span) {
                    found.push(obstacle);
                }
            }
        }
    }

    /// Adds the obstacle of `body`, unless another alternative of the rule has had the same.
    fn body(
        &mut self,
        rule: &Rule<NodeId>,
        body: &[Literal<NodeId>],
        given: &Binding,
        depth: usize,
        found: &mut Vec<Obstacle>,
    ) -> Found<()> {
        let given = &with_constants(body, given);
        let body = in_reading_order(body, given);
        let (mut passed, mut reached) = (0, vec![given.clone()]);
        for end in 1..=body.len() {
            match self.sample(rule, &body[..end], given) {
                Ok(solutions) if solutions.is_empty() => {
                    let Some(mut obstacle) = self.obstacle(rule, &body[passed..end], given, reached, depth)? else {
                        break;
                    };
                    let is_same = |other: &Obstacle| (other.span, &other.reached) == (obstacle.span, &obstacle.reached);
                    if !found.iter().any(is_same) {
                        obstacle.reached.retain(|values| !values.is_empty());
                        found.push(obstacle);
                    }
                    break;
                }
                Ok(solutions) => (passed, reached) = (end, solutions),
                // The guard of this expression comes later.
                Err(error) if error.code() == "evaluation" && end < body.len() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// `stretch` fails for all of `reached`. It is longer than one literal only if those before the last need a guard.
    fn obstacle(
        &mut self,
        rule: &Rule<NodeId>,
        stretch: &[Literal<NodeId>],
        given: &Binding,
        mut reached: Vec<Binding>,
        depth: usize,
    ) -> Found<Option<Obstacle>> {
        let Some(literal) = stretch.last() else { return Ok(None) };
        let first = reached[0].clone();
        let cause = match literal {
            _ if stretch.len() > 1 => Cause::Untrue,
            Literal::Compare(_) | Literal::Aggregate { .. } => Cause::Untrue,
            Literal::Atom(atom) => {
                let values: Vec<_> = atom.args.iter().map(|&arg| value_of(arg, &first)).collect();
                let has_rules = !self.wording.graph.node(atom.source).rules.is_empty();
                if has_rules && depth == 0 {
                    Cause::Skipped
                } else if has_rules && !self.seen.insert((atom.source, values.clone())) {
                    Cause::Repeated
                } else {
                    let mut causes = Vec::new();
                    self.rules(atom.source, &values, depth.saturating_sub(1), &mut causes)?;
                    self.ruled_out(atom.source, &values, &mut causes);
                    causes.sort_by_key(|cause| cause.span);
                    Cause::Missing(causes)
                }
            }
            Literal::Absent { body, .. } => {
                let solutions = self.sample(rule, body, &first)?;
                let facts = body.iter().filter_map(|literal| match literal {
                    Literal::Atom(atom) => {
                        let row = row_of(&atom.args, solutions.first()?);
                        Some(self.wording.fact(atom.source, &row, self.prober.values()))
                    }
                    _ => None,
                });
                Cause::Present(facts.collect())
            }
            Literal::Forall { outer, left, right, place } => {
                reached = self.sample(rule, &as_test(outer, left, right, *place), &first)?;
                let mut causes = Vec::new();
                if let Some(counterexample) = reached.first() {
                    right.iter().try_for_each(|body| self.body(rule, body, counterexample, depth, &mut causes))?;
                }
                Cause::Counterexample(causes)
            }
        };
        let (origin, values) = (&*rule.origin, self.prober.values());
        let named = |solution: &Binding| {
            let new =
                (0..rule.vars).filter(|&var| given[var].is_none()).filter_map(|var| Some((Var(var), solution[var]?)));
            let named = new.map(|(var, id)| (self.wording.variable(origin, var, given, values), values.value(id)));
            named.filter(|(name, _)| name != "_").collect::<Vec<_>>()
        };
        let mut reached: Vec<_> = reached.iter().map(named).collect();
        reached.dedup();
        let is_cut = reached.len() > MAX_REACHED;
        reached.truncate(MAX_REACHED);
        let text = self.wording.condition(origin, literal, given, values);
        Ok(Some(Obstacle { span: literal.place().0, text, reached, is_cut, cause }))
    }

    fn sample(&mut self, rule: &Rule<NodeId>, body: &[Literal<NodeId>], given: &Binding) -> Found<Vec<Binding>> {
        let mut probe = self.prober.plan(rule, body, given, body_vars(body).iter(), false)?;
        let mut sample = Sample::new(SAMPLE);
        self.prober.solve(rule, &mut probe, given, |solution| sample.add(solution))?;
        Ok(sample.sorted(self.prober.values()))
    }
}

/// Whether the comparison is an `X = c` or an `X != c` that is false for `binding`.
fn refutes(binding: &Binding, comparison: &Comparison) -> bool {
    let mut bound = binding.iter().enumerate().filter_map(|(var, id)| Some((Var(var), (*id)?)));
    bound.any(|(var, id)| {
        comparison.constant_for(var, Comparator::Equal).is_some_and(|constant| constant != id)
            || comparison.constant_for(var, Comparator::Unequal) == Some(id)
    })
}

/// The order written, except that a condition waits for its values, and an atom for some tie to those before it.
fn in_reading_order(body: &[Literal<NodeId>], given: &Binding) -> Vec<Literal<NodeId>> {
    let mut bound: VarSet = (0..given.len()).filter(|&var| given[var].is_some()).map(Var).collect();
    let (mut waiting, mut ordered) = (body.to_vec(), Vec::new());
    while !waiting.is_empty() {
        let is_tied = |literal: &Literal<NodeId>| match literal {
            Literal::Atom(atom) => !atom.bound_columns(&bound).is_empty(),
            other => other.is_ready(&bound),
        };
        let next =
            waiting.iter().position(is_tied).or_else(|| waiting.iter().position(|literal| literal.is_ready(&bound)));
        let literal = waiting.remove(next.expect("the rule is safe"));
        literal.visit_vars(&mut |var| bound.insert(var));
        ordered.push(literal);
    }
    ordered
}
