use typed_llm_graph::State;

#[derive(State)]
struct Pair(u8, u8);

#[derive(State)]
enum Choice {
    Yes,
}

#[derive(State)]
struct Borrowed<'a> {
    text: &'a str,
}

fn main() {}
