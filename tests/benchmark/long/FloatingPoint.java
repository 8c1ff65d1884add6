import java.util.Arrays;
import java.util.Random;

/** Gravity among a few bodies, a matrix product, and the Mandelbrot set. */
public class FloatingPoint {
    static final class Body {
        double x, y, z, vx, vy, vz;
        final double mass;

        Body(Random random) {
            x = random.nextDouble();
            y = random.nextDouble();
            z = random.nextDouble();
            mass = 0.5 + random.nextDouble();
        }
    }

    public static void main(String[] args) {
        Random random = new Random(2);
        Body[] bodies = new Body[16];
        Arrays.setAll(bodies, i -> new Body(random));
        double sum = 0;
        for (int round = 0, rounds = Integer.getInteger("size", 30); round < rounds; round++) {
            for (int step = 0; step < 12_000; step++) {
                advance(bodies, 1e-4);
            }
            double[][] product = multiply(matrix(random, 200), matrix(random, 200));
            sum += bodies[0].x + product[round][round] + mandelbrot(250, 200 + round);
        }
        System.out.println(Double.doubleToLongBits(sum));
    }

    static void advance(Body[] bodies, double time) {
        for (Body body : bodies) {
            for (Body other : bodies) {
                double dx = other.x - body.x, dy = other.y - body.y, dz = other.z - body.z;
                double square = dx * dx + dy * dy + dz * dz + 0.01;
                double pull = time * other.mass / (square * Math.sqrt(square));
                body.vx += dx * pull;
                body.vy += dy * pull;
                body.vz += dz * pull;
            }
        }
        for (Body body : bodies) {
            body.x += time * body.vx;
            body.y += time * body.vy;
            body.z += time * body.vz;
        }
    }

    static double[][] matrix(Random random, int size) {
        double[][] rows = new double[size][];
        Arrays.setAll(rows, row -> random.doubles(size).toArray());
        return rows;
    }

    static double[][] multiply(double[][] left, double[][] right) {
        double[][] product = new double[left.length][right[0].length];
        for (int i = 0; i < left.length; i++) {
            for (int j = 0; j < right[0].length; j++) {
                double sum = 0;
                for (int k = 0; k < right.length; k++) {
                    sum += left[i][k] * right[k][j];
                }
                product[i][j] = sum;
            }
        }
        return product;
    }

    static int mandelbrot(int size, int limit) {
        int steps = 0;
        for (int row = 0; row < size; row++) {
            for (int column = 0; column < size; column++) {
                double real = 3.0 * column / size - 2, imaginary = 2.0 * row / size - 1, x = 0, y = 0;
                for (int step = 0; step < limit && x * x + y * y < 4; step++, steps++) {
                    double next = x * x - y * y + real;
                    y = 2 * x * y + imaginary;
                    x = next;
                }
            }
        }
        return steps;
    }
}
