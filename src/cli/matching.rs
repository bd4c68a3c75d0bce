//! `toscalog match`: the services for each type, the types for a service, or one pair feature by feature.

use std::io::Write;
use std::path::PathBuf;

use super::args::{Options, TextOrJson};
use super::console::{Status, note, print, print_verdict, report_loading};
use super::{Outcome, conform};
use crate::catalog::survey::{Extent, Listing, Survey, Types, shipped_level};
use crate::catalog::{Catalog, Relation};
use crate::report::matching::{self as text, Room, Subject};
use crate::report::matching_json as json;

/// After about this many lines, the overview goes on only with the services that declare a type.
const OVERVIEW_LINES: usize = 300;

const FEATURELESS: &str = "Types without features, which nearly every service matches";
const NORMATIVE: &str = "Normative types with a match";

/// List the services that can stand in for each node type, and what the nearest others lack
#[derive(clap::Args)]
#[command(after_help = "Examples:
  toscalog match examples/catalog
  toscalog match examples/catalog --type shop.nodes.Database --service blog

Exit status: 0 done, 1 what was asked for has no match or a file is invalid, 2 the job could not be done.")]
pub(super) struct Arguments {
    /// TOSCA files, folders of them, and .dl files with synonyms or levels of your own
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Only this node type; the end of its name will do
    #[arg(long = "type", value_name = "N")]
    node_type: Option<String>,
    /// Only this service, by name or by file; with --type, show which feature serves which
    #[arg(long, value_name = "S")]
    service: Option<String>,
    /// The loosest level that counts as a match: exact, plugin, flexible, whitebox or one of your own [default: any]
    #[arg(long, value_name = "L")]
    level: Option<String>,
    /// Show at most this many near misses in a list, besides the services that declare the type
    #[arg(long, value_name = "COUNT", default_value_t = 3)]
    misses: usize,
    /// Cut nothing short, and list the normative types too
    #[arg(long)]
    all: bool,
    /// Hold each match to the type's management protocol, under this relation [default: full/plugin]
    #[arg(long, value_name = "COVERAGE/MATCH", value_parser = conform::relation)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "full/plugin")]
    conform: Option<Relation>,
    #[command(flatten)]
    report: TextOrJson,
}

pub(super) fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let mut catalog = options.catalog(&arguments.paths).load()?;
    let status = report_loading(&catalog);
    let service = arguments.service.as_deref().map(|name| catalog.find_service(name)).transpose()?;
    let node_type = arguments.node_type.as_deref().map(|name| catalog.find_node_type(name)).transpose()?;
    arguments.level.iter().try_for_each(|level| catalog.check_level(level))?;
    let has_services = catalog.has_services()?;
    if !has_services {
        note(match catalog.left_out() {
            0 => "these paths hold no service template",
            _ => "no service template could be loaded",
        });
    }
    if let Some(relation) = arguments.conform {
        let subject = [&service, &node_type, &arguments.level].map(Option::as_deref);
        return Ok(status.max(conform::matches(&mut catalog, subject, relation, arguments.report.is_json(), options)?));
    }
    let verdict = match (service.as_deref(), node_type.as_deref()) {
        (Some(service), Some(node_type)) => arguments.one_pair(&mut catalog, service, node_type)?,
        (Some(service), None) => arguments.one_service(&mut catalog, service)?,
        (None, Some(node_type)) => arguments.one_type(&mut catalog, node_type)?,
        (None, None) => arguments.overview(&mut catalog, has_services).map(|()| Status::Done)?,
    };
    // The process is about to end, and freeing a large catalog piece by piece would only delay that.
    std::mem::forget(catalog);
    Ok(status.max(verdict))
}

fn lines(listing: &Listing, room: Room) -> usize {
    let mut text = Vec::new();
    _ = text::write_listing(Subject::Service(""), listing, room, &mut text);
    text.split(|&byte| byte == b'\n').count()
}

impl Arguments {
    fn room(&self, usual: Room) -> Room {
        if self.all { Room::ALL } else { usual }
    }

    fn survey<'a>(&self, catalog: &'a mut Catalog, subject: [Option<&str>; 2]) -> Outcome<Survey<'a>> {
        Ok(Survey::new(catalog, subject, self.level.as_deref(), self.misses)?)
    }

    fn one_pair(&self, catalog: &mut Catalog, service: &str, node_type: &str) -> Outcome {
        let level = self.level.as_deref();
        let comparison = catalog.compare(service, node_type, level)?;
        print_verdict(comparison.is_match, |out| match self.report.is_json() {
            true => json::write_comparison(&comparison, out),
            false => text::write_comparison(&comparison, (level, shipped_level(level)), self.room(Room::ONE_PAIR), out),
        })
    }

    fn one_type(&self, catalog: &mut Catalog, name: &str) -> Outcome {
        let mut survey = self.survey(catalog, [None, Some(name)])?;
        let (mut listing, featureless) = (survey.of_type(name, Extent::Asked)?, survey.is_featureless(name));
        survey.suggest_synonyms(std::slice::from_mut(&mut listing))?;
        print_verdict(!listing.matches.is_empty(), |out| match self.report.is_json() {
            true => json::write_listings(&[listing], [&Vec::from_iter(featureless.then(|| name.to_owned())), &[]], out),
            false => {
                text::write_listing(Subject::Type { name, featureless }, &listing, self.room(Room::ONE_LISTING), out)
            }
        })
    }

    fn one_service(&self, catalog: &mut Catalog, service: &str) -> Outcome {
        let mut survey = self.survey(catalog, [Some(service), None])?;
        let types = survey.types(self.all)?;
        let mut listing = survey.of_service(service, &types.listed)?;
        survey.suggest_synonyms(std::slice::from_mut(&mut listing))?;
        let [featureless, normative] = [&types.featureless, &types.normative].map(|types| survey.matched(types));
        let room = self.room(Room::ONE_LISTING);
        print_verdict(!listing.matches.is_empty(), |out| {
            if self.report.is_json() {
                return json::write_listings(&[listing], [&featureless, &normative], out);
            }
            text::write_listing(Subject::Service(service), &listing, room, out)?;
            text::write_summaries(&[(FEATURELESS, &featureless), (NORMATIVE, &normative)], room, out)
        })
    }

    fn overview(&self, catalog: &mut Catalog, has_services: bool) -> Outcome<()> {
        let mut survey = self.survey(catalog, [None, None])?;
        let types = if has_services { survey.types(self.all)? } else { Types::default() };
        let room = self.room(Room::OVERVIEW);
        let (mut names, mut listings, mut cut, mut length) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for name in &types.listed {
            let is_full = length > OVERVIEW_LINES && !self.all && !self.report.is_json();
            cut.extend(is_full.then(|| name.clone()));
            if is_full && !survey.is_declared(name) {
                continue;
            }
            let listing = survey.of_type(name, if is_full { Extent::Declared } else { Extent::Overview })?;
            length += lines(&listing, room);
            names.push(name);
            listings.push(listing);
        }
        survey.suggest_synonyms(&mut listings)?;
        let normative = survey.matched(&types.normative);
        print(|out| {
            if self.report.is_json() {
                return json::write_listings(&listings, [&types.featureless, &normative], out);
            }
            for (at, (name, listing)) in names.iter().zip(&listings).enumerate() {
                out.write_all(if at == 0 { b"" } else { b"\n" })?;
                text::write_listing(
                    Subject::Type { name, featureless: survey.is_featureless(name) },
                    listing,
                    room,
                    out,
                )?;
            }
            let unshown = ("Types not shown in full; ask for one with --type, or for --all", &cut[..]);
            text::write_summaries(&[(FEATURELESS, &types.featureless), (NORMATIVE, &normative), unshown], room, out)
        })
    }
}
