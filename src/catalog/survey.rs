//! What `toscalog match` lists: for a type or a service, the matches by level and then the nearest misses.
//!
//! Every query here names one type or one service, and every question about a miss names both. The engine may widen
//! a query up to its constants, so nothing else would keep it from trying all pairs.

use std::collections::{BTreeMap, BTreeSet};

use super::Catalog;
use super::gaps::Gap;
use super::nearness::{Distance, Nearness, conditions};
use crate::diagnostic::{Diagnostic, Diagnostics};

/// The shipped levels, strictest first.
pub(crate) const LEVELS: [&str; 4] = ["exact", "plugin", "flexible", WHITEBOX];
pub(crate) const WHITEBOX: &str = "whitebox";

/// A service that lacks no more than this is near, even if it has nothing else in common with the type.
const FEW_GAPS: usize = 2;

/// The place of a level in [`LEVELS`]. A user's own come last.
pub(crate) fn rank(level: &str) -> usize {
    LEVELS.iter().position(|known| *known == level).unwrap_or(LEVELS.len())
}

/// How a service stands to a node type.
pub(crate) struct Pair {
    pub service: String,
    pub node_type: String,
    /// The best, which may be looser than the level asked for.
    pub level: Option<String>,
    /// Whether the service's substitution mappings name the type.
    pub declared: bool,
    /// Whether the match is a white-box one by a service with a node of the type. Others may fit by chance.
    pub holds_node: bool,
    /// Empty for a match.
    pub gaps: Vec<Gap>,
}

/// The pairs of one type, or of one service.
#[derive(Default)]
pub(crate) struct Listing {
    /// Strictest first.
    pub matches: Vec<Pair>,
    /// Those that are declared, and then the nearest.
    pub misses: Vec<Pair>,
    /// Only the services that declare the type are listed, and some service matches it.
    pub is_partial: bool,
}

/// Which services the listing of a type has.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    /// The matches and the nearest misses, as the user named the type.
    Asked,
    /// The matches and the misses that are near. For a type without features, as `Declared`.
    Overview,
    /// Those that declare it.
    Declared,
}

/// The node types of a catalog, by how they are reported.
#[derive(Default)]
pub(crate) struct Types {
    /// Those that some service declares and falls short of, the other declared ones, those with a match, and
    /// the rest. A normative type is here if it is declared, or if there is no other to match. One without
    /// features is here if it is declared.
    pub listed: Vec<String>,
    /// The user's types that ask for nothing.
    pub featureless: Vec<String>,
    /// The other normative types with features.
    pub normative: Vec<String>,
}

/// One run of `toscalog match`.
pub(crate) struct Survey<'a> {
    catalog: &'a mut Catalog,
    /// The loosest level that counts as a match, if not every level does.
    level: Option<String>,
    /// How many undeclared misses a listing has at most.
    misses: usize,
    nearness: Nearness,
    /// The services that declare each type.
    declared: BTreeMap<String, BTreeSet<String>>,
    featureless: BTreeSet<String>,
}

/// The shipped level by whose mismatches a miss is explained.
pub(crate) fn shipped_level(level: Option<&str>) -> &'static str {
    LEVELS[level.map_or(usize::MAX, rank).min(LEVELS.len() - 1)]
}

/// The arguments for whichever of a service, a type and a level are given, and the conditions that hold `S` and `N` to them.
fn fixing<'a>([service, node_type]: [Option<&'a str>; 2], level: Option<&'a str>) -> (Vec<(&'a str, &'a str)>, String) {
    let given = [("S", service, ", S = $S"), ("N", node_type, ", N = $N"), ("Level", level, ", matches(S, N, $Level)")];
    given.into_iter().filter_map(|(name, value, condition)| Some(((name, value?), condition))).unzip()
}

impl Catalog {
    /// Fails unless `level` is shipped or some pair matches at it.
    pub(crate) fn check_level(&mut self, level: &str) -> Result<(), Diagnostics> {
        if LEVELS.contains(&level) || !self.engine.ask("matches(_, _, $Level)?", &[("Level", level)])?.is_empty() {
            return Ok(());
        }
        let error = Diagnostic::error("unknown-name", format!("there is no level `{level}` at which anything matches"))
            .help("the levels are `exact`, `plugin`, `flexible`, `whitebox` and those that your own rules add");
        Err(self.failure(error.suggest(level, LEVELS)))
    }

    /// Whether any service was loaded.
    pub(crate) fn has_services(&mut self) -> Result<bool, Diagnostics> {
        Ok(!self.engine.query_library("service(_)?")?.is_empty())
    }

    /// The pairs that match at `level`, or at any, each with its best level. `subject` fixes the service, the type or
    /// both, and `among` is more conditions on `S` and `N`.
    pub(super) fn matching(
        &mut self,
        subject: [Option<&str>; 2],
        among: &str,
        level: Option<&str>,
    ) -> Result<Vec<[String; 3]>, Diagnostics> {
        let (arguments, fixed) = fixing(subject, level);
        let mut rows: Vec<[String; 3]> = self.texts(&format!("best_match(S, N, Level){among}{fixed}?"), &arguments)?;
        // A pair may have several best levels among the user's own.
        rows.sort_by_key(|[.., best]| Some(best.as_str()) != level && rank(best) == LEVELS.len());
        let mut seen = BTreeSet::new();
        rows.retain(|[service, node_type, _]| seen.insert([service.clone(), node_type.clone()]));
        rows.sort_by(|a, b| (rank(&a[2]), &a[2], a).cmp(&(rank(&b[2]), &b[2], b)));
        Ok(rows)
    }

    /// How a pair stands that does not match at `level`, or at any.
    pub(super) fn miss(
        &mut self,
        [service, node_type]: [&str; 2],
        declared: bool,
        level: Option<&str>,
    ) -> Result<Pair, Diagnostics> {
        let (best, pair) = ("best_match($S, $N, Level)?", [("S", service), ("N", node_type)]);
        Ok(Pair {
            level: if level.is_some() { self.names_with(best, &pair)?.into_iter().next() } else { None },
            gaps: self.gaps(service, node_type, shipped_level(level))?,
            service: service.to_owned(),
            node_type: node_type.to_owned(),
            declared,
            holds_node: false,
        })
    }
}

impl<'a> Survey<'a> {
    /// Prepares to list the pairs of one service, of one type or, with neither, of every type.
    pub fn new(
        catalog: &'a mut Catalog,
        subject: [Option<&str>; 2],
        level: Option<&str>,
        misses: usize,
    ) -> Result<Self, Diagnostics> {
        let ([services, types], names) = conditions(subject);
        let nearness = Nearness::new(catalog, shipped_level(level), subject)?;
        let mut declared: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for [service, node_type] in catalog.texts(&format!("substitution_type(S, N), {services}, {types}?"), &names)? {
            declared.entry(node_type).or_default().insert(service);
        }
        let featureless = catalog.names("featureless(N)?")?.into_iter().collect();
        Ok(Self { catalog, level: level.map(str::to_owned), misses, nearness, declared, featureless })
    }

    /// Adds to each gap of the listings the synonyms that would close it.
    pub fn suggest_synonyms(&mut self, listings: &mut [Listing]) -> Result<(), Diagnostics> {
        let misses = listings.iter_mut().flat_map(|listing| &mut listing.misses);
        self.catalog.suggest_synonyms(misses.flat_map(|pair| &mut pair.gaps))
    }

    pub fn is_featureless(&self, node_type: &str) -> bool {
        self.featureless.contains(node_type)
    }

    pub fn is_declared(&self, node_type: &str) -> bool {
        self.declared.contains_key(node_type)
    }

    fn declares(&self, service: &str, node_type: &str) -> bool {
        self.declared.get(node_type).is_some_and(|services| services.contains(service))
    }

    /// Sorts the types. With `every`, the normative ones that have features are listed too.
    pub fn types(&mut self, every: bool) -> Result<Types, Diagnostics> {
        let mut types = Types::default();
        for name in self.catalog.names("node_type(N), not builtin_type(N)?")? {
            if self.is_featureless(&name) { &mut types.featureless } else { &mut types.listed }.push(name);
        }
        types.normative = self.catalog.names("node_type(N), builtin_type(N), not featureless(N)?")?;
        if every || types.listed.is_empty() {
            types.listed.append(&mut types.normative);
        }
        types.normative.retain(|name| !self.declared.contains_key(name));
        types.listed.retain(|name| !self.declared.contains_key(name));
        types.listed.extend(self.declared.keys().cloned());
        types.listed.sort_by_cached_key(|name| {
            let declarers = self.declared.get(name);
            let falls_short = declarers.into_iter().flatten().any(|service| !self.nearness.fits(service, name));
            (self.is_featureless(name), !falls_short, declarers.is_none(), !self.nearness.has_match(name))
        });
        Ok(types)
    }

    /// Those of `types` that some service of the survey matches.
    pub fn matched(&self, types: &[String]) -> Vec<String> {
        types.iter().filter(|name| self.nearness.has_match(name)).cloned().collect()
    }

    fn matches(&mut self, subject: [Option<&str>; 2], among: &str) -> Result<Vec<Pair>, Diagnostics> {
        let rows = self.catalog.matching(subject, among, self.level.as_deref())?;
        let mut holders = BTreeSet::new();
        if rows.iter().any(|[.., level]| level == WHITEBOX) {
            let (arguments, fixed) = fixing(subject, None);
            holders
                .extend(self.catalog.texts(&format!("node(S, _, _Own), derives(_Own, N){among}{fixed}?"), &arguments)?);
        }
        let pair = |[service, node_type, level]: [String; 3]| Pair {
            holds_node: level == WHITEBOX && holders.contains(&[service.clone(), node_type.clone()]),
            declared: self.declares(&service, &node_type),
            level: Some(level),
            gaps: Vec::new(),
            service,
            node_type,
        };
        let mut pairs: Vec<_> = rows.into_iter().map(pair).collect();
        pairs.chunk_by_mut(|a, b| a.level == b.level).for_each(|same| same.sort_by_key(|pair| !pair.holds_node));
        Ok(pairs)
    }

    fn explained(&mut self, pairs: &[[String; 2]]) -> Result<Vec<Pair>, Diagnostics> {
        let explain = |[service, node_type]: &[String; 2]| {
            let declared = self.declares(service, node_type);
            self.catalog.miss([service, node_type], declared, self.level.as_deref())
        };
        let mut misses = pairs.iter().map(explain).collect::<Result<Vec<_>, _>>()?;
        misses.sort_by_key(|pair| (!pair.declared, pair.gaps.len()));
        Ok(misses)
    }

    /// The services for a type.
    pub fn of_type(&mut self, node_type: &str, extent: Extent) -> Result<Listing, Diagnostics> {
        let asked = extent == Extent::Asked;
        let only_declared = extent == Extent::Declared || !asked && self.is_featureless(node_type);
        let among = if only_declared { ", substitution_type(S, N)" } else { "" };
        let matches = self.matches([None, Some(node_type)], among)?;
        let matched: BTreeSet<&str> = matches.iter().map(|pair| pair.service.as_str()).collect();
        let declarers: BTreeSet<_> = self.declared.get(node_type).into_iter().flatten().map(String::as_str).collect();
        let mut missing: Vec<_> = declarers.difference(&matched).copied().collect();
        if !only_declared {
            let nearest = self.nearness.nearest(node_type, self.misses, &(&matched | &declarers));
            missing.extend(worth_showing(nearest, asked, !matches.is_empty(), !missing.is_empty()));
        }
        let pairs: Vec<_> = missing.into_iter().map(|service| [service, node_type].map(str::to_owned)).collect();
        let is_partial = only_declared && self.nearness.has_match(node_type);
        Ok(Listing { misses: self.explained(&pairs)?, matches, is_partial })
    }

    /// Those of `types` that the survey's one service matches, or nearly does.
    pub fn of_service(&mut self, service: &str, types: &[String]) -> Result<Listing, Diagnostics> {
        let listed: BTreeSet<&str> = types.iter().map(String::as_str).collect();
        let mut matches = self.matches([Some(service), None], "")?;
        matches.retain(|pair| listed.contains(pair.node_type.as_str()));
        let matched: BTreeSet<&str> = matches.iter().map(|pair| pair.node_type.as_str()).collect();
        let (mut missing, others): (Vec<&str>, Vec<_>) =
            listed.difference(&matched).partition(|name| self.declares(service, name));
        let distance = |name| Some((name, self.nearness.nearest(name, 1, &BTreeSet::new()).first()?.1));
        let mut nearest: Vec<_> = others.into_iter().filter_map(distance).collect();
        nearest.sort_by_key(|(_, distance)| distance.order());
        nearest.truncate(self.misses);
        missing.extend(worth_showing(nearest, true, !matches.is_empty(), !missing.is_empty()));
        let pairs: Vec<_> = missing.into_iter().map(|name| [service, name].map(str::to_owned)).collect();
        Ok(Listing { misses: self.explained(&pairs)?, matches, is_partial: false })
    }
}

/// The more a listing has to show already, the nearer a miss must be.
fn worth_showing(nearest: Vec<(&str, Distance)>, asked: bool, has_match: bool, has_miss: bool) -> Vec<&str> {
    let is_near = |place: usize, Distance { lacks, shares }| match (asked, has_match) {
        (true, false) => true,
        (false, false) => shares > 0 || lacks <= FEW_GAPS || (place == 0 && !has_miss),
        (true, true) => shares > 0 || lacks <= FEW_GAPS,
        (false, true) => shares >= lacks,
    };
    let near = nearest.into_iter().enumerate().filter(|&(place, (_, distance))| is_near(place, distance));
    near.map(|(_, (name, _))| name).collect()
}
