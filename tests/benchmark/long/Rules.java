import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** Prices parcels by rules that are put together from lambdas and strategies. */
public class Rules {
    record Parcel(int grams, int zone, long value, boolean isExpress) {}

    interface Tariff {
        long cents(Parcel parcel);
    }

    record Flat(long cents) implements Tariff {
        public long cents(Parcel parcel) {
            return cents;
        }
    }

    record ByWeight(long base, long perKilogram) implements Tariff {
        public long cents(Parcel parcel) {
            return base + perKilogram * (parcel.grams() / 1000);
        }
    }

    record Share(ToLongFunction<Parcel> amount, int percent) implements Tariff {
        public long cents(Parcel parcel) {
            return amount.applyAsLong(parcel) * percent / 100;
        }
    }

    record Capped(Tariff tariff, long most) implements Tariff {
        public long cents(Parcel parcel) {
            return Math.min(tariff.cents(parcel), most);
        }
    }

    record Rule(Predicate<Parcel> condition, Tariff tariff) {}

    interface Ledger {
        void charge(int zone, long cents);
    }

    static class Totals implements Ledger {
        final long[] byZone = new long[8];

        public void charge(int zone, long cents) {
            byZone[zone] += cents;
        }
    }

    static class Largest implements Ledger {
        long cents;

        public void charge(int zone, long cents) {
            this.cents = Math.max(this.cents, cents);
        }
    }

    static Predicate<Parcel> heavierThan(int grams) {
        return parcel -> parcel.grams() > grams;
    }

    static Predicate<Parcel> beyond(int zone) {
        return parcel -> parcel.zone() > zone;
    }

    static void bill(List<Parcel> parcels, List<Rule> rules, Ledger ledger) {
        for (Parcel parcel : parcels) {
            ledger.charge(parcel.zone(), price(parcel, rules));
        }
    }

    static long price(Parcel parcel, List<Rule> rules) {
        long cents = 0;
        for (Rule rule : rules) {
            if (rule.condition().test(parcel)) {
                cents += rule.tariff().cents(parcel);
            }
        }
        return cents;
    }

    public static void main(String[] args) {
        Random random = new Random(9);
        List<Parcel> parcels = new ArrayList<>();
        for (int count = 0; count < 10_000; count++) {
            int grams = 100 + random.nextInt(1 + random.nextInt(20_000));
            int zone = random.nextInt(1 + random.nextInt(8));
            parcels.add(new Parcel(grams, zone, random.nextInt(50_000), random.nextInt(10) == 0));
        }
        long checksum = 0;
        for (int day = 0, days = Integer.getInteger("size", 700); day < days; day++) {
            List<Rule> rules = List.of(
                    new Rule(heavierThan(0), new ByWeight(450 + day, 30)),
                    new Rule(heavierThan(0), new Capped(new Share(Parcel::value, 1), 400)),
                    new Rule(heavierThan(15_000), new Flat(900)),
                    new Rule(beyond(4), new ByWeight(200, 55)),
                    new Rule(beyond(6), new Share(Parcel::value, 19)),
                    new Rule(Parcel::isExpress, new Capped(new ByWeight(500, 80), 1500)));
            Totals totals = new Totals();
            Largest largest = new Largest();
            bill(parcels, rules, totals);
            bill(parcels, rules, largest);
            checksum = checksum * 31 + totals.byZone[day % 8] + largest.cents;
        }
        System.out.println(checksum);
    }
}
