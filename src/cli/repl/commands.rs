//! The commands of the REPL: what each is called, what it takes, and what `:help` says of it.

/// What Tab offers after a command.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Takes {
    Path,
    /// A fact, a rule or a query, which may run over several lines.
    Statement,
    Predicate,
    /// Anything that `:help` knows.
    Topic,
    /// The name of a file of rules.
    Subject,
    Words(&'static [&'static str]),
}

pub(super) struct Command {
    pub name: &'static str,
    pub argument: &'static str,
    pub takes: Takes,
    pub summary: &'static str,
    pub detail: &'static str,
    pub example: &'static str,
}

const NOTHING: Takes = Takes::Words(&[]);
pub(super) const FORMATS: &[&str] = &["table", "csv", "tsv", "json"];

pub(super) const COMMANDS: &[Command] = &[
    Command {
        name: ":help",
        argument: "[NAME]",
        takes: Takes::Topic,
        summary: "describe a predicate, a function or a command",
        detail: "`:help functions` lists the functions, the aggregates and the directives.",
        example: ":help matches",
    },
    Command {
        name: ":predicates",
        argument: "[TEXT]",
        takes: Takes::Subject,
        summary: "list the predicates, or those about TEXT",
        detail: "TEXT is part of a name, or a subject. If it is neither, the doc comments are searched.",
        example: ":predicates match",
    },
    Command {
        name: ":rules",
        argument: "NAME",
        takes: Takes::Predicate,
        summary: "show the rules of a predicate, and where they stand",
        detail: "It also shows the first stated facts, and knows the private predicates that shipped rules use.",
        example: ":rules best_match",
    },
    Command {
        name: ":why",
        argument: "FACT",
        takes: Takes::Statement,
        summary: "show why a fact holds, or why it does not",
        detail: "For a query, its first answer is explained.",
        example: ":why matches(redis, \"shop.nodes.Cache\", plugin)",
    },
    Command {
        name: ":load",
        argument: "PATH",
        takes: Takes::Path,
        summary: "add a TOSCA file, a folder or a .dl file",
        detail: "For a path that is loaded already, it reloads. Spaces need no quotes.",
        example: ":load examples/catalog",
    },
    Command {
        name: ":reload",
        argument: "",
        takes: NOTHING,
        summary: "read all files again; what you typed stays",
        detail: "If that fails, nothing changes.",
        example: "",
    },
    Command {
        name: ":findings",
        argument: "",
        takes: NOTHING,
        summary: "show what was wrong with the loaded files",
        detail: "These are the errors and warnings of loading. `toscalog check` validates in full.",
        example: "",
    },
    Command {
        name: ":retract",
        argument: "STATEMENT",
        takes: Takes::Statement,
        summary: "take back a fact (_ stands for any value) or a rule",
        detail: "A rule is found whatever its layout and the names of its variables.",
        example: ":retract synonym(cpus, _).",
    },
    Command {
        name: ":save",
        argument: "FILE.dl",
        takes: Takes::Path,
        summary: "write what you typed as a rule file",
        detail: "It has the facts, rules and declarations that still hold, and includes the rule files that are \
                 loaded. `:save --force FILE.dl` replaces a file that exists, unless it is loaded.",
        example: ":save session.dl",
    },
    Command {
        name: ":format",
        argument: "[FORMAT]",
        takes: Takes::Words(FORMATS),
        summary: "write answers as table, csv, tsv or json",
        detail: "Alone, it names the format in use.",
        example: ":format csv",
    },
    Command {
        name: ":output",
        argument: "[FILE]",
        takes: Takes::Path,
        summary: "send answers to a file, or to the screen again",
        detail: "Unless you have set a format, a name that ends in .csv, .tsv or .json sets it. \
                 `:output --force FILE` replaces a file that exists, unless it is loaded.",
        example: ":output matches.csv",
    },
    Command {
        name: ":all",
        argument: "",
        takes: NOTHING,
        summary: "show the last answers again, uncut",
        detail: "They go where `:output` says, in the format now in use.",
        example: "",
    },
    Command {
        name: ":limit",
        argument: "[N|screen|off]",
        takes: Takes::Words(&["screen", "off"]),
        summary: "set how many rows a table shows at a terminal",
        detail: "With `off`, wide tables are not cut either. A file or a pipe always gets everything.",
        example: ":limit 100",
    },
    Command {
        name: ":time",
        argument: "[on|off|QUERY]",
        takes: Takes::Statement,
        summary: "show how long each query takes, or this one",
        detail: "Alone, it switches between on and off. Results are kept, so a second run is quicker.",
        example: ":time matches(S, N, Level)?",
    },
    Command {
        name: ":profile",
        argument: "QUERY",
        takes: Takes::Statement,
        summary: "show the time and the rows of each rule",
        detail: "It drops the kept results, and runs the query afresh.",
        example: ":profile matches(S, N, Level)?",
    },
    Command {
        name: ":plan",
        argument: "QUERY",
        takes: Takes::Statement,
        summary: "show the order of the joins, and their indexes",
        detail: "Plans depend on the sizes of relations, so this runs the query.",
        example: ":plan matches(S, N, Level)?",
    },
    Command { name: ":quit", argument: "", takes: NOTHING, summary: "leave, as Ctrl-D does", detail: "", example: "" },
];

pub(super) fn find(name: &str) -> Option<&'static Command> {
    let name = match name {
        ":h" | ":?" => ":help",
        ":q" | ":exit" => ":quit",
        name => name,
    };
    COMMANDS.iter().find(|command| command.name == name)
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    COMMANDS.iter().map(|command| command.name)
}

/// The first word of a command, and the rest, to its last space.
pub(super) fn split(entry: &str) -> Option<(&str, &str)> {
    let entry = entry.trim_start();
    entry.starts_with(':').then(|| entry.split_at(entry.find(char::is_whitespace).unwrap_or(entry.len())))
}

/// The command that `line` starts with. A line of a rule may start with `:-` or `:` too.
pub(super) fn starting(line: &str) -> Option<&'static Command> {
    split(line).and_then(|(name, _)| COMMANDS.iter().find(|command| command.name == name))
}
