//! The programs under `tests/programs`, as bytecode and with what they print on `java`.

use std::path::{Path, PathBuf};
use std::{fs, io, thread};

use crate::tools::{compile_sources, dx_jar, output_of, quick_java};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/programs");
const PREPARER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/PreparePrograms.java");

/// The bytecode that a program is compiled from.
#[derive(Clone, Copy, Debug)]
pub struct Form {
    /// `class`, `dex` or `smali`.
    pub name: &'static str,
    /// The folders under `tests/programs` whose programs take this form.
    folders: &'static [&'static str],
}

impl Form {
    /// Every form.
    pub const ALL: [Self; 3] = [
        Self { name: "class", folders: &["portable", "jvm"] },
        Self { name: "dex", folders: &["portable"] },
        Self { name: "smali", folders: &["smali"] },
    ];

    /// The main classes of the programs that take it.
    pub fn programs(self) -> io::Result<Vec<String>> {
        let main = |source: &PathBuf| Some(source.file_stem()?.display().to_string());
        Ok(sources(self.folders, "java")?.iter().filter_map(main).collect())
    }
}

/// All the programs, in every form.
#[derive(Debug)]
pub struct Programs {
    folder: PathBuf,
    assembled: Vec<PathBuf>,
}

impl Programs {
    /// Builds them in `folder`, and runs them on `java`.
    pub fn build(folder: &Path) -> io::Result<Self> {
        let mut java = quick_java();
        java.arg("--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED");
        java.arg("--add-exports=java.base/jdk.internal.org.objectweb.asm.tree=ALL-UNNAMED");
        java.arg("--add-opens=java.base/java.lang=ALL-UNNAMED");
        java.arg("-cp").arg(dx_jar()).args([PREPARER, ROOT]).arg(folder);

        let smali = sources(&["smali"], "smali")?;
        let assembled = thread::scope(|scope| {
            scope.spawn(|| output_of(&mut java));
            compile_sources(&smali, &folder.join("assembled"))
        });
        let assembled = assembled.into_iter().collect::<Result<_, _>>();
        Ok(Self { folder: folder.to_owned(), assembled: assembled.map_err(io::Error::other)? })
    }

    /// The programs of one form, without [`Self::support`].
    pub fn class_path(&self, form: Form) -> Vec<PathBuf> {
        match form.name {
            "smali" => self.assembled.clone(),
            "dex" => vec![self.folder.join("portable.dex")],
            _ => form.folders.iter().map(|folder| self.folder.join(folder)).collect(),
        }
    }

    /// The class files of every program, in which a smali program has its twin.
    pub fn class_path_for_java(&self) -> [PathBuf; 4] {
        ["portable", "jvm", "smali", "support"].map(|folder| self.folder.join(folder))
    }

    /// The folder that has `Probe`.
    pub fn support(&self) -> PathBuf {
        self.folder.join("support")
    }

    /// What a program prints on `java`.
    pub fn expected(&self, main: &str) -> io::Result<String> {
        fs::read_to_string(self.folder.join(main).with_extension("out"))
    }
}

fn sources(folders: &[&str], ending: &str) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for folder in folders {
        for entry in Path::new(ROOT).join(folder).read_dir()? {
            files.push(entry?.path());
        }
    }
    files.retain(|file| file.extension() == Some(ending.as_ref()));
    files.sort();
    Ok(files)
}
