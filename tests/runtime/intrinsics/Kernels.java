// jvm-only
// ways: compiled
import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.*;
import java.util.zip.CRC32C;
import javax.crypto.Cipher;
import javax.crypto.spec.*;

/** The library's methods that leaves stand for, at lengths and offsets around their blocks. */
public class Kernels {
    static final Random RANDOM = new Random(1);
    static final int[] LENGTHS = {0, 1, 15, 16, 17, 32, 55, 63, 64, 65, 127, 128, 129, 1919, 1920, 1936, 5000};
    static long sum;

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static void note(byte[] bytes) {
        for (byte next : bytes) sum = sum * 1_000_003 + next;
    }

    static void report(String subject) {
        System.out.println(subject + " " + sum);
        sum = 0;
    }

    static void digests() throws Exception {
        for (String name : "MD5 SHA-1 SHA-224 SHA-256 SHA-384 SHA-512 SHA-512/256 SHA3-256".split(" ")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            for (int length : LENGTHS) {
                digest.update(bytes(length % 7));
                digest.update(bytes(length + 3), 3, length);
                note(((MessageDigest) digest.clone()).digest());
                note(digest.digest(bytes(length)));
            }
            report(name);
        }
        CRC32C checksum = new CRC32C();
        for (int length : LENGTHS) {
            checksum.update(bytes(length + 5), 3, length);
            sum = sum * 31 + checksum.getValue();
        }
        report("CRC32C");
    }

    /** In three pieces, and within one array if the shift is not null. */
    static byte[] crypt(Cipher cipher, byte[] input, Integer shift) throws Exception {
        byte[] source = new byte[input.length + 100], target = shift == null ? source.clone() : source;
        System.arraycopy(input, 0, source, 20, input.length);
        int start = shift == null ? 1 : 20 + shift, end = start, third = input.length / 3;
        if (shift != null && shift > 0) return Arrays.copyOfRange(target, start, start + cipher.doFinal(source, 20, input.length, target, start));
        end += cipher.update(source, 20, third, target, end);
        end += cipher.update(source, 20 + third, third, target, end);
        end += cipher.doFinal(source, 20 + 2 * third, input.length - 2 * third, target, end);
        return Arrays.copyOfRange(target, start, end);
    }

    static void ciphers() throws Exception {
        for (String name : "AES/CTR/NoPadding AES/CBC/PKCS5Padding AES/ECB/PKCS5Padding AES/GCM/NoPadding DESede/CTR/NoPadding".split(" ")) {
            boolean isAes = name.startsWith("AES");
            Cipher cipher = Cipher.getInstance(name);
            for (int length : LENGTHS) {
                for (Integer shift : new Integer[] {null, 0, -5, 5}) {
                    SecretKeySpec key = new SecretKeySpec(bytes(isAes ? 16 + 8 * RANDOM.nextInt(3) : 24), name.split("/")[0]);
                    byte[] start = bytes(isAes ? 16 : 8), plain = bytes(length), text = plain;
                    // The counter soon carries, through its lower half or through all of it.
                    Arrays.fill(start, length % 2 * 7, start.length, (byte) -1);
                    for (int way : new int[] {Cipher.ENCRYPT_MODE, Cipher.DECRYPT_MODE}) {
                        cipher.init(way, key, name.contains("ECB") ? null : name.contains("GCM") ? new GCMParameterSpec(128, start) : new IvParameterSpec(start));
                        note(text = crypt(cipher, text, shift));
                    }
                    if (!Arrays.equals(text, plain)) throw new AssertionError(name + " " + length + " " + shift);
                }
            }
            report(name);
        }
    }

    static void codings() {
        Base64.Encoder[] encoders = {Base64.getEncoder(), Base64.getUrlEncoder().withoutPadding(), Base64.getMimeEncoder()};
        Base64.Decoder[] decoders = {Base64.getDecoder(), Base64.getUrlDecoder(), Base64.getMimeDecoder()};
        for (int length : LENGTHS) {
            for (Base64.Encoder encoder : encoders) {
                byte[] text = encoder.encode(bytes(length));
                note(text);
                for (char spoiler : "A=!".toCharArray()) {
                    if (length > 0) text[RANDOM.nextInt(text.length)] = (byte) spoiler;
                    for (Base64.Decoder decoder : decoders) {
                        try {
                            note(decoder.decode(text));
                        } catch (IllegalArgumentException failure) {
                            note(failure.getMessage().getBytes());
                        }
                    }
                }
            }
        }
        report("Base64");
    }

    static void products() {
        for (int bits : new int[] {31, 64, 65, 160, 512, 513, 1000, 2048, 2049, 2560, 4096, 5000}) {
            BigInteger ones = BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
            for (BigInteger modulus : new BigInteger[] {ones, new BigInteger(bits, RANDOM).setBit(0), ones.add(BigInteger.TWO)}) {
                for (BigInteger base : new BigInteger[] {modulus.subtract(BigInteger.ONE), new BigInteger(bits, RANDOM)}) {
                    note(base.modPow(new BigInteger(40, RANDOM), modulus).toByteArray());
                    note(base.multiply(base).multiply(modulus.shiftRight(bits / 3)).toByteArray());
                }
            }
        }
        report("BigInteger");
    }

    static boolean isTimely() {
        long before = java.time.Instant.now().toEpochMilli(), now = System.currentTimeMillis(), start = System.nanoTime();
        while (System.nanoTime() - start < 2_000_000) {}
        return before <= now && now < java.time.Instant.now().toEpochMilli();
    }

    public static void main(String[] args) throws Exception {
        digests();
        ciphers();
        codings();
        products();
        System.out.println(isTimely());
        // The sought unit's bytes first appear across two others.
        System.out.println("\u4100\u0042\u4241".indexOf("\u4241") + " " + "\u4100\u4342\u0044".indexOf("\u4241\u4443"));
    }
}
