//! Holds protocol/schemas to the types that the referee writes and reads.

use schemars::{JsonSchema, generate::SchemaSettings};

use super::{Request, reply::Reply};
use crate::{
    games::{Game, GameKind, with_game},
    golden,
};

fn check<T: JsonSchema>(name: &str, settings: SchemaSettings) {
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.insert("title".into(), name.into());
    let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    golden::check(&format!("protocol/schemas/{name}.json"), &text);
}

#[test]
fn the_schemas_are_those_of_the_types() {
    let sent = || SchemaSettings::default().for_serialize();
    check::<Request>("request", sent());
    check::<Reply>("reply", SchemaSettings::default().for_deserialize());
    for kind in GameKind::ALL {
        with_game!(kind, G => {
            check::<<G as Game>::View>(&format!("{kind}.state"), sent());
            check::<<G as Game>::Options>(&format!("{kind}.options"), sent());
        });
    }
}
