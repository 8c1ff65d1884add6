import static java.util.stream.Collectors.*;

import java.util.*;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reports on a shop's orders. */
public class Streams {
    enum Region { NORTH, EAST, SOUTH, WEST }

    record Item(String product, int count, long cents) {}

    record Order(int customer, Region region, List<Item> items) {
        long total() {
            return items.stream().mapToLong(item -> item.count() * item.cents()).sum();
        }
    }

    public static void main(String[] args) {
        Random random = new Random(7);
        List<Order> orders = Stream.generate(() -> order(random)).limit(10_000).toList();
        long checksum = 0;
        for (int round = 0, rounds = Integer.getInteger("size", 180); round < rounds; round++) {
            checksum = checksum * 31 + report(orders, round).hashCode();
        }
        System.out.println(checksum);
    }

    static Order order(Random random) {
        List<Item> items = random.ints(1 + random.nextInt(5), 0, 300)
                .mapToObj(product -> new Item("product " + product, 1 + random.nextInt(9), 99 + product * 10))
                .toList();
        return new Order(random.nextInt(1000), Region.values()[random.nextInt(4)], items);
    }

    static String report(List<Order> orders, int day) {
        Map<Region, Long> sales =
                orders.stream().collect(groupingBy(Order::region, TreeMap::new, summingLong(Order::total)));
        String bestSellers = orders.stream()
                .flatMap(order -> order.items().stream())
                .filter(item -> item.cents() > day)
                .collect(toMap(Item::product, Item::count, Integer::sum))
                .entrySet().stream()
                .sorted(Map.Entry.<String, Integer>comparingByValue().thenComparing(Map.Entry::getKey))
                .skip(200)
                .map(Map.Entry::getKey)
                .collect(joining(", "));
        long bulkBuyers = orders.stream()
                .filter(order -> order.items().stream().anyMatch(item -> item.count() > 7))
                .map(Order::customer)
                .distinct()
                .count();
        int squares = IntStream.range(0, 100_000).filter(n -> n % 3 != 0).map(n -> n * n + day).sum();
        return sales + bestSellers + bulkBuyers + squares;
    }
}
