//! The HPROF format: a header and then records, with all numbers big-endian.
//!
//! An identifier has four bytes, as a reference does. Tools then work out the true size of an object.

use std::io::{self, Write};
use std::time::SystemTime;

use rustc_hash::FxHashMap;

use crate::library::prelude::*;

const MAGIC: &[u8] = b"JAVA PROFILE 1.0.2\0";
const IDENTIFIER_SIZE: u32 = 4;
/// Small items are gathered into segments of about this size.
const SEGMENT_SIZE: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) enum Record {
    Text = 0x01,
    LoadClass = 0x02,
    Frame = 0x04,
    Trace = 0x05,
    Segment = 0x1c,
    End = 0x2c,
}

/// A part of a [`Record::Segment`].
#[derive(Clone, Copy)]
pub(super) enum Item {
    LocalRoot = 0x02,
    FrameRoot = 0x03,
    ClassRoot = 0x05,
    ThreadRoot = 0x08,
    Class = 0x20,
    Instance = 0x21,
    ObjectArray = 0x22,
    PrimitiveArray = 0x23,
    OtherRoot = 0xff,
}

pub(super) struct Writer<W> {
    out: W,
    segment: Vec<u8>,
    texts: FxHashMap<Vec<u8>, u32>,
}

/// The body of a record or of an item.
#[derive(Default)]
pub(super) struct Body(pub(super) Vec<u8>);

impl Body {
    pub(super) fn of(words: &[u32]) -> Self {
        Self(words.iter().flat_map(|word| word.to_be_bytes()).collect())
    }

    pub(super) fn word(&mut self, word: u32) {
        self.0.extend(word.to_be_bytes());
    }

    pub(super) fn count(&mut self, count: usize) {
        self.0.extend((count as u16).to_be_bytes());
    }

    pub(super) fn ty(&mut self, storage: Storage) {
        self.0.push(match storage {
            Storage::Ref => 2,
            Storage::Boolean => 4,
            Storage::Char => 5,
            Storage::Float => 6,
            Storage::Double => 7,
            Storage::Byte => 8,
            Storage::Short => 9,
            Storage::Int => 10,
            Storage::Long => 11,
        });
    }

    /// A field or an element.
    pub(super) fn value(&mut self, place: Place<'_>) {
        let bytes = place.word().to_be_bytes();
        self.0.extend(&bytes[bytes.len() - place.storage().size() as usize..]);
    }
}

impl<W: Write> Writer<W> {
    pub(super) fn new(mut out: W) -> io::Result<Self> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        out.write_all(&[MAGIC, &IDENTIFIER_SIZE.to_be_bytes(), &now.to_be_bytes()].concat())?;
        Ok(Self { out, segment: Vec::new(), texts: FxHashMap::default() })
    }

    /// Its identifier. Tools want all of these before the first item.
    pub(super) fn text(&mut self, text: &[u8]) -> io::Result<u32> {
        if let Some(&id) = self.texts.get(text) {
            return Ok(id);
        }
        let id = self.texts.len() as u32 + 1;
        self.texts.insert(text.into(), id);
        self.record(Record::Text, &Body([&id.to_be_bytes(), text].concat())).map(|()| id)
    }

    pub(super) fn record(&mut self, record: Record, body: &Body) -> io::Result<()> {
        self.header(record, body.0.len())?;
        self.out.write_all(&body.0)
    }

    pub(super) fn item(&mut self, item: Item, body: &Body) -> io::Result<()> {
        self.segment.push(item as u8);
        self.segment.extend(&body.0);
        if self.segment.len() < SEGMENT_SIZE { Ok(()) } else { self.end_segment(0) }
    }

    /// An item that goes on with the elements of an array, which may be too large to copy.
    pub(super) fn array(
        &mut self,
        item: Item,
        mut body: Body,
        array: RawRef<'_>,
        element: Storage,
    ) -> io::Result<()> {
        let size = length(array, element) as usize * element.size() as usize;
        let places = (0..length(array, element)).map(|index| array.element(index));
        if size < SEGMENT_SIZE {
            places.for_each(|place| body.value(place));
            return self.item(item, &body);
        }
        self.segment.push(item as u8);
        self.segment.append(&mut body.0);
        self.end_segment(size)?;
        for place in places {
            body.value(place);
            if body.0.len() >= SEGMENT_SIZE {
                self.out.write_all(&body.0)?;
                body.0.clear();
            }
        }
        self.out.write_all(&body.0)
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.end_segment(0)?;
        self.header(Record::End, 0)?;
        self.out.flush()
    }

    /// The caller goes on to write the last `rest` bytes of it.
    fn end_segment(&mut self, rest: usize) -> io::Result<()> {
        if !self.segment.is_empty() {
            self.header(Record::Segment, self.segment.len() + rest)?;
            self.out.write_all(&self.segment)?;
            self.segment.clear();
        }
        Ok(())
    }

    fn header(&mut self, record: Record, length: usize) -> io::Result<()> {
        let microseconds_since_start = 0;
        self.out.write_all(&[record as u8])?;
        self.out.write_all(&Body::of(&[microseconds_since_start, length as u32]).0)
    }
}

/// How many of an array's elements are written. As in HotSpot, they are those that fit a record.
pub(super) fn length(array: RawRef<'_>, element: Storage) -> u32 {
    array.length().min((u32::MAX - 2 * SEGMENT_SIZE as u32) / element.size())
}
