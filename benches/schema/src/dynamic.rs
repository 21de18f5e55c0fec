//! Run-time schemas. The peer compiles a validator, and parses with serde_json before it validates.

use jsonschema::Validator;
use serde_json::Value;
use typed_llm::Dialect;
use typed_llm::dynamic::JsonSchema;

use crate::generate::{Case, cases};
use crate::timing::{compare, heading, row};

fn validator(schema: &Value) -> Validator {
    jsonschema::options().should_validate_formats(true).build(schema).unwrap()
}

pub fn import() {
    let cases: Vec<_> = cases().into_iter().filter(|case| !case.name.ends_with("rows")).collect();
    heading("importing a schema", "jsonschema");
    for Case { name, schema, .. } in &cases {
        row(name, compare(|| JsonSchema::new(schema).unwrap(), || validator(schema)));
    }
    heading("the same, then a dialect and TypeScript", "jsonschema");
    for Case { name, schema, .. } in &cases {
        let ours = || {
            let imported = JsonSchema::new(schema).unwrap();
            imported.schema().for_dialect(Dialect::Gemini).unwrap();
            imported.schema().typescript().len()
        };
        row(name, compare(ours, || validator(schema)));
    }
}

pub fn reply() {
    let cases = cases();
    for (title, before) in
        [("a clean reply", ""), ("after prose (the peers get it cut out)", "Here it is: ")]
    {
        heading(title, "both peers");
        for Case { name, schema, reply } in &cases {
            let (imported, validator) = (JsonSchema::new(schema).unwrap(), validator(schema));
            let json = reply.to_string();
            let text = format!("{before}{json}");
            let ours = || imported.parse(&text).ok();
            let peer = || json.parse().ok().filter(|value: &Value| validator.is_valid(value));
            assert_eq!([ours().as_ref(), peer().as_ref()], [Some(reply); 2]);
            row(&format!("{name}, {} bytes", json.len()), compare(ours, peer));
        }
    }
}
