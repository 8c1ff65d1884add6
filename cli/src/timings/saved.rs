//! Reads a JSON report back, whichever version of oatmill wrote it.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde::Deserialize;

use crate::failure::Failure;

const SCHEMA: u32 = 1;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What a comparison needs of a report. Keys that the first reports lacked have defaults.
#[derive(Deserialize)]
#[serde(expecting = "a JSON object")]
pub(super) struct Saved {
    schema: u32,
    pub(super) targets: Vec<String>,
    pub(super) cpu_seconds: f64,
    pub(super) methods: Counts,
    pub(super) bytecode_bytes: u64,
    pub(super) code_bytes: u64,
    pub(super) stages: Vec<Stage>,
    #[serde(default)]
    pub(super) by_method: Vec<Method>,
}

#[derive(Deserialize)]
pub(super) struct Counts {
    pub(super) compiled: u64,
}

#[derive(Default, Deserialize)]
pub(super) struct Stage {
    pub(super) name: String,
    pub(super) seconds: f64,
    pub(super) work: u64,
    #[serde(default)]
    pub(super) effect: Effect,
}

#[derive(Default, Deserialize)]
pub(super) struct Effect {
    pub(super) visits: u64,
    pub(super) arena_bytes: u64,
}

#[derive(Deserialize)]
pub(super) struct Method {
    pub(super) name: String,
    pub(super) seconds: f64,
    pub(super) code_bytes: u64,
    pub(super) work: u64,
}

impl Saved {
    pub(super) fn read(path: &Path) -> Result<Self, Failure> {
        let unreadable = |cause: io::Error| Failure::Job(format!("cannot read {path:?}: {cause}"));
        let mut reader = BufReader::new(File::open(path).map_err(unreadable)?);
        if reader.fill_buf().map_err(unreadable)?.starts_with(BYTE_ORDER_MARK) {
            reader.consume(BYTE_ORDER_MARK.len());
        }
        let cause = match serde_json::from_reader::<_, Self>(reader) {
            Ok(Self { schema, .. }) if schema != SCHEMA => {
                format!("its schema is {schema}, and this oatmill reads {SCHEMA}")
            }
            Ok(saved) if saved.stages.is_empty() => "it has no stages".to_owned(),
            Ok(saved) => return Ok(saved),
            Err(error) if error.is_io() => return Err(unreadable(error.into())),
            Err(error) if error.is_eof() => "it is cut short".to_owned(),
            Err(error) => error.to_string(),
        };
        Err(Failure::Job(format!("{path:?} is not a report from --timings-out FILE.json: {cause}")))
    }
}
