//! The roads on one card.

use std::{array, iter};

use serde::{Deserialize, Serialize};

/// Ports are numbered clockwise, two to a side, from the left of the top side.
pub(crate) const PORTS: u8 = 8;

/// Returns the port of the next card that `port` meets.
pub(super) fn facing(port: u8) -> u8 {
    port ^ 5
}

/// A set of ports that are joined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Road(u8);

impl Road {
    /// Lists the road's ports in rising order.
    pub(crate) fn ports(self) -> impl Iterator<Item = u8> {
        let mut left = self.0;
        iter::from_fn(move || {
            let port = (left != 0).then(|| left.trailing_zeros() as u8)?;
            left &= left - 1;
            Some(port)
        })
    }

    /// Returns the road's lowest port, which is its name in moves and views.
    pub(crate) fn name(self) -> u8 {
        self.0.trailing_zeros() as u8
    }
}

/// The eight ports of a card, split into roads. The ports of a road are in rising order, and the
/// roads are in the order of their lowest ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "Vec<Vec<u8>>", into = "Vec<Vec<u8>>")]
pub(crate) struct Roads([Road; PORTS as usize]);

impl Roads {
    pub(crate) fn at(self, port: u8) -> Road {
        self.0[usize::from(port)]
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = Road> {
        (0..PORTS).filter_map(move |port| Some(self.at(port)).filter(|road| road.name() == port))
    }

    /// Returns the roads of the card after it is turned by 180°.
    pub(super) fn turned(self) -> Self {
        Self(array::from_fn(|port| Road(self.0[port ^ 4].0.rotate_left(4))))
    }
}

impl TryFrom<Vec<Vec<u8>>> for Roads {
    type Error = String;

    fn try_from(lists: Vec<Vec<u8>>) -> Result<Self, String> {
        let mut roads = [Road(0); PORTS as usize];
        let mut used = 0_u8;
        for ports in lists {
            let before = used;
            for port in ports {
                if port >= PORTS {
                    return Err(format!("there is no port {port}; the ports are 0 to 7"));
                } else if used >> port & 1 == 1 {
                    return Err(format!("port {port} is listed twice"));
                }
                used |= 1 << port;
            }
            if used == before {
                return Err("a road has no ports".to_owned());
            }
            let road = Road(used - before);
            road.ports().for_each(|port| roads[usize::from(port)] = road);
        }
        match Road(!used).ports().next() {
            Some(port) => Err(format!("port {port} is on no road; a dead end is written [{port}]")),
            None => Ok(Self(roads)),
        }
    }
}

impl From<Roads> for Vec<Vec<u8>> {
    fn from(roads: Roads) -> Self {
        roads.iter().map(|road| road.ports().collect()).collect()
    }
}
