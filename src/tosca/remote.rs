//! Downloads imports, and keeps them in a cache. No other module touches the network.
//!
//! A file is fetched only if [`ImportOptions::remote`] is set, within limits on its time and size.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::imports::ImportOptions;
use crate::diagnostic::Diagnostic;
use crate::source::SourceFile;

/// How imports are downloaded (`--allow-remote`). That needs the crate's feature `remote`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RemoteOptions {
    /// The folder in which downloads are kept. By default none are.
    pub cache: Option<PathBuf>,
    /// How long a kept download is used before it is fetched again: a day by default.
    pub max_age: Duration,
    /// How long one download may take: 30 seconds by default.
    pub timeout: Duration,
    /// How large one download may be: 16 MiB by default.
    pub max_bytes: u64,
}

impl Default for RemoteOptions {
    fn default() -> Self {
        Self { cache: None, max_age: Duration::from_hours(24), timeout: Duration::from_secs(30), max_bytes: 16 << 20 }
    }
}

pub(super) fn is_web(url: &str) -> bool {
    url.starts_with("https://") || url.starts_with("http://")
}

/// The address that `reference` stands for in the file at `base`, without `.` and `..`.
pub(super) fn resolve(base: &str, reference: &str) -> String {
    let base = base.split(['?', '#']).next().unwrap_or(base);
    let path_start = base.find("://").and_then(|at| Some(at + 3 + base[at + 3..].find('/')?));
    let (origin, path) = base.split_at(path_start.unwrap_or(base.len()));
    let folder = if reference.starts_with('/') { "" } else { path.rsplit_once('/').map_or("", |(folder, _)| folder) };
    let mut segments = vec![origin];
    for segment in folder.split('/').chain(reference.split('/')) {
        match segment {
            ".." if segments.len() > 1 => drop(segments.pop()),
            "" | "." | ".." => {}
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

pub(super) fn fetch(url: &str, options: &ImportOptions) -> Result<SourceFile, Diagnostic> {
    let remote = options.remote.as_ref().expect("an import is traced to the web only where that is allowed");
    let kept = remote.cache.as_ref().map(|folder| {
        let mut hasher = DefaultHasher::new();
        url.hash(&mut hasher);
        folder.join(format!("{:016x}", hasher.finish()))
    });
    if let Some(bytes) = kept.as_ref().and_then(|path| recall(path, url, remote.max_age)) {
        return Ok(SourceFile::decode(url, &bytes));
    }
    let bytes = download(url, remote).map_err(|cause| {
        let error = Diagnostic::error("missing-import", format!("cannot download `{url}`: {cause}"));
        error.help("check the address, or put a copy in a folder and add `--import-map URL=DIR`")
    })?;
    if let Some(path) = kept {
        // A cache that cannot be written costs only another download.
        let _ = keep(&path, url, &bytes);
    }
    Ok(SourceFile::decode(url, &bytes))
}

/// A kept file starts with a line that holds its address, since two addresses may share a hash.
fn recall(path: &Path, url: &str, max_age: Duration) -> Option<Vec<u8>> {
    path.metadata().ok()?.modified().ok()?.elapsed().ok().filter(|&age| age < max_age)?;
    Some(std::fs::read(path).ok()?.strip_prefix(url.as_bytes())?.strip_prefix(b"\n")?.to_vec())
}

fn keep(path: &Path, url: &str, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(&[url.as_bytes(), b"\n", bytes].concat())?;
    Ok(draft.persist(path).map(drop)?)
}

#[cfg(feature = "remote")]
fn download(url: &str, options: &RemoteOptions) -> Result<Vec<u8>, String> {
    const MAX_REDIRECTS: u32 = 5;
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but aws-lc is a far heavier build")]
    let provider = std::sync::Arc::new(rustls::crypto::ring::default_provider());
    let config = ureq::Agent::config_builder()
        .tls_config(ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        .timeout_global(Some(options.timeout))
        .max_redirects(MAX_REDIRECTS)
        // A redirect may not give up the protection that the import asked for.
        .https_only(url.starts_with("https://"))
        .user_agent(concat!("toscalog/", env!("CARGO_PKG_VERSION")));
    let address = url.replace(' ', "%20");
    let host = address.parse::<ureq::http::Uri>().ok().and_then(|uri| uri.host().map(str::to_owned));
    // A proxy's loopback is not this machine's.
    let is_local = matches!(host.as_deref(), Some("localhost" | "127.0.0.1" | "[::1]"));
    let agent = if is_local { config.proxy(None) } else { config }.build().new_agent();
    let read = |mut response: ureq::http::Response<ureq::Body>| {
        response.body_mut().with_config().limit(options.max_bytes).read_to_vec()
    };
    agent.get(address).call().and_then(read).map_err(|cause| match cause {
        ureq::Error::StatusCode(status) => format!("the server answered with status {status}"),
        ureq::Error::Timeout(_) => format!("it took more than {:?}", options.timeout),
        ureq::Error::BodyExceedsLimit(limit) => format!("it is larger than {limit} bytes"),
        other => other.to_string(),
    })
}

#[cfg(not(feature = "remote"))]
fn download(_: &str, _: &RemoteOptions) -> Result<Vec<u8>, String> {
    Err("toscalog was built without its feature `remote`".to_owned())
}
