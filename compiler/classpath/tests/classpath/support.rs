//! Builds classes and containers in a temporary folder.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use flate2::write::DeflateEncoder;
use oatmill_classpath::{ClassPath, Jdk, Source};
use rawzip::{CompressionMethod, ZipArchiveWriter};
use tempfile::TempDir;

pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().canonicalize().unwrap().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Runs a tool here, and returns what it prints.
    pub(crate) fn run(&self, command: &mut Command) -> String {
        let output = command.current_dir(self.0.path()).output().expect("the tool is installed");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Compiles pairs of a class's name and its source into the folder `classes`.
    pub(crate) fn javac(&self, sources: &[(&str, &str)]) {
        let files = sources.iter().map(|(name, text)| self.write(&format!("{name}.java"), text));
        self.run(Command::new("javac").args(["--release", "17", "-d", "classes"]).args(files));
    }

    /// Assembles one class from each source into the file `name`, and returns its bytes.
    pub(crate) fn smali(&self, name: &str, sources: &[impl AsRef<[u8]>]) -> Vec<u8> {
        let write = |(index, text)| self.write(&format!("{name}-{index}.smali"), text);
        let files = sources.iter().enumerate().map(write);
        self.run(Command::new("smali").args(["a", "--api", "28", "-o", name]).args(files));
        self.read(name)
    }

    /// Splits a class path whose parts are relative to this folder.
    pub(crate) fn sources(&self, class_path: &str) -> Vec<Source> {
        class_path.split_terminator(':').flat_map(|part| Source::split(self.path(part))).collect()
    }

    pub(crate) fn open(&self, inputs: &str) -> ClassPath {
        ClassPath::open(None, &self.sources(inputs), &[]).unwrap()
    }

    pub(crate) fn open_with_jdk(&self, inputs: &str) -> ClassPath {
        ClassPath::open(Some(jdk()), &self.sources(inputs), &[]).unwrap()
    }

    /// A message without this folder's own path.
    pub(crate) fn relative(&self, message: impl ToString) -> String {
        message.to_string().replace(self.path("").to_str().unwrap(), "")
    }

    /// Each input as `NAME ORIGIN` or as its error, then each problem.
    pub(crate) fn contents(&self, path: &ClassPath) -> Vec<String> {
        let inputs = path.inputs().map(|input| match input.load() {
            Ok(class) => format!("{} {}", class.name(), input.origin()),
            Err(error) => error.to_string(),
        });
        let problems = path.problems().iter().map(ToString::to_string);
        inputs.chain(problems).map(|line| self.relative(line)).collect()
    }
}

pub(crate) fn jdk() -> Jdk {
    Jdk::find(None).unwrap().expect("a JDK is installed")
}

pub(crate) fn in_memory(bytes: Vec<u8>) -> Source {
    Source::Memory { name: Path::new("memory").into(), bytes: bytes.into() }
}

/// A public class without members.
pub(crate) fn class_file(name: &str, superclass: &str) -> Vec<u8> {
    let text = |text: &str| {
        let bytes: Vec<u8> = oatmill_model::Mutf8::encode(text.encode_utf16()).collect();
        [&[1][..], &(bytes.len() as u16).to_be_bytes(), &bytes].concat()
    };
    let (start, classes) = (b"\xca\xfe\xba\xbe\0\0\0\x34\0\x05", b"\x07\0\x01\x07\0\x02");
    let rest = b"\0\x21\0\x03\0\x04\0\0\0\0\0\0\0\0";
    [&start[..], &text(name), &text(superclass), classes, rest].concat()
}

pub(crate) fn plain_class(name: &str) -> Vec<u8> {
    class_file(name, "java/lang/Object")
}

/// An archive whose entries are streamed: their local headers hold no sizes.
pub(crate) fn zip(entries: &[(impl AsRef<str>, Vec<u8>)]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut archive = ZipArchiveWriter::new(&mut bytes);
    for (name, content) in entries {
        let file = archive.new_file(name.as_ref());
        if content.is_empty() {
            let (mut entry, config) = file.start().unwrap();
            let (_, descriptor) = config.wrap(&mut entry).finish().unwrap();
            entry.finish(descriptor).unwrap();
            continue;
        }
        let (mut entry, config) =
            file.compression_method(CompressionMethod::DEFLATE).start().unwrap();
        let mut writer = config.wrap(DeflateEncoder::new(&mut entry, flate2::Compression::fast()));
        writer.write_all(content).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        encoder.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap();
    bytes
}

/// A JAR of plain classes, with these lines in its manifest.
pub(crate) fn jar(manifest: &str, classes: &[&str]) -> Vec<u8> {
    let classes = classes.iter().map(|name| (format!("{name}.class"), plain_class(name)));
    zip(&classes.chain([("META-INF/MANIFEST.MF".into(), manifest.into())]).collect::<Vec<_>>())
}

/// The smali of a public class without members.
pub(crate) fn plain_smali(name: &str) -> String {
    format!(".class public L{name};\n.super Ljava/lang/Object;\n")
}
