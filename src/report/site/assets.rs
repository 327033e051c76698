//! Joins the files in web/ into one style sheet and one script.

use anyhow::Result;

use super::{League, folder::Folder, viewer};

macro_rules! joined {
    ($($file:literal),+ $(,)?) => {
        concat!($(include_str!(concat!("web/", $file))),+)
    };
}

pub(super) const STYLE: &str = joined!(
    "base.css",
    "league.css",
    "event.css",
    "viewer.css",
    "rules.css",
    "show.css",
    "feedback.css"
);

pub(super) const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    joined!("dom.js", "live.js", "filters.js", "list.js"),
    joined!("frames.js", "shapes.js", "analysis.js", "moves.js", "viewer.js", "show.js"),
    joined!("feedback.js"),
    joined!(
        "games/musketeers.js",
        "games/bloc.js",
        "games/abyss.js",
        "games/cartagena.js",
        "games/evasion.js",
        "games/rules.js",
    ),
);

/// Writes the files that do not depend on the log.
pub(super) fn write(league: &League, folder: &mut Folder) -> Result<()> {
    folder.write("site.css", STYLE)?;
    folder.write("site.js", SCRIPT)?;
    viewer::write_page(league, folder)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::GameKind;

    #[test]
    fn every_game_has_a_drawing() {
        for kind in GameKind::ALL {
            assert!(SCRIPT.contains(&format!("drawings.{kind} =")), "{kind}");
        }
    }

    #[test]
    fn both_can_stand_inside_a_page() {
        assert!(!SCRIPT.contains("</") && !SCRIPT.contains("<!--") && !STYLE.contains("</"));
    }
}
