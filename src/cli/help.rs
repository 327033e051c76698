//! Lists the commands in `--help` by what people come to do.

use clap::Command;

const GROUPS: [(&str, &[&str]); 7] = [
    ("Get started", &["demo", "new", "games"]),
    ("Write a bot", &["check", "play", "replay", "analyse"]),
    ("Make it stronger", &["sprt", "tune", "book", "add", "rename"]),
    ("Run a tournament", &["run", "merge"]),
    ("Use the results", &["ratings", "report", "export", "verify"]),
    ("Write a game", &["check-game", "perft"]),
    ("Set up your tools", &["bot", "schema", "completions"]),
];

/// Replaces clap's one long list of commands, since clap has no groups for them.
pub(super) fn with_groups(command: Command) -> Command {
    let mut list = String::new();
    let (heading, literal) =
        (command.get_styles().get_header(), command.get_styles().get_literal());
    for (title, names) in GROUPS {
        list += &format!("{heading}{title}:{heading:#}\n");
        for listed in names.iter().filter_map(|name| command.find_subcommand(name)) {
            let about = listed.get_about().map(ToString::to_string).unwrap_or_default();
            list += &format!("  {literal}{:<13}{literal:#}{about}\n", listed.get_name());
        }
        list.push('\n');
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    command.help_template(format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{options}"))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_is_in_a_group() {
        let command = crate::cli::Cli::command();
        command.clone().debug_assert();
        let shown = command.get_subcommands().filter(|it| !it.is_hide_set()).map(Command::get_name);
        let grouped = GROUPS.iter().flat_map(|(_, names)| names.iter().copied());
        assert_eq!(BTreeSet::from_iter(grouped), BTreeSet::from_iter(shown));
    }
}
