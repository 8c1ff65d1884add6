//! The JDK's launchers. Each but `java` is `java` with some words built in.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::failure::Failure;
use crate::run::{expand_wildcards, joined};
use crate::words::Words;

pub(super) const JAVA: &str = "java";

pub(super) enum Kind {
    Java,
    Tool(Tool),
    /// It attaches to HotSpot, or reads what only HotSpot writes.
    ForHotSpot,
}

pub(super) struct Tool {
    main: &'static str,
    traits: &'static [Trait],
}

#[derive(PartialEq)]
enum Trait {
    /// The launcher expands `folder/*` in a class path among the tool's arguments.
    Wildcards,
    /// The launcher expands `@FILE`, which any other tool does for itself or not at all.
    ArgumentFiles,
    AllModules,
    /// It installs a security manager, which some releases allow only on request.
    SecurityManager,
}

#[rustfmt::skip]
static LAUNCHERS: &[(&[&str], Kind)] = {
    use Trait::*;
    const fn tool(main: &'static str, traits: &'static [Trait]) -> Kind {
        Kind::Tool(Tool { main, traits })
    }
    &[
        (&[JAVA], Kind::Java),
        (&["jar"], tool("jdk.jartool/sun.tools.jar.Main", &[])),
        (&["jarsigner"], tool("jdk.jartool/sun.security.tools.jarsigner.Main", &[])),
        (&["javac"], tool("jdk.compiler/com.sun.tools.javac.Main", &[Wildcards, AllModules])),
        (&["javadoc"], tool("jdk.javadoc/jdk.javadoc.internal.tool.Main", &[Wildcards, AllModules])),
        (&["javap"], tool("jdk.jdeps/com.sun.tools.javap.Main", &[Wildcards])),
        (&["jdeprscan"], tool("jdk.jdeps/com.sun.tools.jdeprscan.Main", &[Wildcards])),
        (&["jdeps"], tool("jdk.jdeps/com.sun.tools.jdeps.Main", &[Wildcards])),
        (&["jimage"], tool("jdk.jlink/jdk.tools.jimage.Main", &[ArgumentFiles])),
        (&["jlink"], tool("jdk.jlink/jdk.tools.jlink.internal.Main", &[Wildcards, ArgumentFiles, AllModules])),
        (&["jmod"], tool("jdk.jlink/jdk.tools.jmod.Main", &[Wildcards, ArgumentFiles])),
        (&["jnativescan"], tool("jdk.jdeps/com.sun.tools.jnativescan.Main", &[Wildcards])),
        (&["jpackage"], tool("jdk.jpackage/jdk.jpackage.main.Main", &[])),
        (&["jrunscript"], tool("java.scripting/com.sun.tools.script.shell.Main", &[AllModules])),
        (&["jshell"], tool("jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider", &[Wildcards])),
        (&["jwebserver"], tool("jdk.httpserver/sun.net.httpserver.simpleserver.JWebServer", &[])),
        (&["keytool"], tool("java.base/sun.security.tools.keytool.Main", &[])),
        (&["rmiregistry"], tool("java.rmi/sun.rmi.registry.RegistryImpl", &[SecurityManager])),
        (&["serialver"], tool("jdk.compiler/sun.tools.serialver.SerialVer", &[Wildcards])),
        (&["jcmd", "jconsole", "jdb", "jfr", "jhsdb", "jinfo", "jmap", "jps", "jstack", "jstat", "jstatd"], Kind::ForHotSpot),
    ]
};

pub(super) fn find(name: &OsStr) -> Option<&'static Kind> {
    LAUNCHERS.iter().find(|(names, _)| names.iter().any(|it| name == *it)).map(|(_, kind)| kind)
}

impl Tool {
    /// The words for `java`. The JDK's launchers also give `-Xms8m`, which only tunes HotSpot.
    pub(super) fn translate(
        &self,
        words: &[OsString],
        home: &Path,
        release: u16,
        class_path: Option<&OsStr>,
    ) -> Result<Vec<OsString>, Failure> {
        let has = |wanted| self.traits.contains(&wanted);
        let words = if has(Trait::ArgumentFiles) { &expand_files(words)? } else { words };
        let class_path = class_path.map(expand_wildcards);
        let mut line = Vec::from_iter(class_path.map(|it| joined(&["-Denv.class.path="], &it)));
        line.push(joined(&["-Dapplication.home="], home.as_ref()));
        if has(Trait::AllModules) {
            line.push("--add-modules=ALL-DEFAULT".into());
        }
        if has(Trait::SecurityManager) && (18..24).contains(&release) {
            line.push("-Djava.security.manager=allow".into());
        }
        for option in words.iter().filter_map(|word| after("-J", word)) {
            if option.is_empty() {
                return Err(Failure::usage("-J needs an option"));
            }
            line.push(option.into());
        }
        line.extend(["-m", self.main].map(OsString::from));

        let mut words = words.iter();
        while let Some(word) = words.next() {
            if after("-J", word).is_some() {
                continue;
            }
            match after("--class-path=", word).filter(|_| has(Trait::Wildcards)) {
                Some(path) => line.push(joined(&["--class-path="], &expand_wildcards(path))),
                None => line.push(word.clone()),
            }
            if has(Trait::Wildcards)
                && ["-cp", "-classpath", "--class-path"].iter().any(|it| word == it)
            {
                line.extend(words.next().map(|path| expand_wildcards(path)));
            }
        }
        Ok(line)
    }
}

fn expand_files(given: &[OsString]) -> Result<Vec<OsString>, Failure> {
    let (mut words, mut line) = (Words::new(given.to_vec()), Vec::new());
    while let Some(word) = words.next()? {
        words.expands_files &= word != "--disable-@files";
        line.push(word);
    }
    Ok(line)
}

fn after<'a>(start: &str, word: &'a OsStr) -> Option<&'a OsStr> {
    word.as_bytes().strip_prefix(start.as_bytes()).map(OsStr::from_bytes)
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;
    use std::process::Command;
    use std::{env, fs};

    use oatmill_tests::{jdk_home, scratch};

    use super::*;

    /// A launcher lists its options for the VM when it is debugged, and the unknown flag then stops
    /// the VM from starting.
    #[test]
    fn each_tool_gets_what_the_jdks_launcher_gives_it() {
        let folder = scratch();
        fs::write(folder.path().join("only.jar"), "").unwrap();
        let file = folder.path().join("file");
        fs::write(&file, "-J-Dread=1 'two words'").unwrap();
        let line = "-J-XX:+Unknown % @FILE -cp % -classpath a:% --class-path % -J-Da=b \
                    --class-path=% -p % @@b -- -J-Dc --disable-@files @FILE -cp";
        let wildcard = format!("{}/*", folder.path().display());
        let fill =
            |word: &str| word.replace('%', &wildcard).replace("FILE", file.to_str().unwrap());
        let words = Vec::from_iter(line.split(' ').map(|word| fill(word).into()));
        let fetched = |name| PathBuf::from(env::var_os(name).expect("tests/run names each JDK"));
        let jdks =
            [(17, jdk_home()), (21, fetched("OATMILL_JDK_21")), (25, fetched("OATMILL_JDK_25"))];
        for (release, jdk) in jdks.map(|(release, jdk)| (release, jdk.canonicalize().unwrap())) {
            for file in jdk.join("bin").read_dir().unwrap().map(Result::unwrap) {
                let kind = find(&file.file_name()).unwrap_or_else(|| panic!("{file:?} is unknown"));
                let Kind::Tool(tool) = kind else { continue };
                let mut real = Command::new(file.path());
                real.args(&words).env("CLASSPATH", &wildcard);
                let listing = real.env("_JAVA_LAUNCHER_DEBUG", "1").output().unwrap().stdout;
                let listing = String::from_utf8(listing).unwrap();
                let given = listing.lines().filter(|line| line.trim_start().starts_with("option["));
                let given = given.map(|line| line.split('\'').nth(1).unwrap());
                let implied = ["-Xms8m", "-Dsun.java.launcher", "-Djdk.module.main="];
                let given = given.filter(|option| !implied.iter().any(|it| option.starts_with(it)));

                let own = tool.translate(&words, &jdk, release, Some(wildcard.as_ref())).ok();
                let own = own.unwrap().join(" ".as_ref()).into_string().unwrap();
                let own = own.replace(" -m ", " -Dsun.java.command=");
                assert_eq!(own, Vec::from_iter(given).join(" "), "{file:?}");
            }
        }
    }
}
