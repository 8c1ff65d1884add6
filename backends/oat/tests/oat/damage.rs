//! Files that are cut, foreign, damaged or old.

use std::fs;
use std::path::Path;

use oatmill_model::{Isa, Mutf8, Slot};
use oatmill_oat::{Blob, OatFile, Problem, ReadError, RelocationTarget, SlotKind, disassemble};

use crate::source::inlining;
use crate::support::{Code, fixture, header, sample, write};

fn open(folder: &Path, bytes: &[u8]) -> Result<OatFile, ReadError> {
    let path = folder.join("changed.oat");
    fs::write(&path, bytes).unwrap();
    let file = OatFile::open(&path);
    fs::remove_file(path).unwrap();
    file
}

/// Everything that can be read of a file, errors included.
fn read_all(file: &OatFile) -> Vec<Result<String, String>> {
    let methods = file.classes().flat_map(|class| class.methods()).map(|method| {
        let found = file.method(method.reference()?).map(|found| found.bytecode_size());
        let (slot, lines) = (file.slot(method.class().slot()?)?, method.source_lines()?);
        Ok(format!("{found:?} {slot:?} {lines:?} {}", disassemble(method)?))
    });
    let slots = SlotKind::ALL.into_iter().flat_map(|kind| file.slots(kind));
    let slots = slots.map(|index| Ok(format!("{:?}", file.slot(index)?)));
    let segments = file.segments().map(|segment| Ok(segment.is_writable.to_string()));
    let parts = methods.chain(slots).chain(segments);
    let mut parts =
        Vec::from_iter(parts.map(|part| part.map_err(|error: ReadError| error.to_string())));
    // The order of the slots is the writer's choice.
    parts.sort();
    parts
}

#[test]
fn every_prefix_is_called_truncated() {
    let written = write(Isa::X86_64, &sample(Isa::X86_64));
    let bytes = fs::read(&written.path).unwrap();
    for length in 4..bytes.len() {
        let error = open(written.folder.path(), &bytes[..length]).unwrap_err();
        assert!(
            error.to_string().ends_with("changed.oat: the file is truncated"),
            "{length}: {error}"
        );
    }
}

#[test]
fn other_files_are_called_foreign() {
    let folder = write(Isa::X86_64, &[]).folder;
    let errors = [
        open(folder.path(), b""),
        open(folder.path(), b"PK\x03\x04"),
        OatFile::open(&std::env::current_exe().unwrap()),
        OatFile::open(folder.path()),
    ];
    for error in errors.map(Result::unwrap_err) {
        assert!(matches!(error.problem, Problem::Foreign), "{error}");
    }
    assert!(matches!(
        OatFile::open(&folder.path().join("none")).unwrap_err().problem,
        Problem::Io(_)
    ));
}

#[test]
fn a_later_version_is_named() {
    let written = write(Isa::X86_64, &[]);
    let mut bytes = fs::read(&written.path).unwrap();
    let magic = bytes.windows(8).position(|window| window == b"oatmill\n").unwrap();
    bytes[magic + 8] = 200;
    assert!(matches!(
        open(written.folder.path(), &bytes).unwrap_err().problem,
        Problem::Version(200)
    ));
}

#[test]
fn no_changed_byte_panics_or_passes_the_checksum() {
    for (isa, flip) in Isa::ALL.into_iter().zip([0xff, 0x80, 0x11, 0x04]) {
        let written = write(isa, &sample_2(isa));
        let mut bytes = fs::read(&written.path).unwrap();
        for index in 0..bytes.len() {
            bytes[index] ^= flip;
            if let Ok(file) = open(written.folder.path(), &bytes) {
                read_all(&file);
                assert!(file.sizes().ok().is_none_or(|sizes| sizes.bits == 8 * file.size()));
                assert!(file.verify().is_err(), "{isa} at {index}");
            }
            bytes[index] ^= flip;
        }
    }
}

/// These files are `sample_2` as releases have written it, and are never to be written again. The
/// second has the brief symbols of a large file, from which its index takes the methods' names.
#[test]
fn version_2_stays_readable() {
    let now = write(Isa::X86_64, &sample_2(Isa::X86_64)).file;
    for name in ["version-2.oat", "version-2-brief.oat"] {
        let file = OatFile::open(&fixture(name)).unwrap();
        file.verify().unwrap();
        assert_eq!((file.version(), file.header()), (2, &header()));
        assert_eq!(read_all(&file), read_all(&now));
    }
}

/// `sample`, and lines, inlined calls, coded tables and joined strings.
fn sample_2(isa: Isa) -> Vec<Blob> {
    let calls = [(50, "b/Far.inlined(Lb/Far;)V", 7)];
    let positions = Vec::from_iter((0..20).map(|site| 3 * site));
    let mut blobs = sample(isa);
    blobs.push(inlining(isa, "a/Main.sites()V", &positions, &calls));
    let table = Vec::from_iter(Mutf8::encode(0x4e00..0x5200));
    blobs.push(
        Code::new(isa)
            .address(RelocationTarget::Slot(Slot::String(Mutf8(&table))))
            .finish("a/A.f()V"),
    );
    blobs
}
