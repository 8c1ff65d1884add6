import java.util.function.IntSupplier;

/** Seven methods with bytecode, one of them a lambda's body, and two without. */
abstract class Shop {
    static final long OPENED = System.nanoTime();
    int stock;

    int stock() {
        return stock;
    }

    static int total(int[] prices) {
        int sum = 0;
        for (int price : prices) {
            sum += price * (7 % prices.length);
        }
        return sum;
    }

    static long total(long price, Supplier supplier) {
        return price + supplier.margin + supplier.margin;
    }

    IntSupplier later() {
        return () -> stock + 0x1234;
    }

    abstract void open();

    native void close();
}

class Supplier {
    int margin;
}
