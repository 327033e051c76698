//! Reads the `[[bots]]` of a tournament file.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Time, TournamentFile, shape::BotTable, span, value};
use crate::{
    input,
    record::Limits,
    roster::{Bot, Origin, SnapshotStore, check_name, default_name},
};

pub(crate) const MAX_BOTS: usize = 1000;

impl TournamentFile<'_> {
    pub(super) fn limits(&self) -> Limits {
        let (file, usual) = (&self.keys, Limits::default());
        Limits {
            memory: file.memory.map(|size| size.0),
            processes: file.processes.map_or(usual.processes, Into::into),
            scratch: file.scratch.map_or(usual.scratch, |size| size.0),
            cores: file.cores.map_or(usual.cores, |cores| cores.get().into()),
        }
    }

    pub(super) fn check_count(&self, bots: usize) -> Result<()> {
        let path = self.source.path.display();
        ensure!(bots <= MAX_BOTS, "{path} has {bots} bots, over the limit of {MAX_BOTS}");
        Ok(())
    }

    pub(super) fn bots(&self) -> Result<Vec<Bot>> {
        self.check_count(self.keys.bots.len())?;
        let mut bots: Vec<Bot> = Vec::new();
        for table in &self.keys.bots {
            let bot = self.source.at(table.span(), self.bot(table.get_ref()))?;
            let (name, line) = (&bot.name, span(&table.get_ref().name, table.span()));
            self.source.at(line.clone(), check_name(name))?;
            if bots.iter().any(|other| other.name == *name) {
                let cause = format!("two bots are named `{name}`; give each a `name` of its own");
                return self.source.at(line, Err(cause));
            }
            let original_name =
                |bot: &Bot| bot.original_name.clone().unwrap_or_else(|| bot.name.clone());
            if let Some(other) =
                bots.iter().find(|other| original_name(other) == original_name(&bot))
            {
                let (other, first) = (&other.name, original_name(other));
                let cause = format!(
                    "`{other}` and `{name}` would both get the deals of `{first}`; choose another name"
                );
                return self.source.at(line, Err(cause));
            }
            bots.push(bot);
        }
        Ok(bots)
    }

    fn bot(&self, table: &BotTable) -> Result<Bot> {
        let dir = input::find(&self.folder.join(table.dir.clone().unwrap_or_default()))?;
        ensure!(dir.is_dir(), "`dir` names {}, which is not a folder", dir.display());
        let command = table.command.0.clone();
        let name = self.name_of(table);
        let mut limits = self.limits();
        limits.memory = table.memory.map(|size| size.0).or(limits.memory);
        limits.cores = table.cores.map_or(limits.cores, |cores| cores.get().into());
        let all = |paths: &[PathBuf]| -> Result<Vec<_>> {
            paths.iter().map(|it| input::find(&dir.join(it))).collect()
        };
        all(table.files.as_deref().unwrap_or_default())?;
        let env = table.env.iter().map(|(name, value)| Ok((name.clone(), value.checked(name)?)));
        let mut bot = Bot {
            odds: Time::odds([table.move_time, table.bank, table.increment]),
            original_name: table.original_name.clone().filter(|first| *first != name),
            env: env.collect::<Result<_>>()?,
            build: table.build.as_ref().map(|build| build.0.clone()),
            read: all(&table.read)?,
            files: table.files.as_ref().map(|files| files.iter().map(|it| dir.join(it)).collect()),
            origin: if table.dir.is_some() { Origin::OwnFolder } else { Origin::Shared },
            ..Bot::new(name, command, dir.clone(), limits)
        };
        bot.set_params(table.params.clone())?;
        if let Some(id) = &table.snapshot {
            let is_alone = table.dir.is_none() && table.build.is_none() && table.files.is_none();
            ensure!(
                is_alone,
                "a `snapshot` is a built folder, so it takes no `dir`, `build` or `files`"
            );
            SnapshotStore::in_folder(&self.folder).open(id, &mut bot)?;
        }
        Ok(bot)
    }

    pub(super) fn name_of(&self, table: &BotTable) -> String {
        value(&table.name).unwrap_or_else(|| default_name(&table.command.0, &self.folder))
    }
}
