use typed_llm::LlmOutput;

#[derive(LlmOutput)]
#[serde(remote = "std::time::Duration")]
struct Remote {
    #[serde(with = "some_module")]
    at: std::time::Instant,
    #[serde(borrow)]
    name: String,
    #[serde(length = 1..)]
    title: String,
}

#[derive(LlmOutput)]
#[serde(tag = "type")]
enum Event {
    Known,
    #[serde(untagged)]
    Loose { id: u8 },
    #[serde(other)]
    Unknown,
}

#[derive(LlmOutput)]
#[serde(transparent)]
struct Two {
    a: u8,
    b: u8,
}

fn main() {}
