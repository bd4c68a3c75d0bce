//! Links between the pages, and into the checkout.

use std::path::Path;

use regex::Regex;

use super::{Page, assert_no_faults, root};

/// The anchors that GitHub gives the headings.
fn anchors(page: &Page) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).collect()
    };
    page.prose().lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    let (link, mut faults) = (Regex::new(r"\]\(([^):\s]+)\)").unwrap(), Vec::new());
    for page in Page::all() {
        for (_, [target]) in link.captures_iter(&page.prose()).map(|found| found.extract()) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            let has_anchor = || anchor.is_empty() || anchors(&Page::read(&path)).iter().any(|known| known == anchor);
            if !root().join(&path).exists() || !has_anchor() {
                faults.push(format!("{}: `{target}` leads nowhere", page.path.display()));
            }
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn the_readme_links_every_page() {
    let readme = Page::read("README.md").text;
    let names = Page::all().into_iter().filter(|page| page.path != Path::new("README.md"));
    let names = names.map(|page| page.path.to_str().unwrap().replace('\\', "/"));
    let unlinked = names.filter(|name| !readme.contains(&format!("]({name}")));
    assert_no_faults(&unlinked.map(|name| format!("README.md has no link to {name}")).collect::<Vec<_>>());
}
