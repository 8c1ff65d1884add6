import java.util.*;

/** The usual collections: shortest paths in a graph of maps and lists, a cache, and a ranking. */
public class Containers {
    record Edge(int to, int length) {}

    record Visit(int node, int distance) {}

    public static void main(String[] args) {
        Random random = new Random(3);
        long checksum = 0;
        for (int round = 0, rounds = Integer.getInteger("size", 45); round < rounds; round++) {
            Map<Integer, List<Edge>> graph = new HashMap<>();
            for (int edge = 0; edge < 40_000; edge++) {
                graph.computeIfAbsent(random.nextInt(8000), node -> new ArrayList<>())
                        .add(new Edge(random.nextInt(8000), 1 + random.nextInt(100)));
            }
            Map<Integer, Integer> distances = distances(graph, round);
            checksum = checksum * 31 + distances.hashCode() + ranking(distances) + cacheHits(random);
        }
        System.out.println(checksum);
    }

    static Map<Integer, Integer> distances(Map<Integer, List<Edge>> graph, int start) {
        Map<Integer, Integer> distances = new HashMap<>();
        Queue<Visit> queue = new PriorityQueue<>(Comparator.comparingInt(Visit::distance));
        queue.add(new Visit(start, 0));
        while (!queue.isEmpty()) {
            Visit visit = queue.poll();
            if (distances.putIfAbsent(visit.node(), visit.distance()) == null) {
                for (Edge edge : graph.getOrDefault(visit.node(), List.of())) {
                    if (!distances.containsKey(edge.to())) {
                        queue.add(new Visit(edge.to(), visit.distance() + edge.length()));
                    }
                }
            }
        }
        return distances;
    }

    static int ranking(Map<Integer, Integer> distances) {
        NavigableMap<Integer, Set<Integer>> byDistance = new TreeMap<>();
        for (Map.Entry<Integer, Integer> entry : distances.entrySet()) {
            byDistance.computeIfAbsent(entry.getValue(), distance -> new HashSet<>()).add(entry.getKey());
        }
        List<Integer> nodes = new ArrayList<>();
        byDistance.descendingMap().values().forEach(nodes::addAll);
        int ranking = nodes.hashCode();
        Collections.sort(nodes);
        return ranking + nodes.hashCode();
    }

    static int cacheHits(Random random) {
        Map<Long, Long> cache = new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<Long, Long> eldest) {
                return size() > 2000;
            }
        };
        int hits = 0;
        for (int request = 0; request < 100_000; request++) {
            long key = random.nextInt(4000);
            if (cache.get(key) != null) {
                hits++;
            } else {
                cache.put(key, key * key);
            }
        }
        return hits;
    }
}
