import java.util.Random;

/** A tree-walking interpreter: calls through interfaces with one, two and many implementations. */
public class Interfaces {
    interface Scope {
        long valueOf(int variable);
    }

    interface Visitor<R> {
        R leaf(Expression leaf);

        R branch(Expression left, Expression right);
    }

    interface Expression {
        long evaluate(Scope scope);

        default <R> R accept(Visitor<R> visitor) {
            return this instanceof Binary it ? visitor.branch(it.left(), it.right()) : visitor.leaf(this);
        }
    }

    interface Binary extends Expression {
        Expression left();

        Expression right();
    }

    record Frame(long[] values) implements Scope {
        public long valueOf(int variable) {
            return values[variable];
        }
    }

    record Constant(long value) implements Expression {
        public long evaluate(Scope scope) {
            return value;
        }
    }

    record Variable(int index) implements Expression {
        public long evaluate(Scope scope) {
            return scope.valueOf(index);
        }
    }

    record Sum(Expression left, Expression right) implements Binary {
        public long evaluate(Scope scope) {
            return left.evaluate(scope) + right.evaluate(scope);
        }
    }

    record Product(Expression left, Expression right) implements Binary {
        public long evaluate(Scope scope) {
            return left.evaluate(scope) * right.evaluate(scope);
        }
    }

    record Greater(Expression left, Expression right) implements Binary {
        public long evaluate(Scope scope) {
            return Math.max(left.evaluate(scope), right.evaluate(scope));
        }
    }

    static class Depth implements Visitor<Integer> {
        public Integer leaf(Expression leaf) {
            return 1;
        }

        public Integer branch(Expression left, Expression right) {
            return 1 + Math.max(left.accept(this), right.accept(this));
        }
    }

    static class IsConstant implements Visitor<Boolean> {
        public Boolean leaf(Expression leaf) {
            return leaf instanceof Constant;
        }

        public Boolean branch(Expression left, Expression right) {
            return left.accept(this) & right.accept(this);
        }
    }

    public static void main(String[] args) {
        Random random = new Random(6);
        long checksum = 0;
        for (int round = 0, rounds = Integer.getInteger("size", 480); round < rounds; round++) {
            Expression expression = expression(random, 200);
            Frame frame = new Frame(random.longs(8).toArray());
            for (int step = 0; step < 1000; step++) {
                frame.values()[step % 8] += expression.evaluate(frame);
            }
            for (int step = 0; step < 50; step++) {
                checksum += expression.accept(new Depth()) + (expression.accept(new IsConstant()) ? 1 : 0);
            }
            checksum = checksum * 31 + frame.valueOf(0);
        }
        System.out.println(checksum);
    }

    static Expression expression(Random random, int leaves) {
        if (leaves == 1) {
            return random.nextBoolean() ? new Constant(random.nextInt(100)) : new Variable(random.nextInt(8));
        }
        int onTheLeft = 1 + random.nextInt(leaves - 1);
        Expression left = expression(random, onTheLeft), right = expression(random, leaves - onTheLeft);
        return switch (random.nextInt(3)) {
            case 0 -> new Sum(left, right);
            case 1 -> new Product(left, right);
            default -> new Greater(left, right);
        };
    }
}
