package android.os;

import android.util.SparseArray;
import java.io.Serializable;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Values in a row of bytes, laid out as on Android: little-endian, each padded to four bytes. */
public final class Parcel {
    private static final int NULL = -1;
    /** The exceptions that a reply can carry, by their codes from -1 down. */
    private static final List<Class<? extends RuntimeException>> EXCEPTIONS = Arrays.asList(
        SecurityException.class, BadParcelableException.class, IllegalArgumentException.class,
        NullPointerException.class, IllegalStateException.class, null, UnsupportedOperationException.class);

    private ByteBuffer bytes = allocate(0);
    /** A binder is written as its place here. */
    private final List<IBinder> binders = new ArrayList<>();

    private Parcel() {}

    public static Parcel obtain() {
        return new Parcel();
    }

    public void recycle() {
        bytes = allocate(0);
        binders.clear();
    }

    public int dataSize() {
        return bytes.limit();
    }

    public int dataAvail() {
        return bytes.remaining();
    }

    public int dataCapacity() {
        return bytes.capacity();
    }

    public int dataPosition() {
        return bytes.position();
    }

    public void setDataPosition(int position) {
        bytes.position(Math.min(position, dataSize()));
    }

    public void setDataSize(int size) {
        if (size > bytes.capacity()) {
            bytes = allocate(Math.max(size, 2 * bytes.capacity())).put(0, bytes, 0, dataSize()).position(dataPosition());
        }
        bytes.limit(size);
    }

    public boolean hasFileDescriptors() {
        return false;
    }

    public byte[] marshall() {
        if (!binders.isEmpty()) {
            throw new RuntimeException("Tried to marshall a Parcel that contained Binder objects.");
        }
        return Arrays.copyOf(bytes.array(), dataSize());
    }

    public void unmarshall(byte[] data, int offset, int length) {
        bytes = allocate(length).put(data, offset, length);
    }

    public void appendFrom(Parcel other, int offset, int length) {
        room(length).put(other.bytes.slice(offset, length));
    }

    public void writeInt(int value) {
        room(4).putInt(value);
    }

    public int readInt() {
        return dataAvail() < 4 ? 0 : bytes.getInt();
    }

    public void writeLong(long value) {
        room(8).putLong(value);
    }

    public long readLong() {
        return dataAvail() < 8 ? 0 : bytes.getLong();
    }

    public void writeFloat(float value) {
        writeInt(Float.floatToRawIntBits(value));
    }

    public float readFloat() {
        return Float.intBitsToFloat(readInt());
    }

    public void writeDouble(double value) {
        writeLong(Double.doubleToRawLongBits(value));
    }

    public double readDouble() {
        return Double.longBitsToDouble(readLong());
    }

    public void writeByte(byte value) {
        writeInt(value);
    }

    public byte readByte() {
        return (byte) readInt();
    }

    public void writeBoolean(boolean value) {
        writeInt(value ? 1 : 0);
    }

    public boolean readBoolean() {
        return readInt() != 0;
    }

    public void writeString(String text) {
        if (writeLength(text, text == null ? 0 : text.length())) {
            ByteBuffer units = allocate(2 * text.length() + 2);
            units.asCharBuffer().put(text);
            writePadded(units.array(), 0, units.capacity());
        }
    }

    public String readString() {
        int length = readInt();
        return isPresent(length, 2) && 2 * length + 2 <= dataAvail()
            ? readPadded(2 * length + 2).asCharBuffer().limit(length).toString()
            : null;
    }

    public void writeByteArray(byte[] values) {
        writeByteArray(values, 0, values == null ? 0 : values.length);
    }

    public void writeByteArray(byte[] values, int offset, int length) {
        if (writeLength(values, length)) {
            writePadded(values, offset, length);
        }
    }

    public byte[] createByteArray() {
        int length = readInt();
        if (!isPresent(length, 1)) {
            return null;
        }
        byte[] values = new byte[length];
        readPadded(length).get(values);
        return values;
    }

    public void readByteArray(byte[] values) {
        fill(values, createByteArray());
    }

    public void writeIntArray(int[] values) {
        writeNumbers(values, Integer.class, this::writeInt);
    }

    public int[] createIntArray() {
        return readNumbers(int[]::new, this::readInt);
    }

    public void readIntArray(int[] values) {
        fill(values, createIntArray());
    }

    public void writeLongArray(long[] values) {
        writeNumbers(values, Long.class, this::writeLong);
    }

    public long[] createLongArray() {
        return readNumbers(long[]::new, this::readLong);
    }

    public void readLongArray(long[] values) {
        fill(values, createLongArray());
    }

    public void writeFloatArray(float[] values) {
        writeNumbers(values, Float.class, this::writeFloat);
    }

    public float[] createFloatArray() {
        return readNumbers(float[]::new, this::readFloat);
    }

    public void readFloatArray(float[] values) {
        fill(values, createFloatArray());
    }

    public void writeDoubleArray(double[] values) {
        writeNumbers(values, Double.class, this::writeDouble);
    }

    public double[] createDoubleArray() {
        return readNumbers(double[]::new, this::readDouble);
    }

    public void readDoubleArray(double[] values) {
        fill(values, createDoubleArray());
    }

    public void writeBooleanArray(boolean[] values) {
        writeNumbers(values, Boolean.class, this::writeBoolean);
    }

    public boolean[] createBooleanArray() {
        return readNumbers(boolean[]::new, this::readBoolean);
    }

    public void readBooleanArray(boolean[] values) {
        fill(values, createBooleanArray());
    }

    public void writeCharArray(char[] values) {
        writeNumbers(values, Character.class, unit -> writeInt(unit));
    }

    public char[] createCharArray() {
        return readNumbers(char[]::new, () -> (char) readInt());
    }

    public void readCharArray(char[] values) {
        fill(values, createCharArray());
    }

    public void writeStringArray(String[] values) {
        writeStringList(listOf(values));
    }

    public String[] createStringArray() {
        return arrayOf(createStringArrayList(), String[]::new);
    }

    public void readStringArray(String[] values) {
        fill(values, createStringArray());
    }

    public void writeStringList(List<String> values) {
        writeAll(values, this::writeString);
    }

    public ArrayList<String> createStringArrayList() {
        return readAll(this::readString);
    }

    public void readStringList(List<String> values) {
        replace(values, createStringArrayList());
    }

    public <T extends Parcelable> void writeTypedObject(T value, int flags) {
        writeBoolean(value != null);
        if (value != null) {
            value.writeToParcel(this, flags);
        }
    }

    public <T> T readTypedObject(Parcelable.Creator<T> creator) {
        return readBoolean() ? creator.createFromParcel(this) : null;
    }

    public <T extends Parcelable> void writeTypedList(List<T> values) {
        writeAll(values, value -> writeTypedObject(value, 0));
    }

    public <T> ArrayList<T> createTypedArrayList(Parcelable.Creator<T> creator) {
        return readAll(() -> readTypedObject(creator));
    }

    public <T> void readTypedList(List<T> values, Parcelable.Creator<T> creator) {
        replace(values, createTypedArrayList(creator));
    }

    public <T extends Parcelable> void writeTypedArray(T[] values, int flags) {
        writeAll(listOf(values), value -> writeTypedObject(value, flags));
    }

    public <T> T[] createTypedArray(Parcelable.Creator<T> creator) {
        return arrayOf(createTypedArrayList(creator), creator::newArray);
    }

    public <T> void readTypedArray(T[] values, Parcelable.Creator<T> creator) {
        fill(values, createTypedArray(creator));
    }

    public void writeParcelable(Parcelable value, int flags) {
        writeString(value == null ? null : value.getClass().getName());
        if (value != null) {
            value.writeToParcel(this, flags);
        }
    }

    @SuppressWarnings("unchecked")
    public <T extends Parcelable> T readParcelable(ClassLoader loader) {
        String name = readString();
        if (name == null) {
            return null;
        }
        Parcelable.Creator<?> creator = ParcelValues.creator(name, loader);
        return (T) (creator instanceof Parcelable.ClassLoaderCreator<?> aware
            ? aware.createFromParcel(this, loader)
            : creator.createFromParcel(this));
    }

    public <T extends Parcelable> void writeParcelableArray(T[] values, int flags) {
        writeAll(listOf(values), value -> writeParcelable(value, flags));
    }

    public Parcelable[] readParcelableArray(ClassLoader loader) {
        return arrayOf(readAll(() -> this.<Parcelable>readParcelable(loader)), Parcelable[]::new);
    }

    public void writeSerializable(Serializable value) {
        writeString(value == null ? null : value.getClass().getName());
        if (value != null) {
            writeByteArray(ParcelValues.serialize(value));
        }
    }

    public Serializable readSerializable() {
        return readSerializable(null);
    }

    Serializable readSerializable(ClassLoader loader) {
        return readString() == null ? null : ParcelValues.deserialize(createByteArray(), loader);
    }

    public void writeValue(Object value) {
        ParcelValues.write(this, value);
    }

    public Object readValue(ClassLoader loader) {
        return ParcelValues.read(this, loader);
    }

    public void writeList(List<?> values) {
        writeAll(values, this::writeValue);
    }

    public ArrayList<Object> readArrayList(ClassLoader loader) {
        return readAll(() -> readValue(loader));
    }

    public void readList(List<Object> values, ClassLoader loader) {
        values.addAll(Objects.requireNonNullElse(readArrayList(loader), List.of()));
    }

    public void writeArray(Object[] values) {
        writeList(listOf(values));
    }

    public Object[] readArray(ClassLoader loader) {
        return arrayOf(readArrayList(loader), Object[]::new);
    }

    public void writeMap(Map<?, ?> map) {
        writeAll(map == null ? null : map.entrySet(), entry -> {
            writeValue(entry.getKey());
            writeValue(entry.getValue());
        });
    }

    public HashMap<Object, Object> readHashMap(ClassLoader loader) {
        var map = new HashMap<>();
        return readAll(() -> map.put(readValue(loader), readValue(loader))) == null ? null : map;
    }

    public void readMap(Map<Object, Object> map, ClassLoader loader) {
        map.putAll(Objects.requireNonNullElse(readHashMap(loader), Map.of()));
    }

    public <T> void writeSparseArray(SparseArray<T> array) {
        if (writeLength(array, array == null ? 0 : array.size())) {
            for (int i = 0; i < array.size(); i++) {
                writeInt(array.keyAt(i));
                writeValue(array.valueAt(i));
            }
        }
    }

    @SuppressWarnings("unchecked")
    public <T> SparseArray<T> readSparseArray(ClassLoader loader) {
        var array = new SparseArray<T>();
        Supplier<Object> entry = () -> {
            array.put(readInt(), (T) readValue(loader));
            return array;
        };
        return readAll(entry) == null ? null : array;
    }

    public void writeBundle(Bundle bundle) {
        if (bundle == null) {
            writeInt(NULL);
        } else {
            bundle.writeToParcel(this, 0);
        }
    }

    public Bundle readBundle() {
        return readBundle(null);
    }

    public Bundle readBundle(ClassLoader loader) {
        int size = readInt();
        if (size < 0) {
            return null;
        }
        var bundle = new Bundle(loader);
        bundle.readEntries(this, size);
        return bundle;
    }

    public void writeStrongBinder(IBinder binder) {
        if (writeLength(binder, binders.size())) {
            binders.add(binder);
        }
    }

    public void writeStrongInterface(IInterface service) {
        writeStrongBinder(service == null ? null : service.asBinder());
    }

    public IBinder readStrongBinder() {
        int index = readInt();
        return index >= 0 && index < binders.size() ? binders.get(index) : null;
    }

    public void writeInterfaceToken(String name) {
        writeString(name);
    }

    public void enforceInterface(String name) {
        if (!name.equals(readString())) {
            throw new SecurityException("Binder invocation to an incorrect interface");
        }
    }

    public void writeNoException() {
        writeInt(0);
    }

    public void writeException(Exception exception) {
        for (int i = 0; i < EXCEPTIONS.size(); i++) {
            if (EXCEPTIONS.get(i) != null && EXCEPTIONS.get(i).isInstance(exception)) {
                writeInt(~i);
                writeString(exception.getMessage());
                return;
            }
        }
        throw exception instanceof RuntimeException unchecked ? unchecked : new RuntimeException(exception);
    }

    public void readException() {
        int code = readInt();
        if (code == 0) {
            return;
        }
        try {
            throw EXCEPTIONS.get(~code).getConstructor(String.class).newInstance(readString());
        } catch (ReflectiveOperationException | IndexOutOfBoundsException e) {
            throw new RuntimeException("Unknown exception code: " + code);
        }
    }

    private static ByteBuffer allocate(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    }

    private ByteBuffer room(int size) {
        setDataSize(Math.max(dataSize(), Math.addExact(dataPosition(), size)));
        return bytes;
    }

    private void writePadded(byte[] values, int offset, int length) {
        room(length + (-length & 3)).put(values, offset, length).put(new byte[-length & 3]);
    }

    private ByteBuffer readPadded(int length) {
        ByteBuffer part = bytes.slice(dataPosition(), length).order(ByteOrder.LITTLE_ENDIAN);
        setDataPosition(dataPosition() + length + (-length & 3));
        return part;
    }

    /** Returns whether there is something whose parts are to follow. */
    private boolean writeLength(Object whole, int length) {
        writeInt(whole == null ? NULL : length);
        return whole != null;
    }

    /** Whether a length that has been read is not that of null, and so many parts of this size follow. */
    private boolean isPresent(int length, int size) {
        return length >= 0 && length <= dataAvail() / size;
    }

    private <T> void writeAll(Collection<T> values, Consumer<T> write) {
        if (writeLength(values, values == null ? 0 : values.size())) {
            values.forEach(write);
        }
    }

    private <T> ArrayList<T> readAll(Supplier<T> read) {
        int length = readInt();
        if (!isPresent(length, 4)) {
            return null;
        }
        var values = new ArrayList<T>(length);
        while (values.size() < length) {
            values.add(read.get());
        }
        return values;
    }

    private <T> void writeNumbers(Object array, Class<T> box, Consumer<T> write) {
        if (writeLength(array, array == null ? 0 : Array.getLength(array))) {
            for (int i = 0; i < Array.getLength(array); i++) {
                write.accept(box.cast(Array.get(array, i)));
            }
        }
    }

    private <A> A readNumbers(IntFunction<A> make, Supplier<Object> read) {
        List<Object> values = readAll(read);
        A array = values == null ? null : make.apply(values.size());
        for (int i = 0; array != null && i < values.size(); i++) {
            Array.set(array, i, values.get(i));
        }
        return array;
    }

    private static <T> List<T> listOf(T[] values) {
        return values == null ? null : Arrays.asList(values);
    }

    private static <T> T[] arrayOf(List<T> values, IntFunction<T[]> make) {
        return values == null ? null : values.toArray(make.apply(values.size()));
    }

    private static void fill(Object array, Object values) {
        if (values == null || Array.getLength(values) != Array.getLength(array)) {
            throw new RuntimeException("bad array lengths");
        }
        System.arraycopy(values, 0, array, 0, Array.getLength(array));
    }

    private static <T> void replace(List<T> list, List<T> values) {
        list.clear();
        list.addAll(Objects.requireNonNullElse(values, List.of()));
    }
}
