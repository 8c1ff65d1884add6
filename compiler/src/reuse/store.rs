//! The file that holds facts and code between jobs.
//!
//! It has the number of facts, each fact's key and value, the records, and a checksum. The checksum
//! also covers the context, which is not stored. So a file that is damaged, or is from another
//! build or for other options, is no file at all, and the format needs no version.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use oatmill_oat::{Blob, replace_file};
use xxhash_rust::xxh3::{Xxh3, xxh3_64, xxh3_64_with_seed};

use super::fact::Row;
use super::{Basis, FactId, Value};

/// One method's code.
pub(super) struct Record {
    pub(super) basis: Basis,
    /// One for each target.
    pub(super) blobs: Vec<Blob>,
}

/// Each fact's key and value, by number, and the records.
type Content = (Vec<(Box<[u8]>, Value)>, Vec<Record>);

pub(super) struct Store {
    path: PathBuf,
    seed: u64,
    targets: usize,
}

impl Store {
    /// `context` is all that shapes code and is no fact.
    pub(super) fn new(path: PathBuf, context: &str, targets: usize) -> Self {
        Self { path, seed: xxh3_64(context.as_bytes()), targets }
    }

    pub(super) fn read(&self) -> Option<Content> {
        let file = fs::read(&self.path).ok()?;
        let (mut rest, checksum) = file.split_last_chunk()?;
        if xxh3_64_with_seed(rest, self.seed) != u64::from_le_bytes(*checksum) {
            return None;
        }
        let count = u32::from_le_bytes(take(&mut rest)?);
        let fact = |_| {
            let key = take_bytes(&mut rest)?.into();
            let mut word = || take(&mut rest).map(u64::from_le_bytes);
            Some((key, Value { digest: word()?, source: word()? }))
        };
        let facts = (0..count).map(fact).collect::<Option<_>>()?;
        let mut records = Vec::new();
        while !rest.is_empty() {
            let numbers = take_bytes(&mut rest)?.as_chunks().0.iter();
            let basis = numbers.map(|&number| FactId(u32::from_le_bytes(number))).collect();
            let blobs = (0..self.targets).map(|_| Blob::decode(take_bytes(&mut rest)?));
            records.push(Record { basis, blobs: blobs.collect::<Option<_>>()? });
        }
        Some((facts, records))
    }

    /// Writes the facts that have a value, and the methods that rest on no other. `blobs` has a list
    /// for each target, and `bases` a place for each blob of a list.
    pub(super) fn write(
        &self,
        facts: &[Row],
        bases: &[Option<Basis>],
        blobs: &[Vec<Blob>],
    ) -> io::Result<()> {
        replace_file(&self.path, |file| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            let mut checksum = Xxh3::with_seed(self.seed);
            let mut emit = |bytes: &mut Vec<u8>| {
                checksum.update(bytes);
                out.write_all(bytes).map(|()| bytes.clear())
            };
            let (mut bytes, numbers) = encode_facts(facts);
            emit(&mut bytes)?;
            for (index, basis) in bases.iter().enumerate() {
                let is_valued = |basis: &&Basis| basis.iter().all(|&id| numbers[id].is_some());
                let Some(basis) = basis.as_ref().filter(is_valued) else { continue };
                let basis = basis.iter().filter_map(|&id| numbers[id]);
                put_with(&mut bytes, |out| basis.for_each(|it| out.extend(it.to_le_bytes())));
                blobs.iter().for_each(|all| put_with(&mut bytes, |out| all[index].encode(out)));
                emit(&mut bytes)?;
            }
            out.write_all(&checksum.digest().to_le_bytes())?;
            out.flush()
        })
    }
}

/// The bytes of the facts that have a value, and each fact's number among those.
fn encode_facts(facts: &[Row]) -> (Vec<u8>, Vec<Option<u32>>) {
    let count = facts.iter().filter(|(_, value)| value.is_some()).count() as u32;
    let (mut bytes, mut numbers) = (count.to_le_bytes().to_vec(), 0..count);
    let encode = |(key, value): &Row| {
        let Value { digest, source } = (*value)?;
        put_bytes(&mut bytes, key);
        bytes.extend([digest, source].map(u64::to_le_bytes).as_flattened());
        numbers.next()
    };
    let numbers = facts.iter().map(encode).collect();
    (bytes, numbers)
}

/// Appends what `fill` does, after its length.
fn put_with(out: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>)) {
    out.extend(0_u32.to_le_bytes());
    let start = out.len();
    fill(out);
    let length = (out.len() - start) as u32;
    out[start - size_of::<u32>()..start].copy_from_slice(&length.to_le_bytes());
}

pub(super) fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_with(out, |out| out.extend_from_slice(bytes));
}

pub(super) fn take_bytes<'b>(rest: &mut &'b [u8]) -> Option<&'b [u8]> {
    let length = u32::from_le_bytes(take(rest)?);
    rest.split_off(..length as usize)
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}
