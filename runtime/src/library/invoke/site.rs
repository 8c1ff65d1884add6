//! Reads what a `CallDynamic` was made from out of its host's bytecode.

use oatmill_classpath::classfile::JvmCode;
use oatmill_classpath::dex::DexCode;
use oatmill_classpath::{CallSite, Code, Constant, FormatError};
use oatmill_model::MethodRef;

use crate::classes::Method;

pub(super) enum InvokeSite {
    /// `invokedynamic` or `invoke-custom`.
    Dynamic(CallSite<'static>),
    /// A call of a signature-polymorphic method, with the caller's type.
    Polymorphic(MethodRef<'static>),
    /// A method handle, a method type or a dynamic constant.
    Constant(Constant<'static>),
}

impl InvokeSite {
    pub(super) fn at(host: Method, offset: u32) -> Self {
        let site = host.declared().code().and_then(|code| match code.expect("it is running") {
            Code::Jvm(code) => Self::in_class_file(code, offset as usize),
            Code::Dex(code) => Self::in_dex(code, offset as usize),
        });
        site.expect("the front end has read the same")
    }

    fn in_class_file(code: JvmCode<'static>, offset: usize) -> Result<Self, FormatError> {
        const LDC: u8 = 0x12;
        const LDC_W: u8 = 0x13;
        const LDC2_W: u8 = 0x14;
        const INVOKEDYNAMIC: u8 = 0xba;
        let bytes = &code.bytes[offset..];
        let index = || u16::from_be_bytes([bytes[1], bytes[2]]);
        Ok(match bytes[0] {
            LDC => Self::Constant(code.pool.constant(bytes[1].into())?),
            LDC_W | LDC2_W => Self::Constant(code.pool.constant(index())?),
            INVOKEDYNAMIC => Self::Dynamic(code.pool.call_site(index())?),
            _ => Self::Polymorphic(code.pool.method(index())?.0),
        })
    }

    fn in_dex(code: DexCode<'static>, offset: usize) -> Result<Self, FormatError> {
        const INVOKE_CUSTOM: u8 = 0xfc;
        const INVOKE_CUSTOM_RANGE: u8 = 0xfd;
        const CONST_METHOD_HANDLE: u8 = 0xfe;
        const CONST_METHOD_TYPE: u8 = 0xff;
        let (file, units) = (code.file, &code.units[offset..]);
        let unit = |place: usize| u32::from(u16::from_le_bytes(units[place]));
        Ok(match units[0][0] {
            INVOKE_CUSTOM | INVOKE_CUSTOM_RANGE => Self::Dynamic(file.call_site(unit(1))?),
            CONST_METHOD_HANDLE => {
                Self::Constant(Constant::MethodHandle(file.method_handle(unit(1))?))
            }
            CONST_METHOD_TYPE => Self::Constant(Constant::MethodType(file.proto(unit(1))?)),
            _ => Self::Polymorphic(MethodRef { ty: file.proto(unit(3))?, ..file.method(unit(1))? }),
        })
    }
}
