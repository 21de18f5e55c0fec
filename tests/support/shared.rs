//! Finds the test material that lives beside the checkout.

use std::io::Write;
use std::path::{Path, PathBuf};

/// The path of `name` in ../shared, or `None` when the caller must skip. CI may not skip.
pub fn shared(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(name);
    if path.exists() {
        return Some(path);
    }
    assert!(std::env::var_os("CI").is_none(), "CI needs ../shared/{name}");
    // Written to the handle, since the harness hides `eprintln!` from a passing test.
    let _ = writeln!(std::io::stderr(), "skipped: ../shared/{name} is absent");
    None
}
