//! `--profile`, `:profile` and `:plan`.

use super::Outcome;
use super::console::{note, print};
use crate::datalog::Engine;
use crate::report::profile::{write_costs, write_plans};

/// Does `work`, and if `wanted` says on standard error what each rule cost, even where a limit stopped it.
pub(super) fn profiled<T>(engine: &mut Engine, wanted: bool, work: impl FnOnce(&mut Engine) -> T) -> T {
    if !wanted {
        return work(engine);
    }
    engine.start_profile();
    let (outcome, mut table) = (work(engine), Vec::new());
    _ = write_costs(&engine.take_profile(), engine.sources(), &mut table);
    note(String::from_utf8_lossy(&table).trim_end());
    outcome
}

/// Runs a query afresh, and prints its costs or its plans in place of its answers.
pub(super) fn inspect(engine: &mut Engine, query: &str, plans: bool) -> Outcome<()> {
    let query = engine.prepare(query)?;
    engine.start_profile();
    let (answers, profiles) = (engine.run(&query), engine.take_profile());
    let sources = engine.sources();
    print(|out| if plans { write_plans(&profiles, sources, out) } else { write_costs(&profiles, sources, out) })?;
    Ok(answers.map(drop)?)
}
