//! Holds the engine to a naive evaluator on random programs.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` run more cases, or others. A failure prints a script that shows it, cut
//! down to the steps that matter.

mod ast;
mod generate;
mod naive;
mod replay;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::prelude::{ProptestConfig, TestCaseError, proptest};
use proptest::test_runner::RngSeed;
use toscalog::{Budget, Engine, Value};

use self::ast::{Query, Rule, body_text};
use self::generate::Generator;
use self::naive::Model;
use crate::support::{Dice, engine, limit_tuples, summary};

/// A statement and the text that the engine gets for it.
type Written<T> = (T, String);

#[derive(Clone)]
enum Step {
    Load(Vec<Written<Rule>>),
    Retract(String),
    Ask(Written<Query>),
    Explain(Written<Query>),
    /// A query that the budget is likely to stop half way, which later ones must not notice.
    Starve(String, Budget),
}

struct Script {
    declarations: String,
    steps: Vec<Step>,
}

impl Script {
    fn new(generator: &mut Generator) -> Self {
        Self { declarations: generator.declarations().join("\n"), steps: Vec::new() }
    }

    /// Adds queries on random predicates: open ones, ones with the constants of a true row or with any, and bodies.
    fn ask(&mut self, generator: &mut Generator, model: &Model, count: usize) {
        for _ in 0..count {
            let predicate = generator.dice.below(generator.predicates());
            let rows: Vec<_> = model.rows(predicate).collect();
            let row = (!rows.is_empty() && generator.dice.percent(75)).then(|| generator.dice.pick(&rows));
            let query = match generator.dice.below(12) {
                0..3 => generator.query(),
                3 => generator.lookup(predicate, 0, None),
                _ => generator.lookup(predicate, 60, row),
            };
            self.push_query(generator, query);
        }
    }

    fn ask_everything(&mut self, generator: &mut Generator) {
        for predicate in generator.dice.shuffled((0..generator.predicates()).collect()) {
            let query = generator.lookup(predicate, 0, None);
            self.push_query(generator, query);
        }
    }

    fn push_query(&mut self, generator: &mut Generator, query: Query) {
        let text = body_text(&query.body, &mut generator.dice) + "?";
        if generator.dice.percent(15) {
            let (tuples, memory) = (generator.dice.below(30) as u64, 600 + generator.dice.below(3_000));
            self.steps.push(Step::Starve(text.clone(), Budget { tuples, memory, ..Budget::default() }));
        }
        self.steps.push(Step::Ask((query, text)));
    }

    /// Runs the steps on one engine, and each query on a model made afresh from the rules then in force.
    fn run(&self) -> Result<(), String> {
        let (mut engine, mut rules, mut model) = (Engine::default(), Vec::<Written<Rule>>::new(), None);
        engine.load_text(&self.declarations).map_err(|error| error.to_string())?;
        for step in &self.steps {
            limit_tuples(&mut engine, 5_000_000);
            match step {
                Step::Load(added) => {
                    let texts: Vec<&str> = added.iter().map(|(_, text)| text.as_str()).collect();
                    engine.load_text(&texts.join("\n")).map_err(|error| error.to_string())?;
                    rules.extend_from_slice(added);
                    model = None;
                }
                Step::Retract(text) => {
                    let stated = rules.extract_if(.., |(_, other)| other == text).count().min(1);
                    let removed = engine.retract(text).map_err(|error| error.to_string())?;
                    if removed != stated {
                        return Err(format!("retracting `{text}` removed {removed}"));
                    }
                    model = None;
                }
                Step::Starve(text, budget) => {
                    engine.set_budget(*budget);
                    let stopped = engine.query(text).err().unwrap_or_default();
                    if stopped.iter().any(|error| error.code() != "budget") {
                        return Err(stopped.to_string());
                    }
                }
                Step::Ask((query, text)) => {
                    let model = model.get_or_insert_with(|| model_of(&rules));
                    if let Some(expected) = model.as_ref().and_then(|model| model.answer(query)) {
                        compare(&mut engine, query, text, &expected)?;
                    }
                }
                Step::Explain((query, text)) => {
                    if let Some(model) = model.get_or_insert_with(|| model_of(&rules)) {
                        replay::check(&mut engine, &rules, model, query, text)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn fault(&self) -> Option<String> {
        catch_unwind(AssertUnwindSafe(|| self.run())).unwrap_or_else(|_| Err("it panics".to_owned())).err()
    }

    /// The scripts that lack one step, or one statement of a load.
    fn smaller(&self) -> impl Iterator<Item = Script> {
        (0..self.steps.len()).flat_map(move |at| {
            let statements = if let Step::Load(rules) = &self.steps[at] { rules.len() } else { 0 };
            [None].into_iter().chain((0..statements).map(Some)).map(move |statement| {
                let mut steps = self.steps.clone();
                match (&mut steps[at], statement) {
                    (Step::Load(rules), Some(index)) => drop(rules.remove(index)),
                    _ => drop(steps.remove(at)),
                }
                Script { declarations: self.declarations.clone(), steps }
            })
        })
    }

    fn check(mut self) -> Result<(), TestCaseError> {
        let Some(mut fault) = self.fault() else { return Ok(()) };
        while let Some(smaller) = { self.smaller().find_map(|script| Some((script.fault()?, script))) } {
            (fault, self) = smaller;
        }
        let steps = self.steps.iter().map(|step| match step {
            Step::Load(rules) => rules.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(" "),
            Step::Retract(text) => format!(":retract {text}"),
            Step::Ask((_, text)) => text.clone(),
            Step::Explain((_, text)) => format!(":why {text}"),
            Step::Starve(text, budget) => format!("{text} // {budget:?}"),
        });
        Err(TestCaseError::fail(format!("{fault}\n{}\n{}\n", self.declarations, steps.collect::<Vec<_>>().join("\n"))))
    }
}

fn model_of(rules: &[Written<Rule>]) -> Option<Model> {
    Model::of(&rules.iter().map(|(rule, _)| rule.clone()).collect::<Vec<_>>())
}

fn compare(engine: &mut Engine, query: &Query, text: &str, expected: &naive::Rows) -> Result<(), String> {
    let answers = engine.query(text).map_err(|error| error.to_string())?;
    // The engine's columns come in the order of the text, which is shuffled.
    let place = |name: &str| query.shown.iter().position(|var| var.to_string() == name);
    let places: Option<Vec<usize>> = answers.headings().iter().map(|heading| place(&heading.variable)).collect();
    let places = places.filter(|places| places.len() == query.shown.len()).ok_or("the headings are wrong")?;
    let expected: BTreeSet<Vec<Value>> =
        expected.iter().map(|row| places.iter().map(|&place| row[place].value()).collect()).collect();
    let found: Vec<Vec<Value>> = answers.rows().map(|row| row.iter().cloned().collect()).collect();
    if found.iter().eq(&expected) { Ok(()) } else { Err(format!("`{text}` gives {found:?}, not {expected:?}")) }
}

fn written_program(generator: &mut Generator) -> Vec<Written<Rule>> {
    let rules = generator.program().into_iter().map(|rule| (rule.clone(), rule.text(&mut generator.dice))).collect();
    generator.dice.shuffled(rules)
}

fn queries(seed: u64, count: usize) -> Script {
    let mut generator = Generator::new(seed);
    let (mut script, rules) = (Script::new(&mut generator), written_program(&mut generator));
    let model = model_of(&rules).unwrap_or_default();
    script.steps.push(Step::Load(rules));
    script.ask(&mut generator, &model, count);
    script.ask_everything(&mut generator);
    script
}

fn changes(seed: u64) -> Script {
    let mut generator = Generator::new(seed);
    let (mut script, mut rules) = (Script::new(&mut generator), written_program(&mut generator));
    // Rules that differ only in their spelling are retracted together, so each gets an idle condition of its own.
    for (number, (_, text)) in rules.iter_mut().enumerate() {
        *text = text.replacen(":-", &format!(":- {number} >= 0,"), 1);
    }
    let model = model_of(&rules).unwrap_or_default();
    script.steps.push(Step::Load(rules[..rules.len() * 3 / 4].to_vec()));
    for _ in 0..8 {
        script.ask(&mut generator, &model, 4);
        for _ in 0..1 + generator.dice.below(3) {
            let rule = generator.dice.pick(&rules);
            script.steps.push(if generator.dice.percent(50) { Step::Load(vec![rule]) } else { Step::Retract(rule.1) });
        }
    }
    script.ask_everything(&mut generator);
    script
}

/// `script` with two queries in three explained instead of answered.
fn explained(mut script: Script) -> Script {
    for (_, step) in script.steps.iter_mut().enumerate().filter(|(index, _)| index % 3 > 0) {
        if let Step::Ask(query) = step {
            *step = Step::Explain(query.clone());
        }
    }
    script
}

/// `text` with one token dropped, or replaced by another of its own or by a stray one.
fn damaged(text: &str, dice: &mut Dice) -> String {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let tokens = text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b));
    let mut tokens: Vec<&str> = tokens.map(|token| str::from_utf8(token).unwrap()).collect();
    let words: Vec<usize> = (0..tokens.len()).filter(|&at| is_word(&tokens[at].as_bytes()[0])).collect();
    if dice.percent(60) {
        let (to, from) = (dice.pick(&words), dice.pick(&words));
        tokens[to] = if dice.percent(70) { tokens[from] } else { dice.pick(&["_", "0", "1.5", "{}", "A1", "B1"]) };
    } else {
        let at = dice.below(tokens.len());
        tokens[at] = dice.pick(&["", " not ", ";", "é", "\"", "/*", "%", "\n", "-", ".", "?", "{", ")", "\u{a0}"]);
    }
    tokens.concat()
}

fn config(cases: u32) -> ProptestConfig {
    // A smaller seed is no smaller program, so `Script::check` does the shrinking.
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(config(80))]

    #[test]
    fn open_queries_agree_with_the_naive_evaluator(seed: u64) {
        queries(seed, 0).check()?;
    }

    #[test]
    fn bound_and_open_queries_agree_in_any_order(seed: u64) {
        queries(seed, 30).check()?;
    }

    #[test]
    fn a_damaged_rule_gets_answers_or_a_message_with_a_place(seed: u64) {
        let mut generator = Generator::new(seed);
        let (declarations, rules) = (generator.declarations().join("\n"), written_program(&mut generator));
        let mut engine = engine(&declarations);
        limit_tuples(&mut engine, 2_000);
        for (rule, text) in rules {
            let text = if rule.body.is_empty() { text } else { damaged(&text, &mut generator.dice) };
            let columns: Vec<String> = (0..rule.head.len()).map(|column| format!("V{column}")).collect();
            let query = format!("p{}({})", rule.predicate, columns.join(", "));
            if let Err(errors) = engine.load_text(&text).and_then(|_| engine.query(&query)) {
                assert!(errors.iter().all(|error| errors.location(error).is_some()), "{text}\n{}", summary(&errors));
                assert!(!errors.to_string().contains("``"), "{text}\n{errors}");
            }
        }
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn asserting_and_retracting_agree_with_a_fresh_start(seed: u64) {
        changes(seed).check()?;
    }

    #[test]
    fn each_step_of_a_proof_follows_from_its_premises(seed: u64) {
        explained(if seed.is_multiple_of(4) { changes(seed) } else { queries(seed, 30) }).check()?;
    }
}

#[test]
fn most_random_programs_are_checked_and_derive_rows() {
    let (mut checked, mut predicates, mut deriving, mut text) = (0, 0, 0, String::new());
    for seed in 0..100 {
        let rules = written_program(&mut Generator::new(seed));
        let (facts, proper): (Vec<_>, Vec<_>) = rules.iter().cloned().partition(|(rule, _)| rule.body.is_empty());
        let Some((model, stated)) = model_of(&rules).zip(model_of(&facts)) else { continue };
        checked += 1;
        for predicate in proper.iter().map(|(rule, _)| rule.predicate).collect::<BTreeSet<_>>() {
            predicates += 1;
            deriving += usize::from(model.rows(predicate).count() > stated.rows(predicate).count());
        }
        text.extend(proper.into_iter().map(|(_, text)| text));
    }
    assert!(checked >= 85, "{checked} of 100 programs are small enough");
    assert!(deriving * 10 >= predicates * 7, "{deriving} of {predicates} predicates derive a row");
    for form in
        ["not p", "not (", " ; ", "forall", "count", "sum", "min", "max", "set {", " / ", " in ", "is_int", "t2"]
    {
        assert!(text.matches(form).count() >= 10, "`{form}` is rare");
    }
}
