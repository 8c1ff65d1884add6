import java.io.*;
import java.util.Arrays;
import java.util.Random;
import java.util.jar.*;
import java.util.zip.*;

/** Compression, whose natives work on arrays in place while another thread makes garbage. */
public class Archives {
    static volatile Object garbage;

    static byte[] drain(InputStream in) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        byte[] buffer = new byte[4096];
        for (int count; (count = in.read(buffer)) > 0; ) {
            out.write(buffer, 0, count);
        }
        return out.toByteArray();
    }

    public static void main(String[] args) throws Exception {
        byte[] data = new byte[1 << 20];
        Random random = new Random(1);
        for (int i = 0; i < data.length; i += 16) {
            data[i] = (byte) random.nextInt();
        }
        Thread litterer = new Thread(() -> {
            for (int i = 0; i < 1000; i++) {
                garbage = new byte[20_000];
            }
        });
        litterer.start();
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed, 64)) {
            out.write(data);
        }
        System.out.println(Arrays.equals(data, drain(new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray())))));
        litterer.join();
        for (Checksum sum : new Checksum[] {new CRC32(), new Adler32()}) {
            sum.update(data, 1, data.length - 1);
            sum.update(9);
            System.out.println(sum.getValue());
        }

        File file = File.createTempFile("archive", ".jar", new File("."));
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        try (JarOutputStream out = new JarOutputStream(new FileOutputStream(file), manifest)) {
            out.putNextEntry(new JarEntry("folder/data"));
            out.write(data, 0, 50_000);
        }
        try (JarFile jar = new JarFile(file)) {
            JarEntry entry = jar.getJarEntry("folder/data");
            System.out.println(jar.getManifest().getMainAttributes().entrySet() + " " + entry.getCrc());
            System.out.println(Arrays.hashCode(drain(jar.getInputStream(entry))));
        }
        file.delete();
        try {
            drain(new InflaterInputStream(new ByteArrayInputStream(new byte[] {1, 2, 3, 4})));
        } catch (ZipException e) {
            System.out.println(e);
        }
    }
}
