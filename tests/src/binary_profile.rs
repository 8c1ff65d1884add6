//! Writes ART's binary profiles, each for one DEX file.

use std::io::Write;

use flate2::write::ZlibEncoder;

const NAME: &[u8] = b"classes.dex";
const MEGAMORPHIC: u8 = 7;

/// What one says, by indices in the file. Each list is in ascending order.
#[derive(Clone, Debug, Default)]
pub struct BinaryProfile {
    /// The file's CRC-32.
    pub checksum: u32,
    /// How many type ids it has.
    pub type_count: u32,
    /// How many method ids.
    pub method_count: u32,
    /// The classes that start-up uses.
    pub classes: Vec<u16>,
    /// The methods that it runs.
    pub startup: Vec<u16>,
    /// The hot methods.
    pub hot: Vec<(u16, Vec<InlineCache>)>,
}

/// A call's position and its receivers, of which none means too many.
pub type InlineCache = (u16, Vec<u16>);

fn short(number: usize) -> [u8; 2] {
    u16::try_from(number).unwrap().to_le_bytes()
}

fn long(number: usize) -> [u8; 4] {
    u32::try_from(number).unwrap().to_le_bytes()
}

fn steps(indices: &[u16]) -> Vec<u8> {
    let before = [0].iter().chain(indices);
    indices.iter().zip(before).flat_map(|(index, before)| (index - before).to_le_bytes()).collect()
}

fn compressed(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

impl BinaryProfile {
    /// Its bytes in the older form.
    pub fn version_010(&self) -> Vec<u8> {
        let hot = self.hot_methods(|classes| {
            let indices = classes.iter().flat_map(|index| index.to_le_bytes());
            [1, 0, classes.len() as u8].into_iter().chain(indices).collect()
        });
        let body = [
            &short(NAME.len())[..],
            &short(self.classes.len()),
            &long(hot.len()),
            &self.checksum.to_le_bytes(),
            &self.method_count.to_le_bytes(),
            NAME,
            &hot,
            &steps(&self.classes),
            &self.bitmaps(2),
        ];
        let (size, stored) = (body.concat().len(), compressed(&body.concat()));
        [b"pro\x00010\0\x01", &long(size)[..], &long(stored.len()), &stored].concat()
    }

    /// Those in the newer, whose sections are not compressed, but for the classes.
    pub fn version_015(&self) -> Vec<u8> {
        let counts = [self.checksum, self.type_count, self.method_count].map(u32::to_le_bytes);
        let files = [&short(1), counts.as_flattened(), &short(NAME.len()), NAME].concat();
        let classes = [&short(0)[..], &short(self.classes.len()), &steps(&self.classes)].concat();
        let hot = self.hot_methods(|classes| [vec![classes.len() as u8], steps(classes)].concat());
        let methods = [&short(0b11)[..], &self.bitmaps(1), &hot].concat();
        let methods = [&short(0)[..], &long(methods.len()), &methods].concat();
        let sections = [(0, files, 0), (2, compressed(&classes), classes.len()), (3, methods, 0)];
        let (mut header, mut body) =
            ([b"pro\x00015\0", &long(sections.len())[..]].concat(), Vec::new());
        let start = header.len() + 16 * sections.len();
        for (ty, bytes, size) in sections {
            header.extend([ty, start + body.len(), bytes.len(), size].map(long).as_flattened());
            body.extend(bytes);
        }
        [header, body].concat()
    }

    /// So many, of which the first is of start-up.
    fn bitmaps(&self, count: usize) -> Vec<u8> {
        let mut bits = vec![0; (count * self.method_count as usize).div_ceil(8)];
        self.startup.iter().for_each(|&index| bits[usize::from(index / 8)] |= 1 << (index % 8));
        bits
    }

    fn hot_methods(&self, receivers: impl Fn(&[u16]) -> Vec<u8>) -> Vec<u8> {
        let (mut bytes, mut before) = (Vec::new(), 0);
        for (index, caches) in &self.hot {
            bytes.extend([(index - before).to_le_bytes(), short(caches.len())].as_flattened());
            before = *index;
            for (position, classes) in caches {
                bytes.extend(position.to_le_bytes());
                bytes.extend(if classes.is_empty() {
                    vec![MEGAMORPHIC]
                } else {
                    receivers(classes)
                });
            }
        }
        bytes
    }
}
