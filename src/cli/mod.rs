//! The command line. Only this layer prints or exits.

mod adapt;
mod args;
mod check;
mod completions;
mod conform;
mod console;
mod digest;
mod explain;
mod export;
mod files;
mod folder;
mod graph;
mod inputs;
mod matching;
mod picture;
mod place;
mod plan;
mod profile;
mod progress;
mod query;
mod repl;
mod resolve;
mod rules;
mod run;
mod scraps;
mod screen;
mod since;
mod stages;
mod subject;
mod usage;

use std::process::ExitCode;

use clap::FromArgMatches;

use self::args::{Arguments, Command, RulesCommand};
use self::console::{Failure, Status};

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    #[cfg(unix)]
    scraps::watch_signals();
    let matches = match args::parser().try_get_matches() {
        Ok(matches) => matches,
        Err(message) => return ExitCode::from(usage::tell(&message).unwrap_or_else(Failure::report) as u8),
    };
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    if let Some(slip) = usage::slip(&arguments, matches.subcommand_name().unwrap_or("repl")) {
        return ExitCode::from(Failure::from(slip).report() as u8);
    }
    // Otherwise this thread would sleep through each parallel step, and waking it takes longer than a small one.
    _ = rayon::ThreadPoolBuilder::new().use_current_thread().build_global();
    let Arguments { command, paths, options } = arguments;
    let outcome = match command.unwrap_or(Command::Repl { paths }) {
        Command::Repl { paths } => repl::run(&paths, &options),
        Command::Query { body, paths } => query::run(&body, &paths, &options),
        Command::Run { file, paths } => run::run(&file, &paths, &options),
        Command::Check { paths, strict, format, since } => {
            check::run(&paths, strict, &since, format.unwrap_or_default(), &options)
        }
        Command::Match(arguments) => matching::run(&arguments, &options),
        Command::Explain(arguments) => explain::run(&arguments, &options),
        Command::Adapt(arguments) => adapt::run(&arguments, &options),
        Command::Resolve(arguments) => resolve::run(&arguments, &options),
        Command::Place(arguments) => place::run(&arguments, &options),
        Command::Plan(arguments) => plan::run(&arguments, &options),
        Command::Conform(arguments) => conform::run(&arguments, &options),
        Command::Export(arguments) => export::run(&arguments, &options),
        Command::Graph(arguments) => graph::run(&arguments, &options),
        Command::Completions(arguments) => completions::run(&arguments),
        Command::Rules(RulesCommand::Export { dir, force }) => rules::export(&dir, force),
    };
    ExitCode::from(outcome.unwrap_or_else(Failure::report) as u8)
}

type Outcome<T = Status> = Result<T, Failure>;
