//! `:help`, `:predicates` and `:rules`.

use std::io::Write;
use std::path::Path;

use indexmap::IndexMap;

use super::builtins::{self, Builtin};
use super::commands::{self, COMMANDS};
use super::highlight::{self, FAINT, NAME, painted};
use super::output::screen;
use crate::cli::Outcome;
use crate::cli::console::{print, print_styled};
use crate::datalog::{Engine, Predicate};
use crate::diagnostic::{Diagnostic, printable, printable_lines};
use crate::report::{shortened, write_columns};
use crate::source::Span;

/// The topic that lists the built-in names.
pub(super) const FUNCTIONS: &str = "functions";
const FACTS_SHOWN: usize = 10;

const EXAMPLES: &str = "\
best_match(S, N, Level), not builtin_type(N)?
synonym(cpus, num_cpus).
uses(S, T) :- node(S, _, Type), derives(Type, T).";

/// Prints lines that may have colours, which are dropped where they are not wanted.
fn show(lines: &[String]) -> Outcome<()> {
    let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    print_styled(&text, anstream::adapter::strip_str(&text))
}

/// Indented prose, filled to the screen if there is one.
fn paragraph(text: &str) -> Vec<String> {
    let lines: Vec<String> = text.lines().map(printable).collect();
    let Some((_, width)) = screen().filter(|&(_, width)| lines.iter().any(|line| line.len() + 2 >= width)) else {
        return lines.iter().map(|line| format!("  {line}")).collect();
    };
    let options = textwrap::Options::new(width - 1).initial_indent("  ").subsequent_indent("  ");
    textwrap::wrap(&lines.join(" "), options).into_iter().map(String::from).collect()
}

pub(super) fn overview() -> Outcome<()> {
    let mut lines = vec!["A query ends with ? and a fact or a rule with a full stop:".to_owned()];
    lines.extend(EXAMPLES.lines().map(|example| format!("  {}", highlight::statements(example))));
    lines.push(String::new());
    lines.extend(COMMANDS.iter().map(|command| {
        let width = 21 - command.name.len();
        format!("  {} {:width$} {}", painted(NAME, command.name), command.argument, command.summary)
    }));
    lines.push("Tab completes names. Ctrl-C stops the work at hand, or drops what is typed.".to_owned());
    show(&lines)
}

pub(super) fn topic(engine: &Engine, topic: &str) -> Outcome<()> {
    let name = topic.split('(').next().unwrap_or(topic).trim_end();
    let mut lines = Vec::new();
    if let Some(predicate) = engine.predicates().find(|predicate| predicate.name() == name) {
        lines.push(painted(NAME, &predicate.to_string()));
        lines.extend(paragraph(predicate.doc()));
    }
    for builtin in
        builtins::all().filter(|builtin| builtin.name().trim_start_matches('.') == name.trim_start_matches('.'))
    {
        lines.push(painted(NAME, builtin.form));
        lines.extend(paragraph(builtin.doc));
    }
    if let Some(command) = commands::find(&format!(":{}", name.trim_start_matches(':'))).filter(|_| lines.is_empty()) {
        lines.push(painted(NAME, [command.name, command.argument].join(" ").trim_end()));
        let (first, rest) = command.summary.split_at(1);
        lines.extend(paragraph(format!("{}{rest}. {}", first.to_uppercase(), command.detail).trim_end()));
        lines.extend(
            (!command.example.is_empty()).then(|| format!("  Example: {}", highlight::entries(command.example))),
        );
    }
    match name {
        _ if !lines.is_empty() => show(&lines),
        FUNCTIONS => print(|out| {
            builtins::GROUPS.iter().try_for_each(|(title, group)| {
                writeln!(out, "{title}")?;
                write_columns("  ", group.iter().map(|builtin| [builtin.form.to_owned(), builtin.doc.to_owned()]), out)
            })
        }),
        _ => Err(unknown(engine, name, builtins::all().map(Builtin::name).chain(commands::names())).into()),
    }
}

fn unknown(engine: &Engine, name: &str, others: impl Iterator<Item = &'static str>) -> Diagnostic {
    let others: Vec<&str> = others.collect();
    Diagnostic::error("unknown-predicate", format!("unknown predicate `{}`", printable(name)))
        .help("`:predicates` lists them, and `:help functions` the functions")
        .suggest(name, engine.predicates().map(Predicate::name).chain(others))
}

/// What a predicate is about, which is the name of the library's file that declares it.
pub(super) fn subject<'a>(engine: &'a Engine, predicate: &Predicate) -> &'a str {
    let file = Path::new(engine.sources().get(predicate.span.file()).name());
    file.file_stem().and_then(|stem| stem.to_str()).filter(|_| predicate.is_library()).unwrap_or("yours")
}

pub(super) fn predicates(engine: &Engine, filter: &str) -> Outcome<()> {
    let mut all: Vec<&Predicate> = engine.predicates().collect();
    // The user's own come last, where they stay on the screen.
    all.sort_by_key(|predicate| (!predicate.is_library(), predicate.name()));
    let wanted = filter.to_lowercase();
    let has = |text: &str| text.to_lowercase().contains(&wanted);
    let (mut listed, mut others): (Vec<&Predicate>, Vec<&Predicate>) =
        all.into_iter().partition(|predicate| has(predicate.name()) || subject(engine, predicate) == wanted);
    others.retain(|predicate| has(predicate.doc()));
    if listed.is_empty() {
        listed = std::mem::take(&mut others);
    }
    if listed.is_empty() {
        let message = format!("no predicate has `{}` in its name or its doc comment", printable(filter));
        return Err(Diagnostic::error("unknown-predicate", message)
            .suggest(filter, engine.predicates().map(Predicate::name))
            .into());
    }
    let names = |group: &[&Predicate]| paragraph(&group.iter().map(|found| found.name()).collect::<Vec<_>>().join(" "));
    let mut lines = Vec::new();
    match screen() {
        None => lines.extend(listed.iter().map(ToString::to_string)),
        Some((_, width)) if !filter.is_empty() => {
            for predicate in listed {
                lines.push(painted(NAME, predicate.name()) + &predicate.to_string()[predicate.name().len()..]);
                let doc = printable(&predicate.doc().replace('\n', " "));
                let first = doc.split_inclusive(". ").next();
                lines.extend(first.map(|first| format!("  {}", shortened(first.trim_end(), width - 3, 0))));
            }
            if !others.is_empty() {
                lines.push(painted(FAINT, "Also mentioned by"));
                lines.extend(names(&others));
            }
        }
        Some(_) => {
            listed.sort_by_key(|predicate| {
                (!predicate.is_library(), predicate.is_library().then(|| predicate.span.file()))
            });
            let mut groups = IndexMap::<_, Vec<_>>::new();
            listed.into_iter().for_each(|found| groups.entry(subject(engine, found)).or_default().push(found));
            lines.extend(groups.iter().flat_map(|(subject, group)| beside(subject, group)));
            lines.push(painted(FAINT, "`:predicates TEXT` shows the columns, and `:help NAME` the meaning."));
        }
    }
    show(&lines)
}

/// The names of `group`, to the right of their subject.
fn beside(subject: &str, group: &[&Predicate]) -> Vec<String> {
    const MARGIN: usize = 20;
    let names = group.iter().map(|predicate| predicate.name()).collect::<Vec<_>>().join("  ");
    let width = screen().map_or(0, |(_, width)| width).saturating_sub(MARGIN + 1);
    let lines = textwrap::wrap(&names, textwrap::Options::new(width).break_words(false));
    let title =
        |index: usize| format!("{:1$} ", if index == 0 { printable(subject) } else { String::new() }, MARGIN - 1);
    lines.iter().enumerate().map(|(index, line)| painted(NAME, &title(index)) + line).collect()
}

/// The rule at `span` as it was written, with the comment lines right above it.
fn as_written(engine: &Engine, span: Span) -> String {
    let text = engine.sources().get(span.file()).text();
    let (above, indent) = text[..span.range().start].rsplit_once('\n').unwrap_or(("", "-"));
    let comments =
        above.rsplit('\n').take_while(|line| indent.trim().is_empty() && line.trim_start().starts_with("//"));
    let mut lines: Vec<&str> = comments.map(str::trim).collect();
    lines.reverse();
    lines.extend(text[span.range()].lines());
    printable_lines(&lines.join("\n"))
}

pub(super) fn rules(engine: &mut Engine, name: &str) -> Outcome<()> {
    let Some(definition) = engine.definition(name, FACTS_SHOWN)? else {
        return Err(unknown(engine, name, std::iter::empty()).into());
    };
    let place = |span: Span| {
        let at = engine.sources().locate(span);
        format!("// {}:{}", printable(at.file), at.line)
    };
    let facts = definition.facts.iter().map(|(fact, origin)| format!("{fact}  {}", place(*origin)));
    let more = definition.fact_count - definition.facts.len();
    let facts: Vec<_> = facts.chain((more > 0).then(|| format!("// and {more} more"))).collect();
    let rules = definition.rules.iter().map(|&rule| format!("{}\n{}", place(rule), as_written(engine, rule)));
    let parts: Vec<_> = rules.chain((!facts.is_empty()).then(|| facts.join("\n"))).collect();
    let text = if parts.is_empty() { format!("// `{name}` has no rule and no fact") } else { parts.join("\n\n") };
    show(&[highlight::statements(&text)])
}
