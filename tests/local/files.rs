//! Models on disk, sound and not.

use std::fs;

use crate::tiny::{ANSWER, assert_says, gguf, run};

fn run_file(bytes: &[u8]) -> String {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("my model.gguf"), bytes).unwrap();
    run("my model.gguf", home.path(), None)
}

#[test]
fn a_file_is_converted_once_and_again_if_the_cache_is_cut_short() {
    let home = tempfile::tempdir().unwrap();
    fs::write(home.path().join("tiny.gguf"), gguf("llama")).unwrap();
    let converts = || {
        let printed = run("tiny.gguf", home.path(), None);
        assert_says(&printed, ANSWER);
        printed.contains("Preparing")
    };
    assert!(converts());
    assert!(!converts());
    for entry in fs::read_dir(home.path().join("cache")).unwrap() {
        let file = fs::File::options().write(true).open(entry.unwrap().path()).unwrap();
        file.set_len(file.metadata().unwrap().len().saturating_sub(64)).unwrap();
    }
    assert!(converts());
}

#[test]
fn another_architecture_is_named() {
    assert_says(&run_file(&gguf("mamba")), "has the architecture \"mamba\"");
}

#[test]
fn a_damaged_file_is_said_to_be() {
    let whole = gguf("llama");
    for length in [0, 3, 20, 300, 5_000, whole.len() - 1] {
        assert_says(&run_file(&whole[..length]), "is damaged");
    }
    let not_a_number = [&whole[..whole.len() - 4], &f32::NAN.to_le_bytes()].concat();
    assert_says(&run_file(&not_a_number), "not a finite number");
    let endless = [&whole[..8], &[0xff; 16], &whole[24..]].concat();
    assert_says(&run_file(&endless), "is damaged");
}

#[test]
fn a_missing_file_is_not_looked_for_on_the_hub() {
    let home = tempfile::tempdir().unwrap();
    for name in ["absent.gguf", "models/absent.gguf", "../a/b"] {
        assert_says(&run(name, home.path(), None), &format!("no model `{name}`"));
    }
}
