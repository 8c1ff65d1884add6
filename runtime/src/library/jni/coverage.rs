//! Checks that nothing which the JDK asks of a VM has been overlooked, in any release.
//!
//! Each `native` method needs a built-in, or a C function that calls only what our `libjvm.so`
//! defines. Each import from `libjvm.so` must be defined, or be used only by such functions. The
//! rest must match a line of `unimplemented.txt`, and each line there must match something.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use oatmill_classpath::{AccessFlags, ClassPath, Jdk, Source};
use object::read::elf::ElfFile64;
use object::{NativeEndian, Object, ObjectSymbol};

use super::{libjvm, link};
use crate::classes::jdk::RELEASES;
use crate::library::natives;

const UNIMPLEMENTED: &str = include_str!("unimplemented.txt");
const IMPORT_PREFIXES: [&str; 3] = ["JVM_", "JNI_", "jio_"];
/// These reach the VM through the table of `JVM_GetManagement`, whose functions we lack.
const MANAGEMENT_LIBRARIES: [&str; 2] = ["libmanagement.so", "libmanagement_ext.so"];
/// Their functions that do without it, by the start of their names.
const SELF_SUFFICIENT: [&str; 2] = [
    "Java_com_sun_management_internal_OperatingSystemImpl_",
    "Java_sun_management_VMManagementImpl_getVersion0",
];

/// What a JDK's libraries offer and want.
#[derive(Default)]
struct Libraries {
    /// Each function for a native method, and whether it would work.
    functions: BTreeMap<String, bool>,
    /// As `LIBRARY:IMPORT`, what we lack and is called from outside those functions.
    lacking: BTreeSet<String>,
}

impl Libraries {
    fn of(home: &Path) -> Self {
        let defined: Vec<_> = libjvm::definitions().into_iter().map(|row| row.0).collect();
        let stubs = imports(&fs::read(home.join("lib/libjava.so")).unwrap());
        let mut libraries = Self::default();
        for entry in home.join("lib").read_dir().unwrap() {
            let path = entry.unwrap().path();
            if path.extension().is_some_and(|it| it == "so") {
                libraries.add(&path, &defined, &stubs);
            }
        }
        libraries
    }

    fn add(&mut self, path: &Path, defined: &[&str], stubs: &BTreeSet<String>) {
        let (library, bytes) =
            (path.file_name().unwrap().to_str().unwrap(), fs::read(path).unwrap());
        let functions = functions(&bytes);
        for (name, _) in &functions {
            let needs_table = MANAGEMENT_LIBRARIES.contains(&library)
                && !SELF_SUFFICIENT.iter().any(|it| name.starts_with(it));
            self.functions.insert(name.clone(), !needs_table);
        }
        let mut absent = imports(&bytes);
        absent.retain(|import| !defined.contains(&&**import));
        // Without even a stub, the library may fail to load.
        self.lacking.extend(absent.difference(stubs).map(|import| format!("{library}:{import}")));
        if absent.is_empty() {
            return;
        }
        // An import that no code mentions is in the table of a `registerNatives` that we replace.
        for (address, import) in symbol_uses(path).into_iter().filter(|it| absent.contains(&it.1)) {
            match functions.iter().find(|(_, code)| code.contains(&address)) {
                Some((function, _)) => _ = self.functions.insert(function.clone(), false),
                None => _ = self.lacking.insert(format!("{library}:{import}")),
            }
        }
    }
}

/// What a library takes from `libjvm.so`.
fn imports(library: &[u8]) -> BTreeSet<String> {
    let file = ElfFile64::<NativeEndian>::parse(library).unwrap();
    let names = file.dynamic_symbols().filter(|it| it.is_undefined()).map(|it| it.name().unwrap());
    names
        .filter(|name| IMPORT_PREFIXES.iter().any(|it| name.starts_with(it)))
        .map(Into::into)
        .collect()
}

/// Its functions for native methods, each with the addresses of its code.
fn functions(library: &[u8]) -> Vec<(String, Range<u64>)> {
    let file = ElfFile64::<NativeEndian>::parse(library).unwrap();
    let symbols = file.dynamic_symbols().filter(|symbol| symbol.is_definition());
    let all =
        symbols.map(|it| (it.name().unwrap().to_owned(), it.address()..it.address() + it.size()));
    all.filter(|(name, _)| name.starts_with("Java_")).collect()
}

/// The address of each instruction that refers to an imported symbol, with the symbol's name.
fn symbol_uses(library: &Path) -> Vec<(u64, String)> {
    let mut objdump = Command::new("objdump");
    let listing = objdump.args(["--disassemble", "--section=.text"]).arg(library).output().unwrap();
    let read = |line: &str| {
        let (address, instruction) = line.trim_start().split_once(":\t")?;
        let (symbol, _) = instruction.rsplit_once('<')?.1.split_once('@')?;
        // An address without a symbol is shown as a distance from another.
        let is_exact = !instruction.contains("+0x");
        Some((u64::from_str_radix(address, 16).ok()?, symbol.to_owned())).filter(|_| is_exact)
    };
    let uses: Vec<_> = String::from_utf8_lossy(&listing.stdout).lines().filter_map(read).collect();
    assert!(!uses.is_empty(), "objdump shows no use of an import in {}", library.display());
    uses
}

/// As `CLASS.METHOD` or `LIBRARY:IMPORT`.
fn unimplemented(release: u16) -> BTreeSet<String> {
    let variable = format!("OATMILL_JDK_{release}");
    let given = env::var_os(&variable).map(PathBuf::from);
    let jdk = Jdk::find(given.as_deref()).unwrap().filter(|jdk| jdk.release() == release);
    let jdk = jdk.unwrap_or_else(|| panic!("set {variable} to a JDK's folder"));
    let Libraries { functions, mut lacking } = Libraries::of(jdk.home());
    let path = ClassPath::open(Some(jdk), &[Source::AllModules], &[]).unwrap();
    let methods = path.inputs().flat_map(|entry| entry.load().unwrap().methods());
    for method in methods.filter(|method| method.flags().contains(AccessFlags::NATIVE)) {
        let method = method.reference();
        let works = link::symbols(method).iter().find_map(|symbol| functions.get(symbol));
        if natives::find(method).is_none() && works != Some(&true) {
            lacking.insert(format!("{}.{}", method.class, method.name));
        }
    }
    lacking
}

#[test]
fn all_that_a_jdk_asks_for_is_implemented_or_listed() {
    let found: BTreeSet<_> = RELEASES.into_iter().flat_map(unimplemented).collect();
    let lines = UNIMPLEMENTED.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let listed: Vec<_> = lines.collect();
    let matches = |pattern: &str, name: &str| {
        pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
    };
    let unlisted = found.iter().filter(|name| !listed.iter().any(|line| matches(line, name)));
    let stale = listed.iter().filter(|line| !found.iter().any(|name| matches(line, name)));
    let (unlisted, stale) = (Vec::from_iter(unlisted), Vec::from_iter(stale));
    assert!(unlisted.is_empty() && stale.is_empty(), "unlisted: {unlisted:#?}\nstale: {stale:#?}");
}
