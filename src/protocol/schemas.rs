//! Checks that the schemas of the messages describe the types that the referee writes and reads.

use schemars::generate::SchemaSettings;

use super::{Request, reply::Reply};
use crate::golden::check_schema;

#[test]
fn the_schemas_are_those_of_the_types() {
    let settings = SchemaSettings::default;
    check_schema::<Request>("protocol/schemas", "request", settings().for_serialize());
    check_schema::<Reply>("protocol/schemas", "reply", settings().for_deserialize());
}
