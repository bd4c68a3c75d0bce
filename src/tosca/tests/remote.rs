//! Imports by URL, against a server that each test starts on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::folders::folder;
use super::{HEADER, ImportOptions, Input, Outcome, run};
use crate::source::SourceFile;
use crate::tosca::RemoteOptions;

struct Server {
    url: String,
    asked: Arc<Mutex<Vec<String>>>,
}

/// Serves what `page` gives for a path, after a line that declares version 1.3.
fn serve(page: impl Fn(&str) -> Option<String> + Send + 'static) -> Server {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let server = Server { url: format!("http://{}", listener.local_addr().unwrap()), asked: Arc::default() };
    let asked = Arc::clone(&server.asked);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|l| !l.is_empty()).collect();
            let path = head[0].split(' ').nth(1).unwrap();
            asked.lock().unwrap().push(path.to_owned());
            let (status, body) = page(path).map_or((404, String::new()), |body| (200, format!("{HEADER}{body}")));
            let _ = write!(
                stream,
                "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            );
        }
    });
    server
}

fn import(url: &str, options: &ImportOptions) -> Outcome {
    run(&[Input::Text(Arc::new(SourceFile::new("main", format!("{HEADER}imports: ['{url}']"))))], options)
}

fn allowed(remote: RemoteOptions) -> ImportOptions {
    ImportOptions { remote: Some(remote), ..ImportOptions::default() }
}

fn library(path: &str) -> Option<String> {
    match path {
        "/v1/web/web.yaml" => Some("imports: [../base.yaml]\nnode_types: {Web: {derived_from: Base}}".into()),
        "/v1/base.yaml" => Some("imports: [/v1/web/web.yaml]\nnode_types: {Base: {}}".into()),
        _ => None,
    }
}

#[test]
fn nothing_is_fetched_unless_allowed() {
    let server = serve(library);
    let outcome = import(&format!("{}/v1/base.yaml", server.url), &ImportOptions::default());
    assert_eq!((outcome.findings(), server.asked.lock().unwrap().len()), (vec!["main:2 missing-import".to_owned()], 0));
    assert!(outcome.loaded.diagnostics[0].hint().unwrap().contains("--allow-remote"));
}

#[test]
fn relative_imports_follow_and_are_kept_until_they_are_old() {
    let (server, cache) = (serve(library), folder(&[]));
    let remote = RemoteOptions { cache: Some(cache.path().join("new")), ..RemoteOptions::default() };
    for (max_age, requests) in [(remote.max_age, 2), (remote.max_age, 2), (Duration::ZERO, 4)] {
        let options = allowed(RemoteOptions { max_age, ..remote.clone() });
        assert_eq!(
            import(&format!("{}/v1/web/web.yaml", server.url), &options).clean().rows("derived_from"),
            ["Web Base"]
        );
        assert_eq!(server.asked.lock().unwrap().len(), requests);
    }
}

#[test]
fn a_remote_file_cannot_import_a_local_one() {
    let local = folder(&[("private.yaml", "+node_types: {Private: {}}"), ("mapped/x", "")]);
    let path = local.path().join("private.yaml").display().to_string();
    for target in [format!("file://{path}"), path, "private.yaml".into(), "lib://x/../private.yaml".into()] {
        let server = serve(move |path| (path == "/a.yaml").then(|| format!("imports: ['{target}']")));
        let options = ImportOptions {
            map: vec![("lib://x".into(), local.path().join("mapped"))],
            roots: vec![local.path().to_owned()],
            remote: Some(RemoteOptions::default()),
        };
        let outcome = import(&format!("{}/a.yaml", server.url), &options);
        assert_eq!((outcome.findings()[0].as_str(), outcome.rows("tosca_type")), ("a.yaml:2 missing-import", vec![]));
    }
}

#[test]
fn a_failed_download_says_why_at_its_import() {
    let (server, silent) = (serve(library), TcpListener::bind("127.0.0.1:0").unwrap());
    let usual = RemoteOptions::default;
    let cases = [
        (format!("{}/gone.yaml", server.url), usual(), "status 404"),
        (format!("{}/v1/base.yaml", server.url), RemoteOptions { max_bytes: 20, ..usual() }, "larger than 20 bytes"),
        (
            format!("http://{}/a.yaml", silent.local_addr().unwrap()),
            RemoteOptions { timeout: Duration::from_millis(50), ..usual() },
            "took more than 50ms",
        ),
    ];
    for (url, remote, cause) in cases {
        let outcome = import(&url, &allowed(remote));
        assert_eq!(outcome.findings()[0], "main:2 missing-import");
        assert!(outcome.loaded.diagnostics[0].message().ends_with(cause), "{:?}", outcome.loaded.diagnostics);
    }
}

#[test]
fn an_endless_chain_of_downloads_is_cut() {
    let server = serve(|path| Some(format!("imports: ['{}']", path[1..].parse::<u32>().ok()? + 1)));
    assert_eq!(
        import(&format!("{}/1", server.url), &allowed(RemoteOptions::default())).findings()[0],
        "500:2 too-large"
    );
}
