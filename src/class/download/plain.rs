//! Reads a folder that is from no course system. Each folder or archive in it is an entry.

use std::{
    collections::{HashMap, HashSet},
    path::Path,
};

use super::{HandIn, Item};
use crate::{
    class::{archive::ArchiveKind, project::is_source},
    text::listed,
    tournament::Student,
};

pub(super) fn read(items: &[Item]) -> Vec<HandIn> {
    let folders =
        HashSet::<_>::from_iter(items.iter().filter(|it| it.is_folder).map(|it| &*it.name));
    let mut ignored = Vec::new();
    let hand_in = |item: &Item| {
        let archive = ArchiveKind::split(&item.name).filter(|_| !item.is_folder);
        let name = archive.map_or(&*item.name, |(stem, _)| stem);
        // The teacher has most likely unpacked this archive already.
        if archive.is_some() && folders.contains(name) {
            ignored.push(item.name.clone());
            return None;
        }
        let key = Some(name.trim()).filter(|it| !it.is_empty()).unwrap_or("unnamed").to_owned();
        let refusal = if item.is_on_disk() && item.path.is_symlink() {
            Some("it is a link, and links are not followed; copy the folder")
        } else {
            (!item.is_folder && archive.is_none())
                .then_some("it is a file; move it into a folder of its own")
        };
        Some(HandIn {
            students: vec![Student {
                name: key.clone(),
                system_id: key.clone(),
                ..Student::default()
            }],
            key,
            is_late: false,
            items: vec![(item.clone(), if item.is_folder { "" } else { &item.name }.to_owned())],
            refusal: refusal.map(String::from),
        })
    };
    let (mut hand_ins, mut archive_places) = (Vec::<HandIn>::new(), HashMap::new());
    for next in items.iter().filter(|item| is_entry(item)).filter_map(hand_in) {
        let is_archive = !next.items[0].0.is_folder && next.refusal.is_none();
        // `ana.zip` and `ana.tar.gz` are one student's.
        let place =
            is_archive.then(|| *archive_places.entry(next.key.clone()).or_insert(hand_ins.len()));
        match place.and_then(|place| hand_ins.get_mut(place)) {
            Some(first) => first.items.extend(next.items),
            None => hand_ins.push(next),
        }
    }
    if !ignored.is_empty() {
        tracing::warn!(
            "a folder of the same name plays in place of {}; if an archive is newer, remove its folder",
            listed(ignored)
        );
    }
    hand_ins
}

/// A loose source file is somebody's entry too, who should not go missing in silence.
pub(super) fn is_entry(item: &Item) -> bool {
    let name = Path::new(&item.name);
    item.is_folder || is_source(name) || ArchiveKind::of(name).is_some()
}

/// Says whether these items look like a class's entries, and not like the files of one entry.
pub(super) fn are_entries(items: &[Item]) -> bool {
    items.iter().any(is_entry) && !items.iter().any(|item| is_source(Path::new(&item.name)))
}
