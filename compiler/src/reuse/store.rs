//! The file that holds facts and code between jobs.
//!
//! It has the number of facts, each fact's value and key, the records, and a checksum. The checksum
//! also covers the context, which is not stored. So a file that is damaged, or is from another
//! build or for other options, is no file at all, and the format needs no version.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use oatmill_oat::{Blob, replace_file};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::{Basis, FactId, Facts, Value};

const BUFFER_SIZE: usize = 1 << 16;

/// One method's code, which stays in the file until it is wanted.
pub(super) struct Record {
    pub(super) basis: Basis,
    blobs: Range<u64>,
}

/// A job's records, in a file without a name until their facts have numbers and values.
pub(crate) struct Records {
    /// Or why they are lost.
    spool: io::Result<BufWriter<File>>,
    bytes: Vec<u8>,
    /// By fact, as far as any is.
    pub(super) is_used: Vec<bool>,
}

impl Records {
    pub(crate) fn add(&mut self, basis: &[FactId], blobs: &[Blob]) {
        let Self { spool, bytes, is_used } = self;
        bytes.clear();
        put_with(bytes, |out| out.extend(basis.iter().flat_map(|id| id.0.to_le_bytes())));
        put_with(bytes, |out| blobs.iter().for_each(|blob| put_with(out, |out| blob.encode(out))));
        for &id in basis {
            is_used.resize(is_used.len().max(id.0 as usize + 1), false);
            is_used[id] = true;
        }
        if let Ok(Err(error)) = spool.as_mut().map(|spool| spool.write_all(bytes)) {
            *spool = Err(error);
        }
    }
}

pub(super) struct Store {
    path: PathBuf,
    seed: u64,
    /// As it was when the job began. It is replaced by a rename, and never changed.
    file: Option<File>,
}

impl Store {
    /// `context` is all that shapes code and is no fact.
    pub(super) fn new(path: PathBuf, context: &str) -> Self {
        Self { file: File::open(&path).ok(), path, seed: xxh3_64(context.as_bytes()) }
    }

    pub(super) fn read(&self) -> Option<(Facts, Vec<Record>)> {
        let file = self.file.as_ref()?;
        let end = file.metadata().ok()?.len().checked_sub(size_of::<u64>() as u64)?;
        let mut input = Input::new(file, end, self.seed);
        let count = u32::from_le_bytes(input.field()?.try_into().ok()?);
        let mut facts = Facts::default();
        for _ in 0..count {
            let mut field = input.field()?;
            let mut word = || take(&mut field).map(u64::from_le_bytes);
            let value = Value { digest: word()?, source: word()? };
            let id = facts.intern(field);
            facts.values[id] = Some(value);
        }
        let mut records = Vec::new();
        while input.rest.limit() != 0 {
            let basis = ids(input.field()?).collect();
            let (size, blobs_end) = (input.field()?.len() as u64, end - input.rest.limit());
            records.push(Record { basis, blobs: blobs_end - size..blobs_end });
        }
        let mut checksum = [0; size_of::<u64>()];
        file.read_exact_at(&mut checksum, end).ok()?;
        (input.checksum.digest().to_le_bytes() == checksum).then_some((facts, records))
    }

    /// One for each target.
    pub(super) fn blobs(&self, record: &Record) -> Option<Vec<Blob>> {
        let mut bytes = vec![0; (record.blobs.end - record.blobs.start) as usize];
        self.file.as_ref()?.read_exact_at(&mut bytes, record.blobs.start).ok()?;
        let mut rest = &bytes[..];
        std::iter::from_fn(|| take_bytes(&mut rest)).map(Blob::decode).collect()
    }

    pub(super) fn start_records(&self) -> io::Result<Records> {
        let spool = tempfile::tempfile_in(self.path.parent().unwrap_or(&self.path))?;
        let spool = Ok(BufWriter::with_capacity(BUFFER_SIZE, spool));
        Ok(Records { spool, bytes: Vec::new(), is_used: Vec::new() })
    }

    /// Writes the facts that have a value, and the methods that rest on no other.
    pub(super) fn write(&self, facts: &Facts, records: Records) -> io::Result<()> {
        let mut spool = records.spool?.into_inner()?;
        let size = spool.stream_position()?;
        spool.rewind()?;
        let mut input = Input::new(&spool, size, 0);
        replace_file(&self.path, |file| {
            let mut out = BufWriter::with_capacity(BUFFER_SIZE, file);
            let (mut checksum, mut bytes) = (Xxh3::with_seed(self.seed), Vec::new());
            let mut emit = |fill: &mut dyn FnMut(&mut Vec<u8>)| {
                bytes.clear();
                put_with(&mut bytes, fill);
                checksum.update(&bytes);
                out.write_all(&bytes)
            };
            let mut count = 0_u32;
            let mut next_number = |_| {
                count += 1;
                count - 1
            };
            let numbers =
                Vec::from_iter(facts.values.iter().map(|value| value.map(&mut next_number)));
            emit(&mut |out| out.extend(count.to_le_bytes()))?;
            for (index, value) in facts.values.iter().enumerate() {
                let Some(Value { digest, source }) = *value else { continue };
                let words = [digest, source].map(u64::to_le_bytes);
                emit(&mut |out| out.extend(words.as_flattened().iter().chain(facts.key(index))))?;
            }
            while input.rest.limit() != 0 {
                let basis = input.field().ok_or(io::ErrorKind::UnexpectedEof)?;
                let basis: Option<Vec<_>> = ids(basis).map(|id| numbers[id]).collect();
                let blobs = input.field().ok_or(io::ErrorKind::UnexpectedEof)?;
                if let Some(basis) = basis {
                    emit(&mut |out| out.extend(basis.iter().flat_map(|it| it.to_le_bytes())))?;
                    emit(&mut |out| out.extend_from_slice(blobs))?;
                }
            }
            out.write_all(&checksum.digest().to_le_bytes())?;
            out.flush()
        })
    }
}

/// Reads fields, each of which is a length and so many bytes.
struct Input<'f> {
    rest: io::Take<BufReader<&'f File>>,
    checksum: Xxh3,
    field: Vec<u8>,
}

impl<'f> Input<'f> {
    fn new(file: &'f File, size: u64, seed: u64) -> Self {
        let rest = BufReader::with_capacity(BUFFER_SIZE, file).take(size);
        Self { rest, checksum: Xxh3::with_seed(seed), field: Vec::new() }
    }

    fn field(&mut self) -> Option<&[u8]> {
        let mut length = [0; size_of::<u32>()];
        self.rest.read_exact(&mut length).ok()?;
        let size =
            Some(u32::from_le_bytes(length)).filter(|&it| u64::from(it) <= self.rest.limit())?;
        self.field.resize(size as usize, 0);
        self.rest.read_exact(&mut self.field).ok()?;
        [&length[..], &self.field].into_iter().for_each(|bytes| self.checksum.update(bytes));
        Some(&self.field)
    }
}

fn ids(field: &[u8]) -> impl Iterator<Item = FactId> {
    field.as_chunks().0.iter().map(|&number| FactId(u32::from_le_bytes(number)))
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
