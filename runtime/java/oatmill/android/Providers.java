package oatmill.android;

import java.security.Security;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives the JDK's list of security providers those of Android. */
public final class Providers {
    private static final String KEY = "security.provider.";

    private Providers() {}

    /** The runtime calls this once {@link Security} is initialised, before the JDK reads the list. None is loaded yet. */
    static void install() {
        var names = new ArrayList<>(List.of(Names.class.getName()));
        for (String name; (name = Security.getProperty(KEY + names.size())) != null; ) {
            names.add(name);
        }
        names.addAll(List.of(Conscrypt.class.getName(), Bc.class.getName()));
        for (int i = 0; i < names.size(); i++) {
            Security.setProperty(KEY + (i + 1), names.get(i));
        }
    }

    /** It comes first, and has what the JDK lacks or means otherwise. */
    public static final class Names extends Forwarder {
        private static final long serialVersionUID = 1;

        /** By type and name in capitals, the JDK's name. */
        private static final Map<Pattern, String> ALIASES = Map.of(
            Pattern.compile("(?:Mac|KeyGenerator)\\.HMAC[-/](\\w+)"), "Hmac$1",
            Pattern.compile("Signature\\.(\\w+)(?:WITH|/)RSA(?:ENCRYPTION)?(?<!WITHRSA)"), "$1withRSA",
            Pattern.compile("Signature\\.(\\w+)/(ECDSA|DSA)"), "$1with$2",
            Pattern.compile("Signature\\.ECDSA"), "SHA1withECDSA",
            Pattern.compile("Key(?:Factory|PairGenerator)\\.EC(?:DSA|DH)"), "EC",
            Pattern.compile("KeyManagerFactory\\.X509"), "PKIX");

        public Names() {
            super("AndroidNames");
        }

        @Override
        Supplier<Object> find(String type, String name) {
            if (type.equals("Cipher")) {
                return AndroidCipher.find(name);
            } else if (type.equals("KeyStore")) {
                return MemoryKeyStore.find(name);
            }
            for (var alias : ALIASES.entrySet()) {
                Matcher matcher = alias.getKey().matcher(type + "." + name);
                if (matcher.matches()) {
                    return ofJdk(type, matcher.replaceFirst(alias.getValue()));
                }
            }
            return null;
        }
    }

    /** For code that asks for Android's usual provider by name. */
    public static final class Conscrypt extends Forwarder {
        private static final long serialVersionUID = 1;

        public Conscrypt() {
            super("AndroidOpenSSL");
        }

        @Override
        Supplier<Object> find(String type, String name) {
            Supplier<Object> own = new Names().find(type, name);
            return own != null ? own : ofJdk(type, name);
        }
    }

    /** The same for Android's Bouncy Castle. What the JDK lacks comes from the real one, if that is installed. */
    public static final class Bc extends Forwarder {
        private static final long serialVersionUID = 1;

        public Bc() {
            super("BC");
        }

        @Override
        Supplier<Object> find(String type, String name) {
            Supplier<Object> own = new Conscrypt().find(type, name);
            return own != null ? own : BouncyCastle.find(type, name);
        }
    }
}
