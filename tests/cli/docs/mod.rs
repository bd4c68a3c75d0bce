//! The manual says what the product does: its commands run, its links lead somewhere, and its lists are complete.
//!
//! `TOSCALOG_REWRITE_DOCS=1 cargo test --test cli docs` writes `docs/predicates.md`, and the output in every
//! `console` block. A page may use these kinds of block:
//!
//! | block | is |
//! |---|---|
//! | `console` | Run by `sh`, in a folder that has a copy of `examples/`, and compared. See [`session`]. |
//! | one that opens with `# NAME.EXT` or `// NAME.EXT` | Written to that file, for the page's later commands. |
//! | any other `prolog` | Loaded, which must give no error or warning. |
//! | `sh` | Not run, and so only for what needs another program, such as `cargo` or `kubectl`. |

mod codes;
mod links;
mod predicates;
#[cfg(unix)]
mod session;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

const REWRITE: &str = "TOSCALOG_REWRITE_DOCS";

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

struct Page {
    /// From the root of the checkout.
    path: PathBuf,
    text: String,
}

/// A fenced block.
struct Block<'a> {
    kind: &'a str,
    body: &'a str,
    /// Where the body lies in the page.
    range: Range<usize>,
    /// The page and the line.
    place: String,
}

impl Page {
    fn read(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { text: fs::read_to_string(root().join(&path)).unwrap().replace("\r\n", "\n"), path }
    }

    fn all() -> Vec<Self> {
        let docs = fs::read_dir(root().join("docs")).unwrap();
        let paths = docs.map(|entry| Path::new("docs").join(entry.unwrap().file_name()));
        let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
        paths.chain(["README.md", "CHANGELOG.md"].map(PathBuf::from)).map(Self::read).collect()
    }

    fn blocks(&self) -> Vec<Block<'_>> {
        let fence = regex::Regex::new(r"(?ms)^```([^\n]*)\n(.*?)^```$").unwrap();
        let blocks = fence.captures_iter(&self.text).map(|found| {
            let (kind, body) = (found.get(1).unwrap().as_str(), found.get(2).unwrap());
            let place = format!("{}:{}", self.path.display(), self.text[..body.start()].lines().count());
            Block { kind, body: body.as_str(), range: body.range(), place }
        });
        blocks.collect()
    }

    /// The text outside the blocks.
    fn prose(&self) -> String {
        let mut text = self.text.clone();
        self.blocks().into_iter().rev().for_each(|block| text.replace_range(block.range, ""));
        text
    }

    /// Stores `text` as the page if the environment asks for that, and says whether it did.
    fn rewrite(&self, text: &str) -> bool {
        let is_asked = std::env::var_os(REWRITE).is_some();
        if is_asked && text != self.text {
            // Other tests are reading the page, and must not see half of it.
            let (path, draft) = (root().join(&self.path), root().join(self.path.with_extension("new")));
            fs::write(&draft, text).and_then(|()| fs::rename(&draft, path)).unwrap();
        }
        is_asked
    }
}

#[track_caller]
fn assert_no_faults(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

#[test]
fn no_command_hides_in_a_block_that_is_not_run() {
    let mut faults = Vec::new();
    for page in Page::all() {
        for block in page.blocks() {
            let is_ours = |line: &str| line.starts_with("toscalog ") && !line.contains('|');
            let could_run = match block.kind {
                "console" => false,
                "sh" => block.body.lines().all(is_ours) && !block.body.contains("> ~/"),
                _ => block.body.lines().any(|line| line.starts_with("$ ") || line.starts_with("toscalog ")),
            };
            faults.extend(could_run.then(|| format!("{}: make this a `console` block", block.place)));
        }
    }
    assert_no_faults(&faults);
}
