//! Lists, for `run --dry-run`, who was found in a class and how each entry would be built and run.

use std::{collections::HashMap, io::Write};

use anyhow::Result;

use crate::{
    roster::{BUILT_PROGRAM, Bot},
    text::{count, printable},
    tournament::{ChosenFile, Tournament},
};

pub(super) fn write(tournament: &Tournament, out: &mut dyn Write) -> Result<()> {
    let Some(class) = &tournament.class else { return Ok(()) };
    let bots = HashMap::<_, _>::from_iter(tournament.bots.iter().map(|bot| (&bot.name, bot)));
    let set_aside =
        HashMap::<_, _>::from_iter(tournament.set_aside.iter().map(|it| (&it.name, &it.reason)));
    let mut entries = 0;
    for entry in &class.entries {
        let lines = match (bots.get(&entry.name), set_aside.get(&entry.name)) {
            (Some(bot), _) => describe(bot, entry.file.as_ref()),
            (None, Some(reason)) => {
                vec![format!("set aside: {}", reason.lines().next().unwrap_or_default())]
            }
            (None, None) => continue,
        };
        entries += 1;
        let late = if entry.is_late { ", late" } else { "" };
        writeln!(out, "{}{late}", printable(&entry.who()))?;
        lines.iter().try_for_each(|line| writeln!(out, "  {}", printable(line)))?;
    }
    for student in &class.absent {
        writeln!(out, "{}\n  no submission", printable(&student.to_string()))?;
    }
    let totals = [
        Some(count(entries, "entry", "entries")),
        Some(tournament.set_aside.len())
            .filter(|&it| it > 0)
            .map(|it| format!("{it} of them set aside")),
        Some(class.absent.len())
            .filter(|&it| it > 0)
            .map(|it| count(it, "student", "students") + " with no submission"),
    ];
    Ok(writeln!(
        out,
        "\n{}. A build is tried only in the real run.\n",
        Vec::from_iter(totals.into_iter().flatten()).join(", ")
    )?)
}

/// Says how a submission is built and run.
pub(super) fn describe(bot: &Bot, file: Option<&ChosenFile>) -> Vec<String> {
    let run = match bot.command.program() {
        BUILT_PROGRAM => "the program that this builds".into(),
        _ => bot.command.to_string(),
    };
    let build = bot.build.iter().map(|build| format!("build: {build}"));
    let doubt = file.and_then(ChosenFile::doubt).map(|doubt| format!("note:  {doubt}"));
    build.chain([format!("run:   {run}")]).chain(doubt).collect()
}
