//! Text IR.

use oatmill_ir::{Arena, parse, verify};

use crate::print;

/// A `.mir` file. A function that is valid must read back as itself.
pub fn mir(bytes: &[u8]) -> bool {
    let arena = Arena::new();
    let Ok(functions) = parse(&arena, &String::from_utf8_lossy(bytes)).map_err(print) else {
        return false;
    };
    for function in functions {
        let printed = function.to_string();
        if verify(&function).map_err(print).is_ok() {
            let again =
                parse(&arena, &printed).unwrap_or_else(|error| panic!("{error}\n{printed}"));
            assert_eq!(again[0].to_string(), printed);
        }
    }
    true
}
