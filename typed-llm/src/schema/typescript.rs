//! A JSON Schema as TypeScript, which says the same in far fewer tokens.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::document::Document;
use super::keywords::{
    Object, alternatives, drop_needless_null, members, properties, referent, takes_null, types,
};
use super::names::identifier;
use super::notes::in_words;

/// The keywords that the type itself expresses.
const STRUCTURAL: &[&str] = &[
    "$ref",
    "additionalProperties",
    "allOf",
    "anyOf",
    "const",
    "description",
    "enum",
    "items",
    "oneOf",
    "prefixItems",
    "properties",
    "required",
    "type",
];

const RESERVED: &[&str] = &[
    "Record", "Partial", "string", "number", "boolean", "null", "unknown", "never", "object", "any",
];

pub(super) fn render(document: &Document, title: &str) -> String {
    let mut declared = document.reached(&document.root);
    let root_name = if title.is_empty() { "Answer".into() } else { identifier(title) };
    if document.root_name().is_none() {
        declared.insert(0, (&root_name, &document.root));
    }
    // In reverse, so that a definition keeps its name when the root has the same.
    let mut taken: HashSet<String> = RESERVED.iter().map(|&word| word.into()).collect();
    let mut names = Vec::new();
    for (name, _) in declared.iter().rev() {
        let mut name = name.replace('-', "_");
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        names.push(name);
    }
    names.reverse();
    let writer = Writer {
        names: declared.iter().map(|(def, _)| *def).zip(names.iter().map(String::as_str)).collect(),
    };
    let declarations =
        declared.iter().zip(&names).enumerate().map(|(index, ((_, schema), name))| {
            let mut written = writer.write(schema);
            if index == 0 && !title.is_ascii() {
                written.description.insert(0, title.into());
            }
            written.line(&format!("type {name} = "))
        });
    declarations.collect::<Vec<_>>().join("\n")
}

/// A type, and what must be said beside it.
#[derive(Default)]
struct Written {
    text: String,
    description: Vec<String>,
    constraints: Vec<String>,
    /// Whether it needs brackets before `[]`.
    is_compound: bool,
}

impl Written {
    fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    fn has_comment(&self) -> bool {
        !self.description.is_empty() || !self.constraints.is_empty()
    }

    fn comment(&self) -> String {
        let (description, constraints) = (self.description.join("\n"), self.constraints.join(", "));
        if description.is_empty() || constraints.is_empty() {
            description + &constraints
        } else {
            format!("{description} ({constraints})")
        }
    }

    /// The type after `head`, with its comment. What follows must start a new line.
    fn line(&self, head: &str) -> String {
        let comment = self.comment();
        // Each of these ends a comment in TypeScript.
        let lines: Vec<_> = comment
            .split(['\n', '\r', '\u{2028}', '\u{2029}'])
            .filter(|line| !line.trim().is_empty())
            .collect();
        let head = if self.text.starts_with('\n') { head.trim_end() } else { head };
        match lines[..] {
            [comment] if !self.text.contains('\n') => format!("{head}{} // {comment}", self.text),
            _ => lines
                .iter()
                .map(|line| format!("// {line}\n"))
                .chain([format!("{head}{}", self.text.trim_end())])
                .collect(),
        }
    }

    /// The type, with its comment inside it.
    fn inline(&self) -> String {
        if self.has_comment() {
            format!("{} /* {} */", self.text, self.comment().replace("*/", "* /"))
        } else {
            self.text.clone()
        }
    }

    fn grouped(&self) -> String {
        if self.is_compound { format!("({})", self.text) } else { self.text.clone() }
    }

    /// A collection of this type, which takes over its comment.
    fn within(self, text: String) -> Self {
        Self {
            constraints: self
                .has_comment()
                .then(|| format!("each: {}", self.comment()))
                .into_iter()
                .collect(),
            ..Self::plain(text)
        }
    }
}

struct Writer<'a> {
    names: HashMap<&'a str, &'a str>,
}

impl Writer<'_> {
    fn write(&self, schema: &Value) -> Written {
        let Value::Object(keywords) = schema else {
            return Written::plain(if schema == false { "never" } else { "unknown" });
        };
        let mut written = self.structure(schema);
        for part in schema["allOf"].as_array().into_iter().flatten().map(|part| self.write(part)) {
            if part.text != "unknown" {
                (written.text, written.is_compound) =
                    (format!("{} & {}", written.grouped(), part.grouped()), false);
            }
            written.description.extend(part.description);
            written.constraints.extend(part.constraints);
        }
        let is_said = |keyword: &str| match keyword {
            "minItems" | "maxItems" => {
                schema["prefixItems"].as_array().is_some_and(|items| schema[keyword] == items.len())
            }
            "propertyNames" => self.key(schema).is_some(),
            _ => STRUCTURAL.contains(&keyword),
        };
        let unsaid: Object = keywords
            .iter()
            .filter(|(keyword, _)| !is_said(keyword))
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        let is_integer = types(schema).contains(&"integer")
            && !keywords.contains_key("enum")
            && !keywords.contains_key("const");
        let mut constraints = in_words(&unsaid, is_integer);
        match constraints.first_mut() {
            Some(first) if is_integer && first.trim_start_matches('u').starts_with("int") => {}
            Some(first) if is_integer => first.insert_str(0, "integer "),
            None if is_integer => constraints.push("integer".into()),
            _ => {}
        }
        written.constraints.splice(..0, constraints);
        written.description.splice(..0, schema["description"].as_str().map(str::to_owned));
        written
    }

    fn structure(&self, schema: &Value) -> Written {
        let literal = |value: &Value| Written::plain(value.to_string());
        if let Some(name) = referent(schema) {
            Written::plain(*self.names.get(name).unwrap_or(&"unknown"))
        } else if let Some(value) = schema.get("const") {
            literal(value)
        } else if let Some(values) = schema["enum"].as_array() {
            union(values.iter().map(literal).collect())
        } else if let Some(forms) = alternatives(schema) {
            union(forms.iter().map(|form| self.write(form)).collect())
        } else if schema.get("type").is_none() {
            Written::plain("unknown")
        } else {
            let of_type = |name| match name {
                "object" => self.object(schema),
                "array" => self.array(schema),
                "integer" => Written::plain("number"),
                name => Written::plain(name),
            };
            union(types(schema).into_iter().map(of_type).collect())
        }
    }

    fn array(&self, schema: &Value) -> Written {
        let rest = schema
            .get("items")
            .map_or_else(|| Written::plain("unknown"), |items| self.write(items));
        let list = format!("{}[]", rest.grouped());
        let Some(first) = schema["prefixItems"].as_array() else { return rest.within(list) };
        let mut items: Vec<_> = first.iter().map(|item| self.write(item).inline()).collect();
        if schema["maxItems"] != first.len() && rest.text != "never" {
            items.push(format!("...{list}"));
        }
        rest.within(format!("[{}]", items.join(", ")))
    }

    /// The type of a map's keys, if it is a set of names.
    fn key(&self, schema: &Value) -> Option<String> {
        let keys = schema.get("propertyNames").filter(|_| properties(schema).next().is_none())?;
        Some(self.write(keys))
            .filter(|keys| keys.text.trim_start_matches(['\n', '|', ' ']).starts_with('"'))
            .map(|keys| keys.inline())
    }

    fn object(&self, schema: &Value) -> Written {
        let member = |(key, property, is_required): (&String, &Value, bool)| {
            let is_word = |letter: char| letter.is_alphanumeric() || letter == '_' || letter == '$';
            let is_bare =
                key.chars().all(is_word) && key.starts_with(|letter: char| !letter.is_numeric());
            let name = if is_bare { key.clone() } else { Value::from(key.as_str()).to_string() };
            let mut property = Cow::Borrowed(property);
            if !is_required && takes_null(&property) {
                drop_needless_null(property.to_mut());
            }
            (format!("{name}{}: ", if is_required { "" } else { "?" }), self.write(&property))
        };
        let members: Vec<_> = members(schema).map(member).collect();
        let others = schema.get("additionalProperties").filter(|others| *others != false);
        let others = others.map(|others| self.write(others)).map(|values| {
            let record = match self.key(schema) {
                Some(keys) => format!("Partial<Record<{keys}, {}>>", values.text),
                None => format!("Record<string, {}>", values.text),
            };
            values.within(record)
        });
        if members.is_empty() && schema["additionalProperties"] != false {
            return others.unwrap_or_else(|| Written::plain("object"));
        }
        let lines: Vec<_> = members.iter().map(|(head, written)| written.line(head)).collect();
        let is_tall = members.iter().any(|(_, it)| it.has_comment() || it.text.contains('\n'));
        let text = if is_tall {
            format!("{{\n{}\n}}", lines.join("\n"))
        } else {
            format!("{{{}}}", lines.join(", "))
        };
        match others {
            Some(others) => Written {
                is_compound: true,
                ..Written::plain(format!("{text} & {}", others.inline()))
            },
            None => Written::plain(text),
        }
    }
}

fn union(mut forms: Vec<Written>) -> Written {
    let is_null = |form: &Written| form.text == "null" && !form.has_comment();
    let is_tall = |form: &Written| form.has_comment() || form.text.contains('\n');
    match &mut forms[..] {
        [] => Written::plain("never"),
        [only] => std::mem::take(only),
        [value, null] if is_null(null) => Written {
            text: format!("{} | null", value.text),
            is_compound: true,
            ..std::mem::take(value)
        },
        forms if forms.iter().any(is_tall) => {
            let line = |form: &Written| {
                if form.is_compound {
                    Written::plain(format!("({})", form.inline())).line("| ")
                } else {
                    form.line("| ")
                }
            };
            let text = format!("\n{}\n", forms.iter().map(line).collect::<Vec<_>>().join("\n"));
            Written { is_compound: true, ..Written::plain(text) }
        }
        forms => Written {
            is_compound: true,
            ..Written::plain(forms.iter().map(|form| &*form.text).collect::<Vec<_>>().join(" | "))
        },
    }
}
