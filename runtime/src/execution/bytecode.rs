//! A method's bytecode as IR.

use oatmill_frontends::Rejection;
use oatmill_ir::{Arena, Function};

use crate::execution::method_trace;
use crate::execution::prelude::*;

/// The interpreter and the JIT both start from this, and so agree on its blocks and values.
pub(crate) fn build(arena: &Arena, method: Method) -> Result<Function<'_>, Rejection> {
    let declared = method.declared();
    let mut function = oatmill_frontends::build(arena, declared.class(), declared)?;
    method_trace::instrument(&mut function, method);
    Ok(function)
}
