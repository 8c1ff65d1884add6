// dex-only
// ways: compiled

import android.os.*;
import android.util.*;
import java.util.*;

/** What Android's reference says of handlers, parcels and its own collections. */
public class Messaging {
    public static void main(String[] args) throws Exception {
        handlers();
        parcels();
        collections();
        System.out.println(Build.VERSION.SDK_INT >= Build.VERSION_CODES.O);
    }

    static void handlers() throws Exception {
        HandlerThread thread = new HandlerThread("worker");
        thread.start();
        List<String> seen = new ArrayList<>();
        Handler handler = new Handler(thread.getLooper(), message -> seen.add("what " + message.what + " " + message.obj));
        ConditionVariable gate = new ConditionVariable();
        handler.post(gate::block);
        long start = SystemClock.uptimeMillis();
        handler.postDelayed(() -> seen.add("late " + (SystemClock.uptimeMillis() - start >= 30)), 30);
        handler.postDelayed(thread::quit, 31);
        handler.sendMessageAtTime(handler.obtainMessage(1, "a"), start);
        handler.sendMessageAtTime(handler.obtainMessage(2), start);
        handler.postAtTime(() -> seen.add(Thread.currentThread().getName() + " " + (Looper.myLooper() == thread.getLooper())), start);
        handler.removeMessages(2);
        System.out.println(handler.hasMessages(1) + " " + handler.hasMessages(2));
        gate.open();
        thread.join();
        System.out.println(seen + " " + handler.sendEmptyMessage(3) + " " + Looper.myLooper());
    }

    static class Point implements Parcelable {
        public static final Creator<Point> CREATOR = new Creator<Point>() {
            public Point createFromParcel(Parcel in) {
                return new Point(in.readInt());
            }

            public Point[] newArray(int size) {
                return new Point[size];
            }
        };

        final int x;

        Point(int x) {
            this.x = x;
        }

        public int describeContents() {
            return 0;
        }

        public void writeToParcel(Parcel out, int flags) {
            out.writeInt(x);
        }
    }

    static void parcels() throws Exception {
        Parcel parcel = Parcel.obtain();
        parcel.writeInt(258);
        parcel.writeString("hé");
        parcel.writeString(null);
        parcel.writeByteArray(new byte[] {9});
        System.out.println(Arrays.toString(parcel.marshall()));

        Bundle bundle = new Bundle();
        bundle.putParcelable("point", new Point(7));
        bundle.putStringArrayList("names", new ArrayList<>(Arrays.asList("a", null)));
        bundle.putLong("long", 1L << 40);
        Parcel out = Parcel.obtain(), in = Parcel.obtain();
        out.writeBundle(bundle);
        in.unmarshall(out.marshall(), 0, out.dataSize());
        in.setDataPosition(0);
        Bundle copy = in.readBundle(Messaging.class.getClassLoader());
        System.out.println(copy.<Point>getParcelable("point").x + " " + copy.getStringArrayList("names") + " " + copy.getLong("long") + " " + copy.getInt("absent", -1));

        IBinder doubler = new Binder() {
            @Override
            protected boolean onTransact(int code, Parcel data, Parcel reply, int flags) {
                reply.writeNoException();
                reply.writeInt(2 * data.readInt());
                return true;
            }
        };
        Parcel data = Parcel.obtain(), reply = Parcel.obtain();
        data.writeInt(21);
        doubler.transact(IBinder.FIRST_CALL_TRANSACTION, data, reply, 0);
        reply.readException();
        System.out.println(reply.readInt());
    }

    static void collections() {
        SparseArray<String> sparse = new SparseArray<>();
        sparse.put(9, "nine");
        sparse.put(-1, "minus");
        sparse.append(4, "four");
        sparse.remove(9);
        System.out.println(sparse + " " + sparse.keyAt(1) + " " + (sparse.indexOfKey(5) < 0) + " " + sparse.get(5, "none"));
        // It is in the order of its keys' hashes.
        ArrayMap<String, Integer> map = new ArrayMap<>();
        map.put("b", 2);
        map.put("a", 1);
        System.out.println(map + " " + map.valueAt(1) + " " + map.equals(new HashMap<>(map)));
        LruCache<String, Integer> cache = new LruCache<>(2);
        cache.put("a", 1);
        cache.put("b", 2);
        cache.get("a");
        cache.put("c", 3);
        System.out.println(cache.snapshot() + " " + cache.evictionCount() + " " + Pair.create(1, "x").equals(new Pair<>(1, "x")));
    }
}
