//! Command lines that parse, but cannot be what was meant. Any word is a possible path, so the parser lets them by.

use std::path::Path;

use clap::builder::PossibleValue;
use clap::{CommandFactory, ValueEnum};

use super::Outcome;
use super::args::{Arguments, Command, has_effect};
use super::console::{Status, note, print_styled};
use crate::catalog::is_rule_file;
use crate::diagnostic::{Diagnostic, drives_terminal};
use crate::report::Format;

/// What other tools, or the REPL, call a command.
const OTHER_WORDS: [(&str, &str); 3] = [("why", "explain"), ("validate", "check"), ("lint", "check")];

fn usage(message: String, help: &str) -> Diagnostic {
    Diagnostic::error("usage", message).help(help)
}

/// A command writes the formats that its own `--format` shows. One that has no such option writes answers.
fn foreign_format(parser: &clap::Command, name: &str, format: Format) -> Option<Diagnostic> {
    let mut options = parser.find_subcommand(name)?.get_arguments().chain(parser.get_arguments());
    let mut shown = options.find(|option| option.get_id() == "format")?.get_possible_values();
    shown.retain(|value| !value.is_hide_set());
    let shown: Vec<_> = shown.iter().map(PossibleValue::get_name).collect();
    if shown.iter().any(|own| Format::from_str(own, false) == Ok(format)) {
        return None;
    }
    let message = match format {
        Format::Sarif => "only `check` writes SARIF".to_owned(),
        _ => format!("`{name}` does not write the format `{}`", format.to_possible_value()?.get_name()),
    };
    let (last, others) = shown.split_last()?;
    Some(usage(message, &format!("give `--format` one of `{}` or `{last}`", others.join("`, `"))))
}

/// `name` is that of the command.
pub(super) fn slip(Arguments { command, paths, options }: &Arguments, name: &str) -> Option<Diagnostic> {
    let parser = std::cell::LazyCell::new(Arguments::command);
    let commands = || parser.get_subcommands().map(clap::Command::get_name);
    let missing = || paths.iter().filter(|path| !path.exists()).filter_map(|path| path.to_str());
    if let Some(first) = paths.first()
        && (command.is_some() || missing().any(|word| commands().any(|name| name == word)))
    {
        let help = "the command comes first: `toscalog query 'BODY?' PATH...`";
        return Some(usage(format!("`{}` stands before the command", first.display()), help));
    }
    if let Some(error) = options.format.and_then(|format| foreign_format(&parser, name, format)) {
        return Some(error);
    }
    if options.profile && !has_effect("profile", name) {
        let help = "profile the predicate behind it: `toscalog query --profile 'violation(S, C, W, M)?' PATH...`";
        return Some(usage(format!("`{name}` has no profile"), help));
    }
    match command {
        None => {
            let word = paths.first().filter(|path| !path.exists())?.to_str()?;
            let error =
                usage(format!("`{word}` is neither a command nor a file"), "`toscalog --help` lists the commands");
            if let Some((_, meant)) = OTHER_WORDS.iter().find(|(other, _)| *other == word) {
                return Some(error.help(format!("did you mean `{meant}`?")));
            }
            word.chars().all(char::is_alphabetic).then(|| error.suggest(word, commands()))
        }
        Some(Command::Query { body, .. }) if !body.contains('(') && Path::new(body).exists() => {
            let help = "the query comes before the paths: `toscalog query 'BODY?' PATH...`";
            Some(usage(format!("`{body}` is a path, not a query"), help))
        }
        Some(Command::Explain(arguments)) if !arguments.fact.contains('(') && Path::new(&arguments.fact).exists() => {
            let help = "the fact comes before the paths: `toscalog explain 'FACT' PATH...`";
            Some(usage(format!("`{}` is a path, not a fact", arguments.fact), help))
        }
        Some(Command::Query { .. }) if options.output_dir.is_some() => {
            Some(usage("`query` writes no files, so `-D` has no effect".into(), "redirect the output, or use `run`"))
        }
        Some(Command::Run { file, paths }) if !is_rule_file(file) && (file.is_dir() || is_template(file)) => {
            let batch = paths.iter().find(|path| is_rule_file(path)).map_or(Path::new("FILE.dl"), |path| path);
            let help = format!("the batch file comes first: `toscalog run {} {}`", batch.display(), file.display());
            Some(usage(format!("`{}` is not a batch file", file.display()), &help))
        }
        Some(_) => None,
    }
}

/// A batch file may have any other name, such as that of a pipe.
fn is_template(path: &Path) -> bool {
    path.extension()
        .is_some_and(|found| ["yaml", "yml", "json", "tosca"].iter().any(|known| found.eq_ignore_ascii_case(known)))
}

/// Shows what the parser of arguments has to say in place of a job: help, the version or a fault.
pub(super) fn tell(message: &clap::Error) -> Outcome {
    if !message.use_stderr() {
        return print_styled(message.render().ansi(), message).map(|()| Status::Done);
    }
    // A wildcard can make an argument of any file's name, and the parser repeats it as it is.
    match std::env::args_os().any(|argument| argument.to_string_lossy().contains(drives_terminal)) {
        true => note(message.to_string().trim_end()),
        false => _ = message.print(),
    }
    Ok(Status::Failed)
}
