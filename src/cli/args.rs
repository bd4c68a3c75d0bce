//! The commands and options.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};

use crate::catalog::{Catalog, CatalogBuilder};
use crate::datalog::Budget;
use crate::report::Format;
use crate::tosca::{ImportOptions, RemoteOptions};

/// Answer questions about TOSCA templates in Datalog; without a command, start the REPL
#[derive(Parser)]
#[command(version, override_usage = "toscalog <COMMAND> [OPTIONS] [ARGUMENTS]\n       toscalog [OPTIONS] [PATH]...")]
#[command(after_help = "Examples:
  toscalog check examples/network
  toscalog match examples/catalog
  toscalog query 'node(Service, Name, Type)?' examples/catalog

`toscalog COMMAND --help` has more. The folder `examples` comes with the source code.

Exit status: 0 done, 1 a negative finding such as an invalid file, 2 the job could not be done.")]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// For the REPL: TOSCA files, CSARs, folders of them, and .dl files
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Type queries, facts and rules at a prompt, or pipe them in
    #[command(after_help = "Example: toscalog repl examples/catalog examples/lenient.dl")]
    Repl {
        /// TOSCA files, folders of them, and .dl files
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Answer one query
    #[command(after_help = "Example: toscalog query 'matches(S, N, flexible)?' examples/catalog")]
    Query {
        /// The conditions and a question mark, in single quotes; `:predicates` in the REPL lists what can be asked
        #[arg(value_name = "BODY?")]
        body: String,
        /// TOSCA files, folders of them, and .dl files, whose own queries and outputs are not run
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Run a batch file: its queries and its .output directives
    #[command(after_help = "Example: toscalog run examples/report.dl examples/catalog -D out")]
    Run {
        /// The batch file
        #[arg(value_name = "FILE.dl")]
        file: PathBuf,
        /// TOSCA files, folders of them, and more .dl files
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Validate TOSCA files, and report the violations of your own rules
    #[command(after_help = "Examples:
  toscalog check examples/network
  toscalog check examples/compliance examples/compliance/memory.dl

Exit status: 0 no errors, 1 an error was found, 2 the job could not be done.")]
    Check {
        /// TOSCA files, folders of them, and .dl files that define `violation`
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
        /// Treat warnings as errors
        #[arg(long)]
        strict: bool,
        #[command(flatten)]
        since: super::since::Since,
        /// How findings are written [default: text]
        #[arg(long, value_parser = formats(&[
            ("text", "Annotated source, for people"),
            ("json", "An array with one object per finding"),
            ("sarif", "A SARIF 2.1.0 log, for code scanning services and editors"),
        ]))]
        format: Option<Format>,
    },
    Match(super::matching::Arguments),
    Explain(super::explain::Arguments),
    Adapt(super::adapt::Arguments),
    Resolve(super::resolve::Arguments),
    Place(super::place::Arguments),
    Plan(super::plan::Arguments),
    Conform(super::conform::Arguments),
    Export(super::export::Arguments),
    Graph(super::graph::Arguments),
    /// Work with the shipped rules, which decide what TOSCA means
    #[command(subcommand, after_help = RULES_EXAMPLE)]
    Rules(RulesCommand),
    Completions(super::completions::Arguments),
}

const RULES_EXAMPLE: &str = "Example: toscalog rules export my-rules";

#[derive(Subcommand)]
pub(super) enum RulesCommand {
    /// Write the shipped rules to a folder, to read them or to edit them for --rules-dir
    #[command(after_help = RULES_EXAMPLE)]
    Export {
        /// The folder, which is made if need be
        dir: PathBuf,
        /// Replace files that differ from the shipped ones
        #[arg(long)]
        force: bool,
    },
}

#[derive(Args)]
pub(super) struct Options {
    /// How answers are written [default: table]
    #[arg(long, global = true, value_parser = formats(&[
        ("table", "Aligned columns, for people"),
        ("csv", "Comma-separated with a header, for spreadsheets"),
        ("tsv", "Bare tab-separated rows, which `.input` reads back"),
        ("json", "An array with one object per answer, keyed by variable name"),
    ]))]
    pub format: Option<Format>,
    /// The folder of the NAME.facts files that `.input NAME` reads [default: the current one]
    #[arg(short = 'F', long, global = true, value_name = "DIR", help_heading = "Rules")]
    facts_dir: Option<PathBuf>,
    /// The folder in which `.output NAME` writes NAME.csv [default: standard output]
    #[arg(short = 'D', long, global = true, value_name = "DIR", help_heading = "Rules")]
    pub output_dir: Option<PathBuf>,
    /// Use the rules in this folder in place of the shipped ones
    #[arg(long, global = true, value_name = "DIR", help_heading = "Rules")]
    rules_dir: Option<PathBuf>,
    /// Read the imports whose address starts with URL from a folder
    #[arg(long, global = true, value_name = "URL=DIR", value_parser = mapping, help_heading = "Imports")]
    import_map: Vec<(String, PathBuf)>,
    /// Look for imports in this folder too
    #[arg(long, global = true, value_name = "DIR", help_heading = "Imports")]
    import_root: Vec<PathBuf>,
    /// Download the imports that no --import-map serves
    #[arg(long, global = true, help_heading = "Imports")]
    allow_remote: bool,
    /// Keep downloads in this folder for a day [default: toscalog in the user's cache folder]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Imports")]
    import_cache: Option<PathBuf>,
    /// Show the time and the rows of each rule on standard error
    #[arg(long, global = true, help_heading = "Rules")]
    pub profile: bool,
    /// Stop a query that derives more rows than this [default: 250000000, and 2000000 or more to compare two protocols]
    #[arg(long, global = true, value_name = "N", help_heading = "Limits")]
    max_tuples: Option<u64>,
    /// Stop a query when stored rows and values take more than this
    #[arg(long, global = true, value_name = "MIB", default_value_t = Budget::default().memory >> 20, help_heading = "Limits")]
    max_memory: usize,
    /// Stop a recursion that computes values after this many rounds
    #[arg(long, global = true, value_name = "N", default_value_t = Budget::default().rounds, help_heading = "Limits")]
    max_rounds: u64,
}

/// Whether a global option does anything in a command.
pub(super) fn has_effect(option: &str, command: &str) -> bool {
    match option {
        "profile" => matches!(command, "repl" | "query" | "run"),
        "output_dir" => matches!(command, "repl" | "run"),
        _ => !matches!(command, "rules" | "completions"),
    }
}

/// The parser, in which a command's help leaves out the global options that do nothing there.
pub(super) fn parser() -> clap::Command {
    let parser = Arguments::command();
    let globals: Vec<_> = parser.get_arguments().filter(|option| option.is_global_set()).cloned().collect();
    parser.mut_subcommands(|command| {
        let idle = globals.iter().filter(|option| !has_effect(option.get_id().as_str(), command.get_name()));
        let hidden: Vec<_> = idle.map(|option| option.clone().hide(true)).collect();
        command.args(hidden)
    })
}

/// The `--format` of a command that has these formats, each with its help. The others are accepted unseen, so that
/// `usage` can say why they do not fit.
pub(super) fn formats(shown: &[(&'static str, &'static str)]) -> impl TypedValueParser<Value = Format> + use<> {
    let others = Format::value_variants().iter().filter_map(Format::to_possible_value).map(|value| value.hide(true));
    let shown = shown.iter().map(|&(name, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(shown.chain(others)).try_map(|name| Format::from_str(&name, false))
}

/// For a command that reports to people or to programs.
#[derive(Args)]
pub(super) struct TextOrJson {
    /// How the report is written [default: text]
    #[arg(long, value_parser = formats(&[("text", "For people"), ("json", "For programs")]))]
    format: Option<Format>,
}

impl TextOrJson {
    pub fn is_json(&self) -> bool {
        self.format == Some(Format::Json)
    }
}

fn mapping(text: &str) -> Result<(String, PathBuf), &'static str> {
    let (url, folder) = text.rsplit_once('=').ok_or("expected URL=DIR")?;
    Ok((url.to_owned(), folder.into()))
}

fn user_cache() -> Option<PathBuf> {
    let folder = |name| std::env::var_os(name).map(PathBuf::from).filter(|folder| folder.is_absolute());
    let base =
        folder("XDG_CACHE_HOME").or_else(|| folder("LOCALAPPDATA")).or_else(|| Some(folder("HOME")?.join(".cache")));
    Some(base?.join("toscalog"))
}

impl Options {
    /// The limits of a query, which may derive this many `tuples` unless the user says otherwise.
    pub fn budget(&self, tuples: u64) -> Budget {
        let memory = self.max_memory.saturating_mul(1 << 20);
        Budget { tuples: self.max_tuples.unwrap_or(tuples), memory, rounds: self.max_rounds }
    }

    /// A builder for `paths` under these options.
    pub fn catalog(&self, paths: &[PathBuf]) -> CatalogBuilder {
        let cache = self.import_cache.clone().or_else(user_cache);
        let remote = self.allow_remote.then(|| RemoteOptions { cache, ..RemoteOptions::default() });
        let builder = super::progress::watched(Catalog::builder())
            .budget(self.budget(Budget::default().tuples))
            .facts_folder(self.facts_dir.clone().unwrap_or_default())
            .imports(ImportOptions { map: self.import_map.clone(), roots: self.import_root.clone(), remote });
        let builder = self.rules_dir.iter().fold(builder, CatalogBuilder::rules_folder);
        paths.iter().fold(builder, CatalogBuilder::path)
    }
}
