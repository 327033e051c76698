//! Ordinary projects build and play in the sandbox, with no `bot.toml`.

use std::{
    fs,
    io::{Cursor, Write},
    process::Command,
    time::{Duration, SystemTime},
};

use zip::{ZipWriter, write::SimpleFileOptions};

use super::{
    Files, OPEN_LEAGUE, assert_played_cleanly, contest,
    downloads::{SYSTEMS, download, save},
    feedback, file, gradebook, zipped,
};
use crate::{
    check::SOUND,
    support::{Folder, source},
};

const LEAGUE: &str = "move_time = '10s'\nformat = 'gauntlet'\nchallengers = ['random']
    games = [{ game = 'bloc', options = { columns = 4, rows = 3 }, opening_plies = 1 }]
    bots = [{ command = 'builtin:random' }]";

const POOL: &str = "
def square(number):
    return number * number

if __name__ == '__main__':
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor
    shared = multiprocessing.Value('i', 3)
    with multiprocessing.Pool(2) as pool:
        assert pool.map(square, [2, shared.value]) == [4, 9]
    with ProcessPoolExecutor(1, multiprocessing.get_context('spawn')) as pool:
        assert pool.submit(square, 5).result() == 25
";

fn sample(path: &str) -> String {
    fs::read_to_string(source(&format!("sample-bots/{path}"))).unwrap()
}

fn shell(folder: &Folder, script: &str) {
    let status = Command::new("sh").args(["-ec", script]).current_dir(folder.path("")).status();
    assert!(status.unwrap().success(), "{script}");
}

/// Each project has a name, and its files.
fn projects() -> Vec<(&'static str, Files)> {
    let [python, node, java, c, go, rust] = [
        "python/bot.py",
        "javascript/bot.js",
        "java/Bot.java",
        "c/bot.c",
        "go/bot.go",
        "rust/bot.rs",
    ]
    .map(sample);
    let workshop = Folder::new();
    workshop.write("Bot.java", &java);
    workshop.write("old.c", "int main(void) { return 1; }\nint zero(void) { return 0; }");
    shell(&workshop, "javac Bot.java; jar cfe my.jar Bot *.class; cc -o old old.c; cc -c old.c");
    let [jar, stale, stale_object] =
        ["my.jar", "old", "old.o"].map(|it| fs::read(workshop.path(it)).unwrap());
    let split_c = || {
        let main = format!("#include \"zero.h\"\n{}", c.replace("return 0;", "return zero();"));
        vec![
            file("src/play.c", main),
            file("src/zero.c", "int zero(void) { return 0; }"),
            file("include/zero.h", "int zero(void);"),
        ]
    };
    let makefile = file(
        "Makefile",
        "CFLAGS = -Iinclude\nbin/player: src/play.o src/zero.o\n\tmkdir -p bin\n\t$(CC) -o $@ $^\n",
    );
    let packaged = format!("package org.team;\nimport org.team.util.Help;\n{java}");
    let help = "package org.team.util; public class Help {}";
    let reads = |path: &str| format!("open('{path}').close()\n{python}");
    let module = python.split("if __name__").next().unwrap();
    vec![
        ("make", [split_c(), vec![makefile.clone()]].concat()),
        (
            "stale",
            [
                split_c(),
                vec![makefile, file("bin/player", &stale), file("src/play.o", stale_object)],
            ]
            .concat(),
        ),
        (
            "stale recipe",
            vec![
                file("bot.c", &c),
                file("bot", &stale),
                file("Makefile", "bot: bot.c"),
                file("bot.toml", "build = 'make'\ncommand = './bot'"),
            ],
        ),
        ("include", split_c()),
        (
            "cmake",
            vec![
                file("CMakeLists.txt", ""),
                file("src/main.cpp", format!("#include <ai/think.hpp>\nint one = think();\n{c}")),
                file("src/ai/think.cpp", "#include \"ai/think.hpp\"\nint think() { return 1; }"),
                file("include/ai/think.hpp", "int think();"),
                file("build/CMakeCache.txt", ""),
                file("build/CMakeFiles/3/CompilerIdCXX/main.cpp", "int main() {}"),
            ],
        ),
        (
            "packages",
            vec![
                file("src/org/team/Bot.java", &packaged),
                file("src/org/team/util/Help.java", help),
            ],
        ),
        (
            "helper",
            vec![file("Main.java", java.replace("Bot", "Main")), file("Bot.java", "class Bot {}")],
        ),
        ("jar", vec![file("my.jar", jar)]),
        (
            "maven",
            vec![
                file("pom.xml", "<project/>"),
                file("src/main/java/org/team/Bot.java", &packaged),
                file("src/main/java/org/team/util/Help.java", help),
                file("src/test/java/org/team/BotTest.java", "import org.junit.Test;"),
                file("target/old.jar", "PK"),
            ],
        ),
        (
            "node main",
            vec![
                file("package.json", r#"{"main": "lib/play.js"}"#),
                file("lib/play.js", &node),
                file("spar.js", &node),
            ],
        ),
        (
            "node start",
            vec![
                file(
                    "package.json",
                    r#"{"main": "index.js", "scripts": {"start": "node src/a.js"}}"#,
                ),
                file("src/a.js", &node),
                file("src/b.js", &node),
            ],
        ),
        (
            "agent",
            vec![
                file("agent.py", &python),
                file("train.py", "import agent\nprint('ready')"),
                file("requirements.txt", "torch"),
            ],
        ),
        (
            "data",
            vec![file("src/bot.py", reads("data/weights.json")), file("data/weights.json", "{}")],
        ),
        (
            "data above",
            vec![
                file("src/bot.py", reads("../data/weights.json")),
                file("data/weights.json", "{}"),
            ],
        ),
        (
            "python package",
            vec![
                file("ai/__main__.py", "from .brain import main\nmain()"),
                file("ai/brain.py", module),
            ],
        ),
        (
            "results",
            vec![
                file("mine.py", &python),
                file("results/t/matches.jsonl", ""),
                file("results/t/builds/1/bot.py", "exit()"),
            ],
        ),
        ("processes", vec![file("bot.py", format!("{POOL}\n{python}"))]),
        (
            "go",
            vec![
                file("go.mod", "module mine\ngo 1.18"),
                file("cmd/play/main.go", go.replace("\"io\"", "\"io\"\n_ \"mine/ai\"")),
                file("ai/ai.go", "package ai"),
            ],
        ),
        (
            "cargo",
            vec![
                file("Cargo.toml", "[package]\nname = 'my-bot'\nedition = '2021'"),
                file("src/main.rs", format!("{rust}\nconst _: u8 = my_bot::ONE;")),
                file("src/lib.rs", "pub const ONE: u8 = 1;"),
            ],
        ),
    ]
}

#[test]
#[ignore = "needs Python, Node, Java, cc, make, Go and Landlock"]
fn nineteen_projects_are_admitted_from_every_system_and_play() {
    let projects = projects();
    let ids = Vec::from_iter((0..projects.len()).map(|number| number.to_string()));
    for system in SYSTEMS {
        let hand_in = |((name, files), id): (&(&'static str, Files), _)| {
            let packed =
                files.iter().map(|(path, content)| file(format!("my bot/{path}"), content));
            let is_packed =
                system != "classroom" && files.iter().any(|(path, _)| path.contains('/'));
            let files = if is_packed {
                vec![file("my bot.zip", zipped(&Vec::from_iter(packed)))]
            } else {
                files.clone()
            };
            (["S", *name, id, id], files)
        };
        let class =
            Vec::from_iter(projects.iter().zip(ids.iter().map(String::as_str)).map(hand_in));
        let folder = Folder::new();
        folder.write(
            "t.toml",
            format!("{}\n{LEAGUE}", save(&folder, system, &download(system, &class))),
        );
        let listed = folder.run("run t.toml --dry-run").ok().prints("\n19 entries. ").stdout;
        assert!(!listed.contains("main.sh"), "{system}: {listed}");
        // The builds take long, and are the same for every system.
        if system == "canvas" {
            folder.run("run t.toml --out out").ok();
            for row in gradebook(&folder, "id").values() {
                assert!(
                    feedback(&folder, row).contains("No forfeits."),
                    "{}",
                    feedback(&folder, row)
                );
            }
        }
    }
}

#[test]
#[ignore = "needs Python, Node, Java, cc and Landlock"]
fn entries_use_the_classs_libraries_and_are_told_which_they_lack() {
    let folder = Folder::new();
    folder.write("Lib.java", "package given; public class Lib { public static int one = 1; }");
    folder.write("libs/node_modules/given/index.js", "");
    folder.write("libs/include/given.h", "");
    let prepare =
        "python3 -m venv --without-pip libs; touch $(echo libs/lib/python3*/site-packages)/given.py
        javac -d classes Lib.java; jar cf libs/given.jar -C classes given";
    shell(&folder, prepare);
    for library in ["given", "lacking"] {
        let java =
            sample("java/Bot.java").replace("class Bot {", "class Bot { static int one = Lib.one;");
        let module = "import { createRequire } from 'module';\nconst require = createRequire(import.meta.url);";
        for (path, start, bot) in [
            ("py/bot.py", format!("import {library}"), sample("python/bot.py")),
            ("js/bot.js", format!("require('{library}');"), sample("javascript/bot.js")),
            ("mjs/bot.mjs", format!("import '{library}';\n{module}"), sample("javascript/bot.js")),
            ("java/Bot.java", format!("import {library}.Lib;"), java),
            ("c/bot.c", format!("#include <{library}.h>"), sample("c/bot.c")),
        ] {
            folder.write(&format!("class/{library} {path}"), format!("{start}\n{bot}"));
        }
    }
    let rows = contest(&folder, &format!("submissions = 'class'\nenvironment = 'libs'\n{LEAGUE}"));
    for (name, row) in rows {
        match name.starts_with("given") {
            true => assert_played_cleanly(&row),
            false => {
                assert!(row["problem"].contains("it needs `lacking"), "{}", feedback(&folder, &row))
            }
        }
    }
    folder.write("libs/include/lacking.h", "");
    folder.run("run t.toml --out out").refused("the class's `environment`");
}

#[test]
#[ignore = "needs Java, cc, make and Landlock"]
fn an_untidy_project_builds_and_no_script_can_start_a_stale_binary() {
    let (folder, c, java) = (Folder::new(), sample("c/bot.c"), sample("java/Bot.java"));
    let wrapper = "exec ./engine";
    for (path, text) in [
        ("other compiler/bot.c", &*c),
        ("other compiler/Makefile", "bot: bot.c\n\tno-such-cc bot.c"),
        ("c draft/bot.c", &c),
        ("c draft/old.c", "oops"),
        ("new standard/bot.cpp", &format!("#include <span>\nstd::span<int> none;\n{c}")),
        ("new standard/CMakeLists.txt", "set(CMAKE_CXX_STANDARD 20)"),
        ("java draft/Bot.java", &format!("\u{feff}{java}")),
        ("java draft/Scratch.java", "oops"),
        ("rebuilt/engine.c", &c),
        ("rebuilt/run.sh", wrapper),
        ("rebuilt/bot.toml", "build = 'make engine'\ncommand = 'sh run.sh'"),
        ("stale script/engine.c", "int main() { return 1; }"),
        ("stale script/bot.sh", wrapper),
        ("stale class/src/Bot.java", &java),
        ("stale class/bot.toml", "command = 'java -cp out Bot'"),
    ] {
        folder.write(&format!("class/{path}"), text);
    }
    let build_at_home = r"cd class/stale\ script; cc -o engine engine.c; cp engine ../rebuilt
        cd ../stale\ class; javac -d out src/Bot.java; printf '// \374' >>../java\ draft/Bot.java";
    shell(&folder, build_at_home);
    for (name, row) in contest(&folder, &format!("submissions = 'class'\n{LEAGUE}")) {
        match name.starts_with("stale") {
            true => assert!(row["problem"].contains("may be older than its source"), "{row:?}"),
            false => assert_played_cleanly(&row),
        }
    }
}

#[test]
fn no_stale_library_or_precompiled_header_plays() {
    let folder = Folder::new();
    let bot = SOUND.text();
    for (path, text) in [
        ("loads/bot.sh", format!(": ./think.so\n{bot}")),
        ("loads/think.so", String::new()),
        ("loads/think.c", String::new()),
        ("header/bot.sh", format!("[ ! -e think.h.gch ] || exit\n{bot}")),
        ("header/think.h.gch", String::new()),
        ("header/think.c", String::new()),
    ] {
        folder.write(&format!("class/{path}"), text);
    }
    let book = contest(&folder, OPEN_LEAGUE);
    assert!(book["loads"]["problem"].contains("think.so, which may be older"), "{book:?}");
    assert_played_cleanly(&book["header"]);
}

#[test]
fn a_build_sees_which_file_is_newer_in_a_folder_a_zip_and_a_tar() {
    let folder = Folder::new();
    let recipe = "build = ['sh', '-c', 'find a -newer z | grep a']\ncommand = 'sh bot.sh'";
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text, day) in
        [("a", "", 2), ("z", "", 1), ("bot.toml", recipe, 1), ("bot.sh", &SOUND.text(), 1)]
    {
        let path = folder.write(&format!("class/folder/{name}"), text);
        let time = SystemTime::now() - Duration::from_secs(86_400 * u64::from(3 - day));
        fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
        let time = zip::DateTime::from_date_and_time(2020, 1, day, 0, 0, 0).unwrap();
        zip.start_file(name, SimpleFileOptions::default().last_modified_time(time)).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    folder.write("class/zip.zip", zip.finish().unwrap().into_inner());
    let mut tar = tar::Builder::new(Vec::new());
    tar.append_dir_all("bot", folder.path("class/folder")).unwrap();
    folder.write("class/tar.tar", tar.into_inner().unwrap());
    let book = contest(&folder, OPEN_LEAGUE);
    ["folder", "zip", "tar"].iter().for_each(|name| assert_played_cleanly(&book[*name]));
}
