use typed_llm::LlmOutput;

type Name = Option<String>;

#[derive(LlmOutput)]
struct Stars(u8);

#[derive(LlmOutput)]
struct Misfits {
    #[llm(range = 1..=5)]
    title: String,
    #[llm(range = 1..=5)]
    name: Name,
    #[llm(length = 1..)]
    year: u16,
    #[llm(format = "email")]
    emails: Vec<String>,
    #[llm(each(verbatim))]
    counts: Vec<u8>,
    #[llm(range = 1..=5)]
    stars: Stars,
}

#[derive(LlmOutput)]
struct Bounds {
    #[llm(range = 10..=1)]
    backwards: u8,
    #[llm(range = 1.0..1.0)]
    empty: f64,
    #[llm(length = ..0)]
    nothing: String,
    #[llm(range = 0..=300)]
    too_large: u8,
    #[llm(range = -1..)]
    negative: u32,
    #[llm(range = 0.5..)]
    fraction: i32,
    #[llm(range = 5)]
    no_range: u8,
    #[llm(length = 3..)]
    fixed: [u8; 2],
}

#[derive(LlmOutput)]
struct Texts {
    #[llm(pattern = "[a-z")]
    unclosed: String,
    #[llm(pattern = r"^\w{5000}$")]
    huge: String,
    #[llm(format = "e-mail")]
    email: String,
    #[llm(format = "phone")]
    phone: String,
}

fn main() {}
