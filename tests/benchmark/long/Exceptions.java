import java.util.Random;

/** Validates records of which many are bad: exceptions thrown, wrapped, and passed through cleanup. */
public class Exceptions {
    static class InvalidRecord extends Exception {
        InvalidRecord(String message, Throwable cause) {
            super(message, cause);
        }
    }

    /** Leaves a search, as interpreters and parsers do, so it has no stack trace. */
    static class Found extends RuntimeException {
        final int depth;

        Found(int depth) {
            super(null, null, false, false);
            this.depth = depth;
        }
    }

    static class Transaction implements AutoCloseable {
        static long closed;

        @Override
        public void close() {
            closed++;
        }
    }

    public static void main(String[] args) {
        Random random = new Random(8);
        String[] fields = {"12", "7", "x9", "", "-4", "365", "1e3", "40"};
        long checksum = 0;
        for (int record = 0, records = Integer.getInteger("size", 700_000); record < records; record++) {
            try {
                checksum += store(fields[random.nextInt(fields.length)], random.nextInt(6));
            } catch (InvalidRecord invalid) {
                checksum = checksum * 31 + invalid.getCause().getMessage().length();
            }
            try {
                search(record, 0);
            } catch (Found found) {
                checksum += found.depth;
            }
        }
        System.out.println(checksum + Transaction.closed);
    }

    static int store(String field, int nesting) throws InvalidRecord {
        try (Transaction transaction = new Transaction()) {
            return nesting == 0 ? parse(field) : store(field, nesting - 1);
        }
    }

    static int parse(String field) throws InvalidRecord {
        try {
            int quantity = Integer.parseInt(field);
            if (quantity < 0) {
                throw new IllegalArgumentException("negative: " + quantity);
            }
            return quantity;
        } catch (IllegalArgumentException cause) {
            throw new InvalidRecord("bad quantity", cause);
        }
    }

    static void search(int key, int depth) {
        if (key % 4 == 0) {
            throw new Found(depth);
        }
        search(key / 2, depth + 1);
    }
}
