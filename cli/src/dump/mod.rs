//! `oatmill dump`. Each view is one type, which displays as text and serialises as JSON.

mod address;
mod diff;
mod header;
mod method;
mod printer;
mod selection;
mod stats;

use std::num::ParseIntError;
use std::path::{Path, PathBuf};

use clap::ArgGroup;
use oatmill_oat::{OatFile, ReadError};

use self::address::AddressView;
use self::diff::DiffView;
use self::header::HeaderView;
use self::method::{ClassEntry, MethodEntry, MethodView};
use self::printer::Printer;
use self::selection::Filters;
use self::stats::{Census, StatsView};
use crate::failure::Failure;

#[derive(clap::Args)]
#[command(group = ArgGroup::new("input").required(true))]
#[command(group = ArgGroup::new("view"))]
pub(crate) struct Args {
    /// The .oat file.
    #[arg(group = "input")]
    file: Option<PathBuf>,
    /// The same, as ART's oatdump takes it.
    #[arg(long, group = "input", value_name = "FILE")]
    oat_file: Option<PathBuf>,

    /// Show only the header and the inputs.
    #[arg(long, group = "view")]
    header_only: bool,
    /// List the classes.
    #[arg(long, group = "view")]
    list_classes: bool,
    /// List the methods, with their addresses and sizes.
    #[arg(long, group = "view")]
    list_methods: bool,
    /// Show each method's frame and sites, without its instructions.
    #[arg(long)]
    no_disassemble: bool,
    /// Say what lies at an address of the file, given in hexadecimal.
    #[arg(long, group = "view", visible_alias = "addr2instr", value_parser = parse_address)]
    address: Option<u32>,
    /// Show where the file's bytes go.
    #[arg(long, group = "view")]
    stats: bool,
    /// Show how the sizes change from this file to another.
    #[arg(long, value_name = "OTHER.oat")]
    #[arg(conflicts_with_all = ["header_only", "list_classes", "list_methods", "address"])]
    diff: Option<PathBuf>,

    #[command(flatten)]
    filters: Filters,
    /// How many packages and methods --stats and --diff list.
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<(), Failure> {
        let mut printer = Printer::new(self.json);
        match self.print(&mut printer).and_then(|()| printer.finish()) {
            Err(Failure::ClosedPipe) => Ok(()),
            outcome => outcome,
        }
    }

    fn print(&self, printer: &mut Printer) -> Result<(), Failure> {
        let path = self.file.as_ref().or(self.oat_file.as_ref()).expect("clap requires one");
        let file = open(path)?;
        if let Some(address) = self.address {
            return printer.view(&AddressView::new(&file, address)?);
        }
        if let Some(other) = &self.diff {
            let other = open(other)?;
            let (old, new) = (self.filters.select(&file)?, self.filters.select(&other)?);
            self.filters.warn_if_none(old.is_empty() && new.is_empty());
            let (old, new) = (Census::new(&file, &old)?, Census::new(&other, &new)?);
            return printer.view(&DiffView::new(&old, &new, self.top)?);
        }
        let header = HeaderView::new(&file);
        if self.header_only {
            return printer.header(&header);
        }

        let classes = self.filters.select(&file)?;
        self.filters.warn_if_none(classes.is_empty());
        let methods = classes.iter().flat_map(|class| class.methods.iter().copied());
        if self.stats {
            printer.view(&StatsView::new(&Census::new(&file, &classes)?, self.top)?)
        } else if self.list_classes {
            printer.list(None, "classes", classes.iter().map(ClassEntry::new))
        } else if self.list_methods {
            printer.list(None, "methods", methods.map(MethodEntry::new))
        } else {
            let views = methods.map(|method| MethodView::new(method, !self.no_disassemble));
            printer.list(Some(&header), "methods", views)
        }
    }
}

fn open(path: &Path) -> Result<OatFile, ReadError> {
    let file = OatFile::open(path)?;
    file.verify()?;
    Ok(file)
}

fn parse_address(text: &str) -> Result<u32, ParseIntError> {
    u32::from_str_radix(text.strip_prefix("0x").unwrap_or(text), 16)
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        Self::job(error)
    }
}
