//! Games that a rules program plays. The programs here are in plain shell.

mod check_game;
mod faults;
mod leagues;
mod logs;
mod matches;

use crate::support::Folder;

/// This names the program that [`Folder::rules`] writes.
const GAME: &str = "'rules:sh rules.sh'";

/// This is the same, as a key of a tournament file.
const GAME_KEY: &str = "game = \"rules:sh rules.sh\"";

/// What a test changes about its game.
#[derive(Clone, Copy)]
struct Rules<'a> {
    /// These are more fields of the description, each after a comma.
    describe: &'a str,
    /// This shell code runs before each position is printed. `$type` is that of the request, `$ply`
    /// and `$sum` are of the new position, and `$extra` holds more fields for it.
    hook: &'a str,
}

/// The seats take turns to add 1 or 2 to a sum, for `plies` plies. Then the sum picks the winner.
/// Each state also holds the seed of its request as `die`.
const COUNTING: Rules = Rules { describe: "", hook: ":" };

/// Here a seat sees only the ply, and every move is secret.
const HIDDEN: Rules = Rules {
    describe: r#","hidden":true"#,
    hook: r#"extra=",\"secret\":true,\"views\":[{\"ply\":$ply,\"me\":0},{\"ply\":$ply,\"me\":1}]""#,
};

const fn with_hook(hook: &str) -> Rules<'_> {
    Rules { hook, ..COUNTING }
}

impl Folder {
    /// Writes rules.sh.
    fn rules(&self, Rules { describe, hook }: Rules) {
        let code = r#"number() { value=${line#*"\"$1\":"}; value=${value#\"}; value=${value%%[!0-9]*}; }
while IFS= read -r line; do
  type=${line#*'"type":"'}; type=${type%%'"'*} extra=
  case $type in
  describe) echo '{"name":"counting","min_players":2,"max_players":16,"options":{"plies":4}DESCRIBE}'; continue ;;
  estimate) number sum; echo "{\"values\":[$value,-$value]}"; continue ;;
  draw) echo '{"text":"a picture\u001b[2J","svg":"<svg></svg>"}'; continue ;;
  new) ply=0 sum=0 ;;
  guess) number ply; ply=$value sum=$value ;;
  play) number ply; ply=$((value + 1)); number sum; sum=$value; number move; sum=$((sum + value)) ;;
  esac
  number plies; plies=$value; number players; players=$value; number seed; die=$value
  rest="\"to_move\": $((ply % players)), \"legal\": [\"1\", \"2\"]"
  if [ "$ply" -ge "$plies" ]; then
    rest= seat=0
    while [ $seat -lt "$players" ]; do
      rest="$rest,-$(((sum + seat) % players)).5" seat=$((seat + 1))
    done
    rest="\"scores\": [${rest#,}]"
  fi
  HOOK
  printf '%s\n' "{\"state\": {\"ply\": $ply, \"sum\": $sum, \"plies\": $plies, \"players\": $players, \"die\": $die}, $rest$extra}"
done
"#;
        self.write("rules.sh", code.replace("DESCRIBE", describe).replace("HOOK", hook));
    }
}

fn folder_with(rules: Rules) -> Folder {
    let folder = Folder::new();
    folder.rules(rules);
    folder
}
