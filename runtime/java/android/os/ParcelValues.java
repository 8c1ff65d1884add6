package android.os;

import android.text.TextUtils;
import android.util.SparseArray;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** Values of any type in a parcel, each after Android's tag for its type. */
final class ParcelValues {
    private static final int NULL = -1;

    private interface Reading {
        Object read(Parcel parcel, ClassLoader loader);
    }

    private record Type<T>(int tag, Class<T> type, BiConsumer<Parcel, T> writing, Reading reading) {
        void write(Parcel parcel, Object value) {
            parcel.writeInt(tag);
            writing.accept(parcel, type.cast(value));
        }
    }

    /** A value takes the first that it is an instance of. */
    @SuppressWarnings("unchecked")
    private static final List<Type<?>> TYPES = List.of(
        new Type<>(0, String.class, Parcel::writeString, (in, loader) -> in.readString()),
        new Type<>(1, Integer.class, Parcel::writeInt, (in, loader) -> in.readInt()),
        new Type<>(2, Map.class, Parcel::writeMap, Parcel::readHashMap),
        new Type<>(3, Bundle.class, Parcel::writeBundle, Parcel::readBundle),
        new Type<>(4, Parcelable.class, (out, it) -> out.writeParcelable(it, 0), Parcel::readParcelable),
        new Type<>(5, Short.class, (out, it) -> out.writeInt(it), (in, loader) -> (short) in.readInt()),
        new Type<>(6, Long.class, Parcel::writeLong, (in, loader) -> in.readLong()),
        new Type<>(7, Float.class, Parcel::writeFloat, (in, loader) -> in.readFloat()),
        new Type<>(8, Double.class, Parcel::writeDouble, (in, loader) -> in.readDouble()),
        new Type<>(9, Boolean.class, Parcel::writeBoolean, (in, loader) -> in.readBoolean()),
        new Type<>(10, CharSequence.class, (out, it) -> TextUtils.writeToParcel(it, out, 0),
            (in, loader) -> TextUtils.CHAR_SEQUENCE_CREATOR.createFromParcel(in)),
        new Type<>(11, List.class, Parcel::writeList, Parcel::readArrayList),
        new Type<>(12, SparseArray.class, Parcel::writeSparseArray, Parcel::readSparseArray),
        new Type<>(23, boolean[].class, Parcel::writeBooleanArray, (in, loader) -> in.createBooleanArray()),
        new Type<>(13, byte[].class, Parcel::writeByteArray, (in, loader) -> in.createByteArray()),
        new Type<>(14, String[].class, Parcel::writeStringArray, (in, loader) -> in.createStringArray()),
        new Type<>(15, IBinder.class, Parcel::writeStrongBinder, (in, loader) -> in.readStrongBinder()),
        new Type<>(16, Parcelable[].class, (out, it) -> out.writeParcelableArray(it, 0), Parcel::readParcelableArray),
        new Type<>(18, int[].class, Parcel::writeIntArray, (in, loader) -> in.createIntArray()),
        new Type<>(19, long[].class, Parcel::writeLongArray, (in, loader) -> in.createLongArray()),
        new Type<>(20, Byte.class, Parcel::writeByte, (in, loader) -> in.readByte()),
        new Type<>(28, double[].class, Parcel::writeDoubleArray, (in, loader) -> in.createDoubleArray()),
        new Type<>(17, Object[].class, Parcel::writeArray, Parcel::readArray),
        new Type<>(21, Serializable.class, Parcel::writeSerializable, Parcel::readSerializable));

    private ParcelValues() {}

    static void write(Parcel parcel, Object value) {
        if (value == null) {
            parcel.writeInt(NULL);
            return;
        }
        // An array of any other class keeps that class only if it is serialised.
        boolean isNarrow = value instanceof Object[] && value.getClass() != Object[].class;
        TYPES.stream()
            .filter(it -> it.type.isInstance(value) && !(isNarrow && it.type == Object[].class))
            .findFirst()
            .orElseThrow(() -> new RuntimeException("Parcel: unable to marshal value " + value))
            .write(parcel, value);
    }

    static Object read(Parcel parcel, ClassLoader loader) {
        int tag = parcel.readInt();
        return tag == NULL ? null : TYPES.stream()
            .filter(it -> it.tag == tag)
            .findFirst()
            .orElseThrow(() -> new RuntimeException("Parcel: Unmarshalling unknown type code " + tag))
            .reading.read(parcel, loader);
    }

    static Parcelable.Creator<?> creator(String name, ClassLoader loader) {
        try {
            Class<?> type = load(name, loader);
            if (!Parcelable.class.isAssignableFrom(type)) {
                throw new BadParcelableException("Parcelable protocol requires subclassing from Parcelable on class " + name);
            }
            var field = type.getField("CREATOR");
            field.setAccessible(true);
            return (Parcelable.Creator<?>) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new BadParcelableException(e);
        }
    }

    static byte[] serialize(Serializable value) {
        var bytes = new ByteArrayOutputStream();
        try (var out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        } catch (IOException e) {
            throw new BadParcelableException(e);
        }
        return bytes.toByteArray();
    }

    static Serializable deserialize(byte[] bytes, ClassLoader loader) {
        try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes)) {
            @Override
            protected Class<?> resolveClass(ObjectStreamClass description) throws ClassNotFoundException {
                return load(description.getName(), loader);
            }
        }) {
            return (Serializable) in.readObject();
        } catch (IOException | ClassNotFoundException e) {
            throw new BadParcelableException(e);
        }
    }

    private static Class<?> load(String name, ClassLoader loader) throws ClassNotFoundException {
        return Class.forName(name, false, loader != null ? loader : ClassLoader.getSystemClassLoader());
    }
}
