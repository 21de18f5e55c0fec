use typed_llm::LlmOutput;

#[derive(LlmOutput)]
#[llm(rename_all = "lowercase")]
enum Level {
    Low,
    High,
}

#[derive(LlmOutput)]
struct Settings {
    #[llm(range = 1..=5, default = 0)]
    stars: u8,
    #[llm(default = 300)]
    small: u8,
    #[llm(length = 3.., example = "中文")]
    name: String,
    #[llm(pattern = "^[A-Z]+$", default = "usd")]
    currency: Option<String>,
    #[llm(each(format = "email"), example = ["nobody"])]
    emails: Vec<String>,
    #[llm(default = "High")]
    level: Level,
    #[llm(default = "default_port")]
    port: u16,
    #[llm(default = "localhost")]
    host: std::net::Ipv4Addr,
}

#[derive(LlmOutput)]
#[llm(example = { "title": "Salt Road", "year": 10 })]
#[llm(example(input = "Salt Road", output = r#"{"title": "Salt Road"}"#))]
struct Movie {
    title: String,
    #[llm(range = 1888..)]
    year: u16,
}

#[derive(LlmOutput)]
struct Zeros {
    #[llm(range = 1..=5, default)]
    stars: u8,
    #[llm(range = 1..=5, default)]
    may_be_none: Option<u8>,
    #[llm(range = 0.0..=1.0, default)]
    may_be_zero: f64,
}

fn main() {}
