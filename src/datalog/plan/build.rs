//! Turns an order of literals into steps: picks indexes, drops variables once they are dead, and places the sorts.

use super::estimate::constants;
use super::forall::{Generator, as_test};
use super::fuse::{fuse, fuse_extreme};
use super::order::{Choice, LARGE, Planner};
use super::{Action, Condition, Containment, Goal, Lookup, Missing, Plan, Source, Step};
use crate::datalog::database::Database;
use crate::datalog::forecast::Forecasts;
use crate::datalog::graph::Graph;
use crate::datalog::rule::{
    Aggregation, Atom, Comparator, Comparison, Conjunction, Expr, Literal, Mode, Place, Term, Var, VarSet, atoms,
    body_vars, saturate, vars_of,
};
use crate::datalog::storage::Version;

/// A rule that answers no demand itself asks a lower node for its keys only if they take less than this share of that
/// node's work. Otherwise the node is completed, which gives the planner its true size.
const SELECTIVE: f64 = 1.0 / 64.0;

/// Repeats are dropped before a step if each row has at least this much cost ahead of it.
const WORTH_SORTING: f64 = 40.0;

type Planned<T> = Result<T, Missing>;

pub(crate) fn plan(goal: &Goal, graph: &Graph, database: &mut Database, forecasts: &mut Forecasts) -> Planned<Plan> {
    Planner { graph, database, forecasts, setting: goal.setting }.plan(
        &goal.body,
        &goal.inputs,
        &goal.outputs,
        goal.group,
        goal.rows,
    )
}

fn is_recursive(body: &[Literal<Source>]) -> bool {
    atoms(body).iter().any(|(atom, _)| matches!(atom.source, Source::Local(..)))
}

fn tagged(vars: impl IntoIterator<Item = Var>) -> Vec<Var> {
    [Var::TAG].into_iter().chain(vars).collect()
}

/// Where the building of one plan stands.
struct Draft<'a> {
    steps: Plan,
    /// The literals that have no step yet, in order.
    ahead: Vec<(&'a Literal<Source>, Choice)>,
    /// The variables that rows have at this point.
    live: VarSet,
    outputs: &'a [Var],
    group: Option<Var>,
    /// Rows come in ascending order of `group`.
    grouped: bool,
    /// A variable was dropped since the last sort, so rows may repeat.
    repeats: bool,
}

impl Draft<'_> {
    fn needed(&self) -> VarSet {
        let mut needed: VarSet = self.outputs.iter().copied().collect();
        self.ahead.iter().for_each(|(literal, _)| literal.visit_vars(&mut |var| needed.insert(var)));
        needed
    }

    /// Adds a step that binds `binds`. Variables in `held` are kept though no literal ahead needs them.
    fn push(&mut self, action: Action, binds: &[Var], held: &[Var], rest: Option<Goal>) {
        let needed = self.needed();
        let keep: Vec<Var> = self.live.iter().filter(|&var| needed.contains(var) || held.contains(&var)).collect();
        self.repeats |= keep.len() < self.live.iter().count();
        self.live = keep.iter().chain(binds).copied().collect();
        self.steps.push(Step { action, keep, rest });
    }

    fn lacks_groups(&self) -> bool {
        !self.grouped && self.group.is_some_and(|var| self.live.contains(var))
    }

    fn sort(&mut self) {
        let needed = self.needed();
        let mut keep: Vec<Var> = self.live.iter().filter(|&var| needed.contains(var)).collect();
        keep.sort_by_key(|&var| (Some(var) != self.group, self.outputs.iter().position(|&output| output == var)));
        self.live = keep.iter().copied().collect();
        self.steps.push(Step { action: Action::Sort { nearly: self.grouped }, keep, rest: None });
        self.grouped |= self.lacks_groups();
        self.repeats = false;
    }

    fn literals_ahead(&self) -> Conjunction<Source> {
        self.ahead.iter().map(|&(literal, _)| literal.clone()).collect()
    }
}

impl Planner<'_> {
    fn plan(
        &mut self,
        body: &[Literal<Source>],
        inputs: &[Var],
        outputs: &[Var],
        group: Option<Var>,
        rows: f64,
    ) -> Planned<Plan> {
        let live: VarSet = inputs.iter().copied().collect();
        // No row gets past such an atom, so nothing else has to be planned, or computed for the plan's sake.
        for literal in body {
            if let Literal::Atom(atom) = literal
                && self.is_void(atom)
            {
                let action = Action::Exists { lookup: self.lookup(atom, &live, &[], rows)?, wanted: true };
                return Ok(vec![Step { action, keep: Vec::new(), rest: None }]);
            }
        }
        let order = self.order(body, &live, outputs, group, rows);
        self.worth_measuring(body, &live, &order).map_or(Ok(()), Err)?;
        let ahead = order.choices.into_iter().map(|choice| (&body[choice.literal], choice)).collect();
        let mut draft = Draft { steps: Vec::new(), ahead, live, outputs, group, grouped: false, repeats: false };
        while let Some((_, next)) = draft.ahead.first() {
            let costly = order.cost - next.cost >= WORTH_SORTING * next.rows && next.rows >= 16.0;
            if (draft.lacks_groups() && next.estimate.fanout > 1.0) || (draft.repeats && costly) || next.sorts {
                draft.sort();
            }
            let (literal, choice) = draft.ahead.remove(0);
            self.step(literal, &choice, &mut draft)?;
        }
        if draft.lacks_groups() {
            draft.sort();
        }
        Ok(fuse(draft.steps))
    }

    fn nested_plan(&mut self, body: &[Literal<Source>], inputs: &[Var], outputs: &[Var], rows: f64) -> Planned<Plan> {
        self.plan(body, &tagged(inputs.iter().copied()), &tagged(outputs.iter().copied()), None, rows)
    }

    fn step<'a>(&mut self, literal: &'a Literal<Source>, choice: &Choice, draft: &mut Draft<'a>) -> Planned<()> {
        let rows = choice.rows;
        let (action, binds) = match literal {
            Literal::Atom(atom) => return self.join(atom, rows, draft),
            Literal::Compare(comparison) => match comparison.mode(&draft.live).expect("the order makes it ready") {
                Mode::Test => (Action::Test(comparison.clone()), None),
                Mode::Assign(var, expr) => (Action::Assign(var, expr.clone(), comparison.place), Some(var)),
                Mode::Members(var, expr) => (Action::Members(var, expr.clone(), comparison.place), Some(var)),
            },
            Literal::Absent { outer, body, .. } => (self.absent(outer, body, rows)?, None),
            Literal::Forall { outer, left, right, place } => match Generator::new(literal, &draft.live) {
                Some(generator) => return self.containment(generator, choice, draft),
                None => (self.absent(outer, &as_test(outer, left, right, *place), rows)?, None),
            },
            Literal::Aggregate { outer, head, body } => {
                let terms: Vec<Var> = vars_of(&head.terms).collect();
                let plans = body.iter().map(|body| self.nested_plan(body, outer, &terms, rows));
                let mut plans = plans.collect::<Planned<Vec<_>>>()?;
                plans.iter_mut().for_each(|plan| fuse_extreme(plan, head));
                let rest = self.rest(literal, rows, draft);
                let is_shown = |var| terms.contains(&var) || outer.contains(&var);
                let is_plain =
                    |literal: &Literal<_>| !literal.is_fallible() && !matches!(literal, Literal::Forall { .. });
                let distinct =
                    matches!(&body[..], [only] if body_vars(only).iter().all(is_shown) && only.iter().all(is_plain));
                let action = |result| {
                    let head = Aggregation { result, ..head.clone() };
                    Action::Aggregate { inputs: outer.clone(), head, plans, distinct }
                };
                if !draft.live.contains(head.result) {
                    draft.push(action(head.result), &[head.result], &[], rest);
                    return Ok(());
                }
                let spare = Var(self.setting.spare_vars);
                draft.push(action(spare), &[spare], &[head.result], rest);
                (equal(spare, head.result, head.place), None)
            }
        };
        let rest = self.rest(literal, rows, draft);
        draft.push(action, binds.as_slice(), &[], rest);
        Ok(())
    }

    fn rest(&self, literal: &Literal<Source>, rows: f64, draft: &Draft<'_>) -> Option<Goal> {
        literal.is_fallible().then(|| {
            let mut body = draft.literals_ahead();
            let mut bound = draft.live.clone();
            saturate(&body, &mut bound);
            body.retain(|literal| literal.is_ready(&bound));
            let inputs = draft.live.iter().collect();
            Goal { body, inputs, outputs: Vec::new(), group: None, rows: rows.min(1.0), setting: self.setting }
        })
    }

    fn absent(&mut self, outer: &[Var], body: &[Literal<Source>], rows: f64) -> Planned<Action> {
        let mut plan = self.nested_plan(body, outer, &[], rows)?;
        Ok(match &mut plan[..] {
            [Step { action: Action::Exists { lookup, wanted }, .. }] => {
                Action::Exists { lookup: lookup.clone(), wanted: !*wanted }
            }
            _ => Action::Absent { inputs: outer.to_vec(), plan, recursive: is_recursive(body) },
        })
    }

    /// `tail` are the columns to be read, which come right after the key.
    fn lookup(&mut self, atom: &Atom<Source>, bound: &VarSet, tail: &[usize], rows: f64) -> Planned<Lookup> {
        let mut keyed = atom.bound_columns(bound);
        let (fixed, key) = constants(atom);
        let mut demanded = fixed.clone();
        if let (Source::Node(node), None) = (atom.source, self.table(atom)) {
            let forecast = self.forecasts.get(node, self.graph, self.database);
            let usable = keyed.iter().copied().filter(|column| !fixed.contains(column) && forecast.can_use(*column));
            let usable: Vec<usize> = usable.collect();
            // Where a wrong guess would cost most, the keys themselves decide: see `Context::demand`.
            let few = self.setting.on_demand
                || forecast.explosive
                || rows <= 1.0
                || rows * forecast.work_given(&usable) <= SELECTIVE;
            if !few || usable.is_empty() {
                return Err(Missing { node, columns: fixed, key });
            }
            demanded.extend(usable);
            demanded.sort_unstable();
        }
        // Only the first column has a directory, which a constant would waste.
        if keyed.last().is_some_and(|&last| last >= keyed.len()) {
            keyed.sort_by_key(|column| fixed.contains(column));
        }
        let mut order = [&keyed[..], tail].concat();
        order.extend((0..atom.args.len()).filter(|column| !keyed.contains(column) && !tail.contains(column)));
        let terms = |columns: &[usize]| atom.project((), columns).args;
        Ok(Lookup {
            source: atom.source,
            place: atom.place,
            order,
            key: terms(&keyed),
            demand: (demanded.clone(), terms(&demanded)),
        })
    }

    fn join(&mut self, atom: &Atom<Source>, rows: f64, draft: &mut Draft<'_>) -> Planned<()> {
        let needed = draft.needed();
        let repeated = |var: Var| vars_of(&atom.args).filter(|&other| other == var).count() > 1;
        let is_new = |var: Var| !draft.live.contains(var) && (needed.contains(var) || repeated(var));
        let columns = atom.args.iter().enumerate().filter_map(|(column, arg)| Some((column, arg.var()?)));
        let mut new: Vec<(usize, Var)> = columns.filter(|&(_, var)| is_new(var)).collect();
        if draft.steps.is_empty() && draft.live.iter().next().is_none() {
            new.sort_by_key(|&(_, var)| Some(var) != draft.group);
            draft.grouped = new.first().is_some_and(|&(_, var)| Some(var) == draft.group);
        }
        let (tail, mut binds): (Vec<usize>, Vec<Var>) = new.into_iter().unzip();
        let lookup = self.lookup(atom, &draft.live, &tail, rows)?;
        if binds.is_empty() {
            draft.push(Action::Exists { lookup, wanted: true }, &[], &[], None);
            return Ok(());
        }
        // A variable that stands twice is read into a spare, which must then equal it.
        let mut pairs = Vec::new();
        for index in 1..binds.len() {
            if binds[..index].contains(&binds[index]) {
                let spare = Var(self.setting.spare_vars + index);
                pairs.push([spare, std::mem::replace(&mut binds[index], spare)]);
            }
        }
        let also = match binds[..] {
            [var] if self.is_one_run(atom) => self.intersected(var, rows, draft)?,
            _ => Vec::new(),
        };
        draft.push(Action::Join { lookup, binds: binds.clone(), also }, &binds, &[], None);
        while let Some([spare, var]) = pairs.pop() {
            draft.push(equal(spare, var, atom.place), &[], pairs.as_flattened(), None);
        }
        Ok(())
    }

    fn is_one_run(&self, atom: &Atom<Source>) -> bool {
        matches!(atom.source, Source::Node(node) if self.database.is_complete(node))
    }

    /// Whether `atom` should be indexed for an intersection, where it could test each of that many `rows` instead.
    fn is_worth_a_list(&self, atom: &Atom<Source>, live: &VarSet, rows: f64) -> bool {
        let relation = self.table(atom).map(|(table, _)| self.database.get(table));
        relation.is_some_and(|relation| {
            rows * LARGE >= relation.len(Version::All) as f64 || relation.is_indexed_on(&atom.bound_columns(live))
        })
    }

    /// Takes from the draft the next atoms that test only `var` and earlier variables, to intersect with them.
    fn intersected(&mut self, var: Var, rows: f64, draft: &mut Draft<'_>) -> Planned<Vec<Lookup>> {
        let mut also = Vec::new();
        while let Some(at) = draft.ahead.iter().position(|(literal, _)| !matches!(literal, Literal::Compare(_)))
            && let (Literal::Atom(atom), _) = draft.ahead[at]
            && let open = (0..atom.args.len()).filter(|&column| !draft.live.binds(atom.args[column]))
            && let [column] = open.collect::<Vec<_>>()[..]
            && atom.args[column] == Term::Var(var)
            && vars_of(&atom.args).count() > 1
            && self.is_one_run(atom)
            && self.is_worth_a_list(atom, &draft.live, draft.ahead[at].1.rows)
        {
            also.push(self.lookup(atom, &draft.live, &[column], rows)?);
            draft.ahead.remove(at);
        }
        Ok(also)
    }

    /// Every `forall` ahead that can find the same variables joins in, so that the rarest feature of all leads.
    /// One whose posting lists may be vast stays a test, which asks only about the candidates that are left, unless
    /// those are most of them.
    fn containment<'a>(&mut self, first: Generator<'a>, choice: &Choice, draft: &mut Draft<'a>) -> Planned<()> {
        let (rows, weak) = (choice.rows, choice.estimate.generates.is_some_and(|generation| generation.weak));
        let binds = first.binds.clone();
        let mut generators = vec![first];
        draft.ahead.retain(|(literal, _)| {
            let generator = Generator::new(literal, &draft.live)
                .filter(|other| other.binds == binds && (weak || !self.is_explosive(&other.right)));
            generator.map(|generator| generators.push(generator)).is_none()
        });
        let (mut body, mut conditions, mut recursive) = (draft.literals_ahead(), Vec::new(), false);
        for Generator { outer, left, right, inputs, known, place, .. } in generators {
            let mentioned: Vec<VarSet> = right.iter().map(|body| body_vars(body)).collect();
            let feature: Vec<Var> =
                known.iter().filter(|&var| mentioned.iter().any(|vars| vars.contains(var))).collect();
            body.push(Literal::Absent { outer: outer.to_vec(), body: as_test(outer, &left, &right, place), place });
            recursive |= right.iter().any(|body| is_recursive(body));
            let left = self.nested_plan(&left, &inputs, &feature, rows)?;
            let right = right.iter().map(|body| self.nested_plan(body, &feature, &binds, 4.0 * rows));
            conditions.push(Condition { left, right: right.collect::<Planned<_>>()?, inputs, feature });
        }
        let (inputs, outputs) = (draft.live.iter().collect(), draft.outputs.to_vec());
        let otherwise = Goal { body, inputs, outputs, group: draft.group, rows, setting: self.setting };
        let containment = Containment { conditions, binds: binds.clone(), recursive, otherwise };
        draft.push(Action::Contain(Box::new(containment)), &binds, &[], None);
        Ok(())
    }
}

fn equal(left: Var, right: Var, place: Place) -> Action {
    let [left, right] = [left, right].map(|var| Expr::Term(Term::Var(var)));
    Action::Test(Comparison { left, comparator: Comparator::Equal, right, place })
}
