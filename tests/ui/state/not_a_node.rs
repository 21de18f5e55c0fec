use typed_llm_graph::{Graph, State};

#[derive(State)]
struct Count {
    count: u8,
}

fn returns_a_number(state: Count) -> u8 {
    state.count
}

async fn takes_a_string(_: String) {}

fn main() {
    let _ = Graph::<Count>::new().node("a", returns_a_number);
    let _ = Graph::<Count>::new().node("b", takes_a_string);
}
