/**
 * The body of a native method, for bytecode that javac does not emit. Its class gets version 49.
 *
 * <p>Statements are separated by lines or "; ", and may start with "label:". One is an instruction
 * with its operands, where a member is "class name type", or else "try start end handler [class]".
 * The line "for start end step: statements" repeats them with each number in place of "#".
 */
public @interface Bytecode {
    String value();
}
