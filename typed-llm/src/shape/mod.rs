//! The description of a type, which the derive emits as constant data.

mod cache;

use std::any::TypeId;

pub(crate) use cache::PerType;

use crate::rules::{Context, Format, Invalid, Rules};

/// Reaches a shape lazily, which is what lets a type contain itself.
pub type ShapeRef = fn() -> &'static Shape;

/// Reads clean JSON as a Rust type and runs its validators: whatever a [`Kind`] cannot express.
pub type Check = fn(&str, &Context) -> Result<(), Invalid>;

/// One type.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// Present on derived types.
    pub name: Option<Name>,
    /// The doc comment, or empty.
    pub description: &'static str,
    /// Examples, each as JSON.
    pub examples: &'static [&'static str],
    /// What the type looks like in JSON.
    pub kind: Kind,
    /// Present when JSON that fits `kind` can still be refused.
    pub check: Option<Check>,
}

impl Shape {
    /// A shape with nothing but its kind.
    pub const fn of(kind: Kind) -> Self {
        Self { name: None, description: "", examples: &[], kind, check: None }
    }
}

/// The identity of a derived type.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    /// The name after `rename`, without generic arguments.
    pub text: &'static str,
    /// `TypeId::of::<Self>`, which tells `Page<A>` from `Page<B>`.
    pub id: fn() -> TypeId,
    /// `type_name::<Self>`.
    pub rust: fn() -> &'static str,
}

/// What a type looks like in JSON.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// Any JSON.
    Any,
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool,
    /// A whole number.
    Integer(Integer),
    /// An `f32`.
    F32,
    /// An `f64`.
    F64,
    /// A decimal number, as a number or as a string.
    Decimal,
    /// A string of one character.
    Char,
    /// Any string.
    Text,
    /// A string that a type such as `Uuid` parses.
    Formatted(Syntax),
    /// The value or `null`. A field of this kind may be absent.
    Optional(ShapeRef),
    /// An array of one type.
    List {
        /// The items' type.
        item: ShapeRef,
        /// The count of a Rust array.
        exactly: Option<usize>,
        /// Whether it is a set.
        unique: bool,
    },
    /// An object with any keys.
    Map {
        /// A string, an integer, a unit enum or a newtype of one.
        key: ShapeRef,
        /// The values' type.
        value: ShapeRef,
    },
    /// A struct or a Rust tuple.
    Struct {
        /// The fields.
        body: Body,
        /// The key and value of a constant field that comes first.
        tag: Option<(&'static str, &'static str)>,
    },
    /// An enum.
    Enum {
        /// How JSON says which variant it is.
        tagging: Tagging,
        /// The variants that can be read.
        variants: &'static [Variant],
    },
}

/// The values of an integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    /// The least.
    pub min: i128,
    /// The greatest.
    pub max: u128,
    /// Whether 0 is left out.
    pub nonzero: bool,
}

/// The syntax of a [`Kind::Formatted`] string.
#[derive(Clone, Copy, Debug)]
pub enum Syntax {
    /// One that JSON Schema names.
    Format(Format),
    /// One that it does not, such as a time with no offset.
    Other {
        /// A regular expression for the schema.
        pattern: &'static str,
        /// A phrase for the model, such as "a time as HH:MM:SS".
        description: &'static str,
    },
}

impl Syntax {
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Format(format) => format.describe(),
            Self::Other { description, .. } => description,
        }
    }
}

/// The fields of a struct or variant, less the skipped ones.
#[derive(Clone, Copy, Debug)]
pub enum Body {
    /// None: `null`, or nothing beside a tag.
    Unit,
    /// One, written as itself. Also `transparent`, `from` and `try_from`.
    Newtype(&'static Field),
    /// An array.
    Tuple(&'static [Field]),
    /// An object.
    Named {
        /// In declared order.
        fields: &'static [Field],
        /// Whether an unknown key is an issue instead of a repair.
        deny_unknown: bool,
    },
}

/// One field.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The wire name; empty in a tuple or newtype.
    pub name: &'static str,
    /// Other keys that are read as this field.
    pub aliases: &'static [&'static str],
    /// The doc comment, or empty.
    pub description: &'static str,
    /// Examples, each as JSON.
    pub examples: &'static [&'static str],
    /// The field's type.
    pub shape: ShapeRef,
    /// Its constraints.
    pub rules: &'static Rules,
    /// Whether it takes a default when absent.
    pub has_default: bool,
    /// The default as JSON, when it is a literal.
    pub default_json: Option<&'static str>,
    /// Whether its keys lie in the enclosing object.
    pub flatten: bool,
    /// Present with `validate` or `via_serde`.
    pub check: Option<Check>,
}

impl Field {
    /// A field with no attributes.
    pub const fn new(name: &'static str, shape: ShapeRef) -> Self {
        Self {
            name,
            aliases: &[],
            description: "",
            examples: &[],
            shape,
            rules: &Rules::NONE,
            has_default: false,
            default_json: None,
            flatten: false,
            check: None,
        }
    }

    /// Whether the field may be absent.
    pub fn is_optional(&self) -> bool {
        self.has_default || matches!((self.shape)().kind, Kind::Optional(_))
    }
}

/// One variant.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// The wire name.
    pub name: &'static str,
    /// Other names that are read as this variant.
    pub aliases: &'static [&'static str],
    /// The doc comment, or empty.
    pub description: &'static str,
    /// Examples, each as JSON.
    pub examples: &'static [&'static str],
    /// The fields.
    pub body: Body,
}

/// serde's four ways to write an enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tagging {
    /// `"Unit"` or `{"Variant": body}`.
    External,
    /// `{tag: "Variant", ...fields}`.
    Internal {
        /// The tag's key.
        tag: &'static str,
    },
    /// `{tag: "Variant", content: body}`.
    Adjacent {
        /// The tag's key.
        tag: &'static str,
        /// The body's key.
        content: &'static str,
    },
    /// The body alone.
    Untagged,
}
