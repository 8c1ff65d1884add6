package oatmill.android;

import java.io.InputStream;
import java.io.OutputStream;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.KeyStoreSpi;
import java.security.NoSuchAlgorithmException;
import java.security.cert.Certificate;
import java.util.Collections;
import java.util.Date;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Android's two key stores that have no file. What a program puts in one lasts as long as its process. */
final class MemoryKeyStore extends KeyStoreSpi {
    private record Item(Key key, Certificate[] chain, Date created) {}

    private static final Item NONE = new Item(null, null, null);
    private static final Map<String, Map<String, Item>> STORES = new ConcurrentHashMap<>();

    private final Map<String, Item> items;

    private MemoryKeyStore(Map<String, Item> items) {
        this.items = items;
    }

    static Supplier<Object> find(String name) {
        return switch (name) {
            case "ANDROIDKEYSTORE" -> () -> new MemoryKeyStore(STORES.computeIfAbsent(name, it -> new ConcurrentHashMap<>()));
            case "ANDROIDCASTORE" -> () -> new MemoryKeyStore(STORES.computeIfAbsent(name, it -> authorities()));
            default -> null;
        };
    }

    /** Those that the JDK trusts. */
    private static Map<String, Item> authorities() {
        try {
            TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
            factory.init((KeyStore) null);
            var items = new HashMap<String, Item>();
            for (Certificate authority : ((X509TrustManager) factory.getTrustManagers()[0]).getAcceptedIssuers()) {
                items.put("system:" + items.size(), new Item(null, new Certificate[] {authority}, new Date(0)));
            }
            return Map.copyOf(items);
        } catch (GeneralSecurityException failure) {
            throw new IllegalStateException(failure.getMessage(), failure);
        }
    }

    private Item item(String alias) {
        return items.getOrDefault(alias, NONE);
    }

    @Override
    public Key engineGetKey(String alias, char[] password) {
        return item(alias).key;
    }

    @Override
    public Certificate[] engineGetCertificateChain(String alias) {
        return engineIsKeyEntry(alias) ? item(alias).chain : null;
    }

    @Override
    public Certificate engineGetCertificate(String alias) {
        return item(alias).chain == null ? null : item(alias).chain[0];
    }

    @Override
    public Date engineGetCreationDate(String alias) {
        return item(alias).created;
    }

    /** No entry has a password. */
    @Override
    public KeyStore.Entry engineGetEntry(String alias, KeyStore.ProtectionParameter protection)
        throws KeyStoreException, NoSuchAlgorithmException, java.security.UnrecoverableEntryException {
        return super.engineGetEntry(alias, engineIsKeyEntry(alias) ? new KeyStore.PasswordProtection(null) : null);
    }

    @Override
    public void engineSetEntry(String alias, KeyStore.Entry entry, KeyStore.ProtectionParameter protection) throws KeyStoreException {
        super.engineSetEntry(alias, entry, entry instanceof KeyStore.TrustedCertificateEntry ? null : new KeyStore.PasswordProtection(new char[0]));
    }

    @Override
    public void engineSetKeyEntry(String alias, Key key, char[] password, Certificate[] chain) {
        items.put(alias, new Item(key, chain, new Date()));
    }

    @Override
    public void engineSetKeyEntry(String alias, byte[] key, Certificate[] chain) throws KeyStoreException {
        throw new KeyStoreException("Operation not supported because key encoding is unknown");
    }

    @Override
    public void engineSetCertificateEntry(String alias, Certificate certificate) {
        engineSetKeyEntry(alias, null, null, new Certificate[] {certificate});
    }

    @Override
    public void engineDeleteEntry(String alias) {
        items.remove(alias);
    }

    @Override
    public Enumeration<String> engineAliases() {
        return Collections.enumeration(items.keySet());
    }

    @Override
    public boolean engineContainsAlias(String alias) {
        return items.containsKey(alias);
    }

    @Override
    public int engineSize() {
        return items.size();
    }

    @Override
    public boolean engineIsKeyEntry(String alias) {
        return item(alias).key != null;
    }

    @Override
    public boolean engineIsCertificateEntry(String alias) {
        return engineContainsAlias(alias) && !engineIsKeyEntry(alias);
    }

    @Override
    public String engineGetCertificateAlias(Certificate certificate) {
        return items.keySet().stream().filter(it -> certificate.equals(engineGetCertificate(it))).findFirst().orElse(null);
    }

    @Override
    public void engineStore(OutputStream file, char[] password) {
        throw new UnsupportedOperationException("Can not serialize this key store to an OutputStream");
    }

    @Override
    public void engineLoad(InputStream file, char[] password) {
        if (file != null) {
            throw new IllegalArgumentException("InputStream not supported");
        }
    }
}
