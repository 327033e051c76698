//! Checks that the schemas of the messages describe the types that the referee writes and reads.

use schemars::generate::SchemaSettings;

use super::{Description, Request, RulesAnswer, RulesRequest, reply::Reply};
use crate::golden::check_schema;

#[test]
fn the_schemas_are_those_of_the_types() {
    let settings = SchemaSettings::default;
    check_schema::<Request>("protocol/schemas", "request", settings().for_serialize());
    check_schema::<Reply>("protocol/schemas", "reply", settings().for_deserialize());
    check_schema::<RulesRequest>("protocol/schemas", "rules-request", settings().for_serialize());
    check_schema::<Description>(
        "protocol/schemas",
        "rules-description",
        settings().for_deserialize(),
    );
    check_schema::<RulesAnswer>("protocol/schemas", "rules-answer", settings().for_deserialize());
}
