//! Tells the author of a rules program what went wrong, and how to see it again.

use std::{env, io::Write, time::Duration};

use serde::Deserialize;

use super::{
    client::Client,
    connection::{Connection, MAX_LINE_MIB, MAX_NOTES, Problem},
};
use crate::{
    process::{EndedProcess, is_path},
    rules::RulesError,
    shell,
    text::printable,
};

/// This much is shown of the end of the program's stderr.
const QUOTED_BYTES: usize = 3000;

/// A longer request than this goes into a file, and not into the command that sends it again.
const MAX_INLINE_BYTES: usize = 2000;

/// A program that has closed its stdout gets this long to exit, and any other a tenth of it.
const EXIT_TIME: Duration = Duration::from_secs(1);

/// A request that went wrong.
pub(super) struct Failure<'a> {
    pub client: &'a Client,
    pub request: &'a [u8],
    /// A request for the description is about no match.
    pub players: Option<usize>,
    pub problem: Problem,
}

impl Failure<'_> {
    /// Ends the process, and puts the failure into words.
    pub fn explain(self, connection: Connection) -> RulesError {
        #[derive(Default, Deserialize)]
        struct Header {
            r#type: String,
        }
        let Header { r#type: kind } = serde_json::from_slice(self.request).unwrap_or_default();
        let game = &self.client.game;
        if let (Problem::Refused(reason), "describe" | "new") = (&self.problem, kind.as_str()) {
            return RulesError::Refused(format!("`{game}` refuses to start a game: {reason}"));
        }
        let grace =
            if matches!(self.problem, Problem::Closed) { EXIT_TIME } else { EXIT_TIME / 10 };
        let ended = connection.responder.close(grace).ok();
        let cause = self.cause(&kind, ended.as_ref());
        let output = ended.map(|ended| quote_output(&ended.debug)).unwrap_or_default();
        RulesError::Bug(format!(
            "`{game}` {cause}{output}\nto see it again, run:\n  {}",
            self.command()
        ))
    }

    fn cause(&self, kind: &str, ended: Option<&EndedProcess>) -> String {
        let notes = "print each answer once, on one line, and notes to stderr";
        match &self.problem {
            Problem::Closed => {
                let limit =
                    ended.and_then(|ended| ended.exceeded_limit).map(|limit| limit.to_string());
                let how = limit.or_else(|| ended?.exit_description());
                format!(
                    "{} before it answered `{kind}`",
                    how.as_deref().unwrap_or("closed its stdout")
                )
            }
            Problem::Silent(limit) => format!(
                "did not answer `{kind}` within {}; look for an endless loop, and end each answer \
                 with a newline and a flush (Python: print(json.dumps(answer), flush=True))",
                humantime::format_duration(*limit)
            ),
            Problem::Overlong => format!("printed a line of over {MAX_LINE_MIB} MiB for `{kind}`"),
            Problem::Flood => {
                format!("printed over {MAX_NOTES} lines and no answer to `{kind}`; {notes}")
            }
            Problem::ExtraLine => {
                format!("printed more lines of JSON than it got requests; {notes}")
            }
            Problem::Refused(reason) => format!("answered `{kind}` with the error: {reason}"),
            Problem::WrongAnswer(cause) => format!("was asked `{kind}`, and {cause}"),
        }
    }

    /// Returns a shell command that makes the failure happen again.
    fn command(&self) -> String {
        let Client { program, game, .. } = self.client;
        let palestra = env::args().next().filter(|name| !is_path(name));
        let palestra = palestra.or_else(|| Some(env::current_exe().ok()?.to_str()?.into()));
        // To PowerShell, a first word in quotes is a string and not a program.
        let palestra = palestra.filter(|path| cfg!(unix) || shell::quote(path) == *path);
        let mut words =
            vec![palestra.unwrap_or("palestra".into()), "check-game".into(), game.clone()];
        words.extend(self.players.into_iter().flat_map(|it| ["--players".into(), it.to_string()]));
        // The request that got two answers was an earlier one, which a whole check will meet.
        if self.players.is_some() && !matches!(self.problem, Problem::ExtraLine) {
            words.extend(["--request".into(), self.request_argument()]);
        }
        let command = shell::command(words);
        match env::current_dir() {
            Ok(here) if here == program.dir => command,
            _ if cfg!(windows) => format!("{}\n  {command}", shell::enter(&program.dir)),
            _ => format!("({} && {command})", shell::enter(&program.dir)),
        }
    }

    /// Returns the request itself, or else `@` and the path of a file that holds it.
    fn request_argument(&self) -> String {
        let text = String::from_utf8_lossy(self.request).into_owned();
        // No quoting of JSON suits all the shells of Windows.
        if cfg!(unix) && text.len() <= MAX_INLINE_BYTES && printable(&text) == text {
            return text;
        }
        let save = || {
            let mut file =
                tempfile::Builder::new().prefix("rules-request-").suffix(".json").tempfile()?;
            file.write_all(self.request)?;
            anyhow::Ok(format!("@{}", file.keep()?.1.display()))
        };
        save().unwrap_or(text)
    }
}

fn quote_output(output: &str) -> String {
    let output = output.trim_end();
    let end = &output[output.ceil_char_boundary(output.len().saturating_sub(QUOTED_BYTES))..];
    if end.is_empty() {
        String::new()
    } else {
        format!("\nits output ends:\n  {}", end.replace('\n', "\n  "))
    }
}
