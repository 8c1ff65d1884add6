//! Starts an agent from its JAR.

use std::ffi::OsStr;
use std::path::{self, Path};

use oatmill_classpath::Manifest;
use oatmill_model::MethodType;

use super::Agent;
use crate::classes::{boot_path, strings};
use crate::execution::{call, redefinition};
use crate::ground::config::{config, split_at_equals};
use crate::ground::console::say;
use crate::library::LIBRARY;
use crate::library::jdk::agents::*;
use crate::library::jdk::jni::SYSTEM_CLASS_LOADER;
use crate::library::jdk::platform_text;
use crate::library::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Occasion {
    /// `-javaagent` names it.
    CommandLine,
    /// It is in the JAR that is run.
    Launcher,
    Attached,
}

/// Why an agent has not started.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("it is no JAR with a manifest")]
    Unreadable,
    #[error("its manifest has no {0}")]
    Classless(&'static str),
    /// The exception is pending.
    #[error("it has thrown an exception")]
    Thrown(Thrown),
}

impl From<Thrown> for Failure {
    fn from(thrown: Thrown) -> Self {
        Self::Thrown(thrown)
    }
}

/// Starts those of the command line, and says whether all did. It reports one that does not.
pub(crate) fn start_named(thread: &Thread) -> bool {
    config().agents.iter().all(|word| {
        thread.scope(|thread| {
            start(thread, word, Occasion::CommandLine).map_err(|it| it.report(thread, word)).is_ok()
        })
    })
}

impl Failure {
    pub(crate) fn report(self, thread: &Thread, word: &OsStr) {
        if let Some(exception) = thread.take_exception()
            && PRINT_STACK_TRACE.call_virtual(thread, &[exception.into()]).is_err()
        {
            thread.take_exception();
        }
        say(format_args!("error: the agent {:?} cannot start: {self}", split_at_equals(word).0));
    }
}

/// `word` is `JAR` or, but for the launcher's, `JAR=OPTIONS`.
pub(crate) fn start(thread: &Thread, word: &OsStr, occasion: Occasion) -> Result<(), Failure> {
    let (attribute, main, (jar, options)) = match occasion {
        Occasion::CommandLine => ("Premain-Class", &CALL_PREMAIN, split_at_equals(word)),
        Occasion::Launcher => ("Launcher-Agent-Class", &CALL_AGENTMAIN, (word, Some("".as_ref()))),
        Occasion::Attached => ("Agent-Class", &CALL_AGENTMAIN, split_at_equals(word)),
    };
    let manifest = match crate::ground::bundle::find(jar.as_ref()) {
        Some(part) => Manifest::of_archive(part.bytes.into()),
        None => Manifest::of_jar(jar.as_ref()),
    };
    let manifest = manifest.ok_or(Failure::Unreadable)?;
    let class = Some(manifest.get(attribute)).filter(|name| !name.is_empty());
    let class = strings::new(
        thread,
        &String::from_utf8_lossy(class.ok_or(Failure::Classless(attribute))?),
    )?;
    LOAD_MODULE.call(thread, &[strings::new(thread, MODULE)?.into()])?;
    let real = Path::new(jar).canonicalize().or_else(|_| path::absolute(jar)).unwrap_or_default();
    manifest.boot_class_path(&real).iter().for_each(|path| boot_path::append(path));
    if occasion != Occasion::Launcher {
        append_to_class_path(thread, platform_text::decode(thread, jar)?)?;
    }
    let instrumentation = register(thread, jar.as_ref(), &manifest, occasion)?;
    let options = options.map(|it| platform_text::decode(thread, it)).transpose()?;
    main.call(thread, &[instrumentation.into(), class.into(), options.into()])?;
    Ok(())
}

/// Returns its `Instrumentation`.
fn register<'t>(
    thread: &'t Thread,
    jar: &Path,
    manifest: &Manifest,
    occasion: Occasion,
) -> Result<Object<'t>> {
    let [can_redefine, can_retransform, can_set_prefixes] =
        ["Can-Redefine-Classes", "Can-Retransform-Classes", "Can-Set-Native-Method-Prefix"]
            .map(|name| manifest.is_true(name));
    if can_redefine || can_retransform {
        redefinition::expect(thread);
    }
    let (instrumentation, transformers) = (Global::new(None), Default::default());
    let agent = Agent { jar: jar.into(), instrumentation, can_retransform, transformers };
    let index = {
        let mut all = LIBRARY.agents.all.write().unwrap();
        all.push(Group::PERMANENT.keep(agent));
        all.len() as i64 - 1
    };
    let is_unasked = config().flags.dynamic_agent_loading.given().is_none();
    let warns = occasion == Occasion::Attached && is_unasked;
    let args = [index.into(), can_redefine.into(), can_set_prefixes.into(), warns.into()];
    let (descriptor, count) = *NEW_INSTRUMENTATION;
    let object = INSTRUMENTATION.construct(thread, descriptor, &args[..count])?;
    instrumentation.set(Some(object));
    Ok(object)
}

/// Adds the JAR of this name to the system class loader's path.
pub(crate) fn append_to_class_path(thread: &Thread, jar: Object) -> Result<()> {
    let loader = SYSTEM_CLASS_LOADER.call(thread, &[])?.object().expect("there is one");
    let (name, descriptor) = APPEND_TO_CLASS_PATH;
    let ty = MethodType::parse(Mutf8::plain(descriptor)).expect("a method type");
    let append = loader.class().find_method(Mutf8::plain(name), ty).ok_or_else(|| {
        let message = format_args!("the system class loader has no {name}");
        Exception::UNSUPPORTED_OPERATION.throw(thread, message)
    })?;
    call::call(thread, append, &[loader.into(), jar.into()]).map(drop)
}
