import java.sql.*;
import java.util.Random;

/** H2 in memory, through JDBC: inserts, look-ups, updates and reports. */
public class Database {
    public static void main(String[] args) throws SQLException {
        Random random = new Random(9);
        long checksum = 0;
        try (Connection database = DriverManager.getConnection("jdbc:h2:mem:");
                Statement statement = database.createStatement()) {
            statement.execute("CREATE TABLE sale (id INT PRIMARY KEY, customer VARCHAR(20), cents BIGINT)");
            statement.execute("CREATE INDEX by_customer ON sale (customer)");
            PreparedStatement insert = database.prepareStatement("INSERT INTO sale VALUES (?, ?, ?)");
            PreparedStatement update = database.prepareStatement("UPDATE sale SET cents = cents + 1 WHERE id = ?");
            PreparedStatement select = database.prepareStatement("SELECT SUM(cents) FROM sale WHERE customer = ?");
            for (int id = 0, ids = Integer.getInteger("size", 20_000); id < ids; id++) {
                String customer = "customer " + random.nextInt(2000);
                insert.setInt(1, id);
                insert.setString(2, customer);
                insert.setLong(3, random.nextInt(100_000));
                update.setInt(1, random.nextInt(id + 1));
                select.setString(1, customer);
                checksum += insert.executeUpdate() + update.executeUpdate() + digest(select.executeQuery());
                if (id % 3000 == 0) {
                    checksum += digest(statement.executeQuery(
                            "SELECT MAX(cents) FROM sale GROUP BY customer ORDER BY COUNT(*), customer"));
                }
            }
        }
        System.out.println(checksum);
    }

    static long digest(ResultSet rows) throws SQLException {
        try (rows) {
            long digest = 0;
            while (rows.next()) {
                digest = digest * 31 + rows.getLong(1);
            }
            return digest;
        }
    }
}
