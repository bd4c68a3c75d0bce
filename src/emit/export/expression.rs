//! The values of a mapping: constants, and text in which `${source|filter:-default}` stands for a value of the node.

use serde_json::{Value as Json, json};

use super::containers;
use super::fields::Node;
use super::path::Path;
use crate::datalog::Value;
use crate::diagnostic::Diagnostic;
use crate::emit::values::text;
use crate::tosca::amount_of;

/// A value, nothing, or why there cannot be one.
pub(super) type Outcome = Result<Option<Json>, Diagnostic>;

type Filter = fn(Json) -> Outcome;

const FILTERS: [(&str, Filter); 10] = [
    ("text", |value| single(&value).map(|text| Some(text.into()))),
    ("seconds", seconds),
    ("count_or_percent", count_or_percent),
    ("if_true", |value| Ok(Some(value).filter(|value| value == true))),
    ("if_several", |value| Ok(Some(value).filter(|value| value.get(1).is_some()))),
    ("node_arch", |value| Ok(Some(if value == "i386" { "386".into() } else { value }))),
    ("pod_containers", containers::for_pod),
    ("oam_containers", containers::for_oam),
    ("webservice", containers::for_webservice),
    ("service_ports", containers::service_ports),
];

const CONTEXT: [&str; 5] = ["@name", "@workload", "@application", "@labels", "@port"];

/// What a value is worked out for.
pub(super) struct Scope<'a> {
    pub application: &'a str,
    pub node: &'a Node<'a>,
    /// The node itself, or the workload that it is attached to.
    pub workload: &'a Node<'a>,
    /// The kinds of the Kubernetes objects that the workload comes down to.
    pub kinds: &'a [&'a str],
}

enum Source {
    Property(Path),
    /// One of [`CONTEXT`], or `@` and a kind of object.
    Context(String),
}

enum Piece {
    Constant(Json),
    Read { source: Source, filters: Vec<Filter>, default: Option<String> },
}

pub(super) struct Expression(Vec<Piece>);

pub(super) fn invalid(message: String) -> Diagnostic {
    Diagnostic::error("invalid-field", message)
}

/// It does not quote what was found, which may hold a password.
pub(super) fn mismatch(expected: &str, found: &Json) -> Diagnostic {
    let found = match found {
        Json::Null => "nothing",
        Json::Array(_) => "a list",
        Json::Object(_) => "a map",
        _ => "a single value",
    };
    invalid(format!("expected {expected}, found {found}"))
}

pub(super) fn single(value: &Json) -> Result<String, Diagnostic> {
    text(value).ok_or_else(|| mismatch("a single value", value))
}

fn seconds(value: Json) -> Outcome {
    let spelt = single(&value)?;
    let seconds = amount_of("scalar-unit.time", &spelt).filter(|seconds| seconds.fract() == 0.0);
    Ok(Some((seconds.ok_or_else(|| invalid(format!("`{spelt}` is no whole number of seconds")))? as i64).into()))
}

fn count_or_percent(value: Json) -> Outcome {
    let spelt = single(&value)?;
    match (spelt.parse::<u32>(), spelt.strip_suffix('%').map(str::parse::<u32>)) {
        (Ok(count), _) => Ok(Some(count.into())),
        (_, Some(Ok(percent))) => Ok(Some(format!("{percent}%").into())),
        _ => Err(invalid(format!("`{spelt}` is neither a whole number nor a percentage"))),
    }
}

fn faulty(message: String) -> Diagnostic {
    Diagnostic::error("bad-mapping", message)
}

impl Scope<'_> {
    /// The labels by which the workload's pods are found.
    pub fn labels(&self) -> Json {
        json!({"app.kubernetes.io/name": self.workload.name, "app.kubernetes.io/instance": self.application})
    }

    /// The error for a mapping that needs an object which the workload does not have.
    pub fn lacks(&self, kind: &str) -> Diagnostic {
        let message = format!("it needs a {kind}, and `{}` has none", self.workload.part.node);
        let help =
            if kind == "Service" { "give a container of the workload a port" } else { "use another workload type" };
        Diagnostic::error("unfit-trait", message).help(help)
    }

    fn context(&self, name: &str) -> Outcome {
        Ok(match name {
            "@name" => Some(self.node.name.as_str().into()),
            "@application" => Some(self.application.into()),
            "@labels" => Some(self.labels()),
            "@port" => containers::first_port(&self.workload.fields).cloned(),
            _ if name == "@workload" || self.kinds.contains(&&name[1..]) => Some(self.workload.name.as_str().into()),
            _ => return Err(self.lacks(&name[1..])),
        })
    }
}

impl Piece {
    /// What stands between `${` and `}`, in the mapping of a type with these properties.
    fn read(inner: &str, properties: &[&str]) -> Result<Self, Diagnostic> {
        let (inner, default) =
            inner.split_once(":-").map_or((inner, None), |(own, default)| (own, Some(default.into())));
        let mut words = inner.split('|').map(str::trim);
        let name = words.next().unwrap_or_default();
        let is_kind = name.strip_prefix('@').is_some_and(|kind| kind.starts_with(char::is_uppercase));
        let source = match Path::parse(name) {
            _ if is_kind || CONTEXT.contains(&name) => Source::Context(name.into()),
            Some(path) if path.keys().next().is_some_and(|first| properties.contains(&first)) => Source::Property(path),
            _ => {
                let known = properties.iter().copied().chain(CONTEXT);
                return Err(faulty(format!("`{name}` is no property")).suggest(name, known));
            }
        };
        let filter = |word: &str| match FILTERS.iter().find(|(name, _)| *name == word) {
            Some(&(_, filter)) => Ok(filter),
            None => Err(faulty(format!("`{word}` is no filter")).suggest(word, FILTERS.map(|(name, _)| name))),
        };
        Ok(Piece::Read { source, filters: words.map(filter).collect::<Result<_, _>>()?, default })
    }

    fn value(&self, scope: &Scope<'_>) -> Outcome {
        match self {
            Piece::Constant(value) => Ok(Some(value.clone())),
            Piece::Read { source, filters, default } => {
                let value = match source {
                    Source::Property(path) => path.get(&scope.node.fields).cloned(),
                    Source::Context(name) => scope.context(name)?,
                };
                let value = filters.iter().try_fold(value, |value, filter| value.map_or(Ok(None), filter))?;
                Ok(value.or_else(|| default.clone().map(Json::from)))
            }
        }
    }
}

impl Expression {
    pub fn parse(value: &Value, properties: &[&str]) -> Result<Self, Diagnostic> {
        let Some(mut rest) = value.as_text() else { return Ok(Self(vec![Piece::Constant(value.json())])) };
        let mut pieces = Vec::new();
        while let Some((before, after)) = rest.split_once("${") {
            if before.ends_with('$') {
                pieces.push(Piece::Constant(format!("{before}{{").into()));
                rest = after;
                continue;
            }
            let (inner, after) = after.split_once('}').ok_or_else(|| faulty("a `${` has no `}`".into()))?;
            pieces.extend((!before.is_empty()).then(|| Piece::Constant(before.into())));
            pieces.push(Piece::read(inner, properties)?);
            rest = after;
        }
        pieces.extend((!rest.is_empty() || pieces.is_empty()).then(|| Piece::Constant(rest.into())));
        Ok(Self(pieces))
    }

    /// The parts of the node's properties that it takes.
    pub fn reads(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Read { source: Source::Property(path), .. } => Some(path),
            _ => None,
        })
    }

    /// Whether it is one `${...}` and no more. A filter that gives nothing has then still had its say.
    pub fn is_lone(&self) -> bool {
        self.0.len() == 1
    }

    /// A lone `${...}` keeps the kind of its value, and anything else is text. It is nothing if a part of it is.
    pub fn value(&self, scope: &Scope<'_>) -> Outcome {
        if let [piece] = &self.0[..] {
            return piece.value(scope);
        }
        let texts = self.0.iter().map(|piece| piece.value(scope)?.as_ref().map(single).transpose());
        Ok(texts.collect::<Result<Option<String>, _>>()?.map(Json::from))
    }
}
