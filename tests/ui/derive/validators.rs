use typed_llm::LlmOutput;

fn returns_bool(_: &str) -> bool {
    true
}

fn takes_number(_: &u8) -> Result<(), String> {
    Ok(())
}

#[derive(LlmOutput)]
#[llm(validate = takes_number)]
struct Form {
    #[llm(validate = returns_bool)]
    first: String,
    #[llm(validate = takes_number)]
    second: String,
    #[llm(validate = takes_number)]
    third: Option<String>,
    #[llm(validate = missing)]
    fourth: u8,
}

fn main() {}
