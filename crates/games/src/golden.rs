//! Checks that the generated files in the repository are up to date. The tests of both packages
//! include this file.

use std::{env, fs, path::Path};

use schemars::{
    JsonSchema, Schema,
    generate::SchemaSettings,
    transform::{RecursiveTransform, Transform},
};
use serde_json::{Value, json};

/// Returns the JSON Schema of `T` in a form that strict validators, such as Ajv, accept.
pub(crate) fn schema<T: JsonSchema>(settings: SchemaSettings) -> Schema {
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    RecursiveTransform(make_strict).transform(&mut schema);
    schema
}

fn make_strict(schema: &mut Schema) {
    // Formats such as `uint16` are not in the standard, and `minimum` and `maximum` say as much.
    schema.remove("format");
    // A null default stands for a missing field, but the field's type may not allow null.
    if schema.get("default") == Some(&Value::Null) {
        schema.remove("default");
    }
    // Ajv warns of a list of types unless it is one type and null.
    let is_union = |types: &&Vec<Value>| types.iter().filter(|name| *name != "null").count() > 1;
    if let Some(types) = schema.get("type").and_then(Value::as_array).filter(is_union) {
        let choice = |name: &Value| match schema.get("items") {
            Some(items) if name == "array" => json!({ "type": name, "items": items }),
            _ => json!({ "type": name }),
        };
        let choices = types.iter().map(choice).collect();
        schema.insert("anyOf".into(), choices);
        schema.remove("type");
        schema.remove("items");
    }
}

/// Checks the schema of `T` that is kept in `folder` under `name`.
#[track_caller]
pub(crate) fn check_schema<T: JsonSchema>(folder: &str, name: &str, mut settings: SchemaSettings) {
    // These schemas mean the same in drafts 7 to 2020-12, and Ajv refuses a schema that names any
    // draft but the one that it was set up for. So they name none.
    settings.meta_schema = None;
    let mut schema = schema::<T>(settings);
    schema.insert("title".into(), name.into());
    check(
        &format!("{folder}/{name}.json"),
        &(serde_json::to_string_pretty(&schema).unwrap() + "\n"),
    );
}

/// Panics unless the file holds `text`. With `PALESTRA_UPDATE=1`, it writes the file instead.
/// The path starts from the folder of the package that is being tested.
#[track_caller]
pub(crate) fn check(relative_path: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(relative_path);
    if env::var_os("PALESTRA_UPDATE").is_some_and(|value| value == "1") {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
    }
    let kept = fs::read_to_string(&path).unwrap_or_default();
    let same = kept.lines().zip(text.lines()).take_while(|(old, new)| old == new).count();
    assert!(
        kept == text,
        "{relative_path} is stale from line {}; `PALESTRA_UPDATE=1 cargo test` rewrites it",
        same + 1
    );
}
