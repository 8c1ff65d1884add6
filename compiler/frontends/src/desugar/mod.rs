//! Plain code in place of the call sites that `javac` emits.

use oatmill_classpath::CallSite;
use oatmill_ir::Value;

use crate::emit::Emitter;

/// Emits what a call site would do, or nothing if it must link at run time.
pub(crate) fn call_site<'a>(
    _emit: &mut Emitter<'a>,
    _index: u32,
    _site: &CallSite<'a>,
    _args: &[Value],
) -> Option<Value> {
    None
}
