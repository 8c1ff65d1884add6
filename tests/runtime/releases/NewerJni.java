// jvm-only
// releases: 21 25
// args: --enable-native-access=ALL-UNNAMED
import java.nio.ByteBuffer;

/** The versions and the functions that JNI has gained. */
public class NewerJni {
    static native int version();
    static native boolean supports(int version);
    static native boolean isVirtual(Thread thread);
    static native long utfLength(String text);
    static native ByteBuffer buffer(long capacity);

    public static void main(String[] args) {
        System.loadLibrary("NewerJni");
        System.out.println(version() >> 16);
        for (int release : new int[] {10, 17, 19, 21, 24, 25}) System.out.println(release + " " + supports(release << 16));
        System.out.println(isVirtual(Thread.currentThread()) + " " + isVirtual(Thread.ofVirtual().unstarted(() -> {})) + " " + isVirtual(null));
        System.out.println(utfLength("a\0€") + " " + buffer(3));
        try {
            buffer(1L << 32);
        } catch (IllegalArgumentException e) {
            System.out.println(e.getClass());
        }
    }
}
