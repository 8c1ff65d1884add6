//! Fields, methods and constructors as `java.lang.reflect` has them.

use super::{Native, natives};
use crate::library::jdk::reflect::{NEW_PARAMETER, PARAMETER};
use crate::library::prelude::*;
use crate::library::reflect::{self, TYPE_ANNOTATIONS, attribute_bytes};

pub(super) const NATIVES: &[Native] = natives! {
    "java/lang/reflect/Executable" {
        "getParameters0" => parameters,
        "getTypeAnnotationBytes0" => method_type_annotations,
    }
    "java/lang/reflect/Field" {
        "getTypeAnnotationBytes0" => field_type_annotations,
    }
    "jdk/internal/reflect/NativeMethodAccessorImpl" {
        "invoke0" => reflect::call_method,
    }
    "jdk/internal/reflect/NativeConstructorAccessorImpl" {
        "newInstance0" => reflect::call_constructor,
    }
    "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor" {
        "invoke0" => reflect::call_method,
    }
    "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor" {
        "newInstance0" => reflect::call_constructor,
    }
};

fn parameters<'t>(thread: &'t Thread, this: Object) -> Result<Option<Object<'t>>> {
    let method = reflect::method_of(thread, this);
    let rows = method.latest().metadata().and_then(|attributes| attributes.parameters());
    // The JDK turns this exception into `MalformedParametersException`.
    let rows = rows.map_err(|error| Exception::ILLEGAL_ARGUMENT.throw(thread, error))?;
    let Some(rows) = rows else { return Ok(None) };
    let parameters = reflect::array_of(
        thread,
        PARAMETER.load(thread)?,
        (0..).zip(rows),
        |thread, (index, row)| {
            let name = reflect::optional_string(thread, row.name)?;
            let args = [name.into(), row.flags.into(), this.into(), Value::Int(index)];
            PARAMETER.construct(thread, NEW_PARAMETER, &args)
        },
    );
    parameters.map(Some)
}

fn method_type_annotations<'t>(thread: &'t Thread, this: Object) -> Result<Option<Object<'t>>> {
    let method = reflect::method_of(thread, this);
    let attributes = method.class().well_formed(thread, method.latest().metadata())?;
    attribute_bytes(thread, attributes, TYPE_ANNOTATIONS)
}

fn field_type_annotations<'t>(thread: &'t Thread, this: Object) -> Result<Option<Object<'t>>> {
    let field = reflect::field_of(thread, this);
    let attributes = field.class.well_formed(thread, field.latest().metadata())?;
    attribute_bytes(thread, attributes, TYPE_ANNOTATIONS)
}
