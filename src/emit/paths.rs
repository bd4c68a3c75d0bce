//! Where files lie, and the ways between them.

use std::path::{Path, PathBuf};

use crate::tosca::tidy;

/// Where a file lies, as an absolute path. An archive counts as a folder, and so does the host of a URL.
pub(crate) fn whereabouts(path: &Path) -> PathBuf {
    let real = path.ancestors().find_map(|above| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?)));
    tidy(&real.or_else(|| Some(Path::new(".").canonicalize().ok()?.join(path))).unwrap_or_else(|| path.to_owned()))
}

/// The path that leads from the file `from` to `to`.
pub(crate) fn relative(from: &Path, to: &Path) -> String {
    let folder = from.parent().unwrap_or(from);
    let shared = shared_parts(folder, to);
    let up = folder.iter().skip(shared).map(|_| "..".into());
    up.chain(to.iter().skip(shared).map(|part| part.to_string_lossy())).collect::<Vec<_>>().join("/")
}

/// How many parts the two paths start with alike.
pub(super) fn shared_parts(one: &Path, other: &Path) -> usize {
    one.iter().zip(other).take_while(|(one, other)| one == other).count()
}

/// Whether `file` is the template, or lies in it. The members of an archive are named as if it were a folder.
#[cfg(feature = "cli")]
pub(super) fn lies_in(file: &str, template: &Path) -> bool {
    let real = |path: &Path| path.ancestors().find_map(|part| part.canonicalize().ok());
    let mut root: PathBuf = real(template).unwrap_or_default();
    for part in ["TOSCA.meta", "TOSCA-Metadata"] {
        if root.ends_with(part) {
            root.pop();
        }
    }
    // A link in a folder lies there, wherever it leads.
    Path::new(file).starts_with(template) || real(Path::new(file)).is_some_and(|file| file.starts_with(root))
}
