// dex-only
// ways: compiled

import java.io.*;
import java.math.BigInteger;
import java.security.*;
import javax.crypto.*;
import javax.crypto.spec.*;

/** Android's names for algorithms. The values are OpenSSL's, and those of GCM's first test case and of RFC 2202. */
public class Ciphers {
    static final SecretKey ZEROS = new SecretKeySpec(new byte[16], "AES");

    public static void main(String[] args) throws Exception {
        print(encrypt(Cipher.getInstance("AES/CBC/PKCS7Padding"), 16, "abc"));
        print(encrypt(Cipher.getInstance("AES/CBC/PKCS7Padding", "BC"), 16, "abc"));
        print(encrypt(Cipher.getInstance("AES/CBC/PKCS5Padding", "AndroidOpenSSL"), 16, "abc"));
        print(encrypt(Cipher.getInstance("AES/GCM/NoPadding"), 12, ""));
        Mac mac = Mac.getInstance("HMAC-SHA1");
        mac.init(new SecretKeySpec("Jefe".getBytes(), "RAW"));
        print(mac.doFinal("what do ya want for nothing?".getBytes()));
        print(MessageDigest.getInstance("SHA256").digest("abc".getBytes()));

        // Plain RSA has no padding there, and so is the same each time.
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(512);
        Cipher rsa = Cipher.getInstance("RSA");
        rsa.init(Cipher.ENCRYPT_MODE, generator.generateKeyPair().getPublic());
        print(rsa.doFinal(new byte[] {1}));

        KeyStore device = KeyStore.getInstance("AndroidKeyStore");
        device.load(null);
        device.setEntry("key", new KeyStore.SecretKeyEntry(ZEROS), null);
        System.out.println(device.containsAlias("key") + " " + device.getKey("key", null).getAlgorithm());
        char[] password = "secret".toCharArray();
        KeyStore written = KeyStore.getInstance("BKS"), read = KeyStore.getInstance("BKS");
        written.load(null, null);
        written.setKeyEntry("key", ZEROS, password, null);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        written.store(file, password);
        read.load(new ByteArrayInputStream(file.toByteArray()), password);
        System.out.println(read.getKey("key", password).equals(ZEROS));
    }

    static byte[] encrypt(Cipher cipher, int ivSize, String text) throws Exception {
        cipher.init(Cipher.ENCRYPT_MODE, ZEROS, new IvParameterSpec(new byte[ivSize]));
        return cipher.doFinal(text.getBytes());
    }

    static void print(byte[] bytes) {
        System.out.println(new BigInteger(1, bytes).toString(16));
    }
}
