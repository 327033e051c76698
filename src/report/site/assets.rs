//! Joins the files in web/ into one style sheet and one script.

macro_rules! joined {
    ($($file:literal),+ $(,)?) => {
        concat!($(include_str!(concat!("web/", $file))),+)
    };
}

pub(super) const STYLE: &str = joined!("base.css", "league.css", "viewer.css", "rules.css");

pub(super) const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    joined!("dom.js", "list.js", "frames.js", "shapes.js", "analysis.js", "viewer.js"),
    joined!(
        "games/musketeers.js",
        "games/bloc.js",
        "games/abyss.js",
        "games/cartagena.js",
        "games/evasion.js",
        "games/rules.js",
    ),
);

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
