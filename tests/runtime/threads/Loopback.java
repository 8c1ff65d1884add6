// jvm-only
import com.sun.net.httpserver.HttpServer;
import java.io.InputStream;
import java.net.*;
import java.util.*;
import java.util.concurrent.*;

/** An HTTP server answers concurrent requests from its own process. */
public class Loopback {
    public static void main(String[] args) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        ExecutorService workers = Executors.newFixedThreadPool(4);
        server.setExecutor(workers);
        server.createContext("/square", exchange -> {
            int n = Integer.parseInt(exchange.getRequestURI().getQuery());
            byte[] body = Integer.toString(n * n).getBytes();
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
            exchange.close();
        });
        server.start();

        ExecutorService clients = Executors.newFixedThreadPool(8);
        List<Future<String>> answers = new ArrayList<>();
        for (int i = 0; i < 24; i++) {
            URL url = new URL("http", "127.0.0.1", server.getAddress().getPort(), "/square?" + i);
            answers.add(clients.submit(() -> {
                try (InputStream body = url.openConnection(Proxy.NO_PROXY).getInputStream()) {
                    return new String(body.readAllBytes());
                }
            }));
        }
        for (Future<String> answer : answers) System.out.println(answer.get());
        clients.shutdown();
        server.stop(0);
        workers.shutdown();
    }
}
