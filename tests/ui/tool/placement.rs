use typed_llm::{tool, tools};

#[tool]
struct Shop;

impl Shop {
    #[tool]
    fn open(&self) {}
}

#[tools]
fn alone() {}

#[tools]
impl Clone for Shop {
    fn clone(&self) -> Self {
        Self
    }
}

#[tools]
impl Shop {
    fn close(self) {}

    fn stir(&self) {}

    #[llm(rename = "stir")]
    fn shake(&self) {}
}

struct Empty;

#[tools]
impl Empty {
    fn new() -> Self {
        Self
    }
}

fn main() {}
