//! The learner's life as a process: how it starts, keeps out of the way, and ends.

use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use oatmill_classpath::ClassPath;
use oatmill_compiler::{Isa, Source};
use rustix::process::{Resource, Rlimit, getrlimit, setpriority_process, setrlimit, setsid};

use super::Classes;
use super::learner::Learner;
use crate::cache::{self, Cache};
use crate::failure::Failure;

const LOWEST_PRIORITY: i32 = 19;
const MAX_MEMORY: u64 = 1 << 30;
const FIRST_OTHER_DESCRIPTOR: i32 = 3;

/// Starts a learner that has nothing of this process's, which is about to end.
pub(super) fn start() -> io::Result<()> {
    close_fds::set_fds_cloexec_threadsafe(FIRST_OTHER_DESCRIPTOR, &[]);
    let mut command = Command::new(std::env::current_exe()?);
    command.arg0("oatmill").args(["cache", "learn"]).current_dir("/");
    command.env_clear().envs(cache::variables().map_err(|it| io::Error::other(it.to_string()))?);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(drop)
}

/// Works off the lessons, unless another process does.
pub(crate) fn work_in_background() -> Result<(), Failure> {
    // None of these is needed for the code to be right.
    let _ = (setsid(), setpriority_process(None, LOWEST_PRIORITY));
    // Where the system shares the processors out by session, that has a priority of its own.
    let _ = fs::write("/proc/self/autogroup", LOWEST_PRIORITY.to_string());
    let limit = getrlimit(Resource::Data);
    let current = Some(limit.current.map_or(MAX_MEMORY, |own| own.min(MAX_MEMORY)));
    let _ = setrlimit(Resource::Data, Rlimit { current, ..limit });

    let cache = open()?;
    // A run that leaves a lesson while the lock is held counts on its holder to look again.
    while cache.has_lesson() {
        let lock = cache.learner_lock().map_err(Failure::job)?;
        if lock.try_lock().is_err() {
            break;
        }
        Learner::new(&cache)?.work()?;
    }
    Ok(())
}

/// Waits for any learner, and does what it has left.
pub(crate) fn wait() -> Result<(), Failure> {
    let cache = open()?;
    loop {
        let lock = await_lock(&cache)?;
        Learner::new(&cache)?.work()?;
        drop(lock);
        if !cache.has_lesson() {
            return Ok(());
        }
    }
}

/// Learns whole libraries, once any learner is done.
pub(crate) fn add(libraries: &[PathBuf]) -> Result<(), Failure> {
    // A learner passes over what it cannot read, and a user would want to know.
    let sources = Vec::from_iter(libraries.iter().cloned().map(Source::Path));
    ClassPath::open(None, &sources, &[]).map_err(Failure::job)?;
    let cache = open()?;
    let lock = await_lock(&cache)?;
    let libraries = Vec::from_iter(libraries.iter().map(|path| (path.into(), Classes::All)));
    Learner::new(&cache)?.pack_all(&libraries)?;
    drop(lock);
    if cache.has_lesson() { wait() } else { Ok(()) }
}

fn await_lock(cache: &Cache) -> Result<File, Failure> {
    let lock = cache.learner_lock().and_then(|file| file.lock().map(|()| file));
    lock.map_err(|cause| Failure::Job(format!("cannot lock the cache: {cause}")))
}

fn open() -> Result<Cache, Failure> {
    Cache::open(Isa::host().ok_or_else(|| Failure::job("this machine is no target"))?)
}
