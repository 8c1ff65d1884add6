package android.os;

/** What can write itself to a {@link Parcel}, and be made again by its class's {@code CREATOR}. */
public interface Parcelable {
    int CONTENTS_FILE_DESCRIPTOR = 1;
    int PARCELABLE_WRITE_RETURN_VALUE = 1;

    int describeContents();

    void writeToParcel(Parcel parcel, int flags);

    interface Creator<T> {
        T createFromParcel(Parcel parcel);

        T[] newArray(int size);
    }

    interface ClassLoaderCreator<T> extends Creator<T> {
        T createFromParcel(Parcel parcel, ClassLoader loader);
    }
}
