//! `toscalog graph`: a topology, a type hierarchy, the matches of a catalog or a query's answers as a picture.

use std::path::{Path, PathBuf};

use super::args::{Options, formats};
use super::console::{note, print, refuse, report_loading};
use super::{Outcome, files, picture, query};
use crate::catalog::Catalog;
use crate::diagnostic::Diagnostic;
use crate::emit::picture::{Focus, Picture, View};
use crate::report::Format;

/// Draw topologies, a type hierarchy, the matches of a catalog or a query's answers, as DOT or Mermaid
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toscalog graph examples/placement/wordpress.yaml | dot -Tsvg -o wordpress.svg
  toscalog graph examples/catalog --view types
  toscalog graph examples/catalog --view matches -o matches.mmd
  toscalog graph examples/catalog --query 'node(Service, _, Type)?'")]
pub(super) struct Arguments {
    /// TOSCA files, folders of them, and .dl files
    #[arg(value_name = "PATH", required_unless_present = "query")]
    paths: Vec<PathBuf>,
    /// What to draw
    #[arg(long, value_enum, default_value_t)]
    view: View,
    /// Draw a query instead: an arrow from its first variable to its second, labelled by a third if it has one
    #[arg(long, value_name = "BODY?", conflicts_with_all = ["view", "service", "tosca_type", "level", "all"])]
    query: Option<String>,
    /// Only this service, by name or by file: its topology, the types that it uses, or its matches
    #[arg(long, value_name = "S")]
    service: Option<String>,
    /// Only this type: those above and below it, or its matches; the end of its name will do
    #[arg(long = "type", value_name = "N")]
    tosca_type: Option<String>,
    /// The loosest level of the matches: exact, plugin, flexible, whitebox or one of your own [default: any]
    #[arg(long, value_name = "L")]
    level: Option<String>,
    /// Also draw groups and policies, unused built-in types, or every service and node type
    #[arg(long)]
    all: bool,
    /// How the picture is written [default: what the extension of FILE says, else dot]
    #[arg(long, value_parser = formats(&[
        ("dot", "For Graphviz"),
        ("mermaid", "A flowchart for Mermaid"),
        ("json", "The nodes and edges, for programs"),
    ]))]
    format: Option<Format>,
    /// Write the picture to this file [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn is_image(file: &Path) -> bool {
    let images = ["png", "svg", "pdf", "jpg", "jpeg"];
    file.extension().is_some_and(|own| images.iter().any(|image| own.eq_ignore_ascii_case(image)))
}

impl Arguments {
    /// An option that the view would ignore, or a file whose name promises what it would not hold.
    fn slip(&self) -> Option<Diagnostic> {
        let usage = |message: String, help: &str| Some(Diagnostic::error("usage", message).help(help));
        let idle = |option| format!("`{option}` has no effect on the view `{}`", self.view.name());
        match &self.output {
            _ if self.level.is_some() && self.view != View::Matches => usage(idle("--level"), "add `--view matches`"),
            _ if self.tosca_type.is_some() && self.view == View::Topology => {
                usage(idle("--type"), "add `--view types` or `--view matches`")
            }
            Some(file) if self.format.is_none() && is_image(file) => usage(
                format!("`{}` would hold DOT, and not an image", file.display()),
                "Graphviz makes the image: `toscalog graph PATH... | dot -Tsvg -o FILE.svg`",
            ),
            _ => None,
        }
    }

    /// Nothing if all that there is to draw lies in broken files.
    fn draw_view(&self, catalog: &mut Catalog) -> Outcome<Option<Picture>> {
        let service = self.service.as_deref().map(|name| catalog.find_service(name)).transpose()?;
        let find = if self.view == View::Types { Catalog::find_type } else { Catalog::find_node_type };
        let tosca_type = self.tosca_type.as_deref().map(|name| find(catalog, name)).transpose()?;
        self.level.iter().try_for_each(|level| catalog.check_level(level))?;
        let focus = Focus { service, tosca_type, level: self.level.clone(), all: self.all };
        let picture = Picture::of_view(catalog, self.view, &focus)?;
        if picture.is_empty() && catalog.left_out() > 0 && !catalog.has_services()? {
            note("nothing that could be drawn was loaded");
            return Ok(None);
        } else if picture.is_empty() {
            note(match self.view {
                View::Types => "these paths define and use no type; `--all` draws the built-in ones",
                View::Matches if catalog.has_services()? => "nothing matches; `toscalog match` shows what comes near",
                _ => "these paths hold no service template; `--view types` draws their types",
            });
        }
        Ok(Some(picture))
    }
}

fn draw_query(catalog: &mut Catalog, body: &str) -> Outcome<Picture> {
    let query = catalog.engine().prepare(body)?;
    let width = query.variables().count();
    if !(2..=3).contains(&width) {
        let error =
            Diagnostic::error("usage", format!("a picture needs two or three variables, and the query has {width}"));
        let help = "they are an arrow's start, its end and its label; a variable that starts with `_` does not count";
        return Err(error.help(help).into());
    }
    let picture = Picture::of_answers(&query::answer(catalog.engine(), &query)?);
    if picture.is_empty() {
        note("the query has no answers");
    }
    Ok(picture)
}

pub(super) fn run(arguments: &Arguments, options: &Options) -> Outcome {
    arguments.slip().map_or(Ok(()), Err)?;
    let mut catalog = options.catalog(&arguments.paths).load()?;
    let status = report_loading(&catalog);
    let drawn = match &arguments.query {
        Some(body) => Some(draw_query(&mut catalog, body)?),
        None => arguments.draw_view(&mut catalog)?,
    };
    let output = arguments.output.as_deref();
    let Some(drawn) = drawn else { return Ok(refuse(output)) };
    let format = arguments.format.or_else(|| picture::format_of(output?)).unwrap_or(Format::Dot);
    match output {
        None => print(|out| picture::write(&drawn, format, out))?,
        Some(output) => {
            files::write_output(output, (catalog.engine().sources_mut(), &[]), |out| {
                picture::write(&drawn, format, out)
            })?;
        }
    }
    Ok(status)
}
