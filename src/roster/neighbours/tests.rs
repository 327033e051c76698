#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::{file_system::RealPath, record::Limits, seed::Rng};

/// Returns the imported and the unimported files of `command`, among `files` in a new folder.
fn found(command: &str, files: &[(&str, &str)]) -> (String, String) {
    let folder = tempfile::tempdir().unwrap();
    let dir = folder.path().real_path().unwrap();
    for (name, text) in files {
        let path = dir.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let bot = Bot::new("bot".into(), command.parse().unwrap(), dir.clone(), Limits::default());
    let Neighbours { imported, unimported, .. } = find(&bot, &[dir.join("results")]);
    let names = |paths: BTreeSet<PathBuf>| {
        Vec::from_iter(paths.iter().map(|path| path.strip_prefix(&dir).unwrap().to_str().unwrap()))
            .join(" ")
    };
    (names(imported), names(unimported))
}

#[test]
fn python_imports_are_followed_into_packages_and_out_of_the_folder() {
    let files = [
        (
            "a/bot.py",
            "import core, results\nsys.path.append('../lib')\nimport shared\n# See plot.py.",
        ),
        ("a/core.py", "from search.deep import tree"),
        ("a/search/__init__.py", ""),
        ("a/search/deep/tree.py", ""),
        ("a/search/spare.py", ""),
        ("a/plot.py", ""),
        ("a/core.c", ""),
        ("a/notes.txt", ""),
        ("a/other/bot.py", ""),
        ("lib/shared.py", ""),
        ("top.py", ""),
    ];
    let (imported, unimported) = found("python3 a/bot.py", &files);
    assert_eq!(
        imported,
        "a/bot.py a/core.py a/search/__init__.py a/search/deep/tree.py lib/shared.py"
    );
    assert_eq!(unimported, "a/plot.py a/search/spare.py");
}

#[test]
fn each_way_to_start_a_bot_leads_to_its_code() {
    let imported = |command, files: &[_]| found(command, files).0;
    let package = [("pkg/__main__.py", "import util"), ("util.py", ""), ("x.py", "")];
    assert_eq!(imported("python3 -m pkg", &package), "pkg/__main__.py util.py");
    let node = [("bot.js", "const e = require('./lib/eval')"), ("lib/eval.js", "")];
    assert_eq!(imported("node bot.js", &node), "bot.js lib/eval.js");
    assert_eq!(imported("sh -c 'cd ana && python3 bot.py'", &[("ana/bot.py", "")]), "ana/bot.py");
    let wrapper = [
        ("run", "#!/bin/sh\nexec $HERE/out/engine >./log.txt"),
        ("out/engine", ""),
        ("log.txt", ""),
    ];
    assert_eq!(imported("./run", &wrapper), "out/engine run");
    let java =
        [("Bot.class", "\u{1}Helper\u{1}"), ("Helper.class", ""), ("lib.jar", ""), ("old.jar", "")];
    assert_eq!(imported("java -cp . Bot", &java), "Bot.class Helper.class");
    assert!(imported("java -cp lib.jar:. Bot", &java).contains("lib.jar"));
    let cargo = [("src/main.rs", "mod search;"), ("src/search.rs", "")];
    assert_eq!(imported("cargo run --release", &cargo), "src/main.rs src/search.rs");
    let library = [("bot.py", "import eng"), ("lib/eng.py", ""), ("data/plot.py", "")];
    assert_eq!(
        found("env PYTHONPATH=lib python3 bot.py data", &library),
        ("bot.py lib/eng.py".into(), "".into())
    );
    let computed = [
        ("a/bot.py", "sys.path.insert(0, here.parent)\nfrom common import eng"),
        ("common/eng.py", ""),
    ];
    assert_eq!(imported("python3 a/bot.py", &computed), "a/bot.py common/eng.py");
    let headers = [("bot.c", "#include <ev.h>"), ("include/ev.h", "")];
    assert_eq!(imported("tcc -Iinclude -run bot.c", &headers), "bot.c include/ev.h");
    let weights =
        [("bot.js", "require('./net.json')\nsave('log.json')"), ("net.json", ""), ("log.json", "")];
    assert_eq!(imported("node bot.js", &weights), "bot.js net.json");
    let runs_java = [("run.sh", "exec java -cp . Bot"), ("Bot.class", ""), ("Bot.java", "")];
    assert_eq!(imported("sh run.sh", &runs_java), "Bot.class run.sh");
    let compiles = [("run.sh", "cc -o bot bot.c && exec ./bot"), ("bot.c", ""), ("bot", "")];
    assert_eq!(imported("sh run.sh", &compiles), "bot.c run.sh");
    assert_eq!(found("./engine", &[("engine", "\0ELF"), ("main.c", "")]), Default::default());
    assert_eq!(found("builtin:random", &package), Default::default());
}

#[test]
fn an_import_is_found_among_any_other_text() {
    let pieces =
        ["import ", "é", "\0", "\"", "(", "\r", "#", " ", "-", "x.py", "🂡", "$", "\n", "from "];
    let mut rng = Rng::new(1.into());
    for _ in 0..100 {
        let mut noise = || String::from_iter((0..30).map(|_| pieces[rng.below(pieces.len())]));
        let script = format!("{}\nimport core\n{}", noise(), noise());
        let files = [("bot.py", script.as_str()), ("core.py", "import bot"), ("plot.py", "")];
        assert_eq!(found("python3 bot.py", &files), ("bot.py core.py".into(), "plot.py".into()));
    }
}
