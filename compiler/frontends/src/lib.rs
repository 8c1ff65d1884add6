//! Internal to oatmill: JVM and DEX bytecode to IR.
