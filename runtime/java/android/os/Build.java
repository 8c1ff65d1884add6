package android.os;

/** The device. It is Android 9, unless the system property {@code ro.build.version.sdk} names another level. */
public class Build {
    public static final String UNKNOWN = "unknown";
    public static final String BRAND = property("product.brand", "generic");
    public static final String MANUFACTURER = property("product.manufacturer", UNKNOWN);
    public static final String MODEL = property("product.model", "oatmill");
    public static final String DEVICE = property("product.device", "generic");
    public static final String PRODUCT = property("product.name", "oatmill");
    public static final String BOARD = property("product.board", UNKNOWN);
    public static final String HARDWARE = property("hardware", UNKNOWN);
    public static final String BOOTLOADER = property("bootloader", UNKNOWN);
    public static final String SERIAL = UNKNOWN;
    public static final String ID = property("build.id", UNKNOWN);
    public static final String DISPLAY = property("build.display.id", ID);
    public static final String TYPE = property("build.type", "user");
    public static final String TAGS = property("build.tags", "release-keys");
    public static final String HOST = property("build.host", UNKNOWN);
    public static final String USER = property("build.user", UNKNOWN);
    public static final String FINGERPRINT = property("build.fingerprint", BRAND + "/" + PRODUCT + "/" + DEVICE);
    public static final long TIME = 0;
    public static final String CPU_ABI = System.getProperty("os.arch").equals("aarch64") ? "arm64-v8a" : "x86_64";
    public static final String CPU_ABI2 = "";
    public static final String[] SUPPORTED_ABIS = {CPU_ABI};
    public static final String[] SUPPORTED_64_BIT_ABIS = {CPU_ABI};
    public static final String[] SUPPORTED_32_BIT_ABIS = {};

    public static class VERSION {
        public static final int SDK_INT = Integer.getInteger("ro.build.version.sdk", VERSION_CODES.P);
        public static final String SDK = Integer.toString(SDK_INT);
        public static final String RELEASE = property("build.version.release", "9");
        public static final String CODENAME = "REL";
        public static final String INCREMENTAL = property("build.version.incremental", "0");
        public static final String SECURITY_PATCH = property("build.version.security_patch", "");
        public static final String BASE_OS = "";
        public static final int PREVIEW_SDK_INT = 0;
    }

    public static class VERSION_CODES {
        public static final int KITKAT = 19, LOLLIPOP = 21, LOLLIPOP_MR1 = 22, M = 23, N = 24, N_MR1 = 25;
        public static final int O = 26, O_MR1 = 27, P = 28, Q = 29, R = 30, S = 31, S_V2 = 32, TIRAMISU = 33;
    }

    private static String property(String name, String usual) {
        return System.getProperty("ro." + name, usual);
    }
}
