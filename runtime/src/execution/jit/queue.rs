//! The requests that wait for the JIT's thread.

use std::collections::VecDeque;
use std::fmt;
use std::sync::atomic::Ordering;
use std::sync::{Condvar, Mutex, mpsc};

use oatmill_ir::Block;

use crate::execution::prelude::*;

/// How many of the oldest requests compete to be next.
const CONTENDERS: usize = 512;

/// A method, or its variant for one loop.
#[derive(Clone, Copy)]
pub(crate) struct Subject {
    pub(crate) method: Method,
    pub(crate) header: Option<Block>,
}

pub(super) struct Request {
    pub(super) subject: Subject,
    /// Is dropped once the request has been dealt with.
    pub(super) waiter: Option<mpsc::Sender<()>>,
}

#[derive(Default)]
pub(super) struct Queue {
    requests: Mutex<VecDeque<Request>>,
    has_grown: Condvar,
    /// What the code cache has had no room for.
    refused: Mutex<Vec<Subject>>,
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.method.reference())?;
        self.header.map_or(Ok(()), |header| write!(f, " from its loop at {header}"))
    }
}

impl Request {
    /// A thread that waits or is stuck in a loop comes first, and then the method that has been
    /// interpreted most since it was first asked for.
    fn urgency(&self) -> u32 {
        match self.waiter.is_some() || self.subject.header.is_some() {
            true => u32::MAX,
            false => self.subject.method.jit_requests().load(Ordering::Relaxed),
        }
    }
}

impl Queue {
    pub(super) fn push(&self, request: Request) {
        let mut requests = self.requests.lock().unwrap();
        match request.urgency() {
            u32::MAX => requests.push_front(request),
            _ => requests.push_back(request),
        }
        self.has_grown.notify_one();
    }

    pub(super) fn len(&self) -> usize {
        self.requests.lock().unwrap().len()
    }

    /// Waits until there is a request.
    pub(super) fn wait(&self) {
        drop(self.has_grown.wait_while(self.requests.lock().unwrap(), |it| it.is_empty()));
    }

    pub(super) fn take(&self) -> Option<Request> {
        let mut requests = self.requests.lock().unwrap();
        let places = (0..requests.len().min(CONTENDERS)).rev();
        let best = places.max_by_key(|&place| requests[place].urgency())?;
        requests.remove(best)
    }

    /// Whether the code cache has been found full, and has not been swept since.
    pub(super) fn has_refused(&self) -> bool {
        !self.refused.lock().unwrap().is_empty()
    }

    pub(super) fn refuse(&self, subject: Subject) {
        self.refused.lock().unwrap().push(subject);
    }

    pub(super) fn retry_refused(&self) {
        for subject in std::mem::take(&mut *self.refused.lock().unwrap()) {
            self.push(Request { subject, waiter: None });
        }
    }

    /// Drops the requests for dying methods.
    pub(super) fn purge(&self) {
        let stays = |subject: &Subject| !subject.method.class().is_dying();
        self.requests.lock().unwrap().retain(|request| stays(&request.subject));
        self.refused.lock().unwrap().retain(stays);
    }
}
