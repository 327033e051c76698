//! Plays a game through a rules program, which is a pure function behind a pipe.
//!
//! [`client`] sends the requests, [`connection`] is one running process, and [`snapshot`] and
//! [`description`] check what comes back.

mod client;
mod compact;
mod connection;
mod description;
mod failure;
mod picture;
mod repeat;
mod snapshot;
mod state;

use serde_json::{Map, Value};

pub(super) use self::state::dealer;
use self::{client::Client, description::Abilities};
use super::{Facts, MaxPlies, RulesError};
use crate::{process::Program, protocol::Description, record::RulesIdentity};

/// A rules program that has described its game.
pub(crate) struct RulesProgram {
    pub(super) identity: RulesIdentity,
    /// This is the limit that the description gives.
    pub max_plies: Option<MaxPlies>,
    description: Description,
    can: Abilities,
    client: Client,
}

impl RulesProgram {
    /// Starts `program` and has it describe its game. The description fills in the version and the
    /// roles of `identity`.
    pub fn start(program: Program, identity: RulesIdentity) -> Result<Self, RulesError> {
        let (client, description) = Client::start(program, identity.command.clone())?;
        let version = description.version.clone();
        let roles = description.roles.clone().unwrap_or_default();
        Ok(Self {
            identity: RulesIdentity { version, roles, ..identity },
            max_plies: description::max_plies(&description),
            can: Abilities::of(&description),
            description,
            client,
        })
    }

    pub fn is_hidden(&self) -> bool {
        self.description.hidden == Some(true)
    }

    pub fn default_options(&self) -> Map<String, Value> {
        self.description.options.clone().unwrap_or_default()
    }

    pub(super) fn facts(&self) -> Facts {
        let Description { name, min_players, max_players, .. } = &self.description;
        Facts {
            name: name.clone(),
            title: name.clone(),
            players: *min_players..=*max_players,
            roles: self.identity.roles.clone(),
            suggested_opening_plies: 0,
            can_look_ahead: !self.is_hidden() || self.can.guess,
            can_estimate: self.can.estimate,
        }
    }

    pub(super) fn confirm_answers(&self) -> Result<(), RulesError> {
        self.client.confirm_answers()
    }
}
