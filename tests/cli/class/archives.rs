//! An archive that is harmful or too large costs only its own entry.

use std::io::{Cursor, Write};

use tar::EntryType::{Fifo, Link, Regular, Symlink};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::{SMALL_GAME, assert_played_cleanly, contest, file, tarred, zipped};
use crate::{check::SOUND, support::Folder};

/// Returns a zip with one file, which claims to have this size.
fn claiming(size: u32) -> Vec<u8> {
    let mut zip = zipped(&[file("bot.sh", "#".repeat(5000))]);
    let central = zip.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    for place in [22, central + 24] {
        zip[place..place + 4].copy_from_slice(&size.to_le_bytes());
    }
    zip
}

fn with_link(path: &str) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.add_symlink(path, "../elsewhere", SimpleFileOptions::default()).unwrap();
    zip.start_file("bot.sh", SimpleFileOptions::default()).unwrap();
    zip.write_all(SOUND.text().as_bytes()).unwrap();
    zip.finish().unwrap().into_inner()
}

#[test]
fn only_the_bad_archives_are_set_aside() {
    let (folder, bot) = (Folder::new(), SOUND.text());
    let escape = folder.path("escaped").display().to_string();
    let nested = |depth| {
        (1..depth)
            .fold(zipped(&[file("bot.sh", &bot)]), |inner, _| zipped(&[file("in.zip", inner)]))
    };
    let mut old_names = zipped(&[file("Jos_/bot.sh", &bot)]);
    while let Some(at) = old_names.windows(4).position(|it| it == b"Jos_") {
        old_names[at + 3] = 0x82;
    }
    let sound = [
        ("three deep.zip", nested(3)),
        ("venv.zip", with_link("venv/bin/python")),
        ("old names.zip", old_names),
        ("tar.tar.gz", tarred(&[(b"./Jos\xe9/bot.sh", Regular, bot.as_bytes())])),
    ];
    let bad = [
        ("up.zip", zipped(&[file("a/../../escaped", "")]), "leads outside the entry"),
        ("back.zip", zipped(&[file("..\\escaped", "")]), "leads outside the entry"),
        ("root.zip", zipped(&[file(&escape, "")]), "leads outside the entry"),
        ("drive.zip", zipped(&[file("C:\\escaped", "")]), "leads outside the entry"),
        ("link.zip", with_link("data"), "data is a link"),
        ("huge.zip", claiming(1 << 30), "limit of 256 MiB"),
        ("liar.zip", claiming(10), "bot.sh"),
        ("four deep.zip", nested(4), "limit of 3 inside each other"),
        ("deep.zip", zipped(&[file("a/".repeat(40) + "bot.sh", "")]), "limit of 32 folders"),
        ("long.zip", zipped(&[file("a".repeat(300), "")]), "too long"),
        (
            "twice.zip",
            zipped(&[file("a/bot.sh", ""), file("a\\bot.sh", "")]),
            "two files named a/bot.sh",
        ),
        ("cut.zip", zipped(&[file("bot.sh", &bot)])[..60].to_vec(), "cannot unpack cut.zip"),
        ("tar up.tgz", tarred(&[(b"../escaped", Regular, b"")]), "leads outside the entry"),
        ("soft.tgz", tarred(&[(b"a", Symlink, b"")]), "a is a link"),
        ("hard.tgz", tarred(&[(b"a", Link, b"")]), "a is a link"),
        ("pipe.tgz", tarred(&[(b"bot.sh", Fifo, b"")]), "neither a file nor a folder"),
    ];
    let all = sound
        .iter()
        .map(|(name, bytes)| (name, bytes))
        .chain(bad.iter().map(|(name, bytes, _)| (name, bytes)));
    let all = Vec::from_iter(all.map(|(name, bytes)| file(format!("class/{name}"), bytes)));
    folder.write("class.zip", zipped(&all));

    let rows = contest(&folder, &format!("submissions = 'class.zip'\n{SMALL_GAME}"));
    let row = |name: &str| &rows[name.split('.').next().unwrap()];
    sound.iter().for_each(|(name, _)| assert_played_cleanly(row(name)));
    for (name, _, reason) in bad {
        assert!(
            row(name)["status"] == "set aside" && row(name)["problem"].contains(reason),
            "{:?}",
            row(name)
        );
    }
    assert!(!folder.path("escaped").exists());
}

#[test]
fn a_path_in_the_download_itself_cannot_reach_a_classmate() {
    let folder = Folder::new();
    let files = [
        "A_1_assignsubmission_file/bot.sh",
        "B_2_assignsubmission_file/bot.sh",
        "C_3_assignsubmission_file/../0/main.sh",
    ];
    folder.write("class.zip", zipped(&files.map(|path| file(path, SOUND.text()))));
    let rows =
        contest(&folder, &format!("submissions = 'class.zip'\naliases = false\n{SMALL_GAME}"));
    assert_played_cleanly(&rows["A (1)"]);
    assert!(rows["C (3)"]["problem"].contains("leads outside the entry"));

    folder.write("class.zip", "<html>Please log in</html>");
    folder.run("run t.toml").refused("class.zip as a zip");
}
