//! The derive beside serde, schemars and garde.

mod build_time;
mod generate;
mod tokens;

fn main() -> anyhow::Result<()> {
    let mut wanted: Vec<String> = std::env::args().skip(1).collect();
    if wanted.is_empty() {
        wanted = ["tokens", "check", "build", "used"].map(String::from).into();
    }
    for name in wanted {
        match name.as_str() {
            "tokens" => tokens::compare()?,
            "check" => build_time::compare("cargo check", false, &["--profile", "check"])?,
            "build" => build_time::compare("cargo build", false, &[])?,
            "used" => build_time::compare("cargo build, every type used", true, &[])?,
            "optimised" => {
                build_time::compare("opt-level 3, every type used", true, &["--", "-Copt-level=3"])?
            }
            other => anyhow::bail!("no benchmark is named {other}"),
        }
    }
    Ok(())
}
