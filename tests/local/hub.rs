//! Downloads, from a hub on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use crate::tiny::{ANSWER, assert_says, gguf, run};

/// Serves one model, and breaks off its first download half way. Reports where each GET began.
fn flaky_hub() -> (String, Receiver<usize>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, (report, starts)) = (format!("http://{}", listener.local_addr().unwrap()), channel());
    std::thread::spawn(move || {
        let (model, mut broken) = (gguf("llama"), false);
        for mut socket in listener.incoming().flatten() {
            let lines = BufReader::new(&socket).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let range = head.iter().find_map(|line| {
                line.strip_prefix("range: bytes=")?.strip_suffix('-')?.parse().ok()
            });
            let (status, body) = match (head[0].split(' ').nth(1), range) {
                (Some("/some/tiny/resolve/main/tiny.gguf"), None) => (200, &model[..]),
                (Some("/some/tiny/resolve/main/tiny.gguf"), Some(start)) => (206, &model[start..]),
                (Some("/some/other/resolve/main/config.json"), _) => {
                    (200, &br#"{"model_type": "bert"}"#[..])
                }
                _ => (404, &[][..]),
            };
            write!(
                socket,
                "HTTP/1.1 {status} \r\ncontent-length: {}\r\nconnection: close\r\n\r\n",
                body.len()
            )
            .unwrap();
            if head[0].starts_with("GET") {
                let cut = head[0].contains(".gguf") && !std::mem::replace(&mut broken, true);
                report.send(range.unwrap_or(0)).ok();
                socket.write_all(&body[..body.len() / if cut { 2 } else { 1 }]).unwrap();
            }
        }
    });
    (url, starts)
}

#[test]
fn an_interrupted_download_goes_on_and_then_works_offline() {
    let (home, (url, starts)) = (tempfile::tempdir().unwrap(), flaky_hub());
    let run = |hub| run("some/tiny/tiny.gguf", home.path(), hub);
    assert_says(&run(None), "it is not cached");
    let first = run(Some(&url));
    assert_says(&first, " kB");
    assert_says(&first, "run again to continue");
    assert_says(&run(Some(&url)), ANSWER);
    assert_eq!(starts.try_iter().collect::<Vec<_>>(), [0, gguf("llama").len() / 2]);
    assert_says(&run(None), ANSWER);
}

#[test]
fn a_model_that_is_absent_or_of_no_use_is_not_downloaded() {
    let (home, (url, starts)) = (tempfile::tempdir().unwrap(), flaky_hub());
    assert_says(&run("some/typo", home.path(), Some(&url)), "no model `some/typo`");
    assert_says(&run("some/other", home.path(), Some(&url)), "has the architecture \"bert\"");
    assert_eq!(starts.try_iter().count(), 2);
}
