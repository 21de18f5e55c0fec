//! JSON Schema, its provider dialects, and TypeScript.

mod canonical;
mod choices;
mod dialect;
pub(crate) mod document;
mod error;
mod integer_keys;
pub(crate) mod keywords;
pub(crate) mod names;
mod notes;
mod tools;
mod typescript;
mod wire;

use std::any::TypeId;
use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::{Serialize, Serializer};
use serde_json::Value;

pub use dialect::Dialect;
pub(crate) use dialect::{Limits, Recursion, Tally};
pub use error::SchemaError;
pub(crate) use tools::Union;
pub use wire::WireSchema;

use crate::output::LlmOutput;
use crate::shape::{PerType, Shape};
use document::Document;
use keywords::VERBATIM;

/// The schema of `T`, which is built on first use.
///
/// ```
/// use typed_llm::{Dialect, LlmOutput};
///
/// #[derive(LlmOutput)]
/// struct Review {
///     #[llm(range = 1..=5)]
///     stars: u8,
///     comment: Option<String>,
/// }
///
/// let schema = typed_llm::schema::<Review>();
/// assert_eq!(schema.json()["properties"]["stars"]["maximum"], 5);
/// assert_eq!(schema.for_dialect(Dialect::OpenAi)?.json()["required"][1], "comment");
/// # Ok::<(), typed_llm::SchemaError>(())
/// ```
pub fn schema<T: LlmOutput>() -> &'static Schema {
    cached(TypeId::of::<T>(), T::SHAPE, T::SHOTS)
}

fn cached(id: TypeId, shape: &'static Shape, shots: &[(&str, &str)]) -> &'static Schema {
    static SCHEMAS: PerType<Schema> = PerType::new();
    SCHEMAS.get_or_make(id, || Schema::new(canonical::source(shape, shots)))
}

/// What a model is told about a type, in each form that a provider takes. Clones share the work.
#[derive(Clone)]
pub struct Schema(Arc<Inner>);

/// What all forms of a schema are made from.
#[derive(Clone)]
pub(crate) struct Source {
    /// The name as people read it; empty if there is none.
    pub(crate) title: String,
    pub(crate) document: Document,
    /// Present when each alternative of the root can be a tool.
    pub(crate) union: Option<Union>,
    pub(crate) shots: Vec<(String, Value)>,
}

type PerDialect<T> = [OnceLock<Result<T, SchemaError>>; Dialect::COUNT];

struct Inner {
    source: Arc<Source>,
    name: String,
    description: String,
    examples: Vec<Value>,
    is_text: bool,
    is_optional: bool,
    has_verbatim: bool,
    json: OnceLock<Value>,
    typescript: OnceLock<String>,
    whole: PerDialect<WireSchema>,
    tools: PerDialect<Vec<WireSchema>>,
}

impl Schema {
    pub(crate) fn new(source: Source) -> Self {
        let document = &source.document;
        let (root, present) = (document.resolve(&document.root), document.present(&document.root));
        let note =
            |key| [&document.root, root, present].into_iter().find_map(|schema| schema.get(key));
        Self(Arc::new(Inner {
            name: names::identifier(&source.title),
            description: note("description").and_then(Value::as_str).unwrap_or_default().to_owned(),
            examples: note("examples").and_then(Value::as_array).cloned().unwrap_or_default(),
            is_text: source.title.is_empty()
                && root["type"] == "string"
                && root.as_object().is_some_and(|it| it.len() == 1),
            is_optional: keywords::takes_null(root),
            has_verbatim: document.any(|schema| schema.get(VERBATIM).is_some()),
            source: Arc::new(source),
            json: OnceLock::new(),
            typescript: OnceLock::new(),
            whole: PerDialect::default(),
            tools: PerDialect::default(),
        }))
    }

    /// The type's name, in a form that every provider takes for a tool.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The type's doc comment, or empty.
    pub fn description(&self) -> &str {
        &self.0.description
    }

    /// The canonical JSON Schema (draft 2020-12), with fields in declared order.
    pub fn json(&self) -> &Value {
        self.0.json.get_or_init(|| self.0.source.document.canonical(&self.0.source.title))
    }

    /// A compact TypeScript type, with descriptions and constraints as comments.
    pub fn typescript(&self) -> &str {
        self.0
            .typescript
            .get_or_init(|| typescript::render(&self.0.source.document, &self.0.source.title))
    }

    /// The whole value as one schema in a provider's dialect.
    ///
    /// # Errors
    ///
    /// When the provider's strict mode would refuse it. [`Dialect::Standard`] and
    /// [`Dialect::Local`] refuse nothing.
    pub fn for_dialect(&self, dialect: Dialect) -> Result<&WireSchema, SchemaError> {
        let whole = self.0.whole[dialect as usize]
            .get_or_init(|| tools::whole(self, dialect, dialect != Dialect::Local));
        whole.as_ref().map_err(Clone::clone)
    }

    /// The tools through which a model can give the value: one for each variant of a union, or else one.
    pub fn tools(&self) -> &[WireSchema] {
        self.tools_for(Dialect::Standard).unwrap_or_default()
    }

    /// The [`tools`](Self::tools) in a provider's dialect.
    ///
    /// # Errors
    ///
    /// When the provider's strict mode would refuse one of them, or all of them in one request.
    pub fn tools_for(&self, dialect: Dialect) -> Result<&[WireSchema], SchemaError> {
        self.0.tools[dialect as usize]
            .get_or_init(|| tools::all(self, dialect))
            .as_deref()
            .map_err(Clone::clone)
    }

    /// The schema with the string at `path`, such as `lines[].category`, narrowed to `values`.
    ///
    /// # Errors
    ///
    /// When `path` leads to no string, or `values` is empty.
    pub fn with_choices(
        &self,
        path: &str,
        values: &[impl AsRef<str>],
    ) -> Result<Self, SchemaError> {
        let mut source = Source::clone(&self.0.source);
        choices::narrow(
            &mut source.document,
            path,
            &values.iter().map(AsRef::as_ref).collect::<Vec<_>>(),
        )?;
        Ok(Self::new(source))
    }

    /// The type's `example`s that have no input.
    pub fn examples(&self) -> &[Value] {
        &self.0.examples
    }

    /// The type's `example(input = ..., output = ...)`s, in order.
    pub fn shots(&self) -> &[(String, Value)] {
        &self.0.source.shots
    }

    /// Whether the value is any string at all, so that a plain reply will do.
    pub fn is_text(&self) -> bool {
        self.0.is_text
    }

    /// Whether the value may be `null`.
    pub fn is_optional(&self) -> bool {
        self.0.is_optional
    }

    /// Whether some string must be words of the input.
    pub fn has_verbatim(&self) -> bool {
        self.0.has_verbatim
    }
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Schema").field(&format_args!("{self}")).finish()
    }
}

/// The canonical JSON Schema.
impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.json().fmt(f)
    }
}

/// The canonical JSON Schema.
impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json().serialize(serializer)
    }
}
