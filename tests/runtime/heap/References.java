// args: -XX:ParallelGCThreads=3
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;

/** Each kind of reference is cleared and queued when it should be, and not before. */
public class References {
    static Object held;
    static Object garbage;

    public static void main(String[] args) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        held = new StringBuilder("held");
        Reference<Object> weak = new WeakReference<>(held, queue);
        Reference<Object> phantom = new PhantomReference<>(held, queue);
        Reference<Object> soft = new SoftReference<>(new StringBuilder("soft"), queue);
        Reference<Object> weakToSoft = new WeakReference<>(soft.get(), queue);
        Reference<Object> cleared = new WeakReference<>(held, queue);
        cleared.clear();
        System.gc();
        System.out.println(weak.get() + " " + phantom.get() + " " + queue.poll());

        held = null;
        System.gc();
        List<Reference<?>> queued = new ArrayList<>();
        queued.add(queue.remove());
        queued.add(queue.remove());
        System.out.println(queued.contains(weak) + " " + queued.contains(phantom));
        System.out.println(weak.get() + " " + soft.get() + " " + weakToSoft.get());
        System.out.println(cleared.get() + " " + queue.poll());

        // Allocation alone must be enough.
        Reference<Object> young = new WeakReference<>(new Object());
        for (int i = 0; young.get() != null; i++) {
            garbage = new byte[20_000];
            if (i % 2000 == 1999) young = new WeakReference<>(new Object());
        }

        Map<Object, Integer> map = new WeakHashMap<>();
        List<Object> keys = new ArrayList<>();
        for (int i = 0; i < 1000; i++) put(map, i % 10 == 0 ? keys : new ArrayList<>(), i);
        System.gc();
        while (map.size() > keys.size()) Thread.sleep(1);
        int sum = 0;
        for (Object key : keys) sum += map.get(key);
        System.out.println(map.size() + " " + sum);
    }

    static void put(Map<Object, Integer> map, List<Object> keys, int value) {
        Object key = new Object();
        keys.add(key);
        map.put(key, value);
    }
}
