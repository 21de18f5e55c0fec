use typed_llm::LlmOutput;

#[derive(LlmOutput)]
#[llm(rename_all = "camelCase")]
struct Fields {
    user_id: u32,
    #[llm(rename = "userId")]
    owner: u32,
    #[serde(alias = "userId")]
    author: u32,
}

#[derive(LlmOutput)]
#[llm(rename_all = "lowercase")]
enum Variants {
    Http,
    HTTP,
}

#[derive(LlmOutput)]
struct Typed {
    r#type: String,
}

#[derive(LlmOutput)]
#[llm(tag = "type")]
enum Tagged {
    Named { r#type: String },
    Inner(Typed),
    Text(String),
    Pair(u8, u8),
}

#[derive(LlmOutput)]
struct Flat {
    r#type: String,
    #[llm(flatten)]
    typed: Typed,
    #[llm(flatten)]
    list: Vec<u8>,
}

#[derive(LlmOutput)]
#[llm(untagged)]
enum Alike {
    Name(String),
    Title(String),
    Person { name: String, age: Option<u8> },
    Company { name: String },
    None,
    Unknown,
}

fn main() {}
