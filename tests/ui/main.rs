//! Misuse that must not compile, with the message for each: `cargo test --test ui -- --ignored`.

#[test]
#[ignore = "slow, and the messages depend on the compiler's version"]
fn misuse_is_a_compile_error() {
    trybuild::TestCases::new().compile_fail("tests/ui/*/*.rs");
}
