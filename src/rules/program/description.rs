//! Reads and checks a rules program's answer to `describe`.

use anyhow::{Result, anyhow, ensure};

use crate::{
    games::GameKind,
    protocol::Description,
    rules::{MAX_PLAYERS, MaxPlies},
    text::{printable, shortened, suggestion},
};

/// The name of a game or of a role has at most this many characters.
const MAX_NAME_CHARACTERS: usize = 64;

const OPTIONAL_REQUESTS: [&str; 3] = ["guess", "estimate", "draw"];

/// The optional requests that a program answers.
pub(super) struct Abilities {
    pub guess: bool,
    pub estimate: bool,
    pub draw: bool,
}

impl Abilities {
    pub fn of(description: &Description) -> Self {
        let can = |request| description.can.iter().flatten().any(|listed| listed == request);
        let [guess, estimate, draw] = OPTIONAL_REQUESTS.map(can);
        Self { guess, estimate, draw }
    }
}

/// Returns the description's own limit. One that is higher than a log allows is lowered to that.
pub(super) fn max_plies(description: &Description) -> Option<MaxPlies> {
    description.max_plies.map(|plies| plies.try_into().unwrap_or(MaxPlies::MOST))
}

pub(super) fn read(line: &[u8]) -> Result<Description> {
    let example = r#"{"name":"nim","min_players":2,"max_players":2}"#;
    let description: Description = serde_json::from_slice(line).map_err(|error| {
        let cause = error.to_string().replace("line 1 ", "");
        anyhow!("gave a description that is wrong ({cause}); the least that works is {example}")
    })?;
    let Description { name, min_players, max_players, roles, .. } = &description;
    for name in [name].into_iter().chain(roles.iter().flatten()) {
        let is_plain = printable(name) == *name && name.trim() == name;
        ensure!(
            is_plain && (1..=MAX_NAME_CHARACTERS).contains(&name.chars().count()),
            "gave the name `{}`; a game's or a role's name is one line of 1 to \
             {MAX_NAME_CHARACTERS} characters, with no space at its ends",
            printable(&shortened(name, 80))
        );
    }
    let is_free = name.parse::<GameKind>().is_err();
    ensure!(
        is_free,
        "gave the name `{name}`, which one of Palestra's own games has; choose another"
    );
    ensure!(
        2 <= *min_players && min_players <= max_players && *max_players <= MAX_PLAYERS,
        "gave `min_players` {min_players} and `max_players` {max_players}; they must be in that \
         order, and from 2 to {MAX_PLAYERS}"
    );
    let roles = roles.as_ref().map_or(0, Vec::len);
    ensure!(
        roles == 0 || roles == *max_players,
        "gave {roles} `roles` for {max_players} seats; give one for each seat, up to `max_players`"
    );
    ensure!(description.max_plies != Some(0), "gave `max_plies` 0; it must be at least 1");
    // A later release may have more requests, so an unknown one is no error.
    for request in description.can.iter().flatten() {
        if !OPTIONAL_REQUESTS.contains(&request.as_str()) {
            let (near, request) = (suggestion(request, OPTIONAL_REQUESTS), shortened(request, 40));
            tracing::warn!(
                "{name}: Palestra never asks `{}`, which `can` lists{near}",
                printable(&request)
            );
        }
    }
    Ok(description)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn with(key: &str, value: Value) -> Result<Description> {
        let mut description = json!({"name": "nim", "min_players": 2, "max_players": 3});
        description[key] = value;
        read(description.to_string().as_bytes())
    }

    #[test]
    fn a_wrong_description_is_refused_with_its_cause() {
        let cases = [
            ("name", json!("Three Musketeers"), "one of Palestra's own games"),
            ("name", json!("a\nb"), "one line"),
            ("name", json!(""), "one line"),
            ("min_players", json!(1), "from 2 to 16"),
            ("min_players", json!(4), "in that order"),
            ("max_players", json!(17), "from 2 to 16"),
            ("max_players", json!("two"), "invalid type"),
            ("roles", json!(["fox", "hounds"]), "2 `roles` for 3 seats"),
            ("max_plies", json!(0), "at least 1"),
        ];
        for (key, value, cause) in cases {
            let error = with(key, value).err().unwrap().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn a_null_or_an_unknown_field_counts_as_none() {
        for key in ["options", "hidden", "version", "roles", "can", "max_plies", "author"] {
            assert_eq!(with(key, Value::Null).unwrap().name, "nim");
        }
    }
}
