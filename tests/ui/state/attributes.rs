use typed_llm_graph::State;

#[derive(State)]
#[state(default)]
struct Notes {
    #[state(apend)]
    lines: Vec<String>,
    #[state(append, reduce = std::cmp::max)]
    tags: Vec<String>,
    #[state(reduce = "max")]
    best: u8,
    #[state(default, default = 1)]
    tries: u8,
    #[state(keep_if_none)]
    title: String,
}

fn main() {
    // The type is still a state, so its uses add no errors.
    let _ = typed_llm_graph::Graph::<Notes>::new();
}
