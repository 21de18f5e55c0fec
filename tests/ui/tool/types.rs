use typed_llm::{Client, tool, tools};

struct Cup;

#[tool]
async fn brew() -> Cup {
    Cup
}

#[tool]
async fn try_to_brew() -> Result<Cup, String> {
    Ok(Cup)
}

struct Shop;

#[tools]
impl Shop {
    fn close(&mut self) {}
}

fn unmarked(_: String) {}

fn offer(client: &Client) {
    let _ = client.extract::<String>("text").tools(&Shop);
    let _ = client.extract::<String>("text").tools(&mut Cup);
    let _ = client.extract::<String>("text").tool(unmarked);
}

fn main() {}
