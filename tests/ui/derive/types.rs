use typed_llm::LlmOutput;

struct Money;

#[derive(LlmOutput)]
struct Order {
    #[llm(length = 1..)]
    prices: Vec<Money>,
    #[llm(range = 1..)]
    count: u8,
    total: Money,
}

#[derive(LlmOutput)]
enum Payment {
    Cash(Option<Money>),
    Split(std::collections::HashMap<bool, u8>),
}

#[derive(LlmOutput)]
struct Borrowed<'a> {
    name: &'a str,
    parts: Option<&'a [u8]>,
}

#[derive(LlmOutput)]
enum Never {}

#[derive(LlmOutput)]
union Either {
    a: u8,
}

fn main() {
    let _ = typed_llm::parse::<Order>("");
    let _ = typed_llm::schema::<Borrowed>();
    let _ = typed_llm::schema::<Never>();
}
