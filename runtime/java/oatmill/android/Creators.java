package oatmill.android;

import android.os.Parcel;
import android.os.Parcelable;
import java.util.function.Function;
import java.util.function.IntFunction;

/** Makes the {@code CREATOR} of a class. */
public final class Creators {
    private Creators() {}

    public static <T> Parcelable.Creator<T> of(IntFunction<T[]> newArray, Function<Parcel, T> read) {
        return new Parcelable.Creator<>() {
            @Override
            public T createFromParcel(Parcel parcel) {
                return read.apply(parcel);
            }

            @Override
            public T[] newArray(int size) {
                return newArray.apply(size);
            }
        };
    }
}
