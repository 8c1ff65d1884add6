package oatmill.android;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.GeneralSecurityException;
import java.security.Provider;
import java.util.function.Supplier;
import javax.crypto.Cipher;

/** The library from which Android takes its rarer algorithms, and the key stores of type BKS. */
final class BouncyCastle {
    private static final Provider PROVIDER = load();

    private BouncyCastle() {}

    static Supplier<Object> find(String type, String name) {
        if (PROVIDER == null) {
            return !name.equals("BKS") ? null : () -> {
                throw new IllegalStateException("BKS needs Bouncy Castle: install libbcprov-java");
            };
        } else if (!type.equals("Cipher")) {
            return Forwarder.of(PROVIDER, type, name);
        }
        try {
            Cipher cipher = Cipher.getInstance(name, PROVIDER);
            // Asked for a part of a transformation, it would be told the rest, which it cannot pass on.
            return name.contains("/") || name.startsWith("PBE") ? () -> new AndroidCipher(cipher, name) : null;
        } catch (GeneralSecurityException unknown) {
            return null;
        }
    }

    /** The path of its JAR, or null. */
    private static native String locate();

    private static Provider load() {
        String jar = locate();
        try {
            return jar == null ? null : (Provider) new URLClassLoader(new URL[] {new File(jar).toURI().toURL()}, ClassLoader.getPlatformClassLoader())
                .loadClass("org.bouncycastle.jce.provider.BouncyCastleProvider").getConstructor().newInstance();
        } catch (IOException | ReflectiveOperationException unusable) {
            return null;
        }
    }
}
