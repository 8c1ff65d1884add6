//! Small, good files of each format.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use flate2::write::ZlibEncoder;
use oatmill_parsers::OBJECT;
use oatmill_tests::{BinaryProfile, apps, compile_sources, output_of, scratch};
use walkdir::WalkDir;

const MAX_SIZE: usize = 16 << 10;

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The small files under a folder that have this ending.
fn files(folder: &Path, ending: &str) -> Vec<Vec<u8>> {
    let paths = WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    let paths = paths.filter(|it| it.path().extension().is_some_and(|own| own == ending));
    paths.map(|it| fs::read(it.path()).unwrap()).filter(|bytes| bytes.len() <= MAX_SIZE).collect()
}

pub(crate) fn committed(folder: &str, ending: &str) -> Vec<Vec<u8>> {
    files(&in_repository(folder), ending)
}

fn compiled(sources: &[&str], ending: &str) -> Vec<Vec<u8>> {
    let (folder, sources) = (scratch(), Vec::from_iter(sources.iter().map(|it| in_repository(it))));
    compile_sources(&sources, folder.path()).into_iter().for_each(|made| _ = made.unwrap());
    files(folder.path(), ending)
}

pub(crate) fn class_files() -> Vec<Vec<u8>> {
    let sources = [
        "compiler/classpath/tests/lambda/Sites.java",
        "tests/runtime/interpreter/LinkingOrder.java",
        "tests/runtime/reflection/Annotations.java",
        "tests/runtime/reflection/Modern.java",
    ];
    compiled(&sources, "class")
}

pub(crate) fn dex_files() -> Vec<Vec<u8>> {
    let sources = [
        "cli/tests/cli/android/Handles.smali",
        "tests/programs/smali/DexArithmetic.smali",
        "tests/programs/smali/DexData.smali",
        "tests/programs/smali/Shrunk.smali",
    ];
    [compiled(&sources, "dex"), files(&apps().join("tests"), "dex")].concat()
}

/// A multi-release JAR, and an AAR that holds it.
pub(crate) fn archives() -> Vec<Vec<u8>> {
    let folder = scratch();
    let class = fs::read(in_repository("cli/sample/Sample.class")).unwrap();
    for (name, content) in [
        ("Sample.class", &class[..]),
        ("META-INF/versions/17/java/lang/Object.class", OBJECT),
        ("META-INF/MANIFEST.MF", b"Multi-Release: true\r\nClass-Path: a.jar\r\n  file:/b%20c/\r\n"),
    ] {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let pack = |arguments: &str| {
        let mut jar = Command::new("jar");
        jar.args(["--create", "--no-manifest", "--date=2020-01-01T00:00:00Z"]);
        output_of(jar.args(arguments.split(' ')).current_dir(folder.path()));
    };
    pack("--file=classes.jar Sample.class META-INF");
    pack("--file=library.aar --no-compress classes.jar");
    [files(folder.path(), "jar"), files(folder.path(), "aar")].concat()
}

/// One that oatmill saved, one as an app would have it, and one in each binary form.
pub(crate) fn profiles() -> Vec<Vec<u8>> {
    let by_hand = "La/**;\nHSPLa/*/B?;->**(**)**\nSLa/B;->*\nLa/B;->f*(I*)V\n\
                   {app}HLa/B;->g([J)La/B;+La/C;,La/D;\nHLa/B;->h()V+]La/I;megamorphic_types]La/J;La/C;";
    let binary = BinaryProfile {
        type_count: 8,
        method_count: 20,
        classes: vec![1, 5, 9],
        startup: vec![0, 19],
        hot: vec![(3, vec![]), (12, vec![(0, vec![2, 7]), (6, vec![])])],
        ..BinaryProfile::default()
    };
    let made = vec![by_hand.into(), binary.version_010(), binary.version_015()];
    [committed("cli/tests/cli/profile", "prof"), made].concat()
}

/// A JDK's image that holds only `Object`. The smallest that jlink makes has megabytes.
pub(crate) fn image(is_compressed: bool) -> Vec<u8> {
    const STRINGS: &str = "\0java.base\0java/lang\0Object\0class\0zip\0";
    let string = |text: &str| STRINGS.find(&format!("\0{text}\0")).unwrap() as u32 + 1;
    let mut resource = OBJECT.to_vec();
    if is_compressed {
        let mut encoder = ZlibEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(OBJECT).unwrap();
        let stream = encoder.finish().unwrap();
        let sizes = [stream.len(), OBJECT.len()].map(|size| (size as u64).to_ne_bytes());
        let (magic, method) = (0xcafe_fafa_u32.to_ne_bytes(), string("zip").to_ne_bytes());
        resource = [&magic, sizes.as_flattened(), &method, &[0, 0, 0, 0, 1], &stream].concat();
    }
    let names = ["java.base", "java/lang", "Object", "class"].map(string);
    let place = [0, if is_compressed { resource.len() as u32 } else { 0 }, OBJECT.len() as u32];
    let attributes = (1..).zip(names.into_iter().chain(place));
    let mut location: Vec<u8> = attributes.flat_map(|(kind, it)| [kind << 3, it as u8]).collect();
    location.push(0);
    let header = [0xcafe_dada, 1 << 16, 0, 1, 1, location.len() as u32, STRINGS.len() as u32];
    let (header, redirect_and_offset) =
        (header.map(u32::to_ne_bytes), [!0, 0].map(u32::to_ne_bytes));
    let tables = [header.as_flattened(), redirect_and_offset.as_flattened()].concat();
    [&tables, &location, STRINGS.as_bytes(), &resource].concat()
}
