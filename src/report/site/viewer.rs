//! Writes the viewer's page. In a site, the page loads the replay that its address names. As a
//! single file, it holds one replay itself.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use askama::Template;
use base64::{Engine, engine::general_purpose::STANDARD};
use sha2::{Digest, Sha256};

use super::{
    League, VERSION,
    assets::{SCRIPT, STYLE},
    folder::{Folder, cannot_write},
    replay::Replay,
};
use crate::{
    analysis::Store,
    games::Viewer,
    record::{Line, Record},
    rules::Setup,
};

#[derive(Template)]
#[template(path = "match.html", config = "src/report/site/askama.toml")]
struct SitePage<'a> {
    league: &'a League<'a>,
}

#[derive(Template)]
#[template(path = "single.html", config = "src/report/site/askama.toml")]
struct SinglePage<'a> {
    replay: Replay<'a>,
    json: String,
}

pub(super) fn write_page(league: &League, folder: &mut Folder) -> Result<()> {
    folder.write("match.html", &SitePage { league }.render()?)
}

/// Writes one match as one file, which holds only what `viewer` may know.
pub(crate) fn write_match(
    record: &Record,
    setup: Option<&Setup>,
    viewer: Viewer,
    analyses: &Store,
    path: &Path,
) -> Result<()> {
    ensure!(
        path.extension().is_none_or(|ending| ending != "jsonl"),
        "{} is named like a log, which the page would replace; end its name in .html",
        path.display()
    );
    let line = serde_json::to_string(record)?;
    let replay = Replay::new(record, &Line::detached(&line), setup, viewer, analyses, None)?;
    let page = SinglePage { json: replay.to_json()?, replay }.render()?;
    fs::write(path, page).with_context(|| cannot_write(path))
}

/// Returns the hash by which a content security policy allows an inline script or style. Browsers
/// hash the text with `\n` line ends, which a git checkout may not have.
pub(super) fn policy_hash(text: &str) -> String {
    format!("sha256-{}", STANDARD.encode(Sha256::digest(text.replace("\r\n", "\n"))))
}
