//! What a file is, and what it was made from.

use std::fmt::{self, Display};
use std::path::Path;

use indicatif::HumanCount;
use oatmill_compiler::printable;
use oatmill_oat::{OatFile, Role};
use serde::Serialize;

#[derive(Serialize)]
pub(super) struct HeaderView {
    file: String,
    file_bytes: u64,
    format_version: u32,
    target: &'static str,
    cpu_features: String,
    compiler: String,
    options: String,
    classes: u64,
    methods: u64,
    slots: u64,
    inputs: Vec<InputView>,
}

#[derive(Serialize)]
struct InputView {
    role: &'static str,
    path: String,
    hash: String,
}

pub(super) fn show_path(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

impl HeaderView {
    pub(super) fn new(file: &OatFile) -> Self {
        let header = file.header();
        let inputs = header.inputs.iter().map(|input| InputView {
            role: match input.role {
                Role::Input => "input",
                Role::Library => "library",
            },
            path: show_path(&input.path),
            hash: format!("{:032x}", input.hash),
        });
        Self {
            file: show_path(file.path()),
            file_bytes: file.size(),
            format_version: file.version(),
            target: file.isa().name(),
            cpu_features: printable(&header.cpu_features),
            compiler: printable(&header.compiler_build),
            options: printable(&header.options.summary),
            classes: file.classes().len() as u64,
            methods: file.methods().len() as u64,
            slots: file.slot_count().into(),
            inputs: inputs.collect(),
        }
    }
}

impl Display for HeaderView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows: [(&str, &dyn Display); _] = [
            ("file", &self.file),
            ("bytes", &HumanCount(self.file_bytes)),
            ("format version", &self.format_version),
            ("target", &self.target),
            ("CPU features", &self.cpu_features),
            ("compiler", &self.compiler),
            ("options", &self.options),
            ("classes", &HumanCount(self.classes)),
            ("methods", &HumanCount(self.methods)),
            ("slots", &HumanCount(self.slots)),
        ];
        let mut row = |label, value: &dyn Display| {
            writeln!(f, "{}", format!("{label:<16}{value}").trim_end())
        };
        rows.into_iter().try_for_each(|(label, value)| row(label, value))?;
        (self.inputs.iter()).try_for_each(|InputView { role, path, hash }| {
            row(role, &format_args!("{hash}  {path}"))
        })
    }
}
