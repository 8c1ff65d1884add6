//! `oatmill cache`.

use std::path::{Path, PathBuf};

use indicatif::{HumanBytes, HumanDuration};
use oatmill_compiler::BUILD;
use oatmill_oat::{OatFile, Role};

use super::index::{self, Index};
use super::upkeep::{Stored, entries, has_ending, limit};
use super::{boot_images, root};
use crate::console::{print_result, say};
use crate::failure::Failure;
use crate::learning;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Show each entry's size, last use and inputs, the latest used first.
    List,
    /// Remove every entry.
    Clean,
    /// Wait until all that runs have left to be learned has been compiled.
    Wait,
    /// Compile all the classes of these archives and folders, as if runs had used them.
    Add {
        #[arg(required = true, value_name = "PATH")]
        libraries: Vec<PathBuf>,
    },
    /// Compile that, unless another process does. A run starts this as it ends.
    #[command(hide = true)]
    Learn,
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Failure> {
        match self {
            Self::List | Self::Clean => self.go_through_entries(),
            Self::Wait => learning::wait(),
            Self::Add { libraries } => learning::add(&libraries),
            Self::Learn => learning::work_in_background(),
        }
    }

    fn go_through_entries(self) -> Result<(), Failure> {
        let entries = entries()?;
        let code = || entries.iter().filter(|entry| entry.code().is_some());
        let size = HumanBytes(entries.iter().map(|entry| entry.size).sum());
        let count = code().count();
        let total = format!("{count} {}, {size}", if count == 1 { "entry" } else { "entries" });
        if let Self::Clean = self {
            entries.iter().try_for_each(Stored::remove)?;
            say(format_args!("removed {total}"));
        } else {
            print_result(code().map(row).collect::<String>())?;
            say(format_args!("{total} of at most {}, in {:?}", HumanBytes(limit()?), root()?));
        }
        Ok(())
    }
}

fn row(entry: &Stored) -> String {
    let content = match entry.code().map(OatFile::open) {
        Some(Ok(file)) => {
            let header = file.header();
            let mut inputs = header.inputs.iter().filter(|input| input.role == Role::Input);
            let name = inputs.next().map(|input| input.path.clone()).unwrap_or_default();
            let index = entry.files.iter().find(|file| has_ending(file, index::ENDING));
            let first = index.and_then(|index| Index::locate(index, &name)).unwrap_or(name);
            let mut text = format!("{}  {}", file.isa(), first.to_string_lossy().escape_debug());
            if let more @ 1.. = inputs.count() {
                text += &format!(" and {more} more");
            }
            match entry.files.iter().filter_map(|file| boot_images::code_of(file)).count() {
                0 => {}
                1 => text += ", with 1 boot image",
                count => text += &format!(", with {count} boot images"),
            }
            if header.options.is_portable {
                text += &format!(", {} classes learned from it", file.classes().len());
            }
            if header.compiler_build != BUILD {
                text += " (from another build of oatmill)";
            }
            text
        }
        _ => format!("{:?} (damaged)", entry.code().unwrap_or(Path::new(""))),
    };
    let (size, age) = (HumanBytes(entry.size).to_string(), HumanDuration(entry.age()).to_string());
    format!("{size:>11}  {age:>10} ago  {content}\n")
}
