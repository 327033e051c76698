//! Reads Gradescope's download. It has a folder `submission_123456` for each hand-in, and a file
//! that says whose each is.

use anyhow::{Context, Result};
use yaml_rust2::{
    Event, Yaml, YamlLoader,
    parser::{MarkedEventReceiver, Parser},
    scanner::{Marker, TScalarStyle},
};

use super::{Download, HandIn, Item, is_number};
use crate::tournament::Student;

const METADATA_FILE: &str = "submission_metadata.yml";

pub(super) fn read(download: &Download, items: &[Item]) -> Result<Option<Vec<HandIn>>> {
    let Some(metadata) = items.iter().find(|item| item.name == METADATA_FILE) else {
        return Ok(None);
    };
    let (text, mut loader) = (download.read_text(metadata)?, DigitsAsText::default());
    let loaded = Parser::new_from_str(&text).load(&mut loader, false);
    loaded.with_context(|| format!("{METADATA_FILE} is damaged"))?;
    let submissions = loader.0.documents().first().unwrap_or(&Yaml::Null);
    let mut hand_ins = Vec::new();
    for folder in items.iter().filter(|item| item.is_folder) {
        let submitters = submissions[&*folder.name][":submitters"].as_vec();
        let submitters = submitters.filter(|list| !list.is_empty()).with_context(|| {
            format!("{METADATA_FILE} does not say who handed in {}", folder.name)
        })?;
        let students = Vec::from_iter(submitters.iter().map(student));
        // A submission's number changes when it is handed in again, so it cannot be the key.
        let identity = |it: &Student| {
            [&it.email, &it.id, &it.name].into_iter().find(|it| !it.is_empty()).cloned()
        };
        let mut members = Vec::from_iter(students.iter().filter_map(identity));
        members.sort();
        let items = vec![(folder.clone(), String::new())];
        hand_ins.push(HandIn { key: members.join(" "), students, items, ..HandIn::default() });
    }
    Ok(Some(hand_ins))
}

fn student(submitter: &Yaml) -> Student {
    let text = |key: &str| match &submitter[key] {
        Yaml::String(text) | Yaml::Real(text) => text.trim().to_owned(),
        _ => String::new(),
    };
    Student { name: text(":name"), id: text(":sid"), email: text(":email"), ..Student::default() }
}

/// Loads YAML, but keeps an id such as 0012345 as it is written.
#[derive(Default)]
struct DigitsAsText(YamlLoader);

impl MarkedEventReceiver for DigitsAsText {
    fn on_event(&mut self, mut event: Event, mark: Marker) {
        if let Event::Scalar(text, style, ..) = &mut event
            && is_number(text)
        {
            *style = TScalarStyle::SingleQuoted;
        }
        self.0.on_event(event, mark);
    }
}
