import java.io.*;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Streams, paths, channels and mapped buffers, in a folder of its own. */
public class FileSystem {
    static Path folder;

    static void attempt(Callable<?> action) {
        try {
            System.out.println(action.call());
        } catch (Exception e) {
            System.out.println(e.toString().replace(folder.toString(), ""));
        }
    }

    static void streams(File file) throws IOException {
        try (OutputStream out = new FileOutputStream(file)) {
            out.write(new byte[100_000]);
            out.write(7);
        }
        try (RandomAccessFile random = new RandomAccessFile(file, "rw")) {
            random.seek(4);
            random.writeUTF("middle");
            random.seek(4);
            System.out.println(random.readUTF() + " " + random.length());
        }
        try (InputStream in = new FileInputStream(file)) {
            System.out.println(in.skip(100_000) + " " + in.available() + " " + in.read() + " " + in.read());
        }
        System.out.println(file.setLastModified(86_400_000) + " " + file.lastModified());
        System.out.println(Arrays.toString(file.getParentFile().list()));
        attempt(() -> new FileInputStream(file + ".absent"));
    }

    static void channels(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
                FileLock lock = channel.lock()) {
            MappedByteBuffer mapped = channel.map(FileChannel.MapMode.READ_WRITE, 0, 8192);
            mapped.putLong(5000, 0x0102030405060708L);
            mapped.force();
            ByteBuffer[] parts = {ByteBuffer.allocate(4), ByteBuffer.allocateDirect(4)};
            System.out.println(channel.position(5000).read(parts) + " " + parts[0].getInt(0) + " " + parts[1].getInt(0));
            channel.write(ByteBuffer.wrap(new byte[] {42}), 1);
            System.out.println(mapped.get(1) + " " + lock.isValid() + " " + channel.truncate(9000).size());
        }
    }

    static void paths(Path path) throws IOException {
        Path copy = Files.copy(path, Files.createDirectories(folder.resolve("a/b")).resolve("copy"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), folder.relativize(copy));
        Files.setPosixFilePermissions(copy, PosixFilePermissions.fromString("rw-r-----"));
        PosixFileAttributes attributes = Files.readAttributes(link, PosixFileAttributes.class);
        System.out.println(attributes.size() + " " + PosixFilePermissions.toString(attributes.permissions()));
        System.out.println(Files.readSymbolicLink(link) + " " + (Files.getFileStore(link).getTotalSpace() > 0));
        attempt(() -> Files.createFile(copy));
        attempt(() -> Files.deleteIfExists(copy.getParent()));
        attempt(() -> Files.size(folder.resolve("absent")));
        try (WatchService watcher = folder.getFileSystem().newWatchService()) {
            folder.register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
            Files.move(copy, folder.resolve("moved"));
            attempt(() -> watcher.take().pollEvents().get(0).context());
        }
    }

    public static void main(String[] args) throws IOException {
        folder = Files.createTempDirectory(Paths.get("").toAbsolutePath(), "files");
        Path path = folder.resolve("data");
        streams(path.toFile());
        channels(path);
        paths(path);
        try (Stream<Path> all = Files.walk(folder)) {
            all.sorted((a, b) -> b.compareTo(a))
                    .forEach(each -> System.out.println(folder.relativize(each) + " " + each.toFile().delete()));
        }
    }
}
