// jvm-only
// releases: 21 25
// args on 21: --enable-preview
import java.lang.foreign.*;
import java.lang.invoke.MethodHandles;

/** Calls through the foreign function API are refused by name. */
public class ForeignCalls {
    public static void main(String[] args) {
        Linker linker = Linker.nativeLinker();
        FunctionDescriptor type = FunctionDescriptor.of(ValueLayout.JAVA_INT);
        MemorySegment function = linker.defaultLookup().find("getpid").orElseThrow();
        for (Runnable link : new Runnable[] {
            () -> linker.downcallHandle(function, type),
            () -> linker.upcallStub(MethodHandles.constant(int.class, 1), type, Arena.global()),
        }) {
            try {
                link.run();
            } catch (UnsupportedOperationException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
