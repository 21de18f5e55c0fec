//! The files of the `batch_jsonl` example.

#[path = "../../examples/batch_jsonl/inputs.rs"]
mod inputs;
#[path = "../../examples/batch_jsonl/ledger.rs"]
mod ledger;

use std::fs;
use std::path::Path;

use ledger::Ledger;
use serde_json::json;

/// Records whichever of three results the file lacks, and counts them.
fn finish(path: &Path) -> usize {
    let (mut ledger, finished) = Ledger::open(path).unwrap();
    let all = [
        (json!("é"), Ok(json!([-1.5e300, "中\n", null]))),
        (json!(2), Err("no")),
        (json!("2"), Ok(json!(true))),
    ];
    let missing = all.iter().filter(|(id, _)| !finished.contains(id));
    missing.map(|(id, result)| ledger.record(id, result).unwrap()).count()
}

#[test]
fn a_kill_at_any_byte_neither_loses_nor_repeats_a_result() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("results.jsonl");
    assert_eq!(finish(&path), 3);
    let whole = fs::read(&path).unwrap();
    for kept in 0..=whole.len() {
        fs::write(&path, &whole[..kept]).unwrap();
        let complete = whole.iter().take(kept + 1).filter(|&&byte| byte == b'\n').count();
        assert_eq!(finish(&path), 3 - complete, "{kept}");
        assert_eq!(fs::read(&path).unwrap(), whole, "{kept}");
    }
}

#[test]
fn format_1_opens_even_after_an_editor_saved_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let saved = "\u{feff}{\"format\":1,\"id\":2,\"error\":\"no\"}\r\n\r\n{\"id\":\"é\",\"format\":1,\"value\":1}";
    fs::write(&file, saved).unwrap();
    assert_eq!((finish(file.path()), finish(file.path())), (1, 0));
}

#[test]
fn another_file_a_later_format_and_a_second_run_are_refused_untouched() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for text in ["my notes", r#"{"id": 1, "text": "an input"}"#, "{\"format\":2,\"id\":1}\n"] {
        fs::write(&file, text).unwrap();
        assert!(Ledger::open(file.path()).err().unwrap().to_string().starts_with("line 1 "));
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
    fs::write(&file, "").unwrap();
    let _first = Ledger::open(file.path()).unwrap();
    assert!(Ledger::open(file.path()).err().unwrap().to_string().contains("another run"));
}

#[test]
fn inputs_are_read_as_saved_and_faults_are_named() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let fault = |text: &str| {
        fs::write(&file, text).unwrap();
        inputs::ids(file.path()).err().map(|error| format!("{error:#}")).unwrap_or_default()
    };
    assert_eq!(
        fault("\u{feff}{\"id\": 1, \"text\": \"a\"}\r\n \r\n{\"id\": \"1\", \"text\": \"b\"}"),
        ""
    );
    let texts: Vec<_> = inputs::read(file.path()).unwrap().map(|line| line.unwrap().text).collect();
    assert_eq!(texts, ["a", "b"]);

    assert!(fault("\n{\"id\": 1}").starts_with("line 2: "));
    assert!(fault("{\"id\": 1.5, \"text\": \"\"}").contains("an id is"));
    assert_eq!(
        fault(&"{\"id\": 1, \"text\": \"\"}\n".repeat(2)),
        "the id 1 is on more than one line"
    );
}
