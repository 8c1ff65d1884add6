//! `--depfile`: what an output was made from, as a rule that Make and Ninja read.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use oatmill_compiler::Error;

use crate::files::write_file;

/// Each input also gets an empty rule, so that Make goes on when it has been deleted.
pub(super) fn write(file: &Path, outputs: &[&Path], inputs: &[&Path]) -> Result<(), Error> {
    write_file(file, |out| {
        let words =
            |paths: &[&Path]| paths.iter().map(|it| word(it)).collect::<io::Result<Vec<_>>>();
        let (mut text, inputs) = (words(outputs)?.join(&b' '), words(inputs)?);
        text.push(b':');
        inputs.iter().for_each(|input| text.extend([b" \\\n  ", &input[..]].concat()));
        text.push(b'\n');
        inputs.iter().for_each(|input| text.extend([&input[..], b":\n"].concat()));
        out.write_all(&text)
    })
}

fn word(path: &Path) -> io::Result<Vec<u8>> {
    let mut word = Vec::new();
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b'\n' | b'\r' | b'\t' | b'\\' | b';' | b'|' | b'=' => {
                return Err(io::Error::other(format!("Make has no way to spell {path:?}")));
            }
            b' ' | b'#' | b':' => word.extend([b'\\', byte]),
            b'$' => word.extend(b"$$"),
            _ => word.push(byte),
        }
    }
    Ok(word)
}
