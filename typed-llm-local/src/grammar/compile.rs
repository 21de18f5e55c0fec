//! From a schema to nodes. A keyword that is not understood restricts nothing.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::{Array, Bounds, Grammar, Node, NodeId, Object, Pattern, Property, Source};
use crate::Error;

type Schema = Map<String, Value>;

const MAX_DEPTH: usize = 256;
const MAX_NODES: usize = 100_000;

impl Grammar {
    pub fn new(schema: &Value, source: Option<&str>) -> Result<Self, Error> {
        let has_source = source.is_some();
        let mut compiler = Compiler {
            root: schema,
            has_source,
            nodes: Vec::new(),
            seen: HashMap::new(),
            depth: 0,
        };
        let root = compiler.schema(schema)?;
        let mut grammar = Self { nodes: compiler.nodes, root, source: Source::default() };
        grammar.source = Source::new(source.unwrap_or_default(), grammar.has_quotations());
        Ok(grammar)
    }
}

struct Compiler<'a> {
    root: &'a Value,
    has_source: bool,
    nodes: Vec<Node>,
    /// Sharing the node of a schema met before is also what ends recursion.
    seen: HashMap<String, NodeId>,
    depth: usize,
}

impl Compiler<'_> {
    fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn schema(&mut self, schema: &Value) -> Result<NodeId, Error> {
        if *schema == false {
            return Ok(self.add(Node::Choice(Vec::new())));
        }
        let mut schema = schema.as_object().cloned().unwrap_or_default();
        schema.retain(|key, _| {
            !["$defs", "definitions", "description", "title", "examples"].contains(&&**key)
        });
        let text = serde_json::to_string(&schema).unwrap_or_default();
        if let Some(&id) = self.seen.get(&text) {
            return Ok(id);
        }
        if self.depth > MAX_DEPTH || self.nodes.len() > MAX_NODES {
            return Err(Error::Schema(format!(
                "it nests deeper than {MAX_DEPTH}, or has over {MAX_NODES} parts"
            )));
        }
        let id = self.add(Node::Choice(Vec::new()));
        self.seen.insert(text, id);
        self.depth += 1;
        self.nodes[id] = Node::Choice(self.alternatives(schema)?);
        self.depth -= 1;
        Ok(id)
    }

    fn alternatives(&mut self, mut schema: Schema) -> Result<Vec<NodeId>, Error> {
        if let Some(Value::String(reference)) = schema.shift_remove("$ref") {
            let target = reference.strip_prefix('#').and_then(|pointer| {
                self.root
                    .pointer(&percent_encoding::percent_decode_str(pointer).decode_utf8_lossy())
            });
            let target = target
                .ok_or_else(|| Error::Schema(format!("{reference:?} is not a part of it")))?;
            return Ok(vec![self.schema(&both(&Value::Object(schema), target))?]);
        }
        if let Some(Value::Array(parts)) = schema.shift_remove("allOf") {
            return Ok(vec![self.schema(
                &parts.iter().fold(Value::Object(schema), |all, part| both(&all, part)),
            )?]);
        }
        if let Some(Value::Array(branches)) =
            schema.shift_remove("anyOf").or_else(|| schema.shift_remove("oneOf"))
        {
            let shared = Value::Object(schema);
            return branches.iter().map(|branch| self.schema(&both(&shared, branch))).collect();
        }
        let schema = Value::Object(schema);
        if let Some(values) = schema
            .get("const")
            .map(std::slice::from_ref)
            .or(schema["enum"].as_array().map(|all| &**all))
        {
            return Ok(values.iter().map(|value| self.literal(&value.to_string())).collect());
        }
        let types = match &schema["type"] {
            Value::String(name) => vec![&**name],
            Value::Array(names) => names.iter().filter_map(Value::as_str).collect(),
            _ if schema.get("properties").is_some() => vec!["object"],
            _ => vec!["object", "array", "string", "number", "boolean", "null"],
        };
        types.into_iter().map(|name| self.typed(name, &schema)).collect()
    }

    fn literal(&mut self, text: &str) -> NodeId {
        self.add(Node::Literal(text.as_bytes().into()))
    }

    fn typed(&mut self, name: &str, schema: &Value) -> Result<NodeId, Error> {
        let node = match name {
            "null" => return Ok(self.literal("null")),
            "boolean" => Node::Choice(vec![self.literal("true"), self.literal("false")]),
            "integer" | "number" => Node::Number(Bounds::new(schema, name == "integer")),
            "string" if self.has_source && schema["x-verbatim"] == true => Node::Quotation,
            "string" => Node::String(Box::new(Pattern::new(schema)?)),
            "array" => Node::Array(self.array(schema)?),
            "object" => Node::Object(self.object(schema)?),
            _ => return Err(Error::Schema(format!("{name:?} is not a type"))),
        };
        Ok(self.add(node))
    }

    fn array(&mut self, schema: &Value) -> Result<Array, Error> {
        let (first, rest) = match schema["items"].as_array() {
            Some(first) => (Some(first), &schema["additionalItems"]),
            None => (schema["prefixItems"].as_array(), &schema["items"]),
        };
        let count = |key| schema[key].as_u64().and_then(|count| usize::try_from(count).ok());
        Ok(Array {
            first: first
                .into_iter()
                .flatten()
                .map(|item| self.schema(item))
                .collect::<Result<_, _>>()?,
            rest: (*rest != false).then(|| self.schema(rest)).transpose()?,
            min: count("minItems").unwrap_or(0),
            max: count("maxItems").unwrap_or(usize::MAX),
        })
    }

    fn object(&mut self, schema: &Value) -> Result<Object, Error> {
        let mut declared = schema["properties"].as_object().cloned().unwrap_or_default();
        let others = &schema["additionalProperties"];
        // Where keys are declared, others are invited only by a schema of their own.
        let open = others.is_object() || (*others != false && declared.is_empty());
        let required: Vec<_> =
            schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
        for &name in &required {
            declared.entry(name).or_insert_with(|| others.clone());
        }
        let mut properties = Vec::new();
        for (name, value) in declared.iter().filter(|(_, value)| **value != false) {
            let key = format!("{}: ", json!(name)).into_bytes().into();
            properties.push(Property {
                key,
                value: self.schema(value)?,
                required: required.contains(&&**name),
            });
        }
        let keys = both(&json!({"type": "string"}), &schema["propertyNames"]);
        let others = if open { Some((self.schema(&keys)?, self.schema(others)?)) } else { None };
        Ok(Object { properties, others })
    }
}

/// A schema that asks for what both do. Where they disagree, the first holds.
fn both(first: &Value, second: &Value) -> Value {
    let (Value::Object(first), Value::Object(second)) = (first, second) else {
        return if *first == false || !(second.is_object() || *second == false) {
            first
        } else {
            second
        }
        .clone();
    };
    let mut merged = first.clone();
    for (key, theirs) in second {
        match (&**key, merged.get_mut(key), theirs) {
            (_, None, _) => drop(merged.insert(key.clone(), theirs.clone())),
            ("required" | "allOf", Some(Value::Array(ours)), Value::Array(theirs)) => {
                ours.extend_from_slice(theirs)
            }
            ("properties", Some(Value::Object(ours)), Value::Object(theirs)) => {
                for (name, schema) in theirs {
                    ours.entry(name)
                        .and_modify(|ours| *ours = both(ours, schema))
                        .or_insert_with(|| schema.clone());
                }
            }
            ("items", Some(ours), _) => *ours = both(ours, theirs),
            ("type", Some(ours @ Value::Array(_)), Value::String(_)) => *ours = theirs.clone(),
            ("$ref" | "anyOf" | "oneOf", Some(_), _) => {
                let later = json!({"allOf": [{ key: theirs }]});
                merged =
                    both(&Value::Object(merged), &later).as_object().cloned().unwrap_or_default();
            }
            _ => {}
        }
    }
    Value::Object(merged)
}
