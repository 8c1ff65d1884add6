package oatmill.android;

import java.nio.ByteBuffer;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.MGF1ParameterSpec;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.CipherSpi;
import javax.crypto.IllegalBlockSizeException;
import javax.crypto.NoSuchPaddingException;
import javax.crypto.ShortBufferException;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.OAEPParameterSpec;
import javax.crypto.spec.PSource;

/** A cipher by one of Android's names, which passes all on to one that has another. */
final class AndroidCipher extends CipherSpi {
    /** By a transformation in capitals, the JDK's. Those that stay the same take other parameters on Android. */
    private static final List<Map.Entry<Pattern, String>> TRANSFORMATIONS = List.of(
        Map.entry(Pattern.compile("(AES)(?:_128|_256)?/(ECB|CBC)/PKCS7PADDING"), "$1/$2/PKCS5Padding"),
        Map.entry(Pattern.compile("(\\w+)/(ECB|CBC)/PKCS7PADDING"), "$1/$2/PKCS5Padding"),
        Map.entry(Pattern.compile("AES/GCM/NOPADDING"), "AES/GCM/NoPadding"),
        Map.entry(Pattern.compile("RSA"), "RSA/ECB/NoPadding"),
        Map.entry(Pattern.compile("RSA/NONE/(.+)"), "RSA/ECB/$1"),
        Map.entry(Pattern.compile("RSA/ECB/(OAEPWITH.+)"), "RSA/ECB/$1"),
        Map.entry(Pattern.compile("CHACHA20/POLY1305/NOPADDING"), "ChaCha20-Poly1305"));
    private static final Pattern OAEP = Pattern.compile(".*OAEPWITH(.+)ANDMGF1PADDING");
    private static final int GCM_TAG_BITS = 128;

    private final Cipher cipher;
    private final String name;

    AndroidCipher(Cipher cipher, String name) {
        this.cipher = cipher;
        this.name = name;
    }

    static Supplier<Object> find(String name) {
        for (var row : TRANSFORMATIONS) {
            Matcher matcher = row.getKey().matcher(name);
            if (matcher.matches()) {
                try {
                    Cipher cipher = Cipher.getInstance(matcher.replaceFirst(row.getValue()), "SunJCE");
                    return () -> new AndroidCipher(cipher, name);
                } catch (GeneralSecurityException unknown) {
                    return null;
                }
            }
        }
        return null;
    }

    /** Its name has said all. Refusing has the JDK go on to the next provider. */
    @Override
    protected void engineSetMode(String mode) throws NoSuchAlgorithmException {
        throw new NoSuchAlgorithmException(mode);
    }

    @Override
    protected void engineSetPadding(String padding) throws NoSuchPaddingException {
        throw new NoSuchPaddingException(padding);
    }

    @Override
    protected void engineInit(int mode, Key key, SecureRandom random) throws InvalidKeyException {
        Matcher oaep = OAEP.matcher(name);
        if (!oaep.matches()) {
            cipher.init(mode, key, random);
            return;
        }
        // The JDK would mask with SHA-1, whatever digest the name has.
        String digest = oaep.group(1).replaceFirst("SHA(?=\\d)", "SHA-");
        try {
            cipher.init(mode, key, new OAEPParameterSpec(digest, "MGF1", new MGF1ParameterSpec(digest), PSource.PSpecified.DEFAULT), random);
        } catch (InvalidAlgorithmParameterException e) {
            throw new InvalidKeyException(e);
        }
    }

    @Override
    protected void engineInit(int mode, Key key, AlgorithmParameterSpec parameters, SecureRandom random)
        throws InvalidKeyException, InvalidAlgorithmParameterException {
        boolean needsTag = parameters instanceof IvParameterSpec && name.contains("/GCM/");
        cipher.init(mode, key, needsTag ? new GCMParameterSpec(GCM_TAG_BITS, ((IvParameterSpec) parameters).getIV()) : parameters, random);
    }

    @Override
    protected void engineInit(int mode, Key key, AlgorithmParameters parameters, SecureRandom random)
        throws InvalidKeyException, InvalidAlgorithmParameterException {
        cipher.init(mode, key, parameters, random);
    }

    @Override
    protected int engineGetBlockSize() {
        return cipher.getBlockSize();
    }

    @Override
    protected int engineGetOutputSize(int length) {
        return cipher.getOutputSize(length);
    }

    @Override
    protected byte[] engineGetIV() {
        return cipher.getIV();
    }

    @Override
    protected AlgorithmParameters engineGetParameters() {
        return cipher.getParameters();
    }

    @Override
    protected void engineUpdateAAD(byte[] data, int offset, int length) {
        cipher.updateAAD(data, offset, length);
    }

    @Override
    protected void engineUpdateAAD(ByteBuffer data) {
        cipher.updateAAD(data);
    }

    @Override
    protected byte[] engineUpdate(byte[] input, int offset, int length) {
        return cipher.update(input, offset, length);
    }

    @Override
    protected int engineUpdate(byte[] input, int offset, int length, byte[] output, int at) throws ShortBufferException {
        return cipher.update(input, offset, length, output, at);
    }

    @Override
    protected byte[] engineDoFinal(byte[] input, int offset, int length) throws IllegalBlockSizeException, BadPaddingException {
        return input == null ? cipher.doFinal() : cipher.doFinal(input, offset, length);
    }

    @Override
    protected int engineDoFinal(byte[] input, int offset, int length, byte[] output, int at)
        throws ShortBufferException, IllegalBlockSizeException, BadPaddingException {
        return input == null ? cipher.doFinal(output, at) : cipher.doFinal(input, offset, length, output, at);
    }

    @Override
    protected byte[] engineWrap(Key key) throws IllegalBlockSizeException, InvalidKeyException {
        return cipher.wrap(key);
    }

    @Override
    protected Key engineUnwrap(byte[] wrapped, String algorithm, int type) throws InvalidKeyException, NoSuchAlgorithmException {
        return cipher.unwrap(wrapped, algorithm, type);
    }
}
