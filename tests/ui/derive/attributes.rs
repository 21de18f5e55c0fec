use typed_llm::LlmOutput;

#[derive(LlmOutput)]
#[llm(range = 1..=5, rename_all = "camelcase", strict_for(opneai))]
struct Movie {
    #[llm(lenght = 1..)]
    title: String,
    #[llm(min = 1888)]
    year: u16,
    #[llm(range = 0.0..=10.0, range = 0.0..=5.0)]
    rating: f64,
    #[llm(tag = "type")]
    cast: Vec<String>,
    #[llm(range(min = 1, max = 5))]
    stars: u8,
    #[llm(each(default))]
    tags: Vec<String>,
    #[llm(context = String)]
    note: String,
}

#[derive(LlmOutput)]
struct Pair(#[llm(default)] u8, #[llm(rename = "second")] u8);

fn main() {
    let _ = typed_llm::parse::<Movie>("");
}
