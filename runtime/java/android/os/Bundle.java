package android.os;

import android.util.SparseArray;
import java.io.Serializable;
import java.util.ArrayList;
import oatmill.android.Creators;

/** A bundle that can hold all that a {@link Parcel} can. */
public final class Bundle extends BaseBundle implements Cloneable, Parcelable {
    private static final int MAGIC = 0x4c444e42;

    public static final Bundle EMPTY = new Bundle();
    public static final Creator<Bundle> CREATOR = Creators.of(Bundle[]::new, Parcel::readBundle);

    private ClassLoader loader;

    public Bundle() {}

    public Bundle(int capacity) {}

    public Bundle(ClassLoader loader) {
        this.loader = loader;
    }

    public Bundle(Bundle other) {
        this(other.loader);
        putAll(other);
    }

    public ClassLoader getClassLoader() {
        return loader;
    }

    public void setClassLoader(ClassLoader loader) {
        this.loader = loader;
    }

    public void putAll(Bundle other) {
        map.putAll(other.map);
    }

    public void putByte(String key, byte value) {
        map.put(key, value);
    }

    public byte getByte(String key) {
        return getByte(key, (byte) 0);
    }

    public Byte getByte(String key, byte absent) {
        return get(key, Byte.class, absent);
    }

    public void putChar(String key, char value) {
        map.put(key, value);
    }

    public char getChar(String key) {
        return getChar(key, '\0');
    }

    public char getChar(String key, char absent) {
        return get(key, Character.class, absent);
    }

    public void putShort(String key, short value) {
        map.put(key, value);
    }

    public short getShort(String key) {
        return getShort(key, (short) 0);
    }

    public short getShort(String key, short absent) {
        return get(key, Short.class, absent);
    }

    public void putFloat(String key, float value) {
        map.put(key, value);
    }

    public float getFloat(String key) {
        return getFloat(key, 0);
    }

    public float getFloat(String key, float absent) {
        return get(key, Float.class, absent);
    }

    public void putCharSequence(String key, CharSequence value) {
        map.put(key, value);
    }

    public CharSequence getCharSequence(String key) {
        return getCharSequence(key, null);
    }

    public CharSequence getCharSequence(String key, CharSequence absent) {
        return get(key, CharSequence.class, absent);
    }

    public void putBundle(String key, Bundle value) {
        map.put(key, value);
    }

    public Bundle getBundle(String key) {
        return get(key, Bundle.class, null);
    }

    public void putBinder(String key, IBinder value) {
        map.put(key, value);
    }

    public IBinder getBinder(String key) {
        return get(key, IBinder.class, null);
    }

    public void putSerializable(String key, Serializable value) {
        map.put(key, value);
    }

    public Serializable getSerializable(String key) {
        return get(key, Serializable.class, null);
    }

    public void putParcelable(String key, Parcelable value) {
        map.put(key, value);
    }

    @SuppressWarnings("unchecked")
    public <T extends Parcelable> T getParcelable(String key) {
        return (T) get(key, Parcelable.class, null);
    }

    public void putByteArray(String key, byte[] value) {
        map.put(key, value);
    }

    public byte[] getByteArray(String key) {
        return get(key, byte[].class, null);
    }

    public void putCharArray(String key, char[] value) {
        map.put(key, value);
    }

    public char[] getCharArray(String key) {
        return get(key, char[].class, null);
    }

    public void putShortArray(String key, short[] value) {
        map.put(key, value);
    }

    public short[] getShortArray(String key) {
        return get(key, short[].class, null);
    }

    public void putFloatArray(String key, float[] value) {
        map.put(key, value);
    }

    public float[] getFloatArray(String key) {
        return get(key, float[].class, null);
    }

    public void putCharSequenceArray(String key, CharSequence[] value) {
        map.put(key, value);
    }

    public CharSequence[] getCharSequenceArray(String key) {
        return get(key, CharSequence[].class, null);
    }

    public void putParcelableArray(String key, Parcelable[] value) {
        map.put(key, value);
    }

    public Parcelable[] getParcelableArray(String key) {
        return get(key, Parcelable[].class, null);
    }

    public void putStringArrayList(String key, ArrayList<String> value) {
        map.put(key, value);
    }

    @SuppressWarnings("unchecked")
    public ArrayList<String> getStringArrayList(String key) {
        return get(key, ArrayList.class, null);
    }

    public void putIntegerArrayList(String key, ArrayList<Integer> value) {
        map.put(key, value);
    }

    @SuppressWarnings("unchecked")
    public ArrayList<Integer> getIntegerArrayList(String key) {
        return get(key, ArrayList.class, null);
    }

    public void putCharSequenceArrayList(String key, ArrayList<CharSequence> value) {
        map.put(key, value);
    }

    @SuppressWarnings("unchecked")
    public ArrayList<CharSequence> getCharSequenceArrayList(String key) {
        return get(key, ArrayList.class, null);
    }

    public void putParcelableArrayList(String key, ArrayList<? extends Parcelable> value) {
        map.put(key, value);
    }

    @SuppressWarnings("unchecked")
    public <T extends Parcelable> ArrayList<T> getParcelableArrayList(String key) {
        return get(key, ArrayList.class, null);
    }

    public void putSparseParcelableArray(String key, SparseArray<? extends Parcelable> value) {
        map.put(key, value);
    }

    @SuppressWarnings("unchecked")
    public <T extends Parcelable> SparseArray<T> getSparseParcelableArray(String key) {
        return get(key, SparseArray.class, null);
    }

    @Override
    public Object clone() {
        return new Bundle(this);
    }

    public boolean hasFileDescriptors() {
        return false;
    }

    @Override
    public int describeContents() {
        return 0;
    }

    @Override
    public void writeToParcel(Parcel parcel, int flags) {
        int sizeAt = parcel.dataPosition();
        parcel.writeInt(0);
        if (isEmpty()) {
            return;
        }
        parcel.writeInt(MAGIC);
        int start = parcel.dataPosition();
        parcel.writeInt(size());
        map.forEach((key, value) -> {
            parcel.writeString(key);
            parcel.writeValue(value);
        });
        int end = parcel.dataPosition();
        parcel.setDataPosition(sizeAt);
        parcel.writeInt(end - start);
        parcel.setDataPosition(end);
    }

    public void readFromParcel(Parcel parcel) {
        clear();
        readEntries(parcel, parcel.readInt());
    }

    void readEntries(Parcel parcel, int size) {
        if (size > 0 && parcel.readInt() != MAGIC) {
            throw new IllegalStateException("Bad magic number for Bundle");
        }
        for (int left = size > 0 ? parcel.readInt() : 0; left > 0 && parcel.dataAvail() > 0; left--) {
            map.put(parcel.readString(), parcel.readValue(loader));
        }
    }

    @Override
    public String toString() {
        return "Bundle[" + map + "]";
    }
}
