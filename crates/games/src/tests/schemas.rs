//! Checks that the schemas of the games describe their views and options.

use schemars::generate::SchemaSettings;

use crate::{Game, GameKind, golden::check_schema, with_game};

#[test]
fn the_schemas_are_those_of_the_types() {
    let folder = "../../protocol/schemas";
    let sent = || SchemaSettings::default().for_serialize();
    for kind in GameKind::ALL {
        with_game!(kind, G => {
            check_schema::<<G as Game>::View>(folder, &format!("{kind}.state"), sent());
            check_schema::<<G as Game>::Options>(folder, &format!("{kind}.options"), sent());
        });
    }
}
