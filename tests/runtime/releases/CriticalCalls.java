// jvm-only
// releases: 25
// args: --enable-native-access=ALL-UNNAMED
// ways: compiled
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;

/** A critical function may be given a part of an array, or memory outside the heap. */
public class CriticalCalls {
    public static void main(String[] args) throws Throwable {
        Linker linker = Linker.nativeLinker();
        var length = linker.downcallHandle(
            linker.defaultLookup().findOrThrow("strlen"), FunctionDescriptor.of(JAVA_LONG, ADDRESS), Linker.Option.critical(true));
        System.out.println(length.invoke(MemorySegment.ofArray("in the heap\0".getBytes()).asSlice(3)));
        System.out.println(length.invoke(Arena.global().allocateFrom("outside")));
    }
}
