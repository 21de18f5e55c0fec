use typed_llm_graph::State;

fn longer(one: &str, other: &str) -> bool {
    one.len() > other.len()
}

#[derive(State)]
struct Totals {
    #[state(append)]
    count: u8,
    #[state(reduce = longer)]
    text: String,
}

fn main() {}
