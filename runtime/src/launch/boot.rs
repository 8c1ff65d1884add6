//! From nothing to `main`, and on to the end of the process.

use std::fmt::Display;
use std::sync::mpsc;

use oatmill_model::MethodType;

use super::upcalls;
use crate::classes::{instances, strings};
use crate::execution::{call, code, jit, method_trace, symbols};
use crate::ground::config::{Android, Config, Launch, Stream, config};
use crate::ground::{console, limits};
use crate::launch::boot_image::BootImage;
use crate::launch::launcher::LaunchMode;
use crate::launch::{early, launcher, startup};
use crate::library::java_threads::StoredThreads;
use crate::library::jdk::{platform_text, properties};
use crate::library::prelude::*;
use crate::library::{agents, dalvik, ending, fatal, java_threads, jni, management};
use crate::memory::heap;
use crate::threads::signals;
use crate::{classes, memory, threads};

const SUCCESS: u8 = 0;
const FAILURE: u8 = 1;
const TO_ERROR_STREAM: Value<'_> = Value::Int(1);
/// How many causes of an exception are reported. They may form a cycle.
const MAX_CAUSES: usize = 8;

/// Why the runtime could not start.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StartError(String);

/// Where the class library starts from.
enum Beginning {
    Restored(StoredThreads),
    /// From nothing, after which it may be kept as this image.
    Afresh(Option<BootImage>),
}

fn cannot<E: Display>(what: &str) -> impl FnOnce(E) -> StartError {
    move |error| StartError(format!("cannot {what}: {error}"))
}

/// Runs a program, and returns its exit status unless it ends the process itself.
pub fn run(config: Config) -> Result<u8, StartError> {
    let config = config.install();
    let Config { jdk_home: home, flags, .. } = config;
    upcalls::give();
    console::tell(&flags.listing());
    if flags.max_fd_limit.get() {
        limits::allow_most_files();
    }
    memory::tune_malloc();
    memory::reserve(memory::RECORDS.start..memory::records_end())
        .map_err(cannot("reserve memory for classes"))?;
    heap::start(management::memory::observe).map_err(cannot("reserve the heap"))?;
    code::start().map_err(cannot("prepare for compiled code"))?;
    classes::start(home, code::bridge()).map_err(cannot("read the JDK's classes"))?;
    jni::start(home).map_err(cannot("load the JDK's libraries"))?;
    signals::start();
    fatal::start().map_err(cannot("start the timer"))?;
    symbols::start().map_err(cannot("write the map for perf"))?;
    method_trace::open().map_err(cannot("write the method trace"))?;
    // Both name their methods only when they are written.
    if config.method_trace.is_some() || config.save_profile.is_some() {
        heap::disable_unloading();
    }
    let image = BootImage::of_run();
    let restored = image.as_ref().map(BootImage::restore).transpose();
    let beginning = match restored.map_err(cannot("map the boot image"))?.flatten() {
        Some(threads) => Beginning::Restored(threads),
        None => Beginning::Afresh(image),
    };
    // The first thread's stack has a size that is not ours to choose.
    let (sender, outcome) = mpsc::channel();
    let main = move || {
        _ = sender.send(run_main_thread(beginning));
        signals::stop();
    };
    threads::spawn("main", None, main).map_err(cannot("start the main thread"))?;
    signals::dispatch(java_threads::deliver_signal);
    outcome.recv().expect("a panic ends the process")
}

fn run_main_thread(beginning: Beginning) -> Result<u8, StartError> {
    let thread = Thread::attach_bare();
    let started = thread.running(|thread| {
        start_library(thread, beginning).map_err(|thrown| describe(thread, thread.catch(thrown)))
    });
    if !started.map_err(cannot("initialise the JDK's class library"))? {
        return Ok(FAILURE);
    }
    // What `main` throws stays pending for `detach` to report.
    let status = thread.running(launch).map_or(FAILURE, |()| SUCCESS);
    // SAFETY: `thread` is not used again.
    unsafe { Thread::detach() };
    threads::await_non_daemons();
    if let Some(thread) = Thread::attach(Some("DestroyJavaVM"), None, false) {
        _ = thread.running(|thread| startup::RUN_SHUTDOWN_HOOKS.call(thread, &[]).map(drop));
        ending::wind_up(thread);
    }
    Ok(status)
}

/// Takes a bare thread to where it is `main` and can load the program. It answers `false` if the
/// module system or an agent could not start, which has then said why.
fn start_library(thread: &Thread, beginning: Beginning) -> Result<bool> {
    match beginning {
        Beginning::Restored(threads) => {
            threads.restore(thread);
            early::resume(thread)?;
        }
        Beginning::Afresh(image) => {
            if !thread.scope(startup::start_modules)? {
                return Ok(false);
            }
            image.iter().for_each(|image| image.keep(thread));
        }
    }
    if properties::boots_impersonally() {
        thread.scope(early::personalize)?;
    }
    java_threads::start_deferred(thread)?;
    jit::start();
    startup::INIT_SYSTEM_LOADER.call(thread, &[])?;
    dalvik::take_over_class_path(thread)?;
    agents::attach::prepare();
    management::start_agent(thread).map(|()| agents::start_named(thread))
}

fn launch(thread: &Thread) -> Result<()> {
    method_trace::start(thread);
    print_preamble(thread)?;
    let (mode, what) = match &config().launch {
        Launch::Class(name) => (LaunchMode::Class, name),
        Launch::Jar(path) => (LaunchMode::Jar, path),
        Launch::Module(name) => (LaunchMode::Module, name),
        Launch::Source(name) => (LaunchMode::Source, name),
        Launch::ListModules => return launcher::LIST_MODULES.call(thread, &[]).map(drop),
        Launch::DescribeModule(name) => {
            let name = platform_text::decode(thread, name)?;
            return launcher::DESCRIBE_MODULE.call(thread, &[name.into()]).map(drop);
        }
        Launch::Nothing => return Ok(()),
    };
    let args = [TO_ERROR_STREAM, (mode as i32).into(), platform_text::decode(thread, what)?.into()];
    let mirror = launcher::LOAD_MAIN_CLASS.call(thread, &args)?.object();
    let class = Class::of_mirror(mirror.expect("the JDK exits if it finds no class"));
    if config().is_dry_run { Ok(()) } else { call_main(thread, class) }
}

fn print_preamble(thread: &Thread) -> Result<()> {
    let Config { preamble, flags, .. } = config();
    if let Some(option) = &preamble.settings {
        let sizes =
            [flags.initial_heap_size.given(), flags.max_heap_size.given(), config().stack_size()];
        let [initial, max, stack] = sizes.map(|size| size.unwrap_or(0).cast_signed().into());
        let option = platform_text::decode(thread, option)?.into();
        launcher::SHOW_SETTINGS.call(thread, &[TO_ERROR_STREAM, option, initial, max, stack])?;
    }
    if preamble.resolved_modules {
        launcher::SHOW_RESOLVED_MODULES.call(thread, &[])?;
    }
    if let Some(stream) = preamble.version {
        launcher::PRINT_VERSION.call(thread, &[(stream == Stream::Error).into()])?;
    }
    Ok(())
}

/// Calls the `main` that the JDK has chosen, on a new instance unless it is static.
fn call_main(thread: &Thread, class: Class) -> Result<()> {
    class.initialize(thread)?;
    let (descriptor, mut args) = match launcher::main_takes_arguments(thread) {
        true => ("([Ljava/lang/String;)V", vec![arguments(thread)?.into()]),
        false => ("()V", Vec::new()),
    };
    let ty = MethodType::parse(Mutf8::plain(descriptor)).expect("a method type");
    let main = class.find_method(Mutf8(b"main"), ty).expect("the JDK exits if it finds no method");
    if main.is_static() {
        return call::call(thread, main, &args).map(drop);
    }
    args.insert(0, instances::construct(thread, class, "()V", &[])?.into());
    call::call_virtual(thread, main, &args).map(drop)
}

/// Android's are in UTF-8 in any locale.
fn arguments(thread: &Thread) -> Result<Object<'_>> {
    let Config { args, android, .. } = config();
    match android {
        Android::Absent => platform_text::decode_all(thread, args),
        _ => strings::new_array(
            thread,
            &Vec::from_iter(args.iter().map(|it| it.to_string_lossy().into_owned())),
        ),
    }
}

/// An exception and its causes, without running Java code.
fn describe(thread: &Thread, exception: Object) -> String {
    let cause = |&effect: &Object| {
        startup::THROWABLE_CAUSE.get(thread, effect).object().filter(|cause| !cause.is(effect))
    };
    let line = |exception| Exception::headline(thread, exception);
    let chain = std::iter::successors(Some(exception), cause).take(MAX_CAUSES);
    chain.map(line).collect::<Vec<_>>().join("\nCaused by: ")
}
