use typed_llm::LlmOutput;

#[derive(LlmOutput)]
#[llm(strict_for(openai, anthropic, gemini))]
struct Outline {
    children: Vec<Outline>,
}

#[derive(LlmOutput)]
#[llm(strict_for(anthropic))]
struct Book {
    outline: Option<Outline>,
}

#[derive(LlmOutput)]
struct Five<T> {
    a: T,
    b: T,
    c: T,
    d: T,
    e: T,
}

#[derive(LlmOutput)]
#[llm(strict_for(openai, anthropic))]
struct Optionals {
    all: Five<Five<Option<u8>>>,
}

#[derive(LlmOutput)]
enum Either {
    Left(u8),
    Right(u8),
}

#[derive(LlmOutput)]
#[llm(strict_for(anthropic))]
struct Unions {
    all: Five<Five<Either>>,
}

macro_rules! chain {
    ($outer:ident $inner:ident $($rest:ident)*) => {
        #[derive(LlmOutput)]
        struct $outer {
            items: Option<Vec<$inner>>,
        }
        chain!($inner $($rest)*);
    };
    ($last:ident) => {};
}

chain!(A B C D E F G H I J u8);

#[derive(LlmOutput)]
#[llm(strict_for(openai, gemini))]
struct Deep {
    first: A,
}

#[derive(LlmOutput)]
struct Row {
    a: Five<u8>,
    b: (u8, u8, u8, u8, u8, u8, u8, u8, u8, u8),
}

#[derive(LlmOutput)]
#[llm(strict_for(azure))]
struct Wide(Row, Ten, Ten, Ten, Ten, Ten, Ten, Ten, Ten);

type Ten = (u8, u8, u8, u8, u8, u8, u8, u8, u8, u8);

#[derive(LlmOutput)]
#[llm(strict_for(openai, gemini))]
struct Untyped {
    data: serde_json::Value,
}

fn main() {}
