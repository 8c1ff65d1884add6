package shop;

import java.util.Map;
import java.util.TreeMap;

/** What each build tool compiles. */
public class Cart {
    private final Map<String, Integer> items = new TreeMap<>();

    public Cart add(String name, int cents) {
        items.merge(name, cents, Integer::sum);
        return this;
    }

    public int total() {
        int total = 0;
        for (int cents : items.values()) total += cents;
        return total;
    }

    public static void main(String[] args) {
        System.out.println(new Cart().add("tea", 350).add("bun", 120).total());
    }
}
