//! Rebuilds a proof from finished facts.
//!
//! Outside a recursion, any solution of any rule for a fact will do. Within one, a solution might rest on the fact
//! itself, so the recursion is run again to learn the order of its rows, and only older rows are accepted. Facts wait
//! by stratum, highest first, so that each recursion runs once and no depth of proof needs a deep stack.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use indexmap::IndexSet;

use super::binding::{Sample, row_of, unify};
use super::{Inference, Premise, Proof, Wording};
use crate::datalog::eval::{Ages, Binding, Probe, Prober};
use crate::datalog::graph::NodeId;
use crate::datalog::interner::Id;
use crate::datalog::rule::{
    Comparator, Comparison, Conjunction, Fold, Literal, Rule, Term, Var, atoms, body_vars, comparisons, vars_of,
};
use crate::diagnostic::Diagnostic;

const MAX_CASES: usize = 1000;

/// The best of this many solutions is taken.
const CANDIDATES: usize = 64;

/// How many young rows are tried for an atom that cannot be looked up.
const GUESSES: usize = 4;

type Found<T> = Result<T, Diagnostic>;
type Body = Conjunction<NodeId>;

/// A rule being solved for one fact.
#[derive(Clone, Copy)]
struct Task<'a> {
    rule: &'a Rule<NodeId>,
    /// The recursive stratum that the fact is in, and its age there.
    before: Option<(usize, usize)>,
}

enum Draft {
    Step(Inference),
    /// A view has the fact from one of its members.
    SameAs(usize),
}

struct Prover<'a, 'p, 'cx> {
    prober: &'a mut Prober<'p, 'cx>,
    wording: Wording<'a>,
    /// By the address of the body, the variables that are given and those that are wanted.
    probes: HashMap<(*const Body, Vec<bool>, Vec<Var>), Probe>,
    ages: Ages,
    facts: IndexSet<(NodeId, Vec<Id>)>,
    waiting: BTreeMap<usize, Vec<usize>>,
    drafts: HashMap<usize, Draft>,
}

/// The proof of `answer`, which is one of the `answers` rows of the `query`.
pub(crate) fn prove(
    prober: &mut Prober<'_, '_>,
    wording: Wording<'_>,
    query: &[Rule<NodeId>],
    answer: &[Id],
    answers: usize,
) -> Found<Proof> {
    let (probes, ages, facts, waiting, drafts) = Default::default();
    let mut prover = Prover { prober, wording, probes, ages, facts, waiting, drafts };
    let (task, solution) = prover.choose(query, answer, None)?;
    let premises = prover.premises(task, &task.rule.body, &solution)?;
    while let Some((_, batch)) = prover.waiting.pop_last() {
        prover.settle(&batch)?;
    }
    Ok(in_order(Proof { premises, steps: Vec::new(), answers }, prover.drafts))
}

impl<'a> Prover<'a, '_, '_> {
    /// Finds the step for each of these facts of one stratum.
    fn settle(&mut self, batch: &[usize]) -> Found<()> {
        let (graph, first) = (self.wording.graph, self.facts[batch[0]].0);
        if graph.node(first).is_facts() {
            self.look_up(first, batch);
            return Ok(());
        }
        let mut untraced: BTreeMap<NodeId, Vec<Id>> = BTreeMap::new();
        for (node, row) in batch.iter().map(|&index| &self.facts[index]) {
            if graph.is_recursive(*node) && self.ages.of(*node, row).is_none() {
                untraced.entry(*node).or_default().extend(row);
            }
        }
        untraced.into_iter().try_for_each(|(node, rows)| self.prober.retrace(node, rows, &mut self.ages))?;
        for &index in batch {
            let (id, row) = self.facts[index].clone();
            let node = graph.node(id);
            let (task, solution) =
                self.choose(&node.rules, &row, self.ages.of(id, &row).map(|age| (node.stratum, age)))?;
            let draft = match task.rule.copied() {
                Some(member) => Draft::SameAs(self.want(member.source, row_of(&member.args, &solution))),
                None => Draft::Step(Inference {
                    fact: self.wording.fact(id, &row, self.prober.values()),
                    span: task.rule.origin.place.0,
                    premises: Some(self.premises(task, &task.rule.body, &solution)?),
                }),
            };
            self.drafts.insert(index, draft);
        }
        Ok(())
    }

    /// Finds where these facts are first stated, in one pass over their predicate.
    fn look_up(&mut self, id: NodeId, batch: &[usize]) {
        let node = self.wording.graph.node(id);
        let arity = node.predicate.arity();
        let mut wanted: HashMap<&[Id], usize> =
            batch.iter().map(|&index| (&self.facts[index].1[..arity], index)).collect();
        let firsts: FixedBitSet = wanted.keys().filter_map(|row| Some(*row.first()? as usize)).collect();
        let stated = self.prober.database().facts(node.predicate_id).into_iter().flat_map(|log| log.rows(arity));
        for (row, span) in stated.filter(|(row, _)| row.first().is_none_or(|&id| firsts.contains(id as usize))) {
            if let Some(index) = wanted.remove(row) {
                let fact = self.wording.fact(id, row, self.prober.values());
                self.drafts.insert(index, Draft::Step(Inference { fact, span, premises: None }));
            }
        }
    }

    /// The number of the fact's step, which will be found in its turn.
    fn want(&mut self, node: NodeId, row: Vec<Id>) -> usize {
        let (index, is_new) = self.facts.insert_full((node, row));
        if is_new {
            self.waiting.entry(self.wording.graph.node(node).stratum).or_default().push(index);
        }
        index
    }

    /// The rule that gives `row` from the oldest facts, with its solution.
    fn choose(
        &mut self,
        rules: &'a [Rule<NodeId>],
        row: &[Id],
        before: Option<(usize, usize)>,
    ) -> Found<(Task<'a>, Binding)> {
        let mut best: Option<(usize, Task<'a>, Binding)> = None;
        for rule in rules {
            let (task, Some(binding)) =
                (Task { rule, before }, unify(&rule.head, vec![None; rule.vars], row.iter().copied().map(Some)))
            else {
                continue;
            };
            match self.likely_solution(task, binding)? {
                Some((0, solution)) => return Ok((task, solution)),
                Some((age, solution)) if best.as_ref().is_none_or(|best| age < best.0) => {
                    best = Some((age, task, solution))
                }
                _ => {}
            }
        }
        best.map(|(_, task, solution)| (task, solution)).ok_or_else(unrepeatable)
    }

    /// [`Self::solution`] for a whole rule. The `X` of `n(X + 1) :- n(X)` can only be searched for, which over a whole
    /// proof would be quadratic. But a row mostly comes from one derived just before it, so those are tried first.
    fn likely_solution(&mut self, task: Task<'a>, binding: Binding) -> Found<Option<(usize, Binding)>> {
        let (body, mut guesses) = (&task.rule.body, Vec::new());
        if let Some((stratum, age)) = task.before.filter(|_| comparisons(body).any(Comparison::computes)) {
            for literal in body {
                if let Literal::Atom(atom) = literal
                    && self.wording.graph.node(atom.source).stratum == stratum
                {
                    let rows = self.ages.before(atom.source, age).take(CANDIDATES);
                    let bind = |row: &[Id]| unify(&atom.args, binding.clone(), row.iter().copied().map(Some));
                    guesses.extend(rows.filter_map(bind).take(GUESSES));
                }
            }
        }
        guesses.push(binding);
        guesses.iter().find_map(|guess| self.solution(task, body, guess).transpose()).transpose()
    }

    /// A solution of `body` that rests on old enough facts, with the age of the youngest, or 0 if none is recursive.
    fn solution(&mut self, task: Task<'a>, body: &'a Body, binding: &Binding) -> Found<Option<(usize, Binding)>> {
        let graph = self.wording.graph;
        let is_recursive = |node| task.before.is_some_and(|(stratum, _)| graph.node(node).stratum == stratum);
        let foralls = body.iter().filter_map(|literal| match literal {
            Literal::Forall { left, right, .. } => Some((left, right)),
            _ => None,
        });
        let foralls: Vec<_> = foralls
            .filter(|(_, right)| right.iter().flat_map(|body| atoms(body)).any(|(atom, _)| is_recursive(atom.source)))
            .collect();
        let (ages, mut candidates) = (std::mem::take(&mut self.ages), Vec::new());
        self.solve(task, body, binding, body_vars(body).iter().collect(), |solution| {
            let age = body.iter().try_fold(0, |youngest: usize, literal| match literal {
                Literal::Atom(atom) if is_recursive(atom.source) => {
                    let age = ages.of(atom.source, &row_of(&atom.args, solution))?;
                    (age < task.before?.1).then_some(age.max(youngest))
                }
                _ => Some(youngest),
            });
            candidates.extend(age.map(|age| (age, solution.clone())));
            if candidates.len() < CANDIDATES || !foralls.is_empty() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        self.ages = ages;
        candidates.sort_unstable();
        'candidates: for (mut youngest, solution) in candidates {
            for &(left, right) in &foralls {
                for case in self.sample(task, left, &solution, body_vars(left).iter().collect(), usize::MAX)?.0 {
                    let Some((age, ..)) = self.alternative(task, right, &case)? else { continue 'candidates };
                    youngest = youngest.max(age);
                }
            }
            return Ok(Some((youngest, solution)));
        }
        Ok(None)
    }

    /// [`Self::solution`] for the first of `bodies` that has one.
    fn alternative(
        &mut self,
        task: Task<'a>,
        bodies: &'a [Body],
        binding: &Binding,
    ) -> Found<Option<(usize, &'a Body, Binding)>> {
        for body in bodies {
            if let Some((age, solution)) = self.solution(task, body, binding)? {
                return Ok(Some((age, body, solution)));
            }
        }
        Ok(None)
    }

    fn premises(&mut self, task: Task<'a>, body: &'a Body, solution: &Binding) -> Found<Vec<Premise>> {
        let mut premises = Vec::new();
        for (index, literal) in body.iter().enumerate() {
            let text =
                |prover: &Self| prover.wording.condition(&task.rule.origin, literal, solution, prover.prober.values());
            // A `;` under `not` has made one literal of each alternative.
            let is_repeat = index > 0 && body[index - 1].place().0 == literal.place().0;
            premises.push(match literal {
                Literal::Atom(atom) => Premise::Step(self.want(atom.source, row_of(&atom.args, solution))),
                Literal::Compare(test) if test.comparator == Comparator::Equal && !test.computes() => continue,
                Literal::Absent { .. } if is_repeat => continue,
                Literal::Compare(_) | Literal::Absent { .. } => Premise::Test(text(self)),
                Literal::Forall { left, right, .. } => {
                    let (found, is_cut) =
                        self.sample(task, left, solution, body_vars(left).iter().collect(), MAX_CASES)?;
                    let case = |case| Ok([self.premises(task, left, case)?, self.case(task, right, case)?].concat());
                    let cases = found.iter().map(case).collect::<Found<_>>()?;
                    Premise::Cases { text: text(self), cases, is_cut }
                }
                Literal::Aggregate { head, body, .. } => {
                    let (mut given, mut tuples) = (solution.clone(), Sample::new(MAX_CASES));
                    if let (Fold::Min | Fold::Max, Term::Var(first)) = (head.fold, head.terms[0]) {
                        given[first.0] = solution[head.result.0];
                    }
                    for body in body {
                        self.solve(task, body, &given, vars_of(&head.terms).collect(), |tuple| tuples.add(tuple))?;
                    }
                    let (is_cut, tuples) = (tuples.is_cut, tuples.sorted(self.prober.values()));
                    let cases = tuples.iter().map(|tuple| self.case(task, body, tuple)).collect::<Found<_>>()?;
                    Premise::Cases { text: text(self), cases, is_cut }
                }
            });
        }
        Ok(premises)
    }

    fn case(&mut self, task: Task<'a>, bodies: &'a [Body], binding: &Binding) -> Found<Vec<Premise>> {
        let (_, body, solution) = self.alternative(task, bodies, binding)?.ok_or_else(unrepeatable)?;
        self.premises(task, body, &solution)
    }

    fn sample(
        &mut self,
        task: Task<'a>,
        body: &'a Body,
        binding: &Binding,
        wanted: Vec<Var>,
        limit: usize,
    ) -> Found<(Vec<Binding>, bool)> {
        let mut sample = Sample::new(limit);
        self.solve(task, body, binding, wanted, |solution| sample.add(solution))?;
        let is_cut = sample.is_cut;
        Ok((sample.sorted(self.prober.values()), is_cut))
    }

    fn solve(
        &mut self,
        Task { rule, before }: Task<'a>,
        body: &'a Body,
        binding: &Binding,
        wanted: Vec<Var>,
        visit: impl FnMut(&Binding) -> ControlFlow<()>,
    ) -> Found<()> {
        let probe = match self.probes.entry((body, binding.iter().map(Option::is_some).collect(), wanted)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let probe = self.prober.plan(rule, body, binding, new.key().2.iter().copied(), before.is_some())?;
                new.insert(probe)
            }
        };
        self.prober.solve(rule, probe, binding, visit)
    }
}

fn unrepeatable() -> Diagnostic {
    Diagnostic::error("unrepeatable", "a fact that was derived cannot be derived again")
        .help("a function that the rules call must always give the same result for the same arguments")
}

/// Changes the number of each step among `premises`.
fn renumber(premises: &mut [Premise], change: &mut impl FnMut(&mut usize)) {
    for premise in premises {
        match premise {
            Premise::Step(index) => change(index),
            Premise::Test(_) => {}
            Premise::Cases { cases, .. } => cases.iter_mut().for_each(|case| renumber(case, change)),
        }
    }
}

/// Moves the drafts into `proof`, each after those that it rests on.
fn in_order(mut proof: Proof, mut drafts: HashMap<usize, Draft>) -> Proof {
    let (mut numbers, mut stack) = (HashMap::new(), Vec::new());
    renumber(&mut proof.premises, &mut |&mut index| stack.push(index));
    stack.reverse();
    while let Some(&index) = stack.last() {
        let height = stack.len();
        let mut visit = |&mut premise: &mut usize| stack.extend((!numbers.contains_key(&premise)).then_some(premise));
        match drafts.get_mut(&index) {
            Some(Draft::SameAs(other)) => visit(other),
            Some(Draft::Step(step)) => renumber(step.premises.as_deref_mut().unwrap_or_default(), &mut visit),
            None => {}
        }
        if stack.len() > height {
            stack[height..].reverse();
            continue;
        }
        stack.pop();
        match drafts.remove(&index) {
            Some(Draft::SameAs(other)) => _ = numbers.insert(index, numbers[&other]),
            Some(Draft::Step(mut step)) => {
                renumber(step.premises.as_deref_mut().unwrap_or_default(), &mut |index| *index = numbers[index]);
                numbers.insert(index, proof.steps.len());
                proof.steps.push(step);
            }
            None => {}
        }
    }
    renumber(&mut proof.premises, &mut |index| *index = numbers[index]);
    proof
}
