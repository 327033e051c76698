//! Works out how a student's project is built and run.
//!
//! `listing` finds its files, `main_file` picks the one that starts the bot, and `recipe` turns that
//! into commands.

mod listing;
mod main_file;
mod recipe;
mod source;

pub(crate) use self::recipe::Recipe;
pub(super) use self::{
    listing::{Project, files_to_copy, has_clutter_name, is_build_folder, is_made_by_tool},
    main_file::{Choice, NoBot},
    source::{is_program_text, is_source},
};
