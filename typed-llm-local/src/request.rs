use serde_json::Value;

/// Who wrote a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// The program's instructions.
    System,
    /// The user.
    User,
    /// The model.
    Assistant,
}

/// One turn of a conversation. Its text is never read as the model's special tokens.
#[derive(Clone, Debug)]
pub struct Message {
    pub(crate) role: Role,
    pub(crate) text: String,
}

impl Message {
    /// A turn by `role`.
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self { role, text: text.into() }
    }
}

/// What is asked of the model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The conversation so far.
    pub messages: Vec<Message>,
    /// A JSON Schema that the reply follows. No value is cut to fit it, so the caller checks
    /// ranges, the lengths of strings, and formats other than dates and times.
    pub schema: Option<Value>,
    /// The text from which strings marked `"x-verbatim": true` are quoted.
    pub source: Option<String>,
    /// The most tokens in the reply: 2,048 unless set.
    pub max_tokens: usize,
    /// At 0, the default, the likeliest token is taken.
    pub temperature: f32,
    /// The share of the probability that sampling draws from: 1 unless set.
    pub top_p: f32,
    /// Makes sampling repeatable.
    pub seed: Option<u64>,
    /// Texts that end the reply, and are left out of it.
    pub stop: Vec<String>,
}

impl Request {
    /// Asks for free text, with the defaults.
    pub fn new(messages: Vec<Message>) -> Self {
        let (schema, source, seed) = (None, None, None);
        Self {
            messages,
            schema,
            source,
            max_tokens: 2048,
            temperature: 0.0,
            top_p: 1.0,
            seed,
            stop: Vec::new(),
        }
    }
}

/// What the model wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reply {
    /// The whole text.
    pub text: String,
    /// Whether it was cut off by `max_tokens` or the end of the context.
    pub truncated: bool,
    /// A required `"x-verbatim"` key for which the model finds no value in the source. The schema
    /// made it quote something all the same, so the text is not an answer.
    pub guessed: Option<String>,
    /// The tokens of the prompt.
    pub input_tokens: usize,
    /// Those of them that an earlier request had read.
    pub cached_tokens: usize,
    /// The tokens of the reply.
    pub output_tokens: usize,
}
