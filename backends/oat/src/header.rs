//! What a file records of how it was made, so that stale code never runs.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use crate::schema::{HeaderRow, InputRow};

/// The circumstances under which a file's code is right. This crate only stores them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// Identifies the build of the compiler.
    pub compiler_build: String,
    /// The processor features that the code may use.
    pub cpu_features: String,
    /// The options that shaped the code.
    pub options: CodeOptions,
    /// The loader chain, in the order in which classes are looked for.
    pub inputs: Vec<Input>,
}

/// What a file tells of the options that shaped its code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CodeOptions {
    /// All of them, in words that are only shown and compared.
    pub summary: String,
    /// Whether there was a profile, so that guards may name classes that the code never loads.
    pub has_profile: bool,
    /// Whether each class's code rests on nothing but the bytes of that class.
    pub is_portable: bool,
}

/// One entry of the loader chain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    /// What the compiler did with it.
    pub role: Role,
    /// Where it was, or a name such as `jrt:java.base`.
    pub path: PathBuf,
    /// The hash of its content.
    pub hash: u128,
}

/// What the compiler did with an [`Input`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its methods were compiled.
    Input,
    /// It was only resolved against.
    Library,
}

impl Header {
    /// Encodes it, given the number of each string.
    pub(crate) fn encode(
        &self,
        mut number: impl FnMut(&[u8]) -> u32,
    ) -> (HeaderRow, Vec<InputRow>) {
        let header = HeaderRow {
            compiler_build: number(self.compiler_build.as_bytes()),
            cpu_features: number(self.cpu_features.as_bytes()),
            options: number(self.options.summary.as_bytes()),
            has_profile: self.options.has_profile.into(),
            is_portable: self.options.is_portable.into(),
        };
        let inputs = self.inputs.iter().map(|input| InputRow {
            role: input.role as u32,
            path: number(input.path.as_os_str().as_bytes()),
            hash: number(&input.hash.to_le_bytes()),
        });
        (header, inputs.collect())
    }

    /// The inverse of [`Self::encode`], or `None` if the rows are not ones that it gives.
    pub(crate) fn decode<'a>(
        header: HeaderRow,
        inputs: impl Iterator<Item = InputRow>,
        string: impl Fn(u32) -> Option<&'a [u8]>,
    ) -> Option<Self> {
        let text = |number| String::from_utf8(string(number)?.to_vec()).ok();
        let input = |row: InputRow| {
            Some(Input {
                role: *[Role::Input, Role::Library].get(row.role as usize)?,
                path: OsStr::from_bytes(string(row.path)?).into(),
                hash: u128::from_le_bytes(string(row.hash)?.try_into().ok()?),
            })
        };
        Some(Self {
            compiler_build: text(header.compiler_build)?,
            cpu_features: text(header.cpu_features)?,
            options: CodeOptions {
                summary: text(header.options)?,
                has_profile: header.has_profile != 0,
                is_portable: header.is_portable != 0,
            },
            inputs: inputs.map(input).collect::<Option<_>>()?,
        })
    }
}
