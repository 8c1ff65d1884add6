//! Compiles a class path of JVM or DEX bytecode to native code.
