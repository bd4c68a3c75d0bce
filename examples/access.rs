//! Decides who may read what, and says why. It uses the Datalog engine alone, with no TOSCA.
//!
//! Run it with `cargo run --example access`.

use std::error::Error;
use std::io::{Write, stdout};
use std::net::Ipv4Addr;

use toscalog::explain::{Explanation, Premise};
use toscalog::{Budget, Engine};

const RULES: &str = "
    .decl member(who: text, group: text)
    .decl grant(group: text, document: text)

    belongs(Who, Group) :- member(Who, Group).
    belongs(Who, Outer) :- belongs(Who, Inner), member(Inner, Outer).
    may_read(Who, Document) :- belongs(Who, Group), grant(Group, Document).
";

/// Writes the decisions to `out`.
pub fn run(out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    let mut engine = Engine::default();
    engine.set_budget(Budget { tuples: 1_000_000, ..Budget::default() });
    engine.define_function("network", 1, |args| {
        let text: &str = args[0].get()?;
        let address: Ipv4Addr = text.parse().map_err(|_| format!("`{text}` is no address"))?;
        Ok(if address.is_private() { "inside" } else { "outside" }.into())
    });
    engine.load_text(RULES)?;
    engine.insert("member", [("build-bot", "developers"), ("developers", "staff"), ("audit-bot", "auditors")])?;
    engine.insert("grant", [("staff", "handbook"), ("developers", "source"), ("auditors", "ledger")])?;

    // The last name would change the query if it were pasted into it. As a value, it is only a name that nobody has.
    let readable = engine.prepare("may_read($who, Document), network($from) = inside")?;
    for (who, from) in [("build-bot", "10.0.0.7"), ("build-bot", "203.0.113.9"), ("_, _) ; may_read(_", "10.0.0.7")] {
        let answers = engine.run(&readable.bind("who", who).bind("from", from))?;
        writeln!(out, "{who} at {from} may read {:?}", answers.column::<&str>("Document")?)?;
    }

    if let Explanation::Holds(proof) = engine.explain_fact("may_read", ("build-bot", "handbook"), 0)? {
        for step in &proof.steps {
            let Some(premises) = &step.premises else { continue };
            let spell = |premise: &Premise| match premise {
                Premise::Step(earlier) => proof.steps[*earlier].fact.to_string(),
                Premise::Test(text) | Premise::Cases { text, .. } => text.clone(),
            };
            let premises: Vec<String> = premises.iter().map(spell).collect();
            writeln!(out, "{} since {}", step.fact, premises.join(" and "))?;
        }
    }

    engine.remove("member", [("developers", "staff")])?;
    let answers = engine.query_with("may_read($who, Document)", [("who", "build-bot")])?;
    writeln!(out, "once developers are no staff, build-bot may read {:?}", answers.column::<&str>(0)?)?;
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    run(&mut stdout())
}
